import { realpath } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { readDocument } from '../core/documents/document.js';
import { formatProblem, isError } from '../core/documents/problems.js';
import { UatError } from '../core/errors.js';
import { entriesOf, itemsOf } from '../core/fields.js';
import { readText } from '../core/files.js';
import { field, isObject, type Json, type JsonObject, nestsDeeperThan } from '../core/json.js';
import { asText, preview, tryParseJson } from '../core/json-text.js';
import { limits } from '../core/limits.js';
import { pointerKeys, step } from '../core/pointer.js';
import { percentDecoded } from '../core/secrets/value-parts.js';
import { oneLine } from '../core/text.js';
import { shownUrl } from '../mcp/http/address.js';

export const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options'];
/** Where the other files of a document are kept, so that every reference is a pointer. */
const PARTS = 'x-parts';
const PLACES = ['path', 'query', 'header', 'cookie', 'body', 'formData'];
const MOST_PARTS = 5000;

/** An OpenAPI 3 document in one piece. */
export class ApiDocument {
  readonly root: JsonObject;
  readonly name: string;
  /** Swagger 2.0 has no way to say that a value may be null. */
  readonly isSwagger: boolean;

  constructor(root: JsonObject, name: string, isSwagger = false) {
    this.root = root;
    this.name = name;
    this.isSwagger = isSwagger;
  }

  at(reference: string): Json | undefined {
    const isPointer = /^#(\/|$)/.test(reference);
    return isPointer ? pointerKeys(percentDecoded(reference)).reduce<Json | undefined>(step, this.root) : undefined;
  }

  /** The object that a value is or refers to. */
  resolved(value: Json | undefined): JsonObject {
    for (let hops = 0; isObject(value) && typeof value.$ref === 'string'; hops++) {
      const target: Json | undefined = hops < limits.schemaReferences ? this.at(value.$ref) : undefined;
      if (target === undefined)
        throw invalid(this.name, `has a $ref that leads nowhere: ${preview(value.$ref)}.`, 'Mend that reference.');
      value = target;
    }
    return isObject(value) ? value : {};
  }

  /** The parameters of an operation, over those of its path. */
  parametersOf(item: JsonObject, operation: JsonObject): JsonObject[] {
    const all = [item, operation].flatMap(({ parameters }) => itemsOf(parameters)).map((each) => this.resolved(each));
    const broken = all.find((each) => !PLACES.includes(String(each.in)) || each.name === undefined);
    if (broken)
      throw invalid(
        this.name,
        `has a parameter with no "name" or no valid "in": ${preview(broken)}.`,
        `Give it both. "in" is one of: ${PLACES.join(', ')}.`,
      );
    return [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()];
  }

  /** Each operation, with the path item that it is in. */
  operations(): { path: string; method: string; item: JsonObject; operation: JsonObject }[] {
    return entriesOf(this.root.paths).flatMap(([path, written]) => {
      if (path.startsWith('x-')) return [];
      if (!path.startsWith('/')) throw invalid(this.name, `has the path ${preview(path)}.`, 'Start each with a slash.');
      const item = this.resolved(written);
      return entriesOf(item).flatMap(([method, operation]) =>
        METHODS.includes(method) && isObject(operation) ? { path, method, item, operation } : [],
      );
    });
  }
}

/** Reads a document, and the files beside it that it refers to. `download` gets those at an http address. */
export async function loadDocument(source: string | URL, download: (url: URL) => Promise<string>) {
  const written = String(source);
  const isRemote = /^https?:\/\//i.test(written) && URL.canParse(written);
  const file = written.startsWith('file:') ? fileURLToPath(written) : written;
  const home = isRemote ? new URL(written) : pathToFileURL(resolve(file));
  const name = isRemote ? shownUrl(written) : file;
  const read = async (url: URL, as: string) =>
    parse(isRemote ? await download(url) : await readText(as, 'OpenAPI document', limits.planBytes), as, isRemote);
  const root = await read(home, name);
  const [swagger, openapi] = ['swagger', 'openapi'].map((key) => asText(field(root, key) ?? ''));
  const isSwagger = /^2(\.0)?$/.test(swagger ?? '');
  if (!isObject(root) || !(isSwagger || /^3(\.|$)/.test(openapi ?? ''))) {
    const fix = 'Give the JSON or YAML document itself, which has "openapi: 3.x" or "swagger: 2.0" at its top.';
    throw invalid(name, 'is neither OpenAPI 3 nor Swagger 2.0.', fix);
  }

  const folder = isRemote ? '' : await realpath(dirname(resolve(file)));
  const isNear = async (url: URL) => {
    if (isRemote || url.protocol !== 'file:' || url.host) return isRemote && url.origin === home.origin;
    const path = fileURLToPath(url);
    return (await realpath(path).catch(() => resolve(folder, path))).startsWith(folder.replace(/[\\/]?$/, sep));
  };
  const parts = new Map<string, { value: Json; pointer: string }>([[home.href, { value: root, pointer: '#' }]]);
  for (const [href, { value }] of parts) {
    for (const holder of referrersIn(value)) {
      const [address = '', fragment = ''] = String(holder.$ref).split('#');
      const url = address === '' || !URL.canParse(address, href) ? new URL(href) : new URL(address, href);
      if (!parts.has(url.href)) {
        if (parts.size > MOST_PARTS || !(await isNear(url))) {
          const fix = `References may lead only into its own ${isRemote ? 'site' : 'folder'}. Bundle it into one file.`;
          throw invalid(name, `refers to ${oneLine(address)}, which is not fetched.`, fix);
        }
        const part = await read(url, isRemote ? shownUrl(url.href) : fileURLToPath(url));
        parts.set(url.href, { value: part, pointer: `#/${PARTS}/${parts.size - 1}` });
      }
      holder.$ref = `${parts.get(url.href)?.pointer}${fragment}`;
    }
  }
  root[PARTS] = [...parts.values()].slice(1).map(({ value }) => value);
  const document = new ApiDocument(root, name);
  return isSwagger ? new ApiDocument(await upgraded(document), name, true) : document;
}

