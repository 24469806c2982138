import type { Json } from '../core/json.js';
import { tryParseJson } from '../core/json-text.js';
import { words } from '../core/text.js';
import type { Plan, TestCase } from './types.js';
import { testsIn } from './wiring.js';

/** A record that a test asks for: `an invoice in state sent with currency "EUR" as FIRST`. */
export interface Given {
  resource: string;
  state?: string;
  /** Arguments of the call that makes it. */
  values: Record<string, Json>;
  /** The variable that gets its key. */
  variable: string;
}

const VALUE = String.raw`"(?:[^"\\]|\\.)*"|\[.*?\]|\{.*?\}|[^\s,"]+`;
const SETTING = new RegExp(String.raw`([\w.[\]*-]+)(?: ?= ?| )(${VALUE})(?:,? and |, |(?= in state | as \w+$|$))`, 'y');
const START = /^(?:(?:an?|another|one) )?([\p{L}\d_ -]+?)(?= in state | with | as \w+$|$)/iu;

/** Undefined when the sentence has another form. */
export function parseGiven(sentence: string): Given | undefined {
  const text = sentence
    .trim()
    .replace(/"(?:[^"\\]|\\.)*"|\s+/g, (part) => (part.startsWith('"') ? part : ' '))
    .replace(/\.$/, '');
  const [start, resource] = START.exec(text) ?? [];
  if (!start || !resource) return undefined;
  const given: Given = {
    resource,
    values: {},
    variable: words(resource.normalize('NFD').replace(/\p{M}/gu, '')).join('_').toUpperCase(),
  };
  for (let rest = text.slice(start.length); rest !== ''; ) {
    const [state, quoted, bare] = /^ in state (?:"([^"]+)"|(.+?))(?= with | as \w+$|$)/.exec(rest) ?? [];
    const variable = /^ as ([A-Za-z_]\w*)$/.exec(rest)?.[1];
    if (variable) return { ...given, variable };
    let end = state?.length ?? 0;
    given.state = quoted ?? bare ?? given.state;
    SETTING.lastIndex = ' with '.length;
    for (let match = rest.startsWith(' with ') && SETTING.exec(rest); match; match = SETTING.exec(rest)) {
      const [, name = '', value = ''] = match;
      const read = tryParseJson(value);
      given.values[name] = read === undefined ? value : read;
      end = SETTING.lastIndex;
    }
    if (end === 0) return undefined;
    rest = rest.slice(end);
  }
  return given;
}

export const givensOf = ({ given = [] }: Pick<TestCase, 'given'>): Given[] =>
  given.flatMap((one) => parseGiven(one) ?? []);

/** The first test that asks for a record, until a planner has written the calls that make it. */
export const firstToAsk = (plan: Pick<Plan, 'phases'>) => testsIn(plan).find(({ given }) => given?.length);
