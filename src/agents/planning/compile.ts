import type { Operation } from '../../contract/operations.js';
import { type Call, callsOf, createOf, nameOf, operationOf, type Resource, ROLES } from '../../contract/types.js';
import { digest } from '../../core/digest.js';
import { asText } from '../../core/json-text.js';
import { groupBy, uniqueBy } from '../../core/lists.js';
import { oneLine, words } from '../../core/text.js';
import { includesMode } from '../../plan/select.js';
import type { ExecutionMode } from '../../plan/types.js';
import { objectionTo } from '../../run/guard/rules.js';
import { callBinding, fieldNames } from './bindings.js';
import type { AddScenario, Law } from './laws/law.js';
import { chosenBy, listOf, type Model } from './model.js';
import { isFree } from './permissions.js';
import type { Commons } from './scripts/how.js';
import { Script } from './scripts/script.js';
import type { Sketch } from './scripts/sketch.js';

/** Tests that make one phase, or several if they are many. */
export interface Section {
  name: string;
  purpose: string;
  sketches: Sketch[];
}

/** The run makes at most this many records of a kind that cannot be removed. Planning has made the rest of the five. */
const MOST_STUCK = 3;

const PURPOSES = {
  Workflows: 'Records move as they should, and their numbers add up after each change.',
  'Other Tools': 'These tools answer a valid call.',
  'E2E Chains': 'Records hold what was last written to them, whatever came between.',
  'Bad Input': 'Tools refuse what they should, and stay up.',
  'Last Calls': 'The calls that may break the server, or change anything in it.',
  'At Once': 'Writes that are sent together all last. A store that loses them may break, so these come last.',
};

/** Turns a contract into scenarios, by each law in turn. It calls nothing. */
export class Compiler {
  readonly #model: Model;
  readonly #mode: ExecutionMode;
  readonly #commons: Omit<Commons, 'seeds'> & { seeds: Script };
  readonly #sections = new Map<string, Section>();
  readonly #edition: string;
  readonly #salts = new Set<string>();
  readonly #names = new Set<string>();
  readonly #kept: Sketch[] = [];
  /** How many records the scenarios make of each kind that is rationed. */
  readonly #made = new Map<Resource, number>();

