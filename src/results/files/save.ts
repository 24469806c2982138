import { writeAtomically } from '../../core/files.js';
import type { RunResults } from '../types.js';

/** Writes results as JSON, replacing the file in one step. Big integers keep their `{ "$bigint": … }` form. */
export async function saveResults(results: RunResults, file: string): Promise<void> {
  await writeAtomically(file, formatResults(results));
}

export const formatResults = (results: RunResults) => `${JSON.stringify(results, undefined, 2)}\n`;
