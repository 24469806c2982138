import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lintPlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { calls, failsWith, messagesApi, rules, says } from '../support/messages-api.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const TOOLS = ['list_items', 'create_item', 'get_item'];
const goal = (pass_criteria: string[], more = {}) => ({
  name: 'Add a pear',
  goal: 'Add an item named pear, unless there is one',
  tools: TOOLS,
  pass_criteria,
  ...more,
});
const done = says('I added the pear.');
const adds = [calls(['list_items']), calls(['create_item', { name: 'pear' }]), done];

async function pursued(tests, script, otherwise = done, ...phases) {
  const api = await messagesApi(script, otherwise);
  const run = await runOnFaulty(planOf([tests].flat(), ...phases), { model: api.model(), driver: 'direct' });
  return { ...run, test: run.tests[[tests].flat().length - 1], requests: api.requests };
}

describe('a goal test', () => {
  it('offers only its tools, records each call, and checks the final state by rule', async () => {
    const criteria = ['Calls list_items before create_item', 'response.items[0].name equals "pear"'];
    const { test, requests } = await pursued(goal(criteria, { tool: 'list_items' }), adds);
    expect(test).toMatchObject({ status: 'pass', tool: '(goal)', usage: { requests: 3 } });
    expect(test.calls.map(({ tool }) => tool)).toEqual(['list_items', 'create_item', 'list_items']);
    expect(requests[0].tools.map(({ name }) => name)).toEqual(TOOLS);
  });

  it('decides each form about the calls', async () => {
    const forms = {
      'Calls `create_item` and `list_items`.': true,
      'Calls get_item': false,
      'Uses list_items, then create_item': true,
      'Calls create_item before list_items': false,
      'Calls only list_items, create_item': true,
      'Calls only create_item': false,
      "Doesn't call get_item": true,
      'Never calls get_item or create_item': false,
      'Takes at most 2 turns': true,
      'Takes at most 1 turn': false,
      'Makes exactly 2 calls': true,
      'Every call succeeds': true,
      'Output contains "pear"': true,
    };
    const { test } = await pursued(goal(Object.keys(forms)), adds);
    expect(Object.fromEntries(test.criteria_results.map(({ criterion, met }) => [criterion, met]))).toEqual(forms);
    expect(test).toMatchObject({ status: 'fail', failure_kind: 'criteria' });
    expect(test.issue_draft.body).toMatch(/given this goal.*named pear.*create_item/s);
  });

  it("does not pass on Claude's word alone", async () => {
    const tests = [goal(['Call succeeds']), goal(['response.items has length 1'], { tool: 'list_items' })];
    expect((await pursued(tests, [])).statuses).toEqual(['fail', 'fail']);
  });

  it('has prose judged on the calls', async () => {
    const { test } = await pursued(goal(['The new item has an id']), [...adds, rules(['met', '"id":1'])]);
    expect(test).toMatchObject({ status: 'pass', criteria_results: [{ decided_by: 'claude' }] });
  });

  it.each([
    ['loops', calls(['list_items']), /not finished after 3 turns/, 3],
    ['calls a tool that is not offered', calls(['delete_item', { id: 1 }]), /not one of the tools/, 0],
    ['calls in parallel', calls(['list_items'], ['list_items']), /2 tools/, 0],
    ['sends a redacted value', calls(['create_item', { name: '[redacted]' }]), /stands for a secret/, 0],
    ['refuses', says('No.', 'refusal'), /refusal/, 0],
    ['is overloaded', failsWith(529), /529/, 0],
  ])('is an error when Claude %s', async (_, player, reason, sent) => {
    const run = await pursued(goal(['Calls list_items'], { max_turns: 3 }), [], player);
    expect(run.test).toMatchObject({ status: 'error', error_details: expect.stringMatching(reason) });
    expect(run.calls).toHaveLength(sent);
  });

  it.each([
    [100, 'fail'],
    [60, 'pass'],
  ])('gives a pass rate, and with min_pass_rate %i is a %s', async (min_pass_rate, status) => {
    const { test } = await pursued(goal(['Calls create_item'], { repeat: 3, min_pass_rate }), [...adds, done, ...adds]);
    expect(test).toMatchObject({ status, trials: { total: 3, passed: 2, pass_rate: 66.7 } });
    expect(test.calls).toHaveLength(4);
  });

  it('fails at a crash, whatever the pass rate', async () => {
    const test = goal(['Calls list_items'], { tools: ['list_items', 'crash'], repeat: 3, min_pass_rate: 1 });
    const run = await pursued(test, [calls(['list_items']), done, calls(['crash'])]);
    expect(run.test).toMatchObject({ status: 'fail', failure_kind: 'crash' });
  });

  it('has what Claude made cleaned up, as the plan does for that tool', async () => {
    const seed = call('create_item', { name: 'a' }, 'Call succeeds', { creates: { ITEMS: { id: 'response.id' } } });
    const removal = { for_each: 'ITEMS', deletes: { ITEMS: { id: 'parameters.id' } } };
    const cleanup = { name: 'Cleanup', tests: [call('delete_item', { id: '${ITEM.id}' }, 'Call succeeds', removal)] };
    const run = await pursued([seed, goal(['Calls create_item'])], adds, done, cleanup);
    expect(run.calls.filter(({ tool }) => tool === 'delete_item').map((sent) => sent.arguments.id)).toEqual([2, 1]);
    expect(run.results.left_behind).toEqual([]);
  });

  it('is an error with no model', async () => {
    const { tests } = await runOnFaulty(planOf([goal(['Calls create_item'])]));
    expect(tests[0]).toMatchObject({ status: 'error', error_details: expect.stringContaining('--claude') });
  });

  it('needs its tools, and cannot be isolated', async () => {
    const file = join(tempFolder(), 'plan.json');
    const tests = [
      goal(['Takes at most 2 turns'], { tools: [], isolation: true }),
      call('echo', {}, 'No error', { repeat: 2 }),
    ];
    writeFileSync(file, JSON.stringify({ ...planOf(tests), tool_inventory: [] }));
    const said = JSON.stringify(await lintPlan(file));
    for (const words of ['goal test cannot have', 'only a goal test can', 'has a goal but no'])
      expect(said).toContain(words);
    expect(said).not.toContain('Only Claude');
  });
});
