import { compact } from '../core/json.js';
import { groupBy, uniqueBy } from '../core/lists.js';
import { coverageOf, summaryOf } from './analysis/coverage.js';
import { type Part, partsOf } from './parts.js';
import type { RunResults } from './types.js';
import { testsOf } from './verdict.js';

/** What the runs of each server in merged results add up to, under the names that the server itself uses. */
export function serversOf(merged: RunResults): Map<string, RunResults> {
  return new Map([...groupBy(partsOf(merged), ({ server }) => server)].map(([name, own]) => [name, unionOf(own)]));
}

/** Runs of one server as one: all their tests, against everything that any of them listed. */
export function unionOf([first, ...rest]: [Part, ...Part[]]): RunResults {
  if (rest.length === 0) return first.results;
  const runs = [first, ...rest].map(({ results }) => results);
  const all = <T>(listOf: (run: RunResults) => T[] | undefined, keyOf: (item: T) => string) =>
    uniqueBy(
      runs.flatMap((run) => listOf(run) ?? []),
      keyOf,
    );
  const phases = runs.flatMap((run) => run.phases);
  const tool_coverage = {
    total: Math.max(...runs.map((run) => coverageOf(run).total)),
    untested: all(
      ({ summary }) => summary.tool_coverage.untested,
      ({ tool }) => tool,
    ),
  };
  return compact({
    version: first.results.version,
    metadata: first.results.metadata,
    summary: summaryOf(testsOf({ phases }), tool_coverage),
    phases,
    findings: runs.flatMap(({ findings = [] }) => findings),
    tools: runs.every((run) => run.tools)
      ? all(
          (run) => run.tools,
          ({ name }) => name,
        )
      : undefined,
    resources: all(
      (run) => run.resources,
      ({ uri }) => uri,
    ),
    resource_templates: all(
      (run) => run.resource_templates,
      ({ uri_template }) => uri_template,
    ),
    prompts: all(
      (run) => run.prompts,
      ({ name }) => name,
    ),
  });
}
