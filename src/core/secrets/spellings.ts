import { escapeRegExp } from '../text.js';

/** Enough for a quote that was escaped five times. The bound keeps a flood of backslashes linear. */
const SLASHES = String.raw`\\{1,31}`;
const SHORT_ESCAPES: Record<string, string> = { '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't' };
const OTHER_SPELLINGS: Record<string, string[]> = {
  ' ': [String.raw`\+`],
  '"': [`(?:(?:${SLASHES})?"){2}`],
  "'": ["''", `'${SLASHES}''`, `'(?:${SLASHES})?"'(?:${SLASHES})?"'`],
};
const SHORTEST_ENCODED = 6;
/** `&`, also after a second escaping for HTML, or for JSON as Go does it. */
const AMPERSAND = `(?:&|${SLASHES}u0026)(?:amp;){0,2}`;

/** A short pattern for how the escapes of a character start. Those of a letter or a digit are rare in any text. */
export function escapeOpening(character: string): string {
  return /[A-Za-z\d]/.test(character) ? String.raw`(?:${SLASHES}[uUx\d]|%\w|&[#a])` : String.raw`[\\%&+'"]`;
}

/** What a secret becomes as a whole: in another case, on one line, read as Latin-1, in hex or in Base64. */
export function formsOf(secret: string): string[] {
  const onOneLine = secret.replace(/\s+/g, ' ').trim() || secret;
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const encoded = bytes.length < SHORTEST_ENCODED ? [] : [hex, hex.toUpperCase(), ...inBase64(bytes)];
  return [secret, onOneLine, secret.toUpperCase(), secret.toLowerCase(), bytes.toString('latin1'), ...encoded];
}

/**
 * A pattern for each way to write one character. The first is the character itself; the others are its escapes in URLs,
 * in HTML and XML, and in the strings of JSON, programs, shells, SQL and CSV, to any depth.
 */
export function spellingsOf(character: string, afterBackslash: boolean): string[] {
  const hex = (code: number, width = 0) =>
    code
      .toString(16)
      .padStart(width, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const plain = escapeRegExp(character);
  const code = character.codePointAt(0) ?? 0;
  const units = character.split('').map((unit) => `${SLASHES}u${hex(unit.charCodeAt(0), 4)}`);
  const bytes = [...Buffer.from(character)].map(
    (byte) => `(?:(?:%(?:25){0,2}|${SLASHES}x)${hex(byte, 2)}|${SLASHES}${byte.toString(8).padStart(3, '0')})`,
  );
  const isAlphanumeric = /[A-Za-z\d]/.test(character);
  // There are thousands of named entities, and any of them will do between the other characters of a secret.
  const entity = `${AMPERSAND}(?:#0*${code}|#[xX]0*${hex(code)}${isAlphanumeric ? '' : String.raw`|[A-Za-z]{2,12}\d{0,2}`});`;
  const point = String.raw`${SLASHES}(?:[xU]0*${hex(code)}|u\{0*${hex(code)}\})`;
  const spellings = [plain, [units.join(''), bytes.join(''), entity, point].join('|')];
  // The backslashes that escaping adds to a backslash go with the character after it.
  if (character !== '\\' && (afterBackslash || /\W/.test(character))) spellings.push(SLASHES + plain);
  if (SHORT_ESCAPES[character]) spellings.push(SLASHES + SHORT_ESCAPES[character]);
  return [...spellings, ...(OTHER_SPELLINGS[character] ?? [])];
}

/** Base64 takes three bytes at a time, so what stands before a secret gives it one of three looks. */
function inBase64(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((before) =>
    (['base64', 'base64url'] as const).flatMap((alphabet) => {
      const encoded = Buffer.concat([Buffer.alloc(before), bytes]).toString(alphabet);
      const [start, end] = [Math.ceil((before * 4) / 3), ((before + bytes.length) * 4) / 3];
      // The last character also depends on what follows, if anything does.
      return [encoded.slice(start, Math.floor(end)), encoded.slice(start, Math.ceil(end))];
    }),
  );
}
