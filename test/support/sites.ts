import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiteaTracker, GitHubTracker, LocalTracker } from 'mcp-uat';
import { runOnFaulty } from './faulty.js';
import { startGitHub } from './github.js';
import { call, planOf, tempFolder } from './plans.js';

/** A site is a tracker, with what people can see and do there without going through mcp-uat. */
function forgeSite(api, repo, tracker, decline) {
  const path = `/repos/${repo}/issues`;
  const get = async (rest) => (await api('owner', 'GET', path + rest)).body;
  return {
    tracker,
    api: (user, method, rest, body) => api(user, method, path + rest, body),
    async issues() {
      const all = (await get('?state=all&per_page=100&limit=50')).sort((a, b) => a.number - b.number);
      const comments = async ({ number }) => (await get(`/${number}/comments`)).map(({ body }) => body);
      const labels = (issue) => issue.labels.map(({ name }) => name);
      return Promise.all(
        all.map(async (issue) => ({ ...issue, labels: labels(issue), comments: await comments(issue) })),
      );
    },
    say: (user, id, body) => api(user, 'POST', `${path}/${id}/comments`, { body }),
    close: (id) => api('owner', 'PATCH', `${path}/${id}`, { state: 'closed' }),
    edit: async (id, change) => api('owner', 'PATCH', `${path}/${id}`, { body: change((await get(`/${id}`)).body) }),
    decline: (id) => decline(`${path}/${id}`),
  };
}

export async function gitHubSite(options = {}) {
  const github = await startGitHub(options);
  const { api, repo, url, tokens } = github;
  const tracker = (more = {}) => new GitHubTracker({ repo, url, token: tokens.bot, writeGapMs: 0, ...more });
  const decline = (path) => api('owner', 'PATCH', path, { state: 'closed', state_reason: 'not_planned' });
  return { ...forgeSite(api, repo, tracker, decline), github };
}

export async function giteaSite(gitea) {
  const { api, url, tokens } = gitea;
  const repo = await gitea.newRepo();
  const tracker = (more = {}) => new GiteaTracker({ repo, url, token: tokens.bot, ...more });
  async function decline(path) {
    const label = await api('owner', 'POST', `/repos/${repo}/labels`, { name: "Reviewed/Won't Fix", color: '#ffffff' });
    await api('owner', 'POST', `${path}/labels`, { labels: [label.body.id] });
    await api('owner', 'PATCH', path, { state: 'closed' });
  }
  return { ...forgeSite(api, repo, tracker, decline), repo };
}

export function localSite(directory = tempFolder()) {
  const files = () => readdirSync(directory).map((name) => join(directory, name));
  const edit = (id, change) => writeFileSync(files()[id - 1], change(readFileSync(files()[id - 1], 'utf8')));
  return {
    directory,
    tracker: () => new LocalTracker({ directory }),
    issues: async () =>
      files().map((file) => {
        const text = readFileSync(file, 'utf8');
        const [body, ...comments] = text.split('<!-- mcp-uat comment -->');
        const read = (key) => new RegExp(`^${key}: (.*)`, 'm').exec(text)[1];
        const labels = read('labels').match(/\w+/g);
        return { title: JSON.parse(read('title')), state: read('state'), labels, body, comments };
      }),
    say: (_user, id, text) => appendFileSync(files()[id - 1], `\n${text}\n`),
    edit,
    close: (id) => edit(id, (text) => text.replace('state: open', 'state: closed')),
    decline: (id) => edit(id, (text) => text.replace('state: open', 'state: closed').replace('uat]', 'uat, wontfix]')),
  };
}

/** Runs a test for each tool in `replies`. It passes when the tool's reply is `ok`. */
export async function runWith(replies, options = {}) {
  const canned = Object.fromEntries(Object.entries(replies).map(([tool, state]) => [tool, { body: { state } }]));
  const plan = options.plan ?? planOf(Object.keys(replies).map((tool) => wantsOk(tool)));
  const run = await runOnFaulty(plan, { fallback: false, ...options, server: { canned } });
  const actions = run.results.issues_filed.map(({ action, issue }) => `${action} ${issue.id}`);
  return { ...run, actions };
}

export const wantsOk = (tool, more = {}) => call(tool, {}, 'response.state equals "ok"', more);

/** `amount` tools that each fail in a way of their own. */
export const broken = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, i) => [`tool_${i}`, 'bad']));
