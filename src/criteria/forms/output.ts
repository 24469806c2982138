import { mapStrings } from '../../core/json.js';
import { asText, previewTyped, tryParseJson } from '../../core/json-text.js';
import type { Reply } from '../../mcp/reply.js';
import { onContent } from '../clause.js';
import { type Finding, type Form, fixed, type Predicate, together, verb, yesAndNo } from '../form.js';
import { after, joined, longest, map } from '../grammar.js';
import { hasToken, withEscaped } from '../mentions.js';
import { TEXT } from '../operands.js';
import { CONTAINS } from './collection.js';
import { containsText, TEXT_FORMS } from './text.js';
import { EQUALS } from './value.js';

const shown = ({ text }: Reply, met: boolean): Finding => ({ met, actual: previewTyped(text) });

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

function mentions(reply: Reply, wanted: string): Finding {
  if (wanted === '') return { actual: 'an empty text cannot be looked for' };
  const spellings = withEscaped(wanted);
  const isIn = (text: string) => spellings.some((spelling) => hasToken(text, spelling, 'value'));
  if (isIn(reply.text)) return shown(reply, true);
  // In JSON text an escape such as \n runs into the next word, so the strings are also searched one by one.
  let found = isIn(asText(reply.response));
  mapStrings(reply.response, (text) => (found ||= isIn(text)));
  return found ? { met: true, actual: previewTyped(reply.response) } : shown(reply, false);
}
