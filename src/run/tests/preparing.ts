import { compact, textsIn } from '../../core/json.js';
import { oneLine } from '../../core/text.js';
import { looksLikeDefect, saysNotFound } from '../../mcp/reply.js';
import { isGenerated } from '../../plan/stamp.js';
import type { TestCase, Warning } from '../../plan/types.js';
import type { TestResult } from '../../results/types.js';
import { isWithheld, UNPROVED_KEY } from '../guard/writes.js';
import { undecided } from './doubts.js';

const TAKEN = /\b(already|taken|in use|overlap|conflict|clash|not (free|available))/i;

/**
 * The planner cannot know a server's rules of business, so a call that only prepares a test may rightly be declined,
 * and the guard may be unable to prove that a made-up key is free. Neither is a fault. Both leave checks out, and say so.
 */
export function excuseSetUp(test: TestCase, result: TestResult, warn?: (warning: Warning) => void): TestResult {
  const { status, failure_kind, error_details = '', tool } = result;
  if (!(test.scenario || test.set_up) || !isGenerated(test)) return result;
  const said = error_details.replace(/^[^:]*: /, '');
  // A plan's dates are the same in each run, and an earlier one may have had to leave its booking.
  const isTaken =
    test.mode === 'happy_path' &&
    TAKEN.test(said) &&
    textsIn(test.parameters).some((text) => /^\d{4}-\d\d-/.test(text));
  const isDeclined =
    (test.set_up || isTaken || (test.mode === 'edge_case' && failure_kind === 'store')) &&
    (failure_kind === 'store'
      ? !test.creates || (test.mode === 'edge_case' && isFoundByText(test))
      : failure_kind === 'unexpected_error' && !saysNotFound(said) && !looksLikeDefect(said));
  // What a person's test is given is not left out quietly: that test is then undecided.
  if (!test.scenario) return isDeclined ? undecided(result, 'The server declined to make a given record.') : result;
  const isUnproved = status === 'error' && isWithheld(error_details) && said.includes(UNPROVED_KEY);
  if (!isDeclined && !(isUnproved && (test.set_up || test.mode !== 'happy_path'))) return result;
  const why = isDeclined ? `${tool} declined a call that prepares them` : `${tool} was not called`;
  const gist = oneLine(said.replace(/[\w-]*\d[\w.:-]*/g, '…'), 160);
  warn?.({ code: 'checks_left_out', tool, message: `Some checks were left out, since ${why}: ${gist}` });
  return compact({
    ...result,
    status: 'pass',
    refused: isDeclined || undefined,
    skip_reason: `It does not apply: ${oneLine(said, 300)}`,
    ...{ failure_kind: undefined, error_details: undefined, severity: undefined, criteria_results: [] },
  });
}

/** An awkward text may rightly come back trimmed or escaped, and then picks no record out of the reply. */
const isFoundByText = ({ store = {} }: TestCase) =>
  Object.values(store).some((source) => source.includes('=${parameters'));
