import { dirname, join } from 'node:path';
import { vouchedFor } from '../../core/checkers.js';
import { digest } from '../../core/digest.js';
import { usageError } from '../../core/options.js';
import { loadResults } from '../../findings/load.js';
import { withTestsOfFindings } from '../../findings/only.js';
import { firstToAsk } from '../../plan/given.js';
import { planFiles } from '../../plan/origin.js';
import { selectPhases } from '../../plan/select.js';
import type { Plan } from '../../plan/types.js';
import { RESULTS_FILE } from '../../results/files/locate.js';
import type { Finding } from '../../results/finding.js';
import { execute } from '../execution.js';
import type { Invocation } from '../invocation.js';
import { namesIn } from '../options/permissions.js';
import { plansFrom } from '../plans.js';
import { onToolkit } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const { file, flags } = invocation;
  const plan = await plansFrom(invocation);
  if (plan.metadata.mode === 'api' && flags.url && !flags.openapi)
    throw usageError('This plan is for an HTTP API, and --url alone means an MCP server.', 'Add --openapi <file>.');
  // Several files, and the calls that make what tests are given, are run from one plan in the run's folder.
  const isComposed = !planFiles.has(plan) || firstToAsk(plan) !== undefined;
  const findings = flags.only && !isComposed ? await findingsBeside(file, plan) : [];
  const only = flags.only && withTestsOfFindings(namesIn(flags.only), plan, findings);
  const subset = { executionMode: flags.executionMode, resumeFrom: flags.resumeFrom, only };
  selectPhases(plan, subset); // Refuses an unknown phase or test before any call.
  vouchedFor.add(plan);
  const staged = onToolkit(invocation, plan);
  const fleet = staged.flags.config ? await import('../fleet.js') : undefined;
  if ((await fleet?.isFleet(staged)) && fleet) return fleet.runOnFleet(staged, plan);
  const getPlan = isComposed ? await (await import('../planning.js')).preparingFrom(staged, plan) : async () => plan;
  return execute({ ...staged, plans: isComposed }, getPlan, { subset });
}

/** The findings of the run that wrote this plan. They say which one test shows each. */
async function findingsBeside(file: string, plan: Plan): Promise<Finding[]> {
  const results = await loadResults(join(dirname(file), RESULTS_FILE)).catch(() => undefined);
  return results?.metadata.plan_digest === digest(plan.phases) ? (results.findings ?? []) : [];
}
