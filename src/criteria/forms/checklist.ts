import pluralize from 'pluralize';
import { field, isObject, type Json, nodesOf } from '../../core/json.js';
import { asText, previewTyped } from '../../core/json-text.js';
import type { Path } from '../../core/path.js';
import { folded } from '../../core/text.js';
import { type Clause, onContent } from '../clause.js';
import { type Determination, type Form, IS, misfit, type Predicate, together, twoReadings } from '../form.js';
import { after, joined, longest, map, phrase, type Reader, shape, token } from '../grammar.js';
import { LABEL, MARKED_NAME } from '../names.js';
import { AMOUNT, VALUE } from '../operands.js';
import { locate, type Place, type Present } from '../search/locate.js';
import { hasItems } from './collection.js';
import { withList } from './returns.js';
import { containsText } from './text.js';
import { equals, isOfKind, KIND } from './value.js';

// The clipped wording of checklists in Markdown, where backticks mark a field and a noun stands for a list.

const CODE_NAME: Reader<Path> = (tokens, at) =>
  tokens[at]?.code && tokens[at].value === undefined ? MARKED_NAME(tokens, at) : undefined;
const OPENING = token(({ word }) => (word === '(' ? word : undefined));
const CLOSING = token(({ word }) => (word === ')' ? word : undefined));

const OF_KIND = map(
  KIND,
  (kind): Predicate<Present> =>
    (place, variables) =>
      isOfKind(place, kind(variables)),
);
const WITH_VALUE = map(
  after('field (with value|set to)', VALUE),
  (wanted): Predicate<Present> =>
    (place, variables) =>
      equals(place, wanted(variables)),
);

/** `id`, `books` array, `label` (non-empty string), valid UUID `id`, `status` field with value "up". */
const DESCRIBED = longest<Predicate<Place>>([
  map(after('[a|an|the]', CODE_NAME), (name) => holds(name)),
  map(shape`[a|an|the] ${CODE_NAME} ${OF_KIND} [field]`, ([name, check]) => holds(name, check)),
  map(shape`[a|an|the] ${CODE_NAME} [field] ${OPENING} ${OF_KIND} ${CLOSING}`, ([name, , check]) => holds(name, check)),
  map(shape`${OF_KIND} ${CODE_NAME} [field]`, ([check, name]) => holds(name, check)),
  map(shape`[a|an|the] ${CODE_NAME} ${WITH_VALUE}`, ([name, check]) => holds(name, check)),
]);

/** Backticks also quote text, so a name that is no field must not be in the reply at all. */
function holds(name: Path, check?: Predicate<Present>): Predicate<Place> {
  return (place, variables) => {
    const found = locate(place, name, variables);
    const { value, label, absence } = found;
    if (value !== undefined) {
      const determination = check?.({ ...found, value }, variables) ?? { met: true, actual: previewTyped(value) };
      return { ...determination, actual: `${label} is ${determination.actual}` };
    }
    const text = name.flatMap((step) => (step.kind === 'key' ? step.key : [])).join('.');
    const asWords = containsText(place.output ?? asText(place.value ?? null), text);
    if (!check && typeof place.value === 'string') return asWords;
    const why = absence?.why ?? `${label} is missing`;
    return asWords.met
      ? twoReadings(why, `It is elsewhere in the reply. Write its path, or: Output contains "${text}"`)
      : misfit(why);
  };
}

const aboutResponse = (form: Form<Place>): Reader<Clause> =>
  map(form, (predicate) =>
    onContent(({ reply, variables }) =>
      predicate({ label: 'response', value: reply.response, output: reply.text }, variables),
    ),
  );

/** The reply's list, or the one that a noun names. One word of prose is surely no list. */
export function listCalled(
  response: Json,
  noun: string,
  check: (list: Present & { value: Json[] }) => Determination,
): Determination {
  const key = Object.keys(isObject(response) ? response : {}).find((name) => folded(name) === pluralize(noun));
  const value = key === undefined ? undefined : field(response, key);
  if (Array.isArray(value)) return check({ label: `response.${key}`, value });
  if (typeof response === 'string' && /^(?!no|empty)\p{L}+$/iu.test(response))
    return misfit(`${previewTyped(response)}, not a list`);
  const isList = Array.isArray(response) || Object.values(isObject(response) ? response : {}).some(Array.isArray);
  // The noun may mean a list inside each item.
  const isDeeper = nodesOf(response).some(({ path }) => folded(String(path.at(-1))) === pluralize(noun));
  if (isList && !isDeeper) return withList(response, check);
  return { actual: `cannot tell what the list is in ${previewTyped(response)}` };
}

/** `Response contains …`, `Array length is 2`, `Result count ≤ 9`, and `First item …` with what is said `ofItem`. */
export function checklistClauses(ofItem: Form<Place>): Reader<Clause>[] {
  const end = longest([phrase('[the] first', 0), phrase('[the] last', -1)]);
  const noun = longest([LABEL, phrase('item|result|entry|element|record|row', 'item')]);
  return [
    aboutResponse(map(after('[[the] response] (contains|includes)|[the] response has', joined(DESCRIBED)), together)),
    map(after(`[the] (array|list|result|results) (length|count|size) [${IS}|equals]`, AMOUNT), (amount) =>
      onContent(({ reply, variables }) =>
        listCalled(reply.response, 'result', ({ value }) => {
          const determination = hasItems(value, amount(variables));
          const stated = field(reply.response, 'count');
          if (typeof stated !== 'number' || amount(variables)(stated) === determination.met) return determination;
          return twoReadings(
            `${determination.actual}, and response.count is ${stated}`,
            'Write the path that is meant.',
          );
        }),
      ),
    ),
    map(shape`${end} ${noun} ${ofItem}`, ([index, name, predicate]) =>
      onContent(({ reply, variables }) =>
        listCalled(reply.response, name, (list) =>
          predicate(locate(list, [{ kind: 'index', index }], variables), variables),
        ),
      ),
    ),
  ];
}
