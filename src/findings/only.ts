import { fieldIn } from '../criteria/meaning.js';
import { bareToolName } from '../mcp/tools.js';
import { GOAL } from '../plan/derive.js';
import { Relations } from '../plan/relations.js';
import type { Plan, TestCase } from '../plan/types.js';
import { testsIn } from '../plan/wiring.js';
import type { Finding } from '../results/finding.js';
import { type Identity, keyOf, OWN_RULE, stemOf, subjectIn, unsteadyIdentity } from './identity.js';
import { KINDS } from './wording.js';

const FINDING_ID = /^([\da-f]{8})(-[\da-f]{4})?$/;

/**
 * `only` with each finding's id replaced by the tests that show it: its first, if `known` has the finding, and else
 * every test of the plan that could fail in that way.
 */
export function withTestsOfFindings(
  only: string[],
  plan: Pick<Plan, 'phases'>,
  known: readonly Finding[] = [],
): string[] {
  if (!Array.isArray(only) || !only.some((id) => FINDING_ID.test(id))) return only;
  const relations = new Relations(testsIn(plan), plan.phases);
  return only.flatMap((id) => {
    const stem = FINDING_ID.exec(id)?.[1];
    if (!stem) return id;
    const [first] = known.find((finding) => finding.id === id)?.tests ?? [];
    const stems = new Map<string, string>();
    const isIt = (identity: Identity) => {
      const key = keyOf(identity);
      return (stems.get(key) ?? stems.set(key, stemOf(identity)).get(key)) === stem;
    };
    const tests = testsIn(plan).filter((test) =>
      first ? test.id === first : identitiesOf(test, relations).some(isIt),
    );
    return tests.length > 0 ? tests.flatMap((test) => [...relations.surveyed(test.id), test.id]) : id;
  });
}

/** Every identity that a failure of this test could have, but for what only the server's words would add. */
function identitiesOf(test: TestCase, relations: Relations): Identity[] {
  const { law, pass_criteria, checks, goal = '' } = test;
  const tool = goal ? GOAL : bareToolName(test.tool);
  const name = subjectIn(test.name);
  const kinds = Object.keys(KINDS).filter((kind) => kind !== OWN_RULE);
  const ofKinds = kinds.flatMap((kind) => [
    ...['', name].map((subject) => ({ law: kind, tool, subject })),
    { law: kind, tool, subject: '', habit: true },
  ]);
  const ids = checks ? [checks] : relations.surveyed(test.id);
  const writes = ids.flatMap((id) => relations.test(id) ?? []);
  const sent = writes.flatMap(({ parameters }) => Object.keys(parameters));
  const read = pass_criteria.flatMap((criterion) => [fieldIn(criterion) ?? '', subjectIn(criterion)]);
  const subjects = new Set(
    test.subject === undefined ? ['', name, subjectIn(goal), ...sent, ...read] : ['', test.subject],
  );
  const tools = new Set([tool, ...writes.map((write) => bareToolName(write.tool))]);
  const ofLaw = [...tools].flatMap((each) =>
    [...subjects].map((subject) => ({ law: law ?? OWN_RULE, tool: each, subject })),
  );
  return [unsteadyIdentity({ tool }), ...ofKinds, ...ofLaw, ...(law ? [{ law, tool, subject: '', habit: true }] : [])];
}
