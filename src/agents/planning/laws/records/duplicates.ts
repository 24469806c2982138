import { ignoresCase } from '../../../../contract/draft/claims.js';
import { isPlace } from '../../../../contract/draft/leads.js';
import { mayRenew } from '../../../../contract/draft/names.js';
import { concrete, markIn } from '../../../../contract/draft/values.js';
import { lastName, listIn, placeIn } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { deepEqual, mapStrings } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { fits } from '../../../../schema/fits.js';
import { chosenBy } from '../../model.js';
import { afterRefusal, hiding, keyFor, quoted, showing, snapshot, under } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, labelOf, markedFields, REFUSED } from '../../scripts/sketch.js';
import { type Law, pair, promised, readBackOnce, viewOf } from '../law.js';

/** Texts that differ, and that a careless key would take for one. */
const PAIRS: [name: string, tails: string[], isForKeys: boolean][] = [
  ['script', ['大阪', '東京'], true],
  ['punctuation', ['-c+', '-c#'], false],
  ['letter case', ['-ab', '-AB'], false],
];

/** A second create neither destroys the first record nor half replaces it. */
export const duplicates: Law = {
  wordings: {
    'keeps-existing': {
      fault: '{tool} replaces a record that exists',
      because: 'a create does not destroy another record',
    },
    overwrite: { fault: '{tool} does not replace what was there', because: 'what is written reads back unchanged' },
    unique: { fault: '{tool} accepts a {subject} that is in use', because: 'its description says that it is unique' },
    distinct: { fault: '{tool} takes two different texts for one', because: 'values that differ stay distinct' },
  },
  ofResource(resource, scenario, model) {
    const [create] = resource.create;
    if (!create || model.isPiece(resource)) return;
    const key = chosenBy(create);
    const isKeyed =
      key !== undefined && (resource.read.length > 0 || resource.delete.length > 0 || key !== create.marker);
    if (isKeyed)
      for (const text of ['', 'shorter', 'empty'])
        scenario(`the same key ${text}`.trim(), (script) => sameKey(script, resource, key, text));
    else if (
      create.marker &&
      key === undefined &&
      model.isCheap(resource) &&
      model.op(create).guess === 'create' &&
      !create.id_from &&
      !create.id?.includes('$marker')
    )
      scenario('the same label', (script) => sameLabel(script, resource, create));
    for (const [name, parameter] of model.settersOf(create)) {
      const isClaimed = create.promises?.[`unique ${parameter.name}`];
      if (
        parameter.label !== key &&
        (isClaimed || (parameter.format === 'email' && parameter.required && model.isCheap(resource)))
      )
        scenario(`the same ${name}`, (script) => sameValue(script, resource, name, parameter));
    }
    const marker = model.parameter(create, create.marker);
    if (isKeyed && key === create.marker && resource.delete.length > 0 && model.settersOf(create).size === 1)
      scenario('the same again', (script) => sameAgain(script, resource, key));
    if (key === create.marker && marker && !marker.list && !isPlace(marker) && model.isCheap(resource)) {
      scenario('the start of a key', (script) => startOfKey(script, resource, marker));
      scenario('a key in capitals', (script) => inCapitals(script, resource, marker));
    }
    if (marker?.kind !== 'text' || marker.list || isPlace(marker) || !model.isCheap(resource)) return;
    for (const [name, tails, isForKeys] of PAIRS)
      if (key !== create.marker || isForKeys)
        scenario(
          `texts that differ in ${name}`,
          (script) => distinct(script, resource, marker, name, tails),
          isForKeys ? 'standard' : 'full',
        );
  },
};

