import { GitHubTracker, LocalTracker, syncIssues } from 'mcp-uat';
import { describe, expect, it, vi } from 'vitest';
import { forgeSuite, lifecycleSuite } from '../../support/lifecycle.js';
import { sendJson, serve } from '../../support/loopback.js';
import { broken, gitHubSite, localSite, runWith } from '../../support/sites.js';

const isCreate = ({ method, path }) => method === 'POST' && path.endsWith('/issues');
const isList = ({ method, path }) => method === 'GET' && path.endsWith('/issues');

describe('the GitHub stand-in', () => {
  lifecycleSuite(gitHubSite);
  forgeSuite(gitHubSite);
});

describe('GitHubTracker', () => {
  it('knows its issues under the token of an app, at an Enterprise address', async () => {
    const site = await gitHubSite({ app: true, prefix: '/api/v3' });
    expect((await runWith({ save: 'lost' }, { tracker: site.tracker() })).actions).toEqual(['created 1']);
    expect((await runWith({ save: 'lost' }, { tracker: site.tracker() })).actions).toEqual(['unchanged 1']);
  });

  it('knows its issues when their labels were dropped', async () => {
    const site = await gitHubSite();
    const options = () => ({ tracker: site.tracker({ token: site.github.tokens.stranger }) });
    await runWith({ save: 'lost' }, options());
    expect((await runWith({ save: 'lost' }, options())).actions).toEqual(['unchanged 1']);
    expect(site.github.issues).toMatchObject([{ labels: [] }]);
  });

  it.each([
    [undefined, 'https://api.github.com'],
    ['https://github.com/', 'https://api.github.com'],
    ['https://acme.ghe.com', 'https://api.acme.ghe.com'],
    ['https://git.example.com', 'https://git.example.com/api/v3'],
    ['https://git.example.com/api/v3/', 'https://git.example.com/api/v3'],
  ])('finds the API of %s', async (url, api) => {
    const fetch = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => Response.json([]));
    await new GitHubTracker({ repo: 'a/b', token: 'dummy', url }).list();
    const [[asked]] = fetch.mock.calls;
    fetch.mockRestore();
    expect(String(asked).split('?')[0]).toBe(`${api}/repos/a/b/issues`);
  });

  it('lists by the page, not by the failure', async () => {
    const { github, tracker } = await gitHubSite();
    github.seed(500, { updated_at: '2026-01-01T00:00:00Z' });
    github.seed(20, { pull_request: true, updated_at: '2026-01-01T00:00:00Z' });
    for (const action of ['created', 'unchanged']) {
      github.requests.length = 0;
      const { actions } = await runWith(broken(50), { tracker: tracker(), maxNewIssues: 50 });
      expect(actions.filter((each) => each.startsWith(action))).toHaveLength(50);
      // The check, six pages, and a look for twins after creating.
      expect(github.requests.filter(isList)).toHaveLength(action === 'created' ? 8 : 7);
      expect(github.requests.filter((request) => !isList(request) && !isCreate(request)).length).toBeLessThan(3);
    }
  });

  it('leaves an issue that was closed as a duplicate, and still fails', async () => {
    const site = await gitHubSite();
    await runWith({ save: 'lost' }, { tracker: site.tracker() });
    await site.api('owner', 'PATCH', '/1', { state: 'closed', state_reason: 'duplicate' });
    const { actions, tests } = await runWith({ save: 'lost' }, { tracker: site.tracker() });
    expect(actions).toEqual(['duplicate 1']);
    expect(tests[0].known_failure).toBeUndefined();
  });

  it('reopens an issue that is locked against comments', async () => {
    const site = await gitHubSite();
    await runWith({ save: 'lost' }, { tracker: site.tracker() });
    await site.close(1);
    site.github.intercept(({ path }, response, proceed) =>
      path.endsWith('/comments') ? sendJson(response, 403, {}) : proceed(),
    );
    expect((await runWith({ save: 'lost' }, { tracker: site.tracker() })).actions).toEqual(['reopened 1']);
  });

  it('follows a repository that was renamed', async () => {
    const { github, tracker } = await gitHubSite();
    github.settings.renamedTo = 'acme/store';
    expect(await runWith({ save: 'lost' }, { tracker: tracker() })).toMatchObject({
      actions: ['created 1'],
      warnings: [],
    });
  });

  it.each([
    ['issuesEnabled', false, 'has issues switched off'],
    ['archived', true, 'is archived'],
  ])('checks %s', async (setting, value, message) => {
    const { github, tracker } = await gitHubSite();
    github.settings[setting] = value;
    await expect(tracker().check()).rejects.toThrow(message);
  });

  it('sends nothing in a dry run', async () => {
    const { github, tracker } = await gitHubSite();
    await runWith({ save: 'lost' }, { tracker: tracker(), dryRun: true });
    expect(github.requests).toEqual([]);
  });

  it.each([
    ['a redirect', (response, url) => response.writeHead(307, { location: url }).end()],
    ['a next page', (response, url) => sendJson(response, 200, [], { link: `<${url}>; rel="next"` })],
  ])('does not follow %s to another origin', async (_, answer) => {
    const { github, tracker } = await gitHubSite();
    const elsewhere = vi.fn((_request, response) => sendJson(response, 200, []));
    const { url } = await serve(elsewhere);
    github.intercept((_request, response) => answer(response, url));
    await expect(tracker().list()).rejects.toThrow('the token is sent only to');
    expect(elsewhere).not.toHaveBeenCalled();
  });

  it('keeps a token that is echoed out of its errors', async () => {
    const { github, tracker } = await gitHubSite();
    github.intercept(({ headers }, response) => sendJson(response, 400, { message: headers.authorization }));
    await expect(tracker().list()).rejects.toThrow('(Bearer [redacted])');
  });

  it.each([
    [{ repo: 'acme' }, 'repository'],
    [{ repo: '../x' }, 'repository'],
    [{ url: 'https://me:secret@example.com' }, 'without credentials'],
    [{ token: 'a\nb' }, 'characters that no token has'],
  ])('refuses %j', (options, message) => {
    expect(() => new GitHubTracker({ repo: 'a/b', token: 'dummy', ...options })).toThrow(message);
  });
});

