import { oneLine, withCommas } from '../../core/text.js';
import type { Verdict } from '../../results/verdict.js';
import type { ReportData } from '../types.js';
import * as say from '../wording.js';
import { shares, spoken } from './parts.js';
import { type Content, type Html, html } from './template.js';

const ANSWERS: Record<Verdict, string> = {
  PASS: 'Ready to ship',
  FAIL: 'Not ready to ship',
  PARTIAL: 'This run cannot tell',
};

/** The top of the page: the verdict, the figures behind it, and the summary in plain words. */
export function overview(report: ReportData): Html {
  const { verdict, run, summary, executive_summary } = report;
  const status = say.VERDICT_STATUS[verdict];
  const origin = [run.server?.version, run.scope, run.imported_from, say.timestamp(run.started_at)];
  const sentences = executive_summary.filter((sentence) => sentence !== run.incomplete);
  return html`<section id="verdict" class="hero ${status}" aria-label="Verdict">
    <div class="answer">
    <div>
    <p class="origin"><b>${oneLine(report.title)}</b>${origin.map((text) => text && html` <span>${oneLine(text, 80)}</span>`)}</p>
    <h1><span class="verdict">${say.MARKS[status]} ${verdict}</span> ${verdict === 'PASS' && report.run.plan_tests ? 'Part of the plan passed' : ANSWERS[verdict]}</h1>
    <p class="why">${say.verdictDetail(report)}</p>
    </div>
    <dl class="figures">${figures(report).map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>
    </div>
    ${run.incomplete && html`<p class="notice error" role="note"><b>These results are incomplete.</b> ${oneLine(run.incomplete, 1000)}</p>`}
    ${summary.total_tests > 0 && html`<div class="shares" role="img" aria-label="${spoken(summary)}">${shares(summary)}</div>`}
    <p class="legend">${say.tally(summary).map(({ status, amount }) => html`<span class="${status}"><b class="toned">${say.MARKS[status]} ${withCommas(amount)}</b> ${say.STATUS_WORDS[status]}</span> `)}</p>
    <div class="prose"><p>${sentences.map((sentence) => oneLine(sentence, 1000)).join(' ')}</p>
    ${say.commentaryParagraphs(report).map((text) => html`<p class="claude">${text}</p>\n`)}</div>
    </section>`;
}

function figures({ summary, coverage, findings }: ReportData): [string, Content][] {
  const tools: [string, Content] = [
    'Tools tested',
    html`${withCommas(coverage.tested)}<small> of ${withCommas(coverage.total)}</small>`,
  ];
  return [
    ['Findings', withCommas(findings.filter(({ known_failure }) => known_failure === undefined).length)],
    ['Pass rate', html`${summary.pass_rate}<small>%</small>`],
    ...(coverage.total > 0 ? [tools] : []),
    ['Duration', say.duration(summary.duration_ms)],
  ];
}
