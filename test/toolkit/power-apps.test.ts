import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { generateMessages } from '@cucumber/gherkin';
import { IdGenerator, SourceMediaType } from '@cucumber/messages';
import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { callsTool, scriptedModel } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../support/plans.js';
import { msapp, ORDERS, part, paYaml, player } from '../support/power-apps.js';
import { describeWith } from '../support/programs.js';
import { openToolkit } from '../support/toolkit.js';

const [ANALYZE, GENERATE] = ['analyze_power_apps', 'generate_power_apps_tests'];
const click = (name) => `I click the element "[data-control-name='${name}']"`;
const see = (name) => `I should see the element "[data-control-name='${name}']"`;
const FIRST_ROW = `I click the element "[data-control-name='Gallery1'] [data-control-name='Title1'] >> nth=0"`;

it.each([
  ['Visible', 'isAdmin'],
  ['DisplayMode', 'If(isAdmin, DisplayMode.Edit, DisplayMode.Disabled)'],
])('names the %s of a control as a condition, both in the analysis and in the tests', async (property, formula) => {
  const { call, write } = await openToolkit();
  const button = { Manage: { Control: 'Button', Properties: { OnSelect: '=Navigate(Admin)' } } };
  const box = { Bar: { Control: 'GroupContainer', Properties: { [property]: `=${formula}` }, Children: [button] } };
  const Screens = { Home: { Children: [box] }, Admin: { Children: [{ Title: { Control: 'Label' } }] } };
  const app_analysis = await call(ANALYZE, { app_url: write('app.pa.yaml', JSON.stringify({ Screens })) });
  const condition = `Bar has ${property}: =${formula}`;
  expect(app_analysis.navigation).toMatchObject([{ control: 'Manage', conditional: true, conditions: [condition] }]);
  expect(JSON.stringify(await call(GENERATE, { app_analysis }))).toContain(`Manage leads to Admin, but ${condition}`);
});

async function analyzed(archive = msapp(), options = {}) {
  const toolkit = await openToolkit(options);
  const app_analysis = await toolkit.call(ANALYZE, { app_url: toolkit.write('app.msapp', archive) });
  const generate = (test_scenarios, more = {}) => toolkit.call(GENERATE, { app_analysis, test_scenarios, ...more });
  return { toolkit, analysis: app_analysis, generate };
}

/** Each scenario's steps after the background, as Cucumber reads them. */
function scenariosIn({ content }) {
  const options = { includePickles: true, newId: IdGenerator.incrementing() };
  const messages = generateMessages(content, 'a', SourceMediaType.TEXT_X_CUCUMBER_GHERKIN_PLAIN, options);
  expect(messages.filter(({ parseError }) => parseError)).toEqual([]);
  return messages.map(({ pickle }) => pickle.steps.slice(2).map(({ text }) => text));
}

