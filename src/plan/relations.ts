import { textsIn } from '../core/json.js';
import { groupBy } from '../core/lists.js';
import type { Plan, TestCase } from './types.js';
import { dependencies, variablesUsed, withDependencies } from './wiring.js';

/** How many earlier tests that merely share a value are taken to matter, the nearest first. */
const MOST_SHARERS = 20;
const COUNTS = /(?<![\w.[-])\d|\bempty\b/i;

/** Which earlier tests of a plan have a bearing on a test. */
export class Relations {
  readonly #tests: readonly TestCase[];
  readonly #places: Map<string, number>;
  readonly #graph: Map<string, string[]>;
  readonly #phases: Plan['phases'];
  #sharers: Map<string, number[]> | undefined;

  constructor(tests: readonly TestCase[], phases: Plan['phases'] = []) {
    this.#tests = tests;
    this.#phases = phases;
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
    const sharers = test.generated ? this.#forerunners(test) : this.#story(test, place);
    return this.#earlier(id, [id, ...others, ...this.#idsAt(sharers)]);
  }

  /**
   * Those, and for a person's test that names no record but may count them, whatever may have changed one: the other
   * tools' calls in its phase, and the calls on records before that.
   */
  surveyed(id: string): string[] {
    const [place = 0, test] = [this.#places.get(id), this.test(id)];
    if (!test || test.generated || test.store || test.creates || this.#keysOf(test).length > 0) return this.before(id);
    const counts = test.pass_criteria.some((sentence) => COUNTS.test(sentence.replace(/"[^"]*"/g, '')));
    if (!counts && (Object.keys(test.parameters).length > 0 || this.before(id).length > 0)) return this.before(id);
    const starts = this.#phases.map(({ tests: [first] }) => this.#places.get(first?.id ?? '') ?? place + 1);
    const start = starts.findLast((at) => at <= place) ?? 0;
    const from = Math.max(0, place - 2 * MOST_SHARERS);
    const bears = (other: TestCase, i: number) =>
      !other.generated &&
      other.tool !== test.tool &&
      (other.store || other.creates || this.#keysOf(other).length > 0 || (from + i >= start && !isRefusal(other)));
    const others = this.#tests.slice(from, place).filter(bears).slice(-MOST_SHARERS);
    return this.#earlier(id, [...this.before(id), ...others.map((other) => other.id)]);
  }

  #earlier(id: string, ids: string[]): string[] {
    const placeOf = (each: string) => this.#places.get(each) ?? Number.POSITIVE_INFINITY;
    const all = [...withDependencies(ids, this.#graph)];
    return all.filter((each) => placeOf(each) < placeOf(id)).sort((a, b) => placeOf(a) - placeOf(b));
  }

  #idsAt(places: Iterable<number>): string[] {
    const nearest = [...new Set(places)].sort((a, b) => a - b).slice(-MOST_SHARERS);
    return nearest.flatMap((at) => this.#tests[at]?.id ?? []);
  }

  /** Scenarios may share a record, so the write that a test checks may not be that tool's first on it. */
  #forerunners({ checks = '' }: TestCase): number[] {
    const [place = 0, write] = [this.#places.get(checks), this.test(checks)];
    const isShared = ({ scenario }: TestCase) => scenario !== write?.scenario;
    const makers = this.#graph.get(checks)?.flatMap((id) => this.test(id) ?? []) ?? [];
    if (!write || write.creates || makers.length === 0 || !makers.every(isShared)) return [];
    const isLike = (other: TestCase | undefined) =>
      other?.tool === write.tool &&
      !isRefusal(other) &&
      Object.keys(write.parameters).every((name) => name in other.parameters);
    return this.#keysOf(write).flatMap((key) =>
      this.#using(key, place)
        .filter((at) => isLike(this.#tests[at]))
        .slice(-1),
    );
  }

  /** The tests that share a value with it, those on the records that these made, and those that made them ready. */
  #story(test: TestCase, place: number): Set<number> {
    const quoted = test.pass_criteria.flatMap((sentence) =>
      [...sentence.matchAll(/"([^"]+)"/g)].map(([, text]) => `"${text}`),
    );
    // Two calls of one tool with the same text are two examples, unless the second is to be refused for it.
    const bears = (value: string, at: number) =>
      !value.startsWith('"') || this.#tests[at]?.tool !== test.tool || isRefusal(test);
    const values = [...this.#valuesOf(test), ...quoted];
    const found = new Set(values.flatMap((value) => this.#using(value, place).filter((at) => bears(value, at))));
    const made = new Set<string>();
    for (const at of found) {
      const names = Object.keys(this.#tests[at]?.store ?? {}).filter((name) => !made.has(name));
      for (const name of made.size < MOST_SHARERS ? names : []) {
        made.add(name);
        for (const later of this.#using(name, place)) if (later > at) found.add(later);
      }
    }
    const readying = [...found].flatMap((at) =>
      this.#keysOf(this.#tests[at] as TestCase).flatMap((key) => this.#using(key, at)),
    );
    const isChange = (other: TestCase | undefined) => other && !other.store && !other.creates && !isRefusal(other);
    return new Set([...found, ...readying.filter((at) => isChange(this.#tests[at]))]);
  }

  /** The places of the nearest tests before `place` that use a value. */
  #using(value: string, place: number): number[] {
    this.#sharers ??= this.#index();
    const places = this.#sharers.get(value) ?? [];
    const end = firstFrom(places, place);
    return places.slice(Math.max(0, end - MOST_SHARERS), end);
  }

  /** The stored variables that a test uses. */
  #keysOf(test: TestCase): string[] {
    const stored = new Set(this.#graph.get(test.id)?.flatMap((id) => Object.keys(this.test(id)?.store ?? {})));
    return stored.size > 0 ? variablesUsed(test).filter((name) => stored.has(name)) : [];
  }

  /** Those, and the texts that it sends, each of those after a quotation mark. */
  #valuesOf(test: TestCase): string[] {
    const texts = textsIn(test.parameters).filter((text) => text !== '' && !/^\$\{[^}]*\}$/.test(text));
    return [...this.#keysOf(test), ...texts.map((text) => `"${text}`)];
  }

  #index(): Map<string, number[]> {
    // A call that was to be refused may have changed the record that it names all the same.
    const uses = this.#tests.flatMap((test, place) =>
      [...new Set(isRefusal(test) ? this.#keysOf(test) : this.#valuesOf(test))].map((value) => ({ value, place })),
    );
    return new Map(
      [...groupBy(uses, ({ value }) => value)].map(([value, own]) => [value, own.map(({ place }) => place)]),
    );
  }
}

const isRefusal = ({ mode }: TestCase) => mode === 'negative';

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
