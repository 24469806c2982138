import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { Executor } from 'mcp-uat';
import {
  callsTool,
  connectInMemory,
  givesVerdicts,
  isUnavailable,
  MemoryTracker,
  makesPlannedCall,
  says,
  scriptedModel,
} from 'mcp-uat/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { call, planOf } from '../support/plans.js';

const asking = (text: string) => ({
  tier: 'economy' as const,
  system: '',
  tools: [],
  messages: [{ role: 'user' as const, content: [{ type: 'text', text }] }],
  maxTokens: 100,
});

async function echoServer() {
  const heard: string[] = [];
  const theirs = new McpServer({ name: 'echo', version: '1' });
  theirs.registerTool('say.back', { inputSchema: { text: z.string() } }, ({ text }) => {
    heard.push(text);
    return { content: [{ type: 'text', text }] };
  });
  const server = await connectInMemory(theirs);
  onTestFinished(() => server.close());
  return { theirs, server, heard };
}

async function run(options, criterion = 'Call succeeds', text = 'hello') {
  const { server, heard } = await echoServer();
  const results = await new Executor(options).run(planOf([call('say.back', { text }, criterion)]), server);
  return { test: results.phases[0].tests[0], heard };
}

describe('a scripted model', () => {
  it('plays replies and functions in order, and records each request', async () => {
    const model = scriptedModel([
      callsTool('find', { id: 1 }),
      async ({ messages }) => says(`You said ${messages[0].content[0].text}`),
      { ...says('Half a'), stop_reason: 'max_tokens' },
    ]);
    expect(await model.send(asking('a'))).toMatchObject({
      content: [{ type: 'tool_use', id: expect.any(String), name: 'find', input: { id: 1 } }],
      stop_reason: 'tool_use',
    });
    expect(await model.send(asking('b'))).toMatchObject({ ...says('You said b'), stop_reason: 'end_turn' });
    expect(model.remaining).toBe(1);
    expect(await model.send(asking('c'))).toMatchObject({ stop_reason: 'max_tokens' });
    expect(model.requests).toEqual(['a', 'b', 'c'].map(asking));
  });

  it('names the request that came after the end of its script', async () => {
    const model = scriptedModel([says('Only this.')]);
    await model.send(asking('first'));
    await expect(model.send(asking('one too many'))).rejects.toMatchObject({
      code: 'MODEL_UNAVAILABLE',
      message: expect.stringMatching(/script has run out: request 2 .*one too many/),
    });
  });

  it('plays "otherwise" after the end of its script', async () => {
    const model = scriptedModel([says('First.')], { otherwise: says('Again.') });
    for (const text of ['First.', 'Again.', 'Again.']) expect(await model.send(asking('?'))).toMatchObject(says(text));
  });

  it('makes a planned call faithfully, with no turn of its script', async () => {
    const model = scriptedModel([says('Not played.')]);
    const text = 'two\nlines ``` "quoted"';
    expect(await run({ model }, 'Call succeeds', text)).toMatchObject({ test: { status: 'pass' }, heard: [text] });
    expect([model.requests.length, model.remaining]).toEqual([2, 1]);
  });

  it('can get a planned call wrong, and then right', async () => {
    const model = scriptedModel([makesPlannedCall({ text: 'altered' }), makesPlannedCall()], {
      plannedCalls: 'scripted',
    });
    expect(await run({ model })).toMatchObject({ test: { status: 'pass', usage: { requests: 3 } }, heard: ['hello'] });
  });

  it.each([
    ['met', 'hello', 'pass'],
    ['unmet', 'hello', 'fail'],
    ['met', 'words that were never said', 'error'],
    ['undecided', undefined, 'error'],
  ])('gives the verdict %s, quoting %j, for a status of %s', async (verdict, quote, status) => {
    const model = scriptedModel([], { otherwise: givesVerdicts({ verdict, reason: 'So it reads.', quote }) });
    expect((await run({ model }, 'The greeting sounds friendly')).test.status).toBe(status);
  });

  it('can be unavailable', async () => {
    const model = scriptedModel([isUnavailable('Overloaded')], { plannedCalls: 'scripted' });
    expect(await run({ model })).toMatchObject({
      test: { status: 'error', error_details: expect.stringContaining('Overloaded') },
      heard: [],
    });
  });

  it('plays nothing once the signal is aborted', async () => {
    const model = scriptedModel([says('Not played.')]);
    const sent = model.send(asking('?'), { signal: AbortSignal.abort() });
    await expect(sent).rejects.toMatchObject({ code: 'INTERRUPTED' });
    expect(model.remaining).toBe(1);
  });

  it('refuses a script that is not a list of turns', async () => {
    expect(() => scriptedModel(says('No list.'))).toThrow('script');
    await expect(scriptedModel(['bare text']).send(asking('?'))).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });
});

it('keeps one issue in memory for a failure that comes twice', async () => {
  const tracker = new MemoryTracker();
  for (const _ of ['first', 'second']) {
    const { test } = await run({ tracker }, 'Output contains "goodbye"');
    expect(test).toMatchObject({ status: 'fail', issue: { provider: 'memory', id: '1' } });
  }
  expect(tracker.issues).toMatchObject([{ tool: 'say.back', state: 'open', body: expect.stringContaining('goodbye') }]);
});

describe('an in-memory server', () => {
  it('is disconnected by close()', async () => {
    const { theirs, server } = await echoServer();
    expect(theirs.isConnected()).toBe(true);
    await server.close();
    expect(theirs.isConnected()).toBe(false);
  });

  it('must be a server', async () => {
    await expect(connectInMemory({ command: 'node' })).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });
});
