import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { systemCode } from '../core/errors.js';
import { readText, unwritable } from '../core/files.js';
import { limits } from '../core/limits.js';
import { invalidOption } from '../core/options.js';
import { words } from '../core/text.js';
import type { IssueDraft } from '../results/types.js';
import type { IssueTracker, TrackedIssue } from './tracker.js';

const LOCAL_ISSUE_FORMAT_VERSION = 1;
const ISSUE_FILE = /^(\d+)(-.*)?\.md$/;

/** Keeps each issue as a Markdown file, such as `0003-update-note.md`, with its state in the front matter. */
export class LocalTracker implements IssueTracker {
  readonly provider = 'local';
  readonly #directory: string;
  readonly #writes = new PQueue({ concurrency: 1 });

  constructor({ directory = join('.uat', 'issues') }: { directory?: string } = {}) {
    if (typeof directory !== 'string' || directory === '') {
      throw invalidOption('directory', directory, "Pass a folder, such as 'uat/issues'.");
    }
    this.#directory = directory;
  }

  async list(): Promise<TrackedIssue[]> {
    const issues: TrackedIssue[] = [];
    for (const { name, number } of await this.#files()) {
      const url = join(this.#directory, name);
      // A file that someone else put here, or that cannot be read, is not one of ours.
      const text = await readText(url, 'issue', limits.planBytes).catch(() => '');
      const frontMatter = /^\s*---[ \t]*\n(.*?)\n---/s.exec(text)?.[1] ?? '';
      const read = (key: string) => new RegExp(`^${key}:\\s*["']?(\\w+)`, 'im').exec(frontMatter)?.[1]?.toLowerCase();
      const fingerprint = read('fingerprint');
      if (fingerprint)
        issues.push({ id: String(number), url, fingerprint, state: read('state') === 'closed' ? 'closed' : 'open' });
    }
    return issues;
  }

  create(draft: IssueDraft, { tool }: { tool: string }): Promise<TrackedIssue> {
    return this.#writes.add(async () => {
      const slug =
        words(tool)
          .join('-')
          .replace(/[^a-z\d-]/g, '')
          .slice(0, 60) || 'issue';
      for (;;) {
        const number = (await this.#files()).reduce((last, file) => Math.max(last, file.number), 0) + 1;
        const url = join(this.#directory, `${String(number).padStart(4, '0')}-${slug}.md`);
        try {
          await mkdir(this.#directory, { recursive: true });
          await writeFile(url, format(draft, number), { flag: 'wx' });
          return { id: String(number), url, fingerprint: draft.fingerprint, state: 'open' };
        } catch (thrown) {
          const taken = systemCode(thrown) === 'EEXIST' && (await this.#files()).some((file) => file.number >= number);
          if (!taken) throw unwritable(url, thrown);
        }
      }
    });
  }

  async #files(): Promise<{ name: string; number: number }[]> {
    const names = await readdir(this.#directory).catch((thrown: unknown) => {
      if (systemCode(thrown) === 'ENOENT') return [];
      throw unwritable(this.#directory, thrown);
    });
    return names.sort().flatMap((name) => (ISSUE_FILE.test(name) ? [{ name, number: Number.parseInt(name, 10) }] : []));
  }
}

function format({ title, body, labels, severity, fingerprint }: IssueDraft, id: number): string {
  const fields = [
    `format_version: ${LOCAL_ISSUE_FORMAT_VERSION}`,
    `id: ${id}`,
    `title: ${JSON.stringify(title)}`,
    'state: open',
    `severity: ${severity}`,
    `fingerprint: "${fingerprint}"`,
    `labels: [${labels.join(', ')}]`,
    `created_at: "${new Date().toISOString()}"`,
  ];
  return `---\n${fields.join('\n')}\n---\n\n${body}\nLabels: ${labels.join(', ')}\n`;
}
