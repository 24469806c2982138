import { ignoresCase } from '../../../contract/draft/claims.js';
import { isPlace } from '../../../contract/draft/leads.js';
import { mayRenew } from '../../../contract/draft/names.js';
import { concrete, markIn } from '../../../contract/draft/values.js';
import { lastName } from '../../../contract/notation.js';
import type { Parameter } from '../../../contract/operations.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import { deepEqual, mapStrings } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { fits } from '../../../schema/fits.js';
import { chosenBy } from '../model.js';
import { entriesOf, hiding, placeIn, quoted, showing, snapshot, under } from '../scripts/expectations.js';
import type { Script } from '../scripts/script.js';
import type { Fixture } from '../scripts/sketch.js';
import { LENIENT, labelOf, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { keyFor, promised, readBack, siblings, viewOf } from './law.js';

/** Texts that differ, and that a careless key would take for one. */
const PAIRS: [name: string, a: string, b: string, isForKeys: boolean][] = [
  ['script', '大阪', '東京', true],
  ['punctuation', '-c+', '-c#', false],
  ['letter case', '-ab', '-AB', false],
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
    'refusal-writes': {
      fault: '{tool} writes although it refuses the call',
      because: 'a refused call changes nothing',
    },
  },
  ofResource(resource, scenario, model) {
    const [create] = resource.create;
    if (!create || model.isPiece(resource)) return;
    const key = chosenBy(create);
    const isKeyed =
      key !== undefined && (resource.read.length > 0 || resource.delete.length > 0 || key !== create.marker);
    if (isKeyed)
      for (const text of ['', 'shorter', 'empty'])
        scenario(`the same key ${text}`.trim(), 'standard', (script) => sameKey(script, resource, key, text));
    else if (
      create.marker &&
      key === undefined &&
      model.isCheap(resource) &&
      model.op(create).guess === 'create' &&
      !create.id_from &&
      !create.id?.includes('$marker')
    )
      scenario('the same label', 'standard', (script) => sameLabel(script, resource, create));
    for (const [name, parameter] of model.settersOf(create)) {
      const isClaimed = create.promises?.[`unique ${parameter.name}`];
      if (
        parameter.label !== key &&
        (isClaimed || (parameter.format === 'email' && parameter.required && model.isCheap(resource)))
      )
        scenario(`the same ${name}`, 'standard', (script) => sameValue(script, resource, name, parameter));
    }
    const marker = model.parameter(create, create.marker);
    if (isKeyed && key === create.marker && resource.delete.length > 0 && model.settersOf(create).size === 1)
      scenario('the same again', 'standard', (script) => sameAgain(script, resource, key));
    if (key === create.marker && marker && !marker.list && !isPlace(marker) && model.isCheap(resource)) {
      scenario('the start of a key', 'standard', (script) => startOfKey(script, resource, marker));
      scenario('a key in capitals', 'standard', (script) => inCapitals(script, resource, marker));
    }
    for (const [name, a, b, isForKeys] of marker?.kind === 'text' && !marker.list && model.isCheap(resource)
      ? PAIRS
      : []) {
      if (key === create.marker && !isForKeys) continue;
      scenario(`texts that differ in ${name}`, name === 'script' ? 'standard' : 'full', (script) => {
        const base = asText(script.fresh(create, create.marker ?? '') ?? '');
        const texts = [a, b].map((tail) => base.replace(/\$\{RUN_ID\}\w+/, `$&${tail}`));
        if (
          texts[0] === texts[1] ||
          !marker ||
          !texts.every((text) => fits(marker.item, concrete(text))) ||
          isPlace(marker)
        )
          return;
        const [first, second] = texts.map((text, i) => {
          const fixture = script.make(
            resource,
            { fill: true, values: { [marker.label]: text } },
            { ...LENIENT, name: `copes with ${i === 0 ? 'a text' : `a text that differs only in ${name}`}` },
          );
          script.premise = fixture.made;
          return fixture;
        }) as [Fixture, Fixture];
        const fields = [...first.fields]
          .filter(([own, { value }]) => markIn(value) && (own !== labelOf(first)?.field || first.fields.size === 1))
          .map(([own]) => own);
        readBack(script, first, second.made, {
          law: 'distinct',
          subject: '',
          fields,
          views: [viewOf(script, resource)],
          name: 'still shows the first',
        });
      });
    }
  },
};

