import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadKnownFailures, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { workspace } from '../support/cli.js';
import { FAULTY } from '../support/faulty.js';
import { planOf, tempFolder } from '../support/plans.js';
import { listed, resultsOf } from '../support/results.js';
import { wantsOk } from '../support/sites.js';

const report = (results, options) => new Reporter().report(results, options);

describe('minCoverage', () => {
  const twoOfThree = resultsOf([{ tool: 'a' }, { tool: 'b' }], { tools: listed('All', 'a', 'b', 'c') });

  it.each([
    [66.6, 0],
    [66.7, 3],
  ])('of %s gives exit code %s for two tools of three', async (minCoverage, exitCode) => {
    expect(await report(twoOfThree, { minCoverage })).toMatchObject({ exitCode });
  });

  it('is on the verdict line, and turns JUnit red', async () => {
    const short = await report(twoOfThree, { minCoverage: 80 });
    expect(await short.render('table')).toMatch(
      /^PARTIAL .*coverage is 66.7%, below the 80% required; 1 of 3 tools not called$/m,
    );
    expect(await short.render('junit')).toContain('errors="1"');
  });
});

describe('a known failure', () => {
  const run = resultsOf([{ name: 'saves', status: 'fail', error_details: 'Lost' }, { name: 'loads' }]);

  it.each([['saves'], ['P01-001'], [{ test: 'saves', tool: 'get_note', reason: 'Later' }]])(
    'named as %j changes no verdict',
    async (entry) => {
      const known = await report(run, { knownFailures: [entry] });
      expect(known).toMatchObject({ verdict: 'PASS', exitCode: 0, summary: { fail: 1, known_failures: 1 } });
      expect(await known.render('table')).toMatch(/^PASS .*1 test passed; 1 known failure$/m);
      expect(await known.render('junit')).toMatch(/failures="0" errors="0" skipped="1".*Known failure/s);
      expect(run.phases[0].tests[0]).not.toHaveProperty('known_failure');
    },
  );

  it('covers no other tool, no undecided test, and no other test of its issue', async () => {
    expect((await report(run, { knownFailures: [{ test: 'saves', tool: 'other' }] })).verdict).toBe('FAIL');
    expect((await report(resultsOf([{}, { status: 'error' }]), { knownFailures: ['P01-002'] })).verdict).toBe(
      'PARTIAL',
    );
    const shared = { status: 'fail', fingerprint: 'f' };
    const { verdict, findings } = await report(resultsOf([shared, shared]), { knownFailures: ['P01-001'] });
    expect([verdict, ...findings.map(({ tests, known_failure }) => [tests, known_failure])]).toEqual([
      'FAIL',
      [['P01-001', 'P01-002'], undefined],
    ]);
  });

  it('is listed once and then gates a pipeline, until it changes or passes', async () => {
    const { uat, write, read } = workspace();
    write('plan.json', planOf([wantsOk('save')]));
    const runWith = (save, ...flags) =>
      uat([
        'run',
        'plan.json',
        '--out',
        'out',
        ...flags,
        '--',
        process.execPath,
        FAULTY,
        JSON.stringify({ only: [], canned: { save } }),
      ]);
    expect((await runWith({ body: { state: 'lost' } })).code).toBe(1);
    await uat(['report', 'out', '--format', 'known-failures', '-o', 'known.yaml']);
    const gate = ['--known-failures', 'known.yaml', '--min-coverage', '100%'];
    expect((await runWith({ body: { state: 'lost' } }, ...gate)).code).toBe(0);
    expect(JSON.parse(read('out/results.json')).summary.fail).toBe(1);
    expect((await runWith({ result: { isError: true, content: [] } }, ...gate)).code).toBe(1);
    const mended = await runWith({ body: { state: 'ok' } }, ...gate, '--compare', 'out');
    expect(mended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/remove it from the list.*fixed .*1 known failure now passes/s),
    });
  });
});

describe('a known-failures file', () => {
  const load = (text, name = 'known.yaml') => {
    const file = join(tempFolder(), name);
    writeFileSync(file, text);
    return loadKnownFailures(file);
  };

  it.each([
    ['known_failures:\n  - test: P01-001'],
    ['- id: P01-001  # soon'],
    ['["P01-001"]', 'known.json'],
    ['\ufeff# Accepted\r\nP01-001  # soon\r\n', 'known.txt'],
  ])('reads %j', async (text, name?) => {
    expect(await load(text, name)).toEqual([{ test: 'P01-001' }]);
  });

  it.each([[''], ['known_failures:'], ['known_failures: []']])('can be empty, as %j', async (text) => {
    expect(await load(text)).toEqual([]);
  });

  it.each([
    ['- test: a\n  fingerprnt: b', /:2:.*no field "fingerprnt".*Did you mean/s],
    ['- tool: a', /names no test/],
    ['failures: [a]', /no list of known_failures/],
    ['format_version: 3\nknown_failures: []', /later mcp-uat/],
  ])('refuses %j', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
  });
});
