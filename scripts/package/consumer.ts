// A user's code, which check-package.js compiles against the installed package. It is never run.
// Each expected error shows that a type is really there, and has not decayed to `any`.
import { claude, connect, Executor, LocalTracker, Planner, Reporter, type Status, type Verdict } from 'mcp-uat';
import { connectInMemory, MemoryTracker, says, scriptedModel } from 'mcp-uat/testing';
import { createToolkit } from 'mcp-uat/toolkit';

const server = await connect({ command: 'node', args: ['server.js'] });
const plan = await new Planner().plan(server, { executionMode: 'standard', allowWrites: true });

export const statuses: Status[] = [];
const executor = new Executor({ model: claude(), tracker: new LocalTracker({ directory: 'issues' }) });
executor.on('test:end', ({ result }) => statuses.push(result.status));
const report = await new Reporter().report(await executor.run(plan, server));
export const verdict: Verdict = report.verdict;
export const markdown: string = await report.render('markdown');

const offline = new Executor({ model: scriptedModel([says('Done.')]), tracker: new MemoryTracker() });
await offline.run(plan, await connectInMemory(createToolkit({ root: '.' })));

// @ts-expect-error: there is no such event.
executor.on('test:ended', () => {});
// @ts-expect-error: there is no such mode.
await new Planner().plan(server, { executionMode: 'thorough' });
// @ts-expect-error: a script is a list of turns.
scriptedModel(1);
// @ts-expect-error: the root is a path.
createToolkit({ root: 1 });
