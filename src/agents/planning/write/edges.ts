import { deepEqual, type Json } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { type Boundary, boundaries } from '../../../schema/boundaries.js';
import { fits } from '../../../schema/sample.js';
import type { CallOptions } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import type { Trial } from '../explore/lab.js';
import { maySet, mentions } from '../explore/repair.js';
import { about, fieldName, slotLabel } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { isControl, isSecret, isState } from '../model/vocabulary.js';
import { EITHER, type Script, SUCCEEDS } from '../script.js';
import { concrete, isFreeText, isLongText, isMarked, templated, valueFor } from '../values.js';
import { holds, querySlot, type View } from '../views.js';
import { concerns } from './concerns.js';
import type { Desk } from './desk.js';
import { NO_NONSENSE } from './happy-paths.js';

/** A valid value at an edge. `owed`: the schema itself promises that it is accepted. */
interface Edge {
  label: string;
  owed: boolean;
  from(usual: Json): Json;
}

const MOST_OPTIONS = 12;
const WAITS = /\b(duration|delay|wait|sleep|timeout|second|ms|millisecond|step|iteration|time)$/;
const ABOUT_BOUNDS =
  /\b(too (short|long|small|large|big|many|few)|length|min\w*|max\w*|between|at (least|most)|must be|unsupported|TypeError)\b/i;
/** Refusals that come from the state of things, and say nothing about the value's being valid. */
const CIRCUMSTANCE =
  /already|exists|conflict|insufficient|not enough|available|balance|stock|transition|cannot (be )?(go|move|change)|permission|not found|no such|out of range|nothing to|division|divide|deprecated|not (yet )?(supported|implemented)/i;

/** The slots whose values the planner is free to vary. */
export function variableSlots(desk: Desk, op: Operation): Slot[] {
  const { set, pins, feeds } = desk.knowledge.recipeFor(op);
  const steers = (slot: Slot) => !isLooking(op) && isControl(slot.words) && !set.has(slot);
  return op.slots.filter(
    (slot) =>
      !feeds.has(slot) &&
      !steers(slot) &&
      !desk.knowledge.isSwitch(slot, op) &&
      (set.has(slot) || pins.has(slot) || maySet(slot, op, desk.knowledge)),
  );
}

/** Each valid extreme is accepted, and what is written reads back. */
export async function edges(desk: Desk, op: Operation): Promise<void> {
  if (op.role === 'delete' || op.role === 'setup') return;
  const { pins } = desk.knowledge.recipeFor(op);
  for (const slot of variableSlots(desk, op)) {
    const unrelated =
      (!isLooking(op) && isControl(slot.words)) ||
      (op.selector !== undefined && !isLooking(op) && !desk.viewOf(op.resource, slot));
    if (
      slot.ref ||
      slot.given !== undefined ||
      (pins.has(slot) && !slot.item.enum) ||
      unrelated ||
      /^(old|find)\b/.test(slot.words.join(' '))
    )
      continue;
    // Each edge of a create leaves a thing, which is worth it only if it can be deleted or read.
    const wasteful = op.role === 'create' && !desk.knowledge.deleterOf(op.resource) && !desk.viewOf(op.resource, slot);
    const own = edgesOf(slot, op, desk.knowledge.seed).filter(({ owed }) => owed || !wasteful);
    if (own.length > 0 && (await desk.worksWith(op, slot)))
      for (const edge of own) await writeEdge(desk, op, slot, edge);
  }
}

