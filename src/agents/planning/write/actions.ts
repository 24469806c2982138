import { deepEqual, isObject, type Json, type JsonObject } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { compose } from '../compose.js';
import type { Call, Thing } from '../drafts.js';
import { findsIn } from '../explore/ids.js';
import { fieldName, isNumeric } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { isState, singularWords } from '../model/vocabulary.js';
import { isMarked } from '../values.js';
import { holds, holdsAll, lookingAt, recordOf, type View } from '../views.js';
import { AT_ONCE, concerns } from './concerns.js';
import type { Desk } from './desk.js';
import { traceOfEnding } from './endings.js';

/** What must hold of a thing after these calls. */
interface Effect {
  criteria(thing: Thing, calls: Call[]): (string | undefined)[];
  /** Each call adds to the last, so calls that come at once can lose one another. */
  addsUp?: boolean;
}

interface Scene {
  desk: Desk;
  op: Operation;
  view: View;
  resource: Resource;
  /** The arguments that are no references. */
  inputs: Slot[];
}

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
  if (op.role !== 'action' || !resource || !desk.knowledge.makerOf(resource)) return;
  if (!view) return traceOfEnding(desk, op, resource);
  const inputs = [...desk.knowledge.recipeFor(op).set].filter((slot) => !slot.ref);
  const scene = { desk, op, view, resource, inputs };
  const effect = inputs.some((slot) => slot.names)
    ? undefined
    : (appending(scene) ?? (await counting(scene)) ?? (await changingState(scene)));
  if (!effect) return traceOfEnding(desk, op, resource);
  for (const times of effect.addsUp && desk.wants('full') ? [1, AT_ONCE] : [1]) {
    const fields =
      times > 1 ? ({ execution_mode: 'full', concern: concerns.atOnce } as const) : { concern: `${op.label} works` };
    const thing = desk.script.fresh(resource, { apart: true });
    const { draft, call } = desk.test(
      op,
      { on: thing },
      { name: times > 1 ? `accepts ${times} calls at once` : 'accepts a call whose effect is then read', ...fields },
    );
    const others = Array.from({ length: times - 1 }, () => compose(op, { on: thing }, desk.script));
    if (others.length > 0) draft.together = others.map(({ parameters }) => ({ parameters }));
    const name =
      times > 1
        ? `All ${times} calls of ${op.label} that came at once have counted`
        : `${op.label} has a lasting effect`;
    const untouched = new Map(
      [...thing.call.values].filter(
        ([slot]) => !isState(slot.words) && !isNumeric(slot) && slot.item.type !== 'boolean',
      ),
    );
    const kept = effect.addsUp ? [] : holdsAll(view, { ...thing, call: { ...thing.call, values: untouched } });
    desk.look(view, thing, kept, {
      name: `${op.label} leaves the other fields alone`,
      needs: [draft],
      concern: `${op.label} leaves other fields alone`,
    });
    desk.tidy(
      [thing],
      desk.look(view, thing, effect.criteria(thing, [call, ...others]), { name, needs: [draft], ...fields }),
    );
  }
}

/** The new text is there, and so is the old. */
function appending({ op, view, resource, inputs }: Scene): Effect | undefined {
  if (!/^(append|prepend)$/.test(op.verb)) return undefined;
  const contains = (text: Json | undefined) =>
    isMarked(text) ? `Output contains ${stringifyJson(/\$\{RUN_ID\}\w+/.exec(text)?.[0])}` : undefined;
  const kept = ({ call }: Thing) =>
    [...call.values].filter(
      ([slot]) => !slot.names && slot !== call.label?.slot && view.fields.has(fieldName(slot.words, resource)),
    );
  return {
    addsUp: true,
    criteria: (thing, calls) => [
      ...calls.map(({ values }) => contains(inputs.map((slot) => values.get(slot)).find(isMarked))),
      ...kept(thing).map(([, value]) => contains(value)),
    ],
  };
}

