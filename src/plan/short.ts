import { asTyped, conform } from '../core/documents/conform.js';
import type { Location, Problem } from '../core/documents/problems.js';
import { compact, field, isObject, type Json, type JsonObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { uniqueBy } from '../core/lists.js';
import { oneLine } from '../core/text.js';
import { BY_HAND, LINKS, MOST_TESTS, phaseId, testId, UNDATED } from './derive.js';
import { examplesOf } from './examples.js';
import { flagsInto } from './lint/rules.js';
import { shortPlanSchema } from './schema.js';

/** A document with `tests` and no `phases`. */
export const isShort = (document: unknown): boolean =>
  isObject(document) && Object.hasOwn(document, 'tests') && !Object.hasOwn(document, 'phases');

/** The whole plan that a short one stands for. `placed` gives that plan's problems their places in the short one. */
export function expandShort(written: JsonObject, name: string) {
  const own: Problem[] = [];
  const { error } = flagsInto(own);
  const { name: title = name, tests, cleanup, ...rest } = conform(written, shortPlanSchema, own) as JsonObject;
  const phases: { id: string; name: Json; kind?: string; tests: JsonObject[]; origins: Location[] }[] = [];
  /** The ids of the tests that a name or a written id stands for: one for each example. */
  const ids = new Map<Json | undefined, string[]>();

  for (const [key, list = []] of Object.entries({ tests, cleanup })) {
    if (!Array.isArray(list)) error('schema', [key], `"${key}" must be a list.`, 'Start each test with "- name: …".');
    const first = phases.length;
    for (const [i, entry] of (Array.isArray(list) ? list : []).entries()) {
      if (!isObject(entry)) {
        error('schema', [key, i], 'This is not a test.', 'Write a mapping with name, tool and pass_criteria.');
        continue;
      }
      const made = examplesOf(withDefaults(entry), [key, i], error).map((test) => {
        if (phases.length === first || phases.at(-1)?.tests.length === MOST_TESTS) {
          const about = key === 'cleanup' ? { name: `${asText(title)}: cleanup`, kind: key } : { name: title };
          phases.push({ id: phaseId(phases.length + 1), ...about, tests: [], origins: [] });
        }
        const phase = phases.at(-1) as (typeof phases)[number];
        const id = testId(phase.id, phase.tests.length + 1);
        phase.tests.push({ ...{ id }, ...linked(test, ids), id });
        phase.origins.push([key, i]);
        return id;
      });
      for (const label of [entry.id, entry.name]) if (label !== undefined) ids.set(label, made);
    }
  }

  const plan = {
    version: '1.0',
    ...rest,
    metadata: {
      server_name: title,
      mode: 'mcp',
      generated_at: UNDATED,
      generated_by: BY_HAND,
      execution_mode: 'standard',
    },
    tool_inventory: [],
    phases: phases.map(({ origins: _, ...phase }) => ({ ...phase, purpose: phase.name })),
  } as JsonObject;
  const origin = (path: Location): Location => {
    const [root, p, , t, ...inner] = path;
    if (root === 'metadata') return ['name'];
    const at = root === 'phases' ? phases[Number(p)]?.origins[Number(t)] : undefined;
    return at ? [...at, ...inner] : root === 'phases' ? ['tests'] : path;
  };
  const placed = (problems: readonly Problem[]) => {
    const found = problems.filter(({ code }) => code !== 'unknown_key');
    const all = asTyped([...own, ...found.map((problem) => ({ ...problem, path: origin(problem.path) }))]);
    // The examples of one test share its mistakes.
    return uniqueBy(all, ({ path, message }) => `${path} ${message.replace(/P\d\d-\d{3}/g, '')}`);
  };
  return { plan, placed };
}

/** A test that only stores something is set-up, and needs no criteria of its own. */
function withDefaults(test: JsonObject): JsonObject {
  const { tool, goal, store, creates, deletes } = test;
  const { pass_criteria = store || creates || deletes ? ['Call succeeds'] : undefined } = test;
  const listed = (some: Json | undefined) => [some ?? []].flat().map(asText).join('; ');
  const about = test.covers ? ` for ${listed(test.covers)}` : `: ${listed(pass_criteria)}`;
  const name = oneLine(asText(goal ?? `${asText(tool ?? '')}${about}`), 120);
  return compact({ name, ...test, parameters: test.parameters ?? {}, pass_criteria }) as JsonObject;
}

/** A short plan names an earlier test by its name, or by an id of its own. */
function linked(test: JsonObject, ids: ReadonlyMap<Json | undefined, string[]>): JsonObject {
  const links = LINKS.flatMap((key) => {
    const value = field(test, key);
    if (value === undefined) return [];
    return [
      [key, Array.isArray(value) ? value.flatMap((one) => ids.get(one) ?? one) : (ids.get(value)?.at(-1) ?? value)],
    ];
  });
  return { ...test, ...Object.fromEntries(links) };
}
