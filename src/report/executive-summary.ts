import { count, oneLine, withCommas } from '../core/text.js';
import type { ReportData } from './types.js';
import { firstOf, requirementsPassed } from './wording.js';

type Facts = Omit<ReportData, 'executive_summary'>;

/** Each gives one sentence, or nothing. The answer comes first. */
const SENTENCES: ((report: Facts) => string | false | undefined)[] = [
  ({ verdict, title, summary: { total_tests, pass, fail, known_failures }, reasons }) => {
    const name = oneLine(title, 80);
    const all = count(total_tests, 'test');
    if (verdict === 'FAIL')
      return `${name} is not ready to ship: ${withCommas(fail - known_failures)} of ${all} failed.`;
    if (verdict === 'PARTIAL')
      return `This run cannot tell whether ${name} is ready to ship: ${oneLine(reasons.join('; '), 400)}.`;
    return `${name} is ready to ship, as far as these tests go: ${pass === total_tests ? `${pass > 1 ? 'all ' : ''}${all}` : `${withCommas(pass)} of ${all}`} passed.`;
  },
  ({ runs }) => {
    if (!runs) return false;
    const others = runs.filter(({ verdict }) => verdict !== 'PASS').map(({ name }) => oneLine(name, 60));
    const rest = others.length > 0 ? `; ${firstOf(others, 3)} did not` : '';
    return `${withCommas(runs.length - others.length)} of ${count(runs.length, 'run')} passed${rest}.`;
  },
  ({ run }) => run.incomplete,
  ({ run, summary }) =>
    run.plan_tests !== undefined &&
    `This was not the whole plan: only ${withCommas(summary.total_tests)} of its ${count(run.plan_tests, 'test')} were selected.`,
  ({ findings }) => {
    const [worst, ...rest] = findings.filter(({ known_failure }) => known_failure === undefined);
    if (!worst) return false;
    const named = `“${oneLine(worst.title)}” (${count(worst.tests.length, 'test')})`;
    return rest.length > 0
      ? `There are ${count(rest.length + 1, 'finding')}, and the most serious is ${named}.`
      : `There is one finding: ${named}.`;
  },
  (report) => report.requirements && `${requirementsPassed(report)}.`,
  ({ questions }) =>
    questions.length > 0 &&
    `${count(questions.length, 'question is', 'questions are')} open about what the server promises.`,
  ({ summary: { known_failures } }) =>
    known_failures > 0 && `${count(known_failures, 'failure is', 'failures are')} known, and accepted for now.`,
  ({ now_passing }) =>
    now_passing.length > 0 && `${count(now_passing.length, 'known failure now passes', 'known failures now pass')}.`,
  ({ verdict, summary: { error, skip } }) =>
    verdict === 'FAIL' &&
    error + skip > 0 &&
    `${count(error + skip, 'more test was', 'more tests were')} not run or not decided.`,
  ({ comparison }) => {
    if (!comparison) return false;
    const { new_findings, fixed_findings, tools, slower } = comparison;
    const breaking = tools.filter((tool) => tool.breaking).length;
    const news = [
      new_findings.length > 0 && `${count(new_findings.length, 'finding is', 'findings are')} new`,
      fixed_findings.length > 0 && `${count(fixed_findings.length, 'finding was', 'findings were')} fixed`,
      breaking > 0 && `${count(breaking, 'definition')} changed in a way that can break clients`,
      slower.length > 0 && `${count(slower.length, 'tool')} became slower`,
    ].filter(Boolean);
    return `Since the baseline, ${news.length > 0 ? inWords(news as string[]) : 'no finding is new and none was fixed'}.`;
  },
  ({ comparison, summary }) =>
    comparison !== undefined &&
    comparison.compared + comparison.added.length < summary.total_tests &&
    `The baseline is only part of a run, so just ${count(comparison.compared, 'test')} could be compared.`,
  ({ history }) =>
    history !== undefined &&
    history.flaky.length > 0 &&
    `${count(history.flaky.length, 'test passes', 'tests pass')} in some of the last ${history.runs.length} runs and not in others.`,
  ({ coverage: { tested, total, untested } }) => {
    if (total === 0) return false;
    if (tested === total) return total === 1 ? 'Its one tool was tested.' : `All ${count(total, 'tool')} were tested.`;
    const names = untested.flatMap(({ tools }) => tools).map((tool) => oneLine(tool, 60));
    return `${withCommas(tested)} of ${count(total, 'tool')} ${tested === 1 ? 'was' : 'were'} tested${names.length > 0 ? `, so nothing is known about ${firstOf(names, 3)}` : ''}.`;
  },
  ({ left_behind }) => left_behind.length > 0 && `Testing left ${count(left_behind.length, 'record')} behind.`,
];

const inWords = (items: string[]) => [items.slice(0, -1).join(', '), items.at(-1)].filter(Boolean).join(' and ');

/** The report in a few plain sentences, with no model. */
export function executiveSummary(report: Facts): string[] {
  return SENTENCES.flatMap((sentence) => sentence(report) || []);
}
