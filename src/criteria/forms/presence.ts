import { previewTyped } from '../../core/json-text.js';
import type { Path } from '../../core/path.js';
import {
  denied,
  type Finding,
  type Form,
  fixed,
  IS,
  IS_NOT,
  misfit,
  not,
  type Predicate,
  together,
  verb,
} from '../form.js';
import { after, type Joined, joined, longest, map, type Reader, shape } from '../grammar.js';
import { locate, type Place } from '../locate.js';
import { MARKED_NAME, NAME } from '../names.js';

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
  fixed(`exist[s]|(should|must) exist|${IS} present`, exists),
  fixed(`(does|do|should|must) not exist|${IS_NOT} present|${IS} (absent|missing)`, (place: Place) =>
    not(exists(place)),
  ),
];

/** Whether an object has fields. */
export const FIELD_FORMS: Form<Place>[] = [
  after(`${HAS}|have`, FIELDS),
  map(after('contain[s]|include[s]', NAMED_FIELDS), hasFields),
  map(after(`${HAS_NOT}|(has|have) no`, ANY_FIELDS), lacksFields),
  map(after('(does|do) not (contain|include)|contains no', NAMED_FIELDS), lacksFields),
];

function exists({ value = null, absence }: Place): Finding {
  if (!absence) return { met: true, actual: previewTyped(value) };
  return absence.kind === 'misfit' ? misfit(absence.why) : { met: false, actual: absence.why };
}

function hasField(name: Path): Predicate<Place> {
  return (place, variables) => {
    if (place.absence) return misfit(place.absence.why);
    const found = locate(place, name, variables);
    return found.absence ? exists(found) : { met: true, actual: `${found.label} is ${exists(found).actual}` };
  };
}

function hasFields({ items, joiner }: Joined<Path>): Predicate<Place> {
  return together({ items: items.map(hasField), joiner });
}

function lacksFields({ items, joiner }: Joined<Path>): Predicate<Place> | undefined {
  return joiner === 'and' ? undefined : together({ items: items.map((name) => denied(hasField(name))) });
}
