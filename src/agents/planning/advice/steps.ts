import { type Json, mapStrings } from '../../../core/json.js';
import { escapeTemplate, parseTemplate } from '../../../core/template.js';
import { RUN_ID } from '../../../plan/wiring.js';
import { referenceTo } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import type { Knowledge } from '../knowledge.js';
import { slotLabel } from '../model/slots.js';
import { isLooking, type Operation, type Slot } from '../model/types.js';
import { a, type Script, SUCCEEDS, type TestFields } from '../script.js';
import { concrete, isMarked, tokenOf } from '../values.js';
import { isOpen, objectionTo } from './reach.js';
import type { Step } from './scenario-form.js';

/** Why a scenario cannot be in the plan, in words for Claude. */
export class Objection extends Error {}

/** What a slot that is not open may hold all the same. */
export function ruleFor(slot: Slot, knowledge: Knowledge): string | undefined {
  if (slot.ref && knowledge.makerOf(slot.ref)) return `\${NAME} of ${a(slot.ref.name)} that this scenario created`;
  return slot.names && !slot.names.place ? 'a plain new name with ${RUN_ID} in it' : undefined;
}

/** Writes one scenario's steps through the script, which adds their set-up and has what they make cleaned up. */
export class StepWriter {
  readonly #script: Script;
  readonly #operations: readonly Operation[];
  readonly #things = new Map<string, Thing>();
  /** Stands for `${RUN_ID}`, so that two scenarios never choose the same name. */
  readonly #token: string;
  #previous: Draft[] = [];

  constructor(script: Script, operations: readonly Operation[]) {
    this.#script = script;
    this.#operations = operations;
    this.#token = tokenOf(script.nextSerial());
  }

  /** @throws Objection */
  write(step: Step, shared: TestFields): void {
    const op = this.#operations.find(({ label }) => label === step.operation);
    if (!op) throw new Objection(`${step.operation} is not an operation that a scenario may call`);
    const makes = op.role === 'create' && !step.refused;
    if (step.as !== undefined && (!makes || step.as === RUN_ID))
      throw new Objection(`${op.label} creates nothing here that can be named ${step.as}`);
    const { values, things } = this.#argumentsOf(op, step);
    const target = op.target && things.get(op.target);
    if (!isLooking(op) && op.role !== 'create' && !target)
      throw new Objection(`${op.label} must name a thing that this scenario created`);

    const criteria = (step.criteria ?? []).map((criterion) => this.#wired(criterion));
    const fields: TestFields = {
      ...shared,
      pass_criteria: [...new Set([step.refused ? 'Returns error response' : SUCCEEDS, ...criteria])],
      ...(step.refused && { mode: 'negative', isolation: true }),
      ...(!step.refused && values.size > things.size && { guessed: true }),
      ...(!step.refused && isLooking(op) && op.resource?.place === 'file' && { body_is_data: true }),
      needs: [...this.#previous, ...[...things.values()].map(({ madeBy }) => madeBy)],
    };
    // The script has to choose this one itself, to know what the call deletes or belongs to.
    const [subject] = target ? [op.target] : things.keys();
    const on = subject && things.get(subject);
    const options = {
      on,
      add: [...things.keys()],
      values: [...values].filter(([slot]) => !target || slot !== subject),
    };
    const thing = makes ? this.#script.make(op, options, fields) : undefined;
    if (thing) for (const [slot, parent] of things) thing.call.things.set(slot, parent);
    if (thing) this.#script.wire(thing);
    if (thing && step.as) this.#things.set(step.as, thing);
    this.#previous = [thing?.madeBy ?? this.#script.test(op, options, fields).draft];
  }

  #argumentsOf(op: Operation, step: Step) {
    const { knowledge } = this.#script;
    const values = new Map<Slot, Json>();
    const things = new Map<Slot, Thing>();
    for (const [name, given] of Object.entries(step.arguments ?? {})) {
      const slot = op.slots.find((each) => slotLabel(each) === name);
      if (!slot) throw new Objection(`${op.label} has no argument "${name}"`);
      // A step that is to be refused may have the wrong type on purpose.
      const value = slot.list && !Array.isArray(given) && !step.refused ? [given] : given;
      const thing = this.#thingIn(value);
      if (thing && thing.resource === slot.ref) {
        const reference = referenceTo(thing, slot, knowledge);
        things.set(slot, thing);
        values.set(slot, slot.list ? [reference] : reference);
        continue;
      }
      const isPlain = (text: Json) => isMarked(text) && /^[\w @.-]+$/.test(concrete(text));
      const isNewName = slot.names && !slot.names.place && (Array.isArray(value) ? value : [value]).every(isPlain);
      const rule = ruleFor(slot, knowledge) ?? 'left out';
      const objection = isNewName || isOpen(slot, op, knowledge) ? objectionTo(value) : `must be ${rule}`;
      if (objection) throw new Objection(`"${name}" of ${op.label} ${objection}`);
      values.set(
        slot,
        mapStrings(value, (text) => this.#wired(text), escapeTemplate),
      );
    }
    return { values, things };
  }

  #thingIn(value: Json): Thing | undefined {
    const only = Array.isArray(value) && value.length === 1 ? value[0] : value;
    return typeof only === 'string' ? this.#things.get(/^\$\{(\w+)\}$/.exec(only)?.[1] ?? '') : undefined;
  }

  /** Puts the plan's variables in place of the scenario's. No other can be named, so no secret can. */
  #wired(text: string): string {
    const parts = parseTemplate(text).map((part) => {
      if (typeof part === 'string') return escapeTemplate(part);
      if (part.reference === RUN_ID) return this.#token;
      const thing = this.#things.get(part.reference);
      if (!thing) throw new Objection(`no earlier step has "as": "${part.reference}"`);
      return `\${${thing.variable}}`;
    });
    return parts.join('');
  }
}
