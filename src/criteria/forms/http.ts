import type { Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import type { Variables } from '../../core/template.js';
import { HTTP_FACTS, statusLine } from '../../mcp/http/facts.js';
import type { HttpFacts } from '../../mcp/types.js';
import { type Clause, onContent } from '../clause.js';
import { type Determination, IS, IS_NOT, type Predicate } from '../form.js';
import { after, joined, longest, map, phrase, type Reader, shape, token } from '../grammar.js';
import { TEXT } from '../operands.js';
import type { Place } from '../search/locate.js';
import { OF_FIELD } from './subject.js';

const NO_HTTP: Determination = { actual: 'only the reply of an HTTP API has that' };
const STATUS = '[the] [response] (http status [code]|status code)';

/** `404`, or a class such as `"4xx"`. */
const CODES = map(
  joined(token(({ source }) => /^["'`]?([1-5](?:\d\d|xx))["'`]?$/i.exec(source)?.[1]?.toLowerCase())),
  ({ items, joiner }) => (joiner === 'and' ? undefined : items),
);

/** Clauses about the status and the headers of an API's reply. */
export const HTTP_CLAUSES: Reader<Clause>[] = [
  map(after(`${STATUS} (${IS}|equals|=|==)`, CODES), (codes) => hasStatus(codes, true)),
  map(after(`${STATUS} (${IS_NOT}|does not equal|!=)`, CODES), (codes) => hasStatus(codes, false)),
  map(shape`[the] header ${TEXT} ${OF_FIELD}`, ([name, check]) =>
    about(check, ({ headers }, variables) => {
      const key = name(variables).toLowerCase();
      return [`the header ${preview(key)}`, Object.hasOwn(headers, key) ? headers[key] : undefined];
    }),
  ),
  map(
    shape`[the] ${longest([phrase('next link', 'Next link' as const), phrase('location id', 'Location id' as const)])} ${OF_FIELD}`,
    ([name, check]) => about(check, (http) => [`the ${name}`, HTTP_FACTS[name](http)]),
  ),
];

function hasStatus(codes: string[], isWanted: boolean): Clause {
  const errors = codes.filter((code) => code >= '4').length;
  const outcome = errors === 0 ? 'success' : errors === codes.length ? 'error' : 'either';
  return {
    outcome: isWanted ? outcome : 'either',
    expectsInternalError: isWanted && codes.some((code) => code >= '5'),
    check: ({ reply: { http } }) => {
      if (!http) return NO_HTTP;
      const fits = codes.some((code) => `${http.status}`.startsWith(code.replace('xx', '')));
      return { met: fits === isWanted, actual: statusLine(http.status) };
    },
  };
}

function about(check: Predicate<Place>, read: (http: HttpFacts, variables: Variables) => [string, Json | undefined]) {
  return onContent(({ reply: { http }, variables }) => {
    if (!http) return NO_HTTP;
    const [label, value] = read(http, variables);
    if (value === undefined)
      return check({ label, absence: { kind: 'missing', why: `${label} is missing` } }, variables);
    // A header is text, also when it is a count.
    const determination = check({ label, value }, variables);
    const isCount = !determination.met && typeof value === 'string' && /^(0|[1-9]\d{0,14})$/.test(value);
    const asNumber = isCount ? check({ label, value: Number(value) }, variables) : undefined;
    return asNumber && (determination.misfit || determination.met === undefined) ? asNumber : determination;
  });
}
