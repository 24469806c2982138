import { isBigInteger, type Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { uniqueBy } from '../../../core/lists.js';
import { formatPath } from '../../../core/path.js';
import type { Variables } from '../../../core/template.js';
import type { Reply } from '../../../mcp/reply.js';
import { parseSource, readSource } from '../../../plan/source.js';
import { fits } from '../../../schema/sample.js';
import type { IdSource } from '../knowledge.js';
import { isNumeric } from '../model/slots.js';
import type { Resource, Slot } from '../model/types.js';
import { ID_WORDS, KEY_WORDS, singularWords } from '../model/vocabulary.js';
import { loosely, outline, tokenPattern } from './outline.js';

/** A place in a reply that may hold the new thing's id. A `sure` one can be trusted with no reader to check it. */
export interface IdCandidate extends IdSource {
  sure: boolean;
}

interface Clues {
  resource: Resource;
  /** The slots that take such ids. */
  takers: readonly Slot[];
  /** The text that the thing was made with. */
  label?: string;
  /** Where the call has that text. */
  labelSource?: string;
}

/** Where the id of a new thing may be in a reply, the likeliest first. */
export function idCandidates(reply: Reply, clues: Clues): IdCandidate[] {
  const acceptable = ({ example }: IdCandidate) => {
    const text = asText(example);
    return (
      clues.takers.length === 0 ||
      clues.takers.some((slot) => (isNumeric(slot) ? /^\d+$/.test(text) : fits(slot.item, text)))
    );
  };
  const scored = [...inJson(reply.response, clues), ...inProse(reply, clues)]
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const candidates = scored.map(({ score, ...id }) => ({ ...id, sure: score >= 4 })).filter(acceptable);
  return uniqueBy(candidates, ({ example }) => asText(example)).slice(0, 4);
}

function inJson(response: Json, { resource, takers, label, labelSource }: Clues): (IdSource & { score: number })[] {
  const wanted = takers.map((slot) => slot.words.join(' '));
  const nodes = outline(response);
  const lengthOf = new Map(
    nodes.flatMap(({ path, value }) => (Array.isArray(value) ? [[path.join(), value.length] as const] : [])),
  );
  const labelled = nodes.some(({ value }) => value === label);
  return nodes
    .flatMap(({ path, value, owner, key }) => {
      if (
        !(typeof value === 'number' || isBigInteger(value) || (typeof value === 'string' && /^\S{1,200}$/.test(value)))
      )
        return [];
      const name = singularWords(key);
      const last = name.at(-1) ?? '';
      const qualifiers = name.slice(0, -1).filter((word) => !/^(new|inserted|insert|created|added|last)$/.test(word));
      const ours = qualifiers.every((word) => resource.noun.includes(word));
      const asWanted = wanted.some((taken) => taken === name.join(' ') || taken.endsWith(` ${name.join(' ')}`));
      let score = path.length === 0 ? 4 : 0;
      if (ours && (ID_WORDS.has(last) || asWanted)) score = 4 + Number(asWanted) * 2 + Number(qualifiers.length > 0);
      else if (asWanted) score = 5;
      else if (
        ours &&
        (KEY_WORDS.has(last) || resource.noun.includes(last) || /^(created|result|inserted)$/.test(last)) &&
        value !== label
      )
        score = 2;
      else if (ID_WORDS.has(last)) score = 1;
      // A reply may hold the parent too, or every sibling. Ours is the record with our text.
      const besideLabel = owner && Object.values(owner).includes(label ?? Number.NaN);
      if (score > 0 && labelled) score += besideLabel ? 4 : qualifiers.length > 0 && ours ? 0 : -2;
      // A new thing comes last in a list, be it the only one or one among its siblings.
      const isLast = (step: string | number, i: number) =>
        typeof step === 'number' && step + 1 === lengthOf.get(path.slice(0, i).join());
      const source = formatPath(
        'response',
        path.map((step, i) => (isLast(step, i) ? -1 : step)),
      );
      // A place in a list proves nothing, and the next reply may have another order.
      const labelKey = Object.keys(owner ?? {}).find((name) => owner?.[name] === label && /^\w+$/.test(name));
      const isBatch = labelSource?.includes('[');
      const byLabel =
        labelKey && labelSource && !isBatch && typeof path.at(-2) === 'number'
          ? `${formatPath('response', path.slice(0, -2))}[${labelKey}=\${${labelSource}}]${formatPath('x', [key]).slice(1)}`
          : undefined;
      return [{ source: byLabel ?? source, example: value, score: score - path.length / 100 + 0.1 }];
    })
    .filter(({ score }) => score >= 0.5);
}

function inProse(reply: Reply, { resource, label = '' }: Clues): (IdSource & { score: number })[] {
  const text = reply.text.slice(0, 4000);
  const runId = /[a-z\d]{8}(?=n\d{3})/.exec(label)?.[0];
  return [...text.matchAll(/\w[\w-]*/g)].flatMap(({ 0: token, index }) => {
    const before = text.slice(0, index).split('\n').at(-1) ?? '';
    const afterId = /\b(id|identifier|key|ref|reference|number|code|handle|slug)\b[^\w\n]{1,5}$/i.test(before);
    const isOurText = runId !== undefined && token.includes(runId);
    if (
      (!/\d/.test(token) && !(afterId && /[:=]\W*$/.test(before))) ||
      (isOurText && !afterId) ||
      /^\d{4}-\d\d-\d\d/.test(token)
    )
      return [];
    const previous = singularWords(before.replace(/\b(with|id|no)\b/gi, '')).at(-1) ?? '';
    const afterNoun = resource.noun.includes(previous);
    const another =
      /^(to|in|for|on|under|of)$/.test(singularWords(before.replace(/\bid\b/gi, '')).at(-2) ?? '') && !afterNoun;
    const score =
      Number(afterId) * 3 +
      Number(afterNoun) * 3 +
      Number(before.endsWith('#')) * 2 +
      Number(/[a-z]/i.test(token)) * 2 +
      0.9 -
      Number(another) * 4;
    // The words before it are the anchor, back to where our own text or the line starts.
    const own = runId === undefined ? before : (before.split(new RegExp(`[\\w-]*${runId}[\\w.@-]*`)).at(-1) ?? '');
    const anchors = [/(\w+\W+){0,2}$/, /(\w+\W+){0,4}$/].map((tail) =>
      loosely(tail.exec(own.slice(-80))?.[0] || own.slice(-3)),
    );
    const sources = anchors.map((anchor) =>
      anchor ? `/${anchor}(${tokenPattern(token)})/` : `/^(${tokenPattern(token)})/m`,
    );
    const source = sources.find((written) => findsIn(reply, written) === token);
    return source
      ? [
          {
            source,
            example: token,
            score:
              (typeof reply.response === 'string' ? score + 0.1 : Math.min(score, 3)) -
              index / 1e5 +
              (score > 3 ? 0.2 : 0),
          },
        ]
      : [];
  });
}

export function findsIn(reply: Reply, written: string, variables: Variables = new Map()): Json | undefined {
  const source = parseSource(written);
  return typeof source === 'string' ? undefined : readSource(source, { parameters: {}, reply }, variables);
}
