import { isGivenFile, type Lead, Leads, mayBeKey } from '../../../contract/draft/leads.js';
import { soundsOpposite } from '../../../contract/draft/names.js';
import { about, hasSameForm } from '../../../contract/draft/parameters.js';
import { lastName } from '../../../contract/notation.js';
import { isRequiredKey, type Operation, type Parameter } from '../../../contract/operations.js';
import { type Call, createOf, type Resource, type Role, unlessEmpty } from '../../../contract/types.js';
import { compact, field } from '../../../core/json.js';
import { words } from '../../../core/text.js';
import { chosenBy, type Model } from '../model.js';
import { isFree } from '../permissions.js';

/** A call that the user's contract has, with what it is for. */
export interface Stated {
  call: Call;
  resource?: string;
  role?: Role;
}

/** The part of a study that bears on keys. */
interface Known {
  model: Model;
  open: Operation[];
  made: ReadonlyMap<Operation, Resource | undefined>;
  orphans: ReadonlySet<Operation>;
  statedOf(op: Operation): Stated | undefined;
  statedCreators(resource: string | undefined): Operation[];
}

/** A parameter that may take the key of a record. Words or calls support a strong one. */
export interface Taker {
  op: Operation;
  parameter: Parameter;
  strong: boolean;
}

/** Whose key each parameter takes: as the user says, as calls have shown, or else as words suggest. */
export class KeyOwners {
  leads: Leads;
  /** The resources whose key a parameter of this name has been seen to take. */
  readonly names = new Map<string, Set<Resource>>();
  /** What each create's reply has called its key. */
  readonly called = new Map<Resource, string>();
  readonly #study: Known;
  readonly #model: Model;
  /** The parameters whose resource calls have shown, whatever words suggest. */
  readonly #shown = new Map<Parameter, Resource>();
  readonly #takers = new Map<Operation, Taker[]>();

  constructor(study: Known) {
    this.#study = study;
    this.#model = study.model;
    this.leads = new Leads([...study.model.operations.values()]);
    this.#findTakers();
  }

