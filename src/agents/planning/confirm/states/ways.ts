import { type Operation, type Parameter, requiredOf } from '../../../../contract/operations.js';
import { type Call, nameOf, type Resource } from '../../../../contract/types.js';
import { type Json, leavesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { apply, type Change, movesState, partOf, reach } from '../../scripts/changes.js';
import { hasWord } from '../../scripts/expectations.js';
import type { Fixture } from '../../scripts/sketch.js';
import type { Study } from '../study.js';

const MOST_EXTRAS = 5;

/** A new record at the end of a way, made for real. */
export async function reached(
  { script, prober }: Study,
  resource: Resource,
  way: readonly Change[],
  next: readonly Change[] = [],
): Promise<Fixture> {
  const fixture = reach(script, resource, way, next);
  const made = [fixture, ...fixture.children.values()].map(({ keyed }) => keyed);
  for (const setUp of [...made, ...fixture.done.values()]) await prober.run(setUp);
  return fixture;
}

/** The calls on a resource's records that have yet to work, and the search for what has to come before them. */
export class Refused {
  readonly #study: Study;
  readonly #resource: Resource;
  /** The options of a call that makes several moves, until each has worked. */
  readonly #options: Set<Call>;
  readonly #tried = new Set<string>();

  constructor(study: Study, resource: Resource, start: Json | undefined) {
    this.#study = study;
    this.#resource = resource;
    // The move to the state that a record starts in may never work.
    const isStart = (call: Call) => {
      const option = asText(Object.values(call.with ?? {}).at(-1) ?? '');
      return typeof start === 'string' ? hasWord(start, option) : leavesOf(start ?? null).includes(option);
    };
    this.#options = new Set(resource.actions.filter((call) => call.name && !isStart(call)));
  }

  has(call: Call): boolean {
    return this.#options.has(call);
  }

  get #calls(): Call[] {
    const { model, refused } = this.#study;
    return [
      ...[...refused.values()].filter((call) => model.placeOf(call)?.resource === this.#resource),
      ...this.#options,
    ];
  }

  get #creates(): [Operation, Call][] {
    const { model, blockedCreators } = this.#study;
    return [...blockedCreators].filter(([, call]) =>
      model.parentsOf(call).some(([, parent]) => parent === this.#resource),
    );
  }

  get isEmpty(): boolean {
    return this.#calls.length + this.#creates.length === 0;
  }

  /** Tries each on a record that has come this way and had this `extra`, which are then what it comes after. It says whether one worked. */
  async tryAfter(way: readonly Change[], extra?: Change): Promise<boolean> {
    const study = this.#study;
    const { model, script } = study;
    const part = way.length > 0 ? partOf(model, this.#resource)?.create.slice(0, 1).map(nameOf) : undefined;
    const earlier = [way, extra ?? []].flat().flatMap(({ call, name }) => [...(call.after ?? []), name]);
    const after = [...new Set([...(part ?? []), ...earlier])];
    if (this.#tried.has(after.join())) return false;
    this.#tried.add(after.join());
    let [fixture, hasNews] = [undefined as Fixture | undefined, false];
    for (const call of this.#calls.filter((each) => after.length > 0 || each.name)) {
      fixture ??= await reached(study, this.#resource, way);
      if (extra) script.prepare(after, fixture);
      // A number that names nothing known may be a place among the parts, of which there is now one.
      const isPosition = ({ item, label }: Parameter) =>
        item.type === 'integer' && label !== call.key && !call.with?.[label];
      const place =
        extra?.child && model.op(call).guess === 'delete' ? requiredOf(model.op(call)).find(isPosition) : undefined;
      const values = place && { [place.label]: Math.min(1, place.item.minimum ?? 1) };
      if (!(await study.prober.reply(apply(script, fixture, { call, name: nameOf(call) }, {}, values)))) continue;
      if (values) call.with = { ...call.with, ...values };
      if (after.length > 0) call.after = [...new Set([...(call.after ?? []), ...after])];
      if (!this.#options.delete(call) && study.refused.delete(model.op(call)))
        model.keep(call, this.#resource, model.placeOf(call)?.role ?? 'actions');
      [fixture, hasNews] = [undefined, true];
    }
    for (const [op, call] of after.length > 0 ? this.#creates : [])
      if (await study.confirmCreator(op, call.with, after)) hasNews = study.blockedCreators.delete(op);
    await study.prober.tidy();
    return hasNews;
  }

  /** A call may need another that moves nothing, as an invoice needs a line before it is sent, and an account a deposit. */
  async tryAfterOneOf(way: readonly Change[], others: readonly Change[]): Promise<boolean> {
    const { model } = this.#study;
    const roleOf = ({ call }: Change) => model.placeOf(call)?.role;
    // What sets the quantity of a dish on an order has added a part.
    const isLink = (change: Change) =>
      !change.child && roleOf(change) === 'update' && model.parentsOf(change.call).length > 0;
    const extras = others
      .filter((change) => roleOf(change) === (change.child ? 'create' : 'actions') || isLink(change))
      .filter(({ call }) => !call.name)
      .filter(({ call, name }) => !movesState(this.#resource, name) && model.op(call).guess !== 'copy')
      .sort((a, b) => Number(!a.child) - Number(!b.child));
    for (const extra of extras.slice(0, MOST_EXTRAS))
      if (!this.isEmpty && (await this.tryAfter(way, extra))) return true;
    return false;
  }
}
