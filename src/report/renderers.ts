import type { Syntax } from '../core/log-commands.js';
import { checkChoice, checkWholeNumber, usageError } from '../core/options.js';
import { didYouMean } from '../core/suggest.js';
import { oneLine } from '../core/text.js';
import type { RunResults } from '../results/types.js';
import { REPORT_TEMPLATES, type Renderer, type RenderOptions } from './rendering.js';
import type { ReportData } from './types.js';

interface Format {
  syntax: Syntax;
  /** Those of the files that get this format unless another is named. */
  endings?: string[];
  load(): Promise<Renderer>;
}

/** The name of a built-in renderer. */
export type ReportFormat =
  'table' | 'markdown' | 'json' | 'brief' | 'junit' | 'sarif' | 'html' | 'yaml' | 'coverage' | 'known-failures';

const documents = () => import('./formats/documents.js');

// biome-ignore format: a table, with a format to a line
export const FORMATS: Record<ReportFormat, Format> = {
  table: { syntax: 'text', load: async () => (await import('./formats/table.js')).renderTable },
  markdown: { syntax: 'markdown', endings: ['.md'], load: async () => (await import('./formats/markdown.js')).renderMarkdown },
  json: { syntax: 'json', endings: ['.json'], load: async () => (await import('./formats/json.js')).renderJson },
  brief: { syntax: 'json', load: async () => (await import('./formats/brief.js')).renderBrief },
  junit: { syntax: 'markup', endings: ['.xml'], load: async () => (await import('./formats/junit.js')).renderJunit },
  sarif: { syntax: 'sarif', endings: ['.sarif'], load: async () => (await import('./formats/sarif.js')).renderSarif },
  html: { syntax: 'markup', endings: ['.html'], load: async () => (await import('./html/page.js')).renderHtml },
  yaml: { syntax: 'yaml', endings: ['.yaml', '.yml'], load: async () => (await documents()).renderResults },
  coverage: { syntax: 'yaml', load: async () => (await documents()).renderCoverage },
  'known-failures': { syntax: 'yaml', load: async () => (await documents()).renderKnownFailures },
};

export const REPORT_FORMATS = Object.keys(FORMATS) as ReportFormat[];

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
  return FORMATS[reportFormat(format)].load();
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
