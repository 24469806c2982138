import type { Json } from '../../core/json.js';
import { previewTyped } from '../../core/json-text.js';
import { isPlural, readPath, valueAt } from '../../core/path.js';
import { lookUp } from '../../core/template.js';
import type { Evidence } from '../clause.js';
import { unusable } from '../form.js';
import { certaintyOf, startsAtRoot } from '../names.js';
import { valuesIn } from './labelled.js';
import * as q from './quantities.js';
import { type Quantity, quantityOf } from './quantities.js';

/** A list stands for the matches of `[*]`. */
export type Amount = Quantity | Quantity[];
type Sum = (evidence: Evidence) => Amount;
type Value = (evidence: Evidence) => Json;

/** What a sum is worked out from: a path, a variable, a path in the earlier reply that a variable holds, or a number. */
export interface Input {
  path?: string;
  variable?: string;
  number?: bigint;
}

/** One side of a comparison. */
export interface Term {
  text: string;
  amount: Sum;
  /** Given when it is only a path, which may hold anything. */
  value?: Value;
  /** It has a name without `response`, which might be prose. */
  isLoose: boolean;
  /** It has an operator, a unit or a gathering. */
  computes: boolean;
  /** In the order in which they are written. */
  inputs: Input[];
}

const OPERATORS = { '+': q.plus, '-': q.minus, '−': q.minus, '*': q.times, '×': q.times, '/': q.divided };
const PERCENT = q.plain(q.ONE / 100n);

const total = ([first = q.plain(0n), ...rest]: Quantity[]) => rest.reduce((a, b) => q.plus(a, b), first);
const extreme = (sign: bigint) => (all: Quantity[]) =>
  all.reduce((a, b) => (q.minus(b, a).size * sign > 0n ? b : a), all[0] ?? unusable('the list is empty'));

const GATHERINGS: [words: RegExp, (all: Quantity[]) => Quantity][] = [
  [/(?:the )?sum of /, total],
  [/(?:the )?(?:average|mean) of /, (all) => q.divided(total(all), q.plain(BigInt(all.length) * q.ONE))],
  [/(?:the )?(?:least|smallest|lowest|minimum|earliest) of /, extreme(-1n)],
  [/(?:the )?(?:greatest|largest|highest|maximum|latest) of /, extreme(1n)],
];

