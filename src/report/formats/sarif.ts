import { relative, sep } from 'node:path';
import { groupBy } from '../../core/lists.js';
import { oneLine, printable, shorten } from '../../core/text.js';
import { VERSION } from '../../core/version.js';
import type { Severity } from '../../plan/types.js';
import { ownerOf } from '../../results/parts.js';
import { type FindingText, findingTexts, plainLines } from '../finding-text.js';
import type { Renderer } from '../rendering.js';
import type { ReportFinding } from '../types.js';
import { verdictDetail } from '../wording.js';
import { withoutControls } from './json.js';

const LEVELS: Record<Severity, string> = { critical: 'error', high: 'error', medium: 'warning', low: 'note' };
/** GitHub refuses a run with more results. */
const MOST_RESULTS = 25_000;
const HELP = 'The alert lists the calls that show the fault. Its "again" command passes once the server is fixed.';

/** SARIF 2.1.0, with what GitHub's code scanning requires: a rule for each law, and a result for each finding. */
export const renderSarif: Renderer = (report, _options, { runs = [] }) => {
  const texts = findingTexts(report, MOST_RESULTS);
  const laws = groupBy(texts, ({ finding }) => ruleId(finding));
  const plans = new Map(runs.map(({ name, metadata }) => [name, metadata.plan_file]));
  const notice = { level: 'warning', message: message(`${report.verdict}: ${verdictDetail(report)}`) };
  const isDecided = report.verdict !== 'PARTIAL';
  const run = {
    tool: {
      driver: {
        name: 'mcp-uat',
        semanticVersion: VERSION,
        rules: [...laws.values()].map(([{ finding }]) => rule(finding)),
      },
    },
    // No results must not read as no faults, when the run could not tell.
    invocations: [{ executionSuccessful: isDecided, toolExecutionNotifications: isDecided ? [] : [notice] }],
    results: texts.map((text) => result(text, plans.get(ownerOf(text.failure.id)) ?? report.run.plan_file)),
    properties: report.requirements && { requirements: report.requirements },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${withoutControls(JSON.stringify(log, undefined, 2))}\n`;
};

const ruleId = ({ law }: ReportFinding) => law.replace(/[^\w.-]/g, '_').slice(0, 200) || 'criteria';

function rule(finding: ReportFinding) {
  const id = ruleId(finding);
  return {
    id,
    shortDescription: { text: `Acceptance test failed: ${id.replace(/[_-]/g, ' ')}` },
    fullDescription: { text: `The MCP server breaks the law "${id}" of its acceptance tests.` },
    help: { text: HELP },
  };
}

function result(text: FindingText, plan: string) {
  const { id, title, severity, fingerprint, tool, tests, known_failure } = text.finding;
  const isKnown = known_failure !== undefined;
  const lines = plainLines(text).map((line) => shorten(line, 2000));
  return {
    ruleId: ruleId(text.finding),
    // GitHub does not read suppressions, and a note at least fails no check.
    level: isKnown ? 'note' : LEVELS[severity],
    message: message([`${oneLine(title)} (${text.notes.join(', ')}).`, ...lines].join('\n')),
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(plan) },
          region: { startLine: 1, startColumn: 1, endLine: 1, endColumn: 2 },
        },
        logicalLocations: [{ name: oneLine(tool), kind: 'function' }],
      },
    ],
    // GitHub reads only this key, and would otherwise hash the line, which all the findings share.
    partialFingerprints: { primaryLocationLineHash: fingerprint },
    suppressions: isKnown ? [{ kind: 'external', justification: oneLine(known_failure, 1000) }] : [],
    properties: { finding: id, severity, tests: tests.length },
  };
}

/** In a message, brackets make a link and braces a placeholder. */
function message(text: string): { text: string } {
  return {
    text: printable(text)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&'),
  };
}

function uriOf(plan: string): string {
  const path = (plan !== '(in memory)' && relative('.', plan)) || 'plan.yaml';
  return path
    .replace(/\p{Cs}/gu, '\ufffd')
    .split(sep)
    .map(encodeURIComponent)
    .join('/');
}
