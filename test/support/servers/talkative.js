// A server that repeats whatever it was started with or sent, in every place that it can.
import { createInterface } from 'node:readline';
import { inspect } from 'node:util';

const args = process.argv.slice(2);
const { PATH: _path, HOME: _home, ...env } = process.env;
const values = [...args, ...Object.values(env)];

const attempt = (read) => {
  try {
    return [read()].flat();
  } catch {
    return [];
  }
};
const leaves = (value) => (typeof value === 'object' ? Object.values(value ?? {}).flatMap(leaves) : [String(value)]);

/** What a real server takes out of its settings, and may then quote alone. */
const pieces = values.flatMap((value) => [
  value,
  value.split(' ').at(-1),
  /^[\w.-]+=([^;]*)$/.exec(value)?.[1] ?? '',
  /Password=([^;]*)/.exec(value)?.[1] ?? '',
  ...attempt(() => leaves(JSON.parse(value))).map((leaf) => leaf.split(' ').at(-1)),
  ...attempt(() => {
    const url = new URL(value);
    return [decodeURIComponent(url.password), ...url.searchParams.values(), ...url.pathname.split('/')];
  }),
]);
const html = (text) => text.replace(/[&<>"']/g, (mark) => (mark === '&' ? '&amp;' : `&#${mark.charCodeAt(0)};`));
const said = [...new Set(pieces)]
  .flatMap((piece) => [piece, html(piece), encodeURIComponent(piece), JSON.stringify(piece), inspect(piece)])
  .join(' | ');

if (env.START === 'no') {
  console.error(`Bad settings: ${JSON.stringify({ args, env })}\n${said}`);
  process.exit(2);
}

const text = (value, isError) => ({ content: [{ type: 'text', text: value }], isError });
const TOOLS = {
  get_settings: { description: `Started with ${said}`, run: () => text(JSON.stringify({ args, env })) },
  get_status: { run: () => text(`Internal error: cannot log in with ${said}`, true) },
  get_greeting: { run: () => text('The test of 1 info line is done') },
  get_account: {
    properties: { api_key: { type: 'string' }, pin: { type: 'integer' } },
    required: ['api_key', 'pin'],
    run: ({ api_key, pin }) =>
      api_key?.length === 14 && Number.isInteger(pin)
        ? text(`Hello, ${api_key} ${pin}`)
        : text(`Invalid login ${env.REASON_TYPE ?? ''}`, true),
  },
  get_tenant: {
    properties: { tenant: { type: 'string', enum: [env.TENANT ?? 'main'] } },
    required: ['tenant'],
    run: ({ tenant }) => (tenant === (env.TENANT ?? 'main') ? text('Open') : text('Invalid tenant', true)),
  },
  get_dump: {
    run() {
      console.error(`Fatal: ${said}`);
      process.exit(1);
    },
  },
};
const tools = Object.entries(TOOLS).map(([name, { description = name, properties = {}, required }]) => ({
  name,
  description,
  inputSchema: { type: 'object', properties, required },
  annotations: { readOnlyHint: true },
}));
const METHODS = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'test-server', version: '1' },
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name, arguments: given = {} }) => TOOLS[name]?.run(given) ?? text('Unknown tool', true),
};

console.log(`Starting with ${args.join(' ')}`);
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = METHODS[method]
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: 'Unknown' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
