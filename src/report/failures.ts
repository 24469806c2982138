import { compact, pick } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import { SEVERITIES, type Severity } from '../plan/types.js';
import { type Cause, causesOf } from '../results/causes.js';
import { ownerOf } from '../results/parts.js';
import type { FiledIssue, IssueLink, RunResults, TestResult } from '../results/types.js';
import { isKnownFailure, testsOf } from '../results/verdict.js';
import type { FailedTest, Failure, ReportIssue } from './types.js';

/** The failed tests, one entry for each cause, so that one fault does not bury the others. */
export function failuresOf(results: RunResults): { failures: Failure[]; causes: Cause[] } {
  const tests = new Map(testsOf(results).map((test) => [test.id, test]));
  const describe = (test: TestResult) => failedTest(test, tests);
  // A failure that decides the verdict must not hide behind a known one.
  const groups = [...groupBy(linkedFailures(results), isKnownFailure).values()]
    .flatMap(byCause)
    .map((group): [TestResult, ...TestResult[]] => {
      const lead = group.find((test) => test.caused_by === undefined) ?? group[0];
      return [lead, ...group.filter((test) => test !== lead)];
    })
    .sort((a, b) => Number(isKnownFailure(a[0])) - Number(isKnownFailure(b[0])) || rank(worst(a)) - rank(worst(b)));
  const failures = groups.map((group) => {
    const [lead, ...related] = group;
    const issue = group.find((test) => test.issue)?.issue;
    return compact({ ...describe(lead), severity: worst(group), issue, related: related.map(describe) });
  });
  return { failures, causes: causesOf(groups, results) };
}

/** Each issue once, filed or only drafted, with the tests that it covers. */
export function issuesOf(results: RunResults): ReportIssue[] {
  const ofTests = linkedFailures(results).map(({ id, name, severity, issue, issue_draft }): Mention => {
    const key = issue ? issueKey(issue, runOf(results, id)) : issue_draft?.fingerprint;
    return { key, issue, severity, test_id: id, title: issue_draft?.title ?? name };
  });
  const ofRun = (results.issues_filed ?? []).map((filed): Mention => {
    const issue = linkOf(filed);
    return { ...filed, key: issue && issueKey(issue, runOf(results, filed.test_id)), issue };
  });
  const mentions = [...ofTests, ...ofRun].filter((mention) => mention.key !== undefined);
  const fixed = (results.issues_fixed ?? []).map(({ issue, test_ids, closed }): ReportIssue => {
    return { action: closed ? 'closed' : 'fixed', issue, test_ids };
  });
  return [...groupBy(mentions, (mention) => mention.key).values()]
    .map((group): ReportIssue => {
      const { issue, title } = group[0];
      const action = issue ? group.find((mention) => mention.action)?.action : 'drafted';
      const test_ids = [...new Set(group.flatMap((mention) => mention.test_id ?? []))];
      const about = action === 'summarised' ? 'The failures beyond the cap on new issues' : title;
      return compact({ action, issue, title: about, severity: worst(group), test_ids });
    })
    .sort((a, b) => rank(a.severity) - rank(b.severity))
    .concat(fixed);
}

type Mention = FiledIssue & { key: string | undefined; title?: string };

/** The failed tests, each with its issue and severity, wherever the results keep those. */
function linkedFailures(results: RunResults): TestResult[] {
  const byTest = new Map(results.issues_filed?.map((filed) => [filed.test_id, filed]));
  const numbered = (testId?: string, number?: number) => `${runOf(results, testId)} ${number}`;
  const byNumber = new Map(results.issues_filed?.map((filed) => [numbered(filed.test_id, filed.issue_number), filed]));
  return testsOf(results)
    .filter((test) => test.status === 'fail')
    .map((test) => {
      const issue_number = test.issue_filed;
      const filed =
        byTest.get(test.id) ?? (issue_number === undefined ? undefined : byNumber.get(numbered(test.id, issue_number)));
      const issue = test.issue ?? linkOf({ issue_number, ...filed });
      return { ...test, issue, severity: test.severity ?? test.issue_draft?.severity ?? filed?.severity };
    });
}

function linkOf({ issue, issue_number, issue_url, provider }: FiledIssue): IssueLink | undefined {
  const id = issue_number?.toString() ?? issue_url;
  return issue ?? (id === undefined ? undefined : compact({ provider: provider ?? 'unknown', id, url: issue_url }));
}

/** Merged runs may have filed in different repositories or folders, each of which counts from 1. */
function issueKey({ provider, id, url }: IssueLink, run?: string): string {
  if (run === undefined) return JSON.stringify([provider, id]);
  return JSON.stringify([provider, id, /^https?:/.test(url ?? '') ? url : run]);
}

const runOf = ({ runs }: RunResults, testId = '') => runs && ownerOf(testId);

/** Joins tests that share an issue, a fingerprint or a cause, directly or through others: a union-find. */
function byCause(failed: TestResult[]): [TestResult, ...TestResult[]][] {
  const causes = new Set(failed.map((test) => test.caused_by));
  const parents = new Map<TestResult, TestResult>();
  const firstWith = new Map<string, TestResult>();
  const rootOf = (test: TestResult) => {
    const path = [];
    let root = test;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) {
      path.push(root);
      root = parent;
    }
    for (const step of path) parents.set(step, root);
    return root;
  };
  for (const test of failed) {
    const keys = [
      causes.has(test.id) && `test ${test.id}`,
      test.caused_by && `test ${test.caused_by}`,
      // A summary issue stands for many causes, so the fingerprint comes first.
      test.fingerprint ?? test.issue_draft?.fingerprint ?? (test.issue && `issue ${issueKey(test.issue)}`),
    ];
    for (const key of keys) {
      if (!key) continue;
      const first = firstWith.get(key) ?? test;
      firstWith.set(key, first);
      if (rootOf(first) !== rootOf(test)) parents.set(rootOf(test), rootOf(first));
    }
  }
  return [...groupBy(failed, rootOf).values()];
}

const EVIDENCE = [
  'parameters',
  'response',
  'output',
  'calls',
  'follow_ups',
  'turns',
  'attachments',
  'trials',
  'stderr',
  'fingerprint',
  'known_failure',
] as const;

function failedTest(test: TestResult, tests: Map<string, TestResult>): FailedTest {
  const { id, name, tool, severity, issue, failure_kind, error_details } = test;
  const unmet = (test.criteria_results ?? [])
    .filter(({ met }) => met === false)
    .map(({ criterion, expected = criterion, actual, decided_by, quote }) =>
      compact({ expected, actual, decided_by, quote }),
    );
  const after = (test.after ?? []).map((earlier) =>
    compact({ id: earlier, tool: tests.get(earlier)?.tool, parameters: tests.get(earlier)?.parameters }),
  );
  const evidence = pick(test, EVIDENCE);
  return compact({ id, name, tool, severity, issue, failure_kind, error_details, unmet, after, ...evidence });
}

const rank = (severity: Severity | undefined) => (severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length);

function worst(group: { severity?: Severity }[]): Severity | undefined {
  return SEVERITIES.find((severity) => group.some((member) => member.severity === severity));
}
