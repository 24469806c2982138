import { realpath } from 'node:fs/promises';
import { dirname, relative, sep } from 'node:path';
import { digest } from '../../core/digest.js';
import { readText, writeAtomically } from '../../core/files.js';
import { tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { checkReplaceable, notOurs, sealed, sealOf, writeSealed } from '../../core/seal.js';
import { isMarkdown } from '../../plan/load.js';
import { formatPlan, mergedText, savedFormat } from '../../plan/save.js';
import type { Plan } from '../../plan/types.js';
import type { Io } from '../io.js';

const PLAN = 'plan';
const ELSEWHERE = 'give -o another file';

/** How to hand over the plan that `plan` will make from `earlier`, or from nothing. It first checks that this loses nothing. */
export async function planOutput(
  output: string | undefined,
  earlier: string | undefined,
  io: Io,
): Promise<(plan: Plan) => Promise<void>> {
  if (output === undefined) return async (plan) => io.stdout.write(await formatPlan(plan, 'yaml', '.'), 'yaml');
  const syntax = savedFormat(output);
  const afresh = (plan: Plan) => formatPlan(plan, syntax, dirname(output));
  if (earlier === undefined) {
    await checkReplaceable(output, { name: PLAN, syntax }, `${ELSEWHERE}. To add to a plan, use --update`);
    return async (plan) => writeSealed(output, await afresh(plan), { name: PLAN, syntax });
  }

  const read = () => readText(earlier, 'plan', limits.planBytes);
  const before = await read();
  // What is made from an edited plan holds its edits, so only another update of that same file may replace it.
  const edited = `edited-plan-${digest(relative(dirname(output), earlier).split(sep)).slice(0, 8)}`;
  const kind = { name: sealOf(before) === PLAN ? PLAN : edited, syntax, replaces: [PLAN, edited] };
  // Only YAML has comments and a layout to carry over.
  const merges = syntax === 'yaml' && !isMarkdown(earlier) && savedFormat(earlier) === 'yaml';
  const updated = (plan: Plan) => (merges ? mergedText(plan, before, earlier) : afresh(plan));
  if ((await realpath(earlier)) !== (await realpath(output).catch(() => undefined))) {
    await checkReplaceable(output, kind, ELSEWHERE);
    return async (plan) => writeSealed(output, await updated(plan), kind);
  }

  if (!merges && tryParseJson(before) === undefined) throw notOurs(output, 'its comments would be lost', ELSEWHERE);
  return async (plan) => {
    const text = await updated(plan);
    if ((await read()) !== before) throw notOurs(output, 'it was edited during the update', 'update it again');
    await writeAtomically(output, sealed(text, kind));
  };
}
