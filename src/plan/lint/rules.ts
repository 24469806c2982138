import type { Location, Problem } from '../../core/documents/problems.js';
import { field, isObject } from '../../core/json.js';
import { asText, preview } from '../../core/json-text.js';
import { allOf } from '../../core/lists.js';
import { didYouMean } from '../../core/suggest.js';
import { VARIABLE_NAME } from '../../core/template.js';
import { parseConduct } from '../../criteria/conduct.js';
import { ambiguityOf, parseCriterion } from '../../criteria/parse.js';
import { GET_PROMPT, READ_RESOURCE } from '../../mcp/requests.js';
import { bareToolName } from '../../mcp/tools.js';
import { countsOf, GOAL, LINKS, RESERVED_TOOLS, UNCLEAR } from '../derive.js';
import { parseSource } from '../source.js';
import type { Plan, TestCase } from '../types.js';
import { ITEM, RUN_ID } from '../wiring.js';

/** Records a problem at a place in the plan. */
export type Flag = (code: string, path: Location, message: string, suggestion: string) => void;

export interface Flags {
  error: Flag;
  warn: Flag;
}

export function flagsInto(problems: Problem[]): Flags {
  const flag =
    (severity: Problem['severity']): Flag =>
    (code, path, message, suggestion) =>
      void problems.push({ severity, code, path, message, suggestion });
  return { error: flag('error'), warn: flag('warning') };
}

type Placed = { test: TestCase; at: Location };

const places = new WeakMap<Plan, Placed[]>();

/** Every test with its place. */
export function placedTests(plan: Plan): readonly Placed[] {
  const placed =
    places.get(plan) ??
    allOf([...plan.phases.entries()], ([p, { tests }]) =>
      tests.map((test, t) => ({ test, at: ['phases', p, 'tests', t] })),
    );
  places.set(plan, placed);
  return placed;
}

/** What a schema cannot check. Variables have a file of their own. */
export const RULES: ((plan: Plan, flags: Flags) => void)[] = [
  realDate,
  phaseOrder,
  testOrder,
  singleCalls,
  goals,
  elicitations,
  sources,
  criteria,
  knownTools,
  wholeRequests,
  freshCounts,
];

function realDate({ metadata: { generated_at } }: Plan, { error }: Flags): void {
  const day = typeof generated_at === 'string' && /^\d{4}-\d\d-\d\d(?=T\d\d:\d\d:\d\d)/.exec(generated_at)?.[0];
  // `Date` reads 30 February as a day in March.
  if (!day || (!Number.isNaN(Date.parse(generated_at)) && new Date(day).toJSON()?.startsWith(day))) return;
  error('schema', ['metadata', 'generated_at'], `There is no such time as ${generated_at}.`, 'Write year-month-day.');
}

function phaseOrder({ phases }: Plan, { error }: Flags): void {
  const all = phases.map((phase) => phase.id);
  const earlier = new Set<string>();
  for (const [p, { id, prerequisites = [] }] of phases.entries()) {
    if (earlier.has(id))
      error('duplicate_id', ['phases', p, 'id'], `Two phases have the id ${id}.`, 'Give each phase its own id.');
    for (const [i, needed] of prerequisites.entries()) {
      if (earlier.has(needed)) continue;
      const path = ['phases', p, 'prerequisites', i];
      if (all.includes(needed)) {
        error(
          'forward_prerequisite',
          path,
          `${id} has the prerequisite ${needed}, which does not run before it.`,
          `Move ${needed} above ${id}, or remove the prerequisite.`,
        );
      } else {
        const choices = earlier.size > 0 ? `The earlier phases are ${[...earlier].join(', ')}.` : 'Remove it.';
        error('unknown_prerequisite', path, `${id} has the prerequisite ${needed}, which is not a phase.`, choices);
      }
    }
    earlier.add(id);
  }
}

