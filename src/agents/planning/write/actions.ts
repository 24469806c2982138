import { deepEqual, isObject, type Json } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { parsePath, valueAt } from '../../../core/path.js';
import { lookUp } from '../../../core/template.js';
import type { Thing } from '../drafts.js';
import { parameterSource } from '../ledger.js';
import { fieldName, isNumeric } from '../model/slots.js';
import type { Operation, Resource } from '../model/types.js';
import { singularWords } from '../model/vocabulary.js';
import { isMarked } from '../values.js';
import { holdsAll, lookingAt, type View } from '../views.js';
import { gone } from './deletes.js';
import type { Desk } from './desk.js';
import { REFUSED } from './negatives.js';

/** Verbs that promise a change of state, with the names of the flag that may record it. */
const STATE_VERBS: [verb: RegExp, flag: RegExp][] = [
  [/\b(complete|finish|done)\b/, /^(done|completed?|finished)$/],
  [/\b(close|resolve)\b/, /^(closed|resolved)$/],
  ...['archiv', 'pin', 'star', 'publish', 'approv', 'cancel', 'lock'].map((stem): [RegExp, RegExp] => [
    new RegExp(`\\b${stem}e?\\b`),
    new RegExp(`^${stem}\\w?ed$`),
  ]),
];

/** An action does what its verb says, as far as that can be known. */
export async function actions(desk: Desk, op: Operation): Promise<void> {
  const { resource } = op;
  const view = desk.views(resource).find(({ single }) => single);
  if (op.role !== 'action' || !resource || !view || !desk.knowledge.makerOf(resource)) return;
  if (op.slots.some((slot) => slot.names && desk.knowledge.recipeFor(op).set.has(slot)))
    return move(desk, op, view, resource);
  const effect = await effectOf(desk, op, view, resource);
  if (!effect) return;
  const thing = desk.script.fresh(resource, { apart: true });
  const { draft, call } = desk.test(op, { on: thing }, { name: 'accepts a call whose effect is then read' });
  const criteria = effect(
    thing,
    [...call.values].filter(([slot]) => !slot.ref).map(([, value]) => value),
  );
  desk.tidy(
    [thing],
    desk.look(view, thing, criteria, {
      name: `${op.label} has a lasting effect`,
      needs: [draft],
      concern: `${op.label} works`,
    }),
  );
}

type Effect = (thing: Thing, sent: Json[]) => string[];

async function effectOf(desk: Desk, op: Operation, view: View, resource: Resource): Promise<Effect | undefined> {
  const { set } = desk.knowledge.recipeFor(op);
  const inputs = [...set].filter((slot) => !slot.ref);
  const record = (thing: Thing) => view.record?.replace('=@]', () => `=\${${thing.variable}}]`);
  if (/^(append|prepend)$/.test(op.verb)) {
    const texts = (values: Json[]) =>
      values.filter(isMarked).map((text) => `Output contains ${stringifyJson(text.trimEnd())}`);
    const shown = (thing: Thing) =>
      [...thing.call.values]
        .filter(([slot]) => !slot.names && view.fields.has(fieldName(slot.words, resource)))
        .map(([, value]) => value);
    return (thing, sent) => [...texts(sent.slice(0, 1)), ...texts(shown(thing))];
  }
  const name = singularWords(op.label).join(' ');
  const flag = STATE_VERBS.find(([verb]) => verb.test(name))?.[1];
  if (
    !flag ||
    inputs.some((slot) => isNumeric(slot) || slot.item.type === 'boolean' || slot.item.enum) ||
    /\b(un|not|toggle|request)/.test(name) ||
    /toggl/i.test(op.description)
  )
    return undefined;
  const before = await recordAround(desk, op, view, resource);
  if (!before) return undefined;
  const flagged = Object.keys(before.was).find(
    (key) => flag.test(fieldName(singularWords(key), resource)) && before.was[key] === false,
  );
  if (flagged) return (thing) => [`${record(thing)}[${JSON.stringify(flagged)}] is true`.replace(/\["(\w+)"\]/, '.$1')];
  const status = Object.keys(before.was).find((key) => /^(status|state)$/i.test(key));
  // If something else records the change, the status may rightly stay.
  const elsewhere = Object.keys(before.now).some(
    (key) => key !== status && !/updat|modif|version|rev/i.test(key) && !deepEqual(before.was[key], before.now[key]),
  );
  if (!status || (elsewhere && deepEqual(before.was[status], before.now[status]))) return undefined;
  return (thing) => [`${record(thing)}.${status} does not equal ${stringifyJson(before.was[status])}`];
}

/** The thing's record just before the action and after it. */
async function recordAround({ lab, knowledge }: Desk, op: Operation, view: View, resource: Resource) {
  if (!lab || !view.record) return undefined;
  const thing = lab.script.fresh(resource, { apart: true });
  const path = parsePath(view.record.replace('=@]', () => `=\${${thing.variable}}]`))?.slice(1) ?? [];
  const read = async () => {
    const trial = await lab.run(lab.script.test(view.op, lookingAt(view, thing)).draft);
    const found =
      trial.kind === 'works'
        ? valueAt(trial.reply.response, path, (reference) => lookUp(reference, lab.variables))
        : undefined;
    return isObject(found) ? found : undefined;
  };
  const { draft } = lab.script.test(op, { on: thing });
  for (const step of knowledge.recipeFor(op).before.length > 0 ? draft.needs : []) await lab.run(step);
  const was = await read();
  const now = (await lab.run(draft)).kind === 'works' ? await read() : undefined;
  return was && now ? { was, now } : undefined;
}

/** What is moved arrives whole and leaves nothing; what is copied stays too. */
function move(desk: Desk, op: Operation, view: View, resource: Resource): void {
  const destination = op.slots.find((slot) => slot.names);
  if (!destination) return;
  const copies = /^(copy|cp|duplicate)$/.test(op.verb);
  const thing = desk.script.fresh(resource);
  const variable = `${thing.variable}_${copies ? 'COPY' : 'MOVED'}`;
  const { draft, call } = desk.test(
    op,
    { on: thing },
    { name: `takes ${resource.name} content to a new name`, store: { [variable]: parameterSource(destination) } },
  );
  const moved: Thing = { ...thing, variable, madeBy: draft, call: { ...thing.call, label: call.label } };
  const concern = `${op.label} works`;
  desk.look(view, moved, holdsAll(view, moved), { name: `${op.label} brings the content along`, concern });
  const original = copies ? holdsAll(view, thing) : [gone(view, thing)];
  desk.look(view, thing, original, {
    name: `${op.label} ${copies ? 'keeps' : 'removes'} the original`,
    mode: 'edge_case',
    needs: [draft],
    concern,
  });

  if (
    !/\b(destination|target|new \w+)\b[^.]{0,30}\bexists?\b[^.]{0,40}\b(fail|error|refus|reject)|\b(fails?|refuses?|errors?)\b[^.]{0,40}\b(exists|taken)|(never|not|n't) overwrit/i.test(
      op.description,
    )
  )
    return;
  const source = desk.script.fresh(resource);
  const occupant = desk.script.fresh(resource, { beside: source });
  const clash = desk.test(
    op,
    { on: source, values: [[destination, `\${${occupant.variable}}`]] },
    {
      name: 'refuses a destination that exists, as it says',
      mode: 'negative',
      pass_criteria: REFUSED,
      needs: [occupant.madeBy],
    },
  );
  desk.look(view, occupant, holdsAll(view, occupant), {
    name: `${op.label} leaves an existing destination alone`,
    mode: 'edge_case',
    needs: [clash.draft],
  });
}
