import { expect, it } from 'vitest';
import { VERSION } from '../../src/core/version.js';
import { workspace } from '../support/cli.js';
import { planText } from '../support/plan-text.js';

it('prints help and its version on stdout', async () => {
  const { uat } = workspace();
  const help = await uat(['--help']);
  expect(help).toMatchObject({ code: 0, stderr: '' });
  expect(help.stdout).toMatchSnapshot();
  expect(await uat(['--version'])).toEqual({ code: 0, stdout: `${VERSION}\n`, stderr: '' });
});

it.each(['test', 'plan', 'run', 'cleanup', 'lint', 'report'])('has help with an example for %s', async (command) => {
  const { code, stdout } = await workspace().uat([command, '--help']);
  expect(code).toBe(0);
  expect(stdout).toContain(`Example:\n  mcp-uat ${command} `);
});

it.each([
  [[], 'Usage: mcp-uat'],
  [['rn'], 'Did you mean run?'],
  [['test'], 'No server was given'],
  [['test', 'node', 'server.js'], "Put the server's command last, after --"],
  [['test', 'node', 'server.js', '--stdio'], "The server's command goes last, after --"],
  [['test', '--', 'node server.js'], 'Leave the quotes out'],
  [['test', '--', 'TOKEN=hunter2', 'node'], 'Put --env TOKEN=… before --'],
  [['test', '--url', 'http://127.0.0.1/', '--', 'node'], 'More than one server'],
  [['test', '--url', '127.0.0.1:3000'], 'not an http or https address'],
  [['test', '--header', 'A: hunter2', '--', 'node'], '--header is for a server at a URL'],
  [['test', '--env', 'hunter2', '--', 'node'], 'not in the form K=V'],
  [['test', '--execution-mode', 'fast', '--', 'node'], 'quick, standard, full'],
  [['test', '--timeout', '5s', '--', 'node'], 'Use a whole number'],
  [['test', '--out', '', '--', 'node'], 'It is empty'],
  [['test', '--var', 'a b=1', '--', 'node'], 'Use letters, digits and _'],
  [['test', '--secret', 'TOKEN', '--', 'node'], 'TOKEN: that environment variable is not set'],
  [['test', '--secret', 'TOKEN=hunter2', '--', 'node'], 'takes a name, not a value'],
  [['test', '--tracker', 'local', '--no-issues', '--', 'node'], 'contradict'],
  [['run', 'none.yaml', '--', 'node'], 'none.yaml: there is no such file'],
  [['report', '.'], 'There is no results.json'],
])('exits 2 for %j, with the reason on stderr and no file written', async (args, reason) => {
  const { uat, list } = workspace();
  const { code, stdout, stderr } = await uat(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/hunter2|^\s+at /m);
  expect(list()).toEqual([]);
});

it('lints to stdout, and exits 2 for errors but not for warnings', async () => {
  const { uat, write } = workspace();
  write('plan.yaml', planText('parameters: {id: ${ID}, key: ${KEY}}\npass_criteria: It reads well'));
  const bare = await uat(['lint', 'plan.yaml']);
  expect(bare).toMatchObject({ code: 2, stderr: '' });
  expect(bare.stdout).toMatchSnapshot();
  const supplied = await uat(['lint', 'plan.yaml', '--var', 'ID=1', '--secret', 'KEY']);
  expect(supplied).toMatchObject({ code: 0, stdout: expect.stringContaining('plan.yaml: 0 errors, 1 warning\n') });
});
