import { field, type Json } from '../../core/json.js';
import { preview, previewTyped } from '../../core/json-text.js';
import { INTERNAL_ERROR } from '../../mcp/error-codes.js';
import type { Reply, ReplyError } from '../../mcp/reply.js';
import { type Clause, gotError } from '../clause.js';
import {
  type Determination,
  type Form,
  fixed,
  form,
  type Predicate,
  together,
  twoReadings,
  verb,
  yesAndNo,
} from '../form.js';
import { after, joined, longest, map, phrase, type Reader, shape, token } from '../grammar.js';
import { type Asked, notFound } from '../not-found.js';
import { PATTERN, TEXT } from '../operands.js';
import { decodings, withEscaped } from '../search/escapes.js';
import { hasToken, startsWord } from '../search/mentions.js';
import { CONTAINS } from './contains.js';
import { matchesPattern } from './text.js';

/** An error, with what the call asked about. */
type Refusal = ReplyError & { asked?: Asked };

const said = (error: ReplyError, met: boolean): Determination => ({ ...gotError(error), met });
const isNotFound = (error: Refusal) => notFound(error.message, gotError(error).actual, error.asked);
const flagged = (error: ReplyError): Determination =>
  error.flagged ? said(error, true) : { met: false, actual: `an error without isError: ${preview(error.message)}` };

const MENTIONS = verb('(mention|say)', 'mentions|says');
const NAMES = verb('(mention|contain|include|say)', 'mentions|contains|includes|says');
const FIELD = '[the] [required|missing] (field|parameter|argument)[s]';

const ERROR_FORMS: Form<Refusal>[] = [
  fixed('is flagged', flagged),
  fixed('(says|indicates|mentions) not found', isNotFound),
  ...yesAndNo(MENTIONS, TEXT, mentions),
  ...yesAndNo(CONTAINS, TEXT, holds),
  ...yesAndNo([`${NAMES[0]} ${FIELD}`, `${NAMES[1]} ${FIELD}`], TEXT, (error: ReplyError, name) =>
    said(error, name !== '' && textsOf(error).some((text) => hasToken(text.toLowerCase(), name.toLowerCase(), 'name'))),
  ),
  ...yesAndNo(verb('match', 'matches'), PATTERN, (error: ReplyError, pattern) =>
    said(error, matchesPattern(error.message, pattern).met === true),
  ),
];

const REFUSED = onRefusal((error) => said(error, true));
const CODES = map(joined(token(({ value }) => (typeof value === 'number' ? value : undefined))), ({ items, joiner }) =>
  joiner === 'and' ? undefined : hasCode(items),
);

/** What can follow "Returns". */
export const RETURNED_ERRORS: Reader<Clause>[] = [
  phrase('[an] error [response|result|message]', REFUSED),
  phrase('[a] (not found|not-found) error', onRefusal(isNotFound)),
  after('[an] error [response] [with] code', CODES),
  errorThat('mentioning|that mentions', mentions),
  errorThat('containing', holds),
];

/** Clauses about an error. */
export const ERROR_CLAUSES: Reader<Clause>[] = [
  phrase('[[the] (call|tool call|tool|request)] (fails [with an error]|is (refused|rejected))', REFUSED),
  phrase('[an] error is returned|[the] (response|reply) is an error', REFUSED),
  phrase('iserror (is|equals|=|==) true', onRefusal(flagged)),
  after('[the] error code (is|equals|=|==)', CODES),
  map(after('[the] error [message|text|response]', joined(longest(ERROR_FORMS))), (list) => onRefusal(together(list))),
];

/** A server that broke has refused nothing, so an internal error meets none of these. */
function onRefusal(predicate: Predicate<Refusal>): Clause {
  return {
    outcome: 'error',
    check: ({ reply, variables, asked }) => {
      if (!reply.error) return succeeded(reply);
      return reply.error.internal ? gotError(reply.error) : predicate({ ...reply.error, asked }, variables);
    },
  };
}

function hasCode(codes: Json[]): Clause {
  return {
    outcome: 'error',
    expectsInternalError: codes.includes(INTERNAL_ERROR),
    check: ({ reply }) => {
      const { error, response } = reply;
      if (!error) return succeeded(reply);
      const code = error.code ?? field(field(response, 'error'), 'code') ?? field(response, 'code');
      const seen = code === undefined ? 'an error with no code' : `code ${preview(code)}`;
      return { met: code !== undefined && codes.includes(code), actual: `${seen}: ${preview(error.message)}` };
    },
  };
}

function errorThat(keywords: string, check: (error: ReplyError, text: string) => Determination): Reader<Clause> {
  const texts = joined(form(shape`${TEXT}`, check));
  return map(after(`[an] error [response|message] (${keywords})`, texts), (list) => onRefusal(together(list)));
}

const textsOf = ({ message }: ReplyError) => [message, ...decodings(message)];

function holds(error: ReplyError, text: string): Determination {
  if (text === '') return { actual: 'an empty text cannot be looked for' };
  const isIn = (message: string) => withEscaped(text).some((way) => message.toLowerCase().includes(way.toLowerCase()));
  return said(error, textsOf(error).some(isIn));
}

function mentions(error: ReplyError, text: string): Determination {
  const determination = holds(error, text);
  if (!determination.met || textsOf(error).some((message) => withEscaped(text).some((way) => startsWord(message, way))))
    return determination;
  const advice = `${preview(text)} is only inside a longer word or number. Write "Error contains" if that counts, or else "Error mentions field".`;
  return twoReadings(determination.actual, advice);
}

function succeeded({ response }: Reply): Determination {
  return { met: false, actual: `the call succeeded with ${previewTyped(response)}` };
}
