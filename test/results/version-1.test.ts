// The fixtures are what mcp-uat 0.1.0 wrote for servers/notes.js: `story` by running STORY on every bug that it shows,
// and `generated` by `mcp-uat test --allow-writes` on lost-title and idle-delete.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LocalTracker, loadKnownFailures, loadResults, mergeResults, Planner, Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import { BUGGY_NOTES, lawfulPlan, runOnNotes, STORY } from '../support/notes.js';
import { startNode } from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

const fixture = (path: string) => inProject(`test/fixtures/version-1/${path}`);
const ALL = ['lost-title', 'lost-body', 'idle-delete', 'crash'];

function issuesOf(name: string) {
  const directory = tempFolder();
  cpSync(fixture(`${name}/issues`), directory, { recursive: true });
  const files = () => readdirSync(directory).map((file) => join(directory, file));
  const states = () => files().map((file) => /^state: (\w+)/m.exec(readFileSync(file, 'utf8'))[1]);
  const run = (plan, bugs) => runOnNotes(plan, bugs, { tracker: new LocalTracker({ directory }), replay: false });
  return { files, states, run };
}

async function judged(name: string, plan, bugs: string[]) {
  const knownFailures = await loadKnownFailures(fixture(`${name}/known-failures.yaml`));
  const { results, tests } = await runOnNotes(plan, bugs, { knownFailures, replay: false });
  const drafts = new Set(tests.flatMap(({ issue_draft }) => issue_draft?.title ?? []));
  return { ...(await new Reporter().report(results)), drafts: [...drafts] };
}

describe('with the same plan', () => {
  it('old issues are neither filed twice nor touched, close when fixed, and reopen', async () => {
    const { files, states, run } = issuesOf('story');
    const texts = () => files().map((file) => readFileSync(file, 'utf8'));
    const before = texts();
    expect((await run(STORY, ALL)).actions).toEqual(['unchanged 5', 'unchanged 1', 'unchanged 3', 'unchanged 4']);
    expect(texts()).toEqual(before);
    await run(STORY, ALL.slice(1));
    expect(states()).toEqual(['closed', 'closed', 'open', 'open', 'open']);
    expect((await run(STORY, ALL)).actions).toContain('reopened 1');
    expect((await run(STORY, ALL)).actions).toContain('unchanged 1');
    await run(STORY, []);
    expect(states()).toEqual(Array(5).fill('closed'));
  });

  it('old known failures are accepted until they pass', async () => {
    expect(await judged('story', STORY, ALL)).toMatchObject({ verdict: 'PASS', drafts: [], warnings: [] });
    expect((await judged('story', STORY, [])).now_passing).toHaveLength(6);
  });
});

describe('with a plan of laws, whose tests have other names', () => {
  const plan = lawfulPlan('a');

  it('old issues are known by what they say, and each closes with its own fault', async () => {
    const { states, run } = issuesOf('generated');
    expect((await run(plan, ALL)).actions).toEqual(['unchanged 1', 'created 3', 'unchanged 2']);
    await run(lawfulPlan('b'), ['lost-body', 'idle-delete']);
    expect(states()).toEqual(['closed', 'open', 'open']);
  });

  it('an old issue whose fault never showed again closes once its tools pass in a whole run', async () => {
    const { states, run } = issuesOf('generated');
    await run(plan, ['lost-body']);
    expect(states()).toEqual(['open', 'open', 'open']);
    await run(plan, []);
    expect(states()).toEqual(['closed', 'closed', 'closed']);
  });

  it('an old issue that was declined stays a known failure', async () => {
    const { files, run } = issuesOf('generated');
    writeFileSync(files()[0], readFileSync(files()[0], 'utf8').replace('state: open', 'state: wontfix'));
    const { results, actions } = await run(plan, ['lost-title']);
    expect([actions, (await new Reporter().report(results)).verdict]).toEqual([['declined 1'], 'PASS']);
  });

  it('old known failures accept their faults, and hide no other', async () => {
    expect(await judged('generated', plan, ['lost-title', 'idle-delete'])).toMatchObject({
      verdict: 'PASS',
      warnings: [],
    });
    expect(await judged('generated', plan, ['lost-body'])).toMatchObject({
      verdict: 'FAIL',
      drafts: ['update_note loses the new body'],
      warnings: Array(2).fill({ code: 'known_failure_unmatched' }),
    });
  });
});

describe('with a plan that the planner writes', () => {
  const bugs = ['lost-title', 'idle-delete'];
  const planFor = async (own: string[]) =>
    new Planner().plan(await startNode([BUGGY_NOTES, ...own]), { allowWrites: true });

  it('old issues are not filed twice, and close when fixed', async () => {
    const { states, run } = issuesOf('generated');
    expect((await run(await planFor(bugs), bugs)).actions.sort()).toEqual(['unchanged 1', 'unchanged 2']);
    expect(states()).toEqual(['open', 'open']);
    await run(await planFor([]), []);
    expect(states()).toEqual(['closed', 'closed']);
  });

  it('old known failures accept their faults', async () => {
    expect(await judged('generated', await planFor(bugs), bugs)).toMatchObject({ verdict: 'PASS', drafts: [] });
  });
});

it('old results open with findings, and keep their known failures when merged', async () => {
  const old = await loadResults(fixture('story/results.json'));
  expect(old.findings[0]).toMatchObject({ title: 'count_words kills the server' });
  expect(old.findings.flatMap(({ tests }) => tests)).toHaveLength(old.summary.fail);
  const knownFailures = await loadKnownFailures(fixture('story/known-failures.yaml'));
  expect((await new Reporter().report(mergeResults([old]), { knownFailures })).verdict).toBe('PASS');
});
