import type { Token } from './tokens.js';

export type Joiner = 'and' | 'or';

/** What was read, and the index of the first token after it. */
export interface Read<T> {
  value: T;
  end: number;
  /** The joiner used anywhere inside it. A sentence with both has no single meaning, so nothing reads one. */
  joiner?: Joiner;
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
 * Keywords with slots between them, as in shape`(is|are) [strictly] between ${NUMBER} and ${NUMBER}`. Round brackets
 * hold choices, and square ones hold what is optional. Nothing repeats, so a shape is read in bounded time.
 */
export function shape<A extends unknown[]>(
  keywords: readonly string[],
  ...slots: { [K in keyof A]: Reader<A[K]> }
): Reader<A> {
  const phrases: Phrases[] = [];
  const from = (part: number, tokens: readonly Token[], at: number): Read<unknown[]> | undefined => {
    phrases[part] ??= toPhrases(keywords[part] ?? '');
    const slot: Reader<unknown> | undefined = slots[part];
    const after = (node: Phrases | undefined, end: number): Read<unknown[]> | undefined => {
      const longer = node && after(node.next.get(tokens[end]?.word), end + 1);
      if (longer || !node?.complete) return longer;
      if (!slot) return { value: [], end };
      const first = slot(tokens, end);
      const rest = first && from(part + 1, tokens, first.end);
      if (!first || !rest || clash(first.joiner, rest.joiner)) return undefined;
      return { value: [first.value, ...rest.value], end: rest.end, joiner: first.joiner ?? rest.joiner };
    };
    return after(phrases[part], at);
  };
  return (tokens, at) => from(0, tokens, at) as Read<A> | undefined;
}

/** Keywords that stand for a value. */
export function phrase<T>(keywords: string, value: T): Reader<T> {
  return map(shape([keywords]), () => value);
}

/** Keywords, then a slot. */
export function after<T>(keywords: string, slot: Reader<T>): Reader<T> {
  return map(shape<[T]>([keywords, ''], slot), ([value]) => value);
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
    return read && value !== undefined ? { value, end: read.end, joiner: read.joiner } : undefined;
  };
}

/** Whichever reads furthest; of equals, the first. */
export function longest<T>(readers: readonly Reader<T>[]): Reader<T> {
  return (tokens, at) => {
    let best: Read<T> | undefined;
    for (const reader of readers) {
      const read = reader(tokens, at);
      if (read && (!best || read.end > best.end)) best = read;
    }
    return best;
  };
}

const AFTER_ITEM = /^(and|or|,|fields|keys|properties)$/;

/** `A`, `A or B`, `A, B and C`. It leaves a joiner alone when something longer starts after it. */
export function joined<T>(reader: Reader<T>): Reader<Joined<T>> {
  return (tokens, at) => {
    let last = reader(tokens, at);
    if (!last) return undefined;
    const items = [last.value];
    let inside = last.joiner;
    let whole: { length: number; end: number; own?: Joiner; joiner?: Joiner } = {
      length: 1,
      end: last.end,
      joiner: inside,
    };
    for (;;) {
      const comma: number = tokens[last.end]?.word === ',' ? 1 : 0;
      const word: string | undefined = tokens[last.end + comma]?.word;
      const own: Joiner | undefined = word === 'and' || word === 'or' ? word : undefined;
      last = comma || own ? reader(tokens, last.end + comma + (own ? 1 : 0)) : undefined;
      if (!last || (last.end < tokens.length && !AFTER_ITEM.test(tokens[last.end]?.word ?? ''))) break;
      if (clash(inside, own) || clash(inside ?? own, last.joiner)) return undefined;
      inside ??= own ?? last.joiner;
      items.push(last.value);
      // Commas alone do not say whether all of the items are meant or any of them.
      if (own) whole = { length: items.length, end: last.end, own, joiner: own };
    }
    return { value: { items: items.slice(0, whole.length), joiner: whole.own }, end: whole.end, joiner: whole.joiner };
  };
}

const clash = (a: Joiner | undefined, b: Joiner | undefined) => a !== undefined && b !== undefined && a !== b;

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
