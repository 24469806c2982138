import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Reporter } from 'mcp-uat';
import { givesVerdicts, scriptedModel } from 'mcp-uat/testing';
import { expect, it } from 'vitest';
import { issueDrafter } from '../../src/issues/draft.js';
import { NOTES_SERVER, workspace } from '../support/cli.js';
import { runOnFaulty } from '../support/faulty.js';
import { DUMMY_KEY, failsWith, messagesApi, type Player, says } from '../support/messages-api.js';
import { call, planOf } from '../support/plans.js';
import { eventfulRun, resultsOf } from '../support/results.js';

const FORMATS = ['table', 'markdown', 'html'] as const;

/** Diagnoses every failure that it is shown. */
const comments =
  (summary = 'Renaming is broken.', likely_cause = 'The title is not saved.'): Player =>
  ({ messages }) => {
    const { failures } = JSON.parse(String(messages[0].content[0].text));
    const diagnoses = failures.map(({ test_id }) => ({ test_id, likely_cause, suggested_fix: 'Save it.' }));
    const input = { summary, diagnoses, verdict: 'PASS' };
    return { content: [{ type: 'tool_use', name: 'submit_commentary', input }], stop_reason: 'tool_use' };
  };

async function reportWith(script: Player[], results = eventfulRun()) {
  const api = await messagesApi(script, script.at(-1));
  return { report: await new Reporter({ model: api.model() }).report(results), requests: api.requests };
}

it("marks the summary, causes and fixes as Claude's, and changes nothing else", async () => {
  const { report, requests } = await reportWith([comments()]);
  expect(requests).toHaveLength(1);
  for (const format of FORMATS) {
    const text = await report.render(format);
    expect(text).toMatch(/Written by Claude.*Renaming is broken/);
    expect(text).toMatch(/says Claude.*The title is not saved/);
    expect(text).toMatch(/Suggested by Claude.*Save it/);
  }
  const { commentary, ...rest } = JSON.parse(await report.render('json'));
  expect(commentary).toMatchObject({ written_by: 'model', diagnoses: { length: 2 }, usage: { requests: 1 } });
  expect(rest).toEqual(JSON.parse(await (await new Reporter().report(eventfulRun())).render('json')));
});