  /** `edition` tells the values of an update, or of a rehearsal, from those of the plan. */
  constructor(model: Model, mode: ExecutionMode, seed: number, edition = '') {
    this.#model = model;
    this.#mode = mode;
    this.#edition = edition;
    const commons: Commons = { model, seed, shared: new Map() };
    this.#commons = Object.assign(commons, {
      seeds: new Script(commons, this.#salt(`seeds ${edition}`), `SEED${edition}_`),
    });
  }

  compile(laws: readonly Law[]): this {
    const model = this.#model;
    // The few records of a kind that cannot be deleted go first to the tests which show that.
    const resources = [...model.resources.values()].sort(
      (a, b) => Number(model.stuck.has(b)) - Number(model.stuck.has(a)),
    );
    const calls = [...resources.flatMap(callsOf), ...model.looseCalls].toSorted(
      (a, b) => Number(b.key !== undefined) - Number(a.key !== undefined),
    );
    const distinct = uniqueBy(
      calls.filter(({ name }) => !name),
      operationOf,
    );
    const byResource = groupBy(distinct, (call) => model.placeOf(call)?.resource);
    const rationed = laws
      .filter(({ essential }) => essential)
      .toSorted((a, b) => Number(b.essential === 'first') - Number(a.essential === 'first'));
    for (const resource of [...resources, undefined]) {
      const own = (byResource.get(resource) ?? []).toSorted(
        (a, b) =>
          Number(model.op(a).guess === 'wipe') - Number(model.op(b).guess === 'wipe') ||
          ROLES.indexOf(model.placeOf(a)?.role ?? 'create') - ROLES.indexOf(model.placeOf(b)?.role ?? 'create'),
      );
      for (const law of resource && this.#isRationed(resource) ? rationed : laws) {
        for (const call of law.triesBroken ? own : model.unbroken(own))
          law.ofCall?.(call, this.#adder(law, `${nameOf(call)} `, resource, call), model);
        if (resource?.create[0]) law.ofResource?.(resource, this.#adder(law, `${resource.name}: `, resource), model);
      }
    }
    return this;
  }

  #adder(law: Law, prefix: string, resource: Resource | undefined, call?: Call): AddScenario {
    return (name, write, mode = 'standard') =>
      this.#add(this.#sectionFor(law, resource, call), prefix + name, mode, write);
  }

  /** Adds a scenario, less what the guard would not send. */
  #add(section: Section, name: string, mode: ExecutionMode, write: (script: Script) => void): void {
    if (!includesMode(this.#mode, { execution_mode: mode })) return;
    let scenario = oneLine(name, 120);
    for (let n = 2; this.#names.has(scenario); n++) scenario = `${oneLine(name, 120)} (${n})`;
    const script = new Script(this.#commons, this.#salt(scenario + this.#edition));
    write(script);
    const sendable = this.#sendable(script.sketches);
    // Set-up is of no use without the test that it was for.
    const isCheck = (sketch: Sketch) =>
      sketch.law !== undefined || sketch === script.sketches.at(-1) || sketch.requirement !== undefined;
    const sketches = sendable.slice(0, sendable.findLastIndex(isCheck) + 1);
    if (!this.#isWithinRation(sketches)) return;
    for (const sketch of sketches) Object.assign(sketch, { scenario, execution_mode: mode });
    for (const sketch of sketches.slice(0, -1).filter((each) => this.#mayBeDeclined(each))) sketch.set_up = true;
    this.#names.add(scenario);
    this.#kept.push(...script.kept);
    section.sketches.push(...sketches);
  }

  /** The shared records that some test needs, and then a section for each resource and each late phase. `thin` may take tests out first. */
  sections(others: readonly Section[], thin: (sections: Section[]) => void): Section[] {
    const late = (Object.keys(PURPOSES) as (keyof typeof PURPOSES)[]).flatMap((name) => this.#sections.get(name) ?? []);
    const early = [...this.#sections.values()].filter((section) => !late.includes(section));
    const last = late.filter(({ name }) => name !== 'Workflows' && name !== 'Other Tools' && name !== 'E2E Chains');
    const all = [...early, ...late.filter((section) => !last.includes(section)), ...others, ...last];
    // A reset would wipe the records that later phases share.
    if (this.#model.reset) all.sort((a, b) => Number(a.name === 'E2E Chains') - Number(b.name === 'E2E Chains'));
    thin(all);
    const modes = new Map(this.#kept.map((sketch): [Sketch, ExecutionMode] => [sketch, 'quick']));
    const { seeds } = this.#commons;
    for (const sketch of [...all.flatMap(({ sketches }) => sketches), ...seeds.sketches.toReversed()]) {
      const mode = modes.get(sketch) ?? sketch.execution_mode;
      const isLower = (other: Sketch) =>
        !modes.has(other) || includesMode(modes.get(other) ?? 'full', { execution_mode: mode });
      for (const needed of linksOf(sketch)) if (mode && !needed.scenario && isLower(needed)) modes.set(needed, mode);
    }
    const shared = seeds.sketches
      .filter((sketch) => modes.has(sketch))
      .map((sketch) => Object.assign(sketch, { execution_mode: modes.get(sketch) }));
    for (const sketch of shared) if (this.#mayBeDeclined(sketch) && !this.#kept.includes(sketch)) sketch.set_up = true;
    return [
      {
        name: 'Seed Data',
        purpose: 'Makes the records that later phases share, since they cannot be removed.',
        sketches: shared,
      },
      ...all,
    ];
  }

  #sectionFor({ phase, spoils }: Law, resource: Resource | undefined, call?: Call): Section {
    const op = call && this.#model.op(call);
    const isLast =
      call &&
      (this.#model.isBroken(call) ||
        (spoils && this.#model.placeOf(call)?.role === 'create') ||
        (!resource && op?.sounds !== 'reads' && !isFree(op as Operation, this.#model.permissions)));
    const late = isLast ? 'Last Calls' : (phase ?? (resource ? undefined : 'Other Tools'));
    const name = late ?? categoryOf(resource as Resource);
    const purpose = late
      ? PURPOSES[late]
      : `Each ${resource?.name} holds what is written to it, and is found where it should be.`;
    return this.#sections.get(name) ?? (this.#sections.set(name, { name, purpose, sketches: [] }).get(name) as Section);
  }

  /** A scenario's texts stay the same when others are added. */
  #salt(name: string): string {
    let number = Number.parseInt(digest(name).slice(0, 8), 16);
    const saltOf = () => (number % 36 ** 3).toString(36).padStart(3, '0');
    while (this.#salts.has(saltOf()) && this.#salts.size < 36 ** 3) number++;
    this.#salts.add(saltOf());
    return saltOf();
  }

  /** Where records have parents, children or states, a rule of the business may stand in the way of a valid write. */
  #mayBeDeclined({ call, law, because, mode, requirement }: Sketch): boolean {
    const model = this.#model;
    const { resource, role } = (call && model.placeOf(call)) ?? {};
    if (!resource || law || because || requirement || mode !== 'happy_path' || role === 'read' || role === 'list')
      return false;
    const [create] = resource.create;
    const isTied =
      create && (model.parentsOf(create).length > 0 || (chosenBy(create) ?? create.marker) !== create.marker);
    return isTied || resource.actions.length > 0 || model.childrenOf(resource).length > 0;
  }

  #isObjectedTo({ call, parameters }: Sketch): boolean {
    const model = this.#model;
    if (!call || call === model.reset) return false;
    const resource = model.placeOf(call)?.resource;
    const binding = model.once(call, 'binding', () => callBinding(model, call));
    const fields = resource ? model.once(resource, 'choices', () => fieldNames(model, resource)) : [];
    const objection = objectionTo({ tool: model.op(call).tool, parameters }, binding, {
      permissions: model.permissions,
      isMarked: (text) => text.includes('${RUN_ID}'),
      isOurs: (_, value) => asText(value).startsWith('${'),
      isField: (_, name) => fields.includes(name),
    });
    return Boolean(objection);
  }

  #sendable(sketches: readonly Sketch[]): Sketch[] {
    const withheld = new Set<Sketch>();
    for (const sketch of sketches)
      if (this.#isObjectedTo(sketch) || linksOf(sketch).some((other) => withheld.has(other))) withheld.add(sketch);
    return sketches.filter((sketch) => !withheld.has(sketch));
  }

  /** What cannot be read back cannot be proved to be ours, and so cannot be removed either. */
  #isRationed(resource: Resource): boolean {
    const model = this.#model;
    const isUnread =
      model.viewsOf(resource).length === 0 &&
      !model.isPiece(resource) &&
      !resource.create[0]?.amounts &&
      !model.permissions.disposable &&
      model.works(createOf(resource));
    return model.stuck.has(resource) || isUnread;
  }

  #isWithinRation(sketches: readonly Sketch[]): boolean {
    const places = sketches.flatMap(({ call }) => (call && this.#model.placeOf(call)) ?? []);
    const made = groupBy(
      places.filter(({ resource, role }) => role === 'create' && this.#isRationed(resource)),
      ({ resource }) => resource,
    );
    // One is kept for the record that scenarios share. Planning has left none of those that go with their parent.
    const most = (resource: Resource) => MOST_STUCK + Number(this.#model.goesWithParent(resource));
    if ([...made].some(([resource, own]) => (this.#made.get(resource) ?? 1) + own.length > most(resource)))
      return false;
    for (const [resource, own] of made) this.#made.set(resource, (this.#made.get(resource) ?? 1) + own.length);
    return true;
  }
}

const linksOf = ({ needs, checks, if_accepted, if_refused }: Sketch) =>
  [...needs, checks, if_accepted, if_refused].filter((other) => other !== undefined);

export const categoryOf = (resource: Resource) =>
  words(listOf(resource).toLowerCase())
    .map((word) => word[0]?.toUpperCase() + word.slice(1))
    .join(' ');
