import { count, oneLine } from '../../core/text.js';
import type { Status } from '../../results/types.js';
import type { RenderOptions } from '../renderers.js';
import type { Block } from '../sections/outline.js';
import { sectionOf } from '../sections/sections.js';
import type { ReportData, TestGroup } from '../types.js';
import { blocks } from './blocks.js';
import { list, mark, named, panel, type Section } from './parts.js';
import { html } from './template.js';

const PANELS = [
  'Warnings',
  'Clients',
  'Left behind',
  'Issues',
  'Guidance from the issues',
  'Restarts',
  'Repeated tests',
  'Decided by Claude',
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
  const shown = (title: string, parts: Block[]) => parts.length > 0 && panel(title, blocks(parts));
  const facts = sectionOf('Summary', report, options).filter(({ kind }) => kind === 'facts');
  const body = [...PANELS.map((title) => shown(title, sectionOf(title, report, options))), shown('This run', facts)];
  return { id: 'details', title: 'Details', link: 'Details', body };
}
