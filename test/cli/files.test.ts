import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Executor, LocalTracker, loadPlan, loadResults, runFleet, savePlan, saveResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { NOTES_SERVER, workspace } from '../support/cli.js';
import { faultyTarget, startFaulty } from '../support/faulty.js';
import { READ_ONLY } from '../support/planning.js';
import { call, planOf } from '../support/plans.js';

const WRITING = ['--execution-mode', 'quick', '--allow-writes', '--exclude', 'update_note', ...NOTES_SERVER];
const READER = faultyTarget({ only: [], canned: { list_notes: { body: { notes: [] }, ...READ_ONLY } } });
/** The least that gives a plan and a verdict. */
const QUICK = ['--execution-mode', 'quick', '--', READER.command, ...READER.args];
const PASSING = planOf([call('echo')]);
/** No server: it leaves a file to show that it was started, and ends. */
const TELLTALE = { command: process.execPath, args: ['-e', 'fs.writeFileSync("started", "")'] };
const NO_SERVER = ['--', TELLTALE.command, ...TELLTALE.args];
const FAULTY_SERVER = ['--', faultyTarget().command, ...faultyTarget().args];

const refusalOf = (file: string) => ({ code: 2, stderr: expect.stringContaining(`${file} will not be replaced`) });

describe("a file of the user's", () => {
  it.each([
    'report.md',
    'report.html',
    'results.json',
    'plan.yaml',
    'contract.yaml',
    'journal.jsonl',
    'bodies/P01-001.json',
  ])('named %s stops test before the server starts', async (file) => {
    const { uat, write, read, list, cwd } = workspace();
    mkdirSync(join(cwd, 'bodies'));
    write(file, '{"mine": true}');
    expect(await uat(['test', '--out', '.', ...NO_SERVER])).toMatchObject(refusalOf(file));
    expect([read(file), list().includes('started')]).toEqual(['{"mine": true}', false]);
  });

  it.each([
    'out/report.md',
    'out/results.json',
    'out/b/plan.yaml',
    'out/b/contract.yaml',
    'out/b/results.json',
    'out/b/journal.jsonl',
  ])('named %s stops a fleet before any server starts', async (file) => {
    const { uat, write, read, list, cwd } = workspace();
    mkdirSync(join(cwd, 'out/b'), { recursive: true });
    write('mcp.json', { mcpServers: { a: TELLTALE, b: TELLTALE } });
    write(file, 'mine');
    expect(await uat(['test', '--config', 'mcp.json', '--out', 'out'])).toMatchObject(refusalOf(file));
    expect([read(file), list().includes('started')]).toEqual(['mine', false]);
  });

  it('is not replaced by -o, whatever the command', async () => {
    const { uat, write, read, list } = workspace();
    write('plan.json', PASSING);
    write('mine.yaml', 'mine');
    await uat(['run', 'plan.json', '--out', 'out', ...FAULTY_SERVER]);
    for (const command of [['plan'], ['plan', '--update', 'plan.json']])
      expect(await uat([...command, '-o', 'mine.yaml', ...NO_SERVER])).toMatchObject(refusalOf('mine.yaml'));
    for (const command of [
      ['plan', '--from-recording', 'flow.json'],
      ['report', 'out'],
    ])
      expect(await uat([...command, '-o', 'mine.yaml'])).toMatchObject(refusalOf('mine.yaml'));
    expect(await uat(['report', 'out', '-o', 'out/results.json'])).toMatchObject(refusalOf('results.json'));
    expect([read('mine.yaml'), list().includes('started')]).toEqual(['mine', false]);
  });

  it('is left alone by a run that does not write it, and replaced by savePlan and saveResults', async () => {
    const { uat, write, cwd } = workspace();
    write('plan.yaml', PASSING);
    expect(await uat(['run', 'plan.yaml', '--out', '.', ...FAULTY_SERVER])).toMatchObject({ code: 0 });
    const [plan, results] = [await loadPlan(join(cwd, 'plan.yaml')), await loadResults(cwd)];
    for (const file of ['a.yaml', 'b.json']) write(file, 'mine');
    await savePlan(plan, join(cwd, 'a.yaml'));
    await saveResults(results, join(cwd, 'b.json'));
    expect((await loadPlan(join(cwd, 'a.yaml'))).phases).toEqual(plan.phases);
    expect(await loadResults(join(cwd, 'b.json'))).toEqual(results);
  });
});

