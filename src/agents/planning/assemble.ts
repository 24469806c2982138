import { compact } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { RESERVED_TOOLS } from '../../plan/derive.js';
import { includesMode } from '../../plan/select.js';
import { EXECUTION_MODES, type ExecutionMode, type Phase, type TestCase } from '../../plan/types.js';
import { variablesUsed } from '../../plan/wiring.js';
import type { Draft } from './drafts.js';
import { creationOrder } from './order.js';
import { type Script, SUCCEEDS } from './script.js';
import type { Section } from './write/write.js';

const TESTS_IN_A_PHASE = 999;
const MOST_PHASES = 100;

/** A test reads best in this order: what it is, what it sends, what it expects. */
const LEADING_FIELDS =
  'id name tool mode isolation for_each parameters together pass_criteria warn_criteria store'.split(' ');

const preflight = (): Draft => ({
  name: 'The server lists its tools',
  tool: 'tools/list',
  mode: 'happy_path',
  parameters: {},
  pass_criteria: [SUCCEEDS, 'response.tools is not empty'],
  critical: true,
  execution_mode: 'quick',
  needs: [],
});

/** Turns drafts into phases: drops the set-up that nothing needs, adds cleanup, and gives out the ids. `opening` is the preflight of a server with no tools. */
export function assemble(script: Script, body: Section[], mode: ExecutionMode, opening?: Draft): Phase[] {
  const drafts = [...script.seeds, ...body.flatMap((section) => section.drafts)];
  const modes = settleModes(drafts, mode);
  const cleanup = creationOrder(script.knowledge)
    .toReversed()
    .flatMap((resource) => script.cleanup(resource));
  const lowest = new Map<string, ExecutionMode>();
  for (const [draft, own] of modes)
    for (const list of Object.keys(draft.creates ?? {})) lowest.set(list, lower(own, lowest.get(list)));
  const first = opening ? { ...opening, critical: true } : preflight();
  modes.set(first, 'quick');
  for (const draft of cleanup) {
    const own = lowest.get(draft.for_each ?? '');
    if (own) modes.set(draft, own);
  }
  const all: Section[] = [
    { name: 'Preflight', purpose: opening ? 'The server is up.' : 'The server is up and has tools.', drafts: [first] },
    { name: 'Seed Data', purpose: 'Makes and finds the things that later phases share.', drafts: script.seeds },
    ...body,
    { name: 'Cleanup', purpose: 'Deletes what this run made.', drafts: cleanup },
  ];
  const sections = fitIds(
    all.map((section) => ({ ...section, drafts: section.drafts.filter((draft) => modes.has(draft)) })),
  );
  const ids = new Map(
    sections.flatMap(({ drafts: own }, p) =>
      own.map((draft, t) => [draft, `${phaseId(p)}-${String(t + 1).padStart(3, '0')}`] as const),
    ),
  );
  const isTool = (name: string) =>
    !RESERVED_TOOLS.includes(name) || script.knowledge.operations.some(({ tool }) => tool.name === name);
  const seeded = new Set(script.seeds);
  return sections.map(({ name, purpose, drafts: own }, p) => {
    const isCleanup = own[0] !== undefined && cleanup.includes(own[0]);
    const usesSeeds = name !== 'Seed Data' && own.some((draft) => draft.needs.some((needed) => seeded.has(needed)));
    return compact({
      id: phaseId(p),
      name,
      purpose,
      kind: isCleanup ? ('cleanup' as const) : undefined,
      prerequisites: p === 0 || isCleanup ? undefined : usesSeeds ? ['P00', 'P01'] : ['P00'],
      tools_tested: [...new Set(own.map((draft) => draft.tool))].filter(isTool),
      tests: own.map((draft) => finish(draft, ids, modes.get(draft))),
    });
  });
}

const phaseId = (index: number) => `P${String(index).padStart(2, '0')}`;
const lower = (a: ExecutionMode, b: ExecutionMode | undefined) =>
  b && EXECUTION_MODES.indexOf(b) < EXECUTION_MODES.indexOf(a) ? b : a;

/** Each draft that the plan has, with the lowest mode that needs it. Needs point backwards, so one pass does it. */
function settleModes(drafts: readonly Draft[], mode: ExecutionMode): Map<Draft, ExecutionMode> {
  const modes = new Map<Draft, ExecutionMode>();
  const include = (draft: Draft, wanted: ExecutionMode) => {
    if (modes.get(draft) === lower(wanted, modes.get(draft))) return;
    modes.set(draft, wanted);
    for (const needed of draft.needs) include(needed, wanted);
  };
  const withheld = new Set<Draft>();
  const isWithheld = (draft: Draft) => draft.withheld || draft.needs.some((needed) => withheld.has(needed));
  for (const draft of drafts) if (isWithheld(draft)) withheld.add(draft);
  for (const draft of drafts)
    if (draft.execution_mode && includesMode(mode, draft) && !withheld.has(draft)) include(draft, draft.execution_mode);
  return modes;
}

/** Splits long sections and joins short ones, so that ids of two and three digits are enough. */
function fitIds(sections: Section[]): Section[] {
  const parts = sections.flatMap((section) =>
    Array.from({ length: Math.ceil(section.drafts.length / TESTS_IN_A_PHASE) }, (_, i) => ({
      ...section,
      name: i === 0 ? section.name : `${section.name} (${i + 1})`,
      drafts: section.drafts.slice(i * TESTS_IN_A_PHASE, (i + 1) * TESTS_IN_A_PHASE),
    })),
  );
  for (let i = 2; parts.length > MOST_PHASES && i < parts.length - 2; ) {
    const [a, b] = parts.slice(i, i + 2) as [Section, Section];
    if (a.drafts.length + b.drafts.length > TESTS_IN_A_PHASE) i++;
    else
      parts.splice(i, 2, {
        name: oneLine(`${a.name}, ${b.name}`, 80),
        purpose: 'These tools do what they say and refuse bad input.',
        drafts: [...a.drafts, ...b.drafts],
      });
  }
  return parts;
}

function finish(draft: Draft, ids: ReadonlyMap<Draft, string>, execution_mode: ExecutionMode | undefined): TestCase {
  const { needs, withheld: _, ...own } = draft;
  const fields = {
    ...own,
    id: ids.get(draft) ?? '',
    name: oneLine(draft.name, 160),
    mode: draft.mode ?? 'happy_path',
    execution_mode,
  };
  const test = compact({ ...(Object.fromEntries(LEADING_FIELDS.map((key) => [key, undefined])) as object), ...fields });
  // A test that stores a variable which this one uses comes along anyway.
  const used = needs.length > 0 ? variablesUsed(test) : [];
  const implied = (needed: Draft) =>
    !needed.execution_mode && Object.keys(needed.store ?? {}).some((variable) => used.includes(variable));
  const named = [...new Set(needs.filter((needed) => !implied(needed)).flatMap((needed) => ids.get(needed) ?? []))];
  return named.length > 0 ? { ...test, needs: named } : test;
}
