import { randomBytes } from 'node:crypto';
import { messageOf } from '../core/errors.js';
import { usageError } from '../core/options.js';
import { MARKER_VERSION, marked, tagged } from '../issues/marker.js';
import { checkIssueOptions } from '../issues/options.js';
import { type IssueTracker, limitsOf, type TrackedIssue } from '../issues/tracker.js';
import type { IssueDraft } from '../results/types.js';

/** How hard {@link checkTracker} tries. */
export interface TrackerCheckOptions {
  /** How many issues to create. Make it more than one page of the tracker's list. The default is 3. */
  issues?: number;
}

interface Trial {
  tracker: IssueTracker;
  /** The first is open, and the second is changed. */
  made: [TrackedIssue, TrackedIssue, ...TrackedIssue[]];
  drafts: IssueDraft[];
  started: Date;
  find(issue: TrackedIssue): Promise<TrackedIssue | undefined>;
}

const AWKWARD = 'Quotes " \' \\, <b>&amp;</b>, é 漢 🙂\n\n```json\n{ "a": "---" }\n```\n\n- a list';

const RULES: [rule: string, holds: (trial: Trial) => Promise<boolean>][] = [
  [
    'create() returns an open issue with an id of its own, as a string',
    async ({ made }) =>
      made.every(({ id, state }) => typeof id === 'string' && id !== '' && state === 'open') &&
      new Set(made.map(({ id }) => id)).size === made.length,
  ],
  [
    'list() has every new issue at once, and once, oldest first',
    async ({ tracker, made }) => {
      const ids = made.map(({ id }) => id);
      const listed = (await tracker.list()).map(({ id }) => id).filter((id) => ids.includes(id));
      return listed.join('\n') === ids.join('\n');
    },
  ],
  [
    'list({ since }) has the issues that were created since then',
    async ({ tracker, made, started }) => {
      const listed = new Set((await tracker.list({ since: started })).map(({ id }) => id));
      return made.every(({ id }) => listed.has(id));
    },
  ],
  [
    'list() gives back the title and the body that were stored, and no decision',
    async ({ made, drafts, find }) => {
      const issue = await find(made[0]);
      return issue?.title === drafts[0]?.title && isSame(issue?.body, drafts[0]?.body) && !issue?.decision;
    },
  ],
  [
    'update() stores a body as long as limits.body, and keeps the state',
    async ({ tracker, made, drafts, find }) => {
      const ending = `\n\n${drafts[1]?.body}`;
      const body =
        'Long text. '.repeat(limitsOf(tracker).body).slice(0, limitsOf(tracker).body - ending.length) + ending;
      await tracker.update(made[1].id, { body });
      const issue = await find(made[1]);
      return isSame(issue?.body, body) && issue?.state === 'open';
    },
  ],
  [
    'update() closes that issue alone, keeps its body, and list() still has it, with no decision',
    async ({ tracker, made, find }) => {
      const before = await find(made[1]);
      await tracker.update(made[1].id, { state: 'closed' });
      const [other, issue] = [await find(made[0]), await find(made[1])];
      return (
        issue?.state === 'closed' && !issue.decision && isSame(issue.body, before?.body) && other?.state === 'open'
      );
    },
  ],
  [
    'update() reopens an issue and changes its body in one call',
    async ({ tracker, made, drafts, find }) => {
      await tracker.update(made[1].id, { state: 'open', body: drafts[1]?.body });
      const issue = await find(made[1]);
      return issue?.state === 'open' && isSame(issue.body, drafts[1]?.body);
    },
  ],
  [
    'comments() gives back what comment() stored on that issue, oldest first, and commentCount counts them',
    async ({ tracker, made, find }) => {
      const bodies = ['1-check', '2-check'].map((tag) => tagged(AWKWARD, tag, 1000));
      for (const body of bodies) await tracker.comment(made[1].id, body);
      const [none, comments] = [await tracker.comments(made[0].id), await tracker.comments(made[1].id)];
      const { commentCount = 2 } = (await find(made[1])) ?? {};
      const same = comments.every(({ author, body }, i) => typeof author === 'string' && isSame(body, bodies[i]));
      return none.length === 0 && comments.length === 2 && commentCount === 2 && same;
    },
  ],
  [
    'comment() on an issue that does not exist rejects',
    ({ tracker }) =>
      tracker.comment('987654321', 'Nobody reads this.').then(
        () => false,
        () => true,
      ),
  ],
];

/**
 * Checks that a tracker does what the lifecycle relies on, and returns the rules that it kept. It creates issues and
 * leaves them closed, so point it at a scratch project.
 *
 * @throws UatError that lists each broken rule.
 */
export async function checkTracker(tracker: IssueTracker, { issues = 3 }: TrackerCheckOptions = {}): Promise<string[]> {
  checkIssueOptions({ tracker });
  await tracker.check?.();
  const started = new Date(Date.now() - 120_000);
  const drafts = Array.from({ length: Math.max(2, issues) }, (_, i) => draftOf(i + 1));
  const made: TrackedIssue[] = [];
  const broken = typeof tracker.provider === 'string' && tracker.provider ? [] : ['provider is a name'];
  try {
    for (const draft of drafts) made.push(await tracker.create(draft));
    const find = async ({ id }: TrackedIssue) => (await tracker.list()).find((issue) => issue.id === id);
    for (const [rule, holds] of RULES) {
      const outcome = await holds({ tracker, made: made as Trial['made'], drafts, started, find }).catch(messageOf);
      if (outcome !== true) broken.push(outcome ? `${rule} (it threw: ${outcome})` : rule);
    }
  } finally {
    for (const issue of made) await tracker.update(issue?.id, { state: 'closed' }).catch(() => undefined);
  }
  if (broken.length === 0) return RULES.map(([rule]) => rule);
  throw usageError(
    `The tracker breaks these rules:\n- ${broken.join('\n- ')}`,
    'See IssueTracker for what each method must do.',
  );
}

function draftOf(number: number): IssueDraft {
  const fingerprint = randomBytes(8).toString('hex');
  const marker = { version: MARKER_VERSION, fingerprint, subject: '', tests: [], looks: [], said: 0 };
  const body = marked(AWKWARD, { ...marker, severity: 'low' }, 1000);
  const title = `Contract check ${number} — "quoted" <b> é`;
  return { title, body, labels: ['bug', 'uat'], severity: 'low', fingerprint, tool: 'check' };
}

/** Trackers may trim a text and change its line ends. */
function isSame(a: string | undefined, b: string | undefined): boolean {
  const plain = (text = '') => text.replaceAll('\r\n', '\n').trim();
  return a !== undefined && plain(a) === plain(b);
}
