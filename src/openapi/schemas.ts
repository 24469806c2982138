import { entriesOf, itemsOf } from '../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../core/json.js';
import { KEYWORDS } from '../schema/keywords.js';
import type { ApiDocument } from './document.js';

const DROPPED = /^(x-|(xml|externalDocs|discriminator|definitions|\$defs|\$id|\$schema)$)/;

/** A schema of the document as a JSON Schema that stands alone, for what is sent or for what comes back. */
export function standalone(document: ApiDocument, schema: JsonObject, way: 'request' | 'reply'): JsonObject {
  const names = new Map<string, string>();
  const isOneWay = (property: Json | undefined) => {
    const flag = way === 'request' ? 'readOnly' : 'writeOnly';
    return (field(property, flag) ?? field(document.at(String(field(property, '$ref'))), flag)) === true;
  };

  function copy(written: Json): Json {
    if (Array.isArray(written)) return written.map(copy);
    if (!isObject(written)) return written;
    const kept = entriesOf(written).filter(([key]) => !DROPPED.test(key));
    const node: JsonObject = Object.fromEntries(
      kept.map(([key, value]) => {
        const holds = KEYWORDS.get(key)?.holds;
        // A discriminator chooses the branch, so others may fit too.
        const name = key === 'oneOf' && written.discriminator ? 'anyOf' : key;
        return [name, holds === 'map' ? mapValues(value, copy) : holds ? copy(value) : value];
      }),
    );
    if (written['x-nullable'] === true) node.nullable = true;
    if (typeof node.$ref === 'string' && document.at(node.$ref) !== undefined) {
      const name = node.$ref.replace(/.*\//, '').replace(/[^\w.-]/g, '_');
      if (!names.has(node.$ref)) names.set(node.$ref, [...names.values()].includes(name) ? name + names.size : name);
      node.$ref = `#/$defs/${names.get(node.$ref)}`;
    }
    const absent = entriesOf(written.properties).flatMap(([name, property]) => (isOneWay(property) ? name : []));
    // People also write `required: true` on a property, where it means nothing.
    const mayBeNull = (name: string) => document.isSwagger && field(field(written.properties, name), 'x-nullable');
    const required = itemsOf(node.required).filter(
      (name) => !absent.includes(`${name}`) && !(way === 'reply' && mayBeNull(`${name}`)),
    );
    delete node.required;
    if (required.length > 0) node.required = required;
    if (way === 'request' && isObject(node.properties)) for (const name of absent) delete node.properties[name];
    return node;
  }

  const root = copy(schema) as JsonObject;
  const definitions: [string, Json][] = [];
  // The map grows while it is read.
  for (const [reference, name] of names) definitions.push([name, copy(document.at(reference) ?? true)]);
  return definitions.length > 0 ? { ...root, $defs: Object.fromEntries(definitions) } : root;
}

/** The fields of an object's schema, through `$ref` and `allOf`. Undefined for any other kind of value. */
export function fieldsOf(document: ApiDocument, schema: Json | undefined) {
  const parts = new Set([schema]);
  for (const part of parts) {
    const reference = field(part, '$ref');
    if (typeof reference === 'string') parts.add(document.at(reference));
    for (const inner of itemsOf(field(part, 'allOf'))) parts.add(inner);
  }
  const properties = new Map<string, Json>();
  for (const [name, own] of [...parts].flatMap((part) => entriesOf(field(part, 'properties'))))
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name) ?? true, own] } : own);
  const isUnion = [...parts].some((part) => field(part, 'oneOf') ?? field(part, 'anyOf'));
  const required = [...parts].flatMap((part) => itemsOf(field(part, 'required')));
  return properties.size === 0 || isUnion ? undefined : { properties, required };
}

const mapValues = (value: Json, change: (item: Json) => Json) =>
  Object.fromEntries(entriesOf(value).map(([key, item]) => [key, change(item)]));
