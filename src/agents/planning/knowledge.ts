import type { Json } from '../../core/json.js';
import { mapStrings } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { escapeTemplate } from '../../core/template.js';
import { isChoice } from '../../run/guard/arguments.js';
import type { Permissions } from '../../run/guard/permissions.js';
import { isFreeReader, plainListOf, soundsDrastic } from './model/permissions.js';
import { MOVING } from './model/references.js';
import { isNeeded } from './model/targets.js';
import { isLooking, type Operation, type Resource, type Slot } from './model/types.js';
import { isControl } from './model/vocabulary.js';
import { isFreeText } from './values.js';
import type { View } from './views.js';
import { querySlot } from './views.js';

/** A value that another tool's reply supplies. */
export interface Feed {
  op: Operation;
  /** As in `store`. */
  source: string;
  /** For the variable's name. */
  name: string;
  /** The value is the key of a record that no tool changes, and that has nothing in it which a call could change. */
  catalogue?: boolean;
}

/** How to call an operation so that it works. */
export interface Recipe {
  /** Optional slots that must be given all the same. */
  set: ReadonlySet<Slot>;
  /** Values that a refusal or a description taught us. */
  pins: ReadonlyMap<Slot, Json>;
  feeds: ReadonlyMap<Slot, Feed>;
  /** What has to be done to the same thing first. */
  before: readonly Operation[];
}

/** Where the paths of our own files start. `exactly` is a path that the user gave, used as it is. */
export type Root = { under: string } | { feed: Feed } | { exactly: Json };

/** Where a new thing's id is in the reply. */
export interface IdSource {
  source: string;
  /** An id that was seen, which shows their type and form. */
  example: Json;
}

export type Standing =
  | { kind: 'works' }
  /** The call is right and the server fails it, so its test is written and will fail. */
  | { kind: 'broken' }
  /** `untried`: the budget ran out first, so it may well work. */
  | { kind: 'untested'; reason: string; fix?: string; untried?: boolean; withheld?: boolean };

/** What planning has learnt about a server, or assumes when it may not explore. */
export class Knowledge {
  /** The operations that may be called. */
  readonly operations: readonly Operation[];
  /** Those that prepare the session, and so come before all others. */
  readonly sessionSteps: readonly Operation[];
  readonly seed: number;
  readonly permissions: Permissions;
  readonly #plainRecipes = new Map<Operation, Recipe>();
  #about = new Map<Resource | undefined, Operation[]>();
  #takers = new Map<Resource | undefined, Slot[]>();
  readonly standings = new Map<Operation, Standing>();
  readonly recipes = new Map<Operation, Recipe>();
  /** Optional slots that work when they are added to the recipe. */
  readonly extras = new Map<Operation, Slot[]>();
  readonly ids = new Map<Operation, IdSource>();
  /** The ways to see a resource's things, the best first. */
  readonly views = new Map<Resource, View[]>();
  /** The resources whose keys the server keeps in one letter case. */
  readonly keyCases = new Map<Resource, 'upper' | 'lower'>();
  /** The resources whose things use their parent up, as a loan does a book, so that each needs its own. */
  readonly demanding = new Set<Resource>();
  /** The resources whose things cannot be deleted although a tool is for that. All tests share one such thing. */
  readonly stuck = new Set<Resource>();
  /** Whether this name shows in a thing as it reads back. Only exploring can tell. */
  isField: (resource: Resource | undefined, name: string) => boolean = () => false;
  /** Nothing was tried, so a refusal may as well be our mistake as the server's. */
  isGuessed = false;
  root: Root = { under: '' };
  /** The server reports failures as ordinary text, so a success has to be told from one by its words. */
  refusesInProse = false;

  constructor(operations: readonly Operation[], seed: number, permissions: Permissions) {
    this.permissions = permissions;
    this.operations = operations;
    this.seed = seed;
    this.sessionSteps = operations.filter((op) => op.role === 'setup');
    this.reindex();
  }

