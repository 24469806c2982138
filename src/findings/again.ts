import { isAbsolute, relative } from 'node:path';
import type { Json } from '../core/json.js';
import { asArgument, asText } from '../core/json-text.js';
import { code } from '../core/markdown/write.js';
import { REDACTED } from '../core/secrets/redaction.js';
import { shellWord } from '../core/text.js';
import { WITHHELD } from '../mcp/http/address.js';
import type { ServerInfo } from '../mcp/types.js';
import type { Plan } from '../plan/types.js';
import { RUN_ID, testsIn, variablesUsed } from '../plan/wiring.js';
import type { RunMetadata } from '../results/types.js';

/** What a run was given that its results do not say. It holds no secret. */
export interface Rerun {
  planFile?: string;
  variables: Record<string, Json>;
  /** Names only. */
  secrets: string[];
  /** Whether it had a model. */
  claude: boolean;
}

/** An issue may be public, so it shows no value that the plan has no use for, or that is part of a secret. */
export function shownVariables(
  given: Record<string, Json>,
  plan: Plan,
  secrets: Record<string, string> = {},
): Record<string, Json> {
  const isUsed = (name: string) => name !== RUN_ID && testsIn(plan).some((test) => variablesUsed(test).includes(name));
  const isTelling = (text: string) => text.length > 3 && Object.values(secrets).some((secret) => secret.includes(text));
  const used = Object.entries(given).filter(([name]) => isUsed(name));
  return Object.fromEntries(used.map(([name, value]) => [name, isTelling(asText(value)) ? REDACTED : value]));
}

/** The command that runs one finding again, and in Markdown what else it takes. */
export function rerunOf(
  id: string,
  { server, scope, mode }: RunMetadata,
  rerun: Rerun,
): { command: string; conditions: string } {
  // The command line supplies the toolkit itself.
  const way: Way = mode === 'ui' ? { flags: [], command: '', env: [] } : wayTo(server);
  const given = Object.entries(rerun.variables);
  const isHidden = (value: Json) => asText(value).includes(REDACTED);
  const hiddenTexts = given.filter(([, value]) => typeof value === 'string' && isHidden(value));
  const secrets = [...rerun.secrets, ...hiddenTexts.map(([name]) => name)];
  const variables = given
    .filter(([name]) => !secrets.includes(name))
    .map(([name, value]) => `${name}=${isHidden(value) ? WITHHELD : asArgument(value)}`);
  const words = [
    ...['mcp-uat', 'run', nearby(rerun.planFile ?? 'plan.yaml'), '--only', id],
    ...flag('--scope', scope),
    ...(rerun.claude ? ['--claude'] : []),
    ...flag('--var', variables),
    ...flag('--secret', secrets),
    ...way.flags,
  ];
  const command = words.map(shellWord).join(' ') + way.command;
  const names = [...new Set([...secrets, ...way.env])].map(code).join(', ');
  const conditions = [
    rerun.planFile ? '' : ', once `savePlan` has put the plan in a file',
    way.inSettings ? ', on the server of the settings file' : '',
    names && `, given ${names} in your environment`,
    command.includes(WITHHELD) ? `, with your own value for each ${code(WITHHELD)}` : '',
  ];
  return { command, conditions: conditions.join('') };
}

interface Way {
  flags: string[];
  command: string;
  env: string[];
  inSettings?: boolean;
}

/** How the command reaches the server: by its address, or by the file that has what the address leaves out. */
function wayTo(server: ServerInfo | undefined): Way {
  const { address, transport, env = [], headers = [], defined_in, revision, openapi } = server ?? {};
  const chosen = flag('--revision', server?.revision_chosen ? revision : undefined);
  if (defined_in && (address?.includes(WITHHELD) || headers.length > 0)) {
    const { file, server: name } = defined_in;
    const files = file && nearby(file);
    const flags = name === undefined ? flag('--settings', files) : [...flag('--config', files), '--server', name];
    return { flags: [...flags, ...chosen], command: '', env: [], inSettings: name === undefined };
  }
  const flags = [...chosen, ...flag('--env', env), ...headers.flatMap((name) => ['--header', `${name}: ${WITHHELD}`])];
  const document = flag('--openapi', openapi && (/^https?:/.test(openapi) ? openapi : nearby(openapi)));
  if (address && transport !== 'stdio') return { flags: [...flags, ...document, '--url', address], command: '', env };
  return { flags, command: ` -- ${address ?? '<server command>'}`, env };
}

const flag = (name: string, values: string | string[] | undefined) =>
  [values || []].flat().flatMap((value) => [name, value]);

/** A path that also holds in another checkout of the project, where there is one. */
function nearby(file: string): string {
  const path = relative('.', file);
  if (path.startsWith('..') || isAbsolute(path)) return file;
  return path.startsWith('-') ? `./${path}` : path;
}
