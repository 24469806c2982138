import { limits } from '../core/limits.js';
import { type Clause, joinClauses } from './clause.js';
import { CALL_CLAUSES } from './forms/call.js';
import { ERROR_CLAUSES } from './forms/error.js';
import { OUTPUT_CLAUSE } from './forms/output.js';
import { RETURNS_CLAUSE } from './forms/returns.js';
import { VALUE_CLAUSES } from './forms/subject.js';
import { after, joined, longest, map } from './grammar.js';
import { referencesOf, tokenize } from './tokens.js';

/** A sentence that a rule can decide. Pass it to `evaluate`. */
export interface Criterion extends Clause {
  expectsInternalError: boolean;
  /** The variables that it uses, such as `ID` or `ITEM.id`. */
  references: readonly string[];
}

const CLAUSE = longest([...CALL_CLAUSES, ...ERROR_CLAUSES, RETURNS_CLAUSE, OUTPUT_CLAUSE, ...VALUE_CLAUSES]);
const SENTENCE = longest([
  map(joined(CLAUSE), joinClauses),
  map(after('either', joined(CLAUSE)), (clauses) => (clauses.joiner === 'or' ? joinClauses(clauses) : undefined)),
]);

/** Checking a plan and running it read the same sentences, and most plans repeat them. */
const known = new Map<string, Criterion | undefined>();
const MOST_KNOWN = 20_000;

/** Reads a pass criterion as a whole. Undefined means that no rule decides it. */
export function parseCriterion(sentence: string): Criterion | undefined {
  if (known.has(sentence)) return known.get(sentence);
  const criterion = parse(sentence);
  if (known.size >= MOST_KNOWN) known.clear();
  if (sentence.length <= 1000) known.set(sentence, criterion);
  return criterion;
}

function parse(sentence: string): Criterion | undefined {
  const tokens = sentence.length <= limits.criterionLength ? tokenize(sentence) : undefined;
  const read = tokens && SENTENCE(tokens, 0);
  if (!tokens || read?.end !== tokens.length) return undefined;
  const { outcome, check, expectsInternalError = false } = read.value;
  return { outcome, expectsInternalError, references: referencesOf(tokens), check };
}
