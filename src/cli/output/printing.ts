import type { Report } from '../../agents/reporter.js';
import { FORMATS, type ReportFormat } from '../../report/renderers.js';
import { type Io, screenOf } from '../io.js';
import type { Flags } from '../options/options.js';

/** `--verbose` is about the terminal, so it leaves the reports that are saved as they are. */
export const templateFor = (format: ReportFormat, { verbose, template }: Flags) =>
  format === 'table' && verbose ? 'detailed' : template;

export async function printReport(report: Report, flags: Flags, io: Io): Promise<void> {
  const { format = 'table' } = flags;
  const options = { ...screenOf(io.stdout, io.env), template: templateFor(format, flags) };
  io.stdout.write(await report.render(format, options), FORMATS[format].syntax);
}
