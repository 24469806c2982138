import type { Json, JsonObject } from '../../core/json.js';
import { textsIn } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { escapeRegExp, words } from '../../core/text.js';
import type { Creation, Ledger, Made } from '../../results/files/ledger.js';
import type { Entry } from './listing.js';
import { entriesFor, fieldsIn, isLabelled, keysIn, withoutNumbers } from './listing.js';
import type { Lookout, Sight, Snapshot } from './lookout.js';
import { hasMarker } from './lookout.js';
import type { Watch } from './watch.js';

/** `unproved`: it may be ours, so it is listed, and it may not be, so it is not touched. */
export type Whose = 'ours' | 'gone' | 'theirs' | 'unproved';

/** Decides, record by record and by reading back, what is ours and what is still there. */
export class Ownership {
  /** The call that made each record, by the record's number. */
  readonly origins = new Map<number, Creation>();
  readonly #ledger: Ledger;
  readonly #lookout: Lookout;
  readonly #watch: Watch;
  /** Changes whenever the server is started again, after which ids may mean other records. */
  readonly #life: () => number;
  readonly #proofs = new Map<number, { life: number; text?: string }>();
  /** The records that have been deleted. After a soft delete they still read back with the marker. */
  readonly #gone = new Set<string>();
  readonly #changed = new Set<number>();
  readonly #deletes = new Map<string, 'work' | 'slipped' | 'fail'>();
  readonly #fields = new Map<string, Set<string>>();

  constructor(ledger: Ledger, lookout: Lookout, watch: Watch, life: () => number) {
    this.#ledger = ledger;
    this.#lookout = lookout;
    this.#watch = watch;
    this.#life = life;
  }

