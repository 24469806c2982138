import { groupBy } from '../../core/lists.js';
import { oneLine } from '../../core/text.js';
import type { MatrixColumn, MatrixRow, ReportCoverage, ReportData, ReportPhase } from '../types.js';
import { duration, firstOf, matrixColumns, tally } from '../wording.js';
import { code, figure, list, marks, more, panel, type Section, shares, spoken, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

const MOST_TOOLS = 1000;
const MOST_PHASES = 200;

/** The grid of tools against kinds of test, and what was not tested. */
export function coverageSection({ coverage }: ReportData): Section | undefined {
  const { tested, total, required, untested } = coverage;
  const offered = (['resources', 'prompts'] as const).flatMap((kind) => {
    const counted = coverage[kind];
    return counted && counted.total > 0 ? { kind, ...counted } : [];
  });
  if (total === 0 && offered.length === 0) return undefined;
  const gaps = [
    ...untested.map(({ tools, reason, fix, blocked }) => [
      blocked && html`${tag('blocked', 'error')} `,
      html`${code(firstOf(tools, 50), 3000)}: ${oneLine(reason, 1000)}`,
      fix && html`<p class="quiet">To test: ${fix.startsWith('--') ? code(fix, 1000) : oneLine(fix, 1000)}</p>`,
    ]),
    ...offered
      .filter(({ untested }) => untested.length > 0)
      .map(({ kind, untested }) => html`${tag(kind)} ${code(firstOf(untested, 20), 3000)}`),
  ];
  const amounts = [{ kind: 'tools', tested, total }, ...offered].map(
    ({ kind, tested, total }) => `${figure(tested)} of ${figure(total)} ${kind}`,
  );
  return {
    id: 'coverage',
    title: 'Coverage',
    link: 'Coverage',
    aside: `${amounts.join(', ')}${required === undefined ? '' : `; ${required}% of tools required`}`,
    body: [
      total > 0 && grid(coverage),
      panel(
        'Not tested',
        list(gaps, (gap) => gap),
      ),
    ],
  };
}

/** When each phase ran, and how it fared. */
export function timelineSection({ phases, run }: ReportData): Section | undefined {
  if (phases.length === 0) return undefined;
  const end = phases.reduce((last, { offset_ms, duration_ms }) => Math.max(last, offset_ms + duration_ms), 0);
  const rows = phases.slice(0, MOST_PHASES).map((phase, i) => phaseRow(phase, i, end || 1));
  return {
    id: 'timeline',
    title: 'Timeline',
    aside: run.imported_from ? 'by suite' : 'by phase',
    body: html`<div class="panel tall timeline">${rows}${more(phases.length - MOST_PHASES)}</div>`,
  };
}

function grid({ tools, by_category }: ReportCoverage): Html {
  const columns = matrixColumns(tools);
  const totals = new Map(by_category.map(({ category, tested, total }) => [category, `${tested} of ${total}`]));
  const categories = groupBy(tools.slice(0, MOST_TOOLS), ({ category }) => category);
  const groups = [...categories].map(([category, rows]) => {
    const heading = html`<tr class="category"><th scope="rowgroup" colspan="${columns.length + 1}">${oneLine(category)} <span>${totals.get(category)}</span></th></tr>`;
    const lines = rows.map(
      (row) =>
        html`<tr><th scope="row">${code(row.name)}${!row.tested && html` ${tag('untested')}`}</th>${columns.map((column) => html`<td>${cell(row, column)}</td>`)}</tr>\n`,
    );
    return html`<tbody>${categories.size > 1 && heading}${lines}</tbody>`;
  });
  return html`<div class="panel tall"><table class="grid">
    <thead><tr><th scope="col">Tool</th>${columns.map(({ label }) => html`<th scope="col">${label}</th>`)}</tr></thead>
    ${groups}</table>${more(tools.length - MOST_TOOLS)}</div>`;
}

function cell(row: MatrixRow, { key, label }: { key: MatrixColumn; label: string }): Content {
  const counts = row[key];
  if (tally(counts).length === 0) return html`<span class="cell none" role="img" aria-label="no tests">–</span>`;
  const tone = (['fail', 'error', 'pass'] as const).find((status) => counts[status] > 0) ?? 'skip';
  const name = oneLine(row.name);
  return html`<a class="cell ${tone}" href="#tests" data-tool="${name}" data-kind="${key}" aria-label="${name}, ${label}: ${spoken(counts)}">${marks(counts)}</a>`;
}

function phaseRow({ name, summary, offset_ms, duration_ms }: ReportPhase, index: number, end: number): Html {
  const percent = (ms: number) => ((ms / end) * 100).toFixed(2);
  return html`<a href="#tests" data-phase="${index}" aria-label="${oneLine(name)}: ${spoken(summary)}, ${duration(duration_ms)}">
    <span class="name">${oneLine(name)}</span><span class="counts">${marks(summary)}</span><span class="time">${duration(duration_ms)}</span>
    <span class="track"><span class="shares" style="left:min(${percent(offset_ms)}%,100% - 6px);width:${percent(duration_ms)}%">${shares(summary)}</span></span></a>\n`;
}
