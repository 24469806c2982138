import { checkOutputs, PLANNED, VERDICTS } from '../run/outputs.js';
import type { Invocation } from './program.js';

/** Refuses an `--out` in which the run of one server would replace somebody's own file. */
export async function checkOut({ flags: { out, resume }, plans }: Invocation): Promise<void> {
  if (out) await checkOutputs(out, [...(plans && !resume ? PLANNED : []), ...VERDICTS]);
}
