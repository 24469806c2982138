import { throwIfInterrupted, UatError } from '../core/errors.js';
import { entriesOf, itemsOf, textAt, textOf } from '../core/fields.js';
import { compact, field, type JsonObject } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { checkWholeNumber, usageError } from '../core/options.js';
import { Redactor } from '../core/secrets/redaction.js';
import { withParts } from '../core/secrets/values.js';
import { oneLine } from '../core/text.js';
import type { ConnectOptions } from '../mcp/connect.js';
import { METHOD_NOT_FOUND } from '../mcp/error-codes.js';
import { shownUrl } from '../mcp/http/address.js';
import { statusLine } from '../mcp/http/facts.js';
import type { HttpTarget } from '../mcp/http/http.js';
import { definitions, namesIn, routeTo } from '../mcp/target.js';
import { ToolFilter } from '../mcp/tool-filter.js';
import type { Notice, Outcome, RequestOptions, ToolServer } from '../mcp/types.js';
import { bodyOf, outcomeOf } from './answer.js';
import { curlFor } from './curl.js';
import { type ApiDocument, invalid, loadDocument } from './document.js';
import { type Argument, endpointsOf } from './endpoints.js';
import { requestFor } from './request.js';
import { type Access, transfer } from './transfer.js';

/** The operations of an OpenAPI document as the tools of a server. */
export async function connectToApi(target: HttpTarget, options: ConnectOptions): Promise<ToolServer> {
  checkWholeNumber('timeoutMs', options.timeoutMs, 1);
  const { openapi = '', url, headers, excludeTools } = target;
  const unfit = (['oauth', 'authProvider', 'transport', 'revision'] as const).find((key) => target[key]);
  if (!url || unfit) {
    const problem = unfit ? `"${unfit}" is for MCP servers, and not for an API.` : 'An API needs its base address.';
    const suggestion = unfit
      ? 'Leave it out, and send a token as a header.'
      : 'Add url. The servers that a document names are never called.';
    throw usageError(problem, suggestion);
  }
  const route = routeTo({ url, headers }, options.secrets);
  const checked = route.target as HttpTarget;
  const access: Access = { base: new URL(checked.url), headers: checked.headers ?? {} };
  const { base } = access;
  const starting = { timeoutMs: options.timeoutMs ?? 60_000, signal: options.signal };
  const unavailable = (message: string, suggestion: string) => {
    throwIfInterrupted(options.signal, 'Connecting');
    return new UatError('SERVER_UNAVAILABLE', new Redactor(route.secrets).text(message), {
      suggestion,
      recoverable: true,
    });
  };

  const document = await loadDocument(openapi, async (address) => {
    const own = routeTo({ url: address });
    route.secrets.push(...own.secrets.filter((secret) => !own.guesses.has(secret)));
    const { url: bare, headers: login = {} } = own.target as HttpTarget;
    // Credentials go to the API's own site alone.
    const isHome = address.origin === base.origin;
    const site = {
      base: new URL(`/${isHome ? base.search : ''}`, address.origin),
      headers: { ...(isHome && access.headers), ...login },
    };
    const reply = await transfer({ method: 'GET', url: new URL(bare), headers: [] }, site, starting);
    if (reply.kind === 'received' && reply.status === 200) return bodyOf(reply) ?? '';
    const why = reply.kind === 'received' ? `${statusLine(reply.status)}.` : reply.message;
    throw unavailable(
      `Cannot get the OpenAPI document ${own.address}. ${why}`,
      'Check its address, or save it and give the file.',
    );
  });
  if (/^\w+:\/\/[^/?#]*($|\?)/.test(String(url))) base.pathname = basePathOf(document);
  const schemes = entriesOf(field(document.root.components, 'securitySchemes')).map(([, each]) =>
    document.resolved(each),
  );
  const sent = new Headers(access.headers);
  const keys = schemes.flatMap(({ in: place, name }) =>
    place === 'query'
      ? base.searchParams.getAll(String(name))
      : [...sent].flatMap(([own, value]) =>
          own === (place === 'cookie' ? place : `${name}`.toLowerCase()) ? value : [],
        ),
  );
  const isSupplied = ({ place, name }: Argument) =>
    place === 'query'
      ? base.searchParams.has(name)
      : place === 'header' && [...sent.keys()].includes(name.toLowerCase());
  const endpoints = endpointsOf(document, isSupplied);
  if (endpoints.size === 0) throw invalid(document.name, 'has no operations.', 'Check its "paths".');
  // A step of the base that is a plain word is in every link that the API gives.
  const known = route.secrets.filter(
    (secret) => !route.guesses.has(secret) || !base.pathname.split('/').includes(secret),
  );
  const secrets = [...new Set([...known, ...withParts(keys)])];
  const { label } = new Redactor(secrets);
  const shownBase = label(shownUrl(base.origin + base.pathname));
  const filter = new ToolFilter({ excludeTools });
  const notices = new Map<string, Notice>();
  const advice = adviceFor(schemes);
  let isClosed = false;

  const ping = async (how: RequestOptions = {}): Promise<Outcome> => {
    const reply = await transfer(
      { method: 'HEAD', url: new URL(base.origin + base.pathname), headers: [] },
      { base: new URL(base.origin), headers: {} },
      how,
      () => true,
    );
    return reply.kind === 'received' ? { kind: 'result', result: {} } : reply;
  };
  const reach = async (how?: RequestOptions) => {
    const pong = await ping({ ...starting, signal: undefined, ...how });
    // A server that drops this one request is there all the same.
    if (pong.kind !== 'result' && pong.kind !== 'crash')
      throw unavailable(
        `Cannot connect to ${shownBase}. ${pong.message}`,
        'Check the URL, and that the API is running.',
      );
  };
  const list = () => {
    const all = { kind: 'result' as const, result: { tools: [...endpoints.values()].map(({ tool }) => tool) } };
    return filter.apply(all as unknown as Outcome, (notice) => notices.set(notice.code, notice));
  };
  await reach(starting);
  const { title, version } = document.resolved(document.root.info);

  return {
    info: compact({
      name: label(oneLine(textOf(title) || 'API')),
      version: version === undefined ? undefined : oneLine(asText(version)),
      transport: 'openapi',
      address: label(shownUrl(base.href)),
      openapi: document.name,
      defined_in: definitions.get(target),
      ...namesIn(route),
    }),
    get alive() {
      return !isClosed;
    },
    stderr: '',
    secrets,
    toolsChanged: false,
    offer: async () => undefined,
    excludes: (name) => filter.excludes(name),
    async listTools() {
      list();
      return [...endpoints.values()].flatMap(({ tool }) => (filter.excludes(tool.name) ? [] : tool));
    },
    async callTool(name, args = {}, how = {}) {
      const endpoint = endpoints.get(name);
      const refusal = filter.refusal('tools/call', { name });
      if (refusal) return refusal;
      const request = isClosed
        ? 'the connection has been closed'
        : endpoint
          ? requestFor(endpoint, args, base)
          : 'the document has no such operation';
      if (!endpoint || typeof request === 'string')
        return { kind: 'blocked', message: `The call was not made: ${request}.` };
      const reply = await transfer(request, access, how, (status) => endpoint.responses.has(`${status}`));
      return reply.kind === 'received' ? outcomeOf(document, endpoint, reply, advice) : reply;
    },
    async request(method, _params, how) {
      if (method === 'ping') return ping(how);
      return method === 'tools/list'
        ? list()
        : { kind: 'rpc-error', code: METHOD_NOT_FOUND, message: `An API has no ${method}.` };
    },
    curl(name, args) {
      const endpoint = endpoints.get(name);
      return endpoint && curlFor(endpoint, args, access, shownBase);
    },
    restart: reach,
    notices: () => [...notices.values()],
    async close() {
      isClosed = true;
    },
  };
}

/** The path of the document's first server. Its host is never used. */
function basePathOf({ root }: ApiDocument): string {
  const [server] = itemsOf(root.servers);
  const fill = (_: string, name: string) => asText(field(field(field(server, 'variables'), name), 'default') ?? '');
  return textAt(server, 'url')
    .replace(/\{([^{}]*)\}/g, fill)
    .replace(/^[^/]*\/\/[^/]*|[?#].*/g, '');
}

/** How to give the credentials that the document asks for. */
function adviceFor(schemes: JsonObject[]): string {
  const ways = schemes.map(({ type, in: place, name, scheme }) => {
    if (type !== 'apiKey')
      return /^basic$/i.test(`${scheme}`) ? 'USER:PASSWORD@ in the URL' : 'the header "Authorization: Bearer …"';
    return place === 'query'
      ? `?${name}=… in the URL`
      : `the header "${place === 'cookie' ? `Cookie: ${name}=` : `${name}: `}…"`;
  });
  return ways.length > 0 ? ` The document asks for ${oneLine([...new Set(ways)].join(', or '), 400)}.` : '';
}
