import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { sendJson, serve } from './loopback.js';

const USERS = {
  owner: { permission: 'admin', association: 'OWNER' },
  bot: { permission: 'write', association: 'COLLABORATOR' },
  writer: { permission: 'write', association: 'COLLABORATOR' },
  reader: { permission: 'read', association: 'COLLABORATOR' },
  member: { permission: 'read', association: 'MEMBER' },
  // The repository is public, so anyone can read it.
  stranger: { permission: 'read', association: 'NONE' },
};
const REPO = 'acme/shop';
const BY_ID = '/repositories/4242';
const LIMITS = { primary: 5000, primaryWindowMs: 3_600_000, creations: 80, creationWindowMs: 60_000, writeMs: 2 };
const REASONS = [undefined, null, 'completed', 'not_planned', 'duplicate', 'reopened'];

type User = keyof typeof USERS;
type Reply = { status: number; body: unknown; headers?: Record<string, string | number> };
type Fields = { title?: string; body?: string; state?: string; state_reason?: string | null; labels?: string[] };
type Post = { id: number; author: User; body: string | null; created_at: string; updated_at: string };
type Issue = Post & Required<Omit<Fields, 'body'>> & { number: number; pull_request?: boolean; comments: Post[] };
type Call = { method: string; path: string; query: Record<string, string>; body: string };
type Logged = Call & { headers: IncomingHttpHeaders; status?: number; at: number };
/** Return `proceed()` to answer as usual; call it and return nothing to have the effect but not send the reply. */
type Interceptor = (request: Logged, response: ServerResponse, proceed: () => Promise<Reply>) => unknown;

/** A strict stand-in for GitHub's issues API, written from its documentation. It ends with the current test. */
export async function startGitHub({ prefix = '', app = false } = {}) {
  const tokens = Object.fromEntries(Object.keys(USERS).map((user) => [user, `dummy-${user}-token`]));
  const settings = { issuesEnabled: true, archived: false, renamedTo: '', limits: { ...LIMITS } };
  const requests: Logged[] = [];
  const limiter = rateLimiter(settings);
  let interceptor: Interceptor | undefined;

  const server = await serve(async ({ method = 'GET', url: target = '/', headers }, response, body) => {
    const request: Logged = { ...toCall(method, target, body), headers, at: Date.now() };
    requests.push(request);
    let answered: Reply | undefined;
    const proceed = async () => (answered ??= await answer(request));
    const result = await (interceptor ? interceptor(request, response, proceed) : proceed());
    if (answered && result === answered) sendJson(response, answered.status, answered.body, answered.headers);
    if (response.headersSent) request.status = response.statusCode;
  });
  const url = server.url + prefix;
  const { issues, seed, route } = repository(url, app, settings);

  async function answer(request: Logged): Promise<Reply> {
    const { authorization, 'user-agent': agent, 'x-github-api-version': version = '2022-11-28' } = request.headers;
    const user = (Object.keys(USERS) as User[]).find((name) => authorization === `Bearer ${tokens[name]}`);
    return limiter(user, request.method, () => {
      if (!agent) return refuse(403, 'Please make sure your request has a User-Agent header');
      if (!user) return refuse(401, authorization ? 'Bad credentials' : 'Requires authentication');
      if (version !== '2022-11-28') return refuse(400, `The API version "${version}" is not supported.`);
      if (!request.path.startsWith(`${prefix}/`)) return refuse(404, 'Not Found');
      return route(user, { ...request, path: request.path.slice(prefix.length) });
    });
  }

  /** Acts as a person would, with no log and no rate limit. `path` has no prefix. */
  async function api(user: User, method: string, path: string, body?: unknown) {
    const reply = route(user, toCall(method, path, JSON.stringify(body) ?? ''));
    return { status: reply.status, body: JSON.parse(JSON.stringify(reply.body)) };
  }
  function intercept(next?: Interceptor) {
    interceptor = next;
  }
  return { url, repo: REPO, tokens, api, issues, seed, requests, settings, intercept, stop: server.stop };
}

