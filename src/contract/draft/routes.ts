import pluralize from 'pluralize';
import { groupBy } from '../../core/lists.js';
import { words } from '../../core/text.js';
import { NEXT_LINK } from '../../mcp/http/facts.js';
import { type Guess, isRequiredKey, type Operation, type Parameter } from '../operations.js';
import type { Role } from '../types.js';
import { FETCHES, hazardOf } from './hazards.js';
import { ANY, type Route, RouteMap, verbIn } from './route-map.js';
import { isReading, isSureVerb, readName, stemOf } from './verbs.js';

/** The writes that are never tried unasked, by the words of their paths. */
const HAZARDS: [does: string, path: RegExp][] = [
  [FETCHES, /\b(web ?)?hooks?\b|\bmirror|\bmigrat/],
  ['puts a record where cleanup would not find it', /\b(forks?|clone|copy|duplicate|transfer|rename)$/],
];

const spaced = (name: string) => words(name).join(' ');

/** In an API, the method and the path say what an operation does, and to which kind of record, better than its name. */
export function followRoutes(operations: readonly Operation[]): void {
  for (const op of operations) for (const parameter of op.tool.http ? op.parameters : []) place(op, parameter);
  const map = new RouteMap(operations);
  for (const route of map.routes) {
    const { op, method, steps, keys } = route;
    for (const [i, key] of keys.entries()) {
      const makers = key && map.makersAt(route, i).flatMap((maker) => (maker === route ? [] : maker.op));
      if (makers) bind(key, makers);
    }
    const last = steps.at(-1) ?? '';
    // What is got at `/notes/new` is a form, or the newest.
    const verb = method === 'GET' && words(last)[0] === 'new' ? undefined : verbIn(last);
    const subject = verb && words(last).length === 1 ? steps.slice(0, -1) : steps;
    const [maker] = subject.at(-1) === ANY ? map.makersOf(subject) : [];
    const noun = verb && subject === steps ? readName(words(last)).others : map.nounOf(maker?.steps ?? subject);
    const guess = (/POST|GET/.test(method) && verb) || guessOf(route, map);
    Object.assign(op, { guess, noun: noun.map(stemOf).join(' '), title: noun.map(pluralize.singular).join('_') });
    // The first word of `issueGetIssue` is no verb.
    const named = readName(words(op.name));
    const isMisread = named.guess && !isReading(named.guess) && !isSureVerb(named.verb ?? '');
    op.sounds = !isReading(guess) ? 'writes' : isMisread ? 'reads' : op.sounds;
    const path = spaced(steps.join(' '));
    const does = /^(list|read|create|update|delete)$/.test(guess) ? guess : guess === 'put' ? 'create' : '';
    op.hazard ??= hazardOf(op, `${does} ${path}`.trim(), does);
    if (op.sounds === 'writes') op.hazard ??= HAZARDS.find(([, pattern]) => pattern.test(path))?.[0];
  }
  for (const route of map.makers) chooseKey(route, map.routes);
  followLinks(operations);
  for (const route of map.makers) route.op.listers = listersOf(route, map.routes);
  for (const route of map.routes) if (route.op.guess === 'update') spareKey(route);
}

/** A PUT replaces the record, and may make one. Many a DELETE answers 204 whatever was there. */
export function claimsOfMethod({ tool }: Operation, role: Role): Record<string, boolean> {
  if (role === 'update' && tool.http?.method === 'PUT') return { keeps_others: false, refuses_unknown: false };
  return role === 'delete' && tool.http ? { refuses_unknown: false } : {};
}

function place({ tool }: Operation, parameter: Parameter): void {
  parameter.place = Object.entries(tool.http?.places ?? {}).find(([name]) => name === parameter.path[0])?.[1];
  // Only a reply gives it.
  if (parameter.name === NEXT_LINK && !parameter.place) Object.assign(parameter, { kind: 'other', sense: undefined });
  // A header is about the request, and is no field of a record.
  if (/header|cookie/.test(parameter.place ?? '') && parameter.sense !== 'revision') parameter.sense = 'control';
}

