import { ANY_WORD, type Move, placesIn, writeMoves } from '../../../../contract/notation.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { best } from '../../../../core/lists.js';
import { folded } from '../../../../core/text.js';
import type { Reply } from '../../../../mcp/reply.js';
import { apply, type Change, changesOf, movesState, needsChild, stateNames } from '../../scripts/changes.js';
import { hasWord } from '../../scripts/expectations.js';
import type { Fixture } from '../../scripts/sketch.js';
import { factsOf, hasMoved } from '../facts.js';
import { mineTotals, type Transition } from '../numbers/totals.js';
import type { Study } from '../study.js';
import { firstGlance, glance } from '../views/glance.js';
import { noteLinks, noteMirrors } from '../views/mirrors.js';
import { isSettlement, noteEffect, noteUndoing, settlements } from './outcomes.js';
import { Refused, reached } from './ways.js';

const MOST = { states: 8, changes: 24 };

/**
 * Makes each change in each state that a record can reach, with a look before and after. That finds the field that
 * holds the state, the way to each state, a working call for the tools that need one, and the totals that hold.
 */
export async function exploreChanges(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  if (!model.closeUpOf(resource) || model.stuck.has(resource) || !resource.create[0]?.id) return;
  const hasChanges = resource.actions.length > 0 || model.childrenOf(resource).some((child) => !model.isPiece(child));
  const fixture = hasChanges ? script.make(resource, { fill: 'plain' }) : script.record(resource);
  const start = (await firstGlance(study, fixture))?.record;
  if (start) await noteMirrors(study, fixture, start);
  const walk = new Walk(study, resource, start);
  if (hasChanges || !walk.refused.isEmpty) await walk.everywhere();
  mineTotals(study, resource, walk.log.length > 0 || !start ? walk.log : [{ after: start }]);
  noteUndoing(study, resource);
  await prober.tidy();
}

/** Here the first state is called `''`, since what it is shows only once a record has left it. */
class Walk {
  readonly log: Transition[] = [];
  readonly refused: Refused;
  readonly #study: Study;
  readonly #resource: Resource;
  readonly #ways = new Map<string, Change[]>([['', []]]);
  readonly #tried = new Set<string>();
  readonly #moves: Move[] = [];
  #field: string | undefined;
  #start = '';
  readonly #first: Json | undefined;

  constructor(study: Study, resource: Resource, start: Json | undefined) {
    this.#study = study;
    this.#resource = resource;
    this.#first = start;
    this.refused = new Refused(study, resource, start);
  }

