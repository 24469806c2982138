import { best, groupBy } from '../../core/lists.js';
import { words } from '../../core/text.js';
import { NEXT_LINK } from '../../mcp/http-facts.js';
import type { Guess, Operation, Parameter } from '../operations.js';
import { FETCHES, hazardOf } from './hazards.js';
import { isReading, isSureVerb, readName, singular, stemOf } from './verbs.js';

/** An operation of an API with its path. In `steps`, a parameter is `{}`, since paths differ in what they call one. */
interface Route {
  op: Operation;
  method: string;
  steps: string[];
  /** The parameter of each step that has one. */
  keys: (Parameter | undefined)[];
}

const ANY = '{}';
const REACHES_OUT = /\b(web ?)?hooks?\b|\bmirror|\bmigrat/;
const NAMING = /^(name|slug|key|code|handle|login|user ?name)$/;

/** In an API, the method and the path say what an operation does, and to which kind of record, better than its name. */
export function followRoutes(operations: readonly Operation[]): void {
  const routes = operations.flatMap(routeOf);
  const byPath = groupBy(routes, ({ steps }) => steps.join('/'));
  const at = (steps: string[]): Route[] => byPath.get(steps.join('/')) ?? [];
  // `/cards/{id}` holds what is posted to `/boards/{id}/cards`.
  const keyed = new Set(routes.flatMap(({ steps }) => steps.filter((_, i) => steps[i + 1] === ANY).map(stemsOf)));
  const isCollection = (step = ANY) =>
    step !== ANY && !verbIn(step) && (keyed.has(stemsOf(step)) || singular(step) !== step);
  const posts = routes.filter(({ method, steps }) => method === 'POST' && isCollection(steps.at(-1)));

  /** What makes the record that a path ends in the key of. */
  const makersOf = (steps: string[]): Route[] => {
    const end = steps.findLastIndex((step) => step !== ANY) + 1;
    const [collection, amount] = [steps.slice(0, end), steps.length - end];
    const alike = posts.filter((post) => stemsOf(post.steps.at(-1)) === stemsOf(collection.at(-1)));
    const own = alike.filter((post) => at(collection).includes(post));
    if (amount === 1 && own.length > 0) return own;
    const put = at(steps).filter(
      ({ method, op, keys }) => method === 'PUT' && op.parameters.some((each) => !keys.includes(each)),
    );
    // The repository at `/repos/{owner}/{name}` is one that was made under its owner.
    if (amount > 1) {
      const under = alike.filter(({ steps: theirs }) => theirs.filter((step) => step === ANY).length === amount - 1);
      return [
        best(
          under,
          (post) =>
            1 / post.steps.length +
            Number(
              stemsOf(post.steps[0]) !== '' && at(post.steps.slice(0, -2)).some(({ method }) => method === 'POST'),
            ),
        ) ?? [],
      ].flat();
    }
    const shared = (post: Route) => post.steps.findIndex((step, i) => step !== steps[i]);
    const homeless = alike.filter((post) => at([...post.steps, ANY]).length === 0);
    const rivals = put.length > 0 ? put : homeless.length > 0 ? homeless : alike;
    return rivals.filter((post) => shared(post) === Math.max(...rivals.map(shared)));
  };
  const holdersOf = ({ steps }: Route, i: number): Route[] => {
    const run = steps.findIndex((step, j) => j > i && step !== ANY);
    const end = run === -1 ? steps.length : run;
    const [maker] = makersOf(steps.slice(0, end));
    if (end === i + 1) return makersOf(steps.slice(0, end));
    const place = maker?.steps.flatMap((step, j) => (step === ANY ? j : [])).at(i + 1 - end);
    return maker && place !== undefined ? holdersOf(maker, place) : makersOf(steps.slice(0, i + 1));
  };

  const makers = new Set([...posts, ...routes.flatMap(({ steps }) => (steps.at(-1) === ANY ? makersOf(steps) : []))]);
  const namesakes = groupBy(makers, ({ steps }) => stemsOf(steps.findLast((step) => step !== ANY)));
  const nounOf = (steps: string[]) => {
    const literals = steps.filter((step) => step !== ANY && !/^(api|v\d+)$/.test(step));
    const isShared = (namesakes.get(stemsOf(literals.at(-1)))?.length ?? 0) > 1;
    return literals.slice(isShared ? -2 : -1).flatMap(words);
  };
  for (const route of routes) {
    const { op, method, steps, keys } = route;
    for (const [i, key] of keys.entries())
      if (key)
        bind(
          key,
          holdersOf(route, i)
            .map((holder) => holder.op)
            .filter((each) => each !== op),
        );
    const last = steps.at(-1) ?? '';
    const verb = verbIn(last);
    const subject = verb && words(last).length === 1 ? steps.slice(0, -1) : steps;
    const [maker] = subject.at(-1) === ANY ? makersOf(subject) : [];
    const noun = verb && subject === steps ? readName(words(last)).others : nounOf((maker ?? { steps: subject }).steps);
    const guess =
      verb && (method === 'POST' || method === 'GET') ? verb : guessOf(route, makers.has(route), isCollection(last));
    const sounds = method === 'POST' && isReading(guess) ? 'reads' : guess && !isReading(guess) ? 'writes' : op.sounds;
    Object.assign(op, { guess, sounds, noun: noun.map(stemOf).join(' '), title: noun.map(singular).join('_') });
    const path = steps.flatMap(words).join(' ');
    const does =
      { GET: 'get', DELETE: 'delete', PATCH: 'update' }[method] ??
      (/create|put|update/.test(guess ?? '') ? 'create' : '');
    op.hazard ??=
      hazardOf(op, `${does} ${path}`.trim(), does) ??
      (sounds === 'writes' && REACHES_OUT.test(path) ? FETCHES : undefined);
  }
  for (const route of makers) chooseKey(route, routes);
  // What is made elsewhere than its path needs could never be found again, nor deleted.
  for (const post of posts) {
    const homes = routes.filter(
      ({ steps }) =>
        steps.at(-1) === ANY && steps.at(-2) === ANY && stemsOf(steps.at(-3)) === stemsOf(post.steps.at(-1)),
    );
    const isHome = ({ steps }: Route) => makersOf(steps).includes(post);
    if (homes.length > 0 && !homes.some(isHome)) post.op.guess = 'act';
  }
  followLinks(operations);
}