describe('analyzing an export', () => {
  it('lists screens, controls and real data sources', async () => {
    const { analysis } = await analyzed();
    expect(analysis.screens.map(({ name, controls }) => `${name} ${controls}`)).toEqual([
      'HomeScreen 7',
      'Order Details 6',
      'AdminScreen 1',
      'Attic 0',
    ]);
    expect(analysis).toMatchObject({ data_sources: ['SQL Server'], start_screen: 'HomeScreen' });
    expect(analysis.screens[0].control_details[0].text).toBe('Our "open" orders');
    expect(analysis.screens[0].control_details[4]).toMatchObject({
      name: 'Title1',
      type: 'label',
      parent: 'Gallery1',
      in_gallery: true,
    });
  });

  it('finds navigation through Select and SubmitForm, and none in strings or comments', async () => {
    const { analysis } = await analyzed();
    const links = analysis.navigation.map(
      (link) => `${link.control} ${link.to ?? link.kind}${link.conditional ? '?' : ''}${link.changes_data ? '!' : ''}`,
    );
    expect(links).toEqual([
      'Gallery1 Order Details',
      'Bin Order Details!',
      'Title1 Order Details',
      'AdminButton AdminScreen?',
      'Form1 back',
      'IconAccept back?!',
      'BackArrow back',
    ]);
  });

  it.each([
    ['Navigate(If(x, A, B), Fade, { c: C })', ['A?', 'B?']],
    ['Set(x, 1); Navigate(B, ScreenTransition.Cover)', ['B']],
    ['If(x, Set(y, 1); Navigate(B)); Navigate(C)', ['B?', 'C']],
    ['Navigate(ThisItem.B)', ['undefined']],
    ['Launch("https://example.com"); Navigate(B)', ['B']],
  ])('reads %s', async (OnSelect, targets) => {
    const screens = [
      part('A', 'screen', {}, [part('Go', 'button', { OnSelect })]),
      part('B', 'screen'),
      part('C', 'screen'),
    ];
    const { analysis } = await analyzed(msapp(screens));
    expect(analysis.navigation.map(({ to, conditional }) => `${to}${conditional ? '?' : ''}`)).toEqual(targets);
  });

  it('takes the start screen from App, and does not guess a computed one', async () => {
    expect((await analyzed(msapp(ORDERS, { StartScreen: "'Order Details'" }))).analysis.start_screen).toBe(
      'Order Details',
    );
    const { analysis, generate } = await analyzed(msapp(ORDERS, { StartScreen: 'If(a, Attic, HomeScreen)' }));
    expect(analysis.start_screen).toBeUndefined();
    expect((await generate([])).pending_steps).toHaveLength(4);
  });

  it('reads the same app from a folder of sources, and one source by its file URL', async () => {
    const { toolkit, analysis } = await analyzed();
    for (const screen of ORDERS) toolkit.write(`Src/${screen.name}.pa.yaml`, paYaml(screen));
    toolkit.write('Src/_EditorState.pa.yaml', `EditorState:\n  ScreensOrder: [${ORDERS.map(({ name }) => name)}]`);
    const { screens, navigation, start_screen } = analysis;
    expect(await toolkit.call(ANALYZE, { app_url: 'Src' })).toMatchObject({ screens, navigation, start_screen });
    const app_url = pathToFileURL(join(toolkit.root, 'Src/Order Details.pa.yaml')).href;
    expect((await toolkit.call(ANALYZE, { app_url })).screens).toEqual([screens[1]]);
  });

  it('refuses archives that are too large, also when their headers lie', async () => {
    const toolkit = await openToolkit();
    const stating = (size, level) => {
      const zip = Buffer.from(zipSync({ 'Controls/1.json': new Uint8Array(2_000_000) }, { level }));
      zip.writeUInt32LE(size, 22);
      zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
      return zip;
    };
    const many = zipSync(Object.fromEntries(Array.from({ length: 10_001 }, (_, at) => [at, strToU8('')])), {
      level: 0,
    });
    for (const [zip, said] of [
      [stating(2 ** 30, 0), '200 MiB'],
      [stating(10, 9), 'headers'],
      [many, '10,000 entries'],
    ]) {
      const error = await toolkit.refusal(ANALYZE, { app_url: toolkit.write('big.msapp', zip) });
      expect(error).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(said) });
    }
  });

  it('refuses what is not an app, and what is outside the root', async () => {
    const toolkit = await openToolkit();
    symlinkSync(tempFolder(), join(toolkit.root, 'out'));
    const codes = {
      '': 'INVALID_INPUT',
      'none.msapp': 'FILE_NOT_FOUND',
      out: 'PATH_OUTSIDE_ROOT',
      '.': 'INVALID_FILE',
      [toolkit.write('cut.msapp', msapp().slice(0, 300))]: 'INVALID_FILE',
      [toolkit.write('empty.msapp', '')]: 'INVALID_FILE',
      [toolkit.write('bad.pa.yaml', 'Screens: [')]: 'INVALID_FILE',
    };
    for (const [app_url, code] of Object.entries(codes))
      expect((await toolkit.refusal(ANALYZE, { app_url })).code).toBe(code);
  });

  it('refuses a password without repeating it', async () => {
    const toolkit = await openToolkit();
    const app_url = 'http://127.0.0.1:1/';
    const inputs = [
      { app_url, credentials: 'hunter2' },
      { app_url, credentials: toolkit.write('state.json', 'hunter2') },
      { app_url: 'http://ann:hunter2@127.0.0.1:1/' },
    ];
    for (const input of inputs) {
      const error = await toolkit.refusal(ANALYZE, input);
      expect(error.suggestion).toContain('--save-storage');
      expect(JSON.stringify(error)).not.toContain('hunter2');
    }
  });
});

