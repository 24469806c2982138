import { describe, expect, it } from 'vitest';
import { lifecycleSuite } from '../../support/lifecycle.js';
import { broken, localSite, runWith } from '../../support/sites.js';

describe('the local tracker', () => {
  lifecycleSuite(localSite);

  it('has no cap, and closes what is fixed without being asked to', async () => {
    const site = localSite();
    await runWith(broken(12), { tracker: site.tracker() });
    await runWith({ tool_0: 'ok' }, { tracker: site.tracker() });
    expect((await site.issues()).map(({ state }) => state)).toEqual(['closed', ...Array(11).fill('open')]);
  });

  it.each([
    [/<!-- mcp-uat comments.*/, ''],
    [/$/gm, '  '],
  ])('finds guidance in a file in which %s became %j', async (before, after) => {
    const site = localSite();
    await runWith({ save: 'lost' }, { tracker: site.tracker() });
    await runWith({ save: 'garbled' }, { tracker: site.tracker() });
    site.say('', 1, 'Mind the cache.');
    site.edit(1, (text) => text.replace(before, after));
    const { results } = await runWith({ save: 'lost' }, { tracker: site.tracker() });
    expect(results.guidance[0].comments).toMatchObject([{ body: 'Mind the cache.' }]);
  });

  it.each([
    ['state: open', 'state: "Closed"  # done', 'reopened'],
    ['state: open', 'state: wontfix', 'declined'],
    ['state: open', 'state: closed\nstate_reason: not planned', 'declined'],
    ['labels: [bug, uat]', "labels:\n  - bug\n  - won't fix", 'declined'],
    ['title: "', 'title: "wontfix: [', 'unchanged'],
    [/\n/g, '\r\n', 'unchanged'],
  ])('reads a file in which %j became %j', async (before, after, action) => {
    const site = localSite();
    await runWith({ save: 'lost' }, { tracker: site.tracker() });
    site.edit(1, (text) => text.replace(before, after));
    expect((await runWith({ save: 'lost' }, { tracker: site.tracker() })).actions).toEqual([`${action} 1`]);
  });
});
