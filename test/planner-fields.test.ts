import { expect, it } from 'vitest';
import { runOnFaulty } from './support/faulty.js';
import { call, planOf } from './support/plans.js';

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

it('traces failures with the same concern to the first of them', async () => {
  const failing = (n: number, concern: string) => call('echo', { n }, 'response.n equals 0', { concern });
  const { tests } = await runOnFaulty(planOf([failing(1, 'sums'), failing(2, 'order'), failing(3, 'sums')]));
  expect(tests.map((test) => test.caused_by)).toEqual([undefined, undefined, 'P01-001']);
});
