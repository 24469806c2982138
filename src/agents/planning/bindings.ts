import { mayBeKey } from '../../contract/draft/leads.js';
import { widest } from '../../contract/draft/lists.js';
import { valueFor } from '../../contract/draft/values.js';
import { filtersIn, lastName, listIn, newKeyOf, placeholdersIn, readSetter } from '../../contract/notation.js';
import { type Call, callsOf, operationOf, type Resource, unlessEmpty } from '../../contract/types.js';
import { compact, field, type Json, type JsonObject, mapStrings } from '../../core/json.js';
import { uniqueBy } from '../../core/lists.js';
import { escapeTemplate } from '../../core/template.js';
import { words } from '../../core/text.js';
import type { Bindings, CallBinding, CallTemplate, ResourceBinding } from '../../plan/bindings.js';
import { isChoice } from '../../schema/shape.js';
import { chosenBy, listOf, type Model, parameterSource } from './model.js';
import { isFree } from './permissions.js';
import { setAt } from './scripts/compose.js';

/** What the guard has to know of these resources and calls. */
export function bindingsOf(model: Model, resources: readonly Resource[], calls: readonly Call[]): Bindings {
  // A reader that shows the records of several resources is bound by the one whose key it takes.
  const ordered = calls.toSorted((a, b) => Number(b.key !== undefined) - Number(a.key !== undefined));
  const bound = uniqueBy(ordered, operationOf).flatMap((call) => callBinding(model, call) ?? []);
  const kinds = resources
    .filter((resource) => !model.isPiece(resource))
    .map((resource) => [listOf(resource), resourceBinding(model, resource)]);
  // Of a tool's operations, the one that needs no option comes last, since it fits any call.
  return { calls: bound.toSorted((a, b) => Number(!a.when) - Number(!b.when)), resources: Object.fromEntries(kinds) };
}

export function callBinding(model: Model, call: Call): CallBinding | undefined {
  const op = model.op(call);
  if (isFree(op, model.permissions)) return undefined;
  const given = op.parameters.filter(
    ({ given, label }) =>
      given !== undefined && label !== call.key && !placeholdersIn(field(call.with, label)).includes('new'),
  );
  const when = op.action === undefined ? undefined : op.when;
  const place = model.placeOf(call);
  if (!place) {
    const key = given.find(mayBeKey)?.label;
    const does = op.sounds === 'reads' ? 'read' : 'change';
    const foreign = given.map(({ label }) => label);
    return key === undefined ? undefined : compact({ tool: call.tool, when, does, key, foreign });
  }
  const { resource, role } = place;
  const whole = (name: string) =>
    Object.entries(call.with ?? {})
      .filter(([, value]) => [value].flat()[0] === `$${name}`)
      .map(([label]) => label);
  const refers = [
    ...model.parentsOf(call).filter(([label, { name }]) => whole(name).includes(label)),
    ...whole('key').map((label) => [label, resource] as const),
  ]
    .filter(([label]) => !given.some((parameter) => parameter.label === label))
    .map(([label, other]) => [label, listOf(other)] as const);
  const foreign = [
    ...given.map(({ label }) => label),
    ...Object.keys(call.takes ?? {}).filter((label) => !placeholdersIn(field(call.with, label)).includes('new')),
  ];
  const [[key, owner] = [], ...others] = refers;
  const shared = { tool: call.tool, when, foreign: unlessEmpty(foreign) };
  if (role === 'create' && model.isPiece(resource))
    return compact({
      ...shared,
      does: 'change',
      resource: owner,
      key,
      refers: unlessEmpty(Object.fromEntries(others)),
    });
  const isPlain = call.query === undefined && refers.length === 0 && model.parentsOf(call).length === 0;
  const context = Object.entries(contextOf(model, call)).map(([name, source]) => [
    name,
    chosenBy({ tool: '', id: source }),
  ]);
  return compact({
    ...shared,
    does: role === 'list' ? (isPlain ? 'list' : 'search') : role === 'update' || role === 'actions' ? 'change' : role,
    resource: listOf(resource),
    key: call.key,
    refers: unlessEmpty(Object.fromEntries(refers)),
    chooses: role === 'create' ? chosenBy(call) : newKeyOf(call),
    context: unlessEmpty(Object.fromEntries(context)),
  });
}

