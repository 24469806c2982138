import { actions } from './actions.js';
import { amounts } from './amounts.js';
import { batches } from './batches.js';
import { bounds } from './bounds.js';
import { bystanders } from './bystanders.js';
import { capacities } from './capacities.js';
import { deletes } from './deletes.js';
import { duplicates } from './duplicates.js';
import { edges } from './edges.js';
import { filters } from './filters.js';
import { hints } from './hints.js';
import type { Law } from './law.js';
import { limits } from './limits.js';
import { links } from './links.js';
import { overlaps } from './overlaps.js';
import { pages } from './pages.js';
import { prices } from './prices.js';
import { races } from './races.js';
import { readsBack } from './read-back.js';
import { repeats } from './repeats.js';
import { schema } from './schema.js';
import { searches } from './searches.js';
import { sequences } from './sequences.js';
import { sorting } from './sorting.js';
import { tallies } from './tallies.js';
import { texts } from './texts.js';
import { unknownKeys } from './unknown-keys.js';
import { updates } from './updates.js';
import { workflows } from './workflows.js';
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
