import type { JsonObject } from '../../core/json.js';
import { compact, mapStrings } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { andMore, count, oneLine, shorten } from '../../core/text.js';
import type { FindingStep } from '../../results/finding.js';
import type { ReportData, ReportFinding } from '../types.js';
import { withoutControls } from './json.js';

const BRIEF_FORMAT_VERSION = 1;
const MOST = { detailed: 5, findings: 15, steps: 4, notes: 3, parameters: 160 };

/** A report for an agent that pays for each token: about 2,000 with five findings. */
export function briefOf(report: ReportData) {
  const { verdict, reasons, summary, findings, questions, errors, coverage, left_behind } = report;
  const some = (lines: string[]) => {
    const rest = andMore(lines, MOST.notes);
    return lines.length > 0 ? [...lines.slice(0, MOST.notes).map((line) => oneLine(line, 200)), ...rest] : undefined;
  };
  return compact({
    format_version: BRIEF_FORMAT_VERSION,
    verdict,
    reasons: some(reasons),
    tests: { passed: summary.pass, failed: summary.fail, undecided: summary.error, skipped: summary.skip },
    findings: findings.slice(0, MOST.findings).map((finding, i) => findingOf(finding, i < MOST.detailed)),
    more_findings: Math.max(0, findings.length - MOST.findings) || undefined,
    questions: some(questions.map(({ message }) => message)),
    undecided: some(errors.map(({ reason, tests }) => `${count(tests.length, 'test')}: ${reason}`)),
    untested: some(
      coverage.untested.map(({ tools, reason, fix }) => `${oneLine(tools.join(', '), 70)}: ${fix ?? reason}`),
    ),
    left_behind: left_behind.length || undefined,
  });
}

export const renderBrief = (report: ReportData) => `${withoutControls(JSON.stringify(briefOf(report)))}\n`;

function findingOf(
  { id, tool, title, severity, known_failure, steps, expected, actual }: ReportFinding,
  isDetailed: boolean,
) {
  const detail = {
    steps: steps.slice(-MOST.steps).map(stepOf),
    expected: oneLine(expected, 140),
    actual: oneLine(actual, 140),
  };
  const earlier_steps = (isDetailed && Math.max(0, steps.length - MOST.steps)) || undefined;
  return compact({
    id,
    tool,
    title: oneLine(title, 120),
    severity,
    known: known_failure ? true : undefined,
    earlier_steps,
    ...(isDetailed && detail),
  });
}

/** The arguments that fit, and a count of the others. */
function stepOf({ tool, parameters }: FindingStep) {
  const all = Object.entries(mapStrings(parameters, (text) => shorten(text, 40)) as JsonObject);
  const fitting = all.filter((_, i) => preview(all.slice(0, i + 1), MOST.parameters * 2).length <= MOST.parameters);
  return compact({
    tool,
    parameters: Object.fromEntries(fitting),
    more_parameters: all.length - fitting.length || undefined,
  });
}
