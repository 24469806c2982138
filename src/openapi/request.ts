import { serializeArrayParam, serializeObjectParam } from 'openapi-fetch';
import { entriesOf, textOf } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { asText, preview, stringifyJson } from '../core/json-text.js';
import { NEXT_LINK } from '../mcp/http/facts.js';
import { HEADER_NAME } from '../mcp/http/header-marks.js';
import { isJsonType } from '../mcp/requests.js';
import { type Argument, type Endpoint, isFormType } from './endpoints.js';

/** One field of a multipart body. A file has a `filename` and a `type`. */
export interface Part {
  name: string;
  value: string;
  type?: string;
  filename?: string;
}

/** A request as its arguments make it, with no credentials. */
export interface ApiRequest {
  method: string;
  url: URL;
  headers: [name: string, value: string][];
  body?: string | Part[];
}

/** Whether an address is the base, or under it. */
export const isUnder = (base: URL, { origin, pathname, username, password }: URL) =>
  origin === base.origin && !username && !password && `${pathname}/`.startsWith(base.pathname.replace(/\/?$/, '/'));

/** The request for a call, or why there can be none. */
export function requestFor(
  { tool, takes, sends, responses }: Endpoint,
  args: JsonObject,
  base: URL,
): ApiRequest | string {
  const { method, path } = tool.http;
  const given = [...takes].flatMap(([name, argument]): [Argument, Json][] => {
    const value =
      field(args, name) ??
      (Object.hasOwn(args, name) ? null : argument.mirrorsPath ? field(args, argument.name) : undefined);
    return value === undefined ? [] : [[argument, value]];
  });
  const link = method === 'GET' && !takes.has(NEXT_LINK) ? field(args, NEXT_LINK) : undefined;
  // What the document does not name is sent all the same, since a test may want to see it refused.
  const hasFields = [...takes.values()].some(({ place }) => place === 'field');
  for (const [name, value] of Object.entries(args).filter(([key]) => !takes.has(key) && key !== NEXT_LINK))
    given.push([undeclared(name, hasFields ? 'field' : 'query'), value]);
  const at = (place: Argument['place']) => given.filter(([argument]) => argument.place === place);
  const texts = (place: Argument['place']) => at(place).filter(([, value]) => value !== null);

  const steps = new Map(texts('path').map(([argument, value]) => [argument.name, styled(argument, value, 'simple')]));
  const lacking = [...takes.values()].find(({ place, name }) => place === 'path' && !steps.get(name));
  if (lacking && link === undefined)
    return `without ${preview(lacking.name)}, its path would be that of something else`;
  const filled = path.replace(/\{([^{}]+)\}/g, (_, name: string) => steps.get(name) ?? '');
  if (/(^|[/\\])(\.|%2e){1,2}([/\\?#]|$)/i.test(filled))
    return `the path ${preview(filled)} would be that of something else`;
  let url = new URL(base.origin + base.pathname.replace(/\/$/, '') + filled);
  url.search = [url.search.slice(1), ...texts('query').map(([argument, value]) => styled(argument, value, 'form'))]
    .filter(Boolean)
    .join('&');
  if (link !== undefined) {
    if (typeof link !== 'string' || !URL.canParse(link, url.href)) return `${NEXT_LINK} is not an address`;
    url = new URL(link, url);
  }
  if (!isUnder(base, url)) return 'its address is outside the base address';

  const headers = texts('header').map(([argument, value]): [string, string] => [
    argument.name,
    decodeURIComponent(styled(argument, value, 'simple')),
  ]);
  const odd = headers.find(([name, value]) => !HEADER_NAME.test(name) || /[^\t -~\x80-\xff]/.test(value));
  if (odd) return `the header ${preview(odd[0])} takes only one line of Latin-1 text`;
  const cookies = texts('cookie').map(([argument, value]) => styled(argument, value, 'form'));
  if (cookies.length > 0) headers.push(['Cookie', cookies.join('; ')]);
  const offered = [...responses.values()].flatMap(({ content }) => entriesOf(content).map(([type]) => type));
  const wanted = offered.find((type) => isJsonType(type) && /^[ -~]+$/.test(type));
  if (wanted) headers.push(['Accept', `${wanted}, */*;q=0.8`]);

  const [[, whole] = []] = at('whole');
  if (sends === undefined || (whole === undefined && !hasFields)) return { method, url, headers };

  const fields = [
    ...texts('field'),
    ...entriesOf(whole).map(([name, value]): [Argument, Json] => [undeclared(name, 'field'), value]),
  ];
  if (/^multipart\//i.test(sends)) return { method, url, headers, body: fields.flatMap(partsOf) };
  const value = whole === undefined ? Object.fromEntries(at('field').map(([{ name }, each]) => [name, each])) : whole;
  const body = isFormType(sends)
    ? fields.flatMap(([argument, each]) => styled(argument, each, 'form') || []).join('&')
    : (isJsonType(sends) ? stringifyJson : asText)(value);
  return { method, url, headers: [...headers, ['Content-Type', sends]], body };
}

const undeclared = (name: string, place: Argument['place']) => ({
  place,
  name,
  rules: {},
  schema: {},
  required: false,
});

/** A value in its parameter's style, percent-encoded. */
function styled({ name, rules }: Argument, written: Json, usual: 'simple' | 'form'): string {
  const style = textOf(rules.style) || usual;
  const explode = typeof rules.explode === 'boolean' ? rules.explode : style === 'form';
  // Half a surrogate pair has no encoding.
  const plain = (item: Json) => asText(item).replace(/\p{Cs}/gu, '\ufffd');
  const value = rules.content ? stringifyJson(written) : written;
  const key = encodeURIComponent(plain(name));
  if (!isObject(value)) {
    const items = [value].flat().map(plain);
    return items.length === 0 ? '' : serializeArrayParam(key, items, { style: style as 'form', explode });
  }
  const pairs = entriesOf(value).map(([inner, item]) => [encodeURIComponent(plain(inner)), plain(item)]);
  return serializeObjectParam(key, Object.fromEntries(pairs), { style: style as 'form', explode });
}

function partsOf([{ name, rules, isFile }, value]: [Argument, Json]): Part[] {
  const type = textOf(rules.contentType).split(',')[0];
  const file = isFile && { filename: 'upload.txt', type: !type || type.includes('*') ? 'text/plain' : type };
  return [value].flat().map((item) => ({ name, value: asText(item), ...file }));
}
