import { isClosed, isOneSided, revealing, widest } from '../../../../contract/draft/lists.js';
import { concrete, daysFrom, markIn } from '../../../../contract/draft/values.js';
import { type Filter, filtersIn, listIn, literal, stateFieldOf } from '../../../../contract/notation.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, createOf, nameOf, type Resource } from '../../../../contract/types.js';
import { deepEqual, type Json } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { folded, oneLine, words } from '../../../../core/text.js';
import { fits } from '../../../../schema/fits.js';
import { isChoice } from '../../../../schema/shape.js';
import { reach, waysOf } from '../../scripts/changes.js';
import { freshValue } from '../../scripts/compose.js';
import { absence, presence, quoted, under } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import type { Fixture } from '../../scripts/sketch.js';
import { everything, type Law, lists, pair, promised } from '../law.js';

/** Two calls that differ in a filter show different records. */
export const filters: Law = {
  wordings: { filter: { fault: '{tool} filters wrongly[ by {subject}|]', because: 'a filter has its effect' } },
  ofResource(resource, scenario, model) {
    for (const [state, way] of waysOf(model, resource))
      for (const list of lists(model, resource)) {
        const flag = revealing(model.op(list), state === 'true' ? stateFieldOf(resource) : state);
        if (list.promises?.[`leaves out ${state}`] && way.length > 0)
          scenario(`${nameOf(list)} when ${state}`, (script) =>
            leftOut(script, list, reach(script, resource, way), state),
          );
        if (flag && way.length > 0)
          scenario(`${nameOf(list)} by ${flag.label}`, (script) =>
            ofHidden(script, list, reach(script, resource, way), flag),
          );
      }
    for (const [name, { label, kind }] of model.settersOf(createOf(resource)))
      for (const list of kind === 'flag' ? lists(model, resource) : []) {
        const flag = revealing(model.op(list), name);
        if (flag)
          scenario(`${nameOf(list)} by ${flag.label}`, (script) =>
            ofHidden(script, list, script.make(resource, { fill: 'plain', values: { [label]: true } }), flag),
          );
      }
    for (const list of model.unbroken(resource.list))
      for (const filter of filtersIn(list).filter(({ parameter }) => model.parameter(list, parameter)))
        scenario(`${nameOf(list)} by ${[list.query ?? [], filter.parameter].flat().join(' and ')}`, (script) =>
          ofOwn(script, resource, list, filter),
        );
  },
  ofCall(list, scenario, model) {
    for (const filter of listIn(list) && !model.placeOf(list) ? filtersIn(list) : [])
      scenario(`by ${filter.parameter}`, (script) => ofOthers(script, list, filter));
  },
};

/** A value for the filter, with the record that it selects and the one that it leaves out. */
type Case = [value: Json | undefined, shown: Fixture, hidden: Fixture | undefined, promise?: string];

