import { Executor } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { digestOf, startFaulty } from '../support/faulty.js';
import { startJobs } from '../support/jobs.js';
import { call, planOf } from '../support/plans.js';

const polled = (criteria, poll, more = {}) => call('job_status', {}, criteria, { poll, ...more });

describe('poll', () => {
  it('repeats the call until the criteria hold, and stores from the last reply', async () => {
    const test = polled('response.state equals "done"', { interval_ms: 1 }, { store: { LOOKS: 'response.looks' } });
    const { tests } = digestOf(await new Executor().run(planOf([test]), await startJobs()));
    expect(tests[0]).toMatchObject({ status: 'pass', attempts: 4, variables_stored: { LOOKS: 4 } });
  });

  it('fails with the last reply when the time is up', async () => {
    const test = polled('response.state equals "never"', { timeout_ms: 50, interval_ms: 1 });
    const { tests } = digestOf(await new Executor().run(planOf([test]), await startJobs()));
    expect(tests[0]).toMatchObject({ status: 'fail', failure_kind: 'criteria' });
    expect(tests[0].response.looks).toBe(tests[0].attempts);
    expect(tests[0].error_details).toContain('still so after');
  });

  it.each([
    [false, ['repeated_write']],
    [true, []],
  ])('warns of a repeated write: readOnlyHint %s gives %j', async (readOnlyHint, codes) => {
    const server = await startJobs();
    const tools = await server.listTools();
    server.listTools = async () => tools.map((tool) => ({ ...tool, annotations: { readOnlyHint } }));
    const plan = planOf([polled('response.state equals "done"', { interval_ms: 1 })]);
    const { warnings } = await new Executor().run(plan, server);
    expect(warnings.map(({ code }) => code)).toEqual(codes);
  });

  it('does not wait out a crash', async () => {
    const { server, calls } = await startFaulty();
    const plan = planOf([call('crash', {}, 'Call succeeds', { poll: { interval_ms: 1 } })]);
    const { tests } = digestOf(await new Executor().run(plan, server));
    expect(tests[0]).toMatchObject({ status: 'fail', failure_kind: 'crash' });
    expect(calls()).toHaveLength(1);
  });

  it('skips a test whose wait is interrupted, and blames no one', async () => {
    const controller = new AbortController();
    const server = await startJobs(() => controller.abort());
    const plan = planOf([polled('response.state equals "never"', { interval_ms: 60_000 })]);
    const { tests, results } = digestOf(await new Executor().run(plan, server, { signal: controller.signal }));
    expect(tests[0].status).toBe('skip');
    expect(results.summary.fail).toBe(0);
  });
});
