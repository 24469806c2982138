import type { Json } from '../../core/json.js';
import { compact } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { escapeRegExp, folded, words } from '../../core/text.js';
import type { Filter } from '../notation.js';
import type { Operation, Parameter, Sense } from '../operations.js';
import type { Paging } from '../types.js';
import { about } from './parameters.js';
import { stemOf } from './verbs.js';

/** The parameters that page a list: by their names, or else by their bounds and defaults. */
export function pagingOf({ parameters }: Operation): Paging {
  const open = parameters.filter(({ required, path }) => !required && path.length === 1);
  const numbers = open.filter(({ kind, sense, item }) => kind === 'number' && !sense && item.type === 'integer');
  const named = (sense: Sense) => open.find((parameter) => parameter.sense === sense);
  const size =
    named('size') ??
    numbers.find(
      ({ item }) =>
        item.minimum === 1 && (item.maximum ?? 0) < 100_000 && (item.maximum ?? Number(item.default ?? 0)) > 1,
    );
  const others = size
    ? numbers.filter((parameter) => parameter !== size && (parameter.item.maximum ?? 1e6) >= 1e6)
    : [];
  const offset = named('offset') ?? others.find(({ item }) => item.minimum === 0 && item.default === 0);
  const page = named('page') ?? others.find(({ item }) => item.minimum === 1 && item.default === 1);
  return compact({ size: size?.label, offset: offset?.label, page: page?.label, cursor: named('cursor')?.label });
}

/** The largest page that a list is asked for. */
export const widest = ({ item }: Parameter) => Math.min(item.maximum ?? 100, 200);

/** Where a page says how many records there are in all. */
export const isTotal = (name: string) =>
  /^(total|totale|totaal|gesamt)(count|items|results|records|anzahl)?$/.test(folded(name));

/** Where it says how many pages they make. */
export const isPageCount = (name: string) =>
  /^((total|num|anzahl)e?(pag(es|inas|ine)|seiten)|pagecount|pages)$/.test(folded(name));

/** The parameters of a list that select by one of these fields: they have its name, or its options. */
export function filtersOf({ parameters, action }: Operation, fields: ReadonlyMap<string, Parameter>): Filter[] {
  const stems = (name: string) =>
    words(name)
      .map(stemOf)
      .filter((stem) => !/^(is|filter|by|only|has|with)$/.test(stem));
  const bounds = /^(min|max|minimum|maximum|from|to|until|sinc|after|befor|start|end|on|at|dat|tim)$/;
  const core = (name: string) =>
    stems(name)
      .filter((stem) => !bounds.test(stem))
      .join();
  return parameters.flatMap((parameter): Filter[] => {
    const { label, kind, sense, item, name } = parameter;
    // A tool with several actions has the parameters of its create too.
    if (
      action !== undefined &&
      fields.has(name) &&
      !new RegExp(`filter|\\b${escapeRegExp(action)}\\b`, 'i').test(about(parameter))
    )
      return [];
    const alike = [...fields].filter(
      ([, field]) =>
        field.kind === kind ||
        (kind === 'text' && field.kind === 'formatted') ||
        (kind === 'formatted' && field.kind === 'text'),
    );
    if (sense === 'low' || sense === 'high') {
      const same = alike.filter(([field]) => core(field) === core(name));
      // A bare `since` may be about the server's own stamps.
      const isBare =
        core(name) === '' && kind === 'moment' && !/\b(updated|created|modified)\b/i.test(about(parameter));
      const [[field] = [], rival] = same.length > 0 || !isBare ? same : alike;
      return field && (!rival || kind === 'moment')
        ? [{ parameter: label, how: sense === 'low' ? 'from' : 'until', field }]
        : [];
    }
    const texts = [...fields].filter(([, field]) => field.kind === 'text' && field.required);
    const [first] = texts.find(([, { sense }]) => sense === 'key' || sense === 'path') ?? texts[0] ?? [];
    if (kind === 'text' && first && /^prefix$/i.test(name)) return [{ parameter: label, how: 'is', field: first }];
    // A list is given the path of a folder, not that of a record.
    if (
      sense === 'path' ||
      (sense && !['state', 'label', 'long', 'key'].includes(sense) && !fields.get(name)?.required)
    )
      return [];
    const hasOptions = ({ item: own }: Parameter) =>
      kind === 'choice' && own.enum?.every((option) => item.enum?.includes(option));
    const [field] =
      alike.find(([own]) => stems(own).join() === stems(name).join()) ?? alike.find(([, own]) => hasOptions(own)) ?? [];
    return field ? [{ parameter: label, how: 'is', field }] : [];
  });
}

/** A flag such as "only pinned ones" filters when it is true, and says nothing when it is false. */
export const isOneSided = (parameter: Parameter) =>
  parameter.shape.default === false ||
  /only/i.test(parameter.name) ||
  (/\b(if|when) (set|true)\b/i.test(about(parameter)) && !/false/i.test(about(parameter)));

/** The field that an option of a sorting parameter names. */
export function sortedBy(option: Json, fields: Iterable<string>): string | undefined {
  const named = folded(asText(option).replace(/^[-+]|[_: -]?(asc|desc)(ending)?$/i, ''));
  const all = [...fields];
  // "price" is short for `price_cents`.
  const [only, other] = all.filter((field) => words(field).includes(named));
  return all.find((field) => folded(field) === named) ?? (other ? undefined : only);
}

/** Options that name fields may as well say where to look, or what to show. So the parameter has to speak of an order. */
export const sortsBy = (parameter: Parameter, fields: readonly string[]) =>
  (parameter.sense === 'sort' || /sort|order|ord[ei]n|\btri\b/i.test(`${parameter.name} ${about(parameter)}`)) &&
  (parameter.item.enum ?? []).some((option) => sortedBy(option, fields));

/** Whether a list with no parameter for the direction says that it sorts upwards. */
export const saysItAscends = ({ tool: { description = '' } }: Operation) =>
  /\b(ascend|aufsteigend|crescente|croissant|oplopend)/i.test(description) &&
  !/descend|absteigend|decrescente|décroissant|aflopend|first|zuerst/i.test(description);

/** Which way an option sorts, if it says. */
export function isDescending(option: Json): boolean | undefined {
  const text = asText(option);
  return /^-|desc/i.test(text) || (/asc/i.test(text) ? false : undefined);
}

/** A least or a greatest value is one of those that are meant, as is the day that a range is from. */
export const isClosed = ({ name, format }: Parameter) =>
  /^(min|max)|(min|max)$/i.test(name) || (format === 'date' && /from/i.test(name));

/** The flag with which a list also shows the records that it otherwise leaves out: those in this state, or else the deleted ones. */
export function revealing({ parameters }: Operation, state?: string): Parameter | undefined {
  const isAbout = (rest: string) =>
    state === undefined ? /^(deleted|removed|trash)/.test(rest) : rest !== '' && rest === folded(state);
  return parameters.find(
    ({ kind, name, shape }) =>
      kind === 'flag' && shape.default !== true && isAbout(/^(?:include|show|with)(.+)/.exec(folded(name))?.[1] ?? ''),
  );
}

/** Whether a query is said to be a pattern, which may rightly be refused for its syntax. */
export const takesPattern = (query: Parameter | undefined) =>
  query !== undefined && /pattern|regex|regular exp|glob/i.test(`${query.name} ${about(query)}`);
