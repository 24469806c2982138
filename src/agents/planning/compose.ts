import { type Json, type JsonObject, mapStrings, textsIn } from '../../core/json.js';
import { best } from '../../core/lists.js';
import { escapeTemplate } from '../../core/template.js';
import { fits } from '../../schema/sample.js';
import { ancestorsOf, type Call, type Draft, type Thing } from './drafts.js';
import { type Feed, type Knowledge, keyOf } from './knowledge.js';
import { needsConversion } from './ledger.js';
import { isFreeReader } from './model/permissions.js';
import { about, fieldName, formatOf, isNumeric, isPathLike, setAt } from './model/slots.js';
import { isLooking, type Operation, type Resource, type Slot } from './model/types.js';
import { concrete, isFreeText, isLongText, isMarked, otherValue, tokenOf, valueFor } from './values.js';
import { querySlot } from './views.js';

/** How a call differs from its operation's recipe. */
export interface CallOptions {
  /** The thing that it is about, or one that belongs to the thing that it is about. */
  on?: Thing;
  /** A create makes its thing where this one is. */
  beside?: Thing;
  /** Also set every optional slot that is known to work. */
  full?: boolean;
  /** Optional slots to set, to the usual kind of value. */
  add?: readonly Slot[];
  values?: Iterable<readonly [Slot, Json]>;
  /** Sets one slot to something made from its usual value. */
  alter?: readonly [Slot, (usual: Json) => Json];
  omit?: Slot;
  /** Make new parents too, since the call may change them. */
  apart?: boolean;
}

/**
 * What a thing is wanted for. Tests share a `seed` to read, a `host` to make things under and a `folder` for files.
 * A `new` thing is one test's own, and one that is `apart` has its own parents too.
 */
export type Use = 'seed' | 'host' | 'folder' | 'new' | 'apart';

/** What composing a call needs from the script that it will be part of. */
export interface Supplier {
  readonly knowledge: Knowledge;
  nextSerial(): number;
  /** A thing to name in a slot. `index` tells several of one kind apart. */
  thingFor(resource: Resource, use: Use, index: number, under?: Thing): Thing;
  fed(feed: Feed, on: Thing | undefined): { value: string; draft: Draft };
  /** Where a new file goes, or a listing starts. */
  folderFor(resource: Resource | undefined): { path: string; thing?: Thing; draft?: Draft };
}

