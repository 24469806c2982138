import { isObject, type Json } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { formatPath } from '../../../core/path.js';
import { escapeRegExp } from '../../../core/text.js';
import type { Reply } from '../../../mcp/reply.js';
import { fits } from '../../../schema/sample.js';
import { constantName, type Draft, type Thing } from '../drafts.js';
import { loosely, mainList, outline, tokenPattern } from '../explore/outline.js';
import { about } from '../model/slots.js';
import type { Operation, Slot } from '../model/types.js';
import { ID_WORDS, KEY_WORDS, singularWords } from '../model/vocabulary.js';
import { type Script, SUCCEEDS } from '../script.js';
import { cursorSlot, everythingOfOurs, limitSlot, offsetSlot, pageSlot, querySlot } from '../views.js';
import type { Desk } from './desk.js';

/** How to count a reply's entries, and to name the one at a position. */
interface Entries {
  count(amount: number): string[];
  source(index: 0 | 1): string;
  firstIs(variable: string): string;
}

/** `limit` limits, and `offset`, `page` and `cursor` each lead to the entry that comes next. */
export async function pages(desk: Desk, op: Operation): Promise<void> {
  const [limit, offset, page, cursor] = [limitSlot(op), offsetSlot(op), pageSlot(op), cursorSlot(op)];
  if (op.role !== 'list' || !(limit ?? offset) || !desk.lab) return;
  const view = [...desk.knowledge.views]
    .filter(([resource]) => desk.knowledge.makerOf(resource))
    .flatMap(([resource, views]) =>
      views.filter((each) => each.op === op && !each.missing).map((each) => ({ resource, ...each })),
    )[0];
  if (
    view?.query?.form === 'label' ||
    (view && !desk.script.sharesParents(view.resource) && op.slots.some((slot) => slot.required))
  )
    return;
  const seeds = (script: Script) =>
    view ? [0, 1, 2].map((index) => script.thingFor(view.resource, 'seed', index)) : [];
  const call = (things: Thing[], ...values: [Slot | undefined, Json][]) => ({
    on: things[0],
    values: [
      ...everythingOfOurs(view ?? {}),
      ...values.filter((entry): entry is [Slot, Json] => entry[0] !== undefined),
    ],
  });

  const ours = seeds(desk.lab.script);
  for (const { madeBy } of ours) await desk.lab.run(madeBy);
  const reply = await desk.reply(op, call(ours));
  const entries = reply && (inJson(reply) ?? (view && ours[0] && inProse(reply, ours[0], desk)));
  if (!entries || (limit && ![1, 2].every((size) => fits(limit.item, size))) || (querySlot(op)?.required && !view))
    return;

  const things = seeds(desk.script);
  const needs = things.map(({ madeBy }) => madeBy);
  const test = (
    name: string,
    values: [Slot | undefined, Json][],
    criteria: string[],
    more: { store?: Record<string, string>; needs?: Draft[]; concern?: string } = {},
  ) =>
    desk.test(op, call(things, ...values), {
      name,
      pass_criteria: [SUCCEEDS, ...criteria],
      concern: `${op.label} limits`,
      needs,
      ...more,
    }).draft;
  const stem = `${constantName(op.label)}_`;
  const [second, next] = [`${stem}SECOND`, `${stem}CURSOR`];
  const both = test(
    limit ? `returns two entries for ${limit.name} 2` : 'returns its entries in order',
    [[limit, 2]],
    limit ? entries.count(2) : [],
    { store: { [second]: entries.source(1) } },
  );
  const one = limit && test(`returns one entry for ${limit.name} 1`, [[limit, 1]], entries.count(1));
  const following = (slot: Slot, value: Json, name: string, after: Draft[] = []) =>
    test(
      name,
      [
        [limit, 1],
        [slot, value],
      ],
      [entries.firstIs(second)],
      { needs: [both, ...after], concern: `${op.label} pages` },
    );
  if (offset) following(offset, 1, `starts at the second entry for ${offset.name} 1`);
  if (page && limit) {
    const zeroBased =
      page.shape.minimum === 0 ||
      page.shape.default === 0 ||
      /\b(0|zero)[- ](based|indexed)|(from|at) 0\b/i.test(about(page));
    following(page, zeroBased ? 1 : 2, 'has the second entry on the second page of one');
  }
  const first = cursor && one && (await desk.reply(op, call(ours, [limit, 1])));
  const given =
    first &&
    outline(first.response).find(
      ({ key, value }) => /cursor|token|^next$/i.test(key) && !/prev/i.test(key) && typeof value === 'string',
    );
  if (cursor && one && given) {
    one.store = { [next]: formatPath('response', given.path) };
    following(cursor, `\${${next}}`, 'goes on at the second entry from its cursor', [one]);
  }
}

