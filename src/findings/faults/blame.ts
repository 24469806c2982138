import { deepEqual, type Json, leavesOf } from '../../core/json.js';
import { stringifyJson } from '../../core/json-text.js';
import { claimIn, fieldIn, saysNo, valueIn } from '../../criteria/meaning.js';
import { saysNotFound } from '../../mcp/reply.js';
import type { CriterionResult, TestResult } from '../../results/types.js';
import {
  brokenIn,
  type Identity,
  isOfData,
  OWN_RULE,
  ownIdentity,
  subjectIn,
  unmetOf,
  unsteadyIdentity,
} from '../identity.js';
import type { Scene } from './scene.js';
import { carriedBy, isNumeric, namesSent, sharesText, shownAs, valueSeen, wasSoBefore } from './values.js';

export interface Blame extends Identity {
  /** Its tool is a reader that disagrees with another. */
  stale?: boolean;
  /** Its tool is a reader that works a number out wrongly. */
  computes?: boolean;
}

/** Pins a failure on a tool: the write whose effect is missing, or the reader that alone misses it. */
export function blame(test: TestResult, scene: Scene): Blame {
  const own = ownIdentity(test, scene.runId);
  if (!isOfData(test) || test.goal) return own;
  if (isUnsteady(test, scene)) return unsteadyIdentity(test);
  const before = scene.before(test);
  const write = before.find(({ id }) => id === test.checks);
  if (write) return ofWitness(test, write, scene);
  const isFree = test.law === undefined || test.wording?.rank === 'broad';
  return (isFree && scene.reads(test.tool) !== false && ofStory(test, before, scene)) || own;
}

/** Whether the same call on the same records met the same criterion, with only reads between the two. */
function isUnsteady(test: TestResult, scene: Scene): boolean {
  const unmet = brokenIn(test);
  if (!unmet || scene.before(test).length === 0 || scene.reads(test.tool) !== true) return false;
  const [earlier, later] = scene.around(test);
  const isSameCall = ({ tool, parameters }: TestResult) => tool === test.tool && deepEqual(parameters, test.parameters);
  const agrees = (other: TestResult) =>
    isSameCall(other) && other.criteria_results?.some(({ criterion, met }) => met && criterion === unmet.criterion);
  const mayWrite = (other: TestResult) => !isSameCall(other) && scene.reads(other.tool) !== true;
  return [earlier.toReversed(), later].some((others) => {
    const next = others.find((other) => agrees(other) || mayWrite(other));
    return next !== undefined && agrees(next);
  });
}

/** The plan says which write the test looks at. */
function ofWitness(test: TestResult, write: TestResult, scene: Scene): Blame {
  const all = test.criteria_results ?? [];
  // When the call was refused or nothing held, the whole record is missing and no one field.
  const isWhole = test.failure_kind !== 'criteria' || (all.length > 1 && all.every(({ met }) => !met));
  const [unmet] = isWhole || test.subject !== undefined ? [] : unmetOf(test);
  const carrier = unmet && carriedBy(write, unmet);
  // A criterion about the record's key is about the record as a whole.
  const isKey = carrier !== undefined && storedBy(scene.before(test)).includes(write.parameters?.[carrier] ?? null);
  const subject = test.subject ?? (isKey ? '' : (carrier ?? (unmet && fieldIn(unmet.criterion)) ?? ''));
  const shows = ({ status, criteria_results = [] }: TestResult) =>
    unmet && subject !== ''
      ? criteria_results.some(({ criterion, met }) => met && isAlike(criterion, unmet.criterion))
      : status === 'pass' && criteria_results.length > 0;
  const isRight = (other: TestResult) =>
    other.tool !== test.tool && other.law === test.law && other.subject === test.subject && shows(other);
  // Under another law, two witnesses of one write look at different things.
  const comparesReaders = test.law === undefined || test.wording?.stale !== undefined;
  const stale = comparesReaders && scene.witnesses(write.id).some(isRight);
  return { law: test.law ?? OWN_RULE, tool: stale ? test.tool : write.tool, subject, stale };
}

/** Two readers' criteria about the same value differ only in their path. */
const isAlike = (a: string, b: string) => fieldIn(a) === fieldIn(b) && claimIn(a) === claimIn(b);

