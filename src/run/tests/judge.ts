import { compact, isObject } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { fill, parseTemplate, type Variables } from '../../core/template.js';
import { oneLine, shorten } from '../../core/text.js';
import { type Evidence, evaluate } from '../../criteria/evaluate.js';
import { namesStatus } from '../../criteria/meaning.js';
import type { Asked } from '../../criteria/not-found.js';
import { ambiguityOf, type Criterion, parseCriterion } from '../../criteria/parse.js';
import { withoutSigns } from '../../mcp/error-body.js';
import { INTERNAL_ERROR } from '../../mcp/error-codes.js';
import { isAnswer } from '../../mcp/outcome.js';
import { looksLikeDefect, type Reply, readReply, soundsLikeRefusal } from '../../mcp/reply.js';
import type { Answer, Fault, Tool } from '../../mcp/types.js';
import type { TestCase, Warning } from '../../plan/types.js';
import type { CriterionResult, FailureKind, Status } from '../../results/types.js';
import { breachesIn, validate } from '../../schema/validate.js';
import type { Exchange } from '../supervisor.js';

/** What the rules make of one call. */
export interface Ruling {
  status: Status;
  failure?: FailureKind;
  details?: string;
  criteria: CriterionResult[];
  reply?: Reply;
  /** The reply is an error, and the test allows for one. */
  refused?: boolean;
  warnings: Warning[];
  /** The sentences that Claude may still decide, those that only warn among them. */
  open?: string[];
}

/** What something other than the criteria language made of a sentence. */
export type Decision = Omit<CriterionResult, 'criterion'>;
export type Decisions = ReadonlyMap<string, Decision>;

interface Checked {
  result: CriterionResult;
  rule: Criterion | undefined;
  /** Only its author can say what it means. */
  ambiguous?: boolean;
}

const NO_RULE = 'no rule reads this sentence. Run with --claude, or reword it as a rule, such as: response.id exists';
const THROWN =
  'Refusals come with the code -32603, which says that the server broke. A result with isError lets a model read them.';

/** Decides one call by rule, and by `decided` for the sentences in it. */
export function judge(test: TestCase, exchange: Exchange, variables: Variables, decided?: Decisions): Ruling {
  const { outcome } = exchange;
  if (!isAnswer(outcome)) return expectedDenial(test, exchange, variables) ?? ruleOnFault(test, outcome);
  const read = (bodyIsData: boolean | undefined) => asMeant(test, readReply(outcome, { bodyIsData }));
  const ruleOn = (reply: Reply) => ruleOnReply(test, exchange, outcome, reply, variables, decided);
  const reply = read(test.body_is_data);
  if (test.body_is_data === undefined && asksForFailure(test, reply, variables)) return ruleOn(read(true));
  return reply.doubtful ? eitherWay(ruleOn(reply), ruleOn(read(false))) : ruleOn(reply);
}

/** An API's 401 or 429 is about us, unless the test names that status. A 403 is also a refusal, where one is allowed. */
function expectedDenial(test: TestCase, exchange: Exchange, variables: Variables): Ruling | undefined {
  const outcome = exchange.outcome.kind === 'blocked' ? exchange.outcome.answer : undefined;
  const status = outcome?.kind === 'result' && outcome.http?.status;
  const isNamed = typeof status === 'number' && test.pass_criteria.some((text) => namesStatus(text, status));
  const ruling = outcome && (isNamed || status === 403) ? judge(test, { ...exchange, outcome }, variables) : undefined;
  return isNamed || ruling?.status === 'pass' ? ruling : undefined;
}

/**
 * Many servers throw their refusals, which arrive as -32603, and SDKs catch what a handler throws, which arrives as
 * `isError`. For a call that the planner made up, the words say better than the code whether the server broke.
 */
function asMeant({ scenario, mode }: TestCase, reply: Reply): Reply {
  const { error } = reply;
  if (!scenario || !error?.flagged || mode === 'happy_path' || reply.http) return reply;
  const isVague = /^(MCP error -\d+: )*internal (server )?error\W*$/i.test(error.message);
  const internal =
    (looksLikeDefect(error.message) && (error.internal || mode === 'edge_case')) || (error.internal && isVague);
  return { ...reply, error: { ...error, internal } };
}

/** Whether a criterion such as `response.state equals "failed"` needs the very fields that make a body look like an error. */
function asksForFailure({ pass_criteria }: TestCase, read: Reply, variables: Variables) {
  if (!(read.doubtful || read.error?.flagged === false)) return false;
  const { error, doubtful: _, ...reply } = read;
  if (!isObject(reply.response)) return false;
  const rules = pass_criteria.flatMap((sentence) => parseCriterion(sentence) ?? []);
  if (rules.some(({ outcome }) => outcome === 'error' || (error && outcome === 'success'))) return false;
  const evidence = { reply, durationMs: 0, variables, errorAccepted: false };
  const mended = { ...evidence, reply: { ...reply, response: withoutSigns(reply.response) } };
  return rules.some((rule) => evaluate(rule, evidence).met && evaluate(rule, mended).met === false);
}