function edgesOf(slot: Slot, op: Operation, seed: number): Edge[] {
  const writes = !isLooking(op);
  const usual = valueFor(slot, { seed, serial: 1, use: !writes ? 'argument' : slot.names ? 'label' : 'field' });
  const name = slot.words.join(' ');
  if (slot.names?.place)
    return [
      { label: 'accents and CJK in its name', owed: false, from: (path) => String(path).replace('uat-', 'uat-é日本-') },
    ];
  const ofShape = (outer: boolean): Edge[] => {
    const shape = outer ? slot.shape : slot.item;
    const all = (base: Json) =>
      boundaries(shape, concrete(slot.list && !outer ? ([base].flat()[0] ?? null) : base), slot.name);
    const wrap = (value: Json) => templated(slot.list && !outer ? [value] : value);
    return all(usual)
      .slice(0, MOST_OPTIONS)
      .filter((edge) => isWorthTrying(edge, slot, op, wrap(edge.value), usual))
      .map(({ kind, label, value }) => ({
        label,
        owed:
          kind === 'unicode'
            ? isLongText(slot) || /\b(title|subject|query)$/.test(name)
            : !/^(empty|zero|false|null|alternative)$/.test(kind) && !(kind === 'minItems' && !shape.minItems),
        from(base) {
          const near = /Length|Items|unicode/.test(kind)
            ? (all(base).find((edge) => edge.label === label)?.value ?? value)
            : value;
          // A name may forbid spaces, which is not what this is about.
          return wrap(kind === 'unicode' && !String(base).includes(' ') ? String(near).replaceAll(' ', '-') : near);
        },
      }));
  };
  const more: [string, boolean, (base: Json) => Json][] = [
    [
      'quotes, a backslash and signs',
      isLongText(slot),
      (base) =>
        `${base} It's "quoted", \\ 100% $& ;--${/html|sanit|escap/i.test(about(slot) + op.description) ? '' : ' 1 < 2'}`,
    ],
    [
      'several lines',
      isLongText(slot) && !/\b(summary|value)$/.test(name),
      (base) => `${String(base).trimEnd()}\n\n  An indented line\nThe last line`,
    ],
    [
      '5,000 characters',
      isLongText(slot) && slot.item.maxLength === undefined,
      (base) => `${String(base).trimEnd()} ${'long text '.repeat(500)}end`,
    ],
    [
      'a fraction',
      slot.item.type === 'number' && /\b(price|amount|cost|total|weight|rate|balance|score|value)$/.test(name),
      (base) => Number(base) + 0.25,
    ],
  ];
  const several = (base: Json) =>
    [base]
      .flat()
      .flatMap((item) =>
        isMarked(item) ? [item, item.replace('${RUN_ID}', 'b${RUN_ID}'), item.replace('${RUN_ID}', 'c${RUN_ID}')] : [],
      );
  const besides: Edge[] = [];
  if (writes && slot.list && !slot.names && several(usual).length > 0 && fits(slot.shape, concrete(several(usual))))
    besides.push({ label: 'several items', owed: false, from: several });
  // No text may crash a search, also one that is no regular expression.
  const unbalanced = '${RUN_ID} ([*\\ "\' %';
  if (
    slot === querySlot(op) &&
    !writes &&
    !/reg(ular )?ex|pattern|syntax/i.test(name + about(slot) + op.description) &&
    fits(slot.shape, concrete(unbalanced))
  )
    besides.push({ label: 'brackets and signs', owed: false, from: () => unbalanced });
  const stored = more.filter(
    ([, applies, from]) => writes && applies && !slot.list && !slot.names && fits(slot.shape, concrete(from(usual))),
  );
  return [
    ...ofShape(false),
    ...(slot.list && !slot.names ? ofShape(true) : []),
    ...besides,
    ...stored.map(([label, , from]) => ({ label, owed: false, from })),
  ];
}

function isWorthTrying({ kind }: Boundary, slot: Slot, op: Operation, value: Json, usual: Json): boolean {
  // A key that is not this run's own could be someone else's.
  if (slot.names) return isMarked([value].flat()[0]);
  if (isSecret(slot.words) || (kind === 'maximum' && WAITS.test(slot.words.join(' ')))) return false;
  if (!isLooking(op)) return kind !== 'enum' || !/delet|trash|purge/i.test(String(value));
  if (kind === 'unicode') return slot.required && isFreeText(slot);
  if (kind === 'empty' || kind === 'false' || kind === 'minItems') return slot.required || slot.shape.default === true;
  return !(slot.required && deepEqual(value, usual)) && (kind !== 'zero' || slot.required);
}

async function writeEdge(desk: Desk, op: Operation, slot: Slot, edge: Edge): Promise<void> {
  const options = (script: Script): CallOptions => ({
    alter: [slot, edge.from],
    on: op.role === 'update' ? subjectFor(script, op, slot) : undefined,
  });
  const trial = await desk.probe(op, options);
  if (trial.kind === 'unknown' && trial.withheld) return;
  const fields = {
    name: `accepts ${slotLabel(slot)} as ${edge.label}`,
    mode: 'edge_case' as const,
    concern: `${op.label} accepts ${slot.name}`,
  };
  if (!isOwed(trial, edge, op, slot)) {
    // Another value would be needed too, or the server's state forbids it: there is nothing to tell.
    if (trial.kind === 'refused' && (isExcused(trial.message, op, slot) || edge.label.startsWith('another'))) return;
    desk.test(op, options(desk.script), { ...fields, pass_criteria: [EITHER], warn_criteria: [SUCCEEDS] });
    return;
  }
  const view = op.role === 'create' || op.role === 'update' ? desk.viewOf(op.resource, slot) : undefined;
  const sane = trial.kind === 'works' && isLooking(op) && !op.resource && trial.reply.text.length < 600;
  const chosen = options(desk.script);
  const made = op.role === 'create' && op.resource ? desk.make(op, chosen, fields) : undefined;
  const { draft, call } = made
    ? { draft: made.madeBy, call: made.call }
    : desk.test(op, chosen, { ...fields, pass_criteria: sane ? [SUCCEEDS, NO_NONSENSE] : [SUCCEEDS] });
  const thing = made ?? chosen.on;
  if (!thing || (trial.kind !== 'works' && desk.lab)) return;
  const value = call.values.get(slot) ?? null;
  const hidden =
    view &&
    !view.single &&
    (isState(slot.words) ||
      (slot === thing.call.label?.slot && view.query && op.role === 'update') ||
      (!thing.call.label && (view.query || !view.record)));
  const readable = view && !hidden && thing.madeBy.store && !(made && slot.list && slot.names);
  const look = readable ? readBack(desk, view, thing, { slot, value, draft, op, label: edge.label }) : undefined;
  desk.tidy([thing], look ?? draft);
}

