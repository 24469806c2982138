import { chosenPathOf, makesFolders, mayCreate } from '../../../contract/draft/leads.js';
import { type Operation, requiredOf } from '../../../contract/operations.js';
import { isWorthTrying } from './creates/first-record.js';
import { confirmResource } from './creates/resource.js';
import { confirmLoose, gatherOffers } from './loose.js';
import { findDerived, measureAmounts } from './numbers/amounts.js';
import { findCapacities } from './numbers/capacities.js';
import { findTallies } from './numbers/tallies.js';
import { rehearse } from './rehearsal.js';
import { rebindKeys } from './second-look.js';
import { exploreChanges } from './states/states.js';
import type { Study } from './study.js';
import { confirmLists } from './views/lists.js';
import { confirmNumbersInProse } from './views/units.js';
import { confirmRestores } from './writes/restores.js';
import { confirmWaiting, noteStuck } from './writes/takers.js';

/** Turns guesses into bindings by calls: first what can be made, then all that takes its key, and then the rest. */
export async function confirm(study: Study): Promise<void> {
  const { model } = study;
  study.confirmCreator = (op, under, after) => confirmResource(study, op, under, after);
  await gatherOffers(study);
  const creators = study.open
    .filter((op) => mayCreate(op) || study.statedOf(op)?.role === 'create')
    .filter((op) => (study.statedOf(op)?.role ?? 'create') === 'create');
  for (const op of study.open) if (!creators.includes(op)) study.made.set(op, undefined);
  // Words go first, and folders before the files that go into them.
  const rank = (op: Operation) =>
    (op.guess ? 0 : 4) + (op.guess === 'append' ? 2 : 0) + (chosenPathOf(op) && makesFolders(op) ? 0 : 1);
  const pending = creators.toSorted((a, b) => rank(a) - rank(b));
  while (pending.length > 0 && !study.prober.guard.writes.halt) {
    const op = study.keys.takeNext(pending);
    // What a new record has refused, or what needs nothing but its key, does something to that record.
    const required = requiredOf(op);
    const isAction =
      !op.guess &&
      (study.refused.has(op) || (required.length === 1 && required.every((each) => study.keys.ownerOf(op, each))));
    if (!study.isSettled(op) && !study.made.has(op) && !isAction && isWorthTrying(study, op))
      await confirmResource(study, op);
    else if (!study.made.has(op)) study.made.set(op, undefined);
    if (!study.made.has(op)) pending.push(op);
    if (study.made.get(op) || pending.length === 0) rebindKeys(study);
  }
  for (const resource of model.resources.values()) await confirmWaiting(study, resource);
  for (const resource of model.resources.values()) {
    await confirmNumbersInProse(study, resource);
    await confirmRestores(study, resource);
    await findCapacities(study, resource);
    await exploreChanges(study, resource);
    await confirmLists(study, resource);
  }
  for (const resource of model.resources.values()) {
    await measureAmounts(study, resource);
    await findDerived(study, resource);
  }
  for (const resource of model.resources.values()) noteStuck(study, resource);
  await rehearse(study);
  await confirmLoose(study);
  for (const resource of model.resources.values()) await findTallies(study, resource);
}
