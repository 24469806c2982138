import type { OwnSchema } from '../core/checkers.js';
import type { FormatSchema } from '../core/conform.js';
import { limits } from '../core/limits.js';
import { COMMANDS } from './commands.js';
import { FLAGS, type Flag, type Flags } from './flags.js';

/** An option as the settings file has it. */
export interface Setting {
  key: string;
  flag: keyof Flags;
  schema: FormatSchema;
}

const texts = (description: string): FormatSchema => ({
  type: 'object',
  additionalProperties: { type: 'string' },
  description,
});

/** The flags that are given again and again have a plural in the file, and those with pairs are mappings. */
const COLLECTIONS: Record<string, [key: string, schema?: FormatSchema]> = {
  env: ['env', texts("Variables for the server's environment. The value ${NAME} passes on your own.")],
  header: ['headers', texts('HTTP headers. ${NAME} in a value comes from your environment.')],
  value: ['values', { type: 'object', description: 'Values by PARAMETER or TOOL.PARAMETER.' }],
  var: ['variables', { type: 'object', description: 'Values for ${NAME}.' }],
  secret: ['secrets'],
};
/** These mean another thing, or make no sense, for another command. So they stand only under their command's name. */
const PER_COMMAND = ['output', 'update', 'from_recording', 'merge', 'all'];
const COMMAND: FormatSchema = {
  type: 'array',
  items: { type: 'string' },
  description: "The server's command and its arguments.",
};

const PLANS: FormatSchema = { ...COMMAND, description: 'Your own plans, or folders of them, for "mcp-uat test".' };

/** The key under which a command's own settings stand. */
export const sectionOf = (command: string) => command.replace(' ', '_');

export function settingsOf(groups: readonly (keyof typeof FLAGS)[]): Setting[] {
  return groups
    .filter((group) => group !== 'settings')
    .flatMap((group) => (FLAGS[group].flags as Flag[]).map(settingOf));
}

function settingOf([usage, help, kind]: Flag): Setting {
  const name = /--(?:no-)?([\w-]+)/.exec(usage)?.[1] ?? '';
  const [key = name.replaceAll('-', '_'), own] = COLLECTIONS[name] ?? [];
  const description = usage.startsWith('--no-') ? `With false: ${help}` : help;
  const flag = name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()) as keyof Flags;
  return { key, flag, schema: own ?? { ...formOf(usage, kind), description } };
}

function formOf(usage: string, kind: Flag[2]): FormatSchema {
  if (kind === 'repeated') return { type: 'array', items: { type: 'string', minLength: 1 } };
  if (kind === 'amount') return { type: 'number', minimum: 0.0001 };
  if (kind === 'percentage') return { type: 'number', minimum: 1, maximum: 100 };
  if (kind)
    return 'from' in kind
      ? { type: 'integer', minimum: kind.from, maximum: limits.timeoutMs }
      : { type: 'string', enum: kind };
  return /[<[]/.test(usage) ? { type: 'string', minLength: 1 } : { type: 'boolean' };
}

function propertiesOf(groups: readonly (keyof typeof FLAGS)[]): Record<string, FormatSchema> {
  const settings = settingsOf(groups)
    .toReversed()
    .map(({ key, schema }) => [key, schema]);
  return {
    ...(groups.includes('server') && { command: COMMAND }),
    ...(groups.includes('planning') && groups.includes('running') && { plans: PLANS }),
    ...Object.fromEntries(settings),
  };
}

const shared = Object.entries(propertiesOf(COMMANDS.flatMap(({ flags }) => flags))).filter(
  ([key]) => !PER_COMMAND.includes(key),
);
const sections = COMMANDS.map(({ name, flags }) => [
  sectionOf(name),
  { type: 'object', properties: propertiesOf(flags), description: `Settings for "mcp-uat ${name}" alone.` },
]);

/** The schema of `uat.config.yaml`, made from the flags so that it can hold any of them. */
export const SETTINGS_SCHEMA: FormatSchema = {
  type: 'object',
  properties: Object.fromEntries([...shared, ...sections]),
};

export const SETTINGS_CHECK: OwnSchema = { name: 'settings', schema: SETTINGS_SCHEMA, options: { allErrors: true } };
