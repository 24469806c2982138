import { soundsLikeCancelling } from '../../contract/draft/names.js';
import { placeholdersIn, placesIn, readSetter } from '../../contract/notation.js';
import { type Operation, type Parameter, parameterOf } from '../../contract/operations.js';
import { type Call, callsOf, createOf, nameOf, operationOf, type Resource, type Role } from '../../contract/types.js';
import type { Json } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { best } from '../../core/lists.js';
import { escapeTemplate } from '../../core/template.js';
import type { Permissions } from '../../run/guard/permissions.js';

/** What came of trying an operation. One with no standing was not tried. */
export type Standing =
  { kind: 'works' | 'assumed' | 'broken' } | { kind: 'blocked' | 'withheld'; reason: string; fix?: string };

/** A place in one kind of record that holds the key of another. */
export interface Link {
  holder: Resource;
  where: string;
  of: Resource;
}

/** A contract with the operations that its calls go to, and with what trying them has shown of this one server. */
export class Model {
  readonly operations: ReadonlyMap<string, Operation>;
  readonly permissions: Permissions;
  readonly resources = new Map<string, Resource>();
  /** The calls that no resource lists: the loose ones, and those that bring a deleted record back. */
  calls: Call[] = [];
  reset: Call | undefined;
  readonly standings = new Map<string, Standing>();
  /** The resources whose records cannot be removed although a tool is there for that, so that only a few are made. */
  readonly stuck = new Set<Resource>();
  /** Those, and the ones that are made freely all the same, since the server is disposable. */
  readonly lasting = new Set<Resource>();
  /** The deletes after which a record's own reader denies it, so that no other may show it, however softly it went. */
  readonly hiding = new Set<Call>();
  /** How many entries each list had. */
  readonly sizes = new Map<Call, number>();
  /** The fields that other calls draw on, of which a record that is made for those gets plenty. A stock goes down itself, and a room does not. */
  readonly drawn = new Map<Resource, Map<string, 'stock' | 'room'>>();
  /** Where a record has numbers, but for those that count its changes. */
  readonly numbers = new Map<Resource, string[]>();
  /** Those of them that the server works out from the record's own fields. */
  readonly derived = new Map<Resource, string[]>();
  /** Those that each action was seen to move. */
  readonly moved = new Map<Call, string[]>();
  /** The readers that count or add up such records, each with the numbers that a new one moves. */
  readonly tallies = new Map<Resource, Map<Call, string[]>>();
  /** Where a record has the number of its revision. */
  readonly revisions = new Map<Resource, string>();
  /** Where a write's reply has its record, and the fields that it shows as changed. */
  readonly echoes = new Map<Call, { at: string; fields: string[] }>();
  /** Where a record, as its closest view shows it, has the key of a parent, by the create's parameter. */
  readonly references = new Map<Resource, Map<string, string>>();
  /** Where one of the records that an action names has come to hold the key of another. */
  readonly links = new Map<Call, Link[]>();
  /** The actions after which a record shows the key of another of its own kind. */
  readonly peerLinks = new Set<Call>();
  /** The state and the numbers that a list shows just as the closest view does. */
  readonly mirrors = new Map<Call, string[]>();
  readonly keyTypes = new Map<Resource, 'number' | 'string' | 'unknown'>();
  /** A key that the server has given out, as a pattern for one that it has not. */
  readonly examples = new Map<Resource, string | number>();
  /** How the guard can reach a resource's records until calls have shown it. */
  readonly hunches = new Map<Resource, Partial<Record<Role, Call>>>();
  readonly #setters = new WeakMap<string[], Map<string, Parameter>>();
  readonly #places = new WeakMap<Call, { resource: Resource; role: Role }>();

  /** Answers that hold once the contract is whole. */
  #known: Map<object, Map<string, unknown>> | undefined;

  constructor(operations: readonly Operation[], permissions: Permissions) {
    this.operations = new Map(operations.map((op) => [op.name, op]));
    this.permissions = permissions;
  }

  /** From now on nothing is added, so what the laws ask again and again is worked out once. */
  finish(): void {
    this.#known = new Map();
  }

  /** An answer that is kept once the contract is whole, and must therefore not be changed. */
  once<T>(about: object, question: string, answer: () => T): T {
    const answers = this.#known && (this.#known.get(about) ?? this.#known.set(about, new Map()).get(about));
    if (answers && !answers.has(question)) answers.set(question, answer());
    return answers ? (answers.get(question) as T) : answer();
  }

