import type { Json } from '../core/json.js';
import { compact, deepEqual, leavesOf } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { groupBy } from '../core/lists.js';
import { folded } from '../core/text.js';
import { saysNotFound } from '../mcp/reply.js';
import type { Finding } from '../results/finding.js';
import type { RunResults, TestResult } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import type { Blame, Scene } from './blame.js';
import { blame, carriedBy } from './blame.js';
import { fieldIn, isOfData, keyOf, unmetOf } from './identity.js';

/** The failed tests that one fault explains. The first is the one to describe. */
export interface Fault {
  identity: Blame;
  tests: [TestResult, ...TestResult[]];
  /** The fewest calls that showed it again, the failing one last. */
  steps?: TestResult[];
  tries?: Finding['tries'];
}

/** So many tools with one fault make it the server's. */
const TOOLS_OF_A_HABIT = 3;
const SCHEMA_LAW = 'schema';
/** Thousands of failures may rest on one write, and each would look at all the others. */
const MOST_DOUBTERS = 20;

export function sceneOf(results: Pick<RunResults, 'phases' | 'metadata' | 'tools'>): Scene {
  const tests = testsOf(results);
  const places = new Map(tests.map(({ id }, place) => [id, place]));
  const witnesses = groupBy(
    tests.filter(({ checks }) => checks),
    ({ checks }) => checks,
  );
  const doubts = tests.flatMap((test) => [...(test.after ?? []), ...(test.context ?? [])].map((id) => ({ id, test })));
  const doubters = groupBy(doubts, ({ id }) => id);
  const hints = new Map(results.tools?.map(({ name, annotations }) => [name, annotations?.readOnlyHint]));
  return {
    runId: results.metadata.run_id ?? '',
    before: ({ after = [], context = [] }) =>
      [...after, ...context]
        .flatMap((id) => places.get(id) ?? [])
        .sort((a, b) => a - b)
        .flatMap((place) => tests[place] ?? []),
    witnesses: (id) => witnesses.get(id) ?? [],
    doubters: (id) =>
      doubters
        .get(id)
        ?.slice(0, MOST_DOUBTERS)
        .map(({ test }) => test) ?? [],
    reads: (tool) => (typeof hints.get(tool) === 'boolean' ? hints.get(tool) === true : undefined),
  };
}

/** A run's failures by fault, in the order in which they first showed. */
export function faultsOf(results: RunResults, scene: Scene): Fault[] {
  const tests = testsOf(results);
  const explain = explainer(results, scene);
  const faults = new Map<string, Fault>();
  const faultOf = new Map<string | undefined, Fault>();
  for (const test of tests.filter(({ status }) => status === 'fail')) {
    const identity = blame(test, scene);
    const known = faultOf.get(explain(test)) ?? faults.get(keyOf(identity));
    known?.tests.push(test);
    const fault: Fault = known ?? { identity, tests: [test] };
    faults.set(keyOf(fault.identity), fault);
    faultOf.set(test.id, fault);
  }
  const distinct = withoutEchoes(united(wholesale([...faults.values()], tests)), scene);
  return united(withHabits(withUnchecked(distinct), tests));
}

/** A law's test names the calls that it needs. A person's does not, nor does one that finds a reader stale or sums up many. */
export const mayRestOnMore = ({ identity, tests: [first] }: Fault) =>
  isOfData(first) && (first.law === undefined || identity.stale === true || first.wording?.rank === 'broad');

/** Joins the faults that have one identity. */
export function united(faults: readonly Fault[]): Fault[] {
  return [...groupBy(faults, ({ identity }) => keyOf(identity)).values()].map((alike) => ({
    ...alike[0],
    tests: alike.flatMap(({ tests }) => tests) as Fault['tests'],
  }));
}

