import type { Json } from '../../core/json.js';
import { objectionTo } from '../../run/guard/rules.js';
import { callBinding } from './bindings.js';
import { type CallOptions, compose, type Supplier, type Use } from './compose.js';
import { type Call, constantName, type Draft, type Thing } from './drafts.js';
import { type Feed, type Knowledge, keyOf } from './knowledge.js';
import {
  converted,
  deleterContext,
  handleKey,
  keySource,
  ledgerEntries,
  listName,
  needsConversion,
  parameterSource,
} from './ledger.js';
import { isFreeReader } from './model/permissions.js';
import type { Operation, Resource, Slot } from './model/types.js';
import { plural } from './model/vocabulary.js';
import { creationOrder } from './order.js';
import { isMarked } from './values.js';

/** What a test says, besides its call. */
export type TestFields = Partial<Omit<Draft, 'tool' | 'parameters'>>;

export const SUCCEEDS = 'Call succeeds';
export const EITHER = 'Call succeeds or returns error response';
/** How a server that does not flag its errors starts them. */
const NOT_A_REFUSAL = String.raw`Output does not match /^\W*(Error|Failed)\b/`;

export const a = (noun: string) => `${/^[aeio]|^u(?!s[ae]|ni)/.test(noun) ? 'an' : 'a'} ${noun}`;

/**
 * Writes tests in order, with the set-up that each needs. The plan is one script; exploring runs another, so a call
 * that worked there is the call that the plan makes.
 */
export class Script implements Supplier {
  readonly knowledge: Knowledge;
  /** Set-up that many tests share. */
  readonly seeds: Draft[] = [];
  /** Where the next tests go. */
  section: Draft[] = this.seeds;
  /** Every thing that the script makes. */
  readonly things: Thing[] = [];
  /** The operation that each test calls. */
  readonly operations = new WeakMap<Draft, Operation>();
  readonly #shared = new Map<string, Thing>();
  readonly #fed = new Map<Thing | undefined, Map<Feed, { value: string; draft: Draft }>>();
  readonly #only = new Map<Resource, Thing>();
  readonly #done = new Map<Operation, Draft>();
  readonly #counts = new Map<string, number>();
  readonly #firstNumber: number;
  readonly #making = new Set<string>();

  constructor(knowledge: Knowledge, firstNumber = 1) {
    this.knowledge = knowledge;
    this.#firstNumber = firstNumber;
  }

  nextSerial(): number {
    return this.#count('');
  }

