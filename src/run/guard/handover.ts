import type { ToolServer } from '../../mcp/types.js';
import type { Ledger } from '../../results/files/ledger.js';
import type { Lookout } from './lookout.js';
import type { Harm } from './watch.js';

/** What planning has to tell the run that follows it on the same connection. No plan can: it may be run on any server. */
export interface Handover {
  /** What planning left behind. The first run takes it over. */
  ledger?: Ledger;
  disposable?: boolean;
  harm?: Harm;
  /** It knows which readers work, and which lists are whole. */
  lookout?: Lookout;
  /** The tool that the user's contract names to empty the server. */
  reset?: string;
}

export const handovers = new WeakMap<ToolServer, Handover>();