describe('a limit on requests', () => {
  it.each([
    ['creations', { creations: 2, creationWindowMs: 1000 }],
    ['all requests', { primary: 4, primaryWindowMs: 1000 }],
  ])('on %s is waited out', async (_, limits) => {
    const { github, tracker } = await gitHubSite();
    Object.assign(github.settings.limits, limits);
    expect(await runWith(broken(3), { tracker: tracker() })).toMatchObject({ warnings: [] });
    expect(github.issues).toHaveLength(3);
    expect(github.requests.filter(({ status }) => status === 403)).toHaveLength(1);
  });

  it('is not met by default, since writes keep a second apart', async () => {
    const { github, tracker } = await gitHubSite();
    Object.assign(github.settings.limits, { creations: 1, creationWindowMs: 1000 });
    await runWith(broken(2), { tracker: tracker({ writeGapMs: undefined }) });
    expect(github.requests.filter(isCreate).map(({ status }) => status)).toEqual([201, 201]);
  });

  it('that lasts too long leaves the rest to a later sync', async () => {
    const { github, tracker } = await gitHubSite();
    const outbox = localSite();
    Object.assign(github.settings.limits, { creations: 1, creationWindowMs: 3_600_000 });
    const { actions, results } = await runWith(broken(3), { tracker: tracker(), fallback: outbox.tracker() });
    expect(actions).toEqual(['created 1', 'kept 1', 'kept 2']);
    expect(results.warnings[0].message).toMatch(/limits our requests until.*2 issues are kept in.*issues sync/);
    expect(github.requests.at(-1).status).toBe(403);

    github.settings.limits.creations = 80;
    const sync = () => syncIssues({ from: outbox.tracker(), to: tracker() });
    expect((await sync()).issues).toMatchObject([{ issue: { id: '2' } }, { issue: { id: '3' }, action: 'created' }]);
    expect(await sync()).toEqual({ issues: [], others: 0 });
    expect((await runWith(broken(3), { tracker: tracker() })).actions).toEqual([
      'unchanged 1',
      'unchanged 2',
      'unchanged 3',
    ]);
  });
});

