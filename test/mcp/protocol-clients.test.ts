import { Client as SecondClient, StreamableHTTPClientTransport as SecondTransport } from '@modelcontextprotocol/client';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as FirstTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { open } from '../support/faulty.js';
import { sendJson, serve } from '../support/loopback.js';

const [FIRST, SECOND] = ['@modelcontextprotocol/sdk 1', '@modelcontextprotocol/client 2'];
const [CLASSIC, MODERN] = ['2025-11-25', '2026-07-28'];
const ME = { name: 'test', version: '1' };
const CACHE = { ttlMs: 0, cacheScope: 'private' };
const TOOL = { name: 't', inputSchema: { type: 'object' } };
const TEXT = { type: 'text', text: 'x' };
const ASK = {
  'tools/list': (client) => client.listTools(undefined, { cacheMode: 'bypass' }),
  'tools/call': (client) => client.callTool({ name: 't' }),
  'resources/list': (client) => client.listResources(undefined, { cacheMode: 'bypass' }),
  'resources/read': (client) => client.readResource({ uri: 'a:b' }, { cacheMode: 'bypass' }),
  'prompts/list': (client) => client.listPrompts(undefined, { cacheMode: 'bypass' }),
  'prompts/get': (client) => client.getPrompt({ name: 't' }),
};

/** Gives one reply to us and to each official client of the revision. It says who refuses it, and who we say does. */
async function jury(revision: string) {
  let reply: object;
  const capabilities = { tools: {}, resources: {}, prompts: {} };
  const { url } = await serve((request, response, body) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse(body);
    const send = (rest: object) => sendJson(response, 200, { jsonrpc: '2.0', id, ...rest });
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'server/discover' && revision === MODERN)
      return send({ result: { resultType: 'complete', supportedVersions: [MODERN], capabilities, ...CACHE } });
    if (method !== 'initialize') return send(reply);
    if (revision === MODERN) return send({ error: { code: -32022, message: 'No', data: { supported: [MODERN] } } });
    return send({ result: { protocolVersion: revision, capabilities, serverInfo: ME } });
  });
  const ours = await open({ url });
  const second = new SecondClient(ME, {
    versionNegotiation: { mode: revision === MODERN ? { pin: MODERN } : 'legacy' },
  });
  const clients = new Map<string, FirstClient | SecondClient>(
    revision === MODERN ? [] : [[FIRST, new FirstClient(ME)]],
  );
  await clients.get(FIRST)?.connect(new FirstTransport(new URL(url)));
  await second.connect(new SecondTransport(new URL(url)));
  clients.set(SECOND, second);
  for (const client of clients.values()) onTestFinished(() => client.close());

  return async (method: string, result: object, envelope = {}) => {
    reply = { result, ...envelope };
    const refusing: string[] = [];
    for (const [name, client] of clients) await ASK[method](client).catch(() => refusing.push(name));
    // A cursor keeps the list to one page.
    const outcome = await ours.request(method, { name: 't', uri: 'a:b', cursor: 'c' });
    return { refusing, named: outcome.kind === 'malformed' ? refusing : (outcome.rejection?.clients ?? []), outcome };
  };
}

/** The value with one part of it left out or replaced. */
function* mutants(value: unknown): Generator<unknown> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, part] of Object.entries(value))
    for (const other of [undefined, typeof part === 'boolean' ? 'true' : null, ...mutants(part)])
      if (other !== undefined || !Array.isArray(value)) yield Object.assign(structuredClone(value), { [key]: other });
}

