import { type Json, leavesOf, numeric, textsIn } from '../core/json.js';
import { tryParseJson } from '../core/json-text.js';
import { memoized } from '../core/memo.js';
import { readPath } from '../core/path.js';
import { SUCCEEDS } from './forms/call.js';
import { shape, token } from './grammar.js';
import { startsAtRoot } from './names.js';
import { parseCriterion } from './parse.js';
import { looksAtReply } from './sums/terms.js';
import { readToken, type Token, tokenize } from './tokens.js';

// What a criterion says, for those who reason about it with no reply at hand.

/** Whether it works one field of a reply out from others, and so holds whatever was done before. */
export function isFormula(sentence: string): boolean {
  const { left, right } = equationIn(sentence) ?? {};
  const isField = left?.value !== undefined && !left.isLoose;
  return (
    isField && !!right && looksAtReply(right) && [...left.inputs, ...right.inputs].every(({ variable }) => !variable)
  );
}

/** Whether it says that a number has moved by some amount since an earlier reply. */
export function isMove(sentence: string): boolean {
  const { left, right } = equationIn(sentence) ?? {};
  const [earlier, amount] = right?.inputs ?? [];
  return earlier?.variable !== undefined && earlier.path === left?.inputs[0]?.path && Boolean(amount?.number);
}

function equationIn(sentence: string) {
  return parseCriterion(sentence)?.comparisons?.find(({ signs, isEach }) => signs === '=' && !isEach);
}

/** The paths that its sums read in the earlier reply which a variable holds. */
export function pathsRecalled(sentence: string, variable: string): string[] {
  const terms = parseCriterion(sentence)?.comparisons?.flatMap(({ left, right }) => [left, right]) ?? [];
  return terms.flatMap(({ inputs }) => inputs).flatMap((input) => (input.variable === variable && input.path) || []);
}

/** The sentence with "as it was" for each earlier reply that it reads. */
export function withoutRecalled(sentence: string): string {
  const recalled = piecesOf(sentence).filter(
    ({ source }, i, all) =>
      source.startsWith('${') && all[i - 1]?.word === 'in' && startsAtRoot(all[i - 2]?.path ?? []),
  );
  return recalled.reduce((text, { source }) => text.replace(` in ${source}`, ' as it was'), sentence);
}

const SAME_AS = shape`${token(({ path, source }) => path && source)} is the same as ${token(({ source }) => source)}`;

/** The path that it holds to be the same as a variable, with no alternative. */
export function pathUnchanged(sentence: string, variable: string): string | undefined {
  const [path, other] = SAME_AS(tokenize(sentence) ?? [], 0)?.value ?? [];
  return other === `\${${variable}}` && !parseCriterion(sentence)?.hasAlternative ? path : undefined;
}

/** The texts that it looks for, or picks an item by. */
export const textsSought = (sentence: string) => textsIn(valuesOf(tokenize(sentence) ?? []));

const valuesOf = (tokens: readonly Token[]): Json[] =>
  tokens.flatMap(({ value = null, path = [] }) => [
    value,
    ...path.map((step) => ('value' in step ? step.value : null)),
  ]);

export const isDenial = (sentence: string) => (tokenize(sentence) ?? []).some(({ word }) => word === 'not');

export const asksOnlySuccess = (sentence: string) => parseCriterion(sentence)?.check === SUCCEEDS.check;

/** Whether it names this status of an HTTP reply. */
export function namesStatus(sentence: string, status: number): boolean {
  const tokens = tokenize(sentence) ?? [];
  return (
    tokens.some(({ word }) => word?.includes('status')) &&
    tokens.some(({ source, text = source }) => text === `${status}`)
  );
}

/** Whether it is met by a success, and by some refusals. */
export function allowsSomeRefusals(sentence: string): boolean {
  const { outcome, hasAlternative = false } = parseCriterion(sentence) ?? {};
  return outcome === 'either' && hasAlternative;
}

// The rest also reads prose, and a criterion whose variables are filled in. Blame rests on it, and so do the ids of
// findings, which people have stored: to read one more spelling would give their findings other ids.

/** The field that it is about, if it starts with a path from the response. */
export function fieldIn(sentence: string): string | undefined {
  const path = /^(?:each )?response([.[].*)/is.exec(sentence)?.[1];
  return path && fieldAt(path);
}

/** The last name in the path that a text starts with, unless the path goes on to pick an item by a value. */
export function fieldAt(text: string): string | undefined {
  const { path, end } = readPath(text);
  const last = path.findLast(({ kind }) => kind !== 'index' && kind !== 'each');
  const isRare = /('\]|\[\]|\.@\w*)$/.test(text.slice(0, end));
  return last?.kind === 'key' && !isRare ? last.key : undefined;
}

/** What it says of its subject. */
export function claimIn(sentence: string): string {
  // A filled-in key may break the path off early, and a quoted one may hold a space.
  return sentence.slice(readPath(sentence).end).replace(/^\S*/, '');
}

/** Its words, and the plain names in its paths. */
export function namesIn(sentence: string): string[] {
  const steps = piecesOf(sentence).flatMap(({ path = [] }) => path);
  return steps.flatMap((step) => (step.kind === 'key' && !step.exact ? step.key : []));
}

/** The value that it looks for, as JSON writes it: all from its first text or list on, or else what it ends in. */
export function valueIn(sentence: string): string | undefined {
  const pieces = piecesOf(claimIn(sentence));
  const start = pieces.findIndex(({ source }) => source.includes('"') || source.includes('['));
  const written = pieces
    .slice(start)
    .map(({ source }) => source)
    .join(' ');
  const isPlain = start === -1 && tryParseJson(written) !== undefined;
  return start !== -1 || (isPlain && sentence.replace(/(?<=\d)\.$/, '').endsWith(` ${written}`)) ? written : undefined;
}

/** Whether it holds its subject against a number, or against what other fields come to. */
export function isAboutNumber(sentence: string): boolean {
  const pieces = piecesOf(claimIn(sentence));
  const equation = pieces.findIndex(({ word }) => word === 'equals');
  return (
    leavesOf(valuesOf(pieces)).some((leaf) => numeric(leaf) !== undefined) ||
    (equation !== -1 && pieces.slice(equation).some(({ path }) => path && startsAtRoot(path)))
  );
}

export const saysNo = (sentence: string) =>
  piecesOf(sentence).some(({ source }) => source === 'no' || source === 'not');

/** The tokens of any text. Any other mark is one by itself, so what is in backticks, apostrophes or slashes is read too. */
const piecesOf = memoized((text) => {
  const pieces: Token[] = [];
  for (let at = 0; at < text.length; ) {
    const mark = text.charAt(at);
    const piece = (!"`'/".includes(mark) && readToken(text, at)) || { source: mark };
    if (mark !== ' ') pieces.push(piece);
    at += piece.source.length;
  }
  return pieces;
});
