import type { Json } from '../../core/json.js';
import { compact } from '../../core/json.js';
import { asText, preview } from '../../core/json-text.js';
import { withDeadline } from '../../core/time.js';
import { isAnswer } from '../../mcp/outcome.js';
import { readReply, saysNotFound, soundsLikeRefusal } from '../../mcp/reply.js';
import type { CallBinding } from '../../plan/bindings.js';
import { isWrite } from '../../plan/bindings.js';
import type { Creation, Made } from '../../results/files/ledger.js';
import type { PlannedCall } from '../driver.js';
import type { Exchange } from '../supervisor.js';
import { valuesAt } from './arguments.js';
import type { Errand, Post, Withheld } from './errand.js';
import { isNamedIn } from './errand.js';
import { hasMarker } from './lookout.js';
import type { Whose } from './ownership.js';
import { agrees } from './ownership.js';
import type { GuardParts } from './parts.js';
import { isAmong } from './permissions.js';
import type { Naming } from './rules.js';
import { namingsIn } from './rules.js';
import { Vigil } from './vigil.js';
import type { Harm } from './watch.js';
import { contextOf, type Write } from './write.js';

/** How long an interrupted call that makes something may still answer, so that cleanup learns its id. */
export const WRITE_GRACE_MS = 5000;
const MOST_STUCK = 5;

export const UNPROVED_KEY = 'and no reader shows that no record has that key';
const WITHHELD = 'The guard did not call';
export const isWithheld = (details: string) => details.startsWith(WITHHELD);
export const withheld = ({ tool }: PlannedCall, why: string): Withheld => ({
  why: `${WITHHELD} ${tool.name}: ${why}.`,
});

/** The calls that we chose and that may write: proves their keys, journals them, and sees what they did. */
export class Writes {
  readonly #guard: GuardParts;
  readonly #mostStuck: number;
  readonly #vigil: Vigil;
  readonly #creations = new WeakMap<Exchange, Write>();
  readonly #exchanges = new WeakMap<Creation, Exchange>();
  readonly #deleted = new Set<number>();

  constructor(guard: GuardParts, mostStuck = MOST_STUCK) {
    this.#guard = guard;
    this.#vigil = new Vigil(guard);
    this.#mostStuck = mostStuck;
  }

  get harm(): Harm | undefined {
    return this.#vigil.harm;
  }

  set harm(harm: Harm | undefined) {
    this.#vigil.harm = harm;
  }

  /** Why writing has stopped, if it has. */
  get halt(): string | undefined {
    if (!this.harm) return undefined;
    return `writing was stopped, since a record that is not this run's changed under a call of ${this.harm.tool}: ${this.harm.what}`;
  }

  /** Whether a call that was to delete this record has been sent. */
  hasTriedToDelete({ number }: Made): boolean {
    return this.#deleted.has(number);
  }

