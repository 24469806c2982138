import { deepEqual } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import type { Reply } from '../../../mcp/reply.js';
import type { Thing } from '../drafts.js';
import { type Knowledge, keyOf } from '../knowledge.js';
import { isNumeric } from '../model/slots.js';
import { isLooking, type Operation, type Resource, type Slot } from '../model/types.js';
import { isControl, isState } from '../model/vocabulary.js';
import { creationOrder } from '../order.js';
import { type Attempt, discover, tryCall } from './discover.js';
import { rootFeeds } from './feeds.js';
import { idCandidates } from './ids.js';
import type { Lab } from './lab.js';
import { maySet } from './repair.js';
import { findViews } from './views.js';

const ROUNDS = 4;
const MOST_PRIORS = 5;

/** Finds a working call for each operation, the id of each new thing, and the ways to read things back. */
export async function explore(lab: Lab): Promise<void> {
  const { knowledge } = lab;
  const replies = new Map<Operation, Reply>();
  const tried = new Map<Operation, string>();
  for (let round = 0; round < ROUNDS; round++) {
    for (const op of explorationOrder(knowledge)) {
      if (knowledge.standings.has(op) && knowledge.standings.get(op)?.kind !== 'untested') continue;
      // A second attempt is worth its calls only if something that it could build on has begun to work.
      const priors = round === 0 ? [] : priorsFor(op, knowledge);
      const footing =
        [...priors, ...op.slots.map((slot) => knowledge.makerOf(slot.ref))].map((other) => other?.label).join() +
        (op.slots.some((slot) => slot.required) && round < 2 ? replies.size : '');
      if (tried.get(op) === footing) continue;
      tried.set(op, footing);
      await exploreOperation(op, lab, replies, priors);
    }
  }
  for (const resource of creationOrder(knowledge)) {
    const maker = knowledge.makerOf(resource) ?? resource.creators.find((op) => knowledge.works(op));
    if (maker) knowledge.views.set(resource, await findViews(resource, maker, lab));
  }
}

/** What needs nothing goes first, since its replies can feed the rest. Then parents before their children. */
function explorationOrder(knowledge: Knowledge): Operation[] {
  const { operations } = knowledge;
  const standsAlone = (op: Operation) => isLooking(op) && [...knowledge.recipeFor(op).set].every((slot) => !slot.ref);
  const creators = creationOrder(knowledge).flatMap((resource) =>
    resource.creators.filter((op) => operations.includes(op)),
  );
  const lists = operations.filter((op) => op.role === 'list');
  return [
    ...new Set([
      ...operations.filter((op) => op.role === 'setup'),
      ...operations.filter(standsAlone),
      ...creators,
      ...lists,
      ...operations.filter(isLooking),
      ...operations,
    ]),
  ];
}

/** The writes that work on the things that `op` names, any of which may have to come first. */
function priorsFor(op: Operation, knowledge: Knowledge): Operation[] {
  const named = new Set([...knowledge.recipeFor(op).set].flatMap((slot) => slot.ref ?? []));
  const refusal = knowledge.standings.get(op);
  const said = `${refusal?.kind === 'untested' ? refusal.reason : ''} ${op.description}`.toLowerCase();
  const dependsOnIt = (other: Operation): boolean =>
    other === op || knowledge.recipeFor(other).before.some(dependsOnIt);
  const relevance = (other: Operation) =>
    Number(said.includes(other.tool.name.toLowerCase())) * 4 +
    other.label
      .toLowerCase()
      .split(/[^a-z]+/)
      .filter((word) => word.length > 3 && said.includes(word)).length +
    Number(other.role === 'action') / 2 -
    knowledge.recipeFor(other).before.length * 2;
  return knowledge.operations
    .filter(
      (other) =>
        knowledge.works(other) &&
        !isLooking(other) &&
        other.role !== 'delete' &&
        other.role !== 'setup' &&
        !dependsOnIt(other),
    )
    .filter(
      (other) =>
        !(
          other.role === 'create' &&
          ((other.resource === op.resource && op.role === 'create') || named.has(other.resource as Resource))
        ) && !other.slots.some((slot) => slot.names && other.role !== 'create'),
    )
    .filter(
      (other) =>
        [...knowledge.recipeFor(other).set].some((slot) => slot.ref && named.has(slot.ref)) ||
        said.includes(other.tool.name.toLowerCase()),
    )
    .sort((a, b) => relevance(b) - relevance(a))
    .slice(0, MOST_PRIORS);
}

async function exploreOperation(
  op: Operation,
  lab: Lab,
  replies: Map<Operation, Reply>,
  priors: Operation[],
): Promise<void> {
  const { knowledge } = lab;
  knowledge.recipes.delete(op);
  knowledge.standings.delete(op);
  if (isOneShot(op, knowledge)) {
    knowledge.standings.set(op, { kind: 'works' });
    return;
  }
  const { standing, attempt } = await discover(op, lab, replies, priors);
  knowledge.standings.set(op, standing);
  if (attempt?.trial.kind !== 'works') return;
  if (isLooking(op)) {
    // What our own things put into a reply will not be there when the plan runs, unless its recipe makes them.
    const own = attempt.trial.reply.text.includes(lab.runId) && attempt.call.things.size === 0;
    if (!own) replies.set(op, attempt.trial.reply);
    const [feed] = rootFeeds(new Map([[op, attempt.trial.reply]]));
    if (
      feed &&
      'under' in knowledge.root &&
      knowledge.root.under === '' &&
      !knowledge.operations.some((other) => keyOf(other)?.names?.place && knowledge.works(other))
    )
      knowledge.root = { feed };
  }
  if (attempt.thing?.resource.place === 'directory' && !attempt.call.container) lab.script.useAsFolder(attempt.thing);
  if (attempt.thing && !keyOf(op)) await learnId(attempt.thing, attempt.trial.reply, lab);
  else if (/^(copy|duplicate|clone|fork)$/.test(op.verb)) await learnIdOfCopy(attempt, attempt.trial.reply, lab);
  if (op.role === 'create') knowledge.extras.set(op, await workingFields(op, lab));
}

