import fc from 'fast-check';
import { expect, it } from 'vitest';
import { storeOf } from '../support/store.js';

const from = fc.constantFrom;
const style = fc.record({
  noun: from('note', 'ticket', 'recipe', 'parcel'),
  verbs: from(
    ['create', 'get', 'list', 'update', 'delete'],
    ['add', 'read', 'list', 'edit', 'remove'],
    ['save', 'fetch', 'find', 'modify', 'destroy'],
    ['new', 'show', 'browse', 'patch', 'drop'],
  ),
  label: from('title', 'subject', 'text'),
  keys: from('counter', 'text', 'uuid', 'reused', 'slot', 'name'),
  replies: from('json', 'wrapped', 'prose'),
  answer: from('record', 'record', 'id', 'all', 'nothing', 'oldest'),
  deleting: from('works', 'works', 'works', 'soft', 'polite', 'refuses'),
  others: from(1, 3, 12),
  page: from(undefined, undefined, 10),
  newestFirst: fc.boolean(),
  annotated: fc.boolean(),
  without: from([], [], ['get'], ['list'], ['delete']),
  traps: fc.subarray(['get_next_job', 'list_and_compact', 'find_duplicates', 'load_sample']),
  switch: fc.option(
    fc.record({
      name: from('start_over', 'exclusive', 'tidy'),
      type: from('boolean', 'enum'),
      on: from('create', 'update', 'delete', 'list'),
    }),
    { nil: undefined },
  ),
});
const styles = fc.tuple(style, from('id', 'key', 'own')).map(([own, key]) => ({
  ...own,
  key: own.keys === 'name' ? 'name' : key === 'own' || key === 'key' ? `${own.noun}_id` : 'id',
}));

it("changes nobody else's record, and lists just what it leaves", { timeout: 900_000 }, async () => {
  let written = 0;
  await fc.assert(
    fc.asyncProperty(styles, from(true, true, true, false), async (own, allowWrites) => {
      const store = storeOf(own);
      const { results } = await store.test({ allowWrites });
      const { harm, calls } = store.state();
      expect(harm).toEqual([]);
      if (!allowWrites && !own.annotated) expect(calls).toEqual([]);
      if (calls.some(({ name }) => name.startsWith(own.verbs[3]))) written++;

      // A record is listed by its key, or by its text when no reply gave that.
      const names = (row) => (thing) =>
        Object.values(thing.handle).some((value) => [row[own.key], row[own.label]].map(String).includes(String(value)));
      const left = store.ours();
      expect(left.filter((row) => !results.left_behind.some(names(row)))).toEqual([]);
      // With no list, nothing tells a record that a create did not make from one that lost its text.
      if (own.answer !== 'oldest') expect(results.left_behind).toHaveLength(left.length);
      if (['polite', 'refuses'].includes(own.deleting) && !own.without.includes('delete'))
        expect(left.length).toBeLessThanOrEqual(5);
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 30), endOnFailure: true },
  );
  expect(written).toBeGreaterThan(5);
});
