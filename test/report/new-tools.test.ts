import { loadResults, Planner, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { runOnFaulty, startFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const reader = { body: { rows: [1] }, annotations: { readOnlyHint: true } };
const BEFORE = { only: [], canned: { list_bins: reader, list_rows: reader } };
const AFTER = { only: [], canned: { ...BEFORE.canned, list_shelves: reader } };

const planned = async (options, more = {}) => new Planner().plan((await startFaulty(options)).server, more);
const reportOn = async (plan, options = {}) =>
  new Reporter().report((await runOnFaulty(plan, { server: AFTER, ...options })).results);

describe('a server that has gained a tool', () => {
  it('keeps a generated plan from passing, and every format names the tool first', async () => {
    const directory = tempFolder();
    await runOnFaulty(await planned(BEFORE), { server: AFTER, directory });
    const report = await new Reporter().report(await loadResults(`${directory}/journal.jsonl`));
    expect(report).toMatchObject({ verdict: 'PARTIAL', exitCode: 3, coverage: { uncalled: 1 } });
    expect(await report.render('table')).toMatch(/\nPARTIAL .*list_shelves.*plan --update.*1 of 3 tools not called\n$/);
    for (const format of ['table', 'markdown', 'html', 'junit', 'json', 'coverage']) {
      const [, first] = /list\\?_(bins|rows|shelves)/.exec(await report.render(format));
      expect([format, first]).toEqual([format, 'shelves']);
    }
  });

  it('passes once the plan is updated, or leaves the tool out on purpose', async () => {
    const plan = await planned(BEFORE);
    const untested = [{ tool: 'list_shelves', reason: 'It is a preview.' }];
    expect((await reportOn(await planned(AFTER, { update: plan }))).verdict).toBe('PASS');
    expect((await reportOn({ ...plan, untested })).verdict).toBe('PASS');
  });

  it('lets a subset and a hand-written plan pass, and counts what they did not call', async () => {
    const plan = await planned(BEFORE);
    const only = [plan.phases.flatMap(({ tests }) => tests).find(({ tool }) => tool === 'list_bins').id];
    for (const report of [await reportOn(plan, { only }), await reportOn(planOf([call('list_bins')]))])
      expect(await report.render('table')).toMatch(/\nPASS .*2 of 3 tools not called\n$/);
  });
});

it('does not count a tool as uncalled when its test was only undecided', async () => {
  const { coverage } = await reportOn(planOf([call('list_bins', {}, 'It looks tidy')]));
  expect(coverage).toMatchObject({ tested: 0, uncalled: 2 });
});
