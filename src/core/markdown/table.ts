import type { Json, JsonObject } from '../json.js';
import { words } from '../text.js';

/** What a path calls the rows of the tables in a text. */
export const ROWS = 'rows';

const TABLE = /^ *(\|.*)\r?\n *\|[-:| ]*-[-:| ]*\r?$((?:\n *\|.*)*)/gm;

/** The rows of a text's Markdown tables, if it has any. `Home goals` heads the field `home_goals`. */
export function rowsIn(text: string): JsonObject[] | undefined {
  const tables = [...text.matchAll(TABLE)];
  const rows = tables.flatMap(([, head = '', body = '']) => {
    const names = cellsOf(head).map((cell) => words(cell.replace(/^#$/, 'id')).join('_'));
    return body
      .split('\n')
      .slice(1)
      .map((line) => Object.fromEntries(cellsOf(line).flatMap((cell, i) => entryOf(names[i] ?? `${i + 1}`, cell))));
  });
  return tables.length > 0 ? rows : undefined;
}

const cellsOf = (line: string) =>
  line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replace(/^(\*\*|`)(.+)\1$/, '$2'));

/** A blank or a dash is no value, and a plain number is a number. */
function entryOf(name: string, cell: string): [string, Json][] {
  const isNumber = /^(#|-)?(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3}){1,4})(\.\d{1,6})?$/.test(cell);
  if (/^[-–—]?$/.test(cell)) return [];
  return [[name, isNumber ? Number(cell.replace(/[#,]/g, '')) : cell.replace(/\\([\\|])/g, '$1')]];
}
