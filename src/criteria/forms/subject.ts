import { field, isObject } from '../../core/json.js';
import { isPlural, type Path, type Segment } from '../../core/path.js';
import type { Variables } from '../../core/template.js';
import { count } from '../../core/text.js';
import type { Reply } from '../../mcp/reply.js';
import { type Clause, onContent } from '../clause.js';
import { type Determination, type Form, misfit, type Predicate, together, twoReadings } from '../form.js';
import { after, checked, joined, longest, map, type Reach, type Reader, shape, token } from '../grammar.js';
import { certaintyOf, LABEL, startsAtRoot } from '../names.js';
import { pluralAmbiguity } from '../plural.js';
import { denialReach } from '../reach.js';
import { locate, locateEach, type Place, type Present } from '../search/locate.js';
import { labelledNumbers } from '../sums/labelled.js';
import { checklistClauses, listCalled } from './checklist.js';
import { COLLECTION_FORMS } from './collection.js';
import { nameOrText } from './contains.js';
import { FIELD_FORMS, PRESENCE_FORMS } from './presence.js';
import { withList } from './returns.js';
import { bareText, EQUALITY_FORMS, SINGLE_FORMS, STRING_FORM } from './value.js';

const ANY_VALUE = [...FIELD_FORMS, whenPresent([...EQUALITY_FORMS, ...SINGLE_FORMS, STRING_FORM, ...COLLECTION_FORMS])];

const OF_ITEM = predicates(ANY_VALUE);
const OF_RESPONSE = predicates([checked(longest(ANY_VALUE), (_, words) => nameOrText(words))]);
export const OF_FIELD = predicates([...PRESENCE_FORMS, ...ANY_VALUE]);
const OF_MATCHES = predicates([
  ...PRESENCE_FORMS,
  checked(whenPresent([...EQUALITY_FORMS, ...COLLECTION_FORMS]), (_, words) => pluralAmbiguity(words)),
]);
/** `Name equals "x"` can only be about a value. "Note exists" and `File contains "x"` may be about the world. */
const OF_GUESS = predicates([whenPresent([...EQUALITY_FORMS, ...SINGLE_FORMS])]);

const THE_RESULT: Segment = { kind: 'key', key: 'result' };

/** A path from the response. A plain word counts only where no article makes it a noun of the sentence. */
const SURE_PATH = pathOf(['sure']);
const PATH = longest([
  pathOf(['sure', 'plain']),
  after('the', SURE_PATH),
  after('[the] field', pathOf(['sure', 'plain'])),
  map(shape`[the] ${pathOf(['sure', 'plain'])} field`, ([path]) => path),
]);

const RESULT = token(({ word, source }) => (word === 'result' ? source : undefined));
const GUESS = token((name) => (certaintyOf(name) && name.path?.length === 1 ? name.word : undefined));
const ITEM = '(result|item|entry|element|record|row)';
const EACH_PATH = longest([
  after(`(each|every) [${ITEM} (in|of)|of]`, SURE_PATH),
  after('all [items (in|of)]', SURE_PATH),
]);

/** Clauses about a value in the response. */
export const VALUE_CLAUSES: Reader<Clause>[] = [
  about(shape`[the] ${RESULT} ${OF_RESPONSE}`, aboutResult),
  about(shape`${only(PATH, (path) => path.length === 0)} ${OF_RESPONSE}`, at),
  about(shape`${only(PATH, (path) => path.length > 0 && !isPlural(path))} ${OF_FIELD}`, at),
  about(shape`${only(PATH, isPlural)} ${OF_MATCHES}`, at),
  about(shape`[the] ${GUESS} ${OF_GUESS}`, aboutGuess),
  about(shape`${only(EACH_PATH, (path) => path.length > 0)} ${OF_FIELD}`, (reply, path, check, variables) =>
    each(
      locateEach(whole(reply), fromRoot(reply, isPlural(path) ? path : [...path, { kind: 'each' }]), variables),
      check,
    ),
  ),
  about(
    shape`${shape([`((each|every) ${ITEM}|all (results|items|entries)) [(in|of) [the] response]`])} ${OF_ITEM}`,
    ({ response }, _words, check, variables) =>
      withList(response, (list) => each(locateEach(list, [{ kind: 'each' }], variables), check)),
  ),
  about(shape`(each|every) ${LABEL} ${predicates(FIELD_FORMS)}`, ({ response }, noun, check, variables) =>
    listCalled(response, noun, (list) => each(locateEach(list, [{ kind: 'each' }], variables), check)),
  ),
  ...checklistClauses(OF_ITEM),
];

const FIELDS_OF_PART = shape`${only(PATH, (path) => path.length > 0)} ${longest(FIELD_FORMS)}`;