  /** Must follow a change to what an operation is about, or to what a slot refers to. */
  reindex(): void {
    this.#plainRecipes.clear();
    this.#about = groupBy(this.operations, (op) => op.resource);
    this.#takers = groupBy(
      this.operations.flatMap((op) => op.slots),
      (slot) => slot.ref,
    );
  }

  /** The slots that take a resource's ids. */
  takersOf(resource: Resource): Slot[] {
    return this.#takers.get(resource) ?? [];
  }

  /** Once a file or folder has been made, the root is settled. */
  get hasMadeFiles(): boolean {
    return this.operations.some((op) => keyOf(op)?.names?.place && this.works(op));
  }

  works(op: Operation | undefined): op is Operation {
    return op !== undefined && this.standings.get(op)?.kind === 'works';
  }

  recipeFor(op: Operation): Recipe {
    const known = this.recipes.get(op) ?? this.#plainRecipes.get(op);
    if (known) return known;
    const marked = this.#markedSlot(op);
    const needed = (slot: Slot) =>
      slot === op.target ||
      slot.given !== undefined ||
      isNeeded(slot) ||
      slot === marked ||
      (slot.names !== undefined && (op.role === 'create' || MOVING.test(op.verb)));
    const recipe = { set: new Set(op.slots.filter(needed)), pins: new Map(), feeds: new Map(), before: [] };
    this.#plainRecipes.set(op, recipe);
    return recipe;
  }

  /** An optional text that a call has all the same, since the guard wants the marker in it. */
  #markedSlot(op: Operation): Slot | undefined {
    if (isFreeReader(op, this.permissions) || op.target) return undefined;
    if (op.role === 'list') return plainListOf(op.resource, this.about(op.resource)) === op ? undefined : querySlot(op);
    const texts =
      op.role === 'create' ? op.slots.filter((slot) => !slot.ref && slot.given === undefined && isFreeText(slot)) : [];
    return texts.some((slot) => slot.required || slot.names) ? undefined : texts.find((slot) => !isControl(slot.words));
  }

  /** A boolean or an enum that may steer what a call does, since no thing shows it as a field. */
  isSwitch(slot: Slot, op: Operation): boolean {
    if (!isChoice(slot.shape) || slot.given !== undefined || isFreeReader(op, this.permissions)) return false;
    return (
      !this.isField(op.resource, slot.name) && !this.permissions.switches?.includes(`${op.tool.name}.${slot.name}`)
    );
  }

  /** The one value of a switch that a call must have: its default or the mildest, unless a refusal asked for another. */
  settingOf(slot: Slot, op: Operation): Json {
    const options = [slot.item.default ?? [], slot.item.enum ?? [false]].flat();
    const mildest = options.find((option) => !soundsDrastic(option)) ?? options[0] ?? false;
    return this.recipeFor(op).pins.get(slot) ?? mapStrings(slot.list ? [mildest] : mildest, escapeTemplate);
  }

  /** The operation that makes things of this kind whose id or key we then know. */
  makerOf(resource: Resource | undefined): Operation | undefined {
    return resource?.creators.find((op) => this.works(op) && (this.ids.has(op) || keyOf(op)));
  }

  /** The operation that deletes one. It may not have been tried yet. */
  deleterOf(resource: Resource | undefined): Operation | undefined {
    const deleters = this.about(resource).filter((op) => op.role === 'delete' && op.target && !this.#isHopeless(op));
    const lasting = (op: Operation) =>
      Number(this.works(op)) * 4 + Number(op.verb !== 'trash') * 2 + Number(!op.target?.list);
    return deleters.sort((a, b) => lasting(b) - lasting(a))[0];
  }

  #isHopeless(op: Operation): boolean {
    const standing = this.standings.get(op);
    return standing?.kind === 'untested' && !standing.untried;
  }

  /** Whether a call of it names or makes things that cannot be deleted. */
  isStuck(op: Operation): boolean {
    return (
      this.stuck.size > 0 &&
      [op.resource, ...op.slots.map(({ ref }) => ref)].some((each) => each && this.stuck.has(each))
    );
  }

  about(resource: Resource | undefined): Operation[] {
    return (resource && this.#about.get(resource)) ?? [];
  }

  /** Operations that work and only look. */
  get lookers(): Operation[] {
    return this.operations.filter((op) => isLooking(op) && this.works(op));
  }
}

/** The slot in which the caller names the new thing. */
export const keyOf = (op: Operation) => op.slots.find((slot) => slot.names === op.resource && slot.names);

/** It writes and names nothing, so on a disposable server it may undo what other tests build on. */
export const isSweeping = (op: Operation, { permissions }: Knowledge) =>
  Boolean(permissions.disposable) && !isLooking(op) && !op.target && op.role !== 'create' && op.role !== 'setup';
