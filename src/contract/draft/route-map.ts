import pluralize from 'pluralize';
import { best, groupBy } from '../../core/lists.js';
import { words } from '../../core/text.js';
import type { Guess, Operation, Parameter } from '../operations.js';
import { isSureVerb, readName, stemOf } from './verbs.js';

/** An operation of an API with its path. In `steps`, a parameter is `{}`, since paths differ in what they call one. */
export interface Route {
  op: Operation;
  method: string;
  steps: string[];
  /** The parameter of each step that has one. */
  keys: (Parameter | undefined)[];
}

export const ANY = '{}';

const stemsOf = (step = '') => words(step).map(stemOf).join(' ');
const kindOf = (steps: string[]) => stemsOf(steps.findLast((step) => step !== ANY));

/** What a step such as `search` or `createNote` says that it does. */
export function verbIn(step: string): Guess | undefined {
  const { verb = '', guess } = readName(words(step));
  return isSureVerb(verb) ? guess : undefined;
}

/** Which operations of an API make the records that its paths name. */
export class RouteMap {
  readonly routes: Route[];
  readonly makers: Set<Route>;
  readonly #byPath: Map<string, Route[]>;
  readonly #keyed: Set<string>;
  readonly #posts: Map<string, Route[]>;

  constructor(operations: readonly Operation[]) {
    const routes = operations.flatMap(routeOf);
    this.routes = routes;
    this.#byPath = groupBy(routes, ({ steps }) => steps.join('/'));
    this.#keyed = new Set(
      routes.flatMap(({ steps }) => (steps.includes(ANY) ? stemsOf(steps[steps.indexOf(ANY) - 1]) : [])),
    );
    const posts = routes.filter(({ method, steps }) => method === 'POST' && this.isCollection(steps));
    this.#posts = groupBy(posts, ({ steps }) => kindOf(steps));
    const items = routes.filter(({ steps }) => steps.at(-1) === ANY);
    const owners = new Set(items.flatMap(({ steps }) => this.makersOf(steps)));
    // What is made elsewhere than a path with two keys needs could never be found again, nor deleted.
    const paired = new Set(
      items.flatMap(({ steps }) => (steps.at(-2) === ANY && this.makersOf(steps).length > 0 ? kindOf(steps) : [])),
    );
    this.makers = new Set([...posts.filter((post) => owners.has(post) || !paired.has(kindOf(post.steps))), ...owners]);
  }

  /** Whether a path ends in a plural, or in a word that a key follows. */
  isCollection(steps: string[]): boolean {
    const step = steps.at(-1) ?? ANY;
    const isKeyed = this.#keyed.has(stemsOf(step)) || this.#byPath.has([...steps, ANY].join('/'));
    return step !== ANY && !verbIn(step) && (isKeyed || pluralize.singular(step) !== step);
  }

  /** What makes the record whose key a path ends in. */
  makersOf(steps: string[]): Route[] {
    const end = steps.findLastIndex((step) => step !== ANY) + 1;
    const alike = this.#posts.get(kindOf(steps)) ?? [];
    if (steps.length - end > 1) {
      // The repository at `/repos/{owner}/{name}` is one that was made under its owner.
      const under = alike.filter(({ keys }) => keys.filter(Boolean).length === steps.length - end - 1);
      const rank = ({ steps: own }: Route) => 1 / own.length + this.#at(own.slice(0, -2), 'POST').length;
      return [best(under, rank) ?? []].flat();
    }
    const takesMore = ({ op, keys }: Route) => op.parameters.some((each) => !keys.includes(each));
    const puts = this.#at(steps, 'PUT').filter((put) => takesMore(put) && put.keys.at(-1)?.kind !== 'number');
    const choices = [
      alike.filter((post) => this.#at(steps.slice(0, end), 'POST').includes(post)),
      // `/cards/{id}` holds what is posted to `/boards/{id}/cards`.
      alike.filter((post) => !this.#byPath.has([...post.steps, ANY].join('/'))),
      puts.length > 0 ? this.#at(steps, 'POST') : [],
      puts,
      alike,
    ];
    const rivals = choices.find(({ length }) => length > 0) ?? [];
    const shared = (route: Route) => route.steps.findIndex((step, i) => step !== steps[i]);
    return rivals.filter((route) => shared(route) === Math.max(...rivals.map(shared)));
  }

  /** What makes the record that one step of a path names. */
  makersAt({ steps }: Route, i: number): Route[] {
    const after = steps.findIndex((step, j) => j > i && step !== ANY);
    const end = after === -1 ? steps.length : after;
    const [maker] = end > i + 1 ? this.makersOf(steps.slice(0, end)) : [];
    const place = maker?.steps.flatMap((step, j) => (step === ANY ? j : [])).at(i + 1 - end);
    return maker && place !== undefined ? this.makersAt(maker, place) : this.makersOf(steps.slice(0, i + 1));
  }

  /** The words for the records at a path. The labels of an issue are others than those of a board. */
  nounOf(steps: string[]): string[] {
    const literals = steps.filter((step) => step !== ANY && !/^(api|v\d+)$/.test(step));
    const namesakes = [...this.makers].filter((maker) => kindOf(maker.steps) === kindOf(steps));
    return literals.slice(namesakes.length > 1 ? -2 : -1).flatMap(words);
  }

  #at(steps: string[], method: string): Route[] {
    return this.#byPath.get(steps.join('/'))?.filter((route) => route.method === method) ?? [];
  }
}

function routeOf(op: Operation): Route[] {
  const { http } = op.tool;
  if (!http || op.action !== undefined) return [];
  // `/notes/{id}.json` is `/notes/{id}`, and `/jobs/{id}:cancel` is `/jobs/{id}/cancel`.
  const written = http.path
    .replace(/\.json$|[?#].*/, '')
    .split(/[/:]/)
    .filter(Boolean);
  const names = written.map((step) => /\{([^{}]+)\}/.exec(step)?.[1]);
  const keys = names.map((name) => op.parameters.find(({ path }) => path.length === 1 && path[0] === name));
  return [{ op, method: http.method, steps: written.map((step, i) => (names[i] ? ANY : step)), keys }];
}
