import type { Location } from '../core/documents/problems.js';
import { isObject, type Json, type JsonObject, mapStrings } from '../core/json.js';
import { asText, preview, stringifyJson } from '../core/json-text.js';
import { lookUp, referencesIn, VARIABLE_NAME, type Variables, variableName } from '../core/template.js';
import { count, escapeRegExp, oneLine } from '../core/text.js';
import type { Flag } from './lint/rules.js';

const FORM = 'Write a list of mappings, or a row of names and then a row for each example: [[QTY, TOTAL], [2, 20]].';
const SENTENCES = ['pass_criteria', 'warn_criteria', 'given'];
const REFERENCE = /\$\$\{|\$\{([^{}]*)\}/g;
/** A quotation, a pattern, or a reference that is in neither. */
const PIECE = /"(?:[^"\\]|\\.)*"|“[^”]*”|(?<!\w)'[^']*'|(?<=match(?:es)? )\/(?:[^/\\]|\\.)+\/|\$?\$\{[^{}]*\}/g;

/** A test once for each row of its `examples`, with that row's values in place of `${COLUMN}`. */
export function examplesOf({ examples, ...test }: JsonObject, at: Location, error: Flag): JsonObject[] {
  if (examples === undefined) return [test];
  const complain = (path: Location, message: string, fix = FORM) =>
    error('bad_examples', [...at, 'examples', ...path], message, fix);
  const rows = Array.isArray(examples) ? examples : [];
  const header = Array.isArray(rows[0]) ? rows[0].map(asText) : undefined;
  const names = header ?? Object.keys(isObject(rows[0]) ? rows[0] : {});
  if (rows.length <= (header ? 1 : 0)) complain([], 'This table has no examples.');
  const used = referencesIn(test).map(variableName);
  for (const [i, name] of names.entries()) {
    const column = [0, header ? i : name];
    if (!VARIABLE_NAME.test(name) || names.indexOf(name) < i)
      complain(
        column,
        `${preview(name, 60)} cannot name a column.`,
        `Use a new name of letters, digits and _. ${FORM}`,
      );
    // A column that is passed over would be a check that is never made.
    else if (!used.includes(name))
      complain(column, `The test does not use the column ${name}.`, `Write \${${name}} in it, or remove the column.`);
  }
  const tests = rows.flatMap((row, i) => {
    if (header && i === 0) return [];
    const cells = header ? row : isObject(row) && Object.keys(row).length === names.length && names.map((n) => row[n]);
    if (Array.isArray(cells) && cells.length === names.length && !cells.includes(undefined as never))
      return [filled(test, new Map(names.map((name, n) => [name, cells[n] ?? null])))];
    complain(
      [i],
      `This example does not have the ${count(names.length, 'column')} of the first row: ${names.join(', ')}.`,
    );
    return [];
  });
  return tests.length > 0 ? tests : [test];
}

function filled(test: JsonObject, row: Variables): JsonObject {
  const put = (text: string, write: (value: Json) => string) =>
    text.replace(REFERENCE, (whole, reference: string | undefined) => {
      const value = reference === undefined ? undefined : lookUp(reference.trim(), row);
      return value === undefined ? whole : write(value);
    });
  const alone = (text: string) => lookUp(/^\$\{([^{}]*)\}$/.exec(text)?.[1]?.trim() ?? '', row);
  const asData = (text: string) => (alone(text) === undefined ? put(text, asText) : (alone(text) as Json));
  const inPiece = (piece: string) => {
    if (piece.startsWith('"')) return put(piece, (value) => JSON.stringify(asText(value)).slice(1, -1));
    if (piece.startsWith('/')) return put(piece, (value) => escapeRegExp(asText(value)));
    // A cell that is a variable of the run keeps that variable's type.
    const bare = (value: Json) => (/^\$\{[^{}]*\}$/.test(asText(value)) ? asText(value) : stringifyJson(value));
    return put(piece, piece.startsWith('$') ? bare : asText);
  };
  const asSentence = (text: string) => alone(text) ?? text.replace(PIECE, inPiece);
  const entries = Object.entries(test).map(([key, value]) => {
    if (!SENTENCES.includes(key)) return [key, mapStrings(value, asData, (name) => put(name, asText))];
    const sentences = mapStrings(value, asSentence);
    return [key, Array.isArray(sentences) ? sentences.flat() : sentences];
  });
  const name = asText(test.name ?? '');
  const values = oneLine([...row].map(([column, value]) => `${column} ${preview(value, 40)}`).join(', '), 120);
  return {
    ...Object.fromEntries(entries),
    name: put(name, asText) === name ? `${name} (${values})` : put(name, asText),
  };
}