function routeOf(op: Operation): Route[] {
  const { http } = op.tool;
  if (!http) return [];
  for (const parameter of op.parameters) {
    parameter.place = Object.hasOwn(http.places, parameter.path[0] ?? '')
      ? http.places[parameter.path[0] ?? '']
      : undefined;
    // Only a reply gives it.
    if (parameter.name === NEXT_LINK && !parameter.place) Object.assign(parameter, { kind: 'other', sense: undefined });
    // A header is about the request, and is no field of a record.
    if (/header|cookie/.test(parameter.place ?? ''))
      parameter.sense = parameter.sense === 'revision' ? 'revision' : 'control';
  }
  // `/notes/{id}.json` is `/notes/{id}`, and `/jobs/{id}:cancel` is `/jobs/{id}/cancel`.
  const written = http.path
    .replace(/\.json$|[?#].*/, '')
    .split(/[/:]/)
    .filter(Boolean);
  const names = written.map((step) => /\{([^{}]+)\}/.exec(step)?.[1]);
  const keys = names.map((name) =>
    op.parameters.find(({ label, path }) => path.length === 1 && path[0] === name && label),
  );
  return op.action === undefined
    ? [{ op, method: http.method, steps: written.map((step, i) => (names[i] ? ANY : step)), keys }]
    : [];
}

const stemsOf = (step = '') => words(step).map(stemOf).join(' ');

/** What a step such as `search` or `createNote` says that it does. */
function verbIn(step: string): Guess | undefined {
  const { verb = '', guess } = readName(words(step));
  return isSureVerb(verb) ? guess : undefined;
}

function guessOf({ method, steps, op }: Route, isMaker: boolean, isCollection: boolean): Guess | undefined {
  const isItem = steps.at(-1) === ANY;
  if (isMaker) return isItem ? 'put' : 'create';
  if (op.tool.annotations?.readOnlyHint) return isItem || (!isCollection && steps.includes(ANY)) ? 'read' : 'list';
  const takesKey = op.parameters.some(({ required, sense }) => required && sense === 'key');
  if (method === 'DELETE')
    return isItem || (takesKey && !steps.includes(ANY)) ? 'delete' : steps.includes(ANY) ? 'act' : 'wipe';
  const hasFields = op.parameters.some(({ place }) => place !== 'path');
  return hasFields && (isItem || (method !== 'POST' && !steps.includes(ANY))) ? 'update' : 'act';
}

function bind(key: Parameter, makers: Operation[]): void {
  if (key.kind === 'choice') return;
  key.makers = makers;
  if (makers.length === 0) return;
  key.sense = 'key';
  // A record's `id` is often another number than the one in its path.
  key.keyField = /\b(index|number|iid)$/.test(words(key.name).join(' ')) ? 'number' : undefined;
}

/** A path that takes text, and does not call it an id, takes the name that the record was given. */
function chooseKey({ op, keys, method }: Route, routes: readonly Route[]): void {
  const takers = routes.flatMap((route) => route.keys.at(-1) ?? []).filter(({ makers }) => makers?.includes(op));
  const names = op.parameters.filter(
    ({ required, kind, place, name }) =>
      required &&
      kind === 'text' &&
      place !== 'path' &&
      (NAMING.test(words(name).join(' ')) || /\bname$/.test(words(name).join(' '))),
  );
  const isNamed =
    takers.length > 0 &&
    takers.every(({ kind, name }) => kind === 'text' && !/\b(id|uuid|uid)$/.test(words(name).join(' ')));
  const own = names.find(({ name }) => takers.some((taker) => taker.name === name));
  const isSlug = takers.some(({ name }) => /slug|key|code/i.test(name));
  op.chooses = (method === 'PUT' ? keys.at(-1) : isNamed ? (own ?? (isSlug ? undefined : names[0])) : undefined)?.label;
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
