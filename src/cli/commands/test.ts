import { savePlanned } from '../../agents/saved-plan.js';
import { UatError } from '../../core/errors.js';
import { shellWord } from '../../core/text.js';
import { diedWhilePlanning } from '../../run/folder/folder.js';
import { execute } from '../execution.js';
import type { Invocation } from '../invocation.js';
import { contractFileOf } from '../options/permissions.js';
import { planningFrom, savedPlan } from '../planning.js';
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
  if (resume) return execute(invocation, savedPlan);
  const planOn = await planningFrom(invocation);
  const getPlan = async (stage: Stage) =>
    savePlanned(stage.directory, await planOn(stage), await contractFileOf(invocation));
  return execute(invocation, getPlan, {
    afterwards(plan, { server, progress }) {
      const offer = offerReaders(invocation, plan, server.info);
      if (offer) progress.line(`\n${offer}`);
    },
  });
}
