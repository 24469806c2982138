import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { field } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import { settlesWithin } from '../../core/time.js';
import type { Dialer } from '../client/dialer.js';
import type { Link } from '../client/link.js';
import { DEFAULT_TIMEOUT_MS, Session } from '../client/session.js';
import { describeFailure, INTERRUPTED, isAnswer, outcomeOf } from '../outcome.js';
import type { Fault, Outcome, Protocol, ProtocolLaw, RequestOptions } from '../types.js';

/** A connection as the laws need it. A client that the user supplied has no link. */
export interface Conversation {
  session: Session;
  link: Link | undefined;
  modern: boolean;
  /** The way for a second client to reach a server over HTTP. */
  another: (() => Dialer) | undefined;
  checked(): void;
}

/** How the server broke the law; nothing if it kept it; or why that cannot be told. */
type Check = (talk: Conversation & { link: Link }, options: RequestOptions) => Promise<string | Fault | undefined>;

type Sent = Parameters<Link['transport']['send']>;

const UNKNOWN_METHOD = 'mcp-uat/no-such-method';
const UNUSED_ID = 2_000_000_000;
const TEXT_ID = 'mcp-uat-text-id';
/** How long a request that needs no work may lag behind a later one. */
const LAG_MS = 2000;

const CHECKS: Record<ProtocolLaw, Check> = {
  async 'unknown-method'({ session }, options) {
    const giveUp = new AbortController();
    const signal = AbortSignal.any([giveUp.signal, ...(options.signal ? [options.signal] : [])]);
    const asked = session.request(UNKNOWN_METHOD, {}, { ...options, signal }, true);
    await Promise.race([asked, list(session, options)]);
    const isSettled = await settlesWithin(asked, LAG_MS);
    if (!isSettled) giveUp.abort();
    const outcome = await asked;
    if (!isSettled || outcome.kind === 'timeout') return `${UNKNOWN_METHOD} gets no reply.`;
    if (outcome.kind === 'result') return `${UNKNOWN_METHOD} gets the result ${preview(outcome.result)}.`;
    // An HTTP error with no MCP answer in it is a refusal too.
    const isRefused = outcome.kind === 'unsent' || /\(HTTP 4\d\d\)/.test(outcome.message);
    return isRefused && outcome.kind !== 'blocked' ? undefined : unanswered(outcome, `At ${UNKNOWN_METHOD}`);
  },

  async 'reply-id'({ session, link: { transport } }, options) {
    let sample: Sent | undefined;
    const before = await overhearing(
      transport,
      (...sent) => (sample ??= sent),
      () => list(session, options),
    );
    if (!isAnswer(before) || !sample) return unanswered(before, 'Before the check');
    const [message] = sample;
    const deliver = transport.onmessage;
    try {
      const answered = new Promise<undefined | Outcome>((resolve) => {
        transport.onmessage = (reply, extra) =>
          field(reply, 'id') === TEXT_ID ? resolve(undefined) : deliver?.(reply, extra);
        transport.send({ ...message, id: TEXT_ID } as JSONRPCMessage).catch((thrown) => resolve(outcomeOf(thrown)));
      });
      const asked = `a request with the id "${TEXT_ID}"`;
      const after = await list(session, options);
      if (!isAnswer(after)) return unanswered(after, `After ${asked}`);
      if (!(await settlesWithin(answered, LAG_MS))) return `No reply to ${asked} carries that id.`;
      const failure = await answered;
      return failure && (unanswered(failure, `At ${asked}`) ?? `No reply to ${asked} carries that id.`);
    } finally {
      transport.onmessage = deliver;
    }
  },

  async 'silent-notification'({ session, link }, options) {
    // Any client may send this one, and a server may ignore it.
    const params = { requestId: UNUSED_ID };
    const sending = link.transport.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params });
    await settlesWithin(sending, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    const after = await stillAnswers(session, options, 'After notifications/cancelled');
    const reply = link.replyToNotification;
    return reply === undefined ? after : `A notification got the reply ${oneLine(reply)}`;
  },

  async cancellation({ session, link }, options) {
    const cancel = new AbortController();
    await overhearing(
      link.transport,
      () => queueMicrotask(() => cancel.abort()),
      () => list(session, { ...options, signal: cancel.signal }),
    );
    return stillAnswers(session, options, 'After a request was cancelled');
  },

  async 'second-client'({ session, another }, { timeoutMs = DEFAULT_TIMEOUT_MS, signal }) {
    const [dialer, options] = [another?.(), { timeoutMs, signal }];
    const other = await dialer?.dial(options);
    if (other && 'code' in other) return `A second client cannot connect. ${describeFailure(other)}`;
    if (!(other instanceof Session)) return other && unanswered(other, 'A second client cannot connect');
    try {
      return (
        unanswered(await list(other, options), 'The second client is not served') ??
        unanswered(await list(session, options), 'Once a second client is there, the first is not served')
      );
    } finally {
      await dialer?.link?.end(true);
    }
  },
};

/** The laws that a connection can check. Each sends only lists, and messages that a server has to ignore or refuse. */
export function protocolOf(talk: Conversation): Protocol {
  const { link, modern, another } = talk;
  const remote = another !== undefined;
  const applies: Record<ProtocolLaw, boolean> = {
    'unknown-method': true,
    'reply-id': link !== undefined,
    // Over HTTP, revision 2026-07-28 has no notifications from the client.
    'silent-notification': link !== undefined && !(modern && remote),
    cancellation: link !== undefined,
    'second-client': remote,
  };
  return {
    laws: (Object.keys(CHECKS) as ProtocolLaw[]).filter((law) => applies[law]),
    async check(law, options = {}) {
      talk.checked();
      const found = await CHECKS[law](talk as Parameters<Check>[0], options);
      if (options.signal?.aborted) return { kind: 'interrupted', message: INTERRUPTED };
      return typeof found === 'object' ? found : { kind: 'result', result: { faults: found ? [found] : [] } };
    },
  };
}

/** A request that the server has to answer and that changes nothing. Many servers ignore a ping. */
function list(session: Session, options: RequestOptions): Promise<Outcome> {
  const offered = ['tools', 'prompts', 'resources'].find((kind) => field(session.peer.capabilities, kind));
  return session.request(`${offered ?? 'tools'}/list`, {}, options, true);
}

/** Twice, since a server may still give one answer as it goes down. */
async function stillAnswers(session: Session, options: RequestOptions, when: string) {
  return unanswered(await list(session, options), when) ?? unanswered(await list(session, options), when);
}

function unanswered(outcome: Outcome, when: string): string | Fault | undefined {
  if (isAnswer(outcome)) return undefined;
  return outcome.kind === 'blocked' || outcome.kind === 'interrupted' ? outcome : `${when}: ${outcome.message}`;
}

/** Tells `hear` of each request that is sent until `work` ends. */
function overhearing(transport: Link['transport'], hear: (...sent: Sent) => void, work: () => Promise<Outcome>) {
  const { send } = transport;
  transport.send = (message, how) => {
    if ('method' in message && 'id' in message) hear(message, how);
    return send.call(transport, message, how);
  };
  return work().finally(() => Object.assign(transport, { send }));
}
