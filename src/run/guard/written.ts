import type { Json } from '../../core/json.js';
import { deepEqual, leavesOf } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import type { LeftBehind, TestResult } from '../../results/types.js';
import type { PlannedCall } from '../driver.js';
import type { Sight } from './lookout.js';
import { hasMarker } from './lookout.js';
import type { Whose } from './ownership.js';

interface Issued {
  /** The life of the server in which a reply gave it. */
  life: number;
  /** It can be told from another record with the same id: the call that made it carried the marker. */
  marked: boolean;
}

/** An id that is too long and too random to be given out twice. */
const UNREPEATABLE = /^(?=.*\d)(?=.*[a-z].*\d.*[a-z])[\w-]{20,}$/i;

/** What the tests that a person wrote have made. Their word is taken for it, until the server starts again. */
export class Written {
  readonly #marker: string;
  readonly #left: LeftBehind[] = [];
  /** The values that replies to such writes gave, and the values that the tests chose themselves. */
  readonly #issued = new Map<string, Issued>();
  readonly #chosen = new Set<string>();
  /** The calls that were to delete things, for a look at the end. */
  readonly deletions: { call: PlannedCall; things: LeftBehind[] }[] = [];

  constructor(marker: string) {
    this.#marker = marker;
  }

  get left(): LeftBehind[] {
    return [...this.#left];
  }

  /** What a replay has left is this run's to list. */
  inherit(replay: Written): void {
    this.#left.push(...replay.#left);
  }

  /** Takes in the result of a test that a person wrote and that may write. */
  made({ id, parameters = {}, calls = [], variables_stored = {}, created = {} }: TestResult, life: number): void {
    const sent = leavesOf([parameters, calls.map((call) => call.parameters ?? {})]).map(asText);
    const marked = sent.some((text) => hasMarker(text, this.#marker));
    for (const value of leavesOf([variables_stored, created]).map(asText)) {
      if (!sent.includes(value)) this.#issued.set(value, { life, marked });
      else if (Object.keys(created).length > 0 && !this.#issued.has(value)) this.#chosen.add(value);
    }
    for (const [list, handles] of Object.entries(created))
      this.#left.push(...handles.map((handle) => ({ list, handle, created_by: id })));
  }

  /** Takes in what any test has removed. */
  removed({ deleted = {} }: Pick<TestResult, 'deleted'>): LeftBehind[] {
    return Object.entries(deleted).flatMap(([list, handles]) =>
      handles.flatMap((handle) => {
        const at = this.#left.findLastIndex((thing) => thing.list === list && deepEqual(thing.handle, handle));
        return at === -1 ? [] : this.#left.splice(at, 1);
      }),
    );
  }

  /** Whether such a test made or was given this value, and it still means what it did. */
  vouchesFor(value: Json, life: number): boolean {
    return this.#chosen.has(asText(value)) || this.#issued.get(asText(value))?.life === life;
  }

  wasMarked(value: Json): boolean {
    return this.#issued.get(asText(value))?.marked || hasMarker(asText(value), this.#marker);
  }

  /** The values among these that a reply gave before a restart, and that could now name another's record. */
  staleAmong(values: readonly Json[], life: number): Json[] {
    return values.filter((value) => {
      const text = asText(value);
      const issued = this.#issued.get(text);
      return issued && issued.life !== life && !hasMarker(text, this.#marker) && !UNREPEATABLE.test(text);
    });
  }

  /** What a look at the record with this id shows about whose it is now. */
  learn(value: Json, sight: Sight, life: number): Whose {
    const issued = this.#issued.get(asText(value));
    if (sight.state !== 'present') return sight.state === 'absent' ? 'gone' : 'unproved';
    if (hasMarker(sight.text, this.#marker)) {
      this.#issued.set(asText(value), { life, marked: true });
      return 'ours';
    }
    if (!issued?.marked) return 'unproved';
    const at = this.#left.findLastIndex(({ handle }) => Object.values(handle).map(asText).includes(asText(value)));
    if (at !== -1) this.#left.splice(at, 1);
    return 'theirs';
  }
}
