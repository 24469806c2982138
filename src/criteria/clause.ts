import { preview } from '../core/json-text.js';
import type { Variables } from '../core/template.js';
import type { Reply, ReplyError } from '../mcp/reply.js';
import { combine, type Determination } from './form.js';
import type { Joined } from './grammar.js';
import type { Asked } from './not-found.js';

/** What a criterion is decided on. */
export interface Evidence {
  reply: Reply;
  durationMs: number;
  variables: Variables;
  /** The test expects an error, or accepts either outcome. */
  errorAccepted: boolean;
  asked?: Asked;
}

/** A statement about a call: a whole sentence, or one side of "and" or "or". */
export interface Clause {
  /** Which outcome it asks for. */
  outcome: 'success' | 'error' | 'either' | 'unstated';
  /** It names error code -32603 itself. */
  expectsInternalError?: boolean;
  /** It is about how long the call took. */
  isTimed?: boolean;
  check(evidence: Evidence): Determination;
}

/** A clause that only a successful reply can meet. */
export function onSuccess(check: Clause['check']): Clause {
  return {
    outcome: 'success',
    check: (evidence) => (evidence.reply.error ? gotError(evidence.reply.error) : check(evidence)),
  };
}

/** A clause about what the reply holds. An error can meet it only in a test that accepts one. */
export function onContent(check: Clause['check']): Clause {
  const { check: strict } = onSuccess(check);
  return { outcome: 'unstated', check: (evidence) => (evidence.errorAccepted ? check : strict)(evidence) };
}

export function gotError({ internal, message }: ReplyError): Determination {
  const what = internal && !message.startsWith('HTTP ') ? 'an internal error (-32603)' : 'an error';
  return { met: false, actual: `got ${what}: ${preview(message)}` };
}

/** Clauses joined by "and" or "or", as one. Undefined when they ask for both a success and an error. */
export function joinClauses({ items, joiner }: Joined<Clause>): Clause | undefined {
  if (joiner === undefined) return items[0];
  const outcome = jointOutcome(new Set(items.map((item) => item.outcome)), joiner === 'and');
  if (outcome === undefined) return undefined;
  const allowsError = outcome === 'error' || outcome === 'either';
  const checkOne = (item: Clause, evidence: Evidence) => {
    if (!allowsError || item.outcome !== 'unstated') return item.check(evidence);
    // An error that fails the branch about errors must not slip through a branch about values.
    return joiner === 'or' ? onSuccess(item.check).check(evidence) : item.check({ ...evidence, errorAccepted: true });
  };
  return {
    outcome,
    expectsInternalError: items.some((item) => item.expectsInternalError),
    isTimed: items.some((item) => item.isTimed),
    check: (evidence) =>
      combine(
        items.map((item) => checkOne(item, evidence)),
        joiner,
      ),
  };
}

function jointOutcome(outcomes: Set<Clause['outcome']>, all: boolean): Clause['outcome'] | undefined {
  if (outcomes.size === 1) return [...outcomes][0];
  if (!all) return outcomes.has('error') || outcomes.has('either') ? 'either' : 'unstated';
  if (outcomes.has('error')) return outcomes.has('success') ? undefined : 'error';
  return outcomes.has('success') ? 'success' : 'either';
}
