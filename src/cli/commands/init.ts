import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { stringify } from 'yaml';
import { saveContract } from '../../contract/save.js';
import { CONTRACT_FILE } from '../../contract/types.js';
import { toYaml } from '../../core/documents/edit.js';
import { writeAtomically } from '../../core/files.js';
import { compact, field } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { usageError } from '../../core/options.js';
import { words } from '../../core/text.js';
import { secretsInVariables, Withheld } from '../../plan/withheld.js';
import { forgetIfSwept } from '../../run/folder/folder.js';
import type { Invocation } from '../invocation.js';
import { findOwnFile } from '../options/own-files.js';
import { contractFileOf, namesIn, permitsWrites } from '../options/permissions.js';
import { planningFrom } from '../planning.js';
import { offerReaders } from '../readers.js';
import { headersFrom, pairs, typed, valuesFrom } from '../settings.js';
import { onStage, type Stage } from '../stage.js';

const [SETTINGS_FILE, WORKFLOW_FILE] = ['uat.config.yaml', '.github/workflows/uat.yml'];
const LATER = `
# Your own tests, which "mcp-uat test" runs beside the generated ones. Start with: mcp-uat call TOOL --save rules.yaml
# plans: [rules.yaml]
# requirements: [requirements.md]
`;

/** Writes each file that is not there yet, and leaves the others as they are. */
export async function run(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  const ownContract = await contractFileOf(invocation);
  const hadContract = ownContract !== undefined && existsSync(ownContract);
  const planOn = await planningFrom(invocation);
  const work = async (stage: Stage) => {
    const { settings, needed } = settingsFrom(invocation, stage.server.secrets);
    const { plan, drafted } = await planOn(stage).finally(() => forgetIfSwept(stage.directory));
    const say = (line: string) => stage.progress.line(line);
    const write = async (file: string, isThere: boolean, save: (file: string) => Promise<void>) => {
      if (!isThere) await save(file);
      say(isThere ? `Kept ${file}, which is already there.` : `Wrote ${file}`);
    };
    const settingsFile = (await findOwnFile('settings', [flags.config])) ?? SETTINGS_FILE;
    await write(settingsFile, existsSync(settingsFile), (file) => writeAtomically(file, toYaml(settings) + LATER));
    if (drafted) await write(ownContract ?? CONTRACT_FILE, hadContract, (file) => saveContract(drafted, file));
    await write(WORKFLOW_FILE, existsSync(WORKFLOW_FILE), (file) => writeAtomically(file, workflow(needed)));
    for (const { code, message } of plan.warnings ?? []) if (code === 'left_by_planner') say(message);
    if (needed.length > 0)
      say(`No secret was saved. Set ${needed.join(', ')} in your environment, and among the repository's secrets.`);
    const manifest = tryParseJson(await readFile('package.json', 'utf8').catch(() => ''));
    if (!['dependencies', 'devDependencies'].some((kind) => field(field(manifest, kind), 'mcp-uat')))
      say('The workflow expects mcp-uat among the devDependencies of a package.json here.');
    say(`\n${offerReaders(invocation, plan, stage.server.info) ?? 'Read the contract, and then run: mcp-uat test'}`);
    return 0;
  };
  return onStage(invocation, work, permitsWrites(flags));
}

/** The flags as settings, and the environment variables that stand for their secrets. */
function settingsFrom({ flags, server }: Invocation, secrets: readonly string[]) {
  const isSecret = (text: string) => secrets.some((secret) => text.includes(secret));
  if ([...server, flags.url ?? ''].some(isSecret))
    throw usageError(
      "The server's command or address holds a secret, which must not be saved.",
      'Pass it with --env or --header.',
    );
  const needed = new Set(flags.secret);
  const hidden = (given: Record<string, string>, nameOf: (key: string) => string) =>
    Object.entries(given).map(([key, value]) => [
      key,
      isSecret(value) && needed.add(nameOf(key)) ? `\${${nameOf(key)}}` : value,
    ]);
  const passed = (flags.env ?? []).filter((given) => !given.includes('='));
  for (const name of passed) needed.add(name);
  const env = pairs(
    flags.env?.map((given) => (passed.includes(given) ? `${given}=\${${given}}` : given)),
    '--env',
    'K=V',
  );
  const headers = headersFrom(flags);
  const withheld = new Withheld({});
  const values = withheld.inValues(valuesFrom(flags), () => false);
  const given = Object.entries(typed(pairs(flags.var, '--var', 'NAME=VALUE')));
  const closed = given
    .filter(([name, value]) => secretsInVariables({ [name]: value }, values).length > 0)
    .map(([name]) => name);
  const open = given.filter(([name]) => !closed.includes(name));
  const named = [...(flags.secret ?? []), ...Object.keys(withheld.variables), ...closed];
  const settings = compact({
    ...{ command: server, url: flags.url, config: flags.config, server: flags.server, revision: flags.revision },
    env: Object.fromEntries(hidden(env, (key) => key)),
    headers: Object.fromEntries(hidden(headers, (key) => words(key).join('_').toUpperCase())),
    ...{
      timeout: flags.timeout,
      allow_writes: flags.allowWrites,
      disposable: flags.disposable,
      contract: flags.contract,
    },
    ...{ include: namesIn(flags.include), exclude: namesIn(flags.exclude), execution_mode: flags.executionMode },
    ...{ values, variables: Object.fromEntries(open), secrets: named },
  });
  const filled = Object.entries(settings).filter(
    ([, value]) => typeof value !== 'object' || Object.keys(value).length > 0,
  );
  return {
    settings: Object.fromEntries(filled),
    needed: [...new Set([...needed, ...named])].filter((name) => /^\w+$/.test(name)),
  };
}

/** It gets no token that can write, so it is safe for pull requests. */
function workflow(secrets: string[]): string {
  const env = Object.fromEntries(secrets.map((name) => [name, `\${{ secrets.${name} }}`]));
  const steps = [
    { uses: 'actions/checkout@v5', with: { 'persist-credentials': false } },
    { uses: 'actions/setup-node@v5', with: { 'node-version': 22 } },
    { run: existsSync('package-lock.json') ? 'npm ci' : 'npm install' },
    { run: 'npm run build --if-present' },
    { run: 'npx --no -- mcp-uat test --out uat-run --no-issues', ...(secrets.length > 0 && { env }) },
    {
      if: "${{ !cancelled() && hashFiles('uat-run/report.md') != '' }}",
      run: 'cat uat-run/report.md >> "$GITHUB_STEP_SUMMARY"',
    },
    { if: '${{ !cancelled() }}', uses: 'actions/upload-artifact@v5', with: { name: 'uat-run', path: 'uat-run' } },
  ];
  const document = {
    name: 'Acceptance tests',
    on: { pull_request: {}, push: { branches: ['main', 'master'] } },
    permissions: { contents: 'read' },
    jobs: { uat: { 'runs-on': 'ubuntu-latest', 'timeout-minutes': 15, steps } },
  };
  return `# It reads ${SETTINGS_FILE}. Add whatever else your server needs before the step that runs mcp-uat.\n${stringify(document, { lineWidth: 0 })}`;
}
