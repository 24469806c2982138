import { isObject, type Json, type JsonObject } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { compose } from '../compose.js';
import type { Thing } from '../drafts.js';
import { keyOf } from '../knowledge.js';
import { about } from '../model/slots.js';
import type { Operation } from '../model/types.js';
import { plural } from '../model/vocabulary.js';
import { EITHER } from '../script.js';
import { holdsAll, shows } from '../views.js';
import type { Desk } from './desk.js';
import { REFUSED } from './negatives.js';

const AT_ONCE = 5;
const UNIQUE =
  /\bunique\b|\b(fails?|errors?|refus\w+|reject\w*)\b[^.]{0,60}\b(exists|duplicate|taken|in use)|must not (already )?exist/i;
const FORGIVES = /\b(ignor\w+|skip\w*|silent\w*|overwrit\w+|replac\w+|ensure|idempotent|merg\w+)\b/i;

/** One key names one thing, whether it is sent twice in a row or twice in a batch. */
export function duplicates(desk: Desk, op: Operation): void {
  const { resource } = op;
  if (op.role !== 'create' || !resource || op.upsert) return;
  const key = keyOf(op);
  const unique = key ?? op.slots.find((slot) => slot.required && !slot.ref && /\bunique\b/i.test(about(slot)));
  const said = `${op.description} ${unique ? about(unique) : ''}`;
  const [view] = desk.views(resource);
  // A key that is only part of a thing's identity, as a tag's text is, may be used again.
  const addressed =
    desk.knowledge.about(resource).some((other) => other.role === 'read' && other.target) || UNIQUE.test(said);
  if (!unique || !addressed || !view) return;
  const thing = desk.script.make(op, { full: true });
  const values = [[unique, thing.call.values.get(unique) ?? null] as const];
  const refused = UNIQUE.test(said) && !FORGIVES.test(said) && !unique.path.includes(0);
  const concern = `${op.label} keeps ${unique.name} unique`;
  const again = desk.test(
    op,
    { beside: thing, full: true, values },
    {
      name: `${refused ? 'refuses' : 'copes with'} a ${unique.name} that is taken`,
      mode: 'negative',
      pass_criteria: refused ? REFUSED : [EITHER],
      needs: [thing.madeBy],
      concern,
    },
  );
  if (!key) return;
  const once = (made: Thing) =>
    lister ? [`Output contains ${stringifyJson(made.call.label?.text)} at most ${lister.mentions} times`] : [];
  const lister = thing.call.label
    ? desk.views(resource).find((each) => !each.single && !each.query && each.mentions > 0)
    : undefined;
  if (lister)
    desk.look(lister, thing, once(thing), {
      name: `${op.label} makes no second ${resource.name} with one ${key.name}`,
      mode: 'edge_case',
      needs: [again.draft],
      concern,
    });
  if (!FORGIVES.test(said)) {
    const kept = holdsAll(view, thing);
    const fields = {
      name: `${op.label} does not replace an existing ${resource.name}`,
      mode: 'edge_case' as const,
      needs: [again.draft],
      concern,
    };
    desk.look(view, thing, kept, fields);
  }

  const batchKey = key.path[1] === 0 ? String(key.path[0]) : undefined;
  if (!batchKey || !lister) return;
  const twice = desk.make(
    op,
    {},
    { name: `copes with one ${key.name} twice in a batch`, mode: 'edge_case', pass_criteria: [EITHER], concern },
  );
  const items = twice.madeBy.parameters[batchKey];
  twice.madeBy.parameters = {
    ...twice.madeBy.parameters,
    [batchKey]: Array.isArray(items) ? [...items, ...items] : (items ?? null),
  };
  desk.look(lister, twice, once(twice), {
    name: `${op.label} stores one ${resource.name} for a ${key.name} that a batch has twice`,
    mode: 'edge_case',
    concern,
  });
}

/** Every item of a batch is stored, and not only the first. */
export function batches(desk: Desk, op: Operation): void {
  const key = keyOf(op);
  const list = desk.views(op.resource).find((view) => !view.single && !view.query && view.mentions > 0);
  const batchKey = key?.path[1] === 0 ? String(key.path[0]) : undefined;
  if (op.role !== 'create' || !op.resource || !list || !batchKey) return;
  const thing = desk.make(op, {}, { name: `makes two ${plural(op.resource.name)} in one batch` });
  const other = compose(op, { beside: thing }, desk.script);
  const itemsOf = (parameters: JsonObject): Json[] => [parameters[batchKey] ?? []].flat().filter(isObject);
  thing.madeBy.parameters = {
    ...thing.madeBy.parameters,
    [batchKey]: [...itemsOf(thing.madeBy.parameters), ...itemsOf(other.parameters)],
  };
  thing.madeBy.needs.push(...other.needs);
  for (const handle of Object.values(thing.madeBy.creates ?? {})) {
    for (const [name, source] of Object.entries(handle)) handle[name] = source.replace('[0]', '[*]');
  }
  const labels = [thing.call.label, other.label].flatMap((label) =>
    label ? [`Output mentions ${stringifyJson(label.text)}`] : [],
  );
  desk.look(list, thing, labels, { name: `${op.label} stores every item of a batch` });
}

/** Writes that are sent together all survive. */
export function concurrency(desk: Desk, op: Operation): void {
  const { resource } = op;
  const views = desk.views(resource).filter((view) => view.mentions > 0);
  const list = views.find((view) => !view.single && !view.query) ?? views.find((view) => view.query?.form === 'token');
  const getter = keyOf(op) && views.find((view) => view.single);
  if (op.role !== 'create' || !resource || !(list ?? getter) || !desk.script.sharesParents(resource)) return;
  const fields = { execution_mode: 'full', concern: 'concurrent writes' } as const;
  const thing = desk.make(op, {}, { name: `accepts ${AT_ONCE} calls at once`, ...fields });
  const others = Array.from({ length: AT_ONCE - 1 }, () => compose(op, { beside: thing }, desk.script));
  thing.madeBy.together = others.map(({ parameters }) => ({ parameters }));
  const name = `All ${AT_ONCE} ${plural(resource.name)} that were made at once survive`;
  if (list && !list.query) {
    desk.look(
      list,
      thing,
      [thing.call, ...others].map(({ label }) => label && `Output mentions ${stringifyJson(label.text)}`),
      { name, ...fields },
    );
    return;
  }
  const view = list ?? getter;
  for (const call of view ? [thing.call, ...others] : []) {
    const key = keyOf(op);
    const each = { ...thing, call };
    if (!view || !call.label) continue;
    const criteria = view.query
      ? [`Output mentions ${stringifyJson(call.label.text)}`]
      : shows({ ...view, record: undefined }, each);
    const look = desk.look(view, each, criteria, { name, ...fields });
    if (look && !view.query && key)
      look.parameters = compose(
        view.op,
        {
          on: thing,
          values: view.op.target
            ? [[view.op.target, view.op.target.list ? [call.values.get(key) ?? null] : (call.values.get(key) ?? null)]]
            : [],
        },
        desk.script,
      ).parameters;
  }
}
