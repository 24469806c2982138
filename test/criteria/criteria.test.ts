import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson, stringifyJson } from '../../src/core/json-text.js';
import { evaluate } from '../../src/criteria/evaluate.js';
import { parseCriterion } from '../../src/criteria/parse.js';
import { readReply } from '../../src/mcp/reply.js';

const result = (fields) => readReply({ kind: 'result', result: fields });
const text = (text, more = {}) => result({ content: [{ type: 'text', text }], ...more });
const json = (value) => text(stringifyJson(value));
const refusal = (message) => text(message, { isError: true });
const rpcError = (code, message = 'name is required') => readReply({ kind: 'rpc-error', code, message });
const x = (value) => json({ x: value });
const notes = (...items) => json({ notes: items });
const ok = json({ id: 42, name: 'Test' });
const refused = refusal('name is required');
const broke = rpcError(-32603);
const unflagged = json({ error: 'validation_error', message: 'name is required' });
const image = result({ content: [{ type: 'image', data: '', mimeType: 'image/png' }] });
const VARIABLES = { ID: 1, T: 'a.b', ITEM: { id: 7 }, LIST: ['a', 'b'], NONE: null };

function decide(sentence, reply, { variables = VARIABLES, errorAccepted = false, durationMs = 100 } = {}) {
  const criterion = parseCriterion(sentence);
  if (!criterion) throw new Error(`Does not parse: ${sentence}`);
  return evaluate(criterion, { reply, durationMs, errorAccepted, variables: new Map(Object.entries(variables)) });
}

