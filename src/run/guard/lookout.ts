import type { Json, JsonObject } from '../../core/json.js';
import { leavesOf, textsIn } from '../../core/json.js';
import { asText, stringifyJson } from '../../core/json-text.js';
import { REDACTED } from '../../core/secrets/redaction.js';
import type { Variables } from '../../core/template.js';
import { lookUp, referencesIn, substitute } from '../../core/template.js';
import { words } from '../../core/text.js';
import { SIGNS } from '../../findings/signs.js';
import { isAnswer } from '../../mcp/outcome.js';
import type { Reply } from '../../mcp/reply.js';
import { looksLikeDefect, readReply, saysNotFound, soundsLikeRefusal } from '../../mcp/reply.js';
import type { Outcome, Tool } from '../../mcp/types.js';
import type { CallTemplate, ResourceBinding } from '../../plan/bindings.js';
import { ITEM, RUN_ID } from '../../plan/wiring.js';
import type { PlannedCall } from '../driver.js';
import { typedFor } from './arguments.js';
import type { Entry, RecordList } from './listing.js';
import { entriesFor, readRecords, withoutNumbers } from './listing.js';

/** What the readers say of one record. */
export type Sight =
  | { state: 'present'; text: string; value: Json }
  /** `sure`: its own reader says that there is no such record. A list may merely hide it. */
  | { state: 'absent'; sure: boolean }
  | { state: 'unknown' };

/** A listing with what tells it from others, and whether it is known to have no further page. */
export interface Snapshot extends RecordList {
  call: PlannedCall;
  id: string;
  whole: boolean;
}

export interface LookoutOptions {
  /** Sends a call, unless the server is down. */
  ask(call: PlannedCall): Promise<Outcome | undefined>;
  tool(name: string): Tool | undefined;
  variables(): Variables;
}

const UNKNOWN: Sight = { state: 'unknown' };
/** No server's page is shorter, so a list with fewer entries is whole. */
export const SHORTEST_PAGE = 5;
const USUAL_PAGE = 10;

/** Reads records back for the guard, with the readers that the bindings name. It changes nothing. */
export class Lookout {
  readonly resources = new Map<string, ResourceBinding>();
  readonly #options: LookoutOptions;
  /** Readers that broke the server. Their own tests say so, and asking again would only use up restarts. */
  readonly #broken = new Set<string>();
  /** The resources whose own reader has shown a record. */
  readonly #proven = new Set<string | undefined>();
  /** The lists that have grown since the latest write was sent. */
  readonly #grown = new Set<string>();
  readonly #last = new Map<string, Snapshot>();

  constructor(options: LookoutOptions) {
    this.#options = options;
  }

  /** Whether the record with this handle is there, and how it reads. */
  async look(resource: string | undefined, handle: JsonObject, marker: string): Promise<Sight> {
    const direct = await this.#read(resource, handle, marker);
    const isMarked = (sight: Sight | undefined) => sight?.state === 'present' && hasMarker(sight.text, marker);
    // A reader that has never shown a record may be the wrong one, or broken.
    const isSure = direct.state === 'absent' && direct.sure && this.#proven.has(resource);
    if (isMarked(direct) || isSure || (direct.state === 'present' && hasMarker(asText(handle.id ?? null), marker)))
      return direct;
    const listed = await this.inList(resource, handle, marker);
    if (isMarked(listed)) return listed;
    const found = listed.state === 'absent' ? undefined : await this.snapshot(resource, 'search', handle, marker);
    const [entry, rival] = found ? entriesOf(found, handle) : [];
    if (entry && !rival && hasMarker(entry.text, marker)) return presentIn(entry);
    return direct.state === 'unknown' || (direct.state === 'absent' && listed.state === 'present' && !direct.sure)
      ? listed
      : direct;
  }

  /** Whether the record's own reader shows it with the marker in it. */
  async reads(resource: string | undefined, handle: JsonObject, marker: string): Promise<boolean> {
    const sight = await this.#read(resource, handle, marker);
    return sight.state === 'present' && hasMarker(`${sight.text} ${asText(handle.id ?? null)}`, marker);
  }

  canSee(resource: string): boolean {
    const { read, list, search } = this.resources.get(resource) ?? {};
    return (read ?? list ?? search) !== undefined;
  }

  /** The same, by the plain list alone. */
  async inList(resource: string | undefined, handle: JsonObject, marker: string): Promise<Sight> {
    const listing = await this.snapshot(resource, 'list', handle, marker);
    const [entry, rival] = listing ? entriesOf(listing, handle) : [];
    if (entry) return rival ? UNKNOWN : presentIn(entry);
    return listing?.whole ? { state: 'absent', sure: false } : UNKNOWN;
  }

