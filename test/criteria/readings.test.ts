import { lintPlan } from 'mcp-uat';
import { scriptedModel } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

const { raw } = String;
const text = (said) => ({ content: [{ type: 'text', text: said }] });
const json = (value) => text(JSON.stringify(value));
const refusal = (said) => ({ ...text(said), isError: true });
const rows = (...items) => json({ rows: items });
const GONE = 'Error says not found';

/** For each kind of mistake: a sentence, a reply, and the status that is right. */
const KINDS = {
  'a path with many matches': [
    ['response.rows[*].sku is not empty', rows({ sku: 'a' }, { sku: 7 }), 'pass'],
    ['response.rows[*].sku is not empty', rows({ sku: 'a' }, { sku: '' }), 'error'],
    ['response.rows[*].sku is not null or empty', rows({ sku: 'a' }, {}), 'error'],
    ['response.rows[*].sku is not empty', rows(), 'fail'],
    ['response..note does not contain "panic"', rows({ note: 'kernel panic at boot' }), 'error'],
    ['response..note contains "panic"', rows({ note: 'kernel panic at boot' }), 'error'],
    ['response..note does not contain ["panic"]', rows({ note: 'kernel panic at boot' }), 'pass'],
    ['Each response..note does not contain "panic"', rows({ note: 'kernel panic at boot' }), 'fail'],
    ['response.rows[*].sku does not contain "k4"', rows({ sku: 'k41' }), 'pass'],
    ['response.rows[*].sku does not contain 4', rows({ sku: 5 }, { sku: '4' }), 'error'],
    ['response.rows[*].bins does not contain "a"', rows({ bins: ['b'] }, { bins: [] }), 'pass'],
    ['response.rows[*].bins does not contain "a"', rows({ bins: ['b'] }, { bins: ['a'] }), 'error'],
  ],
  'escapes in JSON': [
    ['Output does not contain "<img"', text(raw`{"html":"\u003cimg src=x\u003e"}`), 'fail'],
    ['Output does not match /\\/srv\\//', text(raw`Saved: {"at":"\/srv\/a"}`), 'fail'],
    [raw`Output does not contain "D:\temp"`, json({ at: raw`D:\temp\a` }), 'fail'],
    ['Output contains "Zoë" once', text(raw`["Zo\u00eb"]`), 'pass'],
    ['Output does not contain "&"', json({ inner: raw`{"a":"\u0026"}` }), 'fail'],
    ['Error does not mention "<b>"', refusal(raw`{"why":"\u003cb\u003e"}`), 'fail'],
    ['Output does not mention "n2"', json({ steps: 'mix\n2. bake' }), 'pass'],
    [raw`Output does not contain "\n"`, json({ steps: 'mix\nbake' }), 'pass'],
    ['Output does not contain "A"', text(raw`type \u0041 to get it`), 'pass'],
  ],
  'a denial whose path is wrong': [
    ['response.owner.pin does not exist', json({ owner: { name: 'a' } }), 'pass'],
    ['response.owner.pin does not exist', json({ onwer: { pin: 1 } }), 'fail'],
    ['response.owner.pin does not exist', json({ holder: { pin: 1 } }), 'error'],
    ['response.owner does not exist or response.owner.pin does not exist', json({ n: 1 }), 'pass'],
    ['Each response.rows[*].owner.pin does not exist', rows({ owner: {} }, {}), 'pass'],
    ['result.pin does not exist', json({ pin: 1 }), 'fail'],
    ['response.pin does not exist', json({ result: { pin: 1 } }), 'error'],
    ['response.secretKey does not exist', json({ secret_key: 'k' }), 'error'],
    ['response..secert does not exist', json({ a: { secret: 'k' }, b: [] }), 'error'],
    ['response["secret"] does not exist', json({ secrets: 2 }), 'pass'],
    ['response.secret does not exist', json({ secret_hint: 'k', secrets: [] }), 'pass'],
    ['Response has no pin field', json({ n: 1, owner: { pin: 1 } }), 'error'],
    ['response..[sku=4] does not exist', json({ rows: [{ sku: '4' }], bins: [] }), 'fail'],
  ],
  patterns: [
    [raw`Output matches /^\p{Lu}\p{Ll}+\-\d$/`, text('Ærø-1'), 'pass'],
    [raw`Output does not match /\p{Script=Greek}/`, text('aβ'), 'fail'],
    ['Output matches /^.$/', text('🧪'), 'pass'],
    [raw`Output does not match /\bété\b/`, text('un été sec'), 'fail'],
    [raw`Output matches /^[\w-.]+{$/`, text('a-b.{'), 'pass'],
    [raw`Output does not match /\Aoops/`, text('oops'), 'error'],
    ['Output does not match /[[:digit:]]/', text('4'), 'error'],
  ],
  mentions: [
    ['Output mentions 2', text('2,048 bytes'), 'fail'],
    ['Output mentions 2048', text('2,048 bytes'), 'pass'],
    ['Output mentions 2', text('rows 2,345'), 'error'],
    ['Output mentions 2', json([2, 345]), 'pass'],
    ['Output does not mention "pin"', text('PIN: 1234'), 'error'],
    ['Error mentions "key"', refusal('The turkey is cold'), 'error'],
    ['Error contains "key"', refusal('The turkey is cold'), 'pass'],
    ['Error mentions "key"', refusal('apiKeys is required'), 'pass'],
    ['Error mentions 3', refusal('At most 300'), 'error'],
    ['Output contains ""', text('a'), 'error'],
  ],
  '"not found"': [
    [GONE, refusal('Error executing tool get_row: Not found'), 'pass'],
    [GONE, refusal("ENOENT: no such file or directory, open 'a.txt'"), 'pass'],
    [GONE, refusal("Cannot find module 'pg'"), 'fail'],
    [GONE, refusal('spawn ffmpeg ENOENT'), 'fail'],
    [GONE, refusal('getaddrinfo ENOTFOUND db.invalid'), 'fail'],
    [GONE, refusal('Gave up after 404 ms'), 'fail'],
    [GONE, refusal('no such table: rows'), 'error'],
    [GONE, refusal('API key not found'), 'error'],
  ],
  'lists, objects and types': [
    ['response.rows contains ["b", "a"]', rows('a', 'b', 'c'), 'pass'],
    ['response.rows contains ["a", "z"]', rows('a', 'b'), 'fail'],
    ['response.rows does not contain ["a", "z"]', rows('a', 'b'), 'error'],
    ['response.rows contains ["b", "a"]', rows(['a', 'b']), 'fail'],
    ['response.rows does not contain {"at": {"bin": 1}}', rows({ at: { bin: 1, aisle: 2 } }), 'fail'],
    ['response.rows does not contain "late"', rows('slate'), 'pass'],
    ['response.rows does not contain "late"', rows('it came late'), 'error'],
    ['Response does not contain "pin"', json(['the pin is 1']), 'error'],
    ['Response contains "saved"', json({ n: 1, saved: false }), 'error'],
    ['Response contains "saved"', json({ n: 1, saved: true }), 'pass'],
    ['response.n is not one of [null, 4]', json({ n: '4' }), 'fail'],
    ['Result equals "2.50" and has 4 characters', text('2.50'), 'pass'],
    ['response does not contain "04"', text('2048'), 'fail'],
    ['result.n equals 1', json({ n: 1 }), 'pass'],
  ],
};