describe('generating tests', () => {
  it('opens each reachable screen without changing data, and leaves a conditional one pending', async () => {
    const made = await (await analyzed()).generate([]);
    expect(scenariosIn(made.feature_files[0])).toEqual([
      [see('Heading')],
      [FIRST_ROW, see('DetailsHeading')],
      [expect.stringContaining('still to be written')],
    ]);
    expect(made).toMatchObject({ unreachable_screens: ['Attic'], pending_steps: [{ scenario: 'AdminScreen opens' }] });
  });

  it.each([
    ['open the details screen and save', [FIRST_ROW, see('DetailsHeading'), click('IconAccept'), see('Heading')]],
    ['Select the first item, then go back.', [FIRST_ROW, click('BackArrow'), see('Heading')]],
    ['click Admin and I should see "Tom, and Jerry"', [click('AdminButton'), 'I should see "Tom, and Jerry"']],
    [
      'search for Pens',
      [
        `I enter "Pens" in the element "[data-control-name='SearchBox'] :is(input, textarea)"`,
        `the element "[data-control-name='Gallery1']" should contain "Pens"`,
      ],
    ],
  ])('works out: %s', async (flow, steps) => {
    const made = await (await analyzed()).generate([flow]);
    expect(scenariosIn(made.feature_files[1])).toEqual([steps]);
  });

  it.each(['', 'do not save', 'approve the invoice', 'open the attic', 'click the button'])(
    'leaves "%s" pending',
    async (flow) => {
      const made = await (await analyzed()).generate([flow]);
      expect(scenariosIn(made.feature_files[1])).toEqual([[made.pending_steps[1].step]]);
    },
  );

  it("takes the specification's three fields as JSON text, and invents no control", async () => {
    const toolkit = await openToolkit();
    const screens = [
      { name: 'Home', controls: 15 },
      { name: 'Details', controls: 23 },
    ];
    const app_analysis = JSON.stringify({ screens, data_sources: ['SharePoint'], special_selectors: '' });
    const made = await toolkit.call(GENERATE, { app_analysis, test_scenarios: ['save'] });
    expect(made.pending_steps.map(({ scenario }) => scenario)).toEqual(['Home opens', 'Details opens', 'save']);
    expect(scenariosIn(made.feature_files[0])[0]).toEqual([expect.stringContaining('[data-control-name]')]);
    for (const bad of ['', '[]', {}, { screens: [] }])
      expect((await toolkit.refusal(GENERATE, { app_analysis: bad })).code).toBe('INVALID_INPUT');
  });

  it('gives one scenario with steps for any flow', async () => {
    const { generate } = await analyzed();
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom('\nScenario: x\n', '"', "'", 'search for ', ' and ', 'save', 'see '),
    );
    const flows = [
      ...new Set(
        fc.sample(
          fc.array(piece).map((all) => all.join('')),
          { seed: 1, numRuns: 200 },
        ),
      ),
    ];
    const scenarios = scenariosIn((await generate(flows)).feature_files[1]);
    expect(scenarios).toHaveLength(flows.length);
    for (const steps of scenarios) expect(steps.at(-1)).toMatch(/should|still to be written/);
  });

  it("takes Claude's actions only when the app has those controls", async () => {
    const answer = (target) => callsTool('give_actions', { actions: [{ do: 'click', target }] });
    const model = scriptedModel([answer('Help'), answer('Invented')]);
    const made = await (await analyzed(msapp(), { model })).generate(['ask for advice', 'pay', 'click Admin']);
    expect(scenariosIn(made.feature_files[1]).slice(0, 2)).toEqual([
      [click('Help'), see('Heading')],
      ['this is still to be written: "pay"'],
    ]);
    expect(model.requests).toHaveLength(2);
  });

  it("replaces its own files, and nobody else's", async () => {
    const { toolkit, generate } = await analyzed();
    await generate(['save'], { output_dir: 'features' });
    const [, { path, content }] = (await generate(['click Help'], { output_dir: 'features' })).feature_files;
    expect(toolkit.read(path)).toBe(content);
    toolkit.write('features/power_apps_flows.feature', 'Feature: Mine');
    await expect(generate(['save'], { output_dir: 'features' })).rejects.toThrow('FILE_EXISTS');
    expect(toolkit.read(path)).toBe('Feature: Mine');
  });
});

describeWith('chromium', 'analyzing a running app', () => {
  it('signs in with a saved state, clicks nothing, and says when there is no app', async () => {
    const [toolkit, { url, asked }] = [await openToolkit({ browser: true }), await player()];
    const app_url = `${url}/private`;
    expect((await toolkit.refusal(ANALYZE, { app_url })).message).toContain('sign-in page');
    expect((await toolkit.refusal(ANALYZE, { app_url: `${url}/plain`, timeout_ms: 100 })).code).toBe(
      'ELEMENT_NOT_FOUND',
    );

    const cookies = [{ name: 'session', value: 'open-sesame', domain: '127.0.0.1', path: '/' }];
    const credentials = toolkit.write('state.json', JSON.stringify({ cookies, origins: [] }));
    const analysis = await toolkit.call(ANALYZE, { app_url, credentials });
    expect(analysis).toMatchObject({
      start_screen: 'HomeScreen',
      data_sources: ['SQL Server'],
      app_url,
      screens: [{ controls: 5 }, { controls: 6 }],
    });
    expect(analysis.screens[0].control_details.slice(1, 4)).toMatchObject([
      { type: 'textinput', label: 'Find an order' },
      { type: 'gallery' },
      { name: 'Title1', gallery: 'Gallery1' },
    ]);
    expect(asked).not.toContain('/write');
  });
});
