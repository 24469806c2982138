import { expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

const say = (body, ...rest) => call('say', { text: JSON.stringify(body) }, ...rest);
const UNCLEAR = { error: 'out of paper', printer: 'hall' };

it.each([
  [
    'an error, whatever describes it',
    'fail',
    [
      { error: 'pool is closed', stack: 'at query (db.js:1)', retryable: false },
      { status: 503, error: 'Service Unavailable', method: 'GET', path: '/rows' },
      { data: { rows: null }, errors: [{ message: 'Token expired' }] },
      { error: 'shard is down', rows: [], total: 0, has_more: false },
      { errorType: 'Timeout', errorMessage: 'Task timed out' },
      { success: false, error: 'no', shard: 4 },
    ],
  ],
  [
    'data about an error',
    'pass',
    [
      { id: 'j1', state: 'failed', error: { message: 'out of paper' } },
      { print_id: 3, status: 'failed', error: 'out of paper' },
      { time: 1, level: 'warn', msg: 'retrying', err: 'reset' },
      { rows: [], error: null },
      { data: null, errors: [] },
      { valid: false, errors: [{ message: 'too long' }] },
      { file: 'a.css', errors: [{ line: 2, message: 'no such colour' }] },
      { data: { rows: [1], owner: null }, errors: [{ message: 'owner is hidden' }] },
      { copied: 3, errors: ['row 4 is short'] },
      { url: '/gone', title: 'Gone', status: 404 },
      { mean: 2, error: 0.1 },
    ],
  ],
  [
    'a body that may be either',
    'error',
    [
      UNCLEAR,
      { error: 'no such row', id: 4 },
      { errors: [{ message: 'Token expired' }] },
      { errors: ['shard is down'], page: 1, rows: [] },
      { data: { rows: [], owner: null }, errors: [{ message: 'owner is hidden' }] },
      { ok: false },
      { title: 'Bad Gateway', status: 502 },
      { detail: 'Invalid token' },
      { result: '{"error": "pool is closed"}' },
      [{ error: 'pool is closed' }],
    ],
  ],
])('gives %s the status %s when the call should succeed', async (_, status, bodies) => {
  const { statuses } = await runOnFaulty(planOf(bodies.map((body) => say(body))));
  expect(bodies.filter((_body, i) => statuses[i] !== status)).toEqual([]);
});

it('says how to settle a body that may be either, and body_is_data settles it both ways', async () => {
  const tests = ['Call succeeds', 'Returns error response'].flatMap((criterion) =>
    [undefined, true, false].map((body_is_data) => say(UNCLEAR, criterion, { body_is_data })),
  );
  const run = await runOnFaulty(planOf(tests));
  expect(run.statuses).toEqual(['error', 'pass', 'fail', 'error', 'fail', 'pass']);
  expect(run.tests[0].error_details).toMatch(/out of paper.*body_is_data: true/s);
});

it('decides such a body when both readings agree, or when a criterion asks for the failure', async () => {
  const { statuses } = await runOnFaulty(
    planOf([
      say(UNCLEAR, 'Either outcome is acceptable'),
      say(UNCLEAR, 'response.printer equals "attic"'),
      say(UNCLEAR, 'response.error equals "out of paper"'),
      say(UNCLEAR, 'Response has error and printer fields'),
    ]),
  );
  expect(statuses).toEqual(['pass', 'fail', 'pass', 'error']);
});