  op(call: Call): Operation {
    return this.operations.get(operationOf(call)) as Operation;
  }

  parameter(call: Call, label: string | undefined): Parameter | undefined {
    return parameterOf(this.op(call), label);
  }

  /** Says what a call is for. It is part of the contract only once it is kept. */
  place(call: Call, resource: Resource, role: Role): Call {
    this.#places.set(call, { resource, role });
    return call;
  }

  keep(call: Call, resource: Resource, role: Role): void {
    resource[role].push(this.place(call, resource, role));
    if (!['assumed', 'broken'].includes(this.standings.get(operationOf(call))?.kind ?? ''))
      this.standings.set(operationOf(call), { kind: 'works' });
  }

  /** Keeps a call that has not been tried. */
  assume(call: Call, resource?: Resource, role?: Role): void {
    this.standings.set(operationOf(call), { kind: 'assumed' });
    if (resource && role) this.keep(call, resource, role);
    else this.calls.push(call);
  }

  noteDrawn(resource: Resource, field: string, as: 'stock' | 'room'): void {
    const fields = this.drawn.get(resource) ?? new Map<string, 'stock' | 'room'>();
    if (fields.get(field) !== 'stock') this.drawn.set(resource, fields.set(field, as));
  }

  get resourceCalls(): Call[] {
    return [...this.resources.values()].flatMap(callsOf);
  }

  get allCalls(): Call[] {
    return [...this.resourceCalls, ...this.calls];
  }

  /** The calls that belong to no resource. */
  get looseCalls(): Call[] {
    return this.calls.filter((call) => !this.placeOf(call));
  }

  restoresOf(resource: Resource): Call[] {
    return this.calls.filter((call) => call.undoes && this.placeOf(call)?.resource === resource);
  }

  /** The resource of a call that is known to have one. */
  resourceOf(call: Call): Resource {
    return this.placeOf(call)?.resource as Resource;
  }

  placeOf(call: Call): { resource: Resource; role: Role } | undefined {
    return this.#places.get(call);
  }

  /** The call of that name: one of `near` or of its children first. */
  named(name: string, near?: Resource): Call | undefined {
    const find = (calls: readonly Call[]) => calls.find((call) => nameOf(call) === name);
    return (near && find(callsOf(near))) ?? find(this.calls) ?? find(this.resourceCalls);
  }

  works(call: Call): boolean {
    return this.standings.get(operationOf(call))?.kind === 'works';
  }

  isBroken(call: Call): boolean {
    return this.standings.get(operationOf(call))?.kind === 'broken';
  }

  unbroken(calls: readonly Call[]): Call[] {
    return calls.filter((call) => !this.isBroken(call));
  }

  /** The resources whose keys a call takes besides its own record's, by parameter. */
  parentsOf(call: Call): readonly [label: string, resource: Resource][] {
    return this.once(call, 'parents', () =>
      Object.entries(call.with ?? {}).flatMap(([label, value]) =>
        placeholdersIn(value).flatMap((name): [string, Resource][] => {
          const resource = this.resources.get(name);
          return resource ? [[label, resource]] : [];
        }),
      ),
    );
  }

  /** The parent on which a create's `after` works. */
  preparedParentOf(create: Call): Resource | undefined {
    const isOn = (parent: Resource) => (name: string) => {
      const call = this.named(name, parent);
      return (
        call && (this.placeOf(call)?.resource === parent || this.parentsOf(call).some(([, own]) => own === parent))
      );
    };
    return create.after && this.parentsOf(create).find(([, parent]) => create.after?.some(isOn(parent)))?.[1];
  }

  childrenOf(parent: Resource): readonly Resource[] {
    return this.once(parent, 'children', () => {
      const isUnder = ({ create: [call] }: Resource) =>
        call && this.parentsOf(call).some(([, each]) => each === parent);
      return [...this.resources.values()].filter((resource) => resource !== parent && isUnder(resource));
    });
  }

  /** A call's parameters that are fields, by field. */
  settersOf(call: Call): ReadonlyMap<string, Parameter> {
    const { sets = [] } = call;
    const setters =
      this.#setters.get(sets) ??
      new Map(
        sets.map(readSetter).flatMap(({ parameter: label, field }) => {
          const parameter = this.parameter(call, label);
          return parameter ? [[field, parameter] as const] : [];
        }),
      );
    this.#setters.set(sets, setters);
    return setters;
  }

