import { escapeRegExp, folded, words } from '../../core/text.js';
import type { Operation } from '../operations.js';
import { startAlike } from './makers.js';
import { mentions, quoteOf, sentencesOf } from './sentences.js';
// What descriptions say of the states in which a call is refused.

/** A state, and the words that a description has for it. */
export type Spellings = ReadonlyMap<string, string>;

/** The states that some words rule out, each with those words, and those that they allow. */
export interface Reading {
  refused: Map<string, string>;
  allowed: Set<string>;
}

const ONLY =
  /\b(only|must be|requires?|has to be|needs to be|while|as long as|nur|seule?s?|seulement|uniquement|solo|sólo|alleen|apenas|somente|bara|endast)\b/i;
const NEVER =
  /\b(cannot|can't|can no longer|not allowed|not possible|may not|must not|never|no longer|fails?|refus\w+|reject\w+|errors?|locked|immutable|read-only|nicht|non (si )?(può|possono)|no (se )?pueden?|ne peu\w+|niet)\b/i;
const FINAL = /\b(final|terminal|definitiv\w*|définiti\w+|endgültig)\b/i;
const OR = '(or|oder|ou|o|eller)';
/** A condition on other records, as in "while an open issue blocks it". */
const OF_OTHERS = /\b(while|if|when|as long as) (an?|any|another|one of|its|there|it (still )?has)\b[^,.;]*/gi;
const ARROW = /\s*(?:-+>|→|⇒)\s*|(?<=§) > (?=§)|(?<=§) to (?=§)/;
const BOTH_WAYS = /(§\d+§) ?(?:<-+>|<=>|[↔⇄⇆⇔]) ?(§\d+§)/g;
const ARTICLE = /\b(an?|eine?[mnr]?|une?|un[ao]|uma?|een|ett|(that|which) (is|are))( not)? §/i;
/** The state of what a call makes, as in "into a draft". */
const OUTCOME = /\b(into|as|als|como|comme|come) \S+ (\S+ )?§\d+§/gi;
/** Where the adjective follows its noun, as in "uma remessa postada". */
const NOUN_FIRST = /\b(?:une?|un[ao]|uma?) (\S+) (?:\S+ )?§/gi;

/** A sentence in which each state is `§N§`, so that "rejected" is a state and no refusal. */
function masked(sentence: string, spellings: Spellings): string {
  const longestFirst = [...spellings.values()].map((spelt, i) => ({ spelt: words(spelt), i }));
  return longestFirst
    .filter(({ spelt }) => spelt.length > 0)
    .sort((a, b) => b.spelt.length - a.spelt.length)
    .reduce((text, { spelt, i }) => {
      const name = spelt
        .map(escapeRegExp)
        .join('[ _-]')
        .replace(/(?<=ancel)l?(?=ed)/, 'l?');
      // The first word of "Opens a ticket" is a verb, and "partially paid" is not "paid".
      const verb = `(?<!^["']?${name}s?(?= (?:an?|the|it|one) ))`;
      return text.replace(
        new RegExp(String.raw`["'\x60]?(?<![\wÀ-ÿ]|partially )${name}(?:s|e[mnrs]?)?${verb}(?![\wÀ-ÿ])["'\x60]?`, 'gi'),
        `§${i}§`,
      );
    }, sentence);
}

const statesIn = (text: string, spellings: Spellings) =>
  [...text.matchAll(/§(\d+)§/g)].map(([, i]) => [...spellings.keys()][Number(i)] ?? '');

/** Reads what an operation says of a record called `noun`. `target` is where it takes one. With `isOption` it also makes other moves. */
export function readStates(
  op: Operation,
  spellings: Spellings,
  target: string | undefined,
  isOption: boolean,
  noun: string,
): Reading {
  const reading: Reading = { refused: new Map(), allowed: new Set() };
  const description = op.tool.description ?? '';
  const optional = op.parameters.filter(({ required, sense }) => !required && sense !== 'state');
  const mayRepeat =
    op.tool.annotations?.idempotentHint === true || /already|no-?op|idempotent|nothing/i.test(description);
  for (const [place, sentence] of sentencesOf(description).entries()) {
    // The state that a call leads to is also its verb: "Only a draft can be sent".
    // A state alone in brackets, as in "(review phase)", says what a call is for and rules nothing out.
    const text = masked(sentence, spellings)
      .replace(/\(§\d+§ (phase|stage|step)\)/gi, '')
      .replace(OF_OTHERS, '')
      .replace(/(?<=\b(cannot|can't) )be §\d+§/gi, '')
      .replace(/(?<!must |has to |needs to )\b(be|as|to|it|becomes?|marks?) §\d+§/gi, (whole) =>
        statesIn(whole, spellings)[0] === target && !/from/i.test(sentence) ? '' : whole,
      );
    const [left = '', right] = text.split(ARROW);
    const named = statesIn(right === undefined ? text : left, spellings);
    const denied = statesIn(
      /\b(?:not|isn't|other than|unless|except)(?: (?:it|is|yet|already|in|an?|the))* (§.*?)(?:[,.;(]|$)/i.exec(
        text,
      )?.[1] ?? '',
      spellings,
    );
    const isNever = NEVER.test(text) || (FINAL.test(text) && right === undefined);
    // "Once it is live, the goal cannot be lowered" bars one field, and not the call.
    if (isNever && place > 0 && optional.length > 1 && optional.some(({ name }) => mentions(sentence, name))) continue;
    const isOnly = ONLY.test(text) && !isNever;
    const allows = isNever
      ? denied.length > 0
      : denied.length === 0 &&
        (isOnly ||
          right !== undefined ||
          (place === 0 &&
            op.guess !== 'copy' &&
            (ARTICLE.test(text.replace(OUTCOME, '')) ||
              [...text.matchAll(NOUN_FIRST)].some(([, own = '']) => mentions(own, noun)))));
    // A sentence about one option, as in "only paid orders can become shipped", says nothing of the others.
    if (isOption && (allows || right !== undefined || /\bto §/.test(text) || !isNever)) continue;
    const own =
      allows && isNever ? denied : allows ? named.filter((state) => state !== target) : isNever ? named : denied;
    // In "a draft or running job", the other state may be one of ours under another word.
    const isPartial =
      allows && new RegExp(`§ ${OR} (?!((an?|the|eine?[mnr]?) )?§)|(?<!§,?) ${OR} §`, 'i').test(left) && !isOnly;
    const others = [...(isPartial ? [] : spellings.keys())].filter(
      (state) => !own.includes(state) && (state !== target || ((isOnly || isNever) && !mayRepeat)),
    );
    for (const state of allows ? own : []) reading.allowed.add(state);
    for (const state of own.length === 0 ? [] : allows ? others : own)
      if (state !== target || (!mayRepeat && !isOption && (allows || /already/i.test(text))))
        reading.refused.set(state, quoteOf(sentence));
  }
  for (const state of reading.allowed) reading.refused.delete(state);
  return reading;
}

/** The states that an operation calls final, each with those words. A sentence that names none may be about `target`. */
export function finalStates(
  { tool }: Operation,
  spellings: Spellings,
  target: string | undefined,
  isOption: boolean,
): [string, string][] {
  return sentencesOf(tool.description).flatMap((sentence) => {
    const text = masked(sentence, spellings);
    const isAbout = /§ (\w+ )?(is|are|sono|sind|ist|son|sont|est|es) (\w+ )?\w+\W*$/i.test(text) && !ARROW.test(text);
    const isOwn = isOption
      ? /^(either|both|each)\b/i.test(text)
      : words(sentence).length <= 3 || /^(this|that|it) is \w+(\W*$|:)|which is \w+\W*$/i.test(text);
    const states = isAbout ? statesIn(text, spellings) : isOwn && target ? [target] : [];
    return FINAL.test(text)
      ? states.map((state): [string, string] => [state, quoteOf(`${tool.name}: ${sentence}`)])
      : [];
  });
}

/** The states from which a description that lists its moves, as in "open -> filed", has none to `target`. */
export function unlistedMoves({ tool }: Operation, spellings: Spellings, target: string) {
  const sentences = sentencesOf(tool.description).map((sentence) =>
    masked(sentence, spellings)
      .replace(/ \([^()§]*\)/g, '')
      .replace(BOTH_WAYS, '$1 -> $2 -> $1 -> $2'),
  );
  const moves = sentences.flatMap((sentence) => {
    const stretches = sentence.split(ARROW).map((stretch) => statesIn(stretch, spellings));
    // Of the two states between the arrows of "a -> b, c -> d", one ends a move and the other starts the next.
    const ends = (i: number) =>
      (stretches[i]?.length === 2 && i < stretches.length - 1 ? stretches[i]?.slice(0, 1) : stretches[i]) ?? [];
    const starts = (i: number) => (stretches[i]?.length === 2 && i > 0 ? stretches[i]?.slice(1) : stretches[i]) ?? [];
    return stretches.slice(1).map((_, i) => ({ from: starts(i), to: ends(i + 1) }));
  });
  const isUnlisted =
    !moves.some(({ from, to }) => [...from, ...to].includes(target)) ||
    moves.some(({ from, to }) => from.length === 0 && to.includes(target));
  const isListed = (state: string) => moves.some(({ from, to }) => from.includes(state) && to.includes(target));
  // Words beside the arrows may give a state further moves.
  const told = sentences.filter((text) => !ARROW.test(text) && !FINAL.test(text) && !NEVER.test(text));
  const isTold = (state: string) => told.some((text) => statesIn(text, spellings).includes(state));
  const states =
    moves.length > 1 && !isUnlisted && !isTold(target)
      ? [...spellings.keys()].filter((state) => state !== target && !isListed(state) && !isTold(state))
      : [];
  return { states, isWhole: /allow|valid|only|refus|reject|ammess|erlaubt|permit|autoris/i.test(sentences.join()) };
}

const LEAVES_OUT =
  /\b(exclud\w+|except|without|ignor\w+|omit\w*|le(ft|aves?) out|(not|never)( \w+){0,2} (count|includ|return|list|show|search|found)\w*|non-)|n't count/i;

/** The states whose records a list or a report says that it leaves out, each with those words. `numbers` are what a new record moves. */
export function uncountedStates(
  { tool }: Operation,
  spellings: Spellings,
  start: string,
  numbers: readonly string[],
): Map<string, string> {
  const sentences = sentencesOf(tool.description).map((said) => ({ said, text: masked(said, spellings) }));
  const denials = sentences.flatMap(({ said, text }) => {
    const { index = -1 } = LEAVES_OUT.exec(text) ?? {};
    // It is "open ones, without the void", but "void ones are left out".
    const after = statesIn(text.slice(index), spellings);
    const states =
      index < 0 ? [] : after.length > 0 ? after : statesIn(text.slice(0, index).replace(/.*[,:(]/, ''), spellings);
    return states.map((state): [string, string] => [state, quoteOf(said)]);
  });
  // To count "the active ones" leaves out the others. What is being worked on may still be called open.
  const [only, other] = new Set(sentences.flatMap(({ text }) => statesIn(text, spellings)));
  const isNamed =
    only === start &&
    !other &&
    start !== 'open' &&
    numbers.flatMap(words).some((word) => startAlike(word, folded(start)));
  const said = quoteOf(sentences.find(({ text }) => text.includes('§'))?.said ?? '');
  const others = isNamed ? [...spellings.keys()].map((state): [string, string] => [state, said]) : [];
  return new Map([...others, ...denials].filter(([state]) => state !== start));
}
