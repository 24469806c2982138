// Plans the large server once, in the mode given, and prints what that cost this process.
import { fileURLToPath } from 'node:url';
import { connect, Planner } from 'mcp-uat';

const executionMode = /** @type {import('mcp-uat').ExecutionMode} */ (process.argv[2]);
const server = await connect({
  command: process.execPath,
  args: [fileURLToPath(new URL('scale-server.js', import.meta.url))],
});
try {
  const plan = await new Planner().plan(server, { executionMode, allowWrites: true, explore: false });
  const seconds = process.uptime();
  const called = new Set(plan.phases.flatMap((phase) => phase.tests.map((test) => test.tool)));
  const figures = {
    seconds,
    megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6,
    tools: plan.tool_inventory.length,
    planned: plan.tool_inventory.filter(({ name }) => called.has(name)).length,
    tests: plan.metadata.test_count,
  };
  console.log(JSON.stringify(figures));
} finally {
  await server.close();
}
