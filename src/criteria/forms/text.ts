import { previewTyped } from '../../core/json-text.js';
import { execBounded } from '../../core/regex.js';
import { count } from '../../core/text.js';
import { type Determination, type Form, form, verb, yesAndNo } from '../form.js';
import { longest, map, shape } from '../grammar.js';
import { AMOUNT, constant, PATTERN, type Range, TEXT } from '../operands.js';
import { decodings } from '../search/escapes.js';

const TIMES = longest([
  map(shape`${AMOUNT} time[s]`, ([amount]) => amount),
  constant<Range>('[exactly|only] once', (times) => times === 1),
  constant<Range>('[exactly] twice', (times) => times === 2),
  constant<Range>('at least once', (times) => times >= 1),
  constant<Range>('at most once', (times) => times <= 1),
]);

/** What can be said of any text: the Output, or a string in the response. */
export const TEXT_FORMS: Form<string>[] = [
  ...yesAndNo(verb('(start|begin) with', '(starts|begins) with'), TEXT, (text: string, start) =>
    seen(text, text.startsWith(start)),
  ),
  ...yesAndNo(verb('end with', 'ends with'), TEXT, (text: string, end) => seen(text, text.endsWith(end))),
  ...yesAndNo(verb('match [[the] (pattern|regex)]', 'matches [[the] (pattern|regex)]'), PATTERN, matchesPattern),
  form(shape`(contains|includes) ${TEXT} ${TIMES}`, (text: string, wanted, allowed) => {
    if (wanted === '') return { actual: 'an empty text cannot be counted' };
    const times = Math.max(...textsFor(wanted, text).map((each) => each.split(wanted).length - 1));
    return { met: allowed(times), actual: `${count(times, 'time')} in ${previewTyped(text)}` };
  }),
];

export function containsText(text: string, wanted: string): Determination {
  if (wanted === '') return { actual: 'an empty text cannot be looked for' };
  const holder = textsFor(wanted, text).find((each) => each.includes(wanted));
  return holder === undefined ? seen(text, false) : foundAt(holder, holder.indexOf(wanted));
}

export function matchesPattern(text: string, pattern: RegExp): Determination {
  for (const each of [text, ...decodings(text)]) {
    const match = execBounded(pattern, each);
    if (match && textsFor(match[0], text).includes(each)) return foundAt(each, match.index);
  }
  return seen(text, false);
}

/** White space alone is looked for as it was sent: JSON on one line stays on one line, whatever its strings hold. */
const textsFor = (wanted: string, text: string) => (wanted.trim() === '' ? [text] : [text, ...decodings(text)]);

const seen = (text: string, met: boolean): Determination => ({ met, actual: previewTyped(text) });

/** A match deep in a long text is shown with what surrounds it. */
function foundAt(text: string, index: number): Determination {
  return seen(index < 120 ? text : `…${text.slice(index - 40, index + 200)}`, true);
}
