import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Contract, connect, loadContract, Planner, type PlanOptions, saveContract } from 'mcp-uat';
import { afterAll, describe, expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import { tempFolder } from '../support/plans.js';

const server = await connect({ command: process.execPath, args: [inProject('test/support/servers/billing.js')] });
afterAll(() => server.close());

function fileWith(content: string | Buffer, name = 'contract.yaml') {
  const file = join(tempFolder(), name);
  writeFileSync(file, content);
  return file;
}

const lines = (...all: string[]) => `${all.join('\n')}\n`;
const invoice = (...all: string[]) => lines('resources:', '  invoice:', ...all.map((line) => `    ${line}`));

async function plan(options: PlanOptions) {
  let contract: Contract = {};
  const planner = new Planner().on('plan:contract', (event) => {
    contract = event.contract;
  });
  const { warnings = [] } = await planner.plan(server, { allowWrites: true, explore: false, ...options });
  return { contract, warnings: warnings.map(({ message }) => message) };
}

const planWith = async (text: string) => plan({ contract: await loadContract(fileWith(text)) });

describe('a mistake in a contract', () => {
  it.each([
    [invoice('create:', '  tool: create_invoice', '  markr: memo'), 5, '"marker"'],
    [invoice('key: id', 'creat: create_invoice'), 4, '"create"'],
    [invoice('create:', '  tool: create_invoice', '  marker: mem'), 5, '"memo"'],
    [invoice('create:', '  tool: create_invoice', '  sets:', '    - memo', '    - taxx as tax'), 7, '"tax"'],
    [invoice('create:', '  tool: create_invoice', '  with:', '    net: 1', '    vat: 2'), 7, 'one of: memo, net, tax'],
    [
      invoice('actions:', '  - close_invoice', '  - tool: lock_invoice', '    promises: { has_efect: true }'),
      6,
      '"has_effect"',
    ],
    [invoice('actions:', '  tool: close_invoice', '  after: aprove_invoice'), 5, '"approve_invoice"'],
    [invoice('states:', '  field: status', '  aprove_invoice: draft -> approved'), 5, '"approve_invoice"'],
    [invoice('always:', '  - total equals net + tax', '  - it adds up nicely'), 5, 'no rule such as'],
    [invoice('states:', '  field: status', '  close_invoice: approved --> closed'), 5, 'sent -> void'],
    [invoice('states:', '  field: status', '  close_invoice:'), 5, 'Give it a value'],
    [invoice('actions:', '  tool: lock_invoice', '  promises:', '    has_effect:'), 6, 'true, false'],
    [invoice('key: id', 'guessed: [state]'), 4, '"states"'],
    [lines('resources:', '  invoice: {}', '  invoce: { key: id }'), 3, '"invoice"'],
    [lines('tools:', '  never:', '    - lock_invoice', '    - reset_al'), 4, '"reset_all"'],
  ])('is one error, with its line and its fix: %j', async (text, line, fix) => {
    const { code, message } = await planWith(text).catch((thrown) => thrown);
    expect([code, message.match(/(?<=contract\.yaml:)\d+/g)]).toEqual(['INVALID_CONFIG', [String(line)]]);
    expect(message).toContain(fix);
  });

  it('is a warning with its line when it may be a tool that has gone', async () => {
    const others = lines('reset: { tool: reset_al }', 'tools:', '  get_invoic: reads', 'switches: [lock_invoice.hard]');
    const { warnings } = await planWith(invoice('key: id', 'delete: delete_invoce') + others);
    expect(warnings).toEqual(
      [/:4: .*"delete_invoice"/, /:5: .*"reset_all"/, /:7: .*"get_invoice"/, /:8: .*lock_invoice.hard/].map((words) =>
        expect.stringMatching(words),
      ),
    );
  });

  it('has its path when the contract is from no file', async () => {
    await expect(plan({ contract: { calls: [{ tool: 'get_invoice', key: 'idd' }] } })).rejects.toThrow(
      'contract.calls[0].key',
    );
  });
});

it('reads a promise of "No" as false, and not as the words that promise it', async () => {
  const { calls } = await loadContract(
    fileWith('calls:\n  - { tool: a, promises: { has_effect: No, honest: Never lies. } }'),
  );
  expect(calls?.[0].promises).toEqual({ has_effect: false, honest: 'Never lies.' });
});

describe('saving a contract', () => {
  const TYPED = lines(
    'contract: 1',
    'x-owner: billing team',
    'tools:',
    '    reads: [get_invoice,   list_invoices]    # checked',
    '',
    '',
    'resources:',
    '    invoice:   # ours',
    '        read: get_invoice',
    '        create: {tool: create_invoice, with: {memo: hunter2}}',
    '        volatile: locked',
  );

  it.each<[string, (text: string) => Buffer]>([
    ['plain UTF-8', (text) => Buffer.from(text)],
    ['a byte-order mark and CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ])('adds only what is new to a file with %s', async (_, encoded) => {
    const file = fileWith(encoded(TYPED));
    const { tools, resources } = await loadContract(file);
    const create = { tool: 'create_invoice', with: { memo: '[redacted]' } };
    await saveContract(
      { contract: 1, tools, resources: { invoice: { ...resources?.invoice, create, key: 'id' } } },
      file,
    );
    expect(readFileSync(file)).toEqual(encoded(`${TYPED}        key: id\n`));
  });

  it('leaves a comment on its line when a call grows', async () => {
    const file = fileWith(lines('resources:', '  invoice:  # ours', '    read: get_invoice # by id'));
    await saveContract({ resources: { invoice: { read: { tool: 'get_invoice', shows: ['memo'] } } } }, file);
    expect(readFileSync(file, 'utf8')).toContain('  invoice:  # ours\n    read: # by id\n      tool: get_invoice\n');
  });

  it('keeps the comments and the layout of JSON', async () => {
    const typed = lines(
      '{',
      '    // Ours',
      '    "switches": ["a.b"],',
      '    "contract": 1,',
      '    "server": "old"',
      '}',
    );
    const file = fileWith(typed, 'contract.json');
    await saveContract({ ...(await loadContract(file)), server: 'new' }, file);
    expect(readFileSync(file, 'utf8')).toBe(typed.replace('old', 'new'));
  });

  it('hides a secret, but no name that is spelt as one', async () => {
    const stated = {
      resources: { invoice: { create: { tool: 'create_invoice', with: { memo: 'open sesame $new' } } } },
    };
    const open = await plan({ contract: stated });
    const { contract } = await plan({ contract: stated, secrets: { A: 'memo', B: 'invoice', C: 'open sesame' } });
    expect(JSON.stringify(contract)).toBe(JSON.stringify(open.contract).replace('open sesame', '[redacted]'));
  });
});
