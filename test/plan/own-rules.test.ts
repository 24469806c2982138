import { appendFileSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Contract, Executor, loadPlan, Planner } from 'mcp-uat';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { BIN, bundled, inProject, workspace } from '../support/cli.js';
import { faultyTarget } from '../support/faulty.js';
import { fileWith } from '../support/plan-text.js';
import { runPlan, startNode } from '../support/planning.js';

const BILLING = bundled('test/support/servers/billing.js');
const RULES = `tests:
  - name: Closed stays closed
    given: an invoice in state closed with net 40 and tax 2
    tool: approve_invoice
    parameters: { id: \${INVOICE} }
    pass_criteria: Returns error response
  - name: Total
    tool: get_invoice
    parameters: { id: \${INVOICE} }
    pass_criteria: [response.total equals response.net + response.tax, response.net equals 40]
`;
const load = (text = RULES) => loadPlan(fileWith(text, 'rules.yaml'));
const WRITES = { allowWrites: true, executionMode: 'quick' } as const;

describe('a given record', () => {
  it('is made beside the generated tests, then from the contract with no exploring, and is removed', async () => {
    const server = await startNode([BILLING]);
    let contract: Contract | undefined;
    const planner = new Planner().on('plan:contract', (event) => {
      contract = event.contract;
    });
    const whole = await planner.plan(server, { ...WRITES, tests: await load() });
    expect(whole.phases.slice(0, 2).map(({ name }) => name)).toEqual(['Preflight', 'rules']);
    expect(await runPlan(whole, server)).toMatchObject({ alarms: [], results: { left_behind: [] } });

    const broken = await startNode([BILLING, 'reopens']);
    const explored = vi.fn();
    planner.on('plan:call', explored);
    const prepared = await planner.prepare(await load(), broken, { ...WRITES, contract });
    expect(explored).not.toHaveBeenCalled();
    const { failures, results } = await runPlan(prepared, broken);
    expect(results.metadata.server_name).toBe('billing');
    expect(failures).toMatchObject([{ name: 'Closed stays closed' }]);
    expect(results.findings?.[0]?.steps.map(({ tool }) => tool)).toContain('close_invoice');
    expect(await broken.callTool('list_invoices', {})).toMatchObject({
      result: { content: [{ text: '{"invoices":[]}' }] },
    });

    const declined = await planner.prepare(await load(RULES.replace('net 40', 'net 0')), broken, {
      ...WRITES,
      contract,
    });
    expect(new Set((await runPlan(declined, broken)).statuses)).toEqual(new Set(['error']));
    const misspelt = planner.prepare(await load(RULES.replace('state closed', 'state closd')), broken, {
      ...WRITES,
      contract,
    });
    await expect(misspelt).rejects.toMatchObject({ suggestion: expect.stringContaining('Did you mean "closed"') });
  });

  it('needs the permission to write, and is never passed over', async () => {
    const [server, plan] = [await startNode([BILLING]), await load()];
    await expect(new Planner().prepare(plan, server)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
    await expect(new Executor().run(plan, server)).rejects.toThrow('no test makes it yet');
  });
});

it('sets a project up, keeps calls as tests, and runs them as one', async () => {
  const { uat, read, write } = workspace();
  const init = await uat(['init', '--env', 'API_TOKEN=made-up-0123456789', '--', process.execPath, BILLING]);
  expect(init.code, init.stderr).toBe(0);
  expect(parse(read('uat.config.yaml')).env).toEqual({ API_TOKEN: '${API_TOKEN}' });
  expect(read('.github/workflows/uat.yml')).toContain('API_TOKEN: ${{ secrets.API_TOKEN }}');
  write('uat.contract.yaml', '# Mine\n');
  const env = { API_TOKEN: 'made-up-0123456789' };
  expect((await uat(['init'], env)).stderr).toContain('Kept uat.contract.yaml');
  expect(read('uat.contract.yaml')).toBe('# Mine\n');

  const made = await uat(['call', 'create_invoice', 'memo=007', 'net=5', 'tax=1', '--save', 'a.yaml'], env);
  expect([made.code, JSON.parse(made.stdout)]).toMatchObject([0, { memo: '007', total: 6 }]);
  expect(parse(read('a.yaml')).tests[0].pass_criteria).toEqual(
    expect.arrayContaining(['response.id exists', 'response.total equals 6']),
  );
  write('b.yaml', 'tests: [{ covers: 2, tool: list_invoices, pass_criteria: Returns at least 1 result }]');
  write('rules.md', '1. Untested\n2. Listed');
  const run = await uat(['run', 'a.yaml', 'b.yaml', '--requirements', 'rules.md', '--require-covered'], env);
  expect([run.code, run.stdout]).toEqual([3, expect.stringContaining('1 of 2 requirements passed')]);
});

it('runs again on a change, and what failed first', async () => {
  const { cwd, start, write, read } = workspace();
  copyFileSync(BILLING, join(cwd, 'server.mjs'));
  const test = (total: number) =>
    `- {tool: create_invoice, parameters: {memo: a, net: 1, tax: 1}, pass_criteria: response.total equals ${total}}`;
  write('rules.yaml', `tests:\n- {tool: list_invoices, pass_criteria: No error}\n${test(2)}`);
  const { output, child, ended } = start([
    BIN,
    'run',
    'rules.yaml',
    '--watch',
    '--',
    process.execPath,
    'server.mjs',
    'untaxed',
  ]);
  const idle = (times: number) => vi.waitUntil(() => output.stderr.split('Waiting for').length > times, 60_000);
  await idle(1);
  appendFileSync(join(cwd, 'server.mjs'), '\n');
  await idle(2);
  write('server.mjs', read('server.mjs').replace('bug("untaxed")', 'false'));
  await idle(3);
  child.kill('SIGINT');
  expect((await ended).code).toBe(0);
  expect(output.stderr.match(/(?<=Running )\d/g)).toEqual(['2', '1', '1', '2']);
});

it('gives node:test a test for each of the plan', async () => {
  const { node, write } = workspace();
  write(
    'rules.yaml',
    'tests:\n- {tool: echo, pass_criteria: No error}\n- {tool: echo, pass_criteria: response.n exists}',
  );
  write(
    'rules.test.mjs',
    `import { describe, it } from 'node:test';
    import { describePlan } from ${JSON.stringify(pathToFileURL(inProject('dist/testing/index.js')))};
    await describePlan({ describe, it }, 'rules.yaml', { server: ${JSON.stringify(faultyTarget())} });`,
  );
  const { code, stdout } = await node(['--test-reporter=tap', 'rules.test.mjs']);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/ ok 1 - P01-001[\s\S]*not ok 2 - P01-002[\s\S]*response.n is missing/),
  ]);
});
