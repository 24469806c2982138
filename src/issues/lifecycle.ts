import { messageOf } from '../core/errors.js';
import { compact } from '../core/json.js';
import type { RunEventBody } from '../results/events.js';
import { groupFailures } from '../results/fingerprint.js';
import type { RunResults } from '../results/types.js';
import { issueDrafter } from './draft.js';
import type { IssueTracker, TrackedIssue } from './tracker.js';

/**
 * Links every failure to an issue: one that is already open, else a new one. When there is no tracker, or it fails,
 * the failure carries the draft, so nothing is lost.
 */
export async function fileIssues(
  results: RunResults,
  tracker: IssueTracker | undefined,
  emit: (event: RunEventBody) => void,
): Promise<void> {
  const draftFor = issueDrafter(results);
  let working = tracker;
  let open: Map<string, TrackedIssue> | undefined;
  for (const group of groupFailures(results)) {
    const test_ids = group.tests.map((test) => test.id);
    const draft = draftFor(group);
    try {
      if (working) {
        open ??= new Map(
          (await working.list()).filter(({ state }) => state === 'open').map((issue) => [issue.fingerprint, issue]),
        );
        const known = open.get(group.fingerprint);
        const { id, url } = known ?? (await working.create(draft, { tool: group.tests[0].tool }));
        const issue = compact({ provider: working.provider, id: String(id), url });
        emit({ type: 'issue:filed', test_ids, issue, action: known ? 'known' : 'created' });
        continue;
      }
    } catch (thrown) {
      const message = `Issues could not be filed, and are kept in the results as drafts: ${messageOf(thrown)}`;
      emit({ type: 'warning', warning: { code: 'tracker_unavailable', message } });
      working = undefined;
    }
    emit({ type: 'issue:drafted', test_ids, draft });
  }
}
