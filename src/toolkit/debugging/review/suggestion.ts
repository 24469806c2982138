import { oneLine } from '../../../core/text.js';
import { brittlenessOf } from '../../locators/clues.js';
import { readable } from '../dialect.js';

export const TYPES = [
  'replace_sleep',
  'improve_locator',
  'add_assertion',
  'add_cleanup',
  'add_await',
  'add_wait',
  'fix_flaky',
] as const;

/** One change to make at one line. */
export interface Suggestion {
  type: (typeof TYPES)[number];
  line: number;
  reason: string;
  code: string;
}

/** A test in the file, by which its history is found. */
export interface Span {
  name: string;
  line: number;
  end: number;
}

/** What a reader makes of a file. */
export interface Review {
  tests: Span[];
  suggestions: Suggestion[];
  /** How to wait for something in this kind of file. */
  waitCode(locator?: string): string;
}

export const SLEEP_REASON =
  'A fixed wait is too short on a slow machine and wasted on a fast one. Wait for what should happen.';
/** Words for making something that stays, and for taking it away. */
export const CREATES = /\b(creates?|registers?|signs? ?up|uploads?)\b/i;
export const REMOVES = /\b(delet|remov|clean|tear ?down|reset|purg|destroy|roll ?back)/i;

/** Says why a locator is likely to break, if it is. */
export function brittle(locator: string, line: number, code: string): Suggestion[] {
  const reasons = locator.length > 2000 || !readable(locator) ? [] : brittlenessOf(locator);
  if (reasons.length === 0) return [];
  const reason = `${oneLine(locator, 120)}: ${oneLine(reasons.join(' ').replaceAll('Brittle: it', 'It').replaceAll('Brittle: ', ''), 400)} Go by role and name, label or test id; generate_resilient_locator finds one.`;
  return [{ type: 'improve_locator', line, reason, code }];
}
