import { widest } from '../../../contract/draft/lists.js';
import { markIn } from '../../../contract/draft/values.js';
import { ANY_WORD, fieldSetBy, LINE, listIn, type Place, placeIn, TEXT } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { asText, stringifyJson } from '../../../core/json-text.js';
import { escapeTemplate, parseTemplate } from '../../../core/template.js';
import { escapeRegExp, words } from '../../../core/text.js';
import { chosenBy, type Model } from '../model.js';
import type { How } from './how.js';
import type { Script } from './script.js';
import { type Fixture, labelOf, type Sketch, SUCCEEDS } from './sketch.js';

// The criteria that say that a view shows a record, one of its fields, or nothing of it.

const USUAL_PAGES = [10, 20, 25, 30, 50, 100, 200];
/** The most records that a scenario adds to a list while it expects to see them all. */
const MOST_OWN = 6;

export const quoted = (value: Json) => stringifyJson(value);

/** Text as part of a pattern. A variable in it stays one. */
export const inPattern = (text: string) =>
  parseTemplate(text)
    .map((part) =>
      typeof part === 'string' ? escapeRegExp(part).replace(/(?<!\\)\//g, '\\/') : `\${${part.reference}}`,
    )
    .join('');

/** The path of a record in a view's reply. */
export const pathTo = ({ at }: Call, fixture: Fixture) => at?.replace('$key', () => `\${${fixture.variable}}`);

export const under = (at: string, where: string) =>
  where === '.' ? at : `${at}${where.startsWith('[') ? '' : '.'}${where}`;

/** That nothing is at a path. The brackets vouch for the spelling of its last name. */
const missing = (path: string) => `${path.replace(/\.(\w+)$/, '["$1"]')} does not exist`;

/** A text of ours by which a record is known in a view: its label, or else another that the view shows. */
export function textIn(view: Call, fixture: Fixture): string | undefined {
  const label = labelOf(fixture);
  if (label && (placeIn(view, label.field) || !view.shows?.length)) return label.text;
  return view.query
    ? undefined
    : [...fixture.fields].map(([name, { value }]) => placeIn(view, name) && markIn(value)).find(Boolean);
}

export function presence({ model }: Script, view: Call, fixture: Fixture): string | undefined {
  const [text, entries] = [textIn(view, fixture), listIn(view)];
  const byText = text && `Output contains ${quoted(text)}`;
  if (view.key) return byText ?? SUCCEEDS;
  if (view.promises?.lists_all === false) return undefined;
  const shown = view.at ? `${pathTo(view, fixture)} exists` : (byText ?? `Output mentions \${${fixture.variable}}`);
  // A record may rightly be on the next page.
  const grows = view.paging?.size && (model.permissions.disposable || entries) && !model.isRemovable(fixture.resource);
  const size =
    view.query || model.parentsOf(view).length > 0
      ? 0
      : grows
        ? Number.POSITIVE_INFINITY
        : (model.sizes.get(view) ?? 0);
  const page = view.paging?.size
    ? widest(model.parameter(view, view.paging.size) as Parameter)
    : USUAL_PAGES.find((each) => each === size);
  if (page === undefined || size + MOST_OWN <= page) return shown;
  return entries ? `${shown} or ${entries.list} has length ${page}` : undefined;
}

export function absence(view: Call, fixture: Fixture): string | undefined {
  const text = textIn(view, fixture);
  if (text) return `Output does not contain ${quoted(text)}`;
  return view.at ? `${pathTo(view, fixture)} does not exist` : `Output does not mention \${${fixture.variable}}`;
}

/** That a view shows what these fields of a record hold. `loosely` takes a text that has been added to. */
export const showing = (view: Call, fixture: Fixture, fields: readonly string[], loosely = false) =>
  fields.flatMap((field) => showingField(view, fixture, field, loosely));

function showingField(view: Call, fixture: Fixture, field: string, loosely: boolean): string[] {
  const [place, value = null] = [placeIn(view, field), fixture.fields.get(field)?.value];
  if (!place) return [];
  const at = pathTo(view, fixture);
  if (!at && place.where === LINE) return besideMark(labelOf(fixture)?.mark, value);
  if (!at || place.where === TEXT || place.how === 'after') return inProse(place, value, view.key !== undefined);
  const path = under(at, place.where);
  const absent = missing(path);
  const isBlank = value === null || value === '' || (Array.isArray(value) && value.length === 0);
  if (isBlank) return place.how === 'as' ? [`${path} is null or empty or ${absent}`] : [];
  // Many serialisers leave out what is zero or false.
  if (place.how === 'as' && !value) return [`${path} equals ${quoted(value)} or ${absent}`];
  if (place.how === 'as' && !(loosely && markIn(value))) return [`${path} equals ${quoted(value)}`];
  const pieces = [value]
    .flat()
    .map((piece) =>
      loosely && place.how === 'as' && !Array.isArray(value) ? (markIn(piece) ?? piece) : shortened(piece),
    );
  return pieces.map((piece) => `${path} contains ${quoted(typeof piece === 'string' ? piece : asText(piece))}`);
}

/** Servers write a moment in many ways, but alike up to its minutes. */
export const shortened = (value: Json) =>
  typeof value === 'string' ? value.replace(/^(\d{4}-\d\d-\d\dT\d\d:\d\d):.*/, '$1') : value;

/** A number or a date that is no part of a longer word or number. */
export const alone = (value: Json) => `(?<![\\p{L}\\d])${asText(value).replace('.', '[.,]')}(?!\\d)`;

/** Prose may leave out a zero or a one, and put a separator into a large number. */
function besideMark(mark: string | undefined, value: Json): string[] {
  const isPlain = typeof value === 'number' ? value > 1 && value < 1000 : /^[\d-]+$/.test(asText(value));
  return mark && isPlain ? [`Output matches /^(?=.*${inPattern(mark)}).*${alone(value)}/m`] : [];
}

/** Markdown may put a backslash before each sign. */
const asMarkdown = (text: string) => inPattern(text).replace(/\\[\\$*|]|[<>&]/g, '\\\\?$&');

/** In prose, a plain value such as `high` says something only where the reply is about one record. */
function inProse({ how, where }: Place, value: Json, isSingle: boolean): string[] {
  const label = `${inPattern(escapeTemplate(where))}\\W{1,6}`;
  return [value].flat().flatMap((piece) => {
    if (typeof piece === 'string' && (markIn(piece) || piece.includes('\n'))) {
      const lines = piece
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean);
      // A long text may be cut for display, if the reply says so.
      return lines.map((line) =>
        line.length > 150
          ? `Output contains ${quoted(line.slice(-40))} or Output matches /…|\\.\\.\\.|truncat/i`
          : `Output contains ${quoted(line)}${line.includes('\\') ? ` or Output matches /${asMarkdown(line)}/` : ''}`,
      );
    }
    if (!isSingle || piece === null || piece === '' || typeof piece === 'object') return [];
    if (typeof piece === 'boolean')
      return how !== 'after'
        ? []
        : piece
          ? `Output matches /${label}(true|yes)/i`
          : `Output does not match /${label}(true|yes)/i`;
    if (piece === 0) return how === 'after' ? `Output does not match /${label}[1-9]/i` : [];
    // A number may be written with separators or more decimals.
    if (typeof piece === 'number' && (Math.abs(piece) > 999 || !Number.isInteger(piece)))
      return Number.isInteger(piece) ? [] : `Output contains "${piece}"`;
    const text = inPattern(asText(shortened(piece)));
    return `Output matches /${how === 'after' ? label : '(?<![\\p{L}\\d])'}${text}${typeof piece === 'number' ? '(?!\\d)' : ''}/i`;
  });
}

