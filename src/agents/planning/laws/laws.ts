import { bounds } from './input/bounds.js';
import { edges } from './input/edges.js';
import { schema } from './input/schema.js';
import { unknownKeys } from './input/unknown-keys.js';
import type { Law } from './law.js';
import { filters } from './lists/filters.js';
import { pages } from './lists/pages.js';
import { searches } from './lists/searches.js';
import { sorting } from './lists/sorting.js';
import { amounts } from './numbers/amounts.js';
import { capacities } from './numbers/capacities.js';
import { limits } from './numbers/limits.js';
import { prices } from './numbers/prices.js';
import { tallies } from './numbers/tallies.js';
import { batches } from './records/batches.js';
import { bystanders } from './records/bystanders.js';
import { deletes } from './records/deletes.js';
import { duplicates } from './records/duplicates.js';
import { hints } from './records/hints.js';
import { races } from './records/races.js';
import { readsBack } from './records/read-back.js';
import { repeats } from './records/repeats.js';
import { sequences } from './records/sequences.js';
import { texts } from './records/texts.js';
import { updates } from './records/updates.js';
import { actions } from './workflows/actions.js';
import { links } from './workflows/links.js';
import { overlaps } from './workflows/overlaps.js';
import { workflows } from './workflows/workflows.js';
import { workingCall } from './working-call.js';

/** A fault is first shown by the plainest law that it breaks, so those come first. */
export const LAWS: Law[] = [
  workingCall,
  deletes,
  readsBack,
  updates,
  hints,
  bystanders,
  workflows,
  actions,
  links,
  amounts,
  prices,
  limits,
  capacities,
  overlaps,
  tallies,
  bounds,
  edges,
  duplicates,
  repeats,
  batches,
  texts,
  filters,
  searches,
  sorting,
  pages,
  races,
  sequences,
  unknownKeys,
  schema,
];
