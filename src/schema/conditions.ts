import { entriesOf } from '../core/fields.js';
import { isObject, type Json, type JsonObject } from '../core/json.js';
import { keyOf, listOf } from './normalise.js';
import { type Shape, shapeOf } from './shape.js';
import { validate } from './validate.js';

/** What has been worked out for a shape: a schema for each of its `if`s, and a shape for each set of answers to them. */
const known = new WeakMap<Shape, { tests: Map<Json, Json>; shapes: Map<string, Shape> }>();

/** `shape` with each `then`, `else` and dependent rule that applies to `value`. With none, it is `shape` itself. */
export function conditioned(shape: Shape, value: Json): Shape {
  const { schema } = shape;
  if (!isObject(schema)) return shape;
  const $defs = isObject(schema.$defs) ? schema.$defs : {};
  const { tests, shapes } = known.get(shape) ?? { tests: new Map<Json, Json>(), shapes: new Map<string, Shape>() };
  known.set(shape, { tests, shapes });

  const [nodes, applying, answers] = [new Set<Json>([schema]), [] as Json[], [] as boolean[]];
  // The set grows while it is read, so the conditions inside a `then` count too.
  for (const node of nodes) {
    if (!isObject(node)) continue;
    for (const inner of listOf(node.allOf)) nodes.add(inner);
    if (typeof node.$ref === 'string') nodes.add($defs[keyOf(node.$ref)] ?? true);
    const rules = dependentRules(node).map(([name, rule]) => ({ holds: isObject(value) && name in value, rule }));
    if (node.if !== undefined) {
      const test = tests.get(node.if) ?? { allOf: [node.if], $defs };
      tests.set(node.if, test);
      const holds = validate(test, value).kind === 'valid';
      rules.push({ holds, rule: node.then ?? true }, { holds: !holds, rule: node.else ?? true });
    }
    for (const { holds, rule } of rules) {
      answers.push(holds);
      if (holds && rule !== true) nodes.add(applying[applying.push(rule) - 1] ?? true);
    }
  }
  if (applying.length === 0) return shape;
  const key = answers.map(Number).join('');
  const found = shapes.get(key) ?? shapeOf({ allOf: [...listOf(schema.allOf), ...applying], $defs });
  shapes.set(key, found);
  return found;
}

function dependentRules({ dependentSchemas, dependentRequired }: JsonObject): [string, Json][] {
  return [
    ...entriesOf(dependentSchemas),
    ...entriesOf(dependentRequired).map(([name, required]): [string, Json] => [name, { required }]),
  ];
}
