// A plan inside Vitest: it runs once, and each of its tests becomes a test of Vitest's.
//
//   npx vitest run --root examples    one test is red, for the deliberate bug in notes-server.js
import { fileURLToPath } from 'node:url';
import { connect, Executor, loadPlan } from 'mcp-uat';
import { beforeAll, describe, expect, it } from 'vitest';

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const plan = await loadPlan(beside('notes-plan.yaml'));

/** @type {Map<string, import('mcp-uat').TestResult>} */
const results = new Map();

beforeAll(async () => {
  const executor = new Executor();
  executor.on('test:end', ({ result }) => results.set(result.id, result));
  const server = await connect({ command: process.execPath, args: [beside('notes-server.js')] });
  await executor.run(plan, server).finally(() => server.close());
}, 60_000);

describe.each(plan.phases)('$name', ({ tests }) => {
  for (const { id, name } of tests) {
    it(`${id} ${name}`, () => {
      const result = results.get(id);
      expect(result?.status, result?.error_details).toBe('pass');
    });
  }
});
