import type { Json } from '../../../core/json.js';
import type { Reply } from '../../../mcp/reply.js';
import { includesMode } from '../../../plan/select.js';
import type { ExecutionMode } from '../../../plan/types.js';
import { bindingsOf, callBinding } from '../bindings.js';
import type { CallOptions } from '../compose.js';
import type { Draft, Thing } from '../drafts.js';
import { tryCall } from '../explore/discover.js';
import type { Lab, Trial } from '../explore/lab.js';
import type { Knowledge } from '../knowledge.js';
import { listName } from '../ledger.js';
import { fieldName } from '../model/slots.js';
import { isLooking, type Operation, type Resource, type Slot } from '../model/types.js';
import { EITHER, type Script, SUCCEEDS, type TestFields } from '../script.js';
import { limitSlot, lookingAt, type View, widestLimit } from '../views.js';

const NOT_EXPLORED: Trial = { kind: 'unknown', message: 'the planner did not explore' };

/** Where the plan is written: its script, what is known, and the lab for trying a call first. */
export class Desk {
  readonly script: Script;
  readonly knowledge: Knowledge;
  readonly lab: Lab | undefined;
  readonly #mode: ExecutionMode;
  readonly #written = new Set<string>();
  readonly #optional = new Map<Slot, Trial>();

  constructor(script: Script, mode: ExecutionMode, lab?: Lab) {
    this.knowledge = script.knowledge;
    this.script = script;
    this.lab = lab;
    this.#mode = mode;
  }

  wants(execution_mode: ExecutionMode): boolean {
    return includesMode(this.#mode, { execution_mode });
  }

  /** Tries a call on things of the lab's own. That tells whether it is accepted, never what it should answer. */
  async probe(op: Operation, options: CallOptions | ((script: Script) => CallOptions) = {}): Promise<Trial> {
    if (!this.lab) return NOT_EXPLORED;
    return (await tryCall(op, this.lab, typeof options === 'function' ? options(this.lab.script) : options)).trial;
  }

  async reply(...probe: Parameters<Desk['probe']>): Promise<Reply | undefined> {
    const trial = await this.probe(...probe);
    return trial.kind === 'works' ? trial.reply : undefined;
  }

  /** Whether the working call still works with this slot in it. A negative test means nothing otherwise. */
  async worksWith(op: Operation, slot: Slot): Promise<boolean> {
    const { set, pins } = this.knowledge.recipeFor(op);
    if (!this.lab || set.has(slot) || pins.has(slot) || this.knowledge.extras.get(op)?.includes(slot)) return true;
    const trial = this.#optional.get(slot) ?? (await this.probe(op, { add: [slot] }));
    this.#optional.set(slot, trial);
    return trial.kind === 'works';
  }

  /** Whether the guard finds that no thing has this key. Without exploring, it is left to the run. */
  async readsAsAbsent(op: Operation, slot: Slot, key: Json): Promise<boolean> {
    const { lab } = this;
    const resource = slot.ref as Resource;
    if (!lab) return bindingsOf([op], this.knowledge).resources?.[listName(resource)]?.read !== undefined;
    const sibling = [...lab.guard.ledger.records.values()].findLast((made) => made.resource === listName(resource));
    const told = Object.keys(callBinding(op, this.knowledge).context ?? {});
    const context = Object.fromEntries(Object.entries(sibling?.handle ?? {}).filter(([name]) => told.includes(name)));
    return (await lab.guard.lookout.look(listName(resource), { ...context, id: key }, lab.runId)).state === 'absent';
  }

  /** True the first time only. The actions of one tool share a schema, and it needs testing once. */
  isFirst(op: Operation, what: string): boolean {
    const key = `${op.tool.name} ${what}`;
    return !this.#written.has(key) && Boolean(this.#written.add(key));
  }

  /** Adds a test of standard mode. */
  test(op: Operation, options: CallOptions, fields: TestFields & { name: string }): ReturnType<Script['test']> {
    const mode = fields.mode ?? 'happy_path';
    const data = isLooking(op) && op.resource?.place === 'file' && mode !== 'negative' && { body_is_data: true };
    const isolation = mode === 'negative' && { isolation: true };
    return this.script.test(op, options, {
      mode,
      ...isolation,
      ...data,
      execution_mode: 'standard',
      ...fields,
      name: `${op.label} ${fields.name}`,
    });
  }

  /** Adds a test that makes a thing. */
  make(op: Operation, options: CallOptions, fields: TestFields & { name: string }): Thing {
    return this.script.make(op, options, {
      mode: 'happy_path',
      execution_mode: 'standard',
      ...fields,
      name: `${op.label} ${fields.name}`,
    });
  }

  /** Adds a test that looks at a thing. It adds none when there is nothing to check. */
  look(
    view: View,
    thing: Thing,
    criteria: (string | undefined)[],
    fields: TestFields & { name: string },
  ): Draft | undefined {
    const checks = criteria.filter((criterion) => criterion !== undefined);
    if (checks.length === 0 && !fields.warn_criteria?.length) return undefined;
    const { needs = [], ...rest } = fields;
    const pass_criteria = checks.some((check) => check.startsWith('Returns error')) ? checks : [SUCCEEDS, ...checks];
    const look = { mode: 'happy_path', execution_mode: 'standard', severity: 'high', pass_criteria, ...rest } as const;
    return this.script.test(view.op, lookingAt(view, thing), { ...look, needs: [thing.madeBy, ...needs] }).draft;
  }

  /** The views that can be relied on to show one of our things, the best first. */
  views(resource: Resource | undefined): View[] {
    return (resource ? (this.knowledge.views.get(resource) ?? []) : []).filter(
      (view) => !view.missing && !view.crowded,
    );
  }

  /** The view that names every thing of ours with no search. */
  listOf(resource: Resource | undefined): View | undefined {
    return this.views(resource).find(({ single, query, mentions }) => !single && !query && mentions > 0);
  }

  viewOf(resource: Resource | undefined, slot: Slot): View | undefined {
    const name = fieldName(slot.words, resource);
    return this.views(resource).find((view) => view.fields.has(name) && !view.wrong.has(name));
  }

  /** Deletes things early where lists have pages, so that our own things never push each other off the first one. */
  tidy(things: readonly Thing[], after: Draft | undefined): void {
    for (const thing of after ? things : []) {
      const views = this.views(thing.resource);
      const paged = views.some(
        ({ op, single }) => !single && limitSlot(op) && widestLimit(limitSlot(op) as Slot) < 100,
      );
      const deleter = this.knowledge.deleterOf(thing.resource);
      if (!this.knowledge.works(deleter) || !(paged || (views[0] && !views[0].single && !views[0].query))) continue;
      const { execution_mode } = after ?? {};
      this.script.test(
        deleter,
        { on: thing },
        { name: `Tidy up with ${deleter.label}`, pass_criteria: [EITHER], execution_mode },
      );
    }
  }
}
