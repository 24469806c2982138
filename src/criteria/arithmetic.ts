import type { Json } from '../core/json.js';
import { asText, previewTyped } from '../core/json-text.js';
import { readPath, valueAt } from '../core/path.js';
import { lookUp } from '../core/template.js';
import type { Clause, Evidence } from './clause.js';
import { onContent } from './clause.js';
import { misfit } from './form.js';
import { labelledNumbers } from './labelled.js';

/** A number with 18 decimals, so that money adds up exactly. A list of them stands for the matches of `[*]`. */
type Amount = bigint | bigint[];
type Term = (evidence: Evidence) => Amount;

const ONE = 10n ** 18n;
/** What a sum of binary fractions may be off by. */
const SLACK = ONE / 10n ** 9n;

const RELATIONS: [words: string, holds: (difference: bigint, slack: bigint) => boolean][] = [
  ['is at least|>=', (difference, slack) => difference >= -slack],
  ['is at most|<=', (difference, slack) => difference <= slack],
  ['is (?:greater|more) than|>', (difference, slack) => difference > slack],
  ['is less than|<', (difference, slack) => difference < -slack],
  ['does not equal|!=', (difference, slack) => difference > slack || difference < -slack],
  ['equals|is|==?', (difference, slack) => difference <= slack && difference >= -slack],
];

const TIMES = (a: bigint, b: bigint) => (a * b) / ONE;
const OPERATORS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': TIMES,
  '/': (a, b) => (b === 0n ? unusable('a division by zero') : (a * ONE) / b),
};

const ascending = (amounts: bigint[]) => amounts.toSorted((a, b) => Number(a - b));

const GATHERINGS: Record<string, (amounts: bigint[]) => bigint> = {
  sum: (amounts) => amounts.reduce((total, amount) => total + amount, 0n),
  least: (amounts) => ascending(amounts)[0] ?? unusable('the least of nothing'),
  greatest: (amounts) => ascending(amounts).at(-1) ?? unusable('the greatest of nothing'),
};

class NoNumber extends Error {}

function unusable(why: string): never {
  throw new NoNumber(why);
}

/** Reads a comparison of two sums, such as `response.due equals response.total - response.paid`. */
export function readArithmetic(whole: string): Clause | undefined {
  const [, sentence = whole, tolerance] = /^(.+?),? give or take (\d+(?:\.\d+)?)\.?$/i.exec(whole.trim()) ?? [];
  const slack = SLACK + single(amountOf(tolerance ?? 0));
  for (const [words, holds] of RELATIONS) {
    const [, left = '', right = ''] = new RegExp(`^(.+?) (?:${words}) (.+?)\\.?$`, 'i').exec(sentence.trim()) ?? [];
    const [a, b] = [left, right].map(wholeSum);
    // Two bare paths that are to be equal may hold texts.
    if (!a || !b || (!tolerance && words.includes('equal') && !`${left}${right}`.includes(' '))) continue;
    return onContent((evidence) => {
      try {
        const [x, y] = [single(a(evidence)), single(b(evidence))];
        return { met: holds(x - y, slack), actual: `${left} is ${shown(x)}, and ${right} is ${shown(y)}` };
      } catch (thrown) {
        if (thrown instanceof NoNumber) return misfit(thrown.message);
        throw thrown;
      }
    });
  }
  return undefined;
}

const single = (amount: Amount) =>
  Array.isArray(amount) ? unusable('a list is no number: write "the sum of"') : amount;
const shown = (amount: bigint) => String(Number((amount * 10n ** 9n) / ONE) / 1e9);

function wholeSum(text: string): Term | undefined {
  let at = 0;
  const take = (pattern: RegExp) => {
    const match = new RegExp(`^\\s*(?:${pattern.source})`, 'i').exec(text.slice(at));
    at += match?.[0].length ?? 0;
    return match ?? undefined;
  };
  const chain = (operator: RegExp, next: () => Term | undefined) => (): Term | undefined => {
    let term = next();
    for (let sign = term && take(operator)?.[1]; term && sign; sign = take(operator)?.[1]) {
      const [a, b, apply] = [term, next(), OPERATORS[sign] ?? TIMES] as const;
      term = b && ((evidence) => pairwise(a(evidence), b(evidence), apply));
    }
    return term;
  };
  const path = () => {
    const start = at;
    if (!take(/response(?=[.[]|\b)/)) return undefined;
    const read = readPath(`x${text.slice(at)}`);
    at += read.end - 1;
    const name = text.slice(start, at).trim();
    const earlier = take(/in \$\{([^{}]+)\}/)?.[1];
    return ({ reply, variables }: Evidence) => {
      const root = earlier ? (lookUp(earlier, variables) ?? null) : reply.response;
      const isProse = typeof root === 'string' && read.path.length > 1;
      const value = isProse ? Object.fromEntries(labelledNumbers(root)) : root;
      return (
        valueAt(value, read.path.slice(1), (reference) => lookUp(reference, variables)) ??
        unusable(`${name} is missing`)
      );
    };
  };
  function factor(): Term | undefined {
    const gathering = take(/the (sum|least|greatest|count|number) of /)?.[1]?.toLowerCase();
    if (gathering === 'count' || gathering === 'number') {
      const list = path();
      return list && ((evidence) => BigInt([list(evidence)].flat().length) * ONE);
    }
    const inner = gathering ? product() : undefined;
    if (gathering)
      return inner && ((evidence) => (GATHERINGS[gathering] ?? unusable(gathering))([inner(evidence)].flat()));
    if (take(/\(/)) {
      const term = sum();
      return take(/\)/) && term;
    }
    const [, number, reference] = take(/(-?\d+(?:\.\d+)?)|\$\{([^{}]+)\}/) ?? [];
    if (number) return () => amountOf(number);
    const value = reference ? ({ variables }: Evidence) => lookUp(reference, variables) ?? null : path();
    return value && ((evidence) => amountOf(value(evidence)));
  }
  const product = chain(/([*/]) /, factor);
  const sum = chain(/([-+]) /, product);
  const term = sum();
  return text.slice(at).trim() === '' ? term : undefined;
}

function pairwise(a: Amount, b: Amount, apply: (a: bigint, b: bigint) => bigint): Amount {
  if (!Array.isArray(a)) return Array.isArray(b) ? b.map((each) => apply(a, each)) : apply(a, b);
  if (Array.isArray(b) && a.length !== b.length) unusable('two lists differ in length');
  return a.map((each, i) => apply(each, Array.isArray(b) ? (b[i] ?? 0n) : b));
}

/** Money is often sent as text, such as "12.50". */
function amountOf(value: Json): Amount {
  if (Array.isArray(value)) return value.flatMap(amountOf);
  const text = typeof value === 'number' && /e/.test(String(value)) ? value.toFixed(18) : asText(value);
  const [, sign, whole, decimals = ''] =
    /^(-?)(\d+)(?:\.(\d+))?$/.exec(text) ?? unusable(`${previewTyped(value)} is no number`);
  return BigInt(`${sign}${whole}${decimals.slice(0, 18).padEnd(18, '0')}`);
}
