import { oneLine } from '../core/text.js';
import { lastWords, withoutValues } from '../findings/identity.js';
import { SIGNS } from '../findings/signs.js';
import { saysNotFound } from '../mcp/reply.js';
import type { FailureKind, TestResult } from './types.js';

/** What a rule makes of a failure. Failures with the same `key` are one cluster. */
export interface Explanation {
  key: string;
  name: string;
  likely_cause: string;
  what_to_try: string;
}

/** A failure as the rules see it. */
interface Sighting {
  test: TestResult;
  kind?: FailureKind;
  /** What went wrong in the words of the server or the test runner. It is empty when only criteria were unmet. */
  message: string;
  /** Its first line. */
  gist: string;
  /** The message without ids and values. */
  pattern: string;
}

type Words = [name: string, likely_cause: string, what_to_try: string, key?: string];
type Rule = (sighting: Sighting) => Words | false | undefined;

const when =
  (sign: FailureKind | RegExp, ...words: Words): Rule =>
  ({ kind, message }) =>
    (typeof sign === 'string' ? kind === sign : sign.test(message)) && words;

/** The first rule that fits decides. What is certain comes first, then what a message suggests. */
const RULES: Rule[] = [
  ({ kind, test }) => {
    if (kind !== 'crash') return false;
    const words = lastWords(test.stderr);
    return [
      words ? `The server crashes: ${words}` : `The server crashes in ${test.tool}`,
      'An exception that nothing catches, or a call to exit, ends the process while it handles a call.',
      `Start from the server's stderr, and make the handler return an error result in place of throwing.`,
      words ? withoutValues(words, test, '') : test.tool,
    ];
  },
  ({ kind, test }) =>
    kind === 'timeout' && [
      `${test.tool} does not answer`,
      'The handler waits for something that never comes, or is slower than the timeout.',
      'Look for a promise that never settles or a request with no timeout. If the work is just long, send progress or raise timeout_ms.',
    ],
  when(
    'accepted_bad_input',
    'Bad input is accepted',
    'Arguments are not checked against the schema that the tool publishes, or an id is not checked to exist.',
    'Validate the arguments before the handler runs, and refuse with isError. If the input is fine, loosen the schema.',
  ),
  when(
    'unflagged_error',
    'Errors are not flagged',
    'The handler returns an error as an ordinary result, so a client takes it for a success.',
    'Set isError: true on those replies.',
  ),
  when(
    'missing_tool',
    'The plan calls tools that the server lacks',
    'They were renamed, removed or switched off since the plan was written.',
    'Restore them, or bring the plan up to date with "mcp-uat plan --update".',
  ),
  when(
    'output_schema',
    'Replies break their own output schema',
    "The handler and the tool's outputSchema have drifted apart, or structuredContent is missing.",
    'Compare the reply with the schema, and mend whichever is wrong. Strict clients throw on such a reply.',
  ),
  when(
    'malformed',
    'Replies are not valid MCP',
    'The server builds its messages by hand, or something else writes to its stdout.',
    'Return { content: [...] } from every handler, and send logs to stderr.',
  ),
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
  ({ message, kind }) =>
    SIGNS.notFound.test(message) &&
    !/locator resolved to/.test(message) &&
    kind !== 'criteria' && [
      'An element is not on the page',
      'Its markup has changed, or an earlier step left the page in another state.',
      'Look at the screenshot. If the element is there, heal the locator; if not, the page is at fault.',
    ],
  ({ kind, test }) =>
    kind === 'internal_error' &&
    test.mode === 'negative' && [
      'Bad input breaks the handler',
      'The handler runs on input that should have been refused, and throws.',
      'Validate the arguments first, and refuse with isError or -32602.',
    ],
  ({ kind, gist, pattern }) =>
    kind === 'internal_error' && [
      `An internal error: ${gist}`,
      'The handler throws on a valid call.',
      "Find that message in the server's code or its stderr.",
      pattern,
    ],
  ({ kind, message, test }) =>
    kind === 'unexpected_error' &&
    saysNotFound(message) &&
    test.after !== undefined && [
      'What was created cannot be found',
      'A write reports success without saving, or the id that it returns is not the one that is looked up.',
      'Repeat the calls that lead to the failure by hand, and compare the ids.',
    ],
  ({ kind, gist, pattern }) =>
    kind === 'unexpected_error' && [
      `A valid call is refused: ${gist}`,
      'The server is stricter than its schema, needs something that the test does not set up, or fails inside.',
      'If the refusal is right, state the rule in the schema or mend the test. Otherwise find that message in the code.',
      pattern,
    ],
  ({ kind, test }) =>
    kind === 'store' && [
      `${test.tool} does not return what later tests need`,
      'A field of the reply was renamed, moved or left out.',
      "Compare the reply with the test's store.",
    ],
  ({ kind, test }) => {
    const unmet = (test.criteria_results ?? []).filter(({ met }) => met === false);
    const isSlow = kind === 'criteria' && unmet.every(({ criterion }) => /\bwithin \d/i.test(criterion));
    return (
      isSlow && [
        'Replies are too slow',
        'The work takes longer than the plan allows, or the machine was busy.',
        'Run it again on a quiet machine. If it is still slow, profile the handler.',
      ]
    );
  },
  ({ kind, test }) =>
    kind === 'criteria' &&
    test.mode === 'negative' && [
      'Refusals do not say what is wrong',
      'The input is refused, but the error lacks what the test looks for, such as the name of the field.',
      'Name the parameter and the rule in the message, so that a model can correct its call.',
    ],
  ({ message, kind }) =>
    kind === undefined &&
    /time(d )?out/i.test(message) &&
    !/^\s*(Expected|Received)\b.*:/m.test(message) && [
      'A wait timed out',
      'Something took longer than the test allows, or never happened.',
      'Wait for the condition itself and not for a fixed time, and look at what was still pending.',
    ],
];