/** A sentence, the replies that meet it, and those that do not. */
const FORMS = [
  ['Call succeeds', [ok], [refused, unflagged]],
  ['No error', [ok], [refused]],
  ['Returns successfully', [ok], [refused]],
  ['isError is true', [refused], [ok, unflagged]],
  ['Either outcome is acceptable', [ok, refused], [broke]],
  ['Call succeeds or returns error response', [ok, refused], [broke]],
  ['Returns error response', [refused, unflagged, rpcError(-32602)], [ok, broke]],
  ['The call fails', [refused], [ok, broke]],
  ['Error is flagged', [refused], [ok, unflagged, broke]],
  ['Error mentions "NAME"', [refused, unflagged], [ok, broke, refusal('no')]],
  ['Error mentions "a1" or "name"', [refused], [refusal('no')]],
  ['Error does not mention "stack" or "name"', [refusal('no')], [refused, ok]],
  ['Error mentions required field "name"', [refused, refusal('user.Name: bad')], [refusal('username, user_name')]],
  ['Error says not found', [refusal('No such note')], [refused, text('not found')]],
  ['Returns a not found error', [refusal('No such note')], [refused]],
  ['Returns an error mentioning "name"', [refused], [refusal('no')]],
  ['Error message matches /^name/', [refused], [refusal('a name')]],
  ['Error code is -32603', [broke], [refused, ok, rpcError(-32602)]],
  ['Error code is 404 or -32602', [json({ error: 'gone', code: 404 }), rpcError(-32602)], [broke]],
  ['Returns error response and error mentions "name"', [refused], [refusal('no')]],
  ['Returns error response and Output contains "name"', [refused], [ok]],
  ['Returns an error or an empty list', [refused, json([])], [json([1]), broke]],
  ['Returns error response or response is empty', [refused, json([]), text('')], [ok, image, rpcError(-32603, '')]],
  ['Returns error response or Output does not mention "x"', [refusal('x'), ok], [text('x'), broke]],
  ['Returns error response or response.x equals true or response.name equals "Test"', [refused, x(true), ok], [x(1)]],

  ['Output contains "x"', [text('axb')], [text('X'), refusal('x not found')]],
  ['Output contains "a" and "b"', [text('ab')], [text('a')]],
  ['Output contains "a", "b" or "c"', [text('b')], [text('d')]],
  ['Output does not contain "a" or "b"', [text('c')], [text('a'), text('b'), refusal('c')]],
  ['Output contains "a" and doesn\'t contain "b"', [text('a')], [text('ab')]],
  ['Output contains "x" 2 times', [text('x x')], [text('x'), text('xxx')]],
  ['Output contains "x" once', [text('x')], [text(''), text('xx')]],
  ['Output contains "a or b. and c"', [text('a or b. and c')], [text('a')]],
  ['Output contains "a\\n\\"b\\""', [text('a\n"b"')], [text('a\\n"b"')]],
  ['Output contains "C:\\new\\dir"', [text('C:\\new\\dir')], [text('C:\new\\dir')]],
  ["Output contains 'a' and “b” and ‘c’ and `d e`", [text('abcd e')], [text('abcd')]],
  ['Output equals "42"', [text('42')], [text('42 ')]],
  ['Output starts with "a" and ends with "c"', [text('abc')], [text('cba')]],
  ['Output matches /^X+$/i', [text('xx')], [text('xy')]],
  ['Output does not match /\\bNaN\\b|Invalid Date/', [text('NaNa')], [text('is NaN')]],
  ['Output is not empty', [ok], [text(' ')]],
  ['Output is valid JSON', [ok], [text('hi')]],
  [
    'Output mentions ${ID}',
    [text('Made 1.'), json({ id: 1 }), x('a\n1'), text('笔记1已'), text('ok', { structuredContent: { id: 1 } })],
    ['10', '1.5', '0.1', 'task-1', '-1', '1-a', '10:1'].map((said) => text(said)),
  ],
  ['Output mentions "a\\"b"', [text('Saved: {"t":"a\\"b"}')], [text('ab')]],
  ['Output does not mention "a-1"', [text('a-12')], [text('(a-1)')]],

  ['response.id exists', [ok, json({ id: null })], [x(1), text('id'), json([])]],
  ['id exists', [ok], [x(1)]],
  ['The `id` field is present', [ok], [x(1)]],
  ['response.constructor exists', [json({ constructor: 1 })], [ok]],
  ['response.id does not exist', [x(1)], [ok, text('hi'), json([{ id: 1 }]), refused]],
  ['response.x does not exist or is null', [ok, x(null)], [x(1)]],
  ['response[0].id exists', [json([{ id: 1 }])], [json([]), ok]],
  ['response["odd key"] equals 1', [json({ 'odd key': 1 })], [ok]],
  ['response["${T}"] exists', [json({ 'a.b': 1 })], [json({ '${T}': 1 })]],
  ['response.notes[id=${ID}] exists', [notes({ id: 1 })], [notes({ id: '1' }), notes()]],
  [
    'response.notes[id=${ID}] does not exist',
    [notes(), notes({ id: 2 })],
    [notes({ id: 1 }), notes({ id: '1' }), notes({ key: 1 }), ok, json({ notes: null })],
  ],
  [
    'response.notes[id=${ID}].title equals "x"',
    [notes({ id: 2 }, { id: 1, title: 'x' })],
    [notes({ id: 2, title: 'x' })],
  ],
  ['response..[id=${ID}].title equals ${T}', [x([{ id: 1, title: 'a.b' }]), json({ id: 1, title: 'a.b' })], [ok]],
  ['response..[id=${ID}] does not exist', [notes(), notes({ id: 2 })], [notes({ id: 1 }), text('hi')]],
  ['response..title exists', [notes({ title: 'x' })], [notes(), ok]],
  ['response..title contains "x"', [notes({ title: 'x' })], [notes({ title: 'xy' })]],
  [
    'response..title does not contain "x"',
    [notes(), notes({ title: 'y' })],
    [notes({ name: 'x', tags: [] }), text('')],
  ],
  ['response.notes[*].id contains ${ID}', [notes({ id: 2 }, { id: 1 })], [notes({ id: '1' }), notes()]],
  [
    'response.notes[*].id does not contain ${ID}',
    [notes(), notes({ id: 2 })],
    [notes({ id: 1 }), notes({ id: '1' }), notes({}), ok],
  ],
  ['response.notes[*].id equals [1, 2]', [notes({ id: 1 }, { id: 2 })], [notes({ id: 1 })]],

  ['name matches "Test"', [ok], [json({ name: 'Test 2' }), json({ name: 'test' }), x(1), unflagged]],
  ['Name matches "Test"', [ok], [json({ name: 'Other' })]],
  ['response.x equals 42', [x(42)], [x('42')]],
  ['response.x equals "42"', [x('42')], [x(42)]],
  ['response.x equals 9007199254740993', [text('{"x":9007199254740993}')], [text('{"x":9007199254740992}')]],
  ['response.x > 9007199254740992', [x(parseJson('9007199254740993'))], [x(parseJson('9007199254740992'))]],
  ['response.x equals ${ID}', [x(1)], [x('1')]],
  ['response.x equals "${ID}"', [x(1), x('1')], [x(2)]],
  ['response.x equals "n${ITEM.id} $${ID}"', [x('n7 ${ID}')], [x('n7 1')]],
  ['response.x equals ${NONE}', [x(null)], [x('null')]],
  ['response.x equals ["a", "${ID}", ${T}]', [x(['a', 1, 'a.b'])], [x(['a', '1', 'a.b'])]],
  ['response.x does not equal ${ID}', [x(2)], [x(1), x('2'), x(null), ok]],
  ['response.x matches /^${T}+$/', [x('a.ba.b')], [x('axb'), x(1)]],
  ['response equals "text"', [text('text')], [ok]],
  ['response is null', [text('null')], [text('')]],
  ['response.x is false', [x(false)], [x(0), x('false'), ok]],
  ['response.x is not null', [x(0)], [x(null), ok]],
  ['response.x is one of "a", "b" and 3', [x('b'), x(3)], [x('c')]],
  ['response.x is not one of ${LIST}', [x('c')], [x('a'), x(1)]],
  ['response.x is a number', [x(1.5), x(parseJson('9007199254740993'))], [x('1')]],
  ['response.x is an integer', [x(1)], [x(1.5)]],
  ['response.x is a string or null', [x(''), x(null)], [x(1), ok]],
  ['response.x exists and is a non-empty string', [x('a')], [x(''), x(['a'])]],
  ['response.x is a UUID', [x('123e4567-e89b-42d3-a456-426614174000')], [x('123')]],
  ['x>=1', [x(1)], [x(0), x('1')]],
  ['response.x is greater than or equal to ${ID}', [x(1)], [x(0.5)]],
  ['response.x is less than 1', [x(0)], [x(1), x(null)]],
  ['response.x is between 1 and 5', [x(1), x(5)], [x(0), x(6)]],
  ['response.x starts with "a"', [x('ab')], [x('ba'), x(['a'])]],
  ['Result equals 5', [text('5'), json({ result: 5 })], [json({ result: 6 })]],

  ['response.x contains "a"', [x(['a']), x('cat')], [x(['ab']), x({ a: 1 })]],
  ['response.x does not contain "a"', [x([]), x(['b']), x('b')], [x(['a']), x(1), x([1]), ok]],
  [
    'response.x contains {"from": "a", "to": "b"}',
    [x([{ from: 'a', to: 'b', n: 1 }])],
    [x([{ from: 'a' }, { to: 'b' }])],
  ],
  ['response.x does not contain {"from": "a"}', [x([]), x([{ from: 'b' }])], [x([{ from: 'a', n: 1 }]), x(['a'])]],
  ['Response contains "Test"', [ok, text('A Test'), json([{ name: 'Test' }])], [x(1)]],
  ['response.x has length 1', [x([1]), x('😀')], [x([]), x({ length: 1 })]],
  ['response.x has at most 1 item', [x([]), x([1])], [x([1, 2]), x('a')]],
  ['response.x has at least two items', [x([1, 2])], [x([1])]],
  ['response.x has no items', [x([])], [x([1]), x('')]],
  ['response.x has fewer than 3 characters', [x('ab')], [x('abc'), x([])]],
  ['response.x is empty', [x([]), x(''), x({})], [x([1]), x(null), x(0)]],
  ['response.x is not empty', [x([1])], [x([]), x(1), x(null), ok]],
  ['response.x is not null or empty', [x('a')], [x(null), x('')]],
  ['Response contains `id` field', [ok], [x('id')]],
  ['Response has id and name fields', [ok], [json({ id: 1 })]],
  ['response.x has no `password` field', [x({})], [x({ password: 1 }), x('a'), ok]],

  ['Each response.notes[*].s equals "a"', [notes({ s: 'a' })], [notes({ s: 'a' }, {}), notes({ s: 'b' }), notes(), ok]],
  ['Each response.notes[*].s equals "a" or "b"', [notes({ s: 'a' }, { s: 'b' })], [notes({ s: 'c' })]],
  ['Each response.notes[*].s does not exist', [notes({})], [notes({}, { s: 1 }), notes(), ok]],
  ['Every item in response.x is a string', [x(['a'])], [x(['a', 1]), x('a')]],
  [
    'Each result has `title`',
    [json([{ title: 1 }]), json({ q: 1, results: [{ title: 1 }] })],
    [json([{}]), json([]), ok],
  ],

  ['Returns item object with id field', [ok], [x(1), json([{ id: 1 }])]],
  ['Returns updated user object', [ok], [unflagged, text('done'), json([])]],
  ['Returns an empty object', [json({})], [ok]],
  ['Returns valid JSON', [ok], [text('hi')]],
  ['Returns valid JSON array', [json([]), text('[1]', { structuredContent: { result: [1] } })], [notes(), text('hi')]],
  ['Returns an empty list', [json([]), json({ notes: [], total: 0 })], [notes(1), ok]],
  ['Returns at least 2 results', [notes(1, 2)], [notes(1)]],
  ['Returns no results', [notes()], [notes(1)]],
  ['Returns an image', [image], [ok]],
];
const SENTENCES = FORMS.map(([sentence]) => sentence);

