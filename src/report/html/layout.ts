import { count } from '../../core/text.js';
import type { RunResults } from '../../results/types.js';
import type { RenderOptions } from '../rendering.js';
import { type Place, type Section, shortened } from '../sections/outline.js';
import { sectionsOf } from '../sections/sections.js';
import type { ReportData } from '../types.js';
import { requirementsPassed } from '../wording.js';
import { blockWriter } from './blocks.js';
import { coverageAside, grid, timeline } from './coverage.js';
import { charts, MOST_RUNS } from './history.js';
import { type Content, html } from './template.js';
import { testList } from './tests.js';

/** A part of the page. One with a `link` is in the bar at the top. */
export interface Part {
  id: Place | 'timeline' | 'tests';
  title: string;
  link?: string;
  /** A few quiet words beside the title. */
  aside?: string;
  /** What only a page can draw. The report's sections that have this place follow it. */
  body?: Content;
}

/** The most entries of a list or a table, so that the page opens quickly whatever the run. */
const MOST_ENTRIES: Partial<Record<Part['id'], number>> = { runs: Number.POSITIVE_INFINITY, requirements: 2000 };
const USUAL_ENTRIES = 100;

/** The parts that have something to say, the most pressing first. Those of one row stand side by side where there is room. */
export function layoutOf(report: ReportData, options: RenderOptions, results: RunResults): Part[][] {
  const { runs = [], history, run } = report;
  const part = (id: Part['id'], title: string, more?: Partial<Part>): Part => ({ id, title, link: title, ...more });
  const passed = runs.filter(({ verdict }) => verdict === 'PASS');
  const rows = [
    [part('runs', 'Runs', { aside: `${passed.length} of ${runs.length} passed` })],
    [part('findings', 'Findings', { aside: faults(report, false) })],
    [part('questions', 'Questions', { aside: 'guesses that did not hold, which never change the verdict' })],
    [part('known', 'Known failures', { link: 'Known', aside: `${faults(report, true)}, accepted for now` })],
    [part('requirements', 'Requirements', { aside: requirementsPassed(report) })],
    [part('changes', 'What changed', { link: 'Changes' })],
  ];
  if (options.template !== 'minimal') {
    const lastRuns = `the last ${count(Math.min(history?.runs.length ?? 0, MOST_RUNS), 'run')}`;
    rows.push(
      [{ id: 'unfinished', title: 'Without a result' }],
      [
        part('coverage', 'Coverage', { aside: coverageAside(report), body: grid(report) }),
        {
          id: 'timeline',
          title: 'Timeline',
          aside: run.imported_from ? 'by suite' : 'by phase',
          body: timeline(report),
        },
      ],
      [part('history', 'History', { aside: lastRuns, body: charts(report) })],
      [part('tests', 'Tests', { body: testList(report, options, results) })],
      [part('details', 'Details')],
    );
  }
  const [sections, write] = [sectionsOf(report, { ...options, page: true }), blockWriter(options)];
  const panel = ({ title, blocks }: Section, under: Part) => {
    if (under.id === 'findings' || under.id === 'known') return write(blocks);
    const shown = shortened(blocks, MOST_ENTRIES[under.id] ?? USUAL_ENTRIES, 'which the JSON report has');
    const isLong = under.id === 'changes' || under.id === 'unfinished';
    return html`<div class="panel text${isLong && ' tall'}">${title !== under.title && html`<h3>${title}</h3>`}${write(shown)}</div>\n`;
  };
  const filled = (each: Part): Part | [] => {
    const panels = sections.filter(({ place }) => place === each.id).map((section) => panel(section, each));
    return each.body || panels.length > 0 ? { ...each, body: [each.body, panels] } : [];
  };
  return rows.map((row) => row.flatMap(filled));
}

function faults({ findings }: ReportData, known: boolean): string {
  const own = findings.filter(({ known_failure }) => (known_failure !== undefined) === known);
  return `${count(own.length, 'fault')} in ${count(own.flatMap(({ tests }) => tests).length, 'test')}`;
}
