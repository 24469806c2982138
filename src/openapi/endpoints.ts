import { entriesOf, textOf } from '../core/fields.js';
import { compact, field, isObject, type Json, type JsonObject } from '../core/json.js';
import { claim } from '../core/text.js';
import { NEXT_LINK } from '../mcp/http/facts.js';
import { isJsonType } from '../mcp/requests.js';
import type { HttpOperation, Tool } from '../mcp/types.js';
import type { ApiDocument } from './document.js';
import { fieldsOf, standalone } from './schemas.js';

/** Where one argument of a tool goes in the request. `whole` is a body that is not an object with fields. */
export interface Argument {
  place: 'path' | 'query' | 'header' | 'cookie' | 'field' | 'whole';
  name: string;
  /** The parameter, or the field's encoding, with its `style` and `explode`. */
  rules: JsonObject;
  schema: Json;
  required: boolean;
  isFile?: boolean;
  /** A field that the path has too is sent with the path's value, unless it is given. */
  mirrorsPath?: boolean;
}

/** One operation, as a tool and as the request behind it. */
export interface Endpoint {
  tool: Tool & { http: HttpOperation };
  takes: Map<string, Argument>;
  /** The media type of its body, if it has one. */
  sends?: string;
  responses: Map<string, JsonObject>;
}

