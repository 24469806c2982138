import { lastName } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Json, type JsonNode, leavesOf, nodesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { uniqueBy } from '../../../../core/lists.js';
import { ROWS, rowsIn } from '../../../../core/markdown/table.js';
import { formatPath } from '../../../../core/path.js';
import { step } from '../../../../core/pointer.js';
import { escapeRegExp, folded } from '../../../../core/text.js';
import { HTTP_FACTS } from '../../../../mcp/http/facts.js';
import type { Reply } from '../../../../mcp/reply.js';
import { fits } from '../../../../schema/fits.js';

/** A value that may be a new record's key, with the source that finds it. */
export interface KeyGuess {
  source: string;
  value: string | number;
  /** What it is called where it stands. */
  name: string;
  /** Its name or its form says that it is a key. */
  isLikely: boolean;
}

const UUID = '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}';
const MOMENT = /^\d{4}-\d\d-\d\d|^\d\d?:\d\d/;
const NAMED_AS_KEY = /(^|_)(id|uid|uuid|key|slug|ref|number|nr|code|handle)$|(Id|ID|Key|Number|Ref)$/;

/** A key that is too long or too particular to be that of another kind of record. */
export const isUnrepeatable = (key: Json) =>
  typeof key === 'string' && (key.length >= 12 || /^[a-z]{1,12}[-_]?\d/i.test(key));

/**
 * What in a reply may be the key of the record with this marker text. Where the reply has several records, only the
 * one with the marker counts: a position proves nothing.
 */
export function keysIn(
  { response, text, http }: Reply,
  marker: { text: string; mark: string } | undefined,
  sent: ReadonlyMap<string, Json> = new Map(),
  asked: readonly string[] = [],
): KeyGuess[] {
  const isAskedFor = [...sent.keys()].some(
    (label) =>
      asked.includes(folded(lastName(label))) && sent.get(label) === marker?.text && /id|key|slug|name/i.test(label),
  );
  const known = [...sent.values()].flatMap(leavesOf);
  const isNew = ({ value }: KeyGuess) => !known.some((other) => asText(other) === String(value));
  // A small number may equal one that we sent by chance, and a slug the title that it was made from.
  const isOwn = ({ name, value, isLikely }: KeyGuess) =>
    isLikely &&
    (/^\d+$/.test(String(value)) ||
      ((asked.includes(folded(name)) || (/^(id|slug)\b/i.test(name) && !isAskedFor)) && value === marker?.text)) &&
    ![...sent.keys()].some((label) => folded(lastName(label)) === folded(name));
  const guesses =
    typeof response === 'string' || typeof response === 'number'
      ? [...inTable(text, marker?.text), ...inProse(text, marker?.mark)]
      : inJson(response, marker?.text);
  const located = http && HTTP_FACTS['Location id'](http);
  if (typeof located === 'string' || typeof located === 'number')
    guesses.push({ source: 'Location id', value: located, name: 'id', isLikely: true });
  return guesses
    .map((guess) => ({
      ...guess,
      isLikely:
        guess.isLikely || ['', 'id'].some((ending) => guess.name !== '' && asked.includes(folded(guess.name) + ending)),
    }))
    .filter((guess) => isNew(guess) || isOwn(guess))
    .sort((a, b) => Number(b.isLikely) - Number(a.isLikely));
}

function inJson(response: Json, marker: string | undefined): KeyGuess[] {
  const nodes = nodesOf(response);
  const at = (path: JsonNode['path']) => path.reduce(step, response as Json | undefined);
  const holder = nodes.findLast(({ value }) => value === marker)?.path;
  const record = holder && holderOf(holder);
  const last = holder?.findLastIndex((step, i) => typeof step === 'number' && i < (record?.length ?? 0)) ?? -1;
  const guesses = nodes.flatMap(({ path, value }): (KeyGuess & { rank: number })[] => {
    const isScalar =
      Number.isInteger(value) || (typeof value === 'string' && /^\S{1,200}$/.test(value) && !MOMENT.test(value));
    const name = path.findLast((step) => typeof step === 'string') ?? '';
    const isBeside =
      record !== undefined && path.length === record.length + 1 && record.every((step, i) => path[i] === step);
    const isAlone = (step: string | number, i: number) =>
      typeof step === 'string' || (at(path.slice(0, i)) as Json[]).length === 1;
    const isNewest = (step: string | number, i: number) =>
      typeof step === 'string' || (marker === undefined && (at(path.slice(0, i)) as Json[]).length === step + 1);
    if (!isScalar || !(isBeside || path.every(isAlone) || path.every(isNewest))) return [];
    const isPicked =
      isBeside &&
      last >= 0 &&
      last === path.length - 2 &&
      holder?.length === path.length &&
      /^\w+$/.test(String(holder.at(-1)));
    const newest = path.map((step) => (typeof step === 'number' ? -1 : step));
    const source = isPicked
      ? `${formatPath('response', path.slice(0, last))}[${holder.at(-1)}=$marker]${formatPath('x', [name]).slice(1)}`
      : formatPath('response', newest);
    const isLikely = NAMED_AS_KEY.test(name) || new RegExp(`^${UUID}$`).test(String(value));
    const isAppended = marker === undefined && newest.includes(-1);
    const rank = Number(isBeside) * 2 + Number(/^_?id$/i.test(name)) + Number(isAppended) * 2;
    return [{ source, value: value as string | number, name, isLikely, rank }];
  });
  const inTexts = nodes.flatMap(({ value }) =>
    typeof value === 'string' && / /.test(value) && !guesses.some(({ isLikely }) => isLikely)
      ? inProse(value, undefined)
      : [],
  );
  return [...guesses.sort((a, b) => b.rank - a.rank), ...inTexts];
}

