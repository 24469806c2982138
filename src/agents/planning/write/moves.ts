import type { Thing } from '../drafts.js';
import { keySource } from '../ledger.js';
import type { Operation } from '../model/types.js';
import { holdsAll } from '../views.js';
import { gone } from './deletes.js';
import type { Desk } from './desk.js';
import { REFUSED } from './negatives.js';

const KEEPS_DESTINATION =
  /\b(destination|target|new \w+)\b[^.]{0,30}\bexists?\b[^.]{0,40}\b(fail|error|refus|reject)|\b(fails?|refuses?|errors?)\b[^.]{0,40}\b(exists|taken)|(never|not|n't) overwrit/i;

/** What is moved arrives whole and leaves nothing; what is copied stays too. */
export function moves(desk: Desk, op: Operation): void {
  const { resource } = op;
  const view = desk.views(resource).find(({ single }) => single);
  const destination = op.slots.find((slot) => slot.names && desk.knowledge.recipeFor(op).set.has(slot));
  if (op.role !== 'action' || !resource || !view || !destination || !desk.knowledge.makerOf(resource)) return;
  const copies = /^(copy|cp|duplicate)$/.test(op.verb);
  const concern = `${op.label} works`;
  const thing = desk.script.fresh(resource);
  const variable = `${thing.variable}_${copies ? 'COPY' : 'MOVED'}`;
  const store = { [variable]: keySource(destination, desk.knowledge) };
  const { draft, call } = desk.test(op, { on: thing }, { name: `takes ${resource.name} content to a new name`, store });
  const moved: Thing = { ...thing, variable, madeBy: draft, call: { ...thing.call, label: call.label } };
  desk.look(view, moved, holdsAll(view, moved), { name: `${op.label} brings the content along`, concern });
  const original = copies ? holdsAll(view, thing) : [gone(view, thing)];
  desk.look(view, thing, original, {
    name: `${op.label} ${copies ? 'keeps' : 'removes'} the original`,
    mode: 'edge_case',
    needs: [draft],
    concern,
  });
  if (!KEEPS_DESTINATION.test(op.description)) return;

  const source = desk.script.fresh(resource);
  const occupant = desk.script.fresh(resource, { beside: source });
  const clash = desk.test(
    op,
    { on: source, values: [[destination, `\${${occupant.variable}}`]] },
    {
      name: 'refuses a destination that exists, as it says',
      mode: 'negative',
      pass_criteria: REFUSED,
      needs: [occupant.madeBy],
    },
  );
  desk.look(view, source, holdsAll(view, source), {
    name: `${op.label} keeps what it refused to move`,
    mode: 'edge_case',
    needs: [clash.draft],
  });
  desk.look(view, occupant, holdsAll(view, occupant), {
    name: `${op.label} leaves an existing destination alone`,
    mode: 'edge_case',
    needs: [clash.draft],
  });
}
