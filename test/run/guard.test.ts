import { Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { call, planOf } from '../support/plans.js';
import { storeOf } from '../support/store.js';

const WRITES = { allowWrites: true };
const toolsCalled = (store) => [...new Set(store.state().calls.map(({ name }) => name))].sort();

describe('a name that sounds harmless', () => {
  const traps = ['get_next_job', 'list_and_compact', 'find_duplicates'];

  it.each([{}, WRITES])('permits no call with %j', async (options) => {
    const store = storeOf({ traps, annotated: true });
    const { plan } = await store.test(options);
    expect(toolsCalled(store)).toContain('list_notes');
    expect(toolsCalled(store).filter((name) => traps.includes(name))).toEqual([]);
    expect(plan.untested?.map(({ tool }) => tool)).toEqual(expect.arrayContaining(traps));
  });

  it('is called once the data is disposable, unless the contract says never', async () => {
    const store = storeOf({ traps });
    await store.test({ disposable: true, executionMode: 'quick', contract: { tools: { find_duplicates: 'never' } } });
    expect(toolsCalled(store).filter((name) => traps.includes(name))).toEqual(['get_next_job', 'list_and_compact']);
  });

  it('is not called by a saved plan of a disposable server on another one', async () => {
    const { plan } = await storeOf({ traps }).test({ disposable: true, executionMode: 'quick' });
    const other = storeOf({ traps });
    const { verdict } = await new Reporter().report(await other.run(plan));
    expect([other.state().harm, verdict]).toEqual([[], 'PARTIAL']);
  });
});

describe("another person's record", () => {
  it.each([
    ['a create answers with it', { answer: 'oldest' }],
    ['it sorts first in the answer of a create', { answer: 'all' }],
    ['it has a key that the caller picks', { keys: 'name', key: 'name', others: 12 }],
    ['it has a number that the caller picks', { keys: 'slot', replies: 'prose', answer: 'id', others: 1 }],
    ['a switch of create would clear it', { switch: { name: 'start_over', type: 'boolean', on: 'create' } }],
    ['an option of delete would clear it', { switch: { name: 'scope', type: 'enum', on: 'delete' } }],
  ])('is unchanged when %s', async (_, style) => {
    const store = storeOf(style);
    await store.test({ ...WRITES, executionMode: 'full' });
    expect(toolsCalled(store)).toContain('create_note');
    expect([store.state().harm, store.ours()]).toEqual([[], []]);
  });

  it('that changes under a call of ours stops all writing, and the run cannot pass', async () => {
    const store = storeOf({ spills: true });
    const { plan, results, verdict } = await store.test(WRITES);
    expect(results.findings).toMatchObject([{ tool: 'update_note', law: 'foreign_change' }]);
    const [{ steps, tries }] = results.findings;
    expect(steps.map(({ tool }) => tool)).toEqual(['create_note', 'update_note']);
    expect(steps[0].outcome).toContain(String(steps[1].parameters.id));
    expect(tries).toBeUndefined();
    expect((await store.run(plan)).summary).toMatchObject({ fail: 0, error: 1 });
    expect(store.state().harm).toHaveLength(1);
    expect(plan.warnings).toContainEqual(expect.objectContaining({ code: 'foreign_change', tool: 'update_note' }));
    expect(verdict).toBe('FAIL');
  });
});

describe('a delete that answers politely and removes nothing', () => {
  it('fails the run, which leaves at most five records and lists each', async () => {
    const store = storeOf({ deleting: 'polite' });
    const { results, verdict } = await store.test({ ...WRITES, executionMode: 'full' });
    expect(verdict).toBe('FAIL');
    expect(store.ours().length).toBeLessThanOrEqual(5);
    expect(results.left_behind.map(({ handle }) => handle.id).sort()).toEqual(
      store
        .ours()
        .map(({ id }) => id)
        .sort(),
    );
  });

  it("does not have the planner's leftovers listed again by each later run", async () => {
    const store = storeOf({ deleting: 'polite' });
    const { plan, results } = await store.test(WRITES);
    expect(results.left_behind.map(({ created_by }) => created_by)).toContain('planning');
    const before = store.ours().length;
    expect((await store.run(plan)).left_behind).toHaveLength(store.ours().length - before);
  });
});

it('runs a test that a person wrote as it is written', async () => {
  const store = storeOf();
  await store.run(planOf([call('delete_note', { id: 1 })]));
  expect(store.state().harm).toEqual([{ name: 'delete_note', args: { id: 1 } }]);
});
