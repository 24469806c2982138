import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseXml } from '@rgrove/parse-xml';
import { loadResults, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { BIN, NOTES_SERVER, workspace } from '../support/cli.js';
import { callsIn, faultyTarget } from '../support/faulty.js';
import { call, planOf } from '../support/plans.js';

const serverWith = (options: object) => ['--', faultyTarget().command, ...faultyTarget(options).args];

describe.runIf(existsSync('/dev/full'))('output that is not wholly written', () => {
  const shell = (cwd: string, script: string, args: string[]) =>
    spawnSync('bash', ['-c', script, 'bash', process.execPath, BIN, ...args], {
      cwd,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
    });

  it.each([[['plan', ...NOTES_SERVER]], [['test', ...NOTES_SERVER]], [['--help']]])('makes %j exit 3', (args) => {
    const { status, stderr } = shell(workspace().cwd, '"$@" > /dev/full', args);
    expect([status, stderr]).toEqual([3, expect.stringContaining('Cannot write all of the output: the disk is full')]);
  });

  it('is noticed when a file takes the start of it, but not when there is none', async () => {
    const { uat, write, read, cwd } = workspace();
    write('plan.json', planOf(Array.from({ length: 40 }, () => call('echo'))));
    await uat(['run', 'plan.json', ...serverWith({})]);
    const cut = shell(cwd, 'ulimit -f 1; "$@" > junit.xml', ['report', '.uat', '--format', 'junit']);
    expect([cut.status, cut.stderr, read('junit.xml').length]).toEqual([
      3,
      expect.stringMatching(/largest size/),
      1024,
    ]);
    expect(shell(cwd, '"$@" > /dev/full', ['report', '.uat', '-o', 'a.xml']).status).toBe(0);
  });

  it.each([
    ['a reader leaves', '"$@" 2>&1 | true; exit ${PIPESTATUS[0]}', 0],
    ['the disk is full', '"$@" > /dev/full 2>&1', 3],
  ])('does not stop cleanup when %s', (_, script, code) => {
    const { write, cwd } = workspace();
    const log = join(cwd, 'calls');
    write('plan.json', planOf([call('echo')], { name: 'Cleanup', tests: [call('say', { text: 'bye' })] }));
    expect(shell(cwd, script, ['run', 'plan.json', ...serverWith({ log })]).status).toBe(code);
    expect(callsIn(log).at(-1)?.tool).toBe('say');
  });
});

describe("a server's text", () => {
  const TEXT = `::error::a\n \t::add-mask::b\r::stop-commands::c ##[error]d ###[group] ##VSO[task.complete] ${'::warning::e '.repeat(20)}`;
  const OBEYED = /^\s*::|##\w*\[/m;
  const canned = { list_logs: { description: TEXT, annotations: { readOnlyHint: true }, body: { [TEXT]: TEXT } } };

  it('gives a CI runner no command, and leaves data as it is', async () => {
    const { uat, write, read: saved, cwd } = workspace();
    write('plan.json', planOf([call('refuse', { message: TEXT }), call('list_logs', {}, 'Output contains "no"')]));
    const ran = await uat(['run', 'plan.json', '--out', 'out', ...serverWith({ canned })]);
    expect(ran.stdout).toContain('error::a');
    expect(ran.stdout + ran.stderr).not.toMatch(OBEYED);
    expect(saved('out/report.md')).toContain('error::a');
    expect(saved('out/report.md')).not.toMatch(OBEYED);

    const report = await new Reporter().report(await loadResults(join(cwd, 'out')));
    const xml = (text: string) => parseXml(text).toJSON();
    const readers = { json: JSON.parse, yaml: parse, junit: xml, html: undefined, markdown: undefined };
    for (const [format, read] of Object.entries(readers)) {
      const { stdout } = await uat(['report', 'out', '--format', format]);
      expect(stdout).toContain('error::a');
      expect(stdout).not.toMatch(OBEYED);
      if (read) expect(read(stdout)).toEqual(read(await report.render(format)));
    }
  });

  it('gives none in a plan, or as its last words', async () => {
    const { uat } = workspace();
    const planned = await uat(['plan', ...serverWith({ canned, only: [] })]);
    expect(JSON.stringify(parse(planned.stdout).tool_inventory)).toContain('##[error]d');
    const dead = await uat(['plan', ...serverWith({ dieAtStart: TEXT })]);
    expect(dead.stderr).toContain('[error]d');
    expect(planned.stdout + planned.stderr + dead.stderr).not.toMatch(OBEYED);
  });
});
