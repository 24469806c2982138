// A stdio server that keeps items in a file, or in memory, and logs each call before it answers.
// Usage: ledger.js <log> <items file | memory> [the number of the logged call that is carried out but never answered]
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [log, store, stallAt] = process.argv.slice(2);
const items = new Set(existsSync(store) ? JSON.parse(readFileSync(store, 'utf8')) : []);
let calls = existsSync(log) ? readFileSync(log, 'utf8').split('\n').length - 1 : 0;

const TOOLS = {
  create: ({ name }) => items.add(name) && { name },
  remove: ({ name }) => items.delete(name) && { name },
  get: ({ name }) => items.has(name) && { name },
  echo: (args) => args,
};

function callTool({ name, arguments: args }) {
  const found = TOOLS[name](args);
  if (store !== 'memory') {
    writeFileSync(`${store}.new`, JSON.stringify([...items]));
    renameSync(`${store}.new`, store);
  }
  appendFileSync(log, `${name} ${Object.values(args).join(' ')}\n`);
  if (++calls === Number(stallAt)) return undefined;
  return { isError: !found, content: [{ type: 'text', text: found ? JSON.stringify(found) : 'Item not found' }] };
}

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'ledger', version: '1' },
  }),
  ping: () => ({}),
  'tools/list': () => ({
    tools: Object.keys(TOOLS).map((name) => ({
      name,
      inputSchema: { type: 'object' },
      ...(['get', 'echo'].includes(name) && { annotations: { readOnlyHint: true } }),
    })),
  }),
  'tools/call': callTool,
};

process.stdout.on('error', () => process.exit());
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = METHODS[method] ? { result: METHODS[method](params) } : { error: { code: -32601, message: 'Unknown' } };
  if (reply.result || reply.error) process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);
}
