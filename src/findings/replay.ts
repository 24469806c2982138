import { uniqueBy } from '../core/lists.js';
import type { TestCase } from '../plan/types.js';
import type { TestResult } from '../results/types.js';
import { blame } from './blame.js';
import type { Fault } from './fault.js';
import { mayRestOnMore } from './fault.js';
import { isOfData, unmetOf, unsteadyIdentity } from './identity.js';
import type { Attempt, Replayer } from './replayer.js';
import type { Scene } from './scene.js';
import { boldest, shrink } from './shrink.js';
import { narrowed, without } from './spare.js';

const MOST_TRIES = 5;
/** After a replay that takes longer, one that fails again is enough. */
const SLOW_MS = 1000;
/** How often a read is sent after the same calls, to see whether it keeps to its answer. */
const ASKS = 3;

/** Tries a fault's first test again, and finds the fewest calls that show it. That may change which tool is at fault. */
export async function replay(fault: Fault, replayer: Replayer, scene: Scene): Promise<Fault> {
  const [first] = fault.tests;
  const { relations, onlyReads } = replayer;
  const chainOf = (ids: string[]) => [...ids, first.id].flatMap((id) => relations.test(id) ?? []);
  const all = narrowed(chainOf(replayer.before(first)), first);
  const isByRule = !first.criteria_results?.some(({ decided_by }) => decided_by === 'claude');
  if (!isByRule || !replayer.mayRepeat(all)) return fault;
  const failure = { last: first, tool: fault.identity.tool, onlyReads };
  const least = narrowed(chainOf(relations.needed(first.id)), first);
  // A replay that shows the failure and leaves a record behind is the last, so the shortest goes first.
  const quiet = all.reduce((tests, test) => (onlyReads(test) ? without(test.id, tests, failure) : tests), all);
  const choices =
    first.law && !mayRestOnMore(fault) ? [boldest(least, failure, scene.result), least, quiet, all] : [all];
  const chains = uniqueBy(choices, (tests) => tests.map(({ id }) => id).join());
  const attempt: Attempt = async (tests) => {
    const results = await replayer.run(tests);
    const last = results?.at(-1);
    if (last && failsAlike(last, first)) return results;
    return hasPassed(last) ? 'passed' : undefined;
  };

  const tries = { failed: 1, total: 1 };
  let [chain = all, steps]: [(readonly TestCase[])?, TestResult[]?] = [chains.shift()];
  for (let isEnough = false; !isEnough && tries.total < MOST_TRIES; ) {
    const started = performance.now();
    const final = chain.at(-1) as TestCase;
    const asks = chain.length > 1 && isOfData(first) && onlyReads(final) && !final.poll ? ASKS : 1;
    const results = await replayer.run([...chain, ...Array<TestCase>(asks - 1).fill(final)]);
    const answers = results?.slice(-asks) ?? [];
    const wrong = answers.filter((answer) => failsAlike(answer, first));
    const shown = wrong[0] && [...(results?.slice(0, -asks) ?? []), wrong[0]];
    if (results && shown && answers.some(hasPassed)) {
      const calls = results.slice(0, results.indexOf(wrong[0] as TestResult) + 1);
      const asked = { failed: tries.failed + wrong.length, total: tries.total + asks };
      return { ...fault, identity: unsteadyIdentity(first), steps: calls, tries: asked };
    }
    if (!shown && !steps && chains.length > 0) {
      chain = chains.shift() ?? all;
      continue;
    }
    if (!shown && !answers.some(hasPassed)) break;
    tries.total++;
    if (!shown) continue;
    tries.failed++;
    steps = shown;
    isEnough = replayer.hasLeft() || (tries.failed === tries.total && performance.now() - started > SLOW_MS);
  }
  if (tries.total === 1) return fault;
  // What fails only sometimes cannot show that a call was needless.
  if (!steps || tries.failed < tries.total) return { ...fault, tries, steps };
  const fewest = await shrink(chain, steps, attempt, replayer, failure);
  const isPinned = first.checks !== undefined || fault.identity.habit || (first.law && first.wording?.rank !== 'broad');
  // A refused call or a read that was spare still told which tool is at fault.
  const bears = ({ id, tool }: TestResult) => fewest.some((step) => step.id === id) || scene.reads(tool) === true;
  const identity = isPinned
    ? fault.identity
    : blame(first, { ...scene, before: () => scene.before(first).filter(bears) });
  return { ...fault, tries, steps: fewest, identity };
}

/** A test that did not apply passes without a call. */
const hasPassed = (result: TestResult | undefined) => result?.status === 'pass' && result.duration_ms !== undefined;

function failsAlike(again: TestResult, first: TestResult): boolean {
  const unmet = (test: TestResult) => unmetOf(test)[0]?.criterion;
  // A generated test that was cut down to one criterion may have it in other words.
  const isSame = unmet(again) === unmet(first) || again.criteria_results?.length === 1;
  return again.status === 'fail' && again.failure_kind === first.failure_kind && isSame;
}
