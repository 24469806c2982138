import { compact } from '../core/json.js';
import { groupBy, uniqueBy } from '../core/lists.js';
import { oneLine } from '../core/text.js';
import type { Warning } from '../plan/types.js';
import type { Finding } from '../results/finding.js';
import { withGates } from '../results/gates.js';
import { bare, partsOf, qualified } from '../results/parts.js';
import type { KnownFailure, RunResults, TestResult } from '../results/types.js';
import { isPartOfPlan, testsOf } from '../results/verdict.js';
import { findingsOf, withFindings } from './findings.js';
import { Lookup } from './lookup.js';

const OUR_WARNINGS = /^known_failure_/;

/** What one entry comes to in a run. */
interface Match {
  accepts?: TestResult[];
  passes?: boolean;
  warning?: Warning;
}

/** The results with their known failures marked, and the entries that now pass. A merged run's own list accepts nothing in another. */
export function markKnownFailures(given: RunResults): { results: RunResults; passing: KnownFailure[] } {
  const results = withFindings(given);
  const shared = results.gates?.known_failures;
  if (shared || !results.runs?.some(({ gates }) => gates?.known_failures)) return apply(results, shared ?? []);
  const parts = partsOf(results).map(({ name, results: run }) => ({ name, ...markKnownFailures(run) }));
  const accepted = parts.flatMap(({ name, results: run }) =>
    testsOf(run).flatMap(({ id, known_failure: reason }) =>
      reason === undefined ? [] : { test: qualified(name, id), reason },
    ),
  );
  const passing = parts.flatMap(({ name, passing: own }) =>
    own.map((entry) => ({ ...entry, test: qualified(name, entry.test ?? '') })),
  );
  return { results: apply(results, accepted).results, passing };
}

/** The runs of merged results, each with gates of its own that give it the verdict which it has among the others. */
export function gatedParts(merged: RunResults) {
  const { min_coverage, clients, known_failures } = merged.gates ?? {};
  const marked = known_failures && partsOf(markKnownFailures(merged).results);
  return partsOf(merged).map((part, i) => {
    const accepted = marked?.[i] && testsOf(marked[i].results).filter((test) => test.known_failure !== undefined);
    const own = accepted?.map(({ id, known_failure }) => ({ test: id, reason: known_failure }));
    return { ...part, results: withGates(part.results, { min_coverage, clients, known_failures: own }) };
  });
}

/** An entry for each finding of a run. Those that were known keep their reasons. */
export function knownFailuresOf(results: RunResults): KnownFailure[] {
  const tests = new Map(testsOf(results).map((test) => [test.id, test]));
  const entryFor = ({ id, title, tool, fingerprint, tests: ids }: Finding) => {
    const reason = ids.map((each) => tests.get(each)?.known_failure).find((each) => each !== undefined);
    return compact({ finding: bare(id), title, tool, test: tests.get(ids[0] ?? '')?.name, fingerprint, reason });
  };
  return uniqueBy(findingsOf(results), ({ fingerprint }) => fingerprint).map(entryFor);
}

function apply(results: RunResults, known: readonly KnownFailure[]) {
  if (known.length === 0) return { results, passing: [] };
  const lookup = new Lookup(results);
  const matches = known.map((entry) => ({ entry, ...match(entry, lookup) }));
  const reasons = new Map<TestResult, string>();
  for (const { entry, accepts = [] } of matches)
    for (const test of accepts) reasons.set(test, entry.reason ?? 'It is on the list of known failures.');
  const mark = (test: TestResult) => (reasons.has(test) ? { ...test, known_failure: reasons.get(test) } : test);
  const phases = results.phases.map((phase) => ({ ...phase, tests: phase.tests.map(mark) }));
  const { metadata } = results;
  const isWhole = !isPartOfPlan(metadata) && !metadata.interrupted && !metadata.dry_run && !metadata.error;
  // Version 1 wrote an entry for each test of a fault. One that still matches speaks for them all.
  const alike = groupBy(matches, ({ entry }) => entry.fingerprint ?? entry).values();
  const idle = [...alike].filter((own) => own.every(({ accepts, passes, warning }) => !accepts && !passes && !warning));
  const warnings = [
    ...(results.warnings ?? []).filter(({ code }) => !OUR_WARNINGS.test(code)),
    ...matches.flatMap(({ warning }) => warning ?? []),
    ...(isWhole ? idle.map(([{ entry }]) => unmatched(entry)) : []),
  ];
  const passing = matches.filter(({ passes }) => passes).map(({ entry }) => ({ ...entry, test: nameOf(entry) }));
  return { results: { ...results, phases, ...(warnings.length > 0 && { warnings }) }, passing };
}

function match(entry: KnownFailure, lookup: Lookup): Match {
  const { test, tool, fingerprint } = entry;
  const named = test === undefined ? [] : lookup.tests(test, entry.finding ? undefined : tool);
  const id = entry.finding ?? (named.length === 0 && !fingerprint ? test : undefined);
  const failing = named.filter(({ status }) => status === 'fail');
  let accepts: TestResult[];
  if (fingerprint)
    accepts = entry.finding || !test ? lookup.withFingerprint(fingerprint) : ofTest(entry, named, lookup);
  else {
    const suspects = id === undefined ? named : lookup.ofFinding(id);
    // Every server has a P01-002. To accept them all would hide failures that nobody has seen.
    if (lookup.serversOf(suspects) > 1) return { warning: ambiguous(id ?? test ?? '') };
    accepts = id === undefined ? failing : suspects;
  }
  if (accepts.length > 0) return { accepts };
  const witnesses = named.length === 0 && entry.finding && tool ? lookup.ofSoundTool(tool) : named;
  return { passes: witnesses.length > 0 && witnesses.every(({ status }) => status === 'pass') };
}

/** An entry with a test and a fingerprint, as version 1 wrote them. */
function ofTest(entry: KnownFailure, named: TestResult[], lookup: Lookup): TestResult[] {
  const alike = lookup.withFingerprint(entry.fingerprint ?? '');
  // Planning afresh gives a fault tests that no entry can name. The other tools of a habit may be news.
  const replanned = (test: TestResult) =>
    test.law ? lookup.kinOf(test).filter(({ law, tool }) => law && (tool === test.tool || !lookup.isHabit(test))) : [];
  if (named.length > 0)
    return named.filter((test) => alike.includes(test)).flatMap((test) => [test, ...replanned(test)]);
  const [first] = alike;
  if (!first) return lookup.resembling(entry);
  const kin = new Set(lookup.kinOf(first));
  return alike.every((test) => kin.has(test)) ? replanned(first) : [];
}

const nameOf = ({ title, test, finding, fingerprint }: KnownFailure) => title ?? test ?? finding ?? fingerprint ?? '';

function ambiguous(name: string): Warning {
  const message = `The known failure "${name}" fits tests of several servers, so it accepts none. Write it as "SERVER:${name}".`;
  return { code: 'known_failure_ambiguous', message };
}

function unmatched(entry: KnownFailure): Warning {
  const message = `The known failure "${oneLine(nameOf(entry), 160)}" matches no finding of this run. Remove it, or write the list again with --format known-failures.`;
  return { code: 'known_failure_unmatched', message };
}