/** The path of the object that has a value in one of its fields, alone or in a list. */
export function holderOf(path: JsonNode['path']): JsonNode['path'] {
  const end = path.findLastIndex((key) => typeof key === 'string');
  return path.slice(0, end);
}

/** In a table, a key stands in a column that is headed as one. */
function inTable(text: string, marker: string | undefined): KeyGuess[] {
  const rows = rowsIn(text) ?? [];
  return inJson({ [ROWS]: rows }, rows.length > 1 ? marker : undefined).filter(
    ({ isLikely, source }) => isLikely && source.startsWith('response'),
  );
}

/** A pattern for each word with a digit in it. Where the marker is one line of many alike, the pattern keeps to that line. */
function inProse(text: string, mark: string | undefined): KeyGuess[] {
  const lines = text.split('\n');
  const own = mark === undefined ? undefined : lines.find((line) => line.includes(mark));
  const words = [
    ...text.slice(0, 20_000).matchAll(/(?<![\p{L}\p{N}_./-])[\p{L}\p{N}_][\p{L}\p{N}_./-]*(?<![./-])/gu),
  ].filter(([word]) => /\d/.test(word) && !MOMENT.test(word));
  const guesses = words.flatMap(({ 0: value, index }): KeyGuess[] => {
    const before =
      text
        .slice(Math.max(0, index - 24), index)
        .split('\n')
        .at(-1) ?? '';
    const [, label = '', gap = ''] =
      /((?:\b(?:id|slug|key) (?=is\b))?\p{L}*)([^\p{L}\p{N}]{0,6})$/iu.exec(before) ?? [];
    const isMarked = mark !== undefined && value.includes(mark);
    const form = formOf(value, isMarked);
    // In "ticket no. 5", it is the ticket that is named.
    const [phrase, numbered] = /(\p{L}+) n(?:o|r|um\p{L}*)?\W{1,3}$/iu.exec(before) ?? [];
    const context = escapeRegExp(phrase ?? label + gap).replace(/(?<!\\)\//g, '\\/');
    const plain = /^\d+$/.test(value) || form.startsWith('[') ? `${context || '^\\W*'}(${form})` : `\\b(${form})`;
    const patterns = [
      ...(own?.includes(value) && lines.length > 1 ? [`^(?=.*$marker).*?${plain.replace(/^\^\\W\*/, '')}`] : []),
      plain,
      `${context}(${form})`,
    ];
    const finds = (pattern: string) =>
      new RegExp(pattern.replace('$marker', mark ?? ''), 'm').exec(text)?.[1] === value;
    const isOneOfMany = [...text.matchAll(new RegExp(plain, 'gm'))].some(([, other]) => other !== value);
    // A row is one of many as soon as there is a second record.
    const isRow = own?.includes(value) && lines.length > 1 && /^\s*([|*•-]|\d+[.)]) /.test(own);
    const near =
      own !== undefined && isOneOfMany ? [`${plain}(?:(?!${plain.replace('(', '(?:')})[\\s\\S])*?$marker`] : [];
    const pattern = (
      isOneOfMany || isRow
        ? [...patterns.slice(0, -2), ...near, ...(own ? [] : patterns.slice(-2))]
        : patterns.slice(-2)
    ).find(finds);
    const isLikely =
      /^(id|key|ref|nr|no|number|slug)( is)?$/i.test(label) ||
      gap.includes('#') ||
      (isUnrepeatable(value) && !isMarked);
    return pattern
      ? [{ source: `/${pattern}/m`, value, name: numbered ?? label, isLikely: isLikely || numbered !== undefined }]
      : [];
  });
  // The count at the head of a list may equal the newest key.
  const likelyFirst = guesses.toSorted((a, b) => Number(b.isLikely) - Number(a.isLikely));
  return uniqueBy(likelyFirst, ({ value }) => value).slice(0, 12);
}

function formOf(value: string, isMarked: boolean): string {
  if (new RegExp(`^${UUID}$`).test(value)) return UUID;
  // A random hexadecimal key may by chance have only digits, or letters only at its start.
  const mayBeRandom = /\d{4}$/.test(value) && /(^|[-_])[\da-f]{6,}$/i.test(value);
  if (/^\d+$/.test(value)) return mayBeRandom ? '[\\da-fA-F]+' : '\\d+';
  const [, prefix] =
    (mayBeRandom ? /^([A-Za-z]{1,12}[-_])/ : /^([A-Za-z]{1,12}[-_]|[A-Za-z]{1,4}(?=\d+$))/).exec(value) ?? [];
  return prefix && !isMarked && prefix !== 'uat-'
    ? `${prefix}${/^\d+$/.test(value.slice(prefix.length)) && !mayBeRandom ? '\\d+' : '[\\w-]+'}`
    : '[\\w.\\/-]*\\w';
}

/** Whether a parameter can take this value, as it is or in the other type. */
export function canTake({ item }: Parameter, value: string | number): boolean {
  return (
    fits(item, value) || fits(item, String(value)) || (/^\d{1,15}$/.test(String(value)) && fits(item, Number(value)))
  );
}
