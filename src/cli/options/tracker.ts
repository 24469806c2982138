import { join } from 'node:path';
import { OWN_FOLDER } from '../../core/files.js';
import { usageError } from '../../core/options.js';
import type { IssueOptions } from '../../issues/options.js';
import type { IssueTracker } from '../../issues/tracker.js';
import { LocalTracker } from '../../issues/trackers/local.js';
import { REMOTE_TRACKERS } from '../../issues/trackers/trackers.js';
import type { Invocation } from '../invocation.js';

/** Where a run files its issues, and where they wait when that fails. */
export async function issueOptionsFrom(invocation: Invocation): Promise<IssueOptions> {
  const { issues, tracker, out, closeFixed, maxNewIssues } = invocation.flags;
  if (issues === false && tracker)
    throw usageError('--tracker and --no-issues contradict each other.', 'Use one of them.');
  const remote = await remoteTrackerFrom(invocation);
  if (issues === false) return {};
  const local = new LocalTracker({ directory: join(out ?? OWN_FOLDER, 'issues') });
  return { tracker: remote ?? local, fallback: local, closeFixed, maxNewIssues };
}

export async function remoteTrackerFrom({ flags, io: { env } }: Invocation): Promise<IssueTracker | undefined> {
  const { tracker, repo, trackerUrl } = flags;
  const needed = (value: string | undefined, flag: string) => {
    if (value) return value;
    throw usageError(`--tracker ${tracker} needs ${flag.split(' ')[0]}.`, `Add ${flag}.`);
  };
  if (tracker && tracker !== 'local')
    return (await REMOTE_TRACKERS[tracker]()).trackerFrom({ repo, url: trackerUrl, env, needed });
  if (repo === undefined && trackerUrl === undefined) return undefined;
  throw usageError(
    `${repo ? '--repo' : '--tracker-url'} is for a remote tracker.`,
    `Add --tracker ${Object.keys(REMOTE_TRACKERS).join(' or --tracker ')}.`,
  );
}
