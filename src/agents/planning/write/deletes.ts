import type { Draft, Thing } from '../drafts.js';
import type { Operation, Resource } from '../model/types.js';
import { a, type TestFields } from '../script.js';
import { hides, holdsAll, lookingAt, shows, type View } from '../views.js';
import { concerns } from './concerns.js';
import type { Desk } from './desk.js';

const SOFT =
  /\b(soft|trash|recycle|archiv\w+|mark\w* (it |them |the \w+ |an? \w+ )?as|deactivat\w+|restor\w+|recover\w*|tombstone)/i;
const MARKED_GONE =
  /(deleted|removed|trashed|archived|inactive|cancell?ed)(?!\w*"?: ?(null|false|no))|"(is_?)?active": ?false/gi;

/** A deleted thing is gone from reads and lists, and its siblings are not. */
export async function deletes(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  if (op.role !== 'delete' || !resource || !desk.knowledge.makerOf(resource)) return;
  const [best] = desk.views(resource);
  if (!best) return;
  const next = (beside: Thing) => desk.script.fresh(resource, desk.script.sharesParents(resource) ? { beside } : {});
  const before = desk.script.fresh(resource);
  const thing = next(before);
  const after = next(before);
  const { draft } = desk.test(
    op,
    { on: thing },
    {
      name: `deletes one ${resource.name} of three`,
      needs: [before.madeBy, after.madeBy],
      concern: concerns.deleting(op),
    },
  );
  await checkGone(desk, op, thing, draft);
  // A server that counts its things to make an id gives the next one the id of a sibling.
  const later = next(before);
  let last: Draft | undefined;
  for (const [sibling, which] of [
    [before, 'older'],
    [after, 'newer'],
  ] as const) {
    const fields = {
      name: `${op.label} leaves the ${which} ${resource.name} alone`,
      needs: [draft, later.madeBy],
      concern: concerns.sparing(resource),
    };
    last = desk.look(best, sibling, [...shows(best, sibling), ...holdsAll(best, sibling)], fields);
  }
  desk.look(best, later, [...shows(best, later), ...holdsAll(best, later)], {
    name: `${a(resource.name).replace('a', 'A')} made after a delete reads back`,
    needs: [draft],
    concern: concerns.sparing(resource),
  });
  desk.tidy([before, after, later], last);
}

/** Adds a test for each view that a deleted thing must be missing from. */
export async function checkGone(
  desk: Desk,
  op: Operation,
  thing: Thing,
  deletion: Draft,
  fields: TestFields = {},
): Promise<void> {
  for (const view of desk.views(thing.resource)) {
    if (await keepsItMarked(desk, op, view, thing.resource)) continue;
    const criterion = view.single ? gone(view, thing) : hides(view, thing);
    // The new thing's id is looked up before it can be given to another.
    desk.look(view, thing, [criterion], {
      name: `${view.op.label} no longer shows what ${op.label} deleted`,
      mode: 'edge_case',
      needs: [deletion],
      concern: concerns.deleting(op),
      ...fields,
    });
  }
}

/** The criterion for a getter that is asked for what is gone. */
export function gone(view: View, thing: Thing): string {
  const hidden = hides(view, thing);
  return `Returns error response or ${hidden ?? 'Output matches /not found|no such|not exist|ENOENT|^\\W*(null)?\\W*$|\\[\\s*\\]/i'}`;
}

/** A soft delete is legitimate: the thing may still show, if the description says so or it is marked as deleted. */
async function keepsItMarked({ lab }: Desk, op: Operation, view: View, resource: Resource): Promise<boolean> {
  const promised = SOFT.test(op.description.replace(/\b(not|n't|never|no)\b[^.]*/gi, ''));
  const hidesByDefault =
    view.op.slots.some((slot) => /delet|trash|archiv/i.test(slot.name)) ||
    /\b(hidden|no longer|excluded|disappears?|leaves|(removed|omitted) from|not (be )?(shown|listed|appear))\b/i.test(
      op.description,
    ) ||
    /\b(not|exclud\w+|except|omit\w*|hid\w+|without)\b[^.]{0,30}\b(delet|remov|archiv|trash)/i.test(
      view.op.description,
    );
  if (promised && (view.single || !hidesByDefault)) return true;
  if (!lab || promised) return false;
  const thing = lab.script.fresh(resource);
  const marks = async (needs: Draft[]) => {
    const trial = await lab.run(
      lab.script.test(view.op, lookingAt(view, thing), { needs: [thing.madeBy, ...needs] }).draft,
    );
    return trial.kind === 'works' && lab.confirms(shows(view, thing)[0], trial.reply)
      ? (trial.reply.text.match(MARKED_GONE)?.length ?? 0)
      : -1;
  };
  const alive = await marks([]);
  return (await marks([lab.script.test(op, { on: thing }).draft])) > Math.max(alive, 0);
}
