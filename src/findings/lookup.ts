import { indexBy } from '../core/lists.js';
import type { Finding } from '../results/finding.js';
import { bare, namesServers, ownerOf, partsOf, qualified } from '../results/parts.js';
import type { KnownFailure, RunResults, TestResult } from '../results/types.js';
import { isPartOfPlan, testsOf } from '../results/verdict.js';
import { formerNamesIn } from './version-1/fingerprints.js';
import { Resemblance, recordInEntry } from './version-1/records.js';

/** Finds a run's tests by what a known failure may call them. In merged results a name may have its run or its server in front. */
export class Lookup {
  readonly #results: RunResults;
  readonly #tests: Map<string, TestResult>;
  readonly #findings: Map<string, Finding>;
  readonly #servers: Map<string, string>;
  readonly #indexes = new Map<string, Map<string, TestResult[]>>();
  #former: Map<string, TestResult[]> | undefined;
  #parts: { server?: string; results: RunResults; resemblance: Resemblance; id(id: string): string }[] | undefined;

  /** The results hold their findings. */
  constructor(results: RunResults) {
    this.#results = results;
    this.#tests = new Map(testsOf(results).map((test) => [test.id, test]));
    this.#findings = new Map(results.findings?.flatMap((finding) => finding.tests.map((id) => [id, finding])));
    this.#servers = new Map(results.runs?.map(({ name, server }) => [name, server]));
  }

  /** By id, or else by name. */
  tests(name: string, tool: string | undefined): TestResult[] {
    const byId = this.#spelt('id', name, ({ id }) => this.#own(id));
    const found = byId.length > 0 ? byId : this.#spelt('name', name, (test) => test.name);
    const withServer = namesServers(this.#results.runs ?? []);
    return found.filter((test) => tool === undefined || tool === test.tool || (withServer && tool === bare(test.tool)));
  }

  ofFinding(id: string): TestResult[] {
    return this.#spelt('finding', id, (test) => this.#own(this.#findings.get(test.id)?.id ?? ''));
  }

  /** The tests of a tool that no finding of a whole run blames. */
  ofSoundTool(tool: string): TestResult[] {
    const isBlamed = this.#spelt('blamed', tool, ({ id }) => this.#findings.get(id)?.tool ?? '').length > 0;
    return isBlamed || isPartOfPlan(this.#results.metadata) ? [] : this.#spelt('tool', tool, (test) => test.tool);
  }

  /** By their finding's fingerprint, or else by the one that version 1 gave them. */
  withFingerprint(fingerprint: string): TestResult[] {
    const own = this.#spelt('fingerprint', fingerprint, ({ id }) => this.#findings.get(id)?.fingerprint ?? '');
    return own.length > 0 ? own : (this.#formerNames().get(fingerprint) ?? []);
  }

  /** The tests of the one finding that an entry of version 1 describes beyond doubt. */
  resembling(entry: KnownFailure): TestResult[] {
    const found = this.#runs().flatMap(({ server, results, resemblance, id }) => {
      const tool = server !== undefined && ownerOf(entry.tool ?? '') === server ? bare(entry.tool ?? '') : entry.tool;
      const record = recordInEntry({ ...entry, tool }, results.metadata);
      const finding = record && resemblance.certain(record);
      return finding ? { finding, tests: finding.tests.flatMap((each) => this.#tests.get(id(each)) ?? []) } : [];
    });
    const isOne = new Set(found.map(({ finding }) => finding.fingerprint)).size === 1;
    return isOne ? found.flatMap(({ tests }) => tests) : [];
  }

  /** Every test of the same finding. */
  kinOf({ id }: TestResult): TestResult[] {
    return this.#findings.get(id)?.tests.flatMap((each) => this.#tests.get(each) ?? []) ?? [];
  }

  isHabit({ id }: TestResult): boolean {
    return this.#findings.get(id)?.tools !== undefined;
  }

  serversOf(tests: readonly TestResult[]): number {
    return new Set(tests.map(({ id }) => this.#servers.get(ownerOf(id)))).size;
  }

  #own(id: string): string {
    return this.#servers.size > 0 ? bare(id) : id;
  }

  #spelt(name: string, key: string, wordOf: (test: TestResult) => string): TestResult[] {
    const spellings = (test: TestResult) => {
      const [word, run] = [wordOf(test), ownerOf(test.id)];
      const owners = this.#servers.size > 0 ? [run, this.#servers.get(run) ?? ''] : [];
      return new Set(word === '' ? [] : [word, ...owners.map((owner) => qualified(owner, word))]);
    };
    const index = this.#indexes.get(name) ?? indexBy(this.#tests.values(), spellings);
    this.#indexes.set(name, index);
    return index.get(key) ?? [];
  }

  #formerNames(): Map<string, TestResult[]> {
    if (this.#former) return this.#former;
    const all = this.#runs().flatMap(({ results, id }) =>
      (results.findings ?? [])
        .map(formerNamesIn(results))
        .flatMap((names) => [...names].map(([own, former]) => [id(own), former] as const)),
    );
    const names = new Map(all);
    const tests = all.flatMap(([id]) => this.#tests.get(id) ?? []);
    this.#former = indexBy(tests, ({ id }) => names.get(id)?.fingerprints ?? []);
    return this.#former;
  }

  /** What version 1 recorded goes by the names that each run had before any merge. */
  #runs() {
    const results = this.#results;
    this.#parts ??= (results.runs ? partsOf(results) : [{ name: undefined, results }]).map((part) => ({
      ...part,
      resemblance: new Resemblance(part.results),
      id: (id: string) => (part.name === undefined ? id : qualified(part.name, id)),
    }));
    return this.#parts;
  }
}
