import { chosenPathOf, isPlace, mayBeKey } from '../../../../contract/draft/leads.js';
import { filtersOf, isPageCount, isTotal, pagingOf, sortsBy } from '../../../../contract/draft/lists.js';
import { daysFrom, isDay } from '../../../../contract/draft/values.js';
import {
  type Filter,
  lastName,
  listIn,
  literal,
  startOf,
  stateFieldOf,
  writeFilter,
} from '../../../../contract/notation.js';
import { isBound, isOpen, type Operation, type Parameter, requiredOf } from '../../../../contract/operations.js';
import { type Call, createOf, operationOf, type Paging, type Resource } from '../../../../contract/types.js';
import { compact, field, nodesOf } from '../../../../core/json.js';
import { asText } from '../../../../core/json-text.js';
import { uniqueBy } from '../../../../core/lists.js';
import { formatPath } from '../../../../core/path.js';
import { NEXT_LINK } from '../../../../mcp/http/facts.js';
import type { Reply } from '../../../../mcp/reply.js';
import { readRecords } from '../../../../run/guard/listing.js';
import { chosenBy } from '../../model.js';
import { isLicensed, maySwitch } from '../../permissions.js';
import { presence } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import { ancestorsOf, type Fixture, labelOf, markedFields } from '../../scripts/sketch.js';
import { callOn } from '../attempt.js';
import { likelyListOf, readerOfParent } from '../creates/creators.js';
import type { Study } from '../study.js';

const MOST_BLIND = 8;

/** The calls that may show a record among others: plain lists, searches for its marker, and the readers of its parents. */
export function listCandidates(study: Study, fixture: Fixture): Call[] {
  const { model } = study;
  const create = fixture.create;
  const creator = model.op(create);
  const parents = ancestorsOf(fixture).map(({ resource }) => resource);
  const plain = likelyListOf(study, creator);
  const isElsewhere = (op: Operation) =>
    study.keys.leads
      .about(op)
      .some(
        (other) => other.guess && other.noun !== creator.noun && !parents.includes(study.made.get(other) as Resource),
      ) &&
    op.noun !== creator.noun &&
    !(chosenPathOf(creator) && op.parameters.some(isPlace));
  const listers = study.listersOf(creator);
  const near = listers.filter((op) => op.noun === creator.noun);
  const ops = [...near, ...listers.filter((op) => !near.includes(op) && !isElsewhere(op)).slice(0, MOST_BLIND)];
  const others = markedFields(fixture)
    .filter((name) => name !== labelOf(fixture)?.field)
    .slice(0, 2);
  const own = ops.flatMap((op) => {
    const base = callOn(study, fixture, op);
    withFolder(study, base, create);
    // A list that may not be called as it is may still be asked about a record of ours.
    for (const parameter of isLicensed(op, model.permissions) || op === plain ? [] : op.parameters) {
      const parent = parameter.sense === 'key' && study.keys.ownerOf(op, parameter);
      if (parent && parents.includes(parent)) base.with = { ...base.with, [parameter.label]: `$${parent.name}` };
    }
    const paging = pagingOf(op);
    const unbound = requiredOf(op).filter((parameter) => mayBeKey(parameter) && isOpen(base, parameter));
    const query =
      op.parameters.find(({ sense }) => sense === 'query') ??
      op.parameters.find(
        ({ kind, name }) =>
          kind === 'text' &&
          /^(te[xsk]s?t[eo]?|phrase|words?|contains|needle)$/.test(name) &&
          !fixture.fields.has(name),
      ) ??
      requiredOf(op).find((parameter) => parameter.kind === 'text' && !isBound(base, parameter));
    const isUnderOurs = model.parentsOf(base).length > 0;
    if (
      model.parentsOf(base).some(([, parent]) => !parents.includes(parent)) ||
      unbound.some((parameter) => parameter !== query)
    )
      return [];
    const call = compact({
      ...base,
      paging: paging.size && model.parameter(base, paging.size)?.sense ? { size: paging.size } : undefined,
    });
    const mayList = !query?.required && (isLicensed(op, model.permissions) || op === plain || isUnderOurs);
    return [
      ...(mayList ? [call] : []),
      ...(query && create.marker && op.guess !== 'read'
        ? [undefined, ...others].map((finds) => compact({ ...call, query: query.label, finds }))
        : []),
    ];
  });
  const inParents = [...new Set([...fixture.parents.values()].map(({ resource }) => resource))].flatMap((parent) =>
    model
      .unbroken(parent.read)
      .slice(0, 3)
      .map((view) => readerOfParent(view, parent)),
  );
  return uniqueBy<Call>([...own, ...inParents], (call) => `${operationOf(call)} ${call.query} ${call.finds}`);
}

