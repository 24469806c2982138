import fc from 'fast-check';
import { expect, it } from 'vitest';
import { labelledNumbers } from '../src/criteria/labelled.js';
import { runOnFaulty } from './support/faulty.js';
import { call, planOf } from './support/plans.js';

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
