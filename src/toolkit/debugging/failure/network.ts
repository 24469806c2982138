import { field, type Json } from '../../../core/json.js';
import { tryParseJson } from '../../../core/json-text.js';
import { oneLine, printable } from '../../../core/text.js';
import { masked } from '../masking.js';

/** One request. Headers and bodies are never kept, so they cannot be echoed. */
export interface Exchange {
  method: string;
  url: string;
  type?: string;
  status?: number;
  failure?: string;
}

const DECORATION = /favicon|apple-touch|\.(png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|map|mp4|webmanifest)$/i;
const TRACKING =
  /analytics\.|google-analytics|googletagmanager|doubleclick|segment\.(io|com)|sentry|hotjar|mixpanel|amplitude|datadoghq|nr-data|clarity\.ms|facebook\.(com|net)|telemetry|\/(collect|beacon|pixel|track|rum|analytics(\/(events?|track)|\.js)?)$/i;
const FAILURE =
  /net::ERR_\w+|NS_ERROR_\w+|\bE(CONN\w+|NOTFOUND|TIMEDOUT)|connection (refused|reset)|\bpending\b|\bfailed\b|timed out/i;

/** The requests in lines of text, JSON, JSON lines, a HAR or what `capture_page_state` lists. */
export function readNetwork(log: Json): Exchange[] {
  const data = typeof log === 'string' ? (tryParseJson(log) ?? log) : log;
  const list = field(field(data, 'log'), 'entries') ?? field(data, 'network') ?? field(data, 'requests') ?? data;
  const entries = typeof list === 'string' ? printable(list).split('\n') : Array.isArray(list) ? list : [list];
  return entries.flatMap((entry) => {
    const item = typeof entry === 'string' && /^\s*\{/.test(entry) ? tryParseJson(entry) : entry;
    const found = typeof item === 'string' ? fromLine(item) : fromData(item);
    return found ? [{ ...found, url: masked(found.url.slice(0, 2000)) }] : [];
  });
}

/** The requests that went wrong: those that the page needed, and those that explain nothing. */
export function troubleIn(exchanges: Exchange[]): { telling: Exchange[]; idle: Exchange[] } {
  const keyOf = (one: Exchange) => `${one.method} ${addressOf(one)}`;
  const isFine = ({ status = 0, failure }: Exchange) => status >= 200 && status < 400 && !failure;
  const lastSuccess = new Map(exchanges.flatMap((one, at) => (isFine(one) ? [[keyOf(one), at] as const] : [])));
  const [telling, idle]: [Exchange[], Exchange[]] = [[], []];
  for (const [at, one] of exchanges.entries()) {
    if ((one.status ?? 0) < 400 && !one.failure) continue;
    const isIdle =
      (lastSuccess.get(keyOf(one)) ?? -1) > at ||
      /^(image|font|media|ping|manifest)$/.test(one.type ?? '') ||
      /ABORTED|BLOCKED_BY_CLIENT/.test(one.failure ?? '') ||
      [DECORATION, TRACKING].some((noise) => noise.test(addressOf(one)));
    (isIdle ? idle : telling).push(one);
  }
  return { telling, idle };
}

export const addressOf = ({ url }: Exchange) => url.replace(/[?#].*/s, '');

export const lineOf = ({ method, url, status, failure }: Exchange) =>
  oneLine([method, oneLine(url, 200), status || '', failure].filter(Boolean).join(' '), 300);

function fromData(entry: Json | undefined): Exchange | undefined {
  const parts = [entry, field(entry, 'request'), field(entry, 'response')];
  const get = (...keys: string[]) =>
    keys.flatMap((key) => parts.map((part) => field(part, key))).find((value) => value && typeof value !== 'object');
  const url = get('url', 'path');
  if (typeof url !== 'string') return undefined;
  const status = Number(get('status', 'statusCode', 'status_code'));
  const failure = get('failure', '_failureText', '_error', 'errorText', 'error');
  return {
    method: String(get('method') ?? 'GET').toUpperCase(),
    url,
    type: String(get('type', 'resourceType', 'resource_type', '_resourceType') ?? ''),
    status: status > 0 ? status : undefined,
    failure: failure && !(status >= 400) ? masked(oneLine(String(failure))) : undefined,
  };
}

function fromLine(whole: string): Exchange | undefined {
  const line = whole.slice(0, 3000);
  const url = /https?:\/\/[^\s"']+|(?<=^|[\s"])\/[^\s"']*/.exec(line);
  if (!url) return undefined;
  const code = /(?<![\w.:/-])[1-5]\d\d(?![\w./-]|\s?(ms|bytes|k?B)\b)/;
  const [before, after] = [line.slice(0, url.index), line.slice(url.index + url[0].length)];
  const status = Number((code.exec(after) ?? code.exec(before))?.[0]) || undefined;
  const failure = /net::ERR_\w+/.exec(line) ?? FAILURE.exec(`${before} ${after}`);
  return {
    method: /\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b/.exec(line)?.[0] ?? 'GET',
    url: url[0].replace(/[:,]$/, ''),
    status,
    failure: status ? undefined : failure?.[0],
  };
}
