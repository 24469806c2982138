import { groupBy, uniqueBy } from '../../core/lists.js';
import { namesServers, namingOf, type Part, partsOf } from '../parts.js';
import type { RunResults } from '../types.js';
import { unionOf } from '../union.js';
import { isPartOfPlan, testsOf } from '../verdict.js';
import { type Comparison, compare } from './comparison.js';

/** {@link compare}, where either side may be merged results. Each run is held only against runs of its own server. */
export function compareMerged(results: RunResults, baseline: RunResults): Comparison {
  if (!results.runs && !baseline.runs) return compare(results, baseline);
  const [now, then] = [runsIn(results), runsIn(baseline)];
  const earlier = groupBy(then, ({ server }) => server);
  const present = new Set(now.map(({ server }) => server));
  const [namesNow, namesThen] = [namesServers(results.runs ?? []), namesServers(baseline.runs ?? [])];
  // A server that was tested alone has no name in a fleet, and goes by its own.
  const namesakes = ({ results: { metadata } }: Part) =>
    namesNow && namesThen ? [] : then.filter((part) => part.results.metadata.server_name === metadata.server_name);
  const current = now.map((part) => {
    const comparison = compare(part.results, baselineFor(part, earlier.get(part.server) ?? namesakes(part)));
    return results.runs ? renamed(comparison, part, namesNow) : comparison;
  });
  const gone = then
    .filter(({ server }) => namesNow && namesThen && !present.has(server))
    .map((part) => renamed(compare(withoutTests(part), part.results), part, true));
  const all = [...current, ...gone];
  return {
    new_findings: all.flatMap((each) => each.new_findings),
    fixed_findings: all.flatMap((each) => each.fixed_findings),
    regressions: all.flatMap((each) => each.regressions),
    fixed: all.flatMap((each) => each.fixed),
    changed: all.flatMap((each) => each.changed),
    added: all.flatMap((each) => each.added),
    removed: all.flatMap((each) => each.removed),
    tools: uniqueBy(
      all.flatMap((each) => each.tools),
      (change) => JSON.stringify(change),
    ).sort((a, b) => Number(b.breaking) - Number(a.breaking)),
    slower: uniqueBy(
      all.flatMap((each) => each.slower),
      ({ tool }) => tool,
    ),
    compared: all.reduce((sum, each) => sum + each.compared, 0),
  };
}

function runsIn(results: RunResults): Part[] {
  const { fleet_name, server_name } = results.metadata;
  const name = fleet_name ?? server_name;
  const parts = results.runs ? partsOf(results) : [{ name, server: name, results }];
  // A server that would not start has lost no tests.
  return parts.map((part) => {
    const { metadata } = part.results;
    const incomplete = metadata.incomplete ?? (testsOf(part.results).length === 0 ? 'No test ran.' : undefined);
    return { ...part, results: { ...part.results, metadata: { ...metadata, incomplete } } };
  });
}

/** The run of the same name, or else another of the whole plan. Shards are taken together, since tests move between them. */
function baselineFor(part: Part, candidates: Part[]): RunResults {
  const [first, ...rest] = candidates.toSorted((a, b) => Number(b.name === part.name) - Number(a.name === part.name));
  if (!first) return withoutTests(part);
  return isPartOfPlan(first.results.metadata) ? unionOf([first, ...rest]) : first.results;
}

function withoutTests({ results }: Part): RunResults {
  return {
    ...results,
    phases: [],
    findings: [],
    metadata: { ...results.metadata, plan_tests: undefined, incomplete: undefined },
  };
}

function renamed(comparison: Comparison, part: Part, withServer: boolean): Comparison {
  const { id, tool } = namingOf(part, withServer);
  const ofTool = <T extends { tool: string }>(item: T) => ({ ...item, tool: tool(item.tool) });
  const result = { ...comparison, tools: comparison.tools.map(ofTool), slower: comparison.slower.map(ofTool) };
  for (const key of ['regressions', 'fixed', 'changed', 'added', 'removed'] as const)
    result[key] = comparison[key].map((test) => ({ ...ofTool(test), id: id(test.id) }));
  for (const key of ['new_findings', 'fixed_findings'] as const)
    result[key] = comparison[key].map((finding) => ({ ...ofTool(finding), id: id(finding.id) }));
  return result;
}
