import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Executor, Planner, Reporter, type RunResults } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { apiOf, documentOf, inPath, json, library, recording } from '../support/api.js';
import { workspace } from '../support/cli.js';
import { type Handler, sendJson } from '../support/loopback.js';
import { call, planOf } from '../support/plans.js';

const testsOf = ({ phases }: RunResults) => phases.flatMap(({ tests }) => tests);
const text = { type: 'string' };

describe('a reply', () => {
  const responses = {
    200: json({
      type: 'object',
      required: ['id', 'pin'],
      properties: { id: { type: 'integer' }, pin: { writeOnly: true } },
    }),
    '4XX': json({ required: ['message'] }),
  };
  const parameters = [inPath('status', 'integer'), { name: 'body', in: 'query', schema: text }];
  const document = documentOf({ '/echo/{status}': { get: { operationId: 'echo', parameters, responses } } });
  const echo: Handler = ({ url = '' }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://echo');
    const body = JSON.parse(searchParams.get('body') ?? '{"id":1,"message":"Said"}');
    sendJson(response, Number(pathname.slice(-3)), body, { 'x-total': '12', location: '/v1/echo/404' });
  };

  it('is judged by its status, its headers and the schema of that status', async () => {
    const cases: [status: number, criterion: string, outcome: string, body?: string][] = [
      [200, 'HTTP status is 200 or 201', 'pass'],
      [200, 'Status code is "2xx"', 'pass'],
      [200, 'HTTP status is 201', 'criteria'],
      [200, 'HTTP status is not 200', 'criteria'],
      [200, 'Header "X-Total" equals 12', 'pass'],
      [200, 'Header "X-Total" equals "12"', 'pass'],
      [200, 'Header "X-Total" does not equal 12', 'criteria'],
      [200, 'Header "X-Total" is greater than 12', 'criteria'],
      [200, 'Header "Content-Type" contains "json"', 'pass'],
      [200, 'Header "ETag" exists', 'criteria'],
      [200, 'Call succeeds', 'output_schema', '{"id":"1"}'],
      [404, 'Call succeeds', 'unexpected_error'],
      [404, 'Returns a not found error', 'pass'],
      [404, 'HTTP status is 404', 'output_schema', '{}'],
      [500, 'Returns error response', 'internal_error'],
      [503, 'HTTP status is 503', 'pass'],
      [401, 'Call succeeds', 'error'],
      [401, 'Returns error response', 'error'],
      [401, 'HTTP status is 401', 'pass'],
      [403, 'Call succeeds', 'error'],
      [403, 'HTTP status is 200', 'error'],
      [403, 'Returns error response', 'pass'],
    ];
    const { server } = await apiOf(document, echo);
    const plan = planOf(
      cases.map(([status, criterion, , body]) => call('echo', { status, ...(body && { body }) }, criterion)),
    );
    const tests = testsOf(await new Executor().run(plan, server, { replay: false }));
    expect(tests.map((test, i) => [cases[i]?.[0], cases[i]?.[1], test.failure_kind ?? test.status])).toEqual(
      cases.map((each) => each.slice(0, 3)),
    );
  });

  it('gives its headers to later tests', async () => {
    const { server } = await apiOf(document, echo);
    const store = { KEY: 'Location id', TOTAL: 'Header "X-Total" as number' };
    const plan = planOf([
      call('echo', { status: 200 }, 'Call succeeds', { store }),
      call('echo', { status: '${KEY}' }, 'HTTP status is 404'),
    ]);
    expect(testsOf(await new Executor().run(plan, server))).toMatchObject([
      { variables_stored: { KEY: 404, TOTAL: 12 } },
      { status: 'pass' },
    ]);
  });
});

