import type { Token } from './tokens.js';

export type Joiner = 'and' | 'or';

/** What was read, and the index of the first token after it. */
export interface Read<T> extends Sense {
  value: T;
  end: number;
}

/** What a part of a sentence passes on to the whole. */
interface Sense {
  /** The joiner used anywhere inside it. */
  joiner?: Joiner;
  ambiguity?: Ambiguity;
}

/** Words that have two readings. */
export interface Ambiguity {
  /** How to write each reading. */
  advice: string;
  /** No reply is put to it. Otherwise it is decided where the readings agree. */
  always: boolean;
}

export type Reader<T> = (tokens: readonly Token[], at: number) => Read<T> | undefined;

export interface Joined<T> {
  items: T[];
  /** Absent for a single item. */
  joiner?: Joiner;
}

/** The words that may follow each word of a set of phrases. */
interface Phrases {
  complete?: boolean;
  next: Map<string | undefined, Phrases>;
}

/**
 * Keywords with operands between them, as in shape`(is|are) [strictly] between ${NUMBER} and ${NUMBER}`. Round brackets
 * hold choices, and square ones hold what is optional. Nothing repeats, so a shape is read in bounded time.
 */
export function shape<A extends unknown[]>(
  keywords: readonly string[],
  ...operands: { [K in keyof A]: Reader<A[K]> }
): Reader<A> {
  const phrases: Phrases[] = [];
  const from = (part: number, tokens: readonly Token[], at: number): Read<unknown[]> | undefined => {
    phrases[part] ??= toPhrases(keywords[part] ?? '');
    return onFrom(phrases[part], part, tokens, at);
  };
  const onFrom = (node: Phrases, part: number, tokens: readonly Token[], end: number): Read<unknown[]> | undefined => {
    const next = node.next.get(tokens[end]?.word);
    const longer = next && onFrom(next, part, tokens, end + 1);
    if (longer || !node.complete) return longer;
    const operand: Reader<unknown> | undefined = operands[part];
    if (!operand) return { value: [], end };
    const first = operand(tokens, end);
    const rest = first && from(part + 1, tokens, first.end);
    return first && rest && readOf([first.value, ...rest.value], rest.end, senseOf([first, rest]));
  };
  return (tokens, at) => from(0, tokens, at) as Read<A> | undefined;
}

/** Keywords that stand for a value. */
export function phrase<T>(keywords: string, value: T): Reader<T> {
  return map(shape([keywords]), () => value);
}

/** Keywords, then an operand. */
export function after<T>(keywords: string, operand: Reader<T>): Reader<T> {
  return map(shape<[T]>([keywords, ''], operand), ([value]) => value);
}

/** One token, unless `read` gives undefined for it. */
export function token<T>(read: (token: Token) => T | undefined): Reader<T> {
  return (tokens, at) => {
    const next = tokens[at];
    const value = next && read(next);
    return value === undefined ? undefined : { value, end: at + 1 };
  };
}

/** Changes what was read, or refuses it by giving undefined. */
export function map<T, U>(reader: Reader<T>, change: (value: T) => U | undefined): Reader<U> {
  return (tokens, at) => {
    const read = reader(tokens, at);
    const value = read && change(read.value);
    return read && value !== undefined ? readOf(value, read.end, read) : undefined;
  };
}

/** Notes the ambiguity that `find` sees in what was read. */
export function checked<T>(reader: Reader<T>, find: (value: T, words: Token[]) => Ambiguity | undefined): Reader<T> {
  return (tokens, at) => {
    const read = reader(tokens, at);
    return (
      read && readOf(read.value, read.end, senseOf([read, { ambiguity: find(read.value, tokens.slice(at, read.end)) }]))
    );
  };
}

/** Whichever reads furthest; of equals, the first. */
export function longest<T>(readers: readonly Reader<T>[]): Reader<T> {
  return (tokens, at) => {
    let best: Read<T> | undefined;
    for (let i = 0; i < readers.length && best?.end !== tokens.length; i++) {
      const read = readers[i]?.(tokens, at);
      if (read && (!best || read.end > best.end)) best = read;
    }
    return best;
  };
}