  async everywhere(): Promise<void> {
    const { model } = this.#study;
    const resource = this.#resource;
    for (let hasNews = true; hasNews; ) {
      for (const [state, way] of this.#ways) await this.#tryAll(state, way);
      hasNews = false;
      for (const [state, way] of this.#ways) {
        const accepted = changesOf(model, resource).filter(({ name }) =>
          this.#moves.some(({ call, from }) => call === name && from === state),
        );
        hasNews ||= await this.refused.tryAfterOneOf(way, accepted);
      }
    }
    // A variant that leads nowhere new is no part of the contract.
    const isIdle = (call: Call) => isSettlement(call) && !movesState(resource, nameOf(call));
    for (const owner of [resource, ...model.childrenOf(resource)])
      for (const role of ['actions', 'create'] as const) owner[role] = owner[role].filter((call) => !isIdle(call));
    this.#writeStates();
    if (resource.states) resource.guessed = [...(resource.guessed ?? []), 'states'];
  }

  async #tryAll(state: string, way: readonly Change[]): Promise<void> {
    const [study, resource] = [this.#study, this.#resource];
    const { model, script, prober } = study;
    await this.refused.tryAfter(way);
    const changes = changesOf(model, resource)
      .slice(0, MOST.changes)
      .filter(({ call, name }) => !this.#tried.has(`${state} ${name}`) && !this.refused.has(call));
    let [fixture, before, isUsed] = [undefined as Fixture | undefined, undefined as Json | undefined, false];
    for (let i = 0; i < changes.length && !prober.guard.writes.halt; i++) {
      const change = changes[i] as Change;
      const { after = [] } = change.call;
      const isReady = needsChild(model, change)
        ? fixture?.children.has(change.name)
        : !(isUsed && resource.actions.includes(change.call)) &&
          after.every((name) => movesState(resource, name) || fixture?.done.has(name));
      if (!fixture || !isReady) {
        const later = changes.slice(i).filter((each) => needsChild(model, each));
        fixture = await reached(study, resource, way, [change, ...later]);
        [before, isUsed] = [(await glance(study, fixture))?.record, false];
        // A child that was made for a later change may have moved the record.
        const hasOthers = fixture.children.size > 0 && !needsChild(model, change);
        if (before !== undefined && hasOthers && !this.#isIn(state, before)) {
          fixture = await reached(study, resource, way, [change]);
          before = (await glance(study, fixture))?.record;
        }
        if (before !== undefined && way.length === 0) this.log.push({ after: before });
      }
      if (before === undefined) break;
      const write = apply(script, fixture, change);
      const trial = await prober.run(write);
      // What was done to the record before may be why.
      if (trial.kind === 'refused' && isUsed && after.every((name) => fixture?.done.has(name))) {
        [fixture, i] = [undefined, i - 1];
        continue;
      }
      this.#tried.add(`${state} ${change.name}`);
      let [now, to]: [Json | undefined, string] = [before, state];
      if (trial.kind === 'works') {
        now = resource.delete.includes(change.call) ? undefined : (await glance(study, fixture))?.record;
        if (resource.actions.includes(change.call)) await noteLinks(study, change.call, fixture);
        to = this.#note(change, state, trial.reply, before, now);
      }
      const isNew = !this.#ways.has(to) && this.#ways.size < MOST.states;
      if (isNew && !resource.update.includes(change.call)) this.#ways.set(to, [...way, change]);
      if (now !== undefined) changes.splice(i + 1, 0, ...settlements(study, resource, change, now, changes));
      [before, isUsed] = [now, isUsed || trial.kind === 'works'];
      if (now === undefined || to !== state || trial.kind === 'broken') fixture = undefined;
    }
    await prober.tidy();
  }

  /** Takes in a change that was accepted, and gives the state that it has led to. */
  #note({ call, name, child }: Change, from: string, reply: Reply, before: Json, after: Json | undefined): string {
    const [study, resource] = [this.#study, this.#resource];
    const isUpdate = resource.update.includes(call);
    if (after === undefined && resource.actions.includes(call)) call.promises = { hides: true, ...call.promises };
    if (after !== undefined && !child && !isUpdate) noteEffect(study, call, reply, before, after);
    if (after !== undefined && this.#field === undefined && !isUpdate) {
      this.#field = stateField(study, resource, before, after);
      this.#start = this.#stateOf(this.#first ?? before, after) ?? '';
    }
    // A child that was made ready for the change may have moved the record.
    if (child && this.#field && this.#field !== ANY_WORD && this.#stateOf(before, before) !== (from || this.#start))
      return from;
    const seen = after === undefined ? undefined : this.#stateOf(after, before);
    const to = seen === undefined ? from : seen === this.#start ? '' : seen;
    if (after !== undefined) this.log.push({ before, after, state: to || this.#start, changedState: to !== from });
    this.#moves.push({ call: name, from, to });
    this.#writeStates();
    return to;
  }

  #isIn(state: string, record: Json): boolean {
    if (this.#field === undefined) return !this.#first || !stateField(this.#study, this.#resource, this.#first, record);
    return this.#field === ANY_WORD || this.#stateOf(record, record) === (state || this.#start);
  }

  /** In prose, it is the state that a record names and `other` does not. */
  #stateOf(record: Json, other: Json): string | undefined {
    if (this.#field === ANY_WORD) return stateWord(this.#study, this.#resource, record, other);
    return this.#field && asText(factsOf(record).get(this.#field) ?? false);
  }

  #writeStates(): void {
    const named = (state: string) => state || this.#start;
    const kept = this.#moves
      .filter(({ call }) => this.#study.model.named(call, this.#resource))
      .map(({ call, from, to }) => ({ call, from: named(from), to: named(to) }));
    if (this.#field) this.#resource.states = { field: this.#field, start: this.#start, ...writeMoves(kept) };
  }
}

function stateWord({ model }: Study, resource: Resource, record: Json, other: Json): string | undefined {
  const isNew = (state: string) => hasWord(asText(record), state) && !hasWord(asText(other), state);
  return best(stateNames(model, resource).filter(isNew), ({ length }) => length);
}

/** The short word that a call has changed, and that is no field which we set. A word is preferred to a boolean. */
function stateField(study: Study, resource: Resource, before: Json, after: Json): string | undefined {
  const places = placesIn(study.model.closeUpOf(resource));
  const kindAt = (where: string) =>
    study.model.fieldsOf(resource).get(places.find((place) => place.where === where)?.field ?? '')?.kind;
  const was = factsOf(before);
  // A flag may be left out until it is set.
  const changed = [...factsOf(after)].filter(([where, now]) => {
    const old = was.get(where) ?? (now === true ? false : undefined);
    return (kindAt(where) ?? 'flag') === 'flag' && !where.includes('[') && hasMoved(old, now);
  });
  const isWord =
    typeof after === 'string' && stateWord(study, resource, after, before) && stateWord(study, resource, before, after);
  const [where, now] = best(changed, ([own, value]) => (typeof value === 'string' ? 3 : kindAt(own) ? 1 : 2)) ?? [];
  return isWord && folded(asText(now ?? '')) !== folded(stateWord(study, resource, after, before)) ? ANY_WORD : where;
}
