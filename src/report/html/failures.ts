import { groupBy } from '../../core/lists.js';
import { count, oneLine } from '../../core/text.js';
import type { Cause } from '../../results/causes.js';
import type { RenderOptions } from '../renderers.js';
import type { Failure, ReportData } from '../types.js';
import { failureCard } from './failure-card.js';
import { gallery } from './gallery.js';
import { facts, figure, list, named, type Section, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

/** The rest are in the list of tests, which the browser builds a page at a time. */
const MOST_CARDS = 100;
const MOST_OPEN = 5;

/** The failures by cause, with the known ones in a section of their own. */
export function causeSections(report: ReportData, options: RenderOptions): Section[] {
  const isMinimal = options.template === 'minimal';
  const shown = cardsByCause(report);
  const context = { report, directory: options.directory, show: gallery(options) };
  const open = new Set([...shown].flatMap(([{ known }, failures]) => (known ? [] : failures)).slice(0, MOST_OPEN));
  const article = (cause: Cause) => {
    const failures = shown.get(cause);
    if (!failures) return false;
    if (isMinimal)
      return causeArticle(cause, html`<div class="names">${list(cause.tests, (test) => named(test, false), 20)}</div>`);
    return causeArticle(cause, [
      failures.map((failure) => failureCard(failure, open.has(failure), context)),
      leftOut(cause.failures.length - failures.length, 'more failure', false),
    ]);
  };
  return [...groupBy(report.causes, ({ known }) => known === true)].map(([known, causes]) => {
    const tests = causes.reduce((sum, cause) => sum + cause.count, 0);
    return {
      id: known ? 'known' : 'failures',
      title: known ? 'Known failures' : 'Failures',
      link: known ? 'Known' : 'Failures',
      aside: `${count(tests, 'test')}, ${known ? 'accepted for now' : count(causes.length, 'likely cause')}`,
      body: [causes.map(article), leftOut(causes.filter((cause) => !shown.has(cause)).length, 'more cause', isMinimal)],
    };
  });
}

/** The failures that get a card. The causes take turns, so that a large one does not crowd out the others. */
export function cardsByCause({ causes, failures }: ReportData): Map<Cause, Failure[]> {
  const byId = groupBy(failures, ({ id }) => id);
  const turns = causes.flatMap((cause) => cause.failures.map((id, turn) => ({ cause, id, turn })));
  const chosen = turns.sort((a, b) => a.turn - b.turn).slice(0, MOST_CARDS);
  return new Map(
    [...groupBy(chosen, ({ cause }) => cause)].map(([cause, entries]) => [
      cause,
      entries.flatMap(({ id }) => byId.get(id)?.shift() ?? []),
    ]),
  );
}

function causeArticle({ name, count: tests, severity, likely_cause, what_to_try, known }: Cause, body: Content): Html {
  return html`<article class="cause ${known ? 'skip' : 'fail'}">
    <header><span class="count" role="img" aria-label="${count(tests, 'test')}" title="${count(tests, 'test')}">${figure(tests)}</span>
    <h3>${oneLine(name)} ${severity && tag(severity, known ? 'skip' : 'fail')}</h3>
    ${facts([
      ['Likely cause', likely_cause],
      ['What to try', what_to_try],
    ])}</header>
    ${body}</article>\n`;
}

function leftOut(amount: number, noun: string, isMinimal: boolean): Content {
  const link = html` <a href="#tests" data-status="fail">See every failed test</a>`;
  return amount > 0 && html`<p class="more">${count(amount, noun)} left out here.${!isMinimal && link}</p>`;
}
