import { textsIn } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import type { TestCase } from './types.js';
import { dependencies, variablesUsed, withDependencies } from './wiring.js';

/** How many earlier tests that merely share a value are taken to matter, the nearest first. */
const MOST_SHARERS = 20;

/** Which earlier tests of a plan have a bearing on a test. */
export class Relations {
  readonly #tests: readonly TestCase[];
  readonly #places: Map<string, number>;
  readonly #graph: Map<string, string[]>;
  #sharers: Map<string, number[]> | undefined;

  constructor(tests: readonly TestCase[]) {
    this.#tests = tests;
    this.#places = new Map(tests.map(({ id }, place) => [id, place]));
    this.#graph = dependencies(tests);
  }

  test(id: string): TestCase | undefined {
    return this.#tests[this.#places.get(id) ?? -1];
  }

  /** The tests that what it expects rests on, in order. */
  needed(id: string): string[] {
    return this.#earlier(id, [id]);
  }

  /** Those, and the tests that worked on the same records before it. A person's plan need not say which they are. */
  before(id: string): string[] {
    const [place = 0, test] = [this.#places.get(id), this.test(id)];
    if (!test) return [];
    const others: string[] = [];
    for (let at = place - 1; test.scenario && this.#tests[at]?.scenario === test.scenario; at--)
      others.push(this.#tests[at]?.id ?? '');
    return this.#earlier(id, [id, ...(test.generated ? others : [...others, ...this.#sharing(test, place)])]);
  }

  #earlier(id: string, ids: string[]): string[] {
    const placeOf = (each: string) => this.#places.get(each) ?? Number.POSITIVE_INFINITY;
    const all = [...withDependencies(ids, this.#graph)];
    return all.filter((each) => placeOf(each) < placeOf(id)).sort((a, b) => placeOf(a) - placeOf(b));
  }

  #sharing(test: TestCase, place: number): string[] {
    this.#sharers ??= this.#index();
    const quoted = test.pass_criteria.flatMap((sentence) =>
      [...sentence.matchAll(/"([^"]+)"/g)].map(([, text]) => `"${text}`),
    );
    const found = [...this.#valuesOf(test), ...quoted].flatMap((value) => {
      const places = this.#sharers?.get(value) ?? [];
      const end = firstFrom(places, place);
      // Two calls of one tool with the same text are two examples, and no story.
      const bears = (at: number) => !value.startsWith('"') || this.#tests[at]?.tool !== test.tool;
      return places.slice(Math.max(0, end - MOST_SHARERS), end).filter(bears);
    });
    const nearest = [...new Set(found)].sort((a, b) => a - b).slice(-MOST_SHARERS);
    return nearest.flatMap((at) => this.#tests[at]?.id ?? []);
  }

  /** The stored variables that a test uses, and the texts that it sends, each of those after a quotation mark. */
  #valuesOf(test: TestCase): string[] {
    const needed = new Set(this.#graph.get(test.id)?.flatMap((id) => Object.keys(this.test(id)?.store ?? {})));
    const texts = textsIn(test.parameters).filter((text) => text !== '' && !/^\$\{[^}]*\}$/.test(text));
    return [...variablesUsed(test).filter((name) => needed.has(name)), ...texts.map((text) => `"${text}`)];
  }

  #index(): Map<string, number[]> {
    const uses = this.#tests.flatMap((test, place) =>
      test.mode === 'negative' ? [] : [...new Set(this.#valuesOf(test))].map((value) => ({ value, place })),
    );
    return new Map(
      [...groupBy(uses, ({ value }) => value)].map(([value, own]) => [value, own.map(({ place }) => place)]),
    );
  }
}

/** The index of the first number in a sorted list that is at least `least`. */
function firstFrom(sorted: readonly number[], least: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? least) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
