import { execFile, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PASSWORD } from '../../examples/web-app.js';
import { describeWith, programPath } from '../support/programs.js';
import { exampleApp, makeClaim, record, site } from '../support/recording.js';
import { openToolkit } from '../support/toolkit.js';

/** Runs Python's arguments in the toolkit's root, without blocking the app that this process serves. */
function python({ root }, args: string, env = {}) {
  const options = { cwd: root, env: { ...process.env, UAT_BROWSER_PATH: programPath('chromium'), ...env } };
  return new Promise<{ passed: boolean; said: string }>((resolve) =>
    execFile(programPath('python'), args.replace(/^python /, '').split(' '), options, (error, out, err) =>
      resolve({ passed: !error, said: out + err }),
    ),
  );
}

async function stepsFor(toolkit, name: string, text: string, more = {}) {
  const feature_file = toolkit.write(`features/${name}.feature`, text);
  return toolkit.call('generate_step_definitions', { feature_file, ...more });
}

function expectPassed(runs) {
  for (const { passed, said } of runs) expect(passed, said).toBe(true);
}

const FRAMEWORKS = ['behave', 'pytest-bdd'];

describeWith(['chromium', 'python'], 'generated step definitions', () => {
  it('repeat a recording under behave and pytest-bdd up to the last step, which finds the app broken', async () => {
    const [toolkit, app, broken] = await Promise.all([openToolkit({ browser: true }), exampleApp(), exampleApp()]);
    const { recording_id } = await record(toolkit, app.url, makeClaim);
    const commands = [];
    for (const framework of FRAMEWORKS) {
      const input = { source: 'recording', source_data: recording_id, framework, output_path: framework };
      const { feature, output_path, unresolved } = await toolkit.call('generate_feature_file', input);
      expect(feature).toContain('I enter "${PASSWORD}" in the password field');
      expect(feature).toContain('I click the "Sign in" button');
      const steps = await toolkit.call('generate_step_definitions', { feature_file: output_path });
      expect([unresolved, steps]).toMatchObject([[], { framework, pending_steps: [], variables: ['PASSWORD'] }]);
      commands.push(steps.command);
    }
    const run = (env) => Promise.all(commands.map((command) => python(toolkit, command, { PASSWORD, ...env })));
    broken.release.wrongTotal = true;
    for (const { passed, said } of await run({ BASE_URL: broken.url, UAT_TIMEOUT_MS: '3000' })) {
      expect(said).toContain("to equal 'Total: 42', and saw 'Total: 420'");
      expect([passed, said.includes(PASSWORD)]).toEqual([false, false]);
    }
  });

  it('run written features side by side, with backgrounds, outlines, rules, tables and doc strings', async () => {
    const [toolkit, app] = await Promise.all([openToolkit(), exampleApp()]);
    const background = `  Background:
    Given I am on the login page
    When I enter "user@example.com" in the email field
    And the user types "\${PASSWORD}" into the password field
    And I click the login button
    Then I should be redirected to the expenses page\n`;
    const claims = `Feature: Claims\n${background}
  Scenario Outline: Claim
    When I fill in the form:
      | Description      | Taxi     |
      | Amount           | <amount> |
      | Category         | Travel   |
      | I have a receipt | yes      |
    And I enter the following text in the description field:
      """
      Night bus
      """
    And I click "Submit claim"
    Then I should see "Night bus (travel)" message
    And the element "main >> [id='total']" should contain "<amount>"
    And I should not see the element "[role=alert]"

    Examples:
      | amount |
      | 7      |\n`;
    const rules = `Feature: Rules\n${background}  Rule: Empty\n    Example: None\n      Then I should see "Total: 0"\n`;
    for (const [name, text, more] of [
      ['claims', claims, {}],
      ['claims', claims, { framework: 'pytest-bdd', include_page_objects: false }],
      ['rules', rules, {}],
      ['rules', rules, { framework: 'pytest-bdd' }],
    ])
      expect((await stepsFor(toolkit, name, text, more)).pending_steps).toEqual([]);
    const env = { PASSWORD, BASE_URL: app.url };
    const runs = await Promise.all([python(toolkit, '-m behave', env), python(toolkit, '-m pytest', env)]);
    expectPassed(runs);
    expect(runs.map(({ said }) => /2 scenarios passed|2 passed/.test(said))).toEqual([true, true]);
  });

  it('start from STORAGE_STATE, and act on locators inside a frame', async () => {
    const toolkit = await openToolkit();
    const { url } = await site({
      '/': '<title>Host</title><iframe name="app" src="/app"></iframe>',
      '/app': `<div data-name="a"><input><select><option>One<option>Two</select><p>Row<p>Row</div><p hidden id="no">No</p>
        <button disabled>Save</button><label><input type="checkbox">Agree</label><span><script>document.write(document.cookie)</script>`,
    });
    const cookies = [{ name: 'who', value: 'ann', url }];
    const STORAGE_STATE = toolkit.write('state.json', JSON.stringify({ cookies, origins: [] }));
    const steps = [
      'I open "${APP}"',
      'the title should be "Host"',
      `I switch to the frame "iframe[name='app']"`,
      'I should see "who=ann"',
      `I enter "x" in the element "[data-name='a'] >> input"`,
      'the element "div >> input" should contain "x"',
      'I select "Two" in the element "select"',
      'the element "select" should have the value "Two"',
      'I should see the element "div >> p"',
      'I should not see the element "body >> #no"',
      'the "Save" button should be disabled',
      'I check the agree checkbox',
      'the "Agree" checkbox is checked',
    ];
    const text = `Feature: F\n  Scenario: S\n${steps.map((step) => `    * ${step}\n`).join('')}`;
    const { command } = await stepsFor(toolkit, 'f', text, { framework: 'pytest-bdd' });
    expectPassed([await python(toolkit, command, { STORAGE_STATE, APP: url })]);
  });

  it.each(FRAMEWORKS)('fail as pending under %s without Playwright', async (framework) => {
    const toolkit = await openToolkit();
    const text = 'Feature: F\n  Scenario: S\n    Given I pay {5} "x" (or 100%) in $\n';
    const steps = await stepsFor(toolkit, 'f', text, { framework, use_playwright: false });
    expect(steps.pending_steps).toEqual([{ step: 'I pay {5} "x" (or 100%) in $', line: 3 }]);
    expect(await python(toolkit, steps.command)).toEqual({
      passed: false,
      said: expect.stringContaining('Pending step: I pay {5}'),
    });
  });

  it('are valid Python, and get their arguments unchanged, whatever the text', async () => {
    const toolkit = await openToolkit();
    const unit = fc.oneof(
      fc.constantFrom(...`"'\\{}#%\n\r\0\u2028é😀 nu`, '"""'),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    const texts = fc.sample(fc.string({ unit, maxLength: 12 }), { seed: 9, numRuns: 200 });
    const source_data = texts.map((value) => ({ type: 'input', selector: '#a', value }));
    const { feature } = await toolkit.call('generate_feature_file', { source: 'recording', source_data });
    const raw = texts.map((text) => text.replace(/[\r\n]/g, ''));
    const odd = raw.flatMap((text) => [`x${text}`, `I click the ${text} button`, `I see '${text}'`]);
    const { output_path } = await stepsFor(toolkit, 'f', feature + odd.map((step) => `    And ${step}\n`).join(''));
    const check = `import json, re, sys
sys.path.insert(0, "features/steps")
from uat_steps import ARGUMENT, World
compile(open(sys.argv[1], "rb").read(), "steps", "exec")
lines = [line for line in json.load(sys.stdin).split("\\n") if " I enter " in line]
print(json.dumps([World().argument(re.search(ARGUMENT, line)[1]) for line in lines]))`;
    const options = { cwd: toolkit.root, input: JSON.stringify(feature), encoding: 'utf8' } as const;
    const { stdout, stderr } = spawnSync(programPath('python'), ['-X', 'utf8', '-c', check, output_path], options);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout)).toEqual(texts);
  });
});