function parse(text: string, name: string, isRemote: boolean): Json {
  const quick = tryParseJson(text);
  if (quick !== undefined && !nestsDeeperThan(quick, limits.nesting)) return quick;
  if (/^\s*</.test(text)) {
    const fix = `Give the JSON or YAML that ${isRemote ? 'this page loads' : 'it was made from'}, such as openapi.json.`;
    throw invalid(name, 'is a web page or XML.', fix);
  }
  const { value = null, problems } = readDocument(text, name);
  const errors = problems.filter(isError).slice(0, 5).map(formatProblem);
  if (errors.length > 0) throw new UatError('INVALID_CONFIG', errors.join('\n\n'), { suggestion: `Mend ${name}.` });
  // An alias is one object in several places, and each reference is to be rewritten once.
  return JSON.parse(JSON.stringify(value));
}

/** The objects with a `$ref`. Examples and extensions are data, unless they are the names of properties. */
function referrersIn(value: Json, holdsNames = false): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap((item) => referrersIn(item));
  const inner = entriesOf(value).flatMap(([key, item]) =>
    !holdsNames && /^(x-|(examples?|default|enum|const)$)/.test(key)
      ? []
      : referrersIn(item, !holdsNames && /^(properties|responses|headers|schemas|definitions)$/.test(key)),
  );
  return isObject(value) && typeof value.$ref === 'string' ? [value, ...inner] : inner;
}

/**
 * The upgrader loses the rules of form fields, misplaces shared parameters and prefers the document's media types
 * to an operation's. So each operation is first made to stand alone.
 */
async function upgraded(document: ApiDocument): Promise<JsonObject> {
  const { parameters: _shared, responses: _replies, produces = null, ...root } = document.root;
  const paths: Record<string, JsonObject> = {};
  for (const { path, method, item, operation } of document.operations()) {
    const all = document.parametersOf(item, operation);
    const fields = all.filter((each) => each.in === 'formData');
    const own: JsonObject = {
      produces,
      ...operation,
      parameters: all.filter((each) => !fields.includes(each)),
      responses: Object.fromEntries(
        entriesOf(operation.responses).map(([key, each]) => [key, document.resolved(each)]),
      ),
    };
    if (fields.length > 0) {
      const properties = fields.map(({ name, in: _in, required: _required, ...schema }) => [name, schema]);
      const required = fields.filter((each) => each.required).map(({ name }) => String(name));
      const schema = { type: 'object', properties: Object.fromEntries(properties), required };
      const types = itemsOf(operation.consumes ?? root.consumes).filter((type) => /form/.test(String(type)));
      const hasFile = fields.some(({ type }) => type === 'file');
      own.parameters = [...itemsOf(own.parameters), { in: 'body', name: 'body', schema }];
      own.consumes = hasFile
        ? ['multipart/form-data']
        : types.length > 0
          ? types
          : ['application/x-www-form-urlencoded'];
    }
    paths[path] = { ...paths[path], [method]: own };
  }
  const { upgradeFromTwoToThree } = await import('@scalar/openapi-upgrader/2.0-to-3.0');
  return upgradeFromTwoToThree(JSON.parse(JSON.stringify({ ...root, swagger: '2.0', paths }))) as JsonObject;
}

export const invalid = (name: string, problem: string, suggestion: string) =>
  new UatError('INVALID_CONFIG', `The OpenAPI document ${name} ${problem}`, { suggestion });
