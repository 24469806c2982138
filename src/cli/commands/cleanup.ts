import { basename, join } from 'node:path';
import { Executor } from '../../agents/executor.js';
import { digest } from '../../core/digest.js';
import { stringifyJson } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import { loadPlan } from '../../plan/load.js';
import type { Plan } from '../../plan/types.js';
import { isCleanup } from '../../plan/wiring.js';
import { requireJournal } from '../../results/journal.js';
import type { RunResults } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import { madeCall } from '../../run/history.js';
import { conclude, onStage } from '../execution.js';
import { usageError } from '../io.js';
import type { Invocation } from '../program.js';
import { onToolkit } from '../settings.js';

/** Exits 0 when nothing is known to be left, whatever the verdict of the run. */
export async function run(invocation: Invocation): Promise<number> {
  const { file: directory, io } = invocation;
  const plan = await planOf(directory);
  const staged = onToolkit(invocation, plan);
  return onStage({ ...staged, flags: { ...staged.flags, out: directory, resume: true } }, async (stage, options) => {
    let tried = false;
    const executor = new Executor().on('event', stage.progress.onRunEvent).on('test:end', ({ result }) => {
      tried ||= madeCall(result);
    });
    const results = await executor.cleanUp(plan, stage.server, options);
    const why = plan.phases.some(isCleanup) ? 'none was owed, or none could be sent' : 'the plan has no cleanup phase';
    if (!tried) stage.progress.line(`No cleanup call was made: ${why}.`);
    const left = leftovers(results);
    await conclude(results, stage, () => {
      io.stdout.write(`${left.map((line) => oneLine(line, 500)).join('\n') || 'Nothing is left behind.'}\n`);
    });
    return left.length > 0 ? 3 : 0;
  });
}

/** A copy in the folder comes first: the folder may have been moved, or the original replaced. */
async function planOf(directory: string): Promise<Plan> {
  const { header, start } = await requireJournal(directory);
  const { plan_file } = header;
  if (!plan_file) throw usageError("This run's plan was never in a file.", 'Call executor.cleanUp() with the plan.');
  const copy = await loadPlan(join(directory, basename(plan_file))).catch(() => undefined);
  return copy && digest(copy.phases) === start.metadata.plan_digest ? copy : loadPlan(plan_file);
}

function leftovers({ phases, left_behind = [], warnings = [] }: RunResults): string[] {
  const cleanup = testsOf({ phases: phases.filter(({ kind }) => kind === 'cleanup') });
  return [
    ...left_behind.map((thing) => `Left behind: ${thing.list} ${stringifyJson(thing.handle)}, by ${thing.created_by}`),
    ...warnings.filter(({ code }) => code === 'untracked_creation').map(({ message }) => message),
    // A test that removed things from a list is accounted for by what is still on that list.
    ...cleanup
      .filter(({ status, deleted }) => status !== 'pass' && !deleted)
      .map(({ id, error_details }) => `${id} did not pass: ${error_details}`),
  ];
}
