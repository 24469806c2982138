import { Planner, type PlanOptions } from '../agents/planner.js';
import type { Contract } from '../contract/types.js';
import type { Plan } from '../plan/types.js';
import { modelFrom } from './model.js';
import type { Invocation } from './program.js';
import { acceptReaders } from './readers.js';
import { planOptionsFrom } from './settings.js';
import type { Stage } from './stage.js';

/** Reads the flags of planning, so that a bad one is refused before any server starts, and gives the step itself. */
export async function planningFrom(
  invocation: Invocation,
  update?: Plan,
): Promise<(stage: Stage) => Promise<{ plan: Plan; drafted?: Contract }>> {
  const planner = new Planner({ model: modelFrom(invocation.flags) });
  const options: PlanOptions = { ...(await planOptionsFrom(invocation)), update };
  return async (stage) => {
    const { server, folder, progress, signal } = stage;
    const contract = await acceptReaders(invocation, stage, options);
    planner.on('event', progress.onPlannerEvent);
    let drafted: Contract | undefined;
    planner.on('plan:contract', (event) => {
      drafted = event.contract;
    });
    const plan = await planner.plan(server, { ...options, contract, folder, directory: folder?.path, signal });
    return { plan, drafted };
  };
}
