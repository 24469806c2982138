import { digest } from '../core/digest.js';
import { compact, type Json, leavesOf } from '../core/json.js';
import { asText } from '../core/json-text.js';
import { count, oneLine } from '../core/text.js';
import { withoutRecalled } from '../criteria/meaning.js';
import { bySeverity, type Finding, type FindingStep, worstSeverity } from '../results/finding.js';
import { namesServers, namingOf, partsOf, renamedFinding } from '../results/parts.js';
import type { CriterionResult, RunMetadata, RunResults, TestResult } from '../results/types.js';
import { testsOf } from '../results/verdict.js';
import { type Rerun, rerunOf } from './again.js';
import { blame } from './faults/blame.js';
import { type Fault, mayRestOnMore } from './faults/fault.js';
import { faultsOf } from './faults/grouping.js';
import { type Scene, sceneOf } from './faults/scene.js';
import { idOf, isOfData, keyOf, lastWords, UNSTEADY, unmetOf } from './identity.js';
import { adviceFor, LOST, OF_READER, wordingOf } from './wording.js';

const LINE = 160;
const MOST_CALLS = 20;

/** The findings of any results: those that they hold, or else what their failed tests show without a replay. */
export function findingsOf(results: RunResults): Finding[] {
  return withFindings(results).findings;
}

/** The results with the lists that version 1, a cut file or an unfinished journal may lack. `results` is not changed. */
export function withFindings(results: RunResults): RunResults & Required<Pick<RunResults, 'findings' | 'left_behind'>> {
  const { findings = [], left_behind = [], runs } = results;
  const failed = testsOf(results).filter(({ status }) => status === 'fail');
  const listed = new Set(findings.flatMap(({ tests }) => tests));
  const isWhole = listed.size === failed.length && failed.every(({ id }) => listed.has(id));
  if (isWhole) return { ...results, findings, left_behind };
  if (!runs?.length) return { ...results, findings: derived(results), left_behind };
  // A finding goes by its run's own server and names.
  const own = partsOf(results).map((part) => findingsOf(part.results));
  const withServer = namesServers(runs);
  const all = runs.flatMap((run, i) => (own[i] ?? []).map((each) => renamedFinding(each, namingOf(run, withServer))));
  const entries = runs.map((run, i) => ({ ...run, findings: own[i] }));
  return { ...results, runs: entries, findings: all.sort(bySeverity), left_behind };
}

function derived(results: RunResults): Finding[] {
  const { plan_file, driver } = results.metadata;
  const planFile = plan_file === '(in memory)' ? undefined : plan_file;
  const scene = sceneOf(results);
  const rerun = { planFile, variables: {}, secrets: [], claude: driver === 'claude' };
  return describeAll(faultsOf(results, scene), results, scene, rerun);
}

/** The most severe come first. */
export function describeAll(faults: readonly Fault[], { metadata }: RunResults, scene: Scene, rerun: Rerun): Finding[] {
  return faults.map((fault) => describe(fault, metadata, scene, rerun)).sort(bySeverity);
}

function describe(fault: Fault, metadata: RunMetadata, scene: Scene, rerun: Rerun): Finding {
  const { identity, tests, tries } = fault;
  const [first] = tests;
  const steps = fault.steps ?? likelySteps(fault, scene);
  const last = steps.at(-1) ?? first;
  const kind = wordingOf(first);
  const isLaw = identity.law === first.law;
  const isOwn = (test: TestResult) => test.failure_kind === first.failure_kind || (isLaw && test.law === first.law);
  const tools = identity.habit ? [...new Set(tests.filter(isOwn).map((test) => blame(test, scene).tool))] : [];
  const [unmet] = first.failure_kind === 'criteria' ? unmetOf(last) : [];
  const id = idOf(identity);
  return compact({
    id,
    fingerprint: digest([metadata.server_name, metadata.scope ?? '', keyOf(identity)]),
    law: identity.law,
    subject: identity.subject || undefined,
    tool: identity.tool,
    tools: tools.length > 1 ? tools : undefined,
    title: oneLine(titleOf(fault, tools.length), LINE),
    severity: worstSeverity(tests) ?? 'medium',
    steps: stepsOf(steps),
    expected: oneLine(
      (unmet && wanted(unmet)) ?? kind.expected ?? last.criteria_results?.[0]?.criterion ?? first.name,
      600,
    ),
    actual: oneLine(unmet?.actual ?? said(last), 600),
    because: (isOfData(first) && first.because) || (isOfData(first) && isLaw && first.wording?.because) || kind.because,
    advice: adviceFor(first),
    tests: tests.map((test) => test.id),
    tries,
    again: rerunOf(id, metadata, rerun).command,
  });
}

