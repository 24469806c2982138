import { best, groupBy } from '../../../core/lists.js';
import { roleAmong } from './purposes.js';
import { linkReferences } from './references.js';
import { about, canIdentify, fieldName, isIdLike, isPathLike, isText } from './slots.js';
import { settleRole } from './targets.js';
import type { Operation, Resource, ServerModel, Slot } from './types.js';
import { isLooking } from './types.js';
import { DIRECTORY_WORDS, isControl, KEY_WORDS, singularWords } from './vocabulary.js';

/** Finds the server's resources, which parameter names which, and so what each operation is about. */
export function modelServer(operations: Operation[]): ServerModel {
  // Where `init` makes the place that all else happens in, its namesakes work inside that place.
  for (const init of operations.filter(
    (op) => op.role === 'create' && op.verb.startsWith('init') && op.slots.some(isPathLike),
  )) {
    for (const op of operations)
      if (op !== init && op.role === 'create' && op.noun.join() === init.noun.join()) op.role = 'action';
  }
  for (const op of operations) op.role = roleAmong(op, operations);
  const creators = operations.filter((op) => op.role === 'create');
  for (const op of creators) if (op.noun.length === 0) op.noun = unnamedNoun(op);
  const resources = resourcesMadeBy(creators.filter((op) => !op.upsert));
  for (const op of creators.filter(({ upsert }) => upsert)) settleUpsert(op, resources, operations);
  for (const op of operations)
    op.resource ??=
      op.noun.length === 0 && op.role === 'list' && resources.length === 1
        ? resources[0]
        : resourceNamed(op.noun, resources);
  for (const resource of resources) chooseKeys(resource, operations, resources);
  linkReferences(operations, resources);
  for (const op of operations) settleRole(op);
  for (const { resource } of operations.filter((op) => !isLooking(op))) if (resource) resource.isWritten = true;
  for (const resource of resources) shortenName(resource, operations, resources);
  return { operations: [...operations, ...folderDeleters(operations, resources)], resources };
}

/** The resource that a noun means: `note` for `note` and `note title`, but `note tag` for `tag`. */
function resourceNamed(noun: readonly string[], resources: readonly Resource[]): Resource | undefined {
  const name = noun.join(' ');
  return best(resources, (resource) => {
    if (resource.name === name) return 10;
    const shared = resource.noun.filter((word) => noun.includes(word)).length;
    if (shared === 0) return 0;
    const sameHead = resource.noun.at(-1) === noun.at(-1) ? 2 : 0;
    // `user group` and `security group` are different things.
    return shared === resource.noun.length || shared === noun.length ? 1 + shared + sameHead : 0;
  });
}

function resourcesMadeBy(creators: Operation[]): Resource[] {
  return [...groupBy(creators, (op) => op.noun.join(' '))].map(([name, group]) => {
    const depth = (op: Operation) => Math.max(0, ...op.slots.map((slot) => slot.path.length));
    const resource: Resource = { name, noun: group[0].noun, creators: group.toSorted((a, b) => depth(a) - depth(b)) };
    for (const op of group) op.resource = resource;
    return resource;
  });
}

/** `request_planning` makes what the other tools call a `requestId`, so it makes requests. */
function shortenName(resource: Resource, operations: Operation[], resources: Resource[]): void {
  const [maker] = resource.creators;
  const started =
    maker?.verb.startsWith('init') && /\b(repository|project|workspace|database)\b/i.exec(maker.description)?.[1];
  if (started) resource.name = started.toLowerCase();
  if (resource.noun.length < 2) return;
  const ids = operations.flatMap((op) => op.slots.filter((slot) => slot.ref === resource && isIdLike(slot)));
  const [name, other] = new Set(ids.map((slot) => slot.words.slice(0, -1).join(' ')));
  if (name && other === undefined && resource.noun.includes(name) && resources.every((each) => each.name !== name))
    resource.name = name;
}

/** A tool that deletes "a file or a folder" is the deleter of both. */
function folderDeleters(operations: Operation[], resources: Resource[]): Operation[] {
  const folders = resources.find(({ place, creators }) => place === 'directory' && creators.length > 0);
  const deleters = operations.filter((op) => op.role === 'delete');
  const both = deleters.find(
    (op) => op.target?.ref?.place === 'file' && /\b(or|and) (an? )?(empty )?(director|folder)/i.test(op.description),
  );
  if (!folders || !both?.target || deleters.some((op) => op.resource === folders)) return [];
  const target = { ...both.target, ref: folders };
  const slots = both.slots.map((slot) => (slot === both.target ? target : { ...slot }));
  return [{ ...both, label: `${both.label} (${folders.name})`, resource: folders, target, slots }];
}

function unnamedNoun(op: Operation): string[] {
  if (op.verb === 'mkdir') return ['directory'];
  if (op.slots.some(isPathLike)) return ['file'];
  const [, described] = /^\w+ (?:an? |the )?(?:new )?([a-z]+)/i.exec(op.description) ?? [];
  return singularWords(described ?? 'item');
}

