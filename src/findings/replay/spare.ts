import { compact, textsIn } from '../../core/json.js';
import { isDenial, isFormula, isMove, textsSought } from '../../criteria/meaning.js';
import { parseCriterion } from '../../criteria/parse.js';
import { Relations } from '../../plan/relations.js';
import type { TestCase } from '../../plan/types.js';
import { RUN_ID, variablesUsed } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';
import { brokenIn, isOfData, unmetOf } from '../identity.js';

// Which calls can go from a chain whose last test fails, so that the rest would still pass once the fault is mended.

/** What is known of the failure at the end of a chain. */
export interface Failure {
  last: TestResult;
  /** The tool at fault, of which the steps keep a call. */
  tool: string;
  onlyReads(test: TestCase): boolean;
}

/** The chain with a generated test at its end cut down to the criterion that failed, since others may need more calls. */
export function narrowed(chain: readonly TestCase[], last: TestResult): readonly TestCase[] {
  const [final, unmet] = [chain.at(-1), brokenIn(last)];
  if (!final?.generated || !unmet) return chain;
  if (!final.pass_criteria.includes(unmet.criterion)) return chain;
  return chain.with(-1, { ...final, pass_criteria: [unmet.criterion], warn_criteria: [] });
}

/** The chain without any of its spare calls. */
export function withoutSpare(chain: readonly TestCase[], failure: Failure): readonly TestCase[] {
  const fewer = chain.reduceRight((tests, { id }) => without(id, tests, failure), chain);
  return fewer.length < chain.length ? withoutSpare(fewer, failure) : chain;
}

/** The chain without this test, if that is spare. What the test waited for, those that waited for it now do. */
export function without(id: string, chain: readonly TestCase[], failure: Failure): readonly TestCase[] {
  const place = chain.findIndex((test) => test.id === id);
  const [test, later] = [chain[place], chain.slice(place + 1)];
  if (!test || later.length === 0) return chain;
  const isUsed = later.some((other) => variablesUsed(other).some((name) => Object.hasOwn(test.store ?? {}, name)));
  if (isUsed || later.some(({ if_refused }) => if_refused === id) || !isSpare(test, chain, failure)) return chain;
  const makers = chain.filter(({ store = {} }) => variablesUsed(test).some((name) => Object.hasOwn(store, name)));
  // A record that only a spare write named is spare too.
  const handed = (test.needs ?? []).filter((each) => failure.onlyReads(test) || !makers.some((m) => m.id === each));
  const relinked = (other: TestCase): TestCase =>
    [other.checks, other.if_accepted, ...(other.needs ?? [])].includes(id)
      ? compact({
          ...other,
          needs: [...(other.needs ?? []), ...handed, ...(test.checks ? [test.checks] : [])].filter(
            (each) => each !== id,
          ),
          checks: other.checks === id ? undefined : other.checks,
          if_accepted: other.if_accepted === id ? test.if_accepted : other.if_accepted,
        })
      : other;
  return [...chain.slice(0, place), ...later.map(relinked)];
}

function isSpare(test: TestCase, chain: readonly TestCase[], failure: Failure): boolean {
  const final = chain.at(-1) as TestCase;
  // A read has no effect, but one that is polled waits for something.
  if (failure.onlyReads(test))
    return !test.poll && chain.every(({ checks, if_accepted }) => checks !== test.id && if_accepted !== test.id);
  const relations = new Relations(chain);
  const isNeeded = chain.some(({ id }) => relations.needed(id).includes(test.id));
  // A call that may be refused owes an answer in any state. What other records hold is not known to be beside the point.
  const owesOnlyAnswer = !isOfData(failure.last) && final.mode === 'edge_case' && keysOf(final).length > 0;
  if (final.generated) return owesOnlyAnswer || !isNeeded || isBeside(test, chain, failure);
  return !isNeeded && (!isOfData(failure.last) || test.mode === 'negative' || isUnasked(test, chain, failure.last));
}

/** A person's write may go only if it is not what the criteria ask after. */
function isUnasked(test: TestCase, chain: readonly TestCase[], last: TestResult): boolean {
  const wanted = unmetOf(last).map(({ criterion }) => criterion);
  const sought = wanted.flatMap(textsSought);
  const carries = (other: TestCase) => textsSent(other).some((text) => sought.includes(text));
  const carrier = chain.slice(0, -1).findLast(carries);
  // Which records a list selects may rest on any call.
  const isKeyed = new Relations(chain).needed(last.id).length > 0;
  return carrier !== undefined && carrier !== test && isKeyed && !wanted.some(isDenial);
}

/** Whether a write that a law asks for is one that the unmet criterion cannot rest on. */
function isBeside(test: TestCase, chain: readonly TestCase[], { last, tool }: Failure): boolean {
  const { criterion = '' } = brokenIn(last) ?? {};
  const { hasAlternative, references = [] } = parseCriterion(criterion) ?? {};
  const checked = chain.find(({ id }) => id === last.checks);
  const hasTwin = chain.slice(0, -1).some((other) => other !== test && other.tool === test.tool);
  if (last.checks === undefined || criterion === '') return false;
  if (isFormula(criterion) && !hasAlternative) return hasTwin || tool === last.tool;
  if (!checked || test === checked || !hasTwin) return false;
  // A number moves by what a call sends, whatever moved it before it was read.
  const read = chain.findIndex(({ store = {} }) => Object.keys(store).some((name) => references.includes(name)));
  if (isMove(criterion)) return test.tool === checked.tool && chain.indexOf(test) < read;
  // A record that only had to be accepted is spare. One that a test needs stays, though others may stand in for it here.
  const isAsked = chain.some(({ needs }) => needs?.includes(test.id));
  const isInSight = keysOf(test).some((name) => keysOf(chain.at(-1) as TestCase).includes(name));
  const isNamed = textsSent(test).some((text) => textsSent(checked).includes(text));
  return test.creates !== undefined && !isAsked && !isInSight && !isNamed;
}

const keysOf = (test: TestCase) => variablesUsed(test).filter((name) => name !== RUN_ID);

/** The texts that a test sends, but for those that are only a variable. */
const textsSent = ({ parameters }: TestCase) => textsIn(parameters).filter((text) => !/^\$\{\w+\}$/.test(text));