/** The ruling on a body that may be an error or data about one. It stands only if it is the same for both. */
function eitherWay(asData: Ruling, asError: Ruling): Ruling {
  if (asData.status === asError.status) return asData.status === 'fail' && asError.refused ? asError : asData;
  const details =
    `The reply may be an error without isError, or data about one: ${oneLine(asError.reply?.error?.message ?? '', 300)}\n` +
    'Set body_is_data: true on the test if it is data, or false if it is an error. A server settles it with isError.';
  // What the call may have made is still noted for cleanup, as the reply is read as data.
  const criteria = asData.criteria.map((result, i) =>
    result.met === asError.criteria[i]?.met
      ? result
      : { criterion: result.criterion, actual: 'the reply may be an error' },
  );
  return { status: 'error', details, criteria, reply: asData.reply, warnings: [] };
}

function ruleOnReply(
  test: TestCase,
  { call, durationMs }: Exchange,
  outcome: Answer,
  reply: Reply,
  variables: Variables,
  decided: Decisions | undefined,
): Ruling {
  const errorAccepted =
    !test.pass_criteria.some(needsSuccess) && (test.mode === 'negative' || test.pass_criteria.some(allowsError));
  const evidence = { reply, durationMs, variables, errorAccepted, asked: reply.error && askedBy(test, call) };
  const undecided: string[] = [];
  const settle = (criterion: string): Checked => {
    const decision = decided?.get(criterion);
    const one = decision ? { result: { criterion, ...decision }, rule: undefined } : check(criterion, evidence);
    if (one.result.met === undefined && !one.ambiguous) undecided.push(criterion);
    return one;
  };
  const checked: Checked[] = [];
  const criteria: CriterionResult[] = [];
  for (const criterion of test.pass_criteria) {
    const one = settle(criterion);
    checked.push(one);
    criteria.push(one.result);
  }
  const warnings: Warning[] = [];
  const warn = (code: string, message: string) =>
    warnings.push({ code, message, tool: call.tool.name, test_id: test.id });

  const breach = outputSchemaBreach(call.tool, outcome, reply, warn);
  const verdict = breach ? { failure: 'output_schema' as const, details: breach } : findFailure(checked, evidence);
  if (reply.error?.flagged === false && verdict?.failure !== 'unflagged_error') {
    warn('unflagged_error', `${call.tool.name} reports a failure without isError: ${oneLine(reply.error.message)}`);
  }
  if (reply.error?.code === INTERNAL_ERROR && !reply.error.internal)
    warnings.push({ code: 'thrown_refusal', message: THROWN });
  for (const criterion of verdict ? [] : (test.warn_criteria ?? [])) {
    const { met, actual } = settle(criterion).result;
    if (met === false && test.question)
      warn('question', test.question.replace('? ', `? It did not: ${oneLine(actual ?? '', 160)}. `));
    else if (met !== true && !test.question) warn('questionable', `"${test.name}" is in doubt. Saw: ${actual}`);
  }

  const refused = errorAccepted && reply.error !== undefined;
  const ruling: Ruling = { status: 'pass', criteria, reply, refused, warnings, open: undecided };
  if (verdict) return { ...ruling, status: 'fail', ...verdict };
  const open = criteria.find(({ met }) => met === undefined);
  return open
    ? { ...ruling, status: 'error', details: `Nothing could decide "${open.criterion}": ${open.actual}` }
    : ruling;
}

/** Decides a call that Claude composed. The server may refuse it, but may not break. */
export function judgeAnyReply(test: TestCase, exchange: Exchange): Ruling {
  return judge({ ...test, mode: 'negative', pass_criteria: [], warn_criteria: [] }, exchange, new Map());
}

function ruleOnFault(test: TestCase, { kind, message }: Fault): Ruling {
  if (kind === 'interrupted') return { status: 'skip', details: message, criteria: [], warnings: [] };
  if (kind === 'blocked' || kind === 'unsent') return { status: 'error', details: message, criteria: [], warnings: [] };
  return { status: 'fail', failure: kind, details: message, criteria: allUnmet(test, message), warnings: [] };
}

export function allUnmet(test: TestCase, actual: string): CriterionResult[] {
  return test.pass_criteria.map((criterion) => ({ criterion, met: false, actual, decided_by: 'rule' }));
}

const needsSuccess = (sentence: string) => parseCriterion(sentence)?.outcome === 'success';

function allowsError(sentence: string): boolean {
  const rule = parseCriterion(sentence);
  return rule ? rule.outcome === 'error' || rule.outcome === 'either' : speaksOfError(sentence);
}