/** `put_object(key)` makes a thing. `set_status(task_id)` and `set_volume(level)` change one that is there. */
function settleUpsert(op: Operation, resources: Resource[], operations: Operation[]): void {
  const made = resourceNamed(op.noun, resources);
  const isOthersKey = (slot: Slot) =>
    /^(sku|slug|isbn|code|username)$/.test(slot.words.join(' ')) &&
    resources.some(({ creators }) =>
      creators.some((other) => !other.upsert && other.slots.some(({ name }) => name === slot.name)),
    );
  const known = (slot: Slot) =>
    isOthersKey(slot) ||
    (isIdLike(slot) && (slot.words.length === 1 ? made : resourceNamed(slot.words.slice(0, -1), resources)));
  const hasKey = op.slots.some(
    (slot) =>
      (slot.required || op.selector) &&
      isText(slot) &&
      !known(slot) &&
      looksLikeKey(slot, op.noun) &&
      !(op.verb === 'set' && isPathLike(slot)),
  );
  const wanted = operations.some(
    (other) =>
      other !== op &&
      other.slots.some(
        (slot) => isIdLike(slot) && [...slot.words, ...other.noun].some((word) => op.noun.includes(word)),
      ),
  );
  const keyless =
    wanted && op.verb !== 'set' && !op.slots.some((slot) => slot.required && isIdLike(slot) && !known(slot));
  if (made?.creators.some((creator) => !creator.upsert) || !(hasKey || keyless)) {
    op.role = 'update';
    return;
  }
  op.upsert = hasKey;
  if (made?.name === op.noun.join(' ')) made.creators.push(op);
  else resources.push(...resourcesMadeBy([op]));
}

function looksLikeKey(slot: Slot, noun: readonly string[]): boolean {
  const own = slot.words.slice(0, -1).every((word) => noun.includes(word));
  return isPathLike(slot) || (own && (isIdLike(slot) || KEY_WORDS.has(slot.words.at(-1) ?? '')));
}

/** Marks the slot in which the caller names a new thing: the one that the resource's other tools ask for again. */
function chooseKeys(resource: Resource, operations: Operation[], resources: Resource[]): void {
  const sole = resources.length === 1;
  const others = operations.filter(
    (op) => op.role !== 'create' && (op.resource === resource || (sole && !op.resource)),
  );
  const asked = others
    .filter(
      (op) => op.role !== 'list' && !/\bby (?!id\b|key\b|name\b|slug\b|sku\b)/.test(singularWords(op.label).join(' ')),
    )
    .map((op) => op.slots.filter((slot) => canIdentify(slot) && (slot.required || op.selector !== undefined)));
  const isOwnId = (slot: Slot) =>
    isIdLike(slot) && slot.words.slice(0, -1).every((word) => resource.noun.includes(word));
  const offered = new Set(resource.creators.flatMap((op) => op.slots.map((slot) => fieldName(slot.words, resource))));
  const isMadeKey = (slot: Slot) =>
    /^(slug|ref|reference|number|code|token)$/.test(fieldName(slot.words, resource)) &&
    !offered.has(fieldName(slot.words, resource));
  const serverMakesIds = asked.flat().some((slot) => isOwnId(slot) || isMadeKey(slot));
  for (const op of resource.creators) {
    const key = best(
      op.slots.filter((slot) => canIdentify(slot) && (slot.required || isText(slot))),
      (slot) => {
        if (isOwnId(slot)) return slot.required ? 9 : 0;
        if (serverMakesIds || isIdLike(slot) || isControl(slot.words) || namesAnother(slot, resource, resources))
          return 0;
        const name = fieldName(slot.words, resource);
        const describesNoun = slot.list && singularWords(about(slot)).includes(resource.noun.at(-1) ?? '');
        const same = (other: Slot) =>
          fieldName(other.words, resource) === name ||
          (other.words.join(' ') === resource.name && (looksLikeKey(slot, resource.noun) || describesNoun));
        const votes = asked.filter((slots) => slots.some(same)).length;
        if (
          isPathLike(slot) &&
          (slot.required || op.verb.startsWith('init') || (votes > 0 && op.selector)) &&
          !isContainer(slot, resource, operations)
        )
          return 6 + slot.words.filter((word) => resource.noun.includes(word)).length;
        if (isPathLike(slot)) return 0;
        const named = looksLikeKey(slot, resource.noun) || slot.words.some((word) => resource.noun.includes(word));
        const isName = name === 'name' || name === 'key';
        return (
          (votes > 0 ? 2 + votes / 100 + (named ? 2 : 0) : 0) +
          (named && (op.upsert || (isName && slot.required)) ? 1 : 0) +
          (slot.required && /^(slug|key|code|sku|handle)$/.test(name) ? 1.5 : 0)
        );
      },
    );
    if (!key) continue;
    key.names = resource;
    if (isPathLike(key)) {
      const folder =
        [...resource.noun, ...key.words, op.verb].some((word) => DIRECTORY_WORDS.has(word)) ||
        op.verb.startsWith('init');
      resource.place = folder ? 'directory' : 'file';
    }
  }
}

/** `entityName` in `add_observations` is the name of an entity, not of the observation. */
function namesAnother(slot: Slot, resource: Resource, resources: Resource[]): boolean {
  const described = /\b(?:name|id|key) of (?:the|an?) (\w+)/i.exec(about(slot))?.[1] ?? '';
  const noun = [...slot.words, ...singularWords(described)];
  return (
    !isPathLike(slot) &&
    resources.some(
      (other) => other !== resource && other.noun.every((word) => noun.includes(word) && !resource.noun.includes(word)),
    )
  );
}

/** A path that tools of every kind take, as each Git tool takes its repository's, says where a thing is made. */
function isContainer(slot: Slot, resource: Resource, operations: Operation[]): boolean {
  const makesPlaces =
    resource.creators.some((op) => op.verb.startsWith('init') || op.upsert) ||
    resource.noun.some((word) => /^(file|directory|folder)$/.test(word));
  if (makesPlaces) return false;
  return operations.some(
    (op) =>
      op.role === 'create' &&
      op.resource !== resource &&
      op.verb.startsWith('init') &&
      op.slots.some((other) => other.name === slot.name),
  );
}
