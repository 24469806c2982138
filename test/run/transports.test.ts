import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { connect, Executor, Reporter } from 'mcp-uat';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { digestOf, FAULTY, faultyTarget, runAt, runOnFaulty, startFaulty } from '../support/faulty.js';
import { serveFaulty } from '../support/faulty-http.js';
import { sendJson, serve } from '../support/loopback.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const REFUSAL = 'Returns error response';

function calculator() {
  const server = new McpServer({ name: 'calculator', version: '2.0.0' });
  const shape = { inputSchema: { a: z.number(), b: z.number() }, outputSchema: { sum: z.number() } };
  server.registerTool('add', shape, ({ a, b }) => ({ content: [], structuredContent: { sum: a + b } }));
  server.registerTool('broken', { outputSchema: { sum: z.number() } }, () => ({
    content: [],
    structuredContent: { sum: 'x' },
  }));
  return server;
}
const SUMS = [
  call('add', { a: 1, b: 2 }, 'response.sum equals 3'),
  call('add', { a: 1 }, [REFUSAL, 'Error is flagged']),
  call('broken', {}, REFUSAL),
];

describe('stdio', () => {
  it.each([
    [
      'exits',
      faultyTarget({ dieAtStart: 'API_URL is not set\n    at main (/app/index.js:1:1)' }),
      /exited with code 1\.\nIts stderr ends:\n {2}\| API_URL is not set$/,
    ],
    ['does not exist', { command: 'no-such-command-for-mcp-uat' }, /there is no command/],
    ['has a file for its folder', { ...faultyTarget(), cwd: FAULTY }, /ENOTDIR/],
    [
      'refuses the handshake',
      faultyTarget({ methods: { initialize: { error: { code: -1, message: 'Go away' } } } }),
      /Go away/,
    ],
  ])('gives one clear error for a server that %s', async (_, target, message) => {
    await expect(connect(target)).rejects.toMatchObject({
      code: 'SERVER_UNAVAILABLE',
      message: expect.stringMatching(message),
    });
  });

  it('gives up on a server that never answers', async () => {
    await expect(connect({ command: 'sleep', args: ['600'] }, { timeoutMs: 100 })).rejects.toThrow(
      'did not answer "initialize"',
    );
  });

  it('makes errors of the tests after a crash when the server will not start again', async () => {
    const server = { startOnce: join(tempFolder(), 'lock') };
    const { statuses, tests } = await runOnFaulty(planOf([call('crash'), call('echo'), call('echo', {}, REFUSAL)]), {
      server,
    });
    expect(statuses).toEqual(['fail', 'error', 'error']);
    expect(tests[1].error_details).toContain('The lock file is still there');
  });

  it('sends no "arguments" key when the test says so', async () => {
    const { calls } = await runOnFaulty(
      planOf([call('echo'), call('echo', {}, 'Call succeeds', { omit_arguments: true })]),
    );
    expect(calls).toStrictEqual([{ tool: 'echo', arguments: {} }, { tool: 'echo' }]);
  });
});

describe('the tool list', () => {
  it('is read to its last page', async () => {
    const { server } = await startFaulty({ pageSize: 2, only: ['a', 'b', 'c', 'd', 'e'] });
    expect((await server.listTools()).map(({ name }) => name)).toEqual(['a', 'b', 'c', 'd', 'e']);
  });

  it('survives a cursor that never advances and a broken entry', async () => {
    const methods = {
      'tools/list': { result: { tools: [{ name: 'echo', inputSchema: 7 }, {}], nextCursor: 'again' } },
    };
    const { statuses, warnings } = await runOnFaulty(planOf([call('echo')]), { server: { methods } });
    expect(statuses).toEqual(['pass']);
    expect(warnings).toEqual(['nameless_entry', 'cursor_loop', 'refused_list']);
  });

  it('must be readable for a run to pass', async () => {
    const methods = { 'tools/list': { error: { code: -32603, message: 'No database' } } };
    const { results } = await runOnFaulty(planOf([call('echo')]), { server: { methods } });
    expect(results.metadata.error).toContain('No database');
    expect((await new Reporter().report(results)).exitCode).toBe(3);
  });
});

