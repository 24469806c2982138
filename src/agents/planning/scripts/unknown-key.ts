import { concrete, farNumber, markIn, valueFor } from '../../../contract/draft/values.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { field, type Json } from '../../../core/json.js';
import { fits } from '../../../schema/fits.js';
import { chosenBy } from '../model.js';
import type { Script } from './script.js';

const NO_UUID = '00000000-0000-4000-8000-000000900001';

/** A key of the right form that no record has. One that is written to has our marker where it can. */
export function unknownKey(
  script: Script,
  resource: Resource | undefined,
  parameter: Parameter,
  isWrite: boolean,
): Json | undefined {
  const { model } = script;
  const { item, kind } = parameter;
  const [create] = resource?.create ?? [];
  const isProvable =
    !isWrite ||
    model.permissions.disposable ||
    (resource && model.closeUpOf(resource)?.key) ||
    model
      .viewsOf(resource as Resource)
      .some((view) => view.at && (model.parentsOf(view).length > 0 || (model.sizes.get(view) ?? 9) < 5));
  if (kind === 'number') return isProvable && farNumber(item, 0) > 9999 ? farNumber(item, 0) : undefined;
  const draw = script.draw();
  const template = create && field(create.with, chosenBy(create) ?? '');
  if (typeof template === 'string') return script.fresh(create as Call, chosenBy(create as Call) ?? '');
  const example = String((resource && model.examples.get(resource)) ?? '');
  const formed = [
    // Nothing of a random key stays, so that the same seed gives the same plan.
    example.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,}/i, (random) =>
      random.includes('-') ? NO_UUID : '900001'.padStart(random.length, '0'),
    ),
    example.replace(/\d+$/, '900001'),
    example.replace(/[\da-f](?=[\da-f]{0,7}$)/g, '9'),
    NO_UUID,
  ];
  const wellFormed =
    isProvable && !(create && chosenBy(create)) ? formed.filter((each) => each !== example && /\d/.test(each)) : [];
  const marked = valueFor({ ...parameter, list: false }, 0, draw);
  const candidates =
    isWrite && markIn(marked) ? [marked] : [...wellFormed, ...(isProvable || markIn(marked) ? [marked] : [])];
  return candidates.find((each) => fits(item, concrete(each)));
}
