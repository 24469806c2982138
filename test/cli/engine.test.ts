import { cpSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { inProject, NOTES_SERVER, workspace } from '../support/cli.js';

it('runs a plan of any size from the same bytecode, and V8 knows each flag', async () => {
  const { cwd, node, write } = workspace();
  for (const part of ['package.json', 'dist/cli/bin.js', 'dist/bundle', 'dist/checkers'])
    cpSync(inProject(part), join(cwd, part), { recursive: true });
  symlinkSync(inProject('node_modules'), join(cwd, 'node_modules'));
  const run = async (comments: number) => {
    const plan = 'tests:\n  - name: Lists\n    tool: list_notes\n    pass_criteria:\n      - Call succeeds\n';
    write('plan.yaml', plan + `# ${'x'.repeat(997)}\n`.repeat(comments));
    const { code, stderr } = await node(['dist/cli/bin.js', 'run', 'plan.yaml', '--out', 'out', ...NOTES_SERVER]);
    return { code, stderr, bytecode: statSync(join(cwd, 'dist/bytecode')).mtimeMs };
  };
  const first = await run(1000);
  expect(first.code).toBe(0);
  for (const kilobytes of [0, 100, 1000, 5000]) expect(await run(kilobytes)).toEqual(first);
});