/** The primary limit counts each user's requests; the secondary ones, creations and overlapping writes. */
function rateLimiter(settings: { limits: typeof LIMITS }) {
  const usage = new Map<User | undefined, { since: number; used: number; created: number[]; writing: boolean }>();
  const secondary = (ms: number) => ({
    ...refuse(403, 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.'),
    headers: { 'retry-after': Math.ceil(ms / 1000) },
  });

  return async (user: User | undefined, method: string, act: () => Reply): Promise<Reply> => {
    const { primary, primaryWindowMs, creations, creationWindowMs, writeMs } = settings.limits;
    const now = Date.now();
    const own = usage.get(user) ?? { since: now, used: 0, created: [], writing: false };
    usage.set(user, own);
    const reset = () => Math.ceil((own.since + primaryWindowMs) / 1000);
    if (now >= reset() * 1000) Object.assign(own, { since: now, used: 0 });

    async function admit(): Promise<Reply> {
      if (own.used >= primary) return refuse(403, 'API rate limit exceeded for user.');
      own.used++;
      if (method === 'GET') return act();
      if (own.writing) return secondary(1000);
      own.created = own.created.filter((at) => at > now - creationWindowMs);
      if (method === 'POST' && own.created.length >= creations) {
        return secondary((own.created[0] ?? now) + creationWindowMs - now);
      }
      // A write takes a moment, so that a second one can be caught overlapping it.
      own.writing = true;
      await sleep(writeMs);
      own.writing = false;
      const reply = act();
      if (reply.status === 201) own.created.push(now);
      return reply;
    }

    const reply = await admit();
    const quota = { limit: primary, remaining: Math.max(0, primary - own.used), used: own.used, reset: reset() };
    const headers = Object.entries({ ...quota, resource: 'core' }).map(([key, value]) => [`x-ratelimit-${key}`, value]);
    return { ...reply, headers: { ...Object.fromEntries(headers), ...reply.headers } };
  };
}

function repository(
  url: string,
  app: boolean,
  settings: { issuesEnabled: boolean; archived: boolean; renamedTo: string },
) {
  const issues: Issue[] = [];
  let lastId = 1000;
  const name = () => settings.renamedTo || REPO;
  const isApp = (user: User) => app && user === 'bot';
  const canPush = (user: User) => USERS[user].permission !== 'read';
  const account = (user: User) => ({
    login: isApp(user) ? 'github-actions[bot]' : user,
    id: Object.keys(USERS).indexOf(user) + 1,
    type: isApp(user) ? 'Bot' : 'User',
  });
  const post = (author: User, body?: string) => ({
    id: ++lastId,
    author,
    body: body || null,
    created_at: stamp(),
    updated_at: stamp(),
  });
  const page = (issue: Issue) => `${new URL(url).origin}/${name()}/issues/${issue.number}`;
  const showPost = ({ author, ...rest }: Post, html_url: string) => ({
    ...rest,
    html_url,
    user: account(author),
    author_association: isApp(author) ? 'NONE' : USERS[author].association,
  });
  const showComment = (issue: Issue, comment: Post) => showPost(comment, `${page(issue)}#issuecomment-${comment.id}`);
  const show = (issue: Issue) => ({
    ...showPost(issue, page(issue)),
    labels: issue.labels.map((label) => ({ name: label, color: 'ededed' })),
    comments: issue.comments.length,
    pull_request: issue.pull_request ? { url: `${url}/repos/${name()}/pulls/${issue.number}` } : undefined,
  });

  /** Adds issues at once, or pull requests with `pull_request: true`. */
  function seed(count: number, fields: Partial<Issue> = {}): Issue[] {
    return Array.from({ length: count }, () => {
      const number = issues.length + 1;
      const blank = { number, title: `Issue ${number}`, state: 'open', state_reason: null, labels: [], comments: [] };
      const issue = { ...post('writer'), ...blank, ...structuredClone(fields) };
      issues.push(issue);
      return issue;
    });
  }

  function route(user: User, call: Call): Reply {
    const { method, path, query } = call;
    if (method === 'GET' && path === '/user') {
      return isApp(user) ? refuse(403, 'Resource not accessible by integration') : ok(account(user));
    }
    const [, root, rest = ''] = /^(\/repos\/[^/]+\/[^/]+|\/repositories\/\d+)(.*)$/.exec(path) ?? [];
    if (root !== BY_ID && root?.toLowerCase() !== `/repos/${name()}`.toLowerCase()) {
      if (root?.toLowerCase() !== `/repos/${REPO}`) return refuse(404, 'Not Found');
      const location = address(url + BY_ID + rest, query);
      return { ...refuse(method === 'GET' ? 301 : 307, 'Moved Permanently'), headers: { location } };
    }
    if (method === 'GET' && rest === '') {
      // An installation token has permissions of its own, which this object does not show.
      const permissions = { admin: user === 'owner', push: canPush(user) && !isApp(user), pull: !isApp(user) };
      return ok({ full_name: name(), has_issues: settings.issuesEnabled, archived: settings.archived, permissions });
    }
    const login = /^\/collaborators\/([^/]+)\/permission$/.exec(rest)?.[1];
    if (method === 'GET' && login) {
      if (!canPush(user)) return refuse(403, 'Must have push access to view collaborator permission.');
      if (!Object.hasOwn(USERS, login)) return refuse(404, `${login} is not a user`);
      const { permission } = USERS[login as User];
      return ok({ permission, role_name: permission, user: account(login as User) });
    }
    return /^\/issues(\/\d+(\/comments)?)?$/.test(rest) ? routeIssues(user, call, rest) : refuse(404, 'Not Found');
  }

  function routeIssues(user: User, { method, query, body }: Call, rest: string): Reply {
    const action = `${method} ${rest.replace(/\d+/, 'N')}`;
    const paged = (items: unknown[]) => paginate(items, url + BY_ID + rest, query);
    if (action === 'GET /issues') {
      if (!['open', 'closed', 'all', undefined].includes(query.state)) return invalid('state');
      const visible = issues.filter((issue) => settings.issuesEnabled || issue.pull_request);
      const created = visible.filter(({ author }) => !query.creator || account(author).login === query.creator);
      return paged(select(created, query).map(show));
    }
    if (!settings.issuesEnabled) return refuse(410, 'Issues are disabled for this repo');
    if (method !== 'GET' && settings.archived) return refuse(403, 'Repository was archived so is read-only.');
    const fields = method === 'GET' ? {} : parseFields(body);
    if (!fields) return refuse(400, 'Problems parsing JSON');
    const wrong = wrongField(fields);
    if (wrong) return invalid(wrong);
    const labels = canPush(user) ? fields.labels : undefined;
    if (action === 'POST /issues') {
      if (!fields.title) return invalid('title');
      return ok(seed(1, { ...post(user, fields.body), title: fields.title, labels: labels ?? [] }).map(show)[0], 201);
    }
    const issue = issues.find(({ number }) => number === Number(rest.split('/')[2]));
    if (!issue) return refuse(404, 'Not Found');
    switch (action) {
      case 'GET /issues/N':
        return ok(show(issue));
      case 'PATCH /issues/N': {
        if (!canPush(user) && issue.author !== user) return refuse(403, 'Must have admin rights to Repository.');
        const { title = issue.title, body = issue.body, state = issue.state, state_reason } = fields;
        // The reason is ignored unless the state changes.
        if (state !== issue.state) issue.state_reason = state === 'open' ? 'reopened' : (state_reason ?? 'completed');
        return ok(
          show(Object.assign(issue, { title, body, state, labels: labels ?? issue.labels, updated_at: stamp() })),
        );
      }
      case 'GET /issues/N/comments':
        return paged(issue.comments.filter(updatedSince(query)).map((comment) => showComment(issue, comment)));
      case 'POST /issues/N/comments': {
        if (!fields.body?.trim()) return invalid('body');
        const comment = post(user, fields.body);
        issue.comments.push(comment);
        issue.updated_at = comment.created_at;
        return ok(showComment(issue, comment), 201);
      }
      default:
        return refuse(404, 'Not Found');
    }
  }
  return { issues, seed, route };
}

function select(issues: Issue[], query: Call['query']): Issue[] {
  const { state = 'open', labels = '', sort, direction } = query;
  const wanted = labels.toLowerCase().split(',').filter(Boolean);
  const rank = (issue: Issue) =>
    sort === 'comments' ? issue.comments.length : Date.parse(sort === 'updated' ? issue.updated_at : issue.created_at);
  return issues
    .filter((issue) => state === 'all' || issue.state === state)
    .filter((issue) => wanted.every((name) => issue.labels.some((label) => label.toLowerCase() === name)))
    .filter(updatedSince(query))
    .sort((a, b) => (rank(a) - rank(b) || a.number - b.number) * (direction === 'asc' ? 1 : -1));
}

function paginate(items: unknown[], base: string, query: Call['query']): Reply {
  const size = Math.min(Number(query.per_page) || 30, 100);
  const page = Number(query.page) || 1;
  const last = Math.ceil(items.length / size);
  const link = Object.entries({
    ...(page > 1 && { prev: page - 1, first: 1 }),
    ...(page < last && { next: page + 1, last }),
  })
    .map(([rel, number]) => `<${address(base, { ...query, page: String(number) })}>; rel="${rel}"`)
    .join(', ');
  return { ...ok(items.slice((page - 1) * size, page * size)), headers: link ? { link } : {} };
}

function parseFields(text: string): Fields | undefined {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return undefined;
  }
}