const ANNOTATIONS: Record<string, JsonObject> = {
  put: { readOnlyHint: false, idempotentHint: true },
  patch: { readOnlyHint: false },
  delete: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  // A search may be a POST, which the user can accept as a reader.
  post: {},
};
const RESERVED_HEADERS = /^(accept|content-(type|length)|authorization|host)$/i;
const PREFERRED = [/^application\/json\b/, /merge-patch/, /json|^\*\/\*/, /x-www-form-urlencoded/, /^multipart\//, /./];

export const isFormType = (type = '') => /x-www-form-urlencoded|^multipart\//i.test(type);

/** The operations by their tools' names. `isSupplied` says which parameters the target itself sends with each call. */
export function endpointsOf(document: ApiDocument, isSupplied: (argument: Argument) => boolean): Map<string, Endpoint> {
  const endpoints = new Map<string, Endpoint>();
  const names = new Set<string>();
  const written = new Map<Json | undefined, Endpoint>();
  for (const { path, method, item, operation } of document.operations()) {
    const responses = new Map(
      entriesOf(operation.responses).map(([status, each]) => [status.toUpperCase(), document.resolved(each)]),
    );
    const { sends, fields } = /get|head/.test(method) ? { fields: [] } : bodyOf(document, operation.requestBody);
    const parameters = parametersOf(path, document.parametersOf(item, operation)).filter(
      (argument) => !isSupplied(argument),
    );
    const takes = named([...parameters, ...fields]);
    const properties = [...takes].map(([name, { schema }]) => [name, schema]);
    const required = [...takes].flatMap(([name, argument]) => (argument.required && !argument.mirrorsPath ? name : []));
    const hasLink = [...responses.values()].some(({ headers }) =>
      entriesOf(headers).some(([key]) => /^link$/i.test(key)),
    );
    if (method === 'get' && (hasLink || parameters.some(({ place }) => place === 'query')) && !takes.has(NEXT_LINK))
      properties.push([NEXT_LINK, { type: 'string', description: 'The next page, from the Link header of a reply.' }]);
    const places = [...takes].flatMap(([name, { place, rules }]) => {
      if (place === 'field' || place === 'whole') return isFormType(sends) ? [[name, 'form']] : [];
      return rules.content ? [] : [[name, place]];
    });
    const name = claim(nameOf(method, path, textOf(operation.operationId)), names);
    const said = [...new Set([operation.summary, operation.description].flatMap((text) => textOf(text).trim() || []))];
    const tool = compact({
      name,
      description: said.join('\n') || undefined,
      inputSchema: standalone(
        document,
        { type: 'object', properties: Object.fromEntries(properties), required },
        'request',
      ),
      annotations: ANNOTATIONS[method] ?? { readOnlyHint: true },
      http: { method: method.toUpperCase(), path, places: Object.fromEntries(places) },
    });
    const endpoint = { tool, takes, sends, responses };
    endpoints.set(name, endpoint);
    written.set(operation, endpoint).set(operation.operationId ?? operation, endpoint);
  }
  for (const endpoint of endpoints.values()) addLinks(document, endpoint, written);
  return endpoints;
}

/** `get_notes_by_id` for `GET /notes/{id}`. */
function nameOf(method: string, path: string, operationId: string): string {
  const name = operationId.trim().replace(/[^\p{L}\p{N}_./-]+/gu, '_');
  return name || `${method}${path.replaceAll('{', '_by_')}`.replace(/[^\p{L}\p{N}]+/gu, '_').replace(/_$/, '');
}

function parametersOf(path: string, declared: JsonObject[]): Argument[] {
  const inPath = [...new Set([...path.matchAll(/\{([^{}]+)\}/g)].map(([, name = '']) => name))].map(
    (name) =>
      declared.find((each) => each.in === 'path' && each.name === name) ?? {
        name,
        in: 'path',
        schema: { type: 'string' },
      },
  );
  const others = declared.filter(
    (each) =>
      each.in === 'query' || each.in === 'cookie' || (each.in === 'header' && !RESERVED_HEADERS.test(`${each.name}`)),
  );
  return [...inPath, ...others].map((rules: JsonObject) => {
    const schema = rules.schema ?? field(entriesOf(rules.content)[0]?.[1], 'schema');
    const notes = compact({ description: rules.description, example: rules.example }) as JsonObject;
    return {
      place: rules.in as Argument['place'],
      name: String(rules.name),
      rules,
      schema: { ...(isObject(schema) && schema), ...notes },
      required: rules.in === 'path' || rules.required === true,
    };
  });
}

function bodyOf(document: ApiDocument, written: Json | undefined): { sends?: string; fields: Argument[] } {
  const { content, required } = document.resolved(written);
  const [type, media] = PREFERRED.flatMap((kind) => entriesOf(content).filter(([each]) => kind.test(each)))[0] ?? [];
  if (type === undefined) return { fields: [] };
  const sends = /^\*\/\*|\*\+json/.test(type) ? 'application/json' : type;
  const hasFields = isJsonType(sends) || isFormType(sends);
  const schema = hasFields ? (field(media, 'schema') ?? {}) : { type: 'string' };
  const object = fieldsOf(document, schema);
  if (!object)
    return { sends, fields: [{ place: 'whole', name: 'body', rules: {}, schema, required: required === true }] };
  const fields = [...object.properties].map(([name, own]): Argument => {
    const rules = document.resolved(field(field(media, 'encoding'), name));
    const isFile = [own, field(own, 'items')].some(
      (each) => field(each, 'format') === 'binary' || field(each, 'contentMediaType'),
    );
    return { place: 'field', name, rules, schema: own, required: object.required.includes(name), isFile };
  });
  return { sends, fields: fields.filter(({ schema: own }) => field(own, 'readOnly') !== true) };
}

/** Each goes by its own name, unless an earlier one has that. */
function named(all: Argument[]): Map<string, Argument> {
  const taken = new Map<string, Argument>();
  for (const argument of all) {
    const { name, place, required } = argument;
    const renames = place === 'field' && taken.get(name)?.place === 'path';
    const prefix = renames ? 'new' : place === 'field' || place === 'whole' ? 'body' : place;
    let free = name;
    while (taken.has(free)) free = `${prefix}_${free}`;
    taken.set(free, { ...argument, mirrorsPath: renames && required });
  }
  return taken;
}

/** Notes which argument of another operation takes which field of this one's reply. */
function addLinks(document: ApiDocument, { tool, responses }: Endpoint, written: Map<Json | undefined, Endpoint>) {
  const all = [...responses].flatMap(([status, { links }]) => (status.startsWith('2') ? entriesOf(links) : []));
  const links = all.flatMap(([, each]) => {
    const { operationId, operationRef, parameters } = document.resolved(each);
    const target = written.get(operationId ?? document.at(String(operationRef)));
    return entriesOf(parameters).flatMap(([key, value]) => {
      const name = key.replace(/^(path|query|header|cookie)\./, '');
      const source = /^\$response\.body#.*\/([^/]+)$/.exec(String(value))?.[1];
      return target?.takes.has(name) && source ? { tool: target.tool.name, parameter: name, field: source } : [];
    });
  });
  if (links.length > 0) tool.http.links = links;
}