/** Reads a sum as a whole, such as `the sum of response.lines[*].price * 19% rounded to 2 decimals`. */
export function readTerm(text: string): Term | undefined {
  const traits = { isLoose: false, computes: false, inputs: [] as Input[] };
  let [at, depth] = [0, 0];
  let lone: Value | undefined;
  const take = (pattern: RegExp | string, computes = true) => {
    const source = typeof pattern === 'string' ? pattern : pattern.source;
    const match = new RegExp(`^\\s*(?:${source})`, 'i').exec(text.slice(at));
    at += match?.[0].length ?? 0;
    traits.computes ||= computes && match !== null;
    return match ?? undefined;
  };
  const joined = (a: Sum, b: Sum | undefined, apply: (a: Quantity, b: Quantity) => Quantity): Sum | undefined =>
    b && ((evidence) => pairwise(a(evidence), b(evidence), apply));
  const chain = (operator: RegExp, next: () => Sum | undefined) => (): Sum | undefined => {
    let term = next();
    for (let sign = term && take(operator)?.[1]; term && sign; sign = take(operator)?.[1])
      term = joined(term, next(), OPERATORS[sign as keyof typeof OPERATORS]);
    return term;
  };

  function path(): Value | undefined {
    const tick = take(/`?/, false)?.[0].endsWith('`');
    const read = readPath(text, at);
    const name = text.slice(at, read.end);
    const certainty = name && certaintyOf({ path: read.path, source: name, code: tick });
    at = read.end;
    if (!certainty || (certainty === 'guess' && !tick) || (tick && !take(/`/, false))) return undefined;
    const isLoose = !startsAtRoot(read.path);
    traits.isLoose ||= isLoose;
    const steps = read.path.slice(isLoose ? 0 : 1);
    const earlier = take(/in \$\{([^{}]+)\}/, false)?.[1];
    traits.inputs.push({ path: name, variable: earlier });
    return ({ reply, variables }) => {
      const root = earlier ? (lookUp(earlier, variables) ?? null) : reply.response;
      const within = typeof root === 'string' && steps.length > 0 ? valuesIn(root) : root;
      const find = (end: number) => valueAt(within, steps.slice(0, end), (reference) => lookUp(reference, variables));
      const isEmpty = (found: Json | undefined) => Array.isArray(found) && found.length === 0;
      const [found, list] = [find(steps.length), steps.findIndex(({ kind }) => kind === 'each')];
      // Otherwise the sum of a misspelt field would be zero.
      const isLost = isPlural(steps) && isEmpty(found) && list !== -1 && !isEmpty(find(list + 1));
      if (isLost) unusable(`no item has ${name}`, true);
      return found === undefined ? unusable(`${name} is missing`, isLoose) : found;
    };
  }

  function atom(): Sum | undefined {
    const gather = GATHERINGS.find(([words]) => take(words))?.[1];
    if (gather) {
      const inner = product();
      return inner && ((evidence) => gather([inner(evidence)].flat()));
    }
    if (take(/(?:the )?(?:count|number|length) of /)) {
      const list = path();
      return list && ((evidence) => q.plain(BigInt(lengthOf(list(evidence))) * q.ONE));
    }
    const span = take(`(?:the )?(${q.UNIT}) (?:between|from) `)?.[1];
    if (span) {
      const [from, to] = [factor(), take(/(?:and|to) /) && factor()];
      return from && joined(from, to, (a, b) => q.divided(q.minus(b, a), q.unit(span)));
    }
    if (take(/\(/, false)) {
      const term = sum();
      return take(/\)/, false) && term;
    }
    const clock = take(/(now|today)\b(?![.[])/)?.[1]?.toLowerCase();
    if (clock) return () => quantityOf(new Date().toJSON().slice(0, clock === 'today' ? 10 : undefined));
    const [, , date, number] =
      take(/(["'“]?)(\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?)["'”]?|(-?\d+(?:\.\d+)?)/, false) ?? [];
    const written = q.readQuantity(date ?? number ?? null);
    if (written) traits.inputs.push({ number: written.size });
    if (date ?? number) return written && (() => written);
    const reference = take(/\$\{([^{}]+)\}/, false)?.[1];
    if (reference) traits.inputs.push({ variable: reference });
    if (reference) return ({ variables }) => amountOf(lookUp(reference, variables) ?? null, true);
    const value = path();
    lone = value;
    return value && ((evidence) => amountOf(value(evidence), traits.isLoose));
  }

  function factor(): Sum | undefined {
    const term = ++depth > 20 ? undefined : atom();
    depth--;
    const word = term && take(`(%|${q.UNIT}\\b)`)?.[1];
    const scaled = term && word ? joined(term, () => (word === '%' ? PERCENT : q.unit(word)), q.times) : term;
    return scaled && word === '%' && take(/of /) ? joined(scaled, factor(), q.times) : scaled;
  }
  const product = chain(/([*×/]) /, factor);
  const unrounded = chain(/([-−+]) /, product);
  function sum(): Sum | undefined {
    const term = unrounded();
    const [words = ''] = take(ROUNDED) ?? [];
    const [places, way] = [/cent/i.test(words) ? 2 : Number(/\d+/.exec(words)?.[0] ?? 0), /up|down/i.exec(words)?.[0]];
    const round = (a: Quantity) => ({ ...a, size: q.rounded(a.size, places, way?.toLowerCase()) });
    return term && words ? joined(term, term, round) : term;
  }

  const amount = sum();
  const value = traits.computes ? undefined : lone;
  return amount && text.slice(at).trim() === '' ? { text, amount, value, ...traits } : undefined;
}

export const looksAtReply = ({ inputs }: Term) => inputs.some(({ path }) => path !== undefined);

export const ROUNDED =
  /,? ?rounded(?: up| down)?(?: to (?:\d\d? (?:decimal places?|decimals?|places?)|(?:the )?(?:nearest |whole )?cents?))?/;

function lengthOf(value: Json): number {
  if (typeof value === 'string') return [...value].length;
  return Array.isArray(value) ? value.length : unusable(`${previewTyped(value)} is no list`);
}

export function pairwise<T>(a: Amount, b: Amount, apply: (a: Quantity, b: Quantity) => T): T | T[] {
  if (!Array.isArray(a)) return Array.isArray(b) ? b.map((each) => apply(a, each)) : apply(a, b);
  if (Array.isArray(b) && a.length !== b.length) unusable('two lists differ in length');
  return a.map((each, i) => apply(each, Array.isArray(b) ? (b[i] as Quantity) : b));
}

function amountOf(value: Json, isOpen: boolean): Amount {
  return Array.isArray(value) ? value.flatMap((item) => amountOf(item, isOpen)) : quantityOf(value, isOpen);
}
