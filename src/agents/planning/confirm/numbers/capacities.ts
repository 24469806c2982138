import { type Room, writeRoom } from '../../../../contract/notation.js';
import { isAmount, type Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, type Resource } from '../../../../contract/types.js';
import { fits } from '../../../../schema/fits.js';
import type { How } from '../../scripts/how.js';
import { roomFor, SMALL_ROOM, unitsOf } from '../../scripts/rooms.js';
import type { Study } from '../study.js';

const AMPLE = 9;

const isSize = (each: Parameter) =>
  isAmount(each) && !each.list && fits(each.item, SMALL_ROOM) && fits(each.item, SMALL_ROOM + 3);

/** A number of a parent is its room if calls are soon refused when it is small, and are not when it is larger. */
export async function findCapacities(study: Study, resource: Resource): Promise<void> {
  const { model } = study;
  const calls = [...resource.create.slice(0, 1), ...resource.actions].filter(
    (call) => !call.name && !call.after?.length && !model.isBroken(call),
  );
  for (const call of model.stuck.has(resource) ? [] : calls)
    for (const [of, owner] of model.parentsOf(call).filter(([, each]) => each !== resource && !model.stuck.has(each))) {
      const sizes = [...model.settersOf(createOf(owner))].filter(
        ([name, each]) => isSize(each) && model.drawn.get(owner)?.get(name) !== 'stock',
      );
      for (const [field, { item }] of sizes.slice(0, 2)) {
        call.fills ??= await roomBy(study, call, { field, of }, Math.min(AMPLE, item.maximum ?? AMPLE));
        if (call.fills?.startsWith(`${field} of ${of}`)) model.noteDrawn(owner, field, 'room');
      }
    }
  await study.prober.tidy();
}

async function roomBy(
  { script, prober, model }: Study,
  call: Call,
  room: Room,
  ample: number,
): Promise<string | undefined> {
  /** How many of these calls a new record takes, if it then refuses one. */
  async function taken(size: number, calls: How['values'][]): Promise<number | undefined> {
    const { enter } = roomFor(script, call, room, size) ?? {};
    for (const [i, values] of calls.entries()) {
      const trial = enter && (await prober.run(enter({}, { values }).write));
      if (trial?.kind !== 'works') return trial?.kind === 'refused' ? i : undefined;
    }
    return calls.length;
  }
  const some = Array.from({ length: SMALL_ROOM + 2 }, () => ({}));
  const few = await taken(SMALL_ROOM, some);
  if (!few || few === some.length || (await taken(ample, some)) !== some.length) return undefined;
  for (const by of few > 1 ? unitsOf(model, call) : [])
    if (
      fits((model.parameter(call, by) as Parameter).item, SMALL_ROOM) &&
      (await taken(SMALL_ROOM, [{ [by]: SMALL_ROOM }, { [by]: SMALL_ROOM }])) === 1
    )
      return writeRoom({ ...room, by });
  return writeRoom(room);
}
