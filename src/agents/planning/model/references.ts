import { best } from '../../../core/lists.js';
import { about, canIdentify, fieldName, isIdLike, isPathLike, isText } from './slots.js';
import type { Operation, Resource, Slot } from './types.js';
import { DIRECTORY_WORDS, ID_WORDS, KEY_WORDS, singularWords } from './vocabulary.js';

const DESTINATION = /^(to|dest|destination|dst|target|new)\b/;
const SOURCE = /^(from|src|source|old)\b/;
export const MOVING = /^(move|mv|rename|copy|cp|duplicate)$/;
/** Identifiers that the caller makes up, and that name nothing on the server. */
const FREE_IDS = /^(correlation|idempotency|trace|external|client|tracking)\b/;

/** Sets `ref` on each slot that names a thing. An id of something that no tool makes gets a resource with no creator. */
export function linkReferences(operations: Operation[], resources: Resource[]): void {
  const made = [...resources];
  const foreign = (noun: string[], place?: Resource['place']) => {
    const name = noun.join(' ');
    const known = resources.find((resource) => resource.name === name && resource.creators.length === 0);
    if (!known) resources.push({ name, noun, place, creators: [] });
    return known ?? resources.at(-1);
  };
  for (const op of operations) {
    for (const slot of op.slots.filter((candidate) => canIdentify(candidate) && !candidate.names)) {
      const name = slot.words.join(' ');
      const moved = MOVING.test(op.verb) && (DESTINATION.test(name) || SOURCE.test(name));
      if (isPathLike(slot) || (moved && isText(slot) && op.resource?.place)) {
        const place = placeMeant(slot, op);
        slot.ref = placeResource(slot, op, place, made) ?? foreign([place], place);
      } else
        slot.ref =
          keyResource(slot, op, made) ??
          (isIdLike(slot) && !FREE_IDS.test(name) ? foreign(idNoun(slot, op)) : undefined);
      const keyed = op.resource?.creators[0]?.slots.some((other) => other.names);
      if (moved && !slot.ref && keyed && slot.words.length === 1) slot.ref = op.resource;
      const newKey = MOVING.test(op.verb) ? DESTINATION.test(name) : name.startsWith('new');
      if (newKey && slot.ref && slot.ref === (op.resource ?? slot.ref) && (keyed || slot.ref.place))
        [slot.names, slot.ref] = [slot.ref, undefined];
    }
    if (!op.resource && op.role !== 'create') {
      op.resource = op.slots.find((slot) => slot.ref?.name === op.noun.join(' '))?.ref;
    }
  }
  for (const op of operations) {
    op.resource ??= resources.find((resource) => resource.name === op.noun.join(' '));
    // `observations` in `create_entity` is content: an observation cannot exist before its entity does.
    const belongsToIt = ({ creators }: Resource) =>
      creators[0]?.slots.some((slot) => slot.required && slot.ref === op.resource && !slot.list);
    for (const slot of op.slots) {
      if (
        op.resource &&
        slot.ref &&
        slot.ref !== op.resource &&
        !isIdLike(slot) &&
        (op.role === 'create' || !slot.required) &&
        belongsToIt(slot.ref)
      )
        slot.ref = undefined;
    }
  }
}

function placeMeant(slot: Slot, op: Operation): 'file' | 'directory' {
  const says = (nameWords: string[]) =>
    nameWords.some((word) => DIRECTORY_WORDS.has(word))
      ? 'directory'
      : nameWords.some((word) => word.startsWith('file'))
        ? 'file'
        : undefined;
  const described =
    /\b(repository|project|workspace|directory|folder)\b/i.test(about(slot).slice(0, 60)) &&
    !/\bfiles?\b/i.test(about(slot).slice(0, 60));
  return says(slot.words) ?? (op.role === 'list' || described ? 'directory' : (says(op.noun) ?? 'file'));
}

function placeResource(slot: Slot, op: Operation, place: Resource['place'], made: Resource[]): Resource | undefined {
  return best(made, (resource) => {
    const key = resource.creators[0]?.slots.find((candidate) => candidate.names);
    if (!resource.place || (op.role === 'create' && resource === op.resource)) return 0;
    if (resource === op.resource && key?.name === slot.name && (op.role !== 'list' || slot.words.length > 1)) return 4;
    if (resource.place !== place) return 0;
    return key?.name === slot.name
      ? 3
      : /^(file|directory|folder)$/.test(resource.name) || resource === op.resource
        ? 2
        : 0;
  });
}

