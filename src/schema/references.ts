import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { pointerKeys, step } from '../core/pointer.js';
import { KEYWORDS } from './keywords.js';

/** What the `$ref` written in `from` points at, or undefined when it is not in the document. */
export type Resolver = (reference: string, from: JsonObject) => Json | undefined;

const DOCUMENT = 'schema://tool/';
const DATA = new Set(['const', 'enum', 'default', 'examples', 'example']);
const META_SCHEMA = /^https?:\/\/json-schema\.org\/(draft-0\d|draft\/[\d-]+)\/schema$/;
const ANY_SCHEMA = { type: ['object', 'boolean'] };

/** Resolves pointers, anchors and `$id`s inside one document. Nothing is ever fetched. */
export function resolverFor(root: Json, idKeyword: 'id' | '$id'): Resolver {
  const bases = new Map<object, string>();
  const named = new Map<string, Json>([[DOCUMENT, root]]);
  const name = (address: string, schema: Json) => named.has(address) || named.set(address, schema);

  function index(schema: Json, outer: string): void {
    if (typeof schema !== 'object' || schema === null || bases.has(schema)) return;
    const id = field(schema, idKeyword);
    const [base, fragment] = (typeof id === 'string' && locate(id, outer)) || [outer, ''];
    bases.set(schema, base);
    name(base, schema);
    for (const anchor of [fragment, field(schema, '$anchor'), field(schema, '$dynamicAnchor')]) {
      if (typeof anchor === 'string' && anchor !== '') name(`${base}#${anchor}`, schema);
    }
    for (const [key, value] of Object.entries(schema)) {
      if (DATA.has(key)) continue;
      const isMap = KEYWORDS.get(key)?.holds === 'map' || key === '$defs' || key === 'definitions';
      for (const inner of isMap && isObject(value) ? Object.values(value) : [value]) index(inner, base);
    }
  }

  return (reference, from) => {
    index(root, DOCUMENT);
    const [base, fragment] = locate(reference, bases.get(from) ?? DOCUMENT) ?? [];
    if (base === undefined || fragment === undefined) return undefined;
    if (fragment !== '' && !fragment.startsWith('/')) return named.get(`${base}#${fragment}`);
    if (!named.has(base) && META_SCHEMA.test(base)) return fragment === '' ? ANY_SCHEMA : true;
    return pointerKeys(fragment).reduce(step, named.get(base));
  };
}

function locate(reference: string, base: string): [document: string, fragment: string] | undefined {
  const [address = '', ...rest] = reference.split('#');
  if (address !== '' && !URL.canParse(address, base)) return undefined;
  const document = address === '' ? base : new URL(address, base).href;
  try {
    return [document, decodeURIComponent(rest.join('#'))];
  } catch {
    // Generators put a bare % from a property's name into the pointer.
    return [document, rest.join('#')];
  }
}
