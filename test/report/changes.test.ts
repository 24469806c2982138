import fc from 'fast-check';
import { Reporter } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { resultsOf } from '../support/results.js';

const compare = async (now, baseline) => (await new Reporter().report(now, { baseline })).comparison;
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };

describe('a changed tool', () => {
  const listing = (...tools) =>
    resultsOf([{}], { tools: tools.map((tool) => ({ name: 'get_note', category: 'Notes', ...tool })) });
  const details = async (before, after) =>
    (await compare(listing(after), listing(before))).tools.flatMap((tool) => tool.details);

  // Each row says whether the change breaks callers as an input, and readers as an output.
  it.each([
    [object({}), object({ a: text }), 'a is new', false, false],
    [object({}), object({ a: text }, { required: ['a'] }), 'a is new', true, false],
    [object({ a: text }), object({}), 'a was removed', true, true],
    [object({ a: text }), object({ a: text }, { required: ['a'] }), 'a is now required', true, false],
    [object({ a: text }, { required: ['a'] }), object({ a: text }), 'a is no longer required', false, true],
    [object({ a: text }), object({ a: { type: 'integer' } }), 'a is now integer, and was string', true, true],
    [object({ a: { type: 'integer' } }), object({ a: { type: 'number' } }), 'a is now number', false, true],
    [object({ a: text }), object({ a: { anyOf: [text, { type: 'null' }] } }), 'a is now string or null', false, true],
    [object({ a: { enum: ['x', 'y'] } }), object({ a: { enum: ['x'] } }), 'a can no longer be "y"', true, false],
    [object({ a: { enum: ['x'] } }), object({ a: { enum: ['x', 'y'] } }), 'a can now be "y"', false, true],
    [
      object({ a: { ...text, maxLength: 9 } }),
      object({ a: { ...text, maxLength: 5 } }),
      'has maxLength 5, and had 9',
      true,
      false,
    ],
    [
      object({ a: { type: 'number', minimum: 0 } }),
      object({ a: { type: 'number' } }),
      'no longer has minimum 0',
      false,
      true,
    ],
    [object({ a: text }), object({ a: { ...text, pattern: '^x' } }), 'now has pattern', true, false],
    [
      object({ a: { type: 'array', items: object({ b: text }) } }),
      object({ a: { type: 'array', items: object({}) } }),
      'a[].b was removed',
      true,
      true,
    ],
    [object({}), object({}, { additionalProperties: false }), 'no longer allows other fields', true, false],
  ])('%j → %j: %s', async (before, after, words, ...breaking) => {
    for (const [i, key] of ['inputSchema', 'outputSchema'].entries()) {
      expect(await details({ [key]: before }, { [key]: after })).toEqual([
        { description: expect.stringContaining(words), breaking: breaking[i] },
      ]);
    }
  });

  it('is not one whose schema is only written another way', async () => {
    const moved = object({ b: text, a: { $ref: '#/$defs/A' } }, { $defs: { A: { type: ['string', 'null'] } } });
    expect(
      await details(
        { inputSchema: object({ a: { anyOf: [text, { type: 'null' }] }, b: text }) },
        { inputSchema: moved },
      ),
    ).toEqual([]);
  });

  it('is not one whose integer bounds are only written another way', async () => {
    const [before, after] = [{ minimum: 1 }, { exclusiveMinimum: 0, maximum: Number.MAX_SAFE_INTEGER }].map(
      (bounds) => ({ inputSchema: object({ a: { type: 'integer', ...bounds } }) }),
    );
    expect(await details(before, after)).toEqual([]);
  });

  it('can be a prompt or a resource', async () => {
    const offering = (required, resources) =>
      resultsOf([{}], { prompts: [{ name: 'review', arguments: [{ name: 'tone', required }] }], resources });
    expect((await compare(offering(true, []), offering(false, [{ uri: 'd://a' }]))).tools).toMatchObject([
      { tool: 'prompt review', breaking: true },
      { tool: 'resource d://a', change: 'removed', breaking: false },
    ]);
  });

  it('is breaking when it is removed or stops promising to read only, and comes first', async () => {
    const before = listing({ name: 'same' }, { name: 'gone' }, { annotations: { readOnlyHint: true } });
    const report = await new Reporter().report(listing({ name: 'new' }, { name: 'same' }, {}), { baseline: before });
    expect(report.comparison.tools).toMatchObject([
      { tool: 'gone', change: 'removed', breaking: true },
      { tool: 'get_note', change: 'changed', breaking: true },
      { tool: 'new', change: 'added', breaking: false },
    ]);
    for (const format of ['table', 'markdown'])
      expect(await report.render(format)).toMatch(/breaking\W+gone was removed/);
  });

  it('can have any schema at all', () =>
    fc.assert(
      fc.asyncProperty(fc.jsonValue(), fc.jsonValue(), async (a, b) => {
        const [before, after] = [a, b].map((value) => ({ inputSchema: object({ a: value, b: { enum: [value] } }) }));
        expect(await details(before, structuredClone(before))).toEqual([]);
        expect((await details(before, after)).every(({ description }) => description.startsWith('input'))).toBe(true);
      }),
      { numRuns: 50 },
    ));
});

