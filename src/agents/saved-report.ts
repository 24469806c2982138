import type { Model } from '../claude/model.js';
import type { RenderOptions } from '../report/rendering.js';
import type { RunResults } from '../results/types.js';
import { OUTPUTS, writeOutput } from '../run/folder/outputs.js';
import { type Report, Reporter, type ReportOptions } from './reporter.js';

/** The reports that a run's folder gets. */
export const SAVED_REPORTS = ['markdown', 'html'] as const;

export async function saveReports(directory: string, report: Report, template?: RenderOptions['template']) {
  for (const format of SAVED_REPORTS)
    await writeOutput(directory, OUTPUTS[format], await report.render(format, { directory, template }));
}

/** The report with a model's commentary. The run is complete, so an interruption gives up only that. */
export function withCommentary(report: Report, results: RunResults, model: Model, options: ReportOptions) {
  return new Reporter({ model }).report(results, options).catch((thrown) => {
    if (options.signal?.aborted) return report;
    throw thrown;
  });
}
