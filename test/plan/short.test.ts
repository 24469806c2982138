import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { addTests, lintPlan, loadPlan, savePlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { parseJson } from '../../src/core/json-text.js';
import { parseGiven } from '../../src/plan/given.js';
import { tempFolder } from '../support/plans.js';

function saved(text: string | Buffer, name = 'rules.yaml') {
  const file = join(tempFolder(), name);
  writeFileSync(file, text);
  return file;
}
const testsOf = async (file: string) => (await loadPlan(file)).phases.flatMap(({ tests }) => tests);
const problemsOf = async (text: string) =>
  (await lintPlan(saved(text))).map(({ line, message }) => `${line} ${message}`);

describe('a short plan', () => {
  it('gets ids, phases and metadata, and is saved as a whole plan', async () => {
    const file = saved(`tests:
  - { name: Make, tool: add, store: { ID: response.id } }
  - tool: get
    parameters: { id: \${ID} }
    needs: Make
    covers: 1.10
    pass_criteria: response.id exists
cleanup:
  - { tool: remove, pass_criteria: Call succeeds }
`);
    const plan = await loadPlan(file, { variables: [] });
    expect(plan.phases).toMatchObject([
      {
        id: 'P01',
        name: 'rules',
        tests: [
          { id: 'P01-001', parameters: {}, pass_criteria: ['Call succeeds'] },
          { id: 'P01-002', name: 'get for 1.10', needs: ['P01-001'], covers: ['1.10'] },
        ],
      },
      { id: 'P02', kind: 'cleanup', tests: [{ id: 'P02-001' }] },
    ]);
    await savePlan(plan, `${file}.json`);
    expect(JSON.parse(readFileSync(`${file}.json`, 'utf8'))).toMatchObject({
      version: '1.0',
      metadata: { server_name: 'rules', tool_count: 3, phase_count: 2, test_count: 3 },
    });
    await expect(savePlan(plan, file, { merge: true })).rejects.toThrow('is a short plan');
  });

  it('takes what a call sent for no variable, in what it creates too', async () => {
    const creates = '{ LINES: { id: "response.lines[text=${parameters.text}].id" } }';
    expect(await problemsOf(`tests:\n- { tool: add, creates: ${creates} }`)).toEqual([]);
  });

  it('names each mistake at its own line', async () => {
    expect(
      await problemsOf(`tests:
  - tool: get
    params: { id: 1 }
    pass_criteria: Call succeeds
  - tool: get
  - just words
  - tool: get
    given: [an invoice, an invoice, "3 + 4"]
    pass_criteria:
      - response.id equals \${INVOICES}
`),
    ).toEqual([
      '3 "params" is not a known key.',
      '5 P01-002 has no "pass_criteria".',
      '6 This is not a test.',
      '8 "an invoice" in P01-003 cannot have ${INVOICE} for its key.',
      '8 "3 + 4" in P01-003 does not ask for a record.',
      '10 P01-003 uses ${INVOICES}, which no earlier test stores.',
    ]);
  });

  it('repeats a test for each example, and a value keeps its type', async () => {
    const file = saved(`tests:
  - name: Price
    tool: quote
    parameters: { n: \${N}, note: "\${N} of \${WHAT}" }
    pass_criteria:
      - response.what equals \${WHAT}
      - Output contains "\${N} x \${WHAT}"
      - \${THEN}
    examples:
      - [N, WHAT, THEN]
      - [2, 'a "b"', Call succeeds]
      - [0, "7", Returns error response]
  - { name: "Find \${Q}", tool: find, parameters: { q: \${Q} }, pass_criteria: No error, examples: [{ Q: null }] }
`);
    expect(await testsOf(file)).toMatchObject([
      {
        name: 'Price (N 2, WHAT "a \\"b\\"", THEN "Call succeeds")',
        parameters: { n: 2, note: '2 of a "b"' },
        pass_criteria: ['response.what equals "a \\"b\\""', 'Output contains "2 x a \\"b\\""', 'Call succeeds'],
      },
      { pass_criteria: ['response.what equals "7"', 'Output contains "0 x 7"', 'Returns error response'] },
      { id: 'P01-003', name: 'Find null', parameters: { q: null } },
    ]);
  });

  it('refuses a table with a short row or a column that nothing uses', async () => {
    const text =
      'tests:\n- tool: a\n  pass_criteria: response.a is ${A}\n  examples:\n  - [A, B]\n  - [1, 2]\n  - [3]\n';
    expect(await problemsOf(text)).toEqual([
      '5 The test does not use the column B.',
      '7 This example does not have the 2 columns of the first row: A, B.',
    ]);
  });
});

describe('addTests', () => {
  const test = {
    name: 'New',
    tool: 'get',
    parameters: { id: '${RUN_ID}' },
    pass_criteria: ['Output contains "a: #b"'],
  };

  it('leaves every line that was typed as it was', async () => {
    const start = '# Mine\r\ntests:\r\n    -   tool: a   # why\r\n        pass_criteria: [ No error ]\r\n';
    const end = '\r\n# Last\r\ncleanup: []\r\n';
    const file = saved(start + end);
    await addTests(file, test);
    const text = readFileSync(file, 'utf8');
    expect([text.slice(0, start.length), text.slice(-end.length)]).toEqual([start, end]);
    expect(await testsOf(file)).toMatchObject([{ tool: 'a' }, test]);
  });

  it.each([
    ['rules.yaml', '# keep'],
    ['rules.yaml', 'tests: # keep'],
    ['rules.yaml', 'tests: [] # keep'],
    ['rules.yaml', 'tests:\n- {tool: a, pass_criteria: No error} # keep'],
    ['rules.json', '{ // keep\n  "tests": [] }'],
  ])('adds to %s that holds %j', async (name, text) => {
    const file = saved(text, name);
    await addTests(file, [test, test]);
    expect(readFileSync(file, 'utf8')).toContain('keep');
    expect((await testsOf(file)).slice(-2)).toMatchObject([test, test]);
  });

  it('refuses a file that is no short plan, and a broken test', async () => {
    const file = saved('name: my settings\n');
    await expect(addTests(file, test)).rejects.toMatchObject({ code: 'INVALID_PLAN' });
    expect(readFileSync(file, 'utf8')).toBe('name: my settings\n');
    await expect(addTests(`${file}.yml`, { tool: 'a' })).rejects.toThrow('has no "pass_criteria"');
  });

  it('reads back any arguments that it was given', async () => {
    const folder = tempFolder();
    let n = 0;
    const property = fc.asyncProperty(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })), async (value) => {
      const [file, parameters] = [join(folder, `${n++ >> 2}.yaml`), parseJson(JSON.stringify(value))];
      await addTests(file, { ...test, parameters });
      expect((await testsOf(file)).at(-1)?.parameters).toEqual(parameters);
    });
    await fc.assert(property, { numRuns: 20 });
  });
});

