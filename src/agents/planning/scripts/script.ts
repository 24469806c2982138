import { soundsUndoing } from '../../../contract/draft/names.js';
import type { Draw } from '../../../contract/draft/values.js';
import { lastName, newKeyOf } from '../../../contract/notation.js';
import { type Parameter, requiredOf } from '../../../contract/operations.js';
import { type Call, createOf, type Resource } from '../../../contract/types.js';
import { deepEqual, type Json } from '../../../core/json.js';
import { contextOf } from '../bindings.js';
import { chosenBy, constantOf, listOf, type Model, parameterSource } from '../model.js';
import { compose } from './compose.js';
import type { Commons, How } from './how.js';
import { ancestorsOf, type Fixture, labelOf, type Sketch, SUCCEEDS } from './sketch.js';
import { Supply } from './supply.js';

/** Writes the tests of one scenario, with the set-up that each needs, and keeps track of what its records should hold. */
export class Script {
  readonly sketches: Sketch[] = [];
  /** The shared tests that come into the plan for their own sake. */
  readonly kept: Sketch[] = [];
  readonly model: Model;
  readonly supply: Supply;
  /** Later tests apply only if this call was accepted. */
  premise: Sketch | undefined;
  readonly #commons: Commons;
  readonly #salt: string;
  readonly #prefix: string;
  readonly #setUp = new Map<string, Sketch>();
  /** What the next test needs for a value that was composed ahead of it. */
  readonly #pending: Sketch[] = [];
  #serial = 0;
  #variables = 0;

  /** `salt` tells its texts from those of other scripts, and `prefix` its variables. */
  constructor(commons: Commons, salt: string, prefix = '') {
    this.#commons = commons;
    this.model = commons.model;
    this.supply = new Supply(this, commons);
    this.#salt = salt;
    this.#prefix = prefix;
  }

  /** A record to work on: a new one with every field, or the `nth` shared one where records cannot be removed. */
  record(resource: Resource, how: How = {}, nth = 0): Fixture {
    const isOwn =
      this.model.isCheap(resource) || (how.under ?? []).some((parent) => this.sketches.includes(parent.made));
    return isOwn && !this.#commons.lives
      ? this.make(resource, { fill: true, ...how })
      : this.supply.shared(resource, nth);
  }

  make(resource: Resource, how: How = {}, test: Partial<Sketch> = {}, call = createOf(resource)): Fixture {
    const { sketch: made, parents } = this.#write(call, how, { name: `makes a ${resource.name}`, ...test });
    const variable = this.variable(constantOf(resource));
    const fixture: Fixture = {
      resource,
      variable,
      create: call,
      made,
      keyed: made,
      fields: new Map(),
      parents,
      children: new Map(),
      linked: new Map(),
      done: new Map(),
    };
    this.#track(fixture, made);
    this.rekey(fixture);
    return fixture;
  }

  /** Has a record's key stored, from where its create now says that it is. */
  rekey(fixture: Fixture): void {
    const { create, made, variable, resource } = fixture;
    const { id, id_from, marker = '' } = create;
    if (id === undefined) return;
    const list = id_from === undefined ? undefined : this.model.named(id_from, resource);
    const sent = parameterSource(marker) + (this.model.parameter(create, marker)?.list ? '[0]' : '');
    const text = list ? `\${${variable}_TEXT}` : `\${${sent}}`;
    const source = id.replace('$marker', () => (id.startsWith('/') ? (labelOf(fixture)?.mark ?? '') : text));
    if (list) {
      if (made.mode === 'negative') return;
      made.store = { [`${variable}_TEXT`]: sent };
      const when = made.mode === 'edge_case' ? { if_accepted: made } : {};
      fixture.keyed = this.send(list, { on: fixture }, { name: `gives the key of the new ${resource.name}`, ...when });
    } else if (!this.model.isPiece(resource)) made.creates = this.#creates(create, source);
    if (made.mode !== 'negative') fixture.keyed.store = { [variable]: source };
  }

