import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import { systemCode, UatError } from '../core/errors.js';
import { readText, unwritable, writeAtomically } from '../core/files.js';
import { compact } from '../core/json.js';
import { limits } from '../core/limits.js';
import { lock } from '../core/lock.js';
import { invalidOption } from '../core/options.js';
import { words } from '../core/text.js';
import type { IssueDraft } from '../results/types.js';
import { changed, commentsIn, type IssueFile, newIssueFile, parseIssueFile, withComment } from './local-file.js';
import type { IssueChange, IssueComment, IssueTracker, TrackedIssue } from './tracker.js';

const ISSUE_FILE = /^(\d+)(-.*)?\.md$/;
/** It waits about ten seconds for another process, and does not mind a run that holds the same folder. */
const LOCK = { kind: '.filing', attempts: 200 };

/** Keeps each issue as a Markdown file, such as `0003-update-note.md`, with its state in the front matter. */
export class LocalTracker implements IssueTracker {
  readonly provider = 'local';
  readonly local = true;
  readonly location: string;
  readonly #writes = new PQueue({ concurrency: 1 });
  /** The fingerprint in each file that has been read, so that a run with many failures reads each once. */
  readonly #fingerprints = new Map<string, string | undefined>();

  constructor({ directory = join('.uat', 'issues') }: { directory?: string } = {}) {
    if (typeof directory !== 'string' || directory === '') {
      throw invalidOption('directory', directory, "Pass a folder, such as 'uat/issues'.");
    }
    this.location = directory;
  }

  async list(): Promise<TrackedIssue[]> {
    const issues: TrackedIssue[] = [];
    for (const url of await this.#files()) {
      const file = await this.#read(url);
      if (file) issues.push(issueIn(file, url));
    }
    return issues;
  }

  /** Runs that share the folder may file one failure at the same time. The second is given the issue of the first. */
  create(draft: IssueDraft): Promise<TrackedIssue> {
    return this.#exclusively(async () => {
      const files = await this.#files();
      for (const url of files) {
        if (this.#fingerprints.has(url) && this.#fingerprints.get(url) !== draft.fingerprint) continue;
        const file = await this.#read(url);
        if (file?.fingerprint === draft.fingerprint) return issueIn(file, url);
      }
      const number = numberOf(files.at(-1) ?? '') + 1;
      const slug = words(draft.tool ?? '').join('-');
      const name = `${String(number).padStart(4, '0')}-${slug.replace(/[^a-z\d-]/g, '').slice(0, 60) || 'issue'}.md`;
      const url = join(this.location, name);
      await writeAtomically(url, newIssueFile(draft, number));
      this.#fingerprints.set(url, draft.fingerprint);
      return { id: String(number), url, title: draft.title, body: draft.body, state: 'open' };
    });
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

  #exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#writes.add(async () => {
      const release = await lock(this.location, LOCK);
      return work().finally(release);
    });
  }

  async #find(id: string): Promise<{ url: string; file: IssueFile }> {
    const [url, other] = (await this.#files()).filter((each) => String(numberOf(each)) === id);
    const file = url && !other ? await this.#read(url) : undefined;
    if (url && file) return { url, file };
    throw new UatError('TRACKER_UNAVAILABLE', `${this.location} has ${other ? 'more than one' : 'no'} issue ${id}.`, {
      suggestion: other ? `Give ${other} a number of its own.` : 'Use an id that list() returned.',
    });
  }

  /** A file that someone else put here, or that cannot be read, is not one of ours. */
  async #read(url: string): Promise<IssueFile | undefined> {
    const file = parseIssueFile(await readText(url, 'issue', limits.planBytes).catch(() => ''));
    this.#fingerprints.set(url, file?.fingerprint);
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
