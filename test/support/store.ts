import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, Executor, Planner, type PlanOptions, Reporter } from 'mcp-uat';
import { inProject } from './cli.js';
import { tempFolder } from './plans.js';

/** A store with other people's records in it. `servers/store.js` describes the styles. */
export function storeOf(style = {}, folder = tempFolder()) {
  const file = join(folder, 'store.json');
  const args = [inProject('test/support/servers/store.js'), JSON.stringify({ ...style, file })];
  const state = () => JSON.parse(readFileSync(file, 'utf8'));
  const ours = () => state().rows.filter((row) => !row.theirs && !row.deleted);

  async function session(work) {
    const server = await connect({ command: process.execPath, args });
    return work(server).finally(() => server.close());
  }
  const test = (options: PlanOptions = {}) =>
    session(async (server) => {
      const plan = await new Planner().plan(server, options);
      const results = await new Executor().run(plan, server);
      return { plan, results, verdict: (await new Reporter().report(results)).verdict };
    });
  const run = (plan, options = {}) => session((server) => new Executor().run(plan, server, options));
  const change = (edit) => {
    const now = state();
    edit(now);
    writeFileSync(file, JSON.stringify(now));
  };
  return { command: ['--', process.execPath, ...args], state, ours, test, run, session, change };
}
