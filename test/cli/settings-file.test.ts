import { lintPlan, loadKnownFailures, loadPlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject, NOTES_SERVER, workspace } from '../support/cli.js';
import { callsIn, faultyTarget } from '../support/faulty.js';
import { fileWith, planText } from '../support/plan-text.js';
import { call, planOf } from '../support/plans.js';

const LINT = ['lint', inProject('examples/notes-plan.yaml')];

describe('the name of the settings file', () => {
  it('may end in .yml', async () => {
    const { uat, write } = workspace();
    write('uat.config.yml', 'exclude: [list_notes]');
    expect((await uat(['plan', ...NOTES_SERVER])).stderr).toMatch(/Left out list_notes/);
  });

  it.each([
    [['uat.config.yaml', 'uat.config.yml']],
    [['uat.config.yaml', 'uat.config.json']],
    [['uat-config.yaml']],
    [['UAT.Config.yaml']],
    [['uat.confg.yml']],
    [['uat.config.yaml.txt']],
    [['uat.config']],
    [['.uatrc']],
    [['mcp-uat.config.yaml']],
  ])('is not guessed from %j, but can be chosen', async (names) => {
    const { uat, write } = workspace();
    for (const name of names) write(name, '{"seed": 1}');
    expect(await uat(LINT)).toMatchObject({ code: 2, stderr: expect.stringContaining(names.at(-1)) });
    expect(await uat([...LINT, '--settings', names[0]])).toMatchObject({ code: 0 });
  });

  it('is not confused with that of a plan, a backup, a variant or a script', async () => {
    const { uat, write } = workspace();
    const others = ['uat.yaml', 'uat.contract.yaml', 'qa.config.yaml'];
    for (const end of ['yaml~', 'yaml.bak', 'staging.yaml', 'ts', 'js']) others.push(`uat.config.${end}`);
    for (const name of others) write(name, '[');
    expect(await uat(LINT)).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('a scalar that is meant as text', () => {
  const SPELLINGS = ['1.10', '007', '0x10', '0o17', '1e3', '+5', '-0', '.inf', 'True', '12345678901234567890123'];
  const NAMED = SPELLINGS.map((spelling, i) => [`V${i}`, spelling]);
  const MAPPING = `{${NAMED.map((pair) => pair.join(': ')).join(', ')}}`;

  it("reaches the server's command and environment as it was typed, also through an alias", async () => {
    const { uat, write, read } = workspace();
    write('spy.cjs', 'require("fs").writeFileSync("seen", JSON.stringify([process.argv.slice(2), process.env]))');
    const command = `[${JSON.stringify(process.execPath)}, spy.cjs, ${SPELLINGS.join(', ')}, ~, null]`;
    write('uat.config.yaml', `x-shared: &shared ${MAPPING}\nenv: {<<: *shared}\ncommand: ${command}\ntimeout: 2e4`);
    await uat(['plan']);
    expect(JSON.parse(read('seen'))).toMatchObject([[...SPELLINGS, '~', 'null'], Object.fromEntries(NAMED)]);
  });

  it('is in variables what it is in --var', async () => {
    const { uat, write, cwd } = workspace();
    const { command, args } = faultyTarget({ log: `${cwd}/calls` });
    const named = [...NAMED, ['N', '5'], ['B', 'true'], ['Q', '"5"'], ['O', '{"price": 9.90}']];
    write('plan.json', planOf([call('echo', { all: named.map(([name]) => `\${${name}}`) })]));
    write('own.yaml', `variables:\n${named.map((pair) => `  ${pair.join(': ')}\n`).join('')}`);
    await uat(['run', 'plan.json', '--settings', 'own.yaml', '--', command, ...args]);
    await uat(['run', 'plan.json', ...named.flatMap((pair) => ['--var', pair.join('=')]), '--', command, ...args]);
    const [fromFile, fromFlags] = callsIn(`${cwd}/calls`).map((sent) => sent.arguments.all);
    expect(fromFile).toEqual(fromFlags);
    expect(fromFile.slice(0, 9)).toEqual(SPELLINGS.slice(0, 9));
    expect(fromFile.slice(-4)).toEqual([5, true, '5', { price: 9.9 }]);
  });

  it('keeps its spelling in known failures', async () => {
    const file = fileWith(SPELLINGS.map((spelling) => `- fingerprint: ${spelling}\n`).join(''));
    expect((await loadKnownFailures(file)).map(({ fingerprint }) => fingerprint)).toEqual(SPELLINGS);
  });

  it("keeps its spelling in a plan's words, while its parameters keep their types", async () => {
    const rest = 'pass_criteria: Call succeeds\nnotes: 1.10\nparameters:';
    const { phases } = await loadPlan(fileWith(planText(`${rest} {price: 1.10}`)));
    expect(phases[0].tests[0]).toMatchObject({ notes: '1.10', parameters: { price: 1.1 } });
    expect(await lintPlan(fileWith(planText(`${rest} {code: 007}`)))).toMatchObject([{ severity: 'error' }]);
  });
});
