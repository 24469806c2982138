import { compact } from '../../core/json.js';
import { best, groupBy, indexBy } from '../../core/lists.js';
import { fieldIn } from '../../criteria/meaning.js';
import type { RunResults, TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import { keyOf } from '../identity.js';
import { blame } from './blame.js';
import {
  withFaultyReaders,
  withFormulaOfReader,
  withoutAftermath,
  withoutEchoes,
  withoutMisplaced,
  withoutNeedlessSubjects,
} from './causes.js';
import { explainer } from './echoes.js';
import { type Fault, united } from './fault.js';
import type { Scene } from './scene.js';

/** So many tools with one fault make it the server's. */
const TOOLS_OF_A_HABIT = 3;
const SCHEMA_LAW = 'schema';

/** A run's failures by fault, in the order in which they first showed. */
export function faultsOf(results: RunResults, scene: Scene): Fault[] {
  const tests = testsOf(results);
  const explain = explainer(results, scene);
  const faults = new Map<string, Fault>();
  const faultOf = new Map<string | undefined, Fault>();
  for (const test of tests.filter(({ status }) => status === 'fail')) {
    const identity = blame(test, scene);
    const known = faultOf.get(explain(test)) ?? faults.get(keyOf(identity));
    known?.tests.push(test);
    const fault: Fault = known ?? { identity, tests: [test] };
    faults.set(keyOf(fault.identity), fault);
    faultOf.set(test.id, fault);
  }
  const own = united(wholesale(withoutNeedlessSubjects([...faults.values()], scene), tests, scene));
  const distinct = withoutAftermath(withoutMisplaced(withoutEchoes(withFaultyReaders(own), scene)), scene);
  const pinned = distinct.map((fault) => withFormulaOfReader(shortestFirst(fault, scene), scene));
  return united(withHabits(withUnchecked(pinned), tests));
}

/** Of the tests that show a broken law in the same way, the one that takes the fewest calls comes first. */
function shortestFirst(fault: Fault, scene: Scene): Fault {
  const [first] = fault.tests;
  if (!first.law || !first.after) return fault;
  const keyFor = (test: TestResult) => `${keyOf(blame(test, scene))} ${test.failure_kind} ${test.tool}`;
  const own = keyFor(first);
  const alike = fault.tests.filter((test) => test.law === first.law && keyFor(test) === own);
  // The calls that only may matter count for less.
  const shortest = best(
    alike,
    ({ after = [], context = [] }) => 1 / (1 + after.length + Math.floor(context.length / 4)),
  );
  return shortest ? { ...fault, tests: [shortest, ...fault.tests.filter((test) => test !== shortest)] } : fault;
}

/** An update that saves none of its fields has one fault, and not one for each field. */
function wholesale(faults: Fault[], tests: readonly TestResult[], scene: Scene): Fault[] {
  const isOpen = (fault: Fault) => fault.tests[0].wording?.wholesale === true;
  if (!faults.some(isOpen)) return faults;
  const checked = indexBy(
    tests.filter(({ law, status }) => law && status !== 'error' && status !== 'skip'),
    ({ law, tool, checks }) => [`${law} ${tool}`, `${law} ${scene.result(checks)?.tool}`],
  );
  const subjectsOf = ({ subject, criteria_results = [] }: TestResult) =>
    subject ?? criteria_results.flatMap(({ criterion }) => fieldIn(criterion) ?? []);
  const kin = groupBy(faults.filter(isOpen), ({ identity }) => `${identity.law} ${identity.tool}`);
  const whole = new Set(
    [...kin].flatMap(([key, own]) => {
      const isMost = own.length > 1 && own.length * 2 > new Set(checked.get(key)?.flatMap(subjectsOf)).size;
      return isMost || own.some(({ identity }) => identity.subject === '') ? own : [];
    }),
  );
  return faults.map((fault) => (whole.has(fault) ? { ...fault, identity: { ...fault.identity, subject: '' } } : fault));
}

/** A server that does not check its arguments takes some bad ones and throws on others. */
function withUnchecked(faults: Fault[]): Fault[] {
  const isBreach = ({ law, failure_kind }: TestResult) =>
    law === SCHEMA_LAW && /^(accepted_bad_input|internal_error)$/.test(failure_kind ?? '');
  const alike = faults.filter(({ tests }) => isBreach(tests[0]));
  const first = alike.find(({ identity }) => identity.law === SCHEMA_LAW);
  if (!first || alike.length < TOOLS_OF_A_HABIT) return faults;
  const habit = new Set(alike.map(({ identity }) => identity.tool)).size > 1;
  const identity = compact({ ...first.identity, subject: '', habit: habit || undefined });
  return [
    ...faults.filter((fault) => !alike.includes(fault)),
    ...[first, ...alike.filter((fault) => fault !== first)].map((fault) => ({ ...fault, identity })),
  ];
}

/** The same fault in several tools is in what they share, such as the code that checks arguments or reaches a database. */
function withHabits(faults: Fault[], tests: readonly TestResult[]): Fault[] {
  const habitOf = ({ identity: { law, variant }, tests: [first] }: Fault) => {
    const { failure_kind: kind = '', wording, checks } = first;
    if (wording?.shared && law === first.law) return law;
    const isOfTool = ['timeout', 'missing_tool', 'criteria'].includes(kind) || (checks && kind !== 'internal_error');
    const isShared = variant || kind === 'internal_error' || (kind === 'accepted_bad_input' && first.law);
    return isShared && !isOfTool ? JSON.stringify([law, variant]) : undefined;
  };
  const tried = groupBy(tests, ({ law }) => law);
  const habits = [...groupBy(faults, habitOf)].flatMap(([habit, alike]) => {
    const tools = new Set(alike.map(({ identity }) => identity.tool)).size;
    const { law, failure_kind, wording } = alike[0].tests[0];
    const all = failure_kind === 'accepted_bad_input' ? new Set(tried.get(law)?.map(({ tool }) => tool)).size : 0;
    const isEnough = tools >= (wording?.shared ? 2 : TOOLS_OF_A_HABIT);
    return habit && isEnough && (tools * 2 > all || tools >= 2 * TOOLS_OF_A_HABIT) ? alike : [];
  });
  const shared = new Set(habits);
  // A handler that throws just what the others do has their fault.
  const thrown = new Map(
    habits.flatMap((fault) =>
      fault.identity.law === 'internal_error' ? [[fault.tests[0].error_details, fault] as const] : [],
    ),
  );
  return faults.map((fault) => {
    const { identity } = (shared.has(fault) ? fault : thrown.get(fault.tests[0].error_details)) ?? {};
    return identity
      ? { ...fault, identity: { ...identity, tool: fault.identity.tool, subject: '', habit: true } }
      : fault;
  });
}
