import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { connect, Executor, Planner, Reporter } from 'mcp-uat';
import { MemoryTracker } from 'mcp-uat/testing';
import { describe, expect, it } from 'vitest';
import { inProject, workspace } from '../support/cli.js';
import { digestOf, open } from '../support/faulty.js';
import { everythingIn } from '../support/files.js';
import { serve } from '../support/loopback.js';
import { messagesApi } from '../support/messages-api.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const TALKATIVE = inProject('test/support/servers/talkative.js');
const TELLTALE = /Quokka/i;

interface Given {
  args?: string[];
  env?: Record<string, string>;
}

const talkative = ({ args = [], env }: Given) => ({ command: process.execPath, args: [TALKATIVE, ...args], env });
const asking = planOf([call('get_settings'), call('get_status'), call('get_dump')]);

/** The ways in which people hand a secret to a server. */
const WAYS: ((secret: string) => Given)[] = [
  (secret) => ({ args: [secret] }),
  (secret) => ({ args: ['--pat', secret] }),
  (secret) => ({ args: [`--whatever=${secret}`] }),
  (secret) => ({ args: [`-p${secret}`] }),
  (secret) => ({ args: ['--header', `Authorization: Bearer ${secret}`] }),
  (secret) => ({ args: ['--config', JSON.stringify({ upstream: { apiKey: secret } })] }),
  (secret) => ({ args: ['-e', `DB_PASS=${secret}`] }),
  (secret) => ({ args: [`https://127.0.0.1/mcp?key=${encodeURIComponent(secret)}`] }),
  (secret) => ({ args: [`https://127.0.0.1/s/${encodeURIComponent(secret)}/mcp`] }),
  (secret) => ({ args: [`postgres://me:${encodeURIComponent(secret)}@127.0.0.1/shop`] }),
  (secret) => ({ args: [`Server=127.0.0.1;Password=${secret};Pooling=true`] }),
  (secret) => ({ env: { ANYTHING: secret } }),
  (secret) => ({ env: { UPSTREAM: `Bearer ${secret}` } }),
  (secret) => ({ env: { HEADERS: JSON.stringify({ Authorization: `Token ${secret}` }) } }),
];

