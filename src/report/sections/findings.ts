import { andMore, oneLine, shorten } from '../../core/text.js';
import { evidenceOf, turnsOf } from '../evidence.js';
import { curlOf, type FindingText, findingTexts, type Label, notesOf } from '../finding-text.js';
import type { Failure, ReportData, ReportFinding } from '../types.js';
import { ISSUE_STATES } from '../wording.js';
import {
  type Block,
  codeSpan,
  type Fact,
  issueSpan,
  listOf,
  marked,
  named,
  restOf,
  statusSpan,
  type View,
} from './outline.js';

/** How many findings are told in full. The short terminal report names the rest, and a page has them among its tests. */
export const MOST_IN_FULL = { brief: 10, page: 100 };
const MOST_TESTS = 5;
const VERBATIM: Label[] = ['tools', 'expected', 'actual', 'quote', 'stderr'];

export const findings = (report: ReportData, view: View) => cards(report, view, false);

export const knownFindings = (report: ReportData, view: View) => cards(report, view, true);

export function questions(report: ReportData): Block[] {
  return listOf(report.questions.map(({ message }) => [marked('error', ''), oneLine(message, 2000)]));
}

function cards(report: ReportData, view: View, known: boolean): Block[] {
  const isWanted = ({ known_failure }: ReportFinding) => (known_failure !== undefined) === known;
  const wanted = report.findings.filter(isWanted);
  if (wanted.length === 0) return [];
  const most = view.page ? MOST_IN_FULL.page : view.brief ? (known ? 0 : MOST_IN_FULL.brief) : undefined;
  const texts = findingTexts(report, most).filter(({ finding }) => isWanted(finding));
  const shown = (view.page ? wanted.slice(0, texts.length) : wanted).map(
    (finding, i): Block => ({
      kind: 'card',
      id: texts[i]?.failure.id,
      status: known ? 'skip' : 'fail',
      title: [oneLine(finding.title)],
      notes: notesOf(finding),
      blocks: texts[i] ? told(texts[i], report, view) : [],
    }),
  );
  return [...shown, ...restOf(wanted.length - shown.length, 'which the list of all tests has')];
}

function told(text: FindingText, report: ReportData, view: View): Block[] {
  const { finding, failure, steps, facts } = text;
  const curl = view.brief ? '' : curlOf(finding);
  const blocks: Block[] = steps.length > 0 ? [{ kind: 'steps', steps }] : [];
  blocks.push({ kind: 'facts', facts: facts.map((fact) => factOf(fact, text, report, view)) });
  if (curl) blocks.push({ kind: 'exhibit', exhibit: { label: 'With curl', text: curl, language: 'sh' } });
  if (!view.terminal && view.template !== 'minimal') blocks.push(evidence(failure, report, view));
  return blocks;
}

function factOf(
  [label, text]: [Label, string],
  { finding, failure }: FindingText,
  report: ReportData,
  view: View,
): Fact {
  if (label === 'again') return [label, [{ kind: 'command', text }]];
  if (label === 'issue' && finding.issue && !view.terminal) {
    const action = view.page && report.issues.find(({ test_ids }) => test_ids.includes(failure.id))?.action;
    return [
      label,
      [issueSpan(finding.issue, view.directory), action ? statusSpan('skip', `(${ISSUE_STATES[action]})`) : ''],
    ];
  }
  if (label === 'tests' && view.page) {
    const tests = [failure, ...failure.related];
    const rest = andMore(tests, MOST_TESTS).map((text) => [text]);
    return [label, ...tests.slice(0, MOST_TESTS).map(named), ...rest];
  }
  return [label, [VERBATIM.includes(label) ? codeSpan(shorten(text, 1000)) : shorten(text, 2000)]];
}

/** The steps may be a replay's, whose values are others. Another runner's failure has no steps, so its evidence is open. */
function evidence(failure: Failure, { run }: ReportData, { page }: View): Block {
  const isForeign = run.imported_from !== undefined;
  const exhibits = [...evidenceOf(failure), ...(page ? turnsOf(failure) : [])].map(({ label, ...exhibit }) => ({
    ...exhibit,
    label: isForeign ? label.replace('Server stderr', 'Error output').replace('Reply text', 'Output') : label,
  }));
  const attachments = [failure, ...failure.related].flatMap((test) => test.attachments ?? []);
  return { kind: 'evidence', caption: ['First seen in', ...named(failure)], exhibits, attachments, isOpen: isForeign };
}
