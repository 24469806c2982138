import { leavesOf } from '../../core/json.js';
import { asText, previewTyped, tryParseJson } from '../../core/json-text.js';
import type { Reply } from '../../mcp/reply.js';
import { onContent } from '../clause.js';
import {
  type Determination,
  type Form,
  fixed,
  type Predicate,
  together,
  twoReadings,
  verb,
  yesAndNo,
} from '../form.js';
import { after, joined, longest, map } from '../grammar.js';
import { TEXT } from '../operands.js';
import { decodings, withEscaped } from '../search/escapes.js';
import { hasToken } from '../search/mentions.js';
import { CONTAINS } from './contains.js';
import { containsText, TEXT_FORMS } from './text.js';
import { EQUALS } from './value.js';

const shown = ({ text }: Reply, met: boolean): Determination => ({ met, actual: previewTyped(text) });

export const isValidJson = (reply: Reply) => shown(reply, tryParseJson(reply.text) !== undefined);

const OUTPUT_FORMS: Form<Reply>[] = [
  ...yesAndNo(CONTAINS, TEXT, ({ text }: Reply, wanted) => containsText(text, wanted)),
  ...yesAndNo(verb('mention'), TEXT, mentions),
  ...yesAndNo(EQUALS, TEXT, (reply: Reply, wanted) => shown(reply, reply.text === wanted)),
  fixed('is empty', (reply: Reply) => shown(reply, reply.text.trim() === '')),
  fixed('is (not empty|non-empty)', (reply: Reply) => shown(reply, reply.text.trim() !== '')),
  fixed('is [valid] json', isValidJson),
  map(
    longest(TEXT_FORMS),
    (predicate): Predicate<Reply> =>
      ({ text }, variables) =>
        predicate(text, variables),
  ),
];

/** Clauses about the text of the reply. */
export const OUTPUT_CLAUSE = map(after('[the] (output [text]|response text)', joined(longest(OUTPUT_FORMS))), (list) =>
  onContent(({ reply, variables }) => together(list)(reply, variables)),
);

function mentions(reply: Reply, wanted: string): Determination {
  if (wanted === '') return { actual: 'an empty text cannot be looked for' };
  const { text, response } = reply;
  const isIn = (each: string, sought = wanted) => withEscaped(sought).some((way) => hasToken(each, way, 'value'));
  const actual = previewTyped(text);
  const grouped = /^-?\d[\d.]*$/.test(wanted) ? byGrouping(reply, wanted) : undefined;
  if (grouped) return grouped;
  if (wordsOf(text).some((each) => isIn(each))) return { met: true, actual };
  const texts = [text, asText(response)].flatMap(wordsOf);
  if (texts.some((each) => isIn(each))) return { met: true, actual: previewTyped(response) };
  const inOtherCase = texts.some((each) => isIn(each.toLowerCase(), wanted.toLowerCase()));
  const advice = 'It is there in another letter case. Use a pattern: /x/ for this case alone, or /x/i for any.';
  return { met: false, actual, nearMiss: inOtherCase ? advice : undefined };
}

/** In JSON an escape runs into the next word, so that `\n1` would hide `1` and show `n1`. */
function wordsOf(text: string): string[] {
  const decoded = decodings(text);
  return decoded.length > 0 && tryParseJson(text) !== undefined ? decoded : [text, ...decoded];
}

const GROUPED = /(?<![\d,])\d{1,3}(?:(?:[,'’\u00a0\u202f]| (?=0))\d{3}){1,9}(?!\d)/g;
const FRACTION = /(?<=\d)\/(?=\d)|(?<=(?<![\d,])\d{1,20}),(?=\d\d?(?!,?\d))/g;

/** The determination for a number that hangs on whether `1,234` or `1/2` is one number or two. `1,000` can only be one. */
function byGrouping({ text, response }: Reply, wanted: string): Determination | undefined {
  const scalars = [...leavesOf(response), ...(tryParseJson(text) === undefined ? [text] : [])].map(asText);
  const isIn = (read: (scalar: string) => string) => scalars.some((each) => hasToken(read(each), wanted, 'value'));
  const digits = (number: string) => number.replace(/\D/g, '');
  const asOne = isIn((each) => each.replace(GROUPED, digits).replace(FRACTION, ':'));
  const asTwo = isIn((each) => each.replace(GROUPED, (number) => (/\D0/.test(number) ? digits(number) : number)));
  const actual = previewTyped(text);
  if (asOne !== asTwo)
    return twoReadings(actual, 'A mark between digits may join or part them. Use "Output contains", or a path.');
  return asOne === isIn((each) => each) ? undefined : { met: asOne, actual };
}
