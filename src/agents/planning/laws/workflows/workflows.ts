import { valueFor } from '../../../../contract/draft/values.js';
import { readMoves } from '../../../../contract/notation.js';
import { batchOf, type Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { groupBy } from '../../../../core/lists.js';
import type { Model } from '../../model.js';
import { type Change, changesOf, movesState, reach, waysOf } from '../../scripts/changes.js';
import type { Script } from '../../scripts/script.js';
import { REFUSED } from '../../scripts/sketch.js';
import { type Law, promised, promisedOf } from '../law.js';
import { ruleOn, tryChange } from './one-change.js';
import { always } from './totals.js';

/** In each state, a call that is accepted has a lasting effect, one that is refused has none, and totals match their parts. */
export const workflows: Law = {
  phase: 'Workflows',
  wordings: {
    effect: {
      fault: '{tool} reports success and has no lasting effect',
      because: 'a call that reports success has an effect',
      rank: 'basic',
    },
    'forbidden-move': {
      fault: '{tool} is accepted[ on a record that is {subject}| in states that forbid it]',
      because: "the contract's states do not allow it",
      wholesale: true,
    },
    move: {
      fault: '{tool} does not make its move[ from {subject}|]',
      because: "the contract's states allow it",
      wholesale: true,
    },
    'needs-child': {
      fault: '{tool} is accepted on a record with no {subject}',
      because: 'its description asks for one',
    },
    mirror: {
      fault: '{tool} disagrees with the reader of one record',
      because: 'what is written reads back, everywhere',
      rank: 'broad',
    },
    repeated: {
      fault: '{tool} counts twice when it is repeated',
      because: 'a move that has been made has nothing left to do',
    },
    total: {
      fault: '{tool} leaves {subject} wrong',
      because: 'a total matches its parts after each change',
      rank: 'basic',
    },
  },
  ofResource(resource, scenario, model) {
    const view = model.closeUpOf(resource);
    const changes = changesOf(model, resource).filter(
      ({ child }) => !child || !model.isPiece(child) || resource.states || resource.always,
    );
    if (!view || !(resource.states || resource.always || resource.actions.length > 0)) return;
    if (resource.always) {
      scenario('adds up when it is new', (script) => {
        const fixture = script.record(resource);
        always(script, fixture, fixture.made);
      });
    }
    const moves = readMoves(resource.states);
    const ways = resource.states ? waysOf(model, resource) : new Map([['', []]]);
    for (const [state, way] of ways) {
      const moveOf = ({ name }: Change) => moves.find(({ call, from }) => call === name && from === state);
      const isQuiet = (change: Change) => resource.states && !moveOf(change) && !ruleOn(resource, change, state);
      const where = state && ` when ${state}`;
      // Where the records stay, they are used sparingly: all that is to be refused can be tried on one.
      const taken = way.flatMap(({ call }) => call.after ?? []);
      const needsMore = ({ call }: Change) =>
        call.after?.some((name) => !movesState(resource, name) && !taken.includes(name));
      const isShared = (change: Change) =>
        !needsMore(change) &&
        (isQuiet(change) || (!model.permissions.disposable && ruleOn(resource, change, state)?.refused));
      for (const change of changes.filter(
        (each) => !isShared(each) && !isQuiet(each) && isWorthIt(model, resource, each, state, way),
      ))
        scenario(`${change.name}${where}`, (script) =>
          tryChange(script, reach(script, resource, way, [change]), change, state, moveOf(change)?.to),
        );
      // One that is wrongly accepted spoils the record for those after it.
      for (const some of groupBy(changes.filter(isShared), (change) => moveOf(change)?.call).values())
        scenario(`refusals${where}`, (script) => {
          const fixture = reach(script, resource, way, some);
          for (const change of some) tryChange(script, fixture, change, state, undefined);
          for (const sketch of script.sketches.filter(({ law }) => law))
            sketch.concern = `${resource.name} refusals${where} ${some[0].name}`;
        });
    }
    for (const call of resource.actions) {
      const texts = model.op(call).parameters.filter(isRemark);
      const { from = '', to } = moves.find((move) => move.call === nameOf(call)) ?? {};
      const way = ways.get(from);
      if (texts.length > 0 && way && model.echoes.has(call) && !call.name)
        scenario(`${nameOf(call)} with its texts`, (script) => {
          const change = { call, name: nameOf(call) };
          const values = Object.fromEntries(texts.map((each, i) => [each.label, valueFor(each, i, script.draw())]));
          tryChange(script, reach(script, resource, way, [change]), change, from, to, values);
        });
      for (const child of promisedOf(call, 'refused without'))
        scenario(`${nameOf(call)} with no ${child}`, (script) => childless(script, resource, call, child));
    }
  },
};

const isRemark = ({ kind, required, list, sense = 'long', given }: Parameter) =>
  kind === 'text' && !required && !list && sense === 'long' && given === undefined;

function childless(script: Script, resource: Resource, call: Call, child: string): void {
  const { model } = script;
  const items = model.op(createOf(resource)).parameters.filter(batchOf);
  if (items.some(({ required }) => required)) return;
  const on = script.make(resource, { fill: 'plain' });
  // A create may take the first children itself.
  for (const item of items) delete on.made.parameters[String(item.path[0])];
  const bare = model.place({ ...call, after: undefined }, resource, 'actions');
  const test = { law: 'needs-child', subject: child, name: `refuses a ${resource.name} with no ${child}` };
  script.send(bare, { on }, { ...test, ...promised(call, `refused without ${child}`, [REFUSED]) });
}

/** What the other laws show of a new record's updates, deletes and children need not be shown again. */
function isWorthIt(model: Model, resource: Resource, change: Change, state: string, way: readonly Change[]): boolean {
  const isAction = resource.actions.includes(change.call);
  const isDelete = resource.delete.includes(change.call);
  if (ruleOn(resource, change, state)) return true;
  if (isAction) return !change.call.name || way.length === 0 || model.isCheap(resource);
  return !isDelete && (resource.always !== undefined || (way.length > 0 && !change.child));
}
