import { compact } from '../core/json.js';
import { lookUp } from '../core/template.js';
import type { Evidence } from './clause.js';
import type { Determination } from './form.js';
import type { Criterion } from './parse.js';

export type { Evidence };

/** Decides a criterion and says what was seen. With no `met` it is undecided, and `actual` says why. */
export function evaluate(
  criterion: Criterion,
  evidence: Evidence,
): Pick<Determination, 'met' | 'actual' | 'ambiguous'> {
  const unset = criterion.references.find((reference) => lookUp(reference, evidence.variables) === undefined);
  if (unset !== undefined) return { actual: `\${${unset}} has no value` };
  const { met, actual, ambiguous } = criterion.check(evidence);
  return compact({ met, actual, ambiguous });
}
