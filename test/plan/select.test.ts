import { expect, it } from 'vitest';
import { selectPhases } from '../../src/plan/select.js';
import { planOf } from '../support/plans.js';

const step = (name, { uses = [], stores = [], ...more } = {}) => ({
  tool: name,
  parameters: { ids: uses.map((variable) => `\${${variable}}`) },
  store: Object.fromEntries(stores.map((variable) => [variable, 'response.id'])),
  ...more,
});
const full = (name, more = {}) => step(name, { execution_mode: 'full', ...more });
const cleanup = (...tests) => ({ name: 'Teardown', tests });
const chosen = (plan, selection = { executionMode: 'quick' }) =>
  selectPhases(plan, selection).flatMap((phase) => phase.tests.map((test) => test.tool));
const creates = { NOTES: { id: 'response.id' } };

it('includes the tests of the mode and of the modes below it, and drops empty phases', () => {
  const plan = planOf([step('a'), step('b', { execution_mode: 'standard' })], [full('c')]);
  expect(chosen(plan)).toEqual(['a']);
  expect(selectPhases(plan, { executionMode: 'standard' })).toMatchObject([{ tests: [{}, {}] }]);
  expect(chosen(plan, {})).toEqual(['a', 'b', 'c']);
});

it('brings along what a test builds on, however indirectly', () => {
  const plan = planOf(
    [step('folder', { stores: ['F'] }), step('note', { uses: ['F'], stores: ['N'] }), step('edit'), step('other')],
    [step('read', { uses: ['N'], needs: ['P01-003'] })],
  );
  expect(chosen(plan, { resumeFrom: 'P02' })).toEqual(['folder', 'note', 'edit', 'read']);
});

it('brings along a test that fills the list of a loop', () => {
  const plan = planOf([full('make', { creates }), full('more', { creates }), step('read', { for_each: 'NOTES' })]);
  expect(chosen(plan)).toEqual(['make', 'read']);
});

it('cleans up what the subset makes, and nothing else', () => {
  const plan = planOf(
    [step('make_a', { stores: ['A'] }), full('make_b', { stores: ['B'] }), full('make_notes', { creates })],
    cleanup(
      full('drop_a', { uses: ['A'] }),
      step('drop_b', { uses: ['B'] }),
      step('drop', { for_each: 'NOTES' }),
      full('reset'),
    ),
  );
  expect(chosen(plan)).toEqual(['make_a', 'drop_a', 'reset']);
});

it('cleans up when a test that is left out would have stored the variable again', () => {
  const plan = planOf(
    [step('make', { stores: ['A'] }), full('move', { uses: ['A'], stores: ['A'] })],
    cleanup(step('drop', { uses: ['A'] })),
  );
  expect(chosen(plan)).toEqual(['make', 'drop']);
});

it('cleans up after a test that only cleanup brought along', () => {
  const plan = planOf(
    [step('make_a', { stores: ['A'] }), full('make_b', { stores: ['B'] })],
    cleanup(step('drop_b', { uses: ['B'] }), step('unlink', { uses: ['A', 'B'] })),
  );
  expect(chosen(plan)).toEqual(['make_a', 'make_b', 'drop_b', 'unlink']);
});

it('refuses a phase or a mode that does not exist', () => {
  expect(() => chosen(planOf([step('a')]), { resumeFrom: 'P07' })).toThrow("cannot be 'P07'");
  expect(() => chosen(planOf([step('a')]), { executionMode: 'fast' })).toThrow("cannot be 'fast'");
});
