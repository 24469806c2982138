import { tryParseJson } from '../../core/json-text.js';

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const JSON_OPENS = /[{[]\s*"/;
const JSON_OPENS_IN_STRING = /[{[](?:\s|\\[nrt]){0,200}\\"/;
const MOST_LAYERS = 3;

/**
 * A text with the escapes of its JSON read, so that `\u003c` is `<`; then with those of JSON inside its strings.
 * There is nothing for prose, in which `C:\new` means what it shows.
 */
export function decodings(text: string): string[] {
  const found: string[] = [];
  let holdsJson = text.includes('\\') && (JSON_OPENS.test(text) || tryParseJson(text) !== undefined);
  for (let last = text; holdsJson && found.length < MOST_LAYERS; ) {
    holdsJson = JSON_OPENS_IN_STRING.test(last);
    last = last.replace(ESCAPE, (written) => JSON.parse(`"${written}"`));
    found.push(last);
  }
  return found;
}

/** The text as it is, and as it looks inside a JSON string. */
export function withEscaped(text: string): string[] {
  return [...new Set([text, JSON.stringify(text).slice(1, -1)])];
}
