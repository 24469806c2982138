import { count, oneLine, shorten } from '../../core/text.js';
import type { Attachment, ClaudeTurn } from '../../results/types.js';
import { type Exhibit, evidenceOf } from '../evidence.js';
import { curlOf, type FindingText, findingTexts, type Label, type StepText } from '../finding-text.js';
import type { RenderOptions } from '../renderers.js';
import type { Failure, ReportData, ReportFinding } from '../types.js';
import { ISSUE_STATES } from '../wording.js';
import { gallery } from './gallery.js';
import { code, facts, figure, issueLink, list, mark, named, type Section, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

/** The rest are in the list of tests, which the browser builds a page at a time. */
export const MOST_CARDS = 100;
const MOST_OPEN = 5;
const MOST_CHARACTERS = 1000;

interface Context extends RenderOptions {
  report: ReportData;
  show: (attachments: Attachment[]) => Content;
}

/** The findings, then the questions, then the findings that are accepted for now. */
export function findingSections(report: ReportData, options: RenderOptions): (Section | undefined)[] {
  const context = { ...options, report, show: gallery(options) };
  const texts = findingTexts(report, MOST_CARDS);
  const section = (known: boolean, id: string, title: string, link: string): Section | undefined => {
    const isWanted = ({ known_failure }: ReportFinding) => (known_failure !== undefined) === known;
    const all = report.findings.filter(isWanted);
    if (all.length === 0) return undefined;
    const tests = all.reduce((sum, finding) => sum + finding.tests.length, 0);
    const shown = texts.filter(({ finding }) => isWanted(finding));
    const rest = all.length - shown.length;
    const toTests =
      options.template !== 'minimal' && html` <a href="#tests" data-status="fail">See every failed test</a>`;
    const body = [
      shown.map((text, i) => card(text, !known && i < MOST_OPEN, context)),
      rest > 0 && html`<p class="more">${count(rest, 'more finding')} left out here.${toTests}</p>`,
    ];
    const aside = `${count(all.length, 'fault')} in ${count(tests, 'test')}${known ? ', accepted for now' : ''}`;
    return { id, title, link, aside, body };
  };
  return [
    section(false, 'findings', 'Findings', 'Findings'),
    questionsSection(report),
    section(true, 'known', 'Known failures', 'Known'),
  ];
}

function questionsSection({ questions }: ReportData): Section | undefined {
  if (questions.length === 0) return undefined;
  const items = list(questions, ({ message }) => html`${mark('error', 'question')}<p>${shorten(message, 2000)}</p>`);
  const aside = 'guesses that did not hold, which never change the verdict';
  return {
    id: 'questions',
    title: 'Questions',
    link: 'Questions',
    aside,
    body: html`<div class="panel questions">${items}</div>`,
  };
}

/** A card has the id of its first test, so that a link to that test leads here. */
function card(text: FindingText, open: boolean, context: Context): Html {
  const { finding, failure, notes, steps } = text;
  const [severity = '', ...others] = notes;
  const tone = finding.known_failure === undefined ? 'fail' : 'skip';
  const isContrasted = ([label]: [Label, string]) => label === 'expected' || label === 'actual';
  const sides = text.facts.filter(isContrasted).map(([label, said]) => {
    const side = label === 'expected' ? 'pass' : 'fail';
    return html`<div class="${side}"><h4>${capital(label)}</h4><pre>${shorten(said, MOST_CHARACTERS)}</pre></div>`;
  });
  const curl = curlOf(finding);
  const rest = text.facts.filter((fact) => !isContrasted(fact));
  return html`<details class="finding ${tone}" id="${failure.id}"${open && html` open`}>
    <summary>${mark(tone, 'failed')}<h3 class="title">${oneLine(finding.title)}</h3><span class="notes">${tag(severity, tone)} ${others.join(' · ')}</span></summary>
    <div class="body">
    ${steps.length > 0 && html`<ol class="steps">${steps.map(step)}</ol>`}
    ${sides.length > 0 && html`<div class="contrast">${sides}</div>`}
    ${facts(rest.map(([label, said]) => [capital(label), value(label, said, text, context)]))}
    ${curl !== '' && html`<div class="exhibit"><h4>With curl</h4><pre class="command">${curl}</pre></div>`}${context.template !== 'minimal' && evidence(failure, context)}
    </div></details>\n`;
}

const capital = (label: string) => label.charAt(0).toUpperCase() + label.slice(1);

function step({ number, tool, parameters, outcome }: StepText): Html {
  return html`<li value="${number}"><pre><b>${tool}</b> ${parameters}</pre><pre class="quiet">→ ${outcome}</pre></li>\n`;
}

function value(label: Label, text: string, { finding, failure }: FindingText, context: Context): Content {
  switch (label) {
    case 'tests':
      return list([failure, ...failure.related], (test) => named(test, context.template !== 'minimal'), 5);
    case 'issue': {
      const action = context.report.issues.find(({ test_ids }) => test_ids.includes(failure.id))?.action;
      return [
        finding.issue && issueLink(finding.issue, context.directory),
        action && html` ${tag(ISSUE_STATES[action])}`,
      ];
    }
    case 'again':
      return html`<pre class="command">${text}</pre>`;
    case 'cause':
    case 'fix':
      return html`<p class="claude">${text}</p>`;
    case 'tools':
    case 'quote':
    case 'stderr':
      return code(text, 2000);
    default:
      return shorten(text, MOST_CHARACTERS);
  }
}

/** The steps may be a replay's, whose values are others. Another runner's failure has no steps, so its evidence is open. */
function evidence(failure: Failure, { report: { run }, show }: Context): Content {
  const { id, turns = [], related } = failure;
  const exhibit = ({ label, text }: Exhibit) => {
    const title = run.imported_from
      ? label.replace('Server stderr', 'Error output').replace('Reply text', 'Output')
      : label;
    return html`<div class="exhibit"><h4>${title}</h4><pre tabindex="0">${text}</pre></div>\n`;
  };
  const parts = [...evidenceOf(failure).map(exhibit), ...(turns.length > 0 ? [conversation(turns)] : [])];
  return [
    parts.length > 0 &&
      html`<details class="fold"${Boolean(run.imported_from) && html` open`}><summary>As first seen, in ${oneLine(id)}</summary><div class="evidence">${parts}</div></details>`,
    show([failure, ...related].flatMap((test) => test.attachments ?? [])),
  ];
}

function conversation(turns: ClaudeTurn[]): Html {
  const turn = ({ role, tool, text }: ClaudeTurn) =>
    html`<b>${role}</b> ${tool && html`calls ${code(tool)}`}<pre>${shorten(text, MOST_CHARACTERS)}</pre>`;
  return html`<div class="exhibit"><h4>Claude’s turns (${figure(turns.length)})</h4>${list(turns, turn, 40)}</div>`;
}
