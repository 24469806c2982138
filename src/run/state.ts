import { itemsOf } from '../core/fields.js';
import { deepEqual, field, type Json, type JsonObject, mapStrings } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { REDACTED } from '../core/secrets/redaction.js';
import { lookUp, referencesIn, type Variables, variableName } from '../core/template.js';
import { isAnswer } from '../mcp/outcome.js';
import { type Reply, readReply, saysNotFound } from '../mcp/reply.js';
import { isPluralSource, parseSource, readSource, type Sighting } from '../plan/source.js';
import type { Handle, TestCase, Warning } from '../plan/types.js';
import type { TestResult } from '../results/types.js';
import type { Exchange } from './supervisor.js';

export type Handles = Record<string, JsonObject[]>;

/** What a run remembers: its variables, among them the lists of what it has made and not yet removed. */
export class RunState {
  readonly #variables: Map<string, Json>;
  /** Variables whose latest `store` did not happen, with the test that should have done it. */
  readonly #unstored = new Map<string, string>();
  /** For each test that made a call, whether the server accepted it. */
  readonly #accepted = new Map<string, boolean>();
  /** The scenarios that cannot go on, with the test whose set-up was declined. */
  readonly #declined = new Map<string | undefined, string>();
  readonly #unsent = new Set<string>();
  /** The tests that were to make a record for a person's test, and did not pass. */
  readonly #unmade = new Set<string>();
  /** Texts from a journal that a secret was removed from. */
  readonly #redacted = new Set<string>();

  constructor(initial: Iterable<[string, Json]>) {
    this.#variables = new Map(initial);
  }

  get variables(): Variables {
    return this.#variables;
  }

  /** Notes values that were read from a journal, so that none with a secret removed from it is ever sent. */
  distrust(value: Json): void {
    for (const text of redactedIn(value)) this.#redacted.add(text);
  }

