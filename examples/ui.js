// Runs a UI plan from code: the toolkit drives a real browser, and is the server under the plan. It needs Chromium,
// Chrome or Edge.
//
//   node examples/ui.js
import { fileURLToPath } from 'node:url';
import { Executor, loadPlan, Reporter } from 'mcp-uat';
import { connectInMemory } from 'mcp-uat/testing';
import { createToolkit } from 'mcp-uat/toolkit';
import { PASSWORD, startApp } from './web-app.js';

const plan = await loadPlan(fileURLToPath(new URL('ui-plan.yaml', import.meta.url)));
const app = await startApp();
const browser = await connectInMemory(createToolkit());
try {
  const results = await new Executor().run(plan, browser, { variables: { APP: app.url }, secrets: { PASSWORD } });
  const report = await new Reporter().report(results);
  console.log(await report.render('table'));
  if (report.verdict !== 'PASS') process.exitCode = 1;
} finally {
  await browser.close();
  app.stop();
}
