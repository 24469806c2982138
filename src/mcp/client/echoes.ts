import { REDACTED } from '../../core/secrets/redaction.js';
import { escapeRegExp } from '../../core/text.js';

/**
 * Hides values that are too ordinary to hide everywhere, where they follow what they were given after: as a server
 * prints them with its arguments or its environment.
 */
export function hideEchoes(text: string, given: readonly [before: string, value: string][]): string {
  return given.reduce((clean, [before, value]) => {
    const echo = String.raw`(${escapeRegExp(before)}[\s"'\\,:=>]{0,12})${escapeRegExp(value)}(?![\p{L}\p{N}])`;
    return clean.replace(new RegExp(echo, 'gu'), `$1${REDACTED}`);
  }, text);
}
