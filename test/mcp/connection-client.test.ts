import { Executor } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { headerMarkDefect } from '../../src/mcp/http/header-marks.js';
import { bundled } from '../support/cli.js';
import { digestOf, faultyTarget, open, runAt } from '../support/faulty.js';
import { serveFaulty } from '../support/faulty-http.js';
import { sendJson, serve } from '../support/loopback.js';
import { call, planOf } from '../support/plans.js';

const REFUSAL = 'Returns error response';
const MODERN = {
  initialize: { error: { code: -32601, message: 'Method not found' } },
  'server/discover': {
    result: {
      resultType: 'complete',
      supportedVersions: ['2026-07-28'],
      capabilities: { tools: {} },
      ttlMs: 0,
      cacheScope: 'private',
    },
  },
};

/** Answers `method` with what `reply` gives for its params. */
const answering = (method: string, reply: (params) => object) => (_, response, body: string) => {
  const sent = JSON.parse(body);
  if (sent.method === method) sendJson(response, 200, { jsonrpc: '2.0', id: sent.id, ...reply(sent.params) });
};

describe('the revision', () => {
  it.each([
    ['stdio', async () => faultyTarget({ methods: MODERN })],
    ['HTTP', () => serveFaulty({ methods: MODERN })],
  ])('is found by server/discover when initialize is unknown, over %s', async (_, target) => {
    const { statuses, results } = await runAt(await target(), call('echo'));
    expect(statuses).toEqual(['pass']);
    expect(results.metadata.server.revision).toBe('2026-07-28');
  });

  it('is the one chosen, or the connection fails', async () => {
    const { url } = await serveFaulty({ methods: { 'server/discover': MODERN['server/discover'] } });
    expect((await open({ url })).info.revision).toBe('2025-11-25');
    for (const revision of ['2025-03-26', '2026-07-28'])
      expect((await open({ url, revision })).info.revision).toBe(revision);
    const result = { protocolVersion: '2024-11-05', capabilities: {}, serverInfo: { name: 'old', version: '1' } };
    const old = await serveFaulty({ methods: { initialize: { result } } });
    await expect(open({ ...old, revision: '2025-06-18' })).rejects.toThrow('2024-11-05 in place of 2025-06-18');
    await expect(open({ ...old, revision: '2026-07-28' })).rejects.toThrow('did not offer');
    await expect(open({ url, revision: '2025' })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  it('is named when a process does not speak it, and not our ending of that process', async () => {
    const target = { command: process.execPath, args: [bundled('examples/notes-server.js')], revision: '2026-07-28' };
    await expect(open(target)).rejects.toMatchObject({
      message: expect.stringContaining('It did not offer revision 2026-07-28.'),
      suggestion: expect.stringContaining('Choose a revision'),
    });
  });

  it('does not hide why initialize failed', async () => {
    const target = await serveFaulty({ methods: { initialize: { error: { code: -32603, message: 'No database' } } } });
    await expect(open(target)).rejects.toThrow('No database');
  });

  it.each([
    [{}, ['refused_list']],
    [MODERN, []],
  ])('decides whether an outputSchema must be an object', async (methods, expected) => {
    const target = await serveFaulty({ methods, canned: { list: { outputSchema: { type: 'array' } } } });
    expect((await runAt(target, call('echo'))).warnings).toEqual(expected);
  });
});

it.each([
  { error: { code: -32042, message: 'Visit the page' } },
  { error: { code: -32021, message: 'Needs sampling' } },
  { result: { isError: true, content: [{ type: 'text', text: 'MCP error -32042: Visit the page' }] } },
])('leaves a test undecided when the server asks something of its client: %j', async (answer) => {
  const target = await serveFaulty({ methods: { 'tools/call': answer } });
  expect((await runAt(target, call('echo', {}, REFUSAL), call('echo'))).statuses).toEqual(['error', 'error']);
});

it.each([
  [{ result: { tools: [{ name: 'b', inputSchema: { type: 'object' } }] } }, ['a', 'b'], []],
  [{ result: { tools: [{ name: 'a', inputSchema: { type: 'object' } }], nextCursor: '' } }, ['a'], ['cursor_loop']],
  [{ error: { code: -32602, message: 'Bad cursor' } }, ['a'], ['cursor_loop']],
])('follows an empty cursor to %j', async (second, names, notices) => {
  const first = { result: { tools: [{ name: 'a', inputSchema: { type: 'object' } }], nextCursor: '' } };
  const server = await open(
    await serveFaulty({ intercept: answering('tools/list', ({ cursor }) => (cursor === '' ? second : first)) }),
  );
  expect((await server.listTools()).map(({ name }) => name)).toEqual(names);
  expect(server.notices().map(({ code }) => code)).toEqual(notices);
});

describe('a stream that breaks after an event with an id', () => {
  const STREAM = { 'content-type': 'text/event-stream' };
  async function breaking(resume: (response, id: number) => unknown) {
    const inner = await serveFaulty();
    const calls: number[] = [];
    const { url } = await serve(async ({ method, headers }, response, body) => {
      if (method !== 'POST')
        return headers['last-event-id'] === 'e1' ? resume(response, calls[0]) : response.writeHead(405).end();
      if (body.includes('tools/call')) {
        calls.push(JSON.parse(body).id);
        return response
          .writeHead(200, STREAM)
          .write('retry: 5\nid: e1\ndata:\n\n', () => setTimeout(() => response.destroy(), 50));
      }
      const answer = await fetch(inner.url, { method, body });
      response.writeHead(answer.status, { 'content-type': 'application/json' }).end(await answer.text());
    });
    return { outcome: await (await open({ url })).callTool('echo', {}, { timeoutMs: 5000 }), calls };
  }

  it('is resumed until the answer comes, which stays exact', async () => {
    let polls = 0;
    const { outcome, calls } = await breaking((response, id) =>
      response
        .writeHead(200, STREAM)
        .end(
          ++polls < 3
            ? ''
            : `data: {"jsonrpc":"2.0","id":${id},"result":{"structuredContent":{"n":9007199254740993}}}\n\n`,
        ),
    );
    expect(outcome).toMatchObject({ result: { structuredContent: { n: { $bigint: '9007199254740993' } } } });
    expect(calls).toHaveLength(1);
  });

  it.each([
    ['refuses', (response) => response.writeHead(405).end()],
    ['fails', (response) => response.writeHead(503).end()],
    ['is gone', (response) => response.destroy()],
  ])('is a crash if the server then %s', async (_, resume) => {
    expect((await breaking(resume)).outcome).toMatchObject({
      kind: 'crash',
      message: expect.stringContaining('not be resumed'),
    });
  });
});

describe('an HTTP 400 about the session', () => {
  it.each([
    ['write', true, ['error', 'pass'], 2],
    ['write', false, ['error', 'pass'], 2],
    ['read', true, ['pass', 'pass'], 3],
  ])('to a %s (session lost: %s)', async (tool, isLost, statuses, sent) => {
    let [calls, lost] = [0, false];
    const target = await serveFaulty({
      canned: { write: {}, read: { annotations: { readOnlyHint: true } } },
      intercept(_, response, body) {
        const isFirst = body.includes('tools/call') && ++calls === 1;
        lost = body.includes('"initialize"') ? false : lost || (isFirst && isLost);
        if (isFirst || lost) sendJson(response, 400, { error: { code: -32000, message: 'No valid session' } });
      },
    });
    const results = await new Executor().run(planOf([call(tool), call(tool)]), await open(target), { replay: false });
    expect(digestOf(results).statuses).toEqual(statuses);
    expect(calls).toBe(sent);
    expect(results.restarts ?? []).toHaveLength(isLost ? 1 : 0);
  });
});

describe('input_required', () => {
  async function rounds(first: object, options = {}) {
    const seen = [];
    const intercept = answering('tools/call', (params) => ({
      result:
        seen.push({ ...params, at: performance.now() }) > 1
          ? { content: [] }
          : { resultType: 'input_required', ...first },
    }));
    await (await open(await serveFaulty({ methods: MODERN, intercept }))).callTool('echo', {}, options);
    return seen;
  }

  it('waits before it asks again, when it was asked for nothing', async () => {
    const [first, second] = await rounds({ requestState: 's1' });
    expect(second.at - first.at).toBeGreaterThan(240);
    expect(second.requestState).toBe('s1');
    expect(second).not.toHaveProperty('inputResponses');
  });

  it("fills in a form's defaults beneath the scripted fields", async () => {
    const properties = { name: { default: 'Ann' }, news: { default: false }, age: {} };
    const form = { method: 'elicitation/create', params: { requestedSchema: { type: 'object', properties } } };
    const [, second] = await rounds({ inputRequests: { form } }, { answers: { elicitation: { name: 'Ada' } } });
    expect(second.inputResponses.form).toEqual({ action: 'accept', content: { name: 'Ada', news: false } });
  });
});

describe('x-mcp-header', () => {
  const mark = (name: unknown, type = 'string') => ({ type, 'x-mcp-header': name });

  it.each([
    [{ a: mark('A'), b: { properties: { c: mark('C', 'integer') } } }, undefined],
    [{ 'x-mcp-header': { type: 'string', default: mark('') } }, undefined],
    [{ a: mark('') }, 'not the name'],
    [{ a: mark('A B') }, 'not the name'],
    [{ a: mark('A', 'number') }, 'no string'],
    [{ a: mark('A'), b: mark('a') }, 'twice'],
    [{ a: { items: mark('A') } }, 'not on a parameter'],
    [{ a: { anyOf: [{ properties: { b: mark('B') } }] } }, 'not on a parameter'],
  ])('in %j: %s', (properties, defect) => {
    expect(headerMarkDefect({ properties })).toEqual(defect && expect.stringContaining(defect));
  });

  it.each([
    [MODERN, 'error', ['invalid_header_mark']],
    [{}, 'pass', []],
  ])('keeps a tool from being called only in revision 2026-07-28', async (methods, status, expected) => {
    const target = await serveFaulty({
      methods,
      canned: { bad: { inputSchema: { type: 'object', properties: { a: mark('') } } } },
    });
    const { statuses, warnings } = await runAt(target, call('bad'), call('echo'));
    expect([statuses, warnings]).toEqual([[status, 'pass'], expected]);
    expect(target.calls().some(({ tool }) => tool === 'bad')).toBe(status === 'pass');
  });
});
