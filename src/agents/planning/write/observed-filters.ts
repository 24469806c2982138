import { deepEqual, field, type Json } from '../../../core/json.js';
import { preview, stringifyJson } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { words } from '../../../core/text.js';
import { fits } from '../../../schema/sample.js';
import { findsIn } from '../explore/ids.js';
import { mainList } from '../explore/outline.js';
import { about, fieldName } from '../model/slots.js';
import type { Operation, Resource, Slot } from '../model/types.js';
import { type Script, SUCCEEDS } from '../script.js';
import { hides, lookingAt, recordOf, shows, type View } from '../views.js';
import type { Desk } from './desk.js';

export const MOST_VALUES = 6;
export const EVERYTHING = /^(all|any|both|\*)$/i;
export const INEXACT =
  /\b(at least|at most|or (higher|lower|above|below|more|later)|minimum|maximum|sort|order|also include|include \w+ too|fuzzy|semantic|similar|relevan|rank)/i;

/** The actions that need nothing but the thing, and so may change its state. */
const plainActions = ({ knowledge }: Desk, resource: Resource) =>
  knowledge
    .about(resource)
    .filter(
      (op) =>
        op.role === 'action' &&
        op.target &&
        knowledge.works(op) &&
        knowledge.recipeFor(op).before.length === 0 &&
        !op.slots.some((slot) => slot.names),
    );

/** No parameter sets the field, so a filter is held to the state that a thing says it is in, new or after an action. */
export async function startingState(
  desk: Desk,
  view: View,
  resource: Resource,
  slot: Slot,
  options: Json[],
): Promise<void> {
  const name = fieldName(
    slot.words.filter((word) => word !== 'only'),
    resource,
  );
  const source = desk.views(resource).find((each) => each.fields.get(name)?.kind === 'path');
  const place = source?.fields.get(name);
  const { lab } = desk;
  if (!source || place?.kind !== 'path' || !lab || INEXACT.test(about(slot))) return;
  const staged = (script: Script, action: Operation | undefined) => {
    const thing = script.fresh(resource);
    return { thing, needs: [action ? script.test(action, { on: thing }).draft : thing.madeBy] };
  };
  const seen: Json[] = [];
  for (const action of [undefined, ...plainActions(desk, resource).slice(0, 3)]) {
    const trying = staged(lab.script, action);
    const trial = await lab.run(
      lab.script.test(source.op, lookingAt(source, trying.thing), { needs: trying.needs }).draft,
    );
    const state =
      trial.kind === 'works'
        ? findsIn(trial.reply, `${recordOf(source, trying.thing)}${place.path}`, lab.variables)
        : undefined;
    if (
      state === undefined ||
      !fits(slot.item, state) ||
      seen.includes(state) ||
      /delet|trash|archiv/i.test(String(state))
    )
      continue;
    seen.push(state);
    const { thing, needs } = staged(desk.script, action);
    // `active` may stand for several states, so it rules out only one that is plainly over.
    const over = state === true || /^(closed|done|completed?|resolved|cancell?ed|finished)$/i.test(String(state));
    const broad = (value: Json) =>
      /^(active|open|pending|current|unresolved|incomplete)$/i.test(String(value)) && !over;
    const tests = options
      .slice(0, MOST_VALUES)
      .filter(
        (value) =>
          deepEqual(value, state) ||
          (!broad(value) && (!action || !/^(closed|done|inactive|finished)$/i.test(String(value)))),
      )
      .map((value) => {
        const criteria = deepEqual(value, state) ? shows(view, thing) : [hides(view, thing, false) ?? []].flat();
        const { values, on } = lookingAt(view, thing);
        const name = `${deepEqual(value, state) ? 'finds' : 'leaves out'} what is ${preview(state, 40)} for ${slot.name} ${preview(value, 40)}`;
        const fields = {
          name,
          needs,
          concern: `${view.op.label} filters by ${slot.name}`,
          pass_criteria: [SUCCEEDS, ...criteria],
        };
        return desk.test(view.op, { on, values: [...values, [slot, slot.list ? [value] : value]] }, fields).draft;
      });
    desk.tidy([thing], tests.at(-1));
  }
}

/** `include_archived` says that what is archived is left out without it, and shown with it. */
export function hiddenByDefault(desk: Desk, view: View, resource: Resource, slot: Slot): void {
  const [lead, state = ''] = slot.words;
  if (
    slot.item.type !== 'boolean' ||
    slot.shape.default === true ||
    !/^(include|show|with)$/.test(lead ?? '') ||
    slot.words.length !== 2
  )
    return;
  const action = plainActions(desk, resource).find((op) =>
    words(op.label).some((word) => word.length > 3 && state.startsWith(word.replace(/e$/, ''))),
  );
  if (!action) return;
  const thing = desk.script.fresh(resource);
  const { draft } = desk.script.test(action, { on: thing });
  const { values, on } = lookingAt(view, thing);
  const tests = [false, true].map((value) => {
    const criteria = value ? shows(view, thing) : [hides(view, thing, false) ?? []].flat();
    const fields = {
      name: `${value ? 'shows' : 'leaves out'} what is ${state} for ${slot.name} ${value}`,
      needs: [draft],
      concern: `${view.op.label} filters by ${slot.name}`,
    };
    return desk.test(
      view.op,
      { on, values: [...values, [slot, value]] },
      { ...fields, pass_criteria: [SUCCEEDS, ...criteria] },
    ).draft;
  });
  desk.tidy([thing], tests.at(-1));
}

/** With nothing of our own to find, whatever a filter does return must still match it. */
export async function existingData(desk: Desk, op: Operation): Promise<void> {
  const choices = op.slots.filter((slot) => slot.item.enum && !slot.list && !INEXACT.test(about(slot)));
  const list = choices.length > 0 ? mainList((await desk.reply(op))?.response ?? null) : undefined;
  for (const slot of choices) {
    const options = (slot.item.enum ?? []).filter((value) => !EVERYTHING.test(String(value)));
    const isOption = (item: Json) => options.some((value) => deepEqual(value, field(item, slot.name)));
    if (!list || list.value.length === 0 || !list.value.every(isOption)) continue;
    const items = formatPath('response', list.path);
    for (const value of options.slice(0, MOST_VALUES)) {
      const reply = await desk.reply(op, { values: [[slot, value]] });
      if (!reply || !Array.isArray(findsIn(reply, items))) continue;
      const others = options
        .filter((other) => other !== value)
        .map((other) => `${items} does not contain ${stringifyJson({ [slot.name]: other })}`);
      const fields = {
        name: `finds only what matches ${slot.name} ${preview(value, 40)}`,
        concern: `${op.label} filters by ${slot.name}`,
      };
      desk.test(op, { values: [[slot, value]] }, { ...fields, pass_criteria: [SUCCEEDS, ...others] });
    }
  }
}
