import { existsSync, truncateSync } from 'node:fs';
import { lintPlan, loadPlan, loadResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { limits } from '../../src/core/limits.js';
import { execBounded } from '../../src/core/regex.js';
import { validate } from '../../src/schema/validate.js';
import { BIN, workspace } from '../support/cli.js';
import { runOnFaulty } from '../support/faulty.js';
import { fileWith, planText } from '../support/plan-text.js';
import { call, planOf } from '../support/plans.js';

const DEEP = 100_000;
const levels = (step) => Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} ${step(`*a${i}`)}`).join('\n');
const nine = (item) => Array(9).fill(item).join(', ');
const markdown = (rest) => `## Phase 1: A\n### A-1: B\nMCP Tool: t\n${rest}`;

it.each(['plan.yaml', 'plan.md'])('refuses a %s that is too large', async (name) => {
  const file = fileWith('', name);
  truncateSync(file, limits.planBytes + 1);
  await expect(loadPlan(file)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('32 MiB'),
  });
});

it.runIf(existsSync('/dev/zero'))('stops reading a file that has no end', async () => {
  await expect(loadPlan('/dev/zero')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

it.each([
  ['a flow list', 'lint', 'a.yaml', () => `a: [${'1,'.repeat(5e6)}]`],
  ['a block list', 'lint', 'a.yaml', () => '- 1\n'.repeat(2e6)],
  ['a JSON list', 'lint', 'a.json', () => `{"a": [${'{},'.repeat(2e6)}1]}`],
  ['Markdown lines', 'lint', 'a.md', () => '\n'.repeat(2e7)],
  ['JSON values', 'report', 'a.json', () => `[${'{},'.repeat(8e6)}1]`],
  ['JSON levels', 'report', 'a.json', () => '['.repeat(1e7)],
])('refuses too much of %s without the memory to parse it', async (_, command, name, content) => {
  const { node, write } = workspace();
  write(name, content());
  const { code, stdout, stderr } = await node(['--max-old-space-size=128', BIN, command, name]);
  expect([code, stdout + stderr]).toEqual([2, expect.stringMatching(/has more than [\d,]+ /)]);
});

describe.each([
  ['a plan', loadPlan],
  ['a results file', loadResults],
])('%s', (_, load) => {
  it.each([
    ['flow lists', 'a.yaml', `a: ${'['.repeat(DEEP)}${']'.repeat(DEEP)}`],
    ['flow mappings', 'a.yaml', `${'{a: '.repeat(DEEP)}1${'}'.repeat(DEEP)}`],
    ['brackets that never close', 'a.yaml', '['.repeat(DEEP)],
    ['block lists', 'a.yaml', `${'- '.repeat(DEEP)}x`],
    ['block keys', 'a.yaml', `${'? '.repeat(DEEP)}x`],
    ['block mappings', 'a.yaml', Array.from({ length: 2000 }, (_, i) => `${' '.repeat(i)}a:`).join('\n')],
    ['JSON lists', 'a.json', `{"a": ${'['.repeat(DEEP)}${']'.repeat(DEEP)}}`],
    ['JSON objects', 'a.json', `${'{"a":'.repeat(DEEP)}1${'}'.repeat(DEEP)}`],
    ['aliases', 'a.yaml', `a0: &a0 x\n${levels((alias) => '['.repeat(150) + alias + ']'.repeat(150))}`],
  ])('is refused when it nests %s without end', async (_, name, content) => {
    await expect(load(fileWith(content, name))).rejects.toThrow(/nests more than [24]00 levels/);
  });

  it.each([
    ['aliases', `a0: &a0 [x]\n${levels((alias) => `[${nine(alias)}]`)}`],
    ['merges', `a0: &a0 {x: 1}\n${levels((alias) => `{<<: [${nine(alias)}]}`)}`],
    ['aliases of long text', `a: &a ${'x'.repeat(1e6)}\nb: [${Array(2000).fill('*a')}]`],
  ])('is refused when its %s expand without end', async (_, content) => {
    await expect(load(fileWith(content))).rejects.toThrow(/more than 5,000,000 values/);
  });
});

it('reads parameters that nest 150 levels, or have 30,000 keys', async () => {
  const wide = Array.from({ length: 30_000 }, (_, i) => `k${i}: 1`);
  const parameters = `{deep: ${'['.repeat(150)}${']'.repeat(150)}, ${wide.join(', ')}}`;
  expect(await lintPlan(fileWith(planText(`parameters: ${parameters}\npass_criteria: Call succeeds`)))).toEqual([]);
});

it('refuses Markdown whose parameters nest without end', async () => {
  const file = fileWith(markdown(`Parameters: ${'{"a":'.repeat(DEEP)}`), 'plan.md');
  await expect(loadPlan(file)).rejects.toThrow(/:4:\d+ {2}The document nests more than 200 levels/);
});

it('reads Markdown with very long runs of its own marks', async () => {
  const starts = ['', '### ', '## Phase 2', 'Store: ', 'Mode: ', 'Prerequisites: ', 'Pass Criteria: '];
  for (const mark of [' ', '`', '*', '-', '1', ',']) {
    const lines = starts.map((start) => `${start}${mark.repeat(20_000)}x\``);
    const file = fileWith(lines.map(markdown).join('\n'), 'plan.md');
    expect(await lintPlan(file)).not.toEqual([]);
  }
});

describe('a regular expression', () => {
  it('in a criterion or a store keeps its test from passing, and the run goes on', async () => {
    const parameters = { text: `${'a'.repeat(60)}!` };
    const { results } = await runOnFaulty(
      planOf([
        call('echo', parameters, 'response.text matches /^(a+)+$/'),
        call('echo', parameters, 'Call succeeds', { store: { A: '/((?:a+)+b)/' } }),
        call('echo'),
      ]),
    );
    const [criterion, store, last] = results.phases[0].tests;
    for (const test of [criterion, store]) {
      expect(test.status).not.toBe('pass');
      expect(JSON.stringify(test)).toContain('ran for over 1000 ms');
    }
    expect(last.status).toBe('pass');
  });

  it("in a server's schema leaves the value undecided", () => {
    const validation = validate({ type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(60)}!`);
    expect(validation).toMatchObject({ kind: 'unusable', reason: expect.stringMatching(/ran for over 1000 ms/) });
  });

  it.each([
    ['a long exact count', /[a-z]{200000}[0-9]/, 'a'.repeat(4e6)],
    ['many optional parts', new RegExp(`^${'a?'.repeat(50)}b`), 'a'.repeat(50)],
  ])('is stopped although it has no repeated group: %s', (_, pattern, text) => {
    expect(() => execBounded(pattern, text)).toThrow(/ran for over 1000 ms/);
  });

  it('that is too large to compile gives a UatError', () => {
    expect(() => execBounded(new RegExp('a'.repeat(DEEP)), 'a')).toThrow(/was too complex/);
  });
});
