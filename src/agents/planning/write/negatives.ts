import type { Json } from '../../../core/json.js';
import type { ExecutionMode } from '../../../plan/types.js';
import { violations } from '../../../schema/violations.js';
import type { CallOptions } from '../compose.js';
import type { Call, Draft, Thing } from '../drafts.js';
import { isInferred } from '../explore/undeclared.js';
import { about, formatOf, isNumeric, isText, slotLabel } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { EITHER, type TestFields } from '../script.js';
import { concrete, daysFrom, isMarked, templated, valueFor } from '../values.js';
import { hides, holdsAll, shows } from '../views.js';
import type { Desk } from './desk.js';
import { variableSlots } from './edges.js';
import { NO_NONSENSE } from './happy-paths.js';

export const REFUSED = ['Returns error response', 'Error is flagged'];
/** For what is debatable: either outcome passes, and acceptance is a warning. */
export const DOUBTFUL = { pass_criteria: [EITHER], warn_criteria: ['Returns error response'] };

/** A working call with exactly one thing wrong. */
interface Breach {
  slot: Slot;
  name: string;
  options: CallOptions;
  fields: TestFields & { execution_mode: ExecutionMode };
}

/** Each declared constraint is enforced, and a write that was refused has changed nothing. */
export async function negatives(desk: Desk, op: Operation): Promise<void> {
  if (isInferred(op.tool)) return;
  const breaches: Breach[] = [];
  for (const slot of variableSlots(desk, op).concat([...desk.knowledge.recipeFor(op).feeds.keys()])) {
    const own = [
      ...missing(op, slot),
      ...invalid(desk, op, slot),
      ...nonsense(desk, op, slot),
      ...outOfOrder(op, slot),
    ];
    if (own.length === 0 || !(await desk.worksWith(op, slot))) continue;
    // One leniency of each kind says all that there is to say.
    const kind = ({ name, fields }: Breach) =>
      fields.warn_criteria && fields.execution_mode === 'full' ? (name.split(': ')[1] ?? name) : name;
    breaches.push(
      ...own.filter((breach) =>
        desk.isFirst(op, `${op.selector && /^(create|update)$/.test(op.role) ? op.label : ''} ${kind(breach)}`),
      ),
    );
  }
  // One wrong type a tool is enough for the standard mode: servers check types in one place.
  const typed = breaches.filter(
    ({ fields }) => fields.concern?.endsWith('checks types') && fields.execution_mode === 'standard',
  );
  for (const { fields } of typed.filter((breach) => breach !== (typed.find(({ slot }) => !slot.ref) ?? typed[0])))
    fields.execution_mode = 'full';

  const change = op.role === 'update' ? await validChange(desk, op) : undefined;
  for (const mode of ['standard', 'full'] as const) {
    const batch = breaches.filter(({ fields }) => fields.execution_mode === mode);
    if (!desk.wants(mode) || batch.length === 0) continue;
    const firm = batch.filter(({ fields }) => !fields.warn_criteria);
    const subject =
      op.role === 'update' && op.resource && firm.length > 0 && desk.knowledge.makerOf(op.resource)
        ? desk.script.fresh(op.resource)
        : undefined;
    const concern = `${op.label} refuses bad input`;
    const tests = batch.map((breach) => {
      const on = firm.includes(breach) ? subject : undefined;
      // A valid change beside the wrong value shows a write that stops half-way.
      const add = on && change && change !== breach.slot ? [change] : [];
      return {
        firm: firm.includes(breach),
        ...desk.test(
          op,
          { ...breach.options, on, add },
          { mode: 'negative', name: breach.name, pass_criteria: REFUSED, ...breach.fields },
        ),
      };
    });
    unchanged(
      desk,
      op,
      tests.filter((test) => test.firm && !test.draft.withheld),
      subject,
      { execution_mode: mode, concern },
    );
  }
}

function missing(op: Operation, slot: Slot): Breach[] {
  // Without its target, a careless write could apply to everything.
  if (!slot.required || (!isLooking(op) && op.role !== 'create' && slot.ref)) return [];
  const fields = {
    execution_mode: 'standard' as const,
    concern: `${op.label} checks required fields`,
    ...(slot.shape.default !== undefined && DOUBTFUL),
  };
  return [{ slot, name: `refuses a call without ${slotLabel(slot)}`, options: { omit: slot }, fields }];
}

function invalid(desk: Desk, op: Operation, slot: Slot): Breach[] {
  const usual = valueFor(slot, { seed: desk.knowledge.seed, serial: 1, use: isLooking(op) ? 'argument' : 'label' });
  const identifies = slot.ref !== undefined || slot.names !== undefined || desk.knowledge.recipeFor(op).feeds.has(slot);
  return (slot.list ? [true, false] : [true]).flatMap((outer) => {
    const shape = outer ? slot.shape : slot.item;
    const all = (base: Json) => violations(shape, concrete(outer ? base : ([base].flat()[0] ?? null)), slot.name);
    const wrap = (value: Json) => templated(outer ? value : [value]);
    return all(usual).flatMap(({ keyword, label, value, lenient }): Breach[] => {
      // `true` or 1.5 could be taken for the id 1, and a short key for someone else's.
      const harmless =
        desk.knowledge.permissions.disposable || (slot.names && !slot.names.place && isMarked(templated(value)));
      if (identifies && !isLooking(op) && !harmless) return [];
      const from = (base: Json) =>
        wrap(
          isMarked(templated(value)) && !slot.ref
            ? (all(base).find((other) => other.label === label)?.value ?? value)
            : value,
        );
      const execution_mode = lenient || (!outer && keyword === 'type') ? 'full' : 'standard';
      const concern =
        keyword === 'type' && !label.includes('fraction')
          ? `${op.label} checks types`
          : `${op.label} checks ${slot.name}`;
      const options =
        identifies && !slot.names ? { values: [[slot, from(null)] as const] } : { alter: [slot, from] as const };
      return [
        {
          slot,
          name: `refuses ${slotLabel(slot)}: ${label}`,
          options,
          fields: { execution_mode, concern, ...(lenient && DOUBTFUL) },
        },
      ];
    });
  });
}

