import { oneLine, withCommas } from '../../core/text.js';
import type { Counts, Status } from '../../results/types.js';
import { MARKS, STATUS_WORDS, tally } from '../wording.js';
import { html } from './template.js';

export const code = (text: string, length = 200) => html`<code>${oneLine(text, length)}</code>`;

export const tag = (text: string, tone: Status = 'skip') => html`<span class="tag ${tone}">${text}</span>`;

/** A status as a sign, so that nothing depends on colour. */
export const mark = (status: Status, label = STATUS_WORDS[status]) =>
  html`<span class="mark ${status}" role="img" aria-label="${label}" title="${label}">${MARKS[status]}</span>`;

/** `✓ 12  ✗ 1`. */
export const marks = (counts: Counts) =>
  tally(counts).map(
    ({ status, amount }) => html`<span class="${status} toned">${MARKS[status]} ${withCommas(amount)}</span>`,
  );

/** `12 passed, 1 failed`. */
export const spoken = (counts: Counts) =>
  tally(counts)
    .map(({ status, amount }) => `${withCommas(amount)} ${STATUS_WORDS[status]}`)
    .join(', ');

/** The segments of a bar, as wide as their shares. */
export const shares = (counts: Counts) =>
  tally(counts).map(({ status, amount }) => html`<i class="${status}" style="flex-grow:${amount}"></i>`);

export const more = (amount: number) => amount > 0 && html`<p class="more">and ${withCommas(amount)} more</p>`;
