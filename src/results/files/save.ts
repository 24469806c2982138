import { writeAtomically } from '../../core/files.js';
import type { RunResults } from '../types.js';

/** Writes results as JSON, replacing the file in one step. Big integers keep their `{ "$bigint": … }` form. */
export async function saveResults(results: RunResults, file: string): Promise<void> {
  await writeAtomically(file, formatResults(results));
}

/** The results as indented JSON, a phase at a time, so that a large run is never all in memory as text. */
export function* formatResults(results: RunResults): Generator<string> {
  const indented = (value: unknown) => JSON.stringify(value, undefined, 2);
  const [head, tail] = indented({ ...results, phases: [] }).split('\n  "phases": []');
  yield `${head}\n  "phases": [`;
  // Two lists around a phase give it the indentation of its place.
  for (const [i, phase] of results.phases.entries())
    yield (i > 0 ? ',' : '') + indented([[phase]]).slice('[\n  ['.length, -'\n  ]\n]'.length);
  yield `${results.phases.length > 0 ? '\n  ' : ''}]${tail}\n`;
}
