import type { Report } from '../../agents/reporter.js';
import type { Syntax } from '../../core/log-commands.js';
import type { ReportFormat } from '../../report/renderers.js';
import { type Io, screenOf } from '../io.js';
import type { Flags } from '../options/options.js';

export const SYNTAXES: Record<ReportFormat, Syntax> = {
  table: 'text',
  markdown: 'markdown',
  json: 'json',
  brief: 'json',
  junit: 'markup',
  sarif: 'sarif',
  html: 'markup',
  yaml: 'yaml',
  coverage: 'yaml',
  'known-failures': 'yaml',
};

/** `--verbose` is about the terminal, so it leaves the reports that are saved as they are. */
export const templateFor = (format: ReportFormat, { verbose, template }: Flags) =>
  format === 'table' && verbose ? 'detailed' : template;

export async function printReport(report: Report, flags: Flags, io: Io): Promise<void> {
  const { format = 'table' } = flags;
  const options = { ...screenOf(io.stdout, io.env), template: templateFor(format, flags) };
  io.stdout.write(await report.render(format, options), SYNTAXES[format]);
}
