import { mayCreate } from '../../../contract/draft/leads.js';
import type { Offer } from '../../../contract/draft/repairs.js';
import type { Operation } from '../../../contract/operations.js';
import { type Call, operationOf, type Resource, resourceFrom } from '../../../contract/types.js';
import type { JsonObject } from '../../../core/json.js';
import { groupBy } from '../../../core/lists.js';
import { claim } from '../../../core/text.js';
import type { Reply } from '../../../mcp/reply.js';
import type { Model } from '../model.js';
import { isFree, isLicensed, mayTry } from '../permissions.js';
import type { Prober } from '../prober.js';
import type { How } from '../scripts/how.js';
import { Script } from '../scripts/script.js';
import { KeyOwners, type Stated } from './key-owners.js';

const RESERVED = ['new', 'found', 'key', 'marker'];

/** A study that may have no prober, since no tool may be called. */
export type AnyStudy = Study<Prober | undefined>;

export const isLive = (study: AnyStudy): study is Study => study.prober !== undefined;

/** What the steps of confirming share: the guesses, what has been settled, and the way to the server. */
export class Study<P extends Prober | undefined = Prober> {
  readonly model: Model;
  readonly keys: KeyOwners;
  readonly script: Script;
  readonly prober: P;
  /** The operations that may be tried. */
  readonly open: Operation[];
  /** Those of them that may show many records. */
  readonly listers: Operation[];
  /** The replies of the readers that need nothing. */
  readonly offers: Offer[] = [];
  /** What each creator that has been tried makes, if it makes anything. */
  readonly made = new Map<Operation, Resource | undefined>();
  /** The calls that a new record refuses, and that may work in another state. */
  readonly refused = new Map<Operation, Call>();
  /** The creators that share a noun with another, and make something else. */
  readonly unrelated = new Set<Operation>();
  /** The creates that have been refused with the parents that they can do without. */
  readonly orphans = new Set<Operation>();
  /** The creates that a new parent refuses. */
  readonly blockedCreators = new Map<Operation, Call>();
  /** Tries a create under these parents, after these calls on them. */
  confirmCreator: (op: Operation, under?: JsonObject, after?: string[]) => Promise<boolean> = async () => false;
  readonly #stated: Map<string, Stated[]>;

  constructor(model: Model, prober: P, seed: number, stated: readonly Stated[] = []) {
    this.model = model;
    this.prober = prober;
    this.#stated = groupBy(stated, ({ call }) => operationOf(call));
    this.open = [...model.operations.values()].filter((op) => mayTry(op, model.permissions));
    this.listers = this.open.filter(
      (op) =>
        op.guess === 'list' ||
        op.guess === 'search' ||
        (op.sounds !== 'writes' &&
          op.guess === undefined &&
          isLicensed(op, model.permissions) &&
          (isFree(op, model.permissions) || !mayCreate(op) || !op.parameters.some(({ required }) => required))),
    );
    this.script = new Script({ model, seed, shared: new Map(), lives: prober?.lives ?? (() => true) }, '');
    this.keys = new KeyOwners(this);
  }

  /** The reply to a call, if the server accepts it. */
  async ask(call: Call, how?: How): Promise<Reply | undefined> {
    return this.prober?.reply(this.script.send(call, how));
  }

  statedOf(op: Operation): Stated | undefined {
    const all = this.#stated.get(op.name);
    return all?.find(({ call }) => call.key) ?? all?.[0];
  }

  /** The operations that the user's contract has as the creates of a resource. */
  statedCreators(resource: string | undefined): Operation[] {
    const creates = [...this.#stated.values()]
      .flat()
      .filter((each) => each.resource === resource && each.role === 'create');
    return creates.flatMap(({ call }) => this.model.operations.get(operationOf(call)) ?? []);
  }

  listersOf({ listers }: Operation): Operation[] {
    return this.listers.filter((op) => listers?.includes(op) ?? true);
  }

  newResource(op: Operation): Resource {
    const stem =
      this.statedOf(op)?.resource ??
      ((op.guess && op.title) || op.tool.name)
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '_')
        .replace(/^_|_$/g, '')
        .replace(/^(?=\d|$)/, 'record');
    const taken = new Set([...RESERVED, ...this.model.resources.keys()]);
    const isAddition = op.guess === 'append' && taken.has(stem) && !taken.has(`${stem}_addition`);
    const name = claim(isAddition ? `${stem}_addition` : stem, taken, '');
    const resource = resourceFrom(name);
    this.model.resources.set(name, resource);
    return resource;
  }

  isSettled(op: Operation): boolean {
    const kind = this.model.standings.get(op.name)?.kind;
    return kind === 'works' || kind === 'broken' || kind === 'assumed';
  }
}