function testOrder(plan: Plan, { error, warn }: Flags): void {
  const earlier = new Map<string, string>();
  for (const { test, at } of placedTests(plan)) {
    const { id, name } = test;
    if (earlier.has(id)) {
      error(
        'duplicate_id',
        [...at, 'id'],
        `Duplicate test id ${id}: "${earlier.get(id)}" already has it.`,
        'Give each test its own id.',
      );
    }
    for (const key of LINKS) {
      const named = test[key];
      if (named === undefined) continue;
      for (const [i, other] of [named].flat().entries()) {
        if (earlier.has(other)) continue;
        const [path, says] = key === 'needs' ? [[key, i], `needs ${other}`] : [[key], `has "${key}: ${other}"`];
        error(
          'unknown_need',
          [...at, ...path],
          `${id} ${says}, which is not an earlier test.`,
          'Name a test above this one.',
        );
      }
    }
    earlier.set(id, name);
  }
  if (earlier.size === 0) warn('no_tests', ['phases'], 'The plan has no tests, so it cannot pass.', 'Add a test.');
}

function singleCalls(plan: Plan, { error }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    const conflict = (key: string, clash: string) =>
      error('conflict', [...at, key], `${test.id} has "${key}", but ${clash}.`, 'Remove one of the two.');
    const together = (test.together ?? []).length > 0;
    if (together && test.isolation) conflict('together', 'an isolated test is a single call');
    if (test.for_each && test.isolation) conflict('for_each', 'an isolated test is a single call');
    if (test.for_each && together) conflict('for_each', 'also "together"');
    if (test.poll && test.isolation) conflict('poll', 'an isolated test is a single call');
    if (test.poll && together) conflict('poll', 'also "together"');
    if (test.poll && Object.keys(test.creates ?? {}).length > 0)
      conflict('poll', 'also "creates", and each attempt would make another');
    if (test.omit_arguments && Object.keys(test.parameters).length > 0) conflict('omit_arguments', 'also parameters');
  }
}

function goals(plan: Plan, { error }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    const clashes = test.goal
      ? (['isolation', 'together', 'for_each', 'poll', 'creates', 'deletes', 'answers'] as const)
      : (['tools', 'max_turns', 'repeat', 'min_pass_rate'] as const);
    for (const key of clashes.filter((name) => test[name])) {
      const message = `${test.id} has "${key}", which ${test.goal ? 'a goal test cannot' : 'only a goal test can'} have.`;
      error('conflict', [...at, key], message, test.goal ? 'Remove one of the two.' : 'Remove it, or add a "goal".');
    }
    if (test.goal && !test.tools?.length)
      error('schema', [...at, 'goal'], `${test.id} has a goal but no "tools".`, 'List the tools that Claude may use.');
    if (!test.goal && test.tool === GOAL)
      error('schema', [...at, 'tool'], `${test.id} has no goal.`, 'Add a "goal", or name a tool.');
  }
}

function elicitations(plan: Plan, { error }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    const { id, answers } = test;
    const answer = field(answers, 'elicitation');
    if (answer === undefined || isObject(answer) || answer === 'decline' || answer === 'cancel') continue;
    error(
      'schema',
      [...at, 'answers', 'elicitation'],
      `"answers.elicitation" of ${id} cannot be ${preview(answer, 60)}.`,
      `${didYouMean(asText(answer), ['decline', 'cancel'])}Give the form's fields as a mapping, or decline or cancel.`,
    );
  }
}

function sources(plan: Plan, { error }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    if (!test.store && !test.creates && !test.deletes) continue;
    const checkName = (name: string, path: Location) => {
      if (VARIABLE_NAME.test(name) && name !== RUN_ID && !(name === ITEM && test.for_each)) return;
      error(
        'bad_variable',
        path,
        `${test.id} cannot store a variable named "${name}".`,
        `Use letters, digits and _, and not ${RUN_ID}, which the run sets.`,
      );
    };
    const checkSource = (written: string, path: Location) => {
      const source = parseSource(written);
      if (typeof source !== 'string') return;
      error(
        'bad_source',
        path,
        `${preview(written, 80)} in ${test.id} ${source}.`,
        'Write a path such as response.items[0].id, or a pattern such as "/task (\\\\S+)/".',
      );
    };
    for (const [name, written] of Object.entries(test.store ?? {})) {
      checkName(name, [...at, 'store', name]);
      checkSource(written, [...at, 'store', name]);
    }
    for (const key of ['creates', 'deletes'] as const) {
      for (const [list, handle] of Object.entries(test[key] ?? {})) {
        checkName(list, [...at, key, list]);
        for (const [name, written] of Object.entries(handle)) checkSource(written, [...at, key, list, name]);
      }
    }
  }
}

