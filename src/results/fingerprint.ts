import { digest } from '../core/digest.js';
import { withoutIdentifiers, withoutValues } from '../findings/identity.js';
import { GET_PROMPT, READ_RESOURCE } from '../mcp/requests.js';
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
  const { server_name, run_id, scope = [] } = results.metadata;
  for (const test of tests.filter(({ status }) => status === 'fail')) {
    const symptom = symptomOf(test, toolOf.get(test.after?.at(-1) ?? ''), run_id);
    // One request stands for every resource, or every prompt. The test's name says which.
    const subject = [READ_RESOURCE, GET_PROMPT].includes(test.tool) ? test.name : [];
    const fingerprint = digest(
      [server_name, test.tool, test.failure_kind, withoutIdentifiers(symptom), scope, subject].flat(),
    );
    let group = groupOf.get(test.caused_by ?? '') ?? groups.get(fingerprint);
    if (group) group.tests.push(test);
    else group = { fingerprint, tests: [test] };
    groups.set(group.fingerprint, group);
    groupOf.set(test.id, group);
  }
  return [...groups.values()];
}

/** What a failure looked like, without what changes from run to run. Unlike the symptom, it has the actual values. */
export function appearanceOf(test: TestResult, runId = ''): string {
  const seen = (test.criteria_results ?? []).map(({ met, actual = '' }) => (met === false ? actual : ''));
  // A longer text is a reply that was cut, or a list that grows.
  const steady = seen.filter((text) => text.length < 200).map((text) => blurred(text, test, runId));
  return [...new Set(steady)].join('\n');
}

/**
 * A looser identity for a failure that is known by its message. A generated id need not have a digit, so every long
 * word is left out.
 */
export function likenessOf(test: TestResult, runId = ''): string | undefined {
  const { tool, failure_kind, error_details = '' } = test;
  const message = blurred(error_details.replace(/^[^:]*: /, ''), test, runId);
  // With too few words left, any two messages would be alike.
  const isTelling = (message.match(/\p{L}+/gu)?.length ?? 0) >= 3;
  const hasMessage = failure_kind === 'unexpected_error' || failure_kind === 'internal_error';
  return hasMessage && isTelling ? digest([tool, failure_kind, message]) : undefined;
}

function blurred(text: string, test: TestResult, runId: string): string {
  return withoutValues(text, test, runId).replace(/[\w-]{8,}/g, '#');
}

/** What went wrong, without what only this test or this run would say. */
function symptomOf(test: TestResult, previousTool = '', runId = ''): string {
  const unmet = (test.criteria_results ?? []).filter(({ met }) => met === false).map(({ criterion }) => criterion);
  switch (test.failure_kind) {
    case 'accepted_bad_input':
      // Every such test has the same criterion; its name says which input it was.
      return test.name;
    case 'criteria':
      // A generated plan numbers its variables and values, and numbers them afresh when the server gains a tool.
      return [test.goal ?? previousTool, ...unmet].join('\n').replace(/(?<=\$\{[A-Z_]+_|\$\{RUN_ID\}[nv])\d+/g, '#');
    case 'crash':
      return `exit ${test.exit_code}`;
    case 'timeout':
    case 'missing_tool':
    case 'unflagged_error':
      return '';
    case 'internal_error':
      // Throwing where it should refuse is one habit, whatever the message.
      return test.mode === 'negative' ? '' : withoutValues(test.error_details ?? '', test, runId);
    case 'store':
    case 'malformed':
      return withoutValues(test.error_details?.split('. ')[0] ?? '', test, runId);
    default:
      return withoutValues(test.error_details ?? '', test, runId);
  }
}