/** Deleting what the user named can be done only once, so it is kept for the run itself. */
export function isOneShot(op: Operation, knowledge: Knowledge): boolean {
  return (
    !isLooking(op) &&
    op.role !== 'create' &&
    op.role !== 'setup' &&
    (op.target
      ? op.role !== 'update' && op.target.given !== undefined && !knowledge.makerOf(op.target.ref)
      : op.role === 'delete' || /^(clear|reset|purge|wipe|truncate|flush|close|stop|shutdown)$/.test(op.verb))
  );
}

/** Takes the first candidate that a reader confirms. A wrong id could make cleanup delete someone else's thing. */
async function learnId(thing: Thing, reply: Reply, lab: Lab): Promise<void> {
  const { knowledge, script } = lab;
  const { resource, call } = thing;
  const label = call.label && lab.filled(call.label.text);
  const takers = (of: Resource | undefined) =>
    knowledge.operations.flatMap((op) => op.slots.filter((slot) => slot.ref === of));
  const getters = knowledge.operations.filter(
    (op) => op.role === 'read' && op.reads && op.target && op.slots.every((slot) => !slot.required || slot.ref),
  );
  const own = getters.filter((op) => op.target?.ref === resource);
  // A getter of something that no tool seems to make may know our thing by another noun.
  const strangers =
    own.length > 0
      ? []
      : getters.filter((op) => op.target?.ref?.creators.length === 0 && !op.target.ref.place).slice(0, 3);
  const candidates = idCandidates(reply, { resource, takers: takers(resource), label });
  let found: (typeof candidates)[number] | undefined;
  search: for (const candidate of label ? candidates : []) {
    for (const getter of [...own.slice(0, 2), ...strangers]) {
      const target = getter.target as Slot;
      const id = isNumeric(target)
        ? Number(asText(candidate.example))
        : target.item.type === 'string'
          ? asText(candidate.example)
          : candidate.example;
      const value = typeof candidate.example === 'object' && isNumeric(target) ? candidate.example : id;
      const trial = await lab.run(
        script.test(getter, { beside: thing, values: [[target, target.list ? [value] : value]] }).draft,
      );
      if (trial.kind !== 'works' || !`${trial.reply.text}${asText(trial.reply.response)}`.includes(label ?? ''))
        continue;
      if (target.ref && target.ref !== resource) adopt(target.ref, resource, knowledge);
      found = candidate;
      break search;
    }
  }
  found ??= candidates.find(({ sure }) => sure);
  if (found) knowledge.ids.set(call.op, { source: found.source, example: found.example });
  script.wire(thing);
  lab.reread(thing.madeBy);
}

/** Two nouns turn out to mean one resource. */
function adopt(alias: Resource, resource: Resource, { operations }: Knowledge): void {
  for (const op of operations) {
    if (op.resource === alias) op.resource = resource;
    for (const slot of op.slots) if (slot.ref === alias) slot.ref = resource;
  }
  resource.noun = [...alias.noun, ...resource.noun];
}

async function learnIdOfCopy({ call, draft }: Attempt, reply: Reply, lab: Lab): Promise<void> {
  const original = call.op.target && call.things.get(call.op.target);
  if (!original || call.op.slots.some((slot) => slot.names)) return;
  const originalId = lab.variables.get(original.variable);
  const copy = idCandidates(reply, { resource: original.resource, takers: [call.op.target as Slot] }).find(
    ({ sure, example }) => sure && !deepEqual(example, originalId) && asText(example) !== asText(originalId ?? null),
  );
  if (!copy) return;
  lab.knowledge.ids.set(call.op, { source: copy.source, example: copy.example });
  lab.script.wire({ ...original, variable: `${original.variable}_COPY`, call, madeBy: draft });
  lab.reread(draft);
}

/** The optional fields that a new thing can have all at once. Those that would hide or freeze it are left alone. */
async function workingFields(op: Operation, lab: Lab): Promise<Slot[]> {
  const { set, pins } = lab.knowledge.recipeFor(op);
  const isCycle = (slot: Slot) =>
    slot.ref !== undefined &&
    creationOrder(lab.knowledge).indexOf(slot.ref) >= creationOrder(lab.knowledge).indexOf(op.resource as Resource);
  const fields = op.slots.filter(
    (slot) =>
      !set.has(slot) &&
      !pins.has(slot) &&
      maySet(slot, op, lab.knowledge) &&
      !isControl(slot.words) &&
      !isState(slot.words) &&
      !isCycle(slot) &&
      !(op.selector && slot.item.type === 'boolean'),
  );
  const works = async (add: Slot[]) => (await tryCall(op, lab, { add })).trial.kind === 'works';
  if (fields.length === 0 || (await works(fields))) return fields;
  const working: Slot[] = [];
  for (const slot of fields.slice(0, 20))
    if (fields.length > 1 && (await works([...working, slot]))) working.push(slot);
  return working;
}
