import { join } from 'node:path';
import { compact } from '../core/json.js';
import { code } from '../core/markdown.js';
import { count, shellWord, shorten } from '../core/text.js';
import type { Rerun } from '../findings/again.js';
import type { Plan, Warning } from '../plan/types.js';
import type { RunEventBody } from '../results/events.js';
import type { Guidance, RunResults } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import { Cabinet, type Entry, inTurn, isOursToChange } from './cabinet.js';
import { type Filed, file } from './filing.js';
import { type Filing, findingsOf, subjectOf, TestKeys } from './findings.js';
import { LocalTracker } from './local.js';
import type { Marker } from './marker.js';
import type { IssueOptions } from './options.js';
import { isPendingFor, markAsMoved } from './outbox.js';
import { type IssueTracker, nameOf } from './tracker.js';

/** The run that issues are kept for. */
export interface IssueContext {
  plan: Plan;
  rerun: Rerun;
  directory?: string;
  signal?: AbortSignal;
  results(): RunResults;
  emit(event: RunEventBody): void;
  warn(warning: Warning): void;
}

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
    const cabinet = this.#open(tracker, Math.min(trackerTimeoutMs, CHECK_MS));
    await cabinet.check();
    if (cabinet.problem) {
      this.#warn('tracker_unusable', `Issues may not reach ${nameOf(tracker)}: ${cabinet.problem}`);
    } else if (this.#run.rerun.claude) {
      const reader = this.#open(tracker);
      await this.#readGuidance(reader, [...((await reader.entries())?.values() ?? [])], testIds);
      if (reader.problem) this.#warn('tracker_unusable', `Claude may lack guidance from issues: ${reader.problem}`);
    }
  }

  /** Links every failure to an issue, or else to its draft, and closes the issues that are fixed. */
  async settle(): Promise<void> {
    const { tracker } = this.#options;
    const results = this.#run.results();
    const findings = results.summary.fail > 0 ? findingsOf(results, this.#keys, this.#run.rerun) : [];
    const filed = tracker ? await inTurn(tracker, () => this.#settleIn(tracker, findings, results)) : undefined;
    for (const { draft, test_ids } of findings) {
      const { fingerprint } = draft;
      const { cabinet, entry, action } = filed?.get(fingerprint) ?? {};
      // A summary issue has no room for the evidence.
      if (!action || action === 'summarised') this.#run.emit({ type: 'issue:drafted', test_ids, draft });
      if (!cabinet || !entry || !action) continue;
      // A person declined what they saw. A test that has begun to fail since may show something worse.
      const seen = action === 'declined' ? new Set(this.#keys.idsIn(entry.marker)) : undefined;
      const known = seen && test_ids.filter((id) => seen.has(id));
      this.#run.emit(
        compact({ type: 'issue:filed', test_ids, issue: cabinet.link(entry), action, fingerprint, known }),
      );
    }
  }

  async #settleIn(tracker: IssueTracker, findings: Filing[], results: RunResults) {
    const cabinet = this.#open(tracker);
    const known = await cabinet.entries();
    const filed = known ? await file(findings, cabinet, known, this.#options.maxNewIssues) : new Map<string, Filed>();
    const open = [...(known?.values() ?? [])].filter(({ issue }) => issue.state === 'open');
    const linked = new Set([...filed.values()].map(({ entry }) => entry));
    const ran = testsOf(results).map(({ id }) => id);
    await this.#readGuidance(cabinet, [...new Set([...open, ...linked])], ran);
    await this.#closeFixed(
      cabinet,
      open.filter((each) => isOursToChange(each) && !linked.has(each)),
      results,
    );

    const unfiled = findings.filter(({ marker }) => !filed.has(marker.fingerprint));
    const outbox = this.#outboxOf(tracker);
    const kept = outbox && (await inTurn(outbox.tracker, () => this.#keep(unfiled, filed, outbox, results)));
    if (cabinet.problem && (unfiled.length > 0 || !this.#run.signal?.aborted)) {
      const fate = fateOf(unfiled.length, kept?.size ?? 0, outbox);
      this.#warn(
        'tracker_unavailable',
        `${nameOf(tracker)} could not be brought up to date: ${cabinet.problem}${fate}`,
      );
    }
    const placed = new Map<string, Filed & { cabinet: Cabinet | undefined }>();
    for (const [fingerprint, each] of filed) placed.set(fingerprint, { ...each, cabinet });
    for (const [fingerprint, { entry }] of kept ?? [])
      placed.set(fingerprint, { entry, action: 'kept', cabinet: outbox });
    return placed;
  }

  async #closeFixed(cabinet: Cabinet, entries: Entry[], results: RunResults): Promise<void> {
    if (entries.length === 0) return;
    const { closeFixed = cabinet.tracker.local } = this.#options;
    const unproven = this.#keys.proof(results);
    for (const entry of entries) {
      const [issue, missing] = [cabinet.link(entry), unproven(entry.marker)];
      if (missing === 0) {
        const closed = Boolean(closeFixed && (await this.#close(cabinet, entry, results)));
        this.#run.emit({ type: 'issue:fixed', fix: { issue, test_ids: this.#keys.idsIn(entry.marker), closed } });
      } else if (missing !== undefined) {
        const why = `${count(missing, 'test')} that had the failure did not run, and the others passed`;
        this.#warn(
          'issue_left_open',
          `${issue.url ?? `Issue ${issue.id}`} stays open: ${why}. Run them too, or close it yourself.`,
        );
      }
    }
  }

  /** Keeps what could not be filed, and closes the copies from earlier runs that need not wait any longer. */
  async #keep(unfiled: Filing[], filed: Map<string, Filed>, outbox: Cabinet, results: RunResults) {
    const to = nameOf(this.#options.tracker ?? outbox.tracker);
    const copies = await outbox.entries();
    if (!copies) return undefined;
    for (const copy of [...copies.values()].filter((each) => isPendingFor(to, each))) {
      const moved = filed.get(copy.marker.fingerprint);
      if (moved) await markAsMoved(copy, moved, outbox);
      else if (this.#options.closeFixed && this.#keys.proof(results)(copy.marker) === 0)
        await this.#close(outbox, copy, results);
    }
    const pending = { to, at: results.metadata.completed_at };
    const waiting = unfiled.map((finding) => ({ ...finding, marker: { ...finding.marker, pending } }));
    return file(waiting, outbox, copies, Number.POSITIVE_INFINITY);
  }

  #close(cabinet: Cabinet, entry: Entry, { metadata }: RunResults): Promise<Entry | undefined> {
    const ids = this.#keys.idsIn(entry.marker);
    const tests = ids.length > 3 ? `its ${count(ids.length, 'test')}` : ids.map(code).join(', ');
    const server = code([metadata.server_name, metadata.server?.version].filter(Boolean).join(' ').slice(0, 200));
    const text = `Fixed: ${tests} passed against ${server} in run ${code(metadata.run_id ?? '')}. The issue will be reopened if the failure comes back.`;
    const marker: Marker = { ...entry.marker, pending: undefined };
    return cabinet.revise(entry, { state: 'closed', marker, comment: { kind: 'fixed', text } });
  }

  async #readGuidance(cabinet: Cabinet, entries: Entry[], testIds: readonly string[]): Promise<void> {
    if (entries.length === 0) return;
    const subject = subjectOf(this.#run.results().metadata);
    const wanted = new Set(testIds);
    for (const entry of entries.filter(({ marker }) => marker.subject === subject)) {
      const test_ids = this.#keys.idsIn(entry.marker).filter((id) => wanted.has(id));
      const said = test_ids.length > 0 ? await cabinet.remarks(entry) : [];
      if (said.some(({ trusted }) => trusted === undefined)) {
        const why = `The token may not see who has write access to ${nameOf(cabinet.tracker)}`;
        this.#warn('guidance_ignored', `${why}, so comments on its issues were ignored. Let it read the repository.`);
      }
      const comments = said
        .filter(({ trusted }) => trusted === true)
        .slice(-MOST.comments)
        .map(({ author, body }) => ({ author, body: shorten(body.trim(), MOST.characters) }));
      const guidance: Guidance = { issue: cabinet.link(entry), test_ids, comments };
      if (comments.length > 0) this.#run.emit({ type: 'issue:guidance', guidance });
    }
  }

  get #keys(): TestKeys {
    this.#testKeys ??= new TestKeys(this.#run.plan);
    return this.#testKeys;
  }

  /** An interruption ends the calls to a remote tracker. A local one is quick, and keeps what the run has found. */
  #open(tracker: IssueTracker, timeoutMs = this.#options.trackerTimeoutMs): Cabinet {
    return new Cabinet(tracker, compact({ timeoutMs, signal: tracker.local ? undefined : this.#run.signal }));
  }

  #outboxOf(tracker: IssueTracker): Cabinet | undefined {
    const directory = join(this.#run.directory ?? '.uat', 'issues');
    const { fallback = !tracker.local && new LocalTracker({ directory }), trackerTimeoutMs } = this.#options;
    return fallback && fallback !== tracker ? new Cabinet(fallback, { timeoutMs: trackerTimeoutMs }) : undefined;
  }

  #warn(code: string, message: string): void {
    this.#run.warn({ code, message });
  }
}

function fateOf(unfiled: number, kept: number, outbox: Cabinet | undefined): string {
  const place = outbox?.tracker.location ?? outbox?.tracker.provider ?? '';
  const sync = `File ${kept === 1 ? 'it' : 'them'} with "mcp-uat issues sync ${shellWord(place)}" and the same tracker options.`;
  return [
    kept > 0 ? ` ${count(kept, 'issue is', 'issues are')} kept in ${place}. ${sync}` : '',
    unfiled > kept ? ` The results keep ${count(unfiled - kept, 'issue')} in draft.` : '',
    unfiled > kept && outbox?.problem ? ` ${outbox.problem}` : '',
  ].join('');
}
