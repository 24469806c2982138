import type { Dialect } from '../dialect.js';
import type { Message } from './message.js';
import type { Exchange } from './network.js';
import type { Lookup, Markup } from './page.js';

/** All that is known of one failure. */
export interface Case {
  testName: string;
  message: Message;
  dialect: Dialect;
  markup?: Markup;
  lookup?: Lookup;
  /** The failed requests that the page needed. */
  requests: Exchange[];
  /** What was noticed about the screenshots. */
  remarks: string[];
}

/** The input that a piece of evidence comes from. */
export const SOURCES = ['error_message', 'stack_trace', 'page_state', 'network_logs', 'screenshots'] as const;
export type Source = (typeof SOURCES)[number];

/** One thing that speaks for a cause. `weight` is how far it would be believed alone. */
export interface Clue {
  source: Source;
  text: string;
  weight: number;
}

/** A kind of failure: how each source shows it, and what to do about it. */
export interface Cause {
  category: string;
  /** The line of the message that shows it. */
  said(message: Message): string | false | undefined;
  /** Whether a failed request shows it. */
  request?(exchange: Exchange): boolean;
  /** What in the page shows it. */
  shown?(known: Case): string | false | undefined;
  /** A failed request or an error page would also lead to this. */
  isSymptom?: boolean;
  /** How far its line in the message is believed alone. */
  weight?: number;
  /** `root_cause` is the name of the cause, then ` - ` and what has happened. */
  explain(known: Case, request?: Exchange): { root_cause: string; suggested_fix: string; code: string[] };
}
