import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { BIN, workspace } from '../support/cli.js';
import { call, planOf } from '../support/plans.js';
import { storeOf } from '../support/store.js';

const QUICK = ['--execution-mode', 'quick'];
const rulesIn = (text) => Object.fromEntries([...text.matchAll(/^ {2}(\w+): (\w+)/gm)].map(([, ...rule]) => rule));

describe('a server with no annotations', () => {
  it('gets no call, and one command that accepts its readers for this run and later ones', async () => {
    const { uat, read } = workspace();
    const store = storeOf();
    const first = await uat(['test', ...QUICK, '--env', 'TOKEN=hunter2-7f3a', ...store.command]);
    expect([first.code, store.state().calls]).toEqual([3, []]);
    expect(first.stdout).toContain('5 of 5 tools not called');
    expect(first.stderr).toContain(
      "mcp-uat test --execution-mode quick --env 'TOKEN=…' --accept-reads get_note,list_notes -- ",
    );

    expect((await uat(['test', ...QUICK, '--accept-reads', 'get_note,list_notes', ...store.command])).code).toBe(0);
    expect(rulesIn(read('uat.contract.yaml'))).toEqual({ get_note: 'reads', list_notes: 'reads' });
    expect((await uat(['test', ...QUICK, ...store.command])).stdout).toMatch(/^PASS +2 of 5 tools tested/m);
  });

  it('keeps the comments of the contract, and saves no tool that is misspelt or forbidden', async () => {
    const { uat, read, write } = workspace();
    const accept = (tool) => uat(['plan', '--no-explore', '--accept-reads', tool, ...storeOf().command]);
    write('uat.contract.yaml', '# Ours\ntools:\n  get_note: never # it counts views\n');
    expect(await accept('list_note')).toMatchObject({ code: 2, stderr: expect.stringContaining('list_notes') });
    expect(await accept('get_note')).toMatchObject({ code: 2, stderr: expect.stringContaining('never') });
    await accept('list_notes');
    expect(read('uat.contract.yaml')).toContain('server: store\n');
    expect(read('uat.contract.yaml').replace('server: store\n', '')).toBe(
      '# Ours\ntools:\n  get_note: never # it counts views\n  list_notes: reads\n',
    );
  });

  it.skipIf(process.platform !== 'linux').each([
    ['y', 'reads'],
    ['', 'unsure'],
  ])('is asked about once on a terminal, where %j is saved as %s', (answer, rule) => {
    const { cwd, read } = workspace();
    const words = [process.execPath, BIN, 'plan', '--no-explore', '-o', 'plan.yaml', ...storeOf().command];
    const line = words.map((word) => `'${word}'`).join(' ');
    const options = { cwd, input: `${answer}\n`, env: { PATH: process.env.PATH }, encoding: 'utf8' };
    const onTerminal = () => spawnSync('script', ['-qec', line, '/dev/null'], options).stdout;
    expect(onTerminal()).toContain('[y/N]');
    expect(rulesIn(read('uat.contract.yaml'))).toEqual({ get_note: rule, list_notes: rule });
    expect(onTerminal()).not.toContain('[y/N]');
  });
});

