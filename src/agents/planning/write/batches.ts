import { stringifyJson } from '../../../core/json-text.js';
import { compose, referenceTo } from '../compose.js';
import type { Call, Draft, Thing } from '../drafts.js';
import { keyOf } from '../knowledge.js';
import { isLooking, type Operation, type Resource, type Slot } from '../model/types.js';
import { plural } from '../model/vocabulary.js';
import { EITHER, SUCCEEDS } from '../script.js';
import { shows, type View } from '../views.js';
import { checkGone } from './deletes.js';
import type { Desk } from './desk.js';
import { listedOnce } from './duplicates.js';
import { REFUSED } from './negatives.js';

const ATOMIC = /\ball[- ]or[- ]nothing\b|\batomic|\bnone (is|are) \w+/i;

/** A tool that takes several things treats every one of them, and not only the first. */
export async function batches(desk: Desk, op: Operation): Promise<void> {
  const { resource, target } = op;
  if (!resource || !desk.knowledge.makerOf(resource)) return;
  const list = desk.listOf(resource);
  if (op.role === 'create' && list) createSeveral(desk, op, resource, list);
  if (target?.list && (target.shape.maxItems ?? 2) >= 2) await nameSeveral(desk, op, resource, target);
}

/** Adds the items of other calls to a draft's batch, and has cleanup remember them all. */
function extend(draft: Draft, batch: string, calls: Call[]): void {
  const items = [draft, ...calls].flatMap(({ parameters }) => parameters[batch] ?? []);
  draft.parameters = { ...draft.parameters, [batch]: items };
  draft.needs.push(...calls.flatMap(({ needs }) => needs));
  for (const handle of Object.values(draft.creates ?? {})) {
    for (const [name, source] of Object.entries(handle)) handle[name] = source.replace(/\[(0|-1)\]/, '[*]');
  }
}

function createSeveral(desk: Desk, op: Operation, resource: Resource, list: View): void {
  const key = keyOf(op);
  const holder = key ?? compose(op, {}, desk.script).label?.slot;
  // A reply may list the ids of all siblings, and cleanup may take them all only under a parent of our own.
  const parent = op.slots.find((slot) => slot.required && slot.ref && slot.path.length === 1);
  if (holder?.path[1] !== 0 || !(key || (desk.knowledge.makerOf(parent?.ref) && parent?.given === undefined))) return;
  const batch = String(holder.path[0]);
  const mentioned = ({ label }: Call, verb = 'mentions') => label && `Output ${verb} ${stringifyJson(label.text)}`;

  const pair = desk.make(op, { apart: !key }, { name: `makes two ${plural(resource.name)} in one batch` });
  const second = compose(op, { on: key ? undefined : pair.call.things.get(parent as Slot), beside: pair }, desk.script);
  extend(pair.madeBy, batch, [second]);
  desk.look(list, pair, [mentioned(pair.call), mentioned(second)], {
    name: `${op.label} stores every item of a batch`,
  });
  if (!key || !desk.knowledge.about(resource).some((other) => other.role === 'read' && other.target)) return;

  const concern = `${op.label} keeps ${key.name} unique`;
  const twice = desk.make(
    op,
    {},
    { name: `copes with one ${key.name} twice in a batch`, mode: 'edge_case', pass_criteria: [EITHER], concern },
  );
  twice.madeBy.store = undefined;
  extend(twice.madeBy, batch, [twice.call]);
  const seed = desk.script.thingFor(resource, 'seed', 0);
  desk.look(list, seed, [listedOnce(list, twice)], {
    name: `${op.label} stores one ${resource.name} for a ${key.name} that a batch has twice`,
    mode: 'edge_case',
    needs: [twice.madeBy],
    concern,
  });
  if (!ATOMIC.test(op.description)) return;

  const holding = desk.script.fresh(resource);
  const { draft, call } = desk.test(
    op,
    { beside: holding },
    {
      name: `refuses a whole batch for one ${key.name} that is taken, as it says`,
      mode: 'negative',
      pass_criteria: REFUSED,
      needs: [holding.madeBy],
      concern,
    },
  );
  extend(draft, batch, [holding.call]);
  desk.look(list, holding, [mentioned(call, 'does not mention')], {
    name: `${op.label} keeps nothing of a batch that it refused`,
    mode: 'edge_case',
    needs: [draft],
  });
}

async function nameSeveral(desk: Desk, op: Operation, resource: Resource, target: Slot): Promise<void> {
  const view = desk.views(resource).find((each) => each.op === op);
  if (!(op.role === 'delete' || (isLooking(op) && view)) || !desk.script.sharesParents(resource)) return;
  const first = desk.script.fresh(resource);
  const pair: Thing[] = [first, desk.script.fresh(resource, { beside: first })];
  const options = {
    on: first,
    values: [[target, pair.map((thing) => referenceTo(thing, target, desk.knowledge))] as const],
  };
  const needs = pair.map(({ madeBy }) => madeBy);
  const pass_criteria = [SUCCEEDS, ...pair.flatMap((thing) => (view ? shows(view, thing) : []))];
  const { draft } = desk.test(op, options, {
    name: `takes two ${plural(resource.name)} at once`,
    pass_criteria,
    needs,
  });
  if (view) desk.tidy(pair, draft);
  // Only the first is taken off the cleanup list, so the second is still deleted if this call passed over it.
  else await checkGone(desk, op, pair[1] as Thing, draft, { concern: `${op.label} takes several` });
}
