import { oneLine } from '../../core/text.js';
import { REQUIREMENT_STATUS } from '../sections/requirements.js';
import type { ReportData } from '../types.js';
import { requirementsPassed } from '../wording.js';
import { mark, more, type Section, table, tag, testLink } from './parts.js';
import { html } from './template.js';

const [MOST_REQUIREMENTS, MOST_TESTS] = [2000, 20];

/** Each requirement, with its tests and findings. Tests are links only on a page that has them. */
export function requirementsSection(report: ReportData, hasTests: boolean): Section | undefined {
  if (!report.requirements) return undefined;
  const cards = new Map(report.findings.map(({ id }, i) => [id, report.failures[i]?.id]));
  const rows = table(
    ['State', 'Requirement', 'Tests', 'Findings'],
    report.requirements,
    ({ id, text, state, reason, tests, findings }) => [
      tag(state, REQUIREMENT_STATUS[state]),
      html`<b>${oneLine(id)}</b> ${oneLine(text, 1000)}`,
      [
        tests
          .slice(0, MOST_TESTS)
          .map((test) => html`<div>${mark(test.status)} ${hasTests ? testLink(test.id) : oneLine(test.id)}</div>`),
        more(tests.length - MOST_TESTS),
        reason && html`<p class="quiet">${reason}</p>`,
      ],
      findings.length > 0 &&
        findings.map((each) => html`<div><a href="#${cards.get(each.id)}">${oneLine(each.title)}</a></div>`),
    ],
    MOST_REQUIREMENTS,
  );
  const title = 'Requirements';
  return {
    id: 'requirements',
    title,
    link: title,
    aside: requirementsPassed(report),
    body: html`<div class="panel">${rows}</div>`,
  };
}
