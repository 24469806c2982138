import { entriesOf } from '../core/fields.js';
import { isObject, type Json } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { groupBy } from '../core/lists.js';
import { namingOf } from '../core/secrets/names.js';
import { isWordy, secretsIn } from '../core/secrets/values.js';
import { referencesIn, substitute } from '../core/template.js';
import { words } from '../core/text.js';
import type { Plan } from './types.js';
import { ITEM, RUN_ID } from './wiring.js';

/** The secrets that the planner kept out of each plan. A run of that same object needs nobody to give them again. */
export const withheldFrom = new WeakMap<Plan, Record<string, Json>>();

/** What is secret in a variable or an argument. Most are data, so only a name or a shape can say so. */
function secretsInArgument(name: string, value: Json): string[] {
  const text = asText(value);
  // To a tool, a `key` or a `session` is mostly the name of a record.
  const isData = namingOf(name) === 'likely' && (text.length < 8 || isWordy(text));
  return secretsIn(isData ? '' : name, text);
}

/** `--secret` gives only text. */
export function howToGive(name: string, value: Json): string {
  return typeof value === 'string' ? `set ${name} in the environment and add --secret ${name}` : `add --var ${name}=…`;
}

/** Secrets that a plan refers to by name. */
export class Withheld {
  readonly variables: Record<string, Json> = {};
  readonly #given: Record<string, Json>;

  /** `given` are the user's own variables, whose names are taken. */
  constructor(given: Record<string, Json>) {
    this.#given = given;
  }

  /** The `${NAME}` of a value, which is named after the parameter that first takes it. */
  reference(parameter: string, value: Json): string {
    const known = { ...this.#given, ...this.variables };
    const same = Object.keys(known).find((name) => known[name] === value);
    if (same) return `\${${same}}`;
    const plain = words(parameter).join('_');
    const stem = /^[a-z]\w*$/.test(plain) ? plain.toUpperCase() : 'SECRET';
    let name = stem;
    for (let n = 2; Object.hasOwn(known, name) || [RUN_ID, ITEM].includes(name); n++) name = `${stem}${n}`;
    this.variables[name] = value;
    return `\${${name}}`;
  }

  /** The user's arguments with a reference for each secret. `takesNumber` says whether a parameter's digits are one. */
  inValues(values: Record<string, Json>, takesNumber: (parameter: string) => boolean): Record<string, Json> {
    const lifted = (name: string, value: Json): Json => {
      if (Array.isArray(value)) return value.map((item) => lifted(name, item));
      if (isObject(value))
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, lifted(key, item)]));
      if (referencesIn(value).length > 0) return value;
      const meant = substitute(value, new Map());
      const parameter = name.split('.').at(-1) ?? '';
      if (secretsInArgument(parameter, meant).length === 0) return value;
      return this.reference(parameter, takesNumber(parameter) ? meant : asText(meant));
    };
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, lifted(name, value)]));
  }
}

/** The variables that `templates` send as an argument, each with the name of that argument. */
function argumentsFrom(templates: Json, name = ''): [variable: string, parameter: string][] {
  if (typeof templates === 'string') return referencesIn(templates).map((reference) => [reference, name]);
  if (Array.isArray(templates)) return templates.flatMap((item) => argumentsFrom(item, name));
  return entriesOf(templates).flatMap(([key, item]) => argumentsFrom(item, key));
}

/** What is secret in the user's variables: by their own names, or by those of the arguments that they become. */
export function secretsInVariables(variables: Record<string, Json>, templates: Json): string[] {
  const given = Object.entries(variables).filter(([name, value]) => name !== RUN_ID && value !== undefined);
  if (given.length === 0) return [];
  const uses = groupBy(argumentsFrom(templates), ([variable]) => variable);
  return given.flatMap(([variable, value]) => {
    const parameters = new Set(uses.get(variable)?.map(([, parameter]) => parameter));
    return [variable, ...parameters].flatMap((name) => secretsInArgument(name, value));
  });
}
