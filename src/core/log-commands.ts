/** How a text is written, as far as its escapes and comments go. */
export type Syntax = 'text' | 'markdown' | 'markup' | 'json' | 'sarif' | 'yaml';

/**
 * The second character of what CI runners obey in a log: `::error::` at the start of a line, after whatever they trim or
 * ignore, and `##[error]`, `##vso[…]` and `##teamcity[…]` anywhere.
 */
const COMMAND = /:(?<=^(?:[\s\p{Cc}\p{Cf}]|(?<=\p{Cc})\[[\d;]*[mK])*::)|#(?<=##)(?=\w{0,20}\[)/gmu;

const hex = (mark: string) => mark.charCodeAt(0).toString(16);
const spaced = (mark: string) => (mark === ':' ? ' :' : '# ');
const escaped = (mark: string) => `\\u00${hex(mark)}`;

/** Our JSON and YAML hold such text only between double quotes, where an escape keeps its value. */
const SPELLINGS: Record<Syntax, (mark: string) => string> = {
  text: spaced,
  markdown: spaced,
  markup: (mark) => `&#x${hex(mark)};`,
  json: escaped,
  sarif: escaped,
  yaml: escaped,
};

export const hasLogCommand = (text: string) => text.search(COMMAND) !== -1;

/** The text with nothing in it that a CI runner would obey. Data still parses to the same values. */
export function withoutLogCommands(text: string, syntax: Syntax): string {
  return text.replace(COMMAND, SPELLINGS[syntax]);
}