function criteria(plan: Plan, { warn }: Flags): void {
  for (const { test, at } of placedTests(plan)) {
    const { id, pass_criteria, tool, tools } = test;
    if (tool === UNCLEAR) continue;
    if (pass_criteria.length === 0) {
      warn(
        'no_criteria',
        [...at, 'pass_criteria'],
        `${id} has no criteria, so it cannot pass.`,
        'Add one, such as: Call succeeds',
      );
    }
    for (const key of ['pass_criteria', 'warn_criteria'] as const) {
      test[key]?.forEach((sentence, i) => {
        const ambiguity = ambiguityOf(sentence);
        if (ambiguity) {
          const effect = ambiguity.always ? 'so it is never decided' : 'and is undecided where they differ';
          const message = `${preview(sentence, 100)} in ${id} has two readings, ${effect}.`;
          warn('two_readings', [...at, key, i], message, ambiguity.advice);
        }
        if (ambiguity || parseCriterion(sentence) || (tools && parseConduct(sentence, tools.map(bareToolName)))) return;
        warn(
          'needs_claude',
          [...at, key, i],
          `Only Claude can decide ${preview(sentence, 100)} in ${id}.`,
          'Run with --claude, or reword it as a rule, such as: response.id exists',
        );
      });
    }
  }
}

function knownTools(plan: Plan, { warn }: Flags): void {
  const listed = new Set(plan.tool_inventory.map((tool) => bareToolName(tool.name)));
  if (listed.size === 0) return;
  for (const name of RESERVED_TOOLS) listed.add(name);
  for (const { test, at } of placedTests(plan)) {
    const { id, tool, unlisted_tool } = test;
    const name = bareToolName(tool);
    if (listed.has(name) || unlisted_tool || tool === '') continue;
    warn(
      'unknown_tool',
      [...at, 'tool'],
      `${id} calls ${tool}, which is not in tool_inventory.`,
      `${didYouMean(name, listed)}Add it to tool_inventory if the server has it.`,
    );
    listed.add(name);
  }
}

function wholeRequests(plan: Plan, { error }: Flags): void {
  const forms = new Map([
    [READ_RESOURCE, { key: 'uri', example: '{uri: "notes://1"}' }],
    [GET_PROMPT, { key: 'name', example: '{name: review, arguments: {code: "x"}}' }],
  ]);
  // A digest shows that the server itself listed a tool of this name.
  for (const { name, digest } of plan.tool_inventory) if (digest) forms.delete(name);
  for (const { test, at } of placedTests(plan)) {
    const { id, tool, mode, parameters } = test;
    const form = forms.get(tool);
    if (!form || mode === 'negative' || typeof field(parameters, form.key) === 'string') continue;
    const message = `${id} sends ${tool} with no "${form.key}".`;
    error('incomplete_request', [...at, 'parameters'], message, `Write parameters such as ${form.example}`);
  }
}

function freshCounts(plan: Plan, { warn }: Flags): void {
  for (const [key, actual] of Object.entries(countsOf(plan))) {
    const written: unknown = Reflect.get(plan.metadata, key);
    if (!Number.isInteger(written) || written === actual) continue;
    warn(
      'stale_count',
      ['metadata', key],
      `${key} says ${written}, but the plan has ${actual}.`,
      `Change it to ${actual}, or remove it: counts are derived.`,
    );
  }
}
