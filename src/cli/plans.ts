import { existsSync, statSync } from 'node:fs';
import { formatProblem } from '../core/documents/problems.js';
import { loadPlan } from '../plan/load.js';
import type { Plan } from '../plan/types.js';
import type { Invocation } from './invocation.js';
import { modelFrom } from './options/model.js';
import { suppliedNames } from './settings.js';

const MOST_WARNINGS = 10;

const fileSize = (file: string) => (existsSync(file) ? statSync(file).size : 0);

/** The plans that the command line names, as one. Their first warnings are printed. */
export async function plansFrom({ files, flags, io }: Invocation): Promise<Plan> {
  io.engine.tune(files.reduce((sum, file) => sum + fileSize(file), 0));
  let warnings = 0;
  const plan = await loadPlan(files, {
    // A resumed run has the variables of its journal too.
    variables: flags.resume ? undefined : suppliedNames(flags),
    onWarning(warning) {
      if (warning.code === 'needs_claude' && modelFrom(flags)) return;
      if (++warnings <= MOST_WARNINGS) io.stderr.write(`${formatProblem(warning)}\n\n`);
    },
  });
  if (warnings > MOST_WARNINGS) io.stderr.write(`"mcp-uat lint" shows all ${warnings} warnings.\n\n`);
  return plan;
}
