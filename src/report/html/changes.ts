import { oneLine } from '../../core/text.js';
import type { SlowerTool } from '../../results/analysis/latency.js';
import type { ToolChange } from '../../results/analysis/tool-changes.js';
import type { Status } from '../../results/types.js';
import { findingChanges, testChanges, transition } from '../changes.js';
import type { RenderOptions } from '../renderers.js';
import type { ReportData } from '../types.js';
import { duration, timestamp } from '../wording.js';
import { code, figure, list, named, type Section, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

/** How many changes of a kind show before the rest are folded. */
const MOST_OPEN = 5;

/** What differs from the baseline, and the known failures that now pass. */
export function changesSection({ comparison, now_passing }: ReportData, options: RenderOptions): Section | undefined {
  if (!comparison && now_passing.length === 0) return undefined;
  const findings = (comparison ? findingChanges(comparison) : []).map(({ label, status, findings }) =>
    kind(`${label} findings`, status, findings, ({ title, severity }) => html`${oneLine(title)} ${tag(severity)}`),
  );
  const tests = (comparison ? testChanges(comparison) : []).map(({ label, status, tests }) =>
    kind(`${label} tests`, status, tests, (test) => [
      named(test, label !== 'removed' && options.template !== 'minimal'),
      html` ${tag(transition(test), test.after)}`,
    ]),
  );
  const rows = [
    ...findings,
    kind('tool changes', 'error', comparison?.tools ?? [], toolChange),
    kind('slower', 'error', comparison?.slower ?? [], slower),
    kind('known, now passing', 'pass', now_passing, ({ test, fingerprint = '' }) => [
      oneLine(test ?? fingerprint),
      html` <span class="quiet">can come off the list of known failures</span>`,
    ]),
    ...tests,
  ].filter(Boolean);
  const baseline = comparison?.baseline;
  return {
    id: 'changes',
    title: 'What changed',
    link: 'Changes',
    aside:
      baseline &&
      `since ${oneLine(baseline.server_name)} at ${timestamp(baseline.started_at)}, whose verdict was ${baseline.verdict}`,
    body: html`<div class="panel changes">${rows.length > 0 ? rows : html`<p class="quiet">Nothing has changed.</p>`}</div>`,
  };
}

function kind<T>(label: string, tone: Status, items: readonly T[], show: (item: T) => Content): Html | false {
  const rest = items.slice(MOST_OPEN);
  return (
    items.length > 0 &&
    html`<div><h3 class="${tone}"><b class="toned">${figure(items.length)}</b> ${items.length === 1 ? label.replace(/s$/, '') : label}</h3><div>
      ${list(items.slice(0, MOST_OPEN), show)}
      ${rest.length > 0 && html`<details class="fold"><summary>${figure(rest.length)} more</summary>${list(rest, show)}</details>`}
      </div></div>`
  );
}

function toolChange({ tool, change, breaking, details }: ToolChange): Content {
  const warning = html` ${tag('breaking', 'fail')}`;
  return [
    code(tool),
    details.length === 0 && [` was ${change}`, breaking && warning],
    list(details, (detail) => [oneLine(detail.description, 300), detail.breaking && warning], 20),
  ];
}

function slower({ tool, before_ms, after_ms }: SlowerTool): Content {
  return html`${code(tool)} ${duration(before_ms)} → <b>${duration(after_ms)}</b> <span class="quiet">median</span>`;
}
