import { count } from '../core/text.js';

/** What Claude did for a goal: its calls in order, one a turn. */
export type Conduct = readonly { tool: string; refused: boolean }[];

type Check = (calls: Conduct) => boolean;

const CALLS = '(?:calls?|uses?)';
const LIST = /\s*,\s*(?:and\s+)?|\s+and\s+/i;
const SEQUENCE = /\s*,?\s+(?:and\s+)?(?:then|before)\s+/i;

const has = (calls: Conduct, name: string) => calls.some(({ tool }) => tool === name);

/** Each form has one group, which `split` cuts into tool names. */
const TOOL_FORMS: { pattern: RegExp; split: RegExp; check: (names: string[]) => Check }[] = [
  {
    pattern: new RegExp(`^(?:does not|doesn't|never) ${CALLS} (.+)$`, 'i'),
    split: /\s*,\s*(?:or\s+)?|\s+or\s+/i,
    check: (names) => (calls) => !names.some((name) => has(calls, name)),
  },
  {
    pattern: new RegExp(`^${CALLS} only (.+)$`, 'i'),
    split: LIST,
    check: (names) => (calls) => calls.length > 0 && calls.every(({ tool }) => names.includes(tool)),
  },
  {
    pattern: new RegExp(`^${CALLS} (.+)$`, 'i'),
    split: LIST,
    check: (names) => (calls) => names.every((name) => has(calls, name)),
  },
  {
    pattern: new RegExp(`^${CALLS} (.+)$`, 'i'),
    split: SEQUENCE,
    check: (names) => (calls) => {
      const firsts = names.map((name) => calls.findIndex(({ tool }) => tool === name));
      return firsts.every((at, i) => at > (firsts[i - 1] ?? -1));
    },
  },
];

/** Reads a criterion on how a goal was pursued. Undefined means that it is not one, or names a tool not in `tools`. */
export function parseConduct(sentence: string, tools: readonly string[]): Check | undefined {
  const text = sentence
    .replace(/["'`“”](?!t\b)/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\.$/, '');
  if (/^(?:no call is refused|every call succeeds)$/i.test(text))
    return (calls) => calls.length > 0 && !calls.some(({ refused }) => refused);
  const [, bound, amount] = /^(?:takes|uses|makes) (at most|at least|exactly) (\d+) (?:turn|call)s?$/i.exec(text) ?? [];
  if (bound) {
    const signs = { 'at most': [-1, 0], 'at least': [0, 1] }[bound.toLowerCase()] ?? [0];
    return (calls) => signs.includes(Math.sign(calls.length - Number(amount)));
  }
  for (const { pattern, split, check } of TOOL_FORMS) {
    const names = pattern.exec(text)?.[1]?.split(split);
    if (names?.every((name) => tools.includes(name))) return check(names);
  }
  return undefined;
}

export function describeConduct(calls: Conduct): string {
  const names = calls.map(({ tool, refused }) => (refused ? `${tool} (refused)` : tool));
  return calls.length === 0 ? 'no call' : `${count(calls.length, 'call')}: ${names.join(', ')}`;
}
