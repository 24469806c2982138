import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { limits } from '../../src/core/limits.js';
import { parseCriterion } from '../../src/criteria/parse.js';

test('every example in the reference parses', () => {
  const [, forms] = readFileSync('docs/reference/criteria.md', 'utf8').split(/^## (?:Forms|Paths)$/m);
  const rows = forms.split(/\n(?! )/).filter((line) => line.startsWith('- `'));
  const examples = rows.flatMap((row) => [...row.split(/(?<=`): /)[0].matchAll(/`([^`]+)`/g)].map((match) => match[1]));
  expect(examples.length).toBeGreaterThan(60);
  expect(examples.filter((example) => !parseCriterion(example))).toEqual([]);
});

describe('outcomes', () => {
  test.each([
    ['Call succeeds', 'success'],
    ['Returns item object', 'success'],
    ['Call succeeds and response.id exists', 'success'],
    ['Error mentions "a" or "b"', 'error'],
    ['Returns error response and Output contains "a"', 'error'],
    ['Call succeeds or returns error response', 'either'],
    ['response is empty or Error says not found', 'either'],
    ['response.id exists or Output contains "a"', 'unstated'],
    ['Responds within 5 ms', 'unstated'],
  ])('%s asks for the outcome %s', (sentence, outcome) => {
    expect(parseCriterion(sentence)).toMatchObject({ outcome, expectsInternalError: false });
  });

  test('only naming its code expects an internal error', () => {
    expect(parseCriterion('Call succeeds or Error code is -32603').expectsInternalError).toBe(true);
    expect(parseCriterion('Error code is -32602').expectsInternalError).toBe(false);
  });
});

describe('prose', () => {
  test.each([
    '',
    'Note exists in the database',
    'Note exists',
    'The note exists',
    'file does not exist',
    'notes.txt does not exist',
    '`README.md` exists',
    'Database is empty',
    'File contains "hello"',
    'Result is correct',
    'Result exists',
    'User is admin',
    'status is active',
    'status is `active`',
    'Nothing is returned',
    'nothing is missing',
    'It exists',
    'it is empty',
    'Everything is true',
    'No field is null',
    'Required field is missing',
    'Error exists',
    'Error is helpful',
    'name matches input',
    'Response contains required fields',
    'Response contains timestamp fields',
    'Response contains the note',
    'Returns correct object',
    'Returns the same object',
    'Returns sorted object',
    'Returns no object',
    'Returns error object',
    'Returns a list of matching notes',
    'Output contains /tmp/',
    'Output matches /(/',
    'Output matches /[${ID}]/',
    'Output contains "a", "b"',
    'Output does not contain "a" or start with "b"',
    'Output does not contain "a" and "b"',
    'Output contains "a" and "b" or "c"',
    'Call fails or Output contains "a" and "b"',
    'response.a exists and response.b exists or response.c exists',
    'Call succeeds and returns error response',
    'response.x equals 1,500 or 2,500',
    'response.notes[*].id is a number',
  ])('no rule decides %j', (sentence) => {
    expect(parseCriterion(sentence)).toBeUndefined();
  });
});

describe('long sentences', () => {
  test.each(['"', '[', '{"a":', '/[', '`', '${', ' ', 'a.', '["', '\\', '"a" or ', '"a", ', 'id exists and ', '/a'])(
    'the longest sentence of %j is read to its end',
    (piece) => {
      const filler = piece.repeat((limits.criterionLength - 50) / piece.length);
      for (const start of ['', 'response.x equals ', 'Output matches /']) {
        expect(parseCriterion(`${start}${filler} ?`)).toBeUndefined();
      }
    },
  );

  test('a sentence over the limit is not read', () => {
    expect(parseCriterion(`Output contains "${'a'.repeat(limits.criterionLength)}"`)).toBeUndefined();
  });
});
