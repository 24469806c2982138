// `node nonsense.js SERVER [ARGS]` serves that server with nonsense for the names of its tools and parameters, and with
// no descriptions. Its annotations and its replies stay as they are.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createInterface } from 'node:readline';

const server = spawn(process.execPath, process.argv.slice(2), { stdio: ['pipe', 'pipe', 'inherit'] });
server.on('exit', (code) => process.exit(code ?? 1));

/** @type {Map<string, string>} */
const meanings = new Map();

/** @param {string} name */
function nonsense(name) {
  const bytes = createHash('sha256').update(name).digest().subarray(0, 7);
  const word = [...bytes].map((byte) => 'bcdfghjklmnpqrstvwxz'[byte % 20]).join('');
  meanings.set(word, name);
  return word;
}

/** @param {unknown} value @param {(key: string, value: unknown) => [string, unknown][]} change @returns {unknown} */
function mapEntries(value, change) {
  if (Array.isArray(value)) return value.map((item) => mapEntries(item, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).flatMap(([key, own]) => change(key, own)));
}

/** @param {unknown} schema @returns {unknown} */
const obscured = (schema) =>
  mapEntries(schema, (keyword, value) => {
    if (keyword === 'description' || keyword === 'title') return [];
    if (keyword === 'properties')
      return [[keyword, mapEntries(value, (name, own) => [[nonsense(name), obscured(own)]])]];
    return [[keyword, keyword === 'required' && Array.isArray(value) ? value.map(nonsense) : obscured(value)]];
  });

/** @param {unknown} value @returns {unknown} */
const restored = (value) => mapEntries(value, (key, own) => [[meanings.get(key) ?? key, restored(own)]]);

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const message = JSON.parse(line);
    const { name, arguments: values } = message.params ?? {};
    if (message.method === 'tools/call')
      message.params = { name: meanings.get(name) ?? name, arguments: restored(values) };
    server.stdin.write(`${JSON.stringify(message)}\n`);
  })
  .on('close', () => server.stdin.end());

// A server that has been started again may be called before it is asked for its tools.
server.stdin.write('{"jsonrpc":"2.0","id":"own","method":"tools/list"}\n');
process.stdin.pause();

createInterface({ input: server.stdout }).on('line', (line) => {
  const message = JSON.parse(line);
  for (const tool of message.result?.tools ?? []) {
    const { title: _, ...annotations } = tool.annotations ?? {};
    const inputSchema = obscured(tool.inputSchema);
    Object.assign(tool, {
      name: nonsense(tool.name),
      title: undefined,
      description: undefined,
      inputSchema,
      annotations,
    });
  }
  if (message.id === 'own') process.stdin.resume();
  else console.log(JSON.stringify(message));
});
