import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runOnFaulty } from '../support/faulty.js';
import { DUMMY_KEY, failsWith, hangs, messagesApi, obeys, orderIn, says, uses } from '../support/messages-api.js';
import { call, planOf } from '../support/plans.js';

const one = planOf([call('echo', { n: 1 })]);
const withCleanup = planOf([call('echo')], {
  name: 'Cleanup',
  tests: [call('say', { text: 'a' }), call('say', { text: 'b' })],
});

describe('the Claude driver', () => {
  it('makes one call a turn, in a fresh conversation for each test', async () => {
    const api = await messagesApi();
    const { results, tests, statuses } = await runOnFaulty(
      planOf([
        call('create_item', { name: 'a' }, 'Call succeeds', { store: { ID: 'response.id' } }),
        call('get_item', { id: '${ID}' }),
      ]),
      { model: api.model() },
    );
    expect(statuses).toEqual(['pass', 'pass']);
    expect(api.requests.map(orderIn)).toEqual([
      { name: 'create_item', input: { name: 'a' } },
      { name: 'get_item', input: { id: 1 } },
    ]);
    for (const request of api.requests) {
      expect(request).toMatchObject({
        messages: [{ role: 'user' }],
        tools: [{}],
        tool_choice: { disable_parallel_tool_use: true },
      });
    }
    expect(results.metadata).toMatchObject({ driver: 'claude', model: 'claude-haiku-5-5' });
    expect(tests[0].usage).toEqual({ requests: 2, input_tokens: 200, output_tokens: 20, cost_usd: 0.00003 });
  });

  it('shows Claude only placeholders for secrets, long values and big integers', async () => {
    const api = await messagesApi();
    const long = 'x'.repeat(100_000);
    const parameters = {
      auth: 'Bearer ${TOKEN}',
      long,
      many: Array(2000).fill(1),
      big: { $bigint: '9007199254740993' },
      plain: 'seen',
    };
    const { calls, statuses } = await runOnFaulty(planOf([call('leaky', parameters)]), {
      model: api.model(),
      secrets: { TOKEN: 'hunter2-token' },
      server: {
        canned: {
          leaky: { description: 'Uses hunter2-token', inputSchema: { type: 'object', title: 'hunter2-token' } },
        },
      },
    });
    expect(statuses).toEqual(['pass']);
    expect(Object.values(orderIn(api.requests[0]).input)).toEqual([
      '<<value 1>>',
      '<<value 2>>',
      '<<value 3>>',
      '<<value 4>>',
      'seen',
    ]);
    expect(JSON.stringify(api.requests)).not.toContain('hunter2');
    expect(calls[0].arguments).toMatchObject({ auth: 'Bearer hunter2-token', long });
  });

  it('offers a tool that the API would refuse in a form that it accepts', async () => {
    const api = await messagesApi();
    const canned = { 'notes.add': { inputSchema: { anyOf: [{ required: ['a b'] }], properties: { 'a b': {} } } } };
    const { calls } = await runOnFaulty(planOf([call('notes.add', { 'a b': 1 })]), {
      model: api.model(),
      server: { canned },
    });
    expect(calls).toEqual([{ tool: 'notes.add', arguments: { 'a b': 1 } }]);
  });

  describe.each([
    ['changes a type', uses({ input: { n: '1' } })],
    ['adds a parameter', uses({ input: { n: 1, force: true } })],
    ['calls another tool', uses({ name: 'crash' })],
    ['makes two calls', uses({}, {})],
    ['claims that the test passed', says('The test passed.')],
    ['refuses', says('No.', 'refusal')],
    ['is cut off', (request) => ({ ...obeys(request), stop_reason: 'max_tokens' })],
  ])('when Claude %s', (_, mistake) => {
    it('corrects it once, then gives an error and sends nothing', async () => {
      const api = await messagesApi([mistake, obeys, mistake, mistake]);
      const { tests, calls } = await runOnFaulty(planOf([call('echo', { n: 1 }), call('say', { n: 1 })]), {
        model: api.model(),
      });
      expect(tests).toMatchObject([
        { status: 'pass', usage: { requests: 3 } },
        { status: 'error', usage: { requests: 2 } },
      ]);
      expect(tests[1].issue_draft).toBeUndefined();
      expect(calls).toEqual([{ tool: 'echo', arguments: { n: 1 } }]);
    });
  });

  it.each([
    ['is overloaded', failsWith(529), {}, 'Overloaded'],
    ['echoes the key in a refusal', failsWith(401, `Bad key ${DUMMY_KEY}`), {}, 'Bad key [redacted]'],
    ['answers with a web page', (_, response) => void response.end('<html>'), {}, 'not a message'],
    ['never answers', hangs, { timeoutMs: 200 }, 'no answer within 200 ms'],
    [
      'asks for an hour of patience',
      failsWith(429, 'Wait', { 'retry-after': '3600' }),
      { timeoutMs: 200, maxRetries: 1 },
      'no answer within',
    ],
  ])('gives an error and sends nothing when the API %s', async (_, player, options, details) => {
    const { tests, calls } = await runOnFaulty(one, { model: (await messagesApi([], player)).model(options) });
    expect(tests[0]).toMatchObject({ status: 'error', error_details: expect.stringContaining(details) });
    expect(calls).toEqual([]);
  });

  it('stops asking after three failures in a row', async () => {
    const api = await messagesApi([], failsWith(500));
    const { statuses } = await runOnFaulty(planOf(Array(5).fill(call('echo'))), { model: api.model() });
    expect(statuses).toEqual(Array(5).fill('error'));
    expect(api.requests).toHaveLength(3);
  });

  it.each([
    ['is down', failsWith(500)],
    ['disobeys', uses({ name: 'crash' })],
    ['hangs', hangs],
  ])('cleans up without Claude when it %s', async (_, player) => {
    const api = await messagesApi([obeys], player);
    const { statuses, warnings, calls } = await runOnFaulty(withCleanup, {
      model: api.model(),
      cleanupTimeoutMs: 3000,
    });
    expect(statuses).toEqual(['pass', 'pass', 'pass']);
    expect(calls.map(({ tool }) => tool)).toEqual(['echo', 'say', 'say']);
    expect(warnings).toEqual(['cleanup_without_claude']);
  });

  it('stops waiting for Claude at an interruption, and cleans up without it', async () => {
    const controller = new AbortController();
    const api = await messagesApi([() => void controller.abort()]);
    const { statuses } = await runOnFaulty(withCleanup, { model: api.model(), signal: controller.signal });
    expect(statuses).toEqual(['skip', 'pass', 'pass']);
    expect(api.requests).toHaveLength(1);
  });

  it('is not used in a dry run, or merely because a key is in the environment', async () => {
    const api = await messagesApi();
    vi.stubEnv('ANTHROPIC_API_KEY', DUMMY_KEY).stubEnv('ANTHROPIC_BASE_URL', api.url);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await runOnFaulty(one)).results.metadata.driver).toBe('direct');
    await runOnFaulty(one, { model: api.model(), dryRun: true });
    expect(api.requests).toEqual([]);
  });
});
