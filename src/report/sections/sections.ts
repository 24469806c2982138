import { preview } from '../../core/json-text.js';
import { andMore, count, oneLine, withCommas } from '../../core/text.js';
import { bare } from '../../results/parts.js';
import { BY_PLANNING } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import type { ReportData, TestGroup } from '../types.js';
import * as say from '../wording.js';
import { changes, history, nowPassing } from './changes.js';
import { clients } from './clients.js';
import { findings, knownFindings, questions } from './findings.js';
import {
  type Block,
  codeSpan,
  type Fact,
  issueSpan,
  type Line,
  listOf,
  MOST_NAMED,
  marked,
  marks,
  named,
  type Place,
  type Section,
  someOf,
  statusSpan,
  tableOf,
  testSpan,
  type View,
} from './outline.js';
import { requirements } from './requirements.js';
import { runs } from './runs.js';

/** Whether a view has a section. Everything is in the default Markdown. */
const SHOWN = {
  always: () => true,
  document: ({ terminal }: View) => !terminal,
  usually: ({ template }: View) => template !== 'minimal',
  atLength: ({ template, brief }: View) => template !== 'minimal' && !brief,
  terminal: ({ terminal }: View) => terminal === true,
};

type Build = (report: ReportData, view: View) => Block[];

/** A section with no place is one that the page draws in a way of its own. */
const SECTIONS: [title: string, shown: keyof typeof SHOWN, build: Build, place?: Place][] = [
  ['Runs', 'always', runs, 'runs'],
  ['Findings', 'always', findings, 'findings'],
  ['Questions', 'always', questions, 'questions'],
  ['Known failures', 'always', knownFindings, 'known'],
  ['Requirements', 'always', requirements, 'requirements'],
  ['Summary', 'document', summary, 'details'],
  ['Incomplete results', 'terminal', ({ run }) => paragraphs(run.incomplete ? [run.incomplete] : [])],
  ['Commentary', 'always', (report) => paragraphs(say.commentaryParagraphs(report))],
  ['Known failures that now pass', 'always', nowPassing, 'changes'],
  ['Changes since the baseline', 'always', changes, 'changes'],
  [
    'Could not be carried out or decided',
    'usually',
    ({ errors }, view) => reasons(errors, 'error', view),
    'unfinished',
  ],
  ['Skipped', 'usually', ({ skipped }, view) => reasons(skipped, 'skip', view), 'unfinished'],
  ['History', 'usually', history, 'history'],
  ['Repeated tests', 'usually', repeated, 'details'],
  ['Decided by Claude', 'atLength', judged, 'details'],
  ['Issues', 'usually', issues, 'details'],
  ['Guidance from the issues', 'atLength', guidance, 'details'],
  ['Coverage', 'atLength', coverage],
  ['Resources and prompts', 'usually', offerings, 'coverage'],
  ['Untested tools', 'usually', untested, 'coverage'],
  ['Clients', 'atLength', clients, 'details'],
  ['Warnings', 'usually', warnings, 'details'],
  ['Restarts', 'usually', restarts, 'details'],
  ['Left behind', 'usually', leftBehind, 'details'],
  ['Model', 'terminal', modelUse],
  ['Phases', 'atLength', phases],
];

/** The report for people, the most pressing first. A section with nothing to say is left out. */
export function sectionsOf(report: ReportData, view: View): Section[] {
  return SECTIONS.filter(([, shown, , place]) => SHOWN[shown](view) && (place || !view.page))
    .map(([title, , build, place]) => ({ title, place, blocks: build(report, view) }))
    .filter(({ blocks }) => blocks.length > 0);
}

const paragraphs = (texts: string[]) => texts.map((text): Block => ({ kind: 'paragraph', line: [text] }));

