import { deepEqual } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { folded } from '../../core/text.js';
import { fieldAt, fieldIn, isFormula, namesIn, valueIn } from '../../criteria/meaning.js';
import { saysNotFound } from '../../mcp/reply.js';
import type { TestResult } from '../../results/types.js';
import { isOfData, OWN_RULE, UNSTEADY, unmetOf } from '../identity.js';
import type { Fault } from './fault.js';
import type { Scene } from './scene.js';
import { carriedBy, namesSent, valueSeen, wasSoBefore } from './values.js';

// Faults that look different and have one cause.

/** A formula that is wrong after so many tools is not the fault of each. */
const WRITERS_OF_A_FORMULA = 3;

/** Takes out each fault that only repeats a more basic one, and gives its tests to that. */
export function withoutEchoes(faults: readonly Fault[], scene: Scene): Fault[] {
  const kept = new Set<Fault>();
  const byTool = new Map<string, Fault[]>();
  const isBroad = ({ tests }: Fault) => tests[0].wording?.rank === 'broad';
  // Of two faults that could explain each other, the one that takes fewer calls is the cause, or else fewer tools.
  const depthOf = (fault: Fault) => (isBroad(fault) ? Number.MAX_SAFE_INTEGER : (fault.tests[0].after?.length ?? 0));
  const breadthOf = ({ tests: [{ after = [] }] }: Fault) => new Set(after.map((id) => scene.result(id)?.tool)).size;
  for (const fault of faults.toSorted((a, b) => depthOf(a) - depthOf(b) || breadthOf(a) - breadthOf(b))) {
    const causeOf = (test: TestResult) => {
      const steps = (test === fault.tests[0] && fault.steps) || [
        ...scene.before(test).filter(({ id }) => isBroad(fault) || test.after?.includes(id)),
        test,
      ];
      const suspects = steps.flatMap(({ tool }) => byTool.get(tool) ?? []);
      return suspects.find((other) => (isBroad(fault) ? isOfData(test) : explains(other, fault, test, steps)));
    };
    const cause = fault.tests[0].law && fault.tests.every(causeOf) ? causeOf(fault.tests[0]) : undefined;
    if (cause) cause.tests.push(...fault.tests);
    else kept.add(fault);
    if (!cause && fault.tests[0].law)
      byTool.set(fault.identity.tool, [...(byTool.get(fault.identity.tool) ?? []), fault]);
  }
  return faults.filter((fault) => kept.has(fault));
}

function explains(
  { identity, tests: [first] }: Fault,
  { identity: own }: Fault,
  test: TestResult,
  steps: TestResult[],
): boolean {
  const isRefusalOwed = test.failure_kind === 'accepted_bad_input' && test.checks === undefined;
  if (first.wording?.rank !== 'basic' || !isOfData(first) || !isOfData(test) || isRefusalOwed) return false;
  const writes = steps.filter(({ tool }) => tool === identity.tool);
  const seen = [
    own.subject,
    ...unmetOf(test).flatMap((unmet) => [fieldIn(unmet.criterion), ...writes.map((write) => carriedBy(write, unmet))]),
  ];
  // A snapshot names the field in which it differs, and two sums that one tool gets wrong are one fault.
  const differs = unmetOf(test).some(({ actual = '' }) => fieldAt(actual) === identity.subject);
  const isAlike = own.tool === identity.tool && (differs || (own.subject === '' && test.wording?.rank === 'basic'));
  return isAlike || identity.subject === '' || seen.some((subject) => folded(subject) === folded(identity.subject));
}

/** A value that a write puts in the wrong field is missing there and unexpected here, and that is one fault. */
export function withoutMisplaced(faults: readonly Fault[]): Fault[] {
  const wanted = ({ tests: [first] }: Fault) =>
    unmetOf(first).map(({ criterion, expected = criterion }) => valueIn(expected));
  const seen = ({ tests: [first] }: Fault) => unmetOf(first).flatMap((unmet) => valueSeen(unmet) ?? []);
  const isMisplaced = (a: Fault, b: Fault) =>
    seen(a).some((value) => !/^(0|"")$/.test(value) && wanted(b).includes(value));
  const byWrite = groupBy(faults, ({ tests }) => tests[0].checks);
  return absorbed(faults, (fault) => {
    const { checks } = fault.tests[0];
    const [first = fault] = (checks !== undefined && byWrite.get(checks)) || [];
    const isOfSameTool = first !== fault && first.identity.tool === fault.identity.tool;
    return isOfSameTool && (isMisplaced(fault, first) || isMisplaced(first, fault)) ? first : undefined;
  });
}

/**
 * A write that makes other records vanish explains the calls that do not find them. A write that one reader shows does
 * not save nothing, so where only a stale reader says that, it is the reader's fault.
 */