  fieldsOf(resource: Resource): ReadonlyMap<string, Parameter> {
    return this.once(resource, 'fields', () => {
      const calls = [...resource.update, ...resource.create.toReversed()];
      return new Map(calls.flatMap((call) => [...this.settersOf(call)]));
    });
  }

  /** The calls that show a record, those that take its key first. */
  viewsOf({ read, list }: Resource): Call[] {
    return this.unbroken([...read.filter(({ shows }) => shows), ...list]);
  }

  /** The first view that takes neither a record's key nor a query. */
  plainListOf(resource: Resource): Call | undefined {
    return this.viewsOf(resource).find(({ key, query }) => !key && !query);
  }

  /** The view in which one record can be told from all else, if there is one. */
  closeUpOf(resource: Resource): Call | undefined {
    return this.once(resource, 'close-up', () => {
      const views = this.viewsOf(resource).filter(
        ({ key, at, query, promises }) => key !== undefined || (at && !query && promises?.lists_all !== false),
      );
      const isNested = ({ at }: Call) => at?.startsWith('response..') === true;
      return best(views, (view) => 1 + (view.shows?.length ?? 0) + (view.key ? 100 : 0) - Number(isNested(view)) / 2);
    });
  }

  /** What has no key of its own and no delete is a piece of its parent, such as appended text. */
  isPiece({ create: [call], delete: deletes, read }: Resource): boolean {
    if (call?.marker === undefined || read.length + deletes.length > 0) return false;
    const namesParent = (value: Json) =>
      this.resources.has(/^\$(\w+)$/.exec(asText([value].flat()[0] ?? ''))?.[1] ?? '');
    return call.id === parameterSource(call.marker) && Object.values(call.with ?? {}).some(namesParent);
  }

  /** Whether the items of a create's list make one record together, and not one each. */
  hasParts(create: Call): boolean {
    const place = this.placeOf(create);
    const view = place && this.closeUpOf(place.resource);
    return placesIn(view).some(({ where }) => where.includes('[0]'));
  }

  /** The deletes and the cancelling actions that a new record takes. */
  endsOf({ delete: deletes, actions }: Resource): Call[] {
    const cancels = actions.filter((call) => soundsLikeCancelling(this.op(call)));
    return this.unbroken([...deletes, ...cancels]).filter(({ name, after }) => !name && !after?.length);
  }

  /** Whether an action comes straight after a call, and is named for cancelling. */
  cancels(action: Call, call: Call): boolean {
    return action.after?.at(-1) === nameOf(call) && soundsLikeCancelling(this.op(action));
  }

  isRemovable(resource: Resource): boolean {
    return resource.delete.length > 0 && !this.lasting.has(resource);
  }

  /** Whether making such records leaves nothing behind that matters, so that each scenario can have its own. */
  isCheap(resource: Resource, seen: readonly Resource[] = []): boolean {
    if (this.permissions.disposable) return true;
    if (this.lasting.has(resource) || seen.includes(resource)) return false;
    return resource.delete.length > 0 || this.goesWithParent(resource, seen);
  }

  /** Whether such records need a parent that can be removed. */
  goesWithParent(resource: Resource, seen: readonly Resource[] = []): boolean {
    const [create] = resource.create;
    const parents = create ? this.parentsOf(create).filter(([label]) => this.parameter(create, label)?.needed) : [];
    return parents.some(([, parent]) => this.isCheap(parent, [...seen, resource]));
  }
}

export const parameterSource = (label: string) =>
  `parameters${label.startsWith('[') ? '' : '.'}${escapeTemplate(label).replaceAll('[*]', '[0]')}`;

/** The parameter in which a create names its record. */
export function chosenBy({ id = '' }: Call): string | undefined {
  return /^parameters\.?(.*?)(?: as .*)?$/
    .exec(id)?.[1]
    ?.replaceAll('[0]', '[*]')
    .replaceAll('$${', '${')
    .replace(/\[\*\]$/, '');
}

/** `NOTE`, `PULL_REQUEST`. */
export const constantOf = ({ name }: Resource) => name.toUpperCase();

/** The list that remembers a resource's records for cleanup, such as `NOTES`. */
export const listOf = (resource: Resource) =>
  `${constantOf(resource)
    .replace(/(?<=[^AEIOU])Y$/, 'IE')
    .replace(/(S|X|CH|SH)$/, '$1E')}S`;

/** A text that takes a key of ours without complaint may be any text. */
export const looksLikeKey = ({ sense, label }: Parameter, owner: Resource): boolean =>
  sense !== 'label' || chosenBy(createOf(owner)) === label;
