import { type Filter, filtersIn, lastName, listIn } from '../../../../contract/notation.js';
import { type Call, createOf, nameOf, operationOf, type Resource } from '../../../../contract/types.js';
import { NEXT_LINK } from '../../../../mcp/http/facts.js';
import { fits } from '../../../../schema/fits.js';
import type { Model } from '../../model.js';
import { inPattern, presence, textIn, under } from '../../scripts/expectations.js';
import type { How } from '../../scripts/how.js';
import type { Script } from '../../scripts/script.js';
import { type Fixture, LENIENT, type Sketch } from '../../scripts/sketch.js';
import { everything, type Law, lists, promised, siblings } from '../law.js';

const SIZE = 2;

/** Pages add up to the whole, and what is past the first page can still be found. */
export const pages: Law = {
  wordings: {
    paging: {
      fault: '{tool} [pages wrongly by {subject}|pages wrongly]',
      because: 'pages add up to the whole',
      rank: 'basic',
    },
    'whole-list': {
      fault: '{tool} leaves out some of the records that match',
      because: 'what is written reads back, everywhere',
      rank: 'broad',
    },
    'past-page': { fault: '{tool} looks only at its first page', because: 'a filter applies to every record' },
  },
  ofResource(resource, scenario, model) {
    for (const list of resource.list.filter(({ paging }) => Object.keys(paging ?? {}).some((key) => key !== 'total'))) {
      const name = `${nameOf(list)}${list.query ? ` with ${list.query}` : ''}`;
      if (!model.isBroken(list))
        scenario(`${name} in pages`, (script) => walk(script, list, entriesFor(script, resource, list, SIZE + 1)));
    }
    for (const list of model.isCheap(resource) ? lists(model, resource) : []) {
      for (const filter of filtersIn(list).filter(({ field }) => field.startsWith('$')))
        scenario(`${nameOf(list)} in pages by ${filter.parameter}`, (script) =>
          lastPage(script, resource, list, filter),
        );
      const usual = model.parameter(list, list.paging?.size)?.shape.default;
      if (typeof usual === 'number' && usual <= 50)
        scenario(
          `${nameOf(list)} past its first page`,
          (script) => pastPage(script, resource, list, usual),
          usual <= 20 ? 'standard' : 'full',
        );
    }
  },
  ofCall(list, scenario, model) {
    if (list.paging && !model.placeOf(list) && (model.sizes.get(list) ?? 0) > SIZE)
      scenario('in pages', (script) => walk(script, list, []));
  },
};

/** In prose, an entry of a list that takes no parent may be a parent with all its children. So each then gets its own. */
function entriesFor(script: Script, resource: Resource, list: Call, amount: number): Fixture[] {
  const { model } = script;
  if (!listIn(list) && model.parentsOf(list).length === 0 && model.isCheap(resource))
    return Array.from({ length: amount }, () => script.record(resource));
  return siblings(script, resource, amount, () => (model.parentsOf(createOf(resource)).length > 0 ? {} : undefined));
}

/** The ways to ask for the second page without a cursor. */
function secondPages(model: Model, list: Call): Record<string, number>[] {
  const { size, offset, page } = list.paging ?? {};
  const base = model.parameter(list, page)?.item;
  const isFromZero = (base?.minimum === 0 && base.default !== 1) || base?.default === 0;
  return [offset && { [offset]: SIZE }, page && { [page]: isFromZero ? 1 : 2 }].flatMap((values) =>
    size && values ? [values] : [],
  );
}

/** Under a parent of its own, the number of records is known, and so is what the last page has. */
function lastPage(script: Script, resource: Resource, list: Call, { parameter: label, field }: Filter): void {
  const { model } = script;
  const [entries, size] = [listIn(list), model.parameter(list, list.paging?.size)];
  if (!entries || !size || !fits(size.item, SIZE) || resource.create[0]?.promises?.shares_parent === false) return;
  const records = siblings(script, resource, SIZE + 1);
  const [parent, other] = [...(records[0]?.parents.values() ?? [])].filter(
    (each) => `$${each.resource.name}` === field,
  );
  const isShared = records.every(({ parents }) => [...parents.values()].includes(parent as Fixture));
  if (!parent || other || !isShared || !script.sketches.includes(parent.made)) return void script.drop();
  const values = {
    ...everything(list),
    [label]: script.keyOf(parent, model.parameter(list, label)),
    [size.label]: SIZE,
  };
  const test = { law: 'paging', name: 'shows the rest on the last page', needs: records.map(({ keyed }) => keyed) };
  for (const page of model.parameter(list, label)?.list ? [] : secondPages(model, list))
    script.send(
      list,
      { on: records[0], values: { ...values, ...page } },
      { ...test, subject: Object.keys(page)[0], pass_criteria: [`${entries.list} has length 1`] },
    );
}