/** For each failure in turn, the id of an earlier one that explains it. */
function explainer(results: RunResults, scene: Scene): (test: TestResult) => string | undefined {
  const places = new Map(testsOf(results).map(({ id }, place) => [id, place]));
  const failed = new Set<string | undefined>();
  const concerns = new Map<string | undefined, string>();
  const crashBetween = (first: TestResult | undefined, test: TestResult) =>
    results.restarts?.find(
      ({ after_test: id = '' }) => failed.has(id) && (places.get(id) ?? 0) >= (places.get(first?.id ?? test.id) ?? 0),
    )?.after_test;
  return (test) => {
    const before = isOfData(test) ? scene.before(test) : [];
    const needed = before.findLast(
      ({ id, status, failure_kind }) =>
        status === 'fail' && failure_kind !== 'client_refuses' && test.after?.includes(id),
    );
    // Results of another program say what belongs together only by their issues.
    const concern = test.concern ?? (!test.failure_kind && test.issue_filed ? `#${test.issue_filed}` : undefined);
    const isLost = saysNotFound(test.error_details ?? '') || looksEmpty(test);
    const cause = isOfData(test)
      ? (test.caused_by ?? needed?.id ?? concerns.get(concern) ?? (isLost ? crashBetween(before[0], test) : undefined))
      : test.caused_by;
    if (concern && !cause && isOfData(test)) concerns.set(concern, test.id);
    failed.add(test.id);
    return cause;
  };
}

/** An answer with no data in it, as after a restart that emptied the server. It may still repeat the question. */
function looksEmpty({ failure_kind, parameters = {}, response = null }: TestResult): boolean {
  if (failure_kind !== 'criteria' && failure_kind !== 'store') return false;
  if (typeof response === 'string') return response.trim() === '' || saysNotFound(response);
  const isBlank = (leaf: Json) => !leaf || ['[]', '{}'].includes(asText(leaf));
  const [sent, got] = [leavesOf(parameters), leavesOf(response)];
  return got.some(isBlank) && got.every((leaf) => isBlank(leaf) || sent.some((value) => deepEqual(value, leaf)));
}

/** An update that saves none of its fields has one fault, and not one for each field. */
function wholesale(faults: Fault[], tests: readonly TestResult[]): Fault[] {
  const isOpen = (fault: Fault) => fault.tests[0].wording?.wholesale === true;
  if (!faults.some(isOpen)) return faults;
  const tools = new Map(tests.map(({ id, tool }) => [id, tool]));
  const checked = groupBy(
    tests
      .filter(({ law, status }) => law && status !== 'error' && status !== 'skip')
      .flatMap((test) =>
        [...new Set([test.tool, tools.get(test.checks ?? test.id)])].map((tool) => ({
          test,
          key: `${test.law} ${tool}`,
        })),
      ),
    ({ key }) => key,
  );
  const kin = groupBy(faults.filter(isOpen), ({ identity }) => `${identity.law} ${identity.tool}`);
  const whole = new Set(
    [...kin].flatMap(([key, own]) => {
      const subjects = checked
        .get(key)
        ?.flatMap(
          ({ test }) =>
            test.subject ?? test.criteria_results?.flatMap(({ criterion }) => fieldIn(criterion) ?? []) ?? [],
        );
      const isMost = own.length > 1 && own.length * 2 > new Set(subjects).size;
      return isMost || own.some(({ identity }) => identity.subject === '') ? own : [];
    }),
  );
  return faults.map((fault) => (whole.has(fault) ? { ...fault, identity: { ...fault.identity, subject: '' } } : fault));
}

/** Takes out each fault that only repeats a more basic one, and gives its tests to that. */
export function withoutEchoes(faults: readonly Fault[], scene: Scene): Fault[] {
  const kept = new Set<Fault>();
  const byTool = new Map<string, Fault[]>();
  const isBroad = ({ tests }: Fault) => tests[0].wording?.rank === 'broad';
  // Of two faults that could explain each other, the one that takes fewer calls is the cause.
  const depthOf = (fault: Fault) => (isBroad(fault) ? Number.MAX_SAFE_INTEGER : (fault.tests[0].after?.length ?? 0));
  for (const fault of faults.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const causeOf = (test: TestResult) => {
      const steps = (test === fault.tests[0] && fault.steps) || [
        ...scene.before(test).filter(({ id }) => isBroad(fault) || test.after?.includes(id)),
        test,
      ];
      const suspects = steps.flatMap(({ tool }) => byTool.get(tool) ?? []);
      return suspects.find((other) => (isBroad(fault) ? isOfData(test) : explains(other, fault, test, steps)));
    };
    const cause = fault.tests[0].law && fault.tests.every(causeOf) ? causeOf(fault.tests[0]) : undefined;
    if (cause) cause.tests.push(...fault.tests);
    else kept.add(fault);
    if (!cause && fault.tests[0].law)
      byTool.set(fault.identity.tool, [...(byTool.get(fault.identity.tool) ?? []), fault]);
  }
  return faults.filter((fault) => kept.has(fault));
}

