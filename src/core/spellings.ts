import { escapeRegExp } from './text.js';

/** Enough for a quote that was escaped five times. The bound keeps a flood of backslashes linear. */
const SLASHES = String.raw`\\{1,31}`;
const SHORT_ESCAPES: Record<string, string> = { '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't' };
const SHORTEST_IN_BASE64 = 6;

/** What a secret becomes as a whole: in another case, on one line, or in Base64. */
export function formsOf(secret: string): string[] {
  const onOneLine = secret.replace(/\s+/g, ' ').trim() || secret;
  return [secret, onOneLine, secret.toUpperCase(), secret.toLowerCase(), ...inBase64(Buffer.from(secret))];
}

/** A pattern for each way to write one character: as it is, URL-encoded, or JSON-escaped to any depth. */
export function spellingsOf(character: string, afterBackslash: boolean): string[] {
  const hex = (code: number, width: number) =>
    code
      .toString(16)
      .padStart(width, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const plain = escapeRegExp(character);
  const units = character.split('').map((unit) => `${SLASHES}u${hex(unit.charCodeAt(0), 4)}`);
  const bytes = [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`);
  const spellings = [plain, units.join(''), bytes.join('')];
  // The backslashes that escaping adds to a backslash go with the character after it.
  if (character !== '\\' && (afterBackslash || /\W/.test(character))) spellings.push(SLASHES + plain);
  if (SHORT_ESCAPES[character]) spellings.push(SLASHES + SHORT_ESCAPES[character]);
  if (character === ' ') spellings.push(String.raw`\+`);
  if (character === '%') spellings.push('%25');
  return spellings;
}

/** Base64 takes three bytes at a time, so what stands before a secret gives it one of three looks. */
function inBase64(bytes: Buffer): string[] {
  if (bytes.length < SHORTEST_IN_BASE64) return [];
  return [0, 1, 2].flatMap((before) =>
    (['base64', 'base64url'] as const).flatMap((alphabet) => {
      const encoded = Buffer.concat([Buffer.alloc(before), bytes]).toString(alphabet);
      const [start, end] = [Math.ceil((before * 4) / 3), ((before + bytes.length) * 4) / 3];
      // The last character also depends on what follows, if anything does.
      return [encoded.slice(start, Math.floor(end)), encoded.slice(start, Math.ceil(end))];
    }),
  );
}
