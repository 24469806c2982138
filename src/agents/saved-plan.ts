import { join } from 'node:path';
import type { Contract } from '../contract/types.js';
import type { ToolServer } from '../mcp/types.js';
import { saveGeneratedPlan } from '../plan/save.js';
import type { Plan } from '../plan/types.js';
import { saveDraft } from '../run/folder/contract-output.js';
import { OUTPUTS, saveScenarios } from '../run/folder/outputs.js';
import type { Planner, PlanOptions } from './planner.js';

/** A plan, with the contract that was drafted for it. */
export interface Planned {
  plan: Plan;
  drafted?: Contract;
}

export async function planWithDraft(planner: Planner, server: ToolServer, options: PlanOptions): Promise<Planned> {
  let drafted: Contract | undefined;
  planner.once('plan:contract', ({ contract }) => {
    drafted = contract;
  });
  return { plan: await planner.plan(server, options), drafted };
}

/** Writes what planning gave into a run's folder. `source` is the file of the contract that it started from. */
export async function savePlanned(directory: string, { plan, drafted }: Planned, source?: string): Promise<Plan> {
  if (drafted) {
    await saveDraft(directory, drafted, source);
    await saveScenarios(directory, plan);
  }
  await saveGeneratedPlan(plan, join(directory, OUTPUTS.plan.file));
  return plan;
}
