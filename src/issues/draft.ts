import { asText, stringifyJson } from '../core/json-text.js';
import { code, fenced, inline } from '../core/markdown.js';
import { oneLine, shorten } from '../core/text.js';
import type { Rerun } from '../findings/again.js';
import { rerunOf } from '../findings/again.js';
import { SEVERITIES, type Severity } from '../plan/types.js';
import type { FailureGroup } from '../results/fingerprint.js';
import type { IssueDraft, RunResults, TestResult } from '../results/types.js';
import { defused } from './marker.js';

export const LABELS = ['bug', 'uat'] as const;

const MAX_LINE = 1000;
const MAX_BLOCK = 6000;
const MAX_LISTED = 20;

/** Writes the issue for each group of failures of one run. */
export function issueDrafter({ metadata, phases }: RunResults, rerun: Rerun): (group: FailureGroup) => IssueDraft {
  const places = new Map(phases.flatMap((phase) => phase.tests.map((test) => [test.id, { test, phase }] as const)));
  return ({ fingerprint, tests }) => {
    const [test, ...others] = tests;
    const severity: Severity = SEVERITIES.find((level) => tests.some((each) => each.severity === level)) ?? 'medium';
    const earlier = (test.after ?? []).flatMap((id) => places.get(id)?.test ?? []);
    const sections = [
      `## UAT Failure: ${test.id} — ${inline(oneLine(test.name, MAX_LINE))}`,
      [
        `**Phase**: ${inline(places.get(test.id)?.phase.name ?? '')}`,
        `**MCP Tool**: ${inline(test.tool)}`,
        `**Severity**: ${severity}`,
        ...(metadata.scope ? [`**Scope**: ${inline(metadata.scope)}`] : []),
      ].join('\n'),
      `### Expected\n\n${(test.criteria_results ?? []).map(({ criterion }) => `- ${quoted(criterion)}`).join('\n')}`,
      `### Actual\n\n${actual(test)}`,
      isDirect(test) && `### MCP Call\n\n${json(test.parameters ?? {})}`,
      `### Error Details\n\n${errorDetails(test)}`,
      `### Reproduction\n\n${reproduction(test, earlier, metadata.server_name)}`,
      howToRerun(rerunOf(test.id, metadata, rerun)),
      others.length > 0 && `### Also failing for this reason\n\n${listed(others)}`,
      `Labels: ${LABELS.join(', ')}`,
    ];
    const title = inert(oneLine(`UAT Failure: ${test.id} — ${test.name}`, 240));
    const body = defused(`${sections.filter(Boolean).join('\n\n')}\n`);
    return { title, body, labels: [...LABELS], severity, fingerprint, tool: test.tool };
  };
}

/** A title has no code spans, so a space of no width keeps a mention or a reference in it from taking effect. */
export const inert = (title: string) => title.replace(/@(?=[\w-])|[#!](?=\d)|\bgh-(?=\d)|:(?=\/\/)/gi, '$&\u200b');

const howToRerun = ({ command, conditions }: ReturnType<typeof rerunOf>) =>
  `This runs just that test, with its set-up and cleanup${conditions}:\n\n${fenced(command, 'sh')}`;

const quoted = (text: string) => code(shorten(text, MAX_LINE));

const json = (value: unknown) => fenced(shorten(stringifyJson(value, 2), MAX_BLOCK), 'json');

/** The `tool` of a goal test is not one that was called. */
const isDirect = ({ tool, calls }: TestResult) => calls?.some((call) => call.tool === tool) ?? true;

function actual({ criteria_results = [], response, trials }: TestResult): string {
  const mark = (met?: boolean) => (met === undefined ? 'Undecided' : met ? 'Met' : '**Unmet**');
  const lines = criteria_results.map(({ criterion, expected = criterion, met, actual = '', decided_by, quote }) => {
    const judge = decided_by === 'claude' ? `. Decided by Claude${quote ? `, quoting ${quoted(quote)}` : ''}` : '';
    return `- ${mark(met)}: ${quoted(expected)}, saw ${quoted(actual)}${judge}`;
  });
  if (trials) lines.push(`- Trials: ${trials.passed} of ${trials.total} passed. This is the worst.`);
  if (response === undefined) return `${lines.join('\n')}\n\nThere was no reply.`;
  const shown = typeof response === 'string' ? fenced(shorten(asText(response), MAX_BLOCK)) : json(response);
  return `${lines.join('\n')}\n\nThe reply was:\n\n${shown}`;
}

function errorDetails({ error_details = '', stderr }: TestResult): string {
  const details = fenced(shorten(error_details, MAX_BLOCK));
  return stderr ? `${details}\n\nThe server's stderr ends:\n\n${fenced(stderr)}` : details;
}

function reproduction(test: TestResult, earlier: readonly TestResult[], server: string): string {
  const callsOf = (step: TestResult) => step.calls ?? [{ tool: step.tool, parameters: step.parameters ?? {} }];
  const line = (call: { tool: string; parameters: unknown }) =>
    `${call.tool} ${shorten(stringifyJson(call.parameters), 1000)}`;
  const block = (calls: Parameters<typeof line>[0][]) =>
    fenced(calls.slice(-MAX_LISTED).map(line).join('\n') || 'none');
  return [
    earlier.length > 0 &&
      `First make these calls, using the ids that they return:\n\n${block(earlier.flatMap(callsOf))}`,
    test.goal && `Claude was given this goal:\n\n${fenced(shorten(test.goal, MAX_BLOCK))}`,
    isDirect(test)
      ? `Execute the MCP call above against ${inline(server)}.`
      : `These calls were made to ${inline(server)}:\n\n${block(callsOf(test))}`,
    isDirect(test) && callsOf(test).length > 1 && `It was one of these calls:\n\n${block(callsOf(test))}`,
    test.follow_ups?.length && `Claude then checked the outcome with:\n\n${block(test.follow_ups)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function listed(tests: readonly TestResult[]): string {
  const lines = tests.slice(0, MAX_LISTED).map(({ id, name }) => `- ${id} ${inline(name)}`);
  return [...lines, ...(tests.length > MAX_LISTED ? [`- and ${tests.length - MAX_LISTED} more`] : [])].join('\n');
}
