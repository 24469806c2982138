import type { CallBinding } from '../../plan/bindings.js';
import type { Ledger } from '../../results/files/ledger.js';
import type { PlannedCall } from '../driver.js';
import type { Lookout } from './lookout.js';
import type { Ownership } from './ownership.js';
import type { Permissions } from './permissions.js';
import type { Watch } from './watch.js';
import type { Written } from './written.js';

/** What the guard lends to the code that follows a write. */
export interface GuardParts {
  readonly permissions: Permissions;
  readonly marker: string;
  readonly ledger: Ledger;
  readonly lookout: Lookout;
  readonly watch: Watch;
  readonly ownership: Ownership;
  readonly written: Written;
  /** It changes when the server is started again. */
  readonly life: number;
  bindingOf(call: PlannedCall): CallBinding | undefined;
}
