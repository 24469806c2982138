import { describe, expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

const storing = (tool: string, parameters: object, store: object) => call(tool, parameters, 'Call succeeds', { store });

describe('variables', () => {
  it('keep their type when they stand alone, and are text inside text', async () => {
    const values = { n: 42, no: false, nothing: null, list: [1, { a: 2 }] };
    const { calls, statuses } = await runOnFaulty(
      planOf(
        [
          storing('echo', values, {
            N: 'response.n',
            NO: 'response.no',
            NOTHING: 'response.nothing',
            LIST: 'response.list',
          }),
        ],
        [
          call(
            'echo',
            { n: '${N}', deep: [{ no: '${NO}' }], nothing: '${NOTHING}', a: '${LIST[1].a}', text: 'n=${N} ${LIST}' },
            'response.n equals ${N}',
          ),
        ],
      ),
    );
    expect(statuses).toEqual(['pass', 'pass']);
    expect(calls[1].arguments).toEqual({ n: 42, deep: [{ no: false }], nothing: null, a: 2, text: 'n=42 [1,{"a":2}]' });
  });

  it('are never expanded again, and $${ is a literal', async () => {
    const { calls, statuses } = await runOnFaulty(
      planOf([
        storing('echo', { text: '$${RUN_ID} $& "or"' }, { TEXT: 'response.text' }),
        call('echo', { alone: '${TEXT}', inside: '<${TEXT}>' }, 'response.alone equals "${TEXT}"'),
      ]),
    );
    expect(statuses).toEqual(['pass', 'pass']);
    expect(calls[1].arguments).toEqual({ alone: '${RUN_ID} $& "or"', inside: '<${RUN_ID} $& "or">' });
  });

  it('include a RUN_ID that is new for each run', async () => {
    const plan = planOf([call('echo', { id: '${RUN_ID}' })]);
    const [first, second] = [await runOnFaulty(plan), await runOnFaulty(plan)];
    expect(first.calls[0].arguments).toEqual({ id: first.results.metadata.run_id });
    expect(second.results.metadata.run_id).not.toBe(first.results.metadata.run_id);
  });

  it('can be stored from prose with a pattern', async () => {
    const { results } = await runOnFaulty(
      planOf([storing('say', { text: 'Made task t-9 today' }, { ID: '/task (\\S+)/' })]),
    );
    expect(results.variables.ID).toMatchObject({ value: 't-9', stored_by: 'P01-001', stored_at: expect.any(String) });
  });

  it('fail the test that cannot store them, and make an error of the test that needs them', async () => {
    const { tests, calls } = await runOnFaulty(
      planOf([
        storing('echo', { id: 1 }, { ID: 'response.id' }),
        storing('echo', {}, { ID: 'response.id' }),
        call('get_item', { id: '${ID}' }),
      ]),
    );
    expect(tests[1]).toMatchObject({ status: 'fail', failure_kind: 'store' });
    expect(tests[2]).toMatchObject({
      status: 'error',
      error_details: expect.stringContaining('P01-002 did not store it'),
    });
    expect(tests[2].issue_draft).toBeUndefined();
    expect(calls).toHaveLength(2);
  });

  it.each([
    ['parameters', call('echo', { id: 'x${NOPE}' })],
    ['criteria', call('echo', {}, 'Output does not contain "${NOPE}"')],
    ['for_each', call('echo', {}, 'Call succeeds', { for_each: 'NOPE' })],
  ])('make an error, with nothing sent, when one in the %s is missing', async (_, test) => {
    const { tests, calls } = await runOnFaulty(planOf([test]));
    expect(tests[0]).toMatchObject({ status: 'error', error_details: expect.stringContaining('${NOPE}') });
    expect(calls).toEqual([]);
  });

  it('keep an integer over 2^53 exact, in and out', async () => {
    const text = '{"jsonrpc":"2.0","id":$ID,"result":{"structuredContent":{"id":9007199254740993}}}';
    const { results, statuses } = await runOnFaulty(
      planOf([
        storing('raw', { text }, { ID: 'response.id' }),
        call(
          'mirror',
          { id: '${ID}', text: '#${ID}' },
          'Output contains \'{"id":9007199254740993,"text":"#9007199254740993"}\'',
        ),
        call('raw', { text }, 'response.id equals 9007199254740992'),
        call('typed', { value: { count: '${ID}' } }),
      ]),
    );
    expect(statuses).toEqual(['pass', 'pass', 'fail', 'pass']);
    expect(results.variables.ID.value).toEqual({ $bigint: '9007199254740993' });
  });

  it.each([10n, Number.NaN, new Date(0)])('cannot be %s, which is not JSON', async (value) => {
    await expect(runOnFaulty(planOf([call('echo')]), { variables: { A: value } })).rejects.toMatchObject({
      code: 'INVALID_OPTION',
    });
  });
});

describe('for_each', () => {
  const each = call('echo', { n: '${ITEM.n}' }, 'response.n < 2', { for_each: 'LIST' });

  it('calls for every item, also after one has failed', async () => {
    const { tests, calls } = await runOnFaulty(planOf([each]), { variables: { LIST: [{ n: 1 }, { n: 2 }, { n: 0 }] } });
    expect(calls.map((made) => made.arguments.n)).toEqual([1, 2, 0]);
    expect(tests[0]).toMatchObject({ status: 'fail', parameters: { n: 2 } });
  });

  it.each([[[]], ['text']])('is an error over %j', async (LIST) => {
    expect((await runOnFaulty(planOf([each]), { variables: { LIST } })).statuses).toEqual(['error']);
  });
});

describe('tool names', () => {
  const plan = planOf([call('mcp__my_server__echo'), call('mcp__my__server__a__b')]);
  const canned = { a__b: {}, b: {} };

  it('work as mcp__server__tool, and count for coverage', async () => {
    const { calls, results } = await runOnFaulty(plan, { server: { canned, only: ['echo'] } });
    expect(calls.map(({ tool }) => tool)).toEqual(['echo', 'a__b']);
    expect(results.summary.tool_coverage).toMatchObject({ tested: 2, total: 3, untested: [{ tool: 'b' }] });
  });

  it('are resolved in skipped tests too', async () => {
    const { tests } = await runOnFaulty(plan, { server: { canned }, dryRun: true });
    expect(tests.map(({ tool }) => tool)).toEqual(['echo', 'a__b']);
  });
});

describe('secrets', () => {
  it('reach the server and appear nowhere in the results', async () => {
    const TOKEN = 'hunter2/"é"+secret';
    const { results, calls, statuses } = await runOnFaulty(
      planOf([
        storing('echo', { token: '${TOKEN}' }, { COPY: 'response.token' }),
        call('echo', { '${TOKEN}': `${'x'.repeat(170)}\${TOKEN}` }, 'Output is empty'),
        call('say', { text: '{"pin":${PIN}}' }, 'response.pin equals 1'),
        call('crash', { stderr: 'Bad token ${TOKEN}' }),
      ]),
      { secrets: { TOKEN, PIN: '73914682' } },
    );
    expect(calls[0].arguments).toEqual({ token: TOKEN });
    expect(statuses).toEqual(['pass', 'fail', 'fail', 'fail']);
    expect(JSON.stringify(results)).not.toMatch(/hunter|73914682/);
  });

  it('do not change a status that they happen to spell', async () => {
    const { statuses } = await runOnFaulty(planOf([call('echo')]), { secrets: { WORD: 'pass' } });
    expect(statuses).toEqual(['pass']);
  });
});
