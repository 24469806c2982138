import { takesPattern } from '../../../contract/draft/lists.js';
import { concrete, markIn } from '../../../contract/draft/values.js';
import type { Call, Resource } from '../../../contract/types.js';
import { nameOf } from '../../../contract/types.js';
import type { Json } from '../../../core/json.js';
import { fits } from '../../../schema/fits.js';
import { absence, presence } from '../scripts/expectations.js';
import type { Script } from '../scripts/script.js';
import type { Fixture, Sketch } from '../scripts/sketch.js';
import { LENIENT, labelOf, REFUSED } from '../scripts/sketch.js';
import type { Law } from './law.js';
import { promised, readBack, siblings, viewOf } from './law.js';

/** A search finds what it says that it looks at, as that is now, and nothing else. */
export const searches: Law = {
  wordings: { search: { fault: '{tool} searches [{subject} |]wrongly', because: 'a search has its effect' } },
  ofResource(resource, scenario, model) {
    for (const search of resource.list.filter(
      (call) => call.query && !model.isBroken(call) && !model.isPiece(resource),
    )) {
      const ask = (script: Script, on: Fixture, text: Json, test: Partial<Sketch>) =>
        script.send(search, { on, values: { [search.query ?? '']: text } }, { law: 'search', ...test });
      scenario(`${nameOf(search)} finds`, 'standard', (script) => {
        const [first, second] = siblings(script, resource, () => undefined, 2) as [Fixture, Fixture];
        const label = labelOf(first, search);
        const [shown, hidden] = [presence(script, search, first), absence(search, second)];
        if (!label || !shown || !hidden) return;
        const guess = `Should ${nameOf(search)} leave out what does not match`;
        ask(script, first, label.mark, {
          subject: '',
          name: 'leaves out what does not match',
          needs: [second.keyed],
          // Texts that are so alike may rightly both be found by a search that does not say how it matches.
          ...promised(search, 'is_exact', Boolean(search.promises?.finds_parts), [hidden], guess),
        });
        if (search.promises?.is_exact !== false)
          ask(script, second, 'qzxwvjk', {
            ...LENIENT,
            subject: '',
            name: 'finds nothing for nonsense',
            pass_criteria: [`${REFUSED} or ${hidden}`],
          });
        for (const [name, { value, by }] of first.fields) {
          const promise = `searches ${model.fieldsOf(resource).get(name)?.name}`;
          const mark = name !== label.field && search.promises?.[promise] && markIn(value);
          if (mark)
            ask(script, first, mark, {
              subject: name,
              concern: `${nameOf(search)} ${name}`,
              name: `finds a text in ${name}`,
              needs: [by],
              ...promised(search, promise, true, [shown], ''),
            });
        }
        // The run's id has no capitals, but what comes before and after it can.
        const capitals = label.text.replace(/[^$]+(?=\$)|(?<=\}).*/g, (part) => part.toUpperCase());
        if (search.promises?.ignores_case)
          ask(script, first, capitals, {
            subject: 'letter case',
            name: 'finds a text in capitals',
            ...promised(search, 'ignores_case', true, [shown], ''),
          });
        if (takesPattern(model.parameter(search, search.query))) return;
        ask(script, first, `${label.mark} ([*\\`, {
          ...LENIENT,
          law: undefined,
          name: 'copes with signs in the query',
        });
      });
      if (!model.stuck.has(resource))
        scenario(`${nameOf(search)} finds stored capitals`, 'standard', (script) => {
          const [fixture, text] = recordWith(script, resource, search, (mark) => `UAT${mark}`) ?? [];
          if (!fixture || !text) return;
          const shown = presence(script, search, fixture)?.replace(
            /^Output contains "UAT(.*)"$/,
            'Output matches /uat$1/i',
          );
          const test = { subject: 'letter case', if_accepted: fixture.made, concern: `${nameOf(search)} letter case` };
          if (!shown) return;
          // Whether or not it tells letter cases apart, a search finds a text just as it was written.
          ask(script, fixture, text, {
            ...test,
            name: 'finds a text with capitals as it is',
            pass_criteria: [shown],
          });
          if (search.promises?.ignores_case)
            ask(script, fixture, text.replace('UAT', 'uat'), {
              ...test,
              name: 'finds a text that is stored with capitals',
              ...promised(search, 'ignores_case', true, [shown], ''),
            });
        });
      if (
        search.promises?.finds_parts &&
        !takesPattern(model.parameter(search, search.query)) &&
        !model.stuck.has(resource)
      )
        scenario(`${nameOf(search)} finds signs`, 'standard', (script) => {
          const [fixture, text] = recordWith(script, resource, search, (mark) => `uat-${mark} c++ (x)`) ?? [];
          const shown = fixture && presence(script, search, fixture);
          if (fixture && text && shown)
            ask(script, fixture, text, {
              subject: 'signs',
              name: 'finds a text with signs',
              if_accepted: fixture.made,
              ...promised(search, 'finds_parts', true, [shown], ''),
            });
        });
      for (const update of model.isCheap(resource)
        ? resource.update.filter((call) => !model.isBroken(call)).slice(0, 1)
        : []) {
        for (const [name, { label: parameter }] of [...model.settersOf(update)].filter(
          ([, { kind, name: own }]) => kind === 'text' && search.promises?.[`searches ${own}`],
        )) {
          scenario(`${nameOf(search)} finds a new ${name}`, 'standard', (script) => {
            const fixture = script.record(resource);
            const write = script.send(update, { on: fixture, fill: [parameter] });
            const [shown, mark] = [presence(script, search, fixture), markIn(fixture.fields.get(name)?.value)];
            readBack(script, fixture, write, {
              law: 'update-saved',
              subject: name,
              fields: [name],
              views: [viewOf(script, resource, name)],
            });
            if (shown && mark)
              ask(script, fixture, mark, {
                law: 'update-saved',
                subject: name,
                concern: `${nameOf(search)} ${name}`,
                checks: write,
                name: `finds the new ${name}`,
                pass_criteria: [shown],
              });
          });
        }
      }
    }
  },
};

/** A new record that has a text of this form where a search looks, if it can. */
function recordWith(
  script: Script,
  resource: Resource,
  search: Call,
  form: (mark: string) => string,
): [Fixture, string] | undefined {
  const { model } = script;
  const create = resource.create[0] as Call;
  const parameter = model.settersOf(create).get(search.finds ?? '') ?? model.parameter(create, create.marker);
  const mark =
    parameter?.kind === 'text' &&
    !parameter.list &&
    !create.with?.[parameter.label] &&
    markIn(script.fresh(create, parameter.label));
  if (!parameter || !mark || !fits(parameter.item, concrete(form(mark)))) return undefined;
  return [script.make(resource, { fill: true, values: { [parameter.label]: form(mark) } }, LENIENT), form(mark)];
}
