import { asText, stringifyJson } from '../../core/json-text.js';
import { groupBy } from '../../core/lists.js';
import { asLeftBehind, type Creation, type Made } from '../../results/files/ledger.js';
import type { LeftBehind } from '../../results/types.js';
import { valuesAt } from './arguments.js';
import type { Guard } from './guard.js';
import type { Entry } from './listing.js';
import { keysIn } from './listing.js';
import type { Snapshot } from './lookout.js';
import { hasMarker } from './lookout.js';
import { tokensOf } from './ownership.js';
import { contextOf } from './write.js';

/**
 * Removes what our calls made and is still there, children first, and gives what is left. It finds by its marker a
 * record whose key no reply gave, as that of a call which was cut off.
 */
export async function sweep(guard: Guard, signal?: AbortSignal): Promise<LeftBehind[]> {
  const { ledger, ownership, writes } = guard;
  guard.supervisor.renewAllowance();
  guard.attend('cleanup', signal);
  const listings = new Map<number, Snapshot | undefined>();
  const removed = new Set<string>();
  /** Those that a list goes on showing, although their own reader denies them. */
  const returned = new Map<string, Made>();
  // Removing the records of a full page brings the next ones into sight.
  for (let known = -1; removed.size > known; ) {
    known = removed.size;
    await adoptAll(guard, listings);
    const found = [...ledger.records.values()];
    await removeAll(guard, signal);
    for (const made of found.filter(({ number }) => !ledger.records.has(number))) {
      const name = stringifyJson([made.resource, made.handle]);
      if (removed.has(name)) returned.set(name, made);
      removed.add(name);
    }
  }
  const left = [...returned.values()].map(asLeftBehind);
  for (const made of [...ledger.records.values()]) {
    const isThere = await ownership.remains(made, writes.hasTriedToDelete(made));
    if (isThere) left.push(asLeftBehind(made));
  }
  for (const creation of [...ledger.open.values()]) {
    if (await mayRemain(creation, listings.get(creation.number), guard)) left.push(asLeftBehind(creation));
    else ledger.note({ type: 'settled', number: creation.number });
  }
  if (!signal?.aborted && guard.supervisor.server.alive) ledger.note({ type: 'swept' });
  return [...guard.written.left, ...(await undeleted(guard)), ...left];
}

/** Removes what these tests made, children first. What stays is for the sweep to list. Gives whether all is gone. */
export async function tidy(guard: Guard, tests: readonly string[], signal?: AbortSignal): Promise<boolean> {
  const { ledger, ownership, writes } = guard;
  const isTheirs = ({ by, marker }: Made | Creation) => marker === guard.marker && tests.includes(by);
  guard.attend('cleanup', signal);
  for (const made of [...ledger.records.values()].filter(isTheirs).reverse()) {
    const isHopeless = ownership.isStuck(made.resource) && writes.hasTriedToDelete(made);
    if (ledger.records.has(made.number) && !isHopeless) await remove(made, guard, signal);
  }
  return ![...ledger.records.values(), ...ledger.open.values()].some(isTheirs);
}

/** Looks in each place where a call made something, and keeps the listing for each such call. */
async function adoptAll({ ledger, ownership }: Guard, listings: Map<number, Snapshot | undefined>): Promise<void> {
  const places = groupBy(ledger.creations, ({ resource, context, marker }) =>
    stringifyJson([resource, context, marker]),
  );
  for (const creations of places.values()) {
    const isUnderGone = creations[0].under.some((parent) => !ledger.records.has(parent));
    const listing =
      isUnderGone && Object.keys(creations[0].context).length > 0 ? undefined : await ownership.adopt(creations);
    for (const { number } of creations) listings.set(number, listing);
  }
}

async function removeAll(guard: Guard, signal: AbortSignal | undefined): Promise<void> {
  const { ledger, ownership, writes } = guard;
  // A parent may refuse to go until a later child of another kind has gone.
  for (let before = Number.POSITIVE_INFINITY, pass = 0; ledger.records.size < before; pass++) {
    before = ledger.records.size;
    for (const made of [...ledger.records.values()].reverse()) {
      const isHopeless = ownership.isStuck(made.resource) && writes.hasTriedToDelete(made);
      if (ledger.records.has(made.number) && !isHopeless && !(pass > 0 && !writes.hasTriedToDelete(made)))
        await remove(made, guard, signal);
    }
  }
}

async function remove(made: Made, guard: Guard, signal: AbortSignal | undefined): Promise<void> {
  const steps = guard.lookout.resources.get(made.resource)?.remove ?? [];
  for (const step of steps) {
    const call = guard.lookout.callFor(step, made.handle, made.marker);
    if (!call || signal?.aborted || (await guard.supervisor.ready(signal))) return;
    if (steps.length > 1 && (await guard.ownership.standing(made, { afresh: true })) !== 'ours') return;
    // Whoever was allowed to make it is allowed to remove it.
    await guard.send([call], {
      by: made.by,
      cleanup: true,
      signal,
      timeoutMs: guard.timeoutMs,
      offered: { tools: [step.tool], goal: '' },
    });
  }
}

/** Whether a call whose record has no known key may have left one. */
async function mayRemain(creation: Creation, earlier: Snapshot | undefined, guard: Guard): Promise<boolean> {
  const { resource, context, marker, under, answered } = creation;
  const listing = earlier && (await guard.lookout.snapshot(resource, 'list', context, marker));
  const shows = ({ text }: Entry) => tokensOf(creation).some((token) => hasMarker(text, token));
  if ((listing ?? (under.length === 0 ? earlier : undefined))?.entries.some(shows)) return true;
  if (under.some((parent) => !guard.ledger.records.has(parent))) return false;
  if (!listing?.whole) return answered || !earlier?.whole;
  const isAccounted = (entry: Entry) =>
    guard.watch.knew(resource, entry) || keysIn(listing, entry).some((key) => guard.ownership.find(resource, key));
  return answered === true && !listing.entries.every(isAccounted);
}

/** What a person's test took for deleted, and the tools that surely only read still show with the marker in it. */
async function undeleted(guard: Guard): Promise<LeftBehind[]> {
  const { written, lookout, marker, supervisor } = guard;
  if (written.deletions.length === 0 || !supervisor.tools.some(({ name }) => guard.onlyReads(name))) return [];
  await guard.draft();
  const left = new Set<LeftBehind>();
  for (const { call, things } of written.deletions) {
    const binding = guard.bindingOf(call);
    const { read, list } = lookout.resources.get(binding?.resource ?? '') ?? {};
    const [reads, lists] = [read, list].map((template) => template && guard.onlyReads(template.tool));
    for (const id of reads || lists ? valuesAt(call.parameters, binding?.key) : []) {
      const thing = things.find(({ handle }) => Object.values(handle).map(asText).includes(asText(id)));
      if (!thing || !written.wasMarked(id)) continue;
      const handle = { id, ...contextOf(call, binding) };
      const listed = lists ? await lookout.inList(binding?.resource, handle, marker) : undefined;
      const isListed = listed?.state === 'present' && hasMarker(listed.text, marker);
      const isRead = reads && listed?.state !== 'absent' && (await lookout.reads(binding?.resource, handle, marker));
      if (reads ? isRead : isListed) left.add(thing);
    }
  }
  return [...left];
}