describe('forms', () => {
  test.each(FORMS)('%s', (sentence, meeting, failing) => {
    for (const written of [sentence, `${sentence}.`]) {
      expect(meeting.map((reply) => decide(written, reply).met)).toEqual(meeting.map(() => true));
      expect(failing.map((reply) => decide(written, reply).met)).toEqual(failing.map(() => false));
    }
  });

  test.each([
    'RESPONSE.name EQUALS "Test"',
    '`response.name` equals `"Test"`.',
    '`response.name equals "Test"`',
    '  name   is  “Test” ',
    "$.name == 'Test'",
    '`Output` contains `Test`',
    'RETURNS ITEM OBJECT WITH id FIELD',
    'Either id equals 1 or name equals "Test"',
  ])('reads the spelling %s', (sentence) => {
    expect([decide(sentence, ok).met, decide(sentence, json({ name: 'test' })).met]).toEqual([true, false]);
  });

  test.each([
    ['Responds within 500 ms', 500, 501],
    ['Response time is under 2 s', 1999, 2000],
    ['Completes in less than 500ms', 499, 500],
  ])('%s is decided by the duration, of an error too', (sentence, fast, slow) => {
    expect([fast, slow].map((durationMs) => decide(sentence, refused, { durationMs }).met)).toEqual([true, false]);
  });
});