/** What a record's handle keeps besides its key, such as the project that a task is in, with where this call has it. */
export function contextOf(model: Model, call: Call): Record<string, string> {
  const labels = Object.keys({ ...call.with, ...call.takes }).filter((label) => label !== call.key);
  const named = labels.flatMap((label) => {
    const name = contextName(model, call, label);
    return name ? [[name, `${parameterSource(label)}${model.parameter(call, label)?.list ? '[0]' : ''}`]] : [];
  });
  return Object.fromEntries(named);
}

function contextName(model: Model, call: Call, label: string): string | undefined {
  const value = [field(call.with, label) ?? '$found'].flat()[0];
  const safe = (name: string) =>
    words(name)
      .join('_')
      .replace(/[^a-z\d_]/g, '')
      .replace(/^(?=id$|\d|$)/, 'of_');
  if (value === '$found') return model.named(call.takes?.[label]?.from ?? '')?.key ? undefined : safe(lastName(label));
  const same = model.parentsOf(call).filter(([, { name }]) => value === `$${name}`);
  const isWhole = same.some(([own]) => own === label);
  return !isWhole ? undefined : same.length > 1 ? safe(lastName(label)) : safe(same[0]?.[1].name ?? '');
}

function resourceBinding(model: Model, resource: Resource): ResourceBinding {
  const hunch = model.hunches.get(resource);
  const views = model.viewsOf(resource);
  const first = (calls: (Call | undefined)[]) =>
    calls.map((call) => call && templateOf(model, call, resource)).find(Boolean);
  const read = first([model.closeUpOf(resource), ...views, hunch?.read].filter((call) => call?.key));
  // The entries of a list of parents are the parents, although their children show in them.
  const own = views.filter((view) => listIn(view));
  const deleter = resource.delete.find((call) => !model.isBroken(call)) ?? hunch?.delete;
  const before = (deleter?.after ?? []).flatMap((name) => model.named(name, resource) ?? []).filter(({ key }) => key);
  const remove = [...before, deleter].map((call) => call && templateOf(model, call, resource));
  return compact({
    key: resource.key ?? lastName(hunch?.read?.key ?? hunch?.delete?.key ?? 'id'),
    read,
    list: first([...own, ...views, hunch?.list].filter((call) => call && !call.key && !call.query)),
    search: first(views.filter(({ query }) => query)),
    remove: remove.every((template) => template !== undefined) ? remove : undefined,
    fields: unlessEmpty(fieldNames(model, resource)),
  });
}

/** A call about the record whose handle is `${ITEM}`, if the handle has all that it takes. */
function templateOf(model: Model, call: Call, resource: Resource): CallTemplate | undefined {
  const kept = resource.create[0] ? contextOf(model, resource.create[0]) : {};
  const op = model.op(call);
  const parameters = mapStrings(op.when, escapeTemplate, escapeTemplate) as JsonObject;
  for (const [place, parameter] of op.parameters.entries()) {
    const { label, given, required, list } = parameter;
    const template = field(call.with, label) ?? (call.takes?.[label] && '$found');
    const name = template === undefined ? undefined : contextName(model, call, label);
    let value: Json | undefined;
    if (label === call.key || template === '$key') value = '${ITEM.id}';
    else if (label === call.query) value = '${RUN_ID}';
    else if (given !== undefined) value = given;
    else if (name && name in kept) value = `\${ITEM.${name}}`;
    else if (template !== '$new' && placeholdersIn(template).length > 0) return undefined;
    else if (template !== undefined && template !== '$new') value = template;
    else if (label === call.paging?.size) value = widest(parameter);
    else if (required || template) value = valueFor(parameter, place, { seed: 1, serial: 0, tag: '', use: 'argument' });
    if (value !== undefined) setAt(parameters, parameter.path, list && !Array.isArray(value) ? [value] : value);
  }
  return { tool: call.tool, parameters };
}

/** The booleans and enums that have been seen to be fields of a resource, or to select by one. */
export function fieldNames(model: Model, resource: Resource): string[] {
  const choices = callsOf(resource).flatMap((call) => {
    const labels = [...(call.sets ?? []).map(readSetter), ...filtersIn(call)].map(({ parameter }) => parameter);
    const moves = call.name ? Object.keys(call.with ?? {}) : [];
    return [...labels, ...moves]
      .flatMap((label) => model.parameter(call, label) ?? [])
      .filter(({ shape }) => isChoice(shape));
  });
  return [...new Set(choices.map(({ name }) => name))];
}
