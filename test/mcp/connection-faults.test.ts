import { describe, expect, it } from 'vitest';
import { limits } from '../../src/core/limits.js';
import { faultyTarget, open, runAt } from '../support/faulty.js';
import { serveFaulty, serveFaultySse } from '../support/faulty-http.js';
import { call } from '../support/plans.js';

const raw = (text: string, more = {}) => call('raw', { text }, 'Call succeeds', more);
const endings = (tests) => tests.map((test) => test.failure_kind ?? test.status);
const MiB = 1024 * 1024;
const MALFORMED = {
  '{"jsonrpc":"2.0","id":$ID,"result":null}': 'not an object',
  '{"jsonrpc":"2.0","id":$ID}': 'neither "result" nor "error"',
  '{"jsonrpc":"2.0","id":$ID,"result":{},"error":{}}': 'both "result" and "error"',
  '{"jsonrpc":"1.0","id":$ID,"result":{}}': '"jsonrpc" is not "2.0"',
  '{"jsonrpc":"2.0","result":{}}': 'no id',
  '{"jsonrpc":"2.0","id":$ID,"error":"no"}': 'lacks an integer "code"',
  '{"jsonrpc":"2.0","id":$ID,"result":{"_meta":1}}': '"_meta" is not an object',
  '{"jsonrpc":"2.0","id":$ID,"result":{"content":': 'not valid JSON',
  '{"jsonrpc":"2.0","id":$ID,"result":{"content":"x"}}': '"content" is not a list',
};

const TARGETS = {
  stdio: async () => faultyTarget(),
  'HTTP with JSON': () => serveFaulty(),
  'HTTP with streams': () => serveFaulty({ stream: true }),
  SSE: () => serveFaultySse(),
};

describe.each(Object.entries(TARGETS))('over %s', (_, target) => {
  it('each malformed envelope is named, and the run goes on', async () => {
    const { tests } = await runAt(await target(), ...Object.keys(MALFORMED).map((text) => raw(text)), call('echo'));
    const named = Object.values(MALFORMED).map((cause) => ({
      failure_kind: 'malformed',
      error_details: expect.stringContaining(cause),
    }));
    expect(tests).toMatchObject([...named, { status: 'pass' }]);
  });

  it('a crash and a hang are told apart, and a stored big integer stays exact', async () => {
    const { tests, results } = await runAt(
      await target(),
      call('crash'),
      call('hang', {}, 'Call succeeds', { timeout_ms: 100 }),
      raw('{"jsonrpc":"2.0","id":$ID,"result":{"structuredContent":{"id":9007199254740993}}}', {
        store: { ID: 'response.id' },
      }),
      call('mirror', { id: '${ID}' }, 'Output contains ":9007199254740993}"'),
    );
    expect(endings(tests)).toEqual(['crash', 'timeout', 'pass', 'pass']);
    expect(results.restarts).toHaveLength(1);
  });
});

it.each(['stdio', 'HTTP with streams'])('reads a reply of 64 MiB over %s', async (transport) => {
  const server = await open(await TARGETS[transport]());
  const { result } = await server.callTool('big', { bytes: 64 * MiB });
  expect(result.content[0].text.length).toBe(64 * MiB);
});

it.each(['stdio', 'HTTP with JSON'])('refuses a reply over the limit over %s, and goes on', async (transport) => {
  const server = await open(await TARGETS[transport]());
  const outcome = await server.callTool('big', { bytes: limits.replyBytes });
  expect(outcome).toMatchObject({ kind: 'blocked', message: expect.stringContaining('128 MiB') });
  expect((await server.callTool('echo')).kind).toBe('result');
});

describe('a stdio server', () => {
  it('may log with no line end and flood stderr, and its crash shows the exit code and last words', async () => {
    const { tests, warnings } = await runAt(
      faultyTarget(),
      call('log', { stdout: 'Working...' }),
      call('log', { bytes: 16 * MiB }),
      call('crash', { code: 7 }),
    );
    expect(endings(tests)).toEqual(['pass', 'pass', 'crash']);
    expect(warnings).toEqual(['stdout_noise']);
    expect(JSON.stringify(tests[2])).toMatch(/exited with code 7/);
    expect(JSON.stringify(tests[2])).toMatch(/The last line.*out of cheese/);
    expect(JSON.stringify(tests[2]).length).toBeLessThan(20_000);
  });

  it('gets more time while it reports progress', async () => {
    const { statuses } = await runAt(
      faultyTarget(),
      call('progress', { steps: 30, ms: 30 }, 'Call succeeds', { timeout_ms: 600 }),
    );
    expect(statuses).toEqual(['pass']);
  });

  it('keeps its other tools, and their checks, when one schema is bad', async () => {
    const canned = { bad: { inputSchema: 7, outputSchema: { $ref: '#/nowhere' }, result: { structuredContent: {} } } };
    const { tests, warnings } = await runAt(
      faultyTarget({ canned }),
      call('bad'),
      call('typed', { value: { count: 1 } }),
      call('typed', { value: {} }),
    );
    expect(endings(tests)).toEqual(['pass', 'pass', 'output_schema']);
    expect(warnings).toContain('invalid_schema');
  });
});
