import { asText, stringifyJson } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import type { Thing } from '../drafts.js';
import { tryCall } from '../explore/discover.js';
import { readSighting } from '../explore/sightings.js';
import { blankView } from '../explore/views.js';
import { fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isPrimary } from '../model/types.js';
import { isControl, isSecret } from '../model/vocabulary.js';
import { a, SUCCEEDS } from '../script.js';
import { isMarked } from '../values.js';
import { holds, holdsAll, shows, type View } from '../views.js';
import { concerns } from './concerns.js';
import type { Desk } from './desk.js';

/** What was written reads back: every field, in every view. */
export async function readBacks(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  if (op.role !== 'create' || !resource) return;
  const echo = await echoOf(desk, op);
  const thing = desk.make(op, { full: true }, { name: `makes ${a(resource.name)} with every field` });
  const views = (desk.knowledge.views.get(resource) ?? []).filter(
    (view) => !view.crowded && (thing.madeBy.store || !view.single),
  );
  const fields = [...thing.call.values].filter(([slot]) => !slot.names);
  // With a reader, the reply's own copy is not checked here: a failure would hide the read-backs that build on it.
  if (echo && views.length === 0)
    thing.madeBy.pass_criteria.push(...fields.flatMap(([slot, value]) => holds(echo, thing, slot, value) ?? []));
  let last = thing.madeBy;
  for (const view of views) {
    const name = `${view.op.label} shows the new ${resource.name} as it was written`;
    last =
      desk.look(view, thing, [...shows(view, thing), ...holdsAll(view, thing)], {
        name,
        concern: concerns.showing(view.op),
      }) ?? last;
    for (const [slot, value] of fields.filter(([slot]) => view.wrong.has(fieldName(slot.words, resource)))) {
      const criterion = holds(view, thing, slot, value);
      desk.look(view, thing, [criterion], {
        name: `${view.op.label} shows the ${slot.name} that ${op.label} was given`,
        concern: concerns.keeping(resource, slot),
      });
    }
  }
  for (const [slot] of fields) lostField(desk, thing, slot, echo);
  desk.tidy([thing], last);
}

/** The reply of a create, as a view of what it made. */
async function echoOf({ lab }: Desk, op: Operation): Promise<View | undefined> {
  if (!lab || !op.slots.some((slot) => !slot.ref)) return undefined;
  const { trial, thing } = await tryCall(op, lab, { full: true });
  const view = blankView(op, true);
  if (
    trial.kind !== 'works' ||
    !thing ||
    !readSighting(view, thing, trial.reply, lab, false) ||
    view.record?.includes('@')
  )
    return undefined;
  return view.record ? view : undefined;
}

/** A field that no view shows was dropped, if the server treats it as data anywhere else. Otherwise that is a doubt. */
function lostField(desk: Desk, thing: Thing, slot: Slot, echo: View | undefined): void {
  const { resource, call } = thing;
  const name = fieldName(slot.words, resource);
  const views = desk.knowledge.views.get(resource) ?? [];
  const getter = desk
    .views(resource)
    .find((view) => view.single && isPrimary(view.op, resource) && view.fields.size > 0);
  const nested = slot.path.length > (call.label?.slot.path.length ?? 1);
  const plain = !slot.ref && !nested && !call.op.selector && !isSecret(slot.words) && !isControl(slot.words);
  if (
    !desk.lab ||
    !getter ||
    !plain ||
    views.some((view) => view.fields.has(name)) ||
    call.op !== desk.knowledge.makerOf(resource)
  )
    return;
  const value = call.values.get(slot) ?? null;
  const [text] = [value].flat();
  const path = getter.record && !getter.record.includes('@') && formatPath(getter.record, [slot.name]);
  const criterion = isMarked(text)
    ? `Output mentions ${stringifyJson(text.split('\n')[0])}`
    : path && `${path} equals ${stringifyJson(value)}`;
  if (!criterion) return;
  const isData =
    echo?.fields.has(name) ||
    asText(getter.op.tool.outputSchema ?? null).includes(`"${slot.name}"`) ||
    (getter.record !== undefined &&
      desk.knowledge
        .about(resource)
        .some((op) => op.role === 'update' && op.slots.some((other) => fieldName(other.words, resource) === name)));
  const test = {
    name: `${getter.op.label} shows the ${slot.name} that ${call.op.label} was given`,
    concern: concerns.keeping(resource, slot),
  };
  desk.look(
    getter,
    thing,
    isData ? [criterion] : [],
    isData ? test : { ...test, pass_criteria: [SUCCEEDS], warn_criteria: [criterion] },
  );
}

/** Nothing that the other tests did has touched the things that they were not about. */
export function bystanders(desk: Desk, resource: Resource): void {
  const view = desk.views(resource).find(({ single, query }) => single || query);
  const changes = desk.knowledge
    .about(resource)
    .some((op) => op.target && op.role !== 'read' && desk.knowledge.works(op));
  if (!view || !changes || !desk.knowledge.makerOf(resource)) return;
  const thing = desk.script.thingFor(resource, 'seed', 0);
  const name = `The seeded ${resource.name} is as it was, after all the changes to others`;
  desk.look(view, thing, [...shows(view, thing), ...holdsAll(view, thing)], {
    name,
    concern: concerns.sparing(resource),
  });
}
