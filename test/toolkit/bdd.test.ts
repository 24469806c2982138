import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { callsTool, isUnavailable, scriptedModel } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { parseFeature } from '../../src/toolkit/bdd/gherkin.js';
import { openToolkit } from '../support/toolkit.js';

const stepsIn = (feature: string) => feature.match(/(?<=^ {4})\S.*/gm);
const write = (toolkit, source_data, more = {}) =>
  toolkit.call('generate_feature_file', { source: 'requirements', source_data, ...more });

describe('generate_feature_file', () => {
  it("keeps a story's fenced Gherkin as it is, and makes no scenario of its tasks", async () => {
    const toolkit = await openToolkit();
    const story = (middle) =>
      `# Gift cards\n\n## Acceptance criteria\n- [ ] When I click "Redeem", I should see "Thanks"\n${middle}\n## Sub-tasks\n- [x] Open a migration`;
    const steps = ['Given a buyer holds a card', 'When they pay with it', '  | sum | 5 |', 'Then the balance falls'];
    const fenced = await write(toolkit, story(['~~~gherkin', ...steps, '~~~'].join('\n')));
    expect(fenced.feature).toContain(`Scenario: Gift cards\n${steps.map((step) => `    ${step}\n`).join('')}`);
    expect(fenced).toMatchObject({
      scenarios: ['Gift cards'],
      unresolved: [expect.stringContaining('Redeem'), expect.stringContaining('Sub-tasks')],
    });
    const plain = await write(toolkit, story('```sql\nselect 1\n```'));
    expect(stepsIn(plain.feature)).toEqual(['When I click "Redeem"', 'Then I should see "Thanks"']);
  });

  it('takes bare actions, also as JSON text, and says what it left out', async () => {
    const toolkit = await openToolkit();
    const actions = [
      { type: 'navigate', selector: '', value: 'http://127.0.0.1/login', timestamp: '2025-01-01T00:00:00Z' },
      { type: 'input', selector: 'name=email', value: 'a "b"' },
      { type: 'click', selector: '#go', value: null },
      { type: 'click' },
      { type: 'assert', selector: 'h1', value: 'Hello' },
    ];
    const made = await write(toolkit, actions, { source: 'recording' });
    expect(stepsIn(made.feature)).toEqual([
      'Given I open "http://127.0.0.1/login"',
      'When I enter "a \\"b\\"" in the element "[name=\\"email\\"]"',
      'And I click the element "#go"',
      'Then the element "h1" should contain "Hello"',
    ]);
    expect(made).toMatchObject({ pending_steps: [], unresolved: [expect.stringContaining('Action 4')] });
    expect(await write(toolkit, JSON.stringify({ actions }), { source: 'recording' })).toEqual(made);
  });

  it.each([
    [
      'Given the user is on the login page, when they click "Go, then stop" and press Enter, then they should see "Hi".',
      ['Given I am on the login page', 'When I click "Go, then stop"', 'And I press Enter', 'Then I should see "Hi"'],
    ],
    [
      '1. Open /login\n2. Click the login button\n3. Verify that "Welcome" is displayed',
      ['When I open /login', 'And I click the login button', 'Then "Welcome" is displayed'],
    ],
    [
      '- If the password is wrong, an error is shown\n- The account locks when the user fails 3 times',
      ['When the password is wrong', 'Then an error is shown', 'When I fail 3 times', 'Then the account locks'],
    ],
    [
      'As a shopper\nI want to save my cart\nSo that I can buy later',
      ['Given I am a shopper', 'When I save my cart', 'Then I can buy later'],
    ],
    [
      '- Users can export their report\n- The page is quick',
      ['When I export my report', 'Then the outcome is as required', 'Then the page is quick'],
    ],
    ['Open /cart, click "Pay" and see "Paid"', ['When I open /cart', 'And I click "Pay"', 'Then I see "Paid"']],
  ])('reads %j', async (text, steps) => {
    expect(stepsIn((await write(await openToolkit(), text)).feature)).toEqual(steps);
  });

  it('names tags and files by the convention, and replaces only what nobody has edited', async () => {
    const toolkit = await openToolkit();
    const text = 'Feature: User login\nScenario: Wrong password\n- Click "Go"';
    const more = { naming_convention: 'camelCase', output_path: 'features' };
    await write(toolkit, text, more);
    const { feature } = await write(toolkit, text, more);
    expect(toolkit.read('features/userLogin.feature')).toContain('@wrongPassword\n');
    toolkit.write('features/userLogin.feature', `${feature}# mine\n`);
    await expect(write(toolkit, text, more)).rejects.toThrow('FILE_EXISTS');
    await write(toolkit, text, { ...more, overwrite: true });
    expect(toolkit.read('features/userLogin.feature')).toBe(feature);
    await expect(write(toolkit, text, { output_path: '../out.feature' })).rejects.toThrow('PATH_OUTSIDE_ROOT');
  });

  it("takes Claude's feature only when it parses", async () => {
    const reply = (gherkin) => callsTool('write_feature', { gherkin, unresolved: [] });
    const model = scriptedModel([reply('Feature: F\n Scenario: S\n  Then x'), reply('Sorry'), isUnavailable()]);
    const toolkit = await openToolkit({ model });
    for (const author of ['claude', 'rules', 'rules'])
      expect((await write(toolkit, 'It is quick')).written_by).toBe(author);
  });

  it('gives Gherkin or a refusal of the input, whatever the text', async () => {
    const toolkit = await openToolkit();
    const piece = fc.constantFrom(
      ...'Given |when |, then |As a x |I want |so that |\n|"|"""|@|# |- |Scenario: |Feature: |\0|\r|. |and |a'.split(
        '|',
      ),
    );
    const text = fc.string({
      unit: fc.oneof(piece, piece, fc.string({ unit: 'binary', maxLength: 2 })),
      maxLength: 20,
    });
    for (const source_data of [
      ...fc.sample(text, { seed: 4, numRuns: 400 }),
      'a'.repeat(50_000),
      'a, '.repeat(16_000),
    ]) {
      const { isError, content } = await toolkit.raw('generate_feature_file', { source: 'requirements', source_data });
      const { error, feature } = JSON.parse(content[0].text);
      if (isError) expect(error.code, JSON.stringify(source_data)).toBe('INVALID_INPUT');
      else expect((await parseFeature(feature)).pickles).not.toEqual([]);
    }
  });
});