  /** A person's test has sent a delete for the records with these keys. */
  noteDeletion(keys: readonly Json[]): void {
    for (const { number, handle } of this.#guard.ledger.records.values())
      if (keys.map(asText).includes(asText(handle.id ?? null))) this.#deleted.add(number);
  }

  async send(calls: PlannedCall[], errand: Errand, post: Post): Promise<Exchange[] | Withheld> {
    const { ledger, life } = this.#guard;
    const writes: Write[] = [];
    for (const call of calls) {
      const write = await this.#clear(call, errand, writes);
      if ('why' in write) return write;
      writes.push(write);
    }
    if (this.#guard.life !== life)
      return withheld(calls[0] as PlannedCall, 'the server started again while its keys were being proved');
    if (errand.signal?.aborted) return post(errand.signal);
    for (const { call, binding, creation } of writes) {
      const line = compact({
        type: 'sent' as const,
        by: errand.by,
        tool: call.tool.name,
        parameters: call.parameters,
        creation,
      });
      if (!binding || isWrite(binding)) ledger.note(line, { mustLast: !errand.cleanup });
    }
    this.#guard.lookout.beforeWrite();
    const makes = writes.some(({ creation }) => creation);
    const exchanges = await (makes
      ? withDeadline({ signal: errand.signal, graceMs: WRITE_GRACE_MS }, post)
      : post(errand.signal));
    const earlier = this.harm;
    await this.#vigil.after(writes);
    const [[write], [first]] = [writes, exchanges];
    if (!earlier && this.harm?.parameters && write && first) {
      first.harm = this.harm.what;
      const given = [...write.parents, ...write.subjects].map(({ number }) => number);
      this.harm.exchanges = [...new Set(this.#makersOf(given)), first];
    }
    for (const [i, exchange] of exchanges.entries()) await this.#review(writes[i] as Write, exchange, errand);
    return exchanges;
  }

  /** Whether the record that a call made has this key. It is for a planner that has yet to learn where a reply has the key. */
  async madeKey(exchange: Exchange, key: Json): Promise<boolean> {
    const { creation, before } = this.#creations.get(exchange) ?? {};
    return creation !== undefined && (await this.#guard.ownership.admit(creation, { id: key }, before)) === 'ours';
  }

  /** Takes back what a call was thought to have made. */
  disown(exchange: Exchange): void {
    const { ledger } = this.#guard;
    const { creation, admitted = [] } = this.#creations.get(exchange) ?? {};
    if (creation && ledger.open.has(creation.number)) ledger.note({ type: 'settled', number: creation.number });
    for (const handle of admitted) {
      const made = this.#guard.ownership.find(creation?.resource, handle.id ?? null);
      if (made) ledger.note({ type: 'gone', number: made.number });
    }
  }

  async #clear(call: PlannedCall, errand: Errand, earlier: Write[]): Promise<Write | Withheld> {
    const { permissions, ownership, watch, lookout, marker } = this.#guard;
    const binding = this.#guard.bindingOf(call);
    const included = isAmong(call.tool.name, [...(permissions.include ?? []), ...(errand.offered?.tools ?? [])]);
    const isGiven = binding?.key !== undefined && binding.foreign?.includes(binding.key) === true;
    const licensed = Boolean(
      permissions.disposable || isGiven || (included && !binding?.key && binding?.does !== 'create'),
    );
    const write: Write = { call, binding, subjects: [], parents: [], licensed };
    if (!licensed) await this.#vigil.before(write);
    // Cleanup goes on with the deletes that have been seen to do no harm.
    const isHarmless = (errand.cleanup || !isWrite(binding)) && this.#vigil.trusts(call.tool.name);
    if (this.halt && !isHarmless) return { ...withheld(call, this.halt), moot: errand.cleanup };
    if (!binding) return write;

    for (const naming of namingsIn(call.parameters, binding)) {
      const objection = await this.#prove(naming, write, errand, included);
      if (objection) return objection;
    }
    if (binding.does !== 'create' && !errand.claims) return write;
    const { resource = call.tool.name } = binding;
    const plain = Object.entries(call.parameters).filter(
      ([name, value]) => !isNamed(name, binding) && !hasMarker(asText(value), marker),
    );
    const [taken] = plain.find(([name, value]) => watch.isTheirKey(resource, name, value)) ?? [];
    if (taken && !licensed) return withheld(call, `its "${taken}" is that of a record which was there before`);
    if (
      ownership.isStuck(resource) &&
      !permissions.disposable &&
      this.#amountOf(resource) + earlier.length >= this.#mostStuck
    )
      return withheld(call, `deleting such records does not work, so no more than ${MOST_STUCK} are made`);
    if (
      lookout.resources.get(resource)?.remove &&
      !permissions.disposable &&
      ownership.amountUnproved(resource) >= this.#mostStuck
    )
      return withheld(
        call,
        `such records cannot be proved to be this run's, and so not deleted, so no more than ${MOST_STUCK} are made`,
      );
    const label = Object.fromEntries(
      Object.entries(call.parameters)
        .filter(([, value]) => hasMarker(asText(value), marker))
        .slice(0, 3),
    );
    const under = [...write.parents, ...this.#foldersOf(call, binding)].map(({ number }) => number);
    const { id: _, ...inherited } = write.subjects[0]?.handle ?? {};
    const context = { ...inherited, ...contextOf(call, binding) };
    write.creation = {
      number: this.#guard.ledger.nextNumber(),
      by: errand.by,
      marker,
      resource,
      context,
      under,
      label,
    };
    if (Object.keys(label).length === 0) write.before = await lookout.snapshot(resource, 'list', context, marker);
    return write;
  }

  /** A value that names a record must name one of ours, or none. */
  async #prove(
    { resource, value, role, path }: Naming,
    write: Write,
    errand: Errand,
    included: boolean,
  ): Promise<Withheld | undefined> {
    const { ownership, watch, lookout, written, marker, permissions, life } = this.#guard;
    const { call, binding } = write;
    const refuse = (why: string) =>
      permissions.disposable ? undefined : withheld(call, `"${path}" is ${preview(value, 80)}, ${why}`);
    const made = ownership.find(resource, value, contextOf(call, binding));
    if (!isWrite(binding))
      return !included && !made && watch.isTheirs(resource, value) ? refuse('which was there before') : undefined;

    const deletes = binding.does === 'delete' && role === 'key';
    const standing = made && (await ownership.standing(made, { afresh: deletes }));
    if (
      made &&
      (standing === 'ours' ||
        (standing === 'unproved' && (permissions.disposable || (included && !errand.offered && !deletes))))
    ) {
      (role === 'refers' ? write.parents : write.subjects).push(made);
      return undefined;
    }
    if (!made && (written.vouchesFor(value, life) || (errand.offered && isNamedIn(errand.offered.goal, value)))) {
      write.licensed ||= role === 'key';
      return undefined;
    }
    if (errand.cleanup && deletes)
      return { ...withheld(call, `${preview(value, 80)} is gone, or not known to be ours`), moot: true };
    if (standing === 'unproved') return refuse("and no reader shows this run's marker in that record");
    const isClaimed = errand.claims && role === 'key';
    if ((permissions.disposable && !isClaimed) || hasMarker(asText(value), marker)) return undefined;
    const sight = await lookout.look(resource, { id: value, ...contextOf(call, binding) }, marker);
    // A record of ours that has been deleted may be brought back, and is then proved again.
    const mayReturn = isClaimed && (sight.state !== 'present' || hasMarker(sight.text, marker));
    if ((mayReturn && ownership.expectBack(resource, value)) || sight.state === 'absent') return undefined;
    if (role === 'chooses' && binding.foreign?.includes(path)) {
      write.licensed = true;
      return undefined;
    }
    return refuse(sight.state === 'present' ? "which is not this run's record" : UNPROVED_KEY);
  }

  async #review(write: Write, exchange: Exchange, errand: Errand): Promise<void> {
    const { ownership, ledger, lookout } = this.#guard;
    const { binding, creation, subjects, before, call } = write;
    const { outcome } = exchange;
    const reply = isAnswer(outcome) ? readReply(outcome) : undefined;
    const succeeded = reply !== undefined && !reply.error && !soundsLikeRefusal(reply);
    const isUnsent = outcome.kind === 'unsent' || (outcome.kind === 'blocked' && !outcome.sessionInDoubt);
    const deleter = lookout.resources.get(binding?.resource ?? '')?.remove?.at(-1)?.tool;
    for (const made of isUnsent ? [] : subjects) {
      // A delete under another parent says nothing of whether deleting works.
      const isAimed = binding !== undefined && agrees(made, contextOf(call, binding));
      const counts = subjects.length === 1 && deleter === call.tool.name && reply !== undefined && isAimed;
      const deletes = binding?.does === 'delete';
      if (deletes) this.#deleted.add(made.number);
      await ownership.review(
        made,
        deletes
          ? { succeeded: succeeded || (saysNotFound(reply?.text ?? '') && !lookout.canSee(made.resource)), counts }
          : undefined,
      );
    }
    if (succeeded && !binding && call.tool.name === this.#guard.permissions.reset) await ownership.emptied();
    if (!creation) return;
    this.#creations.set(exchange, write);
    this.#exchanges.set(creation, exchange);
    const settle = () => ledger.note({ type: 'settled', number: creation.number });
    // A refused call that wrote all the same is found by its marker at the end.
    if (isUnsent || (reply && !succeeded)) return settle();
    if (reply) ledger.note({ type: 'answered', number: creation.number });
    lookout.expectMore(creation.resource);
    const claims = errand.claims?.(exchange) ?? [];
    write.admitted = claims;
    const standings: Whose[] = [];
    for (const handle of claims) standings.push(await ownership.admit(creation, handle, before));
    if (standings.includes('theirs'))
      exchange.doubt = `${call.tool.name} answered with the key of a record that was there before, so this run leaves it alone.`;
    if (!ledger.open.has(creation.number)) return;
    if (reply) await ownership.adopt([creation], before);
    if (!ledger.open.has(creation.number)) return;
    for (const handle of claims.filter((_, i) => standings[i] === 'unproved')) ownership.suspect(creation, handle);
    if (standings.length > 0 && standings.every((standing) => standing === 'theirs')) settle();
  }

  /** The calls that made the records with these numbers, parents first. */
  #makersOf(numbers: readonly number[]): Exchange[] {
    const creations = numbers.flatMap((number) => this.#guard.ownership.origins.get(number) ?? []);
    return creations.flatMap((creation) => this.#makersOf(creation.under).concat(this.#exchanges.get(creation) ?? []));
  }

  #amountOf(resource: string): number {
    const { records, open } = this.#guard.ledger;
    return [...records.values(), ...open.values()].filter((each) => each.resource === resource).length;
  }

  /** Our records whose key is the start of the path that this call chooses. */
  #foldersOf({ parameters }: PlannedCall, { chooses }: CallBinding): Made[] {
    const paths = valuesAt(parameters, chooses)
      .map(asText)
      .filter((path) => path.includes('/'));
    const holds = ({ handle }: Made) => paths.some((path) => path.startsWith(`${asText(handle.id ?? null)}/`));
    return paths.length > 0 ? [...this.#guard.ledger.records.values()].filter(holds) : [];
  }
}

const isNamed = (path: string, { refers = {}, key, chooses, when = {} }: CallBinding) =>
  [key, chooses, ...Object.keys({ ...refers, ...when })].includes(path);