function check(criterion: string, evidence: Evidence): Checked {
  const rule = parseCriterion(criterion);
  const advice = rule ? undefined : ambiguityOf(criterion)?.advice;
  if (advice) return { result: { criterion, actual: `it has two readings. ${advice}` }, rule, ambiguous: true };
  if (!rule) return { result: { criterion, actual: NO_RULE }, rule };
  const { met, actual, ambiguous } = evaluate(rule, evidence);
  const expected = met === false ? withValues(criterion, evidence.variables) : undefined;
  const decided_by = met === undefined ? undefined : 'rule';
  return { result: compact({ criterion, expected, met, actual, decided_by }), rule, ambiguous };
}

function askedBy({ unlisted_tool }: TestCase, { tool, parameters }: Exchange['call']): Asked {
  const values = Object.values(parameters)
    .flat()
    .filter((value) => typeof value !== 'object');
  return {
    names: [tool.name, ...Object.keys(parameters), ...(unlisted_tool ? ['tool'] : [])],
    values: values.map(String),
  };
}

/** The sentence with its variables' values, for a person to read. It is never parsed again. */
function withValues(sentence: string, variables: Variables): string | undefined {
  const parts = parseTemplate(sentence);
  return parts.every((part) => typeof part === 'string') ? undefined : shorten(asText(fill(parts, variables)), 1000);
}

/** Prose that asks for a refusal. An error reply may then be just what the test wants, so it is no failure by itself. */
function speaksOfError(sentence: string): boolean {
  const word =
    /\b(errors?|fail(s|ed|ure)?|reject(s|ed)?|refuse[sd]?|denie[sd]|invalid|not found|forbidden|unauthori[sz]ed|4\d\d)\b/i;
  return word.test(sentence.replace(/\b(no|not|never|without|n't)( (?!found)\w+){1,3}/gi, ''));
}

function findFailure(checked: Checked[], evidence: Evidence): { failure: FailureKind; details: string } | undefined {
  const { error } = evidence.reply;
  const said = error && oneLine(error.message, 1000);
  if (error?.internal && !checked.some(({ rule, result }) => rule?.expectsInternalError && result.met)) {
    return {
      failure: 'internal_error',
      details: `The server broke${evidence.reply.http ? '' : ' with an internal error (-32603)'}: ${said}`,
    };
  }
  if (error && !evidence.errorAccepted)
    return { failure: 'unexpected_error', details: `The call was refused: ${said}` };
  const unmet = checked.filter(({ result }) => result.met === false);
  if (unmet.length === 0) return undefined;
  if (!error && unmet.some(({ rule }) => rule?.outcome === 'error')) {
    if (soundsLikeRefusal(evidence.reply)) {
      return {
        failure: 'unflagged_error',
        details: `The server reported a failure without isError: ${oneLine(evidence.reply.text, 1000)}`,
      };
    }
    return { failure: 'accepted_bad_input', details: 'The call succeeded, but it should have been refused.' };
  }
  if (error && !error.flagged) {
    const flagged = { ...evidence, reply: { ...evidence.reply, error: { ...error, flagged: true } } };
    if (unmet.every(({ rule }) => rule && evaluate(rule, flagged).met)) {
      return { failure: 'unflagged_error', details: `The server reported a failure without isError: ${said}` };
    }
  }
  return {
    failure: 'criteria',
    details: unmet.map(({ result }) => `Unmet: ${result.criterion}. Saw: ${result.actual}`).join('\n'),
  };
}

function outputSchemaBreach(
  tool: Tool,
  answer: Answer,
  reply: Reply,
  warn: (code: string, message: string) => void,
): string | undefined {
  if (reply.http) {
    const { status, breach, unusable } = reply.http;
    if (unusable) warn('invalid_schema', `The schema of ${tool.name} for ${status} cannot be used: ${unusable}`);
    return breach && status < 500 ? `The reply breaks the schema of its status, ${status}: ${breach}.` : undefined;
  }
  if (reply.error?.flagged) {
    // An SDK server checks its own reply, and reports the mismatch with the code of a refusal.
    const own = /^(MCP error -\d+: )*(Output validation error|Invalid structured content|Invalid tools\/call result)/;
    return own.test(reply.error.message)
      ? `The server broke its own outputSchema: ${oneLine(reply.error.message, 1000)}`
      : undefined;
  }
  if (tool.outputSchema === undefined || answer.kind !== 'result') return undefined;
  const { structuredContent } = answer.result;
  if (structuredContent === undefined) return 'The tool has an outputSchema, but its reply has no structuredContent.';
  const validation = validate(tool.outputSchema, structuredContent);
  if (validation.kind === 'unusable')
    warn('invalid_schema', `The outputSchema of ${tool.name} cannot be used: ${validation.reason}`);
  if (validation.kind !== 'invalid') return undefined;
  return `The reply breaks the tool's own outputSchema: ${breachesIn(validation.violations)}.`;
}
