import { asText, stringifyJson } from '../core/json-text.js';
import { code, fenced, inline } from '../core/markdown/write.js';
import { andMore, oneLine, printable, shorten } from '../core/text.js';
import { type Rerun, rerunOf } from '../findings/again.js';
import type { Finding, FindingStep } from '../results/finding.js';
import type { IssueDraft, RunResults, TestResult } from '../results/types.js';
import { defused } from './marker.js';

export const LABELS = ['bug', 'uat'] as const;

const MAX_LINE = 1000;
const MAX_BLOCK = 6000;
const MAX_LISTED = 20;

/** Writes the issue for each finding of one run, given its failed tests. */
export function issueDrafter({ metadata, phases, commentary }: RunResults, rerun: Rerun) {
  const phaseOf = new Map(phases.flatMap(({ name, tests }) => tests.map(({ id }) => [id, name] as const)));
  return (finding: Finding, test: TestResult, others: readonly TestResult[]): IssueDraft => {
    const { id, fingerprint, severity, tool, tools = [tool], advice } = finding;
    const { conditions } = rerunOf(id, metadata, rerun);
    const opinion = commentary?.diagnoses.find(({ test_id }) => test_id === finding.tests[0]);
    const sections = [
      `## UAT Failure: ${test.id} — ${inline(oneLine(test.name, MAX_LINE))}`,
      [
        `**Phase**: ${inline(phaseOf.get(test.id) ?? '')}`,
        `**MCP Tool**: ${tools.map(inline).join(', ')}`,
        `**Severity**: ${severity}`,
        `**Finding**: ${code(id)}`,
        ...(metadata.scope ? [`**Scope**: ${inline(metadata.scope)}`] : []),
      ].join('\n'),
      `### Expected\n\n${quoted(finding.expected)}\n\nWhy: ${inline(shorten(finding.because, MAX_LINE))}`,
      `### Actual\n\n${quoted(finding.actual)}${howOften(finding, test)}`,
      isDirect(test) && `### MCP Call\n\n${code(test.tool)}, with:\n\n${json(lastArguments(finding, test))}`,
      `### Error Details\n\n${errorDetails(test, finding)}`,
      `### Reproduction\n\n${reproduction(finding, test, metadata.server_name)}`,
      `This runs it again, with its set-up and cleanup${conditions}:\n\n${fenced(finding.again, 'sh')}`,
      advice && `### Advice\n\n${inline(advice)}`,
      opinion &&
        `### A model's suggestion\n\nClaude has not seen the code, and nothing has checked this.\n\n- Likely cause: ${quoted(opinion.likely_cause)}\n- Fix: ${quoted(opinion.suggested_fix)}`,
      others.length > 0 && `### Also failing for this reason\n\n${listed(others)}`,
      `Labels: ${LABELS.join(', ')}`,
    ];
    const body = defused(`${sections.filter(Boolean).join('\n\n')}\n`);
    return { title: inert(finding.title), body, labels: [...LABELS], severity, fingerprint, tool };
  };
}

/** A title has no code spans, so a space of no width keeps a mention or a reference in it from taking effect. */
export const inert = (title: string) => title.replace(/@(?=[\w-])|[#!](?=\d)|\bgh-(?=\d)|:(?=\/\/)/gi, '$&\u200b');

const quoted = (text: string) => code(shorten(text, MAX_LINE));

const json = (value: unknown) => fenced(shorten(stringifyJson(value, 2), MAX_BLOCK), 'json');

/** The `tool` of a goal test is not one that was called. */
const isDirect = ({ tool, calls }: TestResult) => calls?.some((call) => call.tool === tool) ?? true;

/** Of several calls, the one that decided the test need not be the last. */
const lastArguments = ({ steps }: Finding, { calls, parameters = {} }: TestResult) =>
  calls ? parameters : (steps.at(-1)?.parameters ?? parameters);

function howOften({ tries }: Finding, { trials }: TestResult): string {
  if (trials) return `\n\nTrials: ${trials.passed} of ${trials.total} passed. This is the worst.`;
  return tries && tries.failed < tries.total
    ? `\n\nIt is intermittent: it failed ${tries.failed} of ${tries.total} tries.`
    : '';
}

/** The run's own evidence. A replay had records of its own, so its values differ. */
function errorDetails(test: TestResult, { tries }: Finding): string {
  const { error_details = '', criteria_results = [], response, stderr } = test;
  const mark = (met?: boolean) => (met === undefined ? 'Undecided' : met ? 'Met' : '**Unmet**');
  const lines = criteria_results.map(({ criterion, expected = criterion, met, actual = '', decided_by, quote }) => {
    const judge = decided_by === 'claude' ? `. Decided by Claude${quote ? `, quoting ${quoted(quote)}` : ''}` : '';
    return `- ${mark(met)}: ${quoted(expected)}, saw ${quoted(actual)}${judge}`;
  });
  const reply = typeof response === 'string' ? fenced(shorten(asText(response), MAX_BLOCK)) : json(response ?? null);
  return [
    tries && 'From the run itself, before it was tried again:',
    test.failure_kind !== 'criteria' && fenced(shorten(error_details, MAX_BLOCK)),
    lines.join('\n'),
    response === undefined ? 'There was no reply.' : `The reply was:\n\n${reply}`,
    stderr && `The server's stderr ends:\n\n${fenced(stderr)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function reproduction({ steps }: Finding, { goal, follow_ups = [] }: TestResult, server: string): string {
  const call = ({ tool, parameters }: Pick<FindingStep, 'tool' | 'parameters'>) =>
    `${tool} ${shorten(stringifyJson(parameters), MAX_LINE)}`;
  const lines = steps.slice(-MAX_LISTED).map((step, i) => `${i + 1}. ${call(step)}\n   → ${step.outcome}`);
  const commands = printable(steps.flatMap((step) => step.curl ?? []).join('\n'));
  // A command that is cut short would send something else.
  const curl = commands.length <= 2 * MAX_BLOCK && commands;
  const ids = steps.some(({ gives }) => gives) ? ', using the ids that they return' : '';
  return [
    goal && `Claude was given this goal:\n\n${fenced(shorten(goal, MAX_BLOCK))}`,
    `Execute ${steps.length === 1 ? 'this call' : 'these calls'} against ${inline(server)}${ids}:`,
    fenced(lines.join('\n') || 'none'),
    curl && `With curl:\n\n${fenced(curl, 'sh')}`,
    follow_ups.length > 0 &&
      `Claude then checked the outcome with:\n\n${fenced(follow_ups.slice(-MAX_LISTED).map(call).join('\n'))}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function listed(tests: readonly TestResult[]): string {
  const lines = tests.slice(0, MAX_LISTED).map(({ id, name }) => `${id} ${inline(name)}`);
  return [...lines, ...andMore(tests, MAX_LISTED)].map((line) => `- ${line}`).join('\n');
}
