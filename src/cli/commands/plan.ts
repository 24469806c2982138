import { howToSupply } from '../../agents/planning/document/secrecy.js';
import { saveContract } from '../../contract/save.js';
import { awaitsAcceptance, CONTRACT_FILE } from '../../contract/types.js';
import { usageError } from '../../core/options.js';
import { oneLine } from '../../core/text.js';
import { loadPlan } from '../../plan/load.js';
import { forgetIfSwept } from '../../run/folder/folder.js';
import type { Invocation } from '../invocation.js';
import { modelFrom } from '../options/model.js';
import { contractFileOf, permitsWrites } from '../options/permissions.js';
import { planOutput } from '../output/plan-output.js';
import { planningFrom } from '../planning.js';
import { offerReaders } from '../readers.js';
import type { Stage } from '../stage.js';
import { onStage } from '../stage.js';

export async function run(invocation: Invocation): Promise<number> {
  const { flags, io } = invocation;
  if (flags.fromRecording) return convert(flags.fromRecording, invocation);
  if (invocation.words.some((word) => word.startsWith('--requirements')) && !modelFrom(flags))
    throw usageError(
      'Only Claude plans from --requirements.',
      'Add --claude. With no model, "run" and "test" report on them.',
    );
  const output = flags.output ?? (typeof flags.update === 'string' ? flags.update : undefined);
  const earlier = typeof flags.update === 'string' ? flags.update : flags.update ? output : undefined;
  if (flags.update && !earlier) throw usageError('--update needs the plan to add to.', 'Write --update plan.yaml.');
  const deliver = await planOutput(output, earlier, io);
  const planOn = await planningFrom(invocation, earlier ? await loadPlan(earlier) : undefined);
  const mayWrite = permitsWrites(flags) && flags.explore !== false;
  const work = async (stage: Stage) => {
    return { ...stage, ...(await planOn(stage).finally(() => forgetIfSwept(stage.directory))) };
  };
  const { plan, drafted, server, progress } = await onStage(invocation, work, mayWrite);
  for (const { tool, reason, fix } of (plan.untested ?? []).filter((each) => !awaitsAcceptance(each))) {
    progress.line(oneLine(`Left out ${tool}: ${reason}${fix ? ` (${fix})` : ''}`, 500));
  }
  for (const { message } of plan.warnings ?? []) progress.line(oneLine(`Warning: ${message}`, 500));
  for (const line of howToSupply(plan)) progress.line(line);
  await deliver(plan);
  if (output !== undefined) progress.line(`Plan: ${output}`);
  if (flags.saveContract && drafted) {
    const file = (await contractFileOf(invocation)) ?? CONTRACT_FILE;
    await saveContract(drafted, file);
    progress.line(`Contract: ${file}`);
  }
  const offer = offerReaders(invocation, plan, server.info);
  if (offer) progress.line(`\n${offer}`);
  return 0;
}

async function convert(file: string, { flags, io }: Invocation): Promise<number> {
  const { loadRecording } = await import('../../toolkit/recording/store.js');
  const { planFromRecording } = await import('../../toolkit/recording/to-plan.js');
  const deliver = await planOutput(flags.output, undefined, io);
  await deliver(planFromRecording(await loadRecording(file)));
  return 0;
}
