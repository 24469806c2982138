import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { apiOf, connected, documentOf, inPath, json, recording, saved } from '../support/api.js';
import { sendJson } from '../support/loopback.js';
import { tempFolder } from '../support/plans.js';

const text = { type: 'string' };
const list = { type: 'array', items: text };
const NOTE = documentOf({
  '/notes/{id}': { parameters: [inPath('id')], get: { operationId: 'get' }, delete: { operationId: 'drop' } },
});

describe('a document', () => {
  it('gives a tool for each operation, with the annotations of its method', async () => {
    const note = {
      allOf: [{ $ref: '#/components/schemas/Base' }, { required: ['id', 'title'], properties: { title: text } }],
    };
    const Base = { properties: { id: { ...text, readOnly: true }, parent: { $ref: '#/components/schemas/Base' } } };
    const paths = {
      '/notes': { post: { operationId: 'add note', requestBody: json(note) } },
      '/notes/{noteId}': { get: {}, delete: {} },
    };
    const { server } = await apiOf(documentOf(paths, { components: { schemas: { Base } } }));
    const tools = await server.listTools();
    expect(server.info).toMatchObject({ name: 'Shop', transport: 'openapi' });
    expect(tools).toMatchObject([
      { name: 'add_note', inputSchema: { required: ['title'], $defs: { Base: { properties: { parent: {} } } } } },
      { name: 'get_notes_by_noteId', annotations: { readOnlyHint: true }, inputSchema: { required: ['noteId'] } },
      { name: 'delete_notes_by_noteId', annotations: { readOnlyHint: false, destructiveHint: true } },
    ]);
    expect(JSON.stringify(tools[0]?.inputSchema)).not.toContain('"id"');
  });

  it('may be Swagger 2.0 in YAML, whose base path is added to a bare host', async () => {
    const { url, seen } = await recording();
    const document = `swagger: 2.0
info: { title: Old, version: 1 }
host: elsewhere.invalid
basePath: /api
parameters:
  size: { name: size, in: formData, type: string, enum: [s, m], required: true }
paths:
  /hats:
    post:
      parameters:
        - $ref: '#/parameters/size'
        - { name: tags, in: query, type: array, items: { type: string }, collectionFormat: pipes }
      responses:
        200: { description: Done }`;
    const server = await connected({ openapi: saved(document, join(tempFolder(), 'old.yaml')), url });
    await server.callTool('post_hats', { size: 'm', tags: ['a', 'b'] });
    expect(await server.listTools()).toMatchObject([{ inputSchema: { properties: { size: { enum: ['s', 'm'] } } } }]);
    expect(seen).toMatchObject([{ line: 'POST /api/hats?tags=a|b', body: 'size=m' }]);
  });

  it('may refer to files in its folder, and to nothing else', async () => {
    const [{ url, seen }, folder] = [await recording(), join(tempFolder(), 'api')];
    mkdirSync(folder);
    const referring = ($ref: string) => ({
      url,
      openapi: saved(documentOf({ '/a': { post: { requestBody: json({ $ref }) } } }), join(folder, 'openapi.json')),
    });
    saved("Hat: { properties: { size: { $ref: '#/Size' } } }\nSize: { enum: [s] }", join(folder, 'hats.yaml'));
    saved({}, join(folder, '..', 'outside.json'));
    const server = await connected(referring('hats.yaml#/Hat'));
    expect(await server.listTools()).toMatchObject([{ inputSchema: { $defs: { Size: { enum: ['s'] } } } }]);
    for (const $ref of ['../outside.json', `${url}/hat.json`])
      await expect(connect(referring($ref))).rejects.toThrow(`refers to ${$ref}, which is not fetched`);
    expect(seen).toEqual([]);
  });

  it('is fetched with the credentials only from the site of the API', async () => {
    const site = () => recording((_, response) => sendJson(response, 200, NOTE));
    const [home, other] = [await site(), await site()];
    for (const { url } of [home, other])
      await connected({ openapi: `${url}/openapi.json`, url: home.url, headers: { 'X-Key': 'k3y-k3y' } });
    expect([home, other].map(({ seen }) => seen[0]?.headers['x-key'])).toEqual(['k3y-k3y', undefined]);
  });

  it.each([
    ['<!DOCTYPE html>', 'is a web page'],
    ['{"name": "package"}', 'is neither OpenAPI 3 nor Swagger 2.0'],
    ['{"openapi": "3.1.0",\n "paths": {]}', 'openapi.json:2:'],
    [documentOf({}), 'has no operations'],
    [documentOf({ '/a': { get: { parameters: [{ $ref: '#/gone' }] } } }), 'leads nowhere: "#/gone"'],
  ])('is refused with its cause: %j', async (document, cause) => {
    await expect(apiOf(document)).rejects.toMatchObject({
      code: 'INVALID_CONFIG',
      message: expect.stringContaining(cause),
    });
  });
});

