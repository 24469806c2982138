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