describe('generate_step_definitions', () => {
  it('leaves a step pending rather than do a part of it, and keeps edited files', async () => {
    const toolkit = await openToolkit();
    const steps = ['I click the red button and the blue button', 'I enter a valid password', 'I click "Go"\n  | a |'];
    const feature_file = toolkit.write(
      'f.feature',
      `Feature: F\nScenario: S\n${steps.map((s) => `* ${s}\n`).join('')}`,
    );
    const { pending_steps, output_path, code } = await toolkit.call('generate_step_definitions', { feature_file });
    expect(pending_steps.map(({ line }) => line)).toEqual([3, 4, 5]);
    toolkit.write('steps/f_steps.py', code.replace(/raise .*/, 'app.open("/")'));
    expect((await toolkit.refusal('generate_step_definitions', { feature_file })).code).toBe('FILE_EXISTS');
    expect(toolkit.read(output_path)).toContain('app.open("/")');
  });

  it('points at the line of a fault in the feature', async () => {
    const toolkit = await openToolkit();
    const feature_file = toolkit.write('f.feature', 'Feature: F\nScenario: S\nGiven a\noops');
    expect((await toolkit.refusal('generate_step_definitions', { feature_file })).message).toContain('(4:1)');
  });
});

const SHOP = `@shop
Feature: Shop
  Some words.

  # The usual case
  @smoke
  Scenario: Buy a pen
    Given I am signed in
    And these are in stock:
      | pen |
    When I enter "pen" in the search field
    Then I should see 1 results

  @smoke @slow
  Scenario: Buy ink
    Given I am signed in
    And these are in stock:
      | pen |
    # A pipe is searched for as it is
    When I enter "ink|nib" in the search field
    Then I should see 0 results
`;

