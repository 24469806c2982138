import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { Executor, Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { digestOf, runOnFaulty } from '../support/faulty.js';
import { inMemory } from '../support/jobs.js';
import { runPlan, startPlanted } from '../support/planning.js';
import { call, planOf } from '../support/plans.js';

it('holds a reply to the schema that its tool has now, and fails a tool that is gone', async () => {
  const server = new McpServer({ name: 'shifting', version: '1.0.0' });
  let count: number | string = 1;
  const counter = server.registerTool('count', { outputSchema: { count: z.number() } }, () => ({
    content: [],
    structuredContent: { count },
  }));
  const doomed = server.registerTool('doomed', {}, () => ({ content: [] }));
  server.registerTool('change', {}, () => {
    count = 'many';
    counter.update({ outputSchema: { count: z.string() } });
    doomed.remove();
    return { content: [] };
  });
  const plan = planOf([call('count'), call('change'), call('count'), call('doomed', {}, 'Returns error response')]);
  const { statuses, tests } = digestOf(await new Executor().run(plan, await inMemory(server)));
  expect(statuses).toEqual(['pass', 'pass', 'pass', 'fail']);
  expect(tests[3].failure_kind).toBe('missing_tool');
});

it('gives a server the answer that a test scripts, with its variables filled in', async () => {
  const answers = { roots: ['/tmp/${FOLDER}'] };
  const plan = planOf([call('ask', { method: 'roots/list' }, 'Output contains "file:///tmp/mine"', { answers })]);
  expect((await runOnFaulty(plan, { variables: { FOLDER: 'mine' } })).statuses).toEqual(['pass']);
});

it('does not blame the server when a call that was only guessed is refused', async () => {
  const { server } = await startPlanted('cookbook');
  const plan = await new Planner().plan(server, { allowWrites: true, explore: false });
  const { results } = await runPlan(plan, server);
  expect(results.summary.error).toBeGreaterThan(0);
  expect(results.summary.fail).toBe(0);
});
