import { deepEqual, field, isObject, type Json } from '../../core/json.js';
import { previewTyped, tryParseJson } from '../../core/json-text.js';
import type { Reply } from '../../mcp/reply.js';
import { type Clause, joinClauses, onSuccess } from '../clause.js';
import { type Determination, type Form, fixed, form, type Predicate, wrongType } from '../form.js';
import { after, joined, longest, map, phrase, type Reader, shape } from '../grammar.js';
import { LABEL } from '../names.js';
import { AMOUNT, constant, type Range } from '../operands.js';
import { qualifierReach } from '../reach.js';
import type { Place } from '../search/locate.js';
import { SUCCEEDS } from './call.js';
import { hasItems } from './collection.js';
import { RETURNED_ERRORS } from './error.js';
import { isValidJson } from './output.js';
import { FIELDS } from './presence.js';

const PAGING =
  /^(total|count|total_?(count|results|items)|(next_?)?(cursor|page)|has_?more|limit|offset|per_?page|page_?size)$/i;

const ARTICLE = '[a|an|the] [valid] [json|created|updated]';
const OBJECT = longest<unknown>([shape([`${ARTICLE} object`]), shape<[string]>([ARTICLE, 'object'], LABEL)]);

const SIZE = longest([
  constant<Range>('[a|an]', () => true),
  constant<Range>('[an] empty', (items) => items === 0),
  constant<Range>('[a] non-empty', (items) => items > 0),
]);

const BLOCK = longest([
  constant('[an] image [content]', 'image'),
  constant('audio [content]', 'audio'),
  constant('text [content]', 'text'),
  constant('[a] resource link', 'resource_link'),
  constant('[an] embedded resource', 'resource'),
]);

const RETURNED: Form<Reply>[] = [
  map(OBJECT, () => isAnObject),
  map(shape`${OBJECT} (with|containing) ${FIELDS}`, ([, fields]) => objectWith(fields)),
  fixed('[an] empty object', ({ response }: Reply) => ({
    met: deepEqual(response, {}),
    actual: previewTyped(response),
  })),
  fixed('[valid] json', isValidJson),
  form(shape`${SIZE} [valid] [json] array`, ({ response, text }: Reply, allowed) => {
    // Structured content must be an object, so a tool that returns an array may have it only in its text.
    const written = Array.isArray(response) ? response : tryParseJson(text);
    return hasItems(Array.isArray(written) ? written : response, allowed);
  }),
  form(shape`${SIZE} list`, listOf),
  form(shape`[a list of] ${AMOUNT} (result[s]|item[s])`, listOf),
  fixed('no (results|items)', (reply: Reply) => listOf(reply, (items) => items === 0)),
  form(shape`${BLOCK}`, ({ content }: Reply, type) => {
    const types = [...new Set(content.map((block) => String(block.type)))];
    return { met: types.includes(type), actual: types.length > 0 ? `content: ${types.join(', ')}` : 'no content' };
  }),
];

const RETURNED_CLAUSE = longest<Clause>([
  ...RETURNED_ERRORS,
  phrase('successfully|[a] (success|successful) response|(no|without) error[s]', SUCCEEDS),
  map(longest(RETURNED), (predicate) => onSuccess(({ reply, variables }) => predicate(reply, variables))),
]);

/** "Returns …", with one thing or several: `Returns an error or an empty list`. */
export const RETURNS_CLAUSE: Reader<Clause> = longest([
  map(
    after('[[the] (call|tool|server)] (returns|(should|must) return)', joined(RETURNED_CLAUSE, qualifierReach)),
    joinClauses,
  ),
  phrase(
    '[the] response is [valid] json',
    onSuccess(({ reply }) => isValidJson(reply)),
  ),
]);

/** Checks the list that a reply stands for: the response, its `results` or `items`, or its one field beside paging. */
export function withList(response: Json, check: (list: Place & { value: Json[] }) => Determination): Determination {
  if (Array.isArray(response)) return check({ label: 'response', value: response });
  const keys = isObject(response) ? Object.keys(response).filter((key) => !PAGING.test(key)) : [];
  const lists = keys.filter((key) => Array.isArray(field(response, key)));
  const [key] = lists;
  const value = key === undefined ? undefined : field(response, key);
  const plain = keys.length === 1 || (lists.length === 1 && (key === 'results' || key === 'items'));
  if (plain && Array.isArray(value)) return check({ label: `response.${key}`, value });
  if (lists.length === 0 && typeof response !== 'string') return wrongType(response, 'a list');
  return { actual: `cannot tell what the list is in ${previewTyped(response)}` };
}

function listOf({ response }: Reply, allowed: Range): Determination {
  return withList(response, ({ value }) => hasItems(value, allowed));
}

function isAnObject({ response }: Reply): Determination {
  if (!isObject(response)) return wrongType(response, 'an object');
  return { met: true, actual: `${previewTyped(response)}; what kind of object it is was not checked` };
}

function objectWith(fields: Predicate<Place>): Predicate<Reply> {
  return (reply, variables) =>
    isObject(reply.response) ? fields({ label: 'response', value: reply.response }, variables) : isAnObject(reply);
}
