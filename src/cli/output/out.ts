import { checkDraft } from '../../run/folder/contract-output.js';
import { checkOutputs, PLANNED, VERDICTS } from '../../run/folder/outputs.js';
import type { Invocation } from '../invocation.js';
import { contractFileOf } from '../options/permissions.js';

/** Refuses an `--out` in which the run of one server would replace somebody's own file. */
export async function checkOut(invocation: Invocation): Promise<void> {
  const { out, resume } = invocation.flags;
  const plans = invocation.plans && !resume;
  if (out) await checkOutputs(out, [...(plans ? PLANNED : []), ...VERDICTS]);
  if (out && plans) await checkDraft(out, await contractFileOf(invocation));
}
