import { isAbsolute, relative } from 'node:path';
import type { Json } from '../core/json.js';
import { asArgument, asText } from '../core/json-text.js';
import { code, fenced } from '../core/markdown.js';
import { REDACTED } from '../core/redaction.js';
import { shellWord } from '../core/text.js';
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

/** Markdown with the command that runs one test again. */
export function howToRerun(id: string, { server, scope, mode }: RunMetadata, rerun: Rerun): string {
  // The command line supplies the toolkit itself.
  const { address, transport, env = [], headers = [] } = (mode === 'ui' ? undefined : server) ?? {};
  const flag = (name: string, values: string[]) => values.flatMap((value) => [name, value]);
  const variables = Object.entries(rerun.variables).map(([name, value]) => `${name}=${asArgument(value)}`);
  const words = [
    ...['mcp-uat', 'run', nearby(rerun.planFile ?? 'plan.yaml'), '--only', id],
    ...flag('--scope', scope ? [scope] : []),
    ...(rerun.claude ? ['--claude'] : []),
    ...flag('--var', variables),
    ...flag('--secret', rerun.secrets),
    ...flag('--env', env),
    ...headers.flatMap((name) => ['--header', `${name}: …`]),
    ...flag('--url', address && transport !== 'stdio' ? [address] : []),
  ];
  const command = transport === 'stdio' ? ` -- ${address}` : address || mode === 'ui' ? '' : ' -- <server command>';
  const first = rerun.planFile ? '' : ', once `savePlan` has put the plan in a file';
  const names = [...rerun.secrets, ...env].map(code).join(', ');
  return `This runs just that test, with its set-up and cleanup${first}${names && `, given ${names} in your environment`}:\n\n${fenced(words.map(shellWord).join(' ') + command, 'sh')}`;
}

/** A path that also holds in another checkout of the project, where there is one. */
function nearby(file: string): string {
  const path = relative('.', file);
  if (path.startsWith('..') || isAbsolute(path)) return file;
  return path.startsWith('-') ? `./${path}` : path;
}
