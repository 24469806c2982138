import { isBigInteger, isObject, type Json } from '../core/json.js';
import { compilePattern } from './constraints.js';

/** What a keyword's value must be, as the meta-schemas have it. */
export interface Keyword {
  expected: string;
  allows(value: Json): boolean;
  /** Where in the value its subschemas are. */
  holds?: 'one' | 'list' | 'map';
  /** It only describes, so a wrong value is dropped and is no defect. */
  annotation?: boolean;
}

const TYPES: Json[] = ['string', 'integer', 'number', 'boolean', 'array', 'object', 'null'];

const isText = (value: Json) => typeof value === 'string';
const isNames = (value: Json) => Array.isArray(value) && value.every(isText);
const isPattern = (value: Json) => typeof value === 'string' && compilePattern(value) !== undefined;
const isType = (value: Json) => TYPES.includes(value);

const KINDS: [names: string, keyword: Keyword][] = [
  [
    'type',
    {
      expected: `one or more of ${TYPES.join(', ')}`,
      allows: (value) => (Array.isArray(value) ? value.length > 0 && value.every(isType) : isType(value)),
    },
  ],
  [
    'minimum maximum exclusiveMinimum exclusiveMaximum',
    { expected: 'a number', allows: (value) => typeof value === 'number' || isBigInteger(value) },
  ],
  ['multipleOf', { expected: 'a number above 0', allows: (value) => typeof value === 'number' && value > 0 }],
  [
    'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains',
    {
      expected: 'a whole number, 0 or more',
      allows: (value) => typeof value === 'number' && Number.isInteger(value) && value >= 0,
    },
  ],
  ['uniqueItems', { expected: 'true or false', allows: (value) => typeof value === 'boolean' }],
  ['$ref format', { expected: 'a string', allows: isText }],
  ['pattern', { expected: 'a JavaScript regular expression', allows: isPattern }],
  ['required', { expected: 'a list of names', allows: isNames }],
  [
    'dependentRequired',
    { expected: 'lists of names', allows: (value) => isObject(value) && Object.values(value).every(isNames) },
  ],
  ['enum', { expected: 'a list', allows: Array.isArray }],
  ['const default', { expected: 'a value', allows: (value) => value !== undefined }],
  ['description', { expected: 'a string', allows: isText, annotation: true }],
  ['examples', { expected: 'a list', allows: Array.isArray, annotation: true }],
  [
    'items contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties not if then else',
    { expected: 'a schema', allows: (value) => isObject(value) || typeof value === 'boolean', holds: 'one' },
  ],
  [
    'allOf anyOf oneOf',
    { expected: 'a list of schemas', allows: (value) => Array.isArray(value) && value.length > 0, holds: 'list' },
  ],
  ['prefixItems', { expected: 'a list of schemas', allows: Array.isArray, holds: 'list' }],
  ['properties dependentSchemas', { expected: 'an object of schemas', allows: isObject, holds: 'map' }],
  [
    'patternProperties',
    {
      expected: 'an object whose keys are regular expressions',
      allows: (value) => isObject(value) && Object.keys(value).every(isPattern),
      holds: 'map',
    },
  ],
];

/** Every keyword that means something here. Any other is ignored, as the specification says. */
export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map(
  KINDS.flatMap(([names, keyword]) => names.split(' ').map((name) => [name, keyword] as const)),
);
