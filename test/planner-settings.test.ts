import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { NOTES_SERVER, workspace } from './support/cli.js';
import { toolsIn } from './support/planning.js';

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
  ['- update_note', /uat\.config\.yaml:1:1/],
])('refuses the settings %j, and points at the place', async (text, message) => {
  const { uat, write } = workspace();
  write('uat.config.yaml', text);
  expect(await uat(['plan', ...NOTES_SERVER])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