/** A list of files is asked for the folder that the record is in. */
function withFolder({ model }: Study, list: Call, create: Call): void {
  const chosen = chosenBy(create) ?? '';
  const template = field(create.with, chosen);
  const folder = model.op(list).parameters.find(isPlace);
  if (!folder || typeof template !== 'string' || !template.includes('$new')) return;
  const start = template.slice(0, Math.max(0, template.lastIndexOf('/')));
  if (start === '' && !folder.required) return;
  list.with = { ...list.with, [folder.label]: start || (folder.item.minLength ? '.' : '') };
  if (create.takes?.[chosen]) list.takes = { ...list.takes, [folder.label]: create.takes[chosen] };
}

/** Binds a list's filters, pages and order. `fields` are those of its records. */
export async function confirmList(
  study: Study,
  list: Call,
  fields: ReadonlyMap<string, Parameter>,
  on?: Fixture,
): Promise<void> {
  const { model, script, prober } = study;
  const op = model.op(list);
  const resource = model.placeOf(list)?.resource;
  const open = op.parameters.filter((parameter) => isOpen(list, parameter) && parameter.label !== list.query);
  /** Whether the list shows the record when it is asked so. A refusal says nothing. */
  const shows = async (values: How['values']) => {
    const reply = on && (await study.ask(list, { on, values }));
    return reply && prober.confirms(presence(script, list, on), reply);
  };
  // A search for whole words cannot be asked for all the records of a run.
  if (list.query && on && !(await shows({ [list.query]: '${RUN_ID}' }))) return void delete list.paging;
  const filters: Filter[] = [];
  const isNoFilter = ({ label }: Parameter) => !filters.some(({ parameter }) => parameter === label);
  for (const filter of filtersOf({ ...op, parameters: open }, fields)) {
    // A filter that is not named for its field is a guess, until it has selected the record.
    const value = filter.parameter === 'prefix' ? on?.fields.get(filter.field)?.value : undefined;
    if (!value || (await shows({ [filter.parameter]: value }))) filters.push(filter);
  }
  if (on) filters.push(...(await rangesOf(on, open.filter(isNoFilter), shows)));
  const parents = resource?.create[0] ? model.parentsOf(resource.create[0]) : [];
  for (const parameter of open.filter((each) => mayBeKey(each) && !each.required)) {
    const parent = parents.find(
      ([label, each]) => each === study.keys.ownerOf(op, parameter) || lastName(label) === parameter.name,
    );
    if (parent) filters.push({ parameter: parameter.label, how: 'is', field: `$${parent[1].name}` });
  }
  if (resource?.states) {
    const isState = ({ kind, item, sense }: Parameter) =>
      kind === 'choice' && (sense === 'state' || item.enum?.includes(startOf(resource)));
    const flag = open.find(({ kind, name }) => kind === 'flag' && name === stateFieldOf(resource));
    for (const state of [open.find(isState), flag])
      if (state) filters.push({ parameter: state.label, how: 'is', field: stateFieldOf(resource) });
  }
  if (filters.length > 0) list.filters = uniqueBy(filters, ({ parameter }) => parameter).map(writeFilter);
  const rest = open.filter(isNoFilter);
  const by = rest.find((each) => sortsBy(each, [...fields.keys()]));
  const order = open.find(({ sense }) => sense === 'order');
  if (by && maySwitch(op, by, model.permissions)) list.sort = compact({ by: by.label, order: order?.label });
  const paging = pagingOf({ ...op, parameters: rest });
  if (paging.size) return confirmPaging(study, list, { ...paging, size: paging.size }, rest, on);
  // With no pages, a total is the length of the list, and follows its filters.
  const entries = listIn(list)?.list;
  const whole = on && entries && filters.length > 0 && !list.query && (await study.ask(list, { on }));
  const counts = ({ name, at }: { name: string; at: string }) =>
    whole && (isTotal(name) || name === 'count') && prober.confirms(`${at} equals the count of ${entries}`, whole);
  const total = whole ? outerOf(whole).find(counts)?.at : undefined;
  if (paging.offset || total) list.paging = paging.offset ? paging : { total };
}

