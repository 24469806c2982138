import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { PlanOptions } from '../agents/planner.js';
import { readText } from '../core/files.js';
import { compact, type Json } from '../core/json.js';
import { stringifyJson, tryParseJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { invalidOption, usageError } from '../core/options.js';
import { VARIABLE_NAME } from '../core/template.js';
import type { HttpTarget } from '../mcp/http/http.js';
import type { StdioTarget } from '../mcp/stdio/process.js';
import { definitions } from '../mcp/target.js';
import type { Plan } from '../plan/types.js';
import { Withheld } from '../plan/withheld.js';
import type { Invocation } from './invocation.js';
import { withAccess } from './options/access.js';
import { modelFrom } from './options/model.js';
import type { Flags } from './options/options.js';
import { guardingFrom, namesIn } from './options/permissions.js';

const BROWSER_VARIABLES = [
  'UAT_BROWSER_PATH',
  'PLAYWRIGHT_BROWSERS_PATH',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'TMPDIR',
];

/** The server that the flags name. */
export async function targetFrom(invocation: Invocation): Promise<StdioTarget | HttpTarget> {
  const { flags, server, io, serverFromSettings } = invocation;
  const [command, ...args] = server;
  const unset = flags.env?.find((given) => /^[A-Z_][A-Z\d_]*$/.test(given) && io.env[given] === undefined);
  if (unset)
    throw usageError(`--env ${unset}: that environment variable is not set.`, `Set it, or write --env ${unset}=VALUE.`);
  const env = pairs(
    flags.env?.map((given) => (io.env[given] === undefined ? given : `${given}=${io.env[given]}`)),
    '--env',
    'K=V',
  );
  const headers = headersFrom(flags);
  if (flags.openapi && flags.url === undefined)
    throw usageError(
      '--openapi needs the base address of the API.',
      'Add --url <url>, in place of a command or --config.',
    );
  const ways = [command, flags.url, flags.config].filter((way) => way !== undefined).length;
  if (ways !== 1) {
    throw usageError(
      ways === 0 ? 'No server was given.' : 'More than one server was given.',
      'Give one of: -- <server command>, --url <url>, or --config <file> --server <name>.',
    );
  }
  if (flags.server && !flags.config) throw usageError('--server names a server of --config.', 'Add --config <file>.');
  if ((flags.server?.length ?? 0) > 1) throw usageError('This command takes one server.', 'Give --server once.');
  if (command !== undefined) checkCommand(command, args);
  const target: StdioTarget | HttpTarget = flags.config
    ? await (await import('../mcp/config/config.js')).readServerConfig(flags.config, {
        server: flags.server?.[0],
        env: io.env,
        overrides: { env, headers },
      })
    : command !== undefined
      ? { command, args }
      : compact({ url: flags.url ?? '', openapi: flags.openapi });
  if (serverFromSettings) definitions.set(target, compact({ file: flags.settings || undefined }));
  // The configuration alone would not give the same server.
  else if (flags.env || flags.header) definitions.delete(target);
  if ('url' in target) {
    if (flags.env) throw usageError('--env is for a server that mcp-uat starts.', 'For a URL, use --header.');
    return withAccess(Object.assign(target, { headers: { ...target.headers, ...headers } }), invocation);
  }
  if (flags.header) throw usageError('--header is for a server at a URL.', 'For a command, use --env.');
  return withAccess(Object.assign(target, { env: { ...target.env, ...env } }), invocation);
}

/** The server to sign in to, or out of. */
export async function hostedTargetFrom(invocation: Invocation): Promise<HttpTarget> {
  const { url, config } = invocation.flags;
  const target = url || config ? await targetFrom(invocation) : undefined;
  if (target && 'url' in target && target.oauth) return target;
  throw usageError(
    'A sign-in is for a server at a URL, with no Authorization header.',
    'Give --url <url>, or --config <file> --server <name>.',
  );
}

/** A UI plan that is given no server runs on our own toolkit, in a process that a run can restart. */
export function onToolkit(invocation: Invocation, plan: Plan): Invocation {
  const { server, flags, io, serverFromSettings } = invocation;
  const hasServer = !serverFromSettings && (server.length > 0 || flags.url || flags.config);
  if (plan.metadata.mode !== 'ui' || hasServer) return invocation;
  const env = [...BROWSER_VARIABLES.filter((name) => io.env[name]), ...(serverFromSettings ? [] : (flags.env ?? []))];
  const noServer = {
    url: undefined,
    config: undefined,
    server: undefined,
    header: undefined,
    clientId: undefined,
    revision: undefined,
  };
  const bin = fileURLToPath(new URL('../cli/bin.js', import.meta.url));
  return {
    ...invocation,
    server: [process.execPath, bin, 'toolkit', '--no-settings'],
    flags: Object.assign(flags, noServer, { env }),
  };
}

/** No shell reads the command, so two habits of the shell would otherwise end in "there is no such command". */
function checkCommand(command: string, args: string[]): void {
  const assigned = /^([A-Za-z_]\w*)=/.exec(command)?.[1];
  if (assigned)
    throw usageError(`The server's command starts by setting ${assigned}.`, `Put --env ${assigned}=… before --.`);
  if (args.length === 0 && /\s/.test(command) && !existsSync(command)) {
    throw usageError("The server's command is one quoted word.", 'Leave the quotes out: -- node server.js');
  }
}

/** How long the server may take to start. A short `--timeout` is meant for its replies. */
export function startTimeoutFrom({ timeout }: Flags): number | undefined {
  return timeout && Math.max(timeout, 10_000);
}

export async function planOptionsFrom(invocation: Invocation): Promise<PlanOptions> {
  const { flags } = invocation;
  const { executionMode, allowWrites, seed, maxCalls, timeout: timeoutMs } = flags;
  return {
    ...compact({ executionMode, allowWrites, seed, maxCalls, timeoutMs, charters: flags.charter }),
    ...(await guardingFrom(invocation)),
    include: namesIn(flags.include),
    values: valuesFrom(flags),
    explore: flags.explore !== false && !flags.dryRun,
    requirements: await Promise.all(
      ((modelFrom(flags) && flags.requirements) || []).map((path) =>
        readText(path, 'requirements file', limits.planBytes),
      ),
    ),
    variables: variablesFrom(flags),
    secrets: secretsFrom(invocation),
  };
}

export const headersFrom = (flags: Flags) => pairs(flags.header, '--header', '"Name: value"', /\s*[:=]\s*/);

export const valuesFrom = (flags: Flags) => typed(pairs(flags.value, '--value', 'PARAMETER=VALUE'));

export function variablesFrom(flags: Flags): Record<string, Json> {
  const given = pairs(flags.var, '--var', 'NAME=VALUE');
  const bad = Object.keys(given).find((name) => !VARIABLE_NAME.test(name));
  if (bad !== undefined) throw invalidOption('The name in --var', bad, 'Use letters, digits and _.');
  const variables = typed(given);
  if (!flags.resume) return variables;
  // No planner is there to take the secrets out of `--value` again, and no journal keeps them.
  const withheld = new Withheld(variables);
  withheld.inValues(valuesFrom(flags), () => true);
  // Only the tool's schema could say whether digits were meant as a number.
  const texts = Object.entries(withheld.variables).filter(([, value]) => typeof value === 'string');
  return { ...Object.fromEntries(texts), ...variables };
}

/** The variables that the flags give a value. */
export function suppliedNames(flags: Flags): string[] {
  return [...Object.keys(variablesFrom(flags)), ...secretNames(flags)];
}

function secretNames({ secret = [] }: Flags): string[] {
  if (secret.every((name) => VARIABLE_NAME.test(name))) return secret;
  throw usageError('--secret takes a name, not a value.', 'Put the value in the environment variable of that name.');
}

export function secretsFrom({ flags, io }: Invocation): Record<string, string> {
  const read = (name: string) => {
    const value = io.env[name];
    if (!value)
      throw usageError(`--secret ${name}: that environment variable is not set.`, `Set ${name}, then run again.`);
    return [name, value];
  };
  return Object.fromEntries(secretNames(flags).map(read));
}

/** The text is never shown in an error, since it may be a secret. */
export function pairs(
  given: string[] | undefined,
  flag: string,
  form: string,
  separator = /=/,
): Record<string, string> {
  const split = (text: string) => {
    const match = separator.exec(text);
    if (!match || match.index === 0)
      throw usageError(`A value of ${flag} is not in the form ${form}.`, `Write ${flag} ${form}.`);
    return [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  };
  return Object.fromEntries((given ?? []).map(split));
}

/** JSON keeps its type. A number that would not be written back the same, such as `1.10`, stays text. */
export function typed(texts: Record<string, string>): Record<string, Json> {
  const read = (text: string) => {
    const value = tryParseJson(text);
    return value === undefined || (typeof value === 'number' && stringifyJson(value) !== text) ? text : value;
  };
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, read(text)]));
}
