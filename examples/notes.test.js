// A plan inside Vitest: it runs once, and each of its tests becomes a test of Vitest's.
// For Node's own runner, import from 'node:test' instead.
//
//   npx vitest run --root examples    one test is red, for the deliberate bug in notes-server.js
import { fileURLToPath } from 'node:url';
import { describePlan } from 'mcp-uat/testing';
import { describe, it } from 'vitest';

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

await describePlan({ describe, it }, beside('notes-plan.yaml'), {
  server: { command: process.execPath, args: [beside('notes-server.js')] },
});
