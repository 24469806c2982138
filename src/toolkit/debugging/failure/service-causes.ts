import { oneLine } from '../../../core/text.js';
import { SIGNS } from '../../../findings/signs.js';
import { quoted } from '../../bdd/quoting.js';
import type { Case, Cause } from './case.js';
import type { Message } from './message.js';
import { addressOf, type Exchange } from './network.js';

export const saying = (sign: RegExp) => (message: Message) => message.said.find((line) => sign.test(line));

const noticing =
  (sign: RegExp) =>
  ({ markup }: Case) => {
    const notice = markup?.notices.find((text) => sign.test(text));
    return notice && `the page says "${notice}"`;
  };

const outcomeOf = (request?: Exchange) =>
  request ? `: ${oneLine(`${request.method} ${addressOf(request)}`)} gave ${request.status ?? request.failure}` : '';

/** Makes the test fail at the request, and not later at what it left undone. */
function checkResponse({ dialect }: Case, request?: Exchange): string[] {
  const path = quoted((request && addressOf(request).replace(/^https?:\/\/[^/]+/, '')) || '/api/');
  const listener = dialect.pick(
    `page.on('response', (r) => r.url().includes(${path}) && !r.ok() && failed.push(r.status()));`,
    `page.on("response", lambda r: ${path} in r.url and not r.ok and failed.append(r.status))`,
  );
  return [
    dialect.pick('const failed = [];', 'failed = []'),
    listener,
    dialect.comment('After the step that sends the request:'),
    dialect.pick('expect(failed).toEqual([]);', 'assert failed == []'),
  ];
}

/** Failures of what lies behind the page, the most telling first. */
export const SERVICE_CAUSES: Cause[] = [
  {
    category: 'authentication',
    said: saying(SIGNS.refused),
    request: ({ status }) => status === 401 || status === 403,
    shown: noticing(SIGNS.refused),
    explain({ dialect, message }, request) {
      const isForbidden = request ? request.status === 403 : /403|forbidden|permission/i.test(message.said.join());
      return {
        root_cause: `${isForbidden ? 'Authorization failure - the account lacks a permission' : 'Authentication failure - the session is missing or has expired'}${outcomeOf(request)}`,
        suggested_fix: isForbidden
          ? 'Give the test account the permission, or sign in as one that has it.'
          : 'Sign in, or renew the token, before the test, and save that session for the tests to start from.',
        code: [
          dialect.comment('After signing in, in the set-up of each run:'),
          dialect.call(dialect.context, 'storageState', dialect.option('path', 'auth.json')),
          dialect.comment('Then start the tests with auth.json as their storage state.'),
        ],
      };
    },
  },
  {
    category: 'server_error',
    said: saying(SIGNS.serverError),
    request: ({ status = 0 }) => status >= 500,
    shown: noticing(SIGNS.serverError),
    explain: (known, request) => ({
      root_cause: `Server error - the backend failed${outcomeOf(request)}`,
      suggested_fix: "Read the server's log at the time of the run. A longer wait in the test will not help.",
      code: checkResponse(known, request),
    }),
  },
  {
    category: 'rate_limit',
    said: saying(SIGNS.limited),
    request: ({ status }) => status === 429,
    shown: noticing(SIGNS.limited),
    explain: (known, request) => ({
      root_cause: `Rate limit - the service refused further requests${outcomeOf(request)}`,
      suggested_fix: 'Raise the limit for the test account, or run fewer tests at once.',
      code: checkResponse(known, request),
    }),
  },
  {
    category: 'connection',
    said: (message) =>
      saying(SIGNS.unreachable)(message)?.match(/^(?!.*ERR_ABORTED).*/)?.[0] ?? saying(/NS_ERROR_/)(message),
    request: ({ failure }) => failure !== undefined && failure !== 'pending',
    explain: ({ dialect, message }, request) => ({
      root_cause: `Connection failure - a server could not be reached${outcomeOf(request)}`,
      suggested_fix: /ERR_CERT|ERR_SSL/.test(message.text + request?.failure)
        ? "Mend the server's certificate, or have the test machine trust its issuer."
        : 'Check the address, and that the server is up before the tests start.',
      code: [
        dialect.comment('In the set-up, so that a server that is down is named as the cause:'),
        dialect.call(
          'page.request',
          'get',
          request ? quoted(addressOf(request).replace(/(?<=\/\/[^/]+)\/.*/, '/')) : '"/"',
        ),
      ],
    }),
  },
  {
    category: 'request_refused',
    said: saying(/\b(status(?: code)?|HTTP)\W{0,3}4(00|04|05|09|10|22)\b/i),
    request: ({ status = 0 }) => status >= 400,
    shown: noticing(/^404\b|page not found/i),
    explain: (known, request) => ({
      root_cause: `Request refused - its address or its data is wrong${outcomeOf(request)}`,
      suggested_fix: 'Check the address, and that the data which the test relies on exists and is valid.',
      code: checkResponse(known, request),
    }),
  },
];