function sameKey(script: Script, resource: Resource, key: string, text: string): void {
  const { model } = script;
  const create = resource.create[0] as Call;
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
  const taken = create.id?.endsWith(' as upper case') ? script.keyOf(first) : first.made.values?.get(key);
  const values = { [key]: taken, ...(content && text === 'empty' && { [content.label]: '' }) };
  const how = { fill: true as const, under: [...first.parents.values()], values };
  const second = script.make(resource, how, {
    ...LENIENT,
    name: `copes with a key that is in use${text && ` and ${text} text`}`,
    needs: [first.made],
  });
  const others = [...first.fields]
    .filter(([, { value }]) => markIn(value) && !deepEqual(value, values[key]))
    .map(([own]) => own);
  const intact = others.flatMap((own) => showing(view, first, own, first.fields.get(own)?.value ?? null));
  if (intact.length === 0 || !name) return;
  const test = { subject: '', checks: second.made, needs: [first.made] };
  if (text === '')
    script.send(
      view,
      { on: first },
      {
        ...test,
        law: 'refusal-writes',
        name: 'shows the first after the refusal',
        if_refused: second.made,
        pass_criteria: intact,
      },
    );
  script.premise = second.made;
  const old = `Output does not contain ${quoted(text === 'shorter' ? '${RUN_ID}tail' : (markIn(first.fields.get(name)?.value) ?? ''))}`;
  const now = text === 'empty' ? [] : showing(view, first, name, second.fields.get(name)?.value ?? null);
  if (promise === false)
    script.send(
      view,
      { on: first },
      {
        ...test,
        concern: `${resource.name} ${content?.name} ${text} text`,
        law: 'overwrite',
        name: 'shows only the new text',
        pass_criteria: [...now, old],
      },
    );
  else {
    const isFirm = model.op(create).guess === 'create' && resource.update.length > 0 && !mayRenew(model.op(create));
    script.send(
      view,
      { on: first },
      {
        ...test,
        law: 'keeps-existing',
        name: 'still shows the first',
        ...promised(
          create,
          'keeps_existing',
          isFirm,
          intact,
          `Should ${nameOf(create)} keep a ${resource.name} whose key is in use`,
        ),
      },
    );
  }
}

function sameValue(script: Script, resource: Resource, name: string, parameter: Parameter): void {
  const create = resource.create[0] as Call;
  const [first, second] = siblings(script, resource, () => undefined, 2) as [Fixture, Fixture];
  const promise = `unique ${parameter.name}`;
  const said = asText(create.promises?.[promise] ?? '');
  const taken = first.fields.get(name)?.value;
  const value = taken && ignoresCase(said) ? mapStrings(taken, (text) => text.replace('uat', 'UAT')) : taken;
  const owed = create.promises?.[promise] ? promised(create, promise, true, [REFUSED], '') : LENIENT;
  const test = { ...owed, law: 'unique', subject: name, name: `refuses a ${name} that is in use`, needs: [first.made] };
  if (value === undefined) return;
  if (owed !== LENIENT)
    script.make(
      resource,
      { fill: true, under: [...first.parents.values()], values: { [parameter.label]: value } },
      test,
    );
  for (const update of resource.update.filter((call) => script.model.settersOf(call).has(name))) {
    const before = snapshot(script, second);
    const write = script.send(
      update,
      { on: second, fill: true, values: { [script.model.settersOf(update).get(name)?.label ?? '']: value } },
      test,
    );
    before?.keptBy(write);
    second.fields.clear();
  }
}