it.each(Object.entries(KINDS))('gives no wrong verdict on %s', async (_, cases) => {
  const { statuses } = await runOnFaulty(
    planOf(cases.map(([sentence, result]) => call('reply', { result }, sentence))),
  );
  expect(cases.map(([sentence, result], i) => [sentence, result, statuses[i]])).toEqual(cases);
});

it('takes "not found" as meant when the call asked about that thing', async () => {
  const ask = (parameters) => call('refuse', { message: 'no such table: stock', ...parameters }, GONE);
  const { statuses } = await runOnFaulty(planOf([ask({ table: 'x' }), ask({ name: 'stock' }), ask({ name: 'bolts' })]));
  expect(statuses).toEqual(['pass', 'pass', 'error']);
});

describe('a sentence with two readings', () => {
  const result = json({
    state: 'ok',
    n: 9,
    rows: [{ sku: 1, state: 'lost' }],
    owner: { pin: 1 },
    faults: [1],
    bins: [],
  });
  const planFor = (sentence) => planOf([call('reply', { result }, sentence)]);

  it.each([
    ['Each item in response.rows has "sku" and state equals "ok"', 'response.state'],
    ['response.owner has "pin" and state equals "ok"', 'response.state'],
    ['response.owner does not have "key" or have "pin"', 'two criteria'],
    ['response.n is not 0 or above 5', 'two criteria'],
    ['No errors or faults exist', 'response.faults'],
    ['response.bins is a non-empty string or list', 'Repeat it'],
    ['Output does not contain "ok" and "zzz"', '"not A or not B"'],
    ['response.n exists or response.a exists and response.b exists', 'two criteria'],
  ])('is undecided, and lint and the run say how to write each: %s', async (sentence, advice) => {
    const plan = planFor(sentence);
    expect(await lintPlan(plan)).toMatchObject([{ code: 'two_readings', suggestion: expect.stringContaining(advice) }]);
    const { tests } = await runOnFaulty(plan);
    expect(tests).toMatchObject([{ status: 'error', error_details: expect.stringContaining(advice) }]);
  });

  it.each([
    'Each item in response.rows has "sku" and response.state equals "ok"',
    'response.owner does not have "key" or has "pin"',
    'response.n is not 0 and above 5',
    'response.bins is a non-empty string or a list',
    'response.rows[*].sku does not contain 2',
  ])('is not one that says where its words end: %s', async (sentence) => {
    const plan = planFor(sentence);
    expect([await lintPlan(plan), (await runOnFaulty(plan)).statuses]).toEqual([[], ['pass']]);
  });

  it('is decided where its readings agree, and lint still warns', async () => {
    const plan = planFor('response.rows[*].state is not empty');
    expect(await lintPlan(plan)).toMatchObject([{ code: 'two_readings', severity: 'warning' }]);
    expect((await runOnFaulty(plan)).statuses).toEqual(['pass']);
  });

  it('is not left to Claude to choose', async () => {
    const model = scriptedModel([]);
    const plan = planFor(['response.n is not 0 or above 5', 'response.holder.pin does not exist']);
    expect((await runOnFaulty(plan, { model, driver: 'direct' })).statuses).toEqual(['error']);
    expect(model.requests).toEqual([]);
  });
});
