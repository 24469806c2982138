import { aboutRecord, cited, lastName } from '../../../../contract/notation.js';
import type { Call } from '../../../../contract/types.js';
import { nameOf } from '../../../../contract/types.js';
import { numberIn, pathTo } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import type { Fixture, Sketch } from '../../scripts/sketch.js';
import { LENIENT } from '../../scripts/sketch.js';

// What a record's numbers owe after any change.

/** Each rule of `always`, with its names taken as those of the record's fields. */
export function always(script: Script, fixture: Fixture, write: Sketch): void {
  const { resource } = fixture;
  const view = script.model.closeUpOf(resource);
  const at = view && (pathTo(view, fixture) ?? (view.key && 'response'));
  for (const text of view && at ? (resource.always ?? []) : []) {
    const criterion = aboutRecord(text, at ?? '');
    const question = `Does "${text}" hold for each ${resource.name}? If so, take it out of "guessed" in the contract. If not, take it out of "always" too.`;
    const quote = resource.quotes?.[text];
    const owed = resource.guessed?.includes(text)
      ? { ...LENIENT, warn_criteria: [criterion], question }
      : { pass_criteria: [criterion], ...(quote ? cited(quote) : { because: `the contract says: ${text}` }) };
    const subject = lastName(text.split(' equals ')[0] ?? '').split(/ (?:is|has) /)[0];
    const test = { law: 'total', subject, name: `shows that ${text}`, needs: [...fixture.done.values()] };
    script.check(write, view as Call, fixture, { ...test, ...owed });
  }
}

/** A list that has the record says of its state and its totals what its own reader does. */
export function mirrored(script: Script, fixture: Fixture, write: Sketch, view: Call): void {
  const { model } = script;
  const { resource } = fixture;
  const isMoving = (where: string) => where === resource.states?.field || model.numbers.get(resource)?.includes(where);
  const [list] = model.viewsOf(resource).filter((each) => model.mirrors.get(each)?.some(isMoving));
  if (!list || !view.key) return;
  const variable = script.variable('READ');
  const store = { [variable]: pathTo(view, fixture) ?? 'response' };
  const read = script.send(view, { on: fixture }, { store, needs: [write] });
  const same = (where: string) =>
    `${pathTo(list, fixture)} does not exist or ${numberIn(list, fixture, where)} is the same as \${${variable}.${where}}`;
  const test = { law: 'mirror', subject: '', name: `agrees with ${nameOf(view)}`, needs: [read] };
  const pass_criteria = (model.mirrors.get(list) ?? []).filter(isMoving).map(same);
  script.send(list, { on: fixture }, { ...test, pass_criteria });
}

/** The numbers of a record, and of those that it names. */
export function numbersAround({ model }: Script, fixture: Fixture) {
  return [fixture, ...fixture.parents.values(), ...fixture.linked.values()].flatMap((each) => {
    const view = model.closeUpOf(each.resource);
    const fields = model.numbers.get(each.resource) ?? [];
    if (!view?.at && !view?.key) return [];
    return fields.map((field) => ({ fixture: each, view, field, path: numberIn(view, each, field) }));
  });
}
