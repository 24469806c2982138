import { expect, it } from 'vitest';
import { isSame } from '../../src/criteria/sameness.js';

const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();

it.each([
  ['moments that are about now', { at: ago(5) }, { at: ago(1) }, true],
  ['moments that somebody set', { at: '2001-01-01T10:00:00Z' }, { at: '2001-01-02T10:00:00Z' }, false],
  ['a list and a longer one', [1], [1, 2], false],
  ['fields that are left aside', { views: 1 }, { views: 2 }, true],
])('compares %s', (_, a, b, expected) => {
  expect(isSame(a, b, ['views'])).toBe(expected);
});
