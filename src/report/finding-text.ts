import { preview } from '../core/json-text.js';
import { groupBy } from '../core/lists.js';
import { count, oneLine, printable } from '../core/text.js';
import { lastWords } from '../findings/identity.js';
import { ownerOf } from '../results/parts.js';
import type { Failure, ReportData, ReportFinding } from './types.js';
import { firstOf, issueName, passRate } from './wording.js';

const MOST = { steps: 20, tools: 30, tests: 5, call: 600 };

/** What every format says of a finding. Its text is unescaped. */
export interface FindingText {
  finding: ReportFinding;
  failure: Failure;
  /** What stands beside the title: `high`, `4 tests`, `failed 2 of 5 tries`. */
  notes: string[];
  /** Of a long story, only the end. */
  steps: StepText[];
  facts: [label: Label, text: string][];
}

export interface StepText {
  number: number;
  tool: string;
  parameters: string;
  outcome: string;
}

export type Label =
  | 'known'
  | 'run'
  | 'tools'
  | 'expected'
  | 'actual'
  | 'quote'
  | 'stderr'
  | 'trials'
  | 'why'
  | 'likely'
  | 'advice'
  | 'cause'
  | 'fix'
  | 'guidance'
  | 'tests'
  | 'issue'
  | 'again';

/** The first `most` findings in words. */
export function findingTexts(report: ReportData, most = Number.POSITIVE_INFINITY): FindingText[] {
  const mentions = report.guidance.flatMap((guidance) => guidance.test_ids.map((id) => ({ id, guidance })));
  const byTest = groupBy(mentions, ({ id }) => id);
  return report.findings.slice(0, most).flatMap((finding, i) => {
    const failure = report.failures[i];
    if (!failure) return [];
    const guidance = new Set(finding.tests.flatMap((id) => byTest.get(id)?.map((each) => each.guidance) ?? []));
    const comments = [...guidance].flatMap(({ comments }) => comments.map(({ author, body }) => `${author}: ${body}`));
    const steps = report.run.imported_from ? [] : stepsOf(finding);
    return { finding, failure, notes: notesOf(finding), steps, facts: factsOf(finding, failure, comments, report) };
  });
}

export function notesOf({ severity, tests, tries }: ReportFinding): string[] {
  const isIntermittent = tries !== undefined && tries.failed < tries.total;
  return [
    severity,
    count(tests.length, 'test'),
    ...(isIntermittent ? [`failed ${tries.failed} of ${tries.total} tries`] : []),
  ];
}

/** A finding's steps and facts as lines of plain text. */
export function plainLines({ steps, facts }: FindingText): string[] {
  return [
    ...steps.map(({ number, tool, parameters, outcome }) => `${number}. ${tool} ${parameters} → ${outcome}`),
    ...facts.map(([label, text]) => `${label}: ${text}`),
  ];
}

/** The steps of an API's finding as shell commands, a line each. They are run, so none is left out. */
export const curlOf = ({ steps }: ReportFinding) => printable(steps.flatMap(({ curl }) => curl ?? []).join('\n'));

function stepsOf({ steps }: ReportFinding): StepText[] {
  const shown = withoutRepeats(steps).slice(-MOST.steps);
  return shown.map(({ number, tool, parameters, outcome }, i) => {
    const left = (shown[i + 1]?.number ?? number + 1) - number - 1;
    return {
      number,
      tool: oneLine(tool),
      parameters: loosened(preview(parameters, MOST.call)),
      outcome: (loosened(outcome) || 'nothing') + (left > 0 ? ` (then ${left} more calls like it)` : ''),
    };
  });
}

/** The steps with their numbers. Of many calls in a row to one tool, such as those that fill a page, the middle is left out. */
export function withoutRepeats<Step extends { tool: string }>(steps: readonly Step[]): (Step & { number: number })[] {
  const isAmid = ({ tool }: Step, i: number) => [-2, -1, 1, 2].every((offset) => steps[i + offset]?.tool === tool);
  const isLong = steps.filter(isAmid).length > 2;
  return steps.flatMap((step, i) => (isLong && isAmid(step, i) ? [] : { ...step, number: i + 1 }));
}

/** JSON as a person writes it: `{id: 7, tags: ["a", "b"]}`. It may have been cut short. Other text is left as it is. */
function loosened(text: string): string {
  if (!/^(\{"|\[["{\d])/.test(text)) return text;
  return text.replace(/"([A-Za-z_]\w*)":|"(?:[^"\\]|\\.)*"?|([,:])/g, (whole, key?: string, mark?: string) =>
    key || mark ? `${key ? `${key}:` : mark} ` : whole,
  );
}

function factsOf(
  finding: ReportFinding,
  failure: Failure,
  comments: string[],
  report: ReportData,
): FindingText['facts'] {
  const { known_failure, tools, expected, actual, because, advice, tests, issue, again } = finding;
  const [unmet] = failure.unmet;
  const isOurs = !report.run.imported_from;
  const diagnosis = report.commentary?.diagnoses.find(({ test_id }) => test_id === failure.id);
  const facts: [Label, string | false | undefined][] = [
    ['known', known_failure],
    ['run', report.runs && firstOf([...new Set(tests.map(ownerOf))], MOST.tests)],
    ['tools', isOurs && tools && firstOf(tools, MOST.tools)],
    ['expected', unmet?.decided_by === 'claude' ? `${expected} (judged by Claude)` : expected],
    ['actual', actual],
    ['quote', unmet?.quote],
    ['stderr', failure.failure_kind === 'crash' && lastWords(failure.stderr)],
    ['trials', failure.trials && passRate(failure.trials)],
    [isOurs ? 'why' : 'likely', because],
    ['advice', advice],
    // The marking is in the text, so that no format can lose it.
    ['cause', diagnosis && `Likely, says Claude: ${diagnosis.likely_cause}`],
    ['fix', diagnosis && `Suggested by Claude: ${diagnosis.suggested_fix}`],
    ...comments.map((comment): [Label, string] => ['guidance', comment]),
    ['tests', firstOf(tests, MOST.tests)],
    ['issue', issue && issueName(issue)],
    ['again', isOurs && again],
  ];
  return facts.filter((fact): fact is [Label, string] => Boolean(fact[1]));
}
