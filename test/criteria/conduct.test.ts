import { expect, it } from 'vitest';
import { parseConduct } from '../../src/criteria/conduct.js';

it.each(['Calls only list_items', 'Every call succeeds'])('"%s" is not met by making no call', (sentence) => {
  expect(parseConduct(sentence, ['list_items'])([])).toBe(false);
});
