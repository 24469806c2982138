import { vouchedFor } from '../../core/checkers.js';
import { formatProblem } from '../../core/problems.js';
import { loadPlan } from '../../plan/load.js';
import { selectPhases } from '../../plan/select.js';
import { execute } from '../execution.js';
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
  if (warnings > MOST_WARNINGS) io.stderr.write(`"mcp-uat lint" shows all ${warnings} warnings.\n\n`);
  const only = flags.only && namesIn(flags.only);
  const subset = { executionMode: flags.executionMode, resumeFrom: flags.resumeFrom, only };
  selectPhases(plan, subset); // Refuses an unknown phase or test before any call.
  vouchedFor.add(plan);
  const staged = onToolkit(invocation, plan);
  const fleet = staged.flags.config ? await import('../fleet.js') : undefined;
  return (await fleet?.isFleet(staged)) && fleet
    ? fleet.runOnFleet(staged, plan)
    : execute(staged, async () => plan, { subset });
}
