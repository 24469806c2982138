import { placeIn, readPlace } from '../../../../contract/notation.js';
import { isAmount } from '../../../../contract/operations.js';
import { createOf, type Resource } from '../../../../contract/types.js';
import { showing } from '../../scripts/expectations.js';
import type { Study } from '../study.js';

/** Above an hour in minutes and a dollar in cents. */
const LARGER = 197;

/** Prose may write a larger number in other units, as "3 h 17 min". A view that does so is not asked for it. */
export async function confirmNumbersInProse(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  const setters = [...model.settersOf(createOf(resource))].filter(
    ([, each]) => isAmount(each) && !each.list && (each.item.maximum ?? LARGER) > 60,
  );
  const views = model.viewsOf(resource).filter((view) => !view.at && setters.some(([name]) => placeIn(view, name)));
  if (views.length === 0 || model.stuck.has(resource)) return;
  const values = Object.fromEntries(
    setters.map(([, { label, item }], i) => [label, Math.min(LARGER + i * 2, item.maximum ?? 999)]),
  );
  const on = script.make(resource, { fill: 'plain', values });
  for (const view of (await prober.reply(on.keyed)) ? views : []) {
    const reply = await study.ask(view, { on });
    const isRewritten = (name: string) =>
      reply &&
      setters.some(([own]) => own === name) &&
      showing(view, on, [name]).some((each) => !prober.confirms(each, reply));
    view.shows = view.shows?.filter((place) => !isRewritten(readPlace(place).field));
  }
}
