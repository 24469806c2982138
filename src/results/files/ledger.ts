import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unwritable } from '../../core/files.js';
import type { Json, JsonObject } from '../../core/json.js';
import type { Redactor } from '../../core/secrets/redaction.js';
import type { Bindings } from '../../plan/bindings.js';
import type { LeftBehind } from '../types.js';
import { readLines, unusableJournal } from './journal.js';

export const LEDGER_FILE = 'writes.jsonl';
const LEDGER_VERSION = 1;

/** A call that may have made a record, from before it is sent. */
export interface Creation {
  number: number;
  /** The id of a test, or `planning`. */
  by: string;
  marker: string;
  resource: string;
  /** The fields of the new record's handle, but for its `id`. */
  context: JsonObject;
  /** The numbers of our records that it is made under. */
  under: number[];
  /** The arguments that carry the marker, by which a person can find it. */
  label: JsonObject;
  /** The server said that it worked. */
  answered?: boolean;
}

/** A record that one of our calls made, or is said to have made. */
export interface Made extends Omit<Creation, 'context' | 'label' | 'answered'> {
  handle: JsonObject;
  /** It has read back without the marker while it was ours, so the marker's absence proves nothing. */
  bare?: boolean;
  /** It has never been proved. */
  suspect?: boolean;
}

/** A record as a report lists it. One whose key is not known goes by the arguments that carry the marker. */
export function asLeftBehind(record: Made | Creation): LeftBehind {
  const handle = 'handle' in record ? record.handle : { ...record.context, ...record.label };
  return { list: record.resource, handle, created_by: record.by };
}

/** The variables that the bindings use, for a cleanup in another process. Of the secret ones, only the names. */
interface Session {
  variables: JsonObject;
  secrets: string[];
}

type Line =
  | ({ type: 'session' } & Session)
  | ({ type: 'bound' } & Bindings)
  | { type: 'sent'; by: string; tool: string; parameters: JsonObject; creation?: Creation }
  /** Nothing more is to be expected of that call. */
  | { type: 'settled'; number: number }
  | { type: 'answered'; number: number }
  | { type: 'made'; made: Made }
  | { type: 'gone'; number: number }
  | { type: 'swept' };

/** Every write that we chose, and what is still there of it. Each line is with the operating system before the call goes out. */
export class Ledger {
  readonly records = new Map<number, Made>();
  /** The calls whose record is not known by its key. */
  readonly open = new Map<number, Creation>();
  /** Every call that may have made one. A call that was refused can have written all the same. */
  readonly creations: Creation[] = [];
  readonly lines: Line[] = [];
  /** The name of the server that was written to. */
  server: string | undefined;
  #numbers = 0;
  #file: string | undefined;
  #saved = 0;
  #clean: (value: Json) => Json = (value) => value;

  /** The ledger in a run's folder, if it has one. A last line that was cut short is left out. */
  static async read(directory: string): Promise<Ledger | undefined> {
    const file = join(directory, LEDGER_FILE);
    const read = await readLines(file);
    const [header, ...lines] = read?.lines ?? [];
    if (!read || !header) return undefined;
    if (header.writes_version !== LEDGER_VERSION)
      throw unusableJournal(file, `it is not a list of writes of version ${LEDGER_VERSION}`);
    const ledger = new Ledger();
    if (typeof header.server === 'string') ledger.server = header.server;
    for (const line of lines) ledger.#apply(line as unknown as Line);
    return ledger;
  }

  /** From now on the ledger is kept in this folder, with no secret in it. */
  keepIn(directory: string | undefined, redactor: Redactor, server: string): this {
    this.server ??= redactor.label(server);
    this.#file = directory && join(directory, LEDGER_FILE);
    this.#clean = (value) => redactor.data(value);
    this.#saved = 0;
    if (this.#hasWrites) this.#save();
    return this;
  }

  /** Whether something may be left that no cleanup has looked for. */
  get isOwed(): boolean {
    return this.lines.findLast(({ type }) => type === 'sent' || type === 'swept')?.type === 'sent';
  }

  /**
   * What a run that died has left. `told` is what its tests say, which holds only for a person's tests: the records
   * of the others are removed between tests.
   */
  leftAtDeath(told: readonly LeftBehind[]): LeftBehind[] {
    const writers = new Set(this.lines.flatMap((line) => (line.type === 'sent' ? line.by : [])));
    const own = [...this.records.values(), ...this.open.values()].map(asLeftBehind);
    return [...told.filter(({ created_by }) => !writers.has(created_by)), ...own];
  }

  get #hasWrites(): boolean {
    return this.#saved > 0 || this.lines.some(({ type }) => type === 'sent');
  }

  get session(): Session | undefined {
    return this.lines.findLast((line) => line.type === 'session');
  }

  /** All that has been bound, in order. */
  get bindings(): Bindings[] {
    return this.lines.filter((line) => line.type === 'bound');
  }

  nextNumber(): number {
    return ++this.#numbers;
  }

  /** @throws UatError `FILE_UNWRITABLE`, unless cleanup is under way: a full disk must not stop that. */
  note(line: Line, { mustLast = false } = {}): void {
    this.#apply(line);
    try {
      if (line.type === 'sent' || this.#saved > 0) this.#save();
    } catch (thrown) {
      if (!mustLast) return;
      this.lines.pop();
      if (line.type === 'sent' && line.creation) this.open.delete(line.creation.number);
      throw thrown;
    }
  }

  #save(): void {
    const file = this.#file;
    if (!file) return;
    const from = this.#saved;
    const text = this.lines
      .slice(from)
      .map((line) => `${JSON.stringify(this.#redacted(line))}\n`)
      .join('');
    // After a write that failed half-way, the whole file is written again.
    this.#saved = 0;
    try {
      if (from > 0) appendFileSync(file, text);
      else {
        writeFileSync(
          `${file}.tmp`,
          `${JSON.stringify({ writes_version: LEDGER_VERSION, server: this.server })}\n${text}`,
        );
        renameSync(`${file}.tmp`, file);
      }
    } catch (cause) {
      throw unwritable(file, cause);
    }
    this.#saved = this.lines.length;
  }

  /** Only outside data can hold a secret, and one that is a short word must not spoil the rest. */
  #redacted(line: Line): unknown {
    const data = ['parameters', 'variables', 'handle', 'context', 'label'];
    return JSON.parse(JSON.stringify(line, (key, value: Json) => (data.includes(key) ? this.#clean(value) : value)));
  }

  #apply(line: Line): void {
    this.lines.push(line);
    if (line.type === 'sent' && line.creation) {
      this.open.set(line.creation.number, line.creation);
      this.creations.push(line.creation);
      this.#numbers = Math.max(this.#numbers, line.creation.number);
    } else if (line.type === 'made') {
      this.records.set(line.made.number, line.made);
      this.#numbers = Math.max(this.#numbers, line.made.number);
    } else if (line.type === 'settled') this.open.delete(line.number);
    else if (line.type === 'answered') Object.assign(this.open.get(line.number) ?? {}, { answered: true });
    else if (line.type === 'gone') this.records.delete(line.number);
  }
}
