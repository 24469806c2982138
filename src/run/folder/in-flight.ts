import type { JsonObject } from '../../core/json.js';
import { compact } from '../../core/json.js';
import { lookUp, substitute, type Variables } from '../../core/template.js';
import { saysNotFound } from '../../mcp/reply.js';
import { isGenerated } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import { ITEM, loopReference, toolsOf } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';
import type { Guard } from '../guard/guard.js';
import { type Handles, joined, untrackedCreations } from '../state.js';
import type { TestContext } from '../tests/context.js';
import type { Tally } from '../tests/tally.js';
import { identify } from '../tests/tally.js';
import type { Progress } from './history.js';
import type { Recorder } from './recorder.js';

export const onlyReads = (test: TestCase, guard: Guard) => toolsOf(test).every((tool) => guard.onlyReads(tool));

/** Whether a test that was in flight may be run again. Deleting our own things twice can do no more than once. */
export function isRepeatable(test: TestCase, guard: Guard, cleanup: boolean): boolean {
  return onlyReads(test, guard) || (cleanup && Boolean(test.for_each && test.deletes));
}

/** The result of a write that was in flight. What it may have made is remembered for cleanup. */
export function abandon(test: TestCase, known: Progress | undefined, { state, guard, warn }: TestContext): TestResult {
  const changes: { created: Handles; deleted: Handles } = { created: { ...known?.created }, deleted: {} };
  state.distrust([known?.variables_stored ?? {}, known?.created ?? {}]);
  const sent: JsonObject[] = [];
  for (const variables of roundsOf(test, state.variables)) {
    for (const call of [test, ...(test.together ?? [])]) {
      if (state.whyMissing(call.parameters, variables, false)) continue;
      const sighting = { parameters: substitute(call.parameters, variables) };
      sent.push(sighting.parameters);
      state.noteChanges(test, sighting, variables, changes);
      // The guard finds what a generated test made by its marker.
      if (isGenerated(test)) continue;
      for (const warning of untrackedCreations(test, test.tool, sighting, variables)) warn?.(warning);
    }
  }
  const result: TestResult = compact({
    ...identify(test),
    status: 'error',
    parameters: substitute(test.parameters, state.variables),
    error_details: `The run stopped while this test was in flight. ${test.tool} may have written, so it was not repeated.`,
    in_flight: true,
    variables_stored: known?.variables_stored,
    created: Object.keys(changes.created).length > 0 ? changes.created : undefined,
    deleted: known?.deleted,
  });
  state.absorb(test, result);
  guard.absorb(test, { ...result, parameters: { sent } }, { past: true });
  return result;
}

/** Runs a test that was in flight again, without the things that it had already removed. */
export async function repeat(
  test: TestCase,
  known: Progress,
  { state, guard }: TestContext,
  attempt: (test: TestCase) => TestResult | Promise<TestResult>,
): Promise<TestResult> {
  state.absorb(test, { deleted: known.deleted });
  guard.written.removed(known);
  const result = await attempt(test);
  return { ...result, deleted: joined(known.deleted, result.deleted) };
}

/** What follows each round of a loop or a goal: its changes go to the journal at once, so that a kill cannot lose them. */
export function roundKeeper(test: TestCase, recorder: Recorder, repeated: boolean): (tally: Tally) => void {
  const told = new Set<object>();
  const news = (handles: Handles) => {
    const lists = Object.entries(handles).map(([list, all]) => [list, all.filter((one) => !told.has(one))] as const);
    for (const handle of lists.flatMap(([, fresh]) => fresh)) told.add(handle);
    return joined(Object.fromEntries(lists.filter(([, fresh]) => fresh.length > 0)), undefined);
  };
  let unanswered = repeated;
  return (tally) => {
    const [created, deleted] = [news(tally.created), news(tally.deleted)];
    if (created || deleted) recorder.emit({ type: 'test:round', test_id: test.id, ...compact({ created, deleted }) });
    const step = tally.steps.at(-1);
    if (!unanswered || !deleted || step?.status !== 'fail' || !saysNotFound(step.reply?.error?.message ?? '')) return;
    // The one delete that was in flight had done its work.
    unanswered = false;
    Object.assign(step, { status: 'pass', failure: undefined, criteria: [] });
  };
}

function roundsOf(test: TestCase, variables: Variables): Variables[] {
  const loop = loopReference(test);
  if (loop === undefined) return [variables];
  const items = lookUp(loop, variables);
  return Array.isArray(items) ? items.map((item) => new Map(variables).set(ITEM, item)) : [];
}