describe('refactor_scenario', () => {
  const refactor = (toolkit, text, refactoring_type, more = {}) =>
    toolkit.call('refactor_scenario', { feature_file: toolkit.write('a.feature', text), refactoring_type, ...more });

  it('extracts an outline with the names, tags and comments of its scenarios', async () => {
    const toolkit = await openToolkit();
    const { feature, diff } = await refactor(toolkit, SHOP, 'extract_scenario_outline');
    expect(feature).toContain('  # The usual case\n  @smoke\n  Scenario Outline: Buy <case>\n');
    expect(feature).toContain(`    Then I should see <results> results

    Examples:
      | case  | search   | results |
      | a pen | pen      | 1       |

    @slow
    Examples:
      | case  | search   | results |
      # A pipe is searched for as it is
      | ink   | ink\\|nib | 0       |
`);
    expect(applyPatch(SHOP, diff)).toBe(feature);
    expect(toolkit.read('a.feature')).toBe(SHOP);
  });

  it('writes a background in the language and the line ends of the file', async () => {
    const toolkit = await openToolkit();
    const saved = (text) => Buffer.from(`\ufeff# language: de\nFunktion: F\n${text}`.replaceAll('\n', '\r\n'));
    const before = saved('Szenario: A\n Angenommen ä\n Und b\nSzenario: B\n Angenommen ä\n Dann c\n');
    await refactor(toolkit, before, 'extract_background', { write: true });
    expect(readFileSync(join(toolkit.root, 'a.feature'))).toEqual(
      saved('Grundlage:\n Angenommen ä\n\nSzenario: A\n Angenommen b\nSzenario: B\n Dann c\n'),
    );
  });

  it('simplifies only what adds nothing, and says when there is nothing to do', async () => {
    const toolkit = await openToolkit();
    const text = (...steps) => `Feature: F\n  Scenario: S\n${steps.map((step) => `    ${step}\n`).join('')}`;
    const [type, add, see] = ['I enter "a" in the name field', 'I click "Add"', 'I should see "2"'];
    const before = text(
      'When I click the name field',
      `And ${type}`,
      `When ${add}`,
      `And ${add}`,
      `Then ${see}`,
      `And ${see}`,
    );
    const { feature, changes } = await refactor(toolkit, before, 'simplify_steps');
    expect(feature).toBe(text(`When ${type}`, `And ${add}`, `And ${add}`, `Then ${see}`));
    expect(changes.filter((change) => change.includes('removed'))).toHaveLength(2);
    const again = await refactor(toolkit, feature, 'simplify_steps');
    expect(again).toMatchObject({ changed: false, diff: '', summary: expect.stringContaining('Nothing to do') });
  });

  it.each(['extract_background', 'extract_scenario_outline'])('%s keeps what runs, and every comment', async (type) => {
    const toolkit = await openToolkit();
    const scenario = fc
      .tuple(
        fc.constantFrom('', '', '@a\n', '# above\n@a @b #why\n'),
        fc.constantFrom('One', 'One more', 'Two | 2', ''),
        fc.constantFrom('', '', '', '  | x |\n  # row\n  | y |\n', '  """md\n  # text\n\n  """\n'),
        fc.constantFrom('x', 'y|z', '', ' x', '<case>', 'a\\\\b', '7'),
        fc.constantFrom('', '', '', 'Examples:\n| case |\n| 1 |\n'),
      )
      .map(
        ([tags, name, more, value, rows]) =>
          `${tags}Scenario: ${name}\n Given a\n${more} # note\n And b "${value}"\n Then c\n${rows}`,
      );
    const group = fc
      .tuple(
        fc.constantFrom('', 'Background:\n', 'Background:\n When z\n'),
        fc.array(scenario, { minLength: 2, maxLength: 5 }),
      )
      .map(([background, scenarios]) => background + scenarios.join('\n'));
    const features = fc
      .array(group, { minLength: 1, maxLength: 2 })
      .map((groups) => `Feature: F\n${groups.join('Rule: R\n')}`);
    const essence = async (text) => ({
      comments: text
        .match(/#.*/g)
        .filter((comment) => comment !== '# text')
        .sort(),
      runs: (await parseFeature(text)).pickles
        .map(({ name, tags, steps }) =>
          JSON.stringify([name, tags.map((tag) => tag.name), steps.map((s) => [s.text, s.argument])]),
        )
        .sort(),
    });
    let changes = 0;
    for (const text of fc.sample(features, { seed: 2, numRuns: 150 })) {
      const { feature, changed, summary } = await refactor(toolkit, text, type);
      expect(summary, text).not.toContain('would not run');
      expect(await essence(feature), text).toEqual(await essence(text));
      if (changed) changes++;
    }
    expect(changes).toBeGreaterThan(20);
  });
});
