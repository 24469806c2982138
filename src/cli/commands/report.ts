import { dirname, extname } from 'node:path';
import { Reporter } from '../../agents/reporter.js';
import { writeAtomically } from '../../core/files.js';
import type { ReportFormat } from '../../report/renderers.js';
import { loadResults } from '../../results/load.js';
import { screenOf } from '../io.js';
import { modelFrom } from '../model.js';
import type { Invocation } from '../program.js';

const BY_ENDING: Record<string, ReportFormat> = {
  '.md': 'markdown',
  '.json': 'json',
  '.xml': 'junit',
  '.html': 'html',
};

/** Exits with the verdict's code, so that a later step of a pipeline can be the gate. */
export async function run({ file, flags, io }: Invocation): Promise<number> {
  const { compare, output, format } = flags;
  const model = modelFrom(flags);
  const results = await loadResults(file);
  const baseline = compare === undefined ? undefined : await loadResults(compare);
  const report = await new Reporter({ model }).report(results, { baseline });
  const chosen = format ?? BY_ENDING[extname(output ?? '').toLowerCase()] ?? 'table';
  if (output === undefined) io.stdout.write(await report.render(chosen, screenOf(io.stdout, io.env)));
  else await writeAtomically(output, await report.render(chosen, { directory: dirname(output) }));
  return report.exitCode;
}