function walk(script: Script, list: Call, records: Fixture[]): void {
  const { size, offset, cursor, next, total, pages: count, entry } = list.paging ?? {};
  const parameter = script.model.parameter(list, size);
  const entries = listIn(list);
  if (parameter && !fits(parameter.item, SIZE)) return;
  const send = (subject: string | undefined, name: string, values: How['values'], test: Partial<Sketch>) =>
    script.send(
      list,
      { on: records[0], values: { ...everything(list), ...values } },
      { law: 'paging', subject, name, ...test, needs: [...records.map(({ keyed }) => keyed), ...(test.needs ?? [])] },
    );
  if (cursor && cursor !== NEXT_LINK)
    send(cursor, 'copes with a cursor that it never gave', { [cursor]: 'qzx' }, { ...LENIENT, law: undefined });
  const sized = size ? { [size]: SIZE } : {};
  const further = secondPages(script.model, list);
  const [all, first, more] = [script.variable('ALL'), script.variable('FIRST'), script.variable('NEXT')];
  if (!entries) {
    const labels = records.flatMap((record) => textIn(list, record) ?? []).map(inPattern);
    const three = entry
      ? `Output does not match /(?:${entry}[\\s\\S]*?){${SIZE + 1}}/`
      : labels.length > SIZE && `Output does not match /^${labels.map((label) => `(?=[\\s\\S]*${label})`).join('')}/`;
    if (!size || !three) return;
    const one = send(size, `shows at most ${size} records`, sized, {
      pass_criteria: [three],
      ...(entry && { store: { [first]: `/(${entry})/` } }),
    });
    for (const values of entry ? further : [])
      send(
        Object.keys(values)[0],
        'shows others on the second page',
        { ...sized, ...values },
        { needs: [one], pass_criteria: [`Output does not mention \${${first}}`, `Output matches /${entry}/`] },
      );
    return;
  }
  const at = (place: number, whole: number) =>
    `${under(`${entries.list}[${place}]`, entries.key)} equals \${${all}[${whole}]}`;
  const store = { [all]: under(`${entries.list}[*]`, entries.key), ...(total && { [first]: total }) };
  const whole = send(
    undefined,
    'shows all on one page',
    {},
    { law: 'whole-list', subject: '', store, pass_criteria: [`${entries.list} has at least ${SIZE + 1} items`] },
  );
  const one =
    size &&
    send(size, `shows the first ${SIZE} of them`, sized, {
      needs: [whole],
      pass_criteria: [
        `${entries.list} has length ${SIZE}`,
        ...(list.query ? [] : [at(0, 0), at(1, 1)]),
        ...(next && cursor ? [`${next} is not null`] : []),
      ],
      ...(next && cursor && { store: { [more]: next } }),
    });
  if (size && total)
    send(total.replace(/.*\./, ''), 'counts them all on each page', sized, {
      needs: [whole],
      ...promised(list, 'counts_all', [`${total} equals \${${first}}`]),
    });
  // With one of these sizes, the last page is most likely not full.
  for (const each of [SIZE, SIZE + 1, SIZE + 3])
    if (size && total && count && parameter && fits(parameter.item, each)) {
      const pass_criteria = [`${count} * ${each} is at least ${total}`];
      send(lastName(count), `counts its pages of ${each}`, { [size]: each }, { pass_criteria });
    }
  for (const values of [...further, ...(one && next && cursor ? [{ [cursor]: `\${${more}}` }] : [])])
    send(
      Object.keys(values)[0],
      'goes on where the first page ended',
      { ...sized, ...values },
      { needs: [whole, ...(one && cursor && cursor in values ? [one] : [])], pass_criteria: [at(0, SIZE)] },
    );
  if (offset)
    send(
      offset,
      `obeys ${offset} with no size`,
      { ...(size && { [size]: undefined }), [offset]: 1 },
      { needs: [whole], pass_criteria: [at(0, 1)] },
    );
}

function pastPage(script: Script, resource: Resource, list: Call, usual: number): void {
  const { model } = script;
  const size = list.paging?.size ?? '';
  const search = resource.list.find((call) => call.query && operationOf(call) === operationOf(list));
  const setters = model.settersOf(createOf(resource));
  const filter = filtersIn(list).find(({ how, field }) => how === 'is' && setters.get(field)?.kind === 'text');
  const entries = listIn(list);
  if (!search && !filter && !entries) return;
  const records = entriesFor(script, resource, list, usual + 1);
  const needs = records.map(({ keyed }) => keyed);
  /** Asks with no size, so that the page is the usual one. */
  const ask = (view: Call, on: Fixture | undefined, values: How['values'], test: Partial<Sketch>) =>
    script.send(view, { on, values: { ...values, [size]: undefined } }, { needs, ...test });
  const page = { law: 'paging', subject: size, name: `shows its default of ${usual}` };
  if (entries)
    ask(list, records[0], everything(list), { ...page, pass_criteria: [`${entries.list} has length ${usual}`] });
  const test = { law: 'past-page', subject: '', name: 'finds a record that is not on the first page' };
  for (const record of [records[0], records.at(-1)] as Fixture[]) {
    const [found, listed] = [search, list].map((view) => view && presence(script, view, record)?.replace(/ or .*/, ''));
    if (search && found) ask(search, record, {}, { ...test, pass_criteria: [found] });
    const value = filter && [record.fields.get(filter.field)?.value].flat()[0];
    if (!filter || !value || !listed || list.query) continue;
    const values = { [filter.parameter]: model.parameter(list, filter.parameter)?.list ? [value] : value };
    ask(list, record, values, { ...test, concern: `${nameOf(list)} ${filter.field}`, pass_criteria: [listed] });
  }
}
