import { isUtf8 } from 'node:buffer';
import { entriesOf } from '../core/fields.js';
import { compact, field, isObject, type Json, type JsonObject, nestsDeeperThan } from '../core/json.js';
import { preview, tryParseJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { count, oneLine } from '../core/text.js';
import { nextLinkIn, statusLine } from '../mcp/http/facts.js';
import { isJsonType, mediaType } from '../mcp/requests.js';
import type { Answer, HttpFacts, Outcome } from '../mcp/types.js';
import { breachesIn, validate } from '../schema/validate.js';
import type { ApiDocument } from './document.js';
import type { Endpoint } from './endpoints.js';
import { standalone } from './schemas.js';
import type { Received } from './transfer.js';

const schemas = new WeakMap<JsonObject, JsonObject>();

/** What a reply means. `advice` says which credentials the document asks for. */
export function outcomeOf(document: ApiDocument, endpoint: Endpoint, reply: Received, advice: string): Outcome {
  const { status, headers, bytes, request } = reply;
  const text = bodyOf(reply);
  const next = nextLinkIn(headers);
  const isChecked =
    request.method === endpoint.tool.http.method && request.method !== 'HEAD' && !/^(20[45]|3)/.test(`${status}`);
  const http: HttpFacts = compact({
    status,
    headers: Object.fromEntries([...headers.keys()].map((name) => [name, headers.get(name) ?? ''])),
    next: next && URL.canParse(next, request.url.href) ? new URL(next, request.url).href : undefined,
    ...(isChecked && conformance(document, endpoint, reply, text ?? '')),
  });
  const content = [
    { type: 'text', text: text ?? `(${count(bytes.length, 'byte')} of ${headers.get('content-type')})` },
  ];
  const answer: Answer = { kind: 'result', result: { content, ...(status >= 400 && { isError: true }) }, http };
  const said = `(${statusLine(status)})${text?.trim() ? `: ${oneLine(text)}` : '.'}`;
  if (status === 429) return { kind: 'blocked', message: `The API limits our rate of requests ${said}`, answer };
  if (status === 403) return { kind: 'blocked', message: `Our credentials do not allow this call ${said}`, answer };
  if (status === 401 || status === 407)
    return { kind: 'blocked', message: `Our credentials were refused ${said}${advice}`, answer };
  if (reply.isRedirected && http.breach && /html/.test(headers.get('content-type') ?? ''))
    return { kind: 'blocked', message: `The call was redirected to a web page, which may be a sign-in.${advice}` };
  return answer;
}

/** The body in its charset, unless it is not text. */
export function bodyOf({ headers, bytes }: Received): string | undefined {
  const charset = /;\s*charset="?([\w-]+)/i.exec(headers.get('content-type') ?? '')?.[1];
  try {
    return charset || (isUtf8(bytes) && !bytes.includes(0)) ? new TextDecoder(charset).decode(bytes) : undefined;
  } catch {
    return bytes.toString();
  }
}

/** Holds a body to the schema of its status. An error that is not JSON may be a proxy's, and is let be. */
function conformance(document: ApiDocument, { responses }: Endpoint, { status, headers }: Received, text: string) {
  const declared = [`${status}`, `${`${status}`[0]}XX`].map((key) => responses.get(key)).find(Boolean);
  // Beside a success of its own, `default` is for errors.
  const hasSuccess = [...responses.keys()].some((key) => key.startsWith('2'));
  const media = entriesOf((declared ?? (status < 400 && hasSuccess ? undefined : responses.get('DEFAULT')))?.content);
  const type = mediaType(headers.get('content-type') ?? '');
  const own = media.find(([each]) => mediaType(each) === type);
  const written = field((own ?? media.find(([each]) => isJsonType(each) || each === '*/*'))?.[1], 'schema');
  if (!isObject(written) || (!isJsonType(type) && (own || status >= 400))) return {};
  const schema = schemas.get(written) ?? standalone(document, written, 'reply');
  schemas.set(written, schema);
  const value = tryParseJson(text);
  if (nestsDeeperThan(value, limits.nesting)) return { unusable: 'the reply nests too deeply' };
  const validation = validate(schema, value === undefined ? text : document.isSwagger ? withoutNulls(value) : value);
  if (validation.kind === 'unusable') return { unusable: validation.reason };
  if (validation.kind === 'valid' || (!isJsonType(type) && validate(schema, text).kind === 'valid')) return {};
  return {
    breach: value === undefined ? `the body is not JSON, but ${preview(text)}` : breachesIn(validation.violations),
  };
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  const kept = entriesOf(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]]));
  return isObject(value) ? Object.fromEntries(kept) : value;
}
