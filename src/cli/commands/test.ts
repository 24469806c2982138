import { join } from 'node:path';
import { Planner } from '../../agents/planner.js';
import { loadPlan } from '../../plan/load.js';
import { saveGeneratedPlan } from '../../plan/save.js';
import { OUTPUTS } from '../../run/outputs.js';
import { execute } from '../execution.js';
import { modelFrom } from '../model.js';
import type { Invocation } from '../program.js';
import { planOptionsFrom } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const fleet = invocation.flags.config ? await import('../fleet.js') : undefined;
  if ((await fleet?.isFleet(invocation)) && fleet) return fleet.runOnFleet(invocation);
  if (invocation.flags.resume)
    return execute(invocation, ({ directory }) => loadPlan(join(directory, OUTPUTS.plan.file)));
  const model = modelFrom(invocation.flags);
  const options = await planOptionsFrom(invocation);
  return execute(invocation, async ({ server, directory, progress, signal }) => {
    const plan = await new Planner({ model }).on('event', progress.onPlannerEvent).plan(server, { ...options, signal });
    await saveGeneratedPlan(plan, join(directory, OUTPUTS.plan.file));
    return plan;
  });
}