/** The plan does not say, so the calls before it must: the last write to the same record is taken to have lost the value. */
function ofStory(test: TestResult, before: TestResult[], scene: Scene): Blame | undefined {
  const { failure_kind: kind, error_details = '' } = test;
  const unmet = brokenIn(test);
  const law = test.law ?? OWN_RULE;
  const isWrite = (step: TestResult) =>
    step.status === 'pass' &&
    step.mode !== 'negative' &&
    step.tool !== test.tool &&
    scene.reads(step.tool) !== true &&
    (scene.reads(step.tool) === false || !isLook(step, before));
  const writes = before.filter(isWrite);
  const last = writes.at(-1);
  if (!last) return undefined;
  const isSeen = (step: TestResult) => step.status === 'pass' && step.tool !== test.tool && !isWrite(step);
  const witnesses = before.slice(before.indexOf(last) + 1).filter(isSeen);
  const stored = storedBy(before);
  const [sent, written] = [leavesOf(test.parameters ?? {}), leavesOf(last.parameters ?? {})];
  const ofLast = { law, tool: last.tool, subject: '' };
  // A write that only names a record, after which the record should not show, was to remove it.
  const isRemoval = last.deleted || (!last.variables_stored && written.every((value) => stored.includes(value)));
  const isGone = witnesses.some(({ mode, refused }) => mode === 'negative' || refused);
  if (kind === 'accepted_bad_input')
    return isRemoval && !isGone && sent.every((value) => written.includes(value)) ? ofLast : undefined;
  if (!unmet) {
    const isLost = kind === 'unexpected_error' && saysNotFound(error_details);
    return isLost && witnesses.length === 0 && last.created ? ofLast : undefined;
  }
  const agrees = (step: TestResult) =>
    (step.criteria_results ?? []).some(({ criterion }) => valueIn(criterion) === valueIn(unmet.criterion));
  if (witnesses.some(agrees)) return undefined;
  if (last.deleted || (isRemoval && saysNo(unmet.criterion) && carriedBy(last, unmet)))
    return isGone ? undefined : ofLast;

  const carrier = writes.findLast((step) => carriedBy(step, unmet) !== undefined);
  const field = (carrier && carriedBy(carrier, unmet)) ?? fieldIn(unmet.criterion);
  // A list may be at fault itself, unless another reader misses the same value.
  const missesIt = (other: TestResult) =>
    other.tool !== test.tool && unmetOf(other).some((each) => carrier && carriedBy(carrier, each) === field);
  const isKeyed =
    sent.some((value) => stored.includes(value)) ||
    (carrier !== undefined && (sharesText(test, carrier) || scene.doubters(carrier.id).some(missesIt)));
  // A call that does more than name a record may well have worked the value out itself.
  const mayCompute = scene.reads(test.tool) !== true && Object.keys(test.parameters ?? {}).length > 1;
  if (!isKeyed || (!carrier && mayCompute)) return undefined;
  if (!carrier && field && isNumeric(unmet) && !isSpoiledBy(last, unmet, test, before))
    return { law, tool: test.tool, subject: field, computes: true };
  if (!carrier && last.variables_stored) return undefined;
  // The call that sent the value may have answered with the wrong one already.
  const wasLost = carrier && carrier !== last && shownAs(field, carrier).some((value) => isWrong(value, unmet));
  return { ...ofLast, tool: wasLost ? carrier.tool : last.tool, subject: field ?? subjectIn(unmet.criterion) };
}

const isWrong = (value: Json, unmet: CriterionResult) => stringifyJson(value) === valueSeen(unmet);

/** Whether anything points from a wrong number that nobody sent to the write before it, and not to the reader's sums. */
function isSpoiledBy(write: TestResult, unmet: CriterionResult, test: TestResult, before: TestResult[]): boolean {
  const [field, earlier] = [fieldIn(unmet.criterion), before.slice(0, before.indexOf(write))];
  const wasRight = ({ criteria_results = [] }: TestResult) =>
    criteria_results.some(({ criterion, met }) => met && fieldIn(criterion) === field && valueIn(criterion) !== '0');
  return (
    earlier.some(wasRight) ||
    wasSoBefore(unmet, test, earlier) ||
    before.some((step) => namesSent(step).includes(field)) ||
    leavesOf(write.parameters ?? {}).some((value) => isWrong(value, unmet))
  );
}

/** A call that only names a record, and whose test looks at the answer, is taken for a read unless that answer is news. */
function isLook(step: TestResult, story: readonly TestResult[]): boolean {
  const { parameters = {}, criteria_results = [], created, deleted, variables_stored } = step;
  const close = criteria_results.filter(({ criterion }) => valueIn(criterion) !== undefined);
  const earlier = story.slice(0, story.indexOf(step));
  const isNews = ({ criterion }: CriterionResult) => {
    const [old = []] = earlier.slice(-1).map((other) => shownAs(fieldIn(criterion), other));
    return old.length === 1 && !deepEqual(old, shownAs(fieldIn(criterion), step));
  };
  const isBare = !created && !deleted && !variables_stored && Object.keys(parameters).length <= 1;
  return isBare && close.length > 0 && !close.some(isNews);
}

const storedBy = (tests: TestResult[]) => tests.flatMap(({ variables_stored = {} }) => leavesOf(variables_stored));