const AFTER_ITEM = /^(and|or|,|fields|keys|properties)$/;

/** The advice for two neighbours in a list, if a word of the first may or may not reach over the second. */
export type Reach = (first: Token[], second: Token[], joiner: Joiner) => string | undefined;

/** `A`, `A or B`, `A, B and C`. It leaves a joiner alone when something longer starts after it. */
export function joined<T>(reader: Reader<T>, reach?: Reach): Reader<Joined<T>> {
  return (tokens, at) => {
    const first = reader(tokens, at);
    if (!first) return undefined;
    if (first.end === tokens.length) return readOf({ items: [first.value] }, first.end, first);
    const reads = [{ ...first, start: at }];
    const joiners: Joiner[] = [];
    let length = 1;
    for (let { end } = first; ; ) {
      const comma = tokens[end]?.word === ',' ? 1 : 0;
      const word = tokens[end + comma]?.word;
      const own = word === 'and' || word === 'or' ? word : undefined;
      const start = end + comma + (own ? 1 : 0);
      const next = start > end ? reader(tokens, start) : undefined;
      if (!next || (next.end < tokens.length && !AFTER_ITEM.test(tokens[next.end]?.word ?? ''))) break;
      reads.push({ ...next, start });
      end = next.end;
      // Commas alone do not say whether all of the items are meant or any of them.
      if (!own) continue;
      joiners.push(own);
      length = reads.length;
    }
    const [joiner] = joiners;
    if (!joiner) return readOf({ items: [first.value] }, first.end, first);
    const items = reads.slice(0, length);
    const words = items.map(({ start, end }) => tokens.slice(start, end));
    const advice = words.slice(1).flatMap((second, i) => reach?.(words[i] ?? [], second, joiner) ?? []);
    const senses = [...items, ...joiners.map((joiner) => ({ joiner })), { ambiguity: standing(advice[0]) }];
    return {
      value: { items: items.map(({ value }) => value), joiner },
      end: items.at(-1)?.end ?? at,
      ...senseOf(senses),
    };
  };
}

/** An ambiguity that no reply settles. */
export const standing = (advice: string | undefined) => (advice === undefined ? undefined : { advice, always: true });

const MIXED = standing(
  '"A and B or C" may group either way. Write A, and "B or C", as two criteria; or else "A or C" and "B or C".',
);

const readOf = <T>(value: T, end: number, { joiner, ambiguity }: Sense): Read<T> => ({ value, end, joiner, ambiguity });

function senseOf(parts: readonly Sense[]): Sense {
  if (!parts.some(({ joiner, ambiguity }) => joiner || ambiguity)) return {};
  const joiners = new Set(parts.flatMap(({ joiner }) => joiner ?? []));
  const found = parts.flatMap(({ ambiguity }) => ambiguity ?? []);
  const ambiguity = joiners.size > 1 ? MIXED : (found.find(({ always }) => always) ?? found[0]);
  return { joiner: [...joiners][0], ambiguity };
}

function toPhrases(keywords: string): Phrases {
  const root: Phrases = { next: new Map() };
  for (const words of expand(`(${keywords})`)) {
    let node = root;
    for (const word of words.split(' ').filter(Boolean)) {
      const child = node.next.get(word) ?? { next: new Map() };
      node.next.set(word, child);
      node = child;
    }
    node.complete = true;
  }
  return root;
}

/** Every phrase that the keywords allow, found by opening the first bracket until none is left. */
function expand(keywords: string): string[] {
  const open = keywords.search(/[([]/);
  if (open === -1) return [keywords];
  const choices = keywords[open] === '[' ? ['', ''] : [''];
  let close = open + 1;
  for (let depth = 0; close < keywords.length; close++) {
    const character = keywords.charAt(close);
    if ('(['.includes(character)) depth++;
    if (')]'.includes(character) && depth-- === 0) break;
    if (character === '|' && depth === 0) choices.push('');
    else choices[choices.length - 1] += character;
  }
  return choices.flatMap((choice) => expand(keywords.slice(0, open) + choice + keywords.slice(close + 1)));
}