function wrongField({ title, body, state, state_reason, labels = [] }: Fields): string | undefined {
  const fits = (text: unknown, limit: number) => typeof text === 'string' && [...text].length <= limit;
  if (title !== undefined && !(fits(title, 256) && title.trim())) return 'title';
  if (!fits(body ?? '', 65_536)) return 'body';
  if (!['open', 'closed', undefined].includes(state)) return 'state';
  if (!REASONS.includes(state_reason)) return 'state_reason';
  return Array.isArray(labels) && labels.every((label) => fits(label, 50)) ? undefined : 'labels';
}

function toCall(method: string, target: string, body: string): Call {
  const { pathname, searchParams } = new URL(target, 'http://127.0.0.1');
  return { method, path: pathname, query: Object.fromEntries(searchParams), body };
}

const stamp = () => new Date().toISOString().replace(/\.\d+/, '');
const address = (base: string, query: Call['query']) => `${base}?${new URLSearchParams(query)}`.replace(/\?$/, '');
const updatedSince = (query: Call['query']) => (post: Post) =>
  Date.parse(post.updated_at) >= Date.parse(query.since ?? '1970');
const ok = (body: unknown, status = 200): Reply => ({ status, body });
const refuse = (status: number, message: string): Reply => ok({ message, status: String(status) }, status);
const invalid = (field: string) => ok({ message: 'Validation Failed', errors: [{ field, code: 'invalid' }] }, 422);
