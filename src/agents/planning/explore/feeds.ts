import { isObject, type Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { uniqueBy } from '../../../core/lists.js';
import { formatPath } from '../../../core/path.js';
import type { Reply } from '../../../mcp/reply.js';
import { fits } from '../../../schema/sample.js';
import type { Feed } from '../knowledge.js';
import { about, isNumeric } from '../model/slots.js';
import type { Operation, Slot } from '../model/types.js';
import { DIRECTORY_WORDS, ID_WORDS, KEY_WORDS, singularWords } from '../model/vocabulary.js';
import { findsIn } from './ids.js';
import { loosely, outline, tokenPattern } from './outline.js';

/** The replies that exploring has seen, by the operation that gave them. */
export type Replies = ReadonlyMap<Operation, Reply>;

type Scored = Feed & {
  score: number;
  example: Json;
  /** An `id` whose path does not name the wanted thing. It is the id of what the reply is about, even if it works. */
  bare?: boolean;
};

/** Places in other tools' replies that may hold a value for the slot, the likeliest first. */
export function feedsFor(slot: Slot, op: Operation, replies: Replies): Feed[] {
  const noun = slot.ref?.noun ?? op.noun;
  const name =
    slot.words.length === 1 && noun.length > 0 && !noun.includes(slot.words[0] ?? '')
      ? `${noun.join(' ')} ${slot.words[0]}`
      : slot.words.join(' ');
  const found = [...replies].flatMap(([source, reply]): Scored[] => {
    if (
      source === op ||
      (slot.ref &&
        !slot.ref.place &&
        source.resource &&
        source.resource !== slot.ref &&
        source.resource.creators.length > 0 &&
        !source.target)
    )
      return [];
    const related =
      source.noun.some((word) => noun.includes(word) || slot.words.includes(word)) ||
      (source.resource !== undefined && source.resource === slot.ref);
    const places = typeof reply.response === 'string' || slot.ref?.place ? inProse(slot, reply, related) : [];
    const foreign = !related && slot.ref && !slot.ref.place && source.resource !== undefined;
    const fields = inJson(slot, noun, reply.response, related).filter((place) => !(foreign && place.bare));
    return [...fields, ...places].map((place) => ({ ...place, op: source, name }));
  });
  const typed = found.flatMap((feed) => {
    const text = asText(feed.example);
    if (fits(slot.item, feed.example)) return [feed];
    if (isNumeric(slot)) return /^\d+$/.test(text) ? [{ ...feed, source: `${feed.source} as number` }] : [];
    return fits(slot.item, text) ? [{ ...feed, source: `${feed.source} as text` }] : [];
  });
  const ranked = uniqueBy(
    typed.sort((a, b) => b.score - a.score),
    ({ example }) => asText(example),
  );
  return ranked.slice(0, 3).map(({ op: source, source: path }) => ({ op: source, source: path, name }));
}

/** A tool that names the folder that the server works in. */
export function rootFeeds(replies: Replies): Feed[] {
  const source = String.raw`/(?:^|[\s"])((?:\/|[A-Z]:\\)[^\n"]*)/`;
  const tellsRoot = (op: Operation) =>
    op.slots.every((slot) => !slot.required) &&
    op.noun.some((word) => DIRECTORY_WORDS.has(word) || /^(root|workspace|pwd|sandbox)$/.test(word));
  return [...replies]
    .filter(([op, reply]) => tellsRoot(op) && findsIn(reply, source))
    .map(([op]) => ({ op, source, name: 'root' }));
}

function inJson(slot: Slot, noun: readonly string[], response: Json, related: boolean): Omit<Scored, 'op' | 'name'>[] {
  const wanted = slot.words.join(' ');
  const described = singularWords(about(slot));
  return outline(response).flatMap(({ path, value, key, owner }) => {
    const scalar = typeof value === 'number' || (typeof value === 'string' && value.length > 0 && value.length <= 300);
    if (!scalar || path.some((step) => typeof step === 'number' && step > 0)) return [];
    if (
      slot.ref?.place === 'file' &&
      isObject(owner) &&
      Object.values(owner).some((kind) => /^(dir|directory|folder)$/i.test(String(kind)))
    )
      return [];
    const name = singularWords(key);
    const last = name.at(-1) ?? '';
    const near =
      related ||
      path.some((step) => singularWords(String(step)).some((word) => noun.includes(word) || slot.words.includes(word)));
    const identifies = ID_WORDS.has(last) || KEY_WORDS.has(last) || /^(hash|sha|path)$/.test(last);
    const bare =
      ID_WORDS.has(name.join(' ')) &&
      !singularWords(path.slice(0, -1).join(' ')).some((word) => noun.includes(word) || slot.words.includes(word));
    let score = 0;
    if (name.join(' ') === wanted) score = near || name.length > 1 || !identifies ? 6 : 1;
    else if (name.length > 1 && name.join(' ') === `${noun.join(' ')} ${wanted}`) score = 6;
    else if (near && name.length === 1 && last === slot.words.at(-1)) score = 5;
    else if (near && typeof path.at(-1) === 'number' && (path.length === 1 || noun.includes(last))) score = 4;
    else if (near && identifies && name.length === 1) score = ID_WORDS.has(last) && slot.ref ? 3 : 2;
    else if (identifies && name.length === 1 && described.includes(last) && last !== 'name') score = 1.5;
    return score > 0
      ? [{ source: formatPath('response', path), example: value, score: score - path.length / 100, bare }]
      : [];
  });
}

function inProse(slot: Slot, reply: Reply, related: boolean): Omit<Scored, 'op' | 'name'>[] {
  const sources: string[] = [];
  if (slot.ref?.place === 'file') sources.push(String.raw`/(?:^|[\s"])([\w.\/-]*\w\.[a-z]{1,5})(?=$|[\s"])/`);
  else if (!slot.ref?.place) {
    // `REM-1040`, `bm_7` and UUIDs are ids wherever they stand.
    if (slot.ref)
      sources.push(
        String.raw`/\b([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[A-Za-z]{1,8}[-_](?=[\da-f]*\d)[\da-f]+)\b/`,
      );
    if (related && !/ /.test(reply.text)) sources.push(String.raw`/^(\S+)/`);
    for (const line of related ? reply.text.split('\n', 4) : []) {
      const [, lead, token] = /^(.{0,30}?(?:#|\bid\W{1,3}|\[|\(|^\W{0,3}))(\w[\w-]*)/i.exec(line) ?? [];
      const marked = /(#|\bid\W{1,5})(\w[\w-]*)/i.exec(line);
      if (marked?.[1] && marked[2]) sources.push(`/${loosely(marked[1])}(${tokenPattern(marked[2])})/`);
      if (token && lead !== undefined) sources.push(`/^${loosely(lead)}(${tokenPattern(token)})/m`);
    }
  }
  return sources.flatMap((source, i) => {
    const example = findsIn(reply, source);
    return example === undefined
      ? []
      : [{ source, example, score: (/\d/.test(asText(example)) || i < 2 ? 3 : 2) - Number(!related) - i / 100 }];
  });
}