describe('prose', () => {
  test('a sentence with prose before or after it does not parse', () => {
    const before = ['If possible', 'Not', 'Never', 'After a restart,', 'It is false that', 'Maybe', 'Looks good and'];
    const behind = ['in the database', 'unless it is new', 'for admins', 'or similar', 'and looks right', '(roughly)'];
    const longer = SENTENCES.flatMap((sentence) => [
      ...before.map((prose) => `${prose} ${sentence}`),
      ...behind.map((prose) => `${sentence} ${prose}`),
    ]);
    expect(longer.filter(parseCriterion)).toEqual([]);
  });
});

describe('properties', () => {
  const anyJson = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));

  test('any string gives a criterion or nothing, and a criterion can be put to any reply', () => {
    const word = fc.constantFrom(...SENTENCES.flatMap((sentence) => sentence.split(' ')));
    const edited = fc
      .tuple(fc.constantFrom(...SENTENCES), fc.nat(8), fc.nat(1), fc.oneof(word, fc.string({ maxLength: 3 })))
      .map(([sentence, at, removed, added]) => sentence.split(' ').toSpliced(at, removed, added).join(' '));
    const sentence = fc.oneof(fc.string({ unit: 'binary' }), edited, fc.constantFrom(...SENTENCES));
    fc.assert(
      fc.property(sentence, anyJson, (sentence, value) => {
        if (parseCriterion(sentence)) expect(decide(sentence, x(value)).actual).not.toBe('');
      }),
      { numRuns: 3000 },
    );
  });

  test('a missing field passes nothing but "does not exist"', () => {
    const aboutX = SENTENCES.filter((sentence) => /^response\.x (?!does not exist)/.test(sentence));
    fc.assert(
      fc.property(anyJson, (value) => aboutX.every((sentence) => decide(sentence, json({ y: value })).met === false)),
    );
  });

  test("a variable's value cannot change how a sentence is read", () => {
    const piece = fc.constantFrom(
      '"',
      "'",
      ' or ',
      'Call succeeds',
      '${ID}',
      '$${',
      '.*',
      '/',
      '\\',
      '(',
      ']',
      '|',
      'a',
    );
    const value = fc.array(piece, { minLength: 1 }).map((pieces) => pieces.join(''));
    const sentences = [
      'response.x[0].v equals ${V}',
      'response.x[0].v equals "${V}"',
      'response.x[0].v matches /^${V}$/',
      'response.x contains {"v": "${V}"}',
      'response.x[v=${V}] exists',
    ];
    fc.assert(
      fc.property(fc.constantFrom(...sentences), value, (sentence, V) => {
        const met = (v) => decide(sentence, x([{ v }]), { variables: { V, ID: 1 } }).met;
        expect([met(V), met(`${V}!`)]).toEqual([true, false]);
      }),
    );
  });
});
