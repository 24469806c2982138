import { preview } from '../core/json-text.js';
import { count, oneLine, shorten } from '../core/text.js';
import { exhibitsOf } from './evidence.js';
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
  type Section,
  someOf,
  statusSpan,
  tableOf,
} from './outline.js';
import type { RenderOptions } from './renderers.js';
import { runNote, runTools } from './runs.js';
import { causes, changes, history, nowPassing } from './sections-changes.js';
import type { Failure, ReportData, TestGroup } from './types.js';
import * as say from './wording.js';

const SECTIONS: [title: string, build: (report: ReportData, options: RenderOptions) => Block[]][] = [
  ['Runs', runs],
  ['Summary', summary],
  ['Commentary', (report) => say.commentaryParagraphs(report).map((text) => ({ kind: 'paragraph', line: [text] }))],
  ['Changes since the baseline', changes],
  ['Known failures that now pass', nowPassing],
  ['Likely causes', causes],
  ['Failures', (report, options) => report.failures.map((entry) => failure(entry, report, options))],
  ['Could not be carried out or decided', (report) => reasons(report.errors)],
  ['Skipped', (report) => reasons(report.skipped)],
  ['History', history],
  ['Repeated tests', repeated],
  ['Decided by Claude', judged],
  ['Issues', issues],
  ['Guidance from the issues', guidance],
  ['Coverage', coverage],
  ['Untested tools', untested],
  ['Warnings', warnings],
  ['Restarts', restarts],
  ['Left behind', leftBehind],
  ['Phases', phases],
];

/** The report as a document, the most pressing first. A section with nothing to say is left out. */
export function sectionsOf(report: ReportData, options: RenderOptions): Section[] {
  const wanted =
    options.template === 'minimal'
      ? SECTIONS.slice(
          0,
          SECTIONS.findIndex(([title]) => title === 'Failures'),
        )
      : SECTIONS;
  return wanted
    .map(([title, build]) => ({ title, blocks: build(report, options) }))
    .filter(({ blocks }) => blocks.length > 0);
}

function runs({ runs = [] }: ReportData): Block[] {
  const rows = runs.map((run): Line[] => [
    [codeSpan(run.name)],
    [marked(say.VERDICT_STATUS[run.verdict], run.verdict)],
    marks(run.summary),
    [runTools(run)],
    [runNote(run)],
  ]);
  return tableOf(['Run', 'Verdict', 'Tests', 'Tools tested', 'Note'], rows);
}

