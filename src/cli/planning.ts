import { join } from 'node:path';
import { Planner, type PlanOptions } from '../agents/planner.js';
import { ownTests } from '../agents/planning/options.js';
import type { Contract } from '../contract/types.js';
import { loadPlan } from '../plan/load.js';
import { saveGeneratedPlan } from '../plan/save.js';
import type { Plan } from '../plan/types.js';
import { OUTPUTS } from '../run/folder/outputs.js';
import type { Invocation } from './invocation.js';
import { modelFrom } from './options/model.js';
import { plansFrom } from './plans.js';
import { acceptReaders } from './readers.js';
import { planOptionsFrom } from './settings.js';
import type { Stage } from './stage.js';

/** Reads the flags of planning, so that a bad one is refused before any server starts, and gives the step itself. */
export async function planningFrom(
  invocation: Invocation,
  update?: Plan,
): Promise<(stage: Stage) => Promise<{ plan: Plan; drafted?: Contract }>> {
  const planner = new Planner({ model: modelFrom(invocation.flags) });
  const tests = invocation.files.length > 0 ? await plansFrom(invocation) : undefined;
  const options: PlanOptions = { ...(await planOptionsFrom(invocation)), update, tests };
  if (tests) ownTests(tests, options);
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

/** The same for a person's plan, which gets the calls that make its records and is saved in the run's folder. */
export async function preparingFrom(invocation: Invocation, own: Plan): Promise<(stage: Stage) => Promise<Plan>> {
  const fileIn = ({ directory }: Stage) => join(directory, OUTPUTS.plan.file);
  if (invocation.flags.resume) return (stage) => loadPlan(fileIn(stage));
  const options = await planOptionsFrom(invocation);
  ownTests(own, options);
  return async (stage) => {
    const { server, folder, progress, signal } = stage;
    const planner = new Planner().on('event', progress.onPlannerEvent);
    const plan = await planner.prepare(own, server, { ...options, folder, directory: folder?.path, signal });
    await saveGeneratedPlan(plan, fileIn(stage));
    return plan;
  };
}
