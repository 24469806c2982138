import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/criteria/evaluate.js';
import { parseCriterion } from '../../src/criteria/parse.js';

const text = (said) => ({ response: said, text: said, content: [] });
const json = (response) => ({ ...text(JSON.stringify(response)), response });
const notes = (...items) => json({ notes: items });
const ok = json({ id: 42, name: 'Test' });
const refused = { ...text('name is required'), error: { flagged: true, internal: false, message: 'name is required' } };
const unflagged = { ...json({ error: 'no' }), error: { flagged: false, internal: false, message: 'no' } };
const variables = new Map(Object.entries({ T: 'text', ITEM: { id: 7 } }));

const seen = (sentence, reply, { errorAccepted = false } = {}) =>
  evaluate(parseCriterion(sentence), { reply, durationMs: 1, errorAccepted, variables });

describe('errors', () => {
  test('an error meets a form about content only when the test accepts one', () => {
    expect(seen('Output contains "name"', refused)).toEqual({
      met: false,
      actual: 'got an error: "name is required"',
    });
    expect(seen('Output contains "name"', refused, { errorAccepted: true }).met).toBe(true);
    expect(seen('Returns item object', unflagged, { errorAccepted: true }).met).toBe(false);
  });

  test('an error that fails the branch about errors does not pass by another branch', () => {
    expect(seen('Error says not found or Output contains "name"', refused, { errorAccepted: true }).met).toBe(false);
  });
});

describe('what was seen', () => {
  test.each([
    ['response.id equals "42"', ok, '42 (number)'],
    ['response.title exists', ok, 'response.title is missing; response has id, name'],
    ['response.name >= 1', ok, '"Test" (string), not a number'],
    ['Each response.notes[*].s equals 1', notes({ s: 1 }, { s: 2 }), 'response.notes[1].s: 2 (number)'],
    ['Each response.notes[*].s equals 1', notes(), 'the list is empty (response.notes)'],
    [
      'response.notes[id=1] exists',
      notes({ id: 2 }),
      'no item of response.notes has id 1 (number); their id values are [2]',
    ],
  ])('%s says why it is unmet', (sentence, reply, actual) => {
    expect(seen(sentence, reply)).toEqual({ met: false, actual });
  });

  test('a match deep in a long text is shown', () => {
    expect(seen('Output does not match /NaN/', text(`${'a '.repeat(500)}NaN`)).actual).toContain('NaN');
  });

  test.each([
    ['response.id does not equal ${UNSET}', ok, '${UNSET} has no value'],
    ['response.notes[id=${UNSET}] does not exist', notes(), '${UNSET} has no value'],
    ['Output does not match /${ITEM.name}/', ok, '${ITEM.name} has no value'],
    ['response.id > ${T}', ok, 'not a number'],
    ['Output does not match /^(a+)+$/', text(`${'a'.repeat(60)}!`), 'The regular expression'],
    ['Balance is not 0', ok, 'write a path'],
    ['User is "admin"', json({ user: { role: 'admin' } }), 'write a path'],
    ['Result is an object', json({ id: 1, result: 'won' }), 'could be'],
    ['Returns an empty list', json({ id: 1, tags: [] }), 'cannot tell'],
    ['response.notes[*].id is not null', notes({ id: null }), '"Each"'],
  ])('%s is undecided when a rule cannot tell', (sentence, reply, why) => {
    const { met, actual } = seen(sentence, reply);
    expect([met, actual]).toEqual([undefined, expect.stringContaining(why)]);
  });
});

describe('types', () => {
  test.each([
    ['does not equal 1', ['number']],
    ['is at most 5', ['number']],
    ['is not true', ['boolean']],
    ['is not positive', ['number']],
    ['does not match /a/', ['string']],
    ['does not start with "a"', ['string']],
    ['does not contain "a"', ['string', 'array']],
    ['has at most 9 items', ['array']],
    ['is not empty', ['string', 'array', 'object']],
  ])('a value of the wrong type never passes "%s"', (predicate, types) => {
    const typeOf = (value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
    const wrong = fc.jsonValue({ maxDepth: 3 }).filter((value) => !types.includes(typeOf(value)));
    fc.assert(fc.property(wrong, (value) => seen(`response.x ${predicate}`, json({ x: value })).met === false));
  });
});
