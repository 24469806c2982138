import { join } from 'node:path';
import { OWN_FOLDER } from '../core/files.js';
import { compact } from '../core/json.js';
import { code } from '../core/markdown/write.js';
import { count, shellWord, shorten } from '../core/text.js';
import { withDeadline } from '../core/time.js';
import type { Rerun } from '../findings/again.js';
import type { Plan, Warning } from '../plan/types.js';
import type { RunEventBody } from '../results/events.js';
import type { Guidance, RunMetadata, RunResults } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import { type Filing, filingsOf } from './filings.js';
import { subjectOf, TestKeys } from './keys.js';
import type { Marker } from './marker.js';
import { adopt, matchIssues } from './matching.js';
import type { IssueOptions } from './options.js';
import { isPendingFor, markAsMoved } from './outbox.js';
import { type Filed, file } from './placing.js';
import { Survey } from './survey.js';
import { type Entry, inTurn, isOursToChange, TrackedIssues } from './tracked.js';
import { type IssueTracker, nameOf } from './tracker.js';
import { LocalTracker } from './trackers/local.js';

/** The run that issues are kept for. */
export interface IssueContext {
  plan: Plan;
  rerun: Rerun;
  directory?: string;
  signal?: AbortSignal;
  metadata: RunMetadata;
  emit(event: RunEventBody): void;
  warn(warning: Warning): void;
}

/** What the steps of settling share. */
interface Settling {
  filings: Filing[];
  survey: Survey;
  /** The findings that have an issue of their own so far. */
  placed: Set<Filing>;
  grace: AbortSignal;
}

const GRACE_MS = 1000;
const CHECK_MS = 15_000;
const MOST = { comments: 10, characters: 2000 };

/** The life of issues, for one run and any tracker. Nothing here throws: what goes wrong becomes a warning. */
export class Lifecycle {
  readonly #options: IssueOptions;
  readonly #run: IssueContext;
  #testKeys: TestKeys | undefined;

  constructor(options: IssueOptions, run: IssueContext) {
    this.#options = options;
    this.#run = run;
  }

  /** Warns before the first test if the tracker will not take issues, and reads what people said of these tests. */
  async prepare(testIds: readonly string[]): Promise<void> {
    const { tracker, trackerTimeoutMs = CHECK_MS } = this.#options;
    if (!tracker) return;
    const tracked = this.#open(tracker, Math.min(trackerTimeoutMs, CHECK_MS));
    await tracked.check();
    if (tracked.problem) {
      this.#warn('tracker_unusable', `Issues may not reach ${nameOf(tracker)}: ${tracked.problem}`);
    } else if (this.#run.rerun.claude) {
      const reader = this.#open(tracker);
      await this.#readGuidance(reader, [...((await reader.entries())?.values() ?? [])], testIds);
      if (reader.problem) this.#warn('tracker_unusable', `Claude may lack guidance from issues: ${reader.problem}`);
    }
  }

