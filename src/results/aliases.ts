import { groupBy } from '../core/lists.js';
import { REDACTED } from '../core/redaction.js';
import { appearanceOf, groupFailures, likenessOf } from './fingerprint.js';
import { bare, namesServers, ownerOf } from './parts.js';
import type { RunMetadata, RunResults, TestResult } from './types.js';

/** Another identity of the same failure. */
export interface Alias {
  fingerprint: string;
  likeness?: string;
  appearance: string;
}

/** Each secret doubles the number of aliases. Later ones go with the last. */
const MOST_SECRETS = 6;

/**
 * What a failure was known as while some secret in its message was still shown. A fingerprint blurs every word that
 * has a digit, and a likeness every long word, so a digit stands for the secret without anyone knowing it.
 */
export function aliasesOf(test: TestResult, metadata: RunMetadata): Alias[] {
  const { error_details = '', criteria_results = [] } = test;
  const secrets = Math.min(error_details.split(REDACTED).length - 1, MOST_SECRETS);
  if (test.failure_kind === 'criteria') return [];
  // Each bit of `hidden` is for one secret. With all of them set, it is the failure as it is now.
  return Array.from({ length: 2 ** secrets - 1 }, (_, hidden) => {
    const asItWas = (text: string) => {
      let i = 0;
      return text.replaceAll(REDACTED, () => ((hidden >> Math.min(i++, MOST_SECRETS - 1)) & 1 ? REDACTED : '0'));
    };
    const earlier = {
      ...test,
      error_details: asItWas(error_details),
      criteria_results: criteria_results.map((result) => ({ ...result, actual: asItWas(result.actual ?? '') })),
    };
    return {
      fingerprint: groupFailures({ metadata, phases: [{ tests: [earlier] }] } as RunResults)[0]?.fingerprint ?? '',
      likeness: likenessOf(earlier, metadata.run_id),
      appearance: appearanceOf(earlier, metadata.run_id),
    };
  });
}

/** The failed tests by each fingerprint that they go by, given the one that each has now. */
export function withAliases(fingerprints: Map<TestResult, string>, { metadata, runs }: RunResults) {
  const found = new Map<string, Set<TestResult>>();
  for (const [fingerprint, tests] of groupBy(fingerprints.keys(), (test) => fingerprints.get(test) ?? '')) {
    const [first] = tests;
    // Merged results put the name of a run before its ids, and may put that of a server before its tools.
    const run = runs?.find(({ name }) => name === ownerOf(first.id));
    const own = runs && namesServers(runs) ? { ...first, tool: bare(first.tool) } : first;
    const aliases = aliasesOf(own, run?.metadata ?? metadata).map((alias) => alias.fingerprint);
    for (const name of [fingerprint, ...aliases]) found.set(name, new Set([...(found.get(name) ?? []), ...tests]));
  }
  return found;
}
