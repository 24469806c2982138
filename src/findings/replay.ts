import type { TestResult } from '../results/types.js';
import type { Scene } from './blame.js';
import { blame } from './blame.js';
import type { Fault } from './faults.js';
import { mayRestOnMore } from './faults.js';
import type { Attempt, Replayer } from './replayer.js';
import { shrink } from './shrink.js';

const MOST_TRIES = 5;
/** After a replay that takes longer, one that fails again is enough. */
const SLOW_MS = 1000;

/** Tries a fault's first test again, and finds the fewest calls that show it. That may change which tool is at fault. */
export async function replay(fault: Fault, replayer: Replayer, scene: Scene): Promise<Fault> {
  const [first] = fault.tests;
  const { relations } = replayer;
  const chainOf = (ids: string[]) => [...ids, first.id].flatMap((id) => relations.test(id) ?? []);
  const [least, all] = [chainOf(relations.needed(first.id)), chainOf(relations.before(first.id))];
  const isByRule = !first.criteria_results?.some(({ decided_by }) => decided_by === 'claude');
  if (!isByRule || !replayer.mayRepeat(all)) return fault;
  const attempt: Attempt = async (tests) => {
    const results = await replayer.run(tests);
    const last = results?.at(-1);
    if (last && failsAlike(last, first)) return results;
    return last?.status === 'pass' && last.duration_ms !== undefined ? 'passed' : undefined;
  };
  const tries = { failed: 1, total: 1 };
  let steps: TestResult[] | undefined;
  // A replay that leaves a record behind is the last, so the shortest goes first.
  let chain = first.law && !mayRestOnMore(fault) ? least : all;
  for (let isEnough = false; !isEnough && tries.total < MOST_TRIES; ) {
    const started = performance.now();
    const outcome = await attempt(chain);
    if (!Array.isArray(outcome) && !steps && chain.length < all.length) {
      chain = all;
      continue;
    }
    if (!outcome) break;
    tries.total++;
    if (outcome === 'passed') continue;
    tries.failed++;
    steps = outcome;
    isEnough = tries.failed === tries.total && performance.now() - started > SLOW_MS;
  }
  if (tries.total === 1) return fault;
  // What fails only sometimes cannot show that a call was needless.
  if (!steps || tries.failed < tries.total) return { ...fault, tries, steps };
  const fewest = await shrink(chain, steps, attempt, replayer);
  const isPinned = first.checks !== undefined || fault.identity.habit || (first.law && first.wording?.rank !== 'broad');
  const identity = isPinned
    ? fault.identity
    : blame(first, {
        ...scene,
        before: () => scene.before(first).filter(({ id }) => fewest.some((step) => step.id === id)),
      });
  return { ...fault, tries, steps: fewest, identity };
}

function failsAlike(again: TestResult, first: TestResult): boolean {
  const unmet = ({ criteria_results = [] }: TestResult) => criteria_results.findIndex(({ met }) => met === false);
  return again.status === 'fail' && again.failure_kind === first.failure_kind && unmet(again) === unmet(first);
}
