import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Executor, Planner } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject, workspace } from '../support/cli.js';
import { digestOf, open, runOnFaulty, startFaulty } from '../support/faulty.js';
import { everythingIn } from '../support/files.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const TALKATIVE = inProject('test/support/servers/talkative.js');
const SERVER = ['--', process.execPath, TALKATIVE];
const KEY = 'Quokka12345678';
const TELLTALE = /Quokka|73915/i;
const OTHER_TOOLS = ['get_settings', 'get_status', 'get_dump'];
const FLAGS = ['--value', `api_key=${KEY}`, '--value', 'get_account.pin=73915', '--exclude', OTHER_TOOLS.join()];

describe('a secret given as an argument', () => {
  it('is a reference in the plan, which test runs with no more flags', async () => {
    const { uat, read, cwd } = workspace();
    const { code, stdout, stderr } = await uat(['test', '--out', 'out', ...FLAGS, ...SERVER]);
    expect(code).toBe(0);
    expect(read('out/plan.yaml')).toMatch(/api_key: \$\{API_KEY\}\n +pin: \$\{PIN\}/);
    expect(read('out/results.json')).toContain('Hello, [redacted] [redacted]');
    expect(everythingIn(cwd) + stdout + stderr).not.toMatch(TELLTALE);
  });

  it('is supplied to a saved plan as plan says', async () => {
    const { uat, cwd } = workspace();
    const { stderr } = await uat(['plan', '-o', 'plan.yaml', ...FLAGS, ...SERVER]);
    expect(stderr).toMatch(/set API_KEY in the environment and add --secret API_KEY\n.*add --var PIN=…/);
    const refused = await uat(['run', 'plan.yaml', ...SERVER]);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('add --secret API_KEY')]);
    const run = await uat(['run', 'plan.yaml', '--secret', 'API_KEY', '--var', 'PIN=73915', ...SERVER], {
      API_KEY: KEY,
    });
    expect(run.code).toBe(0);
    expect(everythingIn(cwd) + run.stdout + run.stderr).not.toMatch(TELLTALE);
  });
});

it('gives a test a reference for a secret that the schema asks for, and still sends it', async () => {
  const server = await open({ command: process.execPath, args: [TALKATIVE], env: { TENANT: KEY } });
  const plan = await new Planner().plan(server, { exclude: [...OTHER_TOOLS, 'get_account'] });
  const { results, tests } = digestOf(await new Executor().run(plan, server));
  expect(tests).toContainEqual(expect.objectContaining({ tool: 'get_tenant', status: 'pass', response: 'Open' }));
  expect(JSON.stringify([plan, results])).not.toMatch(TELLTALE);
});

describe('a variable', () => {
  it('is in the journal only if the plan uses it, and it is no secret', async () => {
    const directory = tempFolder();
    const plan = planOf([call('echo', { a: '${API_TOKEN}', password: '${GIVEN}', b: '${DB}', key: '${KEY}' })]);
    const variables = {
      API_TOKEN: 'quokka',
      GIVEN: 'quokkahorse',
      DB: 'postgres://me:Quokka77@127.0.0.1/shop',
      KEY: 'colour',
      UNUSED: 'Quokka88',
    };
    const { calls } = await runOnFaulty(plan, { directory, variables });
    expect(calls[0].arguments).toEqual({ a: 'quokka', password: 'quokkahorse', b: variables.DB, key: 'colour' });
    expect(everythingIn(directory)).toContain('"KEY":"colour"');
    expect(everythingIn(directory)).not.toMatch(TELLTALE);
  });

  it('that is secret is asked for again by a resumed run, and by a cleanup only if that needs it', async () => {
    const plan = planOf([call('echo'), call('echo', { v: '${TOKEN}' })], { name: 'Cleanup', tests: [call('echo')] });
    const { server, calls } = await startFaulty();
    const killed = async () => {
      const directory = tempFolder();
      await new Executor().run(plan, server, { directory, variables: { TOKEN: 'old' } });
      const journal = join(directory, 'journal.jsonl');
      writeFileSync(journal, readFileSync(journal, 'utf8').replace(/(?<="test:end".*\n)[\s\S]*/, ''));
      return directory;
    };
    const again = { directory: await killed(), resume: true };
    await expect(new Executor().run(plan, server, again)).rejects.toThrow('needs the secret TOKEN');
    await new Executor().run(plan, server, { ...again, secrets: { TOKEN: KEY } });
    expect(calls().map((sent) => sent.arguments)).toContainEqual({ v: KEY });
    const { left_behind } = await new Executor().cleanUp(plan, server, { directory: await killed() });
    expect(left_behind).toEqual([]);
  });

  it('that is secret is named, and not shown, in the command of an issue', async () => {
    const plan = planOf([call('refuse', { message: '${TOKEN} ${PIN} ${ID}' })]);
    const { tests } = await runOnFaulty(plan, { variables: { TOKEN: KEY, PIN: 73915, ID: 7 } });
    expect(tests[0].issue_draft.body).toContain("--var 'PIN=…' --var ID=7 --secret TOKEN");
  });
});

describe('a token that nobody named', () => {
  const body = 'Quokka77'.repeat(5);
  const dashes = '-'.repeat(5);
  const pem = (edge: string) => `${dashes}${edge} RSA PRIVATE KEY${dashes}`;
  const tokens = [
    ...[
      'gh' + 'p_',
      'github' + '_pat_',
      'gl' + 'pat-',
      'xo' + 'xb-',
      'sk' + '-ant-api03-',
      'sk' + '_live_',
      'AI' + 'za',
    ].map((prefix) => prefix + body),
    `AK${'IA'}${body.toUpperCase().slice(0, 16)}`,
    [Buffer.from('{"alg":"none"}').toString('base64url'), body, body].join('.'),
    [pem('BEGIN'), body, body, pem('END')].join('\n'),
    `Bearer ${body}`,
    `amqp://me:${body}@127.0.0.1`,
  ];

  it('is hidden by its shape, whole, escaped or cut short, and criteria still see it', async () => {
    const { server } = await startFaulty();
    const texts = tokens.flatMap((token) => [
      token,
      JSON.stringify(`a\n${token}`),
      `${'x '.repeat(80)}${token} and more`,
    ]);
    const criteria = ['Output matches /quokka77/i', 'response equals "other"'];
    const plan = planOf(texts.map((text) => call('say', { text }, criteria)));
    const { tests } = digestOf(await new Executor().run(plan, server));
    expect(tests.map(({ criteria_results }) => criteria_results[0].met)).toEqual(texts.map(() => true));
    expect(JSON.stringify(tests).match(/.{0,40}Quokka77(?!\/i).{0,20}/gi)).toBeNull();
  });

  it('is hidden in an excerpt that starts inside it', async () => {
    const text = `${'x '.repeat(80)}${tokens[0]}. Done`;
    const { tests } = await runOnFaulty(planOf([call('say', { text }, 'response does not contain "Done"')]));
    expect(tests[0].criteria_results[0].actual).toContain('…[redacted]. Done');
  });

  it('is not seen in ids, digests and prose', async () => {
    const text = [
      'risk-assessment-for-the-second-quarter',
      'sk-learn-is-short-for-scikit-learn',
      '550e8400-e29b-41d4-a716-446655440000',
      'da39a3ee5e6b4b0d3255bfef95601890afd80709',
      'Bearer authentication-is-required',
      'http://127.0.0.1:3000/@me',
      Buffer.from('{"offset":20,"limit":10}').toString('base64'),
    ].join(' ');
    expect((await runOnFaulty(planOf([call('say', { text })]))).tests[0].response).toBe(text);
  });
});