  /** Why a reference in `templates` has no value, if one has none. Cleanup may use a value that is out of date. */
  whyMissing(templates: Json, variables: Variables, allowStale: boolean): string | undefined {
    for (const reference of referencesIn(templates)) {
      const name = variableName(reference);
      const culprit = this.#unstored.get(name);
      const found = lookUp(reference, variables);
      // A lone template is the list of `for_each`, whose items are checked one by one as they are used.
      const suspect = this.#redacted.size > 0 && typeof templates !== 'string';
      if (suspect && redactedIn(found ?? null).some((text) => this.#redacted.has(text))) {
        return `\${${reference}} held a secret, which the journal does not keep, so a resumed run cannot use it.`;
      }
      if (found !== undefined && (!culprit || allowStale)) continue;
      if (culprit) return `Missing variable \${${name}}: ${culprit} did not store it.`;
      const value = variables.get(name);
      if (value !== undefined) return `Missing variable \${${reference}}: ${name} is ${preview(value)}.`;
      return `Missing variable \${${name}}: no earlier test stores it, and it was not supplied.`;
    }
    return undefined;
  }

  /** Why a test does not apply, given how the calls that it is conditional on have ended. */
  whyMoot({ if_accepted, if_refused, scenario }: TestCase): string | undefined {
    const fails = (id: string | undefined, wanted: boolean) => id !== undefined && this.#accepted.get(id) !== wanted;
    const unmade = this.#declined.get(scenario) ?? (fails(if_accepted, true) ? if_accepted : undefined);
    if (unmade) return `the call of ${unmade} was not accepted`;
    return fails(if_refused, false) ? `the call of ${if_refused} was not refused` : undefined;
  }

  /** A test that the call before it was to prepare shows nothing, if that call was never made. */
  whyUnprepared({ generated, checks, needs = [] }: TestCase): string | undefined {
    const unmade = needs.find((id) => this.#unmade.has(id));
    if (unmade) return `What it is given was not made: ${unmade} did not pass.`;
    const unsent = generated && [checks ?? [], needs].flat().find((id) => this.#unsent.has(id));
    return unsent ? `It builds on ${unsent}, whose call was not made.` : undefined;
  }

  /** Takes in what a test stored, made and removed. */
  absorb(test: TestCase, result: Partial<TestResult>): void {
    const { variables_stored = {}, created = {}, deleted = {}, status, response, refused } = result;
    if (status === 'pass' && response !== undefined) this.#accepted.set(test.id, !refused);
    if (test.set_up && !test.scenario && status !== 'pass') this.#unmade.add(test.id);
    if (status === 'error' && response === undefined) this.#unsent.add(test.id);
    if (test.mode === 'happy_path' && test.scenario && status === 'pass' && result.skip_reason && !this.whyMoot(test))
      this.#declined.set(test.scenario, test.id);
    if (!test.store && !test.creates && !result.created && !result.deleted) return;
    for (const name of Object.keys(test.store ?? {})) {
      const value = field(variables_stored, name);
      if (value === undefined) this.#unstored.set(name, test.id);
      else {
        this.#variables.set(name, value);
        this.#unstored.delete(name);
      }
    }
    for (const list of new Set(Object.keys({ ...test.creates, ...created, ...deleted }))) {
      const gone = field(deleted, list) as JsonObject[] | undefined;
      const kept = this.#list(list).filter((handle) => !gone?.some((other) => deepEqual(handle, other)));
      this.#variables.set(list, kept.concat(field(created, list) ?? []));
    }
  }

  /** Adds what one call made and removed to `changes`. With no reply, it may have made what its parameters name. */
  noteChanges(
    test: TestCase,
    sighting: Sighting & { reply?: Reply },
    variables: Variables,
    changes: { created: Handles; deleted: Handles },
  ): void {
    const error = sighting.reply?.error;
    const add = (into: Handles, list: string, handles: JsonObject[]) => {
      const known = Object.hasOwn(into, list) ? (into[list] ?? []) : [];
      const fresh = handles.filter(
        (handle, i) => ![...known, ...handles.slice(0, i)].some((other) => deepEqual(handle, other)),
      );
      if (fresh.length > 0) into[list] = [...known, ...fresh];
    };
    for (const [list, handle] of Object.entries(error ? {} : (test.creates ?? {}))) {
      const isNew = (made: JsonObject) => !this.#list(list).some((other) => deepEqual(made, other));
      add(changes.created, list, readHandles(handle, sighting, variables).filter(isNew));
    }
    if (!sighting.reply || (error && !saysNotFound(error.message))) return;
    for (const [list, handle] of Object.entries(test.deletes ?? {})) {
      const named = readHandles(handle, sighting, variables);
      const isNamed = (thing: Json) =>
        named.some((fields) => Object.entries(fields).every(([key, value]) => deepEqual(field(thing, key), value)));
      add(changes.deleted, list, this.#list(list).filter(isNamed) as JsonObject[]);
    }
  }

  #list(name: string): Json[] {
    return itemsOf(this.#variables.get(name));
  }
}

/** The handles of both, list by list, if there are any. */
export function joined(first: Handles | undefined, second: Handles | undefined): Handles | undefined {
  const lists = new Map(Object.entries(first ?? {}));
  for (const [list, handles] of Object.entries(second ?? {})) lists.set(list, [...(lists.get(list) ?? []), ...handles]);
  return lists.size > 0 ? Object.fromEntries(lists) : undefined;
}

/** A warning for each list of `creates` that cannot remember what a call made, because a field of the handle is not to be found. */
export function untrackedCreations(test: TestCase, tool: string, sighting: Sighting, variables: Variables): Warning[] {
  const isLost = (written: string) => (read(written, sighting, variables) ?? null) === null;
  return Object.entries(test.creates ?? {})
    .filter(([, handle]) => Object.values(handle).some(isLost))
    .map(([list]) => ({
      code: 'untracked_creation',
      message: `${test.id} may have made something that cleanup cannot remove: no reply identified it for ${list}.`,
      tool,
      test_id: test.id,
    }));
}

/** The values of a test's `store`, and the first one that was not found. */
export function readStores(
  test: TestCase,
  sighting: Sighting,
  variables: Variables,
): { stored: JsonObject; missing?: string } {
  const found = Object.entries(test.store ?? {}).map(([name, written]) => ({
    name,
    written,
    value: read(written, sighting, variables),
  }));
  const stored = Object.fromEntries(found.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])));
  const lost = found.find(({ value, written }) => value === undefined && !/ or nothing\s*$/.test(written));
  return {
    stored,
    missing:
      lost &&
      `Nothing to store as ${lost.name}: the reply has no ${lost.written}. It was: ${preview(sighting.reply?.response ?? null)}`,
  };
}

/** The handles of all that a call made, as its test reads them. */
export function handlesMade(
  { creates = {} }: TestCase,
  { call, outcome }: Exchange,
  variables: Variables,
): JsonObject[] {
  const sighting = { parameters: call.parameters, reply: isAnswer(outcome) ? readReply(outcome) : undefined };
  return Object.values(creates).flatMap((handle) => readHandles(handle, sighting, variables));
}

function redactedIn(value: Json): string[] {
  const found: string[] = [];
  const note = (text: string) => {
    if (text.includes(REDACTED)) found.push(text);
    return text;
  };
  mapStrings(value, note, note);
  return found;
}

function read(written: string, sighting: Sighting, variables: Variables): Json | undefined {
  const source = parseSource(written);
  return typeof source === 'string' ? undefined : readSource(source, sighting, variables);
}

/** One handle for each match of the plural sources, or one in all. None when a field is not found. */
function readHandles(handle: Handle, sighting: Sighting, variables: Variables): JsonObject[] {
  const columns = Object.entries(handle).map(([key, written]) => {
    const source = parseSource(written);
    const value = read(written, sighting, variables);
    const plural = typeof source !== 'string' && isPluralSource(source) && Array.isArray(value);
    return { key, at: (row: number) => (plural ? value[row] : value), rows: plural ? value.length : 1 };
  });
  const rows = Array.from({ length: Math.max(0, ...columns.map((column) => column.rows)) }, (_, row) =>
    columns.map(({ key, at }) => [key, at(row) ?? null] as const),
  );
  return rows.filter((row) => row.every(([, value]) => value !== null)).map((row) => Object.fromEntries(row));
}
