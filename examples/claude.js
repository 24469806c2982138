// Claude in each of the three roles. A scripted model plays Claude, so this needs no key and uses no network.
//
//   node examples/claude.js
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import * as uat from 'mcp-uat';
import { scriptedModel } from 'mcp-uat/testing';
import { script } from './claude-script.js';

// For the real Claude, with ANTHROPIC_API_KEY set, replace this statement with: const model = uat.claude();
const model = offlineModel();

/** @param {string} name */
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

const server = await uat.connect({ command: process.execPath, args: [beside('notes-server.js')] });
try {
  console.log('Planner: scenarios from the requirements\n');
  const requirements = await readFile(beside('notes-requirements.md'), 'utf8');
  const plan = await new uat.Planner({ model }).plan(server, {
    requirements,
    allowWrites: true,
    executionMode: 'quick',
  });
  for (const { id, name, requirement } of plan.phases.flatMap((phase) => phase.tests)) {
    if (requirement) console.log(`  ${id}  ${name}\n    requirement: ${requirement}`);
  }

  console.log('\nExecutor: a criterion in prose, and a goal\n');
  const executor = new uat.Executor({ model });
  executor.on('test:end', ({ result }) => show(result));
  await executor.run(await uat.loadPlan(beside('claude-plan.yaml')), server);

  console.log("\nReporter: a diagnosis of what the planner's scenario finds\n");
  // Rules decide that whole plan, so running it needs no model.
  const results = await new uat.Executor().run(plan, server);
  const report = await new uat.Reporter({ model }).report(results);
  console.log(await report.render('table'));
} finally {
  await server.close();
}

function offlineModel() {
  for (const name of Object.keys(process.env)) if (name.startsWith('ANTHROPIC_')) delete process.env[name];
  return scriptedModel(script);
}

/** @param {uat.TestResult} result */
function show({ status, id, name, calls = [], follow_ups = [], criteria_results = [] }) {
  console.log(`  ${status}  ${id}  ${name}`);
  for (const { tool } of [...calls, ...follow_ups]) console.log(`    called ${tool}`);
  for (const { criterion, met, decided_by, quote } of criteria_results) {
    console.log(`    ${met === undefined ? 'undecided' : `${met ? 'met' : 'unmet'}, by ${decided_by}`}: ${criterion}`);
    if (quote) console.log(`      quoting ${quote}`);
  }
}