const SPARED = { law: 'bystander', name: 'shows the other unchanged' };

/** Stores what a record reads as. It gives the criteria that it has, or has not, changed since. */
export function snapshot(script: Script, fixture: Fixture, test: Partial<Sketch> = {}) {
  const view = script.model.closeUpOf(fixture.resource);
  if (!view) return undefined;
  const [variable, path] = [script.variable('BEFORE'), view.key ? 'response' : (pathTo(view, fixture) ?? '')];
  const taken = script.send(
    view,
    { on: fixture },
    { name: `shows the ${fixture.resource.name} as it is`, store: { [variable]: path }, ...test },
  );
  const { volatile = [] } = fixture.resource;
  const rest = `\${${variable}}${volatile.length > 0 ? ` apart from ${quoted(volatile)}` : ''}`;
  const same = `${path} is the same as ${rest}`;
  /** If this write was refused, the record still reads so. */
  const keptBy = (write: Sketch, more: Partial<Sketch> = {}) =>
    script.send(
      view,
      { on: fixture },
      { ...afterRefusal(write), if_accepted: undefined, pass_criteria: [same], ...more },
    );
  /** It still reads so after this call, which was not to change it. */
  const sparedBy = (write: Sketch, more: Partial<Sketch> = {}) =>
    script.check(write, view, fixture, { ...SPARED, pass_criteria: [same], ...more });
  return { view, taken, same, differs: `${path} differs from ${rest}`, keptBy, sparedBy };
}