describe('a create with no answer', () => {
  it.each([
    ['arrived and timed out', async (_response, proceed) => void (await proceed()), 1],
    ['arrived and gave 502', async (response, proceed) => (await proceed()) && sendJson(response, 502, {}), 1],
    ['never arrived', (response) => response.destroy(), 2],
  ])('that %s gives one issue', async (_, fail, creates) => {
    const { github, tracker } = await gitHubSite();
    const isFirst = (request) => request === github.requests.find(isCreate);
    github.intercept((request, response, proceed) => (isFirst(request) ? fail(response, proceed) : proceed()));
    const run = await runWith({ save: 'lost' }, { tracker: tracker({ timeoutMs: 2000 }) });
    expect(run).toMatchObject({ actions: ['created 1'], warnings: [] });
    expect(github.issues).toHaveLength(1);
    expect(github.requests.filter(isCreate)).toHaveLength(creates);
  });
});

describe('a tracker that is down', () => {
  async function outage() {
    const site = await gitHubSite();
    const outbox = localSite();
    const run = (replies, more = {}) =>
      runWith(replies, { tracker: site.tracker(), fallback: outbox.tracker(), ...more });
    const whileDown = async (work, isHit = () => true) => {
      site.github.intercept((request, response, proceed) => (isHit(request) ? sendJson(response, 503, {}) : proceed()));
      return work().finally(() => site.github.intercept());
    };
    return { site, outbox, run, whileDown };
  }

  it('is caught up with by the next run, which closes the copies', async () => {
    const { site, outbox, run, whileDown } = await outage();
    expect((await whileDown(() => run({ save: 'lost', load: 'lost' }))).actions).toEqual(['kept 1', 'kept 2']);
    expect((await run({ save: 'lost', load: 'ok' })).actions).toEqual(['created 1']);
    expect((await outbox.issues())[1].state).toBe('open');
    await run({ load: 'ok' }, { closeFixed: true });
    expect((await outbox.issues()).map(({ comments }) => comments.join())).toEqual([
      expect.stringContaining('Moved to http'),
      expect.stringContaining('Fixed'),
    ]);
    expect((await syncIssues({ from: outbox.tracker(), to: site.tracker() })).issues).toEqual([]);
  });

  it('in the middle of reopening gets the comment only once', async () => {
    const { site, run, whileDown } = await outage();
    await run({ save: 'lost' });
    await site.close(1);
    await whileDown(
      () => run({ save: 'lost' }),
      ({ method }) => method === 'PATCH',
    );
    expect((await run({ save: 'lost' })).actions).toEqual(['reopened 1']);
    expect(await site.issues()).toMatchObject([{ state: 'open', comments: [expect.stringContaining('Regression')] }]);
  });

  it('is not told by a late sync that a failure is back, when it was fixed since', async () => {
    const { site, outbox, run, whileDown } = await outage();
    await run({ save: 'lost' });
    await whileDown(() => run({ save: 'lost' }));
    Object.assign(site.github.issues[0], { state: 'closed', closed_at: new Date(Date.now() + 1000).toISOString() });
    expect((await syncIssues({ from: outbox.tracker(), to: site.tracker() })).issues).toMatchObject([
      { action: 'unchanged' },
    ]);
    expect(site.github.issues[0].state).toBe('closed');
  });

  it('gets from a sync only what was meant for it, unless all is asked for', async () => {
    const { site, outbox } = await outage();
    await runWith({ save: 'lost' }, { tracker: outbox.tracker() });
    const options = { from: new LocalTracker(outbox), to: site.tracker() };
    expect(await syncIssues(options)).toEqual({ issues: [], others: 1 });
    expect((await syncIssues({ ...options, all: true })).issues).toMatchObject([{ action: 'created' }]);
  });
});
