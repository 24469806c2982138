import { readFileSync } from 'node:fs';
import { claude, connect, Executor, loadPlan, Planner, Reporter } from 'mcp-uat';
import { MemoryTracker } from 'mcp-uat/testing';
import { expect, it, onTestFinished } from 'vitest';
import { inProject } from '../support/cli.js';
import { startTill } from '../support/till.js';

const model = claude({ budgetUsd: 1 });
const testsOf = ({ phases }) => phases.flatMap((phase) => phase.tests);

async function notes() {
  const server = await connect({ command: process.execPath, args: [inProject('examples/notes-server.js')] });
  onTestFinished(() => server.close());
  return server;
}

it('explores the requirements, and one of its scenarios finds the deliberate bug', async () => {
  const server = await notes();
  const requirements = readFileSync(inProject('examples/notes-requirements.md'), 'utf8');
  const plan = await new Planner({ model }).plan(server, { requirements, allowWrites: true, executionMode: 'quick' });
  expect(plan.warnings?.filter(({ code }) => code === 'model_failed') ?? []).toEqual([]);
  const traced = testsOf(plan).flatMap(({ id, requirement }) => (requirement ? [id] : []));
  const results = await new Executor({ model, driver: 'direct' }).run(plan, server);
  expect(testsOf(results).filter(({ id, status }) => traced.includes(id) && status === 'fail')).not.toEqual([]);
});

it('makes the planned calls, judges prose after a follow-up call, and reaches a goal', async () => {
  const plan = await loadPlan(inProject('examples/claude-plan.yaml'));
  const tests = testsOf(await new Executor({ model }).run(plan, await notes()));
  expect(tests.flatMap(({ id, status, error_details }) => (status === 'pass' ? [] : [id, error_details]))).toEqual([]);
  const [, judged] = tests;
  expect(judged.criteria_results.at(-1)).toMatchObject({ decided_by: 'claude', quote: expect.any(String) });
  expect(judged.follow_ups.length).toBeGreaterThan(0);
  expect(judged.usage.cost_usd).toBeGreaterThan(0);
});

it('drafts a binding that no rule can guess, from what the requirements say', async () => {
  const { server } = await startTill();
  const requirements = 'Every order needs the coupon SPRING-24. The total is the price plus the shipping.';
  const plan = await new Planner({ model }).plan(server, { requirements, allowWrites: true });
  const { findings } = await new Executor({ model }).run(plan, server);
  expect(findings?.map(({ because }) => because).join()).toContain('price plus the shipping');
});

it('puts its suggestion into the issue', async () => {
  const tracker = new MemoryTracker();
  await new Executor({ model, tracker }).run(await loadPlan(inProject('examples/notes-plan.yaml')), await notes());
  expect(tracker.issues[0].body).toContain("A model's suggestion");
});

it('diagnoses the deliberate bug', async () => {
  const results = await new Executor().run(await loadPlan(inProject('examples/notes-plan.yaml')), await notes());
  const { verdict, commentary } = await new Reporter({ model }).report(results);
  expect(commentary?.note).toBeUndefined();
  expect(verdict).toBe('FAIL');
  expect(commentary).toMatchObject({
    summary: expect.any(String),
    diagnoses: [{ test_id: 'P01-004', likely_cause: expect.stringMatching(/title|update/i) }],
  });
});
