import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import { createMcpHandler, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import fc from 'fast-check';
import { Executor, loadPlan, Planner, Reporter, savePlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { expandTemplate, fitsTemplate } from '../../../src/mcp/uri-template.js';
import { inProject } from '../../support/cli.js';
import { open, runAt } from '../../support/faulty.js';
import { serve } from '../../support/loopback.js';
import { runPlan, startNode, testsOf } from '../../support/planning.js';
import { call, tempFolder } from '../../support/plans.js';

const LIBRARY = inProject('test/support/servers/library.js');
const target = (...traits) => ({ command: process.execPath, args: [LIBRARY, ...traits] });
const coverageOf = async (results) => JSON.parse(await (await new Reporter().report(results)).render('json')).coverage;
const said = (plan) => plan.warnings.map(({ message }) => message).join('\n');

/** Plans on one process of the library, and runs on another. */
async function planAndRun(traits, options = {}, later = traits) {
  const LOG = join(tempFolder(), 'log');
  const plan = await new Planner().plan(await startNode([LIBRARY, ...traits], { LOG }), options);
  const run = await runPlan(plan, await startNode([LIBRARY, ...later], { LOG }));
  return { plan, ...run, log: readFileSync(LOG, 'utf8') };
}

describe('a written test', () => {
  it('reads resources and gets prompts, with criteria and variables', async () => {
    const { tests } = await runAt(
      target(),
      call('resources/list', {}, 'response.resources has length 3', { store: { URI: 'response.resources[0].uri' } }),
      call('resources/read', { uri: '${URI}' }, 'Output equals "Welcome, reader"'),
      call('resources/read', { uri: '${URI}' }, 'response.contents[0].mimeType equals "text/plain"'),
      call('resources/read', { uri: 'lib://config' }, 'Output is valid JSON', { store: { N: 'response.json.loans' } }),
      call('resources/read', { uri: 'lib://logo' }, 'Returns an image'),
      call('resources/read', { uri: 'lib://logo' }, 'Output is empty'),
      call('resources/read', { uri: 'lib://none' }, 'Error code is -32002'),
      call('prompts/get', { name: 'review', arguments: { title: '${N}', tone: 'kind' } }, 'Output equals "Review 3"'),
      call('prompts/get', { name: 'greet' }, 'response.messages has length 1'),
    );
    expect(tests.filter(({ status }) => status !== 'pass')).toEqual([]);
  });

  it('calls a tool that has the name of a request', async () => {
    const test = call('mcp__library__resources/read', {}, 'Output equals "Nine to five"');
    expect((await runAt(target('namesake'), test)).tests[0].status).toBe('pass');
  });

  it('is refused before the run when a read has no URI', async () => {
    await expect(runAt(target(), call('resources/read', { url: 'x' }, 'Call succeeds'))).rejects.toThrow('no "uri"');
  });
});

describe('the planner', () => {
  it('passes a correct server with no tools, and the report counts what it lists', async () => {
    const { plan, alarms, results } = await planAndRun(['odd']);
    expect(alarms).toEqual([]);
    expect((await new Reporter().report(results)).verdict).toBe('PASS');
    expect(await coverageOf(results)).toMatchObject({
      total: 0,
      resources: { tested: 4, total: 5, untested: ['lib://book/{isbn}'] },
      prompts: { tested: 2, total: 2, untested: [] },
    });
    expect(said(plan)).toContain('--value book.isbn=');
    const file = join(tempFolder(), 'plan.yaml');
    await savePlan(plan, file);
    expect((await loadPlan(file)).phases).toEqual(plan.phases);
  });

  it.each([
    ['no-contents', 'malformed'],
    ['no-body', 'malformed'],
    ['bad-blob', 'malformed'],
    ['no-role', 'malformed'],
    ['wrong-uri', 'criteria'],
    ['wrong-type', 'criteria'],
    ['bad-json', 'criteria'],
    ['empty', 'criteria'],
    ['dangling', 'unexpected_error'],
    ['read-crash', 'crash'],
    ['list-crash', 'crash'],
    ['serves-anything', 'accepted_bad_input'],
    ['lax', 'accepted_bad_input'],
  ])('finds the fault %s', async (fault, kind) => {
    const { failures } = await planAndRun([fault]);
    expect(new Set(failures.map((test) => test.failure_kind))).toEqual(new Set([kind]));
  });

  it.each(['charset', 'untyped', 'session', 'picky'])('raises no alarm for %s', async (trait) => {
    expect((await planAndRun([trait])).alarms).toEqual([]);
  });

  it('does not blame the server for a resource that it no longer lists', async () => {
    const { alarms } = await planAndRun([], {}, ['no-readme']);
    expect(alarms).toEqual([expect.stringMatching(/^error .*no longer lists/)]);
  });

  it('takes values for templates and prompts', async () => {
    const { alarms, results } = await planAndRun(['picky'], { values: { isbn: '1 2', 'loan.card': 'C-77' } });
    expect(alarms).toEqual([]);
    expect(await coverageOf(results)).toMatchObject({ resources: { untested: [] }, prompts: { tested: 3 } });
  });

  it("encodes a template's value, but for a variable in it", async () => {
    const options = { values: { isbn: 'a b${ISBN}' }, explore: false };
    const plan = await new Planner().plan(await startNode([LIBRARY, 'picky']), options);
    expect(testsOf(plan).map(({ parameters }) => parameters.uri)).toContain('lib://book/a%20b${ISBN}');
  });

  it('spreads its reads over a long list', async () => {
    const { plan, results } = await planAndRun(['many']);
    expect((await coverageOf(results)).resources).toMatchObject({ tested: 200, total: 3004 });
    expect(testsOf(plan).map(({ parameters }) => parameters.uri)).toContain('lib://page/2999');
  });

  it('leaves alone the web, the environment, paths and what is excluded', async () => {
    const { log, plan } = await planAndRun(['risky'], { exclude: ['lib://log*', 'greet'] });
    expect(log).not.toMatch(/example\.com|lib:\/\/env|explain|lib:\/\/logo|greet/);
    expect(said(plan)).toMatch(/--include[\s\S]*--value explain.file_path/);
  });

  it('asks only for lists without exploring, and a refused guess is no failure', async () => {
    const LOG = join(tempFolder(), 'log');
    const server = await startNode([LIBRARY, 'picky'], { LOG });
    const plan = await new Planner().plan(server, { explore: false });
    await new Executor().run(plan, server, { dryRun: true });
    expect(readFileSync(LOG, 'utf8')).not.toMatch(/resources\/read|prompts\/get/);
    expect((await runPlan(plan, server)).failures).toEqual([]);
  });

  it('checks the promised type and JSON without exploring', async () => {
    for (const fault of ['bad-json', 'wrong-type'])
      expect((await planAndRun([fault], { explore: false })).failures).toHaveLength(1);
    for (const trait of ['charset', 'untyped'])
      expect((await planAndRun([trait], { explore: false })).alarms.join()).not.toContain('lib://');
  });

  it('asks nothing of a server that declares neither', async () => {
    const { log, results } = await planAndRun(['undeclared']);
    expect(log).not.toMatch(/resources|prompts/);
    expect(await coverageOf(results)).not.toHaveProperty('resources');
  });

  it('adds only what is new to an earlier plan', async () => {
    const { plan: update } = await planAndRun(['no-readme']);
    const { plan, alarms } = await planAndRun([], { update });
    const added = testsOf(plan).slice(testsOf(update).length);
    expect([added.map(({ name }) => name), alarms]).toEqual([['Resource lib://readme can be read'], []]);
  });

  it.each(['reject', 'stateless'])('passes a server of the second SDK over HTTP (legacy: %s)', async (legacy) => {
    const handler = createMcpHandler(modernLibrary, { legacy });
    const { url } = await serve(async ({ method, headers }, response, body) => {
      const answer = await handler.fetch(new Request(url, { method, headers, body: body || undefined }));
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    });
    const server = await open({ url });
    const { alarms, results } = await runPlan(await new Planner().plan(server), server);
    expect(alarms).toEqual([]);
    expect(await coverageOf(results)).toMatchObject({ resources: { tested: 2 }, prompts: { tested: 1 } });
  });
});

function modernLibrary() {
  const server = new McpServer({ name: 'modern', version: '2.0.0' });
  const read = ({ href }) => ({ contents: [{ uri: href, text: 'Hi' }] });
  server.registerResource('readme', 'lib://readme', { mimeType: 'text/plain' }, read);
  const books = new ResourceTemplate('lib://book/{title}', { list: undefined, complete: { title: () => ['Emma'] } });
  server.registerResource('book', books, {}, read);
  server.registerPrompt('review', { argsSchema: z.object({ tone: z.enum(['kind', 'harsh']) }) }, ({ tone }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: tone } }],
  }));
  return server;
}

it('expands a template as the SDK does, to a URI that fits it', () => {
  const templates = fc.constantFrom('a://{x}', 'a://b/{x}/c/{y}.md', 'a:///{+x}', 'a://b{/x}{?y}', 'a://b{?x,y}');
  // RFC 6570 lets {+x} keep what is encoded already, and the SDK does not.
  const text = fc.string({ minLength: 1 }).filter((value) => !value.includes('%'));
  fc.assert(
    fc.property(templates, text, text, (template, x, y) => {
      const uri = expandTemplate(template, (name) => ({ x, y })[name]);
      expect(decodeURIComponent(uri)).toBe(decodeURIComponent(new UriTemplate(template).expand({ x, y })));
      expect([fitsTemplate(template, uri), fitsTemplate(template, `b${uri}`)]).toEqual([true, false]);
    }),
  );
  expect(fitsTemplate('a://{x}', 'a://b/c')).toBe(false);
});
