import { digest } from '../../core/digest.js';
import { compact } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import type { Finding } from '../finding.js';
import type { RunResults, Status, TestResult } from '../types.js';
import { isPartOfPlan, testsOf } from '../verdict.js';
import { type SlowerTool, slowerTools } from './latency.js';
import { offerChanges, type ToolChange } from './tool-changes.js';

/** One test in two runs. An added test has no `before`, and a removed one has no `after`. */
export interface TestChange {
  id: string;
  name: string;
  tool: string;
  before?: Status;
  after?: Status;
}

/** A finding that only one of two runs has. */
export type FindingChange = Pick<Finding, 'id' | 'tool' | 'title' | 'severity'>;

/** What differs between a run and its baseline. */
export interface Comparison {
  /** The faults that the baseline did not show. */
  new_findings: FindingChange[];
  /** The faults of the baseline that this run looked for again, and did not find. */
  fixed_findings: FindingChange[];
  /** Passed before, and fails now. */
  regressions: TestChange[];
  /** Failed before, and passes now. */
  fixed: TestChange[];
  /** Any other change of status. An error or a skip on either side says nothing about the server. */
  changed: TestChange[];
  added: TestChange[];
  removed: TestChange[];
  /** The tools, prompts and resources whose definitions differ. */
  tools: ToolChange[];
  slower: SlowerTool[];
  /** How many tests are in both runs. */
  compared: number;
}

/** Compares two runs that hold their findings. Tests are matched by what they test, so a renumbered plan still compares. */
export function compare(results: RunResults, baseline: RunResults): Comparison {
  const [current, earlier] = [testsOf(results), testsOf(baseline)];
  const partners = pairTests(current, earlier);
  const kept = new Set(partners.values());
  const changes = current
    .map((test) => change(test, partners.get(test)?.status, test.status))
    .filter(({ before, after }) => before !== after);
  const regressed = ({ before, after }: TestChange) => before === 'pass' && after === 'fail';
  const recovered = ({ before, after }: TestChange) => before === 'fail' && after === 'pass';
  const pairs = pairFindings(results, baseline, partners);
  const continued = new Set([...pairs.values()].flat());
  const isFixed = proofIn(results, baseline, partners);
  const brief = ({ id, tool, title, severity }: Finding) => ({ id, tool, title, severity });
  return {
    new_findings: (results.findings ?? []).filter((finding) => !pairs.has(finding)).map(brief),
    fixed_findings: (baseline.findings ?? [])
      .filter((finding) => !continued.has(finding) && isFixed(finding))
      .map(brief),
    regressions: changes.filter(regressed),
    fixed: changes.filter(recovered),
    changed: changes.filter((test) => test.before && !regressed(test) && !recovered(test)),
    // A test that one of the runs never came to is neither new nor gone.
    added: isPartOfPlan(baseline.metadata) ? [] : changes.filter((test) => !test.before),
    removed: earlier
      .filter((test) => !kept.has(test) && !isPartOfPlan(results.metadata))
      .map((test) => change(test, test.status, undefined)),
    tools: offerChanges(results, baseline),
    compared: partners.size,
    slower: slowerTools(partners),
  };
}

/**
 * The earlier findings that each current one continues: those with its id, and those whose tests still fail in the same
 * way. A fault's id changes when it spreads to become a habit, or when it is replayed in only one of the runs.
 */
export function pairFindings(results: RunResults, earlier: RunResults, partners: Map<TestResult, TestResult>) {
  const byId = groupBy(earlier.findings ?? [], ({ id }) => id);
  const byTest = new Map(earlier.findings?.flatMap((finding) => finding.tests.map((id) => [id, finding])));
  const before = new Map(
    [...partners].flatMap(([now, then]) => (failure(now) === failure(then) ? [[now.id, byTest.get(then.id)]] : [])),
  );
  const pairs = (results.findings ?? []).map((finding): [Finding, Finding[]] => [
    finding,
    [...(byId.get(finding.id) ?? []), ...finding.tests.flatMap((id) => before.get(id) ?? [])],
  ]);
  return new Map(pairs.filter(([, found]) => found.length > 0));
}

const failure = ({ status, failure_kind, criteria_results = [] }: TestResult) =>
  `${status} ${failure_kind} ${criteria_results.findIndex(({ met }) => met === false)}`;

/** Whether the tests that stand for a finding's own all pass now: the same tests, or else those of the same law. */
function proofIn(results: RunResults, baseline: RunResults, partners: Map<TestResult, TestResult>) {
  const successors = new Map([...partners].map(([now, then]) => [then.id, now]));
  const claim = ({ tool, law, subject }: TestResult) => law && JSON.stringify([tool, law, subject]);
  const claims = new Map(testsOf(baseline).map((test) => [test.id, claim(test)]));
  const alike = groupBy(isPartOfPlan(results.metadata) ? [] : testsOf(results).filter(claim), claim);
  return ({ tests }: Finding) => {
    const same = tests.flatMap((id) => successors.get(id) ?? []);
    const all =
      same.length > 0 ? same : [...new Set(tests.map((id) => claims.get(id)))].flatMap((each) => alike.get(each) ?? []);
    return all.length > 0 && all.every(({ status }) => status === 'pass');
  };
}

function change({ id, name, tool }: TestResult, before: Status | undefined, after: Status | undefined): TestChange {
  return compact({ id, name, tool, before, after });
}

const subject = (test: TestResult) => JSON.stringify([test.tool, test.name, test.mode ?? 'happy_path']);

/** What a test sends and checks. */
function content({ tool, mode, parameters, criteria_results = [], goal }: TestResult): string {
  return digest([
    tool,
    mode ?? 'happy_path',
    goal ?? parameters ?? {},
    criteria_results.map(({ criterion }) => criterion),
  ]);
}

/** What it checks and the parameters that it names, since their values may hold ids. */
function outline({ tool, mode, parameters = {}, criteria_results = [] }: TestResult): string {
  return JSON.stringify([
    tool,
    mode ?? 'happy_path',
    Object.keys(parameters).sort(),
    criteria_results.map(({ criterion }) => criterion),
  ]);
}

/** Ways to recognise a test, surest first. `namesakes` counts the tests of its run that have the same subject. */
const KEYS: ((test: TestResult, namesakes: number) => string)[] = [
  (test, namesakes) => (namesakes > 1 ? `${subject(test)} ${content(test)}` : subject(test)),
  // As many namesakes on both sides pair up in order, whatever their ids have become.
  (test, namesakes) => `${subject(test)} ${namesakes}`,
  (test) => `${subject(test)} ${test.id}`,
  subject,
  // A renamed test still does the same. Results that say nothing of what a test does have only its number.
  (test) => `${outline(test)} ${test.id}`,
  (test) => (test.criteria_results?.length ? content(test) : JSON.stringify([test.tool, test.id])),
];

/** The earlier test that each current one continues. Each is used once. */
export function pairTests(current: TestResult[], earlier: TestResult[]): Map<TestResult, TestResult> {
  const partners = new Map<TestResult, TestResult>();
  const [now, then] = [groupBy(current, subject), groupBy(earlier, subject)];
  for (const key of KEYS) {
    const taken = new Set(partners.values());
    const free = earlier.filter((test) => !taken.has(test)).reverse();
    const waiting = groupBy(free, (test) => key(test, then.get(subject(test))?.length ?? 0));
    for (const test of current.filter((candidate) => !partners.has(candidate))) {
      const partner = waiting.get(key(test, now.get(subject(test))?.length ?? 0))?.pop();
      if (partner) partners.set(test, partner);
    }
  }
  return partners;
}
