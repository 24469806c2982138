import type { JsonObject } from '../../core/json.js';
import type { CallBinding } from '../../plan/bindings.js';
import type { Creation, Made } from '../../results/files/ledger.js';
import type { PlannedCall } from '../driver.js';
import { valuesAt } from './arguments.js';
import type { Snapshot } from './lookout.js';

/** The fields of a record's handle, but for its `id`, as a call has them. */
export function contextOf({ parameters }: PlannedCall, binding: CallBinding | undefined): JsonObject {
  const fields = Object.entries(binding?.context ?? {}).map(([name, path]) => [name, valuesAt(parameters, path)[0]]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** One call that may write, with what was found out before it was sent. */
export interface Write {
  call: PlannedCall;
  binding: CallBinding | undefined;
  /** Our records that it is about, and those that it only refers to. */
  subjects: Made[];
  parents: Made[];
  /** The user lets it change what is not ours. */
  licensed: boolean;
  creation?: Creation;
  before?: Snapshot;
  /** The handles that its test claimed. */
  admitted?: JsonObject[];
}
