import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';
import { systemCode, UatError } from '../../core/errors.js';
import { OWN_FOLDER, readText, unwritable, writeAtomically } from '../../core/files.js';
import { compact } from '../../core/json.js';
import { limits } from '../../core/limits.js';
import { groupBy } from '../../core/lists.js';
import { lock } from '../../core/lock.js';
import { invalidOption } from '../../core/options.js';
import { words } from '../../core/text.js';
import { pause } from '../../core/time.js';
import type { IssueDraft } from '../../results/types.js';
import type { IssueChange, IssueComment, IssueTracker, TrackedIssue } from '../tracker.js';
import { changed, commentsIn, type IssueFile, newIssueFile, parseIssueFile, withComment } from './local-file.js';

const READERS = 16;
const ISSUE_FILE = /^(\d+)(-.*)?\.md$/;
/** It waits about ten seconds for another process, and does not mind a run that holds the same folder. */
const LOCK = { kind: '.filing', attempts: 200 };
/** A batch holds the lock so long, and then leaves a gap that is wider than another process waits between attempts. */
const [LEASE_MS, GAP_MS] = [2000, 100];

/** The folder's lock, with the highest number that an issue has. */
interface Lease {
  release(): Promise<void>;
  since: number;
  last: number;
}

/** Keeps each issue as a Markdown file, such as `0003-update-note.md`, with its state in the front matter. */
export class LocalTracker implements IssueTracker {
  readonly provider = 'local';
  readonly local = true;
  readonly location: string;
  readonly #writes = new PQueue({ concurrency: 1 });
  /** The file that has each fingerprint, and the files that have been read for theirs. */
  readonly #byFingerprint = new Map<string, string>();
  readonly #seen = new Set<string>();
  /** The files by their number, as the folder was last read. */
  #numbers = new Map<number, string[]>();
  #lease: Lease | undefined;
  #batches = 0;

  constructor({ directory = join(OWN_FOLDER, 'issues') }: { directory?: string } = {}) {
    if (typeof directory !== 'string' || directory === '') {
      throw invalidOption('directory', directory, "Pass a folder, such as 'uat/issues'.");
    }
    this.location = directory;
  }

  async list(): Promise<TrackedIssue[]> {
    const files = await this.#files();
    this.#numbers = groupBy(files, numberOf);
    const read = (url: string) => async () => {
      const file = await this.#read(url);
      return file ? [issueIn(file, url)] : [];
    };
    return (await new PQueue({ concurrency: READERS }).addAll(files.map(read))).flat();
  }

  /** Runs that share the folder may file one failure at the same time. The second is given the issue of the first. */
  create(draft: IssueDraft): Promise<TrackedIssue> {
    return this.#exclusively(async (lease) => {
      const twin = this.#byFingerprint.get(draft.fingerprint);
      const file = twin === undefined ? undefined : await this.#read(twin);
      if (twin && file?.fingerprint === draft.fingerprint) return issueIn(file, twin);
      const number = lease.last + 1;
      const slug = words(draft.tool ?? '').join('-');
      const name = `${String(number).padStart(4, '0')}-${slug.replace(/[^a-z\d-]/g, '').slice(0, 60) || 'issue'}.md`;
      const url = join(this.location, name);
      await writeNew(url, newIssueFile(draft, number));
      lease.last = number;
      this.#numbers.set(number, [url]);
      this.#seen.add(url);
      this.#byFingerprint.set(draft.fingerprint, url);
      return { id: String(number), url, title: draft.title, body: draft.body, state: 'open', commentCount: 0 };
    });
  }

  /** @internal Taking the lock reads the whole folder, so to take it for each issue would be quadratic. */
  async batch<T>(work: () => Promise<T>): Promise<T> {
    this.#batches++;
    try {
      return await work();
    } finally {
      this.#batches--;
      await this.#writes.add(() => this.#letGo());
    }
  }

  update(id: string, change: IssueChange): Promise<void> {
    return this.#rewrite(id, (file) => changed(file, change));
  }

  comment(id: string, body: string): Promise<void> {
    return this.#rewrite(id, (file) => withComment(file, body));
  }

  async comments(id: string): Promise<IssueComment[]> {
    return commentsIn((await this.#find(id)).file);
  }

  #rewrite(id: string, edit: (file: IssueFile) => string): Promise<void> {
    return this.#exclusively(async () => {
      const { url, file } = await this.#find(id);
      await writeAtomically(url, edit(file));
    });
  }

  #exclusively<T>(work: (lease: Lease) => Promise<T>): Promise<T> {
    return this.#writes.add(async () => {
      if (this.#lease && performance.now() - this.#lease.since > LEASE_MS)
        await this.#letGo().then(() => pause(GAP_MS));
      try {
        return await work(this.#lease ?? (await this.#take()));
      } finally {
        if (this.#batches === 0) await this.#letGo();
      }
    });
  }

  async #take(): Promise<Lease> {
    const lease: Lease = { release: await lock(this.location, LOCK), since: 0, last: 0 };
    this.#lease = lease;
    const files = await this.#files();
    for (const url of files) if (!this.#seen.has(url)) await this.#read(url);
    this.#numbers = groupBy(files, numberOf);
    return Object.assign(lease, { since: performance.now(), last: numberOf(files.at(-1) ?? '') });
  }

  async #letGo(): Promise<void> {
    await this.#lease?.release();
    this.#lease = undefined;
  }

  async #find(id: string): Promise<{ url: string; file: IssueFile }> {
    if (this.#batches === 0 || !this.#numbers.has(Number(id))) this.#numbers = groupBy(await this.#files(), numberOf);
    const [url, other] = this.#numbers.get(Number(id)) ?? [];
    const file = url && !other ? await this.#read(url) : undefined;
    if (url && file) return { url, file };
    throw new UatError('TRACKER_UNAVAILABLE', `${this.location} has ${other ? 'more than one' : 'no'} issue ${id}.`, {
      suggestion: other ? `Give ${other} a number of its own.` : 'Use an id that list() returned.',
    });
  }

  /** A file that someone else put here, or that cannot be read, is not one of ours. */
  async #read(url: string): Promise<IssueFile | undefined> {
    const file = parseIssueFile(await readText(url, 'issue', limits.planBytes).catch(() => ''));
    this.#seen.add(url);
    if (file) this.#byFingerprint.set(file.fingerprint, url);
    return file;
  }

  async #files(): Promise<string[]> {
    const names = await readdir(this.location).catch((thrown: unknown) => {
      if (systemCode(thrown) === 'ENOENT') return [];
      throw unwritable(this.location, thrown);
    });
    const ours = names.filter((name) => ISSUE_FILE.test(name)).sort();
    return ours.sort((a, b) => numberOf(a) - numberOf(b)).map((name) => join(this.location, name));
  }
}

/** Waiting for the disk would take most of the time, and an issue that a power cut loses is filed by the next run. */
async function writeNew(url: string, text: string): Promise<void> {
  // Signals and timers are heard only between turns.
  await setImmediate();
  try {
    writeFileSync(`${url}.tmp`, text);
    renameSync(`${url}.tmp`, url);
  } catch (cause) {
    rmSync(`${url}.tmp`, { force: true });
    throw unwritable(url, cause);
  }
}

function numberOf(url: string): number {
  return Number.parseInt(basename(url), 10) || 0;
}

function issueIn(file: IssueFile, url: string): TrackedIssue {
  const { title, body, state, decision } = file;
  return compact({
    id: String(numberOf(url)),
    url,
    title,
    body,
    state,
    decision,
    commentCount: commentsIn(file).length,
  });
}
