import type { Json, JsonObject } from '../../core/json.js';
import { deepEqual, field } from '../../core/json.js';
import { asText, preview, stringifyJson } from '../../core/json-text.js';
import { folded, oneLine, words } from '../../core/text.js';
import { pause } from '../../core/time.js';
import type { Exchange } from '../supervisor.js';
import type { Entry, RecordList } from './listing.js';
import { entriesFor, withoutNumbers } from './listing.js';
import type { Lookout, Snapshot } from './lookout.js';
import { hasMarker, SHORTEST_PAGE } from './lookout.js';

/** Long enough for a field that counts seconds to move. */
const TICK_MS = 1100;

interface Watched {
  resource: string;
  context: JsonObject;
  /** What was listed before our first call, and so is somebody else's. */
  theirs: Snapshot;
  last: Snapshot;
  longest: number;
  /** Fields that change by themselves. */
  volatile: Set<string>;
}

/** Keeps an eye on other people's records, through the lists that show them. */
export class Watch {
  readonly #lookout: Lookout;
  readonly #marker: string;
  readonly #lists = new Map<string, Watched>();

  constructor(lookout: Lookout, marker: string) {
    this.#lookout = lookout;
    this.#marker = marker;
  }

  /**
   * Notes what a resource's list shows, unless that is known. The list is read twice, since it is only a guess that
   * it changes nothing. Returns what changed in between.
   */
  async start(resource: string, context: JsonObject, isOurs: (entry: Entry) => boolean): Promise<Harm | undefined> {
    const template = this.#lookout.resources.get(resource)?.list;
    const call = this.#lookout.callFor(template, context, this.#marker);
    if (!call || this.#lists.has(stringifyJson([resource, call.tool.name, call.parameters]))) return undefined;
    const first = await this.#lookout.snapshot(resource, 'list', context, this.#marker);
    if (!first) return undefined;
    const theirs = { ...first, entries: first.entries.filter((entry) => !isOurs(entry)) };
    const watched = {
      resource,
      context,
      theirs,
      last: first,
      longest: first.entries.length,
      volatile: new Set<string>(),
    };
    this.#lists.set(first.id, watched);
    const change = await this.#compare(watched);
    return change && { tool: call.tool.name, what: change.what };
  }

  /** What has happened to somebody else's record since the last look at these resources, or at all of them. */
  async check(resources?: readonly (string | undefined)[]): Promise<Change | undefined> {
    for (const watched of this.#lists.values()) {
      const what = !resources || resources.includes(watched.resource) ? await this.#compare(watched) : undefined;
      if (what) return what;
    }
    return undefined;
  }

  /** Whether a record with this key was there before our first call. */
  isTheirs(resource: string | undefined, key: Json): boolean {
    return this.#of(resource).some(({ theirs, last }) => {
      if (theirs.entries.length === 0) return false;
      if (theirs.keyField) return entriesFor(theirs, key).length > 0;
      // In prose a number may be a key, a position or an amount, so the entry that fits best decides.
      const now = entriesFor(last, key);
      return entriesFor(theirs, key).length > 0 && !now.some(({ text }) => hasMarker(text, this.#marker));
    });
  }

  /** Whether this entry was listed before our first call. */
  knew(resource: string, { key, text }: Entry): boolean {
    if (key !== undefined) return this.isTheirs(resource, key);
    return this.#of(resource).some(({ theirs }) => theirs.entries.some((entry) => entry.text === text));
  }

  /** Whether it is known what this resource held before our first call. */
  covers(resource: string): boolean {
    return this.#of(resource).length > 0;
  }

  /** Whether this argument looks like the key of a record that was there before, although no binding says so. */
  isTheirKey(resource: string | undefined, name: string, value: Json): boolean {
    return this.#of(resource).some(
      ({ theirs }) =>
        folded(theirs.keyField ?? theirs.firstField) === folded(name) &&
        theirs.entries.some(({ key }) => key !== undefined && asText(key) === asText(value)),
    );
  }

  /** Starts afresh, after something that may rightly have changed anything. */
  forget(): void {
    this.#lists.clear();
  }

  #of(resource: string | undefined): Watched[] {
    return [...this.#lists.values()].filter((watched) => watched.resource === resource);
  }

