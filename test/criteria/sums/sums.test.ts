import fc from 'fast-check';
import { expect, it } from 'vitest';
import { aboutRecord } from '../../../src/contract/notation.js';
import { rowsIn } from '../../../src/core/markdown/table.js';
import { evaluate } from '../../../src/criteria/evaluate.js';
import { parseCriterion } from '../../../src/criteria/parse.js';
import { labelledNumbers } from '../../../src/criteria/sums/labelled.js';
import { runOnFaulty } from '../../support/faulty.js';
import { call, planOf } from '../../support/plans.js';

const bill = { status: 'sent', net: 0.3, tax: 0.06, rate: 19, due: 0, lines: [{ n: 3, price: 0.1 }] };

it('decides sums, with a tolerance, an exception, a stored reply and prose', async () => {
  const rows = [
    ['response.net equals the sum of response.lines[*].n * response.lines[*].price', bill, 'pass'],
    ['response.tax equals response.net * response.rate / 100', bill, 'fail'],
    ['response.tax equals response.net * response.rate / 100, give or take 0.005', bill, 'pass'],
    ['response.tax equals response.net * response.rate / 100, give or take 0.002', bill, 'fail'],
    ['response.due equals response.net + response.tax or response.status equals "void"', bill, 'fail'],
    ['response.due equals response.net + response.tax or response.status equals "sent"', bill, 'pass'],
    ['response.net equals response.net in ${FIRST} + 1', { net: 1.3 }, 'pass'],
    ['response.net equals response.net in ${FIRST} + 1', bill, 'fail'],
    ['response.gross equals response.net + response.tax', bill, 'fail'],
  ];
  const first = call('echo', bill, 'Call succeeds', { store: { FIRST: 'response' } });
  const { tests } = await runOnFaulty(
    planOf([first, ...rows.map(([sentence, reply]) => call('echo', reply, sentence))]),
  );
  expect(tests.slice(1).map(({ status }) => status)).toEqual(rows.map((row) => row[2]));
});

it('reads an amount after its label, however a locale writes it', () => {
  const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH');
  const forms = fc.constantFrom(
    'Total: $#',
    '**Total:** # EUR',
    'The Total is #.',
    '| Total | # |',
    'Total (net) = €#',
  );
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 999_999_999 }), locales, forms, (cents, locale, form) => {
      const written = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      const numbers = [...labelledNumbers(form.replace('#', () => written))];
      expect(numbers.map(([label, number]) => [label.split(' ').at(-1), Number(number)])).toEqual([
        ['Total', cents / 100],
      ]);
    }),
  );
});

function decide(sentence: string, response: unknown, variables = {}) {
  const criterion = parseCriterion(sentence);
  const reply = { response, text: typeof response === 'string' ? response : JSON.stringify(response), content: [] };
  const evidence = { reply, durationMs: 1, variables: new Map(Object.entries(variables)), errorAccepted: false };
  return criterion ? evaluate(criterion, evidence) : { met: 'unread' };
}

it('does not blame a reply in prose for a number that a field of JSON was asked for', () => {
  const met = (sentence) => decide(sentence, 'Order placed.\nTotal: 12').met;
  expect(['response.Total equals 10 + 2', 'Output contains "Total: 12"'].map(met)).toEqual([true, true]);
  expect(['response.Total equals 12', 'response.Total >= 1'].map(met)).toEqual([undefined, undefined]);
  expect(['response.Total equals 13', 'response.Tax equals 12'].map(met)).toEqual([false, false]);
  expect(decide('response.Total equals 12', { text: 'Total: 12' }).met).toBe(false);
});

const order = {
  ...{ total: 10.1, paid: '3.05', due: 7.05, tax: 1.92, days: 30, hours: 2, stock: 3, code: '007', other: '7' },
  ...{ issued: '2026-01-31', due_on: '2026-03-02', renews: '2026-02-28', made: '2026-01-31T23:30:00-05:00' },
  ...{ seen: '2026-02-01T04:30:02Z', local: '2026-02-01 04:00', buyer: { id: 1 }, payer: { id: 1 } },
  rows: [
    { id: 'b', name: 'apple', n: 1, price: 0.1, sum: 0.1 },
    { id: 'a', name: 'Bread', n: 2, price: 5, sum: 10 },
    { id: 'a', name: 'cake', n: 10, price: 0, sum: 0 },
  ],
};

