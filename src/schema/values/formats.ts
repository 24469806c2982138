import { fullFormats } from 'ajv-formats/dist/formats.js';

// The `url` of ajv-formats refuses loopback addresses, and backtracks badly.
const ALIASES = new Map([['url', 'uri']]);

/** Whether text has a format. It is undefined for a format that we do not know, or that is not about text. */
export function hasFormat(format: string, text: string): boolean | undefined {
  const name = ALIASES.get(format) ?? format;
  const definition: unknown = Object.entries(fullFormats).find(([known]) => known === name)?.[1];
  const isDescribed = typeof definition === 'object' && definition !== null && 'validate' in definition;
  if (isDescribed && 'type' in definition && definition.type === 'number') return undefined;
  const check = isDescribed ? definition.validate : definition;
  if (check instanceof RegExp) return check.test(text);
  return typeof check === 'function' ? Boolean(check(text)) : undefined;
}