it.each([
  ['uat.contract.yaml', 'tools:\n  delete_note: nevr\n', /uat\.contract\.yaml:2/],
  ['uat-contract.yaml', 'tools:\n  delete_note: never\n', /Rename it to uat\.contract\.yaml/],
])('refuses %s rather than pass over a rule', async (file, text, message) => {
  const { uat, write } = workspace();
  write(file, text);
  const { code, stderr } = await uat(['test', '--allow-writes', ...storeOf().command]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

it("does not take another server for disposable because the settings' one is", async () => {
  const { uat, write } = workspace();
  const other = storeOf();
  write('uat.config.yaml', { command: storeOf().command.slice(1), disposable: true });
  await uat(['test', ...QUICK, ...other.command]);
  expect(other.state().calls).toEqual([]);
});

describe.skipIf(process.platform === 'win32')('a test that is stopped', () => {
  const stoppedAt = async (at, signal, style = {}) => {
    const space = workspace();
    const store = storeOf({ ...style, stop: { at, signal } });
    return { ...space, store, ended: await space.uat(['test', '--allow-writes', ...QUICK, ...store.command]) };
  };

  it.each([1, 4, 12])('by Ctrl-C at write %i leaves nothing', async (at) => {
    const { store, ended } = await stoppedAt(at, 'SIGINT');
    expect([ended.code, store.ours(), store.state().harm]).toEqual([130, [], []]);
  });

  it.each([1, 3, 9, 14])('by kill -9 at write %i is cleaned up from the default folder', async (at) => {
    const { store, ended, uat } = await stoppedAt(at, 'SIGKILL');
    expect(ended.code).toBe(null);
    expect((await uat(['test', '--dry-run', ...store.command])).stderr).toContain('mcp-uat cleanup .uat/');
    expect(await uat(['cleanup', '.uat', ...store.command])).toMatchObject({ code: 0 });
    expect([store.ours(), store.state().harm]).toEqual([[], []]);
    expect((await uat(['cleanup', '.uat', ...store.command])).stdout).toBe('No run in .uat owes a cleanup.\n');
  });

  it('is cleaned up from its folder after another run has taken that', async () => {
    const { uat } = workspace();
    const store = storeOf({ stop: { at: 3, signal: 'SIGKILL' } });
    await uat(['test', '--allow-writes', '--out', 'out', ...QUICK, ...store.command]);
    await uat(['test', '--out', 'out', ...QUICK, ...store.command]);
    expect(store.ours()).not.toEqual([]);
    expect(await uat(['cleanup', 'out', ...store.command])).toMatchObject({ code: 0 });
    expect([store.ours(), store.state().harm]).toEqual([[], []]);
  });

  it.each([7, 8, 9, 10])(
    'by kill -9 at write %i reports what is still there, and nothing that has gone',
    async (at) => {
      const { uat } = workspace();
      await uat(['plan', '--allow-writes', '-o', 'plan.yaml', ...QUICK, ...storeOf().command]);
      const store = storeOf({ stop: { at, signal: 'SIGKILL' } });
      await uat(['run', 'plan.yaml', '--allow-writes', '--out', 'out', ...store.command]);
      const { left_behind } = JSON.parse((await uat(['report', 'out', '--format', 'json'])).stdout);
      // Nobody has heard that a delete in flight worked.
      const unheard = store.state().calls.at(-1).name === 'delete_note' ? 1 : 0;
      expect(left_behind).toHaveLength(store.ours().length + unheard);
      expect(left_behind).not.toEqual([]);
    },
  );

  it('leaves alone an id that has since been given to somebody else', async () => {
    const { store, uat } = await stoppedAt(2, 'SIGKILL', { keys: 'reused' });
    store.change(({ rows }) => {
      for (const row of rows) Object.assign(row, { title: 'theirs now', theirs: true });
    });
    await uat(['cleanup', '.uat', ...store.command]);
    expect(store.state().harm).toEqual([]);
  });

  it('keeps its debt when cleanup is given another server', async () => {
    const { store, uat } = await stoppedAt(1, 'SIGKILL');
    const other = await uat(['cleanup', '.uat', ...storeOf({ name: 'other' }).command]);
    expect(other).toMatchObject({ code: 3, stdout: expect.stringContaining('another server, store') });
    await uat(['cleanup', '.uat', ...store.command]);
    expect(store.ours()).toEqual([]);
  });

  it("does not delete a person's reused id either", async () => {
    const { uat, write } = workspace();
    const store = storeOf({ keys: 'reused', stop: { at: 2, signal: 'SIGKILL' } });
    const add = call('create_note', { title: 'n-${RUN_ID}' }, 'Call succeeds', {
      creates: { NOTES: { id: 'response.id' } },
    });
    const remove = call('delete_note', { id: '${ITEM.id}' }, 'Call succeeds', {
      for_each: 'NOTES',
      deletes: { NOTES: { id: 'parameters.id' } },
    });
    write('plan.json', planOf([add, add], { name: 'Cleanup', tests: [remove] }));
    await uat(['run', 'plan.json', '--out', 'out', ...store.command]);
    store.change(({ rows }) => {
      for (const row of rows) Object.assign(row, { title: 'theirs now', theirs: true });
    });
    await uat(['cleanup', 'out', ...store.command]);
    expect(store.state().harm).toEqual([]);
  });
});

it('leaves no folder after planning with writes', async () => {
  const { uat, list } = workspace();
  expect((await uat(['plan', '--allow-writes', ...QUICK, ...storeOf().command])).code).toBe(0);
  expect(list('.uat')).toEqual(['.gitignore']);
});

it.each(['journal.jsonl', 'writes.jsonl'])("does not replace a person's own %s", async (file) => {
  const { uat, write, read } = workspace();
  write(file, '{"mine":true}\n');
  expect((await uat(['test', '--allow-writes', '--out', '.', ...storeOf().command])).code).toBe(2);
  expect(read(file)).toBe('{"mine":true}\n');
});
