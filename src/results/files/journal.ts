import { appendFileSync, closeSync, openSync, renameSync, truncateSync } from 'node:fs';
import { open, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UatError } from '../../core/errors.js';
import { unwritable } from '../../core/files.js';
import type { JsonObject } from '../../core/json.js';
import { field, isObject, type Json } from '../../core/json.js';
import type { Selection } from '../../plan/select.js';
import type { RunEvent } from '../events.js';

export const JOURNAL_FILE = 'journal.jsonl';
const JOURNAL_VERSION = 1;

/** The first line of a journal: what a resumed run needs and no event carries. */
export interface JournalHeader {
  /** An absolute path. */
  plan_file?: string;
  selection: Selection;
  variables: Record<string, Json>;
  /** Names only. */
  secrets: string[];
  cleanup_tests: string[];
}

/** A journal as it was read. `bytes` is the length of its whole lines. */
export interface Journal {
  header: JournalHeader;
  start: RunEvent<'run:start'>;
  events: RunEvent[];
  bytes: number;
}

/** The journal in `directory`, if a run has started there. A last line that was cut short is left out. */
export async function readJournal(directory: string): Promise<Journal | undefined> {
  const file = join(directory, JOURNAL_FILE);
  const { lines = [], bytes = 0 } = (await readLines(file)) ?? {};
  const [header, ...events] = lines as unknown as [JournalHeader, ...RunEvent[]];
  const [start] = events;
  if (!start) return undefined;
  if (field(header, 'journal_version') !== JOURNAL_VERSION || start.type !== 'run:start') {
    throw unusableJournal(file, `it is not a journal of version ${JOURNAL_VERSION}`);
  }
  return { header, start, events, bytes };
}

/** The objects in a file that has one a line, and the length of its whole lines. */
export async function readLines(file: string): Promise<{ lines: JsonObject[]; bytes: number } | undefined> {
  if (!(await stat(file).catch(() => undefined))?.isFile()) return undefined;
  const content = await readFile(file).catch((cause) => {
    throw unusableJournal(file, messageOf(cause));
  });
  const lines: JsonObject[] = [];
  let bytes = 0;
  for (let end = content.indexOf('\n'); end !== -1; bytes = end + 1, end = content.indexOf('\n', bytes)) {
    const line = parseLine(content.toString('utf8', bytes, end));
    if (!isObject(line)) throw unusableJournal(file, `line ${lines.length + 1} is damaged`);
    lines.push(line);
  }
  return { lines, bytes };
}

/** Whether the journal in `directory` is that of a run which came to its end. It reads only the last line. */
export async function hasEnded(directory: string): Promise<boolean> {
  const file = join(directory, JOURNAL_FILE);
  const found = await stat(file).catch(() => undefined);
  const handle = found?.isFile() ? await open(file).catch(() => undefined) : undefined;
  const position = Math.max(0, (found?.size ?? 0) - 1000);
  const tail = await handle?.read({ position }).finally(() => handle.close());
  return /\n\{"type":"run:end".*\n$/.test(tail?.buffer.toString('utf8', 0, tail.bytesRead) ?? '');
}

/** As {@link readJournal}, for going on with a run. */
export async function requireJournal(directory: string): Promise<Journal> {
  const journal = await readJournal(directory);
  if (journal) return journal;
  throw new UatError('CANNOT_RESUME', `${directory} holds no journal of a run.`, {
    suggestion: "Give the run's own folder, or in a fleet that of one server. Or start a new run.",
  });
}

const BATCH = { chars: 60_000, ms: 25 };

/** Appends events. Each is with the operating system when `append` returns, so killing the process cannot lose it. */
export class JournalWriter {
  readonly #file: string;
  readonly #descriptor: number;
  readonly #failure = new AbortController();
  #waiting = '';
  #timer: NodeJS.Timeout | undefined;

  /** Starts a journal from its header, or goes on with one that was read. */
  constructor(directory: string, from: JournalHeader | Journal) {
    this.#file = join(directory, JOURNAL_FILE);
    let descriptor: number | undefined;
    try {
      if ('bytes' in from) truncateSync(this.#file, from.bytes);
      descriptor = openSync(this.#file, 'bytes' in from ? 'a' : 'w');
      if (!('bytes' in from))
        appendFileSync(descriptor, `${JSON.stringify({ journal_version: JOURNAL_VERSION, ...from })}\n`);
    } catch (cause) {
      if (descriptor !== undefined) closeSync(descriptor);
      throw unwritable(this.#file, cause);
    }
    this.#descriptor = descriptor;
  }

  /** Fires, with the error as its reason, when an event could not be written. No later one is. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /** Takes an event as JSON. One that `mayWait` is written with the next that may not, or after a moment. */
  append(line: string, mayWait = false): void {
    this.#waiting += `${line}\n`;
    if (!mayWait || this.#waiting.length > BATCH.chars) this.#flush();
    else this.#timer ??= setTimeout(() => this.#flush(), BATCH.ms).unref();
  }

  #flush(): void {
    const text = this.#waiting;
    clearTimeout(this.#timer);
    [this.#waiting, this.#timer] = ['', undefined];
    try {
      if (text && !this.failed.aborted) appendFileSync(this.#descriptor, text);
    } catch (cause) {
      this.#failure.abort(unwritable(this.#file, cause));
    }
  }

  close(): void {
    this.#flush();
    try {
      closeSync(this.#descriptor);
      // It does not know that cleanup has run, so resuming from it would look for things that are gone.
      if (this.failed.aborted) renameSync(this.#file, `${this.#file}.incomplete`);
    } catch (cause) {
      this.#failure.abort(unwritable(this.#file, cause));
    }
  }
}

function parseLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

export function unusableJournal(file: string, why: string): UatError {
  return new UatError('CANNOT_RESUME', `Cannot use ${file}: ${why}.`, {
    suggestion: 'It may list things that its run left behind. Look at it, remove it, and start a new run.',
  });
}