/** After `Each result has "id"` or `response.user has "id"`, a bare name may be a field of that or of the response. */
export const subjectReach: Reach = (first, second, joiner) => {
  const name = second.find(({ word }) => word !== 'the' && word !== 'field');
  const opening = first[0]?.word ?? '';
  if (!name?.path || name.word === 'result' || startsAtRoot(name.path)) return undefined;
  if (/^(each|every|all)$/.test(name.word ?? '') || !longest(VALUE_CLAUSES)(second, 0)) return undefined;
  if (opening === 'no' && joiner === 'or' && first.length === 2)
    return `"No" may or may not reach past "or". To deny both, write two criteria. If not, write response.${name.source}.`;
  if (!/^(each|every|all)$/.test(opening) && !FIELDS_OF_PART(first, 0)) return undefined;
  return `${name.source} may be a field of the response, or of what comes before it. Write response.${name.source}, or its whole path, such as: Each response.items[*].${name.source} …`;
};

type Check = (place: Place) => Determination;

function about<T>(
  reader: Reader<[T, Predicate<Place>]>,
  decide: (reply: Reply, subject: T, check: Check, variables: Variables) => Determination,
): Reader<Clause> {
  return map(reader, ([subject, predicate]) =>
    onContent(({ reply, variables }) => decide(reply, subject, (place) => predicate(place, variables), variables)),
  );
}

function at(reply: Reply, path: Path, check: Check, variables: Variables): Determination {
  const steps = fromRoot(reply, path);
  const place = locate(whole(reply), steps, variables);
  const seen = check(place);
  const [first] = steps;
  if (!seen.misfit || typeof reply.response !== 'string' || steps.length > 1 || first?.kind !== 'key') return seen;
  // Sums read a number by its label in prose. Here the author may have meant that too, or a field of JSON.
  const number = labelledNumbers(reply.response).get(first.key);
  if (number === undefined || !check({ label: place.label, value: Number(number) }).met) return seen;
  return twoReadings(
    `the reply is prose, with ${number} for ${first.key}`,
    'Write "Output contains …" for prose, or add "Returns valid JSON" if it must be JSON.',
  );
}

/** `result.id` starts at the response, unless that has a field of this name. */
function fromRoot({ response }: Reply, path: Path): Path {
  return path[0] === THE_RESULT && field(response, 'result') === undefined ? path.slice(1) : path;
}

function whole({ response, text, content }: Reply): Place {
  // A reply that is only an image has no text, yet it is not empty.
  const value = response === '' && content.some(({ type }) => type !== 'text') ? content : response;
  return { label: 'response', value, output: text };
}

/** "Result" is the response, unless that has a field of this name, in which many servers wrap their value. */
function aboutResult(reply: Reply, written: string, check: Check): Determination {
  const value = field(reply.response, 'result');
  if (value === undefined) return check(whole(reply));
  if (written === 'result' || Object.keys(reply.response ?? {}).length === 1)
    return check({ label: 'response.result', value });
  return twoReadings(`"${written}" could be response or response.result`, 'Write the one that is meant.');
}

function aboutGuess({ response }: Reply, word: string, check: Check): Determination {
  const fields = isObject(response) ? Object.entries(response).filter(([key]) => key.toLowerCase() === word) : [];
  const [key, value] = fields[0] ?? [];
  if (fields.length === 1 && !isObject(value)) return check({ label: `response.${key}`, value });
  return { actual: `cannot tell what "${word}" is in this reply; write a path, such as response.${word}` };
}

/** An empty list is unmet: it would let a tool that finds nothing pass every statement about what it finds. */
function each(places: Place[], check: Check): Determination {
  const items = places.filter(({ absence }) => absence?.kind !== 'empty');
  if (items.length === 0) return { met: false, actual: places[0]?.absence?.why ?? 'the list is empty' };
  let open: Determination | undefined;
  for (const item of items) {
    const { met, actual, ambiguous } = check(item);
    if (met) continue;
    const determination = { met, actual: actual.includes(item.label) ? actual : `${item.label}: ${actual}`, ambiguous };
    if (met === false) return determination;
    open ??= determination;
  }
  return open ?? { met: true, actual: `true of ${count(items.length, 'item')}` };
}

function predicates(forms: Form<Place>[]): Form<Place> {
  return map(joined(longest(forms), denialReach), together);
}

function whenPresent(forms: Form<Present>[]): Form<Place> {
  return map(
    longest(forms),
    (predicate): Predicate<Place> =>
      (place, variables) => {
        const { value, absence, label } = place;
        if (value === undefined) return misfit(absence?.why ?? `${label} is missing`);
        const determination = predicate({ ...place, value }, variables);
        const text = determination.misfit ? bareText(place) : undefined;
        return text === undefined ? determination : predicate({ label, value: text }, variables);
      },
  );
}

function pathOf(certainties: ReturnType<typeof certaintyOf>[]): Reader<Path> {
  return token((name) => {
    const { path, word } = name;
    if (!path || word === 'result' || !certainties.includes(certaintyOf(name))) return undefined;
    if (/^`?result[.[]/i.test(name.source)) return [THE_RESULT, ...path.slice(1)];
    return startsAtRoot(path) ? path.slice(1) : path;
  });
}

function only(reader: Reader<Path>, accepts: (path: Path) => boolean): Reader<Path> {
  return map(reader, (path) => (accepts(path) ? path : undefined));
}
