import type { ExecutorOptions, RunOptions } from '../agents/executor.js';
import type { PlannerEvent, PlanOptions } from '../agents/planner.js';
import type { HttpTarget } from '../mcp/http/http.js';
import type { StdioTarget } from '../mcp/stdio/process.js';
import type { Plan } from '../plan/types.js';
import type { RunEvent } from '../results/events.js';
import type { RunSummary } from '../results/types.js';
import type { Verdict } from '../results/verdict.js';

/** What a whole fleet and each of its servers can set. A server's own setting replaces the fleet's. */
export interface FleetSettings
  extends Omit<PlanOptions, 'signal' | 'update' | 'directory'>,
    Omit<RunOptions, 'signal' | 'directory' | 'resume' | 'knownFailures'>,
    ExecutorOptions {
  /** A plan, or the path of one. Without it, the Planner writes one. */
  plan?: Plan | string;
  /** How long a server may take to start. The default is a minute. */
  startTimeoutMs?: number;
  /** How long a server may take in all. It then cleans up, and is `PARTIAL` at best. The default is half an hour. */
  deadlineMs?: number;
}

/** One server of a fleet: how to start or reach it, and its own settings. */
export type FleetServer = (StdioTarget | HttpTarget) & FleetSettings;

/** How a fleet is run. */
export interface FleetOptions extends FleetSettings, Pick<RunOptions, 'knownFailures'> {
  /** How many servers are tested at a time. The default is 4. */
  concurrency?: number;
  /** A folder for the merged results, and in it one for each server with its plan, journal and results. */
  directory?: string;
  /** Goes on with the fleet in `directory`. A server that has finished is not tested again. */
  resume?: boolean;
  /** Ends the fleet early. The servers under test still clean up, and the results are still returned. */
  signal?: AbortSignal;
  /** Hears each server's events. One that throws stops nothing. */
  onEvent?: (server: string, event: FleetEvent) => void;
}

/** What a server's planner and executor announce, between a `fleet:start` and a `fleet:end` for that server. */
export type FleetEvent =
  | PlannerEvent
  | RunEvent
  | { type: 'fleet:start'; at: string }
  | { type: 'fleet:end'; at: string; verdict: Verdict; reasons: string[]; summary: RunSummary };
