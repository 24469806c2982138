import { join } from 'node:path';
import { OWN_FOLDER } from '../core/files.js';
import { GiteaTracker } from '../issues/gitea.js';
import { GitHubTracker } from '../issues/github.js';
import { LocalTracker } from '../issues/local.js';
import type { IssueOptions } from '../issues/options.js';
import type { IssueTracker } from '../issues/tracker.js';
import { usageError } from './io.js';
import type { Invocation } from './program.js';

/** Where a run files its issues, and where they wait when that fails. */
export function issueOptionsFrom(invocation: Invocation): IssueOptions {
  const { issues, tracker, out, closeFixed, maxNewIssues } = invocation.flags;
  if (issues === false && tracker)
    throw usageError('--tracker and --no-issues contradict each other.', 'Use one of them.');
  const remote = remoteTrackerFrom(invocation);
  if (issues === false) return {};
  const local = new LocalTracker({ directory: join(out ?? OWN_FOLDER, 'issues') });
  return { tracker: remote ?? local, fallback: local, closeFixed, maxNewIssues };
}

export function remoteTrackerFrom({ flags, io: { env } }: Invocation): IssueTracker | undefined {
  const { tracker, repo, trackerUrl } = flags;
  const needed = (value: string | undefined, flag: string) => {
    if (value) return value;
    throw usageError(`--tracker ${tracker} needs ${flag.split(' ')[0]}.`, `Add ${flag}.`);
  };
  if (tracker === 'github') {
    // GitHub Actions sets the last two.
    const [token, url] = [env.GITHUB_TOKEN, trackerUrl ?? (env.GITHUB_API_URL || undefined)];
    return new GitHubTracker({ token, url, repo: needed(repo ?? env.GITHUB_REPOSITORY, '--repo OWNER/NAME') });
  }
  if (tracker === 'gitea') {
    const url = needed(trackerUrl, '--tracker-url https://gitea.example.com');
    return new GiteaTracker({ token: env.GITEA_TOKEN, url, repo: needed(repo, '--repo OWNER/NAME') });
  }
  if (repo === undefined && trackerUrl === undefined) return undefined;
  throw usageError(
    `${repo ? '--repo' : '--tracker-url'} is for a remote tracker.`,
    'Add --tracker github or --tracker gitea.',
  );
}
