import { textAt, textOf } from '../../core/fields.js';
import { field, type Json, type JsonObject } from '../../core/json.js';
import type { IssueTracker, TrackerSettings } from '../tracker.js';
import { addressOf, authorOf, Forge, type ForgeOptions, unlessRefused } from './forge.js';

/** How to reach a repository on Gitea. */
export interface GiteaOptions extends ForgeOptions {
  /** The address of the server. */
  url: string;
}

const PAGE = 50;
const COLOURS: Record<string, string> = { bug: '#ee0701', uat: '#5319e7' };

/** Files issues in a repository on Gitea. It makes the labels that the repository lacks. */
export class GiteaTracker extends Forge {
  readonly provider = 'gitea';
  #labels: Map<string, Json | undefined> | undefined;

  constructor(options: GiteaOptions) {
    const { href } = addressOf(options?.url, 'https://gitea.example.com');
    const base = `${href.replace(/(\/api\/v1)?\/?$/, '')}/api/v1`;
    super(options, { name: 'Gitea', base, tokenName: 'GITEA_TOKEN', headers: {}, writeGapMs: 0 });
  }

  /** @internal */
  protected everyIssue(query: string, signal?: AbortSignal): Promise<JsonObject[]> {
    // Not by a search, whose index lags by seconds.
    return this.#pages(`${this.path}/issues?state=all&type=issues${query}&`, signal);
  }

  /** @internal Gitea does not page these. */
  protected async everyComment(path: string, signal?: AbortSignal): Promise<JsonObject[]> {
    return this.listIn((await this.rest.get(path, signal)).body);
  }

  /** @internal Gitea takes labels by id. Without write access none can be made, and the issue goes without. */
  protected async labelsFor(names: string[], signal?: AbortSignal): Promise<Json[]> {
    if (!this.#labels) {
      const all = (await unlessRefused(this.#pages(`${this.path}/labels?`, signal))) ?? [];
      // Names need not be unique. The oldest counts, so that every run chooses the same one.
      all.sort((a, b) => Number(b.id) - Number(a.id));
      this.#labels = new Map(all.map(({ name, id }) => [textOf(name).toLowerCase(), id]));
    }
    const labels = this.#labels;
    for (const name of names.filter((each) => !labels.has(each.toLowerCase()))) {
      const label = { name, color: COLOURS[name] ?? '#cccccc' };
      const made = await unlessRefused(this.rest.write('POST', `${this.path}/labels`, label, signal));
      labels.set(name.toLowerCase(), field(made?.body, 'id'));
    }
    return names.flatMap((name) => labels.get(name.toLowerCase()) ?? []);
  }

  /** @internal */
  protected async whoAmI(signal?: AbortSignal): Promise<string | undefined> {
    const user = await this.ifAllowed('/user', signal);
    if (user) return textAt(user, 'login');
    // A token for issues alone can still ask for an issue that its user made.
    const mine = await this.ifAllowed('/repos/issues/search?created=true&state=all&limit=1', signal);
    return Array.isArray(mine) ? authorOf(mine[0]) : undefined;
  }

  /** @internal Only an admin may ask for someone's permission, but those who can be assigned are those who can write. */
  protected writers(signal?: AbortSignal): (post: JsonObject) => Promise<boolean | undefined> {
    let assignees: Promise<Json | undefined> | undefined;
    return async (post) => {
      const login = authorOf(post);
      if (this.location.toLowerCase().startsWith(`${login.toLowerCase()}/`)) return true;
      assignees ??= this.ifAllowed(`${this.path}/assignees`, signal);
      const users = await assignees;
      return Array.isArray(users) ? users.some((user) => field(user, 'login') === login) : undefined;
    };
  }

  /** Its `Link` header names the configured address, which need not be ours, and an admin can make pages smaller. */
  async #pages(start: string, signal?: AbortSignal): Promise<JsonObject[]> {
    const items = new Map<Json | undefined, JsonObject>();
    for (let page = 1; ; page++) {
      const { body, headers } = await this.rest.get(`${start}limit=${PAGE}&page=${page}`, signal);
      const before = items.size;
      for (const item of this.listIn(body)) items.set(item.id ?? item.number, item);
      const total = Number(headers.get('x-total-count') ?? Number.POSITIVE_INFINITY);
      if (items.size === before || items.size >= total) return [...items.values()];
    }
  }
}

export function trackerFrom({ repo, url, env, needed }: TrackerSettings): IssueTracker {
  const address = needed(url, '--tracker-url https://gitea.example.com');
  return new GiteaTracker({ token: env.GITEA_TOKEN, url: address, repo: needed(repo, '--repo OWNER/NAME') });
}
