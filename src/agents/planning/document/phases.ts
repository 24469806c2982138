import type { Call } from '../../../contract/types.js';
import { compact } from '../../../core/json.js';
import { groupBy } from '../../../core/lists.js';
import { oneLine } from '../../../core/text.js';
import { MOST_PHASES, MOST_TESTS, phaseId, testId } from '../../../plan/derive.js';
import type { Phase, TestCase } from '../../../plan/types.js';
import { EXECUTION_MODES } from '../../../plan/types.js';
import { bindingsOf } from '../bindings.js';
import type { Section } from '../compile.js';
import type { Model } from '../model.js';
import { listOf, parameterSource } from '../model.js';
import type { Sketch } from '../scripts/sketch.js';
import { EITHER, SUCCEEDS } from '../scripts/sketch.js';

/** A test reads best in this order: what it is, what it sends, what it expects. */
const LEADING_FIELDS =
  'id name tool mode isolation for_each parameters together pass_criteria warn_criteria store'.split(' ');

const preflight = (): Sketch => ({
  name: 'The server lists its tools',
  tool: 'tools/list',
  parameters: {},
  pass_criteria: [SUCCEEDS, 'response.tools is not empty'],
  execution_mode: 'quick',
  needs: [],
});

/** Puts the sections between a preflight and a cleanup, and gives out the ids. `opening` is the preflight of a server with no tools. */
export function phasesOf(model: Model, body: readonly Section[], opening?: Sketch): Phase[] {
  const cleanup = cleanupFor(
    model,
    body.flatMap(({ sketches }) => sketches),
  );
  const sections = fitIds([
    {
      name: 'Preflight',
      purpose: opening ? 'The server is up.' : 'The server is up and has tools.',
      sketches: [{ ...(opening ?? preflight()), critical: true }],
    },
    ...body,
    { name: 'Cleanup', purpose: 'Deletes what this run has made and is still there.', sketches: cleanup },
  ]);
  const ids = new Map(
    sections.flatMap(({ sketches }, p) => sketches.map((sketch, t) => [sketch, testId(phaseId(p), t + 1)] as const)),
  );
  const tools = new Set([...model.operations.values()].map(({ tool }) => tool.name));
  return sections.map(({ name, purpose, sketches }, p) => {
    const isCleanup = cleanup.includes(sketches[0] as Sketch);
    return compact({
      id: phaseId(p),
      name,
      purpose,
      kind: isCleanup ? ('cleanup' as const) : undefined,
      prerequisites: p === 0 || isCleanup ? undefined : ['P00'],
      tools_tested: [...new Set(sketches.map(({ tool }) => tool))].filter((tool) => tools.has(tool)),
      tests: sketches.map((sketch) => finish(sketch, ids)),
    });
  });
}

/** Children go before their parents. A refusal is no fault here: deleting has tests of its own, and what stays is listed. */
function cleanupFor(model: Model, sketches: readonly Sketch[]): Sketch[] {
  const makers = groupBy(
    sketches.filter(({ creates }) => creates),
    ({ creates = {} }) => Object.keys(creates)[0],
  );
  return [...model.resources.values()].toReversed().flatMap((resource) => {
    const list = listOf(resource);
    const execution_mode = EXECUTION_MODES.find((mode) =>
      makers.get(list)?.some((sketch) => sketch.execution_mode === mode),
    );
    const steps = bindingsOf(model, [resource], []).resources?.[list]?.remove ?? [];
    const key = resource.delete[0]?.key;
    // What a delete needs first is for the guard to do, since it knows which records are still there.
    return (execution_mode && key && steps.length === 1 ? steps : []).map(({ tool, parameters }) => ({
      name: `Delete each ${resource.name} that this run made`,
      ...{ tool, parameters, execution_mode, needs: [] },
      for_each: list,
      pass_criteria: [EITHER],
      deletes: {
        [list]: {
          id: `${parameterSource(key ?? '')}${model.parameter(resource.delete[0] as Call, key)?.list ? '[0]' : ''}`,
        },
      },
    }));
  });
}

/** Splits long sections between two scenarios, and joins short ones, so that ids of two and three digits are enough. */
function fitIds(sections: Section[]): Section[] {
  const parts = sections.flatMap((section) => {
    const pieces: Sketch[][] = [];
    for (const own of groupBy(section.sketches, (sketch) => sketch.scenario ?? sketch).values()) {
      if ((pieces.at(-1)?.length ?? MOST_TESTS) + own.length > MOST_TESTS) pieces.push([]);
      pieces.at(-1)?.push(...own);
    }
    return pieces.map((sketches, i) => ({
      ...section,
      name: i === 0 ? section.name : `${section.name} (${i + 1})`,
      sketches,
    }));
  });
  for (let i = 2; parts.length > MOST_PHASES && i < parts.length - 2; ) {
    const [a, b] = parts.slice(i, i + 2) as [Section, Section];
    if (a.sketches.length + b.sketches.length > MOST_TESTS) i++;
    else
      parts.splice(i, 2, {
        name: oneLine(`${a.name}, ${b.name}`, 80),
        purpose: 'These tools do what they say.',
        sketches: [...a.sketches, ...b.sketches],
      });
  }
  return parts;
}

export function finish(sketch: Sketch, ids: ReadonlyMap<Sketch, string>): TestCase {
  const { needs, checks, if_accepted, if_refused, call: _call, values: _values, ...own } = sketch;
  const linked = {
    checks: checks && ids.get(checks),
    if_accepted: if_accepted && ids.get(if_accepted),
    if_refused: if_refused && ids.get(if_refused),
  };
  // A test whose variable this one uses comes along anyway.
  const sent = needs.length > 0 ? JSON.stringify(sketch.parameters) : '';
  const isImplied = (other: Sketch) =>
    other === checks ||
    other === if_accepted ||
    Object.keys(other.store ?? {}).some((name) => sent.includes(`\${${name}}`));
  const named = [...new Set(needs.filter((other) => !isImplied(other)).flatMap((other) => ids.get(other) ?? []))];
  const test: Record<string, unknown> = {};
  const fields: Record<string, unknown> = {
    ...own,
    ...linked,
    id: ids.get(sketch),
    name: oneLine(sketch.name, 160),
    mode: sketch.mode ?? 'happy_path',
    needs: named.length > 0 ? named : undefined,
  };
  for (const key of [...LEADING_FIELDS, ...Object.keys(fields)]) if (fields[key] !== undefined) test[key] = fields[key];
  return test as unknown as TestCase;
}
