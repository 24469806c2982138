// Measures what a rule-decided test asks of Claude, through the real SDK and a stand-in for the API on loopback.
// Exits with 1 if a target is missed.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { claude, Executor } from 'mcp-uat';
import { connectInMemory, scriptedModel } from 'mcp-uat/testing';
import { z } from 'zod';
import { printTable } from './detection/print.js';

const TOOL_COUNTS = [1, 10, 100];
const TESTS = 100;

for (const name of Object.keys(process.env)) if (name.startsWith('ANTHROPIC_')) delete process.env[name];

const rows = [];
for (const tools of TOOL_COUNTS) rows.push({ tools, ...(await measure(tools)) });

printTable(`Requests to Claude for ${TESTS} tests that rules decide`, [
  ['tools', 'passed', 'requests', 'first (bytes)', 'last', 'largest'],
  ...rows.map(({ tools, passed, sizes }) => {
    const bytes = sizes.flat();
    return [tools, passed, bytes.length, bytes[0] ?? 0, bytes.at(-1) ?? 0, Math.max(0, ...bytes)];
  }),
]);

const firsts = rows.map(({ sizes }) => sizes[0]?.[0] ?? 0);
const targets = Object.entries({
  'every test passes': rows.every(({ passed }) => passed === TESTS),
  'each test takes two requests': rows.every(({ sizes }) => sizes.every((ofTest) => ofTest.length === 2)),
  'no request grows with the number of tools': firsts.every((bytes) => bytes === firsts[0]),
  'no request grows with the number of earlier tests': rows.every(
    ({ sizes }) => new Set(sizes.map(([first]) => first)).size === 1,
  ),
});
console.log('\nTargets');
for (const [target, met] of targets) console.log(`  ${met ? 'met   ' : 'MISSED'}  ${target}`);
process.exitCode = targets.every(([, met]) => met) ? 0 : 1;

/** Runs the plan, and gives the size of each request body, test by test. @param {number} toolCount */
async function measure(toolCount) {
  /** @type {number[][]} */
  const sizes = [];
  const api = await standIn((bytes) => sizes.at(-1)?.push(bytes));
  const tools = Array.from({ length: toolCount }, (_, i) => `get_record_${padded(i)}`);
  const server = await connectInMemory(serverOf(tools));
  try {
    const executor = new Executor({
      driver: 'claude',
      model: claude({ apiKey: 'dummy-key', baseURL: api.url, maxRetries: 0 }),
    });
    executor.on('test:start', () => sizes.push([]));
    const { summary } = await executor.run(planOf(tools), server);
    return { passed: summary.pass, sizes };
  } finally {
    await server.close();
    api.close();
  }
}

/** A Messages API whose model makes each planned call. @param {(bytes: number) => void} onRequest */
async function standIn(onRequest) {
  const model = scriptedModel();
  const http = createServer(async (request, response) => {
    const body = await text(request);
    onRequest(Buffer.byteLength(body));
    const reply = await model.send({ tools: [], ...JSON.parse(body) }).catch(() => undefined);
    response.writeHead(reply ? 200 : 400, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(reply ?? { error: { message: 'The request asks for no planned call.' } }));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (http.address());
  return { url: `http://127.0.0.1:${port}`, close: () => http.close() };
}

/** @param {string[]} tools */
function serverOf(tools) {
  const server = new McpServer({ name: 'records', version: '1.0.0' });
  const inputSchema = { id: z.string().describe("The record's id"), fields: z.array(z.string()).optional() };
  for (const name of tools) {
    server.registerTool(name, { description: 'Get a record by its id.', inputSchema }, ({ id }) => ({
      content: [{ type: 'text', text: JSON.stringify({ id }) }],
    }));
  }
  return server;
}

/** Calls the tools in turn. @param {string[]} tools @returns {import('mcp-uat').Plan} */
function planOf(tools) {
  const tests = Array.from({ length: TESTS }, (_, i) => ({
    id: `P01-${padded(i)}`,
    name: 'The record comes back',
    tool: tools[i % tools.length] ?? '',
    parameters: { id: `record-${padded(i)}` },
    pass_criteria: [`response.id equals "record-${padded(i)}"`],
  }));
  return {
    version: '1.0',
    metadata: {
      server_name: 'records',
      mode: 'mcp',
      generated_at: new Date().toISOString(),
      execution_mode: 'quick',
      tool_count: tools.length,
      phase_count: 1,
      test_count: TESTS,
    },
    tool_inventory: tools.map((name) => ({ name, category: 'Records' })),
    phases: [{ id: 'P01', name: 'Records', purpose: 'Each tool gives its record.', tests }],
  };
}

/** Names and ids are of one length, so that a single byte of growth shows. @param {number} index */
function padded(index) {
  return String(index + 1).padStart(3, '0');
}
