import { roundsToWhole, speaksOfCase } from '../../../../contract/draft/descriptions.js';
import { isPlace } from '../../../../contract/draft/leads.js';
import { isFractional } from '../../../../contract/draft/names.js';
import {
  concrete,
  type Draw,
  isDay,
  markIn,
  soundsDrastic,
  templated,
  valueFor,
} from '../../../../contract/draft/values.js';
import { isSureVerb } from '../../../../contract/draft/verbs.js';
import type { Parameter } from '../../../../contract/operations.js';
import type { Call, Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { words } from '../../../../core/text.js';
import { fits } from '../../../../schema/fits.js';
import { holdsTemplate } from '../../../../schema/values/suggested.js';
import type { Model } from '../../model.js';

/** A value at an edge, for one field or for several at once. */
export interface Edge {
  name: string;
  values: Map<Parameter, Json>;
  /** What says that it has to be accepted. */
  owed?: string;
  /** If this is accepted, the edge is owed too: a rule of the business seldom ends just one short of a bound. */
  neighbour?: Json;
  /** Failures of it through different tools are one fault. */
  concern: string;
}

/** Stands in a text for the tag of the scenario that sends it. */
export const UNTAGGED = 'zzzzz';

const TEXTS: [name: string, tail: string, isFor: (parameter: Parameter) => boolean][] = [
  ['other scripts', ' café 日本語 😀', () => true],
  ['quotes and signs', ' it\'s "so", \\ 100% $& <b> ;-- 1 < 2', () => true],
  ['several lines', '\n\n  an indented line\nthe last line', isLong],
  [
    'a long text',
    ` ${'long text '.repeat(500)}end`,
    (parameter) => isLong(parameter) && parameter.item.maxLength === undefined,
  ],
];

function isLong({ sense, item, list }: Parameter): boolean {
  return !list && sense !== 'label' && (sense === 'long' || (item.maxLength ?? 0) > 300);
}

export function edgesOf(
  model: Model,
  resource: Resource,
  call: Call,
  fields: Map<string, Parameter>,
  known: string | undefined,
): Edge[] {
  const isCreate = resource.create.includes(call);
  const isShared = !isCreate && !model.isCheap(resource);
  const parameters = [...fields].filter(([name]) => !(isShared && name === known)).map(([, parameter]) => parameter);
  const draw: Draw = { seed: 0, serial: 1, use: 'field', tag: UNTAGGED };
  const plain = (parameter: Parameter) => valueFor(parameter, model.op(call).parameters.indexOf(parameter), draw);
  const valid = (parameter: Parameter, value: Json) => fits(parameter.shape, concrete(value));
  const several = (
    name: string,
    valueIn: (parameter: Parameter) => Json | undefined,
    more: Partial<Edge> = {},
  ): Edge[] => {
    const values = new Map<Parameter, Json>();
    for (const parameter of parameters) {
      const value = valueIn(parameter);
      if (value !== undefined && valid(parameter, value)) values.set(parameter, value);
    }
    return values.size > 0 ? [{ name, values, concern: name, ...more }] : [];
  };
  const texts = TEXTS.flatMap(([name, tail, isFor]) =>
    several(
      name,
      (parameter) =>
        parameter.kind === 'text' && !parameter.list && !isPlace(parameter) && isFor(parameter)
          ? `${plain(parameter)}${tail}`
          : undefined,
      name === 'a long text' ? { concern: 'length' } : {},
    ),
  );
  // A name or a code may rightly be stored in one letter case.
  const keepsCase = ({ kind, format, sense, list }: Parameter) =>
    !list && (format === 'uri' || (kind === 'text' && sense === 'long'));
  const capitals = several('capitals', (parameter) =>
    keepsCase(parameter) && !speaksOfCase(model.op(call), parameter) ? `${plain(parameter)}-MixedCase` : undefined,
  );
  const flags = [false, true].flatMap((value) =>
    several(`${value} for each flag`, ({ kind, list }) => (kind === 'flag' && !list ? value : undefined)),
  );
  const singles = parameters.flatMap((parameter) =>
    ofOne(parameter, plain(parameter), call, isCreate, parameter === fields.get(known ?? '')).filter(({ values }) =>
      valid(parameter, values.get(parameter) ?? null),
    ),
  );
  return [...texts, ...capitals, ...flags, ...singles];
}

function ofOne(parameter: Parameter, plain: Json, { promises }: Call, isCreate: boolean, isLabel: boolean): Edge[] {
  const { kind, item, shape, list, label, name, sense } = parameter;
  const edge = (what: string, value: Json, more: Partial<Edge> = {}): Edge => ({
    name: `${label}: ${what}`,
    values: new Map([[parameter, value]]),
    concern: `${name} ${what}`,
    ...more,
  });
  const nulls = shape.nullable ? [edge('null', null)] : [];
  if (list) {
    const three =
      kind === 'choice'
        ? undefined
        : ['a', 'b', 'c'].map((letter) => asText([plain].flat()[0] ?? '').replace(/\$\{RUN_ID\}\w+/, `$&${letter}`));
    return [
      ...(three && markIn(plain) ? [edge('three items', three)] : []),
      // A list that is named for an action, such as `labelsToAdd`, does not replace the one that is there.
      ...(isCreate || words(name).some(isSureVerb) ? [] : [edge('an empty list', [])]),
      ...nulls,
    ];
  }
  if (kind === 'choice') {
    const owed = sense === 'state' || !isCreate ? undefined : `the schema lists it for ${name}`;
    return (item.enum ?? [])
      .filter((option) => !holdsTemplate(option) && !soundsDrastic(option))
      .slice(0, isCreate ? 6 : 3)
      .map((option) => edge(asText(option), option, { owed, concern: `${name} options` }));
  }
  if (kind === 'number') {
    const bounds = (['minimum', 'maximum'] as const).flatMap((keyword, i) => {
      const bound = item[keyword];
      const more = {
        owed: `the schema of ${name} says ${keyword}: ${bound}`,
        neighbour: (bound ?? 0) + (i === 0 ? 1 : -1) * (item.multipleOf ?? 1),
      };
      // A schema generator gives every integer the bounds of its type.
      return bound === undefined || Math.abs(bound) > 2e9 || (keyword === 'maximum' && promises?.clamps)
        ? []
        : edge(`the ${keyword} (${bound})`, bound, fits(item, more.neighbour) && isCreate ? more : {});
    });
    const fraction =
      item.type === 'number' && !item.multipleOf && typeof plain === 'number' && !roundsToWhole(promises?.rounds)
        ? [edge('a fraction', isFractional(parameter) ? 4.35 : Math.floor(plain) + 0.5)]
        : [];
    return [...bounds, ...(item.minimum === 0 ? [] : [edge('zero', 0)]), ...fraction, ...nulls];
  }
  if (kind === 'moment' && !sense && isDay(asText(plain)))
    return [edge('a day that could be a month', `${asText(plain).slice(0, 4)}-03-04`), ...nulls];
  if (kind !== 'text' || isPlace(parameter)) return nulls;
  const { maxLength } = item;
  const empty = isLabel ? [] : [edge('empty text', '')];
  if (maxLength === undefined || maxLength > 100_000 || maxLength <= 40 || item.pattern) return [...empty, ...nulls];
  const longest = templated(`${`${concrete(plain)} `.padEnd(maxLength - 3, 'long text ')}end`);
  const owed = `the schema of ${name} says maxLength: ${maxLength}`;
  return [edge(`the longest text (${maxLength})`, longest, { owed, concern: 'length' }), ...empty, ...nulls];
}
