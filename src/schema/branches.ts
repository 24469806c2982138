import { isObject, type Json, type JsonObject } from '../core/json.js';
import { limits } from '../core/limits.js';
import { keyOf, listOf } from './normalise.js';

/** A subschema, with the definitions that were entered on the way to it. */
export interface Part<Node = Json> {
  node: Node;
  entered: readonly string[];
}

/** One way to satisfy a schema: every part applies, outermost first. `cut` means that some were not followed. */
export interface Branch {
  parts: Part<JsonObject>[];
  cut: boolean;
}

/** What one reading of a document shares. */
export interface Reading {
  $defs: JsonObject;
  /** The work that is left. */
  budget: number;
  /** How many times something was met that a shape cannot express. */
  losses: number;
}

/** Follows references and multiplies out `allOf`, `anyOf` and `oneOf`. No branches means that nothing is valid. */
export function branchesOf(parts: readonly Part[], reading: Reading): Branch[] {
  return product(
    parts.map((part) => expand(part, reading)),
    reading,
  );
}

function expand({ node, entered }: Part, reading: Reading): Branch[] {
  if (!isObject(node)) return node === false ? [] : [{ parts: [], cut: false }];
  if (--reading.budget < 0) return cutOff(reading);
  const inner = (schema: Json) => expand({ node: schema, entered }, reading);
  const factors = [[{ parts: [{ node, entered }], cut: false }], ...listOf(node.allOf).map(inner)];
  if (typeof node.$ref === 'string') factors.push(follow(keyOf(node.$ref), entered, reading));
  for (const union of [node.anyOf, node.oneOf]) if (union) factors.push(listOf(union).flatMap(inner));
  return product(factors, reading);
}

function follow(key: string, entered: readonly string[], reading: Reading): Branch[] {
  const times = entered.filter((earlier) => earlier === key).length;
  if (times >= limits.schemaRecursion || entered.length >= limits.schemaReferences) return cutOff(reading);
  return expand({ node: reading.$defs[key] ?? true, entered: [...entered, key] }, reading);
}

function product(factors: Branch[][], reading: Reading): Branch[] {
  let branches: Branch[] = [{ parts: [], cut: false }];
  for (const factor of factors) {
    if (reading.budget < 0) return cutOff(reading);
    if (branches.length * factor.length > limits.schemaBranches) reading.losses++;
    const rights = factor.slice(0, limits.schemaBranches);
    branches = branches
      .slice(0, Math.floor(limits.schemaBranches / rights.length))
      .flatMap((left) =>
        rights.map((right) => ({ parts: [...left.parts, ...right.parts], cut: left.cut || right.cut })),
      );
    for (const { parts } of branches) reading.budget -= parts.length / 10;
  }
  return branches;
}

function cutOff(reading: Reading): Branch[] {
  reading.losses++;
  return [{ parts: [], cut: true }];
}