const SOUND = {
  'tools/list': {
    tools: [
      {
        ...{ name: 't', title: 'T', description: 'd', annotations: { readOnlyHint: true }, _meta: {} },
        inputSchema: { type: 'object', properties: { a: {} }, required: ['a'] },
        execution: { taskSupport: 'forbidden' },
        icons: [{ src: 'a:b' }],
      },
    ],
  },
  'tools/call': {
    content: [
      { ...TEXT, annotations: { priority: 1 } },
      { type: 'image', data: 'AA==', mimeType: 'image/png' },
      { type: 'resource', resource: { uri: 'a:b', text: 'x' } },
      { type: 'resource_link', uri: 'a:b', name: 'n' },
    ],
    structuredContent: {},
    isError: false,
  },
  'resources/list': { resources: [{ uri: 'a:b', name: 'n', size: 1 }] },
  'resources/read': { contents: [{ uri: 'a:b', mimeType: 'text/plain', blob: 'AA==' }] },
  'prompts/list': { prompts: [{ name: 'p', arguments: [{ name: 'a', required: true }] }] },
  'prompts/get': { description: 'd', messages: [{ role: 'user', content: TEXT }] },
};

describe('the same replies, to us and to the official clients', () => {
  it.each([CLASSIC, MODERN])('are refused by the clients that we name, in revision %s', async (revision) => {
    const ask = await jury(revision);
    const differences = [];
    for (const [method, own] of Object.entries(SOUND)) {
      const sound = revision === MODERN ? { ...own, resultType: 'complete', ...CACHE } : own;
      expect(await ask(method, sound)).toMatchObject({ refusing: [], named: [] });
      for (const result of mutants(sound)) {
        const { refusing, named } = await ask(method, result as object);
        if (refusing.join() !== named.join()) differences.push(JSON.stringify({ method, result, refusing, named }));
      }
    }
    expect(differences).toEqual([]);
  });

  it('names the part that is refused', async () => {
    const ask = await jury(CLASSIC);
    const listing = (tool: object) => ({ tools: [{ ...TOOL, ...tool }] });
    const block = (each: object) => ({ content: [each] });
    const cases: [string, object, string, object?][] = [
      ['tools/list', { tools: [], nextCursor: null }, 'nextCursor: expected string'],
      ['tools/list', listing({ outputSchema: null }), 'tools[0].outputSchema'],
      ['tools/list', listing({ inputSchema: undefined }), 'tools[0].inputSchema'],
      ['tools/list', listing({ annotations: { readOnlyHint: 'true' } }), 'annotations.readOnlyHint'],
      ['tools/list', listing({ outputSchema: { type: 'object', properties: { a: { $ref: '#/gone' } } } }), '#/gone'],
      ['tools/call', { content: [], structuredContent: [] }, 'structuredContent'],
      ['tools/call', block({ type: 'image', data: 'data:image/png;base64,AA==', mimeType: 'a/b' }), 'content[0].data'],
      ['tools/call', block({ type: 'json', json: {} }), 'content[0].type'],
      ['tools/call', block({ type: 'resource', resource: { text: 'x' } }), 'content[0].resource.uri'],
      ['tools/call', block({ type: 'resource_link', uri: 'a:b' }), 'content[0].name'],
      ['tools/call', block(TEXT), 'the extra key "took"', { took: 1 }],
    ];
    for (const [method, result, part, envelope] of cases) {
      const { refusing, outcome } = await ask(method, result, envelope);
      expect(outcome.rejection).toEqual({ clients: refusing, message: expect.stringContaining(part) });
    }

    await ask('tools/list', listing({ outputSchema: { type: 'object', required: ['sum'] } }));
    const failure = await ask('tools/call', { ...block(TEXT), isError: true, structuredContent: { error: 'x' } });
    expect(failure).toMatchObject({ refusing: [FIRST], named: [FIRST] });
  });

  it('goes by the revision', async () => {
    const ask = await jury(MODERN);
    const said = async (method: string, result: object) => (await ask(method, result)).outcome.rejection?.message;
    expect(await said('tools/call', { resultType: 'complete', content: [], structuredContent: [] })).toBeUndefined();
    expect(await said('tools/call', { content: [] })).toMatch(
      /client 2 refuses the reply: missing required resultType/,
    );
    expect(await said('tools/list', { resultType: 'complete', tools: [], cacheScope: 'private' })).toMatch(
      /reply: ttlMs: /,
    );
  });
});
