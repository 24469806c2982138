import { expect, it } from 'vitest';
import { shownVariables } from '../../src/findings/again.js';
import { call, planOf } from '../support/plans.js';

it('shows no variable that the plan does not use, and none that is part of a secret', () => {
  const plan = planOf([call('sign_in', { user: '${USER}', host: '${HOST}' })]);
  const shown = shownVariables({ USER: 'alice', HOST: 'shop', SPARE: 'x' }, plan, { LOGIN: 'alice:hunter2' });
  expect(shown).toEqual({ USER: '[redacted]', HOST: 'shop' });
});