function explains(
  { identity, tests: [first] }: Fault,
  { identity: own }: Fault,
  test: TestResult,
  steps: TestResult[],
): boolean {
  const isRefusalOwed = test.failure_kind === 'accepted_bad_input' && test.checks === undefined;
  if (first.wording?.rank !== 'basic' || !isOfData(first) || !isOfData(test) || isRefusalOwed) return false;
  const writes = steps.filter(({ tool }) => tool === identity.tool);
  const seen = [
    own.subject,
    ...unmetOf(test).flatMap((unmet) => [fieldIn(unmet.criterion), ...writes.map((write) => carriedBy(write, unmet))]),
  ];
  // A snapshot names the field in which it differs, and two sums that one tool gets wrong are one fault.
  const differs = unmetOf(test).some(({ actual = '' }) => fieldIn(`response.${actual}`) === identity.subject);
  const isAlike = own.tool === identity.tool && (differs || (own.subject === '' && test.wording?.rank === 'basic'));
  return isAlike || identity.subject === '' || seen.some((subject) => folded(subject) === folded(identity.subject));
}

/** A server that does not check its arguments takes some bad ones and throws on others. */
function withUnchecked(faults: Fault[]): Fault[] {
  const isBreach = ({ law, failure_kind }: TestResult) =>
    law === SCHEMA_LAW && /^(accepted_bad_input|internal_error)$/.test(failure_kind ?? '');
  const alike = faults.filter(({ tests }) => isBreach(tests[0]));
  const first = alike.find(({ identity }) => identity.law === SCHEMA_LAW);
  if (!first || alike.length < TOOLS_OF_A_HABIT) return faults;
  const habit = new Set(alike.map(({ identity }) => identity.tool)).size > 1;
  const identity = compact({ ...first.identity, subject: '', habit: habit || undefined });
  return [
    ...faults.filter((fault) => !alike.includes(fault)),
    ...[first, ...alike.filter((fault) => fault !== first)].map((fault) => ({ ...fault, identity })),
  ];
}

/** The same fault in several tools is in what they share, such as the code that checks arguments or reaches a database. */
function withHabits(faults: Fault[], tests: readonly TestResult[]): Fault[] {
  const habitOf = ({ identity: { law, variant }, tests: [first] }: Fault) => {
    if (first.wording?.shared && law === first.law) return law;
    const isOfTool =
      first.failure_kind === 'timeout' ||
      first.failure_kind === 'missing_tool' ||
      first.failure_kind === 'criteria' ||
      (first.checks && first.failure_kind !== 'internal_error');
    const isShared =
      variant || first.failure_kind === 'internal_error' || (first.failure_kind === 'accepted_bad_input' && first.law);
    return isShared && !isOfTool ? JSON.stringify([law, variant]) : undefined;
  };
  const tried = groupBy(tests, ({ law }) => law);
  const habits = [...groupBy(faults, habitOf)].flatMap(([habit, alike]) => {
    const tools = new Set(alike.map(({ identity }) => identity.tool)).size;
    const { law, failure_kind } = alike[0].tests[0];
    const all = failure_kind === 'accepted_bad_input' ? new Set(tried.get(law)?.map(({ tool }) => tool)).size : 0;
    return habit && tools >= (alike[0].tests[0].wording?.shared ? 2 : TOOLS_OF_A_HABIT) && tools * 2 > all ? alike : [];
  });
  const shared = new Set(habits);
  // A handler that throws just what the others do has their fault.
  const thrown = new Map(
    habits.flatMap((fault) =>
      fault.identity.law === 'internal_error' ? [[fault.tests[0].error_details, fault] as const] : [],
    ),
  );
  return faults.map((fault) => {
    const { identity } = (shared.has(fault) ? fault : thrown.get(fault.tests[0].error_details)) ?? {};
    return identity
      ? { ...fault, identity: { ...identity, tool: fault.identity.tool, subject: '', habit: true } }
      : fault;
  });
}
