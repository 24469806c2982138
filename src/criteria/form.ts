import { UatError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { previewTyped } from '../core/json-text.js';
import type { Variables } from '../core/template.js';
import {
  after,
  checked,
  type Joined,
  type Joiner,
  joined,
  map,
  phrase,
  type Reach,
  type Reader,
  standing,
} from './grammar.js';

/** Whether something held, and what was seen. */
export interface Determination {
  /** Absent when it could not be decided. */
  met?: boolean;
  actual: string;
  /** The value is missing or of the wrong type, so the opposite does not hold either. */
  misfit?: boolean;
  /** It is unmet as written, but the reply holds what may have been meant. This says so, and a denial is undecided. */
  nearMiss?: string;
  /** It is undecided because the sentence has two readings, and only its author knows which is meant. */
  ambiguous?: boolean;
}

/** An operand. It gets its value only after the sentence has been read, so no variable can change the reading. */
export type Operand<T> = (variables: Variables) => T;

/** What a form says of a subject: a value, the text of the reply, or its error. */
export type Predicate<S> = (subject: S, variables: Variables) => Determination;

/** The shape of part of a sentence, with its check. */
export type Form<S> = Reader<Predicate<S>>;

/** A value that a criterion cannot use. It is the server's fault, unless the criterion `isOpen`, and so undecided. */
class Unusable extends Error {
  isOpen = false;
}

export function unusable(why: string, isOpen = false): never {
  throw Object.assign(new Unusable(why), { isOpen });
}

export const IS = '(is|are|should be|must be)';
export const IS_NOT = '(is not|are not|should not be|must not be)';

/**
 * The keywords that affirm a verb, and those that deny it. The plain form affirms nothing, because in
 * `does not contain "a" or start with "b"` it is denied too.
 */
export function verb(plain: string, thirdPerson = `${plain}s`): [yes: string, no: string] {
  return [`(${thirdPerson}|(should|must) ${plain})`, `(does|do|should|must) not ${plain}`];
}

/** A form from its shape and its check, which is given the operands' values. */
export function form<S, A extends unknown[]>(
  shape: Reader<{ [K in keyof A]: Operand<A[K]> }>,
  check: (subject: S, ...operands: A) => Determination,
): Form<S> {
  return map(shape, (operands) => (subject, variables) => {
    return decide(() => check(subject, ...(operands.map((operand) => operand(variables)) as A)));
  });
}

/** A form with no operands. */
export function fixed<S>(keywords: string, check: (subject: S) => Determination): Form<S> {
  return phrase(keywords, check);
}

/** A form and its denial, each with one operand or several: `contains "a" and "b"`, `does not contain "a" or "b"`. */
export function yesAndNo<S, T>(
  [yes, no]: [string, string],
  operand: Reader<Operand<T>>,
  check: (subject: S, operand: T) => Determination,
  reach?: Reach,
): Form<S>[] {
  const list = joined(
    map(
      operand,
      (operand): Predicate<S> =>
        (subject, variables) =>
          decide(() => check(subject, operand(variables))),
    ),
    reach,
  );
  return [map(after(yes, list), together), neither(after(no, list))];
}

const NOT_BOTH = standing(
  '"Not A and B" may mean neither, or not both. Write "not A or B" for neither, or say "not" twice: "not A or not B".',
);

/** The denial of a list: "not A or B" means neither. */
export function neither<S>(list: Reader<Joined<Predicate<S>>>): Form<S> {
  return map(
    checked(list, ({ joiner }) => (joiner === 'and' ? NOT_BOTH : undefined)),
    ({ items }) => together({ items: items.map(denied) }),
  );
}

/** Predicates joined by "and" or "or", as one. */
export function together<S>({ items, joiner }: Joined<Predicate<S>>): Predicate<S> {
  if (items.length === 1 && items[0]) return items[0];
  return (subject, variables) =>
    combine(
      items.map((item) => item(subject, variables)),
      joiner,
    );
}

/** One determination can settle it; else an undecided one leaves it undecided. */
export function combine(determinations: readonly Determination[], joiner: Joiner = 'and'): Determination {
  const settling = joiner === 'or';
  const decisive =
    determinations.find(({ met }) => met === settling) ?? determinations.find(({ met }) => met === undefined);
  const seen = [...new Set(determinations.map(({ actual }) => actual))];
  return decisive ?? { met: !settling, actual: seen.slice(0, 4).join('; ') };
}

export function not(determination: Determination): Determination {
  const { met, actual, misfit, nearMiss } = determination;
  if (met === undefined || misfit) return determination;
  return nearMiss === undefined ? { met: !met, actual } : twoReadings(actual, nearMiss);
}

export function twoReadings(actual: string, advice: string): Determination {
  return { actual: `${actual}. ${advice}`, ambiguous: true };
}

export function misfit(actual: string): Determination {
  return { met: false, actual, misfit: true };
}

export function wrongType(value: Json, wanted: string): Determination {
  return misfit(`${previewTyped(value)}, not ${wanted}`);
}

function denied<S>(predicate: Predicate<S>): Predicate<S> {
  return (subject, variables) => not(predicate(subject, variables));
}

/** The outcome of a check, also of one that meets a value which it cannot use. */
export function decide(check: () => Determination): Determination {
  try {
    return check();
  } catch (thrown) {
    if (thrown instanceof Unusable) return thrown.isOpen ? { actual: thrown.message } : misfit(thrown.message);
    if (thrown instanceof UatError) return { actual: thrown.message };
    throw thrown;
  }
}
