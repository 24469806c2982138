import { deepEqual } from '../../core/json.js';
import { isWrite } from '../../plan/bindings.js';
import type { Entry } from './listing.js';
import { hasMarker } from './lookout.js';
import type { GuardParts } from './parts.js';
import type { Harm } from './watch.js';
import { contextOf, type Write } from './write.js';

/** Has the lists of other people's records read around each of our writes. */
export class Vigil {
  /** Set once somebody else's record has changed under one of our calls. */
  harm: Harm | undefined;
  readonly #guard: GuardParts;
  /** The tools that have been called and seen to leave others' records alone. */
  readonly #watched = new Set<string>();
  #watchedLife = 0;

  constructor(guard: GuardParts) {
    this.#guard = guard;
  }

  trusts(tool: string): boolean {
    return this.#watched.has(tool) && this.harm?.tool !== tool;
  }

  /** The first call of a tool is watched through every list, and each later write through those of its own resources. */
  #resourcesOf({ call, binding }: Write): (string | undefined)[] | undefined {
    if (!this.#watched.has(call.tool.name)) return undefined;
    return isWrite(binding) ? [binding.resource, ...Object.values(binding.refers ?? {})] : [];
  }

  async before(write: Write): Promise<void> {
    const { watch, lookout, ownership, marker, life } = this.#guard;
    if (life !== this.#watchedLife) watch.forget();
    this.#watchedLife = life;
    const context = contextOf(write.call, write.binding);
    const own = Object.entries(write.binding?.context ?? {}).filter(
      ([, path]) => !write.binding?.foreign?.includes(path),
    );
    // A list under a parent of ours has nothing of anybody else's.
    for (const [name] of own) delete context[name];
    for (const resource of this.#resourcesOf(write) ?? lookout.resources.keys()) {
      const isOurs = ({ key, text }: Entry) =>
        hasMarker(text, marker) || (key !== undefined && ownership.find(resource, key) !== undefined);
      const harm =
        resource === undefined || this.harm
          ? undefined
          : await watch.start(resource, resource === write.binding?.resource ? context : {}, isOurs);
      if (harm) lookout.shun(harm.tool);
      this.harm ??= harm;
    }
  }

  async after(writes: Write[]): Promise<void> {
    const { watch, life } = this.#guard;
    const [first] = writes;
    if (!first) return;
    if (writes.some(({ licensed }) => licensed) || life !== this.#watchedLife) return watch.forget();
    const change = await watch.check(this.#resourcesOf(first));
    // A restart may put an in-memory store back as it began.
    if (change === undefined || this.#guard.life !== life)
      for (const { call } of writes) this.#watched.add(call.tool.name);
    else {
      this.#watched.delete(first.call.tool.name);
      const { call, binding, subjects } = first;
      // It was given one record of ours, and another has gone, or has come to hold what was meant for ours.
      const isCopied = Object.entries(call.parameters).some(
        ([name, value]) => name !== binding?.key && typeof value !== 'boolean' && deepEqual(value, change.value),
      );
      const isAstray = change.value === undefined ? binding?.does === 'delete' : isCopied;
      // Or a new record has got another's key, which the server chose.
      const isAimed = subjects.length > 0 || (change.isDoubled && binding?.does === 'create' && !binding.chooses);
      const isSure = isAimed && change.resource === binding?.resource && isAstray;
      this.harm ??= { tool: call.tool.name, what: change.what, parameters: isSure ? call.parameters : undefined };
    }
  }
}
