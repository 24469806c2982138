import type { JsonObject } from '../../core/json.js';
import { leavesOf } from '../../core/json.js';
import type { Variables } from '../../core/template.js';
import { lookUp, referencesIn, substitute } from '../../core/template.js';
import { isGenerated } from '../../plan/stamp.js';
import type { TestCase } from '../../plan/types.js';
import type { Errand } from '../guard/errand.js';
import { handlesMade } from '../state.js';

/** A test's own calls, as the guard is told of them. */
export function errandOf(
  test: TestCase,
  variables: Variables,
  { timeoutMs, signal, cleanup }: { timeoutMs?: number; signal?: AbortSignal; cleanup?: boolean },
): Errand {
  const generated = isGenerated(test);
  const used = () =>
    referencesIn([test.parameters, test.together ?? []]).flatMap((reference) =>
      leavesOf(lookUp(reference, variables) ?? null),
    );
  return {
    by: test.id,
    signal,
    cleanup,
    timeoutMs: test.timeout_ms ?? timeoutMs,
    omitArguments: test.omit_arguments,
    answers: test.answers && substitute(test.answers as JsonObject, variables),
    written: generated ? undefined : used(),
    claims:
      test.creates || (test.store && !generated) ? (exchange) => handlesMade(test, exchange, variables) : undefined,
  };
}
