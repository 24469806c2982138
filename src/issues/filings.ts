import { digest } from '../core/digest.js';
import type { Rerun } from '../findings/again.js';
import { appearanceOf, likenessOf } from '../findings/looks.js';
import { type FormerNames, formerNamesIn } from '../findings/version-1/fingerprints.js';
import type { Finding } from '../results/finding.js';
import type { IssueDraft, RunResults } from '../results/types.js';
import { isKnownFailure, testsOf } from '../results/verdict.js';
import { issueDrafter } from './draft.js';
import { subjectOf, type TestKeys } from './keys.js';
import { keyOf, MARKER_VERSION, type Marker } from './marker.js';

/** One finding, ready for any tracker. */
export interface Filing {
  draft: IssueDraft;
  marker: Marker;
  /** What an issue of version 1 may know it by. */
  former: FormerNames;
  /** A copy that was kept for later has none. */
  finding?: Finding;
  /** All its tests are on the list of known failures, so it gets no new issue. */
  isKnown?: boolean;
  /** The server and scope, for people. */
  about?: string;
  /** When it was seen, if that was not just now. */
  seenAt?: string;
}

export function filingsOf(results: RunResults, keys: TestKeys, rerun: Rerun): Filing[] {
  const { server_name, scope, run_id } = results.metadata;
  const [draftFor, formerNamesOf] = [issueDrafter(results, rerun), formerNamesIn(results)];
  const tests = new Map(testsOf(results).map((test) => [test.id, test]));
  const subject = subjectOf(results.metadata);
  return (results.findings ?? []).flatMap((finding): Filing | [] => {
    const { fingerprint, severity } = finding;
    const [first, ...others] = finding.tests.flatMap((id) => tests.get(id) ?? []);
    if (!first) return [];
    const names = [...formerNamesOf(finding).values()];
    return {
      finding,
      draft: draftFor(finding, first, others),
      marker: {
        version: MARKER_VERSION,
        fingerprint,
        likeness: likenessOf(first, run_id),
        subject,
        severity,
        ...keys.of(finding.tests),
        looks: [keyOf(digest([severity, appearanceOf(first, run_id)]))],
        said: 0,
      },
      former: {
        fingerprints: [...new Set(names.flatMap(({ fingerprints }) => fingerprints))],
        likenesses: [...new Set(names.flatMap(({ likenesses }) => likenesses))],
      },
      isKnown: [first, ...others].every(isKnownFailure),
      about: scope ? `${server_name}, ${scope}` : server_name,
    };
  });
}
