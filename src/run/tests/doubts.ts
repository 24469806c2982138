import { textsIn } from '../../core/json.js';
import { words } from '../../core/text.js';
import { isOfData } from '../../findings/identity.js';
import { saysNotFound } from '../../mcp/reply.js';
import type { TestCase } from '../../plan/types.js';
import { variablesUsed } from '../../plan/wiring.js';
import type { TestResult } from '../../results/types.js';

/** Tools whose answer depends on things that the call does not name. */
const SURVEYS = new Set(['list', 'search', 'find', 'query', 'count', 'stats']);
const SHORTEST_PART = 4;

/** The work from before a resume that may no longer hold, and the failures that are therefore not the server's. */
export class Doubts {
  readonly #tests = new Set<string>();
  readonly #lists = new Set<string>();
  readonly #written = new Set<string>();
  #anyWrite = false;

  /** Notes a test whose effect may be lost, or may never have come about. */
  add(test: TestCase, result: TestResult | undefined, wrote: boolean): void {
    this.#tests.add(test.id);
    for (const list of Object.keys(result?.created ?? {})) this.#lists.add(list);
    if (!wrote) return;
    this.#anyWrite = true;
    for (const text of textsIn(result?.parameters ?? {})) this.#written.add(text);
  }

  /** `result`, or an `error` in its place if it is a failure that the doubts can explain. */
  excuse(test: TestCase, result: TestResult): TestResult {
    if (result.status !== 'fail' || !this.#explains(test, result)) return result;
    this.add(test, result, false);
    const why = 'The run was resumed, and what this test builds on may have been lost. A new run can decide it.';
    return undecided(result, why);
  }

  #explains(test: TestCase, result: TestResult): boolean {
    const notFound = saysNotFound(result.error_details ?? '');
    if (result.failure_kind === 'crash' || !(notFound || isOfData(result))) return false;
    if ([test.id, ...(result.after ?? [])].some((id) => this.#tests.has(id))) return true;
    if (variablesUsed(test).some((name) => this.#lists.has(name))) return true;
    // A plan need not declare that one test builds on another.
    if (!this.#anyWrite) return false;
    if (notFound || isSurvey(result.tool)) return true;
    const unmet = (result.criteria_results ?? []).flatMap((each) =>
      each.met ? [] : (each.expected ?? each.criterion),
    );
    const mentioned = [...textsIn(result.parameters ?? {}), ...unmet];
    return [...this.#written].some((value) =>
      mentioned.some((text) => text === value || text.includes(value.length < SHORTEST_PART ? `"${value}"` : value)),
    );
  }
}

/** Whether a tool's name says that it lists, searches or counts. */
export function isSurvey(tool: string): boolean {
  return words(tool).some((word) => SURVEYS.has(word.toLowerCase()));
}

/** A failure that is not held against the server after all. */
export function undecided(result: TestResult, why: string): TestResult {
  const { failure_kind: _kind, severity: _severity, caused_by: _cause, ...rest } = result;
  return { ...rest, status: 'error', error_details: `${why} ${result.error_details ?? ''}`.trim() };
}