function inJson({ response }: Reply): Entries | undefined {
  const list = mainList(response);
  if (!list || list.value.length < 3) return undefined;
  const [head] = list.value;
  const identifies = (key: string, words: ReadonlySet<string>) =>
    words.has(singularWords(key).at(-1) ?? '') &&
    new Set(list.value.map((item) => asText(isObject(item) ? (item[key] ?? null) : null))).size === list.value.length;
  const keys = Object.keys(isObject(head) ? head : {});
  const key =
    keys.find((name) => identifies(name, ID_WORDS)) ??
    keys.find((name) => identifies(name, KEY_WORDS) || name === 'path');
  const at = (index: number) => formatPath('response', [...list.path, index, ...(key ? [key] : [])]);
  return {
    count: (amount) => [`${formatPath('response', list.path)} has length ${amount}`],
    source: at,
    firstIs: (variable) => `${at(0)} equals \${${variable}}`,
  };
}

/** A list of names and nothing else. */
const BARE_LINES: Entries = {
  count: (n) => [String.raw`Output matches /^(?:\S+\n){${n - 1}}\S+\n?$/`],
  source: (index) => String.raw`/^(?:\S+\n){${index}}(\S+)/`,
  firstIs: (variable) => String.raw`Output matches /^${`\${${variable}}`}(?:\n|$)/`,
};

/** Entries in prose are the lines that start as the line of our own thing does. */
function inProse({ text }: Reply, thing: Thing, { lab }: Desk): Entries | undefined {
  const label = lab?.filled(thing.call.label?.text ?? '') ?? '';
  const id = asText(lab?.variables.get(thing.variable) ?? label);
  const line = label ? text.split('\n').find((candidate) => candidate.includes(label)) : undefined;
  const at = line?.search(new RegExp(`(?<![\\w-])${escapeRegExp(id)}(?![\\w-])`)) ?? -1;
  if (line === undefined || at === -1) return undefined;
  if (line === label && !text.includes(' ')) return BARE_LINES;
  const follows = at > line.indexOf(label);
  const before = follows
    ? line.slice(line.indexOf(label) + label.length, at).replace(/^.*?(?=(\bid\W+|\W{1,2})$)/i, '')
    : line.slice(0, at);
  const lead = loosely(before).replace(/\\\[[ x]\\\]/, '\\[.\\]');
  const trail = loosely(/^\W{0,2}/.exec(line.slice(at + id.length))?.[0] ?? '') || '$';
  const token = id === label ? '[^\\n]+?' : tokenPattern(id);
  const entry = (group: string) => `${follows ? '' : '^'}${lead}${group}${trail}`;
  const any = entry(`(?:${token})`);
  const amount = text.match(new RegExp(any, 'gm'))?.length ?? 0;
  const lines = text.split('\n').filter((each) => new RegExp(any).test(each)).length;
  // A header that looks like an entry would spoil the count.
  if (
    amount < 3 ||
    amount !== lines ||
    (lead === '' && !/^[^\w ]| \W/.test(line.slice(at + id.length))) ||
    (id === label && lead === '')
  )
    return undefined;
  const times = (n: number) => `/(?:${any}[\\s\\S]*?){${n}}/m`;
  return {
    count: (n) => [`Output matches ${times(n)}`, `Output does not match ${times(n + 1)}`],
    source: (index) => `/${index === 1 ? `${any}[\\s\\S]*?` : ''}${entry(`(${token})`)}/m`,
    firstIs: (variable) => `Output matches /${entry(`\${${variable}}`)}/m`,
  };
}
