import PQueue from 'p-queue';
import { messageOf, UatError } from '../core/errors.js';
import { compact } from '../core/json.js';
import { uniqueBy } from '../core/lists.js';
import { shorten } from '../core/text.js';
import { pause, withDeadline } from '../core/time.js';
import type { IssueLink } from '../results/types.js';
import type { Filing } from './filings.js';
import { MARKER_VERSION, type Marker, marked, markerIn, tagged, tagIn } from './marker.js';
import {
  type IssueComment,
  type IssueTracker,
  limitsOf,
  type TrackedIssue,
  type TrackerCallOptions,
} from './tracker.js';

/** One of our issues, with what it remembers. */
export interface Entry {
  issue: TrackedIssue;
  marker: Marker;
}

/** A step in an issue's life. */
export interface Revision {
  comment?: { kind: string; text: string };
  state?: TrackedIssue['state'];
  marker?: Marker;
  /** Replaces the body. Without it the body stays, with whatever people have edited. */
  text?: string;
}

const DEFAULT_TIMEOUT_MS = 300_000;
/** How long a create that gave no answer has to show up in the list. */
const SETTLING_MS = 1000;
const REFUSALS_IN_A_ROW = 3;
/** Room in a new issue for its marker to grow. */
const HEADROOM = 0.05;

const turns = new WeakMap<IssueTracker, PQueue>();

/** Runs `work` when no other run in this process is filing in the same tracker. */
export function inTurn<T>(tracker: IssueTracker, work: () => Promise<T>): Promise<T> {
  const queue = turns.get(tracker) ?? new PQueue({ concurrency: 1 });
  turns.set(tracker, queue);
  return queue.add(() => tracker.batch?.(work) ?? work());
}

/** Our issues in one tracker. No call throws or hangs: one that fails gives `undefined`, and `problem` says why. */
export class TrackedIssues {
  readonly tracker: IssueTracker;
  /** The first thing that went wrong. */
  problem: string | undefined;
  readonly #bounds: { signal?: AbortSignal; afterMs: number };
  readonly #comments = new Map<string, IssueComment[]>();
  #refusals = 0;

  constructor(tracker: IssueTracker, { signal, timeoutMs }: TrackerCallOptions & { timeoutMs?: number } = {}) {
    this.tracker = tracker;
    this.#bounds = { signal, afterMs: timeoutMs ?? DEFAULT_TIMEOUT_MS };
  }

  async check(): Promise<void> {
    await this.#attempt(() => this.#call(async (options) => this.tracker.check?.(options)));
  }

  /** The issue of each fingerprint. Where there are several, the oldest counts. */
  entries(since?: Date): Promise<Map<string, Entry> | undefined> {
    return this.#attempt(() => this.#list(since));
  }

  create({ draft, marker }: Filing): Promise<Entry | undefined> {
    const { title, body } = limitsOf(this.tracker);
    const text = marked(draft.body, marker, Math.floor(body * (1 - HEADROOM)));
    const send = async () => {
      const fitted = { ...draft, title: shorten(draft.title, title), body: text };
      return { issue: await this.#call((options) => this.tracker.create(fitted, options)), marker };
    };
    return this.#attempt(() =>
      send().catch(async (thrown: unknown) => {
        if (isRefusal(thrown) || this.#bounds.signal?.aborted) throw thrown;
        // It may have been created although no answer came.
        await pause(SETTLING_MS, this.#bounds.signal);
        return (await this.#list()).get(marker.fingerprint) ?? send();
      }),
    );
  }

  /** The comment comes first and the marker last, so a step that broke off is finished by the next run. */
  revise(entry: Entry, { comment, state, marker = entry.marker, text }: Revision): Promise<Entry | undefined> {
    const { id } = entry.issue;
    const limit = limitsOf(this.tracker).body;
    return this.#attempt(async () => {
      let said = entry.marker.said + (comment ? 1 : 0);
      const tag = `${said}-${comment?.kind}`;
      if (comment && !(await this.#othersComments(entry)).some(({ body }) => tagIn(body) === tag)) {
        const text = tagged(comment.text, tag, limit);
        await this.#call((options) => this.tracker.comment(id, text, options)).catch((thrown: unknown) => {
          // A locked issue takes no comment, but can still be reopened.
          if (!isRefusal(thrown) || !state) throw thrown;
          said--;
        });
      }
      const body = marked(text ?? entry.issue.body, { ...marker, said }, limit);
      await this.#call((options) => this.tracker.update(id, compact({ state, body }), options));
      entry.issue = { ...entry.issue, body, state: state ?? entry.issue.state };
      entry.marker = { ...marker, said };
      return entry;
    });
  }

  /** What people have said. */
  async remarks(entry: Entry): Promise<IssueComment[]> {
    const comments = (await this.#attempt(() => this.#othersComments(entry))) ?? [];
    return comments.filter(({ body }) => !tagIn(body) && body.trim() !== '');
  }

  link({ issue: { id, url } }: Entry): IssueLink {
    return compact({ provider: this.tracker.provider, id: String(id), url });
  }

  async #list(since?: Date): Promise<Map<string, Entry>> {
    const issues = await this.#call((options) => this.tracker.list(compact({ ...options, since })));
    const entries = issues.flatMap((issue) => {
      const marker = markerIn(issue.body ?? '');
      return marker ? { issue, marker } : [];
    });
    const oldest = uniqueBy(entries, ({ marker }) => marker.fingerprint);
    return new Map(oldest.map((entry) => [entry.marker.fingerprint, entry]));
  }

  /** Comments are worth a request only when there are others than those that the marker has counted. */
  async #othersComments({ issue: { id, commentCount }, marker }: Entry): Promise<IssueComment[]> {
    if (commentCount === 0 || commentCount === marker.said) return this.#comments.get(id) ?? [];
    const comments = this.#comments.get(id) ?? (await this.#call((options) => this.tracker.comments(id, options)));
    this.#comments.set(id, comments);
    return comments;
  }

  /** A tracker that is down is not asked again. A refusal may be about one issue, so it takes several. */
  async #attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.#refusals >= REFUSALS_IN_A_ROW) return undefined;
    try {
      const outcome = await work();
      this.#refusals = 0;
      return outcome;
    } catch (thrown) {
      this.#refusals += isRefusal(thrown) ? 1 : REFUSALS_IN_A_ROW;
      const message = messageOf(thrown).replace(/\.?$/, '.');
      this.problem ??= thrown instanceof UatError ? `${message} ${thrown.suggestion}` : message;
      return undefined;
    }
  }

  #call<T>(call: (options: TrackerCallOptions) => Promise<T>): Promise<T> {
    const { signal: outer, afterMs } = this.#bounds;
    return withDeadline(this.#bounds, (signal) => {
      return new Promise<T>((resolve, reject) => {
        const giveUp = () =>
          reject(new Error(outer?.aborted ? 'The run was interrupted' : `No answer came within ${afterMs} ms`));
        signal.addEventListener('abort', giveUp);
        if (signal.aborted) giveUp();
        else Promise.resolve(call({ signal })).then(resolve, reject);
      });
    });
  }
}

/** An issue that a person has decided on, or that a later release wrote, is left as it is. */
export function isOursToChange({ issue, marker }: Entry): boolean {
  return !issue.decision && !(marker.version > MARKER_VERSION);
}

function isRefusal(thrown: unknown): boolean {
  return thrown instanceof UatError && !thrown.recoverable;
}
