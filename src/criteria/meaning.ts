import { textsIn } from '../core/json.js';
import { shape, token } from './grammar.js';
import { parseCriterion } from './parse.js';
import { looksAtReply } from './terms.js';
import { tokenize } from './tokens.js';

// What a criterion says, for those who reason about it with no reply at hand.

/** Whether it works one field of a reply out from others, and so holds whatever was done before. */
export function isFormula(sentence: string): boolean {
  const { left, right } = equationIn(sentence) ?? {};
  const isField = left?.value !== undefined && !left.isLoose;
  return (
    isField && !!right && looksAtReply(right) && [...left.inputs, ...right.inputs].every(({ variable }) => !variable)
  );
}

/** Whether it says that a number has moved by some amount since an earlier reply. */
export function isMove(sentence: string): boolean {
  const { left, right } = equationIn(sentence) ?? {};
  const [earlier, amount] = right?.inputs ?? [];
  return earlier?.variable !== undefined && earlier.path === left?.inputs[0]?.path && Boolean(amount?.number);
}

function equationIn(sentence: string) {
  return parseCriterion(sentence)?.comparisons?.find(({ signs, isEach }) => signs === '=' && !isEach);
}

/** The paths that its sums read in the earlier reply which a variable holds. */
export function pathsRecalled(sentence: string, variable: string): string[] {
  const terms = parseCriterion(sentence)?.comparisons?.flatMap(({ left, right }) => [left, right]) ?? [];
  return terms.flatMap(({ inputs }) => inputs).flatMap((input) => (input.variable === variable && input.path) || []);
}

const SAME_AS = shape`${token(({ path, source }) => path && source)} is the same as ${token(({ source }) => source)}`;

/** The path that it holds to be the same as a variable, with no alternative. */
export function pathUnchanged(sentence: string, variable: string): string | undefined {
  const [path, other] = SAME_AS(tokenize(sentence) ?? [], 0)?.value ?? [];
  return other === `\${${variable}}` && !parseCriterion(sentence)?.hasAlternative ? path : undefined;
}

/** The texts that it looks for, or picks an item by. */
export function textsSought(sentence: string): string[] {
  return (tokenize(sentence) ?? []).flatMap(({ value = null, path = [] }) =>
    textsIn([value, ...path.map((step) => ('value' in step ? step.value : null))]),
  );
}

export const isDenial = (sentence: string) => (tokenize(sentence) ?? []).some(({ word }) => word === 'not');
