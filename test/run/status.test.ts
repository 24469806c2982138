import { describe, expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { messagesApi } from '../support/messages-api.js';
import { call, planOf, type TestSketch } from '../support/plans.js';

const REFUSAL = 'Returns error response';
const EITHER = 'Either outcome is acceptable';
const negative = { mode: 'negative' };
const edge = { mode: 'edge_case' };
const raw = (text: string, criteria?: string) => call('raw', { text }, criteria);

describe.each(['direct', 'claude'] as const)('the worked examples, with the %s driver', (driver) => {
  it('pass, fail with an issue, and pass in isolation', async () => {
    const canned = {
      create_item: { body: { id: 42, name: 'Test', created_at: '2026-02-27T10:00:00Z' } },
      update_user: { body: { error: 'forbidden', message: 'insufficient permissions' } },
      create_repo: { body: { error: 'validation_error', message: 'name is required' } },
    };
    const plan = planOf([
      call('create_item', { name: 'Test' }, ['Returns item object with id field', 'name matches "Test"'], {
        store: { ITEM_ID: 'response.id' },
      }),
      call('update_user', { id: '${USER_ID}', email: 'new@test.com' }, [
        'Returns updated user object',
        'email matches "new@test.com"',
      ]),
      call('create_repo', { description: 'No name' }, [REFUSAL, 'Error mentions required field "name"'], {
        isolation: true,
      }),
    ]);
    const api = await messagesApi();
    const run = await runOnFaulty(plan, { driver, model: api.model(), server: { canned }, variables: { USER_ID: 17 } });

    expect(run.statuses).toEqual(['pass', 'fail', 'pass']);
    expect(run.tests.map((test) => test.criteria_results.map(({ met }) => met))).toEqual([
      [true, true],
      [false, false],
      [true, true],
    ]);
    expect(run.results.variables.ITEM_ID).toMatchObject({ value: 42, stored_by: 'P01-001' });
    expect(run.calls[1].arguments).toEqual({ id: 17, email: 'new@test.com' });
    expect(run.tests.map((test) => 'issue_draft' in test)).toEqual([false, true, false]);
    expect(run.warnings).toEqual(['unflagged_error', 'unflagged_error']);
    expect(api.requests).toHaveLength(driver === 'claude' ? 3 : 0);
  });
});

/** What each test must end as: its status, or for a failure its kind and severity. */
const RULINGS: [string, TestSketch, string][] = [
  [
    'one unmet criterion among met ones',
    call('echo', { a: 1 }, ['Call succeeds', 'response.a equals 2']),
    'criteria high',
  ],
  ['a crash where an error is expected', call('crash', {}, REFUSAL, negative), 'crash critical'],
  ['a crash where either outcome is fine', call('crash', { code: 0 }, EITHER), 'crash critical'],
  ['a timeout where an error is expected', call('hang', {}, REFUSAL, { timeout_ms: 50 }), 'timeout medium'],
  ['a null result', raw('{"jsonrpc":"2.0","id":$ID,"result":null}'), 'malformed high'],
  ['a reply that is cut short', raw('{"jsonrpc":"2.0","id":$ID,"result":{"content":['), 'malformed high'],
  ['an error without a code', raw('{"jsonrpc":"2.0","id":$ID,"error":{"message":"no"}}', REFUSAL), 'malformed high'],
  ['a result without content', call('reply', { result: {} }), 'malformed high'],
  ['a result with only null in it', call('reply', { result: { structuredContent: null } }), 'malformed high'],
  ['a text block without text', call('reply', { result: { content: [{ type: 'text' }] } }), 'malformed high'],
  ['a reply that fits its outputSchema', call('typed', { value: { count: 1 } }), 'pass'],
  ['a reply that breaks its outputSchema', call('typed', { value: { count: 'one' } }, EITHER), 'output_schema high'],
  [
    "an SDK's refusal of its own reply",
    call('refuse', { message: 'MCP error -32602: Output validation error: x' }, REFUSAL),
    'output_schema high',
  ],
  ['a missing tool where an error is expected', call('ecko', {}, REFUSAL, negative), 'missing_tool high'],
  ['the refusal of a tool declared unlisted', call('ecko', {}, REFUSAL, { unlisted_tool: true }), 'pass'],
  ['a JSON-RPC refusal', call('rpc_error', { code: -32602 }, [REFUSAL, 'Error is flagged']), 'pass'],
  ["a server's error with the code of a timeout", call('rpc_error', { code: -32001 }, REFUSAL), 'pass'],
  ['-32603 for bad input', call('rpc_error', { code: -32603 }, REFUSAL, negative), 'internal_error low'],
  [
    '-32603 in the text of an error',
    call('refuse', { message: 'MCP error -32603: x' }, REFUSAL, negative),
    'internal_error low',
  ],
  ['-32603 for an edge case', call('rpc_error', { code: -32603 }, EITHER, edge), 'internal_error medium'],
  ['-32603 that the test names', call('rpc_error', { code: -32603 }, 'Error code is -32603'), 'pass'],
  [
    'an error that holds the wanted text',
    call('refuse', { message: 'x not found' }, 'Output contains "x"'),
    'unexpected_error high',
  ],
  ['an error that comes in time', call('refuse', {}, 'Responds within 60 s'), 'unexpected_error high'],
  [
    'an error where one criterion needs success',
    call('refuse', {}, ['Call succeeds', 'Logs errors sensibly']),
    'unexpected_error high',
  ],
  ['an error that prose may be asking for', call('refuse', {}, 'Rejects the request politely'), 'error'],
  ['an error that prose rules out', call('refuse', {}, 'Works without any errors at all'), 'unexpected_error high'],
  [
    'a denial where "not found" is expected',
    call('refuse', { message: 'No permission for that' }, 'Error says not found'),
    'criteria low',
  ],
  [
    'an unknown error where "not found" is expected',
    call('refuse', { message: 'Unknown error' }, 'Error says not found'),
    'criteria low',
  ],
  ['accepted bad input', call('echo', {}, REFUSAL, negative), 'accepted_bad_input high'],
  [
    'an error body that must be flagged',
    call('echo', { error: 'no' }, [REFUSAL, 'Error is flagged']),
    'unflagged_error low',
  ],
  ['an error body where success is expected', call('echo', { error: 'no' }), 'unexpected_error high'],
  [
    'a failed status with its message',
    call('echo', { status: 'task_not_found', message: 'No task' }),
    'unexpected_error high',
  ],
  [
    'an error body that is declared data',
    call('echo', { error: 'no' }, 'response.error equals "no"', { body_is_data: true }),
    'pass',
  ],
  [
    'a flagged error that is declared data',
    call('refuse', {}, 'Call succeeds', { body_is_data: true }),
    'unexpected_error high',
  ],
  ['text that starts with "Error:"', call('say', { text: 'Error: the sample that you asked for' }), 'pass'],
  ['a failure inside a batch', call('say', { text: 'a.txt: Error - ENOENT: no such file' }), 'pass'],
  ['a record with an error field', call('echo', { id: 7, status: 'error', error: 'disk full' }), 'pass'],
  ['an empty error field', call('echo', { error: null, message: 'fine' }), 'pass'],
  [
    'file content that looks like an error',
    call('reply', {
      result: { content: [{ type: 'text', text: '{"error":"x"}' }], structuredContent: { content: '{"error":"x"}' } },
    }),
    'pass',
  ],
  [
    'structured content that differs from the text',
    call('reply', { result: { content: [{ type: 'text', text: '[1]' }], structuredContent: { all: [1] } } }, [
      'response.all has length 1',
      'Output equals "[1]"',
    ]),
    'pass',
  ],
  ['success where either outcome is fine', call('echo', {}, 'Call succeeds or returns error response'), 'pass'],
  ['a refusal where either outcome is fine', call('refuse', {}, 'Call succeeds or returns error response'), 'pass'],
  ['a test with no criteria', call('echo', {}, []), 'error'],
  ['a sentence that no rule reads', call('echo', {}, ['Call succeeds', 'The tone is friendly']), 'error'],
  [
    'an unmet criterion beside an undecided one',
    call('echo', {}, ['response.a exists', 'The tone is friendly']),
    'criteria high',
  ],
  ['a failed edge case', call('echo', {}, 'response.a exists', edge), 'criteria medium'],
  ['a failed critical test', call('echo', {}, 'response.a exists', { critical: true }), 'criteria critical'],
  ['a test with its own severity', call('crash', {}, 'Call succeeds', { severity: 'low' }), 'crash low'],
  ['a request for the tool list', call('tools/list', {}, 'response.tools[name="echo"] exists'), 'pass'],
];

describe('status', () => {
  it.each(RULINGS)('rules on %s', async (_, test, expected) => {
    const { tests } = await runOnFaulty(planOf([test]));
    const [{ status, failure_kind, severity, issue_draft }] = tests;
    expect(status === 'fail' ? `${failure_kind} ${severity}` : status).toBe(expected);
    expect(issue_draft !== undefined).toBe(status === 'fail');
  });

  it('fails a tool that has an outputSchema and gives only text', async () => {
    const canned = { count: { body: { count: 1 }, outputSchema: { type: 'object' } } };
    const { tests } = await runOnFaulty(planOf([call('count')]), { server: { canned } });
    expect(tests[0]).toMatchObject({ status: 'fail', failure_kind: 'output_schema' });
  });

  it('records what was seen and who decided, and no "met" for an undecided criterion', async () => {
    const { tests } = await runOnFaulty(
      planOf([call('echo', { a: '1' }, ['response.a equals 1', 'The tone is friendly'])]),
    );
    expect(tests[0].criteria_results).toEqual([
      {
        criterion: 'response.a equals 1',
        met: false,
        actual: expect.stringContaining('"1" (string)'),
        decided_by: 'rule',
      },
      { criterion: 'The tone is friendly', actual: expect.stringContaining('no rule reads') },
    ]);
  });

  it('suggests a name for a missing tool, and sends nothing', async () => {
    const { tests, calls } = await runOnFaulty(planOf([call('ecko', { a: '${A}' })]), { variables: { A: 1 } });
    expect(tests[0]).toMatchObject({
      error_details: expect.stringMatching(/Did you mean.*echo/),
      parameters: { a: 1 },
    });
    expect(calls).toEqual([]);
  });

  it('only warns of unmet warn_criteria and of noise on stdout', async () => {
    const warn_criteria = ['response.a exists', 'response.b exists'];
    const run = await runOnFaulty(planOf([call('echo', { a: 1 }, 'Call succeeds', { warn_criteria }), call('noisy')]));
    expect(run.statuses).toEqual(['pass', 'pass']);
    expect(run.results.warnings).toMatchObject([
      { code: 'questionable', test_id: 'P01-001', message: expect.stringContaining('response.b') },
      { code: 'stdout_noise' },
    ]);
  });
});

describe('together', () => {
  it('has all its calls under way at once, while tests never overlap', async () => {
    const together = [{ parameters: { n: 2 } }, { parameters: { n: 3 } }];
    const { tests } = await runOnFaulty(
      planOf([
        call('slow'),
        call('slow', {}, 'response.peak equals 1'),
        call('slow', { n: 1 }, 'response.peak equals 3', { together }),
      ]),
    );
    expect(tests.map((test) => test.status)).toEqual(['pass', 'pass', 'pass']);
    expect(tests[2].calls.map((each) => each.parameters.n)).toEqual([1, 2, 3]);
  });

  it('fails when any one reply does, and shows that call', async () => {
    const together = [{ tool: 'refuse', parameters: { message: 'Locked' } }];
    const { tests } = await runOnFaulty(planOf([call('echo', {}, 'Call succeeds', { together })]));
    expect(tests[0]).toMatchObject({ status: 'fail', parameters: { message: 'Locked' } });
    expect(tests[0].issue_draft.body).toContain('refuse {"message":"Locked"}');
  });

  it('is refused in an isolated test', async () => {
    const plan = planOf([call('echo', {}, 'Call succeeds', { isolation: true, together: [{ parameters: {} }] })]);
    await expect(runOnFaulty(plan)).rejects.toMatchObject({ code: 'INVALID_PLAN' });
  });
});
