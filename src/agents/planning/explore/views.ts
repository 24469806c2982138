import { isObject } from '../../../core/json.js';
import type { Reply } from '../../../mcp/reply.js';
import { ancestorsOf, type Thing } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import type { Operation, Resource } from '../model/types.js';
import { isPrimary } from '../model/types.js';
import { singularWords } from '../model/vocabulary.js';
import { limitSlot, lookingAt, QUERY_FORMS, querySlot, type View, widestLimit } from '../views.js';
import type { Lab } from './lab.js';
import { mainList, outline } from './outline.js';
import { readSighting } from './sightings.js';

/** Replies about the past, or about what is gone, do not show a thing as it is now. */
const NOT_CURRENT =
  /\b(history|version|revision|log|audit|event|activity|trash|deleted|archived?|diff|change|stat|statistic|metadata|media|next|first|last|latest|random|current|oldest|newest|top)\b/;
/** A description that gives a list a reason to leave a new thing out. */
const SELECTIVE =
  /\b(only|default|active|pending|open|published|recent|latest|due|unread|upcoming|today|next|top|first|current|popular|semantic|index(ed)?|eventual(ly)?|not yet|exclud\w+)\b/i;
const MOST_GENERAL_LISTS = 4;
/** More of our things than this are never listed at once. */
const HEADROOM = 12;

export const blankView = (op: Operation, single: boolean): View => ({
  op,
  single,
  fields: new Map(),
  wrong: new Set(),
  mentions: 0,
});

/** Makes a thing with every field set, and finds each operation that shows it. */
export async function findViews(resource: Resource, maker: Operation, lab: Lab): Promise<View[]> {
  const thing =
    lab.knowledge.stuck.has(resource) && lab.knowledge.makerOf(resource)
      ? lab.script.fresh(resource)
      : lab.script.make(maker, { full: true });
  if ((await lab.run(thing.madeBy)).kind !== 'works') return [];
  const views: View[] = [];
  for (const op of candidates(thing, lab.knowledge)) {
    const view = await look(op, thing, lab);
    if (view) views.push(view);
  }
  const worth = ({ op, single, query, fields, missing, crowded, wrong }: View) =>
    (missing || crowded ? -1000 : 0) +
    written(fields, wrong) * 8 +
    Number(single) * 4 +
    Number(isPrimary(op, resource)) * 2 +
    Number(query !== undefined) -
    Number(/deprecated/i.test(op.description)) * 3;
  const written = (fields: View['fields'], wrong: View['wrong']) =>
    Math.min(fields.size, thing.call.values.size + 1) - wrong.size;
  return views.sort((a, b) => worth(b) - worth(a));
}

function candidates(thing: Thing, knowledge: Knowledge): Operation[] {
  const family = new Set([thing, ...ancestorsOf(thing)].map(({ resource }) => resource));
  const foreign = new Set([...thing.call.values.keys()].map((slot) => slot.ref));
  const usable = knowledge.lookers.filter((op) => {
    const { set, before, feeds } = knowledge.recipeFor(op);
    const refs = op.slots.filter((slot) => slot.ref && set.has(slot));
    const reachable = refs.every(
      ({ ref }) =>
        family.has(ref as Resource) || foreign.has(ref) || (ref?.place === 'directory' && thing.resource.place),
    );
    const ownNoun = op.noun.filter((word) => !thing.resource.noun.includes(word)).join(' ');
    return (
      reachable &&
      op.role !== 'compute' &&
      (before.length === 0 || !op.target) &&
      [...feeds.keys()].every((slot) => foreign.has(slot.ref) && slot.ref) &&
      !NOT_CURRENT.test(ownNoun)
    );
  });
  const related = usable.filter(
    (op) =>
      op.resource && (op.resource === thing.resource || (family.has(op.resource) && (op.target || op.resource.place))),
  );
  const general = usable.filter((op) => op.role === 'list' && (!op.resource || op.resource.creators.length === 0));
  return [...related, ...general.slice(0, MOST_GENERAL_LISTS)];
}

async function look(op: Operation, thing: Thing, lab: Lab): Promise<View | undefined> {
  const { resource, call } = thing;
  const single = op.target?.ref === resource;
  const slot = single ? undefined : querySlot(op);
  const searches = slot !== undefined && (slot.required || /^(search|find|grep)$/.test(op.verb));
  const primary = isPrimary(op, resource);
  let last: Reply | undefined;
  let crowded: View | undefined;
  // A search whose query is optional is a plain list too, which serves more tests.
  const queries = [
    ...(slot?.required ? [] : [undefined]),
    ...(searches && call.label ? QUERY_FORMS.map((form) => ({ slot, form })) : []),
  ];
  for (const query of queries) {
    const view: View = { ...blankView(op, single), query };
    const trial = await lab.run(lab.script.test(op, lookingAt(view, thing)).draft);
    if (trial.kind !== 'works') continue;
    last = trial.reply;
    const echoed =
      query?.form === 'label' && !isObject(last.response) && last.text.length < 120 && /\b(no|0)\b/i.test(last.text);
    if (
      !echoed &&
      readSighting(view, thing, last, lab, single && primary && !op.target?.list) &&
      (query?.form !== 'label' || view.record || typeof last.response === 'string' || view.mentions > 1)
    ) {
      if (single || !isCrowded(view, last)) return view;
      crowded = { ...view, crowded: true };
    }
  }
  if (crowded) return crowded;
  // The contract says that this operation shows such things, so not finding ours is a failure and not a lesson.
  if (op.target && !single && last && call.label && listsThem(op, resource, last))
    return { ...blankView(op, false), missing: true };
  const owed =
    primary && last && call.label && op.slots.every((other) => !other.required || other.ref || other === slot);
  const view = {
    ...blankView(op, single),
    query: searches ? { slot, form: 'label' as const } : undefined,
    missing: true,
  };
  if (!owed || !last || (single && call.label?.slot.names) || op.selector) return undefined;
  return single ||
    !(
      SELECTIVE.test(op.description.replace(/optional(ly)?[^.]*/gi, '')) ||
      isCrowded(view, last) ||
      hasDefaultFilter(op)
    )
    ? view
    : undefined;
}

/** A parent's record has an empty list with the name of these things, although one was just added. */
function listsThem(op: Operation, { noun }: Resource, { response }: Reply): boolean {
  const named = (key: string) => singularWords(key).join() === noun.join();
  const optional = op.slots.some((slot) =>
    slot.words.some((word) => noun.includes(word) || /^(include|expand|field)$/.test(word)),
  );
  return (
    !optional && outline(response).some(({ key, value }) => named(key) && Array.isArray(value) && value.length === 0)
  );
}

function hasDefaultFilter(op: Operation): boolean {
  return op.slots.some(
    ({ item, shape, words }) =>
      item.enum &&
      shape.default !== undefined &&
      !/^(all|any)$/i.test(String(shape.default)) &&
      !/sort|order|format|direction/.test(words.join()),
  );
}

function isCrowded({ op, query }: View, { response, text }: Reply): boolean {
  if (query) return false;
  const limit = limitSlot(op);
  const listed = typeof response === 'string' ? text.split('\n').length : (mainList(response)?.value.length ?? 0);
  const hasMore = /"(has_?more|truncated)": ?true|"next_?(cursor|page\w*)": ?["\d]/i.test(text);
  const stated = /\b(?:at most|up to|first|latest|last) (\d+)/i.exec(op.description)?.[1];
  const page = limit ? widestLimit(limit) : Number(stated ?? Number.POSITIVE_INFINITY);
  return hasMore || listed + HEADROOM > page;
}