function distinct(script: Script, resource: Resource, marker: Parameter, by: string, tails: string[]): void {
  const base = asText(script.fresh(createOf(resource), marker.label) ?? '');
  const texts = tails.map((tail) => base.replace(/\$\{RUN_ID\}\w+/, `$&${tail}`));
  if (texts[0] === texts[1] || !texts.every((text) => fits(marker.item, concrete(text)))) return;
  const [first, second] = texts.map((text, i) => {
    const test = copesWith(i === 0 ? 'a text' : `a text that differs only in ${by}`);
    const fixture = script.make(resource, { fill: true, values: { [marker.label]: text } }, test);
    script.premise = fixture.made;
    return fixture;
  }) as [Fixture, Fixture];
  const fields = markedFields(first).filter((own) => own !== labelOf(first)?.field || first.fields.size === 1);
  readBackOnce(script, first, second.made, { law: 'distinct', fields, name: 'still shows the first' });
}

function sameKey(script: Script, resource: Resource, key: string, text: string): void {
  const { model } = script;
  const create = createOf(resource);
  const view = viewOf(script, resource);
  const promise = create.promises?.keeps_existing;
  const [name, content] =
    [...model.settersOf(create)].find(
      ([own, { kind, label, list }]) => kind === 'text' && !list && label !== key && view && placeIn(view, own),
    ) ?? [];
  if (!view || (text !== '' && (promise !== false || !content || !fits(content.item, '')))) return;
  const longer =
    content && text === 'shorter'
      ? { [content.label]: `${script.fresh(create, content.label)} and then \${RUN_ID}tail` }
      : {};
  const first = script.make(resource, { fill: true, values: longer });
  const values = { [key]: script.chosenKeyOf(first), ...(content && text === 'empty' && { [content.label]: '' }) };
  const how = { fill: true as const, under: [...first.parents.values()], values };
  const second = script.make(
    resource,
    how,
    copesWith(`a key that is in use${text && ` and ${text} text`}`, { needs: [first.made] }),
  );
  const others = markedFields(first).filter((own) => !deepEqual(first.fields.get(own)?.value, values[key]));
  const intact = showing(view, first, others);
  if (intact.length === 0 || !name) return;
  const needs = [first.made];
  const refused = { ...afterRefusal(second.made), name: 'shows the first after the refusal', needs };
  if (text === '') script.send(view, { on: first }, { ...refused, pass_criteria: intact });
  if (promise === false) {
    const old = text === 'shorter' ? '${RUN_ID}tail' : (markIn(first.fields.get(name)?.value) ?? '');
    const now = text === 'empty' ? [] : showing(view, { ...first, fields: second.fields }, [name]);
    script.check(second.made, view, first, {
      concern: `${resource.name} ${content?.name} ${text} text`,
      law: 'overwrite',
      name: 'shows only the new text',
      needs,
      pass_criteria: [...now, `Output does not contain ${quoted(old)}`],
    });
  } else {
    const isFirm = model.op(create).guess === 'create' && resource.update.length > 0 && !mayRenew(model.op(create));
    const guess = !isFirm && `Should ${nameOf(create)} keep a ${resource.name} whose key is in use`;
    const owed = promised(create, 'keeps_existing', intact, guess);
    script.check(second.made, view, first, { law: 'keeps-existing', name: 'still shows the first', needs, ...owed });
  }
}

function sameValue(script: Script, resource: Resource, name: string, parameter: Parameter): void {
  const create = createOf(resource);
  const [first, second] = pair(script, resource, () => undefined);
  const promise = `unique ${parameter.name}`;
  const said = asText(create.promises?.[promise] ?? '');
  const taken = first.fields.get(name)?.value;
  const value = taken && ignoresCase(said) ? mapStrings(taken, (text) => text.replace('uat', 'UAT')) : taken;
  const owed = create.promises?.[promise] ? promised(create, promise, [REFUSED]) : LENIENT;
  const test = { ...owed, law: 'unique', subject: name, name: `refuses a ${name} that is in use`, needs: [first.made] };
  if (value === undefined) return;
  const under = [...first.parents.values()];
  if (owed !== LENIENT) script.make(resource, { fill: true, under, values: { [parameter.label]: value } }, test);
  for (const update of resource.update.filter((call) => script.model.settersOf(call).has(name))) {
    const before = snapshot(script, second);
    const values = { [script.model.settersOf(update).get(name)?.label ?? '']: value };
    const write = script.send(update, { on: second, fill: true, values }, test);
    before?.keptBy(write);
    second.fields.clear();
  }
}

