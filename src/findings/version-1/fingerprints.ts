import { digest } from '../../core/digest.js';
import { memoized } from '../../core/memo.js';
import { REDACTED } from '../../core/secrets/redaction.js';
import { GET_PROMPT, READ_RESOURCE } from '../../mcp/requests.js';
import type { Finding } from '../../results/finding.js';
import type { FailureKind, RunMetadata, RunResults, TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import { isOfData, unmetOf, withoutIdentifiers, withoutValues } from '../identity.js';
import { likenessOf } from '../looks.js';

/** What issues and known failures of version 1 called one failed test. */
export interface FormerNames {
  fingerprints: string[];
  likenesses: string[];
}

/** Each secret doubles the number of names. Later ones go with the last. */
const MOST_SECRETS = 6;

/** For a finding of these results, the former names of each of its tests, by the test's id. */
export function formerNamesIn(results: RunResults): (finding: Finding) => Map<string, FormerNames> {
  const { metadata } = results;
  const tests = new Map(testsOf(results).map((test) => [test.id, test]));
  const namesOf = memoized((id): FormerNames => {
    const test = tests.get(id) as TestResult;
    const previous = tests.get(test.after?.at(-1) ?? '')?.tool;
    const forms = formsOf(test);
    const fingerprints = forms.map((form) => fingerprintOf(form, symptomOf(form, previous, metadata.run_id), metadata));
    return {
      fingerprints: [...fingerprints, ...(test.fingerprint ? [test.fingerprint] : [])],
      likenesses: forms.flatMap((form) => likenessOf(form, metadata.run_id) ?? []),
    };
  });
  return ({ tests: ids, tools }) => {
    const failed = ids.flatMap((id) => tests.get(id) ?? []);
    const namesWithCauses = (test: TestResult): [string, FormerNames] => {
      // A failure that another one explained went by the fingerprint of that one.
      const needed = isOfData(test) || test.failure_kind === 'timeout' || test.failure_kind === 'internal_error';
      const causes = (needed ? (test.after ?? []) : []).flatMap((id) => tests.get(id) ?? []);
      const kin = [test, (!tools && failed[0]) || test, ...causes.filter(({ status }) => status === 'fail')];
      const fingerprints = [...new Set(kin.flatMap((each) => namesOf(each.id).fingerprints))];
      return [test.id, { ...namesOf(test.id), fingerprints }];
    };
    return new Map(failed.map(namesWithCauses));
  };
}

/** The kind of failure behind a fingerprint, where the test's name and tool are enough to work it out again. */
export function kindBehind(fingerprint: string, test: Pick<TestResult, 'name' | 'tool'>, metadata: RunMetadata) {
  const symptoms: [FailureKind, string][] = [
    ['accepted_bad_input', test.name],
    ['timeout', ''],
    ['missing_tool', ''],
    ['unflagged_error', ''],
    ['internal_error', ''],
    ['crash', 'exit 1'],
    ['crash', 'exit undefined'],
  ];
  return symptoms.find(
    ([failure_kind, said]) => fingerprintOf({ ...test, failure_kind }, said, metadata) === fingerprint,
  )?.[0];
}

function fingerprintOf(
  { name, tool, failure_kind }: Pick<TestResult, 'name' | 'tool' | 'failure_kind'>,
  symptom: string,
  { server_name, scope }: RunMetadata,
): string {
  const subject = [READ_RESOURCE, GET_PROMPT].includes(tool) ? name : [];
  return digest([server_name, tool, failure_kind, withoutIdentifiers(symptom), scope ?? [], subject].flat());
}

function symptomOf(test: TestResult, previousTool = '', runId = ''): string {
  const unmet = unmetOf(test).map(({ criterion }) => criterion);
  switch (test.failure_kind) {
    case 'accepted_bad_input':
      return test.name;
    case 'criteria':
      return [test.goal ?? previousTool, ...unmet].join('\n').replace(/(?<=\$\{[A-Z_]+_|\$\{RUN_ID\}[nv])\d+/g, '#');
    case 'crash':
      return `exit ${test.exit_code}`;
    case 'timeout':
    case 'missing_tool':
    case 'unflagged_error':
      return '';
    case 'internal_error':
      return test.mode === 'negative' ? '' : withoutValues(test.error_details ?? '', test, runId);
    case 'store':
    case 'malformed':
      return withoutValues(test.error_details?.split('. ')[0] ?? '', test, runId);
    default:
      return withoutValues(test.error_details ?? '', test, runId);
  }
}

/**
 * A failure as it is, and as it was while any of the secrets in its message still showed. A fingerprint blurs every word
 * that has a digit, and a likeness every long word, so a digit stands for the secret without anyone knowing it.
 */
function formsOf(test: TestResult): TestResult[] {
  const { error_details = '', failure_kind } = test;
  const secrets = failure_kind === 'criteria' ? 0 : Math.min(error_details.split(REDACTED).length - 1, MOST_SECRETS);
  // Each bit of `shown` is for one secret.
  return Array.from({ length: 2 ** secrets }, (_, shown) => {
    let i = 0;
    const asItWas = () => ((shown >> Math.min(i++, MOST_SECRETS - 1)) & 1 ? '0' : REDACTED);
    return { ...test, error_details: error_details.replaceAll(REDACTED, asItWas) };
  });
}
