import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT } from '../../core/exit-codes.js';
import { OWN_FOLDER } from '../../core/files.js';
import { usageError } from '../../core/options.js';
import { count, oneLine } from '../../core/text.js';
import { syncIssues } from '../../issues/outbox.js';
import { nameOf } from '../../issues/tracker.js';
import { LocalTracker } from '../../issues/trackers/local.js';
import { ISSUE_STATES, issueName } from '../../report/wording.js';
import { interruptibly } from '../interrupts.js';
import type { Invocation } from '../invocation.js';
import { remoteTrackerFrom } from '../options/tracker.js';

/** Exits 0 when the tracker took all that was waiting. */
export async function run(invocation: Invocation): Promise<number> {
  const { file, flags, io } = invocation;
  const { all, dryRun, maxNewIssues } = flags;
  const to = await remoteTrackerFrom(invocation);
  if (!to) throw usageError('No tracker was given.', "Add the run's own --tracker, --repo and --tracker-url.");
  const given = file || flags.out;
  if (given && !existsSync(given)) throw usageError(`There is no folder ${given}.`, "Give a run's --out folder.");
  const inside = join(given ?? OWN_FOLDER, 'issues');
  const from = new LocalTracker({ directory: given && !existsSync(inside) ? given : inside });

  return interruptibly(io, async (signal) => {
    const { issues, others, problem } = await syncIssues({ from, to, all, dryRun, maxNewIssues, signal });
    for (const { copy, issue, action } of issues) {
      const outcome =
        issue && action ? `${issueName(issue)} (${ISSUE_STATES[action]})` : dryRun ? 'would be filed' : 'still waiting';
      io.stdout.write(`${oneLine(`${issueName(copy)} → ${outcome}`, 1000)}\n`);
    }
    if (issues.length === 0) io.stdout.write(`Nothing in ${from.location} is waiting for ${nameOf(to)}.\n`);
    if (others > 0) io.stderr.write(`With --all, ${count(others, 'more open issue')} would be filed.\n`);
    if (problem) io.stderr.write(`${oneLine(problem, 1000)}\n`);
    return signal.aborted ? EXIT.interrupted : problem ? EXIT.undecided : 0;
  });
}
