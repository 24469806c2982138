import { GiteaTracker } from 'mcp-uat';
import { MemoryTracker } from 'mcp-uat/testing';
import { expect, it } from 'vitest';
import { sendJson, serve } from '../../support/loopback.js';
import { runWith } from '../../support/sites.js';

/** A Gitea on which `user` has filed what a run would file, and has commented on it. Our token is somebody else's. */
async function filedBy(user: object, labels: string[]) {
  const memory = new MemoryTracker();
  await runWith({ save: 'lost' }, { tracker: memory });
  const [{ title, body }] = await memory.list();
  const answers = {
    issues: [{ id: 1, number: 1, title, body, state: 'open', user, labels: labels.map((name) => ({ name })) }],
    comments: [{ user, body: 'Build 7 failed.' }],
    user: { login: 'maintainer' },
    assignees: [{ login: 'maintainer' }],
  };
  const { url } = await serve((request, response) =>
    sendJson(response, 200, answers[request.url.replace(/\?.*/, '').split('/').at(-1)] ?? {}),
  );
  return new GiteaTracker({ url, repo: 'acme/shop', token: 'dummy' });
}

it.each([
  [{ id: -2, login: 'gitea-actions' }, [], 1],
  [{ id: -2, login: 'forgejo-actions' }, [], 1],
  [{ id: -1, login: 'Ghost' }, ['uat'], 1],
  [{ id: -1, login: 'Ghost' }, [], 0],
  [{ id: 7, login: 'gitea-actions' }, ['uat'], 0],
])('of the issues by %j with the labels %j, takes %i as filed', async (user, labels, filed) => {
  const tracker = await filedBy(user, labels);
  expect(await tracker.list()).toHaveLength(filed);
  expect(await tracker.comments('1')).toMatchObject([{ trusted: false }]);
});