  /** One call. That of a create is followed like any other record. */
  send(call: Call, how: How = {}, test: Partial<Sketch> = {}): Sketch {
    const place = this.model.placeOf(call);
    if (place?.role === 'create')
      return this.make(place.resource, { ...how, on: undefined, under: how.under ?? (how.on && [how.on]) }, test, call)
        .made;
    const { sketch } = this.#write(call, how, test);
    if (how.on && place?.role === 'update' && sketch.mode !== 'negative') this.#track(how.on, sketch);
    const newKey = newKeyOf(call);
    if (place && newKey !== undefined) sketch.creates = this.#creates(call, parameterSource(newKey));
    const isDeletion = how.on && place?.role === 'delete' && sketch.mode === 'happy_path';
    if (isDeletion && call.key && !this.model.parameter(call, call.key)?.list)
      sketch.deletes = { [listOf(place.resource)]: { id: parameterSource(call.key) } };
    return sketch;
  }

  /** A look at a record after a write, which answers for what it shows. If that may be refused, it applies only if it was not. */
  check(write: Sketch, view: Call, on: Fixture, test: Partial<Sketch>): Sketch {
    const if_accepted = write.mode === 'edge_case' ? write : this.premise;
    return this.send(view, { on }, { subject: '', checks: write, if_accepted, ...test });
  }

  /** Gives the scenario up, since it would show nothing. */
  drop(): void {
    this.sketches.length = 0;
  }

  /** Brings a record back after its deletion, so that cleanup has to know of it again. */
  restore(call: Call, on: Fixture, deletion: Sketch): Sketch {
    const creates = this.#creates(call, parameterSource(call.key ?? ''));
    return this.send(call, { on }, { name: `brings the ${on.resource.name} back`, needs: [deletion], creates });
  }

  /** Makes one test of several, which comes where the last of them was. */
  join(first: Sketch, others: readonly Sketch[]): Sketch {
    const looksAt = (some: Sketch[]) => this.sketches.filter(({ needs }) => needs.some((each) => some.includes(each)));
    const [own, theirs] = [looksAt([first]), looksAt([...others])];
    for (const sketch of new Set([first, ...others, ...own, ...theirs]))
      this.sketches.splice(this.sketches.indexOf(sketch), 1);
    first.needs.push(...others.flatMap(({ needs }) => needs));
    this.sketches.push(first, ...own.map((look) => Object.assign(look, { if_accepted: first })));
    return first;
  }

  /** The value that a call would get for a parameter, such as a new path. */
  fresh(call: Call, label: string): Json | undefined {
    const { sketch } = this.#write(call, {}, {});
    this.sketches.pop();
    this.#pending.push(...sketch.needs);
    return sketch.values?.get(label);
  }

  variable(stem: string): string {
    return `${this.#prefix}${stem}_${++this.#variables}`;
  }

  /** Has the next call take other values. */
  skip(draws: number): void {
    this.#serial += draws;
  }

  /** What makes the next call's values its own. */
  draw(use: Draw['use'] = 'field'): Draw {
    const serial = ++this.#serial;
    return {
      seed: this.#commons.seed,
      serial,
      use,
      tag: this.#salt + serial.toString(36).padStart(5 - this.#salt.length, '0'),
    };
  }

  /** A record's key in the type that a parameter takes. */
  keyOf({ variable, keyed, resource }: Fixture, parameter?: Parameter): string {
    const wanted =
      parameter?.kind === 'number'
        ? 'number'
        : parameter?.item.type === 'string' && parameter.item.alternatives.length === 0
          ? 'string'
          : undefined;
    const source = keyed.store?.[variable];
    if (!wanted || !source || wanted === (this.model.keyTypes.get(resource) ?? wanted)) return `\${${variable}}`;
    const as = wanted === 'number' ? 'number' : 'text';
    Object.assign(keyed.store ?? {}, {
      [`${variable}_AS_${as.toUpperCase()}`]: `${source.replace(/ as (number|text)$/, '')} as ${as}`,
    });
    return `\${${variable}_AS_${as.toUpperCase()}}`;
  }

  /** The key that a record's create chose, for another call to choose again. The server may keep it in another spelling. */
  chosenKeyOf(fixture: Fixture): Json | undefined {
    const { create, made } = fixture;
    return create.id?.includes(' as ') ? this.keyOf(fixture) : made.values?.get(chosenBy(create) ?? '');
  }

  /** Makes the calls with these names, unless they have been made. */
  prepare(after: readonly string[] = [], on?: Fixture): Sketch[] {
    return after.flatMap((name) => {
      const call = this.model.named(name, on?.resource);
      // What comes first may be done to a record above this one.
      const owner = call?.key ? this.model.placeOf(call)?.resource : undefined;
      const subject = (on && ancestorsOf(on).find(({ resource }) => resource === owner && on.resource !== owner)) ?? on;
      const done = call && subject && this.model.placeOf(call) ? subject.done : this.#setUp;
      const how: How = { on: subject, fill: 'plain', ample: name === after[0] };
      if (call && (subject || !call.key) && !done.has(name))
        done.set(name, this.send(call, how, { name: 'comes first' }));
      return done.get(name) ?? [];
    });
  }

