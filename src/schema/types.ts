import type { Json } from '../core/json.js';

export type ShapeType = 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object' | 'null' | 'any';

/** A schema as generators want it: references followed, `allOf` merged, recursion cut off. */
export interface Shape {
  type: ShapeType;
  /** The schema says that null is allowed. Merely having no `type` does not count. */
  nullable: boolean;
  /** The schema has no `type`: ours is a guess from its keywords, and a value of any other type is valid too. */
  typeless?: boolean;
  description?: string;
  default?: Json;
  examples: Json[];
  /** Also from `const` and from unions of them, and without null. It is empty when nothing is valid. */
  enum?: Json[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  /** The items that follow `prefixItems`. */
  items?: Shape;
  prefixItems?: Shape[];
  minProperties?: number;
  maxProperties?: number;
  /** Every required name is here, even one that the schema does not describe. */
  properties: Map<string, Shape>;
  required: string[];
  /** No other properties are allowed. */
  closed: boolean;
  /** The values of other properties, when the schema describes them. */
  additionalProperties?: Shape;
  /** The other branches of a union. The shape itself is the first branch that is not null, merged with its siblings. */
  alternatives: Shape[];
  /** Recursion or size ended the reading here, so the schema demands more than this shape shows. */
  cut?: boolean;
  /** A schema for this value alone, present only when the fields above leave something out, such as `not`. */
  schema?: Json;
}
