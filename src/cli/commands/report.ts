import { dirname, extname } from 'node:path';
import { Reporter } from '../../agents/reporter.js';
import { checkReplaceable, writeSealed } from '../../core/seal.js';
import { loadResults } from '../../findings/load.js';
import { FORMATS, REPORT_FORMATS } from '../../report/renderers.js';
import { runFilesAt } from '../../results/files/locate.js';
import type { Invocation } from '../invocation.js';
import { loadMerged } from '../merging.js';
import { modelFrom } from '../options/model.js';
import { printReport, templateFor } from '../output/printing.js';
import { reportOptionsFrom } from '../output/reporting.js';

/** Exits with the verdict's code, so that a later step of a pipeline can be the gate. */
export async function run(invocation: Invocation): Promise<number> {
  const { file, flags, io } = invocation;
  const { output, format } = flags;
  const ending = extname(output ?? '').toLowerCase();
  const chosen = format ?? REPORT_FORMATS.find((name) => FORMATS[name].endings?.includes(ending)) ?? 'table';
  const template = templateFor(chosen, flags);
  const kind = { name: chosen === 'known-failures' ? chosen : 'report', syntax: FORMATS[chosen].syntax };
  if (output !== undefined) await checkReplaceable(output, kind, 'give -o another file');
  const model = modelFrom(flags);
  const merges = flags.merge || invocation.files.length > 1;
  const results = merges ? await loadMerged(invocation.files, flags.merge) : await loadResults(file);
  const runs = merges ? [] : await runFilesAt(file);
  const history = flags.history ?? (runs.length > 1 ? file : undefined);
  const options = await reportOptionsFrom({ ...invocation, flags: { ...flags, history } }, runs.at(-1));
  const report = await new Reporter({ model }).report(results, options);
  if (output === undefined) await printReport(report, flags, io);
  else await writeSealed(output, await report.render(chosen, { directory: dirname(output), template }), kind);
  return report.exitCode;
}