describe('what a server is started with', () => {
  it('is in nothing that a run gives, whatever the secret and however it is passed', async () => {
    const end = fc.string({ unit: fc.constantFrom(...`aZ7&<>"'/\\+%#@é`), maxLength: 6 });
    const secret = fc.tuple(end, end).map(([before, after]) => `x${before}Quokka77${after}`);
    const property = fc.asyncProperty(fc.constantFrom(...WAYS), secret, async (way, secret) => {
      const server = await connect(talkative(way(secret)));
      const directory = tempFolder();
      const results = await new Executor().run(asking, server, { directory }).finally(() => server.close());
      expect(digestOf(results).statuses).toEqual(['pass', 'fail', 'fail']);
      expect(JSON.stringify(results) + everythingIn(directory)).not.toMatch(TELLTALE);
    });
    await fc.assert(property, { numRuns: 20, examples: WAYS.map((way) => [way, 'x&Quokka77']) });
  });

  const all = WAYS.map((way, i) => way(`Quokka${i}0&x`));
  const flags = all.flatMap(({ env = {} }) => Object.entries(env).flatMap((pair) => ['--env', pair.join('=')]));
  const short = ['--env', 'DB_PASS=quokkahorse', '--env', 'PIN=Okp', '--env', 'TENANT=Quokka555'];
  const line = [...flags, ...short, '--', process.execPath, TALKATIVE, ...all.flatMap(({ args = [] }) => args)];

  it('is in no file and on no stream of any command', async () => {
    const { uat, cwd } = workspace();
    const tested = await uat(['test', '--out', 'out', ...line]);
    const others = [
      await uat(['plan', ...line]),
      await uat(['report', 'out', '--format', 'junit']),
      await uat(['cleanup', 'out', ...line]),
    ];
    expect([tested, ...others].map(({ code }) => code)).toEqual([1, 0, 1, 0]);
    expect(everythingIn(join(cwd, 'out/issues'))).toContain("--header 'Authorization: …' --config '…'");
    expect(JSON.stringify([tested, others]) + everythingIn(cwd)).not.toMatch(/Quokka|Okp/i);
  });

  it('is not in the error of a server that will not start', async () => {
    const { code, stderr } = await workspace().uat(['test', '--env', 'START=no', ...line, '--team', 'okapi']);
    expect(code).toBe(3);
    expect(stderr).toContain('"--team","[redacted]"');
    expect(stderr).not.toMatch(TELLTALE);
  });

  it('is in no request to a model', async () => {
    const api = await messagesApi();
    const server = await open(talkative({ args: all.flatMap(({ args = [] }) => args) }));
    await new Executor({ model: api.model() }).run(asking, server);
    expect(JSON.stringify(api.requests)).toContain('Started with [redacted]');
    expect(JSON.stringify(api.requests)).not.toMatch(TELLTALE);
  });

  it("stays in a fleet's configuration, which its issues point at", async () => {
    const { uat, write, cwd } = workspace();
    const mcpServers = {
      up: talkative(WAYS[4]('Quokka11')),
      down: talkative({ args: ['Quokka22'], env: { START: 'no' } }),
    };
    write('servers.json', { mcpServers });
    const { stdout, stderr } = await uat(['test', '--config', 'servers.json', '--out', 'out']);
    const written = everythingIn(join(cwd, 'out'));
    expect(written).toMatch(/^mcp-uat run .* --config servers\.json --server up$/m);
    expect(written).toContain('Bad settings');
    expect(written + stdout + stderr).not.toMatch(TELLTALE);
  });

  it('stays in the settings file, with which the command of an issue runs as it is', async () => {
    const { uat, write, read } = workspace();
    write('uat.config.yaml', { command: [process.execPath, TALKATIVE, '--pat', 'Quokka11'] });
    write('plan.json', asking);
    await uat(['run', 'plan.json']);
    const [, command] = /^mcp-uat (.*)/m.exec(read('.uat/issues/0002-get-status.md'));
    expect(command).toMatch(/^run plan\.json --only [\da-f-]+$/);
    expect(await uat(command.split(' '))).toMatchObject({ code: 1, stdout: expect.stringContaining('cannot log in') });
  });
});

describe("a server's address", () => {
  /** With no programs to be found, each command fails to start, and is named in the error. */
  async function addressOf(line: string) {
    const [command, ...args] = line.split(' ');
    const { message } = await connect({ command, args, env: { PATH: tempFolder() } }).catch((thrown) => thrown);
    return /^Cannot start (.*)\. The server/.exec(message)[1];
  }

  it.each([
    'node server.js',
    'npx -y @acme/notes2go-mcp@1.2.0 ./src --transport stdio --port=3000',
    'python3 -u -m notes_server --log-level debug',
    'uvx --from notes-mcp notes',
    'docker run -i --rm -e NOTES_TOKEN -e TZ=UTC ghcr.io/acme/notes:v2 serve',
    `notes-server ${TALKATIVE} http://127.0.0.1:3000/api/mcp`,
  ])('shows all of %s', async (line) => {
    expect(await addressOf(line)).toBe(line);
  });

  it.each([
    ['node server.js okapi 4821', "node server.js '…' '…'"],
    ['node server.js --password src', "node server.js --password '…'"],
    ['node server.js go okapi', "node server.js '…' '…'"],
    ['npx --unknown okapi notes', "npx --unknown '…' '…'"],
    ['docker run -e TEAM=okapi notes', "docker run -e 'TEAM=…' notes"],
    ['notes redis://:a@b/c@127.0.0.1:6379/0', "notes 'redis://…@127.0.0.1:6379/…'"],
    ['notes https://a1b2c3d4e5f6.example.com/okapi/sse#x', "notes 'https://….example.com/…/sse#…'"],
  ])('shows of %s only what is known to be harmless', async (line, shown) => {
    expect(await addressOf(line)).toBe(shown);
  });

  it.each([
    ["if (process.argv[2] === 'lost-title') lose();", 'lost-title'],
    ["if (process.argv[2] === 'lost-body') lose();", "'…'"],
    ["const ADMIN_PASSWORD = 'lost-title';", "'…'"],
    ["if (process.argv[2] !== 'lost-title') throw new Error('Wrong passphrase');", "'…'"],
  ])('shows an argument with no name only if the script has it as a mode: %s', async (code, shown) => {
    const script = join(tempFolder(), 'server.js');
    writeFileSync(script, code);
    expect(await addressOf(`node ${script} lost-title`)).toBe(`node ${script} ${shown}`);
    expect(await addressOf(`node ${script} lost-title --token lost-title`)).toBe(`node ${script} '…' --token '…'`);
  });

  it("leaves out a token in a URL's path, also when the server repeats it", async () => {
    const { url } = await serve((request, response) => void response.writeHead(401).end(`Not ${request.url}`));
    await expect(connect({ url: `${url}/mcp/Quokka77/sse?k=Quokka88` })).rejects.toThrow(
      `Cannot connect to ${url}/mcp/…/sse?…. Our credentials were refused (HTTP 401): Not /mcp/[redacted]/sse?k=[redacted]`,
    );
  });
});