  #findTakers(): void {
    for (const op of this.#study.open)
      for (const parameter of keyShaped(op).filter((each) => mayBeSubject(op, each) && !this.#shown.has(each)))
        for (const { creator, strong } of this.#leadsOf(op, parameter))
          (this.#takers.get(creator) ?? this.#takers.set(creator, []).get(creator))?.push({ op, parameter, strong });
  }

  /** A key of a create has to be there already, as that of `owner` if it is known. It says whether any guess was built on that key, and makes those again. */
  noteNeeded(op: Operation, key: Parameter, owner?: Resource): boolean {
    const alike = this.strongTakersOf(op).filter(({ parameter }) => parameter.name === key.name);
    if (owner && alike.length === 0) return false;
    key.refers = true;

    this.leads = new Leads([...this.#model.operations.values()]);
    const isShown = ({ parameter }: Taker) => this.#shown.has(parameter);
    for (const [creator, takers] of this.#takers) this.#takers.set(creator, takers.filter(isShown));
    this.#findTakers();
    // A reader with that parameter takes what the create takes, and so does a write that nothing else tied to it.
    for (const taker of alike)
      if (
        owner &&
        (isFree(taker.op, this.#model.permissions) || this.leads.strongly(taker.op, taker.parameter).length === 0)
      )
        this.settle(taker.op, taker.parameter, owner);
    return true;
  }

  /** The user's word comes before any guess. */
  #leadsOf(op: Operation, parameter: Parameter): Lead[] {
    const { call, resource, role } = this.#study.statedOf(op) ?? {};
    const isKey =
      role && role !== 'create' && role !== 'list' && (call?.key ?? keyShaped(op)[0]?.label) === parameter.label;
    const told = isKey ? this.#study.statedCreators(resource) : [];
    if (told.length > 0) return told.map((creator) => ({ creator, strong: true }));
    return field(call?.with, parameter.label) === undefined ? this.leads.of(op, parameter) : [];
  }

  /** The parameters that may take the key of what a creator makes, those that words support first. */
  takersOf(creator: Operation): Taker[] {
    return (this.#takers.get(creator) ?? []).toSorted((a, b) => Number(b.strong) - Number(a.strong));
  }

  strongTakersOf(creator: Operation): Taker[] {
    return (this.#takers.get(creator) ?? []).filter(({ strong }) => strong);
  }

  /** The resource whose key a parameter surely takes: words say so, or another parameter of its name has been seen to. */
  ownerOf(op: Operation, parameter: Parameter): Resource | undefined {
    const leads = this.#leadsOf(op, parameter);
    if (this.#shown.has(parameter)) return this.#shown.get(parameter);
    if (parameter.makers) return leads.map(({ creator }) => this.#study.made.get(creator)).find(Boolean);
    // A word of the domain that names one kind of record, such as a vehicle's "unit", names it wherever it stands.
    const isChosen = ({ create: [call] }: Resource) =>
      call && this.#model.op(call) !== op && lastName(chosenBy(call) ?? '') === parameter.name;
    const owner =
      parameter.sense || leads.length === 0 ? undefined : [...(this.names.get(parameter.name) ?? [])].find(isChosen);
    const isAlike = ({ create: [call] }: Resource) => {
      const key = call && this.#model.op(call) !== op && this.#model.parameter(call, chosenBy(call));
      return key && hasSameForm(key, parameter);
    };
    const alike =
      parameter.item.pattern && !leads.some(({ strong }) => strong)
        ? [...this.#model.resources.values()].find(isAlike)
        : undefined;
    if (owner ?? alike) return owner ?? alike;
    const strong = this.#likelyCreators(op, parameter);
    const isLikely = ({ read }: Resource) =>
      op.guess === undefined ||
      (this.leads.about(op).length === 0 && this.#model.resources.size === 1) ||
      read.some((call) => this.#model.op(call).noun === op.noun);
    const [only, other] =
      strong.length === 0 && leads.length > 0 ? [...(this.names.get(parameter.name) ?? [])].filter(isLikely) : [];
    const hasKey = op.parameters.some((each) => each !== parameter && isRequiredKey(each));
    // What a create itself takes from elsewhere, such as the vault that a note is in, is not its key.
    const isMade = (made: Resource | undefined) => {
      const call = made?.create[0];
      // Nor is one of its fields, once its key is known to be something else.
      const isField =
        call?.id &&
        (chosenBy(call) === undefined || (hasKey && lastName(chosenBy(call) ?? '') !== parameter.name)) &&
        this.#model.settersOf(call).has(parameter.name) &&
        (hasKey || (parameter.sense === undefined && call.marker !== parameter.name));
      if (isField || (call?.marker && chosenBy(call) === call.marker && parameter.kind === 'number')) return false;
      return (
        call &&
        (chosenBy(call) === parameter.label || field({ ...call.with, ...call.takes }, parameter.label) === undefined)
      );
    };
    return (
      strong
        .map((creator) => this.#study.made.get(creator))
        .find((made) => made && (made.create.length === 0 || isMade(made))) ?? (other ? undefined : only)
    );
  }

  /** One that words say nothing of no longer counts once a parameter of that name has taken another's key. */
  #likelyCreators(op: Operation, parameter: Parameter): Operation[] {
    const isLikely = (creator: Operation) =>
      creator.guess || this.#study.made.get(creator) || !this.names.has(parameter.name);
    return this.#leadsOf(op, parameter).flatMap(({ creator, strong }) => (strong && isLikely(creator) ? creator : []));
  }

  /** Whether an operation takes the key of something whose creator has yet to be tried. */
  waits(op: Operation, besides?: Operation): boolean {
    const optional = besides ? [] : op.parameters.filter((each) => !each.required && this.#isOptionalParent(op, each));
    return [...keyShaped(op), ...optional].some((parameter) => {
      if (this.#shown.has(parameter)) return false;
      const strong = this.#likelyCreators(op, parameter);
      const isSettled = (creator: Operation) => this.#study.made.get(creator) || creator === besides;
      return (
        !strong.some(isSettled) &&
        strong.some((creator) => !this.#study.made.has(creator) && this.#study.open.includes(creator))
      );
    });
  }

  /** Takes the creator to try next: the first that waits for no other, among those that words support if there are any. */
  takeNext(pending: Operation[]): Operation {
    const isKnown = pending[0]?.guess !== undefined;
    const ready = pending.findIndex((op) => (op.guess !== undefined) === isKnown && !this.waits(op));
    const isAwaited = (op: Operation) =>
      this.strongTakersOf(op).some((taker) => taker.op === pending[0]) && !this.waits(op);
    return pending.splice(Math.max(0, ready < 0 ? pending.findIndex(isAwaited) : ready), 1)[0] as Operation;
  }

  /** A first try at a call: what the user says of it, and the key of a record for each parameter that surely takes one. */
  callFor(op: Operation, key?: Parameter): Call {
    const { with: stated, takes, after } = this.#study.statedOf(op)?.call ?? {};
    const refs = op.parameters.flatMap((parameter) => {
      const isParent = () => (parameter.path.length > 1 ? parameter.needed : this.#isOptionalParent(op, parameter));
      const isSent = parameter !== key && (parameter.required || (key === undefined && isParent()));
      const resource = isSent && parameter.given === undefined ? this.ownerOf(op, parameter) : undefined;
      if (key && words(parameter.name)[0] === 'new' && resource === this.ownerOf(op, key)) return [];
      const isRepeat =
        key &&
        resource &&
        resource === this.ownerOf(op, key) &&
        op.guess === 'delete' &&
        !this.#study.open.some((other) => other !== op && soundsOpposite(op, other));
      return resource ? [[parameter.label, isRepeat ? '$key' : `$${resource.name}`]] : [];
    });
    const all = { ...Object.fromEntries(refs), ...stated };
    return compact({ tool: op.tool.name, action: op.action, key: key?.label, with: unlessEmpty(all), takes, after });
  }

  /** A record that may go under another, as a task under a project, is made there. */
  #isOptionalParent(op: Operation, parameter: Parameter): boolean {
    const [creator] = this.leads.strongly(op, parameter);
    return (
      op.guess === 'create' &&
      op.action === undefined &&
      !parameter.list &&
      creator?.guess === 'create' &&
      creator.noun !== op.noun &&
      !this.#study.orphans.has(op) &&
      (parameter.sense === 'key' || /exist/i.test(about(parameter)))
    );
  }

  /** From now on this parameter takes that resource's key. */
  settle(op: Operation, parameter: Parameter, resource: Resource): void {
    const creator = this.#model.op(createOf(resource));
    this.#shown.set(parameter, resource);
    const others = this.takersOf(creator).filter((each) => each.parameter !== parameter);
    this.#takers.set(creator, [...others, { op, parameter, strong: true }]);
  }

  noteName({ name }: Parameter, resource: Resource): void {
    this.names.set(name, (this.names.get(name) ?? new Set()).add(resource));
  }
}

/** An API's call is about the last record that its path names. With no such path, only a required key will do. */
function mayBeSubject({ parameters, tool }: Operation, parameter: Parameter): boolean {
  const steps = parameters.filter(({ place }) => place === 'path');
  if (steps.length > 0) return parameter === steps.findLast(({ makers }) => makers?.length);
  return !tool.http || (parameter.required && parameter.sense === 'key');
}

/** The parameters that could be an operation's key. In a tool with several actions, none is required. */
export function keyShaped({ parameters, action, guess }: Operation): Parameter[] {
  const required = parameters.filter(
    (parameter) => parameter.required && mayBeKey(parameter) && !isGivenFile(parameter),
  );
  const isKeyed =
    action !== undefined || (required.length === 0 && (guess === 'read' || guess === 'delete' || guess === 'update'));
  const optional =
    isKeyed && !['create', 'put', 'list', 'search'].includes(guess ?? '')
      ? parameters.filter((parameter) => !parameter.required && mayBeKey(parameter))
      : [];
  return [
    ...required,
    ...optional.filter(({ sense }) => sense === 'key'),
    ...optional.filter(({ sense }) => sense !== 'key').slice(0, required.length > 0 ? 0 : 1),
  ];
}
