import { type Clause, gotError, onSuccess } from '../clause.js';
import { form } from '../form.js';
import { longest, map, phrase, type Reader, shape } from '../grammar.js';
import { constant, NUMBER } from '../operands.js';

export const SUCCEEDS = onSuccess(() => ({ met: true, actual: 'the call succeeded' }));

const EITHER: Clause = {
  outcome: 'either',
  check: (evidence) => {
    const { error } = evidence.reply;
    return error ? { ...gotError(error), met: !error.internal } : SUCCEEDS.check(evidence);
  },
};

const UNIT = longest([
  constant('ms|millisecond[s]', 1),
  constant('s|sec[s]|second[s]', 1000),
  constant('min|minute[s]', 60_000),
]);
const LIMIT = longest([constant('within|[in] at most|<=|≤', true), constant('[in] (under|below|less than)|<', false)]);

const RESPONSE_TIME = form(
  shape`[the] ([call|tool|server] (responds|completes|returns)|response time [is]) ${LIMIT} ${NUMBER} ${UNIT}`,
  (took: number, inclusive, amount, unit) => {
    const limit = Number(amount) * unit;
    return { met: inclusive ? took <= limit : took < limit, actual: `took ${Math.round(took * 10) / 10} ms` };
  },
);

/** Clauses about how the call went. */
export const CALL_CLAUSES: Reader<Clause>[] = [
  phrase(
    '[[the] (call|tool call|tool|request)] (succeeds|is successful|(completes|runs) (successfully|without error[s]))',
    SUCCEEDS,
  ),
  phrase('no error[s] [[is|are] returned|occur[s]]|[the] (response|reply) is (not an error|successful)', SUCCEEDS),
  phrase('[[the] (call|tool)] does not (fail|return an error)|iserror (is|equals|=|==) false', SUCCEEDS),
  phrase('either outcome is (acceptable|accepted|fine)', EITHER),
  map(RESPONSE_TIME, (predicate) => ({
    outcome: 'unstated',
    isTimed: true,
    check: ({ durationMs, variables }) => predicate(durationMs, variables),
  })),
];
