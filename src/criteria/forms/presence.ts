import { previewTyped } from '../../core/json-text.js';
import type { Path } from '../../core/path.js';
import {
  type Determination,
  type Form,
  fixed,
  IS,
  IS_NOT,
  misfit,
  neither,
  not,
  type Predicate,
  together,
  verb,
} from '../form.js';
import { after, type Joined, joined, longest, map, type Reader, shape } from '../grammar.js';
import { MARKED_NAME, NAME } from '../names.js';
import { locate, type Place } from '../search/locate.js';
import { isBlank } from '../search/look-alikes.js';

const one = (name: Path): Joined<Path> => ({ items: [name] });
// A bare word before "fields" describes them, as in "timestamp fields". Only a list of words names them.
const several = (names: Joined<Path>) => (names.joiner ? names : undefined);

/** `id field`, `field "id"`, `id and name fields`. */
const NAMED_FIELDS: Reader<Joined<Path>> = longest([
  map(shape`[a|an|the] ${NAME} (field|key|property)`, ([name]) => one(name)),
  map(after('[a|the] (field|key|property) [named|called]', NAME), one),
  map(shape`[the] ${joined(NAME)} (fields|keys|properties)`, ([names]) => several(names)),
  map(after('[the] (fields|keys|properties)', joined(NAME)), several),
]);

/** After "has" and "with", quotes or backticks are enough to show that a name is a field's. */
const ANY_FIELDS = longest([NAMED_FIELDS, after('[a|an]', joined(MARKED_NAME))]);

/** The fields that an object must have. */
export const FIELDS: Form<Place> = map(ANY_FIELDS, hasFields);

const [HAS, HAS_NOT] = verb('have', 'has');

/** Whether a value is there. These are the only forms that are asked about one that is not. */
export const PRESENCE_FORMS: Form<Place>[] = [
  fixed(`exist[s]|(should|must) exist|[${IS}] present`, exists),
  fixed(`(does|do|should|must) not exist|${IS_NOT} present|${IS} (absent|missing)`, (place: Place) =>
    not(exists(place)),
  ),
];

/** Whether an object has fields. */
export const FIELD_FORMS: Form<Place>[] = [
  after(`${HAS}|have`, FIELDS),
  map(after('contain[s]|include[s]', NAMED_FIELDS), hasFields),
  neither(map(after(`${HAS_NOT}|(has|have) no`, ANY_FIELDS), eachField)),
  neither(map(after('(does|do) not (contain|include)|contains no', NAMED_FIELDS), eachField)),
];

function exists({ value = null, absence }: Place): Determination {
  if (!absence) return { met: true, actual: previewTyped(value) };
  return absence.kind === 'misfit'
    ? misfit(absence.why)
    : { met: false, actual: absence.why, nearMiss: absence.nearMiss };
}

function hasField(name: Path): Predicate<Place> {
  return (place, variables) => {
    if (place.absence) return misfit(place.absence.why);
    const found = locate(place, name, variables);
    const determination = exists(found);
    if (determination.met) return { met: true, actual: `${found.label} is ${determination.actual}` };
    const deeper = locate(place, [{ kind: 'descend' }, ...name], variables);
    if (determination.nearMiss || deeper.value === undefined || isBlank(deeper.value)) return determination;
    const advice = `It is there deeper down. Write "${found.label} does not exist" for this level, or "${deeper.label} does not exist" for any.`;
    return { ...determination, nearMiss: advice };
  };
}

function eachField({ items, joiner }: Joined<Path>): Joined<Predicate<Place>> {
  return { items: items.map(hasField), joiner };
}

function hasFields(names: Joined<Path>): Predicate<Place> {
  return together(eachField(names));
}
