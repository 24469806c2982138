import type { Json, JsonObject } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { escapeRegExp } from '../../core/text.js';
import type { RequestOptions } from '../../mcp/types.js';
import type { Exchange } from '../supervisor.js';

/** Calls that are to go out together, and who is behind them. */
export interface Errand extends RequestOptions {
  /** The id of a test, or `planning`. */
  by: string;
  omitArguments?: boolean;
  /** Given for a test that a person wrote: the values of the variables in its calls. */
  written?: Json[];
  /** Tools that a person offered to Claude for this goal, and the values that the goal itself names. */
  offered?: { tools: readonly string[]; goal: string };
  cleanup?: boolean;
  /** The handles of what a call has made, as the plan reads them from its reply. */
  claims?(exchange: Exchange): JsonObject[];
}

/** Nothing was sent. `moot`: the record that the call is about is gone, or is not ours to remove. */
export interface Withheld {
  why: string;
  moot?: boolean;
}

/** Sends the calls of an errand, and gives up on them when the signal fires. */
export type Post = (until?: AbortSignal) => Promise<Exchange[]>;

/** The person who wrote the goal has named this very record. */
export function isNamedIn(goal: string, value: Json): boolean {
  const text = escapeRegExp(asText(value));
  return new RegExp(
    /^\d+$/.test(text) ? `(\\bid\\W{1,3}|#|["'\`])${text}\\b` : `(?<![\\w-])${text}(?![\\w-])`,
    'i',
  ).test(goal);
}
