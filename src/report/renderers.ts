import { checkChoice, checkWholeNumber, usageError } from '../core/options.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine } from '../core/text.js';
import type { RunResults } from '../results/types.js';
import type { ReportData } from './types.js';

/** How to show a report. A renderer ignores what does not apply to it. */
export interface RenderOptions {
  /** Use the terminal's colours. Off by default. */
  color?: boolean;
  /** The terminal's width in columns. 100 by default. */
  width?: number;
  /** The folder that the report will be saved in, so that its links to local issues work from there. */
  directory?: string;
  /** How much to show: `minimal` cuts HTML and Markdown to the verdict and the findings, `detailed` adds what passed. */
  template?: ReportTemplate;
  /** Show images in HTML. On by default. */
  images?: boolean;
  /** Show videos in HTML. Off by default, since they are large. */
  videos?: boolean;
  /** The most characters of Markdown. The default is 65,000, which fits a comment on GitHub; for `detailed`, 1,000,000. */
  maxLength?: number;
}

export const REPORT_TEMPLATES = ['default', 'detailed', 'minimal'] as const;

/** How much the HTML, Markdown and terminal reports show. */
export type ReportTemplate = (typeof REPORT_TEMPLATES)[number];

/** Turns a report into text. Both the report and its results hold what servers and plans said, unescaped. */
export type Renderer = (report: ReportData, options: RenderOptions, results: RunResults) => string | Promise<string>;

/** The names of the built-in renderers. */
export const REPORT_FORMATS = [
  'table',
  'markdown',
  'json',
  'brief',
  'junit',
  'sarif',
  'html',
  'yaml',
  'coverage',
  'known-failures',
] as const;

/** The name of a built-in renderer. */
export type ReportFormat = (typeof REPORT_FORMATS)[number];

const RENDERERS: Record<ReportFormat, () => Promise<Renderer>> = {
  table: async () => (await import('./formats/table.js')).renderTable,
  markdown: async () => (await import('./formats/markdown.js')).renderMarkdown,
  json: async () => (await import('./formats/json.js')).renderJson,
  brief: async () => (await import('./formats/brief.js')).renderBrief,
  junit: async () => (await import('./formats/junit.js')).renderJunit,
  sarif: async () => (await import('./formats/sarif.js')).renderSarif,
  html: async () => (await import('./html/page.js')).renderHtml,
  yaml: async () => (await import('./formats/documents.js')).renderResults,
  coverage: async () => (await import('./formats/documents.js')).renderCoverage,
  'known-failures': async () => (await import('./formats/documents.js')).renderKnownFailures,
};

export async function render(
  report: ReportData,
  results: RunResults,
  format: ReportFormat | Renderer,
  options: RenderOptions = {},
): Promise<string> {
  checkChoice('The template', options.template, REPORT_TEMPLATES);
  checkWholeNumber('maxLength', options.maxLength, 1000);
  const renderer = typeof format === 'function' ? format : await rendererOf(format);
  return renderer(report, options, results);
}

export function rendererOf(format: ReportFormat): Promise<Renderer> {
  return RENDERERS[reportFormat(format)]();
}

/** The format of that name. Anything else is an `INVALID_OPTION`. */
function reportFormat(name: unknown): ReportFormat {
  const format = REPORT_FORMATS.find((known) => known === name);
  if (format) return format;
  const typed = oneLine(String(name), 60);
  throw usageError(
    `There is no report format "${typed}".`,
    `${didYouMean(typed, REPORT_FORMATS)}The formats are ${REPORT_FORMATS.join(', ')}.`,
  );
}
