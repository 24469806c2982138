import { preview } from '../../core/json-text.js';
import { count, oneLine, shorten } from '../../core/text.js';
import { CLIENTS } from '../../results/client-limits.js';
import { toolsNamed } from '../../results/clients.js';
import { bare } from '../../results/parts.js';
import { BY_PLANNING, type Status } from '../../results/types.js';
import { clientSummary } from '../clients.js';
import type { RenderOptions } from '../renderers.js';
import type { ReportData, TestGroup } from '../types.js';
import * as say from '../wording.js';
import { code, facts, figure, issueLink, list, mark, named, panel, type Section, table, testLink } from './parts.js';
import { type Content, html } from './template.js';

const everyTest = ({ phases }: ReportData) => phases.flatMap((phase) => phase.tests);

const PANELS: [title: string, body: (report: ReportData, options: RenderOptions) => Content][] = [
  [
    'Warnings',
    ({ warnings }) =>
      list(say.distinctWarnings(warnings), ({ message, subjects }) => [
        oneLine(message, 1000),
        subjects.length > 0 && html` <span class="quiet">${oneLine(say.firstOf(subjects, 10), 1000)}</span>`,
      ]),
  ],
  [
    'Clients',
    ({ clients = [] }) =>
      clients.length > 0 &&
      clients.map((entry) => [
        list([clientSummary(entry)], (summary) => summary),
        table(['Client', 'Limit', 'What it does', 'Tools'], entry.problems, (problem) => [
          CLIENTS[problem.client],
          problem.what,
          html`<a href="${problem.source}" rel="noreferrer">${problem.effect}</a>`,
          toolsNamed(problem),
        ]),
      ]),
  ],
  [
    'Left behind',
    ({ left_behind }) =>
      table(['Kind', 'Which', 'Created by'], left_behind, ({ list, handle, created_by }) => [
        oneLine(list),
        code(preview(handle, 1000), 1000),
        bare(created_by) === BY_PLANNING ? oneLine(created_by) : testLink(created_by),
      ]),
  ],
  [
    'Issues',
    ({ issues }, { directory }) =>
      table(['About', 'Issue', 'Severity', 'State', 'Tests'], issues, (entry) => [
        oneLine(entry.title ?? ''),
        entry.issue && issueLink(entry.issue, directory),
        entry.severity,
        entry.action && say.ISSUE_STATES[entry.action],
        someTests(entry.test_ids),
      ]),
  ],
  [
    'Guidance from the issues',
    ({ guidance }, { directory }) =>
      table(
        ['Comment', 'From', 'Issue', 'Tests'],
        guidance.flatMap(({ comments, ...about }) => comments.map((comment) => ({ ...about, ...comment }))),
        ({ body, author, issue, test_ids }) => [
          shorten(body, 2000),
          oneLine(author),
          issueLink(issue, directory),
          someTests(test_ids),
        ],
      ),
  ],
  [
    'Restarts',
    ({ restarts }) =>
      table(['Why', 'After'], restarts, ({ after_test, reason }) => [
        oneLine(reason, 1000),
        after_test && testLink(after_test),
      ]),
  ],
  [
    'Repeated tests',
    (report) =>
      table(
        ['Test', 'Pass rate'],
        everyTest(report).filter(({ trials }) => trials),
        (test) => [named(test), test.trials && say.passRate(test.trials)],
      ),
  ],
  ['Decided by Claude', judged],
  ['This run', provenance],
];

/** The tests that were not decided or not run, by reason. */
export function unfinishedSection({ errors, skipped }: ReportData): Section | undefined {
  if (errors.length + skipped.length === 0) return undefined;
  const group =
    (status: Status) =>
    ({ reason, tests }: TestGroup) =>
      html`<details class="fold"><summary>${mark(status)} <b>${count(tests.length, 'test')}:</b> ${oneLine(reason, 1000)}</summary>${list(tests, (test) => named(test), 20)}</details>`;
  return {
    id: 'unfinished',
    title: 'Without a result',
    body: [
      panel('Could not be carried out or decided', list(errors, group('error'), 50)),
      panel('Skipped', list(skipped, group('skip'), 50)),
    ],
  };
}

/** Everything else that the run recorded. */
export function detailsSection(report: ReportData, options: RenderOptions): Section {
  const body = PANELS.map(([title, build]) => panel(title, build(report, options)));
  return { id: 'details', title: 'Details', link: 'Details', body };
}

function judged(report: ReportData): Content {
  const verdicts = everyTest(report).flatMap(({ id, judged = [], follow_ups = [] }) =>
    judged.map((verdict) => ({ id, follow_ups, ...verdict })),
  );
  return table(['Criterion', 'Quotation', 'Follow-up calls', 'Test'], verdicts, (verdict) => [
    [verdict.met ? mark('pass', 'met') : mark('fail', 'unmet'), ' ', oneLine(verdict.criterion, 500)],
    verdict.quote && code(verdict.quote, 500),
    verdict.follow_ups.length > 0 && code(verdict.follow_ups.map(({ tool }) => tool).join(', ')),
    testLink(verdict.id),
  ]);
}

function provenance({ run, summary: { usage, duration_ms }, commentary }: ReportData): Content {
  const { server, model, imported_from } = run;
  const name = oneLine(`${server?.name ?? run.server_name} ${server?.version ?? ''}`);
  return facts([
    ['Read from', imported_from && oneLine(imported_from)],
    ['Server', !imported_from && [name, ' ', server?.address && code(server.address, 1000)]],
    ['MCP revision', server?.revision && oneLine(server.revision)],
    ['Plan', !imported_from && [run.plan_file && code(run.plan_file), ` in ${run.execution_mode} mode`]],
    ['Run', run.run_id && code(run.run_id)],
    ['Started', `${say.timestamp(run.started_at)}, and took ${say.duration(duration_ms)}`],
    ['Resumed from', run.resumed_from && code(run.resumed_from)],
    ['Model', (model || usage) && [model && code(model), ' ', usage && say.spending(usage)]],
    ['Commentary', commentary?.usage && [code(commentary.model ?? ''), ' ', say.spending(commentary.usage)]],
  ]);
}

function someTests(ids: string[]): Content {
  return [ids.slice(0, 2).map((id) => [testLink(id), ' ']), ids.length > 2 && `and ${figure(ids.length - 2)} more`];
}
