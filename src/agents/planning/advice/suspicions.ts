import { cited } from '../../../contract/notation.js';
import { oneLine } from '../../../core/text.js';
import { isOfData } from '../../../findings/identity.js';
import type { TestResult } from '../../../results/types.js';
import type { Guest } from '../guest/guest.js';
import { Objection, type Scenario } from '../guest/scenario.js';
import type { Sketch } from '../scripts/sketch.js';
import { EITHER, LENIENT } from '../scripts/sketch.js';
import type { Adviser } from './adviser.js';

/** What Claude says should hold, with the words that it takes for the promise. */
export type Suspicion = Scenario & { promise?: string };

/**
 * Tries a suspicion on fresh records, and gives the tests that it becomes, with a word for Claude.
 *
 * @throws Objection when its steps show nothing.
 */
export async function decideOn(suspicion: Suspicion, number: number, guest: Guest, adviser: Adviser) {
  const all = guest.sketchesOf(suspicion, number);
  const results = await guest.try(all, adviser.signal);
  const result = results.at(-1) as TestResult;
  const sketches = all.slice(0, results.length);
  const last = sketches.at(-1) as Sketch;
  const saw = oneLine(result.error_details ?? '', 600);
  // A server that breaks has failed, whatever was promised.
  const breaks = result.status === 'fail' && !isOfData(result);
  const isShown = result.status === 'pass' || (result.status === 'fail' && result.failure_kind !== 'store');
  if (!breaks && (!isShown || sketches.length < all.length))
    throw new Objection(
      `step ${results.length} did not pass, so the steps show nothing. Only the last may fail. ${saw}`,
    );

  const used = guest.tools.filter(({ name }) => sketches.some(({ tool }) => tool === name));
  const quote = adviser.quote(suspicion.promise, used);
  const owed = quote === undefined ? undefined : cited(quote);
  const firm = () => {
    Object.assign(last, owed && { ...owed, because: `as Claude reads it, ${owed.because}` });
    return sketches;
  };
  if (result.status === 'pass')
    return owed
      ? { sketches: firm(), outcome: 'It holds, and is kept as a test.' }
      : { outcome: 'It holds. It quotes no promise, so it is not kept.' };
  const again = await guest.try(sketches, adviser.signal);
  const replays = again.length === results.length && again.at(-1)?.failure_kind === result.failure_kind;
  if (replays && (owed || breaks))
    return { sketches: firm(), outcome: `It fails, and fails again, so it is a finding. ${saw}` };

  const doubt = replays ? 'it quotes no promise that code could find' : 'it failed only once in two tries';
  const question = `Should this hold: ${suspicion.name}? Claude suspects a fault, but ${doubt}. If it should, make the warn_criteria of its last test into pass_criteria.`;
  Object.assign(last, LENIENT, {
    warn_criteria: last.pass_criteria.filter((each) => each !== EITHER),
    question,
    store: undefined,
  });
  return { sketches, outcome: `It is kept as a question, since ${doubt}. ${saw}` };
}