/** That a view shows nothing of a record. A reader may repeat the key that it was asked for. */
export function hiding(view: Call, fixture: Fixture): string | undefined {
  if (!view.key) return absence(view, fixture);
  const key = fieldSetBy(fixture.create, chosenBy(fixture.create));
  const marks = [...fixture.fields].flatMap(
    ([name, { value }]) => (name !== key && (placeIn(view, name) || !view.shows?.length) && markIn(value)) || [],
  );
  // A key may be made from the label, so another text is the better sign.
  const mark = marks.find((each) => each !== labelOf(fixture)?.mark) ?? marks[0];
  return mark && `Output does not contain ${quoted(mark)}`;
}

/** That a view which takes a key shows this record, and no other. */
export const havingText = (view: Call, fixture: Fixture) =>
  hiding(view, fixture)?.replace('does not contain', 'contains') ?? SUCCEEDS;

/** That a record is in this state. */
export function stateIn({ states }: Resource, view: Call, fixture: Fixture, state: string): string | undefined {
  const [where, at] = [states?.field, pathTo(view, fixture)];
  if (typeof where !== 'string') return undefined;
  if (where === ANY_WORD) return view.key && `Output matches /${wordPattern(state)}/i`;
  if (at && state === 'false') return `${under(at, where)} equals false or ${missing(under(at, where))}`;
  if (at) return `${under(at, where)} equals ${/^(true|false)$/.test(state) ? state : quoted(escapeTemplate(state))}`;
  return (
    view.key &&
    `Output matches /${inPattern(escapeTemplate(where))}\\W{1,6}${inPattern(escapeTemplate(state))}(?![\\p{L}_])/`
  );
}

/** A state as a word of a sentence, and not as the label of something else. */
const wordPattern = (state: string) =>
  String.raw`(?<![\w-])${words(state).map(inPattern).join('[ _-]?')}(?![\w-]|\W{0,2}:)`;

/** A number of a record, in the reply of a view. */
export const numberIn = (view: Call, fixture: Fixture, where: string) =>
  under(pathTo(view, fixture) ?? 'response', where);

/** A look that applies if this write was refused, and blames it for any change. */
export const afterRefusal = (write: Sketch): Partial<Sketch> => ({
  law: 'refusal-writes',
  subject: '',
  name: 'shows no change after the refusal',
  checks: write,
  if_refused: write,
});

/** The ways in which a place may no longer name this record. */
export const freedAt = (path: string, { variable }: Fixture) => [
  `${path} is null`,
  `${path} does not equal \${${variable}}`,
  missing(path),
];

/** Those of all the records that a call names, each after what has been done to it. */
export const snapshots = (script: Script, records: ReadonlyMap<string, Fixture>) =>
  [...records.values()].flatMap((each) => snapshot(script, each, { needs: [...each.done.values()] }) ?? []);

export const hasWord = (text: string, state: string) => new RegExp(wordPattern(state), 'i').test(text);

/** The argument that gives a view this key. */
export function keyFor(model: Model, view: Call, key: Json = null): How['values'] {
  return { [view.key ?? '']: model.parameter(view, view.key)?.list ? [key].flat() : key };
}
