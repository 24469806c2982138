import { realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expect, it, vi } from 'vitest';
import { inProject } from '../support/cli.js';
import { faultyTarget, open } from '../support/faulty.js';
import { tempFolder } from '../support/plans.js';

const reference = (name: string, ...args: string[]) => ({
  command: process.execPath,
  args: [inProject(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
const textOf = (outcome) => outcome.result.content.map(({ text }) => text).join('\n');
const ask = async (server, method, answers?) =>
  JSON.parse(textOf(await server.callTool('ask', { method }, { answers })));

it('answers from the script of the call, and declines once that call is over', async () => {
  const server = await open(faultyTarget(), { offers: ['sampling', 'elicitation'] });
  expect(await ask(server, 'sampling/createMessage', { sampling: 'Hi' })).toMatchObject({ content: { text: 'Hi' } });
  expect(await ask(server, 'elicitation/create', { elicitation: { a: 1 } })).toEqual({
    action: 'accept',
    content: { a: 1 },
  });
  expect(await ask(server, 'elicitation/create', { elicitation: 'cancel' })).toEqual({ action: 'cancel' });
  expect(server.notices()).toEqual([]);
  expect(await ask(server, 'sampling/createMessage')).toEqual({ refused: expect.stringContaining('declined') });
  expect(await ask(server, 'elicitation/create')).toEqual({ action: 'decline' });
  expect(await ask(server, 'roots/list')).toEqual({ roots: [] });
  expect(server.notices().map(({ code }) => code)).toEqual([
    'declined_sampling',
    'declined_elicitation',
    'declined_roots',
  ]);
});

it('restarts a server only for an offer that is new', async () => {
  const server = await open(faultyTarget(), { offers: ['roots'] });
  await server.callTool('create_item', { name: 'a' });
  await server.offer(['roots']);
  expect(textOf(await server.callTool('list_items'))).toContain('"a"');
  await server.offer(['sampling']);
  expect(textOf(await server.callTool('list_items'))).not.toContain('"a"');
});

it('gives the filesystem server new roots before the call, and keeps them', async () => {
  const [first, second] = [realpathSync(tempFolder()), realpathSync(tempFolder())];
  const server = await open(reference('filesystem', first), { offers: ['roots'] });
  const allowed = async (answers?) => textOf(await server.callTool('list_allowed_directories', {}, { answers }));
  expect(await allowed({ roots: [second] })).toContain(second);
  expect(await allowed()).toContain(second);
  expect(await allowed({ roots: [pathToFileURL(first).href] })).not.toContain(second);
});

it('samples for an SDK server, and runs its tool that requires a task', async () => {
  const server = await open(reference('everything'), { offers: ['sampling'] });
  const outcome = await server.callTool(
    'trigger-sampling-request',
    { prompt: 'Hi' },
    { answers: { sampling: 'Ahoy' } },
  );
  expect(textOf(outcome)).toContain('Ahoy');
  const tool = (await server.listTools()).find(({ execution }) => execution?.taskSupport === 'required');
  expect(textOf(await server.callTool(tool.name, { topic: 'otters' }))).toContain('otters');
});

it('hears that the tools changed, until they are listed again', async () => {
  const server = await open(faultyTarget());
  const text =
    '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n{"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}';
  expect(server.toolsChanged).toBe(false);
  await server.callTool('raw', { text });
  expect(server.toolsChanged).toBe(true);
  await server.listTools();
  expect(server.toolsChanged).toBe(false);
});

it('hears of changed tools through a supplied client, but scripts no answers for it', async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const theirs = new McpServer({ name: 'theirs', version: '1' });
  const tool = theirs.registerTool('a', {}, () => ({ content: [] }));
  const client = new Client({ name: 'theirs', version: '1' });
  await Promise.all([theirs.connect(far), client.connect(near)]);
  const server = await open(client);
  tool.remove();
  await vi.waitFor(() => expect(server.toolsChanged).toBe(true));
  await expect(server.offer(['roots'])).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  await expect(open(client, { offers: ['roots'] })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
});

it('sends a scripted number or object as text', async () => {
  const server = await open(faultyTarget(), { offers: ['sampling', 'roots'] });
  expect((await ask(server, 'sampling/createMessage', { sampling: 5 })).content.text).toBe('5');
  expect((await ask(server, 'sampling/createMessage', { sampling: { a: 1 } })).content.text).toBe('{"a":1}');
  expect(await ask(server, 'roots/list', { roots: [5] })).toMatchObject({ roots: [{ name: '5' }] });
});