describe('a generated plan', () => {
  async function tested(bug?: Parameters<typeof library>[0], allowWrites = true) {
    const { document, handle, state } = library(bug);
    const before = structuredClone(state);
    const { server, seen } = await apiOf(document, handle);
    const plan = await new Planner().plan(server, { allowWrites });
    const results = await new Executor().run(plan, server, { replay: false });
    expect(state).toEqual(before);
    return { plan, results, seen };
  }

  it('follows the paths, passes a correct API and leaves it as it was', async () => {
    const { plan, results } = await tested();
    expect(plan.metadata.mode).toBe('api');
    expect(testsOf(results).filter(({ status }) => status !== 'pass')).toEqual([]);
    expect(plan.untested?.map(({ tool }) => tool)).toEqual(['delete_shelves_by_shelf_stickers_by_id']);
  });

  it.each([
    ['link-repeats', 'get_shelves_by_shelf_books pages wrongly by next_link'],
    ['put-lost', 'put_books_by_id'],
  ] as const)('finds %s', async (bug, title) => {
    expect((await tested(bug)).results.findings).toMatchObject([{ title: expect.stringContaining(title) }]);
  });

  it('only reads, unless it may write', async () => {
    const { seen } = await tested(undefined, false);
    expect(new Set(seen.map(({ line }) => line.split(' ')[0]))).toEqual(new Set(['GET']));
  });

  it('tells apart records that each parent counts from 1, and neither renames a parent nor changes settings', async () => {
    const projects = new Map([['old', [{ id: 70, number: 1, title: 'Theirs' }]]]);
    const before = structuredClone(projects);
    const taking = (name: string, required: string[] = []) => ({
      requestBody: json({ required, properties: { [name]: text } }),
    });
    const paths = {
      '/settings': { patch: taking('motto') },
      '/issues': { get: {} },
      '/projects': { post: taking('name', ['name']) },
      '/projects/{project}': { get: {}, patch: taking('name'), delete: {} },
      '/projects/{project}/issues': { post: taking('title', ['title']) },
      '/projects/{project}/issues/{index}': { parameters: [inPath('index', 'integer')], get: {}, delete: {} },
    };
    const { server, seen } = await apiOf(documentOf(paths), ({ method, url = '' }, response, body) => {
      const { name, title } = JSON.parse(body || '{}');
      const [, , kind, project = name, part, index] = url.split('/');
      const send = (found: unknown) => sendJson(response, found ? 200 : 404, found ?? {});
      if (kind === 'issues') return send([...projects.values()].flat());
      if (method === 'POST' && !part) projects.set(project, []);
      const issues = projects.get(project);
      if (method === 'DELETE' && !part) projects.delete(project);
      if (!issues || !part) return send(issues && { name: project });
      if (method === 'POST') issues.push({ id: seen.length + 70, number: (issues.at(-1)?.number ?? 0) + 1, title });
      const issue = index ? issues.find(({ number }) => `${number}` === index) : issues.at(-1);
      if (method === 'DELETE' && issue) issues.splice(issues.indexOf(issue), 1);
      return send(issue);
    });
    const plan = await new Planner().plan(server, { allowWrites: true, executionMode: 'quick' });
    const results = await new Executor().run(plan, server);
    expect(testsOf(results).filter(({ status }) => status !== 'pass')).toEqual([]);
    expect(plan.untested?.map(({ tool }) => tool)).toEqual(['patch_settings']);
    expect(seen.filter(({ line, body }) => line.startsWith('PATCH') && body !== '{}')).toEqual([]);
    expect(projects).toEqual(before);
  });

  it('takes the keys that links name, where the paths say nothing', async () => {
    const tickets = new Map<string, object>();
    const links = Object.fromEntries(
      ['look', 'shred'].map((operationId) => [operationId, { operationId, parameters: { t: '$response.body#/stub' } }]),
    );
    const paths = {
      '/desk': {
        post: {
          requestBody: json({ required: ['title'], properties: { title: text } }),
          responses: { 201: { links } },
        },
      },
      '/t/{t}': { get: { operationId: 'look' }, delete: { operationId: 'shred' } },
    };
    const { server, seen } = await apiOf(documentOf(paths), ({ method, url = '' }, response, body) => {
      const stub = method === 'POST' ? `s${seen.length}` : url.replace(/.*\//, '');
      if (method === 'POST') tickets.set(stub, { id: seen.length, stub, ...JSON.parse(body) });
      sendJson(response, tickets.has(stub) ? 200 : 404, tickets.get(stub) ?? {});
      if (method === 'DELETE') tickets.delete(stub);
    });
    const plan = await new Planner().plan(server, { allowWrites: true, executionMode: 'quick' });
    expect(plan.untested).toEqual([]);
    expect(JSON.stringify(plan.phases)).toContain('response.stub');
    expect(tickets.size).toBe(0);
  });
});

describe('a finding', () => {
  it.each(['application/json', 'multipart/form-data'])(
    'has curl commands that send the same %s, and no secret',
    async (type) => {
      const schema = { properties: { title: text, password: text, file: { ...text, format: 'binary' } } };
      const paths = {
        '/notes/{id}': { post: { operationId: 'save', requestBody: { content: { [type]: { schema } } } } },
      };
      const headers = { Authorization: 'Bearer t0ken-t0ken' };
      const { server, seen } = await apiOf(documentOf(paths), (_, response) => sendJson(response, 500, {}), {
        headers,
      });
      const args = { id: '[a] $b', title: '@it\'s $(echo no) `x`\n"y"', file: '<a";b', password: '${PASSWORD}' };
      const results = await new Executor().run(planOf([call('save', args)]), server, {
        secrets: { PASSWORD: 'pa55-word' },
      });
      const [{ title, steps }] = results.findings as [NonNullable<RunResults['findings']>[number]];
      const env = { PATH: process.env.PATH, UAT_AUTHORIZATION: headers.Authorization, UAT_PASSWORD: 'pa55-word' };
      await promisify(execFile)('sh', ['-c', `${steps[0]?.curl}`], { env });

      const [ours, curls] = await Promise.all(
        [seen[0], seen.at(-1)].map(async (request) => {
          const reply = new Response(request?.body, {
            headers: { 'content-type': `${request?.headers['content-type']}` },
          });
          const parts = type.endsWith('json') ? [['', await reply.text()]] : [...(await reply.formData())];
          const values = await Promise.all(parts.map(([, value]) => new Response(value).text()));
          return [request?.line, request?.headers.authorization, values.map((value) => value.replaceAll('\r', ''))];
        }),
      );
      expect(seen.at(-1)?.headers['user-agent']).toContain('curl');
      expect(curls).toEqual(ours);
      expect(title).toBe('save breaks: HTTP 500 Internal Server Error: {}');
      const report = await new Reporter().report(results);
      for (const page of [await report.render('markdown'), await report.render('html')]) {
        expect(page).toContain('$UAT_AUTHORIZATION');
        expect(page).not.toMatch(/t0ken|pa55/);
      }
    },
  );
});

it('plans and runs from the command line, and says what is missing', async () => {
  const { uat, write, read, list } = workspace();
  const { url } = await recording((_, response) => sendJson(response, 200, { up: 'yes' }));
  write(
    'api.json',
    documentOf({ '/health': { get: { responses: { 200: json({ properties: { up: { type: 'boolean' } } }) } } } }),
  );
  const flags = ['--openapi', 'api.json', '--url', url];
  expect(await uat(['plan', '-o', 'plan.yaml', ...flags])).toMatchObject({ code: 0 });
  const { code, stdout } = await uat(['run', 'plan.yaml', ...flags]);
  expect(code).toBe(1);
  expect(stdout).toContain('get_health breaks the schema of its reply');
  expect(stdout).toContain(flags.join(' '));
  expect(read(`.uat/issues/${list('.uat/issues').find((file) => file.endsWith('.md'))}`)).toContain(
    `curl -gi ${url}/health`,
  );
  expect((await uat(['run', 'plan.yaml', '--url', url])).stderr).toContain('Add --openapi');
});