/** A page has the sentences at its top. */
function summary(report: ReportData, { page }: View): Block[] {
  const { run, summary, coverage, commentary, executive_summary } = report;
  const { server, model, resumed_from } = run;
  const { usage } = summary;
  const outcomes = say
    .tally(summary)
    .map(({ status, amount }) => marked(status, `${amount} ${say.STATUS_WORDS[status]}`));
  const tokens = usage && say.spending(usage);
  const facts: Fact[] = [
    ['Tests', [`${withCommas(summary.total_tests)} in all`, ...outcomes]],
    ['Tools', [`${coverage.tested} of ${coverage.total} tested (${coverage.percentage}%)`]],
    [
      'Server',
      [
        server?.name ?? run.server_name,
        server?.version ?? '',
        server?.address ? codeSpan(server.address) : '',
        server?.revision ? `(MCP ${server.revision})` : '',
      ],
    ],
    ['Plan', [run.plan_file && codeSpan(run.plan_file), `in ${run.execution_mode} mode`]],
    [
      'Run',
      [
        run.run_id ? codeSpan(run.run_id) : '',
        `${say.timestamp(run.started_at)}, ${say.duration(summary.duration_ms)}`,
      ],
    ],
  ];
  if (run.imported_from) facts.push(['Read from', [run.imported_from]]);
  if (resumed_from) facts.push(['Resumed', ['from', codeSpan(resumed_from)]]);
  if (model || tokens) facts.push(['Model', [model ? codeSpan(model) : '', tokens ?? '']]);
  if (commentary?.usage) facts.push(['Commentary', [codeSpan(commentary.model ?? ''), say.spending(commentary.usage)]]);
  const shown = run.imported_from ? facts.filter(([label]) => ['Tests', 'Run', 'Read from'].includes(label)) : facts;
  const sentences: Block[] = page ? [] : [{ kind: 'paragraph', line: executive_summary }];
  return [...sentences, { kind: 'facts', facts: shown }];
}

function modelUse({ summary, commentary, phases }: ReportData): Block[] {
  const judged = testsOf({ phases }).reduce((sum, test) => sum + (test.judged?.length ?? 0), 0);
  return paragraphs(
    [
      judged > 0 ? `Claude decided ${count(judged, 'criterion', 'criteria')}` : [],
      summary.usage ? `tests: ${say.spending(summary.usage)}` : [],
      commentary?.usage ? `commentary: ${say.spending(commentary.usage)}` : [],
    ].flat(),
  );
}

function reasons(groups: TestGroup[], status: 'error' | 'skip', { brief }: View): Block[] {
  return groups.flatMap(({ reason, tests }): Block[] => [
    { kind: 'paragraph', line: [`${count(tests.length, 'test')}: ${oneLine(reason, 1000)}`] },
    ...listOf(someOf(tests, status, brief ? 3 : MOST_NAMED)),
  ]);
}

function repeated({ phases }: ReportData): Block[] {
  const tests = testsOf({ phases }).filter((test) => test.trials);
  const rows = tests.flatMap((test) => (test.trials ? [[named(test), [say.passRate(test.trials)]]] : []));
  return tableOf(['Test', 'Pass rate'], rows);
}

function judged({ phases }: ReportData): Block[] {
  const tests = testsOf({ phases }).filter((test) => test.judged || test.follow_ups);
  const rows = tests.flatMap(({ id, judged = [], follow_ups = [] }) =>
    judged.map(({ criterion, met, quote = '' }) => [
      [testSpan(id)],
      [met ? marked('pass', 'met') : marked('fail', 'unmet'), oneLine(criterion, 500)],
      [codeSpan(oneLine(quote, 500))],
      follow_ups.map(({ tool }) => codeSpan(tool)),
    ]),
  );
  return tableOf(['Test', 'Criterion', 'Quotation', 'Follow-up calls'], rows, {
    prose: ['Quotation', 'Follow-up calls'],
  });
}

/** In a terminal each finding names its own issue, which leaves those that look fixed. */
function issues(report: ReportData, { directory, terminal }: View): Block[] {
  if (terminal)
    return listOf(
      report.issues.flatMap(({ issue, action }) =>
        issue && (action === 'closed' || action === 'fixed') ? [[say.issueName(issue), say.ISSUE_STATES[action]]] : [],
      ),
    );
  const rows = report.issues.map(({ issue, action, title = '', severity = '', test_ids }) => [
    [issue ? issueSpan(issue, directory) : ''],
    [oneLine(title)],
    [severity],
    [action ? say.ISSUE_STATES[action] : ''],
    [...test_ids.slice(0, 2).map(testSpan), ...andMore(test_ids, 2)],
  ]);
  return tableOf(['Issue', 'About', 'Severity', 'State', 'Tests'], rows);
}