it("makes one plan of a folder, in which no file's cleanup gets another's key", async () => {
  const folder = tempFolder();
  const part = (tool: string) =>
    `tests:\n- {name: a, tool: add_${tool}, store: {ID: response.id}}\n- {tool: b, needs: a, pass_criteria: No error}\n` +
    `cleanup:\n- {tool: drop_${tool}, parameters: {id: \${ID}}, pass_criteria: No error}`;
  mkdirSync(join(folder, 'more'));
  const files = { '2.yaml': part('note'), '10.yml': part('user'), 'more/typo.yaml': 'test: []', 'README.md': '# Hi' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const warned: unknown[] = [];
  const { phases } = await loadPlan(folder, { variables: [], onWarning: ({ file }) => warned.push(file) });
  expect(warned).toEqual([join(folder, 'more/typo.yaml')]);
  expect(phases.flatMap(({ tests }) => tests)).toMatchObject([
    { id: 'P01-001', store: { ID: 'response.id' } },
    { needs: ['P01-001'] },
    { tool: 'drop_note', parameters: { id: '${ID}' } },
    { id: 'P03-001', store: { ID_2: 'response.id' } },
    { needs: ['P03-001'] },
    { id: 'P04-001', tool: 'drop_user', parameters: { id: '${ID_2}' } },
  ]);
});

it('reads what a test is given, in any order of its parts', () => {
  const word = fc.stringMatching(/^[b-h]{2,6}$/);
  const values = fc.dictionary(word, fc.oneof(fc.integer(), fc.string(), fc.boolean()), { minKeys: 1, maxKeys: 3 });
  const property = fc.property(word, word, values, fc.boolean(), (resource, state, given, isFirst) => {
    const settings = Object.entries(given).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
    const parts = [`in state ${state}`, `with ${settings.join(' and ')}`];
    const sentence = `an ${resource} ${(isFirst ? parts : parts.reverse()).join(' ')} as MINE`;
    expect(parseGiven(sentence)).toEqual({ resource, state, values: given, variable: 'MINE' });
  });
  fc.assert(property);
});
