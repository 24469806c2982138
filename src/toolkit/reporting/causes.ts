import { digest } from '../../core/digest.js';
import { groupBy } from '../../core/lists.js';
import { oneLine } from '../../core/text.js';
import { withoutValues } from '../../findings/identity.js';
import { SIGNS } from '../../findings/signs.js';
import type { Finding } from '../../results/finding.js';
import type { TestResult } from '../../results/types.js';

// Another runner's failure has no calls to replay and no law, so only its message can say what it is.

/** What a rule makes of a failure. */
interface Explanation {
  name: string;
  likely_cause: string;
  what_to_try: string;
}

const when = (sign: Pick<RegExp, 'test'>, name: string, likely_cause: string, what_to_try: string) => ({
  sign,
  name,
  likely_cause,
  what_to_try,
});

/** The first rule that fits decides. */
const RULES = [
  when(
    SIGNS.refused,
    'Access is refused',
    'The credentials have expired, or lack a permission.',
    'Renew the token or the session before the run, and check its permissions.',
  ),
  when(
    SIGNS.limited,
    'A rate limit is hit',
    'The tests make more requests than a service allows.',
    'Raise the limit for the test account, or wait and retry when a request is limited.',
  ),
  when(
    SIGNS.unreachable,
    'A service cannot be reached',
    'Something that is needed is down, or its address is wrong.',
    'Check that it is running and reachable from where the tests run.',
  ),
  when(
    SIGNS.serverError,
    'A service answers with a server error',
    'A backend failed or was overloaded while it handled the request.',
    "Read that service's log at the time of the run.",
  ),
  when(
    SIGNS.covered,
    'Something covers the element',
    'A dialog, a banner or an overlay lies on top of what the test clicks.',
    'Close it, or wait until it is hidden, before the click.',
  ),
  when(
    SIGNS.ambiguous,
    'A locator is ambiguous',
    'It matches several elements, so the page has changed or the locator is too loose.',
    'Narrow it by role, name or test id.',
  ),
  when(
    { test: (message) => SIGNS.notFound.test(message) && !/locator resolved to/.test(message) },
    'An element is not on the page',
    'Its markup has changed, or an earlier step left the page in another state.',
    'Look at the screenshot. If the element is there, heal the locator; if not, the page is at fault.',
  ),
  when(
    { test: (message) => /time(d )?out/i.test(message) && !/^\s*(Expected|Received)\b.*:/m.test(message) },
    'A wait timed out',
    'Something took longer than the test allows, or never happened.',
    'Wait for the condition itself and not for a fixed time, and look at what was still pending.',
  ),
];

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
  const message = withoutSource(said.slice(0, 4000));
  const { name, likely_cause, what_to_try } = RULES.find(({ sign }) => sign.test(message)) ?? {
    name: oneLine(message.trim().split('\n')[0] || `${test} fails`, 110),
    likely_cause:
      'What the test saw is not what it expects: the behaviour has changed, or the expectation is out of date.',
    what_to_try: 'Compare the expected value with the actual one, and mend whichever is wrong.',
  };
  return { name, likely_cause, what_to_try };
}

/** A runner quotes the lines around a failure, and those may speak of anything. pytest marks its own words with `E`. */
function withoutSource(message: string): string {
  const [first = '', ...lines] = message.split('\n');
  const marked = lines.filter((line) => line.startsWith('E '));
  const rest = marked.length > 0 ? marked : lines.filter((line) => !/^\s*(>?\s*\d*\s\||at .*:\d+)/.test(line));
  return [first, ...rest].join('\n');
}
