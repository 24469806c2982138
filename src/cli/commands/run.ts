import { dirname, join } from 'node:path';
import { vouchedFor } from '../../core/checkers.js';
import { digest } from '../../core/digest.js';
import { formatProblem } from '../../core/problems.js';
import { loadResults } from '../../findings/load.js';
import { withTestsOfFindings } from '../../findings/only.js';
import { loadPlan } from '../../plan/load.js';
import { selectPhases } from '../../plan/select.js';
import type { Plan } from '../../plan/types.js';
import type { Finding } from '../../results/finding.js';
import { RESULTS_FILE } from '../../results/locate.js';
import { execute } from '../execution.js';
import { usageError } from '../io.js';
import { modelFrom } from '../model.js';
import { namesIn } from '../permissions.js';
import type { Invocation } from '../program.js';
import { onToolkit, suppliedNames } from '../settings.js';

const MOST_WARNINGS = 10;

export async function run(invocation: Invocation): Promise<number> {
  const { file, flags, io } = invocation;
  let warnings = 0;
  const plan = await loadPlan(file, {
    // A resumed run has the variables of its journal too.
    variables: flags.resume ? undefined : suppliedNames(flags),
    onWarning(warning) {
      if (warning.code === 'needs_claude' && modelFrom(flags)) return;
      if (++warnings <= MOST_WARNINGS) io.stderr.write(`${formatProblem(warning)}\n\n`);
    },
  });
  if (plan.metadata.mode === 'api' && flags.url && !flags.openapi)
    throw usageError('This plan is for an HTTP API, and --url alone means an MCP server.', 'Add --openapi <file>.');
  if (warnings > MOST_WARNINGS) io.stderr.write(`"mcp-uat lint" shows all ${warnings} warnings.\n\n`);
  const only = flags.only && withTestsOfFindings(namesIn(flags.only), plan, await findingsBeside(file, plan));
  const subset = { executionMode: flags.executionMode, resumeFrom: flags.resumeFrom, only };
  selectPhases(plan, subset); // Refuses an unknown phase or test before any call.
  vouchedFor.add(plan);
  const staged = onToolkit(invocation, plan);
  const fleet = staged.flags.config ? await import('../fleet.js') : undefined;
  return (await fleet?.isFleet(staged)) && fleet
    ? fleet.runOnFleet(staged, plan)
    : execute(staged, async () => plan, { subset });
}

/** The findings of the run that wrote this plan. They say which one test shows each. */
async function findingsBeside(file: string, plan: Plan): Promise<Finding[]> {
  const results = await loadResults(join(dirname(file), RESULTS_FILE)).catch(() => undefined);
  return results?.metadata.plan_digest === digest(plan.phases) ? (results.findings ?? []) : [];
}
