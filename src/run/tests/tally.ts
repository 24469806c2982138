import type { Move } from '../../claude/conversation.js';
import { addUsage } from '../../claude/usage.js';
import { compact, deepEqual, type JsonObject } from '../../core/json.js';
import { preview, tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { didYouMean } from '../../core/suggest.js';
import { substitute, type Variables } from '../../core/template.js';
import { shorten } from '../../core/text.js';
import { allowsSomeRefusals } from '../../criteria/meaning.js';
import type { Reply } from '../../mcp/reply.js';
import { soundsLikeRefusal } from '../../mcp/reply.js';
import { GET_PROMPT } from '../../mcp/requests.js';
import { whyExcluded } from '../../mcp/tool-filter.js';
import { bareToolName } from '../../mcp/tools.js';
import type { TestCase } from '../../plan/types.js';
import { MOST_REPLY_TOKENS } from '../../results/analysis/client-limits.js';
import { tokensIn } from '../../results/analysis/clients.js';
import type { Attachment, CallRecord, ClaudeTurn, TestResult, Usage } from '../../results/types.js';
import { worstStatus } from '../../results/verdict.js';
import { type Handles, readStores } from '../state.js';
import type { Exchange, Supervisor } from '../supervisor.js';
import { allUnmet, type Ruling } from './judge.js';
import { severityOf } from './severity.js';

/** A ruling with the call that it is about, if one was made. */
export type CallRuling = Ruling & { exchange?: Exchange };

/** What a test gathers over its calls. */
export interface Tally {
  tool: string;
  steps: CallRuling[];
  stored?: JsonObject;
  created: Handles;
  deleted: Handles;
  usage?: Usage;
  /** How often a polled call was made before the one that counts. */
  retries?: number;
  /** The calls of a goal test, whose one step is about them all. */
  calls?: CallRecord[];
  followUps?: CallRecord[];
  trials?: TestResult['trials'];
  turns?: ClaudeTurn[];
}

const MOST = { turns: 50, turnChars: 2000 };

/** The fields that a result takes from its test. */
export function identify({
  id,
  name,
  tool,
  mode = 'happy_path',
  isolation = false,
}: TestCase): Omit<TestResult, 'status'> {
  return { id, name, tool, mode, isolation };
}

export const stopped = (status: Ruling['status'], details: string): CallRuling => ({
  status,
  details,
  criteria: [],
  warnings: [],
});

export function missingTool(test: TestCase, name: string, { server, toolNames }: Supervisor): CallRuling {
  if (server.excludes?.(bareToolName(name))) return stopped('error', whyExcluded(name));
  const details = `The server has no tool "${name}". ${didYouMean(bareToolName(name), toolNames)}`.trim();
  return { ...stopped('fail', details), failure: 'missing_tool', criteria: allUnmet(test, details) };
}

/** Adds what Claude did in one conversation, and what that cost. */
export function noteTurns(tally: Tally, role: ClaudeTurn['role'], talk: { usage?: Usage; moves?: Move[] }): void {
  tally.usage = addUsage(tally.usage, talk.usage);
  const turns = (talk.moves ?? []).map((move): ClaudeTurn => {
    if (move.kind === 'call') return { role, tool: move.name, text: preview(move.input, MOST.turnChars) };
    return { role, text: move.kind === 'text' ? shorten(move.text, MOST.turnChars) : `(unusable: ${move.why})` };
  });
  // The driver's conversation ends after the judge's, but began before it.
  const all = [...(tally.turns ?? []), ...turns].sort(
    (a, b) => Number(b.role === 'driver') - Number(a.role === 'driver'),
  );
  if (turns.length > 0) tally.turns = all.slice(-MOST.turns);
}

/** Keeps the test's `store` from a step's reply. A failed test still stores what it can: cleanup needs the id of what it made. */
export function store(
  test: TestCase,
  step: CallRuling & { exchange: Exchange },
  variables: Variables,
  tally: Tally,
): void {
  const { stored, missing } = readStores(
    test,
    { parameters: step.exchange.call.parameters, reply: step.reply },
    variables,
  );
  tally.stored = stored;
  if (missing && step.status !== 'fail') Object.assign(step, { status: 'fail', failure: 'store', details: missing });
}

/** A test's result. With several calls, the worst decides. */
export function resultOf(test: TestCase, tally: Tally, server: { stderr: string }, variables: Variables): TestResult {
  const { steps, stored, created, deleted } = tally;
  const fair = steps.map((each) => excused(test, each));
  const deciding = worstStatus(fair);
  const worst = fair.find(({ status }) => status === deciding);
  const undecidable = test.pass_criteria.length === 0 && (worst?.status ?? 'pass') === 'pass';
  const step: CallRuling = undecidable
    ? { ...worst, ...stopped('error', 'The test has no pass criteria, so nothing can decide it.') }
    : (worst ?? stopped('pass', ''));
  const { status, reply, exchange, failure } = step;
  const made = steps.filter((each) => each.exchange);
  const add = (total: number, ms = 0) => (test.together ? Math.max(total, ms) : total + ms);
  const filled = <T extends object>(object: T | undefined) =>
    object && Object.keys(object).length > 0 ? object : undefined;
  const saysMore = reply?.text && reply.text !== reply.response && !deepEqual(tryParseJson(reply.text), reply.response);
  const broke = failure === 'crash' || failure === 'timeout' || failure === 'internal_error' || failure === 'malformed';
  // An odd input, such as a very long text, may well come back.
  const tokens =
    (test.mode ?? 'happy_path') === 'happy_path'
      ? steps.reduce((most, each) => Math.max(most, tokensIn(each.reply?.text ?? '')), 0)
      : 0;
  const { id, name, mode, isolation } = identify(test);
  // A spread at the start of so long a literal makes it ten times slower.
  return compact({
    id,
    name,
    tool: tally.tool,
    mode,
    isolation,
    status,
    duration_ms: steps.reduce((total, each) => add(total, each.exchange?.durationMs), 0),
    parameters: exchange?.call.parameters ?? (failure ? substitute(test.parameters, variables) : test.parameters),
    response: reply?.response,
    refused:
      steps.some((each) => each.refused || (each.reply && test.scenario && soundsLikeRefusal(each.reply))) || undefined,
    output: saysMore ? reply.text : undefined,
    reply_tokens: tokens > MOST_REPLY_TOKENS ? tokens : undefined,
    criteria_results: step.criteria,
    error_details: status === 'fail' || status === 'error' ? step.details : undefined,
    skip_reason: status === 'skip' ? step.details : undefined,
    variables_stored: filled(stored),
    calls: tally.calls ?? (made.length === 1 ? undefined : steps.flatMap(record)),
    goal: test.goal,
    follow_ups: tally.followUps,
    turns: status === 'pass' ? undefined : tally.turns,
    attachments: status === 'pass' || !reply ? undefined : filled(imagesIn(reply)),
    trials: tally.trials,
    failure_kind: failure,
    severity: status === 'fail' ? severityOf(test, step) : undefined,
    exit_code: exchange?.outcome.kind === 'crash' ? exchange.outcome.exitCode : undefined,
    http_status: reply?.http?.status,
    stderr: (broke && server.stderr) || undefined,
    created: filled(created),
    deleted: filled(deleted),
    usage: tally.usage,
    attempts: tally.retries === undefined ? undefined : tally.retries + made.length,
  });
}

export function imagesIn({ content }: Reply): Attachment[] {
  let room: number = limits.imageChars;
  return content.flatMap(({ type, data, mimeType }, i) => {
    if (type !== 'image' || typeof data !== 'string' || typeof mimeType !== 'string') return [];
    // Anything but base64 would escape redaction, which passes over these fields.
    if (data.length > room || /[^\w+/=]/.test(data) || !/^image\/[\w.+-]{1,20}$/.test(mimeType)) return [];
    room -= data.length;
    return { name: `Image ${i + 1} of the reply`, mime_type: mimeType, base64: data };
  });
}

/** A call that was only guessed and is refused shows nothing about the server. */
function excused({ guessed, tool, pass_criteria }: TestCase, step: CallRuling): CallRuling {
  // A prompt has no isError, so the SDKs send whatever its code throws as an internal error.
  const refused = step.failure === 'unexpected_error' || (step.failure === 'internal_error' && tool === GET_PROMPT);
  // A test may allow some refusals, and get another one.
  const isOtherRefusal =
    step.failure === 'criteria' && step.reply?.error?.internal === false && pass_criteria.some(allowsSomeRefusals);
  if (!guessed || (!refused && !isOtherRefusal && step.failure !== 'store')) return step;
  const details = `${step.details}\nThe planner guessed this call. Mend it and remove "guessed", or plan again with exploring.`;
  return { ...step, status: 'error', failure: undefined, details };
}

export function record({ exchange, reply, details }: CallRuling): CallRecord[] {
  if (!exchange) return [];
  const { call, durationMs } = exchange;
  const error = reply ? reply.error?.message : details;
  return [
    compact({
      tool: call.tool.name,
      parameters: call.parameters,
      duration_ms: durationMs,
      response: reply?.response,
      error,
    }),
  ];
}
