import {
  type Call,
  type Contract,
  callsOf,
  createOf,
  operationOf,
  type Resource,
  ROLES,
  resourceFrom,
} from '../../../contract/types.js';
import { UatError } from '../../../core/errors.js';
import { compact } from '../../../core/json.js';
import { didYouMean } from '../../../core/suggest.js';
import { folded } from '../../../core/text.js';
import { coverageMatrix, MOST_TESTS, testId, withCounts } from '../../../plan/derive.js';
import { type Given, givensOf, parseGiven } from '../../../plan/given.js';
import { joinGuards, joinPlans } from '../../../plan/join.js';
import type { Plan, TestCase } from '../../../plan/types.js';
import { testsIn } from '../../../plan/wiring.js';
import { withheldFrom } from '../../../plan/withheld.js';
import { stamped } from '../guarding.js';
import { listOf, type Model } from '../model.js';
import { reach, waysOf } from '../scripts/changes.js';
import { Script } from '../scripts/script.js';
import type { Fixture } from '../scripts/sketch.js';
import { hasChanged } from '../stated.js';
import { finish } from './phases.js';

/** A generated plan with a person's tests after its preflight, where the server is still as they expect it. */
export function beside(generated: Plan, own: Plan, model: Model): Plan {
  const plan = joinPlans([generated, withFixtures(own, model, generated.metadata.seed)]);
  plan.phases.splice(1, 0, ...plan.phases.splice(generated.phases.length));
  const tools = plan.tool_inventory.map(({ name }) => name);
  return Object.assign(plan, { coverage_matrix: coverageMatrix(plan.phases, tools) });
}

/** A person's plan with its records, and with what the guard has to know of them from a plan with no tests. */
export function preparedBy(empty: Plan, own: Plan, model: Model): Plan {
  const left = empty.warnings?.filter(({ code }) => code === 'left_by_planner') ?? [];
  const parts = { guard: joinGuards(empty.guard, own.guard), warnings: [...(own.warnings ?? []), ...left] };
  const plan = compact({ ...withFixtures(own, model, empty.metadata.seed), ...parts });
  withheldFrom.set(plan, withheldFrom.get(empty) ?? {});
  return plan;
}

/**
 * Fills a model from a contract that planning has confirmed, if its tools are as they were and it has every record that
 * the plan asks for. Exploring would make dozens of records to learn the same.
 */
export function takeAsWritten(model: Model, contract: Contract | undefined, own: Plan): boolean {
  const resources = Object.entries(structuredClone(contract?.resources ?? {})).map(([name, each]) =>
    resourceFrom(name, each),
  );
  const fits = (call: Call) => model.operations.has(operationOf(call)) && !hasChanged(call, model.op(call));
  const isKnown = ({ resource: noun, state }: Given) =>
    resources.some(
      ({ name, create: [call], states }) =>
        folded(name) === folded(noun) && call?.seen && call.id && (!state || states?.start),
    );
  const calls = structuredClone(contract?.calls ?? []);
  if (![...resources.flatMap(callsOf), ...calls].every(fits) || !testsIn(own).flatMap(givensOf).every(isKnown))
    return false;
  model.calls = calls;
  for (const resource of resources) {
    model.resources.set(resource.name, resource);
    for (const role of ROLES) for (const call of resource[role].splice(0)) model.keep(call, resource, role);
    model.keyTypes.set(resource, 'unknown');
  }
  return true;
}

/** A person's plan, with the calls that make each `given` record before the test that asks for it. The guard removes them. */
function withFixtures(plan: Plan, model: Model, seed = 1): Plan {
  let serial = 0;
  const phases = plan.phases.map((phase) => {
    let last = Math.max(0, ...phase.tests.map(({ id }) => Number(id.slice(-3))));
    const tests = phase.tests.flatMap(({ given = [], ...test }): TestCase[] => {
      if (given.length === 0) return [test];
      const salt = `g${(++serial).toString(36).padStart(2, '0')}`;
      const script = new Script({ model, seed, shared: new Map() }, salt, `GIVEN${serial}_`);
      const made: Fixture[] = [];
      for (const sentence of given) made.push(make(script, sentence, made, test));
      const ids = new Map(script.sketches.map((sketch) => [sketch, testId(phase.id, ++last)]));
      if (last > MOST_TESTS)
        throw refusal(`${phase.name} needs more than ${MOST_TESTS} calls.`, 'Split it in two files.');
      const setUp = script.sketches.map((sketch) => {
        // No cleanup phase goes through these lists, and one of the person's own may have the same name.
        const creates =
          sketch.creates && Object.entries(sketch.creates).map(([list, handle]) => [`GIVEN_${list}`, handle]);
        const own = { creates: creates && Object.fromEntries(creates), execution_mode: test.execution_mode };
        return finish(Object.assign(sketch, own, { name: `Given: ${sketch.name}`, set_up: true }), ids);
      });
      const needs = [...(test.needs ?? []), ...ids.values()];
      return [...(stamped([{ ...phase, tests: setUp }])[0]?.tests ?? []), { ...test, needs }];
    });
    return { ...phase, tests };
  });
  return withCounts(compact({ ...plan, phases }));
}

const refusal = (message: string, suggestion: string) => new UatError('INVALID_PLAN', message, { suggestion });

/** A record goes under those that the same test asked for before it. */
function make(script: Script, sentence: string, under: Fixture[], test: TestCase): Fixture {
  const { model } = script;
  const { resource: noun, state, values, variable } = parseGiven(sentence) as Given;
  const choose = <T>(what: string, typed: string, choices: [string, T][], otherwise: string): T => {
    const found = choices.find(([name]) => folded(name) === folded(typed));
    if (found) return found[1];
    const names = [...new Set(choices.map(([name]) => name))];
    const known = names.length > 0 ? `${didYouMean(typed, names)}It has ${names.join(', ')}. ` : '';
    throw refusal(`"${test.name}" is given ${sentence}, but ${what} "${typed}".`, `${known}${otherwise}`.trim());
  };
  const kinds = [...model.resources.values()].filter(({ create }) => create[0]);
  const resource = choose(
    'the contract has no resource',
    kinds.find((kind) => folded(listOf(kind)) === folded(noun))?.name ?? noun,
    kinds.map((kind): [string, Resource] => [kind.name, kind]),
    'To see what is known, and add to it, run: mcp-uat plan --allow-writes --save-contract',
  );
  const way =
    state === undefined
      ? []
      : choose(
          `no call is known to take a ${resource.name} to the state`,
          state,
          [...waysOf(model, resource)],
          'Add the move under "states" in the contract.',
        );
  const { name, parameters } = model.op(createOf(resource));
  const labels = parameters.flatMap(({ label, name }): [string, string][] => [
    [label, label],
    [name, label],
  ]);
  const named = Object.entries(values).map(([key, value]) => [
    choose(`${name} has no parameter`, key, labels, ''),
    value,
  ]);
  const fixture = reach(script, resource, way, [], { under, values: Object.fromEntries(named) });
  const { store = {} } = fixture.keyed;
  const source = store[fixture.variable];
  if (source === undefined)
    throw refusal(
      `"${test.name}" is given ${sentence}, but no reply shows its key.`,
      `Give ${name} an "id" in the contract.`,
    );
  store[variable] = source;
  return fixture;
}
