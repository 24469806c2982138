import { join } from 'node:path';
import { UatError } from '../../core/errors.js';
import { shellWord } from '../../core/text.js';
import { loadPlan } from '../../plan/load.js';
import { saveGeneratedPlan } from '../../plan/save.js';
import { saveDraft } from '../../run/folder/contract-output.js';
import { diedWhilePlanning } from '../../run/folder/folder.js';
import { OUTPUTS, saveScenarios } from '../../run/folder/outputs.js';
import { execute } from '../execution.js';
import type { Invocation } from '../invocation.js';
import { contractFileOf } from '../options/permissions.js';
import { planningFrom } from '../planning.js';
import { offerReaders } from '../readers.js';
import type { Stage } from '../stage.js';

export async function run(invocation: Invocation): Promise<number> {
  const fleet = invocation.flags.config ? await import('../fleet.js') : undefined;
  if ((await fleet?.isFleet(invocation)) && fleet) return fleet.runOnFleet(invocation);
  const { resume, out } = invocation.flags;
  if (resume && out && (await diedWhilePlanning(out))) {
    throw new UatError('CANNOT_RESUME', 'That run stopped while it was planning, so it has no tests to go on with.', {
      suggestion: `Run: mcp-uat cleanup ${shellWord(out)} -- <server command>. Then start anew, without --resume.`,
    });
  }
  if (resume) return execute(invocation, ({ directory }) => loadPlan(join(directory, OUTPUTS.plan.file)));
  const planOn = await planningFrom(invocation);
  const getPlan = async (stage: Stage) => {
    const { plan, drafted } = await planOn(stage);
    await saveDraft(stage.directory, drafted, await contractFileOf(invocation));
    await saveScenarios(stage.directory, plan);
    await saveGeneratedPlan(plan, join(stage.directory, OUTPUTS.plan.file));
    return plan;
  };
  return execute(invocation, getPlan, {
    afterwards(plan, { server, progress }) {
      const offer = offerReaders(invocation, plan, server.info);
      if (offer) progress.line(`\n${offer}`);
    },
  });
}