/** A tool that says that it adds an amount to a number leaves the sum. */
async function counting(scene: Scene): Promise<Effect | undefined> {
  const { desk, op, view, resource, inputs } = scene;
  const [amount, other] = inputs.filter(isNumeric);
  const said = `${singularWords(op.label).join(' ')} ${op.description.slice(0, 200)}`;
  if (!amount || other || !/\b(adds?|increases?|increments?|restock|deposits?|delta|adjusts?)\b/i.test(said))
    return undefined;
  const around = await recordAround(scene);
  const numbers = desk.knowledge.makerOf(resource)?.slots.filter((slot) => isNumeric(slot) && !slot.ref) ?? [];
  const keyOf = (slot: Slot) =>
    Object.keys(around?.was ?? {}).find(
      (key) => fieldName(singularWords(key), resource) === fieldName(slot.words, resource),
    ) ?? '';
  const moved = numbers.filter((slot) => around && Number(around.now[keyOf(slot)]) > Number(around.was[keyOf(slot)]));
  const spoken = numbers.filter((slot) => singularWords(said).includes(slot.words.join(' ')));
  const [counter, rival] = spoken.length === 1 ? spoken : moved;
  if (!counter || rival || /\b(subtract|decrease|decrement|withdraw)/i.test(op.label)) return undefined;
  const sum = (thing: Thing, calls: Call[]) =>
    calls.reduce((total, { values }) => total + Number(values.get(amount)), Number(thing.call.values.get(counter)));
  return {
    addsUp: true,
    criteria: (thing, calls) => [
      Number.isInteger(sum(thing, calls)) ? holds(view, thing, counter, sum(thing, calls)) : undefined,
    ],
  };
}

/** `complete` sets the flag that is named for it, or else changes the status. */
async function changingState(scene: Scene): Promise<Effect | undefined> {
  const { op, view, resource, inputs } = scene;
  const name = singularWords(op.label).join(' ');
  const flag = STATE_VERBS.find(([verb]) => verb.test(name))?.[1];
  const steered = inputs.some((slot) => isNumeric(slot) || slot.item.type === 'boolean' || slot.item.enum);
  const around =
    flag && !steered && !/\b(un|not|toggle|request)/.test(name) && !/toggl/i.test(op.description)
      ? await recordAround(scene)
      : undefined;
  if (!flag || !around) return undefined;
  const { was, now } = around;
  if (!view.record) return inProse(around.texts);
  const at = (thing: Thing, key: string) => formatPath(recordOf(view, thing) ?? '', [key]);
  const flagged = Object.keys(was).find(
    (key) => flag.test(fieldName(singularWords(key), resource)) && was[key] === false,
  );
  if (flagged) return { criteria: (thing) => [`${at(thing, flagged)} is true`] };
  const status = Object.keys(was).find((key) => /^(status|state)$/i.test(key));
  // If something else records the change, the status may rightly stay.
  const elsewhere = Object.keys(now).some(
    (key) =>
      key !== status && !/updat|modif|version|rev|closed|complet|resolv/i.test(key) && !deepEqual(was[key], now[key]),
  );
  if (!status || (elsewhere && deepEqual(was[status], now[status]))) return undefined;
  return { criteria: (thing) => [`${at(thing, status)} does not equal ${stringifyJson(was[status])}`] };
}

const OVER =
  /(?<!not )\b(done|completed?|finished|closed|resolved|archived|published|approved|cancell?ed)\b(?!\W{1,4}(no|false)\b)|\[x\]|[✓✔✅]/i;
const UNDER_WAY =
  /\b(open|pending|active|todo|draft|not (done|completed?))\b|\[ \]|\b(done|completed?)\W{1,4}(no|false)\b/i;

/** A reader that says that a thing is open, and says the same after the action, has missed it. */
function inProse([was, now]: [string, string]): Effect | undefined {
  const shown = !OVER.test(was) && (OVER.test(now) || (was === now && UNDER_WAY.test(was)));
  return shown ? { criteria: () => [`Output matches ${OVER}`] } : undefined;
}

/** The record of a thing of the lab's, just before the action and after it. */
async function recordAround({
  desk: { lab },
  op,
  view,
  resource,
}: Scene): Promise<{ was: JsonObject; now: JsonObject; texts: [string, string] } | undefined> {
  if (!lab) return undefined;
  const thing = lab.script.fresh(resource, { apart: true });
  const read = async () => {
    const trial = await lab.run(lab.script.test(view.op, lookingAt(view, thing)).draft);
    if (trial.kind !== 'works') return undefined;
    const found = view.record ? findsIn(trial.reply, recordOf(view, thing) ?? '', lab.variables) : {};
    return isObject(found) ? { record: found, text: trial.reply.text } : undefined;
  };
  const { draft } = lab.script.test(op, { on: thing });
  for (const step of draft.needs) await lab.run(step);
  const was = await read();
  const now = (await lab.run(draft)).kind === 'works' ? await read() : undefined;
  return was && now ? { was: was.record, now: now.record, texts: [was.text, now.text] } : undefined;
}