/** An end before its start, and a revision that is not the current one, where a description rules them out. */
function outOfOrder(op: Operation, slot: Slot): Breach[] {
  const said = `${op.description} ${about(slot)}`;
  const fields = { execution_mode: 'standard' as const, concern: `${op.label} checks ${slot.name}` };
  if (
    op.role === 'update' &&
    isNumeric(slot) &&
    /\b(revision|version|rev)$/.test(slot.words.join(' ')) &&
    /\b(fails?|conflict|must (be|match)|rejected|refused)\b/i.test(said) &&
    (slot.required || slot.words.length > 1)
  ) {
    return [
      { slot, name: `refuses a ${slot.name} that is not the current one`, options: { values: [[slot, 9999]] }, fields },
    ];
  }
  const isDate = (each: Slot) => /^date/.test(formatOf(each) ?? '');
  const start = op.slots.find(
    (other) => other.required && isDate(other) && /\b(start|begin|from)/.test(other.words.join(' ')),
  );
  if (!start || isLooking(op) || !isDate(slot) || !/\b(end|until|to)\b/.test(slot.words.join(' '))) return [];
  const earlier = (end: Json) => (/^\d{4}-/.test(String(end)) ? daysFrom(String(end), -30) : end);
  const stated = /\b(after|before|later|earlier)\b/i.test(`${said} ${about(start)}`);
  return [
    {
      slot,
      name: `refuses ${slotLabel(slot)}: before ${start.name}`,
      options: { alter: [slot, earlier] },
      fields: { ...fields, ...(!stated && DOUBTFUL) },
    },
  ];
}

/** What only a name or a description asks for is no firm contract, but an answer full of `NaN` is never right. */
function nonsense(desk: Desk, op: Operation, slot: Slot): Breach[] {
  if (slot.ref || slot.names || slot.list || slot.item.format || slot.item.pattern) return [];
  const format = isText(slot) ? (formatOf(slot) ?? '') : '';
  const usual = String(valueFor(slot, { seed: desk.knowledge.seed, serial: 1, use: 'argument' }));
  const [, low, high] =
    slot.shape.maximum === undefined && slot.item.type !== 'string'
      ? (/(?:between|from|\() ?(\d+) ?(?:and|to|-|–) ?(\d+)/.exec(about(slot)) ?? [])
      : [];
  const values: [string, Json | false][] = [
    [`text that is no ${format}`, /^(date|date-time|time|timezone|email|duration)$/.test(format) && 'banana'],
    [
      'text that means nothing',
      isText(slot) &&
        !format &&
        !op.resource &&
        isLooking(op) &&
        desk.knowledge.recipeFor(op).pins.has(slot) &&
        'banana',
    ],
    [
      'an impossible date',
      /^\d{4}-\d\d-\d\d/.test(usual) && format.startsWith('date') && `2023-02-30${usual.slice(10)}`,
    ],
    [`more than its description allows (${low} to ${high})`, high !== undefined && Number(high) + 1],
  ];
  const fields = {
    execution_mode: 'standard' as const,
    concern: `${op.label} checks ${slot.name}`,
    ...DOUBTFUL,
    pass_criteria: [`Returns error response or ${NO_NONSENSE}`],
    severity: 'high' as const,
  };
  return values.flatMap(([label, value]) =>
    value === false
      ? []
      : [
          {
            slot,
            name: `refuses ${slotLabel(slot)}: ${label}`,
            options: { values: [[slot, value] as const] },
            fields: { ...fields },
          },
        ],
  );
}

/** A text field that an update can change and a view then shows. */
export async function validChange(desk: Desk, op: Operation, except?: Slot): Promise<Slot | undefined> {
  const slot = variableSlots(desk, op).find(
    (candidate) =>
      candidate !== except &&
      !candidate.ref &&
      !candidate.names &&
      isText(candidate) &&
      desk.viewOf(op.resource, candidate),
  );
  return slot && (await desk.worksWith(op, slot)) ? slot : undefined;
}

/** These checks need the refusals, so bad input that was accepted stays one failure. */
function unchanged(
  desk: Desk,
  op: Operation,
  refused: { draft: Draft; call: Call }[],
  subject: Thing | undefined,
  fields: TestFields,
): void {
  const needs = refused.map(({ draft }) => draft);
  const views = desk.views(op.resource);
  if (subject && views[0]) {
    const name = `The calls that ${op.label} refused have changed nothing`;
    desk.tidy(
      [subject],
      desk.look(views[0], subject, [...shows(views[0], subject), ...holdsAll(views[0], subject)], {
        ...fields,
        name,
        needs,
        mode: 'edge_case',
      }),
    );
  }
  const list = desk.listOf(op.resource);
  if (op.role !== 'create' || !op.resource || !list || !desk.knowledge.makerOf(op.resource)) return;
  const seed = desk.script.thingFor(op.resource, 'seed', 0);
  const ghosts = refused
    .filter(({ call }) => call.label)
    .map(({ call }) => hides({ ...list, record: undefined }, { ...seed, call }, false));
  desk.look(list, seed, ghosts, {
    ...fields,
    name: `The calls that ${op.label} refused have made nothing`,
    needs,
    mode: 'edge_case',
  });
}