/** The resource whose id or key the slot holds, by its name, else by its description. */
function keyResource(slot: Slot, op: Operation, made: Resource[]): Resource | undefined {
  const last = slot.words.at(-1) ?? '';
  const stem = slot.words.filter((word) => !/^(parent|new|old|source|target|from|to)$/.test(word));
  const owner = op.resource ?? (made.length === 1 && op.noun.length === 0 ? made[0] : undefined);
  const isCreator = (resource: Resource) => op.role === 'create' && op.resource === resource;
  const keyOf = (resource: Resource) => resource.creators[0]?.slots.find((candidate) => candidate.names);
  const isField = (resource: Resource) =>
    resource.creators[0]?.slots.some(
      (other) => !other.names && fieldName(other.words, resource) === fieldName(stem, resource),
    );
  const firm = slot.required || op.selector !== undefined;

  const named = best(made, (resource) => {
    if (resource !== owner && !resource.noun.some((word) => stem.includes(word)) && !keyOf(resource)) return 0;
    const key = keyOf(resource);
    const prefix = stem.slice(0, -1);
    const means = (noun: string[]) =>
      noun.length > 0 && (noun.at(-1) === resource.noun.at(-1) || noun.every((word) => resource.noun.includes(word)));
    const exact = (noun: string[]) =>
      (noun.join(' ') === resource.name ? 2 : 0) +
      (resource.noun.at(-1) === noun.at(-1) ? 1 : 0) +
      (resource === owner ? 0.5 : 0);
    if (isCreator(resource) && slot.words[0] !== 'parent') return 0;
    const identifies = ID_WORDS.has(last) || (KEY_WORDS.has(last) && !isField(resource));
    if (identifies && means(prefix)) return 3 + exact(prefix);
    // `project`, or `tags` when tags have tools of their own. A field of the thing itself, as `note` in `update_note`, is not one.
    const isNoun = means(stem) && stem.every((word) => resource.noun.includes(word));
    if (isNoun && !(resource === owner && isField(resource)) && (firm || !slot.list)) return 2 + exact(stem);
    const sameAsKey = key !== undefined && fieldName(key.words, resource) === fieldName(stem, resource);
    if (
      resource === owner &&
      op.role !== 'list' &&
      (sameAsKey || (prefix.length === 0 && identifies && (firm || ID_WORDS.has(last))))
    )
      return 5;
    if (resource === owner && slot.words[0] === 'parent' && stem.length <= 1) return 2;
    // A key with a name of its own, such as `sku`, means the same in every tool.
    return sameAsKey && firm && !/^(name|title|id|content|text|type)$/.test(fieldName(stem, resource)) ? 1 : 0;
  });
  return named ?? describedResource(slot, op, made);
}

function describedResource(slot: Slot, op: Operation, made: Resource[]): Resource | undefined {
  if (!slot.required && !isIdLike(slot)) return undefined;
  const text = ` ${singularWords(about(slot).slice(0, 100)).join(' ')} `;
  const found = made.filter((resource) => {
    const key = resource.creators[0]?.slots.find((candidate) => candidate.names);
    const handle = `(?:id|identifier|key|number|reference|handle${key ? '|name' : ''})`;
    const noun = `(?:${resource.noun.join('|')})`;
    const says =
      resource.noun.some((word) => text.includes(` ${word} `)) &&
      new RegExp(`^ (?:\\w+ ){0,3}?(?:${handle} of (?:the |an? )?(?:\\w+ )?${noun}|${noun} (?:s )?${handle}) `).test(
        text,
      );
    const returned = resource.creators.some(({ tool }) => about(slot).includes(tool.name));
    return (says || returned) && !(op.role === 'create' && op.resource === resource);
  });
  return found.length === 1 ? found[0] : undefined;
}

function idNoun(slot: Slot, op: Operation): string[] {
  const prefix = slot.words.slice(0, -1);
  return prefix.length > 0 ? prefix : op.noun.length > 0 ? op.noun : ['item'];
}
