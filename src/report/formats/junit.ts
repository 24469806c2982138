import { oneLine, shorten } from '../../core/text.js';
import { countStatuses } from '../../results/analysis/coverage.js';
import { ownerOf } from '../../results/parts.js';
import type { Counts } from '../../results/types.js';
import { isKnownFailure } from '../../results/verdict.js';
import { exhibitsOf } from '../evidence.js';
import { findingTexts, plainLines } from '../finding-text.js';
import { REQUIREMENT_STATUS } from '../sections/requirements.js';
import type { FailedTest, ReportData, ReportPhase, ReportTest } from '../types.js';
import { newTools, verdictDetail } from '../wording.js';
import { escapeMarkup } from './markup.js';

const ELEMENTS = { fail: 'failure', error: 'error', skip: 'skipped' } as const;

/** A failed test, with its finding in words. */
type Explained = FailedTest & { finding: string };

/** JUnit XML, with a suite for each phase. */
export function renderJunit(report: ReportData): string {
  const failed = new Map(explained(report).map((test) => [test.id, test]));
  const tested = report.phases.map(withKnownSkipped);
  const phases = [
    ...extraPhase('new tools', newToolsTest(report)),
    ...extraPhase('runs', undecidedRuns(report)),
    ...tested,
    ...extraPhase('requirements', requirementTests(report)),
  ];
  phases.push(...extraPhase('verdict', verdictTest(report, phases)));
  const total = (key: keyof Counts) => phases.reduce((sum, phase) => sum + phase.summary[key], 0);
  const counts = { pass: total('pass'), fail: total('fail'), error: total('error'), skip: total('skip') };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: report.title, ...totals(counts, report.summary.duration_ms) })}>`,
    ...phases.flatMap(({ id, name, summary, duration_ms, tests }) => [
      `  <testsuite${attributes({ name: `${id} ${name}`, ...totals(summary, duration_ms) })}>`,
      ...tests.map((test) =>
        testCase(test, report.runs ? ownerOf(test.id) || 'mcp-uat' : report.run.server_name, failed.get(test.id)),
      ),
      '  </testsuite>',
    ]),
    '</testsuites>\n',
  ].join('\n');
}

function explained(report: ReportData): Explained[] {
  return findingTexts(report).flatMap((text) => {
    const lines = [`Finding: ${text.finding.title} (${text.notes.join(', ')})`, ...plainLines(text)];
    const finding = lines.map((line) => shorten(line, 2000)).join('\n');
    return [text.failure, ...text.failure.related].map((test) => ({ ...test, finding }));
  });
}

/** A known failure must not turn a build red, and JUnit has no other way to say so. */
function withKnownSkipped(phase: ReportPhase): ReportPhase {
  const tests = phase.tests.map(
    (test): ReportTest =>
      isKnownFailure(test)
        ? { ...test, status: 'skip', reason: `Known failure. ${test.known_failure}\n${test.reason}` }
        : test,
  );
  return { ...phase, tests, summary: countStatuses(tests) };
}

/** A suite of tests that stand for what no test of the plan shows. */
function extraPhase(name: string, tests: ReportTest[]): ReportPhase[] {
  const summary = countStatuses(tests);
  return tests.length > 0
    ? [{ id: 'mcp-uat', name, status: 'error', summary, offset_ms: 0, duration_ms: 0, tests }]
    : [];
}

function redTest(id: string, reason: string, name = 'The run is complete'): ReportTest {
  return { id, name, tool: 'run', status: 'error', reason };
}

/** A requirement whose failures are all known ones is skipped, as its tests are. */
function requirementTests({ requirements = [], findings }: ReportData): ReportTest[] {
  const known = new Set(findings.filter(({ known_failure }) => known_failure !== undefined).map(({ id }) => id));
  return requirements.map(({ id, text, state, reason, tests, findings: own }) => {
    const isKnown = state === 'failed' && own.length > 0 && own.every((finding) => known.has(finding.id));
    const lines = [
      `${state}${reason ? `: ${reason}` : ''}`,
      ...own.map((finding) => `Finding ${finding.id}: ${finding.title}`),
      ...tests.map((test) => `${test.id} ${test.name}: ${test.status}`),
    ];
    const status = isKnown ? 'skip' : REQUIREMENT_STATUS[state];
    return {
      id,
      name: text,
      tool: 'requirements',
      status,
      reason: lines.join('\n'),
      not_applicable: lines.slice(1).join('; '),
    };
  });
}

function newToolsTest(report: ReportData): ReportTest[] {
  const reason = newTools(report);
  return reason ? [redTest('coverage', reason, 'The plan knows every tool')] : [];
}

/** A run that could not tell may have no test to turn red, so each such run is one. */
function undecidedRuns({ runs = [] }: ReportData): ReportTest[] {
  return runs
    .filter(({ verdict, summary }) => verdict === 'PARTIAL' && summary.error === 0)
    .map(({ name, reasons }) => redTest(`${name}:verdict`, `PARTIAL: ${reasons.join('; ')}`));
}

/** CI systems show skipped tests, and no tests at all, as green. A run that did not pass needs one red test. */
function verdictTest(report: ReportData, phases: ReportPhase[]): ReportTest[] {
  if (report.verdict === 'PASS' || phases.some(({ summary }) => summary.fail + summary.error > 0)) return [];
  return [redTest('verdict', `${report.verdict}: ${verdictDetail(report)}`)];
}

function testCase(test: ReportTest, server: string, failure: Explained | undefined): string {
  const { id, name, tool, status, reason = '', duration_ms = 0 } = test;
  const identity = { name: `${id} ${name}`, classname: `${server}.${tool}`, time: seconds(duration_ms) };
  const start = `    <testcase${attributes(identity)}`;
  const idle = test.not_applicable && `<system-out>${escapeMarkup(oneLine(test.not_applicable, 1000))}</system-out>`;
  if (status === 'pass') return idle ? `${start}>${idle}</testcase>` : `${start}/>`;
  const element = ELEMENTS[status];
  const type = status === 'fail' ? failure?.failure_kind : undefined;
  const body = status === 'fail' && failure ? describe(failure, reason) : shorten(reason, 4000);
  const outcome = `<${element}${attributes({ message: reason, type })}>${escapeMarkup(body)}</${element}>`;
  return `${start}>\n      ${outcome}\n    </testcase>`;
}

function describe(failure: Explained, reason: string): string {
  const exhibits = exhibitsOf(failure).map(({ label, text }) => `${label}:\n${text}`);
  return [failure.finding, `This test: ${shorten(reason, 2000)}`, ...exhibits].join('\n\n');
}

function totals({ pass, fail, error, skip }: Counts, ms: number) {
  return { tests: pass + fail + error + skip, failures: fail, errors: error, skipped: skip, time: seconds(ms) };
}

const seconds = (ms: number) => (ms / 1000).toFixed(3);

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${escapeMarkup(oneLine(String(value), 1000))}"`))
    .join('');
}
