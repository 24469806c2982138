import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { lintPlan, loadPlan, savePlan, UatError } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { CLEAN, F, JSON_TEXT, load, md, testText, withParameters, withStore } from '../support/markdown-plan.js';
import { fileWith } from '../support/plan-text.js';
import { call, planOf } from '../support/plans.js';

describe('a Markdown plan', () => {
  it('gives the plan that its YAML form would', async () => {
    const test = {
      id: 'P01-001',
      name: 'NOTE-001: Make a note',
      tool: 'create_note',
      mode: 'edge_case',
      isolation: true,
      parameters: { title: '# First', run: '${RUN_ID}' },
      pass_criteria: ['Call succeeds', 'response.title equals "# First"'],
      store: { ID: 'response.id', TITLE: 'response.title' },
      notes: 'The first.',
    };
    const plan = await loadPlan(fileWith(CLEAN, 'plan.MARKDOWN'));
    expect(plan.phases).toEqual([{ id: 'P01', name: 'Notes', purpose: 'Notes work.', tests: [test] }]);
    expect(plan.tool_inventory).toEqual([{ name: 'create_note', category: 'Notes' }]);
    expect(plan.metadata).toMatchObject({ server_name: 'notes', test_count: 1 });
    expect(await lintPlan(md(CLEAN))).toEqual([]);
  });

  it.each([
    ['a byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['a phase as its title', CLEAN.replace('## Phase 1:', '# UAT Phase 01 —')],
    ['no-break spaces', CLEAN.replace(/^[#*-][^"\n]*/gm, (start) => start.replaceAll(' ', '\u00a0'))],
    ['plain labels', CLEAN.replaceAll('**', '')],
    ['colons inside the bold', CLEAN.replaceAll('**:', ':**')],
    ['labels as list items', CLEAN.replace(/^- /gm, '  - ').replace(/^\*\*/gm, '- **')],
    ['plain labels as list items', CLEAN.replace(/^\*\*(.*?)\*\*/gm, '- $1')],
    ['labels as headings', CLEAN.replace('**Pass Criteria**:', '#### Pass criteria')],
    ['a remark on isolation', CLEAN.replace('Required', 'Required — expects an error')],
    [
      'a remark on a label, and one with no colon',
      CLEAN.replace('ters**:', 'ters** (JSON):').replace('Store**:', 'Store**'),
    ],
    ['inline JSON', withParameters(` \`${JSON_TEXT}\``)],
    ['bare JSON on several lines', withParameters(' {\n  title: "# First",\n  "run": ${RUN_ID}\n}')],
    ['a call', withParameters(`\n~~~js\ncreate_note(${JSON_TEXT});\n~~~`)],
    [
      'numbered criteria that wrap',
      CLEAN.replace('- [ ] ', '1. ').replace('- [x] response.title ', '2. response.title\n   '),
    ],
    ['a list to store', withStore('\n- `ID` = `response.id`\n- TITLE = response.title')],
    ['a bare line to store', withStore(' ID = response.id, TITLE = response.title')],
    ['comments, rules and a summary', `${CLEAN}\n---\n<!--\n${testText('OLD-001')}-->\n## Phase 1 Summary\nAll done.`],
  ])('reads the same with %s', async (_, content) => {
    expect(await load(content)).toEqual(await load(CLEAN));
  });

  it('takes headings and labels in a code fence as text', async () => {
    const { phases } = await load(`${CLEAN}${F}\n## Phase 2: More\n${testText('A-1')}${F}\n`);
    expect(phases).toMatchObject([{ tests: [{ tool: 'create_note', notes: expect.stringContaining('### A-1') }] }]);
  });

  it('finds a label in a list under notes', async () => {
    const { phases } = await load(`## Phase 1: A\n${testText('A-1')}Notes: See below.\n- Parameters: {"id": 1}`);
    expect(phases[0].tests[0].parameters).toEqual({ id: 1 });
  });

  it('gives ids that fit, and follows them in prerequisites', async () => {
    const { phases } = await load(
      [
        `## Phase 2: A\n${testText('SEED-001')}${testText('P02-001')}`,
        `## Phase 2B: B\n${testText('NOTE-002a')}`,
        `## Phase 3: C\nPrerequisites: Phase 2b passed\n${testText('UAT-3-1')}`,
        `## Phase 100: Final Cleanup\nPrerequisites: Phases 2-3\n${testText('END-1')}`,
      ].join(''),
    );
    expect(phases).toMatchObject([
      {
        id: 'P02',
        tests: [
          { id: 'P02-002', name: 'SEED-001: Look' },
          { id: 'P02-001', name: 'Look' },
        ],
      },
      { id: 'P04', tests: [{ id: 'P04-001', name: 'NOTE-002a: Look' }] },
      { id: 'P03', prerequisites: ['P04'] },
      { id: 'P05', kind: 'cleanup', prerequisites: ['P02', 'P04', 'P03'] },
    ]);
  });

  it.each([
    ['warning', 23, /looks like a test, but names no tool/, `${CLEAN}### NOTE-002: Later\nTo do.`],
    ['error', 14, /Not valid JSON/, CLEAN.replace('First",', 'First"')],
    ['error', 12, /must be a JSON object/, withParameters(' a title')],
    ['error', 12, /"Paramters" is not a known label.*"Parameters"/, CLEAN.replace('Parameters', 'Paramters')],
    ['error', 17, /Did you mean "Pass Criteria"/, CLEAN.replace('Pass Criteria', 'Assertions')],
    ['error', 23, /has Parameters twice/, `${CLEAN}**Parameters**: {}`],
    ['error', 17, /belongs to no label/, CLEAN.replace('\n\n**Pass', `\n${F}\n{}\n${F}\n**Pass`)],
    ['error', 14, /belongs to no label/, CLEAN.replace('**Parameters**:', '')],
    ['error', 14, /belongs to no label/, CLEAN.replace('Parameters', 'Description')],
    ['error', 9, /calls one tool/, CLEAN.replace('`create_note`', '`create_note`, `get_note`')],
    ['error', 10, /Did you mean "negative"/, CLEAN.replace('Edge Case', 'negatve')],
    ['error', 14, /uses \$\{RUN\}/, CLEAN.replace('RUN_ID', 'RUN')],
    ['warning', 21, /Write NAME = response.path/, withStore(' the first of them')],
    ['error', 21, /neither a path/, withStore(' ID = the new id')],
    ['error', 13, /never closed/, CLEAN.replace(`}\n${F}`, '}')],
    ['error', 23, /number of its own/, `${CLEAN}## Phase 1: Again\n${testText('A-1')}`],
    ['error', 9, /outside any test/, CLEAN.replace('### NOTE', 'NOTE')],
    ['error', 1, /has no tests/, '# Read me'],
    ['warning', 19, /Only Claude can decide/, CLEAN.replace(/response.title equals.*/, 'It reads well')],
    ['warning', 23, /kept only as a note/, `${CLEAN}**Verification**: Look at it.`],
    ['warning', 6, /Phase 0 is not in this file/, CLEAN.replace('work.\n', 'work.\n**Prerequisites**: Phase 0')],
    ['warning', 23, /Phase 2 has no tests/, `${CLEAN}## Phase 2: Later`],
  ])('has the %s on line %i: %s', async (severity, line, words, content) => {
    const problems = await lintPlan(md(content));
    const found = problems.find(({ message, suggestion }) => words.test(`${message} ${suggestion}`));
    expect(found, JSON.stringify(problems)).toMatchObject({ severity, line, excerpt: content.split('\n')[line - 1] });
  });

  it.each([false, true])('is never overwritten (merge: %s)', async (merge) => {
    const file = md(CLEAN);
    await expect(savePlan(await loadPlan(file), file, { merge })).rejects.toThrow(/never written/);
    expect(readFileSync(file, 'utf8')).toBe(CLEAN);
  });
});

describe('any Markdown', () => {
  const marks = ['\n', '\n### ', '\n## Phase 2', '\n- ', '**', ':', '`', `\n${F}\n`, '<!--', '{', '"', '${', '=', ' '];
  const labels = ['\nMCP Tool: ', '\nParameters: ', '\nStore: ', '\nPrerequisites: ', '__proto__', 'A-1', 'é😀'];
  const marked = fc.string({ unit: fc.constantFrom(...marks, ...labels) });

  it('gives a plan or a UatError', async () => {
    const file = md('');
    const noise = fc.oneof(fc.string({ unit: 'binary' }), marked);
    const damaged = fc
      .array(fc.tuple(fc.nat(CLEAN.length), fc.nat(30), noise), { maxLength: 3 })
      .map((edits) =>
        edits.reduce((text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut), CLEAN),
      );
    const survives = fc.asyncProperty(fc.oneof(noise, damaged, damaged), async (text) => {
      writeFileSync(file, text);
      await loadPlan(file, { variables: [] }).catch((thrown) => expect(thrown, thrown.stack).toBeInstanceOf(UatError));
    });
    await fc.assert(survives, { numRuns: 100 });
  });

  it('reads a printed plan back the same', async () => {
    const file = md('');
    const name = fc.stringMatching(/^[a-z][a-z_]{0,8}$/);
    const value = fc.oneof(marked, fc.integer(), fc.boolean(), fc.array(fc.string(), { maxLength: 2 }));
    const test = fc.record({
      tool: name,
      mode: fc.constantFrom('happy_path', 'edge_case', 'negative'),
      isolation: fc.boolean(),
      parameters: fc.dictionary(fc.oneof(name, marked), value, { maxKeys: 3 }),
      pass_criteria: fc.array(
        marked.map((text) => `Output contains ${JSON.stringify(text)}`),
        { maxLength: 3 },
      ),
      store: fc.dictionary(
        name,
        name.map((key) => `response.${key}[0]`),
        { minKeys: 1, maxKeys: 3 },
      ),
    });
    const phases = fc.array(fc.array(test, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const style = fc.record({
      label: fc.constantFrom('@:', '**@**:', '**@:**', '- **@**:', '- @:', '#### @\n'),
      item: fc.constantFrom('- ', '  - [ ] ', '1. '),
      fenced: fc.boolean(),
    });
    const sameAgain = fc.asyncProperty(phases, style, async (sketches, chosen) => {
      const plan = planOf(...sketches.map((tests) => tests.map((sketch) => call(sketch.tool, {}, [], sketch))));
      writeFileSync(file, print(plan, chosen));
      expect((await loadPlan(file)).phases).toEqual(JSON.parse(JSON.stringify(plan.phases)));
    });
    await fc.assert(sameAgain, { numRuns: 30 });
  });
});

function print({ phases }, { label, item, fenced }) {
  const field = (name, text) => `${label.replace('@', name)} ${text}`;
  const list = (items) => items.map((text) => `\n${item}${text}`).join('');
  const json = (value) => (fenced ? `\n${F}json\n${JSON.stringify(value, null, 2)}\n${F}` : JSON.stringify(value));
  const printTest = (test) => [
    `### ${test.id}: ${test.name}`,
    field('MCP Tool', test.tool),
    field('Mode', test.mode),
    field('Isolation', test.isolation ? 'Required' : 'No'),
    field('Parameters', json(test.parameters)),
    field('Pass Criteria', list(test.pass_criteria)),
    field('Store', list(Object.entries(test.store).map(([name, source]) => `\`${name} = ${source}\``))),
  ];
  return phases
    .flatMap(({ name, purpose, tests }, p) => [
      `## Phase ${p + 1}: ${name}`,
      field('Purpose', purpose),
      ...tests.flatMap(printTest),
    ])
    .join('\n');
}

it.each(['\nAlso check:\n\n- [ ] ', '**On the way**:\n- [ ] ', '\nAlso check:\n- '])(
  'keeps the criteria that go on after %j',
  async (between) => {
    const plan = await load(CLEAN.replace('- [x] ', between));
    expect(plan.phases).toEqual((await load(CLEAN)).phases);
  },
);