/** A key that the server makes from a title may be one that is in use. */
function sameLabel(script: Script, resource: Resource, create: Call): void {
  const first = script.make(resource, { fill: true });
  const values = { [create.marker ?? '']: first.made.values?.get(create.marker ?? '') };
  const test = copesWith('the label of another', { needs: [first.made] });
  const second = script.make(resource, { fill: true, under: [...first.parents.values()], values }, test);
  const [view, label] = [viewOf(script, resource), labelOf(first)?.field];
  const others = markedFields(first).filter((name) => name !== label);
  if (!view?.key || showing(view, first, others).length === 0) return void script.drop();
  const guess =
    resource.update.length === 0 && `Should ${nameOf(create)} keep a ${resource.name} that has the same ${label}`;
  for (const on of [first, second]) {
    const owed = promised(create, 'keeps_existing', showing(view, on, others), guess);
    script.check(second.made, view, on, { law: 'keeps-existing', name: 'shows each as it was made', ...owed });
  }
}

/** A record that is nothing but its key, such as a tag, is there once. */
function sameAgain(script: Script, resource: Resource, key: string): void {
  const first = script.make(resource, { fill: true });
  const view = script.model.plainListOf(resource);
  const text = asText(first.made.values?.get(key) ?? '');
  const how = { under: [...first.parents.values()], values: { [key]: first.made.values?.get(key) } };
  if (!view || !markIn(text)) return void script.drop();
  const variable = script.variable('BEFORE');
  const before = script.send(view, { on: first }, { store: { [variable]: 'response' } });
  const write = script.make(resource, how, copesWith('one that is there', { needs: [before] })).made;
  const once = `Output contains ${quoted(text)} at most 1 time or response is the same as \${${variable}}`;
  script.check(write, view, first, { law: 'twins', name: 'shows it once', pass_criteria: [once] });
}

/** A server may tell letter cases apart or not. One that stores a key in one case has to look for it in that case. */
function inCapitals(script: Script, resource: Resource, { label, item }: Parameter): void {
  const { model } = script;
  const create = createOf(resource);
  const isBeside = (view: Call) => model.parentsOf(view).length === model.parentsOf(create).length;
  const view = model.viewsOf(resource).find((each) => listIn(each) && !each.query && isBeside(each));
  const key = asText(script.fresh(create, label) ?? '');
  const capitals = key.replace('uat', 'UAT');
  const { list, key: name = '' } = (view && listIn(view)) ?? {};
  if (!view || capitals === key || !fits(item, concrete(capitals))) return;
  const on = script.make(resource, { fill: 'plain', values: { [label]: key } });
  const how = { fill: 'plain' as const, under: [...on.parents.values()], values: { [label]: capitals } };
  const write = script.make(resource, how, copesWith('that key in capitals', { needs: [on.made] })).made;
  const pass_criteria = [`${under(`${list}[*]`, name)} is unique`];
  script.check(write, view, on, { law: 'twins', name: 'shows it once', pass_criteria });
}

/** A key is matched whole. */
function startOfKey(script: Script, resource: Resource, marker: Parameter): void {
  const view = script.model.closeUpOf(resource);
  const start = asText(script.fresh(createOf(resource), marker.label) ?? '');
  if (!view?.key || !start.endsWith(markIn(start) ?? ' ') || !fits(marker.item, concrete(`${start}x`))) return;
  const fixture = script.make(resource, { fill: true, values: { [marker.label]: `${start}x` } }, LENIENT);
  const hidden = hiding(view, fixture);
  if (!hidden) return;
  const test = { law: 'unknown-key', subject: lastName(view.key), name: 'does not take the start of a key for it' };
  const owed = promised(view, 'is_exact', [`${REFUSED} or ${hidden}`]);
  const values = keyFor(script.model, view, start);
  script.send(view, { on: fixture, values }, { ...test, if_accepted: fixture.made, ...owed });
}
