import { canonicalJson } from '../../core/digest.js';
import type { Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import type { Path } from '../../core/path.js';
import type { Variables } from '../../core/template.js';
import { count } from '../../core/text.js';
import { type Determination, type Form, IS, misfit, type Predicate, twoReadings, wrongType } from '../form.js';
import { after, longest, map, phrase, shape } from '../grammar.js';
import { NAME } from '../names.js';
import { locateEach, type Present } from '../search/locate.js';
import { readQuantity } from '../sums/quantities.js';

type Check = (values: Json[]) => Determination;

const SORTED = `${IS} (sorted|ordered)`;
const WAY = longest([
  phrase('[,] ([in] (ascending|increasing|alphabetical) [order]|asc|(oldest|lowest|smallest) first)', 1),
  phrase('[,] ([in] (descending|decreasing) [order]|desc|(newest|latest|highest|largest) first)', -1),
]);
const UNIQUE = `${IS} [all] (unique|distinct)|(has|have|contains) no duplicates`;

/** Whether a list is in order, and whether it holds anything twice. */
export const ORDER_FORMS: Form<Present>[] = [
  phrase(SORTED, by([], inOrder(1))),
  map(after(`${SORTED}|${IS}`, WAY), (way) => by([], inOrder(way))),
  map(shape`(is|are) (sorted|ordered) by ${NAME}`, ([name]) => by(name, inOrder(1))),
  map(shape`(is|are) (sorted|ordered) by ${NAME} ${WAY}`, ([name, way]) => by(name, inOrder(way))),
  map(shape`(is|are) [sorted|ordered] ${WAY} (by|of) ${NAME}`, ([way, name]) => by(name, inOrder(way))),
  phrase(UNIQUE, by([], distinct)),
  map(after(`(${UNIQUE}) by|(has|have) no duplicate`, NAME), (name) => by(name, distinct)),
];

function by(name: Path, check: Check): Predicate<Present> {
  return (place, variables: Variables) => {
    if (!Array.isArray(place.value)) return wrongType(place.value, 'a list');
    const items = place.value.length > 0 ? locateEach(place, [{ kind: 'each' }, ...name], variables) : [];
    const lost = items.find(({ absence }) => absence)?.absence;
    return lost ? misfit(lost.why) : check(items.map(({ value = null }) => value));
  };
}

/** Servers differ in how they order texts, and in where they put `null`, so any of the usual ways will do. */
function inOrder(way: number): Check {
  return (all) => {
    const actual = preview(all);
    const filled = all.filter((value) => value !== null);
    const values = all[0] === null ? all.slice(all.length - filled.length) : all.slice(0, filled.length);
    if (values.includes(null)) return { met: false, actual: `null is among the values: ${actual}` };
    const breaks = <T>(items: T[], compare: (a: T, b: T) => number) =>
      items.findIndex((item, i) => i > 0 && compare(items[i - 1] as T, item) * way > 0);

    const sizes = values.map(readQuantity);
    const texts = values.filter((value) => typeof value === 'string');
    const isMeasured = sizes.every((size) => size && size.kind === sizes[0]?.kind);
    if (!isMeasured && texts.length < values.length)
      return { actual: `${actual} is not a list of numbers, dates or texts; name a field with "by"` };
    const asText = () => Math.min(...TEXT_ORDERS.map((order) => breaks(texts, order)));
    const measures = sizes.map((each) => each?.size);
    const at = isMeasured ? breaks(measures, plainly) : asText();
    if (at === -1) return { met: true, actual };
    if (sizes[0]?.kind === 'number' && texts.length === values.length && asText() === -1)
      return twoReadings(actual, 'They are in order as texts, and not as numbers.');
    return {
      met: false,
      actual: `${preview(values[at - 1] ?? null, 60)} comes before ${preview(values[at] ?? null, 60)} in ${actual}`,
    };
  };
}

const plainly = <T>(a: T, b: T) => Number(a > b) - Number(a < b);

const TEXT_ORDERS: ((a: string, b: string) => number)[] = [
  plainly,
  (a, b) => plainly(a.toLowerCase(), b.toLowerCase()),
  (a, b) => a.localeCompare(b, 'en', { sensitivity: 'base' }),
  (a, b) => a.localeCompare(b, 'en', { sensitivity: 'base', numeric: true }),
];

function distinct(values: Json[]): Determination {
  const seen = new Set<string>();
  const twice = values.find((value) => seen.size === seen.add(canonicalJson(value)).size);
  if (twice === undefined) return { met: true, actual: `${count(values.length, 'item')}, each different` };
  return { met: false, actual: `${preview(twice, 80)} is there more than once in ${preview(values)}` };
}
