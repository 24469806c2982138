import { groupBy } from '../../core/lists.js';
import { oneLine, withCommas } from '../../core/text.js';
import type { MatrixColumn, MatrixRow, ReportData, ReportPhase } from '../types.js';
import { duration, matrixColumns, offerings, tally } from '../wording.js';
import { code, marks, more, shares, spoken, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

const MOST_TOOLS = 1000;
const MOST_PHASES = 200;

/** `4 of 5 tools, 2 of 2 prompts`. */
export function coverageAside(report: ReportData): string {
  const { tested, total, required } = report.coverage;
  const amounts = [{ kind: 'tools', tested, total }, ...offerings(report)].map(
    ({ kind, tested, total }) => `${withCommas(tested)} of ${withCommas(total)} ${kind}`,
  );
  return `${amounts.join(', ')}${required === undefined ? '' : `; ${required}% of tools required`}`;
}

/** When each phase ran, and how it fared. */
export function timeline({ phases }: ReportData): Content {
  const end = phases.reduce((last, { offset_ms, duration_ms }) => Math.max(last, offset_ms + duration_ms), 0);
  const rows = phases.slice(0, MOST_PHASES).map((phase, i) => phaseRow(phase, i, end || 1));
  return rows.length > 0 && html`<div class="panel tall timeline">${rows}${more(phases.length - MOST_PHASES)}</div>`;
}

/** Tools against kinds of test. */
export function grid({ coverage: { tools, total, by_category } }: ReportData): Content {
  if (total === 0) return false;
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
