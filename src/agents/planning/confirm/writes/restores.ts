import { soundsUndoing } from '../../../../contract/draft/names.js';
import type { Resource } from '../../../../contract/types.js';
import { nameOf } from '../../../../contract/types.js';
import type { Study } from '../study.js';

/** What a new record refuses may bring back a deleted one. It is no action of the resource, since no other law's record takes it. */
export async function confirmRestores(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober, refused } = study;
  const remove = resource.delete.find((call) => !model.isBroken(call) && !call.after?.length);
  if (!remove || model.stuck.has(resource)) return;
  for (const [op, call] of refused) {
    const place = model.placeOf(call);
    if (place?.resource !== resource || place.role !== 'actions' || !soundsUndoing(op) || op.guess === 'delete')
      continue;
    const on = script.make(resource, { fill: 'plain' });
    const write = script.restore(call, on, script.send(remove, { on }));
    if (!(await prober.reply(write))) continue;
    refused.delete(op);
    model.calls.push(Object.assign(call, { undoes: nameOf(remove) }));
    model.standings.set(op.name, { kind: 'works' });
  }
  await prober.tidy();
}
