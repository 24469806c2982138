import { type Room, roomOf } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf } from '../../../../contract/types.js';
import { fits } from '../../../../schema/fits.js';
import { snapshot } from '../../scripts/expectations.js';
import { roomFor, SMALL_ROOM } from '../../scripts/rooms.js';
import type { Script } from '../../scripts/script.js';
import { LENIENT, REFUSED, type Sketch, SUCCEEDS } from '../../scripts/sketch.js';
import { type Law, promised } from '../law.js';

const FULL = { law: 'overfull', subject: '', mode: 'negative', pass_criteria: [REFUSED] } satisfies Partial<Sketch>;

const ALL = { law: 'all-of-it', subject: '', mode: 'edge_case' } satisfies Partial<Sketch>;
const TOO_MUCH = { ...FULL, name: 'refuses more than there is room for' };

/** A record that has only so much room takes that much, and no more by any way. */
export const capacities: Law = {
  phase: 'Workflows',
  wordings: {
    overfull: {
      fault: '{tool} puts more into a record than it has room for',
      because: 'the server refuses other calls for lack of that room',
    },
  },
  ofCall(call, scenario, model) {
    const { resource, role } = model.placeOf(call) ?? {};
    const room = roomOf(call);
    const [, owner] = model.parentsOf(call).find(([label]) => label === room?.of) ?? [];
    if (!room || !resource || !owner) return;
    const whenFull = (name: string, go: (script: Script, full: Full) => void) =>
      scenario(name, (script) => {
        const full = filled(script, call, room);
        if (full) go(script, full);
      });
    whenFull('fills its room', (script, { enter, last }) => {
      // One of the places that are counted may be the owner's, as in a car.
      const guess = `Should ${nameOf(call)} fill all of ${room.field}`;
      Object.assign(last, ALL, promised(call, 'inclusive', [SUCCEEDS], room.by === undefined && guess));
      const elsewhere = role === 'actions' ? roomFor(script, call, room, SMALL_ROOM)?.enter() : undefined;
      const before = elsewhere && snapshot(script, elsewhere.on, { needs: [elsewhere.write] });
      const { write } = enter(
        { ...FULL, name: 'refuses one more than there is room for', needs: before && [before.taken] },
        { on: elsewhere?.on },
      );
      before?.keptBy(write);
    });
    const { by } = room;
    if (by && fits((model.parameter(call, by) as Parameter).item, SMALL_ROOM + 1))
      scenario('takes too much at once', (script) =>
        roomFor(script, call, room, SMALL_ROOM)?.enter(TOO_MUCH, { values: { [by]: SMALL_ROOM + 1 } }),
      );
    for (const end of model.endsOf(resource).filter(({ promises }) => promises?.restores))
      whenFull(`and room again after ${nameOf(end)}`, (script, { first, enter }) => {
        const test = { law: 'undo', subject: '', name: `takes the room that ${nameOf(end)} has freed` };
        const write = script.send(end, { on: first }, LENIENT);
        enter({ ...test, ...promised(end, 'restores', [SUCCEEDS]), checks: write, if_accepted: write });
      });
    for (const update of owner.update.filter((each) => model.settersOf(each).has(room.field)))
      whenFull(`and a smaller ${room.field}`, (script, { holder }) => {
        const { label, item } = model.settersOf(update).get(room.field) as Parameter;
        const before = fits(item, 1) && snapshot(script, holder);
        if (!before) return;
        const what = `a ${room.field} below what is taken`;
        const owed = promised(update, 'has_limit', [REFUSED], `Should ${nameOf(update)} refuse ${what}`);
        const test = { law: 'overfull', subject: '', name: `refuses ${what}`, ...owed, needs: [before.taken] };
        before.keptBy(script.send(update, { on: holder, fill: 'plain', values: { [label]: 1 } }, test));
      });
    for (const other of role === 'create' ? [...resource.update, ...resource.actions] : []) {
      const grows = [...model.settersOf(other).values()].find(({ label }) => label === room.by);
      const moves =
        model.op(other).guess === 'move' && model.parentsOf(other).filter(([, each]) => each === owner).length === 1;
      if (grows)
        whenFull(`and more by ${nameOf(other)}`, (script, { first }) =>
          script.send(other, { on: first, values: { [grows.label]: 2 } }, TOO_MUCH),
        );
      if (grows && !other.after?.length)
        scenario(`and all the room by ${nameOf(other)}`, (script) => {
          const { on } = roomFor(script, call, room, SMALL_ROOM)?.enter() ?? {};
          const test = { ...ALL, name: 'takes the last of the room' };
          if (on) script.send(other, { on, values: { [grows.label]: SMALL_ROOM } }, test);
        });
      if (moves)
        whenFull(`and one more by ${nameOf(other)}`, (script, { holder }) => {
          const { on } = roomFor(script, call, room, SMALL_ROOM)?.enter() ?? {};
          script.send(other, { on, under: [holder] }, { ...FULL, name: 'refuses a record for which there is no room' });
        });
    }
  },
};

type Full = NonNullable<ReturnType<typeof filled>>;

function filled(script: Script, call: Call, room: Room) {
  const own = roomFor(script, call, room, SMALL_ROOM);
  if (!own) return undefined;
  const first = own.enter();
  const last = own.enter({ ...LENIENT, name: 'takes the last of the room', needs: [first.write] }).write;
  script.premise = last;
  return { ...own, first: first.on, last };
}