/** A key that the server makes from a title may be one that is in use. */
function sameLabel(script: Script, resource: Resource, create: Call): void {
  const first = script.make(resource, { fill: true });
  const values = { [create.marker ?? '']: first.made.values?.get(create.marker ?? '') };
  const test = { ...LENIENT, name: 'copes with the label of another', needs: [first.made] };
  const second = script.make(resource, { fill: true, under: [...first.parents.values()], values }, test);
  const [view, label] = [viewOf(script, resource), labelOf(first)?.field];
  const others = [...first.fields].filter(([name, { value }]) => name !== label && markIn(value)).map(([name]) => name);
  const intact = view
    ? others.flatMap((name) => showing(view, first, name, first.fields.get(name)?.value ?? null))
    : [];
  if (!view?.key || intact.length === 0) return void script.sketches.splice(0);
  const guess = `Should ${nameOf(create)} keep a ${resource.name} that has the same ${label}`;
  const isFirm = resource.update.length > 0;
  const own = others.flatMap((name) => showing(view, second, name, second.fields.get(name)?.value ?? null));
  const look = { law: 'keeps-existing', subject: '', checks: second.made, if_accepted: second.made };
  for (const [on, criteria] of [
    [first, intact],
    [second, own],
  ] as const)
    script.send(
      view,
      { on },
      { ...look, name: 'shows each as it was made', ...promised(create, 'keeps_existing', isFirm, criteria, guess) },
    );
}

/** A record that is nothing but its key, such as a tag, is there once. */
function sameAgain(script: Script, resource: Resource, key: string): void {
  const first = script.make(resource, { fill: true });
  const view = script.model.viewsOf(resource).find((each) => !each.key && !each.query);
  const text = asText(first.made.values?.get(key) ?? '');
  const how = { under: [...first.parents.values()], values: { [key]: first.made.values?.get(key) } };
  if (!view || !markIn(text)) return void script.sketches.splice(0);
  const variable = script.variable('BEFORE');
  const before = script.send(view, { on: first }, { store: { [variable]: 'response' } });
  const write = script.make(resource, how, { ...LENIENT, name: 'copes with one that is there', needs: [before] }).made;
  const test = { law: 'twins', subject: '', name: 'shows it once', checks: write, if_accepted: write };
  const once = `Output contains ${quoted(text)} at most 1 time or response is the same as \${${variable}}`;
  script.send(view, { on: first }, { ...test, pass_criteria: [once] });
}

/** A server may tell letter cases apart or not. One that stores a key in one case has to look for it in that case. */
function inCapitals(script: Script, resource: Resource, { label, item }: Parameter): void {
  const view = script.model
    .viewsOf(resource)
    .find(
      (each) =>
        entriesOf(each) &&
        !each.query &&
        script.model.parentsOf(each).length === script.model.parentsOf(resource.create[0] as Call).length,
    );
  const key = asText(script.fresh(resource.create[0] as Call, label) ?? '');
  const capitals = key.replace('uat', 'UAT');
  const { list, key: name = '' } = (view && entriesOf(view)) ?? {};
  if (!view || capitals === key || !fits(item, concrete(capitals))) return;
  const on = script.make(resource, { fill: 'plain', values: { [label]: key } });
  const how = { fill: 'plain' as const, under: [...on.parents.values()], values: { [label]: capitals } };
  const write = script.make(resource, how, {
    ...LENIENT,
    name: 'copes with that key in capitals',
    needs: [on.made],
  }).made;
  const pass_criteria = [`${under(`${list}[*]`, name)} is unique`];
  script.send(
    view,
    { on },
    { law: 'twins', subject: '', name: 'shows it once', checks: write, if_accepted: write, pass_criteria },
  );
}

/** A key is matched whole. */
function startOfKey(script: Script, resource: Resource, marker: Parameter): void {
  const view = script.model.closeUpOf(resource);
  const start = asText(script.fresh(resource.create[0] as Call, marker.label) ?? '');
  if (!view?.key || !start.endsWith(markIn(start) ?? ' ') || !fits(marker.item, concrete(`${start}x`))) return;
  const fixture = script.make(resource, { fill: true, values: { [marker.label]: `${start}x` } }, LENIENT);
  const hidden = hiding(view, fixture);
  const test = {
    ...LENIENT,
    law: 'unknown-key',
    subject: lastName(view.key),
    name: 'does not take the start of a key for it',
    if_accepted: fixture.made,
  };
  const guess = `Should ${nameOf(view)} want the whole key`;
  if (hidden)
    script.send(
      view,
      { on: fixture, values: keyFor(script.model, view, start) },
      { ...test, ...promised(view, 'is_exact', true, [`${REFUSED} or ${hidden}`], guess) },
    );
}
