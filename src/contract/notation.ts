import { type Json, mapStrings, textsIn } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { groupBy } from '../core/lists.js';
import { memoized } from '../core/memo.js';
import { escapeTemplate } from '../core/template.js';
import { UNIT } from '../criteria/sums/quantities.js';
import { ROUNDED } from '../criteria/sums/terms.js';
import type { Call, Resource } from './types.js';
// The short forms in which a contract says where a field is, what a filter does and how a record moves.

/** Where a reader shows a field: as the value at a path, somewhere in that value, or in prose after a label. */
export interface Place {
  field: string;
  how: 'as' | 'in' | 'after';
  where: string;
}

/** `FIELD in text` is anywhere in the reply. */
export const TEXT = 'text';

/** `FIELD in line` is in the line of prose that has the record's marker. */
export const LINE = 'line';

export const readPlace = memoized((written): Readonly<Place> => {
  const [, field = written, how = 'as', where = field] = /^(.+?) (as|in|after) (.+)$/.exec(written) ?? [];
  return { field, how: how as Place['how'], where };
});

export const placesIn = (view: Call | undefined) => view?.shows?.map(readPlace) ?? [];

export const placeIn = (view: Call, field: string) => placesIn(view).find((place) => place.field === field);

export const writePlace = ({ field, how, where }: Place) =>
  how === 'as' && where === field ? field : `${field} ${how} ${where}`;