describe('a slower tool', () => {
  const timed = (times) => resultsOf(times.map((duration_ms) => ({ duration_ms })));
  it.each([
    [[10, 12, 11, 9, 10], [60, 70, 65, 58, 61], true],
    [[10, 12, 11, 9, 10], [10, 900, 11, 700, 10], false],
    [[1, 1, 2, 1, 1], [5, 6, 4, 5, 5], false],
    [[500, 510, 490, 505, 495], [600, 610, 590, 605, 595], false],
    [[10], [120], false],
    [[10], [400], true],
  ])('%j → %j: %s', async (before, after, isSlower) => {
    expect((await compare(timed(after), timed(before))).slower.map(({ tool }) => tool)).toEqual(
      isSlower ? ['get_note'] : [],
    );
  });
});

describe('the changes of a report', () => {
  const failing = (...tools) =>
    resultsOf(
      ['get_note', 'add_note'].map((tool) => ({
        tool,
        name: `${tool} works`,
        status: tools.includes(tool) ? 'fail' : 'pass',
      })),
    );

  it.each(['table', 'markdown', 'html'])('lead with the findings that are new and fixed, in %s', async (format) => {
    const report = await new Reporter().report(failing('get_note'), { baseline: failing('add_note') });
    const output = await report.render(format);
    expect(output.slice(output.indexOf('whose verdict was'))).toMatch(/new.*?get_note.*?fixed.*?add_note/s);
    expect(output).not.toContain('passed → failed');
    expect(report.executive_summary).toContain('Since the baseline, 1 finding is new and 1 finding was fixed.');
  });

  it('name a test that an old finding now reaches too', async () => {
    const broken = { law: 'read-back', status: 'fail' };
    const baseline = resultsOf([broken, { ...broken, status: 'pass' }]);
    const report = await new Reporter().report(resultsOf([broken, broken]), { baseline });
    expect(report.comparison.new_findings).toEqual([]);
    expect(await report.render('table')).toMatch(/changed +P01-002.*passed → failed/);
  });
});

describe('a test in the baseline', () => {
  const checks = (criterion, more) => ({ criteria_results: [{ criterion }], ...more });

  it('is found by what it does when it was renamed and renumbered', async () => {
    const now = resultsOf([
      checks('B', { name: 'new', status: 'fail' }),
      checks('A', { name: 'renamed', status: 'fail' }),
    ]);
    const { regressions, added } = await compare(now, resultsOf([checks('A', { name: 'old' })]));
    expect([regressions, added]).toMatchObject([[{ id: 'P01-002' }], [{ id: 'P01-001' }]]);
  });

  it('is neither added nor removed when a run was only part of the plan, and the report says so', async () => {
    const [whole, part] = [resultsOf([{}, {}]), resultsOf([{}], { metadata: { plan_tests: 2 } })];
    const ofPart = await new Reporter().report(part, { baseline: whole });
    const ofWhole = await new Reporter().report(whole, { baseline: part });
    expect([ofPart.comparison.removed, ofWhole.comparison.added]).toEqual([[], []]);
    expect(await ofPart.render('table')).toMatch(/^PASS .*only 1 of the plan's 2 tests selected$/m);
    expect(ofWhole.executive_summary.join(' ')).toContain('just 1 test could be compared');
  });

  it('is told from its namesake by its parameters', async () => {
    const tests = [{ parameters: { a: 1 } }, { parameters: { a: 2 }, status: 'fail' }].map((test) => ({
      name: 'same',
      ...test,
    }));
    expect(await compare(resultsOf(tests.toReversed()), resultsOf(tests))).toMatchObject({
      regressions: [],
      fixed: [],
    });
  });
});

describe('history', () => {
  const STATUS = { P: 'pass', F: 'fail', S: 'skip' };
  const runsOf = (letters, versions = '') =>
    [...letters].map((letter, i) => {
      const server = { name: 'notes', transport: 'stdio', version: versions[i] };
      const metadata = { run_id: `run-${i}`, started_at: `2026-03-0${i + 1}T00:00:00Z`, server };
      return resultsOf([{ status: STATUS[letter], duration_ms: 5 }, { duration_ms: 10 * (i + 1) }], { metadata });
    });
  const reportOn = (runs) => new Reporter().report(runs.at(-1), { history: runs.toReversed() });

  it.each([
    ['PFPPF', '', [0.4]],
    ['PFSP', '', [0.333]],
    ['PPPFF', '', []],
    ['FFSPP', '', []],
    ['PFFP', '1223', []],
  ])('%s, at versions "%s", has the flaky rates %j', async (letters, versions, rates) => {
    const { history } = await reportOn(runsOf(letters, versions));
    expect(history.flaky.map(({ failure_rate }) => failure_rate)).toEqual(rates);
  });

  it('has a point for each run of this server and scope, oldest first', async () => {
    const strangers = [
      { server_name: 'other' },
      { scope: 'staging' },
      { dry_run: true },
      { started_at: '2027-01-01T00:00:00Z' },
    ];
    const report = await reportOn([...strangers.map((metadata) => resultsOf([{}], { metadata })), ...runsOf('PFP')]);
    expect(report.history.runs).toMatchObject([
      { verdict: 'PASS', pass_rate: 100, coverage: 100, p95_ms: 10 },
      { verdict: 'FAIL', pass_rate: 50, p95_ms: 20 },
      { run_id: 'run-2', p95_ms: 30 },
    ]);
    expect(await report.render('table')).toMatch(/pass rate +█▁█ .*flaky +P01-001.*failed 1 of 3 runs/s);
    expect(await report.render('coverage')).toMatch(/history:\n +- date: "2026-03-01"/);
  });
});
