import { lastName } from '../../../contract/notation.js';
import type { Call, Resource } from '../../../contract/types.js';
import type { Commons, How, Writer } from './how.js';
import type { Fixture } from './sketch.js';
import { ancestorsOf } from './sketch.js';

/** Shared parents are others than the shared records that scenarios change. */
const PARENTS = 10;

/** Finds the records that a scenario's calls need: their parents, and those that all scenarios share. */
export class Supply {
  readonly #script: Writer;
  readonly #commons: Commons;
  readonly #taken = new WeakSet<Fixture>();

  constructor(script: Writer, commons: Commons) {
    this.#script = script;
    this.#commons = commons;
  }

  /** The record for a parameter. Later calls on the same record name it again. */
  parentFor(call: Call, resource: Resource, label: string, how: How, taken: Fixture[]): Fixture {
    const parent = this.#claim(call, this.#parent(resource, label, how, taken), how);
    const holder = how.ample === undefined ? how.on : (how.on ?? how.under?.[0]);
    if (holder && holder !== parent && !ancestorsOf(holder).some((each) => each.resource === resource))
      holder.linked.set(resource, parent);
    return parent;
  }

  /** Has the next calls work on new records. */
  forget(): void {
    this.#commons.shared.clear();
  }

  /** Has the next records go under new parents. */
  forgetParents(): void {
    for (const name of this.#commons.shared.keys())
      if (Number(name.split(' ')[1]) >= PARENTS) this.#commons.shared.delete(name);
  }

  /** A call about a record takes that record's own parents. Two parameters of one call never get the same record. */
  #parent(resource: Resource, label: string, { on, under = [] }: How, taken: Fixture[]): Fixture {
    const alike = [...(on?.parents ?? [])]
      .filter(([own]) => lastName(own) === lastName(label))
      .map(([, parent]) => parent);
    const near = [
      ...under,
      ...alike,
      ...(on ? ancestorsOf(on) : []),
      ...under.flatMap(ancestorsOf),
      ...taken.flatMap(ancestorsOf),
      ...[on ?? [], under].flat().flatMap(({ linked }) => [...linked.values()]),
    ];
    const known = near.find((each) => each.resource === resource && !taken.includes(each));
    const nth = [on, ...taken].filter((each) => each?.resource === resource).length;
    return known ?? this.#script.record(resource, { under: taken, fill: 'plain' }, nth + PARENTS);
  }

  /** A parent that takes only one such child is not used twice, and a move goes to another than the record's own. */
  #claim(call: Call, parent: Fixture, { on, under, crowds }: How): Fixture {
    const view = on && this.#script.model.closeUpOf(on.resource);
    const changesParent =
      /move|update/.test(this.#script.model.op(call).guess ?? '') &&
      !call.sets?.length &&
      view?.key &&
      this.#script.model.parentsOf(view).length === 0;
    if (changesParent && on && ancestorsOf(on).includes(parent))
      return this.#script.record(parent.resource, { under: [...parent.parents.values()], fill: 'plain' }, PARENTS + 1);
    if (call.promises?.shares_parent !== false || (crowds && under?.includes(parent))) return parent;
    const isUnused = !this.#taken.has(parent) && this.#script.sketches.includes(parent.made);
    const own = isUnused
      ? parent
      : this.#script.make(parent.resource, { fill: 'plain', under: [...parent.parents.values()] });
    this.#taken.add(own);
    return own;
  }

  shared(resource: Resource, nth: number): Fixture {
    const { shared, seeds = this.#script, lives = () => true } = this.#commons;
    const name = `${resource.name} ${this.#script.model.stuck.has(resource) ? 0 : nth} ${nth >= PARENTS && this.#script.model.drawn.has(resource)}`;
    const known = shared.get(name);
    if (known && lives(known)) return known;
    const made = seeds.make(resource, { fill: nth < PARENTS || 'plain' });
    // All shared records are made first, and a child may take from a number of its parent's that it has too.
    const { model } = this.#script;
    for (const create of model.stuck.has(resource) ? model.childrenOf(resource).flatMap((child) => child.create) : [])
      for (const { kind, name: own } of model.op(create).parameters) if (kind === 'number') made.fields.delete(own);
    shared.set(name, made);
    return made;
  }
}
