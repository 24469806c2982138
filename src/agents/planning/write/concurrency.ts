import { stringifyJson } from '../../../core/json-text.js';
import { compose } from '../compose.js';
import { keyOf } from '../knowledge.js';
import { listName } from '../ledger.js';
import type { Operation } from '../model/types.js';
import { plural } from '../model/vocabulary.js';
import { SUCCEEDS } from '../script.js';
import { shows } from '../views.js';
import { AT_ONCE, concerns } from './concerns.js';
import type { Desk } from './desk.js';

/** Things that are made at the same moment all survive. */
export function concurrency(desk: Desk, op: Operation): void {
  const { resource } = op;
  const key = keyOf(op);
  const views = desk.views(resource);
  const named = views.filter(({ mentions }) => mentions > 0);
  const list = named.find(({ single, query }) => !single && !query);
  const view = list ?? named.find(({ query }) => query?.form === 'token') ?? views.find(({ single }) => single);
  if (op.role !== 'create' || !resource || !view || !desk.script.sharesParents(resource)) return;
  const fields = { execution_mode: 'full', concern: concerns.atOnce } as const;
  const thing = desk.make(op, {}, { name: `accepts ${AT_ONCE} calls at once`, ...fields });
  const others = Array.from({ length: AT_ONCE - 1 }, () => compose(op, { beside: thing }, desk.script));
  thing.madeBy.together = others.map(({ parameters }) => ({ parameters }));
  const calls = [thing.call, ...others];
  const mentioned = calls.map(({ label }) => label && `Output mentions ${stringifyJson(label.text)}`);
  const name = `All ${AT_ONCE} ${plural(resource.name)} that were made at once survive`;
  if (list) desk.look(list, thing, mentioned, { name, ...fields });
  else if (view.query)
    for (const [i, call] of calls.entries()) desk.look(view, { ...thing, call }, [mentioned[i]], { name, ...fields });

  // Reading each by its id shows two that were given the same one. The cleanup list has the ids in the calls' order.
  const getter = views.find(({ single }) => single);
  const target = getter?.op.target;
  const listed =
    thing.madeBy.creates?.[listName(resource)] &&
    desk.knowledge.deleterOf(resource)?.target?.item.type === target?.item.type;
  if (!getter || !target || (key ? view !== getter : !listed)) return;
  for (const [i, call] of calls.entries()) {
    const own = key ? ([call.values.get(key)].flat()[0] ?? null) : `\${${listName(resource)}[${i - AT_ONCE}].id}`;
    const pass_criteria = [SUCCEEDS, ...shows({ ...getter, record: undefined }, { ...thing, call })];
    const values = [[target, target.list ? [own] : own] as const];
    desk.test(
      getter.op,
      { on: thing, values },
      { name: `shows number ${i + 1} of those made at once`, pass_criteria, needs: [thing.madeBy], ...fields },
    );
  }
}