  /**
   * The newest record with this key, under the parents in `context` if one is: each may count its children from 1.
   * A key with a marker in it means the same whatever its resource is called.
   */
  find(resource: string | undefined, key: Json, context: JsonObject = {}): Made | undefined {
    const text = asText(key).toLowerCase();
    const isIt = (made: Made) =>
      hasMarkedKey(made)
        ? keyOf(made).toLowerCase() === text
        : keyOf(made) === asText(key) && made.resource === resource;
    const all = [...this.#ledger.records.values()].filter(isIt);
    const own = all.filter((made) => made.resource === resource);
    return own.findLast((made) => agrees(made, context)) ?? own.at(-1) ?? all.at(-1);
  }

  learnFrom(other: Ownership): void {
    for (const [resource, outcome] of other.#deletes) this.#deletes.set(resource, outcome);
    for (const [resource, fields] of other.#fields) this.#fields.set(resource, fields);
  }

  isProved(resource: string | undefined, key: Json): boolean {
    return this.#proofs.get(this.find(resource, key)?.number ?? 0)?.life === this.#life();
  }

  /** How many calls have made a record of this kind that has never been proved. */
  amountUnproved(resource: string): number {
    const { records, open } = this.#ledger;
    const suspects = [...records.values()].filter((made) => made.suspect && !this.#proofs.has(made.number));
    return [...suspects, ...open.values()].filter((each) => each.resource === resource).length;
  }

  /** Whether deleting such records has been tried, and does not work. */
  isStuck(resource: string | undefined): boolean {
    return this.#deletes.get(resource ?? '') === 'fail';
  }

  isField(resource: string | undefined, name: string): boolean {
    const stated = this.#lookout.resources.get(resource ?? '')?.fields?.includes(name);
    return stated || (this.#fields.get(resource ?? '')?.has(fieldKey(name)) ?? false);
  }

  /** A proof holds for as long as the server lives. With `afresh` it is checked all the same. */
  async standing(made: Made, { afresh = false } = {}): Promise<Whose> {
    const isProved = () => hasMarkedKey(made) || this.#proofs.get(made.number)?.life === this.#life();
    if (!afresh && isProved()) return 'ours';
    const sight = await this.#look(made);
    if (sight.state === 'unknown') return isProved() ? 'ours' : 'unproved';
    // A list may hide what a test has archived, and a reader may lag behind a create.
    if (sight.state === 'absent') return !sight.sure && isProved() ? 'ours' : this.#drop(made, 'gone');
    if (hasMarker(sight.text, made.marker) || hasMarkedKey(made) || (made.bare && isProved()))
      return this.#prove(made, sight);
    const wasInThisLife = this.#proofs.get(made.number)?.life === this.#life();
    this.#proofs.delete(made.number);
    return made.bare || wasInThisLife ? 'unproved' : this.#drop(made, 'theirs');
  }

  /**
   * Takes a handle that a reply or a plan offers for what a call made. A record with no text of ours is proved by
   * the listing from `before` the call.
   */
  async admit(creation: Creation, offered: JsonObject, before?: Snapshot): Promise<Whose> {
    const made = this.#madeBy(creation, offered);
    const known = this.find(made.resource, made.handle.id ?? null, made.handle);
    if (known && agrees(known, made.handle)) return this.#settle(creation, await this.standing(known));
    if (!hasMarkedKey(made) && this.#watch.isTheirs(made.resource, made.handle.id ?? null)) return 'theirs';
    const sight = await this.#look(made);
    const isMarked = sight.state === 'present' && hasMarker(sight.text, made.marker);
    const isOwnText = sight.state === 'present' && tokensOf(creation).some((token) => hasMarker(sight.text, token));
    if (this.#gone.has(nameOf(made)) && isMarked && !isOwnText && !hasMarkedKey(made)) return 'gone';
    const isNew = async () => before !== undefined && (await this.#appeared(made, before)).length > 0;
    if (hasMarkedKey(made) || isMarked || (await isNew())) {
      this.#ledger.note({ type: 'made', made: isMarked || hasMarkedKey(made) ? made : { ...made, bare: true } });
      return this.#settle(creation, this.#prove(made, sight));
    }
    return sight.state === 'absent' ? 'gone' : 'unproved';
  }

  /** Whether this key was that of a record of ours which is gone. From now on it may be admitted again. */
  expectBack(resource: string | undefined, key: Json): boolean {
    return this.#gone.delete(`${resource} ${asText(key)}`);
  }

  /** Lists a record that may be ours. Each use of it asks for a proof again. */
  suspect(creation: Creation, offered: JsonObject): void {
    this.#ledger.note({ type: 'made', made: { ...this.#madeBy(creation, offered), bare: true, suspect: true } });
    this.#settle(creation, 'unproved');
    // What cannot be proved cannot be deleted either.
    const { resource } = creation;
    if (this.#lookout.resources.get(resource)?.remove && !this.#deletes.has(resource))
      this.#deletes.set(resource, 'fail');
  }

  /** Finds by their marker, or by the listing from `before`, the records of these calls whose keys no reply gave. */
  async adopt(creations: readonly Creation[], before?: Snapshot): Promise<Snapshot | undefined> {
    const [{ resource = '', context = {}, marker = '' } = {}] = creations;
    const { read } = this.#lookout.resources.get(resource) ?? {};
    let fullest: Snapshot | undefined;
    for (const how of ['list', 'search'] as const) {
      const listing = fullest?.whole ? undefined : await this.#lookout.snapshot(resource, how, context, marker);
      if (!listing) continue;
      fullest = listing;
      for (const entry of listing.entries) {
        // Prose about a child names its parent too, and that number is some other child's key.
        const isParents = (key: Json) =>
          entry.key === undefined && Object.values(context).map(asText).includes(asText(key));
        const keys = keysIn(listing, entry);
        const isNew = before?.whole && entry.key !== undefined && entriesFor(before, entry.key).length === 0;
        const creation =
          creations.findLast((each) => tokensOf(each).some((token) => hasMarker(entry.text, token))) ??
          (isNew || (hasMarker(entry.text, marker) && this.#watch.covers(resource)) ? creations.at(-1) : undefined);
        const isKnown = (key: Json) => this.find(resource, key) && entriesFor(listing, key).includes(entry);
        if (
          !creation ||
          keys.some(isKnown) ||
          (isNew && !hasMarker(entry.text, marker) && listing.entries.length !== (before?.entries.length ?? 0) + 1)
        )
          continue;
        // With no reader to try them on, only a value that the listing itself calls the key will do.
        const isCalledKey = (key: Json) => listing.keyField || hasMarker(asText(key), marker) || isLabelled(entry, key);
        const own = keys.filter((key) => !isParents(key));
        for (const key of read ? own.slice(0, 4) : own.filter(isCalledKey).slice(0, 1)) {
          const handle = { id: key, ...creation.context };
          if (this.#watch.isTheirs(resource, key)) continue;
          if (read && !listing.keyField && !(await this.#lookout.reads(resource, handle, marker))) continue;
          if ((await this.admit(creation, handle, before)) === 'ours') break;
        }
      }
    }
    return fullest;
  }

  /** Looks at a record after a write to it. `deletion` is how a call that was to delete it ended. */
  async review(made: Made, deletion?: { succeeded: boolean; counts: boolean }): Promise<void> {
    const before = this.#proofs.get(made.number)?.text;
    const sight = await this.#look(made);
    const isGone = deletion
      ? await this.#readsAsGone(made, before, sight, deletion.succeeded)
      : sight.state === 'absent' && sight.sure;
    // A delete may be refused for a record's children, for what has been done to it, or for the state of its parent.
    const isHeld = () => [...this.#ledger.records.values()].some(({ under }) => under.includes(made.number));
    const isTelling =
      !this.#deletes.has(made.resource) && made.under.length === 0 && !this.#changed.has(made.number) && !isHeld();
    // A delete that has worked may fail for one record's sake.
    const failed = this.#deletes.get(made.resource) === 'work' ? 'slipped' : 'fail';
    if (!deletion) this.#changed.add(made.number);
    if (deletion?.counts && (isGone || deletion.succeeded || isTelling))
      this.#deletes.set(made.resource, isGone ? 'work' : failed);
    if (isGone) this.#drop(made, 'gone');
    else if (sight.state === 'present') {
      if (!made.bare && !hasMarker(sight.text, made.marker))
        this.#ledger.note({ type: 'made', made: Object.assign(made, { bare: true }) });
      this.#prove(made, sight);
    }
  }

  /** Whether a record that cleanup could not remove is still there. One that nothing shows shares the fate of its parent. */
  async remains(made: Made, wasTried: boolean): Promise<boolean> {
    const sight = await this.#look(made);
    const isOrphan = made.under.some((parent) => !this.#ledger.records.has(parent));
    const isReplaced =
      sight.state === 'present' &&
      !made.bare &&
      !hasMarkedKey(made) &&
      !hasMarker(sight.text, made.marker) &&
      this.#proofs.get(made.number)?.life !== this.#life();
    const isGone =
      sight.state === 'absent'
        ? sight.sure || wasTried || isOrphan || !this.#proofs.has(made.number)
        : sight.state === 'unknown' && isOrphan;
    if (isGone || isReplaced) this.#drop(made, 'gone');
    return !isGone && !isReplaced;
  }

  /** After a reset, only the records that still show are there. */
  async emptied(): Promise<void> {
    for (const made of [...this.#ledger.records.values()])
      if ((await this.#look(made)).state !== 'present') this.#drop(made, 'gone');
    for (const creation of [...this.#ledger.open.values()]) this.#settle(creation, 'gone');
  }

  /** A soft delete leaves a record that reads differently, or that its list no longer shows. */
  async #readsAsGone(made: Made, before: string | undefined, sight: Sight, succeeded: boolean): Promise<boolean> {
    if (sight.state !== 'present') return succeeded || (sight.state === 'absent' && sight.sure);
    if (!succeeded || before === undefined || withoutNumbers(before) === withoutNumbers(sight.text)) return false;
    const timeless = (text: string) => withoutNumbers(text).replace(/null|"0-0-0[^"]*"|0/g, '');
    if (timeless(before) !== timeless(sight.text)) return true;
    return (await this.#lookout.inList(made.resource, made.handle, made.marker)).state !== 'present';
  }

  async #appeared(made: Made, before: Snapshot): Promise<Entry[]> {
    const key = made.handle.id ?? null;
    const after =
      entriesFor(before, key).length > 0
        ? undefined
        : await this.#lookout.snapshot(made.resource, 'list', made.handle, made.marker);
    // A page that is full cannot grow, so a list that has grown was complete.
    return after && (before.whole || after.entries.length > before.entries.length) ? entriesFor(after, key) : [];
  }

  #madeBy(origin: Creation, offered: JsonObject): Made {
    const { context, label: _label, answered: _answered, ...creation } = origin;
    const number = this.#ledger.nextNumber();
    this.origins.set(number, origin);
    return { ...creation, number, handle: { id: null, ...context, ...offered } };
  }

  #look({ resource, handle, marker }: Made): Promise<Sight> {
    return this.#lookout.look(resource, handle, marker);
  }

  #prove({ number, resource }: Made, sight: Sight): 'ours' {
    this.#proofs.set(number, { life: this.#life(), text: sight.state === 'present' ? sight.text : undefined });
    const fields = this.#fields.get(resource) ?? new Set();
    for (const name of sight.state === 'present' ? fieldsIn(sight.value) : []) fields.add(fieldKey(name));
    this.#fields.set(resource, fields);
    return 'ours';
  }

  #settle({ number }: Creation, standing: Whose): Whose {
    if (this.#ledger.open.has(number)) this.#ledger.note({ type: 'settled', number });
    return standing;
  }

  #drop(made: Made, standing: Whose): Whose {
    this.#gone.add(nameOf(made));
    this.#ledger.note({ type: 'gone', number: made.number });
    return standing;
  }
}

const keyOf = ({ handle }: Made) => asText(handle.id ?? null);
export const agrees = ({ handle }: Made, other: JsonObject) =>
  Object.entries(other).every(([name, value]) => asText(handle[name] ?? value) === asText(value));
const nameOf = (made: Made) => `${made.resource} ${keyOf(made)}`;
const hasMarkedKey = (made: Made) => hasMarker(keyOf(made), made.marker);
const fieldKey = (name: string) =>
  words(name)
    .filter((word, i) => i > 0 || !['is', 'new'].includes(word))
    .join('');

/** The words with the marker in them that only this call has sent. */
export function tokensOf({ label, marker }: Creation): string[] {
  const pattern = new RegExp(`${escapeRegExp(marker)}[a-z\\d]*`, 'gi');
  return marker === '' ? [] : textsIn(label).flatMap((text) => text.match(pattern) ?? []);
}