function summary(report: ReportData): Block[] {
  const { run, summary, coverage, commentary, executive_summary } = report;
  const { server, model, resumed_from } = run;
  const { usage } = summary;
  const outcomes = say
    .tally(summary)
    .map(({ status, amount }) => marked(status, `${amount} ${say.STATUS_WORDS[status]}`));
  const tokens = usage && say.spending(usage);
  const facts: Fact[] = [
    ['Tests', [`${summary.total_tests.toLocaleString('en-US')} in all`, ...outcomes]],
    ['Tools', [`${coverage.tested} of ${coverage.total} tested (${coverage.percentage}%)`]],
    [
      'Server',
      [server?.name ?? run.server_name, server?.version ?? '', server?.address ? codeSpan(server.address) : ''],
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
  for (const { kind, tested, total } of say.offerings(report).reverse())
    facts.splice(2, 0, [kind === 'resources' ? 'Resources' : 'Prompts', [`${tested} of ${total} tested`]]);
  if (resumed_from) facts.push(['Resumed', ['from', codeSpan(resumed_from)]]);
  if (model || tokens) facts.push(['Model', [model ? codeSpan(model) : '', tokens ?? '']]);
  if (commentary?.usage) facts.push(['Commentary', [codeSpan(commentary.model ?? ''), say.spending(commentary.usage)]]);
  const shown = run.imported_from ? facts.filter(([label]) => label === 'Tests' || label === 'Run') : facts;
  return [
    { kind: 'paragraph', line: executive_summary },
    { kind: 'facts', facts: shown },
  ];
}

function failure(entry: Failure, report: ReportData, { directory }: RenderOptions): Block {
  const facts: Fact[] = [
    ['tool', [codeSpan(entry.tool)]],
    ...say.failureFacts(entry).map(([label, text]): Fact => {
      const shown = shorten(text, 1000);
      return [label, [label === 'reason' ? shown : codeSpan(shown)]];
    }),
    ...say.diagnosisFacts(entry, report).map(([label, text]): Fact => [label, [text]]),
  ];
  if (entry.issue) facts.push(['issue', [issueSpan(entry.issue, directory)]]);
  const blocks: Block[] = [{ kind: 'facts', facts }];
  if (entry.related.length > 0) {
    const line = [`${count(entry.related.length, 'more test')} failed for the same cause:`];
    blocks.push({ kind: 'paragraph', line }, ...listOf(someOf(entry.related)));
  }
  blocks.push(...exhibitsOf(entry).map((exhibit): Block => ({ kind: 'exhibit', exhibit })));
  const title = [marked('fail', ''), ...named(entry), entry.severity ? statusSpan('fail', `(${entry.severity})`) : ''];
  return { kind: 'card', title, blocks };
}

function reasons(groups: TestGroup[]): Block[] {
  return groups.flatMap(({ reason, tests }): Block[] => [
    { kind: 'paragraph', line: [`${count(tests.length, 'test')}: ${oneLine(reason, 1000)}`] },
    ...listOf(someOf(tests)),
  ]);
}

function repeated({ phases }: ReportData): Block[] {
  const tests = phases.flatMap((phase) => phase.tests);
  const rows = tests.flatMap((test) => (test.trials ? [[named(test), [say.passRate(test.trials)]]] : []));
  return tableOf(['Test', 'Pass rate'], rows);
}

function judged({ phases }: ReportData): Block[] {
  const tests = phases.flatMap((phase) => phase.tests);
  const rows = tests.flatMap(({ id, judged = [], follow_ups = [] }) =>
    judged.map(({ criterion, met, quote = '' }) => [
      [codeSpan(id)],
      [met ? marked('pass', 'met') : marked('fail', 'unmet'), oneLine(criterion, 500)],
      [codeSpan(oneLine(quote, 500))],
      follow_ups.map(({ tool }) => codeSpan(tool)),
    ]),
  );
  return tableOf(['Test', 'Criterion', 'Quotation', 'Follow-up calls'], rows);
}

function issues(report: ReportData, { directory }: RenderOptions): Block[] {
  const rows = report.issues.map(({ issue, action, title = '', severity = '', test_ids }) => [
    [issue ? issueSpan(issue, directory) : ''],
    [oneLine(title)],
    [severity],
    [action ? say.ISSUE_STATES[action] : ''],
    [...test_ids.slice(0, 2).map(codeSpan), test_ids.length > 2 ? `and ${test_ids.length - 2} more` : ''],
  ]);
  return tableOf(['Issue', 'About', 'Severity', 'State', 'Tests'], rows);
}

function guidance(report: ReportData, { directory }: RenderOptions): Block[] {
  const rows = report.guidance.flatMap(({ issue, test_ids, comments }) =>
    comments.map(({ author, body }) => [[issueSpan(issue, directory)], [say.firstOf(test_ids, 2)], [author], [body]]),
  );
  return tableOf(['Issue', 'Tests', 'From', 'Comment'], rows);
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
    ...tableOf(['Category', 'Tool', ...columns.map(({ label }) => label)], rows),
    { kind: 'paragraph', line: legend },
  ];
}

function untested({ coverage }: ReportData): Block[] {
  const rows = coverage.untested.map(({ tools, reason, fix, blocked }) => [
    tools.map(codeSpan),
    [blocked ? statusSpan('error', 'Blocked:') : '', oneLine(reason, 1000)],
    [fix?.startsWith('--') ? codeSpan(fix) : (fix ?? '')],
  ]);
  return tableOf(['Tools', 'Why', 'To test them'], rows);
}

function warnings(report: ReportData): Block[] {
  return listOf(
    say
      .distinctWarnings(report.warnings)
      .map(({ message, subjects }) => [
        oneLine(message, 1000),
        subjects.length > 0 ? `(${say.firstOf(subjects, MOST_NAMED)})` : '',
      ]),
  );
}

function restarts(report: ReportData): Block[] {
  const rows = report.restarts.map(({ after_test, reason }) => [[codeSpan(after_test ?? '')], [oneLine(reason, 1000)]]);
  return tableOf(['After', 'Why'], rows);
}

function leftBehind(report: ReportData): Block[] {
  const rows = report.left_behind.map(({ list, handle, created_by }) => [
    [list],
    [codeSpan(preview(handle, 1000))],
    [codeSpan(created_by)],
  ]);
  return tableOf(['Kind', 'Which', 'Created by'], rows);
}

function phases(report: ReportData): Block[] {
  return report.phases.map(({ id, name, summary, tests }) => {
    const rows = tests.map((test) => [
      [marked(test.status, say.STATUS_WORDS[test.status])],
      named(test),
      [codeSpan(test.tool)],
      [test.duration_ms === undefined ? '' : statusSpan('skip', say.duration(test.duration_ms))],
    ]);
    const title = [codeSpan(id), oneLine(name), ...marks(summary)];
    return { kind: 'card', title, blocks: tableOf(['Status', 'Test', 'Tool', 'Time'], rows) };
  });
}
