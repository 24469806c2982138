import { join } from 'node:path';
import { Executor, loadResults, mergeResults, Reporter, runFleet } from 'mcp-uat';
import { MemoryTracker } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { workspace } from '../support/cli.js';
import { runOnFaulty, startFaulty } from '../support/faulty.js';
import { BUGGY_NOTES, cleanup, create, id, lawfulPlan, notesPlan, runOnNotes, STORY } from '../support/notes.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const gist = ({ findings }) =>
  findings.map(({ tool, steps }) => `${tool}: ${steps.map((step) => step.tool).join(' ')}`);
const report = (results, options = {}) => new Reporter().report(results, options);

describe('a finding', () => {
  it.each([
    ['lost-title', 'update_note: create_note update_note get_note'],
    ['lost-body', 'update_note: create_note update_note get_note'],
    ['idle-delete', 'delete_note: create_note delete_note get_note'],
    ['stale-list', 'list_notes: create_note update_note list_notes'],
  ])('of the bug %s is %s', async (bug, expected) => {
    const run = await runOnNotes(STORY, [bug]);
    expect(gist(run)).toEqual([expected]);
    expect(run.findings[0].tries).toEqual({ failed: 5, total: 5 });
    expect(run.findings[0].tests).toHaveLength(run.results.summary.fail);
  });

  it('of a crash is the one call, without its needless arguments', async () => {
    const { findings } = await runOnNotes(notesPlan([create, call('count_words', { text: '', id })], cleanup), [
      'crash',
    ]);
    expect(findings).toMatchObject([{ title: 'count_words kills the server', steps: [{ parameters: { text: '' } }] }]);
    expect(findings[0].steps[0].parameters).toEqual({ text: '' });
  });

  it('says how often an intermittent failure came, and so does its issue', async () => {
    const plan = notesPlan([call('count_words', { text: 'a b' }, 'response.count equals 2')]);
    const { findings, tests } = await runOnNotes(plan, ['flaky']);
    expect(findings).toMatchObject([{ tries: { failed: 2, total: 5 } }]);
    expect(tests[0].issue_draft.body).toContain('failed 2 of 5 tries');
  });

  it('of a habit lists its tools', async () => {
    const tools = ['get_note', 'update_note', 'delete_note'];
    const refusals = tools.map((tool) => call(tool, { id: 'none' }, 'Error is flagged', { mode: 'negative' }));
    expect((await runOnNotes(notesPlan(refusals), ['unflagged'])).findings).toMatchObject([{ tools }]);
  });

  it.each([
    ['a person', STORY],
    ['laws', lawfulPlan('a')],
  ])('is made for each of two bugs in one tool, with a plan of %s', async (_, plan) => {
    const { findings } = await runOnNotes(plan, ['lost-title', 'lost-body']);
    expect(findings.map(({ tool, subject }) => `${tool} ${subject}`)).toEqual([
      'update_note title',
      'update_note body',
    ]);
  });

  it('has the same id with and without a replay', async () => {
    const ids = async (replay) =>
      (await runOnNotes(STORY, ['lost-title', 'lost-body', 'idle-delete'], { replay })).findings.map(({ id }) => id);
    expect(await ids(false)).toEqual(await ids(true));
  });

  it('holds no secret, not even the start of one in a reply that is cut', async () => {
    const secrets = { KEY: `hunter${'2x'.repeat(400)}` };
    const plan = notesPlan([call('count_words', { text: '${KEY}' }, 'response.text equals "no ${KEY}"')]);
    const { findings, tests } = await runOnNotes(plan, [], { secrets });
    expect(findings).toMatchObject([{ tries: { total: 5 }, again: expect.stringContaining('--secret KEY') }]);
    expect(JSON.stringify([findings, tests[0].issue_draft])).not.toContain('hunter');
  });
});

describe('a replay', () => {
  const read = (criterion) => planOf([call('list_items', {}, criterion)]);
  const server = { canned: { list_items: { body: {}, annotations: { readOnlyHint: true } } }, only: [] };

  it.each([
    ['repeats a read that failed', 'response.a exists', {}, 5],
    ['does not follow a run with no failure', 'Call succeeds', {}, 1],
    ['can be turned off', 'response.a exists', { replay: false }, 1],
  ])('%s', async (_, criterion, options, amount) => {
    expect((await runOnFaulty(read(criterion), { server, ...options })).calls).toHaveLength(amount);
  });

  it("never repeats a person's write that has no cleanup", async () => {
    const made = call('create_item', { name: 'a' }, 'Call succeeds', { store: { ID: 'response.id' } });
    const { calls, results } = await runOnFaulty(
      planOf([made, call('get_item', { id: '${ID}' }, 'response.b exists')]),
    );
    expect(calls.map(({ tool }) => tool)).toEqual(['create_item', 'get_item']);
    expect(results.findings[0].tries).toBeUndefined();
  });
});

describe('--only', () => {
  it.each(['lost-title', 'idle-delete', 'stale-list', 'crash'])(
    'shows %s by test, phase and finding, until it is fixed',
    async (bug) => {
      const [
        {
          id,
          tests: [test],
        },
      ] = (await runOnNotes(STORY, [bug])).findings;
      for (const only of [test, test.slice(0, 3), id]) {
        const broken = await runOnNotes(STORY, [bug], { only: [only], replay: false });
        expect(broken.findings.map((finding) => finding.id)).toEqual([id]);
        expect(new Set((await runOnNotes(STORY, [], { only: [only] })).statuses)).toEqual(new Set(['pass']));
      }
    },
  );

  it("is in a finding's command, which runs as it is", async () => {
    const { uat, write, read } = workspace();
    write('plan.json', STORY);
    await uat(['run', 'plan.json', '--out', 'out', '--', process.execPath, BUGGY_NOTES, 'lost-title']);
    const again = JSON.parse(read('out/results.json')).findings[0].again.split(' ').slice(1);
    expect((await uat(again)).code).toBe(1);
    expect((await uat(again.slice(0, -1))).code).toBe(0);
  });
});

