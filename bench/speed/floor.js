// The least that any client must do: start the server, shake hands, and check each echo.
//
//   node floor.js <calls> <server script>
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [calls = '1', script = ''] = process.argv.slice(2);
const server = spawn(process.execPath, [script, 'stdio'], { stdio: ['pipe', 'pipe', 'ignore'] });
/** @type {(result: { content: { text: string }[] }) => void} */
let answer = () => undefined;
let id = 0;
createInterface({ input: server.stdout }).on('line', (line) => {
  const message = JSON.parse(line);
  if (message.id === id && !message.method) answer(message.result);
});

/** @param {object} message */
const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<Parameters<typeof answer>[0]>}
 */
const request = (method, params) =>
  new Promise((resolve) => {
    answer = resolve;
    send({ id: ++id, method, params });
  });

await request('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'floor', version: '1' },
});
send({ method: 'notifications/initialized' });
for (let i = 0; i < Number(calls); i++) {
  const { content } = await request('tools/call', { name: 'echo', arguments: { message: `hello ${i}` } });
  if (content[0]?.text !== `Echo: hello ${i}`) throw new Error(`Call ${i} gave a wrong answer.`);
}
server.kill();
