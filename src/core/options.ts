import { inspect } from 'node:util';
import { UatError } from './errors.js';
import { limits } from './limits.js';
import { didYouMean } from './suggest.js';
import { shorten } from './text.js';

export const usageError = (message: string, suggestion: string) =>
  new UatError('INVALID_OPTION', message, { suggestion });

/** An error that names the option, shows the value and gives the fix. */
export function invalidOption(option: string, value: unknown, suggestion: string): UatError {
  return usageError(`${option} cannot be ${shorten(inspect(value), 100)}.`, suggestion);
}

export function checkChoice(option: string, value: unknown, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value as string)) return;
  throw invalidOption(option, value, `${didYouMean(String(value), choices)}Use one of: ${choices.join(', ')}.`);
}

export function checkWholeNumber(option: string, value: unknown, minimum: number): void {
  if (value === undefined) return;
  if (typeof value === 'number' && Number.isInteger(value) && value >= minimum && value <= limits.timeoutMs) return;
  throw invalidOption(option, value, `Use a whole number from ${minimum} to ${limits.timeoutMs}.`);
}
