import { unlessEmpty } from '../../contract/types.js';
import { compact, type Json, type JsonObject, mapStrings } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { groupBy } from '../../core/lists.js';
import type { Redactor } from '../../core/secrets/redaction.js';
import { escapeTemplate, type Variables } from '../../core/template.js';
import { count } from '../../core/text.js';
import type { ToolServer } from '../../mcp/types.js';
import type { CallBinding, PlanGuard } from '../../plan/bindings.js';
import { sealOf, stampOf } from '../../plan/stamp.js';
import type { Phase, Warning } from '../../plan/types.js';
import { RUN_ID, testsIn } from '../../plan/wiring.js';
import { Ledger } from '../../results/files/ledger.js';
import type { LeftBehind } from '../../results/types.js';
import type { PlannedCall } from '../../run/driver.js';
import { newRunId } from '../../run/folder/run-id.js';
import { Guard } from '../../run/guard/guard.js';
import type { Permissions } from '../../run/guard/permissions.js';
import type { Harm } from '../../run/guard/watch.js';
import { RunState } from '../../run/state.js';
import { Supervisor } from '../../run/supervisor.js';
import { FOREIGN_CHANGE } from '../../run/tests/harm.js';
import { bindingsOf } from './bindings.js';
import type { Section } from './compile.js';
import type { Model } from './model.js';
import { isFree } from './permissions.js';
import { type Sketch, SUCCEEDS } from './scripts/sketch.js';

/** Planning leaves this many of the five records that may stay when deleting does not work. The rest are the run's. */
const MOST_STUCK = 2;

interface GuardingOptions {
  permissions: Permissions;
  variables: Record<string, Json>;
  /** The names of those that are secret. */
  secrets: string[];
  redactor: Redactor;
  directory?: string;
  timeoutMs?: number;
  onCall?(tool: string): void;
}

/** A guard with the variables of its calls. */
export interface Guarded {
  guard: Guard;
  state: RunState;
  /** Another, with a marker of its own and the same journal. */
  fork(): Guarded;
}

/** A guard for one planning. Given a ledger, it takes up the work of an earlier one. */
export async function guardPlanning(server: ToolServer, options: GuardingOptions, ledger = new Ledger()) {
  const { permissions, variables, secrets, redactor, directory, timeoutMs, onCall } = options;
  const guarded = (make: (marker: string, variables: () => Variables) => Guard): Guarded => {
    const marker = newRunId();
    const state = new RunState(Object.entries({ ...ledger.session?.variables, ...variables, [RUN_ID]: marker }));
    const guard = make(marker, () => state.variables);
    return { guard, state, fork: () => guarded((...own) => guard.fork(...own)) };
  };
  const onSend = (calls: PlannedCall[]) => {
    for (const { tool } of calls) onCall?.(tool.name);
  };
  const supervisor = new Supervisor(server, { maxRestarts: 25, onSend });
  // The tools' definitions are what a reply is checked against.
  await supervisor.listTools();
  ledger.keepIn(directory, redactor, server.info.name);
  const shared = { permissions, ledger, timeoutMs, mostStuck: MOST_STUCK, secrets };
  return guarded((marker, variables) => new Guard(supervisor, { ...shared, marker, variables }));
}

/** What the plan tells the guard of its runs. That a server is disposable or may be reset is not in it: a plan may be run on another. */
export function planGuard(model: Model, phases: Phase[], ofGuest: readonly CallBinding[] = []): PlanGuard | undefined {
  const { allowWrites, disposable, include = [], reads = [], switches = [] } = model.permissions;
  const called = new Set(testsIn({ phases }).map(({ tool }) => tool));
  const used = model.allCalls.filter((call) => called.has(call.tool) || model.placeOf(call));
  const { calls: own = [], resources } = bindingsOf(model, [...model.resources.values()], used);
  const calls = [...own, ...ofGuest.filter(({ tool }) => called.has(tool) && !own.some((each) => each.tool === tool))];
  const guard = compact({
    allow_writes: allowWrites || disposable || undefined,
    include: unlessEmpty([...include]),
    reads: unlessEmpty([...reads]),
    switches: unlessEmpty([...switches]),
    ...(calls.length > 0 && { calls, resources }),
  });
  return unlessEmpty(guard);
}

/** The phases with the planner's stamp on each test. */
export function stamped(phases: Phase[]): Phase[] {
  return phases.map((phase) => ({
    ...phase,
    tests: phase.tests.map((test) => ({ ...test, generated: `${stampOf(test)}${sealOf(test)}` })),
  }));
}

/** Once writing has been stopped, the plan has no test that writes. */
export function giveUpWriting(model: Model): void {
  model.resources.clear();
  model.calls = model.calls.filter((call) => isFree(model.op(call), model.permissions));
}

/** The test by which a run reports what planning saw a call do to somebody else's record. */
export function harmSections(harm: Harm | undefined): Section[] {
  if (!harm?.parameters) return [];
  const sketch: Sketch = {
    name: `${harm.tool} leaves other people's records alone`,
    tool: harm.tool,
    parameters: mapStrings(harm.parameters, escapeTemplate, escapeTemplate) as JsonObject,
    pass_criteria: [SUCCEEDS],
    law: FOREIGN_CHANGE,
    needs: [],
  };
  return [{ name: 'Harm', purpose: 'Reports a call of planning that is not sent again.', sketches: [sketch] }];
}

export function leftByPlanner(left: readonly LeftBehind[]): Warning[] {
  return [...groupBy(left, ({ list }) => list)].map(([list, things]) => {
    const handles = things.map(({ handle }) => handle);
    return {
      code: 'left_by_planner',
      message: `Planning made ${count(things.length, 'thing')} that it could not delete: ${list} ${preview(handles, 300)}`,
      left_behind: handles.map((handle) => ({ list, handle })),
    };
  });
}
