import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it, onTestFinished } from 'vitest';
import { BIN, bundled, NOTES_SERVER, workspace } from '../support/cli.js';
import { plantedFile } from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

/** The official client on `mcp-uat serve`. It holds each reply to its tool's outputSchema. */
async function serving(words: string[], space = workspace()) {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'serve', ...words],
      cwd: space.cwd,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  await client.listTools();
  const progress: string[] = [];
  const call = async (name: string, input = {}) => {
    const reply = await client.callTool({ name, arguments: input }, undefined, {
      onprogress: ({ message = '' }) => progress.push(message),
    });
    return reply.isError ? JSON.parse(reply.content[0].text) : reply.structuredContent;
  };
  return { ...space, client, call, progress };
}

const create = { tool: 'create_note', parameters: { title: 'a ${RUN_ID}' }, store: { N: 'response.id' } };
const bodyIs = (body: string) => ({
  name: 'A new note is blank',
  steps: [create, { tool: 'get_note', parameters: { id: '${N}' }, pass_criteria: [`response.body equals "${body}"`] }],
});

it('finds a bug, sees the fix, and runs a saved scenario from then on', async () => {
  const space = workspace();
  const source = readFileSync(bundled('examples/notes-server.js'), 'utf8');
  space.write('server.mjs', source);
  const { call, client, progress } = await serving(['--allow-writes', '--', process.execPath, 'server.mjs'], space);
  expect(client.getInstructions()).toContain('run_tests');

  const first = await call('run_tests');
  expect(first).toMatchObject({ verdict: 'FAIL', findings: [{ tool: 'update_note', steps: { length: 3 } }] });
  expect(JSON.stringify(first).length).toBeLessThan(1600);
  expect(progress).not.toEqual([]);
  const [{ id }] = first.findings;
  expect((await call('show_finding', { id })).finding.because).toBeTruthy();
  expect((await call('read_contract', { resource: 'note' })).yaml).toContain('create_note');
  expect((await call('rerun_finding', { id })).verdict).toBe('FAIL');

  const fixed = source.replace(/\{ ?\.\.\.(\w+), ?title: ?\w+\.title ?\}/, '$1');
  expect(fixed).not.toBe(source);
  space.write('server.mjs', fixed);
  expect((await call('rerun_finding', { id })).verdict).toBe('PASS');

  expect(await call('save_scenario', bodyIs('x'))).toMatchObject({
    status: 'fail',
    file: 'uat-scenarios/a-new-note-is-blank.yaml',
  });
  expect(await call('run_tests', { execution_mode: 'quick' })).toMatchObject({
    findings: [{ expected: 'response.body equals "x"' }],
  });
  expect((await call('save_scenario', bodyIs(''))).status).toBe('pass');
  expect(await call('run_tests', { execution_mode: 'quick' })).toMatchObject({ verdict: 'PASS', findings: [] });
});

it("keeps the client's records from call to call, leaves other people's alone, and cleans up when the client goes", async () => {
  const STATE_FILE = join(tempFolder(), 'state.json');
  const { call, client } = await serving([
    '--allow-writes',
    '--env',
    `STATE_FILE=${STATE_FILE}`,
    '--',
    process.execPath,
    plantedFile('notes'),
  ]);
  const state = () => readFileSync(STATE_FILE, 'utf8');
  const { tools } = await call('list_tools');
  expect(tools.map(({ name }) => name)).toContain('create_note');
  const before = state();
  expect(
    await call('call_tool', {
      tool: 'create_note',
      parameters: { title: 'kept ${RUN_ID}' },
      store: { N: 'response.id' },
    }),
  ).toMatchObject({ outcome: 'accepted' });
  expect((await call('call_tool', { tool: 'get_note', parameters: { id: '${N}' } })).reply).toContain('kept');
  expect((await call('call_tool', { tool: 'delete_note', parameters: { id: 1 } })).error.message).toMatch(
    /not this run's record/,
  );
  expect(state()).not.toBe(before);
  await client.close();
  await expect.poll(state, { timeout: 20_000 }).not.toContain('kept');
  expect(state()).toBe(before);
});

it('takes no permission from a file, and writes nothing outside the root', async () => {
  const space = workspace();
  space.write('uat.config.yaml', 'disposable: true\nallow_writes: true\ninclude: [create_note]\n');
  space.write('uat.contract.yaml', 'tools: { create_note: reads }\n');
  mkdirSync(join(space.cwd, 'uat-scenarios'));
  space.write('uat-scenarios/mine.yaml', { tests: [{ ...create, name: 'Mine' }], guard: { allow_writes: true } });
  const { call } = await serving(NOTES_SERVER, space);
  expect((await call('call_tool', create)).error.message).toMatch(/Only the user can allow it/);
  expect((await call('run_tests')).error.message).toMatch(/create_note may not be called/);

  space.write('uat.contract.yaml', 'resources:\n  note:\n    read: { tool: get_note, key: idd }\n');
  expect((await call('check_contract')).error.message).toMatch(/uat.contract.yaml:3/);

  const other = workspace();
  symlinkSync(tempFolder(), join(other.cwd, '.uat'));
  expect((await (await serving(NOTES_SERVER, other)).call('run_tests')).error.code).toBe('PATH_OUTSIDE_ROOT');
});

it('passes its own tests, and says so in the brief form', async () => {
  const { code, stdout } = await workspace().uat([
    'test',
    '--format',
    'brief',
    '--',
    process.execPath,
    BIN,
    'serve',
    ...NOTES_SERVER,
  ]);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { verdict: 'PASS', findings: [] }]);
});
