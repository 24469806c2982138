import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadHistory, loadResults, Reporter, saveResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { workspace } from '../support/cli.js';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';
import { eventfulRun, resultsOf } from '../support/results.js';

const report = (results) => new Reporter().report(results);

it('reads back the results that it rendered as YAML', async () => {
  const file = join(tempFolder(), 'results.yaml');
  for (const results of [eventfulRun(), resultsOf([{ response: { 'a\u202e': 'b\ufffe' } }])]) {
    writeFileSync(file, await (await report(results)).render('yaml'));
    expect(await loadResults(file)).toEqual({ left_behind: [], findings: expect.any(Array), ...results });
  }
});

describe.each(['json', 'yaml'])('a %s file that is cut anywhere in its tests', (format) => {
  const awkward = { response: { text: 'é漢🙂 "}]\\', list: [{ id: 1 }] } };
  const whole = resultsOf({ One: [awkward, awkward, awkward], Two: [awkward, { ...awkward, status: 'fail' }] });

  it('is refused, with the way to its journal', async () => {
    const file = join(tempFolder(), `results.${format}`);
    const bytes = Buffer.from(
      format === 'json' ? JSON.stringify(whole, null, 2) : await (await report(whole)).render('yaml'),
    );
    const cuts = fc.integer({ min: bytes.indexOf('P01-002'), max: bytes.lastIndexOf('fail') });
    await fc.assert(
      fc.asyncProperty(cuts, async (length) => {
        writeFileSync(file, bytes.subarray(0, length));
        const failure = await loadResults(file).then(
          (results) => report(results),
          (thrown) => thrown,
        );
        expect(failure).toMatchObject({ code: 'INVALID_RESULTS', suggestion: expect.stringContaining("run's folder") });
      }),
      { numRuns: 150 },
    );
  });
});

describe('a journal', () => {
  async function journalled() {
    const directory = tempFolder();
    const { results } = await runOnFaulty(planOf([call('echo'), call('echo'), call('refuse')]), { directory });
    const file = join(directory, 'journal.jsonl');
    return { results, directory, file, text: readFileSync(file, 'utf8') };
  }

  it('of a finished run gives its results', async () => {
    const { results, directory } = await journalled();
    expect(await loadResults(directory)).toEqual(results);
  });

  it('of a killed run gives what had ended, in every format', async () => {
    const { file, text } = await journalled();
    writeFileSync(file, text.slice(0, text.indexOf('"result":{"id":"P01-003"')));
    const partial = await report(await loadResults(file));
    expect(partial).toMatchObject({ exitCode: 3, summary: { pass: 2, fail: 0 } });
    for (const format of ['table', 'markdown', 'html', 'json'])
      expect(await partial.render(format)).toMatch(/ends during P01-003.*2\s+of\s+3/s);
    expect(await partial.render('junit')).toContain('the results are incomplete');
  });

  it('stands in for an empty results file, and does not pass without all its tests', async () => {
    const { directory, file, text } = await journalled();
    writeFileSync(join(directory, 'results.json'), '');
    expect(await loadResults(directory)).toMatchObject({ summary: { total_tests: 3 } });
    writeFileSync(file, text.replace(/.*P01-003.*\n/g, ''));
    expect((await report(await loadResults(file))).verdict).toBe('PARTIAL');
  });

  it('with a damaged line loses only that', async () => {
    const { file, text } = await journalled();
    writeFileSync(file, text.replace('"result":{"id":"P01-001"', '\0'));
    expect(await loadResults(file)).toMatchObject({
      summary: { pass: 1, fail: 1 },
      metadata: { incomplete: expect.stringContaining('1 damaged line') },
    });
  });
});

describe('a folder of runs', () => {
  const on = (day, status) =>
    resultsOf([{ status }], { metadata: { run_id: `r${day}`, started_at: `2026-03-0${day}T00:00:00Z` } });

  it('holds folders and files, among other things, and one bad run spoils nothing', async () => {
    const { cwd, uat, write } = workspace();
    await saveResults(on(1, 'pass'), join(cwd, 'z/results.json'));
    write('monday.yaml', await (await report(on(2, 'fail'))).render('yaml'));
    write('tuesday.json', on(3, 'pass'));
    write('report.json', await (await report(on(9, 'pass'))).render('json'));
    write('plan.json', planOf([call('echo')]));
    mkdirSync(join(cwd, 'bad'));
    write('bad/results.json', '"started_at": "2026-01-01" oops');
    expect((await loadHistory(cwd)).map(({ metadata }) => metadata.run_id)).toEqual(['r1', 'r2', 'r3']);

    const { code, stdout, stderr } = await uat(['report', '.', '--compare', '.', '--format', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      history: { flaky: [{ runs: 3 }] },
      comparison: { fixed: [{ id: 'P01-001' }] },
    });
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('left out of the history') });
  });

  it('does not pass on an older run when the newest file is empty', async () => {
    const folder = tempFolder();
    await saveResults(on(1, 'pass'), join(folder, 'a.json'));
    writeFileSync(join(folder, 'b.json'), '');
    await expect(loadResults(folder)).rejects.toThrow('b.json is empty');
  });

  it('does not pass on an older run when the newest was killed', async () => {
    const folder = tempFolder();
    await saveResults(on(1, 'pass'), join(folder, 'old/results.json'));
    await runOnFaulty(planOf([call('echo')]), { directory: join(folder, 'new') });
    const journal = join(folder, 'new/journal.jsonl');
    writeFileSync(journal, readFileSync(journal).subarray(0, -10));
    expect((await report(await loadResults(folder))).verdict).toBe('PARTIAL');
  });
});