/** A thing whose field has a value to lose, so that writing `false`, `0` or `""` over it shows. */
function subjectFor(script: Script, op: Operation, slot: Slot): Thing | undefined {
  const maker = script.knowledge.makerOf(op.resource);
  if (!maker || !op.resource) return undefined;
  const twin = maker.slots.find((other) => fieldName(other.words, op.resource) === fieldName(slot.words, op.resource));
  const settable = twin?.item.type === 'boolean' && !twin.list && !/archiv|delet|lock|only/i.test(twin.name);
  return script.fresh(op.resource, { values: settable ? [[twin, true]] : [] });
}

function isOwed(trial: Trial, { owed }: Edge, op: Operation, slot: Slot): boolean {
  if (trial.kind === 'works' || trial.kind === 'broken') return true;
  const depends = op.role === 'action' || (op.role === 'update' && isState(slot.words));
  if (!owed || depends) return false;
  if (trial.kind === 'unknown') return !slot.item.enum;
  // What is not stored may have to name something, so only a complaint about the value itself counts.
  const aboutValue =
    !isLooking(op) || trial.internal || mentions(trial.message, slot) || ABOUT_BOUNDS.test(trial.message);
  return aboutValue && !isExcused(trial.message, op, slot);
}

function isExcused(message: string, op: Operation, slot: Slot): boolean {
  return (
    CIRCUMSTANCE.test(message) ||
    op.slots.some(
      (other) => other !== slot && !other.ref && mentions(message, other) && !op.noun.includes(other.words.join(' ')),
    )
  );
}

interface Written {
  op: Operation;
  slot: Slot;
  value: Json;
  draft: Draft;
  label: string;
}

function readBack(desk: Desk, view: View, thing: Thing, { op, slot, value, draft, label }: Written): Draft | undefined {
  const empty = value === '' || value === null || deepEqual(value, []);
  if (
    value === null ||
    (empty &&
      /\b(empty|blank)\b[^.]{0,40}\b(unchanged|ignored|keeps?|default|as (it|they) (is|are))/i.test(
        `${about(slot)} ${op.description}`,
      ))
  )
    return undefined;
  const exact = holds(view, thing, slot, value);
  const subject =
    exact && / equals /.test(exact) && !exact.startsWith('Output')
      ? exact.slice(0, exact.indexOf(' equals '))
      : undefined;
  const old = [...thing.call.values].find(
    ([own]) => own !== slot && fieldName(own.words, thing.resource) === fieldName(slot.words, thing.resource),
  )?.[1];
  // Many serialisers leave out a field that is empty, zero or false, and many stores keep "" as null.
  const omitted =
    subject &&
    (empty || value === 0 || value === false) &&
    [exact, `${subject} does not exist`, ...(empty ? [`${subject} is null`] : [])].join(' or ');
  const cleared = empty && view.single && isMarked(old) ? `Output does not contain ${stringifyJson(old)}` : undefined;
  // A list may show only the start of a long text.
  const excerpt = !view.single && typeof value === 'string' && (value.length > 80 || value.includes('\n'));
  const reflowed = typeof value === 'string' && value.includes('\n') && exact?.startsWith('Output contains');
  const criterion = omitted || exact || cleared;
  const fields = {
    name: `${view.op.label} shows ${slot.name} as ${label}, after ${op.label}`,
    mode: 'edge_case' as const,
    needs: [draft],
    concern: op.role === 'update' ? concerns.saving(op) : concerns.keeping(thing.resource, slot),
  };
  if (criterion && (excerpt || reflowed || (empty && op.selector && op.role === 'create')))
    return desk.look(view, thing, [], { ...fields, warn_criteria: [criterion] });
  return desk.look(view, thing, [criterion], fields);
}
