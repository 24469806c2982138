import { deepEqual, type Json, leavesOf } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { fieldIn, valueIn } from '../../criteria/meaning.js';
import { saysNotFound } from '../../mcp/reply.js';
import type { CriterionResult, RunResults, TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import { brokenIn, isOfData, unmetOf } from '../identity.js';
import { reuser } from './reused-keys.js';
import type { Scene } from './scene.js';
import { carriedBy, isNumeric, namesSent, sharesText } from './values.js';

/** For each failure in turn, the id of an earlier one that explains it. */
export function explainer(results: RunResults, scene: Scene): (test: TestResult) => string | undefined {
  const places = new Map(testsOf(results).map(({ id }, place) => [id, place]));
  const failed = new Set<string | undefined>();
  const concerns = new Map<string | undefined, string>();
  const reuse = reuser(testsOf(results));
  const crashBetween = (first: TestResult | undefined, test: TestResult) =>
    results.restarts?.find(
      ({ after_test: id = '' }) => failed.has(id) && (places.get(id) ?? 0) >= (places.get(first?.id ?? test.id) ?? 0),
    )?.after_test;
  /** What bears on a test, with the lists and sums of its record that a person's story has found wrong so far. */
  const storyOf = (test: TestResult, before: TestResult[]) => {
    const record = test.law === undefined ? (test.after?.at(-1) ?? before.at(-1)?.id) : undefined;
    const surveys = record ? scene.doubters(record).filter(({ id, after }) => !after && failed.has(id)) : [];
    return [...new Set([...before, ...surveys])].sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  };
  return (test) => {
    const before = isOfData(test) ? scene.before(test) : [];
    const story = storyOf(test, before);
    const needed = before.findLast((step) => hasFailed(step) && test.after?.includes(step.id));
    // Results of another program say what belongs together only by their issues.
    const concern = test.concern ?? (!test.failure_kind && test.issue_filed ? `#${test.issue_filed}` : undefined);
    const isLost = saysNotFound(test.error_details ?? '') || looksEmpty(test);
    const cause = isOfData(test)
      ? (test.caused_by ??
        needed?.id ??
        concerns.get(concern) ??
        reuse(test, before) ??
        (isLost ? crashBetween(before[0], test) : undefined) ??
        story.findLast((step) => hasFailed(step) && isOfData(step) && spoils(step, test, story))?.id)
      : test.caused_by;
    if (concern && !cause && isOfData(test)) concerns.set(concern, test.id);
    failed.add(test.id);
    return cause;
  };
}

const hasFailed = ({ status, failure_kind }: TestResult) => status === 'fail' && failure_kind !== 'client_refuses';

/** An answer with no data in it, as after a restart that emptied the server. It may still repeat the question. */
function looksEmpty({ failure_kind, parameters = {}, response = null }: TestResult): boolean {
  if (failure_kind !== 'criteria' && failure_kind !== 'store') return false;
  if (typeof response === 'string') return response.trim() === '' || saysNotFound(response);
  const isBlank = (leaf: Json) => !leaf || ['[]', '{}'].includes(asText(leaf));
  const [sent, got] = [leavesOf(parameters), leavesOf(response)];
  return got.some(isBlank) && got.every((leaf) => isBlank(leaf) || sent.some((value) => deepEqual(value, leaf)));
}

/** Whether an earlier failure on the same records is enough to make this test fail too. */
function spoils(earlier: TestResult, test: TestResult, before: readonly TestResult[]): boolean {
  const unmet = brokenIn(test);
  const since = before.slice(before.indexOf(earlier) + 1);
  const writer = unmet && before.findLast((step) => step.status === 'pass' && carriedBy(step, unmet) !== undefined);
  // A value that was written since is owed whatever went wrong before.
  if (writer && since.includes(writer)) return false;
  if (unmet && writer) {
    const isSame = (other: CriterionResult) => carriedBy(writer, other) === carriedBy(writer, unmet);
    if (earlier.checks !== test.checks && earlier.law === test.law && isSameAnswer(earlier, test)) return true;
    if (test.law === undefined && missedBy(earlier).some(isSame)) return true;
  }
  const isOfPerson = test.law === undefined && test.failure_kind !== 'accepted_bad_input';
  return isOfPerson && (misleadsList(earlier, test) || (!writer && derails(earlier, test, before)));
}

const missedBy = (test: TestResult) => unmetOf(test).filter(({ criterion }) => valueIn(criterion) !== undefined);

/** A list goes wrong with the field that it selects by, and a count with the list. */
function misleadsList(earlier: TestResult, test: TestResult): boolean {
  const isFilter = ({ criterion }: CriterionResult) => namesSent(test).includes(fieldIn(criterion) ?? '');
  if (test.after) return false;
  if (earlier.after) return missedBy(earlier).some(isFilter);
  return (
    earlier.tool === test.tool && unmetOf(test).some(isNumeric) && missedBy(earlier).some((each) => !isNumeric(each))
  );
}

/** A person's story goes on from a record that is no longer as its author thinks, so what the server works out is wrong too. */
function derails(earlier: TestResult, test: TestResult, story: readonly TestResult[]): boolean {
  const isOnRecord = (step: TestResult) =>
    step.after !== undefined || story.some((other) => other.variables_stored && sharesText(step, other));
  if (!isOnRecord(earlier) || !isOnRecord(test)) return false;
  if (earlier.failure_kind !== 'criteria') return true;
  const [missed, unmet] = [missedBy(earlier), brokenIn(test)];
  const isWorkedOut = (each: CriterionResult) => story.every((step) => carriedBy(step, each) === undefined);
  if (!unmet) return missed.some((each) => isNumeric(each) || isWorkedOut(each));
  if (valueIn(unmet.criterion) === undefined && !isNumeric(unmet)) return false;
  const sendsNumber = ({ parameters = {} }: TestResult) =>
    leavesOf(parameters).some((leaf) => typeof leaf === 'number');
  const since = [...story.slice(story.indexOf(earlier) + 1), test];
  return (
    missed.some(({ criterion }) => fieldIn(criterion) === fieldIn(unmet.criterion)) ||
    (missed.some(isNumeric) && (isNumeric(unmet) || since.some(sendsNumber)))
  );
}

const isSameAnswer = (a: TestResult, b: TestResult) =>
  a.tool === b.tool && deepEqual(a.parameters, b.parameters) && deepEqual(a.response, b.response);