describe('a request', () => {
  it('has each parameter in its place and style', async () => {
    const parameters = [
      inPath('id'),
      { name: 'tag', in: 'query', schema: list },
      { name: 'only', in: 'query', explode: false, schema: list },
      { name: 'where', in: 'query', style: 'deepObject', explode: true, schema: { type: 'object' } },
      { name: 'X-Trace', in: 'header', schema: list },
      { name: 'mode', in: 'cookie', schema: text },
    ];
    const requestBody = json({ required: ['id'], properties: { id: text, count: { type: 'integer' } } });
    const { server, seen } = await apiOf(
      documentOf({ '/notes/{id}': { put: { operationId: 'put', parameters, requestBody } } }),
    );
    const big = { $bigint: '9007199254740993' };
    await server.callTool('put', {
      id: 'a/b?',
      tag: ['x&', 'y'],
      only: ['p', 'q'],
      where: { n: 1 },
      'X-Trace': ['1 2', '3'],
      mode: 'dark',
      count: big,
    });
    expect(seen).toMatchObject([
      {
        line: 'PUT /v1/notes/a%2Fb%3F?tag=x%26&tag=y&only=p,q&where[n]=1',
        headers: { 'x-trace': '1 2,3', cookie: 'mode=dark', 'content-type': 'application/json' },
        body: '{"id":"a/b?","count":9007199254740993}',
      },
    ]);
  });

  it('sends a file in a multipart body', async () => {
    const schema = { properties: { name: text, file: { ...text, format: 'binary' } } };
    const { server, seen } = await apiOf(
      documentOf({ '/files': { post: { requestBody: { content: { 'multipart/form-data': { schema } } } } } }),
    );
    await server.callTool('post_files', { name: 'a', file: 'hello' });
    const form = await new Response(seen[0]?.body, {
      headers: { 'content-type': `${seen[0]?.headers['content-type']}` },
    }).formData();
    expect([form.get('name'), await (form.get('file') as File).text()]).toEqual(['a', 'hello']);
  });

  it('carries the credentials of the URL, which are secret', async () => {
    const { url, seen } = await recording();
    const securitySchemes = { key: { type: 'apiKey', in: 'query', name: 'mode' } };
    const server = await connected({
      openapi: saved({ ...NOTE, components: { securitySchemes } }),
      url: `${url.replace('//', '//ann:hunter2@')}/v1?mode=blue`,
    });
    await server.callTool('get', { id: '1' });
    expect(seen).toMatchObject([
      { line: 'GET /v1/notes/1?mode=blue', headers: { authorization: `Basic ${btoa('ann:hunter2')}` } },
    ]);
    expect(server.secrets).toEqual(expect.arrayContaining(['hunter2', 'blue']));
    expect(JSON.stringify(server.info)).not.toMatch(/hunter2|blue/);
  });

  it.each([{}, { id: '' }, { id: '..' }, { id: '.' }, { id: [] }])(
    'is not sent where %j would name something else',
    async (args) => {
      const { server, seen } = await apiOf(NOTE);
      expect(await server.callTool('drop', args)).toMatchObject({ kind: 'blocked' });
      expect(seen).toEqual([]);
    },
  );

  it('follows a redirect or a link only under the base, and never moves a write', async () => {
    const other = await recording();
    const moves: Record<string, string> = { old: '/v1/notes/new', away: `${other.url}/v1/notes/1`, up: '/v1x/notes/1' };
    const { server, seen } = await apiOf(NOTE, ({ url = '' }, response) => {
      const location = moves[url.replace(/.*\//, '')];
      sendJson(response, location ? 307 : 200, {}, location ? { location } : {});
    });
    const outcomes = [
      ...(await Promise.all(Object.keys(moves).map((id) => server.callTool('get', { id })))),
      await server.callTool('drop', { id: 'old' }),
      await server.callTool('get', { id: '1', next_link: other.url }),
    ];
    expect(outcomes.map(({ kind }) => kind)).toEqual(['result', 'blocked', 'blocked', 'blocked', 'blocked']);
    expect(seen.map(({ line }) => line).filter((line) => !/old|away|up/.test(line))).toEqual(['GET /v1/notes/new']);
    expect(other.seen).toEqual([]);
  });

  it('waits out a 429', async () => {
    const { server, seen } = await apiOf(NOTE, (_, response) =>
      sendJson(response, seen.length < 3 ? 429 : 200, {}, { 'retry-after': '0.05' }),
    );
    const started = performance.now();
    expect(await server.callTool('drop', { id: '1' })).toMatchObject({ kind: 'result', http: { status: 200 } });
    expect(performance.now() - started).toBeGreaterThan(90);
  });
});
