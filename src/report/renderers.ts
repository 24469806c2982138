import { UatError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine } from '../core/text.js';
import type { ReportData } from './types.js';

/** How to show a report. A renderer ignores what does not apply to it. */
export interface RenderOptions {
  /** Use the terminal's colours. Off by default. */
  color?: boolean;
  /** The terminal's width in columns. 100 by default. */
  width?: number;
  /** The folder that the report will be saved in, so that its links to local issues work from there. */
  directory?: string;
}

/** Turns a report into text. The report holds what servers and plans said, unescaped. */
export type Renderer = (report: ReportData, options: RenderOptions) => string | Promise<string>;

/** The names of the built-in renderers. */
export const REPORT_FORMATS = ['table', 'markdown', 'json', 'junit', 'html'] as const;

export type ReportFormat = (typeof REPORT_FORMATS)[number];

const RENDERERS: Record<ReportFormat, () => Promise<Renderer>> = {
  table: async () => (await import('./table.js')).renderTable,
  markdown: async () => (await import('./markdown.js')).renderMarkdown,
  json: async () => (await import('./json.js')).renderJson,
  junit: async () => (await import('./junit.js')).renderJunit,
  html: async () => (await import('./html.js')).renderHtml,
};

export async function render(
  report: ReportData,
  format: ReportFormat | Renderer,
  options: RenderOptions = {},
): Promise<string> {
  const renderer = typeof format === 'function' ? format : await RENDERERS[reportFormat(format)]();
  return renderer(report, options);
}

/** The format of that name. Anything else is an `INVALID_OPTION`. */
export function reportFormat(name: unknown): ReportFormat {
  const format = REPORT_FORMATS.find((known) => known === name);
  if (format) return format;
  const typed = oneLine(String(name), 60);
  throw new UatError('INVALID_OPTION', `There is no report format "${typed}".`, {
    suggestion: `${didYouMean(typed, REPORT_FORMATS)}The formats are ${REPORT_FORMATS.join(', ')}.`,
  });
}