export function withoutAftermath(faults: readonly Fault[], scene: Scene): Fault[] {
  const isMissing = ({ tests: [first] }: Fault) =>
    first.failure_kind === 'unexpected_error' && saysNotFound(first.error_details ?? '');
  const removes = (fault: Fault) => {
    const write = scene.result(fault.tests[0].checks);
    return isMissing(fault) && write?.tool === fault.identity.tool && !write.created;
  };
  const [removers, stale] = [faults.filter(removes), faults.filter(({ identity }) => identity.stale)];
  const causeOf = (fault: Fault) => {
    const { identity, tests } = fault;
    if (isMissing(fault) && !removes(fault))
      return removers.find((other) => scene.before(tests[0]).some(({ tool }) => tool === other.identity.tool));
    const isAlone = (reader: string) => tests.every(({ law, tool }) => law !== identity.law || tool === reader);
    const mayBeStale = identity.subject === '' && !identity.stale && tests[0].wording?.wholesale;
    return mayBeStale ? stale.find(({ identity: { law, tool } }) => law === identity.law && isAlone(tool)) : undefined;
  };
  return absorbed(faults, causeOf);
}

/** A fault is not about one parameter if it shows only together with another, or if one formula shows it for several. */
export function withoutNeedlessSubjects(faults: readonly Fault[], scene: Scene): Fault[] {
  const isCombined = (test: TestResult) => {
    const { parameters = {}, status, tool, law, subject } = scene.around(test)[0].at(-1) ?? test;
    const alone = Object.entries(parameters);
    return (
      test.concern !== undefined &&
      deepEqual(
        [status, tool, law ?? null, subject ?? null],
        ['pass', test.tool, test.law ?? '', test.subject ?? ''],
      ) &&
      alone.length < Object.keys(test.parameters ?? {}).length &&
      alone.every(([name, value]) => deepEqual(test.parameters?.[name], value))
    );
  };
  const formulaOf = ({ identity, tests: [first] }: Fault) => {
    const { criterion = '' } = unmetOf(first)[0] ?? {};
    return first.law && !first.checks && isFormula(criterion) && `${identity.law} ${identity.tool} ${criterion}`;
  };
  const formulas = groupBy(faults, formulaOf);
  const isWide = (fault: Fault) =>
    fault.tests.every(isCombined) || (formulaOf(fault) && formulas.get(formulaOf(fault))?.[1] !== undefined);
  return faults.map((fault) => (isWide(fault) ? { ...fault, identity: { ...fault.identity, subject: '' } } : fault));
}

/**
 * A formula that is wrong after one write and another is the fault of the reader that works it out. It stays with the
 * first write if that sent one of its terms, or left the number as it was.
 */
export function withFormulaOfReader(fault: Fault, scene: Scene): Fault {
  const { identity, tests } = fault;
  const [first] = tests;
  const [write, [unmet]] = [scene.result(first.checks), unmetOf(first)];
  if (!write || !unmet || !isFormula(unmet.criterion)) return fault;
  const alike = tests.filter(({ law, subject }) => law === first.law && subject === first.subject);
  const writers = new Set(alike.map(({ checks }) => scene.result(checks)?.tool));
  const terms = namesIn(unmet.criterion);
  const earlier = scene.before(first).filter(({ id, tool }) => first.after?.includes(id) && tool !== write.tool);
  const isWriters =
    writers.size < WRITERS_OF_A_FORMULA ||
    namesSent(write).some((name) => terms.includes(String(name))) ||
    wasSoBefore(unmet, first, earlier);
  return isWriters ? fault : { ...fault, identity: { ...identity, tool: first.tool, computes: true } };
}

/**
 * A reader that answers now this and now that explains each of its wrong answers that did not come back steadily. One
 * that works a number out wrongly explains that number after any write of a person's.
 */
export function withFaultyReaders(faults: readonly Fault[]): Fault[] {
  const isOfReader = ({ identity }: Fault) => identity.law === UNSTEADY || identity.computes === true;
  const readers = groupBy(faults.filter(isOfReader), ({ identity }) => identity.tool);
  const causeOf = (fault: Fault) => {
    const { identity, tests, tries } = fault;
    const isIt = ({ identity: { law, subject } }: Fault) =>
      law === UNSTEADY
        ? !tries || tries.failed < tries.total
        : identity.law === OWN_RULE && subject === identity.subject;
    return isOfReader(fault) || !isOfData(tests[0]) ? undefined : readers.get(tests[0].tool)?.find(isIt);
  };
  return absorbed(faults, causeOf);
}

/** The faults that have no cause among the others, each with the tests of those that it causes. */
function absorbed(faults: readonly Fault[], causeOf: (fault: Fault) => Fault | undefined): Fault[] {
  const byCause = groupBy(faults, causeOf);
  return (byCause.get(undefined) ?? []).map((fault) => ({
    ...fault,
    tests: [...fault.tests, ...(byCause.get(fault) ?? []).flatMap(({ tests }) => tests)],
  }));
}