/** Chooses every argument of a call, and has the things that it names made first. */
export function compose(op: Operation, options: CallOptions, supplier: Supplier): Call {
  const { knowledge } = supplier;
  const recipe = knowledge.recipeFor(op);
  const overrides = new Map(options.values);
  const extras = options.full ? (knowledge.extras.get(op) ?? []) : [];
  const [altered, alter] = options.alter ?? [];
  const added = [...(options.add ?? []), ...(altered ? [altered] : [])];
  const chosen = new Set([
    ...recipe.set,
    ...recipe.pins.keys(),
    ...recipe.feeds.keys(),
    ...extras,
    ...added,
    ...overrides.keys(),
  ]);
  const slots = op.slots.filter(
    (slot) =>
      slot.required ||
      chosen.has(slot) ||
      (slot.requiredInParent && [...chosen].some((other) => isInside(other, slot.path.slice(0, -1)))),
  );
  const call: Call = {
    op,
    parameters: mapStrings(op.fixed, escapeTemplate, escapeTemplate) as JsonObject,
    values: new Map(),
    things: new Map(),
    needs: op.role === 'delete' && options.beside ? [options.beside.madeBy] : [],
  };
  const serial = supplier.nextSerial();
  const labelSlot =
    op.role === 'create'
      ? labelSlotOf(
          op,
          slots.filter((slot) => !(slot.names && knowledge.keyCases.has(slot.names))),
        )
      : slots.find((slot) => slot.names);

  const one = (slot: Slot, value: Json) => (slot.list ? [value] : value);
  const use = (slot: Slot, thing: Thing) => {
    call.things.set(slot, thing);
    call.needs.push(thing.madeBy);
    return one(slot, referenceTo(thing, slot, knowledge));
  };

  function reference(slot: Slot, resource: Resource): Json | undefined {
    // A delete that asks for the key twice wants it confirmed.
    const target = op.role === 'delete' && slot.required && op.target?.ref === resource && call.things.get(op.target);
    if (target) return use(slot, target);
    const demanding = op.role === 'create' && op.resource !== undefined && knowledge.demanding.has(op.resource);
    const anchor = options.on ?? (demanding ? undefined : options.beside) ?? (op.target && call.things.get(op.target));
    const taken = [...call.things.values()];
    const kin =
      anchor &&
      relative(anchor, slot, {
        self: anchor !== options.beside && !(op.role === 'list' && resource === anchor.resource),
        taken,
      });
    if (kin) return 'resource' in kin ? use(slot, kin) : one(slot, kin.value);
    const makeable = knowledge.makerOf(resource) !== undefined;
    // A value that the user gave names their own thing. Ours is safer to change, so it goes first as a target.
    if (slot.given !== undefined && !(makeable && (slot === op.target || resource.place))) return undefined;
    if (makeable && !recipe.feeds.has(slot)) {
      const under = taken.find(
        (thing) => thing.resource !== resource && resource.creators[0]?.slots.some(({ ref }) => ref === thing.resource),
      );
      const index = taken.filter((thing) => thing.resource === resource).length;
      return use(
        slot,
        supplier.thingFor(
          resource,
          demanding && !options.apart ? 'new' : useOf(op, slot, slots, options, recipe.before.length > 0),
          index,
          under,
        ),
      );
    }
    if (resource.place !== 'directory' || recipe.feeds.has(slot) || !isLooking(op)) return undefined;
    const { path, draft } = supplier.folderFor(undefined);
    if (draft) call.needs.push(draft);
    return one(slot, path || '.');
  }

  function newPath(slot: Slot, resource: Resource | undefined): Json {
    // A tool that is told apart where to write only reads the file that the user gave.
    if (slot.given !== undefined && !isOutput(slot) && op.slots.some(isOutput)) return one(slot, slot.given);
    if ('exactly' in knowledge.root && op.role === 'create' && resource?.place === 'directory')
      return knowledge.root.exactly;
    const { path, thing, draft } = supplier.folderFor(resource);
    if (draft) call.needs.push(draft);
    call.container = thing;
    const ending = /\.(md|json|ya?ml|csv|html)\b/.exec(`${slot.item.pattern ?? ''} ${about(slot)}`)?.[0] ?? '.txt';
    const stem = `uat-${tokenOf(serial)}`;
    const allowed = (base: string) => ['', '/'].some((lead) => fits(slot.item, concrete(lead + base)));
    const name = resource?.place === 'directory' || (!allowed(stem + ending) && allowed(stem)) ? stem : stem + ending;
    if (slot === labelSlot) call.label = { text: name, slot };
    return one(slot, path === '' ? name : `${path.replace(/\/$/, '')}/${name}`);
  }

  /** `get_user_by_email` and `notes_with_tag` ask for a value that one of our things has. */
  function soughtValue(slot: Slot): Json | undefined {
    const { resource } = op;
    const isTwin = (own: Slot) => !own.ref && fieldName(own.words, resource) === fieldName(slot.words, resource);
    if (!resource || slot.item.enum || !knowledge.makerOf(resource)?.slots.some(isTwin)) return undefined;
    const thing = options.on?.resource === resource ? options.on : supplier.thingFor(resource, 'seed', 0);
    const [value] = [[...thing.call.values].find(([own]) => isTwin(own))?.[1]].flat();
    if (value === undefined) return undefined;
    call.needs.push(thing.madeBy);
    return one(slot, value);
  }

  function choose(slot: Slot): Json {
    const pinned = recipe.pins.get(slot);
    if (pinned !== undefined) return pinned;
    if (slot.requiredInParent && knowledge.isSwitch(slot, op)) return knowledge.settingOf(slot, op);
    const named = slot.ref && reference(slot, slot.ref);
    if (named !== undefined) return named;
    const feed = recipe.feeds.get(slot);
    if (feed) {
      const { value, draft } = supplier.fed(feed, options.on ?? [...call.things.values()][0]);
      call.needs.push(draft);
      return one(slot, value);
    }
    if (slot.names?.place) return newPath(slot, slot.names);
    if (slot.given !== undefined && !slot.names)
      return slot.list && !Array.isArray(slot.given) ? [slot.given] : slot.given;
    // A path that is not ours is never made up: it could be anyone's file.
    if (slot.ref?.place) return newPath(slot, slot.ref);
    const sought = isLooking(op) && slot.required && !added.includes(slot) ? soughtValue(slot) : undefined;
    if (sought !== undefined) return sought;
    const subject = op.target && call.things.get(op.target);
    const current = subject && op.role !== 'create' ? currentValue(subject, slot, op) : undefined;
    if (current !== undefined && !added.includes(slot)) return current;
    const isContent = op.resource?.place === 'file' && isLongText(slot) && op.role === 'create';
    const kind =
      slot === labelSlot ||
      slot.ref ||
      slot.names ||
      (isLooking(op) && !isFreeReader(op, knowledge.permissions) && slot === querySlot(op))
        ? 'label'
        : isLooking(op)
          ? 'argument'
          : isContent
            ? 'content'
            : 'field';
    const wanted = { seed: knowledge.seed, serial, use: kind } as const;
    return (current === undefined ? undefined : otherValue(slot, current, wanted)) ?? valueFor(slot, wanted);
  }

  // The target comes first, since the other references follow from it, and then the rest of them.
  const rank = (slot: Slot) => (slot === op.target ? 0 : slot.ref && !recipe.feeds.has(slot) ? 1 : 2);
  for (const slot of slots.toSorted((a, b) => rank(a) - rank(b))) {
    if (slot === options.omit) continue;
    const usual = overrides.has(slot) ? (overrides.get(slot) ?? null) : choose(slot);
    call.values.set(slot, slot === altered && alter ? alter(usual) : usual);
  }
  // A create that is to be refused for its label still has to carry the marker.
  const isBare = op.role === 'create' && call.things.size === 0 && !textsIn([...call.values.values()]).some(isMarked);
  const spare =
    isBare &&
    knowledge.extras
      .get(op)
      ?.find((slot) => isFreeText(slot) && !slot.ref && !slots.includes(slot) && slot.path.length === 1);
  if (spare) call.values.set(spare, choose(spare));
  for (const slot of spare ? [...slots, spare] : slots) {
    const value = call.values.get(slot);
    if (value !== undefined)
      setAt(
        call.parameters,
        slot.path.map((key) => (typeof key === 'string' ? escapeTemplate(key) : key)),
        value,
      );
  }
  call.container ??= options.beside?.call.container;
  const text = labelSlot && [call.values.get(labelSlot)].flat()[0];
  if (labelSlot && isMarked(text))
    call.label ??= { text: labelSlot.names?.place ? (text.split('/').at(-1) ?? text) : text, slot: labelSlot };
  return call;
}

