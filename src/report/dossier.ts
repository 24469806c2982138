import { oneLine, shorten, words } from '../core/text.js';
import type { Tool } from '../mcp/types.js';
import { evidenceOf } from './evidence.js';
import { type FindingText, findingTexts, plainLines } from './finding-text.js';
import type { ReportData } from './types.js';

const MOST = { findings: 10, steps: 6, guidance: 3, reasons: 5, tools: 30, exhibit: 1000 };

const SMALL_NUMBERS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen`.split(/\s+/);
/** These combine with other words, so a summary has to write such a figure in digits. */
const LARGE_NUMBER = /^((twen|thir|for|fif|six|seven|eigh|nine)ty|(dozen|hundred|thousand|million)s?)$/;

export type Dossier = ReturnType<typeof dossierOf>;

/** What a model is shown of a report. Its size has a limit, however large the run. */
export function dossierOf(report: ReportData, tools: readonly Tool[] = []) {
  const { title, verdict, summary, coverage, findings, errors, skipped } = report;
  const reasons = (groups: { reason: string }[]) => groups.slice(0, MOST.reasons).map(({ reason }) => oneLine(reason));
  const tested = coverage.tools.filter((tool) => tool.tested);
  return {
    title: oneLine(title),
    verdict,
    figures: {
      tests: summary.total_tests,
      passed: summary.pass,
      failed: summary.fail,
      undecided: summary.error,
      skipped: summary.skip,
      percent_passed: summary.pass_rate,
      findings: findings.length,
      tools: coverage.total,
      tools_tested: coverage.tested,
      tools_untested: coverage.total - coverage.tested,
      percent_of_tools_tested: coverage.percentage,
    },
    some_tested_tools: tested.slice(0, MOST.tools).map(({ name }) => oneLine(name, 64)),
    why_undecided: reasons(errors),
    why_skipped: reasons(skipped),
    why_untested: reasons(coverage.untested),
    failures: findingTexts(report, MOST.findings).map((text) => entryOf(text, tools)),
  };
}

/** The numbers in `text`, as digits or English words, that are not among the figures. Names may hold any digits. */
export function strayFigures(text: string, { figures, title, some_tested_tools, failures }: Dossier): string[] {
  const names = [title, ...some_tested_tools, ...failures.flatMap(({ test_id, tool }) => [test_id, tool])];
  const prose = names
    .filter((name) => /\d/.test(name) && /\p{L}/u.test(name))
    .reduce((rest, name) => rest.replaceAll(name, ' '), text);
  const known = new Set(Object.values(figures));
  const digits = prose.match(/\p{N}+(?:[.,]\p{N}+)*/gu) ?? [];
  return [
    ...digits.filter((number) => !known.has(Number(number.replaceAll(',', '')))),
    // "One" is more often a pronoun than a figure.
    ...words(prose).filter(
      (word) =>
        LARGE_NUMBER.test(word) ||
        (word !== 'one' && SMALL_NUMBERS.includes(word) && !known.has(SMALL_NUMBERS.indexOf(word))),
    ),
  ];
}

function entryOf(text: FindingText, tools: readonly Tool[]) {
  const { finding, failure } = text;
  // The command and the address say nothing of the fault.
  const facts = text.facts.filter(([label]) => !['guidance', 'again', 'issue'].includes(label));
  facts.push(...text.facts.filter(([label]) => label === 'guidance').slice(-MOST.guidance));
  return {
    test_id: shorten(failure.id, 100),
    title: oneLine(finding.title),
    tool: oneLine(finding.tool),
    description: oneLine(tools.find(({ name }) => name === finding.tool)?.description ?? '', MOST.exhibit),
    notes: text.notes,
    facts: plainLines({ ...text, steps: text.steps.slice(-MOST.steps), facts }).map((line) => oneLine(line, 400)),
    evidence: Object.fromEntries(evidenceOf(failure, MOST.exhibit).map(({ label, text }) => [label, text])),
  };
}
