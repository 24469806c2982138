import { digest } from '../../core/digest.js';
import { groupBy } from '../../core/lists.js';
import { capitalised, oneLine } from '../../core/text.js';
import { withoutValues } from '../../findings/identity.js';
import type { Finding } from '../../results/finding.js';
import type { TestResult } from '../../results/types.js';
import { Dialect } from '../debugging/dialect.js';
import { diagnose } from '../debugging/failure/diagnosis.js';
import { readMessage } from '../debugging/failure/message.js';

// Another runner's failure has no calls to replay and no law, so only its message can say what it is.

/** What a rule makes of a failure. */
interface Explanation {
  name: string;
  likely_cause: string;
  what_to_try: string;
}

/** Such failures have little in common, so each goes by its own message. */
const MISCELLANEOUS = ['wrong_value', 'test_code', 'unknown'];

/** The failures of another runner as findings: one for each cause, and for each message but for its values. */
export function findingsByCause(tests: readonly TestResult[]): Finding[] {
  const failed = tests.filter(({ status }) => status === 'fail');
  const explained = failed.map((test) => ({ test, ...explain(test.error_details ?? '', test.name) }));
  const causes = groupBy(explained, ({ test, name }) => (test.error_details ? withoutValues(name, test, '') : name));
  return [...causes].map(([key, alike]) => {
    const [{ test, name, likely_cause, what_to_try }] = alike;
    return {
      id: digest(key).slice(0, 8),
      fingerprint: digest(key),
      law: 'criteria',
      tool: test.tool,
      title: name,
      severity: test.severity ?? 'medium',
      steps: [],
      expected: '',
      actual: oneLine(test.error_details?.split('\n')[0] ?? '', 600),
      because: likely_cause,
      advice: what_to_try,
      tests: alike.map((each) => each.test.id),
      again: '',
    };
  });
}

/** Says, with no model, what kind of failure a test's message tells of. */
export function explain(said: string, test: string): Explanation {
  const text = withoutSource(said.slice(0, 4000));
  // It is to hold for other tests too, whose elements are others.
  const message = { ...readMessage(text, test), locator: undefined };
  const known = { testName: test, message, dialect: new Dialect('javascript'), requests: [], remarks: [] };
  const { category, root_cause, suggested_fix } = diagnose(known);
  if (!MISCELLANEOUS.includes(category)) {
    const [name = '', cause = name] = root_cause.split(/ - (.*)/s);
    return { name, likely_cause: `${capitalised(cause)}.`, what_to_try: suggested_fix };
  }
  return {
    name: oneLine(text.trim().split('\n')[0] || `${test} fails`, 110),
    likely_cause:
      'What the test saw is not what it expects: the behaviour has changed, or the expectation is out of date.',
    what_to_try: 'Compare the expected value with the actual one, and mend whichever is wrong.',
  };
}

/** A runner quotes the lines around a failure, and those may speak of anything. pytest marks its own words with `E`. */
function withoutSource(message: string): string {
  const [first = '', ...lines] = message.split('\n');
  const marked = lines.filter((line) => line.startsWith('E '));
  const rest = marked.length > 0 ? marked : lines.filter((line) => !/^\s*(>?\s*\d*\s\||at .*:\d+)/.test(line));
  return [first, ...rest].join('\n');
}