it("escapes the model's text", async () => {
  const text = '<img src=x> [link](page) \u001b[2J';
  const { report } = await reportWith([comments(text, text)]);
  expect(await report.render('html')).toContain('&lt;img');
  expect(await report.render('html')).not.toContain('<img');
  expect(await report.render('markdown')).not.toMatch(/[^\\]<img|[^\\]\[link/);
  expect(await report.render('table')).not.toContain('\u001b');
});

it.each(['97 tests failed.', 'Eleven tests failed.', 'Forty tests failed.'])('drops the summary "%s"', async (text) => {
  const { report, requests } = await reportWith([comments(text)]);
  expect(requests).toHaveLength(2);
  expect(report.commentary).toMatchObject({ diagnoses: { length: 2 }, note: expect.stringContaining('a number') });
  expect(await report.render('json')).not.toContain(text);
});

it('takes a repaired summary', async () => {
  const summary = 'Three of 13 tests failed, such as P01-005.';
  const { report } = await reportWith([comments('97 failed.'), comments(summary)]);
  expect(report.commentary?.summary).toBe(summary);
  expect(report.commentary?.note).toBeUndefined();
});

it.each([
  ['is overloaded', failsWith(529)],
  ['refuses', says('No.', 'refusal')],
  ['runs out of tokens', says('The', 'max_tokens')],
  ['only chats', says('All is well.')],
])('gives the ordinary report and a note when Claude %s', async (_, player) => {
  const { report, requests } = await reportWith([player]);
  expect(requests.length).toBeLessThanOrEqual(2);
  expect(report).toMatchObject({ verdict: 'FAIL', exitCode: 1, commentary: { diagnoses: [] } });
  for (const format of FORMATS) expect(await report.render(format)).toContain('commentary is missing');
});

it('sends a bounded request for a large run', async () => {
  const tests = Array.from({ length: 200 }, (_, i) => ({
    status: 'fail' as const,
    tool: `t${i}`,
    response: 'x'.repeat(20_000),
  }));
  const { report, requests } = await reportWith([comments()], resultsOf(tests));
  expect(JSON.stringify(requests).length).toBeLessThan(25_000);
  expect(report.commentary?.note).toBe('Claude was not shown the last 190 findings.');
});

it('stops when it is interrupted during the request', async () => {
  const controller = new AbortController();
  const { model } = await messagesApi([() => void controller.abort()]);
  const reporting = new Reporter({ model: model() }).report(eventfulRun(), { signal: controller.signal });
  await expect(reporting).rejects.toMatchObject({ code: 'INTERRUPTED' });
});

it("shows costs, pass rates and Claude's verdicts, in reports and issues", async () => {
  const usage = { requests: 1, input_tokens: 100, output_tokens: 10, cache_read_tokens: 40, cost_usd: 0.002 };
  const call = (tool) => [{ tool, parameters: {}, duration_ms: 1 }];
  const results = resultsOf([
    { usage, trials: { total: 5, passed: 4, pass_rate: 80 } },
    {
      usage,
      tool: '(goal)',
      status: 'fail',
      calls: call('rename_note'),
      follow_ups: call('list_notes'),
      criteria_results: [{ criterion: 'It is renamed', met: false, decided_by: 'claude', quote: 'Old title' }],
    },
  ]);
  const report = await new Reporter().report(results);
  expect(report.phases[0].tests[0].usage).toEqual(usage);
  for (const format of FORMATS) {
    const text = await report.render(format);
    for (const part of ['2 requests, 300 tokens', '0.0040', '4 of 5 trials', 'by Claude', 'Old title']) {
      expect(text).toContain(part);
    }
  }
  const draftFor = issueDrafter(results, { variables: {}, secrets: [], claude: true });
  const { body } = draftFor(report.findings[0], results.phases[0].tests[1], []);
  expect(body).toContain('Decided by Claude, quoting `Old title`');
  for (const text of [body, await report.render('markdown')])
    expect(text).toMatch(/rename_note \{\}.*list_notes \{\}/s);
});

it('asks from `run` only after a failure, with the results saved, and gives the same to the issue and to `report`', async () => {
  const { cwd, uat, write, read, list } = workspace();
  let saved: string[] = [];
  const api = await messagesApi([], (request, response) => {
    saved = list('out');
    return comments()(request, response);
  });
  const env = { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: api.url };
  const run = (criterion) => {
    write('plan.json', planOf([{ tool: 'list_notes', pass_criteria: [criterion] }]));
    return uat(['run', 'plan.json', '--out', 'out', '--claude', '--driver', 'direct', ...NOTES_SERVER], env);
  };
  expect(await run('Call succeeds')).toMatchObject({ code: 0 });
  expect(api.requests).toHaveLength(0);
  expect(await run('response.nothing equals 1')).toMatchObject({ code: 1 });
  expect(saved).toContain('results.json');
  expect(read('out/report.md')).toContain('Renaming is broken');
  expect((await uat(['report', 'out', '--claude'], env)).stdout).toContain('Renaming is broken');
  expect(api.requests).toHaveLength(1);
  const [issue] = readdirSync(join(cwd, 'out/issues')).filter((name) => name.endsWith('.md'));
  expect(read(`out/issues/${issue}`)).toMatch(/### A model's suggestion.*Likely cause/s);
});

it("keeps Claude's turns and the reply's images for a failure, and for no pass", async () => {
  const image = { type: 'image', mimeType: 'image/png', data: 'aGVsbG8=' };
  const server = { canned: { draw: { result: { content: [image, { type: 'text', text: 'A cat' }] } } } };
  const model = scriptedModel([givesVerdicts({ verdict: 'unmet', reason: 'It is a cat.', quote: 'A cat' })]);
  const { results, tests } = await runOnFaulty(planOf([call('draw', {}, 'Shows a dog'), call('draw')]), {
    model,
    server,
  });
  expect((await new Reporter().report(results)).failures).toMatchObject([
    {
      turns: [
        { role: 'driver', tool: 'draw' },
        { role: 'driver', text: 'Fine' },
        { role: 'judge', text: expect.stringContaining('It is a cat.') },
      ],
      attachments: [{ mime_type: 'image/png', base64: image.data }],
    },
  ]);
  expect(Object.keys(tests[1])).not.toEqual(expect.arrayContaining([expect.stringMatching(/turns|attachments/)]));
});