  async #compare(watched: Watched): Promise<Change | undefined> {
    const { resource, context, volatile } = watched;
    const read = () => this.#lookout.snapshot(resource, 'list', context, this.#marker);
    const now = watched.theirs.entries.length > 0 ? await read() : undefined;
    // Planning may have learnt since that another call lists such records.
    if (now?.id !== watched.theirs.id) return undefined;
    const [theirs, last] = [keyedAs(now, watched.theirs), keyedAs(now, watched.last)];
    // A new record pushes an old one off a page that is full.
    const isFull = now.entries.length === watched.longest && watched.longest >= SHORTEST_PAGE;
    Object.assign(watched, { theirs, last: now, longest: Math.max(watched.longest, now.entries.length) });
    const lost = isFull ? undefined : lostFrom(theirs, last, now);
    if (lost) return { resource, what: `${oneLine(lost.text, 120)} is no longer listed by ${now.call.tool.name}` };

    const changes = changesIn(theirs, last, now).filter(({ name }) => !volatile.has(name));
    if (changes.some(({ value }) => typeof value === 'number')) {
      await pause(TICK_MS);
      for (const { name } of changesIn(theirs, now, (await read()) ?? now)) volatile.add(name);
    }
    const change = changes.find(({ name }) => !volatile.has(name));
    if (!change) return undefined;
    const what = `"${change.name}" of ${preview(change.key, 60)} in ${now.call.tool.name} is now ${preview(change.value, 80)}`;
    return { resource, what, value: change.value, isDoubled: entriesFor(now, change.key).length > 1 };
  }
}

/** What has happened to somebody else's record. Without a new `value`, it is gone. */
interface Change {
  resource: string;
  what: string;
  value?: Json;
  /** Two records now have its key. */
  isDoubled?: boolean;
}

/** A change to somebody else's record, and the tool whose call it followed. */
export interface Harm {
  tool: string;
  what: string;
  /** The arguments of that call, if no other client and no wrong guess of ours can explain it. */
  parameters?: JsonObject;
  /** With those: the calls that made our records which it was given, and then the call itself. */
  exchanges?: Exchange[];
}

/** Planning may learn between two looks that another field is the key. */
function keyedAs({ keyField }: Snapshot, earlier: Snapshot): Snapshot {
  if (keyField === undefined || keyField === earlier.keyField) return earlier;
  const entries = earlier.entries.map((entry) => ({ ...entry, key: field(entry.fields, keyField) ?? entry.key }));
  return { ...earlier, keyField, entries };
}

const byKey = ({ entries }: RecordList) =>
  new Map(
    entries.flatMap((entry, place) =>
      entry.key === undefined ? [] : [[asText(entry.key), { ...entry, place }] as const],
    ),
  );

function lostFrom(theirs: RecordList, last: RecordList, now: RecordList): Entry | undefined {
  const [before, after] = [byKey(last), byKey(now)];
  const wordsOf = (listing: RecordList) =>
    new Set(listing.entries.flatMap((entry) => (entry.key === undefined ? words(entry.text) : [])));
  const [said, says] = [wordsOf(last), wordsOf(now)];
  return theirs.entries.find(({ key, text }) => {
    if (key !== undefined) return before.has(asText(key)) && !after.has(asText(key));
    // Prose has lines such as "No notes yet" and "3 notes:", which our own records rightly change.
    if (theirs.entries.length < 3 && !/[1-9]/.test(text)) return false;
    const own = words(text).filter((word) => !/^\d+$/.test(word));
    const isHeading =
      /:\s*$/.test(text) || (text === theirs.entries[0]?.text && own.length < 2 && theirs.entries.length > 1);
    return !isHeading && own.filter((word) => said.has(word) && !says.has(word)).length * 2 > own.length;
  });
}

function changesIn(theirs: RecordList, last: RecordList, now: RecordList): { key: Json; name: string; value: Json }[] {
  const [before, after] = [byKey(last), byKey(now)];
  return [...byKey(theirs).keys()].flatMap((key) => {
    const [old, entry] = [before.get(key), after.get(key)];
    if (!old?.fields || !entry?.fields || old.text === entry.text) return [];
    return Object.keys({ ...old.fields, ...entry.fields }).flatMap((name) => {
      const [was = null, value = null] = [field(old.fields, name), field(entry.fields, name)];
      const isTime =
        typeof was === 'string' && typeof value === 'string' && withoutNumbers(was) === withoutNumbers(value);
      const isPlace = typeof was === 'number' && typeof value === 'number' && value - was === entry.place - old.place;
      return deepEqual(was, value) || isTime || isPlace ? [] : { key, name, value };
    });
  });
}
