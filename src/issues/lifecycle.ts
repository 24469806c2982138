import { messageOf } from '../core/errors.js';
import { compact } from '../core/json.js';
import type { RunEventBody } from '../results/events.js';
import { groupFailures } from '../results/fingerprint.js';
import type { IssueLink, RunResults } from '../results/types.js';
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
  const groups = groupFailures(results);
  let failed = false;
  /** After its first failure the tracker is not asked again. */
  async function ask<T>(question: (tracker: IssueTracker) => Promise<T>): Promise<T | undefined> {
    try {
      return tracker && !failed ? await question(tracker) : undefined;
    } catch (thrown) {
      failed = true;
      const message = `Issues could not be filed, and are kept in the results as drafts: ${messageOf(thrown)}`;
      emit({ type: 'warning', warning: { code: 'tracker_unavailable', message } });
      return undefined;
    }
  }

  const open = groups.length > 0 ? await ask(openIssues) : undefined;
  for (const group of groups) {
    const test_ids = group.tests.map((test) => test.id);
    const draft = draftFor(group);
    const known = open?.get(group.fingerprint);
    const issue = known ?? (await ask(async (to) => linkTo(await to.create(draft, { tool: group.tests[0].tool }), to)));
    if (issue) emit({ type: 'issue:filed', test_ids, issue, action: known ? 'known' : 'created' });
    else emit({ type: 'issue:drafted', test_ids, draft });
  }
}

async function openIssues(tracker: IssueTracker): Promise<Map<string, IssueLink>> {
  const open = (await tracker.list()).filter(({ state }) => state === 'open');
  return new Map(open.map((issue) => [issue.fingerprint, linkTo(issue, tracker)]));
}

function linkTo({ id, url }: TrackedIssue, { provider }: IssueTracker): IssueLink {
  return compact({ provider, id: String(id), url });
}
