import { expect, it } from 'vitest';
import {
  fieldIn,
  isAboutNumber,
  isDenial,
  isFormula,
  isMove,
  pathsRecalled,
  pathUnchanged,
  textsSought,
  valueIn,
  withoutRecalled,
} from '../../src/criteria/meaning.js';

it.each([
  ['response.due equals response.total - response.paid', 'formula'],
  ['response.items[id=${ID}].due equals response.items[id=${ID}].total, give or take 0.01', 'formula'],
  ['response.stock equals response.stock in ${BEFORE} - 2', 'move'],
  ['response.stock equals response.stock in ${BEFORE} + 0', 'neither'],
  ['response.stock equals response.held in ${BEFORE} + 2', 'neither'],
  ['response.due equals response.total - ${PAID}', 'neither'],
  ['response.text equals "the response"', 'neither'],
])('%s is %s', (sentence, kind) => {
  expect([isFormula(sentence), isMove(sentence)]).toEqual([kind === 'formula', kind === 'move']);
});

it('tells what a criterion reads of an earlier reply', () => {
  expect(pathsRecalled('response.a equals response.a in ${OLD} + response.b in ${OTHER}', 'OLD')).toEqual([
    'response.a',
  ]);
  expect(pathUnchanged('response.note is the same as ${OLD} apart from ["a or b"]', 'OLD')).toBe('response.note');
  expect(pathUnchanged('response.note is the same as ${OLD} or response.note is null', 'OLD')).toBeUndefined();
});

it('takes no word inside a quotation for part of the sentence', () => {
  expect(['response.title equals "not yet"', `Output doesn't contain "a"`].map(isDenial)).toEqual([false, true]);
  expect(textsSought('response.notes[title="a"].tags contains ["b"]')).toEqual(['a', 'b']);
});

it.each([
  ['response.notes[id=${ID}].title equals "Room 5"', 'title', '"Room 5"', false],
  ['Each response.rows[*].tags[0] exists', 'tags', 'response.rows[*].tags[0] exists', false],
  ['response.notes[id=7] does not exist', undefined, undefined, false],
  ['response["unit price"] equals 4.5', 'unit price', '4.5', true],
  ['response.done is true', 'done', 'true', false],
  ['response.due equals response.total - response.paid', 'due', undefined, true],
  ['response.title is short, and friendly!', 'title', undefined, false],
])('reads the field, the value and the number in %s', (sentence, ...expected) => {
  expect([fieldIn(sentence), valueIn(sentence), isAboutNumber(sentence)]).toEqual(expected);
});

it('names no variable for an earlier reply', () => {
  expect(withoutRecalled('response["The total"] equals response["The total"] in ${OLD} + ${MORE}')).toBe(
    'response["The total"] equals response["The total"] as it was + ${MORE}',
  );
});
