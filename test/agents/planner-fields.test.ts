import { expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

it('converts what it stores', async () => {
  const store = {
    NUMBER: '/order (\\d+)/ as number',
    TEXT: 'response.count as text',
    UPPER: 'response.code as upper case',
    LOWER: 'parameters.code as lower case',
  };
  const { tests } = await runOnFaulty(
    planOf([call('echo', { note: 'order 007', count: 5, code: 'aB' }, 'Call succeeds', { store })]),
  );
  expect(tests[0].variables_stored).toEqual({ NUMBER: 7, TEXT: '5', UPPER: 'AB', LOWER: 'ab' });
});

it('fails a test that stores a word as a number', async () => {
  const store = { NUMBER: 'response.code as number' };
  const { tests } = await runOnFaulty(planOf([call('echo', { code: 'aB' }, 'Call succeeds', { store })]));
  expect(tests[0]).toMatchObject({ status: 'fail', failure_kind: 'store' });
});

it('makes one finding of failures with the same concern', async () => {
  const failing = (name: string, concern: string) =>
    call('echo', { [name]: 1 }, `response.${name} equals 0`, { concern });
  const { results } = await runOnFaulty(planOf([failing('a', 'sums'), failing('b', 'order'), failing('c', 'sums')]));
  expect(results.findings.map(({ tests }) => tests)).toEqual([['P01-001', 'P01-003'], ['P01-002']]);
});
