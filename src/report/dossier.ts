import { oneLine, shorten, words } from '../core/text.js';
import { exhibitsOf } from './evidence.js';
import type { Failure, ReportData } from './types.js';
import { failureFacts, guidanceFacts } from './wording.js';

const MOST = { failures: 10, facts: 8, reasons: 5, tools: 30, exhibit: 1000 };

const SMALL_NUMBERS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen`.split(/\s+/);
/** These combine with other words, so a summary has to write such a figure in digits. */
const LARGE_NUMBER = /^((twen|thir|for|fif|six|seven|eigh|nine)ty|(dozen|hundred|thousand|million)s?)$/;

export type Dossier = ReturnType<typeof dossierOf>;

/** What a model is shown of a report. Its size has a limit, however large the run. */
export function dossierOf(report: ReportData) {
  const { title, verdict, summary, coverage, failures, errors, skipped } = report;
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
      distinct_failures: failures.length,
      tools: coverage.total,
      tools_tested: coverage.tested,
      tools_untested: coverage.total - coverage.tested,
      percent_of_tools_tested: coverage.percentage,
    },
    some_tested_tools: tested.slice(0, MOST.tools).map(({ name }) => oneLine(name, 64)),
    why_undecided: reasons(errors),
    why_skipped: reasons(skipped),
    why_untested: reasons(coverage.untested),
    failures: failures.slice(0, MOST.failures).map((failure) => evidenceOf(failure, report)),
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

function evidenceOf(failure: Failure, report: ReportData) {
  const facts = [...failureFacts(failure).slice(0, MOST.facts), ...guidanceFacts(failure, report).slice(-3)];
  return {
    test_id: shorten(failure.id, 100),
    name: oneLine(failure.name),
    tool: oneLine(failure.tool),
    kind: failure.failure_kind,
    severity: failure.severity,
    facts: facts.map(([label, text]) => `${label}: ${oneLine(text, 300)}`),
    evidence: Object.fromEntries(exhibitsOf(failure, MOST.exhibit).map(({ label, text }) => [label, text])),
  };
}
