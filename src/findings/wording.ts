import type { FailureKind, TestResult } from '../results/types.js';
import { SIGNS } from './signs.js';

/** How a finding speaks of a kind of failure. `{said}` is the first line of what the server said. */
interface KindWording {
  fault: string;
  /** The title when several tools have it. */
  habit?: string;
  because: string;
  /** What was expected, when the test's criteria are beside the point. */
  expected?: string;
  advice?: string;
}

export const KINDS: Record<FailureKind, KindWording> = {
  crash: {
    fault: '{tool} kills the server',
    habit: 'Calls kill the server: {said}',
    because: 'one call must not end the server for all its clients',
    expected: 'an answer, or an error result',
    advice: 'Catch the exception in the handler, and return a result with isError.',
  },
  timeout: {
    fault: '{tool} does not answer',
    because: 'every request gets a reply',
    expected: 'an answer in time',
    advice: 'If the work is just long, send progress notifications or raise the timeout.',
  },
  malformed: {
    fault: '{tool} answers with what is not valid MCP',
    habit: 'Replies are not valid MCP',
    because: 'clients refuse a reply that breaks the protocol',
    expected: 'a valid result',
  },
  client_refuses: {
    fault: '{said}',
    because: 'people who use that client get an error or no answer, whatever the reply holds',
    expected: 'a reply that the official clients accept',
    advice: 'Leave out an optional field that has no value, and keep to the types of the MCP schema.',
  },
  output_schema: {
    fault: '{tool} breaks its own outputSchema',
    habit: 'Replies break their outputSchema',
    because:
      'a tool with an outputSchema must return structuredContent that fits it, and strict clients throw otherwise',
    expected: 'a reply that fits the outputSchema',
  },
  missing_tool: {
    fault: '{tool} is missing',
    because: 'the plan calls it',
    expected: 'the server lists the tool',
    advice: 'Restore it, or bring the plan up to date with "mcp-uat plan --update".',
  },
  foreign_change: {
    fault: '{tool} changes a record that it was not given',
    because: 'a write changes what it names and nothing else',
    expected: "other people's records stay as they are",
    advice: 'Restore that record by hand. The call is not sent again unless the server is planned with --disposable.',
  },
  unflagged_error: {
    fault: '{tool} reports a failure without isError',
    habit: 'Failures are reported without isError',
    because: 'a client takes a result without isError for a success',
    expected: 'isError: true',
    advice: 'Set isError: true on those replies.',
  },
  internal_error: {
    fault: '{tool} throws: {said}',
    habit: 'Handlers throw: {said}',
    because: 'the code -32603 says that the server broke. A refusal is isError or -32602',
  },
  unexpected_error: {
    fault: '{tool} refuses a valid call: {said}',
    habit: 'Valid calls are refused: {said}',
    because: 'the test expects the call to succeed',
    expected: 'the call succeeds',
  },
  accepted_bad_input: {
    fault: '{tool} accepts what it should refuse: {name}',
    habit: 'Tools accept what they should refuse: {name}',
    because: 'the test expects a refusal',
    expected: 'the call is refused',
  },
  store: { fault: '{tool} does not return what later calls need', because: 'the test stores a value from the reply' },
  criteria: { fault: '{tool} gives a wrong answer: {name}', because: 'the test says so' },
};

/** The kinds whose words for MCP would mislead the owner of an API. */
const OVER_HTTP: Partial<Record<FailureKind, KindWording>> = {
  output_schema: {
    fault: '{tool} breaks the schema of its reply',
    habit: 'Replies break their schemas',
    because: 'clients are generated from the document, and rely on the schema of each status',
    expected: 'a reply that fits the schema of its status',
  },
  unflagged_error: {
    fault: '{tool} reports a failure with a status of success',
    habit: 'Failures are reported with a status of success',
    because: 'a client takes a 2xx for a success',
    expected: 'a 4xx status',
  },
  internal_error: {
    ...KINDS.internal_error,
    fault: '{tool} breaks: {said}',
    habit: 'Calls break: {said}',
    because: 'a 5xx says that the server broke. A refusal is a 4xx',
  },
};

/** Results that another program wrote may have no kind, or one of its own. */
export const wordingOf = ({ failure_kind: kind, http_status }: TestResult) =>
  kind && Object.hasOwn(KINDS, kind) ? (http_status && OVER_HTTP[kind]) || KINDS[kind] : KINDS.criteria;

/** The title for a person's test whose value an earlier write was to keep. */
export const LOST = {
  criterion: '{tool} leaves this untrue: {subject}',
  field: '{tool} leaves {subject} wrong',
  whole: '{tool} reports success and has no effect',
};

/** The titles of a reader's own faults, whichever law showed them. */
export const OF_READER = {
  computes: '{tool} shows a wrong {subject}',
  unsteady: '{tool} gives different answers to the same call',
};

const BY_MESSAGE: [RegExp, string][] = [
  [SIGNS.refused, 'The server speaks of access. Check the credentials that it is given.'],
  [SIGNS.limited, 'The server speaks of a rate limit. Raise it for the account under test.'],
  [SIGNS.unreachable, 'The server cannot reach something. Check that it is running, and its address.'],
];

/** Advice, only where the kind of failure or the server's own message leaves no doubt. */
export function adviceFor(test: TestResult): string | undefined {
  const { failure_kind: kind, error_details = '', mode } = test;
  const isRefusal = kind === 'unexpected_error' || kind === 'internal_error';
  if (kind === 'internal_error' && mode === 'negative')
    return `Check the arguments first, and refuse with ${test.http_status ? 'a 4xx' : 'isError'}.`;
  return (isRefusal && BY_MESSAGE.find(([sign]) => sign.test(error_details))?.[1]) || wordingOf(test).advice;
}
