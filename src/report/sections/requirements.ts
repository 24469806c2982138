import { compact } from '../../core/json.js';
import { groupBy, uniqueBy } from '../../core/lists.js';
import { didYouMean } from '../../core/suggest.js';
import { andMore, count, folded, oneLine } from '../../core/text.js';
import type { Warning } from '../../plan/types.js';
import type { Requirement } from '../../results/files/requirements-file.js';
import type { Finding } from '../../results/finding.js';
import type { RunResults, Status, TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import type { ReportData, ReportRequirement } from '../types.js';
import { firstOf, whyNotApplicable } from '../wording.js';
import { type Block, codeSpan, type Line, marked, tableOf, testSpan, type View } from './outline.js';

export const REQUIREMENT_STATUS = { passed: 'pass', failed: 'fail', untested: 'skip' } satisfies Record<string, Status>;

const ID_LIKE = /^[#\w.-]*\d[a-z]?$/;
const plain = (text: string) =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

/** The state of each requirement, the names that fit none, and why the gate is not met. With no list, the names that tests give are the list. */
export function requirementsOf(results: RunResults, findings: readonly Finding[]) {
  const gates = [results.gates, ...(results.runs ?? []).map((run) => run.gates)];
  const listed =
    results.gates?.requirements ??
    uniqueBy(
      gates.flatMap((own) => own?.requirements ?? []),
      ({ id, text }) => id + text,
    );
  const claims = testsOf(results)
    .filter((test) => test.covers)
    .flatMap((test) => (test.covers ?? []).flatMap(namesIn).map((name) => ({ name, test })));
  const covering = new Map(listed.map((requirement) => [requirement, new Set<TestResult>()]));
  const warnings: Warning[] = [];
  for (const own of groupBy(claims, ({ name }) => folded(name)).values()) {
    const [{ name, test }] = own;
    const fits = fitting(name, listed);
    const [requirement = { id: ID_LIKE.test(name) ? name : '', text: ID_LIKE.test(name) ? '' : name }] = fits;
    if (fits.length === 1 || listed.length === 0)
      covering.set(requirement, new Set([...(covering.get(requirement) ?? []), ...own.map((claim) => claim.test)]));
    else {
      const ids = (fits.length > 0 ? fits : listed).map(({ id }) => id);
      const why =
        fits.length > 0
          ? `fits ${firstOf(ids, 3)}. Use an id, or more words.`
          : `is not among the requirements. ${didYouMean(name, ids)}`;
      warnings.push({
        code: 'unknown_requirement',
        message: `"${oneLine(name, 100)}" ${why}`.trim(),
        test_id: test.id,
      });
    }
  }
  const requirements = [...covering].map(([requirement, tests]) => stateOf(requirement, [...tests], findings));
  const untested = requirements
    .filter(({ state }) => state === 'untested')
    .map(({ id, text }) => oneLine(id || text, 40));
  const isGated = gates.map((own) => own?.require_covered).find((wanted) => wanted !== undefined);
  const gap =
    listed.length === 0
      ? 'no requirements were given to cover'
      : untested.length > 0 &&
        `${count(untested.length, 'requirement is', 'requirements are')} untested: ${firstOf(untested, 3)}`;
  return {
    requirements: requirements.length > 0 ? requirements : undefined,
    warnings,
    unmet: isGated && gap ? [gap] : [],
  };
}

/** `REQ-1, REQ-2` is two. */
function namesIn(written: string): string[] {
  const parts = written.trim().split(/\s*[,;]\s*|\s+and\s+|\s+/);
  return parts.every((part) => ID_LIKE.test(part)) ? parts : [written.trim()];
}

/** By its id; else by words that it has, or by a sentence that quotes all of it. */
function fitting(name: string, listed: readonly Requirement[]): Requirement[] {
  const byId = listed.filter(({ id }) => folded(id) === folded(name.replace(/^#/, '')));
  if (byId.length > 0 || ID_LIKE.test(name) || plain(name).trim() === '') return byId;
  const same = listed.filter(({ text }) => plain(text) === plain(name));
  const isLike = ({ id, text }: Requirement) =>
    plain(`${id} ${text}`).includes(plain(name)) || (text.length > 20 && plain(name).includes(plain(text)));
  return same.length > 0 ? same : listed.filter(isLike);
}

/** One is passed only if all of its tests were decided, and one of them applied. */
function stateOf(requirement: Requirement, tests: TestResult[], findings: readonly Finding[]): ReportRequirement {
  const statuses = tests.map((test) => (whyNotApplicable(test) ? undefined : test.status));
  const open = tests.filter(({ status }) => status === 'error' || status === 'skip').map(({ id }) => id);
  const state = statuses.includes('fail')
    ? 'failed'
    : open.length === 0 && statuses.includes('pass')
      ? 'passed'
      : 'untested';
  const why =
    tests.length === 0
      ? 'no test covers it'
      : open.length > 0
        ? `${firstOf(open, 3)} could not be run or decided`
        : 'none of its tests applied';
  const ids = new Set(tests.map(({ id }) => id));
  return compact({
    ...requirement,
    state,
    reason: state === 'untested' ? why : undefined,
    tests: tests.map(({ id, name, status }) => ({ id, name, status })),
    findings: findings
      .filter((finding) => finding.tests.some((id) => ids.has(id)))
      .map(({ id, title }) => ({ id, title })),
  });
}

/** Those that need attention come first where a long list is cut. */
export function requirements({ requirements = [], findings: all, failures }: ReportData, { brief }: View): Block[] {
  const firstTests = new Map(all.map(({ id }, i) => [id, failures[i]?.id]));
  const isCut = brief && requirements.length > 25;
  const rank = ({ state }: ReportRequirement) => (isCut ? ['failed', 'untested', 'passed'].indexOf(state) : 0);
  const rows = requirements
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ id, text, state, reason, tests, findings }): Line[] => [
      [marked(REQUIREMENT_STATUS[state], state)],
      [id && codeSpan(id)],
      [oneLine(text, 500)],
      brief && state === 'passed'
        ? []
        : [
            ...tests.slice(0, 10).flatMap((test) => [marked(test.status, ''), testSpan(test.id)]),
            ...andMore(tests, 10),
            reason ? `(${reason})` : '',
          ],
      findings.flatMap(
        ({ id, title }): Line => [{ kind: 'test', text: id, target: firstTests.get(id) }, oneLine(title)],
      ),
    ]);
  return tableOf(['State', 'Id', 'Requirement', 'Tests', 'Findings'], rows, { prose: ['Tests', 'Findings'] });
}