const isOutput = (slot: Slot) => isPathLike(slot) && /^(out|output)$/.test(slot.words[0] ?? '');

/** `${NOTE_1}`, in the type that the slot takes. */
export function referenceTo(thing: Thing, slot: Slot | undefined, knowledge: Knowledge): string {
  const id = knowledge.ids.get(thing.call.op);
  return `\${${thing.variable}${id && slot && needsConversion(slot, id) ? '_ARG' : ''}}`;
}

const isInside = (slot: Slot, path: Slot['path']) => path.every((key, i) => slot.path[i] === key);

/** What a slot means, seen from a thing: the thing, something that it belongs to, or a value that it was made with. */
function relative(
  thing: Thing,
  slot: Slot,
  { self, taken }: { self: boolean; taken: Thing[] },
): Thing | { value: Json } | undefined {
  if (self && thing.resource === slot.ref && !taken.includes(thing)) return thing;
  for (const member of [thing, ...ancestorsOf(thing)]) {
    const alike = [...member.call.values.keys()].filter(
      (own) => own.ref === slot.ref && !taken.includes(member.call.things.get(own) as Thing),
    );
    const own = alike.find(({ name }) => name === slot.name) ?? alike[0];
    if (own) return member.call.things.get(own) ?? { value: [member.call.values.get(own) ?? null].flat()[0] ?? null };
    // A folder of the thing's own kind only keeps it tidy, as one repository keeps the others.
    if (member.call.container?.resource === slot.ref && (member.resource !== slot.ref || member === thing))
      return member.call.container;
  }
  return undefined;
}

/** Tests share a thing only when none of them can spoil it for the others. */
function useOf(op: Operation, slot: Slot, slots: Slot[], { apart }: CallOptions, prepared: boolean): Use {
  if (isLooking(op)) return prepared || apart ? 'apart' : slot === op.target ? 'seed' : 'host';
  if (apart || op.role === 'action') return 'apart';
  if (op.role !== 'create') return 'new';
  // An order uses up its product's stock, and a link between two things can be made only once.
  const consumes = slots.some(
    (other) => other.required && !other.ref && (isNumeric(other) || /date/.test(formatOf(other) ?? '')),
  );
  return consumes || !labelSlotOf(op, slots) ? 'new' : 'host';
}

function labelSlotOf(op: Operation, slots: Slot[]): Slot | undefined {
  const texts = slots.filter((slot) => isFreeText(slot) && !slot.ref && slot.given === undefined);
  const isName = (slot: Slot) =>
    /^(title|name|subject|label|summary|headline)$/.test(fieldName(slot.words, op.resource));
  const roomy = (slot: Slot) => !slot.item.pattern && (slot.item.maxLength ?? 99) >= 12;
  const key = slots.find((slot) => slot === keyOf(op));
  const score = (slot: Slot) =>
    roomy(slot)
      ? 8 + Number(slot.required) * 4 + Number(isName(slot)) * 2 + Number(!slot.list) - slot.path.length * 1.5
      : 0;
  return key &&
    (key.names?.place ||
      (isFreeText(key) &&
        (key.item.maxLength ?? 99) >= 12 &&
        !/A-Z\]|\\d\{/.test(key.item.pattern?.replace(/a-z[^\]]*\]/g, '') ?? '')))
    ? key
    : best(texts, score);
}

/** What a thing has now in the field that a slot stands for. `oldText` stands for a part of its content. */
export function currentValue(thing: Thing, slot: Slot, op: Operation): Json | undefined {
  const fields = [...thing.call.values].filter(([own]) => !own.ref && !own.names);
  if (/^(old|find|search)\b/.test(slot.words.join(' '))) {
    const texts = fields.filter(([, value]) => isMarked(value));
    const [, text] = texts.find(([own]) => isLongText(own)) ?? texts[0] ?? [];
    return typeof text === 'string' ? text.split('\n')[0] : undefined;
  }
  if (op.role !== 'update' && op.role !== 'delete') return undefined;
  const name = fieldName(slot.words, thing.resource);
  return fields.find(([own]) => own.list === slot.list && fieldName(own.words, thing.resource) === name)?.[1];
}
