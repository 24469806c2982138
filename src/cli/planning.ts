import { join } from 'node:path';
import { Planner, type PlanOptions } from '../agents/planner.js';
import { ownTests } from '../agents/planning/options.js';
import { type Planned, planWithDraft, savePlanned } from '../agents/saved-plan.js';
import { loadPlan } from '../plan/load.js';
import type { Plan } from '../plan/types.js';
import { OUTPUTS } from '../run/folder/outputs.js';
import type { Invocation } from './invocation.js';
import { modelFrom } from './options/model.js';
import { plansFrom } from './plans.js';
import { acceptReaders } from './readers.js';
import { planOptionsFrom } from './settings.js';
import type { Stage } from './stage.js';

/** Reads the flags of planning, so that a bad one is refused before any server starts, and gives the step itself. */
export async function planningFrom(invocation: Invocation, update?: Plan): Promise<(stage: Stage) => Promise<Planned>> {
  const planner = new Planner({ model: modelFrom(invocation.flags) });
  const tests = invocation.files.length > 0 ? await plansFrom(invocation) : undefined;
  const options: PlanOptions = { ...(await planOptionsFrom(invocation)), update, tests };
  if (tests) ownTests(tests, options);
  return async (stage) => {
    const { server, folder, progress, signal } = stage;
    const contract = await acceptReaders(invocation, stage, options);
    planner.on('event', progress.onPlannerEvent);
    return planWithDraft(planner, server, { ...options, contract, folder, directory: folder?.path, signal });
  };
}

/** The same for a person's plan, which gets the calls that make its records and is saved in the run's folder. */
export async function preparingFrom(invocation: Invocation, own: Plan): Promise<(stage: Stage) => Promise<Plan>> {
  if (invocation.flags.resume) return savedPlan;
  const options = await planOptionsFrom(invocation);
  ownTests(own, options);
  return async (stage) => {
    const { server, folder, progress, signal } = stage;
    const planner = new Planner().on('event', progress.onPlannerEvent);
    const plan = await planner.prepare(own, server, { ...options, folder, directory: folder?.path, signal });
    return savePlanned(stage.directory, { plan });
  };
}

/** The plan of a run that is resumed. */
export const savedPlan = ({ directory }: Stage) => loadPlan(join(directory, OUTPUTS.plan.file));