describe('Streamable HTTP', () => {
  async function serveCalculator() {
    const sessions = new Map();
    const { url } = await serve(async (request, response, body) => {
      const id = request.headers['mcp-session-id'];
      if (id && !sessions.has(id)) return response.writeHead(404).end();
      const transport =
        sessions.get(id) ??
        new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (made) => void sessions.set(made, transport),
          onsessionclosed: (ended) => void sessions.delete(ended),
        });
      if (!id) await calculator().connect(transport);
      return transport.handleRequest(request, response, body ? JSON.parse(body) : undefined);
    });
    return { url, sessions };
  }

  it('runs against an SDK server, and ends its session', async () => {
    const { url, sessions } = await serveCalculator();
    const { statuses, results, server } = await runAt({ url }, ...SUMS);
    expect(statuses).toEqual(['pass', 'pass', 'fail']);
    expect(results.metadata.server).toMatchObject({ name: 'calculator', transport: 'http' });
    await server.close();
    expect(sessions.size).toBe(0);
  });

  it('starts a new session when the old one has expired', async () => {
    const { url, sessions } = await serveCalculator();
    const server = await connect({ url });
    onTestFinished(() => server.close());
    const executor = new Executor().once('test:end', () => sessions.clear());
    expect(digestOf(await executor.run(planOf([SUMS[0], SUMS[0]]), server)).statuses).toEqual(['pass', 'pass']);
  });

  it.each([false, true])('names each fault, and keeps big integers (event stream: %s)', async (stream) => {
    const { url, calls } = await serveFaulty({ stream });
    const raw = (result: string, criteria?: string) =>
      call('raw', { text: `{"jsonrpc":"2.0","id":$ID,"result":${result}}` }, criteria);
    const { tests } = await runAt(
      { url },
      call('crash', {}, REFUSAL),
      call('hang', {}, REFUSAL, { timeout_ms: 100 }),
      raw('null'),
      raw('{"structuredContent":{"id":9007199254740993}}', 'response.id equals 9007199254740993'),
      call('mirror', { id: { $bigint: '9007199254740993' } }, 'Output contains ":9007199254740993}"'),
    );
    expect(tests.map((test) => test.failure_kind ?? test.status)).toEqual([
      'crash',
      'timeout',
      'malformed',
      'pass',
      'pass',
    ]);
    expect(calls()).toHaveLength(5);
  });

  it.each([
    [401, 'error'],
    [403, 'error'],
    [429, 'error'],
    [500, 'fail'],
  ])('never takes HTTP %i for a refusal by the tool', async (code, status) => {
    const { url } = await serveFaulty({
      intercept(request, response, body) {
        const error = { code: -32000, message: `Not with ${request.headers.authorization}` };
        if (body.includes('tools/call'))
          sendJson(response, code, { jsonrpc: '2.0', id: null, error }, { 'retry-after': '0' });
      },
    });
    const { statuses, results } = await runAt(
      { url, headers: { Authorization: 'Bearer dummy-token' } },
      call('echo', {}, REFUSAL),
    );
    expect(statuses).toEqual([status]);
    expect(JSON.stringify(results)).not.toContain('dummy-token');
  });

  it('sends a call again after a rate limit', async () => {
    let limited = 0;
    const { url, calls } = await serveFaulty({
      intercept: (_, response, body) =>
        body.includes('tools/call') && limited++ < 2 && sendJson(response, 429, {}, { 'retry-after': '0' }),
    });
    expect((await runAt({ url }, call('echo'))).statuses).toEqual(['pass']);
    expect(calls()).toHaveLength(1);
  });

  it('says so when the handshake is refused for its credentials, or nothing listens', async () => {
    const { url, stop } = await serve((_, response) => response.writeHead(401).end());
    await expect(connect({ url })).rejects.toMatchObject({
      code: 'SERVER_UNAVAILABLE',
      suggestion: expect.stringContaining('token'),
    });
    stop();
    await expect(connect({ url })).rejects.toMatchObject({
      code: 'SERVER_UNAVAILABLE',
      suggestion: expect.stringContaining('running'),
    });
  });
});

describe('a supplied client', () => {
  async function clientOf(server: McpServer) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const client = new Client({ name: 'theirs', version: '1' });
    await server.connect(far);
    await client.connect(near);
    onTestFinished(() => client.close());
    return client;
  }

  it('runs a plan, and is still open after close', async () => {
    const client = await clientOf(calculator());
    const { statuses, server } = await runAt(client, ...SUMS);
    expect(statuses).toEqual(['pass', 'pass', 'fail']);
    await server.close();
    expect(await client.ping()).toEqual({});
  });

  it('cannot be restarted, so the tests after a crash are errors', async () => {
    const server = calculator();
    server.registerTool('quit', {}, () => server.close());
    const { tests } = await runAt(await clientOf(server), call('quit', {}, REFUSAL), SUMS[0]);
    expect(tests).toMatchObject([
      { failure_kind: 'crash' },
      { status: 'error', error_details: expect.stringContaining('cannot be restarted') },
    ]);
  });

  it('is refused when it is not connected', async () => {
    await expect(connect(new Client({ name: 'theirs', version: '1' }))).rejects.toThrow('not connected');
  });
});
