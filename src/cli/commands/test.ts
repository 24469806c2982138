import { join } from 'node:path';
import { Planner } from '../../agents/planner.js';
import { loadPlan } from '../../plan/load.js';
import { savePlan } from '../../plan/save.js';
import { execute } from '../execution.js';
import { modelFrom } from '../model.js';
import type { Invocation } from '../program.js';
import { planOptionsFrom } from '../settings.js';

const PLAN_FILE = 'plan.yaml';

export async function run(invocation: Invocation): Promise<number> {
  const fleet = invocation.flags.config ? await import('../fleet.js') : undefined;
  if ((await fleet?.isFleet(invocation)) && fleet) return fleet.runOnFleet(invocation);
  if (invocation.flags.resume) return execute(invocation, ({ directory }) => loadPlan(join(directory, PLAN_FILE)));
  const model = modelFrom(invocation.flags);
  const options = await planOptionsFrom(invocation);
  return execute(invocation, async ({ server, directory, progress, signal }) => {
    const plan = await new Planner({ model }).on('event', progress.onPlannerEvent).plan(server, { ...options, signal });
    await savePlan(plan, join(directory, PLAN_FILE));
    return plan;
  });
}