/** The last name in a parameter's path, which is what its field is called unless the contract says otherwise. */
export const lastName = memoized((label) => /([^.[\]"]+)"?\]?$/.exec(label.replace(/(\[\*\])+$/, ''))?.[1] ?? label);

export const readSetter = memoized((written): Readonly<{ parameter: string; field: string }> => {
  const [parameter = written, field = lastName(parameter)] = written.split(' as ');
  return { parameter, field };
});

/** The field that a call sets by this parameter. */
export const fieldSetBy = ({ sets }: Call, label: string | undefined) =>
  sets?.map(readSetter).find(({ parameter }) => parameter === label)?.field;

export const setsWithout = ({ sets }: Call, parameters: readonly { label: string }[]) =>
  sets?.filter((setter) => !parameters.some(({ label }) => label === readSetter(setter).parameter));

export const writeSetter = (parameter: string, field: string) =>
  lastName(parameter) === field ? parameter : `${parameter} as ${field}`;

export interface Filter {
  parameter: string;
  how: 'is' | 'from' | 'until';
  field: string;
}

export function readFilter(written: string): Filter {
  const [, parameter = written, how = 'is', field = lastName(parameter)] =
    /^(.+?) (is|from|until) (.+)$/.exec(written) ?? [];
  return { parameter, how: how as Filter['how'], field };
}

export const filtersIn = ({ filters = [] }: Call) => filters.map(readFilter);

export const writeFilter = ({ parameter, how, field }: Filter) =>
  how === 'is' && lastName(parameter) === field ? parameter : `${parameter} ${how} ${field}`;

/** The parameter with the key that a move or a copy takes a record to. */
export const newKeyOf = ({ effect }: Call) => (effect?.does === 'replaces' ? undefined : effect?.value);

/** A number that a call moves. */
export interface Amount {
  field: string;
  /** The parameter that names the record with that number, or else the resource above it. */
  of: string;
  /** The reader that shows it, if that is not the record's own. */
  reader?: string;
  sign: '+' | '-';
  /** The parameters by whose product it moves: none if that is by 1. Absent, as for `?`, if it is not known. */
  by?: string[];
}

function readAmount(written: string): Amount {
  const [, field = '', of = '', reader, sign, by = '?'] =
    /^(.+) of (.+?)(?: in (.+))? ([-+])= (.+)$/.exec(written) ?? [];
  return {
    field,
    of,
    reader,
    sign: sign === '-' ? '-' : '+',
    by: by === '?' ? undefined : by === '1' ? [] : by.split(' * '),
  };
}

export const amountsOf = ({ amounts = [] }: Call) => amounts.map(readAmount);

export const writeAmount = ({ field, of, reader, sign, by }: Amount) =>
  `${field} of ${of}${reader ? ` in ${reader}` : ''} ${sign}= ${by ? by.join(' * ') || '1' : '?'}`;

/** The field of another record that says how much it can hold. */
export interface Room {
  field: string;
  /** The parameter that names that record. */
  of: string;
  /** The parameter with how much a call takes. Without it, each takes one. */
  by?: string;
}

export function roomOf({ fills = '' }: Call): Room | undefined {
  const [, field, of, by] = /^(.+) of (.+?)(?: by (.+))?$/.exec(fills) ?? [];
  return field && of ? { field, of, by } : undefined;
}

export const writeRoom = ({ field, of, by }: Room) => `${field} of ${of}${by ? ` by ${by}` : ''}`;

/** In place of the field that holds a state, for prose that has it as a word of a sentence. */
export const ANY_WORD = 'any word';

/** Where a record has its state, and the state of a new one. Both are empty for a resource with no states. */
export const stateFieldOf = ({ states }: Resource) => asText(states?.field ?? '');
export const startOf = ({ states }: Resource) => asText(states?.start ?? '');

/** A call takes a record from one state to another, or leaves it there. */
export interface Move {
  call: string;
  from: string;
  to: string;
}

export function readMoves({ field: _field, start: _start, ...calls }: Resource['states'] = {}): Move[] {
  return Object.entries(calls).flatMap(([call, lines]) =>
    [lines].flat().flatMap((line) => {
      const [froms = '', to] = line.split(/->|→/).map((side) => side.replace(/[[\]]/g, '').trim());
      return froms.split(',').map((from) => ({ call, from: from.trim(), to: to ?? from.trim() }));
    }),
  );
}

export function writeMoves(moves: readonly Move[]): Record<string, string | string[]> {
  const entries = [...groupBy(moves, ({ call }) => call)].map(([call, own]) => {
    const stays = own.filter(
      ({ from, to }) => from === to && !own.some((other) => other.to === to && other.from !== to),
    );
    const goes = groupBy(
      own.filter((move) => !stays.includes(move)),
      ({ to }) => to,
    );
    const froms = (some: Move[]) => some.map(({ from }) => from).join(', ');
    const lines = [
      ...[...goes].map(([to, some]) => `${froms(some)} -> ${to}`),
      ...(stays.length > 0 ? [froms(stays)] : []),
    ];
    return [call, lines.length === 1 ? lines[0] : lines];
  });
  return Object.fromEntries(entries);
}

/** The names after a `$` in an argument. `$$` is a dollar sign, and `${NAME}` a variable of the plan. */
export const PLACEHOLDER = /\$(\$|[A-Za-z]\w*)/g;

export function placeholdersIn(value: Json | undefined): string[] {
  return textsIn(value ?? null).flatMap((text) =>
    [...text.matchAll(PLACEHOLDER)].flatMap(([, name = '']) => (name === '$' ? [] : name)),
  );
}

/** A value of the server's, so that nothing in it is read as a placeholder or a variable. */
export const literal = (value: Json): Json =>
  mapStrings(value, (text) => escapeTemplate(text.replace(/\$(?=[A-Za-z$])/g, '$$$$')), escapeTemplate);

const KEYWORDS =
  /^(the|sum|count|number|least|greatest|of|equals?|is|not|does|at|most|less|more|greater|than|between|and|or|one|a|an|empty|null|true|false|exists?|has|length|contains?|matches|each|string|integer|positive|boolean|starts|ends|with|give|take)$/i;

/** Words that are no fields where they stand together, although a field may well be called `hours` or `order`. */
const PHRASES = [
  String.raw`(?<=\d ?)(?:${UNIT}|T[\d:.]+Z?)|(?:the )?${UNIT} (?:between|from)|(?:the )?(?:average|mean|\w+est|m\w+mum) of`,
  String.raw`(?<=(?:[*+/-]|equals|of|take|within) [\w.]+ )(?:${UNIT}|to(?= ))|${ROUNDED.source}|now|today|plus or minus`,
  String.raw`(?:is|are) (?:sorted|ordered|unique|distinct|(?:in )?[ad]e?scending)(?:(?! or | and ).)*|ha(?:s|ve) no duplicate(?:s(?: by \S+)?| \S+)`,
  'is (?:on or |not |no )?(?:before|after|earlier|later|within|above|below|equal to|the same as|in the (?:past|future)|a (?:valid )?(?:date|timestamp|uuid))|exceeds?|differs from',
];
const NAME = new RegExp(
  String.raw`"(?:[^"\\]|\\.)*"|/(?:[^/\\ ]|\\.)+/\w*|(?:${PHRASES.join('|')})\b(?![.[])|(?<![\w.\]$])([A-Za-z_]\w*)`,
  'g',
);

/** A rule of `always` as a criterion about the record at this path. */
export function aboutRecord(rule: string, at: string): string {
  return rule.replace(NAME, (whole, word: string | undefined, offset: number) => {
    const isField =
      word !== undefined &&
      (!KEYWORDS.test(word) ||
        (offset === 0 && /^(count|number|sum|length)$/.test(word)) ||
        /[.[]/.test(rule[offset + whole.length] ?? ''));
    return word === 'response' ? at : isField ? `${at}.${word}` : whole;
  });
}

/** What a quotation starts with when it is from the requirements, and not from a description. */
export const REQUIRED = 'required: ';

/** Why a quoted promise is owed, as a test has it. */
export function cited(words: string): { because: string; requirement?: string } {
  const requirement = words.startsWith(REQUIRED) ? words.slice(REQUIRED.length) : undefined;
  return requirement
    ? { because: `a requirement says: "${requirement}"`, requirement }
    : { because: `its description says: "${words}"` };
}

/** The path of the list that a view's records are in, and what their key is called. */
export function listIn({ at = '' }: Call): { list: string; key: string } | undefined {
  const [, list, key] = /^(.*[^.])\[([^[\]=]+)=\$key\]$/.exec(at) ?? [];
  return list && key ? { list, key } : undefined;
}
