import { capitalised } from '../../core/text.js';
import type { HistoryPoint } from '../../results/analysis/history.js';
import { MEASURES, type Measure } from '../trends.js';
import type { ReportData } from '../types.js';
import { timestamp } from '../wording.js';
import { type Content, html } from './template.js';

export const MOST_RUNS = 60;
/** The plot's edges in a drawing of 320 by 140. The values are written above it. */
const [LEFT, RIGHT, TOP, BOTTOM] = [44, 312, 30, 118];

/** Trends over the earlier runs. */
export function charts({ history }: ReportData): Content {
  if (!history) return false;
  const runs = history.runs.slice(-MOST_RUNS);
  if (runs.length < 2) return html`<p class="panel quiet">There is no earlier run yet.</p>`;
  return html`<div class="charts">${MEASURES.map((each) => chart(each, runs))}</div>`;
}

function chart({ label: name, of, format, detail, top }: Measure, runs: HistoryPoint[]): Content {
  const title = capitalised(name);
  const values = runs.flatMap((run) => of(run) ?? []);
  const ceiling = top ?? roundUp(Math.max(...values));
  // A fall from 99% to 96% matters, and would not show on a scale from zero.
  const floor = top ? Math.max(0, Math.floor((Math.min(...values) - 1) / 10) * 10) : 0;
  const step = (RIGHT - LEFT) / (runs.length - 1);
  const height = (value: number) => Math.round(BOTTOM - ((value - floor) / (ceiling - floor)) * (BOTTOM - TOP));
  const points = runs.flatMap((run, i) => {
    const value = of(run);
    return value === undefined ? [] : { run, value, x: Math.round(LEFT + i * step), y: height(value) };
  });
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return false;
  const line = points.map(({ x, y }) => `${x},${y}`).join(' ');
  const scale = [floor, (floor + ceiling) / 2, ceiling].map(
    (value) =>
      html`<path class="rule" d="M${LEFT} ${height(value)}H${RIGHT}"/><text x="${LEFT - 7}" y="${height(value) + 3}" text-anchor="end">${format(value)}</text>`,
  );
  const dots = points.map((point) => {
    const { run, value, x, y } = point;
    const label = `${timestamp(run.started_at)} · ${format(value)} · ${detail(run)}`;
    return html`<g class="point" role="img" aria-label="${label}" tabindex="${point === last ? 0 : -1}">
      <rect x="${Math.round(x - step / 2)}" y="0" width="${Math.ceil(step)}" height="${BOTTOM + 6}"/><path d="M${x} ${TOP}V${BOTTOM}"/>
      <circle cx="${x}" cy="${y}" r="${runs.length > 30 ? 2 : 3}"/><text x="${RIGHT}" y="16" text-anchor="end">${label}</text></g>`;
  });
  const [since = '', until = ''] = [runs[0], runs.at(-1)].map((run) => timestamp(run?.started_at ?? ''));
  const tick = (time: string) => (since.slice(0, 10) === until.slice(0, 10) ? time.slice(11) : time.slice(0, 10));
  return html`<figure class="panel chart"><figcaption>${title} <b>${format(last.value)}</b></figcaption>
    <svg viewBox="0 0 320 140" role="group" aria-label="${title} by run. The arrow keys move between runs.">
    <g aria-hidden="true">${scale}<polygon points="${first.x},${BOTTOM} ${line} ${last.x},${BOTTOM}"/><polyline points="${line}"/>
    <text x="${LEFT}" y="136">${tick(since)}</text><text x="${RIGHT}" y="136" text-anchor="end">${tick(until)}</text></g>
    ${dots}</svg></figure>`;
}

/** The next round number whose half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return Math.max(1, Math.ceil(value / unit / 2)) * unit * 2;
}
