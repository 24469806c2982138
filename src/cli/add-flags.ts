import { type Command, InvalidArgumentError, Option } from 'commander';
import { limits } from '../core/limits.js';
import type { Group } from './flags.js';

export function addFlags(command: Command, { title, flags }: Group): void {
  for (const [usage, help, kind] of flags) {
    const option = new Option(usage, kind === 'repeated' ? `${help} (repeatable)` : help).helpGroup(`${title}:`);
    if (kind === 'repeated') option.argParser((value, earlier: string[] = []) => [...earlier, filled(value)]);
    else if (kind === 'amount') option.argParser(amount);
    else if (kind === 'percentage') option.argParser(percent);
    else if (kind && 'from' in kind) option.argParser((value) => wholeNumber(value, kind.from));
    else if (kind) option.choices(kind);
    else if (option.required) option.argParser(filled);
    // A switch has an opposite, to overrule the settings file. With the positive first, neither has a default.
    const name = option.name().replace(/^no-/, '');
    if (option.negate && name !== 'settings') command.addOption(new Option(`--${name}`).hideHelp());
    command.addOption(option);
    if (option.isBoolean()) command.addOption(new Option(`--no-${name}`).hideHelp());
  }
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
