import type { Relations } from '../plan/relations.js';
import type { TestCase } from '../plan/types.js';
import type { TestResult } from '../results/types.js';
import type { Scene } from './blame.js';
import { blame } from './blame.js';
import type { Fault } from './faults.js';
import { shrink } from './shrink.js';

/** Runs tests again on records of their own. */
export interface Replayer {
  relations: Relations;
  /** Whether these tests can be run again with no harm, and cleaned up after. */
  mayRepeat(tests: readonly TestCase[]): boolean;
  /** Whether a test is known to change nothing. */
  onlyReads(test: TestCase): boolean;
  /** The arguments of a test that its tool's schema does not require. */
  optionalIn(test: TestCase): string[];
  /** Their results, or nothing once the budget is spent or a replay of theirs has left a record behind. */
  run(tests: readonly TestCase[]): Promise<TestResult[] | undefined>;
}

/** Whether a failure came again, with the results that show it. A try whose set-up went wrong says neither. */
export type Attempt = (tests: readonly TestCase[]) => Promise<TestResult[] | 'passed' | undefined>;

const MOST_TRIES = 5;
/** After a replay that takes longer, one that fails again is enough. */
const SLOW_MS = 1000;

/** Tries a fault's first test again, and finds the fewest calls that show it. That may change which tool is at fault. */
export async function replay(fault: Fault, replayer: Replayer, scene: Scene): Promise<Fault> {
  const [first] = fault.tests;
  const { relations } = replayer;
  const chain = [...relations.before(first.id), first.id].flatMap((id) => relations.test(id) ?? []);
  const isByRule = !first.criteria_results?.some(({ decided_by }) => decided_by === 'claude');
  if (!isByRule || !replayer.mayRepeat(chain)) return fault;
  const attempt: Attempt = async (tests) => {
    const results = await replayer.run(tests);
    const last = results?.at(-1);
    if (last && failsAlike(last, first)) return results;
    return last?.status === 'pass' && last.duration_ms !== undefined ? 'passed' : undefined;
  };
  const tries = { failed: 1, total: 1 };
  let steps: TestResult[] | undefined;
  for (let isEnough = false; !isEnough && tries.total < MOST_TRIES; ) {
    const started = performance.now();
    const outcome = await attempt(chain);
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
