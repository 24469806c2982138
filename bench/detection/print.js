/** @import { TestResult } from 'mcp-uat' */

/** @typedef {{ met: boolean, text: string }} Target */

/** @param {string} title @param {(string | number)[][]} rows The first row is the heading. */
export function printTable(title, rows) {
  const cells = rows.map((row) => row.map(String));
  /** @param {number} column */
  const width = (column) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  console.log(`\n${title}\n`);
  for (const row of cells) console.log(`  ${row.map((cell, i) => cell.padEnd(width(i))).join('  ')}`.trimEnd());
}

/** Prints nothing for an empty list. @param {string} title @param {string[]} lines */
export function printList(title, lines) {
  if (lines.length > 0) console.log(`\n${title}\n${lines.map((line) => `  ${line}`).join('\n')}`);
}

/** @param {number} part @param {number} whole */
export const share = (part, whole) => `${part}/${whole} (${whole ? ((100 * part) / whole).toFixed(1) : 0}%)`;

/** @template T @param {T[]} rows @param {(row: T) => number} count */
export const sum = (rows, count) => rows.reduce((total, row) => total + count(row), 0);

/** @param {unknown} value */
export function brief(value, length = 200) {
  const text = (typeof value === 'string' ? value : (JSON.stringify(value) ?? '')).replace(/\s+/g, ' ');
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** @param {TestResult} test */
export function describeTest({ id, name, tool, status, failure_kind, parameters, error_details }) {
  return `${id} ${name} [${failure_kind ?? status}]\n      ${tool} ${brief(parameters)}\n      ${brief(error_details, 300)}`;
}