describe('the issue of a finding', () => {
  it('outlives its plan: another seed files nothing, and another mode closes it', async () => {
    const tracker = new MemoryTracker();
    const options = { tracker, closeFixed: true };
    await runOnNotes(lawfulPlan('a'), ['lost-title'], options);
    expect(tracker.issues).toMatchObject([{ title: 'update_note loses the new title' }]);
    expect((await runOnNotes(lawfulPlan('b'), ['lost-title'], options)).actions).toEqual(['unchanged 1']);
    await runOnNotes(lawfulPlan('c', 'quick'), ['lost-body'], options);
    expect(tracker.issues.map(({ state }) => state)).toEqual(['closed', 'open']);
  });

  it('is not closed by a mode that is too low to show it', async () => {
    const options = { tracker: new MemoryTracker(), closeFixed: true };
    await runOnNotes(lawfulPlan('a', 'full', true), ['lost-title'], options);
    expect((await runOnNotes(lawfulPlan('b', 'quick'), [], options)).results.issues_fixed).toBeUndefined();
  });

  it('stops being filed on a signal, with the rest kept as drafts', async () => {
    const [stop, tracker] = [new AbortController(), new MemoryTracker()];
    const plan = planOf(['a', 'b', 'c'].map((field) => call('echo', {}, `response.${field} exists`)));
    const executor = new Executor({ tracker, fallback: false }).on('issue:filed', () => stop.abort());
    const results = await executor.run(plan, (await startFaulty()).server, { signal: stop.signal });
    expect(results.phases[0].tests.map((test) => test.issue?.id ?? test.issue_draft.labels[0])).toEqual([
      '1',
      'bug',
      'bug',
    ]);
  });

  it('is filed once the results are on disk', async () => {
    const [directory, tracker] = [tempFolder(), new MemoryTracker()];
    const [file, list] = [join(directory, 'notes', 'results.json'), tracker.list.bind(tracker)];
    let early: unknown;
    tracker.list = async () => {
      early ??= await loadResults(file);
      return list();
    };
    await runFleet(
      { notes: { command: process.execPath, args: [BUGGY_NOTES, 'lost-title'] } },
      { plan: STORY, directory, tracker },
    );
    expect(early).toMatchObject({ findings: [{ tool: 'update_note' }], issues_filed: [] });
    expect((await loadResults(file)).issues_filed).toHaveLength(1);
  });
});

describe('a known finding', () => {
  it('files no issue, hides no other, and is reported when it is fixed or matches nothing', async () => {
    const { findings, results } = await runOnNotes(STORY, ['lost-title']);
    const list = await (await report(results)).render('known-failures');
    expect(list).toContain(findings[0].id);
    const knownFailures = [{ finding: findings[0].id, tool: 'update_note' }, 'No such test'];
    const tracker = new MemoryTracker();
    const both = await runOnNotes(STORY, ['lost-title', 'lost-body'], { tracker, knownFailures });
    expect(tracker.issues.map(({ title }) => title)).toEqual(['update_note leaves body wrong']);
    expect(await report(both.results)).toMatchObject({ verdict: 'FAIL', summary: { known_failures: 2 } });
    expect(await report((await runOnNotes(STORY, [], { knownFailures })).results)).toMatchObject({
      now_passing: [{ finding: findings[0].id }],
      warnings: [{ code: 'known_failure_unmatched', message: expect.stringContaining('No such test') }],
    });
  });

  it('files no issue in a fleet, for the server that the entry names', async () => {
    const [{ id }] = (await runOnNotes(STORY, ['lost-title'])).findings;
    const server = { command: process.execPath, args: [BUGGY_NOTES, 'lost-title'] };
    const options = { plan: STORY, tracker: new MemoryTracker(), knownFailures: [`a:${id}`] };
    const results = await runFleet({ a: server, b: server }, options);
    expect(results.issues_filed).toMatchObject([{ tool: 'b:update_note' }]);
    expect((await report(results)).summary).toMatchObject({ fail: 4, known_failures: 2 });
  });
});

describe('findings', () => {
  it('of merged runs are qualified as their tests are', async () => {
    const [a, b] = [await runOnNotes(STORY, ['lost-body']), await runOnNotes(STORY, [])];
    const { findings, left_behind } = mergeResults({ linux: a.results, macos: b.results });
    expect(findings).toMatchObject([{ id: `linux:${a.findings[0].id}`, tests: ['linux:P01-007'] }]);
    expect(left_behind).toEqual([]);
  });

  it('are compared and followed across plans', async () => {
    const before = await runOnNotes(lawfulPlan('a'), ['lost-title', 'idle-delete']);
    const now = await runOnNotes(lawfulPlan('b'), ['lost-body', 'idle-delete']);
    const { comparison, history } = await report(now.results, { baseline: before.results, history: [before.results] });
    expect(comparison).toMatchObject({
      new_findings: [{ title: 'update_note loses the new body' }],
      fixed_findings: [{ title: 'update_note loses the new title' }],
    });
    expect(history.findings).toMatchObject([{ runs: 1 }, { runs: 2, first_seen: before.results.metadata.started_at }]);
  });
});
