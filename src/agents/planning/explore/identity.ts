import type { Json } from '../../../core/json.js';
import { asText, parseJson } from '../../../core/json-text.js';
import type { Reply } from '../../../mcp/reply.js';
import type { Thing } from '../drafts.js';
import type { IdSource } from '../knowledge.js';
import { type Knowledge, keyOf } from '../knowledge.js';
import { listName, parameterSource } from '../ledger.js';
import { about, isNumeric, isText } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isMarked } from '../values.js';
import type { Attempt } from './discover.js';
import { idCandidates } from './ids.js';
import type { Lab } from './lab.js';

/** Learns what a new thing is called from now on: the key that we chose, perhaps rewritten, or an id in the reply. */
export async function learnIdentity(thing: Thing, reply: Reply, lab: Lab): Promise<void> {
  const { knowledge } = lab;
  const { op } = thing.call;
  const key = keyOf(op);
  if (key?.names?.place || (key && (await keyHolds(thing, key, reply, lab)))) return rewire(thing, lab);
  // What looked like the key is not one. Another of the thing's texts may be, or the server makes its own.
  const other = key && (await workingKey(thing, key, lab));
  if (other) await lab.made(thing, lab.filled(thing.call.values.get(other) ?? null));
  else await learnId(thing, reply, lab);
  if (key && (other || knowledge.ids.has(op))) {
    lab.disown(thing);
    replaceKey(op, key, other, knowledge);
  }
  rewire(thing, lab);
}

async function workingKey(thing: Thing, key: Slot, lab: Lab): Promise<Slot | undefined> {
  const [getter] = gettersIn(lab.knowledge).filter((op) => op.target?.ref === thing.resource);
  for (const [slot, value] of getter ? thing.call.values : []) {
    if (!getter || slot === key || slot.ref || !isText(slot) || slot.list || !slot.required) continue;
    if ((await answerOf(getter, lab.filled(value), thing, lab)).includes(lab.runId)) return slot;
  }
  return undefined;
}

function replaceKey(op: Operation, key: Slot, successor: Slot | undefined, knowledge: Knowledge): void {
  const resource = key.names;
  key.names = undefined;
  if (successor) successor.names = resource;
  // An optional one may belong to another action of the same tool.
  if (!key.required) op.slots = op.slots.filter((slot) => slot !== key);
  const recipe = knowledge.recipeFor(op);
  knowledge.recipes.set(op, { ...recipe, set: new Set([...recipe.set].filter((slot) => op.slots.includes(slot))) });
  for (const other of knowledge.about(resource)) {
    for (const slot of other.slots)
      if (slot !== other.target && slot.name === key.name && slot.ref === resource) slot.ref = undefined;
  }
  knowledge.reindex();
}

function rewire(thing: Thing, lab: Lab): void {
  lab.script.wire(thing);
  lab.reread(thing.madeBy);
}

/** Whether the chosen key names the thing. It also notes a server that keeps its keys in one letter case. */
async function keyHolds(thing: Thing, key: Slot, reply: Reply, lab: Lab): Promise<boolean> {
  const sent = asText(lab.variables.get(thing.variable) ?? '');
  const [getter] = gettersIn(lab.knowledge).filter((op) => op.target?.ref === thing.resource);
  const trial = getter && (await lab.run(lab.script.test(getter, { on: thing }).draft));
  const said = `${reply.text}\n${trial?.kind === 'works' ? trial.reply.text : ''}`;
  for (const [keyCase, spelling] of [
    ['upper', sent.toUpperCase()],
    ['lower', sent.toLowerCase()],
  ] as const) {
    const stated = new RegExp(`(stored|kept|normali[sz]ed|converted)[^.]{0,12}${keyCase}`, 'i').test(about(key));
    if (spelling !== sent && (stated || said.includes(spelling))) lab.knowledge.keyCases.set(thing.resource, keyCase);
  }
  // A getter that asks for the key by its very name and then cannot find it has a bug.
  return trial?.kind !== 'refused' || (key.required && getter?.target?.name === key.name);
}

