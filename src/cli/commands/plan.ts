import { Planner } from '../../agents/planner.js';
import { howToSupply } from '../../agents/planning/secrecy.js';
import { oneLine } from '../../core/text.js';
import { connect } from '../../mcp/connect.js';
import { loadPlan } from '../../plan/load.js';
import { interruptibly } from '../interrupts.js';
import { usageError } from '../io.js';
import { modelFrom } from '../model.js';
import { planOutput } from '../plan-output.js';
import type { Invocation } from '../program.js';
import { Progress } from '../progress.js';
import { planOptionsFrom, startTimeoutFrom, targetFrom } from '../settings.js';

export async function run(invocation: Invocation): Promise<number> {
  const { flags, io } = invocation;
  if (flags.fromRecording) return convert(flags.fromRecording, invocation);
  const output = flags.output ?? (typeof flags.update === 'string' ? flags.update : undefined);
  const earlier = typeof flags.update === 'string' ? flags.update : flags.update ? output : undefined;
  if (flags.update && !earlier) throw usageError('--update needs the plan to add to.', 'Write --update plan.yaml.');
  const deliver = await planOutput(output, earlier, io);
  const model = modelFrom(flags);
  const options = { ...(await planOptionsFrom(invocation)), update: earlier ? await loadPlan(earlier) : undefined };
  const target = await targetFrom(invocation);
  const progress = new Progress(io);
  const plan = await interruptibly(io, async (signal) => {
    const server = await connect(target, {
      signal,
      timeoutMs: startTimeoutFrom(flags),
      secrets: Object.values(options.secrets ?? {}),
    });
    try {
      return await new Planner({ model }).on('event', progress.onPlannerEvent).plan(server, { ...options, signal });
    } finally {
      progress.clear();
      await server.close();
    }
  });
  for (const { tool, reason, fix } of plan.untested ?? []) {
    progress.line(oneLine(`Left out ${tool}: ${reason}${fix ? ` (${fix})` : ''}`, 500));
  }
  for (const { message } of plan.warnings ?? []) progress.line(oneLine(`Warning: ${message}`, 500));
  for (const line of howToSupply(plan)) progress.line(line);
  await deliver(plan);
  if (output !== undefined) progress.line(`Plan: ${output}`);
  return 0;
}

async function convert(file: string, { flags, io }: Invocation): Promise<number> {
  const { loadRecording } = await import('../../toolkit/recording/store.js');
  const { planFromRecording } = await import('../../toolkit/recording/to-plan.js');
  const deliver = await planOutput(flags.output, undefined, io);
  await deliver(planFromRecording(await loadRecording(file)));
  return 0;
}