/** Sees whether a size cuts the list, and what then leads to the next page. `open` are the parameters that may. */
async function confirmPaging(
  study: Study,
  list: Call,
  paging: Paging & { size: string },
  open: Parameter[],
  on?: Fixture,
): Promise<void> {
  const { model, prober } = study;
  const resource = model.placeOf(list)?.resource;
  const plain = { ...list, query: undefined, paging };
  if (resource) model.place(plain, resource, 'list');
  const look = (values: How['values']) =>
    study.ask(plain, { on, values: { ...values, ...(list.query && { [list.query]: '${RUN_ID}' }) } });
  const [whole, first] = [await look({}), await look({ [paging.size]: 1 })];
  if (!whole || !first) return;
  const isNamed = model.parameter(list, paging.size)?.sense === 'size';
  if (!isNamed && readRecords(first, []).entries.length >= readRecords(whole, []).entries.length) return;
  const before = new Map(outerOf(whole).map(({ at, value }) => [at, value]));
  const news = outerOf(first);
  const given = news.find(
    ({ at, value, name }) =>
      (typeof value === 'string' || /cursor/i.test(name)) &&
      value &&
      value !== before.get(at) &&
      !/\s|^\d{4}-\d\d-\d\dT[\d:.]+Z?$/.test(asText(value)),
  );
  const next =
    given ?? (paging.cursor ? news.find(({ name, value }) => value === null && /cursor|token/i.test(name)) : undefined);
  const cursor =
    paging.cursor ?? open.find(({ kind, required, sense }) => kind === 'text' && !required && !sense)?.label;
  const works = next && cursor && (paging.cursor || (await look({ [paging.size]: 1, [cursor]: literal(next.value) })));
  const link = !works && first.http?.next;
  const isLinked = link && (await look({ [NEXT_LINK]: literal(link) }));
  const total = news.find(({ name, value }) => typeof value === 'number' && isTotal(name))?.at;
  const form = /^\/\\b\((.+)\)\/m$/.exec(resource?.create[0]?.id ?? '')?.[1];
  const key = on && asText(prober.keyOf(on));
  const hashed =
    key &&
    /^\d+$/.test(key) &&
    whole.text.split(new RegExp(`#${key}\\b`)).length === 2 &&
    first.text.match(/#\d+/g)?.length === 1;
  const keyed = key && whole.text.split(key).length === 2 ? form : undefined;
  const inProse = hashed ? String.raw`#\d+\b` : keyed;
  const entry = list.at ? undefined : inProse;
  list.paging = compact({
    ...paging,
    pages: total && news.find(({ name, value }) => typeof value === 'number' && isPageCount(name))?.at,
    entry,
    cursor: works ? cursor : isLinked ? NEXT_LINK : undefined,
    next: works ? next.at : isLinked ? 'Next link' : undefined,
    total,
  });
}

/** What a list's reply has beside its entries. */
const outerOf = ({ response }: Reply) =>
  nodesOf(response)
    .filter(({ path }) => path.length > 0 && path.every((step) => typeof step === 'string'))
    .map(({ path, value }) => ({ at: formatPath('response', path), name: String(path.at(-1)), value }));

/** A date that no word explains bounds a range if the record shows for an earlier day and not for a later, or the reverse. */
async function rangesOf(
  on: Fixture,
  open: Parameter[],
  shows: (values: How['values']) => Promise<boolean | undefined>,
): Promise<Filter[]> {
  const [[name, day] = []] = [...on.fields].filter(([, { value }]) => isDay(asText(value)));
  const filters: Filter[] = [];
  for (const { label } of name ? open.filter(({ format, required }) => format === 'date' && !required) : []) {
    const showsFor = (days: number) => shows({ [label]: daysFrom(asText(day?.value ?? ''), days) });
    const [early, late] = [await showsFor(-2), await showsFor(2)];
    if (name && early !== undefined && late === !early)
      filters.push({ parameter: label, how: early ? 'from' : 'until', field: name });
  }
  return filters;
}

export async function confirmLists(study: Study, resource: Resource): Promise<void> {
  const { model, script, prober } = study;
  // The list of a parent may show its children too, but it filters and pages by the parents.
  const ofParents = model.parentsOf(createOf(resource)).flatMap(([, { list }]) => list);
  const isOfParent = ({ tool }: Call) => ofParents.some((each) => each.tool === tool && !each.action);
  for (const list of resource.list.filter(isOfParent)) delete list.paging;
  const lists = resource.list.filter(
    (list) =>
      !model.isBroken(list) &&
      !isOfParent(list) &&
      model.op(list).parameters.some(({ label }) => label !== list.query && field(list.with, label) === undefined),
  );
  if (lists.length === 0) return;
  const isPaged = lists.some((list) => pagingOf(model.op(list)).size);
  const on = script.record(resource);
  const second = isPaged && !model.stuck.has(resource) ? [script.record(resource, {}, 1)] : [];
  for (const { keyed } of [on, ...second]) await prober.run(keyed);
  for (const list of lists) await confirmList(study, list, model.fieldsOf(resource), on);
  await prober.tidy();
}
