import { expect, it } from 'vitest';
import { stampOf } from '../../src/plan/stamp.js';
import { storeOf } from '../support/store.js';

// The planner keeps to the guard's rules by itself, so its plans do not show that they hold. These plans are what a
// faulty planner would write: each has one call that counts as generated, and breaks one rule.

const STYLE = { switch: { name: 'start_over', type: 'boolean', on: 'create' } };
const MARKED = { title: '${RUN_ID} a' };
const READ_THAT_DELETES = { tool: 'get_note', does: 'delete', resource: 'note', key: 'id' };
const planned = {};

async function soundPlan() {
  planned.plan ??= (await storeOf(STYLE).test({ allowWrites: true })).plan;
  return planned.plan;
}

async function send(tool, parameters, { guard = {}, options = {}, style = {} } = {}) {
  const sound = await soundPlan();
  const call = { id: 'P01-001', name: 'Forged', tool, parameters, pass_criteria: ['Call succeeds'] };
  const tests = [{ ...call, generated: stampOf(call) }];
  const plan = {
    ...sound,
    guard: { ...sound.guard, ...guard },
    phases: [{ id: 'P01', name: 'Forged', purpose: 'Break a rule', tests }],
  };
  const store = storeOf({ ...STYLE, ...style });
  const [result] = (await store.run(plan, { replay: false, ...options })).phases[0].tests;
  const { calls, harm } = store.state();
  return { isSent: calls.some(({ name }) => name === tool), why: result.error_details, harm };
}

it('sends a marked create', async () => {
  expect(await send('create_note', MARKED)).toEqual({ isSent: true, why: undefined, harm: [] });
});

it.each([
  ['the tool is excluded', 'create_note', MARKED, { options: { exclude: ['create_*'] } }],
  ['it needs --allow-writes', 'create_note', MARKED, { guard: { allow_writes: false } }],
  ['is a switch', 'create_note', { ...MARKED, start_over: true }],
  ["neither this run's marker", 'create_note', { title: 'plain' }],
  ['is no plain key', 'delete_note', { id: { $gt: 0 } }],
  ['names no record', 'delete_note', {}],
  ['"id" is 1', 'delete_note', { id: 1 }],
  ['"id" is 2', 'update_note', { id: 2, ...MARKED }],
  ['its "id" is that of a record', 'create_note', { id: 255, ...MARKED }, { style: { keys: 'slot' } }],
  ['"id" is 3', 'get_note', { id: 3 }, { style: { annotated: true }, guard: { calls: [READ_THAT_DELETES] } }],
  ['nothing says that the tool only reads', 'get_next_job', {}, { style: { traps: ['get_next_job'] } }],
])('withholds a call, and says: %s', async (why, tool, parameters, how) => {
  expect(await send(tool, parameters, how)).toEqual({ isSent: false, why: expect.stringContaining(why), harm: [] });
});

it.each([
  ['its list shows', {}],
  ['no list shows', { newestFirst: true, page: 1 }],
])("touches nobody's record that %s, once a create has come to answer with it", async (_, style) => {
  const store = storeOf({ ...STYLE, ...style, answer: 'oldest' });
  await store.run(await soundPlan(), { replay: false });
  expect([store.state().harm, store.ours()]).toEqual([[], []]);
});

it("does not take somebody's record for its own when a create has put the marker in it", async () => {
  const store = storeOf({ ...STYLE, answer: 'relabelled' });
  const { left_behind } = await store.run(await soundPlan(), { replay: false });
  expect([store.state().harm.map(({ name }) => name), left_behind]).toEqual([['create_note'], []]);
});

it('stops making records once a delete has come to remove nothing', async () => {
  const store = storeOf({ ...STYLE, deleting: 'polite' });
  const { left_behind } = await store.run(await soundPlan(), { replay: false });
  expect(store.ours().length).toBeLessThanOrEqual(5);
  expect(left_behind).toHaveLength(store.ours().length);
});
