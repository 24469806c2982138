import { type Command, InvalidArgumentError, Option } from 'commander';
import { limits } from '../../core/limits.js';
import { isRepeated, type OptionEntry, type OptionName, optionIn, spelled } from './options.js';

export function addFlag(command: Command, commandName: string, name: OptionName): void {
  const entry = optionIn(commandName, name);
  const { title, help, off, value, short, kind } = entry;
  const flag = spelled(name, '-');
  const shown = (option: Option, text?: string) => option.helpGroup(`${title}:`).hideHelp(!text);
  const usage = [short && `-${short},`, `--${flag}`, value].filter(Boolean).join(' ');
  const option = new Option(usage, isRepeated(entry) ? `${help} (repeatable)` : help);
  if (Array.isArray(kind)) option.choices(kind);
  else if (value?.startsWith('<')) option.argParser(parserOf(entry));
  command.addOption(shown(option, help));
  // A switch has an opposite, to overrule the settings file. With the positive first, neither has a default.
  if (off || !value) command.addOption(shown(new Option(`--no-${flag}`, off), off));
}

function parserOf(entry: OptionEntry): (text: string, earlier?: unknown) => unknown {
  const { kind } = entry;
  if (isRepeated(entry)) return (text, earlier) => [...(Array.isArray(earlier) ? earlier : []), filled(text)];
  if (typeof kind === 'object' && 'from' in kind) return (text) => wholeNumber(text, kind.from);
  return kind === 'amount' ? amount : kind === 'percentage' ? percent : filled;
}

/** An empty value is usually a shell variable that was not set. */
function filled(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

function amount(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Use a number above 0, such as 0.50.');
}

function percent(text: string): number {
  const value = /^\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  // A fraction would be a gate that nothing fails.
  if (value > 0 && value < 1 && !text.endsWith('%'))
    throw new InvalidArgumentError(`For ${Math.round(value * 100)}%, write ${Math.round(value * 100)}.`);
  if (value <= 100) return value;
  throw new InvalidArgumentError('Use a percentage from 0 to 100.');
}

function wholeNumber(text: string, from: number): number {
  if (/^\d+$/.test(text) && Number(text) >= from && Number(text) <= limits.timeoutMs) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from ${from} to ${limits.timeoutMs}.`);
}
