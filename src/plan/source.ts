import type { Json, JsonObject } from '../core/json.js';
import { asText, parseJson } from '../core/json-text.js';
import { isPlural, type Path, parsePath, valueAt } from '../core/path.js';
import { execBounded } from '../core/regex.js';
import { lookUp, type Variables } from '../core/template.js';
import { fillPattern, type Pattern } from '../criteria/literals.js';
import { startsAtRoot } from '../criteria/names.js';
import { readerOfHttp } from '../mcp/http/facts.js';
import type { HttpFacts } from '../mcp/types.js';

/** Where a value is found after a call: the right-hand side of `store`, `creates` and `deletes`. */
export type Source = Place & { as?: keyof typeof CONVERSIONS };

type Place =
  | { kind: 'response' | 'parameters'; path: Path }
  | { kind: 'output' }
  | { kind: 'http'; read(http: HttpFacts): Json | undefined }
  /** The first of them that finds something. They may end in `or nothing`. */
  | { kind: 'either'; sources: Source[] }
  | ({ kind: 'pattern' } & Pattern);

/** What a source can look at. */
export interface Sighting {
  parameters: JsonObject;
  reply?: { response: Json; text: string; http?: HttpFacts };
}

/** A source, or what is wrong with it. A path with no root is a path into the response. */
export function parseSource(written: string): Source | string {
  // A pattern may hold any words, so one that comes first is the whole source.
  const choices = written.trim().split(/ or (?=response[.[]|parameters[.[]|\/|nothing$)/);
  if (choices.length > 1 && !written.trim().startsWith('/')) {
    const isOptional = choices.at(-1) === 'nothing';
    const sources = choices.slice(0, isOptional ? -1 : undefined).map(parseSource);
    return sources.find((source) => typeof source === 'string') ?? { kind: 'either', sources: sources as Source[] };
  }
  const [, text = '', as] = /^`?(.*?)`?(?: as (number|text|upper case|lower case))?$/s.exec(written.trim()) ?? [];
  const place = parsePlace(text);
  return typeof place === 'string' || !as ? place : { ...place, as: as as Source['as'] };
}

function parsePlace(text: string): Place | string {
  const [, source, flags = ''] = /^\/(.*)\/([imsu]*)$/s.exec(text) ?? [];
  if (source !== undefined) {
    // The empty alternative matches at once, and the match tells how many groups there are.
    const probe = fillPattern({ source, flags }, new Map()) && fillPattern({ source: `|${source}`, flags }, new Map());
    if (!probe) return 'is not a valid regular expression';
    return execBounded(probe, '')?.length === 2 ? { kind: 'pattern', source, flags } : 'must have exactly one (group)';
  }
  if (text === 'Output') return { kind: 'output' };
  const read = readerOfHttp(text);
  if (read) return { kind: 'http', read };
  const path = parsePath(text);
  if (!path) return 'is neither a path nor a /pattern/';
  if (path[0]?.kind === 'key' && path[0].key === 'parameters') return { kind: 'parameters', path: path.slice(1) };
  return { kind: 'response', path: startsAtRoot(path) ? path.slice(1) : path };
}

/** Whether the source gives a list of all its matches. */
export function isPluralSource(source: Source): boolean {
  return 'path' in source && isPlural(source.path);
}

/** @throws UatError `LIMIT_EXCEEDED` when a pattern runs out of time. */
export function readSource(source: Source, sighting: Sighting, variables: Variables): Json | undefined {
  const value = readPlace(source, sighting, variables);
  if (value === undefined || value === null || !source.as) return value;
  const { as } = source;
  const convert = (item: Json) => CONVERSIONS[as](asText(item));
  return isPluralSource(source) && Array.isArray(value) ? value.flatMap((item) => convert(item) ?? []) : convert(value);
}

const CONVERSIONS = {
  number: (text) => (/^-?\d+(\.\d+)?$/.test(text) ? parseJson(text.replace(/^(-?)0+(?=\d)/, '$1')) : undefined),
  text: (text) => text,
  'upper case': (text) => text.toUpperCase(),
  'lower case': (text) => text.toLowerCase(),
} satisfies Record<string, (text: string) => Json | undefined>;

function readPlace(source: Place, sighting: Sighting, variables: Variables): Json | undefined {
  if (source.kind === 'either')
    return source.sources.map((each) => readSource(each, sighting, variables)).find((value) => value !== undefined);
  const { parameters, reply } = sighting;
  const resolve = (reference: string) =>
    lookUp(reference, reference.startsWith('parameters.') ? new Map([['parameters', parameters]]) : variables);
  if (source.kind === 'parameters') return valueAt(parameters, source.path, resolve);
  if (!reply) return undefined;
  if (source.kind === 'output') return reply.text;
  if (source.kind === 'http') return reply.http && source.read(reply.http);
  if (source.kind !== 'pattern') return valueAt(reply.response, source.path, resolve);
  const pattern = fillPattern(source, variables);
  return pattern && execBounded(pattern, reply.text)?.[1];
}
