import type { Json } from '../core/json.js';
import { leavesOf, textsIn } from '../core/json.js';
import { asText, stringifyJson } from '../core/json-text.js';
import { best } from '../core/lists.js';
import { saysNotFound } from '../mcp/reply.js';
import type { CriterionResult, TestResult } from '../results/types.js';
import { fieldIn, type Identity, isOfData, OWN_RULE, ownIdentity, subjectIn, unmetOf } from './identity.js';

/** What is known of a run when one of its failures is pinned on a tool. */
export interface Scene {
  runId: string;
  /** The earlier tests that bear on a failure, in order. */
  before(test: TestResult): TestResult[];
  /** The tests that look at the effect of this one. */
  witnesses(id: string): readonly TestResult[];
  /** Some of the failed tests that this one bears on. */
  doubters(id: string): readonly TestResult[];
  /** Whether the server says that a tool only reads, or that it does not. */
  reads(tool: string): boolean | undefined;
}

/** An identity, and whether its tool is a reader that disagrees with another. */
export type Blame = Identity & { stale?: boolean };

/** Pins a failure on a tool: the write whose effect is missing, or the reader that alone misses it. */
export function blame(test: TestResult, scene: Scene): Blame {
  const own = ownIdentity(test, scene.runId);
  if (!isOfData(test) || test.goal) return own;
  const before = scene.before(test);
  const write = before.find(({ id }) => id === test.checks);
  if (write) return ofWitness(test, write, scene);
  const isFree = test.law === undefined || test.wording?.rank === 'broad';
  return (isFree && scene.reads(test.tool) !== false && ofStory(test, before, scene)) || own;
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
function isAlike(a: string, b: string): boolean {
  const claim = (criterion: string) => `${fieldIn(criterion) ?? ''} ${criterion.replace(/^\S+/, '')}`;
  return claim(a) === claim(b);
}

/** The plan does not say, so the calls before it must: the last write to the same record is taken to have lost the value. */
function ofStory(test: TestResult, before: TestResult[], scene: Scene): Blame | undefined {
  const { failure_kind: kind, error_details = '' } = test;
  const [unmet] = kind === 'criteria' ? unmetOf(test) : [];
  const law = test.law ?? OWN_RULE;
  const isWrite = (step: TestResult) =>
    step.status === 'pass' &&
    step.mode !== 'negative' &&
    step.tool !== test.tool &&
    scene.reads(step.tool) !== true &&
    !isLook(step);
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
  if (last.deleted || (isRemoval && /\bnot?\b/.test(unmet.criterion) && carriedBy(last, unmet)))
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
  if (!isKeyed || (!carrier && (last.variables_stored || mayCompute))) return undefined;
  return { ...ofLast, subject: field ?? subjectIn(unmet.criterion) };
}

/** A call that only names a record, and whose test looks at the answer, is taken for a read. */
function isLook({ parameters = {}, criteria_results = [], created, deleted, variables_stored }: TestResult): boolean {
  const looksClosely = criteria_results.some(({ criterion }) => valueIn(criterion) !== undefined);
  return !created && !deleted && !variables_stored && looksClosely && Object.keys(parameters).length <= 1;
}

const valueIn = (criterion: string) =>
  /["[].*$|(?<= )(true|false|null|-?\d[\d.]*)$/.exec(criterion.replace(/^\S+/, ''))?.[0];

const storedBy = (tests: TestResult[]) => tests.flatMap(({ variables_stored = {} }) => leavesOf(variables_stored));

const sharesText = (a: TestResult, b: TestResult) =>
  textsIn(a.parameters ?? {}).some((text) => textsIn(b.parameters ?? {}).includes(text));

/** The parameter with which a call sent the value that a criterion looks for. */
export function carriedBy(
  { parameters = {} }: TestResult,
  { criterion, expected = criterion }: CriterionResult,
): string | undefined {
  const wanted = expected.replace(/^\S+/, '');
  const named = fieldIn(criterion);
  const holds = ([name, value]: [string, Json]) =>
    leavesOf(value).some((leaf) =>
      typeof leaf === 'string' && leaf.length > 1
        ? wanted.includes(leaf) || wanted.includes(stringifyJson(leaf).slice(1, -1))
        : name === named && valueIn(expected)?.includes(stringifyJson(leaf)),
    );
  const carriers = Object.entries(parameters).filter(holds);
  return (carriers.find(([name]) => name === named) ?? best(carriers, ([, value]) => asText(value).length))?.[0];
}