  /** Adds a test that makes one call. By default it is set-up, and must succeed. */
  test(op: Operation, options: CallOptions = {}, fields: TestFields = {}): { draft: Draft; call: Call } {
    const call = compose(op, options, this);
    const subject = options.on ?? [...call.things.values()][0];
    const priors = [...this.#sessionSteps(op), ...this.knowledge.recipeFor(op).before].flatMap(
      (prior) => this.#once(prior, subject, call) ?? [],
    );
    const { needs = [], pass_criteria = [SUCCEEDS], ...rest } = fields;
    const guard = this.knowledge.refusesInProse && pass_criteria[0] === SUCCEEDS ? [NOT_A_REFUSAL] : [];
    const draft: Draft = {
      name: `Set-up: ${op.label}`,
      tool: op.tool.name,
      parameters: call.parameters,
      pass_criteria: [...pass_criteria, ...guard],
      ...ledgerEntries(call, this.knowledge),
      ...(this.knowledge.isGuessed && pass_criteria[0] === SUCCEEDS && { guessed: true }),
      ...rest,
      needs: [...call.needs, ...priors, ...needs],
    };
    if (this.#isWithheld(call)) draft.withheld = true;
    this.operations.set(draft, op);
    this.section.push(draft);
    return { draft, call };
  }

  /** Adds a test that makes a thing, and stores its id. */
  make(op: Operation, options: CallOptions = {}, fields: TestFields = {}): Thing {
    const resource = op.resource as Resource;
    const { draft, call } = this.test(op, options, {
      name: `Set-up: ${op.label} makes ${a(resource.name)}`,
      ...fields,
    });
    const name = constantName(resource.name);
    const thing: Thing = { resource, variable: `${name}_${this.#count(name)}`, call, madeBy: draft, done: new Map() };
    this.wire(thing);
    this.things.push(thing);
    return thing;
  }

  /** Has a thing's test store its id and remember it for cleanup, as far as we know how. */
  wire({ call, madeBy, variable, resource }: Thing): void {
    const [id, key] = [this.knowledge.ids.get(call.op), keyOf(call.op)];
    const convert = id && this.knowledge.takersOf(resource).some((slot) => needsConversion(slot, id));
    if (id) madeBy.store = { [variable]: id.source, ...(convert && { [`${variable}_ARG`]: converted(id) }) };
    else if (key) madeBy.store = { [variable]: keySource(key, this.knowledge) };
    Object.assign(madeBy, ledgerEntries(call, this.knowledge));
  }

  /** A new thing of a kind that we know how to make. */
  fresh(resource: Resource, options: CallOptions = {}, fields: TestFields = {}): Thing {
    const make = () => this.make(this.knowledge.makerOf(resource) as Operation, { full: true, ...options }, fields);
    if (!this.knowledge.stuck.has(resource)) return make();
    const only = this.#only.get(resource) ?? this.#inSeeds(make);
    this.#only.set(resource, only);
    return only;
  }

  thingFor(resource: Resource, use: Use, index: number, under?: Thing): Thing {
    if (under && use !== 'seed') return this.fresh(resource, { on: under, full: false });
    if (use === 'new' || use === 'apart') {
      // Parents of its own are not worth it when they could never be deleted.
      const lasting = this.knowledge
        .makerOf(resource)
        ?.slots.some(({ ref }) => ref && !ref.place && !this.knowledge.deleterOf(ref));
      return this.fresh(resource, { apart: use === 'apart' && !lasting, full: false });
    }
    const key = `${use} ${index} ${resource.name}`;
    const known = this.#shared.get(key);
    if (known) return known;
    this.#making.add(key);
    const beside =
      use === 'seed' && index > 0 && this.sharesParents(resource) ? this.thingFor(resource, use, 0) : undefined;
    const name = use === 'seed' ? `Seed ${a(resource.name)}` : `Seed ${a(resource.name)} for other things to belong to`;
    const thing = this.#inSeeds(() => this.fresh(resource, { full: use === 'seed', beside }, { name }));
    this.#making.delete(key);
    this.#shared.set(key, thing);
    return thing;
  }

  /** Whether two things of this kind can have the same parents. Two links between one pair would be the same link. */
  sharesParents(resource: Resource): boolean {
    const maker = this.knowledge.makerOf(resource);
    return (
      maker !== undefined &&
      !this.knowledge.demanding.has(resource) &&
      (maker.slots.some((slot) => slot.required && !slot.ref) ||
        maker.slots.every((slot) => !slot.required) ||
        keyOf(maker) !== undefined)
    );
  }

  fed(feed: Feed, on: Thing | undefined): { value: string; draft: Draft } {
    const subject = feed.op.slots.some((slot) => slot.ref && slot.ref === on?.resource) ? on : undefined;
    const known = this.#fed.get(subject) ?? new Map<Feed, { value: string; draft: Draft }>();
    this.#fed.set(subject, known);
    const stem = constantName(feed.name);
    const look = () => {
      const name = `${stem}_${this.#count(stem)}`;
      const { draft } = this.test(
        feed.op,
        { on: subject },
        { name: `Set-up: ${feed.op.label} gives ${a(feed.name)}`, store: { [name]: feed.source } },
      );
      return { value: `\${${name}}`, draft };
    };
    const entry = known.get(feed) ?? (subject ? look() : this.#inSeeds(look));
    known.set(feed, entry);
    return entry;
  }

  /** Files go into one folder of ours when the server can make one, so that at worst one thing is left. */
  folderFor(resource: Resource | undefined): { path: string; thing?: Thing; draft?: Draft } {
    const { root } = this.knowledge;
    const folders = creationOrder(this.knowledge).find(
      (each) => each.place === 'directory' && this.knowledge.makerOf(each),
    );
    if (resource && folders && !('exactly' in root) && !this.#making.has(`folder 0 ${folders.name}`)) {
      const thing = this.thingFor(folders, 'folder', 0);
      return { path: `\${${thing.variable}}`, thing, draft: thing.madeBy };
    }
    if ('feed' in root) {
      const { value, draft } = this.fed(root.feed, undefined);
      return { path: value, draft };
    }
    return { path: 'under' in root ? root.under : String(root.exactly) };
  }

  /** The tests that delete whatever is left of a resource's things. */
  cleanup(resource: Resource): Draft[] {
    const deleter = this.knowledge.deleterOf(resource);
    if (!deleter) return [];
    const context = deleterContext(deleter, this.knowledge);
    const fromItem = (slot: Slot): [Slot, Json][] => {
      const kept = context.find(({ name }) => name === slot.name) ?? context.find(({ ref }) => ref === slot.ref);
      const key = slot.ref === resource && !context.includes(slot) ? 'id' : slot.ref && kept && handleKey(kept);
      return key && (slot.required || slot === deleter.target || kept)
        ? [[slot, slot.list ? [`\${ITEM.${key}}`] : `\${ITEM.${key}}`]]
        : [];
    };
    const steps = [...this.knowledge.recipeFor(deleter).before.filter((op) => op.target?.ref === resource), deleter];
    return steps.map((op) => ({
      name: op === deleter ? `Delete the ${plural(resource.name)} that this run made` : `Prepare them with ${op.label}`,
      tool: op.tool.name,
      for_each: listName(resource),
      parameters: compose(op, { values: op.slots.flatMap(fromItem) }, this).parameters,
      // A refusal here is no bug: the delete has tests of its own, and what stays is reported as left behind.
      pass_criteria: [EITHER],
      ...(op === deleter && { deletes: { [listName(resource)]: this.#handleOf(deleter, context) } }),
      needs: [],
    }));
  }

  /** Makes this the one thing of its kind that tests get, for as long as such things cannot be deleted. */
  useAsOnly(thing: Thing): void {
    this.#only.set(thing.resource, thing);
  }

  /** Makes this the folder that files go into. */
  useAsFolder(thing: Thing): void {
    this.#shared.set(`folder 0 ${thing.resource.name}`, thing);
  }

  /** Drops what is shared, after a restart has wiped the server's memory. */
  forget(): void {
    for (const memory of [this.#shared, this.#fed, this.#done, this.#only]) memory.clear();
  }

  /** What the guard's rules make of a call before its variables have values. */
  #isWithheld({ op, parameters }: Call): boolean {
    const { knowledge } = this;
    const { permissions } = knowledge;
    if (permissions.disposable || isFreeReader(op, permissions)) return false;
    const objection = objectionTo({ tool: op.tool, parameters }, callBinding(op, knowledge), {
      permissions,
      isMarked: (text) => isMarked(text) || isThing(text),
      isOurs: (_, value) => isThing(value),
      isField: (_, name) => knowledge.isField(op.resource, name),
    });
    return objection !== undefined;
  }

  #handleOf(deleter: Operation, context: Slot[]): Record<string, string> {
    const fields = context.map((slot) => [handleKey(slot), parameterSource(slot)]);
    return { id: parameterSource(deleter.target as Slot), ...Object.fromEntries(fields) };
  }

  #sessionSteps(op: Operation): Operation[] {
    return op.role === 'setup' ? [] : this.knowledge.sessionSteps.filter((other) => this.knowledge.works(other));
  }

  #once(prior: Operation, subject: Thing | undefined, call: Call): Draft | undefined {
    const concerns = (thing: Thing) => prior.slots.some((slot) => slot.ref === thing.resource);
    const things = [...(subject ? [subject] : []), ...call.things.values()];
    const on = things.find((thing) => thing.resource === prior.target?.ref) ?? things.find(concerns);
    // A call that names no real thing, on purpose, has nothing to prepare.
    if (prior.target && on?.resource !== prior.target.ref) return undefined;
    const done = on?.done ?? this.#done;
    const step = () => this.test(prior, { on }).draft;
    const shared = !on || [...this.#shared.values()].includes(on);
    const draft = done.get(prior) ?? (shared ? this.#inSeeds(step) : step());
    done.set(prior, draft);
    return draft;
  }

  #inSeeds<T>(write: () => T): T {
    const { section } = this;
    this.section = this.seeds;
    try {
      return write();
    } finally {
      this.section = section;
    }
  }

  #count(name: string): number {
    const next = (this.#counts.get(name) ?? this.#firstNumber - 1) + 1;
    this.#counts.set(name, next);
    return next;
  }
}

const isThing = (value: Json) => typeof value === 'string' && /^\$\{\w+_\d+\w*\}/.test(value);
