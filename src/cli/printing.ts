import type { Report } from '../agents/reporter.js';
import type { Syntax } from '../core/log-commands.js';
import type { ReportFormat } from '../report/renderers.js';
import type { Flags } from './flags.js';
import { type Io, screenOf } from './io.js';

export const SYNTAXES: Record<ReportFormat, Syntax> = {
  table: 'text',
  markdown: 'markdown',
  json: 'json',
  junit: 'markup',
  html: 'markup',
  yaml: 'yaml',
  coverage: 'yaml',
  'known-failures': 'yaml',
};

export async function printReport(report: Report, { format = 'table', template }: Flags, io: Io): Promise<void> {
  io.stdout.write(await report.render(format, { ...screenOf(io.stdout, io.env), template }), SYNTAXES[format]);
}
