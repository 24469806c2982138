import type { Warning } from '../../plan/types.js';
import type { Assistance } from '../claude/inquiry.js';
import type { Driver } from '../driver.js';
import type { Guard } from '../guard/guard.js';
import type { RunState } from '../state.js';
import type { Supervisor } from '../supervisor.js';
import type { Ahead } from './ahead.js';
import type { Tally } from './tally.js';

export interface TestContext {
  supervisor: Supervisor;
  guard: Guard;
  driver: Driver;
  state: RunState;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** The test is part of cleanup, which makes its calls whenever it can. */
  cleanup?: boolean;
  /** The planner is finding out how to call the server, so any reply that we can read will do. */
  exploring?: boolean;
  warn?: (warning: Warning) => void;
  afterRound?: (tally: Tally) => void;
  /** Absent where somebody may act between two tests. */
  ahead?: Ahead;
  /** Claude, to judge prose and pursue goals. */
  assistance?: Assistance;
  /** When it fires, Claude is no longer waited for. */
  patience?: AbortSignal;
}
