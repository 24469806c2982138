import { field, type Json } from '../../core/json.js';
import { preview, previewTyped } from '../../core/json-text.js';
import { execBounded } from '../../core/regex.js';
import { type Reply, type ReplyError, saysNotFound } from '../../mcp/reply.js';
import { type Clause, gotError } from '../clause.js';
import { type Finding, type Form, fixed, type Operand, type Predicate, together, verb, yesAndNo } from '../form.js';
import { after, joined, longest, map, phrase, type Reader, token } from '../grammar.js';
import { hasToken, withEscaped } from '../mentions.js';
import { PATTERN, TEXT } from '../operands.js';

const INTERNAL_ERROR = -32603;

const said = (error: ReplyError, met: boolean): Finding => ({ ...gotError(error), met });
const notFound = (error: ReplyError) => said(error, saysNotFound(error.message));
const flagged = (error: ReplyError): Finding =>
  error.flagged ? said(error, true) : { met: false, actual: `an error without isError: ${preview(error.message)}` };

const MENTIONS = verb('(mention|contain|include|say)', 'mentions|contains|includes|says');
const FIELD = '[the] [required|missing] (field|parameter|argument)[s]';

const ERROR_FORMS: Form<ReplyError>[] = [
  fixed('is flagged', flagged),
  fixed('(says|indicates|mentions) not found', notFound),
  ...yesAndNo(MENTIONS, TEXT, mentions),
  ...yesAndNo([`${MENTIONS[0]} ${FIELD}`, `${MENTIONS[1]} ${FIELD}`], TEXT, (error: ReplyError, name) =>
    said(error, name !== '' && hasToken(error.message.toLowerCase(), name.toLowerCase(), 'name')),
  ),
  ...yesAndNo(verb('match', 'matches'), PATTERN, (error: ReplyError, pattern) =>
    said(error, execBounded(pattern, error.message) !== null),
  ),
];

const REFUSED = onRefusal((error) => said(error, true));
const CODES = map(joined(token(({ value }) => (typeof value === 'number' ? value : undefined))), ({ items, joiner }) =>
  joiner === 'and' ? undefined : hasCode(items),
);

/** What can follow "Returns". */
export const RETURNED_ERRORS: Reader<Clause>[] = [
  phrase('[an] error [response|result|message]', REFUSED),
  phrase('[a] (not found|not-found) error', onRefusal(notFound)),
  after('[an] error [response] [with] code', CODES),
  map(
    after('[an] error [response|message] (mentioning|containing|that mentions)', joined(map(TEXT, mentioning))),
    (list) => onRefusal(together(list)),
  ),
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
function onRefusal(predicate: Predicate<ReplyError>): Clause {
  return {
    outcome: 'error',
    check: ({ reply, variables }) => {
      if (!reply.error) return succeeded(reply);
      return reply.error.internal ? gotError(reply.error) : predicate(reply.error, variables);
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

function mentions(error: ReplyError, text: string): Finding {
  const message = error.message.toLowerCase();
  return said(
    error,
    withEscaped(text).some((wanted) => message.includes(wanted.toLowerCase())),
  );
}

function mentioning(text: Operand<string>): Predicate<ReplyError> {
  return (error, variables) => mentions(error, text(variables));
}

function succeeded({ response }: Reply): Finding {
  return { met: false, actual: `the call succeeded with ${previewTyped(response)}` };
}
