import { compact } from '../core/json.js';
import type { Gates, RunResults } from './types.js';

/** The results under these gates. Each that is given replaces the saved one of its kind. */
export function withGates(results: RunResults, given: Gates | undefined): RunResults {
  const gates = { ...results.gates, ...compact(given ?? {}) };
  if (Object.keys(gates).length === 0) return results;
  // The gates come before the tests, so that a file which is cut short still has them.
  const { version, format_version, metadata, gates: _, ...rest } = results;
  return compact({ version, format_version, metadata, gates, ...rest });
}

/** The coverage that a server needs. Merged runs add up to one coverage, which must meet the strictest gate among them. */
export function requiredCoverage({ gates, runs = [] }: RunResults, server?: string): number | undefined {
  const own = runs.flatMap((run) =>
    server === undefined || run.server === server ? (run.gates?.min_coverage ?? []) : [],
  );
  return gates?.min_coverage ?? (own.length > 0 ? Math.max(...own) : undefined);
}
