import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { describe, expect, it, vi } from 'vitest';
import { bundled } from '../support/cli.js';
import { faultyTarget, open, runAt } from '../support/faulty.js';
import { serve } from '../support/loopback.js';
import { call } from '../support/plans.js';
import { modernServer } from '../support/servers/modern-server.js';

const overStdio = async (legacy = 'reject') => ({
  command: process.execPath,
  args: [bundled('test/support/servers/modern.js'), legacy],
});

async function overHttp(legacy = 'reject', refusal = (_body: string) => 0) {
  let latest: ServerResponse;
  const handler = createMcpHandler(() => modernServer(() => latest.destroy()), { legacy });
  const { url } = await serve(async ({ method, headers }, response, body) => {
    latest = response;
    const status = refusal(body);
    if (status) return response.writeHead(status, { 'retry-after': '0' }).end();
    const answer = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    await pipeline(Readable.from(answer.body ?? []), response).catch(() => undefined);
  });
  return { url };
}

describe.each([
  ['stdio', overStdio, 'serve'],
  ['HTTP', overHttp, 'stateless'],
])('a server of the second SDK generation, over %s', (_, target, tolerant) => {
  it.each(['reject', tolerant])('gives the same outcomes as any other (legacy: %s)', async (legacy) => {
    const { tests, results, warnings } = await runAt(
      await target(legacy),
      call('add', { a: 1, b: 2 }, 'response.sum equals 3'),
      call('add', { a: 1 }, 'Error is flagged'),
      call('absent', {}, 'Error code is -32602', { unlisted_tool: true }),
      call('hang', {}, 'Call succeeds', { timeout_ms: 100 }),
      call('crash'),
      call('route', { region: 'north' }),
    );
    expect(tests.map((test) => test.failure_kind ?? test.status)).toEqual([
      'pass',
      'pass',
      'pass',
      'timeout',
      'crash',
      'pass',
    ]);
    expect(results.restarts).toHaveLength(1);
    expect(results.metadata.server).toMatchObject({ name: 'modern', version: '2.0.0' });
    expect(warnings).toEqual([]);
  });

  it('gets scripted answers in its own way', async () => {
    const server = await open(await target(), { offers: ['sampling', 'elicitation', 'roots'] });
    const ask = async (what, answers?) => JSON.stringify(await server.callTool('ask', { what }, { answers }));
    expect(await ask('sampling', { sampling: 'Ahoy' })).toContain('Ahoy');
    expect(await ask('elicitation', { elicitation: { name: 'Ada' } })).toContain('Ada');
    expect(await ask('roots', { roots: ['file:///notes'] })).toContain('file:///notes');
    expect(await ask('elicitation')).toContain('decline');
    expect(await ask('sampling')).toMatch(/blocked.*declined/);
  });
});

describe('revision 2026-07-28', () => {
  it('tells of changed tools through a subscription', async () => {
    const server = await open(await overStdio());
    await server.callTool('grow');
    await vi.waitFor(() => expect(server.toolsChanged).toBe(true));
  });

  it('waits out a rate limit, and names refused credentials', async () => {
    const refusals = [429, 0, 401];
    const target = await overHttp('reject', (body) => body.includes('tools/call') && refusals.shift());
    const { tests } = await runAt(target, call('add', { a: 1, b: 2 }), call('add', {}, 'Returns error response'));
    expect(tests).toMatchObject([
      { status: 'pass' },
      { status: 'error', error_details: expect.stringContaining('credentials') },
    ]);
  });

  it('survives a bad schema, names a malformed reply and keeps big integers', async () => {
    const discovered = {
      resultType: 'complete',
      supportedVersions: ['2026-07-28'],
      capabilities: { tools: {} },
      ttlMs: 0,
      cacheScope: 'private',
    };
    const methods = {
      initialize: { error: { code: -32022, message: 'Unsupported protocol version' } },
      'server/discover': { result: discovered },
    };
    const { tests } = await runAt(
      faultyTarget({ methods, canned: { bad: { inputSchema: 7 } } }),
      call('reply', { result: null }),
      call('mirror', { id: { $bigint: '9007199254740993' } }, 'Output contains ":9007199254740993}"'),
    );
    expect(tests).toMatchObject([{ failure_kind: 'malformed' }, { status: 'pass' }]);
  });
});
