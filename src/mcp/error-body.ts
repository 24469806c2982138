import { textOf } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject, nestsDeeperThan } from '../core/json.js';
import { asText, tryParseJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { words } from '../core/text.js';

/** A body without `isError` that says that something failed. */
export interface ErrorBody {
  /** It is the call that failed. Otherwise the body may also be data about a failure. */
  certain: boolean;
  /** The top-level fields that say so. */
  signs: string[];
}

type Field = { key: string; name: string; value: Json };

/** Fields that describe a failure or the request. They are no answer to the call. */
const DIAGNOSTIC = new RegExp(
  `^(${[
    '(is )?(errors?|err(code|msg)?|exception)( .*)?|(status |http )?(message|msg|code|status)|success|ok|details?|reason|cause',
    'hints?|suggestions?|help( url)?|docs|documentation url|type|field|traceback|stack ?(trace)?|trace|errno|syscall',
    'timestamp|time|(duration|elapsed|took)( ms)?|retry.*|retriable|recoverable|path|method|endpoint|tool|instance',
    '(request|trace|correlation) id|request|context|debug|meta|extensions|jsonrpc|has more',
  ].join('|')})$`,
);
/** A status that says so. */
export const FAILED = /^(error|(\w+_)?not_found)$/i;

/**
 * Tells a failed call from data about a failure, by three questions: does a field say that something failed, is the
 * body a record of its own, and does it hold anything that could be the answer? Undefined means that it is data.
 */
export function errorBody(body: Json): ErrorBody | undefined {
  if (!isObject(body) || Object.keys(body).length === 1) {
    const inner = unwrapped(body);
    if (inner && errorBody(inner)?.certain) return { certain: false, signs: [] };
  }
  if (!isObject(body) || body.success === true || body.ok === true) return undefined;
  const all = Object.entries(body).map(([key, value]) => ({ key, name: words(key).join(' '), value }));
  const fields = all.filter(({ value }) => hasContent(value));
  const named = (names: RegExp) => fields.filter(({ name }) => names.test(name));
  const rest = all.filter(({ name, value }) => !DIAGNOSTIC.test(name) && (value === false || hasContent(value)));

  const told = named(/^(message|msg|errmsg|details?|reason)$/);
  const error = named(/^(err|error|is error|error (message|msg|description)|exception|traceback)$/).filter(
    ({ value }) => (typeof value === 'number' ? told.length > 0 : !/^(none|null|ok|success)$/i.test(textOf(value))),
  );
  const errors = named(/^errors$/).filter(({ value }) => typeof value !== 'number');
  const denial = all.filter(({ name, value }) => /^(success|ok)$/.test(name) && value === false);
  const status = named(/^status$/).filter(({ value }) => FAILED.test(textOf(value)));
  const hints =
    told.length > 0 || rest.every(({ name }) => name === 'title')
      ? fields.filter((one) => hintsAtFailure(one, rest))
      : [];
  const signs = [...new Set([...error, ...errors, ...denial, ...status, ...hints].map(({ key }) => key))];
  if (signs.length === 0) return undefined;

  const explained = error.length + errors.length + told.length > 0;
  const parts = isObject(body.data) || Array.isArray(body.data) ? Object.values(body.data) : [body.data];
  const lacksData = errors.length > 0 && parts.every((part) => part === null);
  const isPartial = error.length === 0 && errors.length > 0 && !lacksData && hasFindings(body, rest);
  if (isRecord(all) || isPartial) return denial.length > 0 && explained ? { certain: false, signs } : undefined;
  if (error.length > 0 && denial.length > 0) return { certain: true, signs };
  const isPlain = error.length > 0 || lacksData || (explained && denial.length + status.length > 0);
  return { certain: isPlain && rest.length === 0, signs };
}

/** The body as it would be had nothing failed: with its flags and its status good, and its errors empty. */
export function withoutSigns(body: JsonObject): JsonObject {
  const mended = (key: string, value: Json): Json => {
    if (typeof value === 'boolean') return !value;
    if (/^(status|code|message|msg|detail)/i.test(key)) return typeof value === 'number' ? 200 : 'ok';
    return Array.isArray(value) ? [] : null;
  };
  const signs = errorBody(body)?.signs ?? [];
  return { ...body, ...Object.fromEntries(signs.map((key) => [key, mended(key, field(body, key) ?? null)])) };
}

/** Whether text opens as a refusal does, or is one short line that ends as one. */
export function readsLikeRefusal(text: string): boolean {
  const opening =
    /^\W*(error|failed|failure|invalid|cannot|can't|could not|couldn't|unable to|sorry|unknown \w+:?|access denied|missing|no such)\b/i;
  const verdict = /^[^\n]{0,120}\b(not found|does not exist|is required|already exists|must be)\b/i;
  if (/^Error( occurred)?: /.test(text) && text.length <= 4000) return true;
  return text.length <= 400 && (opening.test(text) || (verdict.test(text) && !text.trim().includes('\n')));
}

/** Signs that data gives as often: a job that has failed, a page's HTTP status, a message that is passed on. */
function hintsAtFailure({ name, value }: Field, rest: Field[]): boolean {
  const text = asText(value);
  if (/^(message|msg|detail)$/.test(name))
    return (
      rest.length === 0 && (readsLikeRefusal(textOf(value)) || /server error$|^(unauthorized|forbidden)$/i.test(text))
    );
  if (/^(stack ?(trace)?|err(or )?code)$/.test(name)) return typeof value !== 'object' && text !== '0';
  const failure = /^(fail(ed|ure)?|FAIL(ED|URE)?|[45]\d\d|-32\d\d\d|E[A-Z]{4,}|\w*(error|ERROR))$/;
  return /^(status|code|status code|http status)$/.test(name) && failure.test(text);
}

/** A thing with a life of its own, a log entry or a validator's verdict. An id alone may be an echo of the request. */
function isRecord(fields: Field[]): boolean {
  const under = (names: RegExp) => fields.find(({ name, value }) => names.test(name) && value !== null)?.value;
  const has = (names: RegExp) => under(names) !== undefined;
  if (has(/^(created|started|finished|completed|ended|updated) (at|on)$/)) return true;
  if (has(/^(log )?level$/) && has(/^(message|msg|time|timestamp|ts)$/)) return true;
  if (typeof under(/^(is )?valid$/) === 'boolean') return true;
  const state = textOf(under(/^(status|state)$/) ?? null);
  const hasState = /^[a-z]/i.test(state) && !/not_found$/i.test(state);
  if (has(/^(id|uuid)$/)) return hasState || has(/^(name|title)$/);
  return hasState && !FAILED.test(state) && fields.some(({ name }) => name.endsWith(' id') && !DIAGNOSTIC.test(name));
}

/** Whether `errors` stands beside what did work, or lists what is wrong with a document. */
function hasFindings(body: JsonObject, rest: Field[]): boolean {
  const [first] = Array.isArray(body.errors) ? body.errors : [];
  const isPlaced = ['line', 'rule', 'ruleId', 'level'].some((key) => field(first, key) !== undefined);
  // Beside an empty list, a number is a page or a limit and no count of work done.
  const counts = !Object.values(body).some((value) => Array.isArray(value) && value.length === 0);
  const isWork = ({ value }: Field) => typeof value === 'object' || (counts && typeof value === 'number');
  return isPlaced || 'warnings' in body || rest.some(isWork);
}

/** Frameworks put what a tool returns under `result`, and a tool that must return a list puts its error in one. */
function unwrapped(body: Json): JsonObject | undefined {
  const held = Array.isArray(body) ? body : (field(body, 'result') ?? field(body, 'data') ?? null);
  const value = typeof held === 'string' ? tryParseJson(held) : held;
  const inner = Array.isArray(value) && value.length === 1 ? value[0] : value;
  return isObject(inner) && !nestsDeeperThan(inner, limits.nesting) ? inner : undefined;
}

/** Empty lists, zeroes and nulls are what a server fills its usual fields with when it has no answer. */
function hasContent(value: Json): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(hasContent) : Boolean(value);
}
