import { compact, pick } from '../core/json.js';
import { findingsOf } from '../findings/findings.js';
import { worstSeverity } from '../results/finding.js';
import type { RunResults, TestResult } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import type { Cause, FailedTest, Failure, ReportData, ReportFinding } from './types.js';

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

/** The findings, the known ones last, with the evidence of each and each in brief. The three lists have one order. */
export function findingsIn(results: RunResults): Pick<ReportData, 'findings' | 'failures' | 'causes'> {
  const all = testsOf(results);
  const byId = new Map(all.map((test) => [test.id, test]));
  const failed = new Map(all.filter(({ status }) => status === 'fail').map((test) => [test.id, test]));
  const entries = findingsOf(results).flatMap((found) => {
    const tests = found.tests.flatMap((id) => failed.get(id) ?? []);
    const [first, ...related] = tests.map((test) => failedTest(test, byId));
    if (!first) return [];
    const issue = tests.find((test) => test.issue)?.issue;
    const isKnown = tests.every(({ known_failure }) => known_failure !== undefined);
    // Old results may keep a severity only with the issue, where a finding that was derived on loading has not seen it.
    const severity = worstSeverity(tests) ?? found.severity;
    const finding = compact({ ...found, severity, issue, known_failure: isKnown ? first.known_failure : undefined });
    return { finding, failure: compact({ ...first, severity, issue, related }), isKnown };
  });
  entries.sort((a, b) => Number(a.isKnown) - Number(b.isKnown));
  return {
    findings: entries.map(({ finding }) => finding),
    failures: entries.map(({ failure }) => failure),
    causes: entries.map(({ finding, failure }) => inBrief(finding, failure)),
  };
}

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

function inBrief(finding: ReportFinding, failure: Failure): Cause {
  const { title, tests, severity, expected, actual, because, advice, again, known_failure } = finding;
  return compact({
    name: title,
    count: tests.length,
    severity,
    likely_cause: expected ? `Expected: ${expected} (${because}). Actual: ${actual || 'not recorded'}` : because,
    what_to_try: advice ?? `Run it again: ${again}`,
    known: known_failure !== undefined || undefined,
    failures: [failure.id],
    tests: [failure, ...failure.related].map(({ id, name, tool }) => ({ id, name, tool })),
  });
}
