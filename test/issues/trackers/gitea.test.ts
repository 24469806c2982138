import { checkTracker } from 'mcp-uat/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { type Gitea, startGitea } from '../../support/gitea.js';
import { forgeSuite, lifecycleSuite } from '../../support/lifecycle.js';
import { call, planOf } from '../../support/plans.js';
import { describeWith } from '../../support/programs.js';
import { giteaSite, runWith } from '../../support/sites.js';

describeWith('gitea', 'a real Gitea', () => {
  let gitea: Gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea?.stop());

  lifecycleSuite(() => giteaSite(gitea));
  forgeSuite(() => giteaSite(gitea));

  it('lists beyond its first page', async () => {
    await expect(checkTracker((await giteaSite(gitea)).tracker(), { issues: 53 })).resolves.toHaveLength(9);
  });

  it('works with a token for issues alone, and says why it cannot take guidance', async () => {
    const site = await giteaSite(gitea);
    const options = () => ({ tracker: site.tracker({ token: gitea.issueOnlyToken }), closeFixed: true });
    expect(await runWith({ save: 'lost' }, options())).toMatchObject({ actions: ['created 1'], warnings: [] });
    await site.say('writer', 1, 'Mine.');
    expect(await runWith({ save: 'ok' }, options())).toMatchObject({ warnings: ['guidance_ignored'] });
    expect(await site.issues()).toMatchObject([{ state: 'closed', labels: ['bug', 'uat'] }]);
  });

  it('files once for a user who may not make labels', async () => {
    const site = await giteaSite(gitea);
    const options = () => ({ tracker: site.tracker({ token: gitea.tokens.stranger }) });
    expect((await runWith({ save: 'lost' }, options())).actions).toEqual(['created 1']);
    expect((await runWith({ save: 'lost' }, options())).actions).toEqual(['unchanged 1']);
  });

  it("makes no mention or reference out of a server's text", async () => {
    const site = await giteaSite(gitea);
    await site.api('owner', 'POST', '', { title: 'The target' });
    const text = `closes #1 @reader\n\`\`\`\`\n#1 @reader \` ${site.repo}#1 | @reader <b>`;
    const plan = planOf({ name: text, tests: [call('refuse', { message: text }, 'Call succeeds', { name: text })] });
    expect((await runWith({}, { plan, tracker: site.tracker() })).actions).toEqual(['created 2']);
    // The same text from a person does take effect, which shows that this test can see it.
    await site.api('owner', 'POST', '', { title: 'The control', body: text });
    const references = (await site.api('owner', 'GET', '/1/timeline')).body.map(({ ref_issue }) => ref_issue.title);
    expect(references).toEqual(['The control']);
    const notified = async () => (await gitea.api('reader', 'GET', `/repos/${site.repo}/notifications`)).body;
    await vi.waitFor(
      async () => expect((await notified()).map(({ subject }) => subject.title)).toEqual(['The control']),
      30_000,
    );
  });
});
