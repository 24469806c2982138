import { takesPattern } from '../../../../contract/draft/lists.js';
import { concrete, markIn } from '../../../../contract/draft/values.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import type { Json } from '../../../../core/json.js';
import { fits } from '../../../../schema/fits.js';
import { absence, presence } from '../../scripts/expectations.js';
import type { Script } from '../../scripts/script.js';
import { copesWith, type Fixture, LENIENT, labelOf, refusedOr, type Sketch } from '../../scripts/sketch.js';
import { type Law, pair, promised, readBack, viewOf } from '../law.js';

/** A search finds what it says that it looks at, as that is now, and nothing else. */
export const searches: Law = {
  wordings: { search: { fault: '{tool} searches [{subject} |]wrongly', because: 'a search has its effect' } },
  ofResource(resource, scenario, model) {
    for (const search of model.isPiece(resource) ? [] : model.unbroken(resource.list).filter(({ query }) => query)) {
      const name = nameOf(search);
      scenario(`${name} finds`, (script) => finds(script, resource, search));
      if (!model.stuck.has(resource)) {
        scenario(`${name} finds stored capitals`, (script) => storedCapitals(script, resource, search));
        if (search.promises?.finds_parts && !takesPattern(model.parameter(search, search.query)))
          scenario(`${name} finds signs`, (script) => signs(script, resource, search));
      }
      for (const update of model.isCheap(resource) ? model.unbroken(resource.update).slice(0, 1) : [])
        for (const [field, parameter] of model.settersOf(update))
          if (parameter.kind === 'text' && search.promises?.[`searches ${parameter.name}`])
            scenario(`${name} finds a new ${field}`, (script) => updated(script, search, update, field, parameter));
    }
  },
};

const ask = (script: Script, search: Call, on: Fixture, text: Json, test: Partial<Sketch>) =>
  script.send(search, { on, values: { [search.query ?? '']: text } }, { law: 'search', ...test });

function finds(script: Script, resource: Resource, search: Call): void {
  const { model } = script;
  const { promises = {} } = search;
  const [first, second] = pair(script, resource, () => undefined);
  const label = labelOf(first, search);
  const [shown, hidden] = [presence(script, search, first), absence(search, second)];
  if (!label || !shown || !hidden) return;
  // Texts that are so alike may rightly both be found by a search that does not say how it matches.
  const guess = !promises.finds_parts && `Should ${nameOf(search)} leave out what does not match`;
  const apart = { subject: '', name: 'leaves out what does not match', needs: [second.keyed] };
  ask(script, search, first, label.mark, { ...apart, ...promised(search, 'is_exact', [hidden], guess) });
  if (promises.is_exact !== false)
    ask(script, search, second, 'qzxwvjk', { subject: '', name: 'finds nothing for nonsense', ...refusedOr(hidden) });
  const findsIf = (promise: string, text: string, test: Partial<Sketch>) =>
    promises[promise] && ask(script, search, first, text, { ...test, ...promised(search, promise, [shown]) });
  for (const [name, { value, by }] of first.fields) {
    const mark = name !== label.field && markIn(value);
    const test = { subject: name, concern: `${nameOf(search)} ${name}`, name: `finds a text in ${name}`, needs: [by] };
    if (mark) findsIf(`searches ${model.fieldsOf(resource).get(name)?.name}`, mark, test);
  }
  // The run's id has no capitals, but what comes before and after it can.
  const capitals = label.text.replace(/[^$]+(?=\$)|(?<=\}).*/g, (part) => part.toUpperCase());
  findsIf('ignores_case', capitals, { subject: 'letter case', name: 'finds a text in capitals' });
  if (!takesPattern(model.parameter(search, search.query)))
    ask(script, search, first, `${label.mark} ([*\\`, copesWith('signs in the query', { law: undefined }));
}

function storedCapitals(script: Script, resource: Resource, search: Call): void {
  const [on, text] = recordWith(script, resource, search, (mark) => `UAT${mark}`) ?? [];
  const shown = on && presence(script, search, on)?.replace(/^Output contains "UAT(.*)"$/, 'Output matches /uat$1/i');
  if (!on || !text || !shown) return;
  const test = { subject: 'letter case', if_accepted: on.made, concern: `${nameOf(search)} letter case` };
  // Whether or not it tells letter cases apart, a search finds a text just as it was written.
  ask(script, search, on, text, { ...test, name: 'finds a text with capitals as it is', pass_criteria: [shown] });
  if (!search.promises?.ignores_case) return;
  const name = 'finds a text that is stored with capitals';
  ask(script, search, on, text.replace('UAT', 'uat'), { ...test, name, ...promised(search, 'ignores_case', [shown]) });
}

function signs(script: Script, resource: Resource, search: Call): void {
  const [on, text] = recordWith(script, resource, search, (mark) => `uat-${mark} c++ (x)`) ?? [];
  const shown = on && presence(script, search, on);
  if (!on || !text || !shown) return;
  const test = { subject: 'signs', name: 'finds a text with signs', if_accepted: on.made };
  ask(script, search, on, text, { ...test, ...promised(search, 'finds_parts', [shown]) });
}

function updated(script: Script, search: Call, update: Call, field: string, { label }: Parameter): void {
  const on = script.record(script.model.resourceOf(update));
  const write = script.send(update, { on, fill: [label] });
  const [shown, mark] = [presence(script, search, on), markIn(on.fields.get(field)?.value)];
  const test = { law: 'update-saved', subject: field, checks: write };
  readBack(script, on, write, { ...test, fields: [field], views: [viewOf(script, on.resource, field)] });
  const found = { concern: `${nameOf(search)} ${field}`, name: `finds the new ${field}` };
  if (shown && mark) ask(script, search, on, mark, { ...test, ...found, pass_criteria: [shown] });
}

/** A new record that has a text of this form where a search looks, if it can. */
function recordWith(
  script: Script,
  resource: Resource,
  search: Call,
  form: (mark: string) => string,
): [Fixture, string] | undefined {
  const { model } = script;
  const create = createOf(resource);
  const parameter = model.settersOf(create).get(search.finds ?? '') ?? model.parameter(create, create.marker);
  const mark =
    parameter?.kind === 'text' &&
    !parameter.list &&
    !create.with?.[parameter.label] &&
    markIn(script.fresh(create, parameter.label));
  if (!parameter || !mark || !fits(parameter.item, concrete(form(mark)))) return undefined;
  return [script.make(resource, { fill: true, values: { [parameter.label]: form(mark) } }, LENIENT), form(mark)];
}
