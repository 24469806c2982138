import { compact } from '../core/json.js';
import { applyKnownFailures, type KnownFailure } from './known-failures.js';
import { partsOf, qualified } from './parts.js';
import type { Gates, RunResults } from './types.js';
import { testsOf } from './verdict.js';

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

/** The results with their known failures marked, and the entries that now pass. A merged run's own list accepts nothing in another. */
export function markKnownFailures(results: RunResults): { results: RunResults; passing: KnownFailure[] } {
  const shared = results.gates?.known_failures;
  if (shared || !results.runs?.some(({ gates }) => gates?.known_failures))
    return applyKnownFailures(results, shared ?? []);
  const parts = partsOf(results).map(({ name, results: run }) => ({ name, ...markKnownFailures(run) }));
  const accepted = parts.flatMap(({ name, results: run }) =>
    testsOf(run).flatMap(({ id, known_failure: reason }) =>
      reason === undefined ? [] : { test: qualified(name, id), reason },
    ),
  );
  const passing = parts.flatMap(({ name, passing: own }) =>
    own.map((entry) => ({ ...entry, test: qualified(name, entry.test ?? '') })),
  );
  return { results: applyKnownFailures(results, accepted).results, passing };
}

/** The runs of merged results, each with gates of its own that give it the verdict which it has among the others. */
export function gatedParts(merged: RunResults) {
  const { min_coverage, known_failures } = merged.gates ?? {};
  const marked = known_failures && partsOf(markKnownFailures(merged).results);
  return partsOf(merged).map((part, i) => {
    const accepted = marked?.[i] && testsOf(marked[i].results).filter((test) => test.known_failure !== undefined);
    const own = accepted?.map(({ id, known_failure }) => ({ test: id, reason: known_failure }));
    return { ...part, results: withGates(part.results, { min_coverage, known_failures: own }) };
  });
}
