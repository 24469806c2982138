import { itemsAt, textAt, textOf } from '../../core/fields.js';
import { compact, field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { uniqueBy } from '../../core/lists.js';
import { checkWholeNumber, invalidOption, usageError } from '../../core/options.js';
import type { IssueDraft } from '../../results/types.js';
import { markerIn, tagIn } from '../marker.js';
import type { IssueChange, IssueComment, IssueTracker, TrackedIssue, TrackerCallOptions } from '../tracker.js';
import { decisionIn } from './decision.js';
import { type Endpoint, Refusal, Rest } from './rest.js';

/** How to reach a repository's issues. */
export interface ForgeOptions {
  /** `owner/name`. */
  repo: string;
  /** With none, nothing is sent and issues are kept locally. */
  token: string | undefined;
  /** How long to wait for each answer. The default is 30 s. */
  timeoutMs?: number;
  /** The longest rate limit to wait out. The default is two minutes. */
  maxWaitMs?: number;
  /** The pause between two writes. The default is 1 s on GitHub, which asks for it, and none on Gitea. */
  writeGapMs?: number;
}

type Dialect = Pick<Endpoint, 'name' | 'base' | 'tokenName' | 'headers' | 'writeGapMs'>;

/** What GitHub and Gitea have in common. They differ in paging, labels and how they tell who may write. */
export abstract class Forge implements IssueTracker {
  abstract readonly provider: string;
  readonly location: string;
  /** @internal */
  protected readonly rest: Rest;
  /** @internal */
  protected readonly path: string;
  readonly #name: string;
  #login: string | undefined;

  /** @internal */
  protected constructor(options: ForgeOptions, dialect: Dialect) {
    const { repo, timeoutMs = 30_000, maxWaitMs = 120_000, writeGapMs = dialect.writeGapMs } = options;
    if (typeof repo !== 'string' || !/^(?!\.+\/)[\w.-]+\/(?!\.+$)[\w.-]+$/.test(repo)) {
      throw invalidOption('The repository', String(repo).replace(/\/\/.*@/, '//'), 'Write it as OWNER/NAME.');
    }
    const token = typeof options.token === 'string' ? options.token.trim() : options.token;
    if (token !== undefined && !(typeof token === 'string' && /^[!-~]*$/.test(token)))
      throw usageError(
        `The token for ${dialect.name} has characters that no token has.`,
        `Give the token alone, on one line. The command line reads it from ${dialect.tokenName}.`,
      );
    checkWholeNumber('timeoutMs', timeoutMs, 1);
    checkWholeNumber('maxWaitMs', maxWaitMs, 0);
    checkWholeNumber('writeGapMs', writeGapMs, 0);
    this.location = repo;
    this.path = `/repos/${repo}`;
    this.#name = dialect.name;
    this.rest = new Rest({ ...dialect, token, timeoutMs, maxWaitMs, writeGapMs });
  }

  async check({ signal }: TrackerCallOptions = {}): Promise<void> {
    await this.rest.get(`${this.path}/issues?per_page=1&limit=1`, signal);
    // A token that may only write issues cannot read the repository itself.
    const repository = await this.ifAllowed(this.path, signal);
    const fault =
      (field(repository, 'has_issues') === false && 'has issues switched off') ||
      (field(repository, 'archived') === true && 'is archived');
    if (fault) throw new Refusal(410, `${this.location} ${fault}.`, "Change that in the repository's settings.");
  }

  async list({ since, signal }: TrackerCallOptions & { since?: Date } = {}): Promise<TrackedIssue[]> {
    const query = since ? `&since=${since.toISOString().slice(0, 19)}Z` : '';
    const all = uniqueBy(await this.everyIssue(query, signal), (issue) => issue.number);
    const mayWrite = this.writers(signal);
    const issues: TrackedIssue[] = [];
    for (const issue of all.sort((a, b) => Number(a.number) - Number(b.number))) {
      if (issue.pull_request) continue;
      // Anyone can copy a marker into an issue of their own. Without one, the author is of no interest.
      const isForged = markerIn(textOf(issue.body)) && !(await this.#isOurs(issue, mayWrite, signal));
      if (!isForged) issues.push(this.#tracked(issue));
    }
    return issues;
  }

  async create({ title, body, labels }: IssueDraft, { signal }: TrackerCallOptions = {}): Promise<TrackedIssue> {
    const fields = { title, body, labels: await this.labelsFor(labels, signal) };
    const { body: issue } = await this.rest.write('POST', `${this.path}/issues`, fields, signal);
    this.#login ??= authorOf(issue) || undefined;
    return this.#tracked(issue);
  }

  async update(id: string, { state, body }: IssueChange, { signal }: TrackerCallOptions = {}): Promise<void> {
    await this.rest.write('PATCH', this.#issuePath(id), compact({ state, body }), signal);
  }

  async comment(id: string, body: string, { signal }: TrackerCallOptions = {}): Promise<void> {
    await this.rest.write('POST', `${this.#issuePath(id)}/comments`, { body }, signal);
  }

  async comments(id: string, { signal }: TrackerCallOptions = {}): Promise<IssueComment[]> {
    const mayWrite = this.writers(signal);
    const comments: IssueComment[] = [];
    for (const comment of await this.everyComment(`${this.#issuePath(id)}/comments`, signal)) {
      const body = textOf(comment.body);
      const trusted = tagIn(body) || isBot(comment) ? false : await mayWrite(comment);
      comments.push({ author: authorOf(comment), body, trusted });
    }
    return comments;
  }

  /** @internal Every page of open and closed issues. `query` is added to the address. */
  protected abstract everyIssue(query: string, signal?: AbortSignal): Promise<JsonObject[]>;
  /** @internal */
  protected abstract everyComment(path: string, signal?: AbortSignal): Promise<JsonObject[]>;
  /** @internal The labels as a new issue must name them. */
  protected abstract labelsFor(names: string[], signal?: AbortSignal): Promise<Json[]>;
  /** @internal The name of the token's user, if the token may know it. */
  protected abstract whoAmI(signal?: AbortSignal): Promise<string | undefined>;
  /** @internal A way to tell whether the author of an issue or a comment has write access. `undefined` is "cannot tell". */
  protected abstract writers(signal?: AbortSignal): (post: JsonObject) => Promise<boolean | undefined>;

  /** @internal The answer, or `undefined` when this token may not have it. */
  protected ifAllowed(path: string, signal?: AbortSignal): Promise<Json | undefined> {
    return unlessRefused(this.rest.get(path, signal).then(({ body }) => body));
  }

  /** @internal */
  protected listIn(body: Json): JsonObject[] {
    if (Array.isArray(body)) return body.filter(isObject);
    throw new Refusal(200, `${this.#name} answered with something other than a list.`, "Check the tracker's URL.");
  }

  /** Ours, or that of another token of the team: an app's, or a maintainer's. Only the team can set a label. */
  async #isOurs(issue: JsonObject, mayWrite: ReturnType<Forge['writers']>, signal?: AbortSignal): Promise<boolean> {
    if (isBot(issue) || !authorOf(issue)) return true;
    if (isGhost(issue)) return labelsOf(issue).includes('uat');
    this.#login ??= (await this.whoAmI(signal)) ?? '';
    return authorOf(issue) === this.#login || ((await mayWrite(issue)) ?? labelsOf(issue).includes('uat'));
  }

  #tracked(issue: Json): TrackedIssue {
    const [number, comments] = [field(issue, 'number'), field(issue, 'comments')];
    if (typeof number !== 'number') throw new Error(`${this.#name} answered with an issue that has no number`);
    const closed = field(issue, 'state') === 'closed';
    const reason = closed ? textAt(issue, 'state_reason') : '';
    return compact({
      id: String(number),
      url: textAt(issue, 'html_url') || undefined,
      title: textAt(issue, 'title'),
      body: textAt(issue, 'body'),
      state: closed ? 'closed' : 'open',
      decision: decisionIn([reason, ...labelsOf(issue)], closed),
      closedAt: (closed && textAt(issue, 'closed_at')) || undefined,
      commentCount: typeof comments === 'number' ? comments : undefined,
    });
  }

  #issuePath(id: string): string {
    if (!/^\d+$/.test(id)) throw invalidOption("An issue's id", id, 'Use an id that list() returned.');
    return `${this.path}/issues/${id}`;
  }
}

/** A forge's address, checked, with no slash at its end. */
export function addressOf(url: unknown, example: string): URL {
  const address = URL.canParse(String(url)) ? new URL(String(url)) : undefined;
  if (address && /^https?:$/.test(address.protocol) && !address.username && !address.password) {
    return new URL(address.origin + address.pathname.replace(/\/+$/, ''));
  }
  // The value is not shown, since it may hold a password.
  throw usageError(
    "The tracker's URL is not an http or https address without credentials.",
    `Write it like ${example}.`,
  );
}

export async function unlessRefused<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (thrown) {
    if (thrown instanceof Refusal && thrown.status >= 400) return undefined;
    throw thrown;
  }
}

export const authorOf = (post: Json | undefined) => textAt(field(post, 'user'), 'login');

/** The id of the user that a job's token acts as, on Gitea and Forgejo. They give users no `type`. */
const ACTIONS_USER = -2;

const isBot = (post: JsonObject) => field(post.user, 'type') === 'Bot' || field(post.user, 'id') === ACTIONS_USER;

/** Both forges show this author for a deleted account, and Gitea for an issue that was migrated from elsewhere. */
const isGhost = (post: JsonObject) => authorOf(post).toLowerCase() === 'ghost';

const labelsOf = (issue: Json) => itemsAt(issue, 'labels').map((label) => textOf(field(label, 'name') ?? label));
