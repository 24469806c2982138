import { folded } from '../../core/text.js';

type Value = string | RegExp | number | boolean;
interface Call {
  method: string;
  first?: Value;
  options: Map<string, Value>;
}

const START = /^(?:await\s+)?(?:(?:self\.|this\.)?\w+\.)?(?=(?:get_?by_?\w+|locator)\()/i;
const CALL = /\s*\.?\s*(\w+)(\()?/y;
const ARGUMENT =
  /[\s,{}]*(?:(\w+)\s*[:=]\s*)?(?:(re\.compile\()?(r)?(['"`])((?:\\.|(?!\4)[^\\])*)\4|\/((?:\\.|[^/\\])+)\/([a-z]*)|(-?\d+)|([Tt]rue|[Ff]alse))/y;
const PATTERN_END = /\s*(,\s*re\.I\w*)?\s*\)/y;
const CALL_END = /[\s,}]*\)/y;
const ATTRIBUTES = new Map(
  Object.entries({ getbyplaceholder: 'placeholder', getbyalttext: 'alt', getbytitle: 'title' }),
);

/** Whether a locator is Playwright code, in JavaScript or Python, rather than a selector. */
export const isCode = (locator: string) => START.test(locator);

/**
 * The selector that a chain of Playwright calls stands for. The code is read, never run.
 *
 * @throws an `Error` that says what could not be read.
 */
export function selectorOfCode(code: string): string {
  return callsIn(code.replace(START, '').replace(/;$/, '')).flatMap(stepsOf).join(' >> ');
}

/** Text as Playwright's own `getBy…` methods pass it on: a pattern, the whole text, or a part in any case. */
export function matcher(value: Value | undefined, exact: boolean): string {
  if (value instanceof RegExp)
    return String(value).replace(/\\.|["'`>]/g, (mark) => (mark.length > 1 ? mark : `\\${mark}`));
  if (typeof value !== 'string') throw new Error('a call lacks its text');
  return JSON.stringify(value) + (exact ? 's' : 'i');
}

function callsIn(code: string): Call[] {
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(code);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const calls: Call[] = [];
  while (at < code.length) {
    const [, method, opens] = take(CALL) ?? [];
    if (!method) throw new Error(`"${code.slice(at, at + 20)}" is not a call`);
    const call: Call = { method: folded(method), options: new Map() };
    while (opens && !take(CALL_END)) {
      const match = take(ARGUMENT);
      if (!match) throw new Error(`${method}() may take only literal text, patterns, numbers and booleans`);
      const [, key, compiled, raw, , text, source, flags, number, truth] = match;
      const unescaped = raw ? text : text?.replace(/\\(.)/g, (_, mark) => (/[nt]/.test(mark) ? ' ' : mark));
      let value: Value = unescaped ?? (number ? Number(number) : truth?.toLowerCase() === 'true');
      if (source) value = new RegExp(source, flags);
      if (compiled) value = new RegExp(unescaped ?? '', take(PATTERN_END)?.[1] ? 'i' : '');
      if (key) call.options.set(folded(key), value);
      else call.first ??= value;
    }
    calls.push(call);
  }
  return calls;
}

function stepsOf({ method, first, options }: Call): string[] {
  const exact = options.get('exact') === true;
  const attribute = ATTRIBUTES.get(method);
  if (attribute) return [`internal:attr=[${attribute}=${matcher(first, exact)}]`];
  switch (method) {
    case 'getbyrole': {
      const states = [...options]
        .filter(([key]) => key !== 'exact')
        .map(([key, value]) =>
          key === 'name'
            ? `[name=${matcher(value, exact)}]`
            : `[${key.replace('includehidden', 'include-hidden')}=${value}]`,
        );
      return [`internal:role=${first}${states.join('')}`];
    }
    case 'getbytext':
      return [`internal:text=${matcher(first, exact)}`];
    case 'getbylabel':
      return [`internal:label=${matcher(first, exact)}`];
    case 'getbytestid':
      return [`internal:attr=[data-testid=${matcher(first, true)}]`];
    case 'locator':
      return [String(first ?? ''), ...[...options].map(filterOf)];
    case 'filter':
      return [...options].map(filterOf);
    case 'first':
    case 'last':
    case 'nth':
      return [`nth=${method === 'nth' ? Number(first) : method === 'first' ? 0 : -1}`];
    default:
      throw new Error(`${method}() does not find an element`);
  }
}

function filterOf([key, value]: [string, Value]): string {
  if (key === 'visible') return `visible=${value}`;
  if (key === 'hastext') return `internal:has-text=${matcher(value, false)}`;
  if (key === 'hasnottext') return `internal:has-not-text=${matcher(value, false)}`;
  throw new Error(`the option ${key} is not supported`);
}