function guessOf(route: Route, map: RouteMap): Guess {
  const { method, steps, op } = route;
  const [isItem, isKeyed] = [steps.at(-1) === ANY, steps.includes(ANY)];
  if (map.makers.has(route)) return method === 'PUT' ? 'put' : 'create';
  if (op.tool.annotations?.readOnlyHint) return isItem || (isKeyed && !map.isCollection(steps)) ? 'read' : 'list';
  const takesKey = op.parameters.some(isRequiredKey);
  if (method === 'DELETE') return isItem || (takesKey && !isKeyed) ? 'delete' : isKeyed ? 'act' : 'wipe';
  const hasFields = op.parameters.some(({ place }) => place !== 'path');
  return hasFields && (isItem || (method !== 'POST' && !isKeyed)) ? 'update' : 'act';
}

function bind(key: Parameter, makers: Operation[]): void {
  if (key.kind === 'choice') return;
  key.makers = makers;
  if (makers.length > 0) key.sense = 'key';
  // A record's `id` is often another number than the one in its path.
  if (/\b(index|number)$/.test(spaced(key.name))) key.keyField = 'number';
}

/** A path that takes text, and does not call it an id, takes the name that the record was given. */
function chooseKey({ op, keys }: Route, routes: readonly Route[]): void {
  const takers = routes.flatMap((route) => route.keys.at(-1) ?? []).filter(({ makers }) => makers?.includes(op));
  const texts = op.parameters.filter(({ required, kind, place }) => required && kind === 'text' && place !== 'path');
  const isNamed = ({ kind, name }: Parameter) => kind === 'text' && !/\b(id|uu?id|slug|key|code)$/.test(spaced(name));
  const same = texts.find(({ name }) => takers.some((taker) => taker.name === name));
  const name = takers.length > 0 && takers.every(isNamed) ? texts.find(({ name }) => /name$/i.test(name)) : undefined;
  op.chooses = (keys.at(-1) ?? same ?? name)?.label;
}

/** Where a key is known only under its parents, a list of all such records may have it many times. */
function listersOf({ op, keys }: Route, routes: readonly Route[]): Operation[] {
  const depth = (own: Route['keys']) => own.filter(Boolean).length;
  const isScoped = routes.some((route) => depth(route.keys) > 1 && route.keys.at(-1)?.makers?.includes(op));
  const isAlike = (noun: string) => noun === '' || noun.split(' ').at(-1) === op.noun.split(' ').at(-1);
  return routes.flatMap((route) =>
    isAlike(route.op.noun) && !(isScoped && depth(route.keys) < depth(keys.slice(0, -1))) ? route.op : [],
  );
}

/** To set the name that a record's path has would move the record. */
function spareKey({ op, keys }: Route): void {
  const chosen = keys.at(-1)?.makers?.flatMap(({ chooses }) => chooses ?? []) ?? [];
  const isIt = (name: string) => chosen.some((key) => key === name || (name === 'name' && /name$/i.test(key)));
  for (const each of op.parameters) if (!each.required && isIt(each.name.replace(/^new_/, ''))) each.sense = 'key';
}

/** The document's own `links` outweigh what the paths suggest. */
function followLinks(operations: readonly Operation[]): void {
  const byTool = groupBy(operations, ({ tool }) => tool.name);
  for (const op of operations.filter(({ tool }) => tool.http?.method === 'POST' && tool.http.links)) {
    for (const { tool, parameter, field } of op.tool.http?.links ?? []) {
      const [target] = byTool.get(tool) ?? [];
      const key = target?.parameters.find(({ label }) => label === parameter);
      // A link may also hand on the key of the record's parent, or belong to an action on a record that is there.
      const isOthers = op.parameters.some(({ name }) => name === field) && op.chooses !== field;
      if (!target || !key || isOthers || (key.makers?.length && !key.makers.includes(op))) continue;
      Object.assign(key, { makers: [op], sense: 'key', keyField: field });
      if (op.chooses !== field) op.chooses = undefined;
      if (op.guess === 'act') op.guess = 'create';
      if (/^(read|update|delete)$/.test(target.guess ?? '') && target.tool.http?.path.endsWith(`{${parameter}}`))
        Object.assign(target, { noun: op.noun, title: op.title });
    }
  }
}
