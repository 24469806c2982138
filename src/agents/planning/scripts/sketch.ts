import { markIn } from '../../../contract/draft/values.js';
import { fieldSetBy } from '../../../contract/notation.js';
import type { Call, Resource } from '../../../contract/types.js';
import { type Json, textsIn } from '../../../core/json.js';
import type { TestCase } from '../../../plan/types.js';

type Links = 'needs' | 'checks' | 'if_accepted' | 'if_refused';

/** A test before it has an id. It points at other tests, and not at their ids. */
export interface Sketch extends Omit<TestCase, 'id' | Links> {
  needs: Sketch[];
  checks?: Sketch;
  if_accepted?: Sketch;
  if_refused?: Sketch;
  /** The call of the contract that it makes, and the value of each parameter. */
  call?: Call;
  values?: ReadonlyMap<string, Json>;
}

/** A record that the plan makes, with what it should hold by now. */
export interface Fixture {
  resource: Resource;
  /** The variable that holds its key. */
  variable: string;
  /** The call that makes it, and the test with that call. */
  create: Call;
  made: Sketch;
  /** The test that stores its key: `made`, or a look at a list. */
  keyed: Sketch;
  fields: Map<string, { value: Json; by: Sketch }>;
  /** The records that its create named, by parameter. */
  parents: Map<string, Fixture>;
  /** The children that have been made for calls that act on one, by the name of that call. */
  children: Map<string, Fixture>;
  /** The other records that calls on it have named, so that the next call names the same. */
  linked: Map<Resource, Fixture>;
  /** What has been done to it for calls that need that first. */
  done: Map<string, Sketch>;
}

export const SUCCEEDS = 'Call succeeds';
export const REFUSED = 'Returns error response';
export const FLAGGED = [REFUSED, 'Error is flagged'];
export const EITHER = 'Call succeeds or returns error response';

/** A call that the server may accept or refuse. */
export const LENIENT = { mode: 'edge_case', pass_criteria: [EITHER] } satisfies Partial<Sketch>;

export const copesWith = (what: string, more?: Partial<Sketch>): Partial<Sketch> => ({
  ...LENIENT,
  name: `copes with ${what}`,
  ...more,
});

/** A call that the server may refuse. If it answers, this has to hold. */
export const refusedOr = (criterion: string): Partial<Sketch> => ({
  ...LENIENT,
  pass_criteria: [`${REFUSED} or ${criterion}`],
});

/** The fields of a record that hold a text of ours. */
export const markedFields = ({ fields }: Fixture) =>
  [...fields].flatMap(([name, { value }]) => (markIn(value) ? name : []));

export function ancestorsOf({ parents }: Fixture): Fixture[] {
  return [...parents.values()].flatMap((parent) => [parent, ...ancestorsOf(parent)]);
}

/** The text that a record is known by now, with the field that holds it. A `search` may go by another. */
export function labelOf(
  { create, fields }: Fixture,
  search?: Call,
): { field: string; text: string; mark: string } | undefined {
  const field = search?.finds ?? fieldSetBy(create, create.marker) ?? '';
  const value = fields.get(field)?.value;
  const mark = markIn(value);
  const text = textsIn(value ?? null).find((each) => mark && each.includes(mark));
  // A search may repeat the mark that it was asked for, so what comes before the mark is looked for too.
  return mark && text
    ? { field, mark, text: `${/[\w-]{0,4}$/.exec(text.slice(0, text.indexOf(mark)))?.[0]}${mark}` }
    : undefined;
}
