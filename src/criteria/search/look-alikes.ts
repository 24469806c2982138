import { deepEqual, field, isObject, type Json } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { formatPath } from '../../core/path.js';
import { folded } from '../../core/text.js';

/** Servers and their frameworks put the real reply under these. */
const WRAPPERS = ['result', 'data'];

/** Whether a value is null, or an empty string, list or object. */
export const isBlank = (value: Json) => [null, '', [], {}].some((blank) => deepEqual(value, blank));

/** The path from `holder` to what may have been meant by `key`, which it lacks. What is blank hides nothing. */
export function fieldLike(key: string, holder: Json): string | undefined {
  if (!isObject(holder)) return undefined;
  const [twin] = Object.entries(holder).find(([other, value]) => isSlip(key, other) && !isBlank(value)) ?? [];
  if (twin !== undefined) return formatPath('', [twin]);
  const wrapper = WRAPPERS.find((name) => !isBlank(field(field(holder, name), key) ?? null));
  return wrapper && formatPath('', [wrapper, key]);
}

/** Whether two values are equal but for their types, as `1` and `"1"` are. */
export const readsAlike = (a: Json, b: Json) => a !== null && b !== null && asText(a) === asText(b);

/** The same name but for its case and separators, or for one slip of the hand. Short names differ by little anyway. */
function isSlip(typed: string, other: string): boolean {
  const [a, b] = [folded(typed), folded(other)];
  if (a === b) return true;
  const longer = Math.max(a.length, b.length);
  let [start, end] = [0, 0];
  while (a[start] === b[start]) start++;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [x, y] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  if (longer < 4 || !/^\p{L}{1,4}$/u.test(x + y)) return false;
  if (x.length === 1 && y.length === 1) return longer >= 6;
  return (x + y).length === 1 || (x.length === 2 && y === `${x[1]}${x[0]}`);
}
