import { limits } from '../core/limits.js';
import { referencesIn } from '../core/template.js';
import { type Clause, joinClauses } from './clause.js';
import { CALL_CLAUSES } from './forms/call.js';
import { ERROR_CLAUSES } from './forms/error.js';
import { HTTP_CLAUSES } from './forms/http.js';
import { OUTPUT_CLAUSE } from './forms/output.js';
import { RETURNS_CLAUSE } from './forms/returns.js';
import { subjectReach, VALUE_CLAUSES } from './forms/subject.js';
import { type Ambiguity, after, joined, longest, map } from './grammar.js';
import { type Comparison, readArithmetic } from './sums/arithmetic.js';
import { referencesOf, tokenize } from './tokens.js';

/** A sentence that a rule can decide. Pass it to `evaluate`. */
export interface Criterion extends Clause {
  expectsInternalError: boolean;
  /** The variables that it uses, such as `ID` or `ITEM.id`. */
  references: readonly string[];
  /** The sums that it compares. */
  comparisons?: Comparison[];
  /** It has an "or", so it can be met in more than one way. */
  hasAlternative?: boolean;
}

interface Parsed {
  criterion?: Criterion;
  ambiguity?: Ambiguity;
}

const CLAUSES = joined(
  longest([...CALL_CLAUSES, ...ERROR_CLAUSES, RETURNS_CLAUSE, OUTPUT_CLAUSE, ...VALUE_CLAUSES, ...HTTP_CLAUSES]),
  subjectReach,
);
const SENTENCE = longest([
  map(CLAUSES, joinClauses),
  map(after('either', CLAUSES), (clauses) => (clauses.joiner === 'or' ? joinClauses(clauses) : undefined)),
]);

/** Checking a plan and running it read the same sentences, and most plans repeat them. */
const known = new Map<string, Parsed>();
const NONE: readonly string[] = [];
const LONGEST_SUM = 2000;
const MOST_KNOWN = 100_000;

/** Reads a pass criterion as a whole. Undefined means that no rule decides it. */
export function parseCriterion(sentence: string): Criterion | undefined {
  return remembered(sentence).criterion;
}

/** The two readings of a sentence, where they show without a reply. */
export function ambiguityOf(sentence: string): Ambiguity | undefined {
  return remembered(sentence).ambiguity;
}

function remembered(sentence: string): Parsed {
  const before = known.get(sentence);
  if (before) return before;
  const parsed = parse(sentence);
  if (known.size >= MOST_KNOWN) known.clear();
  if (sentence.length <= 1000) known.set(sentence, parsed);
  return parsed;
}

function parse(sentence: string): Parsed {
  const tokens = sentence.length <= limits.criterionLength ? tokenize(sentence) : undefined;
  const read = tokens && SENTENCE(tokens, 0);
  if (!tokens || read?.end !== tokens.length) {
    const sum = sentence.length <= LONGEST_SUM ? readSum(sentence) : undefined;
    return sum ? { criterion: { ...sum, expectsInternalError: false, references: referencesIn(sentence) } } : {};
  }
  const { value, ambiguity, joiner } = read;
  if (ambiguity?.always) return { ambiguity };
  const references = /[$\\]/.test(sentence) ? referencesOf(tokens) : NONE;
  const { outcome, check, isTimed, expectsInternalError = false } = value;
  return {
    criterion: { outcome, isTimed, expectsInternalError, references, check, hasAlternative: joiner === 'or' },
    ambiguity,
  };
}

/** A comparison of sums, which may be followed by an exception: `… or response.status equals "void"`. */
function readSum(sentence: string): Omit<Criterion, 'expectsInternalError' | 'references'> | undefined {
  const [, first = '', rest] = /^(.+?)(?<! give) or (.+)$/i.exec(sentence) ?? [];
  const sum = rest === undefined ? undefined : readArithmetic(first);
  const other = sum && parseCriterion(rest ?? '');
  const either = sum && other && !/ and /i.test(rest ?? '') && joinClauses({ items: [sum, other], joiner: 'or' });
  return either ? { ...either, comparisons: sum.comparisons, hasAlternative: true } : readArithmetic(sentence);
}