/** The steps of a fault that was not replayed. Of the reads that only may matter, one can have left a cache behind. */
function likelySteps(fault: Fault, scene: Scene): TestResult[] {
  const [first] = fault.tests;
  const before = scene.before(first);
  const primer = before.findLast(({ tool }) => tool === first.tool);
  const isIdle = (step: TestResult) =>
    scene.reads(step.tool) === true && !step.variables_stored && !step.attempts && step !== primer;
  return [...before.filter((step) => first.after?.includes(step.id) || (mayRestOnMore(fault) && !isIdle(step))), first];
}

function titleOf({ identity, tests: [first] }: Fault, tools: number): string {
  const { tool, subject, stale, computes, law } = identity;
  const kind = wordingOf(first);
  const wording = law === first.law ? first.wording : undefined;
  const lost = tool !== first.tool && LOST[subject === '' ? 'whole' : /\s/.test(subject) ? 'criterion' : 'field'];
  const ofReader = (law === UNSTEADY && OF_READER.unsteady) || (computes && OF_READER.computes);
  const template =
    ofReader || (stale && wording?.stale) || wording?.fault || lost || (tools > 1 && kind.habit) || kind.fault;
  const gist = first.failure_kind === 'crash' ? (lastWords(first.stderr) ?? '') : said(first).split('\n')[0];
  const isOfMany = tools > 1 && template !== wording?.fault;
  // A test with no name of its own is named for its tool.
  const name = first.name.startsWith(`${tool}: `) ? first.name.slice(tool.length + 2) : first.name;
  const fills = { tool: isOfMany ? count(tools, 'tool') : tool, subject, name, said: gist };
  const chosen = template.replace(/\[([^|\]]*)\|([^\]]*)\]/g, (_, one: string, all: string) => (subject ? one : all));
  const title = chosen.replace(/\{(tool|subject|name|said)\}/g, (_, key: keyof typeof fills) => fills[key] ?? '');
  return tools > 1 && !isOfMany ? `${title}, like ${count(tools - 1, 'other tool')}` : title;
}

/** A whole earlier reply would bury the number that is taken from it. */
function wanted({ criterion, expected = criterion }: CriterionResult): string {
  const short = withoutRecalled(criterion);
  return short === criterion ? expected : short;
}

const said = ({ error_details = '' }: TestResult) =>
  error_details.replace(/^The (call was refused|server broke|server reported)[^:]*: /, '');

function stepsOf(results: readonly TestResult[]): FindingStep[] {
  return results.flatMap((result, place) => {
    const later = results.slice(place + 1).flatMap(({ parameters = {} }) => textsOf(parameters));
    const given = Object.entries(result.variables_stored ?? {}).filter(([, value]) => later.includes(asText(value)));
    const gives = given.length > 0 ? Object.fromEntries(given) : undefined;
    const calls = result.calls?.slice(-MOST_CALLS) ?? [
      { ...result, error: result.response === undefined ? said(result) : undefined },
    ];
    return calls.map(({ tool, parameters = {}, response = null, error }) =>
      compact({ tool, parameters, outcome: oneLine(error ?? asText(response), LINE), gives }),
    );
  });
}

const textsOf = (value: Json) => leavesOf(value).map(asText);
