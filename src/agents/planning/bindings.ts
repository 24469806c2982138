import type { Json, JsonObject } from '../../core/json.js';
import { compact, mapStrings } from '../../core/json.js';
import { uniqueBy } from '../../core/lists.js';
import { escapeTemplate } from '../../core/template.js';
import type { Tool } from '../../mcp/types.js';
import type { Bindings, CallBinding, CallTemplate, ResourceBinding } from '../../plan/bindings.js';
import { isChoice } from '../../run/guard/arguments.js';
import type { Permissions } from '../../run/guard/permissions.js';
import { Knowledge, keyOf } from './knowledge.js';
import { handleKey, listName } from './ledger.js';
import { hazardOf } from './model/hazards.js';
import { operationsOf } from './model/operations.js';
import { forbiddenOperations, isFreeReader, plainListOf } from './model/permissions.js';
import { modelServer } from './model/resources.js';
import { setAt, slotLabel } from './model/slots.js';
import type { Operation, Resource, Slot } from './model/types.js';
import { isLooking, isPrimary } from './model/types.js';
import { isFreeText, valueFor } from './values.js';
import { limitSlot, querySlot, widestLimit } from './views.js';

/** A slot's place in the arguments, for every item of a batch. */
const pathOf = (slot: Slot) => slotLabel(slot).replaceAll('[0]', '[*]');

/** What is known of these operations, as the guard needs it. */
export function bindingsOf(operations: readonly Operation[], knowledge: Knowledge): Bindings {
  const guarded = operations.filter((op) => !isFreeReader(op, knowledge.permissions));
  const named = guarded.flatMap((op) => [op.resource, ...op.slots.map((slot) => slot.names ?? slot.ref)]);
  const resources = [...new Set(named)].flatMap((resource) =>
    resource ? [[listName(resource), resourceBinding(resource, knowledge)] as const] : [],
  );
  return { calls: guarded.map((op) => callBinding(op, knowledge)), resources: Object.fromEntries(resources) };
}

/** Guesses for tools that no planner has tried. */
export function draftBindings(tools: readonly Tool[], permissions: Permissions): Bindings {
  const { operations } = modelServer(operationsOf(tools, permissions));
  const forbidden = forbiddenOperations(operations, { ...permissions, allowWrites: true });
  const usable = operations.filter(
    (op) => !forbidden.has(op) || !(isLooking(op) || op.role === 'delete') || (op.target && !hazardOf(op)),
  );
  return bindingsOf(operations, new Knowledge(usable, 1, permissions));
}

export function callBinding(op: Operation, knowledge: Knowledge): CallBinding {
  const { feeds } = knowledge.recipeFor(op);
  const chosen = op.slots.find((slot) => slot.names) ?? sharedKey(op, knowledge);
  const isMadeFirst = (slot: Slot) => knowledge.makerOf(slot.ref) && (slot === op.target || slot.ref?.place);
  const isForeign = (slot: Slot) =>
    (slot.given !== undefined && !isMadeFirst(slot)) || (!isLooking(op) && feeds.get(slot)?.catalogue);
  const context = (op.resource ? contextSlots(op.resource, knowledge) : []).flatMap((wanted) => {
    const alike = op.slots.filter((slot) => slot !== op.target && slot.ref === wanted.ref);
    const slot = alike.find(({ name }) => name === wanted.name) ?? (wanted.ref && alike[0]);
    return slot ? [[handleKey(wanted), pathOf(slot)]] : [];
  });
  const filled = <T extends object>(value: T) => (Object.keys(value).length > 0 ? value : undefined);
  const paths = (slots: Slot[], of: (slot: Slot) => Json) =>
    filled(Object.fromEntries(slots.map((slot) => [pathOf(slot), of(slot)])));
  return compact({
    tool: op.tool.name,
    when: op.selector ? { [op.selector]: op.fixed[op.selector] ?? null } : undefined,
    does: purposeOf(op, knowledge),
    resource: op.resource && listName(op.resource),
    key: op.target && pathOf(op.target),
    refers: paths(
      op.slots.filter((slot) => slot.ref && slot !== op.target),
      (slot) => listName(slot.ref as Resource),
    ) as CallBinding['refers'],
    chooses: chosen && pathOf(chosen),
    foreign: filled(op.slots.filter(isForeign).map(pathOf)),
    context: filled(Object.fromEntries(context)),
    fixed: paths(
      op.slots.filter((slot) => slot.requiredInParent && knowledge.isSwitch(slot, op)),
      (slot) => knowledge.settingOf(slot, op),
    ),
  });
}

function purposeOf(op: Operation, knowledge: Knowledge): CallBinding['does'] {
  if (op.role === 'create') return 'create';
  if (!isLooking(op)) return op.role === 'delete' && op.target ? 'delete' : 'change';
  if (op.target) return 'read';
  return plainListOf(op.resource, knowledge.about(op.resource)) === op ? 'list' : 'search';
}

/** A number or an option that a create takes, and that is all which another tool of the resource asks for. */
function sharedKey(op: Operation, knowledge: Knowledge): Slot | undefined {
  const others = op.role === 'create' ? knowledge.about(op.resource).filter(({ role }) => role !== 'create') : [];
  const asked = others.map(({ slots }) => slots.filter((slot) => slot.required)).filter((slots) => slots.length === 1);
  return op.slots.find(
    (slot) => slot.required && !slot.ref && !isFreeText(slot) && asked.some(([only]) => only?.name === slot.name),
  );
}