  async snapshot(
    resource: string | undefined,
    how: 'list' | 'search',
    context: JsonObject,
    marker: string,
  ): Promise<Snapshot | undefined> {
    const binding = this.resources.get(resource ?? '');
    const call = this.callFor(binding?.[how], context, marker);
    const reply = await this.#reply(call);
    if (!call || !reply || reply.error) return undefined;
    const listing = readRecords(reply, keyNames(resource ?? '', binding?.key));
    const id = stringifyJson([resource, call.tool.name, call.parameters]);
    const snapshot = { ...listing, call, id, whole: !reply.http?.next && isWhole(listing, this.#last.get(id)) };
    if (listing.entries.length > (this.#last.get(id)?.entries.length ?? 0)) this.#grown.add(id);
    this.#last.set(id, snapshot);
    return snapshot;
  }

  /** A template as a call, if it has all that it needs. */
  callFor(template: CallTemplate | undefined, handle: JsonObject, marker: string): PlannedCall | undefined {
    const tool = template && this.#options.tool(template.tool);
    if (!template || !tool) return undefined;
    const variables = new Map(this.#options.variables()).set(ITEM, handle).set(RUN_ID, marker);
    if (referencesIn(template.parameters).some((reference) => lookUp(reference, variables) === undefined))
      return undefined;
    const parameters = substitute(template.parameters, variables);
    return textsIn(parameters).some((text) => text.includes(REDACTED))
      ? undefined
      : { tool, parameters: typedFor(tool, parameters) };
  }

  learnFrom(other: Lookout): void {
    for (const resource of other.#proven) this.#proven.add(resource);
    for (const [id, snapshot] of other.#last) this.#last.set(id, snapshot);
  }

  beforeWrite(): void {
    this.#grown.clear();
  }

  /** A list that does not grow with this new record has a further page. */
  expectMore(resource: string): void {
    for (const [id, last] of this.#last)
      if (id.startsWith(`[${stringifyJson(resource)},`) && !this.#grown.has(id))
        this.#last.set(id, { ...last, whole: false });
  }

  /** Stops using a reader. */
  shun(tool: string): void {
    this.#broken.add(tool);
  }

  async #read(resource: string | undefined, handle: JsonObject, marker: string): Promise<Sight> {
    const reply = await this.#reply(this.callFor(this.resources.get(resource ?? '')?.read, handle, marker));
    const sight = reply ? sightIn(reply, handle.id ?? null, marker) : UNKNOWN;
    if (sight.state === 'present') this.#proven.add(resource);
    // Whatever its language, a reader that has shown other records refuses a key because there is no such record.
    const isDenial =
      sight.state === 'unknown' && this.#proven.has(resource) && reply?.error && !isTrouble(reply.error.message);
    return isDenial ? { state: 'absent', sure: false } : sight;
  }

  async #reply(call: PlannedCall | undefined): Promise<Reply | undefined> {
    const outcome = call && !this.#broken.has(call.tool.name) ? await this.#options.ask(call) : undefined;
    if (!call || !outcome) return undefined;
    if (outcome.kind === 'crash' || outcome.kind === 'timeout') this.shun(call.tool.name);
    return isAnswer(outcome) ? readReply(outcome) : undefined;
  }
}

export const hasMarker = (text: string, marker: string) =>
  marker !== '' && text.toLowerCase().includes(marker.toLowerCase());

const isTrouble = (message: string) =>
  looksLikeDefect(message) ||
  [SIGNS.refused, SIGNS.limited, SIGNS.unreachable, SIGNS.serverError].some((sign) => sign.test(message));

const entriesOf = (listing: RecordList, { id = null, ...parents }: JsonObject) =>
  entriesFor(listing, id, Object.values(parents).map(asText).includes(asText(id)));

const presentIn = ({ text, fields }: Entry): Sight => ({ state: 'present', text, value: fields ?? text });

/** `note_id` is called `id` in a note, and the `id` of NOTES may be called `note_id`. */
function keyNames(resource: string, key = 'id'): string[] {
  const [one, last = key] = [key.replace(/s$/, ''), words(key).at(-1)?.replace(/s$/, '')];
  return [key, one, last, `${resource.replace(/S$/, '')}${last}`];
}

/** A page that is full cannot grow, so a list whose length has changed was whole. */
function isWhole({ entries }: RecordList, last: Snapshot | undefined): boolean {
  if (!last || entries.length < SHORTEST_PAGE) return entries.length < USUAL_PAGE;
  if (entries.length !== last.entries.length) return true;
  const name = ({ key, text }: Entry) => (key === undefined ? withoutNumbers(text) : asText(key));
  return last.whole && entries.map(name).sort().join() === last.entries.map(name).sort().join();
}

/** What a reader's reply says of the record that it was asked for. */
function sightIn(reply: Reply, key: Json, marker: string): Sight {
  const { response, error } = reply;
  const text = typeof response === 'string' ? response : asText(response);
  const besidesKey = text.replaceAll(asText(key), '');
  if (!error && hasMarker(besidesKey, marker) && !(typeof response === 'string' && soundsLikeRefusal(reply)))
    return { state: 'present', text, value: response };
  const isRefusal = error !== undefined || soundsLikeRefusal(reply);
  if ((isRefusal || (typeof response === 'string' && text.length < 200)) && saysNotFound(error?.message ?? text))
    return { state: 'absent', sure: true };
  if (isRefusal || text === '') return UNKNOWN;
  return isBlank(response, key) ? { state: 'absent', sure: false } : { state: 'present', text, value: response };
}

/** `null`, `[]` or `{found: false}`. Such an answer may still repeat the question. */
function isBlank(response: Json, key: Json): boolean {
  const leaves = leavesOf(response).map(asText);
  const empty = ['null', 'false', '[]', '{}'];
  return (
    leaves.some((leaf) => empty.includes(leaf)) &&
    leaves.every((leaf) => [...empty, 'true', '0', asText(key)].includes(leaf))
  );
}