describe('an ordinary setting', () => {
  const planFor = async (given: Given) => {
    const server = await open(talkative(given));
    const plan = await new Planner().plan(server, { exclude: ['get_settings', 'get_status', 'get_dump'] });
    return { plan, ...digestOf(await new Executor().run(plan, server)) };
  };

  it('changes neither the plan nor the results', async () => {
    const env = { DEBUG: '1', NODE_ENV: 'test', LOG_LEVEL: 'info', MAX_TOKENS: '1', AUTH: 'none', UNIT: 'line' };
    const [plain, given] = [await planFor({}), await planFor({ env, args: ['--only', 'greeting', 'test-server'] })];
    expect(given.plan.phases).toEqual(plain.plan.phases);
    expect(given.statuses).toEqual(plain.statuses);
    expect(JSON.stringify([given.plan.tool_inventory, given.tests])).not.toContain('[redacted]');
    expect(JSON.stringify(given.tests)).toContain('The test of 1 info line is done');
  });

  it('is hidden when it is a password, but renames no server, tool or test', async () => {
    const server = await open(talkative({ env: { DB_PASS: 'test' } }));
    const plan = planOf([call('get_greeting', {}, 'Output mentions "test"', { name: 'A test of greetings' })]);
    const { results, tests } = digestOf(await new Executor().run(plan, server));
    expect(results.metadata.server.name).toBe('test-server');
    expect(tests).toMatchObject([
      { name: 'A test of greetings', status: 'pass', response: 'The [redacted] of 1 info line is done' },
    ]);
  });
});

describe('a failure that was recorded while its token still showed', () => {
  const refused = planOf([call('get_account', { api_key: 'wrong', pin: 1 })]);
  const runWith = async (given: Given, tracker?: MemoryTracker) =>
    new Executor({ tracker }).run(refused, await open(talkative(given)));
  const [shown, hidden] = [{ env: { REASON_TYPE: 'v77' } }, { env: { REASON_TYPE: 'v77', API_KEY: 'v77' } }];

  it('keeps its issue', async () => {
    const tracker = new MemoryTracker();
    const [before, after] = [await runWith(shown, tracker), await runWith(hidden, tracker)];
    expect([before, after].map((results) => digestOf(results).tests[0].error_details)).toEqual([
      expect.stringContaining('Invalid login v77'),
      expect.stringContaining('Invalid login [redacted]'),
    ]);
    expect(after.issues_filed).toMatchObject([{ issue: before.issues_filed[0].issue, action: 'unchanged' }]);
  });

  it('is still a known failure', async () => {
    const knownFailures = [{ fingerprint: digestOf(await runWith(shown)).tests[0].fingerprint }];
    expect((await new Reporter().report(await runWith(hidden), { knownFailures })).exitCode).toBe(0);
  });
});