function resourceBinding(resource: Resource, knowledge: Knowledge): ResourceBinding {
  const { getter, lister, searcher, removers } = reachOf(resource, knowledge);
  const template = (op: Operation | undefined, query?: Slot) => op && templateOf(op, resource, knowledge, query);
  const choices = knowledge.about(resource).flatMap((op) => op.slots.filter((slot) => isChoice(slot.shape)));
  const fields = [...new Set(choices.map(({ name }) => name))].filter((name) => knowledge.isField(resource, name));
  return compact({
    key: (
      getter?.target ??
      removers.at(-1)?.target ??
      knowledge.takersOf(resource)[0] ??
      resource.creators.map(keyOf)[0]
    )?.name,
    read: template(getter),
    list: template(lister),
    search: template(searcher, searcher && querySlot(searcher)),
    remove: removers.length > 0 ? removers.map((op) => templateOf(op, resource, knowledge)) : undefined,
    fields: fields.length > 0 ? fields : undefined,
  });
}

/** The operations through which a resource's things are read and removed: those seen to show one, else the likeliest. */
function reachOf(resource: Resource, knowledge: Knowledge) {
  const seen = (knowledge.views.get(resource) ?? []).filter((view) => !view.missing);
  const isUsable = (op: Operation, query?: Slot) =>
    isLooking(op) &&
    knowledge.standings.get(op)?.kind !== 'broken' &&
    knowledge.recipeFor(op).before.length === 0 &&
    op.slots.every(
      (slot) => !slot.required || slot.ref || slot === query || slot.item.enum || slot.given !== undefined,
    );
  const own = knowledge.about(resource);
  const isCallable = (op: Operation) =>
    isFreeReader(op, knowledge.permissions) ||
    plainListOf(resource, own) === op ||
    op.slots.some((slot) => slot.required && slot.ref);
  const lookers = [...seen.map(({ op }) => op), ...own.filter((op) => isPrimary(op, resource))];
  const getter =
    [...lookers, ...own].find(
      (op) => op.target?.ref === resource && isUsable(op) && (lookers.includes(op) || resource.place),
    ) ??
    (resource.place &&
      knowledge.operations.find(
        (op) => isUsable(op) && op.slots.some((slot) => slot.required && slot.ref === resource),
      ));
  const general = () =>
    knowledge.operations.filter((op) => op.role === 'list' && !op.resource && op.slots.length === 0);
  const parents = resource.creators.flatMap(({ slots }) =>
    slots.filter(({ required }) => required).map(({ ref }) => ref),
  );
  const inParents = () =>
    knowledge.operations.filter((op) => op.target && parents.includes(op.target.ref) && op.role === 'read');
  const lister = [plainListOf(resource, own) ?? [], lookers, getter ? [] : [...inParents(), ...general()]]
    .flat()
    .find(
      (op) =>
        isUsable(op) &&
        isCallable(op) &&
        (op.role === 'list' || op.target?.ref !== resource) &&
        !op.slots.some((slot) => slot.required && (slot.ref === resource || slot.ref?.place)),
    );
  const searcher = lookers.find(
    (op) => op.role === 'list' && querySlot(op) && isUsable(op, querySlot(op)) && !resource.place,
  );
  const deleter = knowledge.deleterOf(resource);
  const priors = deleter ? knowledge.recipeFor(deleter).before.filter((op) => op.target?.ref === resource) : [];
  return { getter, lister, searcher, removers: deleter ? [...priors, deleter] : [] };
}

/** What the readers and the deleter have to be told besides the key, such as the project that a task is in. */
function contextSlots(resource: Resource, knowledge: Knowledge): Slot[] {
  const { getter, lister, searcher, removers } = reachOf(resource, knowledge);
  const slots = [getter, lister, searcher, ...removers].flatMap((op) =>
    op ? neededBy(op, knowledge).filter((slot) => isContext(slot, op, resource, knowledge)) : [],
  );
  return uniqueBy(slots, handleKey);
}

function neededBy(op: Operation, knowledge: Knowledge): Slot[] {
  const { set, pins, feeds } = knowledge.recipeFor(op);
  return [...new Set([...set, ...pins.keys(), ...feeds.keys()])];
}

const isContext = (slot: Slot, op: Operation, resource: Resource, knowledge: Knowledge) =>
  slot.ref ? slot.ref !== resource : knowledge.recipeFor(op).feeds.has(slot);

function templateOf(op: Operation, resource: Resource, knowledge: Knowledge, query?: Slot): CallTemplate {
  const { pins } = knowledge.recipeFor(op);
  const limit = op.target ? undefined : limitSlot(op);
  const valueIn = (slot: Slot): Json => {
    const one = (value: Json) => (slot.list ? [value] : value);
    if (slot === query) return '${RUN_ID}';
    if (slot.ref === resource) return one('${ITEM.id}');
    if (slot.given !== undefined && !(slot.ref?.place && knowledge.makerOf(slot.ref))) return slot.given;
    if (isContext(slot, op, resource, knowledge)) return one(`\${ITEM.${handleKey(slot)}}`);
    if (knowledge.isSwitch(slot, op)) return knowledge.settingOf(slot, op);
    return (
      pins.get(slot) ??
      (slot === limit ? widestLimit(slot) : valueFor(slot, { seed: knowledge.seed, serial: 0, use: 'argument' }))
    );
  };
  const parameters = mapStrings(op.fixed, escapeTemplate, escapeTemplate) as JsonObject;
  const needed = neededBy(op, knowledge).filter((slot) => query || slot.required || slot !== querySlot(op));
  for (const slot of new Set([...needed, ...[query ?? [], limit ?? []].flat()]))
    setAt(parameters, slot.path, valueIn(slot));
  return { tool: op.tool.name, parameters };
}
