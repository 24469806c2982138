// Plans, runs and reports from code, and keeps its files in ./uat. Run it twice to compare with the run before.
//
//   node examples/library.js            no key needed
//   node examples/library.js --claude   Claude explains what is found; needs ANTHROPIC_API_KEY
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import {
  claude,
  connect,
  Executor,
  LocalTracker,
  loadResults,
  Planner,
  Reporter,
  savePlan,
  saveResults,
} from 'mcp-uat';

const notesServer = fileURLToPath(new URL('notes-server.js', import.meta.url));
const model = process.argv.includes('--claude') ? claude() : undefined;
const baseline = existsSync('uat/results.json') ? await loadResults('uat/results.json') : undefined;

// Ctrl-C ends the run early, and its cleanup still happens.
const interruption = new AbortController();
const { signal } = interruption;
process.once('SIGINT', () => interruption.abort());

const server = await connect({ command: process.execPath, args: [notesServer] });
try {
  const plan = await new Planner().plan(server, { executionMode: 'standard', allowWrites: true, signal });
  await savePlan(plan, 'uat/plan.yaml');

  const executor = new Executor({ model, tracker: new LocalTracker({ directory: 'uat/issues' }) });
  executor.on('test:end', ({ result }) => console.log(result.id, result.status));
  const results = await executor.run(plan, server, { signal });
  await saveResults(results, 'uat/results.json');

  const report = await new Reporter().report(results, { baseline });
  console.log(report.verdict, await report.render('markdown'));
} finally {
  await server.close();
}
