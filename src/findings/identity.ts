import { digest } from '../core/digest.js';
import { textsIn } from '../core/json.js';
import { REDACTED } from '../core/secrets/redaction.js';
import { oneLine } from '../core/text.js';
import { GET_PROMPT, READ_RESOURCE } from '../mcp/requests.js';
import type { TestResult } from '../results/types.js';

/** What makes two failures one fault: the law that was broken, and its subject. */
export interface Identity {
  law: string;
  tool: string;
  subject: string;
  /** What tells it from another fault of the same law and tool, which only the server's words can. */
  variant?: string;
  /** It is the server's fault as a whole, whichever tools show it. */
  habit?: boolean;
}

/** The law of a criterion that a person wrote. */
export const OWN_RULE = 'criteria';

/** The law that a read gives the same answer until something is written. */
export const UNSTEADY = 'unsteady';

export const unsteadyIdentity = ({ tool }: Pick<TestResult, 'tool'>): Identity => ({
  law: UNSTEADY,
  tool,
  subject: '',
});

/** The part of a finding's id that the plan alone can give. */
export const stemOf = ({ law, tool, subject, habit }: Identity) =>
  digest([law, habit ? '' : tool, subject]).slice(0, 8);

export function idOf(identity: Identity): string {
  return identity.variant ? `${stemOf(identity)}-${digest(identity.variant).slice(0, 4)}` : stemOf(identity);
}

export const keyOf = ({ law, tool, subject, variant = '', habit }: Identity) =>
  JSON.stringify([law, habit ? '' : tool, subject, variant]);

/** Whether a failure is one that wrong or missing data can cause. Any other is the called tool's, whatever came before. */
export const isOfData = ({ failure_kind: kind }: Pick<TestResult, 'failure_kind'>) =>
  kind === undefined ||
  kind === 'criteria' ||
  kind === 'store' ||
  kind === 'unexpected_error' ||
  kind === 'accepted_bad_input';

/** The identity of a failure that is the fault of the tool that it called. */
export function ownIdentity(test: TestResult, runId: string): Identity {
  const { tool, failure_kind: law = OWN_RULE, error_details = '' } = test;
  const plain = (text: string) => withoutIdentifiers(withoutValues(withoutSecrets(text), test, runId));
  // One request stands for every resource, or every prompt. The test's name says which.
  const subject = [READ_RESOURCE, GET_PROMPT].includes(tool) ? subjectIn(test.name) : '';
  const own = { law, tool, subject };
  switch (test.failure_kind) {
    case 'crash':
      return { ...own, variant: plain(lastWords(test.stderr) ?? '') };
    case 'timeout':
    case 'foreign_change':
    case 'missing_tool':
      return own;
    case 'unflagged_error':
      return { ...own, subject: '', habit: true };
    case 'client_refuses':
      // One place in a server builds its replies, whichever tool they are from.
      return { law, tool, subject: '', variant: rejectedPart(error_details), habit: true };
    case 'internal_error':
      // An API words every 500 alike, whatever its cause.
      if (test.http_status) return { ...own, variant: `${test.http_status} ${tool}` };
      // Throwing where it should refuse is one fault, whatever the message.
      return test.mode === 'negative' ? own : { ...own, variant: plain(error_details) };
    case 'store':
    case 'malformed':
      return { ...own, variant: plain(error_details.split('. ')[0] ?? '') };
    case 'accepted_bad_input':
      return { law: test.law ?? law, tool, subject: test.law ? (test.subject ?? '') : subjectIn(test.name) };
    case 'criteria': {
      if (test.law) return { law: test.law, tool, subject: test.subject ?? '' };
      const [first = '', ...others] = unmetOf(test).map(({ criterion }) => subjectIn(criterion));
      return {
        law: OWN_RULE,
        tool,
        subject: subject || subjectIn(test.goal ?? '') || first,
        variant: others.join('\n'),
      };
    }
    case 'unexpected_error':
      // A law may be that a call is accepted.
      if (test.law && test.mode === 'edge_case' && !test.checks)
        return { law: test.law, tool, subject: test.subject ?? '' };
      return { ...own, variant: plain(error_details) };
    default:
      return { ...own, variant: plain(error_details) };
  }
}

/** `tools[].description` for a rejection of `tools[3].description`. */
const rejectedPart = (details: string) => (details.split(': ')[1] ?? '').replace(/\[\d+\]/g, '[]').replace(/\.$/, '');

export const unmetOf = ({ criteria_results = [] }: TestResult) => criteria_results.filter(({ met }) => met === false);

/** The criterion that a test failed on. One that failed in another way has none, though its criteria are unmet. */
export const brokenIn = (test: TestResult) => (test.failure_kind === 'criteria' ? unmetOf(test)[0] : undefined);

/** A name or a criterion without the numbers that a planner gives its tests, variables and values afresh. */
export function subjectIn(text: string): string {
  return withoutIdentifiers(text).replace(/(?<=\$\{[A-Z_]+_|\$\{RUN_ID\}[nv])\d+/g, '#');
}

/** An error message with the run's id, the arguments that it echoes and every word with a digit taken out. */
export function withoutValues(message: string, { parameters = {} }: TestResult, runId: string): string {
  const echoed = [runId, ...textsIn(parameters)];
  const values = echoed.filter((text) => text.length > 3 && text.length < 2000).sort((a, b) => b.length - a.length);
  // Each becomes a digit, so that the word around it goes too, whether or not the value had a digit of its own.
  const general = values.reduce(
    (text, value) => text.replaceAll(value.toLowerCase(), '0'),
    message.slice(0, 2000).toLowerCase(),
  );
  return general.replace(/[\w-]*\d[\w.:+-]*/g, '#').replace(DATE, '#');
}

/** A token is the same value whether or not it is hidden. As a digit, it goes with the other values. */
export const withoutSecrets = (text: string) => text.replaceAll(REDACTED, '0');

export function withoutIdentifiers(text: string): string {
  return text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\bP\d\d-\d{3}\b/gi, '#');
}

/** The line in which a dying server says why. */
export function lastWords(stderr = ''): string | undefined {
  const line = stderr
    .split('\n')
    .findLast((each) => /error|panic|fatal|exception/i.test(each) && !/^\s+at /.test(each));
  return line && oneLine(line, 200);
}

const DAY_OR_MONTH = String.raw`\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?|[ap]m)\b`;
/** The name of a day or a month is part of a date where a number stood beside it. */
const DATE = new RegExp(`(?:${DAY_OR_MONTH}[ ,.]{1,2}){0,2}#(?:[ ,.]{1,2}${DAY_OR_MONTH})?`, 'g');