const gettersIn = ({ operations }: Knowledge) =>
  operations.filter((op) => op.role === 'read' && op.target && op.slots.every((slot) => !slot.required || slot.ref));

/** Takes the first candidate that the guard can prove to be the key of the new thing. */
async function learnId(thing: Thing, reply: Reply, lab: Lab): Promise<void> {
  const { knowledge } = lab;
  const { resource, call } = thing;
  const [slot, text] =
    call.label && (!call.label.slot.names || call.label.slot.required)
      ? [call.label.slot, call.label.text]
      : ([...call.values].find(([own, value]) => !own.names && !own.ref && isMarked(value)) ?? []);
  const label = slot && isMarked(text) ? { text: lab.filled(text), source: parameterSource(slot) } : undefined;
  const candidates = idCandidates(reply, {
    resource,
    takers: knowledge.takersOf(resource),
    label: label?.text,
    labelSource: label?.source,
  });
  let found: IdSource | undefined;
  for (const candidate of candidates) if (!found && (await lab.made(thing, candidate.example))) found = candidate;
  if (label) found = (await byAnotherNoun(thing, found ? [found] : candidates, label.text, lab)) ?? found;
  // The read-backs of an id that is plainly given show what is wrong. The guard lets nothing write to it.
  found ??= candidates.find(({ sure, example }) => sure && !lab.guard.watch.isTheirs(listName(resource), example));
  if (found) knowledge.ids.set(call.op, { source: found.source, example: found.example });
}

/** A getter of something that no tool seems to make may know our thing by another noun. */
async function byAnotherNoun(
  thing: Thing,
  candidates: IdSource[],
  label: string,
  lab: Lab,
): Promise<IdSource | undefined> {
  const getters = gettersIn(lab.knowledge);
  if (getters.some(({ target }) => target?.ref === thing.resource)) return undefined;
  const strangers = getters.filter(
    ({ reads, target }) => reads && target?.ref?.creators.length === 0 && !target.ref.place,
  );
  for (const candidate of candidates) {
    for (const getter of strangers.slice(0, 3)) {
      if (!(await answerOf(getter, candidate.example, thing, lab)).includes(label)) continue;
      adopt(getter.target?.ref as Resource, thing.resource, lab.knowledge);
      await lab.made(thing, candidate.example);
      return candidate;
    }
  }
  return undefined;
}

async function answerOf(getter: Operation, id: Json, beside: Thing, lab: Lab): Promise<string> {
  const target = getter.target as Slot;
  const text = asText(id);
  const value =
    isNumeric(target) && /^[1-9]\d*$/.test(text) ? parseJson(text) : target.item.type === 'string' ? text : id;
  const trial = await lab.run(
    lab.script.test(getter, { beside, values: [[target, target.list ? [value] : value]] }).draft,
  );
  return trial.kind === 'works' ? trial.reply.text + asText(trial.reply.response) : '';
}

/** Two nouns turn out to mean one resource. */
function adopt(alias: Resource, resource: Resource, knowledge: Knowledge): void {
  for (const op of knowledge.operations) {
    if (op.resource === alias) op.resource = resource;
    for (const slot of op.slots) if (slot.ref === alias) slot.ref = resource;
  }
  resource.noun = [...alias.noun, ...resource.noun];
  knowledge.reindex();
}

/** A copy is a new thing too, and has to be cleaned up. */
export function learnIdOfCopy({ call, draft }: Attempt, reply: Reply, lab: Lab): void {
  const { target, slots } = call.op;
  const original = target && call.things.get(target);
  if (!original || slots.some((slot) => slot.names)) return;
  const originalId = asText(lab.variables.get(original.variable) ?? null);
  const copy = idCandidates(reply, { resource: original.resource, takers: [target] }).find(
    ({ sure, example }) => sure && asText(example) !== originalId,
  );
  if (!copy) return;
  lab.knowledge.ids.set(call.op, { source: copy.source, example: copy.example });
  rewire({ ...original, variable: `${original.variable}_COPY`, call, madeBy: draft }, lab);
}
