import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Executor, LocalTracker, UatError } from 'mcp-uat';
import { checkTracker, MemoryTracker } from 'mcp-uat/testing';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { runOnFaulty, startFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const refused = (message: string) => call('refuse', { message });
const local = (directory = tempFolder()) => ({ directory, tracker: new LocalTracker({ directory }) });
const actions = ({ results }) => results.issues_filed.map(({ action, issue_number }) => `${action} ${issue_number}`);

describe('an issue', () => {
  it("has the specification's layout, in a file with front matter", async () => {
    const { directory, tracker } = local();
    const { tests, results } = await runOnFaulty(
      planOf({
        name: 'Items',
        tests: [call('get_item', { id: '${ID}' }, 'response.name equals "a"', { name: 'Read an item' })],
      }),
      { tracker, variables: { ID: 17 } },
    );
    const url = join(directory, '0001-get-item.md');
    const [, frontMatter, body] = readFileSync(url, 'utf8').split('---\n');
    expect(parse(frontMatter)).toMatchObject({ format_version: 1, id: 1, state: 'open', labels: ['bug', 'uat'] });
    expect(body.replace(/ -- .*/, ' -- node server.js')).toMatchInlineSnapshot(`
      "
      ## UAT Failure: P01-001 — Read an item

      **Phase**: Items
      **MCP Tool**: get_item
      **Severity**: high
      **Finding**: \`fcbf0515-4780\`

      ### Expected

      \`the call succeeds\`

      Why: the test expects the call to succeed

      ### Actual

      \`Item 17 not found\`

      ### MCP Call

      \`get_item\`, with:

      \`\`\`json
      {
        "id": 17
      }
      \`\`\`

      ### Error Details

      \`\`\`
      The call was refused: Item 17 not found
      \`\`\`

      - **Unmet**: \`response.name equals "a"\`, saw \`got an error: "Item 17 not found"\`

      The reply was:

      \`\`\`
      Item 17 not found
      \`\`\`

      ### Reproduction

      Execute this call against faulty:

      \`\`\`
      1. get_item {"id":17}
         → Item 17 not found
      \`\`\`

      This runs it again, with its set-up and cleanup, once \`savePlan\` has put the plan in a file:

      \`\`\`sh
      mcp-uat run plan.yaml --only fcbf0515-4780 --var ID=17 -- node server.js
      \`\`\`

      Labels: bug, uat

      <!-- mcp-uat {"version":2,"fingerprint":"20ae160ccce6863b","likeness":"a9f18ce8da30514e","subject":"2d95dee9","severity":"high","tests":"86497a6b","looks":"02c63a0d","said":0} -->

      <!-- mcp-uat comments: what you write below is guidance for this test -->

      ## Comments
      "
    `);
    expect(tests[0]).toMatchObject({ issue_filed: 1, issue: { provider: 'local', id: '1', url } });
    expect(results.issues_filed).toMatchObject([
      { issue_number: 1, test_id: 'P01-001', tool: 'get_item', severity: 'high', provider: 'local' },
    ]);
  });

  it('is a draft when there is no tracker, with the calls that lead to it', async () => {
    const { tests, results } = await runOnFaulty(
      planOf([
        call('create_item', { name: 'a' }, 'Call succeeds', { store: { ID: 'response.id' } }),
        call('get_item', { id: '${ID}' }, 'response.name equals "b"'),
      ]),
    );
    expect(tests[1].issue_draft).toMatchObject({
      title: 'get_item gives a wrong answer: Call get_item',
      body: expect.stringContaining('create_item {"name":"a"}'),
    });
    expect(results.issues_filed).toEqual([]);
  });

  it('is not filed for a pass, an error or a skip', async () => {
    const { directory, tracker } = local();
    await runOnFaulty(
      planOf([call('echo', {}, 'Is nice')], { prerequisites: ['P01'], tests: [refused('No')] }, [call('echo')]),
      { tracker },
    );
    expect(readdirSync(directory)).toEqual([]);
  });
});

describe('the same failure', () => {
  const failures = [
    refused('Cannot save uat-${RUN_ID}'),
    call('echo', { name: '${RUN_ID}' }, 'response.name equals "x${RUN_ID}"'),
    call('echo', {}, 'Returns error response'),
    call('crash'),
  ];

  it('is known in a later run, with a new run id and a renumbered plan', async () => {
    const { directory, tracker } = local();
    const first = await runOnFaulty(planOf(failures), { tracker });
    const second = await runOnFaulty(planOf([call('echo')], failures.toReversed()), {
      tracker: local(directory).tracker,
    });
    expect(actions(first)).toEqual(['created 1', 'created 2', 'created 3', 'created 4']);
    expect(actions(second)).toEqual(['unchanged 1', 'unchanged 4', 'unchanged 3', 'unchanged 2']);
    expect(readdirSync(directory)).toHaveLength(4);
  });

  it('is known whatever the run id, time and ids in its message', async () => {
    const fingerprintOf = async (RUN_ID: string, rest: string) => {
      const canned = {
        save: { result: { isError: true, content: [{ type: 'text', text: `Cannot save uat-${RUN_ID} ${rest}` }] } },
      };
      const { tests } = await runOnFaulty(planOf([call('save')]), { variables: { RUN_ID }, server: { canned } });
      return tests[0].issue_draft.fingerprint;
    };
    expect(await fingerprintOf('bcdfghjk', 'at 2026-01-01T10:00:00Z, row 7')).toBe(
      await fingerprintOf('mnpqrstv', 'at 2027-02-03T11:22:33Z, row 1234'),
    );
  });

  it.each([
    ['It failed at Fri, 25 Dec 2026 09:00:00 GMT', 'It failed at Mon, 4 Jan 2027 10:30:00 GMT', 'unchanged 1'],
    ['It failed on Friday, December 25, 9:00 AM', 'It failed on Monday, May 4, 3:10 PM', 'unchanged 1'],
    ['The backend failed, request qzkvhwpa', 'The backend failed, request 7Hq2xLm0', 'unchanged 1'],
    ['Unauthorized', 'Unavailable', 'created 2'],
    ['The disk is full', 'The disk is gone', 'created 2'],
  ])('with the message "%s" and then "%s" is %s', async (first, second, action) => {
    const options = (text) => ({
      tracker,
      server: { canned: { save: { result: { isError: true, content: [{ type: 'text', text }] } } } },
    });
    const { tracker } = local();
    await runOnFaulty(planOf([call('save')]), options(first));
    expect(actions(await runOnFaulty(planOf([call('save')]), options(second)))).toEqual([action]);
  });

  it('gets one issue for all the tests that it breaks', async () => {
    const run = await runOnFaulty(
      planOf([call('get_item', { id: 1 }), call('get_item', { id: 2 }), { ...refused('No'), needs: ['P01-001'] }]),
      local(),
    );
    expect(run.tests.map((test) => test.issue_filed)).toEqual([1, 1, 1]);
    expect(readFileSync(run.tests[0].issue.url, 'utf8')).toContain('- P01-002 Call get_item');
  });
});

describe('distinct failures', () => {
  it('get an issue each', async () => {
    const accepted = (name: string) => call('echo', {}, 'Returns error response', { name });
    const { tests } = await runOnFaulty(
      planOf([
        call('echo', { error: 'The disk is full' }),
        call('echo', { a: 1 }, 'response.a equals 2'),
        call('echo', { a: 1 }, 'response.b exists'),
        call('say', { text: '{}' }, 'response.b exists'),
        accepted('Refuses a missing name'),
        accepted('Refuses a negative age'),
        call('create_item', {}),
        call('get_item', { id: 1 }),
      ]),
      local(),
    );
    expect(tests.map((test) => test.issue_filed)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  it('of one tool stay apart when their messages differ', async () => {
    const { tests } = await runOnFaulty(planOf([refused('Locked'), call('refuse')]), local());
    expect(tests.map((test) => test.issue_filed)).toEqual([1, 2]);
  });
});

describe('a tracker', () => {
  const plan = planOf([call('get_item'), call('create_item'), call('delete_item')]);

  it('that hangs is given up on, and the results are kept', async () => {
    const tracker = Object.assign(new MemoryTracker(), { list: () => new Promise(() => {}) });
    const { results } = await runOnFaulty(plan, { tracker, trackerTimeoutMs: 200, directory: tempFolder() });
    expect(actions({ results })).toEqual(['kept 1', 'kept 2', 'kept 3']);
    expect(results.warnings[0].message).toContain('No answer came within 200 ms');
  });

  it('is not contacted after an interruption, and the issue is kept', async () => {
    const [tracker, stop] = [new MemoryTracker(), new AbortController()];
    const executor = new Executor({ tracker }).on('test:end', () => stop.abort());
    const results = await executor.run(plan, (await startFaulty()).server, {
      signal: stop.signal,
      directory: tempFolder(),
    });
    expect(actions({ results })).toEqual(['kept 1']);
    expect(tracker.issues).toEqual([]);
  });

  it('that refuses one issue still gets the others', async () => {
    const tracker = new MemoryTracker();
    vi.spyOn(tracker, 'create').mockRejectedValueOnce(new UatError('TRACKER_UNAVAILABLE', 'No', { suggestion: '' }));
    const { tests } = await runOnFaulty(plan, { tracker, fallback: false });
    expect(tests.map((test) => test.issue?.id)).toEqual([undefined, '1', '2']);
  });

  it('that lacks a method is refused at once', () => {
    expect(() => new Executor({ tracker: { list() {}, create() {} } })).toThrow('The tracker has no update() method.');
  });

  it.each([
    [
      'drops closed issues',
      (real) => ({ list: async () => (await real.list()).filter(({ state }) => state === 'open') }),
      'still has it',
    ],
    ['lists newest first', (real) => ({ list: async () => (await real.list()).reverse() }), 'oldest first'],
    [
      'strips hidden lines',
      (real) => ({ create: (draft) => real.create({ ...draft, body: draft.body.replace(/<!--.*/, '') }) }),
      'were stored',
    ],
    ['loses comments', () => ({ comment: async () => {} }), 'comment() stored'],
  ])('that %s fails the contract check', async (_, fault, rule) => {
    const real = new MemoryTracker();
    const methods = ['list', 'create', 'update', 'comment', 'comments'].map((name) => [name, real[name].bind(real)]);
    await expect(checkTracker({ provider: 'mine', ...Object.fromEntries(methods), ...fault(real) })).rejects.toThrow(
      rule,
    );
    await expect(checkTracker(real)).resolves.toHaveLength(9);
  });

  it('that cannot be read leaves drafts and a warning', async () => {
    const file = join(tempFolder(), 'file');
    writeFileSync(file, '');
    const { tests, warnings } = await runOnFaulty(plan, { tracker: local(file).tracker });
    expect(tests.map((test) => test.issue_draft?.labels)).toEqual(Array(3).fill(['bug', 'uat']));
    expect(warnings).toEqual(['tracker_unavailable']);
  });

  it('that cannot be written to still links the issues that it has', async () => {
    const { tracker } = local();
    await runOnFaulty(planOf([call('delete_item')]), { tracker });
    tracker.create = () => Promise.reject(new Error('Read-only'));
    const { tests, warnings } = await runOnFaulty(plan, { tracker });
    expect(tests.map((test) => test.issue_filed ?? test.issue_draft.severity)).toEqual(['high', 'high', 1]);
    expect(warnings).toEqual(['tracker_unavailable']);
  });

  it('in a folder leaves other files alone, and numbers after them', async () => {
    const { directory, tracker } = local();
    writeFileSync(join(directory, '0007-notes.md'), 'Mine');
    expect(actions(await runOnFaulty(planOf([refused('No')]), { tracker }))).toEqual(['created 8']);
    expect(readFileSync(join(directory, '0007-notes.md'), 'utf8')).toBe('Mine');
  });
});
