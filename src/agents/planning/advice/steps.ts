import { isPlace } from '../../../contract/draft/leads.js';
import { concrete } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { operationOf } from '../../../contract/types.js';
import { mapStrings, textsIn } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { escapeTemplate, parseTemplate } from '../../../core/template.js';
import { RUN_ID } from '../../../plan/wiring.js';
import type { Model } from '../model.js';
import { chosenBy } from '../model.js';
import type { How, Script } from '../script.js';
import type { Fixture, Sketch } from '../sketch.js';
import { REFUSED, SUCCEEDS } from '../sketch.js';
import { isOpen, whatIsWrongWith } from './reach.js';
import type { Step } from './scenario-form.js';

/** Why a scenario cannot be in the plan, in words for Claude. */
export class Objection extends Error {}

/** The resource whose key a parameter takes, if it takes one. */
function ownerOf(model: Model, call: Call, { label }: Parameter): Resource | undefined {
  return label === call.key
    ? model.placeOf(call)?.resource
    : model.parentsOf(call).find(([own, { name }]) => own === label && call.with?.[own] === `$${name}`)?.[1];
}

/** What a parameter that is not open may hold all the same. */
export function ruleFor(model: Model, call: Call, parameter: Parameter): string | undefined {
  const owner = ownerOf(model, call, parameter);
  if (owner) return `\${NAME} of a ${owner.name} that this scenario created`;
  return parameter.label === chosenBy(call) && !isPlace(parameter)
    ? 'a plain new name with ${RUN_ID} in it'
    : undefined;
}

/** Writes one scenario's steps through a script, which adds their set-up and has what they make cleaned up. */
export function writeSteps(
  script: Script,
  calls: readonly Call[],
  steps: readonly Step[],
  shared: (step: Step) => Partial<Sketch>,
): Sketch[] {
  const { model } = script;
  const fixtures = new Map<string, Fixture>();
  /** Stands for `${RUN_ID}`, so that two scenarios never choose the same name. */
  const token = `\${RUN_ID}s${script.draw().tag}`;
  const written: Sketch[] = [];

  /** Puts the plan's variables in place of the scenario's. No other can be named, so no secret can. */
  function wired(text: string): string {
    const parts = parseTemplate(text).map((part) => {
      if (typeof part === 'string') return escapeTemplate(part);
      const fixture = fixtures.get(part.reference);
      if (part.reference !== RUN_ID && !fixture) throw new Objection(`no earlier step has "as": "${part.reference}"`);
      return fixture ? `\${${fixture.variable}}` : token;
    });
    return parts.join('');
  }

  for (const step of steps) {
    const call = calls.find((each) => operationOf(each) === step.operation);
    if (!call) throw new Objection(`${step.operation} is not an operation that a scenario may call`);
    const { resource, role } = model.placeOf(call) ?? {};
    const makes = role === 'create' && !step.refused;
    if (step.as !== undefined && (!makes || step.as === RUN_ID))
      throw new Objection(`${step.operation} creates nothing here that can be named ${step.as}`);
    const how: Required<Pick<How, 'under' | 'values'>> & How = { under: [], values: {} };
    for (const [name, given] of Object.entries(step.arguments ?? {})) {
      const parameter = model.parameter(call, name);
      if (!parameter) throw new Objection(`${step.operation} has no argument "${name}"`);
      // A step that is to be refused may have the wrong type on purpose.
      const value = parameter.list && !Array.isArray(given) && !step.refused ? [given] : given;
      const reference = /^\$\{(\w+)\}$/.exec(asText([value].flat()[0] ?? ''))?.[1];
      const fixture = reference === undefined ? undefined : wired(`\${${reference}}`) && fixtures.get(reference);
      if (fixture && fixture.resource === ownerOf(model, call, parameter)) {
        if (name === call.key) how.on = fixture;
        else how.under.push(fixture);
        continue;
      }
      const rule = ruleFor(model, call, parameter);
      const isNewName =
        rule?.includes('new name') &&
        textsIn(value).every((text) => text.includes('${RUN_ID}') && /^[\w @.-]+$/.test(concrete(text)));
      const objection =
        isNewName || isOpen(model, model.op(call), parameter, call)
          ? whatIsWrongWith(value)
          : `must be ${rule ?? 'left out'}`;
      if (objection) throw new Objection(`"${name}" of ${step.operation} ${objection}`);
      how.values[name] = mapStrings(value, wired, escapeTemplate);
    }
    if (call.key && !how.on) throw new Objection(`${step.operation} must name a record that this scenario created`);
    const test: Partial<Sketch> = {
      pass_criteria: [...new Set([step.refused ? REFUSED : SUCCEEDS, ...(step.criteria ?? []).map(wired)])],
      ...(step.refused && { mode: 'negative', isolation: true }),
      ...(!step.refused && Object.keys(how.values).length > 0 && { guessed: true }),
      needs: written.slice(-1),
    };
    const made = makes && resource ? script.make(resource, how, test, call) : undefined;
    if (made && step.as) fixtures.set(step.as, made);
    written.push(Object.assign(made?.made ?? script.send(call, how, test), shared(step)));
  }
  return written;
}
