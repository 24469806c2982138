import { allOf } from '../../core/lists.js';
import { count, oneLine, printable, shorten, unicodeEscape, withCommas } from '../../core/text.js';
import { testsByTool } from '../../results/analysis/coverage.js';
import type { RunResults, TestResult } from '../../results/types.js';
import { exhibitsOf, turnsOf } from '../evidence.js';
import type { RenderOptions } from '../rendering.js';
import { MOST_IN_FULL } from '../sections/findings.js';
import type { ReportData } from '../types.js';
import {
  duration,
  issueName,
  KINDS,
  MARKS,
  passRate,
  reasonOf,
  STATUS_WORDS,
  tally,
  whyNotApplicable,
} from '../wording.js';
import type { TestList, TestRow } from './browser.js';
import { type Content, Html, html } from './template.js';

/** Characters of evidence in the whole list. */
const BUDGET = 4_000_000;
const MOST_CHARACTERS = 2000;

/** Every test as data, with the controls of the list that the browser builds from it. */
export function testList(report: ReportData, options: RenderOptions, results: RunResults): Content {
  const { summary, phases, run } = report;
  if (summary.total_tests === 0) return false;
  const { rows, leftOut } = rowsOf(report, options, results);
  const tools = [...new Set([...testsByTool(results).keys()].map((tool) => oneLine(tool)))].sort();
  const kinds = Object.entries(KINDS).filter(([kind]) => rows.some((row) => row.kind === kind));
  const statuses = [
    { value: '', label: 'All', amount: summary.total_tests },
    ...tally(summary).map(({ status, amount }) => ({ value: status, label: STATUS_WORDS[status], amount })),
  ];
  const data: TestList = {
    rows,
    marks: MARKS,
    words: STATUS_WORDS,
    choices: {
      tool: tools.map((tool) => [tool, tool]),
      phase: phases.map(({ name }, i) => [String(i), oneLine(name, 80)]),
      kind: kinds,
    },
  };
  return html`<noscript><p class="panel">The list of all tests needs JavaScript. The rest of the report does not.</p></noscript>
    <div data-scripted hidden><div class="filters">
    <div class="statuses" role="group" aria-label="Status">${statuses.map(({ value, label, amount }) => html`<button type="button" value="${value}">${label} <span>${withCommas(amount)}</span></button>`)}</div>
    ${run.imported_from ? [choice('tool', 'Source', 'sources'), choice('phase', 'Suite', 'suites')] : [choice('tool', 'Tool', 'tools'), choice('phase', 'Phase', 'phases'), choice('kind', 'Kind', 'kinds')]}
    <button id="clear" type="button">Clear filters</button></div>
    <div id="rows" class="panel"></div>
    <div class="pager"><p id="shown" role="status"></p><button id="previous" type="button">Previous</button><button id="next" type="button">Next</button></div>
    </div>
    ${leftOut > 0 && html`<p class="more">To keep this page quick, the evidence of ${count(leftOut, 'test')} is left out. The results file has it.</p>`}
    <script id="data" type="application/json">${inertJson(data)}</script>`;
}

function choice(name: keyof TestList['choices'], label: string, plural: string): Content {
  return html`<select name="${name}" aria-label="${label}"><option value="">All ${plural}</option></select>`;
}

function rowsOf(report: ReportData, { template }: RenderOptions, results: RunResults) {
  const cards = report.failures.slice(0, MOST_IN_FULL.page);
  const cardOf = new Map(cards.flatMap((card) => [card, ...card.related].map(({ id }) => [id, card.id] as const)));
  const shown = new Map([...testsByTool(results).keys()].map((tool, place) => [tool, place]));
  const coveredBy = ({ tool, calls }: TestResult) =>
    calls &&
    [...new Set([tool, ...calls.map((call) => call.tool)])]
      .sort((a, b) => (shown.get(a) ?? 0) - (shown.get(b) ?? 0))
      .map((name) => oneLine(name));
  const entries = allOf([...results.phases.entries()], ([phase, { tests }]) =>
    tests.map((test) => ({ test, row: rowOf(test, phase, coveredBy(test), cardOf.get(test.id)) })),
  );
  const owed = [
    ...entries.filter(({ test, row }) => (test.status === 'fail' || test.status === 'error') && row.card !== test.id),
    ...entries.filter(({ test }) => test.status === 'pass' && template === 'detailed'),
  ];
  let [left, leftOut] = [BUDGET, 0];
  for (const { test, row } of owed) {
    row.evidence = left > 0 ? evidenceOf(test) : [['Evidence', 'Left out to keep this page quick.']];
    if (left <= 0) leftOut++;
    for (const [, text] of row.evidence) left -= text.length;
  }
  return { rows: entries.map(({ row }) => row), leftOut };
}

function rowOf(test: TestResult, phase: number, covers: string[] | undefined, card: string | undefined): TestRow {
  const tool = oneLine(test.tool);
  const reason = test.status === 'pass' ? whyNotApplicable(test) : reasonOf(test);
  return {
    id: test.id,
    name: oneLine(test.name),
    tool,
    covers: covers?.some((name) => name !== tool) ? covers : undefined,
    status: test.status,
    phase,
    kind: test.mode ?? 'other',
    time: test.duration_ms === undefined ? undefined : duration(test.duration_ms),
    reason: reason && oneLine(reason, 240),
    known: test.known_failure === undefined ? undefined : true,
    card,
  };
}

function evidenceOf(test: TestResult): [string, string][] {
  const { criteria_results = [], error_details = '', attachments = [], trials, issue } = test;
  const criteria = criteria_results.map(({ criterion, expected = criterion, met, actual }) => {
    const sign = MARKS[met === undefined ? 'error' : met ? 'pass' : 'fail'];
    return `${sign} ${expected}${actual === undefined || met ? '' : `\n  actual: ${actual}`}`;
  });
  const said: [string, string | undefined][] = [
    ['Details', error_details.length > 240 || error_details.includes('\n') ? error_details : undefined],
    ['Criteria', criteria.join('\n')],
    ['After', test.after?.join(' → ')],
    ['Known failure', test.known_failure],
    ['Trials', trials && passRate(trials)],
    ...turnsOf(test).map(({ label, text }): [string, string] => [label, text]),
    ['Attachments', attachments.map(({ name, path }) => path ?? name).join('\n')],
    ['Issue', issue && issueName(issue)],
  ];
  const exhibits = exhibitsOf({ ...test, unmet: [], after: [] }, MOST_CHARACTERS);
  return [
    ...said.flatMap(([label, text]): [string, string][] => (text ? [[label, shorten(text, MOST_CHARACTERS)]] : [])),
    ...exhibits.map(({ label, text }): [string, string] => [label, text]),
  ];
}

/** JSON in which no text can end its element or begin a comment. */
function inertJson(data: TestList): Html {
  const plain = JSON.stringify(data);
  // In JSON, all that is not printable is escaped or beyond ASCII.
  const isPrintable = !/\\[bfru]|[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/.test(plain);
  const json = isPrintable
    ? plain
    : JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? printable(value) : value));
  return new Html(json.replace(/[<>&\ufffe\uffff]/g, unicodeEscape));
}
