import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { NOTES_SERVER, workspace } from '../support/cli.js';

const toolsCalled = (plan) => new Set(plan.phases.flatMap((phase) => phase.tests.map((test) => test.tool)));

it('prints a plan that only reads, and names the flag for each tool left out', async () => {
  const { uat, list } = workspace();
  const { code, stdout, stderr } = await uat(['plan', ...NOTES_SERVER]);
  expect(code).toBe(0);
  expect(toolsCalled(parse(stdout))).toContain('list_notes');
  expect(toolsCalled(parse(stdout))).not.toContain('create_note');
  expect(stderr).toMatch(/Left out create_note: .*--allow-writes/);
  expect(list()).toEqual([]);
});

it('saves a plan that lints clean, and that run then fails on the bug', async () => {
  const { uat, read } = workspace();
  const planned = await uat(['plan', '-o', 'uat/plan.json', '--allow-writes', '--seed', '7', ...NOTES_SERVER]);
  expect(planned).toMatchObject({ code: 0, stdout: '' });
  expect(JSON.parse(read('uat/plan.json')).metadata.seed).toBe(7);
  expect(await uat(['lint', 'uat/plan.json'])).toMatchObject({ code: 0, stdout: 'uat/plan.json: no problems\n' });
  expect((await uat(['run', 'uat/plan.json', ...NOTES_SERVER])).code).toBe(1);
});

it('plans, runs and reports in one go', async () => {
  const { uat, list } = workspace();
  const { code, stdout } = await uat(['test', '--allow-writes', '--out', 'out', ...NOTES_SERVER]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^FAIL +5 of 5 tools tested/m);
  expect(list('out')).toEqual([
    'contract.yaml',
    'issues',
    'journal.jsonl',
    'plan.yaml',
    'report.html',
    'report.md',
    'results.json',
    'writes.jsonl',
  ]);
  expect(list('out/issues')).toHaveLength(1);
});

it('passes when the faulty tool is excluded', async () => {
  const flags = ['--allow-writes', '--exclude', 'update_*', '--execution-mode', 'quick', '--out', 'out'];
  const { uat, read } = workspace();
  const { code, stdout } = await uat(['test', ...flags, ...NOTES_SERVER]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^PASS +4 of 5 tools tested/m);
  expect(parse(read('out/plan.yaml')).metadata.execution_mode).toBe('quick');
});

it('makes no exploring call in a dry run, and uses --value', async () => {
  const flags = ['--allow-writes', '--dry-run', '--value', 'body=Given by hand'];
  const { code, stderr } = await workspace().uat(['test', ...flags, ...NOTES_SERVER]);
  expect(code).toBe(3);
  expect(stderr).toContain('after 0 exploring calls');
  expect(stderr).toContain('Given by hand');
});
