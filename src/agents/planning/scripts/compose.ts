import { widest } from '../../../contract/draft/lists.js';
import { factorsAmong } from '../../../contract/draft/names.js';
import { type Draw, daysFrom, isUsualNumber, markIn, valueFor } from '../../../contract/draft/values.js';
import { amountsOf, literal, PLACEHOLDER, placeholdersIn } from '../../../contract/notation.js';
import { inputOf, isAmount, type Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { deepEqual, field, type Json, type JsonObject, mapStrings, setField } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { groupBy } from '../../../core/lists.js';
import { escapeTemplate } from '../../../core/template.js';
import { fits } from '../../../schema/fits.js';
import { isChoice } from '../../../schema/shape.js';
import type { Model } from '../model.js';
import type { How, Writer } from './how.js';
import { type Fixture, labelOf } from './sketch.js';

/** Where a call gets what other calls give. */
interface Sources {
  parent(resource: Resource, label: string): Fixture;
  found(label: string): string;
}

/** Prose may put a separator into a larger number. */
const PLENTY = 997;
const FEW = 20;
/** What is drawn from another record has to be there. Any less would look like a count. */
const LEAST_DRAW = 2;

/** The arguments of one call, whole and by parameter. */
export function compose(
  script: Writer,
  call: Call,
  how: How,
  sources: Sources,
): { parameters: JsonObject; values: Map<string, Json> } {
  const { model } = script;
  const op = model.op(call);
  const { on, values: asked = {}, fill = [] } = how;
  const role = model.placeOf(call)?.role;
  const { fields, quantity, takes } = model.once(call, 'traits', () => traitsOf(model, call));
  const drawsOnParent = role === 'actions' || (role === 'create' && model.parentsOf(call).length > 0);
  const isClamped = call.promises?.clamps && fields.size === 1;
  const draw = script.draw(
    drawsOnParent || isClamped ? 'amount' : role === 'create' || role === 'update' ? 'field' : 'argument',
  );
  const isAmple = how.ample && model.parentsOf(call).length <= Number(role === 'create');
  const drawn = role === 'create' && fill === 'plain' ? model.drawn.get(model.resourceOf(call)) : undefined;
  const fresh = (parameter: Parameter) => {
    // The first option is the usual one, to which the rules of the business apply. An action's was seen at work.
    if (fill !== true && role === 'create' && parameter.kind === 'choice' && !parameter.list)
      return valueFor(parameter, 0, { ...draw, use: 'argument' });
    if (role === 'actions' && parameter.kind === 'choice' && !parameter.list && !fields.has(parameter)) {
      // Two with the same options are a source and a destination.
      const nth = op.parameters.filter(({ item }) => deepEqual(item.enum, parameter.item.enum)).indexOf(parameter);
      const other = nth > 0 ? parameter.item.enum?.[nth] : undefined;
      return other === undefined ? valueFor(parameter, 0, { ...draw, use: 'argument' }) : literal(other);
    }
    if (takes.includes(parameter.label) && !isAmple && fits(parameter.item, LEAST_DRAW)) return LEAST_DRAW;
    // A small number of a parent may be its room for children.
    const isRoom =
      role === 'create' &&
      fill === 'plain' &&
      !drawsOnParent &&
      parameter.item.type === 'integer' &&
      (parameter.item.maximum ?? PLENTY) <= FEW;
    const plenty =
      (isRoom || drawn?.has(fields.get(parameter) ?? '')) && Math.min(PLENTY, parameter.item.maximum ?? PLENTY);
    const isSmall = draw.use !== 'amount' || (parameter.name === quantity && !isAmple) || parameter.kind !== 'number';
    const current = on?.fields.get(fields.get(parameter) ?? '')?.value;
    return (
      plenty ||
      freshValue(parameter, op.parameters.indexOf(parameter), isSmall ? draw : { ...draw, use: 'field' }, current)
    );
  };

  function filled(template: Json, parameter: Parameter): Json {
    const lookUp = (name: string): Json => {
      const resource = model.resources.get(name);
      if (name === 'found') return sources.found(parameter.label);
      if (name === 'key' && on) return script.keyOf(on, parameter);
      if (resource) return script.keyOf(sources.parent(resource, parameter.label), parameter);
      return name === 'new' ? `uat-\${RUN_ID}p${draw.tag}` : name === '$' ? '$' : `$${name}`;
    };
    if (template === '$new') return fresh(parameter);
    const value = mapStrings(template, (text) =>
      text.replace(PLACEHOLDER, (whole, name: string, at: number) =>
        text[at + 2] === '{' && name === '$' ? whole : asText(lookUp(name)),
      ),
    );
    return parameter.list && !Array.isArray(value) ? [value] : value;
  }

  function chosen(parameter: Parameter): Json | undefined {
    const { label, given } = parameter;
    const template = field(call.with, label) ?? (call.takes?.[label] && '$found');
    const known = on && labelOf(on, call);
    if (label === call.key && on) return filled('$key', parameter);
    if (given !== undefined && !placeholdersIn(template).includes('new')) return given;
    if (template !== undefined) return filled(template, parameter);
    if (label === call.query && known) return known.mark;
    if (label === call.paging?.size) return widest(parameter);
    if (label === call.effect?.old) return markIn(on?.fields.get(call.effect.field ?? '')?.value);
    const isAsked = Array.isArray(fill)
      ? fill.includes(label)
      : fields.has(parameter) && (fill === true || !isChoice(parameter.shape));
    return isAsked || label === call.marker || label === call.effect?.value ? fresh(parameter) : undefined;
  }

  const values = new Map<string, Json>();
  for (const parameter of op.parameters) {
    const value = Object.hasOwn(asked, parameter.label) ? asked[parameter.label] : chosen(parameter);
    if (value !== undefined) values.set(parameter.label, value);
  }
  const sent = op.parameters.filter(({ label }) => values.has(label) || Object.hasOwn(asked, label));
  const isOwed = ({ required, needed, path }: Parameter) =>
    required || (needed && sent.some((other) => path.slice(0, -1).every((step, i) => other.path[i] === step)));
  for (const parameter of op.parameters.filter((each) => !sent.includes(each) && isOwed(each))) {
    const name = fields.get(parameter) ?? (role === 'delete' ? parameter.name : '');
    values.set(parameter.label, on?.fields.get(name)?.value ?? fresh(parameter));
  }

  const isDrawn = ({ label, sense, given }: Parameter) =>
    sense !== 'key' &&
    given === undefined &&
    values.has(label) &&
    !Object.hasOwn(asked, label) &&
    field(call.with, label) === undefined;
  const own = op.parameters.filter(isDrawn);
  // Two codes of one form are most likely a start and an end.
  const codes = own.filter(({ kind, item }) => kind === 'formatted' && item.pattern);
  for (const alike of groupBy(codes, ({ item }) => item.pattern).values()) putInOrder(values, alike);
  // One number may have to be below another, so a create must not work for some draws and be refused for others.
  const usual = own.filter(({ kind, label }) => kind === 'number' && isUsualNumber(values.get(label)));
  if (role === 'create' && draw.use === 'field' && !drawn) putInOrder(values, usual);
  const parameters = mapStrings(op.when, escapeTemplate, escapeTemplate) as JsonObject;
  for (const parameter of op.parameters) {
    const value = values.get(parameter.label);
    if (value !== undefined || (Object.hasOwn(asked, parameter.label) && parameter.required))
      setAt(parameters, parameter.path, value);
  }
  // An object that must be sent is sent, even when none of its fields must.
  for (const name of inputOf(op.tool).required) {
    const inner = op.parameters.find(({ path }) => path.length > 1 && path[0] === name);
    if (inner) parameters[escapeTemplate(name)] ??= inner.path[1] === 0 ? [{}] : {};
  }
  return { parameters, values };
}

/** The field that each parameter of a call sets, and the numbers that draw on another record. */
function traitsOf(model: Model, call: Call) {
  const fields = new Map([...model.settersOf(call)].map(([field, parameter]) => [parameter, field]));
  // Of a quantity and a price, only the first draws on anything.
  const numbers = model.op(call).parameters.flatMap((parameter) => (isAmount(parameter) ? parameter.name : []));
  const [quantity = numbers[0]] = factorsAmong(numbers) ?? [];
  const takes = amountsOf(call).flatMap(({ sign, by = [] }) => (sign === '-' && by.length === 1 ? by : []));
  return { fields, quantity, takes };
}

/** Deals the values of these parameters out again, the least first, if each then still fits. */
function putInOrder(values: Map<string, Json>, parameters: readonly Parameter[]): void {
  const ordered = parameters.map(({ label }) => values.get(label) ?? '').sort((a, b) => (a < b ? -1 : 1));
  if (parameters.length > 1 && parameters.every(({ shape }, i) => fits(shape, ordered[i] ?? null)))
    for (const [i, { label }] of parameters.entries()) values.set(label, ordered[i] ?? null);
}

/** A value other than the one that the record has. A start moves back and an end moves on, so that the two stay in order. */
export function freshValue(parameter: Parameter, place: number, draw: Draw, current: Json | undefined): Json {
  if (typeof current === 'boolean') return !current;
  if (parameter.kind === 'moment' && typeof current === 'string')
    return daysFrom(current, parameter.sense === 'low' ? -1 : 1);
  for (let step = 0; ; step++) {
    const value = valueFor(parameter, place, { ...draw, serial: draw.serial + step });
    if (step < 3 && deepEqual(value, current)) continue;
    const { default: fallback } = parameter.shape;
    return deepEqual(value, current) && fallback !== undefined && fallback !== null ? literal(fallback) : value;
  }
}

/** Sets a value, and makes the objects and lists on the way. With no value it makes only those. */
export function setAt(root: JsonObject, path: Parameter['path'], value: Json | undefined): void {
  let owner = root as Record<string | number, Json>;
  for (const [i, step] of path.entries()) {
    const key = typeof step === 'string' ? escapeTemplate(step) : step;
    const empty = typeof path[i + 1] === 'number' ? [] : {};
    const next = i === path.length - 1 ? value : Object.hasOwn(owner, key) ? owner[key] : empty;
    if (next !== undefined) setField(owner, `${key}`, next);
    owner = next as Record<string | number, Json>;
  }
}
