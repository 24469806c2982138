import { type OldRecord, Resemblance, recordInIssue } from '../findings/version-1/records.js';
import { includesMode } from '../plan/select.js';
import type { Finding } from '../results/finding.js';
import type { RunResults, Status } from '../results/types.js';
import { isPartOfPlan, testsOf } from '../results/verdict.js';
import type { Filing } from './filings.js';
import { subjectOf, type TestKeys } from './keys.js';
import type { Entry } from './tracked.js';

/** What a run shows of an issue that none of its findings is: the tests that prove it fixed, or how many are yet to run. */
export interface Proof {
  passed?: string[];
  missing?: number;
}

/** What one run says about the issues that earlier runs filed, perhaps from another plan. */
export class Survey {
  readonly results: RunResults;
  readonly #keysOfPlan: () => TestKeys;
  readonly #subject: string;
  readonly #statuses: Map<string, Status>;
  #resemblance: Resemblance | undefined;

  constructor(results: RunResults, keys: () => TestKeys) {
    this.results = results;
    this.#keysOfPlan = keys;
    this.#subject = subjectOf(results.metadata);
    this.#statuses = new Map(testsOf(results).map(({ id, status }) => [id, status]));
  }

  /** Whether version 1 filed it for this server and scope, with tests that the plan no longer has. */
  isStranded({ marker }: Entry): boolean {
    return marker.version === 1 && marker.subject === this.#subject && this.#keysOfPlan().lacksSome(marker);
  }

  /** The finding that such an issue describes, as far as its words tell. */
  describedBy(entry: Entry): Finding | undefined {
    const record = this.#recordIn(entry);
    return record && this.#judge.likely(record)[0];
  }

  proof(entry: Entry): Proof {
    const { marker } = entry;
    if (marker.subject !== this.#subject || marker.partial) return {};
    const keys = this.#keysOfPlan();
    const { metadata } = this.results;
    const named = keys.idsIn(marker);
    const havePassed = (ids: string[]) => ids.length > 0 && ids.every((id) => this.#statuses.get(id) === 'pass');
    if (named.some((id) => this.#statuses.get(id) === 'fail')) return {};
    if (!keys.lacksSome(marker) && havePassed(named)) return { passed: named };
    const passed = keys.lacksSome(marker) && !isPartOfPlan(metadata) ? this.#standIns(entry, named) : [];
    if (havePassed(passed)) return { passed };
    const missing = marker.tests.filter((key) => !havePassed(keys.idsIn({ tests: [key] }))).length;
    return missing < marker.tests.length ? { missing } : {};
  }

  /** The tests of a finding that a person saw when they declined its issue. One that began to fail since may show worse. */
  seenBy(entry: Entry, { finding }: Filing): string[] {
    const keys = this.#keysOfPlan();
    const record = this.#recordIn(entry);
    const isSame = record !== undefined && this.#judge.certain(record) === finding;
    const seen = new Set([...keys.idsIn(entry.marker), ...keys.claimantsOf(entry.marker)]);
    return finding?.tests.filter((id) => isSame || seen.has(id)) ?? [];
  }

  /** The tests that speak for those which a plan that was made afresh no longer has. */
  #standIns(entry: Entry, named: string[]): string[] {
    const { version, holds, mode } = entry.marker;
    // A summary stands for many faults, so no few of its tests speak for the rest.
    if (holds) return this.results.findings?.length === 0 && version === 1 ? [...this.#statuses.keys()] : [];
    const record = this.#recordIn(entry);
    if (version === 1) return (record && this.#judge.cleared(record)) ?? [];
    // A lower mode may make the same claim with plainer values, which never showed the fault.
    const isDeepEnough = includesMode(this.results.metadata.execution_mode, { execution_mode: mode });
    const claimants = isDeepEnough ? this.#keysOfPlan().claimantsOf(entry.marker) : [];
    return [...new Set([...named, ...claimants])];
  }

  #recordIn(entry: Entry): OldRecord | undefined {
    const { issue, marker } = entry;
    return this.isStranded(entry) ? recordInIssue(issue.body, marker.fingerprint, this.results.metadata) : undefined;
  }

  get #judge(): Resemblance {
    this.#resemblance ??= new Resemblance(this.results);
    return this.#resemblance;
  }
}
