import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Planner } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject, workspace } from '../support/cli.js';
import { accepting, leftOut, runPlan, startNode, startPlanted, toolsIn } from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

const reference = (name: string) => inProject(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

describe('the reference servers', () => {
  it('plans and passes everything, and leaves out its unsafe tools unasked', async () => {
    const server = await startNode([reference('everything')]);
    const unexplored = await new Planner().plan(server, { explore: false, allowWrites: true });
    expect(leftOut(unexplored, 'get-env')?.reason).toBe('it prints the environment');
    expect(leftOut(unexplored, 'gzip-file-as-resource')?.reason).toBe('it fetches URLs');

    const exclude = ['get-env', 'gzip-file-as-resource', 'trigger-long-running-operation'];
    const plan = await new Planner().plan(server, { executionMode: 'quick', exclude });
    expect(toolsIn(plan)).toEqual(expect.arrayContaining(['echo', 'get-sum', 'get-structured-content']));
    expect((await runPlan(plan, server)).alarms).toEqual([]);
  });

  it("plans and passes filesystem, and spares the user's file", async () => {
    const root = tempFolder();
    writeFileSync(join(root, 'mine.txt'), 'Keep me');
    const server = await startNode([reference('filesystem'), root]);
    const plan = await new Planner().plan(server, { executionMode: 'quick', allowWrites: true });
    expect(toolsIn(plan)).toEqual(expect.arrayContaining(['write_file', 'read_text_file', 'move_file']));
    expect((await runPlan(plan, server)).alarms).toEqual([]);
    expect(readFileSync(join(root, 'mine.txt'), 'utf8')).toBe('Keep me');
    // It has no tool that deletes, so the plan has to say what stays.
    expect(readdirSync(root).length).toBeGreaterThan(1);
    expect(plan.warnings).toContainEqual(expect.objectContaining({ code: 'left_by_planner' }));
  });

  it('passes memory through mcp-uat test, and leaves its graph empty', async () => {
    const { uat, cwd, read } = workspace();
    const flags = ['--allow-writes', '--execution-mode', 'quick', '--env', `MEMORY_FILE_PATH=${cwd}/graph.jsonl`];
    const { code, stdout } = await uat(['test', ...flags, '--', process.execPath, reference('memory')]);
    expect(stdout).toMatch(/^PASS +9 of 9 tools tested/m);
    expect(code).toBe(0);
    expect(read('graph.jsonl').trim()).toBe('');
  });
});

describe.each([
  { name: 'notes', bug: 'update-clears-tags', via: 'update_note' },
  { name: 'contacts', bug: 'removed-still-listed', via: 'createContact' },
  { name: 'reminders', bug: 'amend-not-saved', via: 'amend-reminder', readers: ['show-agenda', 'days-between'] },
  { name: 'vault', bug: 'append-replaces', via: 'doc_append' },
])('the $name server', ({ name, bug, via, readers = [] }) => {
  it(`fails on ${bug}, with the chain of calls and few findings`, async () => {
    const { server } = await startPlanted(name, bug);
    const plan = await new Planner().plan(server, { allowWrites: true });
    const { findings } = (await runPlan(plan, server, { replay: false })).results;
    expect(findings[0]?.steps.map(({ tool }) => tool)).toContain(via);
    expect(findings.length).toBeLessThanOrEqual(2);
  });

  it('passes twice when it is correct, and holds only what it held before', async () => {
    const { server, state } = await startPlanted(name);
    const held = () => Object.values<object[]>(state()).map((records) => records.filter((r) => !('deletedAt' in r)));
    const before = held();
    const plan = await new Planner().plan(server, { ...accepting(readers), allowWrites: true, executionMode: 'full' });
    expect(plan.untested).toEqual([]);
    expect(held()).toEqual(before);
    expect((await runPlan(plan, server)).alarms).toEqual([]);
    expect((await runPlan(plan, server, { executionMode: 'quick' })).alarms).toEqual([]);
    expect(held()).toEqual(before);
  });
});