describe('a file of ours', () => {
  it.each(['plan.yaml', 'plan.json'])('such as %s is replaced until it is edited', async (file) => {
    const { uat, write, read } = workspace();
    const plan = () => uat(['plan', '-o', file, ...QUICK]);
    write(file, '');
    await plan();
    write(file, read(file).replaceAll('\n', '\r\n'));
    expect(await plan()).toMatchObject({ code: 0 });
    write(file, read(file).replace('faulty', 'my server'));
    expect(await plan()).toMatchObject(refusalOf(file));
    expect(read(file)).toContain('my server');
  });

  it('that holds edits after --update is not replaced by a fresh plan', async () => {
    const { uat, write, read } = workspace();
    const plan = (...flags: string[]) => uat(['plan', ...flags, ...QUICK]);
    await plan('-o', 'a.yaml');
    await plan('--update', 'a.yaml');
    expect(await plan('-o', 'a.yaml')).toMatchObject({ code: 0 });
    write('a.yaml', `${read('a.yaml')}# Agreed with Dana\n`);
    for (const file of ['b.yaml', 'b.yaml', 'a.yaml']) {
      expect(await plan('--update', 'a.yaml', '-o', file)).toMatchObject({ code: 0 });
      expect(await plan('-o', file)).toMatchObject(refusalOf(file));
      expect(read(file)).toContain('Agreed with Dana');
    }
    expect(await plan('--update', 'b.yaml', '-o', 'a.yaml')).toMatchObject(refusalOf('a.yaml'));
  });

  it.each(['a.txt', 'a.md', 'a.json', 'a.xml', 'a.html', 'a.yaml'])('such as the report %s is too', async (file) => {
    const { uat, write, read, cwd } = workspace();
    await saveResults(await new Executor().run(PASSING, (await startFaulty()).server), join(cwd, 'run.json'));
    const report = () => uat(['report', 'run.json', '-o', file]);
    await report();
    expect(await report()).toMatchObject({ code: 0 });
    write(file, `${read(file)}Seen.`);
    expect(await report()).toMatchObject(refusalOf(file));
  });

  it('in a folder is replaced by the next run, and one edit keeps them all', async () => {
    const { uat, write, read, list } = workspace();
    const test = () => uat(['test', '--out', '.', ...WRITING]);
    await test();
    expect(await test()).toMatchObject({ code: 0 });
    write('report.html', read('report.html').replace('PASS', 'Signed off'));
    expect(await test()).toMatchObject(refusalOf('report.html'));
    expect(list()).toEqual([
      'contract.yaml',
      'journal.jsonl',
      'plan.yaml',
      'report.html',
      'report.md',
      'results.json',
      'writes.jsonl',
    ]);
  });
});

describe('a folder from before files had seals', () => {
  const FILES = ['plan.yaml', 'results.json', 'report.md', 'report.html'];

  async function unsealedRun() {
    const space = workspace();
    await space.uat(['test', '--out', 'out', ...QUICK]);
    rmSync(join(space.cwd, 'out/contract.yaml'));
    for (const file of FILES.map((name) => `out/${name}`)) {
      const { mtime } = statSync(join(space.cwd, file));
      space.write(file, space.read(file).replace(/(,\n)?.*mcp-uat-seal.*(?:(?=\n\})|\n)/, ''));
      utimesSync(join(space.cwd, file), mtime, mtime);
    }
    return space;
  }

  it('is used again, also after a run that reached no verdict', async () => {
    const { uat, list } = await unsealedRun();
    expect(await uat(['test', '--out', 'out', ...NO_SERVER])).toMatchObject({ code: 3 });
    expect(list('out')).toEqual(['plan.yaml']);
    expect(await uat(['test', '--out', 'out', ...QUICK])).toMatchObject({ code: 0 });
  });

  it.each(FILES)('is refused once its %s is edited', async (file) => {
    const { uat, write, read } = await unsealedRun();
    write(`out/${file}`, `${read(`out/${file}`)}\n`);
    expect(await uat(['test', '--out', 'out', ...QUICK])).toMatchObject(refusalOf(file));
  });

  it('is refused as a copy, of which nothing is known', async () => {
    const { uat, cwd } = await unsealedRun();
    cpSync(join(cwd, 'out'), join(cwd, 'copy'), { recursive: true });
    expect(await uat(['test', '--out', 'copy', ...QUICK])).toMatchObject(refusalOf('plan.yaml'));
  });
});

describe.skipIf(process.platform === 'win32')('.uat', () => {
  const draft = { title: 'Lost', body: 'It is lost.', labels: [], severity: 'high' as const, fingerprint: 'f' };
  type Space = ReturnType<typeof workspace>;

  it.each<[string, (space: Space) => Promise<unknown>]>([
    ['a run', ({ uat }) => uat(['test', ...WRITING])],
    ['a fleet', ({ cwd }) => runFleet({ a: faultyTarget() }, { plan: PASSING, directory: join(cwd, '.uat/all') })],
    ['a local issue', ({ cwd }) => new LocalTracker({ directory: join(cwd, '.uat/issues') }).create(draft)],
    [
      'a run, although it was open before',
      ({ uat, cwd }) => {
        mkdirSync(join(cwd, '.uat'));
        chmodSync(join(cwd, '.uat'), 0o755);
        return uat(['test', ...WRITING]);
      },
    ],
  ])('is closed to git and to other users by %s', async (_, act) => {
    const space = workspace();
    const git = (...args: string[]) => execFileSync('git', args, { cwd: space.cwd, encoding: 'utf8' });
    git('init', '--quiet');
    await act(space);
    expect(space.list('.uat')).toHaveLength(2);
    expect([git('status', '--porcelain'), statSync(join(space.cwd, '.uat')).mode & 0o777]).toEqual(['', 0o700]);
  });
});
