import { uniqueBy } from '../../core/lists.js';
import type { TestCase } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import { blame } from '../faults/blame.js';
import { type Fault, mayRestOnMore } from '../faults/fault.js';
import type { Scene } from '../faults/scene.js';
import { isOfData, unmetOf, unsteadyIdentity } from '../identity.js';
import type { Attempt, Replayer } from './replayer.js';
import { boldest, shrink } from './shrink.js';
import { type Failure, narrowed, without } from './spare.js';

const MOST_TRIES = 5;
/** After a replay that takes longer, one that fails again is enough. */
const SLOW_MS = 1000;
/** How often a read is sent after the same calls, to see whether it keeps to its answer. */
const ASKS = 3;

/** Tries a fault's first test again, and finds the fewest calls that show it. That may change which tool is at fault. */
export async function replay(fault: Fault, replayer: Replayer, scene: Scene): Promise<Fault> {
  const [first] = fault.tests;
  const failure = { last: first, tool: fault.identity.tool, onlyReads: replayer.onlyReads };
  const all = chainOf(replayer.before(first), first, replayer);
  const isByRule = !first.criteria_results?.some(({ decided_by }) => decided_by === 'claude');
  if (!isByRule || !replayer.mayRepeat(all)) return fault;
  const chains = first.law && !mayRestOnMore(fault) ? shortestFirst(all, failure, replayer, scene) : [all];
  const { chain, steps, tries, isUnsteady } = await confirm(chains, first, replayer);
  if (isUnsteady) return { ...fault, identity: unsteadyIdentity(first), steps, tries };
  if (tries.total === 1) return fault;
  // What fails only sometimes cannot show that a call was needless.
  if (!steps || tries.failed < tries.total) return { ...fault, tries, steps };
  const attempt: Attempt = async (tests) => {
    const results = (await replayer.run(tests)) ?? [];
    const last = results.at(-1);
    return last && failsAlike(last, first) && results.every(({ status }) => status !== 'error') ? results : undefined;
  };
  const fewest = await shrink(chain, steps, attempt, replayer, failure);
  const isPinned = first.checks !== undefined || fault.identity.habit || (first.law && first.wording?.rank !== 'broad');
  // A read that was spare still tells which tool is at fault.
  const bears = ({ id, tool }: TestResult) => fewest.some((step) => step.id === id) || scene.reads(tool) === true;
  const before = () => scene.before(first).filter(bears);
  return { ...fault, tries, steps: fewest, identity: isPinned ? fault.identity : blame(first, { ...scene, before }) };
}

type Chain = readonly TestCase[];

function chainOf(ids: string[], last: TestResult, { relations }: Replayer): Chain {
  const tests = [...ids, last.id].flatMap((id) => relations.test(id) ?? []);
  return narrowed(tests, last);
}

/** The chains that may show a law's failure. One that does and leaves a record behind may be the last to be tried. */
function shortestFirst(all: Chain, failure: Failure, replayer: Replayer, scene: Scene): Chain[] {
  const least = chainOf(replayer.relations.needed(failure.last.id), failure.last, replayer);
  const quiet = all.filter(replayer.onlyReads).reduce((tests, { id }) => without(id, tests, failure), all);
  return uniqueBy([boldest(least, failure, scene.result), least, quiet, all], (tests) =>
    tests.map(({ id }) => id).join(),
  );
}

/** Finds the first of the chains that shows the failure, and how often it does. */
async function confirm([shortest = [], ...longer]: Chain[], first: TestResult, replayer: Replayer) {
  const tries = { failed: 1, total: 1 };
  let chain = shortest;
  let steps: TestResult[] | undefined;
  for (let isEnough = false; !isEnough && tries.total < MOST_TRIES; ) {
    const started = performance.now();
    const final = chain.at(-1) as TestCase;
    const asks = chain.length > 1 && isOfData(first) && replayer.onlyReads(final) && !final.poll ? ASKS : 1;
    const results = (await replayer.run([...chain, ...Array<TestCase>(asks - 1).fill(final)])) ?? [];
    const answers = results.slice(-asks);
    const wrong = answers.filter((answer) => failsAlike(answer, first));
    const hasPassed = answers.some(({ status, duration_ms }) => status === 'pass' && duration_ms !== undefined);
    if (wrong[0]) steps = results.slice(0, results.indexOf(wrong[0]) + 1);
    if (wrong[0] && hasPassed) {
      const asked = { failed: tries.failed + wrong.length, total: tries.total + asks };
      return { chain, steps, tries: asked, isUnsteady: true };
    }
    if (!steps && longer.length > 0) {
      chain = longer.shift() ?? chain;
      continue;
    }
    // A try whose set-up went wrong says nothing.
    if (!wrong[0] && !hasPassed) break;
    tries.total++;
    if (hasPassed) continue;
    tries.failed++;
    isEnough = replayer.hasLeft() || (tries.failed === tries.total && performance.now() - started > SLOW_MS);
  }
  return { chain, steps, tries };
}

function failsAlike(again: TestResult, first: TestResult): boolean {
  const unmet = (test: TestResult) => unmetOf(test)[0]?.criterion;
  // A law's one criterion is reworded when its baseline comes from another call.
  const isSame = unmet(again) === unmet(first) || (first.law !== undefined && again.criteria_results?.length === 1);
  return again.status === 'fail' && again.failure_kind === first.failure_kind && isSame;
}
