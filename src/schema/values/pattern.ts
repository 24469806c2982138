import { limits } from '../../core/limits.js';
import { between, type Random, rotated } from '../../core/random.js';
import { compilePattern } from '../constraints.js';

/** Writes text for part of a pattern. */
type Writer = (state: Attempt) => string;

interface Attempt {
  random: Random;
  /** Characters still wanted beyond the shortest match; repetition uses them up. */
  spare: number;
  steps: number;
  /** Whether letters and digits come before other characters. A lookahead may need the others. */
  plain: boolean;
}

const MAX_STEPS = 200_000;
const TOKEN =
  /\[(?:\\.|[^\]\\])*\]|\\[pPu]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\.|\((?:\?(?:<?[=!]|<\w+>|:))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const ALPHABETS = ['abcdefghijklmnopqrstuvwxyz', '0123456789', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((set) => [...set]);
const OTHERS = [...'-_.!#%&*+,/:;<=>?@^~ "\'()[]{}|\\$éñαжאم中あア한😀\t\n'];

/**
 * Texts that probably match a pattern, about `length` long where it allows. Lookarounds and back-references are not
 * followed, so the caller checks each one.
 */
export function* textsFor(source: string, length: number, random: Random): Generator<string> {
  if (source.length > limits.patternChars) return;
  const write = alternation((source.match(TOKEN) ?? []).reverse());
  const tries = /\(\?[=!]/.test(source) ? 60 : 8;
  for (let i = 0; i < tries; i++) {
    const state = (spare: number) => ({ random, spare, steps: MAX_STEPS / tries, plain: i < 4 });
    const shortest = write(state(0));
    yield write(state(length - shortest.length));
    yield shortest;
  }
}

/** Reads up to the closing bracket. `tokens` is a stack, with the next one on top. */
function alternation(tokens: string[]): Writer {
  const options: Writer[][] = [[]];
  for (let token = tokens.pop(); token !== undefined && token !== ')'; token = tokens.pop()) {
    if (token === '|') options.push([]);
    else options.at(-1)?.push(repeated(atom(token, tokens), tokens));
  }
  return (state) => (options[between(state.random, 0, options.length - 1)] ?? []).map((part) => part(state)).join('');
}

function atom(token: string, tokens: string[]): Writer {
  const group = token.startsWith('(') ? alternation(tokens) : undefined;
  if (/^(\(\?<?[=!]|[$^]|\\[bB1-9])$/.test(token)) return () => '';
  if (group) return group;
  if (!/^[.[\\]/.test(token)) return () => token;
  // The engine itself says which characters a class or an escape stands for. One character cannot backtrack.
  const pattern = compilePattern(`^${token}$`);
  const allowed = (characters: string[]) => characters.filter((character) => pattern?.test(character));
  const escaped = [...token.matchAll(/\\[ux]\{?([\da-f]{2,4})/gi)].map(([, hex = '']) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  const sets = [...ALPHABETS, OTHERS, [...token, ...escaped]].map(allowed).filter((set) => set.length > 0);
  return ({ random, plain }) => rotated(random, (plain ? sets : rotated(random, sets))[0] ?? [])[0] ?? '';
}

function repeated(once: Writer, tokens: string[]): Writer {
  const [quantifier, low, comma, high] = /^(?:[*+?]|\{(\d+)(,)?(\d+)?\})/.exec(tokens.at(-1) ?? '') ?? [];
  if (quantifier === undefined) return once;
  tokens.pop();
  const least = Number(low ?? (quantifier === '+' ? 1 : 0));
  const most = quantifier === '?' ? 1 : low !== undefined && !comma ? least : Number(high ?? Number.POSITIVE_INFINITY);
  return (state) => {
    let text = '';
    for (let i = 0; i < most && (i < least || state.spare > 0) && text.length < MAX_STEPS && state.steps-- > 0; i++) {
      const spare = state.spare;
      const piece = once(state);
      if (i >= least) state.spare = spare - Math.max(1, piece.length);
      text += piece;
    }
    return text;
  };
}