function ofOwn(script: Script, resource: Resource, list: Call, filter: Filter): void {
  const parameter = script.model.parameter(list, filter.parameter) as Parameter;
  const cases = filter.field.startsWith('$')
    ? byParent(script, resource, filter, parameter)
    : filter.field === resource.states?.field && !script.model.fieldsOf(resource).has(filter.field)
      ? byState(script, resource, parameter)
      : byField(script, resource, filter, parameter);
  for (const [value, shown, hidden, promise] of cases) {
    const sent = parameter.list ? [value ?? []].flat() : [value].flat()[0];
    const isOneWay = sent === false && isOneSided(parameter);
    if (
      sent === undefined ||
      isOneWay ||
      !(markIn(sent) || (typeof sent === 'string' && sent.startsWith('${')) || fits(parameter.shape, concrete(sent))) ||
      (promise && !list.promises?.[promise] && !isClosed(parameter))
    )
      continue;
    const criteria = [presence(script, list, shown), hidden && absence(list, hidden)].filter(
      (criterion) => criterion !== undefined,
    );
    const needs = [shown, hidden].flatMap((each) =>
      each ? [each.keyed, ...each.done.values(), each.fields.get(filter.field)?.by ?? each.made] : [],
    );
    const test = {
      law: 'filter',
      subject: filter.field.replace('$', ''),
      concern: `${nameOf(list)} ${filter.field}`,
      name: `selects by ${parameter.label}: ${oneLine(asText(sent).replace(/\$\{.*\}/, '…'), 30)}`,
      needs,
      pass_criteria: criteria,
    };
    const values = { ...everything(list), [parameter.label]: sent };
    const [total, entries] = [list.paging?.total, listIn(list)];
    const size = script.model.parameter(list, list.paging?.size);
    if (total && entries && list.promises?.counts_all !== false)
      criteria.push(
        `${total} equals the count of ${entries.list} or ${entries.list} has at least ${size ? Math.min(widest(size), 50) : 10} items`,
      );
    if (criteria.length > 0) script.send(list, { on: shown, values }, test);
    // A filter comes before the page is cut, so the smallest page has a record that matches.
    const isOnly =
      markIn(sent) ||
      (filter.field.startsWith('$') && [...shown.parents.values()].every(({ made }) => script.sketches.includes(made)));
    if (filter.how === 'is' && hidden && size && fits(size.item, 1) && !parameter.list)
      for (const on of isOnly ? [shown, hidden] : [shown]) {
        const own = on === shown ? sent : valueSelecting(script, hidden, filter.field, parameter);
        const there = isOnly
          ? presence(script, list, on)?.replace(/ or .*/, '')
          : entries && `${entries.list} has length 1`;
        if (there && own !== undefined)
          script.send(
            list,
            { on, values: { ...values, [parameter.label]: own, [size.label]: 1 } },
            { ...test, law: 'past-page', subject: '', name: `${test.name}, on a page of one`, pass_criteria: [there] },
          );
      }
    const [other, gone] = [hidden && otherFilters(script, list, hidden, filter), hidden && absence(list, hidden)];
    if (other && gone && Object.keys(other).length > 0 && value === cases[0]?.[0])
      script.send(
        list,
        { on: shown, values: { ...other, ...values } },
        { ...test, name: `${test.name}, with other filters`, pass_criteria: [gone] },
      );
  }
}

/** The value by which a filter on this field selects this record. */
function valueSelecting(script: Script, { fields, parents }: Fixture, name: string, parameter?: Parameter) {
  const parent = [...parents.values()].find((each) => `$${each.resource.name}` === name);
  return parent ? script.keyOf(parent, parameter) : [fields.get(name)?.value].flat()[0];
}

/** Values for the other filters of a list by which this record is selected. */
function otherFilters(script: Script, list: Call, fixture: Fixture, besides: Filter): How['values'] {
  const { resource, done } = fixture;
  const values = filtersIn(list).flatMap(({ parameter: label, how, field: name }) => {
    const parameter = script.model.parameter(list, label);
    const state = name === resource.states?.field && done.size === 0 ? resource.states.start : undefined;
    const value = valueSelecting(script, fixture, name, parameter) ?? state;
    const isFit =
      parameter &&
      !parameter.list &&
      value !== undefined &&
      (name.startsWith('$') || fits(parameter.shape, concrete(value)));
    return isFit && how === 'is' && name !== besides.field && parameter.kind !== 'moment' ? [[label, value]] : [];
  });
  return Object.fromEntries(values);
}

function byParent(script: Script, resource: Resource, { field: name }: Filter, parameter: Parameter): Case[] {
  const owner = script.model.resources.get(name.slice(1));
  const parents = owner ? [0, 1].map((nth) => script.record(owner, { fill: 'plain' }, 10 + nth)) : [];
  const [a, b] = parents.map((parent) => script.make(resource, { fill: true, under: [parent] }));
  const [first] = parents;
  if (!a || !b || !first) return [];
  // A record that names two of a kind belongs to both, unless the filter is named for one of them.
  const sides = [...a.parents].filter(([, parent]) => parent.resource === owner);
  const [, second] = sides.some(([label]) => folded(parameter.name).includes(folded(words(label)[0])))
    ? []
    : (sides[1] ?? []);
  return [first, second ?? []]
    .flat()
    .map((parent) => [script.keyOf(parent, parameter), a, parent === first ? b : undefined]);
}

function byState(script: Script, resource: Resource, { kind }: Parameter): Case[] {
  const [[start = ''] = [], [other, way = []] = []] = waysOf(script.model, resource);
  if (other === undefined) return [];
  const first = script.make(resource, { fill: true });
  const second = reach(script, resource, way, [], { under: [...first.parents.values()] });
  const typed = (state: string) => (kind === 'flag' ? state === 'true' : state);
  return [
    [typed(start), first, second],
    [typed(other), second, first],
  ];
}

