import { oneLine, withCommas } from '../../core/text.js';
import type { Counts, IssueLink, Status } from '../../results/types.js';
import { issueSpan } from '../sections/outline.js';
import { MARKS, STATUS_WORDS, tally } from '../wording.js';
import { type Content, type Html, html } from './template.js';

/** The most entries of a list or a table, so that the page opens quickly whatever the run. */
const MOST_ENTRIES = 100;

/** A part of the page. One with a `link` is in the bar at the top. */
export interface Section {
  id: string;
  title: string;
  link?: string;
  /** A few quiet words beside the title. */
  aside?: Content;
  body: Content;
}

export const figure = withCommas;

export const code = (text: string, length = 200) => html`<code>${oneLine(text, length)}</code>`;

export const tag = (text: string, tone: Status = 'skip') => html`<span class="tag ${tone}">${text}</span>`;

/** A status as a sign, so that nothing depends on colour. */
export const mark = (status: Status, label = STATUS_WORDS[status]) =>
  html`<span class="mark ${status}" role="img" aria-label="${label}" title="${label}">${MARKS[status]}</span>`;

/** `✓ 12  ✗ 1`. */
export const marks = (counts: Counts) =>
  tally(counts).map(
    ({ status, amount }) => html`<span class="${status} toned">${MARKS[status]} ${figure(amount)}</span>`,
  );

/** `12 passed, 1 failed`. */
export const spoken = (counts: Counts) =>
  tally(counts)
    .map(({ status, amount }) => `${figure(amount)} ${STATUS_WORDS[status]}`)
    .join(', ');

/** The segments of a bar, as wide as their shares. */
export const shares = (counts: Counts) =>
  tally(counts).map(({ status, amount }) => html`<i class="${status}" style="flex-grow:${amount}"></i>`);

export const testLink = (id: string) => html`<a class="id" href="#${id}">${oneLine(id)}</a>`;

/** A test's id and name. It is `linked` only where the page has the test. */
export const named = ({ id, name }: { id: string; name: string }, linked = true) =>
  html`${linked ? testLink(id) : html`<span class="id">${oneLine(id)}</span>`} ${oneLine(name)}`;

export function issueLink(issue: IssueLink, directory: string | undefined): Html {
  const span = issueSpan(issue, directory);
  if (typeof span === 'string' || span.kind !== 'link') return code(typeof span === 'string' ? span : span.text);
  return html`<a href="${span.href}" rel="noreferrer">${oneLine(span.text)}</a>`;
}

/** A list of the first items, which says how many more there are. */
export function list<T>(items: readonly T[], show: (item: T) => Content, most = MOST_ENTRIES): Html | false {
  const entries = items.slice(0, most).map((item) => html`<li>${show(item)}</li>\n`);
  return items.length > 0 && html`<ul class="list">${entries}</ul>${more(items.length - most)}`;
}

/** A table of the first items, which says how many more there are. A column with nothing in it is left out. */
export function table<T>(
  columns: string[],
  items: readonly T[],
  cells: (item: T) => Content[],
  most = MOST_ENTRIES,
): Html | false {
  if (items.length === 0) return false;
  const rows = items.slice(0, most).map(cells);
  const filled = [...columns.entries()].filter(([i]) => rows.some((row) => row[i]));
  const head = filled.map(([, column]) => html`<th scope="col">${column}</th>`);
  const body = rows.map(
    (row) => html`<tr>${filled.map(([i, column]) => html`<td data-label="${column}">${row[i]}</td>`)}</tr>\n`,
  );
  return html`<table class="table"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>${more(items.length - most)}`;
}

/** Labelled values. One that has nothing to say is left out. */
export function facts(entries: [label: string, value: Content][]): Html | false {
  const filled = entries.filter(([, value]) => value);
  const rows = filled.map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>\n`);
  return filled.length > 0 && html`<dl class="facts">${rows}</dl>`;
}

/** A titled box, or nothing when it would be empty. */
export const panel = (title: Content, body: Content) =>
  Boolean(body) && html`<div class="panel"><h3>${title}</h3>${body}</div>\n`;

export const more = (amount: number) => amount > 0 && html`<p class="more">and ${figure(amount)} more</p>`;
