import { Planner } from '../../agents/planner.js';
import { oneLine } from '../../core/text.js';
import { connect } from '../../mcp/connect.js';
import { formatPlan, savePlan } from '../../plan/save.js';
import { interruptibly } from '../interrupts.js';
import type { Invocation } from '../program.js';
import { Progress } from '../progress.js';
import { planOptionsFrom, startTimeoutFrom, targetFrom } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const { flags, io } = invocation;
  const options = planOptionsFrom(flags);
  const target = await targetFrom(invocation);
  const progress = new Progress(io);
  const plan = await interruptibly(io, async (signal) => {
    const server = await connect(target, { signal, timeoutMs: startTimeoutFrom(flags) });
    try {
      return await new Planner().on('event', progress.onPlannerEvent).plan(server, { ...options, signal });
    } finally {
      progress.clear();
      await server.close();
    }
  });
  for (const { tool, reason, fix } of plan.untested ?? []) {
    progress.line(oneLine(`Left out ${tool}: ${reason}${fix ? ` (${fix})` : ''}`, 500));
  }
  for (const { message } of plan.warnings ?? []) progress.line(oneLine(`Warning: ${message}`, 500));
  if (flags.output === undefined) io.stdout.write(await formatPlan(plan));
  else {
    await savePlan(plan, flags.output);
    progress.line(`Plan: ${flags.output}`);
  }
  return 0;
}
