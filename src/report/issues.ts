import { compact } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import type { Finding } from '../results/finding.js';
import { bySeverity, worstSeverity } from '../results/finding.js';
import { ownerOf } from '../results/parts.js';
import type { FiledIssue, IssueLink, RunResults, TestResult } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import type { ReportIssue } from './types.js';

/** Each issue once, filed or only drafted, with the tests that it covers. */
export function issuesOf(results: RunResults, findings: readonly Finding[]): ReportIssue[] {
  const titles = new Map(findings.flatMap(({ title, tests }) => tests.map((id) => [id, title] as const)));
  const failed = testsOf(results).filter(({ status }) => status === 'fail');
  const ofTests = failed.map(({ id, name, severity, issue, issue_draft }): Mention => {
    const key = issue ? issueKey(issue, runOf(results, id)) : issue_draft?.fingerprint;
    return { key, issue, severity, test_id: id, title: issue_draft?.title ?? titles.get(id) ?? name };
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
      return compact({ action, issue, title: about, severity: worstSeverity(group), test_ids });
    })
    .sort(bySeverity)
    .concat(fixed);
}

type Mention = FiledIssue & { key: string | undefined; title?: string };

/** The results with each failed test's issue and severity on the test itself, where old results may not keep them. */
export function withIssuesLinked(results: RunResults): RunResults {
  const byTest = new Map(results.issues_filed?.map((filed) => [filed.test_id, filed]));
  const numbered = (testId?: string, number?: number) => `${runOf(results, testId)} ${number}`;
  const byNumber = new Map(results.issues_filed?.map((filed) => [numbered(filed.test_id, filed.issue_number), filed]));
  const linked = (test: TestResult): TestResult => {
    if (test.status !== 'fail') return test;
    const issue_number = test.issue_filed;
    const filed =
      byTest.get(test.id) ?? (issue_number === undefined ? undefined : byNumber.get(numbered(test.id, issue_number)));
    const issue = test.issue ?? linkOf({ issue_number, ...filed });
    return { ...test, issue, severity: test.severity ?? test.issue_draft?.severity ?? filed?.severity };
  };
  return { ...results, phases: results.phases.map((phase) => ({ ...phase, tests: phase.tests.map(linked) })) };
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
