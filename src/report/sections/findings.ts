import { oneLine, shorten } from '../../core/text.js';
import { evidenceOf } from '../evidence.js';
import { curlOf, type FindingText, findingTexts, type Label, notesOf } from '../finding-text.js';
import type { ReportData, ReportFinding } from '../types.js';
import { type Block, codeSpan, type Fact, issueSpan, listOf, marked, named, type View } from './outline.js';

/** How many findings the short terminal report tells in full. It only names the rest. */
const MOST_IN_FULL = 10;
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
  const most = view.brief ? (known ? 0 : MOST_IN_FULL) : undefined;
  const texts = findingTexts(report, most).filter(({ finding }) => isWanted(finding));
  return wanted.map((finding, i) => ({
    kind: 'card',
    title: [marked(known ? 'skip' : 'fail', ''), oneLine(finding.title)],
    aside: notesOf(finding).join(' · '),
    blocks: texts[i] ? told(texts[i], view) : [],
  }));
}

function told({ finding, failure, steps, facts }: FindingText, view: View): Block[] {
  const { issue } = finding;
  const curl = view.brief ? '' : curlOf(finding);
  const lines = facts.map(([label, text]): Fact => {
    if (label === 'issue' && issue && !view.terminal) return [label, [issueSpan(issue, view.directory)]];
    if (label === 'again') return [label, [{ kind: 'command', text }]];
    return [label, [VERBATIM.includes(label) ? codeSpan(shorten(text, 1000)) : shorten(text, 2000)]];
  });
  const exhibits = view.terminal || view.template === 'minimal' ? [] : evidenceOf(failure);
  const blocks: Block[] = steps.length > 0 ? [{ kind: 'steps', steps }] : [];
  blocks.push({ kind: 'facts', facts: lines });
  if (curl) blocks.push({ kind: 'exhibit', exhibit: { label: 'With curl', text: curl, language: 'sh' } });
  // The steps may be a replay's, whose values are others.
  if (exhibits.length > 0) blocks.push({ kind: 'paragraph', line: ['First seen in', ...named(failure)] });
  return [...blocks, ...exhibits.map((exhibit): Block => ({ kind: 'exhibit', exhibit }))];
}
