import { textAt } from '../../core/fields.js';
import type { JsonObject } from '../../core/json.js';
import { memoized } from '../../core/memo.js';
import { nextLinkIn } from '../../mcp/http/facts.js';
import type { IssueTracker, TrackerSettings } from '../tracker.js';
import { addressOf, authorOf, Forge, type ForgeOptions } from './forge.js';
import { Refusal } from './rest.js';

/** How to reach a repository on GitHub. */
export interface GitHubOptions extends ForgeOptions {
  /** For GitHub Enterprise, the address of the server or of its API. */
  url?: string;
}

const HEADERS = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };

/** Files issues in a repository on GitHub or GitHub Enterprise. */
export class GitHubTracker extends Forge {
  readonly provider = 'github';
  readonly limits = { title: 256, body: 65_536 };

  constructor(options: GitHubOptions) {
    const base = apiOf(options?.url ?? 'https://api.github.com');
    super({ ...options }, { name: 'GitHub', base, tokenName: 'GITHUB_TOKEN', headers: HEADERS, writeGapMs: 1000 });
  }

  /** @internal */
  protected everyIssue(query: string, signal?: AbortSignal): Promise<JsonObject[]> {
    // Not by label: GitHub drops the labels of a user without push access, and people remove them.
    return this.#pages(`${this.path}/issues?state=all&sort=created&direction=asc&per_page=100${query}`, signal);
  }

  /** @internal */
  protected everyComment(path: string, signal?: AbortSignal): Promise<JsonObject[]> {
    return this.#pages(`${path}?per_page=100`, signal);
  }

  /** @internal */
  protected async labelsFor(names: string[]): Promise<string[]> {
    return names;
  }

  /** @internal */
  protected async whoAmI(signal?: AbortSignal): Promise<string | undefined> {
    return textAt(await this.ifAllowed('/user', signal), 'login');
  }

  /** @internal A post's `author_association` is not enough: a member or a collaborator may have read access alone. */
  protected writers(signal?: AbortSignal): (post: JsonObject) => Promise<boolean | undefined> {
    const permissionOf = memoized((login) =>
      this.ifAllowed(`${this.path}/collaborators/${encodeURIComponent(login)}/permission`, signal),
    );
    return async (post) => {
      if (post.author_association === 'OWNER') return true;
      const level = textAt(await permissionOf(authorOf(post)), 'permission');
      if (level) return ['admin', 'maintain', 'write'].includes(level);
      return ['MEMBER', 'COLLABORATOR', undefined].includes(post.author_association as string) ? undefined : false;
    };
  }

  async #pages(first: string, signal?: AbortSignal): Promise<JsonObject[]> {
    const items: JsonObject[] = [];
    const seen = new Set<string>();
    for (let next: string | undefined = first; next; ) {
      // Half a list would make us file again what is in the other half.
      if (seen.has(next)) throw new Refusal(200, "GitHub's pages lead in a circle.", "Check the tracker's URL.");
      seen.add(next);
      const { body, headers } = await this.rest.get(next, signal);
      items.push(...this.listIn(body));
      next = nextLinkIn(headers);
    }
    return items;
  }
}

/** Enterprise Server has its API under `/api/v3`. The hosted kinds have it on a host of its own. */
function apiOf(url: string): string {
  const { origin, hostname, pathname } = addressOf(url, 'https://github.example.com');
  if (/^((www\.)?github|(?!api\.)[\w-]+\.ghe)\.com$/.test(hostname))
    return `https://api.${hostname.replace(/^www\./, '')}`;
  if (pathname !== '/') return origin + pathname;
  return /^(api\.|127\.|localhost$|\[::1\]$)/.test(hostname) ? origin : `${origin}/api/v3`;
}

export function trackerFrom({ repo, url, env, needed }: TrackerSettings): IssueTracker {
  // GitHub Actions sets the last two.
  const [token, api] = [env.GITHUB_TOKEN, url ?? (env.GITHUB_API_URL || undefined)];
  return new GitHubTracker({ token, url: api, repo: needed(repo ?? env.GITHUB_REPOSITORY, '--repo OWNER/NAME') });
}