function byField(script: Script, resource: Resource, { field: name, how }: Filter, parameter: Parameter): Case[] {
  const { model } = script;
  const setter = model.settersOf(createOf(resource)).get(name);
  const update = resource.update.find((call) => model.settersOf(call).has(name));
  const source = setter ?? (update && model.settersOf(update).get(name));
  if (!source || (how === 'is' && source.format === 'date-time')) return [];
  const valuesOf = (nth: number, first?: Fixture) => {
    // A filter of zero is easily taken for none.
    const isZero =
      nth === 0 && how === 'is' && source.kind === 'number' && fits(source.item, 0) && fits(parameter.item, 0);
    const value = isZero ? 0 : freshValue(source, 0, script.draw(), first?.fields.get(name)?.value);
    return setter && source.kind !== 'moment' && source.label !== resource.create[0]?.marker && !markIn(value)
      ? { [setter.label]: value }
      : nth < 2 && !model.isCheap(resource)
        ? undefined
        : {};
  };
  const valueIn = ({ fields }: Fixture) => fields.get(name)?.value;
  const both = pair(script, resource, valuesOf);
  for (const on of !setter && update ? both : []) {
    const value = freshValue(source, 0, script.draw(), on === both[0] ? undefined : valueIn(both[0]));
    script.send(update as Call, { on, values: { [source.label]: value } });
  }
  const [a, b] = how === 'is' ? both : both.sort((x, y) => ((valueIn(x) ?? 0) < (valueIn(y) ?? 0) ? -1 : 1));
  const [low, high] = [valueIn(a), valueIn(b)];
  if (low === undefined || high === undefined || deepEqual(low, high)) return [];
  if (how === 'is')
    return isChoice(source.shape) || source.kind === 'number'
      ? [
          [low, a, b],
          [high, b, a],
        ]
      : [[low, a, b]];
  const written = (value: Json) =>
    parameter.format === 'date'
      ? asText(value).slice(0, 10)
      : parameter.format === 'date-time' && asText(value).length === 10
        ? `${value}T00:00:00Z`
        : value;
  const between =
    typeof low === 'number' && typeof high === 'number'
      ? high - low > 1
        ? Math.floor((low + high) / 2)
        : undefined
      : written(daysFrom(asText(low), 2));
  const [inside, outside, bound] = how === 'from' ? [b, a, high] : [a, b, low];
  return [
    [between, inside, outside],
    ...(parameter.format === source.format ? [[bound, inside, undefined, 'inclusive'] as Case] : []),
  ];
}

function ofHidden(script: Script, list: Call, on: Fixture, flag: Parameter): void {
  const test = { law: 'filter', subject: flag.name, needs: [...on.done.values()] };
  const [hidden = '', shown] = [absence(list, on), presence(script, list, on)];
  script.send(list, { on }, { ...test, name: `leaves it out without ${flag.label}`, pass_criteria: [hidden] });
  const values = { [flag.label]: true };
  if (shown)
    script.send(list, { on, values }, { ...test, name: `shows it with ${flag.label}`, pass_criteria: [shown] });
}

function leftOut(script: Script, list: Call, on: Fixture, state: string): void {
  const test = {
    law: 'filter',
    subject: stateFieldOf(on.resource),
    name: 'leaves it out',
    needs: [...on.done.values()],
  };
  script.send(list, { on }, { ...test, ...promised(list, `leaves out ${state}`, [absence(list, on) ?? '']) });
}

/** In a list of records that we did not make, each entry has the value that was asked for. */
function ofOthers(script: Script, list: Call, { parameter: label, field: name }: Filter): void {
  const [parameter, entries] = [script.model.parameter(list, label), listIn(list)?.list];
  const options = (parameter?.item.enum ?? [true]).filter((option) => !/^(all|any)$/i.test(asText(option)));
  for (const value of options.slice(0, 3)) {
    const each = `${entries} is empty or each ${under(`${entries}[*]`, name)} equals ${quoted(literal(value))}`;
    const test = { law: 'filter', subject: name, name: `shows only what has ${name} ${asText(value)}` };
    script.send(
      list,
      { values: { [label]: literal(parameter?.list ? [value] : value) } },
      { ...test, pass_criteria: [each] },
    );
  }
}
