import { fileURLToPath } from 'node:url';
import { Executor, Planner, Reporter, type ToolServer } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { clientProblems } from '../../src/results/analysis/clients.js';
import { digestOf, open, runAt } from '../support/faulty.js';
import { sendJson, serve } from '../support/loopback.js';
import { call } from '../support/plans.js';

const UNRULY = fileURLToPath(new URL('../support/servers/unruly.js', import.meta.url));
const unruly = (fault: string) => ({ command: process.execPath, args: [UNRULY, fault] });

async function test(server: ToolServer) {
  const plan = await new Planner().plan(server);
  const run = digestOf(await new Executor().run(plan, server, { replay: false }));
  return { ...run, plan, server, findings: run.results.findings ?? [] };
}

/** An HTTP server with the faults of `unruly.js` that only HTTP has. */
async function remote(fault: string) {
  let sessions = 0;
  const { url } = await serve((request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse(body);
    const send = (rest: object, status = 200) => {
      const message = { jsonrpc: '2.0', id: fault.startsWith('always-0') ? 0 : (id ?? null), ...rest };
      if (fault !== 'always-0 streamed')
        return sendJson(response, status, message, { 'mcp-session-id': `${sessions}` });
      response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${JSON.stringify(message)}\n\n`);
    };
    if (id === undefined) return fault === 'chatty' ? send({ result: {} }) : response.writeHead(202).end();
    if (method === 'initialize') {
      if (fault === 'one-client' && sessions > 0) return send({ error: { code: -32600, message: 'Taken' } }, 400);
      sessions++;
      const serverInfo = { name: 'remote', version: '1' };
      return send({ result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } });
    }
    if (fault === 'last-client' && request.headers['mcp-session-id'] !== `${sessions}`)
      return response.writeHead(404).end();
    if (method !== 'tools/list') return send({ error: { code: -32601, message: 'No' } });
    return send({ result: { tools: [{ name: 'wipe', inputSchema: { type: 'object', properties: {} } }] } });
  });
  return { url };
}

describe('the laws of the protocol', () => {
  it.each([
    ['none', []],
    ['agrees', ['unknown-method']],
    ['numbers-only', ['reply-id']],
    ['chatty', ['silent-notification']],
    ['fragile', ['cancellation']],
    ['needs-arguments', ['no-arguments']],
  ])('find the fault %s over stdio', async (fault, laws) => {
    const { findings, statuses, warnings } = await test(await open(unruly(fault)));
    expect(findings.map(({ law }) => law)).toEqual(laws);
    expect(statuses).not.toContain('error');
    expect(warnings).not.toContain('stdout_noise');
  });

  it.each([
    ['none', []],
    ['chatty', ['silent-notification']],
    ['one-client', ['second-client']],
    ['last-client', ['second-client']],
  ])('find the fault %s over HTTP, where no tool may be called', async (fault, laws) => {
    const { findings } = await test(await open(await remote(fault)));
    expect(findings.map(({ law }) => law)).toEqual(laws);
  });

  it('passes over a law that the transport cannot show, and refuses one that is unknown', async () => {
    const law = (name: string) => call('(protocol)', { law: name }, 'response.faults is empty');
    const { tests } = await runAt(unruly('none'), law('second-client'), law('gravity'));
    expect(tests).toMatchObject([{ status: 'pass', skip_reason: expect.any(String) }, { status: 'error' }]);
  });
});

describe('a server that cannot be reached', () => {
  const reach = async (target: object, timeoutMs?: number) => (await open(target, { timeoutMs })).listTools();

  it.each(['always-0', 'always-1'])('is told that its id is %s', (fault) =>
    expect(reach(unruly(fault))).rejects.toThrow(/replies carry the wrong id/),
  );

  it.each(['always-0', 'always-0 streamed'])('is told that its id is %s over HTTP', async (fault) => {
    await expect(reach(await remote(fault))).rejects.toThrow(/replies carry the wrong id/);
  });

  it('is told of its Content-Length framing', async () => {
    await expect(reach(unruly('writes-headers'))).rejects.toThrow(/frames messages with a Content-Length/);
    await expect(reach(unruly('awaits-headers'), 2000)).rejects.toThrow(/frames messages with a Content-Length/);
  });

  it('has only the timeout to list its tools', async () => {
    await expect(new Planner().plan(await open(unruly('mute')), { timeoutMs: 50 })).rejects.toThrow(/within 50 ms/);
  });
});

describe('a reply that an official client refuses', () => {
  it('is one finding for each part, which stops no other test and can be run again', async () => {
    const { findings, statuses, warnings, plan, server } = await test(await open(unruly('nulls')));
    expect(findings).toMatchObject([
      { law: 'client_refuses', title: expect.stringMatching(/@modelcontextprotocol.sdk 1.*nextCursor/) },
      { law: 'client_refuses', title: expect.stringContaining('isError'), tools: ['get_time', 'get_date'] },
    ]);
    expect(new Set(statuses)).toEqual(new Set(['pass', 'fail']));
    expect(warnings).toEqual([]);
    const again = await new Executor().run(plan, server, { only: [findings[1].id] });
    expect(again.findings?.map(({ id }) => id)).toContain(findings[1].id);
  });

  it('is a warning when it belongs to no test', async () => {
    expect((await runAt(unruly('nulls'), call('get_time'))).warnings).toEqual(['refused_list']);
    expect((await runAt(unruly('bad-log'), call('get_time'), call('get_date'))).warnings).toEqual(['invalid_message']);
  });
});

describe('the limits of clients', () => {
  it('are warnings that list their tools, until a gate names the client', async () => {
    const { results } = await test(await open(unruly('limits')));
    expect(results.warnings).toMatchObject([
      { code: 'client_limit', tools: ['get_time', 'get_date'], message: expect.stringContaining('VS Code refuses') },
      { tool: 'get_time', message: expect.stringMatching(/25,000 tokens.*about 30,000 tokens.*Claude Code/) },
    ]);
    const report = (clients?: string[]) => new Reporter().report(results, { clients });
    expect(await report(['cursor'])).toMatchObject({ verdict: 'PASS' });
    expect(await report(['vscode'])).toMatchObject({
      exitCode: 3,
      reasons: ['2 tools are over the limits of VS Code'],
    });
    await expect(report(['vim'])).rejects.toMatchObject({ code: 'INVALID_OPTION' });
    for (const format of ['markdown', 'html'] as const)
      expect(await (await report()).render(format)).toMatch(/costs about \d+ tokens.*toolSchemaNormalizer/s);
  });

  const taking = (a: unknown) => ({ inputSchema: { type: 'object', properties: { a } } });
  it.each([
    [taking({ type: 'object', additionalProperties: false, default: { type: 'array' } }), ''],
    [taking({ anyOf: [{ type: 'array', items: { type: 'array' } }] }), 'vscode gemini openai'],
    [taking({ type: 'array', items: [{}] }), 'claude-api gemini'],
    [taking(true), 'claude-code gemini'],
    [taking({ enum: [''] }), 'gemini'],
    [{ inputSchema: { type: 'object', properties: {}, anyOf: [{}] } }, 'claude-api claude-code vscode'],
    [{ inputSchema: { type: 'object', properties: { 'a[]': {} } } }, 'claude-api claude-code'],
    [{ name: 'a.b' }, 'claude-api openai'],
    [{ name: 'a'.repeat(65) }, 'openai cursor'],
    [{ description: 'a'.repeat(2049) }, 'claude-code'],
  ])('are checked in tool %#', (tool, clients) => {
    const problems = clientProblems('s', [{ name: 't', ...tool }]);
    expect(problems.map(({ client }) => client).join(' ')).toBe(clients);
  });
});
