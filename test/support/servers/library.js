// A server of resources and prompts with no SDK, so that it can break the protocol. Its arguments switch traits on.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const has = (trait) => process.argv.includes(trait);
const refuse = (code, message) => {
  throw { code, message };
};
const say = (text) => ({ role: 'user', content: { type: 'text', text } });

const shelf = new Map([
  ['lib://readme', { mimeType: 'text/plain', text: 'Welcome, reader' }],
  ['lib://config', { mimeType: 'application/json', text: '{"loans": 3}' }],
  ['lib://logo', { mimeType: 'image/png', blob: 'aGk=' }],
]);
if (has('many')) for (let i = 0; i < 3000; i++) shelf.set(`lib://page/${i}`, { text: `Page ${i}` });
if (has('session')) shelf.set(`lib://session/${process.pid}`, { text: 'Yours' });
if (has('risky')) for (const uri of ['https://example.com/feed', 'lib://env']) shelf.set(uri, { text: 'No' });
if (has('odd')) shelf.set('lib://a "b"/${c}', { mimeType: 'text/plain', text: '' });
if (has('no-readme')) shelf.delete('lib://readme');

const READ_FAULTS = {
  'no-contents': () => ({}),
  'no-body': ({ uri }) => ({ contents: [{ uri }] }),
  'bad-blob': ({ uri }) => ({ contents: [{ uri, blob: 'not base64!' }] }),
  'wrong-uri': (item) => ({ contents: [{ ...item, uri: 'lib://configuration' }] }),
  'wrong-type': (item) => ({ contents: [{ ...item, mimeType: 'text/html' }] }),
  'bad-json': (item) => ({ contents: [{ ...item, text: '{"loans":' }] }),
  empty: () => ({ contents: [] }),
  dangling: () => refuse(-32002, 'Resource not found'),
  'read-crash': () => process.exit(3),
  charset: (item) => ({ contents: [{ ...item, mimeType: 'application/json; charset=utf-8' }] }),
  untyped: ({ uri, text }) => ({ contents: [{ uri, text }] }),
};

const required = (name) => ({ name, required: true });
const prompts = [
  { name: 'greet' },
  { name: 'review', arguments: [required('title'), required('tone'), { name: 'audience' }] },
  ...(has('picky') ? [{ name: 'loan', arguments: [required('card')] }] : []),
  ...(has('risky') ? [{ name: 'explain', arguments: [required('file_path')] }] : []),
];

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    serverInfo: { name: 'library', version: '1' },
    capabilities: has('undeclared') ? { tools: {} } : { resources: {}, prompts: {} },
  }),
  ping: () => ({}),
  'tools/list': () => {
    if (has('undeclared')) return { tools: [{ name: 'get_hours', inputSchema: { type: 'object' } }] };
    if (has('namesake')) return { tools: [{ name: 'resources/read', inputSchema: { type: 'object' } }] };
    return refuse(-32601, 'Method not found');
  },
  'tools/call': () => ({ content: [{ type: 'text', text: 'Nine to five' }] }),
  'resources/list': ({ cursor = 0 }) => {
    if (has('list-crash')) process.exit(3);
    const all = [...shelf].map(([uri, { mimeType }]) => ({ uri, name: uri.slice(6), mimeType }));
    const end = Number(cursor) + (has('many') ? 500 : 2);
    return { resources: all.slice(Number(cursor), end), nextCursor: end < all.length ? String(end) : undefined };
  },
  'resources/templates/list': () => ({ resourceTemplates: [{ name: 'book', uriTemplate: 'lib://book/{isbn}' }] }),
  'resources/read': ({ uri }) => {
    const found = uri === 'lib://book/1%202' ? { text: 'A book' } : shelf.get(uri);
    if (!found)
      return has('serves-anything') ? { contents: [{ uri, text: '' }] } : refuse(-32002, 'Resource not found');
    const fault = uri === 'lib://config' && Object.keys(READ_FAULTS).find(has);
    return fault ? READ_FAULTS[fault]({ uri, ...found }) : { contents: [{ uri, ...found }] };
  },
  'prompts/list': () => ({ prompts }),
  'prompts/get': ({ name, arguments: given = {} }) => {
    const prompt = prompts.find((each) => each.name === name) ?? refuse(-32602, 'Unknown prompt');
    if (name === 'greet') return { messages: [has('no-role') ? { content: say('Hi').content } : say('Hi')] };
    const lacking = prompt.arguments.find((each) => each.required && typeof given[each.name] !== 'string');
    if (lacking && !has('lax')) refuse(-32602, `Missing ${lacking.name}`);
    if (name === 'loan' && given.card !== 'C-77') refuse(-32603, 'No such card');
    if (given.tone && !['kind', 'harsh'].includes(given.tone)) refuse(-32602, 'tone must be one of "kind", "harsh"');
    return { messages: [say(`Review ${given.title}`)] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined) continue;
  if (process.env.LOG) appendFileSync(process.env.LOG, `${method} ${JSON.stringify(params)}\n`);
  try {
    const result = (METHODS[method] ?? refuse(-32601, 'Method not found'))(params);
    console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
  } catch (error) {
    console.log(JSON.stringify({ jsonrpc: '2.0', id, error }));
  }
}
