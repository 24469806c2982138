import { digest } from '../core/digest.js';
import type { RunResults, TestResult } from './types.js';
import { testsOf } from './verdict.js';

/** Failures that have one cause. The first is the one to describe. */
export interface FailureGroup {
  fingerprint: string;
  tests: [TestResult, ...TestResult[]];
}

/** The run's failures by cause, in the order in which they happened. */
export function groupFailures(results: RunResults): FailureGroup[] {
  const tests = testsOf(results);
  const toolOf = new Map(tests.map((test) => [test.id, test.tool]));
  const groups = new Map<string, FailureGroup>();
  const groupOf = new Map<string, FailureGroup>();
  const { server_name, run_id } = results.metadata;
  for (const test of tests.filter(({ status }) => status === 'fail')) {
    const symptom = symptomOf(test, toolOf.get(test.after?.at(-1) ?? ''));
    const steady = run_id ? symptom.replaceAll(run_id, '#') : symptom;
    const fingerprint = digest([server_name, test.tool, test.failure_kind, withoutIdentifiers(steady)]);
    let group = groupOf.get(test.caused_by ?? '') ?? groups.get(fingerprint);
    if (group) group.tests.push(test);
    else group = { fingerprint, tests: [test] };
    groups.set(group.fingerprint, group);
    groupOf.set(test.id, group);
  }
  return [...groups.values()];
}

/** What went wrong, without what only this test or this run would say. */
function symptomOf(test: TestResult, previousTool = ''): string {
  const unmet = (test.criteria_results ?? []).filter(({ met }) => met === false).map(({ criterion }) => criterion);
  switch (test.failure_kind) {
    case 'accepted_bad_input':
      // Every such test has the same criterion; its name says which input it was.
      return test.name;
    case 'criteria':
      return [previousTool, ...unmet].join('\n');
    case 'crash':
      return `exit ${test.exit_code}`;
    case 'timeout':
    case 'missing_tool':
    case 'unflagged_error':
      return '';
    case 'store':
    case 'malformed':
      return (test.error_details ?? '').split(/\. /)[0] ?? '';
    default:
      return withoutValues(test.error_details ?? '', test);
  }
}

/** An error message with the arguments that it echoes, and all its numbers, taken out. */
function withoutValues(message: string, { parameters = {} }: TestResult): string {
  const echoed = Object.values(parameters).filter((value) => typeof value === 'string' && value.length > 3);
  const general = echoed.reduce<string>((text, value) => text.replaceAll(String(value), '#'), message.slice(0, 2000));
  return general.replace(/[\w-]*\d[\w.:+-]*/g, '#');
}

function withoutIdentifiers(text: string): string {
  return text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\bP\d\d-\d{3}\b/gi, '#');
}
