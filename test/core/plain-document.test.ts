import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { readDocument } from '../../src/core/documents/document.js';
import { WRITING } from '../../src/core/documents/edit.js';
import { readPlainDocument } from '../../src/core/documents/plain.js';

const WORDS = [
  'a',
  'b',
  'é',
  '1',
  '10',
  '1.10',
  '1e3',
  '0x1f',
  '007',
  '-1',
  '-0',
  '9007199254740993',
  'true',
  'True',
  'null',
  '~',
  '${X}',
  'a[0]',
];
const MARKS = [
  ' ',
  '  ',
  ': ',
  ':',
  ' #',
  '#',
  '"',
  "'",
  "''",
  '\\',
  '\\n',
  '- ',
  '-',
  '{}',
  '[]',
  '{',
  '*',
  '&',
  '|',
  '>',
  '%',
  '\t',
  '\u00a0',
  '---',
];
const text = fc.array(fc.constantFrom(...WORDS, ...WORDS, ...MARKS), { maxLength: 4 }).map((parts) => parts.join(''));
const line = fc.tuple(
  fc.constantFrom('', '', '', ' ', '  ', '  ', '    '),
  fc.constantFrom('a: ', 'b: ', 'pass_criteria:', 'c:', '- ', '- a: ', '"d": ', ''),
  text,
);

/** Whether the quick reader took the text. If it did, the careful one must agree, and see nothing wrong. */
function agrees(source: string, file: string) {
  const value = readPlainDocument(source, file);
  if (value !== undefined)
    expect(readDocument(source, file, ['pass_criteria'], () => true)).toEqual({
      value,
      problems: [],
      place: expect.any(Function),
    });
  return value !== undefined;
}

it('reads lines of YAML as the careful reader does, or leaves them to it', () => {
  const sources = fc
    .sample(fc.array(line, { minLength: 1, maxLength: 4 }), 20_000)
    .map((lines) => lines.map((parts) => parts.join('')).join('\n'));
  expect(sources.filter((source) => agrees(source, 'plan.yaml')).length).toBeGreaterThan(500);
});

it('does so for what YAML and JSON writers make of any value', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const values = fc.sample(fc.dictionary(fc.constantFrom('a', 'b'), value, { minKeys: 1 }), 1000);
  expect(values.filter((each) => agrees(stringify(each, WRITING), 'plan.yaml')).length).toBeGreaterThan(200);
  expect(values.filter((each) => agrees(JSON.stringify(each, undefined, 2), 'plan.json')).length).toBeGreaterThan(500);
});

it.each(['{"a": 1, "a": 2}', '{"a": 1.10}', '{"a": 9007199254740993}', '{"a": 1} // note'])(
  'leaves %s to the careful reader',
  (source) => {
    expect(readPlainDocument(source, 'plan.json')).toBeUndefined();
  },
);