  /** Links every finding to an issue, or else to its draft, and closes the issues that are fixed. `results` have their known failures marked. */
  async settle(results: RunResults): Promise<void> {
    const { tracker } = this.#options;
    const filings = results.findings?.length ? filingsOf(results, this.#keys, this.#run.rerun) : [];
    const placed = new Set<Filing>();
    if (tracker) {
      const survey = new Survey(results, () => this.#keys);
      const work = (grace: AbortSignal) => this.#settleIn(tracker, { filings, survey, placed, grace });
      await inTurn(tracker, () => withGrace(this.#run.signal, GRACE_MS, work));
    }
    for (const { draft, finding, isKnown } of filings.filter((each) => !placed.has(each)))
      if (!isKnown && finding) this.#run.emit({ type: 'issue:drafted', test_ids: finding.tests, draft });
  }

  async #settleIn(tracker: IssueTracker, settling: Settling): Promise<void> {
    const { filings, survey, grace } = settling;
    const tracked = this.#open(tracker, undefined, grace);
    const known = await tracked.entries();
    const entries = known ?? new Map<string, Entry>();
    const matches = matchIssues(filings, entries, survey);
    const onFiled = (filing: Filing, outcome: Filed) =>
      this.#link(filing, outcome, tracked, settling, matches.get(filing));
    const cap = this.#options.maxNewIssues;
    const filed = known ? await file(filings, tracked, { known, matches, cap, onFiled }) : new Map<string, Filed>();
    await adopt(matches, tracked, survey);
    const open = [...entries.values()].filter(({ issue }) => issue.state === 'open');
    const linked = new Set([...[...matches.values()].flat(), ...[...filed.values()].map(({ entry }) => entry)]);
    const ran = testsOf(survey.results).map(({ id }) => id);
    await this.#readGuidance(tracked, [...new Set([...open, ...linked])], ran);
    await this.#closeFixed(
      tracked,
      open.filter((each) => isOursToChange(each) && !linked.has(each)),
      survey,
    );

    const unfiled = filings.filter(({ marker, isKnown }) => !isKnown && !filed.has(marker.fingerprint));
    const [name, outbox] = [nameOf(tracker), this.#outboxOf(tracker, grace)];
    const kept = outbox && (await inTurn(outbox.tracker, () => this.#keep(name, unfiled, filed, outbox, settling)));
    if (tracked.problem && (unfiled.length > 0 || !this.#run.signal?.aborted)) {
      const fate = fateOf(unfiled.length, kept?.size ?? 0, outbox);
      this.#warn('tracker_unavailable', `${name} could not be brought up to date: ${tracked.problem}${fate}`);
    }
  }

  #link(
    filing: Filing,
    { entry, action }: Filed,
    tracked: TrackedIssues,
    { survey, placed }: Settling,
    own: Entry[] = [],
  ) {
    // A summary issue has no room for the evidence.
    if (action !== 'summarised') placed.add(filing);
    const declined = own.filter(({ issue }) => issue.decision === 'wontfix');
    const known = declined.length > 0 ? declined.flatMap((each) => survey.seenBy(each, filing)) : undefined;
    const [test_ids = [], { fingerprint }] = [filing.finding?.tests, filing.draft];
    this.#run.emit(compact({ type: 'issue:filed', test_ids, issue: tracked.link(entry), action, fingerprint, known }));
  }

  async #closeFixed(tracked: TrackedIssues, entries: Entry[], survey: Survey): Promise<void> {
    const { closeFixed = tracked.tracker.local } = this.#options;
    for (const entry of entries) {
      const [issue, { passed: test_ids, missing }] = [tracked.link(entry), survey.proof(entry)];
      if (test_ids) {
        const closed = Boolean(closeFixed && (await this.#close(tracked, entry, test_ids)));
        this.#run.emit({ type: 'issue:fixed', fix: { issue, test_ids, closed } });
      } else if (missing) {
        const why = `${count(missing, 'test')} that had the failure did not run, and the others passed`;
        this.#warn(
          'issue_left_open',
          `${issue.url ?? `Issue ${issue.id}`} stays open: ${why}. Run them too, or close it yourself.`,
        );
      }
    }
  }

  /** Keeps what could not be filed, and closes the copies from earlier runs that need not wait any longer. */
  async #keep(to: string, unfiled: Filing[], filed: Map<string, Filed>, outbox: TrackedIssues, settling: Settling) {
    const { filings, survey } = settling;
    const known = await outbox.entries();
    if (!known) return undefined;
    const matches = matchIssues(filings, known, survey);
    const owners = new Map([...matches].flatMap(([filing, copies]) => copies.map((copy) => [copy, filing])));
    for (const copy of [...known.values()].filter((each) => isPendingFor(to, each))) {
      const moved = filed.get(owners.get(copy)?.marker.fingerprint ?? '');
      const passed = this.#options.closeFixed && !owners.has(copy) && survey.proof(copy).passed;
      if (moved) await markAsMoved(copy, moved, outbox);
      else if (passed) await this.#close(outbox, copy, passed);
    }
    const pending = { to, at: survey.results.metadata.completed_at };
    for (const { marker, former } of unfiled) Object.assign(marker, { pending, was: former.fingerprints });
    const onFiled = (filing: Filing, { entry }: Filed) =>
      this.#link(filing, { entry, action: 'kept' }, outbox, settling);
    return file(unfiled, outbox, { known, matches, cap: Number.POSITIVE_INFINITY, onFiled });
  }

  #close(tracked: TrackedIssues, entry: Entry, ids: string[]): Promise<Entry | undefined> {
    const { metadata } = this.#run;
    const tests = ids.length > 3 ? `its ${count(ids.length, 'test')}` : ids.map(code).join(', ');
    const server = code([metadata.server_name, metadata.server?.version].filter(Boolean).join(' ').slice(0, 200));
    const text = `Fixed: ${tests} passed against ${server} in run ${code(metadata.run_id ?? '')}. The issue will be reopened if the failure comes back.`;
    const marker: Marker = { ...entry.marker, pending: undefined };
    return tracked.revise(entry, { state: 'closed', marker, comment: { kind: 'fixed', text } });
  }

  async #readGuidance(tracked: TrackedIssues, entries: Entry[], testIds: readonly string[]): Promise<void> {
    if (entries.length === 0) return;
    const subject = subjectOf(this.#run.metadata);
    const wanted = new Set(testIds);
    for (const entry of entries.filter(({ marker }) => marker.subject === subject)) {
      const test_ids = this.#keys.idsIn(entry.marker).filter((id) => wanted.has(id));
      const said = test_ids.length > 0 ? await tracked.remarks(entry) : [];
      if (said.some(({ trusted }) => trusted === undefined)) {
        const why = `The token may not see who has write access to ${nameOf(tracked.tracker)}`;
        this.#warn('guidance_ignored', `${why}, so comments on its issues were ignored. Let it read the repository.`);
      }
      const comments = said
        .filter(({ trusted }) => trusted === true)
        .slice(-MOST.comments)
        .map(({ author, body }) => ({ author, body: shorten(body.trim(), MOST.characters) }));
      const guidance: Guidance = { issue: tracked.link(entry), test_ids, comments };
      if (comments.length > 0) this.#run.emit({ type: 'issue:guidance', guidance });
    }
  }

  get #keys(): TestKeys {
    this.#testKeys ??= new TestKeys(this.#run.plan);
    return this.#testKeys;
  }

  /** An interruption ends the calls to a remote tracker. A local one gets a moment more, to keep what the run has found. */
  #open(tracker: IssueTracker, timeoutMs = this.#options.trackerTimeoutMs, grace?: AbortSignal): TrackedIssues {
    return new TrackedIssues(tracker, compact({ timeoutMs, signal: tracker.local ? grace : this.#run.signal }));
  }

  #outboxOf(tracker: IssueTracker, signal: AbortSignal): TrackedIssues | undefined {
    const directory = join(this.#run.directory ?? OWN_FOLDER, 'issues');
    const { fallback = !tracker.local && new LocalTracker({ directory }), trackerTimeoutMs: timeoutMs } = this.#options;
    return fallback && fallback !== tracker ? new TrackedIssues(fallback, { timeoutMs, signal }) : undefined;
  }

  #warn(code: string, message: string): void {
    this.#run.warn({ code, message });
  }
}

/** Runs `work` with a signal that fires `ms` after `signal` has, even if that was before it began. */
async function withGrace<T>(signal: AbortSignal | undefined, ms: number, work: (grace: AbortSignal) => Promise<T>) {
  return withDeadline(signal?.aborted ? { afterMs: ms } : { signal, graceMs: ms }, work);
}

function fateOf(unfiled: number, kept: number, outbox: TrackedIssues | undefined): string {
  const place = outbox?.tracker.location ?? outbox?.tracker.provider ?? '';
  const sync = `File ${kept === 1 ? 'it' : 'them'} with "mcp-uat issues sync ${shellWord(place)}" and the same tracker options.`;
  return [
    kept > 0 ? ` ${count(kept, 'issue is', 'issues are')} kept in ${place}. ${sync}` : '',
    unfiled > kept ? ` The results keep ${count(unfiled - kept, 'issue')} in draft.` : '',
    unfiled > kept && outbox?.problem ? ` ${outbox.problem}` : '',
  ].join('');
}