/** Says, with no model, what kind of failure this is. `previous` is the tool of the last test that it builds on. */
export function explain(test: TestResult, runId: string, previous?: string): Explanation {
  const { failure_kind: kind, error_details = '' } = test;
  const said = error_details.slice(0, 4000).replace(/^The (call was refused|server broke)[^:]*: /, '');
  const message = kind === 'criteria' ? '' : withoutSource(said);
  const gist = oneLine(message.trim().split('\n')[0] ?? '', 110);
  const sighting = { test, kind, message, gist, pattern: withoutValues(gist, test, runId) };
  const [name, likely_cause, what_to_try, key = name] = firstOf(sighting) ?? wrongValue(sighting, previous);
  return { key: `${likely_cause} ${key}`, name, likely_cause, what_to_try };
}

/** A runner quotes the lines around a failure, and those may speak of anything. pytest marks its own words with `E`. */
function withoutSource(message: string): string {
  const [first = '', ...lines] = message.split('\n');
  const marked = lines.filter((line) => line.startsWith('E '));
  const rest = marked.length > 0 ? marked : lines.filter((line) => !/^\s*(>?\s*\d*\s\||at .*:\d+)/.test(line));
  return [first, ...rest].join('\n');
}

function firstOf(sighting: Sighting): Words | undefined {
  for (const rule of RULES) {
    const words = rule(sighting);
    if (words) return words;
  }
  return undefined;
}

function wrongValue({ test, gist, pattern }: Sighting, previous: string | undefined): Words {
  if (gist) {
    const why =
      'What the test saw is not what it expects: the behaviour has changed, or the expectation is out of date.';
    return [gist, why, 'Compare the expected value with the actual one, and mend whichever is wrong.', pattern];
  }
  if (previous && previous !== test.tool) {
    return [
      `${test.tool} gives a wrong answer after ${previous}`,
      `Either ${previous} reports success without saving all of its change, or ${test.tool} reads it wrongly.`,
      `Make the calls by hand, and look at the stored data between ${previous} and ${test.tool}.`,
    ];
  }
  return [
    `${test.tool} gives a wrong answer`,
    'The reply is not what the plan expects: the handler is wrong, or the plan is out of date.',
    'Compare the expected value with the actual one, and mend whichever is wrong.',
  ];
}
