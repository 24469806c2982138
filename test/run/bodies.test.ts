import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Executor, loadResults } from 'mcp-uat';
import { expect, it } from 'vitest';
import { startFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const LARGE = `${'x'.repeat(1_000_000)} the end`;
const say = (criterion) => call('say', { text: '${LARGE}' }, criterion);
const plan = planOf([
  ...Array.from({ length: 6 }, () => say('Output contains "the end"')),
  say('Output contains "another end"'),
  call('say', { text: 'small' }),
]);

it('moves large bodies to files once the results hold many, and still judges the whole', async () => {
  const { server } = await startFaulty();
  const directory = tempFolder();
  const results = await new Executor().run(plan, server, { directory, variables: { LARGE } });
  const { tests } = results.phases[0];
  expect(tests.map(({ status }) => status).join(' ')).toBe('pass pass pass pass pass pass fail pass');
  expect(tests.map(({ body_file }) => body_file !== undefined).lastIndexOf(true)).toBe(6);
  expect(tests[0].response).toBe(LARGE);
  expect(tests[6].response.length).toBeLessThan(2100);
  expect(JSON.parse(readFileSync(join(directory, tests[6].body_file), 'utf8'))).toMatchObject({
    parameters: { text: LARGE },
    response: LARGE,
  });
  expect((await loadResults(join(directory, 'journal.jsonl'))).phases[0].tests[6].body_file).toBe(tests[6].body_file);

  writeFileSync(join(directory, 'bodies/notes.txt'), 'mine');
  await new Executor().run(planOf([call('echo')]), server, { directory });
  expect([tests[6].body_file, 'bodies/notes.txt'].map((file) => existsSync(join(directory, file)))).toEqual([
    false,
    true,
  ]);
});

it('keeps secrets out of those files', async () => {
  const { server } = await startFaulty();
  const directory = tempFolder();
  const options = { directory, variables: { LARGE: `${LARGE} hunter2-dummy` }, secrets: { KEY: 'hunter2-dummy' } };
  const { phases } = await new Executor().run(plan, server, options);
  const body = readFileSync(join(directory, phases[0].tests[6].body_file), 'utf8');
  expect([body.includes('the end'), body.includes('hunter2-dummy')]).toEqual([true, false]);
});