function guidance(report: ReportData, { directory }: View): Block[] {
  const rows = report.guidance.flatMap(({ issue, test_ids, comments }) =>
    comments.map(({ author, body }) => [[issueSpan(issue, directory)], [say.firstOf(test_ids, 2)], [author], [body]]),
  );
  return tableOf(['Issue', 'Tests', 'From', 'Comment'], rows, { prose: ['Comment'] });
}

function coverage({ coverage }: ReportData): Block[] {
  if (coverage.tools.length === 0) return [];
  const columns = say.matrixColumns(coverage.tools);
  const totals = new Map(
    coverage.by_category.map(({ category, tested, total }) => [category, `(${tested} of ${total})`]),
  );
  const rows = coverage.tools.map((tool, i): Line[] => [
    coverage.tools[i - 1]?.category === tool.category ? [] : [tool.category, totals.get(tool.category) ?? ''],
    [codeSpan(tool.name), tool.tested ? '' : statusSpan('skip', 'untested')],
    ...columns.map(({ key }) => (say.tally(tool[key]).length > 0 ? marks(tool[key]) : [statusSpan('skip', '·')])),
  ]);
  const legend = say
    .tally({ pass: 1, fail: 1, error: 1, skip: 1 })
    .map(({ status }) => marked(status, say.STATUS_WORDS[status]));
  return [
    ...tableOf(['Category', 'Tool', ...columns.map(({ label }) => label)], rows, { headed: true }),
    { kind: 'paragraph', line: legend },
  ];
}

function offerings(report: ReportData, { page }: View): Block[] {
  return listOf(
    say.offerings(report).map(({ kind, tested, total, untested }) => {
      const rest = untested.length > 0 ? `; not ${say.firstOf(untested, page ? 20 : 3)}` : '';
      return [`${tested} of ${total} ${kind} tested${rest}`];
    }),
  );
}

function untested({ coverage }: ReportData, { brief, page }: View): Block[] {
  const rows = coverage.untested.map(({ tools, reason, fix, blocked }) => [
    brief || page ? [say.firstOf(tools, page ? 50 : MOST_NAMED)] : tools.map(codeSpan),
    [blocked ? statusSpan('error', 'Blocked:') : '', oneLine(reason, 1000)],
    [fix?.startsWith('--') ? codeSpan(fix) : (fix ?? '')],
  ]);
  return tableOf(['Tools', 'Why', 'Fix'], rows, { prose: ['Why', 'Fix'] });
}

function warnings(report: ReportData): Block[] {
  return listOf(
    say
      .distinctWarnings(report.warnings)
      .map(({ message, subjects }) => [
        statusSpan('error', '!'),
        oneLine(message, 1000),
        subjects.length > 0 ? `(${say.firstOf(subjects, MOST_NAMED)})` : '',
      ]),
  );
}

function restarts(report: ReportData): Block[] {
  return listOf(
    report.restarts.map(({ after_test, reason }) => [after_test ? `after ${after_test}:` : '', oneLine(reason, 1000)]),
  );
}

function leftBehind(report: ReportData): Block[] {
  return listOf(
    report.left_behind.map(({ list, handle, created_by }) => [
      list,
      codeSpan(preview(handle, 1000)),
      'created by',
      bare(created_by) === BY_PLANNING ? created_by : testSpan(created_by),
    ]),
  );
}

/** A terminal has had a line for each test as it ran. */
function phases(report: ReportData, { terminal }: View): Block[] {
  if (terminal) {
    const rows = report.phases.map(({ id, name, status, summary, duration_ms }): Line[] => [
      [marked(status, ''), id],
      [oneLine(name)],
      marks(summary),
      [statusSpan('skip', say.duration(duration_ms))],
    ]);
    return tableOf(['Phase', 'Name', 'Tests', 'Time'], rows);
  }
  return report.phases.map(({ id, name, summary, tests }) => {
    const rows = tests.map((test) => [
      [marked(test.status, say.STATUS_WORDS[test.status])],
      [...named(test), test.not_applicable ? `(${oneLine(test.not_applicable)})` : ''],
      [codeSpan(test.tool)],
      [test.duration_ms === undefined ? '' : statusSpan('skip', say.duration(test.duration_ms))],
    ]);
    const title = [codeSpan(id), oneLine(name), ...marks(summary)];
    return { kind: 'card', title, blocks: tableOf(['Status', 'Test', 'Tool', 'Time'], rows) };
  });
}