it.each([
  ['response.due equals response.total - response.paid', true],
  ['`due` = `total` - `paid`', true],
  ['response.due equals response.paid', false],
  ['response.due does not equal response.paid', true],
  ['response.due does not equal response.buyer', false],
  ['response.buyer equals response.payer', true],
  ['response.code equals response.other', undefined],
  ['response.stock equals ${BEFORE} - 2', true],
  ['response.stock equals ${WORD} - 2', undefined],
  ['response.total equals the sum of response.rows[*].sum', true],
  ['response.rows[2].sum equals the sum of response.rows[*].summ', undefined],
  ['response.stock equals the count of response.rows', true],
  ['response.rows[0].n equals the count of response.buyer', false],
  ['the average of response.rows[*].price equals 1.7', true],
  ['response.stock is between the least of response.rows[*].n and the greatest of response.rows[*].n', true],
  ['response.tax equals 19% of response.total', false],
  ['response.tax equals 19% of response.total, rounded to 2 decimals', true],
  ['response.tax equals response.total * 0.19 rounded down to cents', false],
  ['response.total equals 10, give or take 1%', true],
  ['response.total is within 0.05 of 10', false],
  ['Each response.rows[*].sum equals response.rows[*].n * response.rows[*].price', true],
  ['Each response.rows[*].sum is at most response.rows[*].n', false],
  ['response.rows is sorted by n', true],
  ['response.rows is sorted by name', true],
  ['response.rows is sorted by n, highest first', false],
  ['response.rows[*].id is in descending order', true],
  ['response.rows is sorted by size', false],
  ['response.rows[*].name is unique', true],
  ['response.rows has no duplicate id', false],
  ['response.due_on equals response.issued + 30 days', true],
  ['response.due_on equals response.made + response.days days', true],
  ['response.due_on equals response.issued + 30', undefined],
  ['response.due_on is after 30 days', undefined],
  ['response.renews equals response.issued + 1 month', true],
  ['response.days equals the days between response.issued and response.due_on', true],
  ['response.seen is after response.made', true],
  ['response.seen is within 1 second of response.made', false],
  ['response.seen is on or before "2026-02-01"', true],
  ['response.local is before response.seen', undefined],
  ['response.issued is a date and is not empty', true],
  ['response.issued is before today + 100 years', true],
  ['status is open', 'unread'],
  ['total equals due', 'unread'],
])('%s is %s', (sentence, met) => {
  expect(decide(sentence, order, { BEFORE: 5, WORD: 'five' }).met).toBe(met);
});

it.each([0, false, ''])('sees that a list has %j twice', (value) => {
  expect(decide('response.list is unique', { list: [value, 1, value] }).met).toBe(false);
});

it("shows each side's value", () => {
  expect(decide('response.due equals response.total - response.tax', order).actual).toBe(
    'response.due is 7.05, and response.total - response.tax is 8.18',
  );
  expect(decide('response.rows is sorted by price', order).actual).toBe('5 comes before 0 in [0.1,5,0]');
});

it.each([
  'due_on equals issued + 30 days',
  'due_on equals issued + days days',
  'days equals hours * 15',
  'days equals the days between issued and due_on',
  'tax equals total * 19% rounded to 2 decimals',
  'seen is on or after made',
  'rows is sorted by n',
  'rows has no duplicate name',
  'buyer equals payer',
])("reads %j among a contract's rules", (rule) => {
  expect(decide(aboutRecord(rule, 'response.data'), { data: order }).met).toBe(true);
});

