import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { inProject, NOTES_SERVER, workspace } from '../support/cli.js';
import { serveFaulty } from '../support/faulty-http.js';
import { toolsIn } from '../support/planning.js';
import { call, planOf } from '../support/plans.js';

const SETTINGS = `execution_mode: quick
allow_writes: true
seed: 4
exclude: [update_note]
values:
  body: From the file
`;

it('plans by uat.config.yaml', async () => {
  const { uat, write } = workspace();
  write('uat.config.yaml', SETTINGS);
  const { stdout } = await uat(['plan', ...NOTES_SERVER]);
  expect(parse(stdout).metadata).toMatchObject({ execution_mode: 'quick', seed: 4 });
  expect(toolsIn(parse(stdout))).toEqual(['create_note', 'delete_note', 'get_note', 'list_notes']);
  expect(stdout).toContain('From the file');
});

it('lets flags win over --settings, and adds up the exclusions', async () => {
  const { uat, write } = workspace();
  write('other.yaml', SETTINGS);
  const flags = ['--settings', 'other.yaml', '--seed', '9', '--value', 'body=From the flag', '--exclude', 'list_notes'];
  const { stdout } = await uat(['plan', ...flags, ...NOTES_SERVER]);
  expect(parse(stdout).metadata).toMatchObject({ execution_mode: 'quick', seed: 9 });
  expect(toolsIn(parse(stdout))).toEqual(['create_note', 'delete_note', 'get_note']);
  expect(stdout).toContain('From the flag');
  expect(stdout).not.toContain('From the file');
});

it.each([
  ['exclud: [update_note]', /uat\.config\.yaml:1:1.*exclude/s],
  ['seed: many', /uat\.config\.yaml:1:7.*seed/s],
  ['values:\n  body:', /uat\.config\.yaml:2:.*body has no value/s],
  ['output: plan.yaml', /uat\.config\.yaml:1:1.*Put it under "plan:" or "report:"/s],
  ['command: node server.js', /uat\.config\.yaml:1:10.*Write a list/s],
  ['command: [node]\nurl: http://127.0.0.1:1/', /uat\.config\.yaml:2:.*each name a server/s],
  ['env: { A: "${NOT_SET}" }\ncommand: [node]', /NOT_SET/],
  ['- update_note', /uat\.config\.yaml:1:1/],
])('refuses the settings %j, and points at the place', async (text, message) => {
  const { uat, write } = workspace();
  write('uat.config.yaml', text);
  expect(await uat(['plan'])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

const NOTES_PLAN = inProject('examples/notes-plan.yaml');
const EVERYTHING = {
  command: NOTES_SERVER.slice(1),
  out: 'there',
  issues: false,
  format: 'json',
  report: { output: 'summary.md' },
};

it('takes the server and any option from the file, and a command its own section', async () => {
  const { uat, write, list, read } = workspace();
  write('uat.config.yaml', EVERYTHING);
  const { code, stdout } = await uat(['run', NOTES_PLAN]);
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, 'FAIL']);
  expect(list('there')).toEqual(['journal.jsonl', 'report.html', 'report.md', 'results.json']);
  await uat(['report', 'there']);
  expect((await uat(['report', 'there', '--format', 'junit'])).stdout).toContain('<testsuites');
  expect(read('summary.md')).toMatch(/^#.*FAIL/s);
});

it('turns off with a flag what the file turns on', async () => {
  const { uat, write } = workspace();
  write('uat.config.yaml', `${SETTINGS}model: some-model\nbudget: 1`);
  const { stdout } = await uat(['plan', '--no-allow-writes', '--no-claude', ...NOTES_SERVER]);
  expect(toolsIn(parse(stdout))).toEqual(['list_notes']);
});

it('reads no file with --no-settings', async () => {
  const { uat, write } = workspace();
  write('uat.config.yaml', 'nonsense: [');
  expect(await uat(['lint', NOTES_PLAN])).toMatchObject({ code: 2 });
  expect(await uat(['lint', NOTES_PLAN, '--no-settings'])).toMatchObject({ code: 0 });
});

it("sends the file's headers to the file's server, and to no other", async () => {
  const tokens = { own: new Set(), other: new Set() };
  const [own, other] = await Promise.all(
    Object.values(tokens).map((seen) =>
      serveFaulty({ intercept: (request) => void seen.add(request.headers.authorization) }),
    ),
  );
  const { uat, write } = workspace();
  write('plan.json', planOf([call('echo')]));
  write('uat.config.yaml', { url: own.url, headers: { Authorization: 'Bearer ${TOKEN}' } });
  expect(await uat(['run', 'plan.json'], { TOKEN: 'dummy-token' })).toMatchObject({ code: 0 });
  expect(await uat(['run', 'plan.json', '--url', other.url], { TOKEN: 'dummy-token' })).toMatchObject({ code: 0 });
  expect(tokens).toEqual({ own: new Set(['Bearer dummy-token']), other: new Set([undefined]) });
});

describe('the schemas for editors', () => {
  const checker = (file) =>
    new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(readFileSync(file, 'utf8')));

  it('accept the settings that the command line does, and no typo', () => {
    const check = checker(inProject('dist/schemas/config.schema.json'));
    expect([EVERYTHING, parse(SETTINGS), { exclud: [] }, { seed: 'many' }].map((file) => check(file))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  it('are named by a generated plan, and accept it', async () => {
    const { uat, read, cwd } = workspace();
    await uat(['plan', '-o', 'plan.yaml', '--allow-writes', ...NOTES_SERVER]);
    const check = checker(join(cwd, decodeURI(/^# yaml-language-server: \$schema=(.*)/.exec(read('plan.yaml'))[1])));
    const plan = parse(read('plan.yaml'));
    expect([plan, parse(readFileSync(NOTES_PLAN, 'utf8')), { ...plan, phases: 1 }].map((one) => check(one))).toEqual([
      true,
      true,
      false,
    ]);
  });
});