  /** Has cleanup remember the record whose key is at `id`. */
  #creates(call: Call, id: string): Sketch['creates'] {
    const context = this.model.once(call, 'context', () => contextOf(this.model, call));
    return { [listOf(this.model.resourceOf(call))]: { id, ...context } };
  }

  #write(call: Call, how: How, test: Partial<Sketch>): { sketch: Sketch; parents: Map<string, Fixture> } {
    const isCreate = this.model.placeOf(call)?.role === 'create';
    const owner = isCreate ? this.model.preparedParentOf(call) : undefined;
    const prepared =
      owner && (how.under?.find(({ resource }) => resource === owner) ?? this.make(owner, { fill: 'plain' }));
    if (prepared) how = { ...how, under: [prepared, ...(how.under ?? []).filter((each) => each !== prepared)] };
    const subject = how.on ?? how.under?.[0];
    const earlier = this.prepare(call.after, subject);
    const needs = [...earlier, ...(how.on ? [how.on.keyed] : [])];
    how = {
      ...how,
      values: { ...this.#undone(call, earlier.at(-1) ?? [...(how.on?.done.values() ?? [])].at(-1)), ...how.values },
    };
    const parents = new Map<string, Fixture>();
    const { parameters, values } = compose(this, call, how, {
      parent: (resource, label) => {
        const parent = this.supply.parentFor(call, resource, label, how, [...parents.values()]);
        parents.set(label, parent);
        needs.push(parent.keyed);
        return parent;
      },
      found: (label) => {
        const source = this.#found(call, label, subject ?? [...parents.values()][0]);
        needs.push(...(source ? [source.sketch] : []));
        return source?.reference ?? '';
      },
    });
    const op = this.model.op(call);
    const sketch: Sketch = {
      tool: op.tool.name,
      mode: 'happy_path',
      parameters,
      pass_criteria: [SUCCEEDS],
      if_accepted: this.premise,
      guessed: this.model.standings.get(op.name)?.kind === 'assumed' || undefined,
      ...test,
      name: `${op.name} ${test.name ?? 'accepts a valid call'}`,
      needs: [...needs, ...this.#pending.splice(0), ...(test.needs ?? [])],
      call,
      values,
    };
    this.sketches.push(sketch);
    return { sketch, parents };
  }

  /** What takes something back names it as the call before did. */
  #undone(call: Call, done: Sketch | undefined): How['values'] {
    const op = this.model.op(call);
    if (!done || !soundsUndoing(op)) return undefined;
    const labels = requiredOf(op).flatMap(({ label }) => (label === call.key || call.with?.[label] ? [] : label));
    return Object.fromEntries([...(done.values ?? [])].filter(([label]) => labels.includes(label)));
  }

  /** What another call gives is asked for once, unless it is the record's own and so may have changed. */
  #found(call: Call, label: string, on: Fixture | undefined): { sketch: Sketch; reference: string } | undefined {
    const { from = '', at = '' } = call.takes?.[label] ?? {};
    const source = this.model.named(from, on?.resource);
    if (!source || source === call) return undefined;
    const key = `${from} ${at}`;
    const store = () => ({ name: `gives a value for ${lastName(label)}`, store: { [this.variable('FOUND')]: at } });
    const sketch =
      (source.key ? undefined : this.#setUp.get(key)) ??
      this.send(source, { on: source.key ? on : undefined }, store());
    this.#setUp.set(key, sketch);
    return { sketch, reference: `\${${Object.keys(sketch.store ?? {})[0]}}` };
  }

  #track({ fields }: Fixture, by: Sketch): void {
    const setters = this.model.settersOf(by.call as Call);
    // What a call has to send, and is not known to set, is no longer known.
    for (const label of by.values?.keys() ?? [])
      if (!setters.has(label) && label !== by.call?.key) fields.delete(label);
    for (const [field, { label }] of setters) {
      const value = by.values?.get(label);
      if (value !== undefined && !deepEqual(value, fields.get(field)?.value)) fields.set(field, { value, by });
    }
  }
}