it('adds any amounts of money exactly, and notices one cent', () => {
  const money = (cents: bigint) => `${cents / 100n}.${String(cents % 100n).padStart(2, '0')}`;
  const property = fc.property(fc.array(fc.bigInt(0n, 10n ** 17n)), fc.bigInt(0n, 1n), (cents, off) => {
    const reply = { total: money(cents.reduce((a, b) => a + b, off)), rows: cents.map(money) };
    expect(decide('response.total equals the sum of response.rows[*]', reply).met).toBe(off === 0n);
  });
  fc.assert(property);
});

it('never throws, whatever the words of a sum', () => {
  const words =
    'response.total response.made response.issued response.rows[*].n ( ) + - * / 0 1e9 99999999999 % days years now rounded of'.split(
      ' ',
    );
  const side = fc
    .array(fc.constantFrom(...words, 'the sum of', 'the least of'), { maxLength: 5 })
    .map((some) => some.join(' '));
  const property = fc.property(side, fc.constantFrom('equals', 'is after'), side, (...parts) => {
    expect([true, false, undefined, 'unread']).toContain(decide(`response.made + ${parts.join(' ')}`, order).met);
  });
  fc.assert(property, { numRuns: 500 });
});

const shelf = {
  shelf_id: 1,
  label: 'kind=paper',
  shelf: { size: {} },
  books: [
    { title: 'a', year: 1 },
    { title: 'b', year: 2 },
  ],
};

it.each([
  'Response contains `shelf_id`',
  'Response contains `books` array',
  'Response contains `shelf_id` and `books`',
  'Response contains `label` (non-empty string)',
  'Response includes `shelf.size` object',
  '`shelf_id` field present and non-null',
  'Each book has `title` and `year` fields',
  'First book has `title` field',
  'Array length is 2',
  'Result count ≤ 9',
  '`label` includes `kind=paper`',
])('decides the wording of a checklist: %s', (sentence) => {
  const reply = /^(Array|Result)/.test(sentence) ? shelf.books : shelf;
  expect([decide(sentence, reply).met, decide(sentence, 'up').met]).toEqual([true, false]);
});

it('leaves a name in backticks undecided when it is elsewhere in the reply', () => {
  expect(decide('Response contains `title`', shelf)).toMatchObject({ ambiguous: true });
});

it('reads the rows of a Markdown table, and the one number that has no label', () => {
  const table =
    '### Teams\n\n| # | Team name | Points |\n| --- | :-- | --: |\n| 7 | A \\| B | 1,204 |\n| 8 | **C** | - |';
  const met = [
    'response.rows[id=7].team_name equals "A | B"',
    'response.rows[id=8].team_name equals "C"',
    'response.rows[id=7].points equals 1200 + 4',
    'response.rows[id=8]["points"] does not exist',
    'response.rows[id=9] does not exist',
    'response.rows has length 2',
  ];
  expect(met.filter((sentence) => decide(sentence, table).met !== true)).toEqual([]);
  expect(decide('response.rows[id=9] does not exist', 'No table here.').met).not.toBe(true);
  expect(decide('response.quantity equals 50 + 3', 'B12 (item-4): 53 ml, use by 2041-03-20.').met).toBe(true);
  expect(decide('response.quantity equals 50 + 3', '(a): 53 ml; 2 cups').met).not.toBe(true);
});

it('reads back any cell that is written into a table', () => {
  const cell = fc.string({ minLength: 1 }).map((text) => `x${text}x`);
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(), cell), { maxLength: 5 }), (rows) => {
      const lines = rows.map(([id, text]) => `| ${id} | ${text.replace(/[\\|]/g, '\\$&')} |`);
      expect(rowsIn(['| ID | Text |', '|---|---|', ...lines].join('\n'))).toEqual(
        rows.map(([id, text]) => ({ id, text })),
      );
    }),
  );
});

it('allows for what binary fractions are off by', () => {
  expect(decide('response.total equals response.a + response.b', { total: 0.1 + 0.2, a: 0.1, b: 0.2 }).met).toBe(true);
});

it('does not take an empty list for one in which each sum holds', () => {
  expect(decide('Each response.rows[*].sum equals response.rows[*].n * 2', { rows: [] }).met).toBe(false);
});
