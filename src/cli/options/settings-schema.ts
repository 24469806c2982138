import type { OwnSchema } from '../../core/checkers.js';
import type { FormatSchema } from '../../core/documents/conform.js';
import { limits } from '../../core/limits.js';
import { COMMANDS, type CommandEntry } from '../commands.js';
import { OPTIONS, type OptionEntry, type OptionName, optionIn, spelled } from './options.js';

const words = (description: string): FormatSchema => ({ type: 'array', items: { type: 'string' }, description });

/** The key under which a command's own settings stand. */
export const sectionOf = (command: string) => command.replace(' ', '_');

/** The key of an option in the settings file. */
export const keyOf = (name: OptionName) => (OPTIONS[name] as OptionEntry).key ?? spelled(name, '_');

function formOf({ kind, value }: OptionEntry): FormatSchema {
  if (kind === 'list') return { type: 'array', items: { type: 'string', minLength: 1 } };
  if (kind === 'pairs') return { type: 'object', additionalProperties: { type: 'string' } };
  if (kind === 'json-pairs') return { type: 'object' };
  if (kind === 'amount') return { type: 'number', minimum: 0.0001 };
  if (kind === 'percentage') return { type: 'number', minimum: 1, maximum: 100 };
  if (!kind) return value ? { type: 'string', minLength: 1 } : { type: 'boolean' };
  return 'from' in kind
    ? { type: 'integer', minimum: kind.from, maximum: limits.timeoutMs }
    : { type: 'string', enum: kind };
}

function propertiesOf({ name: command, options, takesServer }: Pick<CommandEntry, 'name' | 'options' | 'takesServer'>) {
  const settings = options.map((name): [string, FormatSchema] => {
    const entry = optionIn(command, name);
    return [keyOf(name), { ...formOf(entry), description: entry.help ?? `With false: ${entry.off}` }];
  });
  return {
    ...(takesServer && { command: words("The server's command and its arguments.") }),
    ...(command === 'test' && { plans: words('Your own plans, or folders of them, for "mcp-uat test".') }),
    ...Object.fromEntries(settings),
  };
}

const shared = [...new Set(COMMANDS.flatMap(({ options }) => options))].filter((name) => !('isLocal' in OPTIONS[name]));
const sections = COMMANDS.map((command) => [
  sectionOf(command.name),
  { type: 'object', properties: propertiesOf(command), description: `Settings for "mcp-uat ${command.name}" alone.` },
]);

/** The schema of `uat.config.yaml`. */
export const SETTINGS_SCHEMA: FormatSchema = {
  type: 'object',
  properties: {
    ...propertiesOf({ name: 'test', options: shared, takesServer: true }),
    ...Object.fromEntries(sections),
  },
};

export const SETTINGS_CHECK: OwnSchema = { name: 'settings', schema: SETTINGS_SCHEMA, options: { allErrors: true } };
