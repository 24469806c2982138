import { expect, it } from 'vitest';
import { withoutSpare } from '../../../src/findings/replay/spare.js';

it('drops a read, unless it waits for something', () => {
  const read = (id: string, more = {}) => ({ id, tool: 'get_job', parameters: {}, pass_criteria: [], ...more });
  const chain = [read('plain'), read('polled', { poll: { timeout_ms: 100 } }), read('last')];
  const kept = withoutSpare(chain, { last: { id: 'last' }, tool: 'get_job', onlyReads: () => true });
  expect(kept.map(({ id }) => id)).toEqual(['polled', 'last']);
});
