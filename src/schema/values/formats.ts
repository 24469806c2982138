import { fullFormats } from 'ajv-formats/dist/formats.js';

// The `url` of ajv-formats refuses loopback addresses, and backtracks badly.
const FORMATS = new Map(Object.entries({ ...fullFormats, url: fullFormats.uri }));

/** Whether text has a format. It is undefined for a format that we do not know, or that is not about text. */
export function hasFormat(format: string, text: string): boolean | undefined {
  const definition: unknown = FORMATS.get(format);
  const isDescribed = typeof definition === 'object' && definition !== null && 'validate' in definition;
  if (isDescribed && 'type' in definition && definition.type === 'number') return undefined;
  const check = isDescribed ? definition.validate : definition;
  if (check instanceof RegExp) return check.test(text);
  return typeof check === 'function' ? Boolean(check(text)) : undefined;
}
