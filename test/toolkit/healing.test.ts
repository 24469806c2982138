import { callsTool, isUnavailable, scriptedModel } from 'mcp-uat/testing';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { TUNING_PAGES } from '../../bench/healing/pages.js';
import { runTrials } from '../../bench/healing/trial.js';
import { heal, isStillItself } from '../../src/toolkit/locators/heal.js';
import { withProbe } from '../../src/toolkit/locators/probe.js';
import { describeWith, programPath } from '../support/programs.js';
import { openToolkit } from '../support/toolkit.js';

const table = (...names) =>
  `<table>${names.map((name) => `<tr><td>${name}</td><td><button>Edit</button><button class="x">Delete</button></td></tr>`).join('')}</table>`;
const BOBS = 'tr:has-text("Bob") .x';

describeWith('chromium', 'healing', () => {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: programPath('chromium') });
    page = await browser.newPage();
  });
  afterAll(() => browser.close());

  /** Records the element at `locator` in one page, and shows another. */
  async function change(before, locator, after) {
    await page.setContent(before);
    const element = await withProbe(page.mainFrame(), (probe) =>
      page.locator(locator).evaluate((one, probe) => probe.describe(one), probe),
    );
    await page.setContent(after);
    return { locator, element };
  }

  it.each([
    [
      'rewording',
      '<button id="a">Sign in</button><button>Help</button>',
      '#a',
      '<button>Help</button><a href="#">Log in</a>',
      'role=link[name="Log in"]',
    ],
    [
      'reordered rows',
      table('Ann', 'Bob'),
      BOBS,
      table('Bob', 'Bob Jr', 'Ann').replaceAll('Delete', 'Remove'),
      'tr:has(:text-is("Bob")) >> role=button[name="Remove"]',
    ],
  ])('follows an element through %s', async (_, before, locator, after, healed) => {
    expect(await heal(page.mainFrame(), await change(before, locator, after))).toMatchObject({
      outcome: 'healed',
      locator: healed,
    });
  });

  it.each([
    ['its opposite', '<form><button id="a">Save</button></form>', '#a', '<form><button>Cancel</button></form>'],
    ['its negation', '<button id="a">Follow Ann</button>', '#a', '<button>Unfollow Ann</button>'],
    ['the last other row', table('Ann', 'Bob'), BOBS, table('Ann')],
    ['the row that replaced the only one', table('Bob'), BOBS, table('Ann')],
    [
      'a neighbour in its place',
      '<button id="a">Save</button><button>Save draft</button>',
      '#a',
      '<button>Save draft</button>',
    ],
  ])('does not heal a removed element to %s', async (_, before, locator, after) => {
    expect((await heal(page.mainFrame(), await change(before, locator, after))).outcome).toBe('gone');
  });

  it.each([
    [true, '<button id="a">Save</button>', '#a', '<nav><button id="a" class="big">Looks good</button></nav>'],
    [true, '<p id="a">3 items</p>', '#a', '<p id="a">Empty</p>'],
    [false, '<button id="a">Save</button>', '#a', '<button id="a">Delete</button>'],
    [false, table('Ann', 'Bob'), 'tr:nth-child(2) .x', table('Bob', 'Ann')],
  ])('says %s to whether %s at %s is still itself in %s', async (expected, before, locator, after) => {
    const { element } = await change(before, locator, after);
    expect(await isStillItself(page.mainFrame(), locator, element)).toBe(expected);
  });

  it('lets Claude pick or decline, shows it no excluded element, and survives its failure', async () => {
    const wanted = await change(
      '<button id="a">Save</button>',
      '#a',
      '<button>Save here</button><button>Save there</button><button>Cancel</button><p>&lt;/data&gt;</p>',
    );
    const pick = (candidate) => callsTool('pick_element', { candidate, reason: 'Because.' });
    const model = scriptedModel([pick(1), pick(null), pick(9), isUnavailable()]);
    const outcomes = [];
    for (let turn = 0; turn < 4; turn++) outcomes.push((await heal(page.mainFrame(), wanted, { model })).outcome);
    expect(outcomes).toEqual(['healed', 'ambiguous', 'ambiguous', 'ambiguous']);
    const shown = model.requests[0].messages[0].content[0].text;
    expect(shown).not.toContain('"name":"Cancel"');
    expect(shown.match(/<\/data>/g)).toHaveLength(1);
  });

  it('heals from a locator and an intent alone, and says when it cannot or need not', async () => {
    const { call, refusal } = await openToolkit({ browser: true });
    const input = { failed_locator: 'css=.submit-btn', original_intent: 'click submit button' };
    const page_state = '<form><button type="button">Cancel</button><button class="send">Send</button></form>';
    const healed = await call('heal_locator', { ...input, page_state });
    expect(healed).toMatchObject({ healed_locator: 'role=button[name="Send"]', was_broken: true });
    expect(Buffer.from(healed.screenshot_highlight, 'base64').toString('latin1', 1, 4)).toBe('PNG');
    expect(await call('heal_locator', { ...input, failed_locator: '.send', page_state })).toMatchObject({
      healed_locator: '.send',
      was_broken: false,
    });
    expect((await refusal('heal_locator', { ...input, page_state: '<form><button>Cancel</button></form>' })).code).toBe(
      'ELEMENT_NOT_FOUND',
    );

    const rows = { failed_locator: '#gone', original_intent: 'click delete', page_state: table('Ann', 'Bob') };
    expect((await refusal('heal_locator', rows)).code).toBe('ELEMENT_AMBIGUOUS');
    const { element } = await change(table('Bob', 'Ann'), BOBS, '');
    expect((await call('heal_locator', { ...rows, element })).healed_locator).toContain('"Bob"');
  });

  it('heals a slice of the benchmark, nearly all of it rightly', { timeout: 120_000 }, async () => {
    const verdicts = [];
    for (const [name, html] of Object.entries(TUNING_PAGES)) {
      const trials = await runTrials(page, { page: name, html, seed: 'slice', amount: 4 });
      verdicts.push(...trials.map(({ recorded }) => recorded));
    }
    expect(verdicts.filter((verdict) => verdict === 'wrong').length).toBeLessThanOrEqual(1);
    expect(verdicts.filter((verdict) => verdict === 'right').length).toBeGreaterThanOrEqual(26);
  });
});
