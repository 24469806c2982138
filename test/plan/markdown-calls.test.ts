import fc from 'fast-check';
import { lintPlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { readCode } from '../../src/plan/markdown/code.js';
import { runOnFaulty } from '../support/faulty.js';
import { CLEAN, F, load, md, withParameters } from '../support/markdown-plan.js';

describe('a call that is not under Parameters', () => {
  const CALL = `${F}js\nget_note({ id: 4 })\n${F}`;
  const around = (middle) =>
    `## Phase 1: A\n### A-1: Look\n**MCP Tool**: get_note\n${middle}\n**Pass Criteria**: No error\n`;

  it.each(['', '**Purpose**: To look.\n', '**Description**: It looks.\n\n'])(
    'is sent when it is the only code of its test, after %j',
    async (label) => {
      const { phases } = await load(around(label + CALL));
      expect(phases[0].tests[0].parameters).toEqual({ id: 4 });
    },
  );

  it.each([
    ['error', 6, around(`**Notes**: Like so.\n${CALL}`)],
    ['error', 4, around('**Prerequisites**: Call `get_note(id=4)`.')],
    ['error', 6, around(`**Purpose**: To look.\n${F}\n{"id": 4}\n${F}`)],
    ['error', 4, around('| id | 4 |')],
    ['error', 4, around('Send get_note(id=4) once.')],
    ['error', 7, around(`**Parameters**: {}\n**Prerequisites**:\n${F}\nadd_note(\n{ id: 4 })\n${F}`)],
    ['warning', 8, `${around('')}### Set up\n${CALL}`],
    ['warning', 7, around(`**Parameters**: {}\n**Notes**: Or so.\n${CALL}`)],
    ['warning', 8, `${around('')}## Appendix\n${CALL}`],
  ])('is otherwise an %s on line %i', async (severity, line, content) => {
    expect(await lintPlan(md(content))).toMatchObject([{ severity, line }]);
  });

  it('is not seen in a shell command', async () => {
    expect(await lintPlan(md(around(`**Prerequisites**:\n${F}sh\nnpm start\n${F}`)))).toEqual([]);
  });
});

describe('a placeholder', () => {
  const sending = (value) => withParameters(` {"title": "${value}"}`);

  it.each([
    '<the new note>',
    '<title>',
    'about <NOTE_ID>',
    '{{title}}',
    '{noteId}',
    '[id from A-1]',
    '$ID',
    'YOUR_KEY',
  ])('in parameters is an error at its place: %s', async (value) => {
    const problems = await lintPlan(md(sending(value)));
    const column = 28 + Math.max(0, value.indexOf('<'));
    expect(problems).toMatchObject([
      { severity: 'error', line: 12, column, message: expect.stringContaining('placeholder') },
    ]);
  });

  it('in a criterion is an error too', async () => {
    const content = CLEAN.replace('Call succeeds', 'Output does not contain "Row <row id>"');
    expect(await lintPlan(md(content))).toMatchObject([{ severity: 'error', line: 18 }]);
  });

  it.each([
    '<script>',
    '<note_id>4</note_id>',
    'Ann <ann@example.com>',
    'List<T>',
    'Hi {{name}}',
    '[draft]',
    '\\u003cid>',
  ])('is not seen in %s', async (value) => {
    const { phases } = await load(sending(value));
    expect(phases[0].tests[0].parameters).toEqual({ title: JSON.parse(`"${value}"`) });
  });
});

describe('code and steps', () => {
  const coded = (code, rest = '**Pass Criteria**: Call succeeds') => `### A-1: Look\n${F}js\n${code}\n${F}\n${rest}\n`;
  const testsOf = async (content) => (await load(content)).phases.flatMap(({ tests }) => tests);

  it.each([
    "const r = await mcp.call_tool('get_note', { id: 4, tag: `a`, }); // why\nconsole.log(r);",
    'await client.callTool({ name: "get_note", arguments: { id: 4, tag: "a" } })',
    'use_mcp_tool({ server_name: "notes", tool_name: "get_note", arguments: { id: 4, tag: "a" } })',
    'mcp.request({ method: "tools/call", params: { name: "get_note", arguments: { id: 4, tag: "a" } } })',
    '# Python\nr = await session.call_tool("get_note", arguments={"id": 4, "tag": "a"})',
    'const tag = "a";\nget_note(id=4, tag=tag)',
  ])('sends the call of %j', async (code) => {
    expect(await testsOf(coded(code))).toMatchObject([{ tool: 'get_note', parameters: { id: 4, tag: 'a' } }]);
  });

  it.each([
    ['for (const id of ids) await mcp.call_tool("drop_note", { id });', /loop/],
    ['mcp.call_tool("add_note", { at: new Date() })', /Only running the code would give new Date/],
    ['const ids = [];\nids.push(1);\nmcp.call_tool("drop_notes", { ids })', /would give ids/],
    ['mcp.call_tool("get_note", { id: "<id from above>" })', /placeholder/],
    ['get_note(id: ...)', /not JavaScript/],
  ])('names %j with its line, sends nothing for it, and runs the rest', async (code, why) => {
    const plan = await load(`${coded(code)}${coded('mcp.call_tool("echo", {})').replace('A-1', 'A-2')}`);
    const [unclear, next] = (await runOnFaulty(plan)).tests;
    expect(unclear).toMatchObject({ status: 'error', calls: [], error_details: expect.stringMatching(why) });
    expect(unclear.error_details).toContain(`plan.md:${2 + code.split('\n').length}:`);
    expect(next.status).toBe('pass');
  });

  it('sends several calls in turn, and does not guess which one the criteria are about', async () => {
    const code = 'const made = await mcp.call_tool("echo", { id: 7 });\nawait mcp.call_tool("echo", { of: made.id });';
    const { tests } = await runOnFaulty(await load(coded(code, '**Pass Criteria**: response.id exists')));
    expect(tests).toMatchObject([{ status: 'pass' }, { status: 'pass', parameters: { of: 7 } }, { status: 'error' }]);
  });

  it('runs numbered steps, and finds what a Store or a Capture gives no path for', async () => {
    const plan = await load(`# Checks
## Notes
1. **Make**: \`echo(id=7, done=True)\`
  - Expect: \`done\` is true
  - Action: Capture \`id\` as \`NOTE_ID\`.
2. Look: \`echo(note_id=NOTE_ID)\` → \`note_id\` equals \`NOTE_ID\`
   - Store: \`first_note_id\`
3. \`echo(again=first_note_id)\`
   - Store: \`lost_id\`
4. \`echo(id=lost_id)\`
5. Do it all again.
`);
    expect((await runOnFaulty(plan)).tests).toMatchObject([
      { name: 'Make', status: 'pass', parameters: { id: 7, done: true } },
      { name: 'Look', status: 'pass', criteria_results: [{ met: true }] },
      { status: 'pass', parameters: { again: 7 } },
      { status: 'error', error_details: expect.stringContaining('did not store it') },
      { status: 'error', error_details: expect.stringContaining('plan.md:11:') },
    ]);
  });

  it('reads any arguments back from code', async () => {
    const value = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.constant(null), fc.array(fc.nat()));
    const same = fc.property(fc.dictionary(fc.string(), value), (parameters) => {
      const lines = `mcp.call_tool("t", ${JSON.stringify(parameters, null, 1)})`.split('\n');
      const { calls } = readCode(
        lines.map((text, i) => ({ text, line: i + 1, column: 1 })),
        [],
      );
      expect(calls.map((each) => each.parameters)).toEqual([parameters]);
    });
    fc.assert(same);
  });
});
