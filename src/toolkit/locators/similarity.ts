import type { ElementFacts } from './facts.js';
import { areOpposed, gist, likeness, termsOf } from './meaning.js';

/** How well one element of the page fits what is wanted. */
export interface Fit {
  /** From 0 to 1. */
  score: number;
  /** Whether something says that this is the element, and not merely in its place. */
  identified: boolean;
  /** What agrees. */
  evidence: string[];
  /** Why it cannot be the element, however much agrees. */
  objection?: string;
}

const KINDS: [string, RegExp][] = [
  ['action', /^(button|link|tab|menuitem|a|summary|treeitem)$/],
  ['field', /^(textbox|searchbox|spinbutton|combobox|listbox|slider)$/],
  ['toggle', /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/],
];

/** What can be done with an element. A link may become a button, but not a field. */
export const kindOf = ({ role, tag }: ElementFacts) =>
  KINDS.find(([, roles]) => roles.test(role ?? tag))?.[0] ?? 'content';

/** What a person would call an element. */
export const captionOf = ({ name, text }: ElementFacts) => name ?? text;

type Measure = (old: ElementFacts, now: ElementFacts) => number | undefined;

/** An attribute that is missing on either side says nothing: test ids get dropped and ids get hashed. */
const attribute =
  (key: string, compare = likeness): Measure =>
  (old, now) => {
    const [a, b] = [old.attributes?.[key], now.attributes?.[key]];
    return a && b ? compare(a, b) : undefined;
  };
const same = (a?: string, b?: string) => Number(a === b);
const text =
  (key: 'section' | 'within' | 'before' | 'after'): Measure =>
  (old, now) =>
    old[key] ? likeness(old[key], now[key]) : undefined;

/** The properties compared, with their weights, after Similo (Nass et al., 2023). */
const PROPERTIES: [name: string, weight: number, measure: Measure][] = [
  ['name', 5, (old, now) => (captionOf(old) ? captionLikeness(old, now) : undefined)],
  ['test id', 3, attribute('testid')],
  ['id', 2, attribute('id')],
  ['field name', 3, attribute('name')],
  ['link target', 3, attribute('href', same)],
  ['value', 2, attribute('value', same)],
  ['action', 2, attribute('data-action')],
  ['placeholder', 1, attribute('placeholder')],
  ['autocomplete', 1, attribute('autocomplete', same)],
  ['type', 1, attribute('type', same)],
  ['classes', 1, attribute('class')],
  ['role', 1, (old, now) => (same(old.role, now.role) + same(old.tag, now.tag)) / 2],
  ['row', 2, (old, now) => (old.item ? Number(sharesItem(old, now)) : undefined)],
  ['section', 2, text('section')],
  ['landmarks', 1, text('within')],
  ['text before', 0.75, text('before')],
  ['text after', 0.75, text('after')],
  [
    'position',
    0.5,
    ({ box: [x = 0, y = 0] = [], box }, { box: [left = 0, top = 0] = [] }) =>
      box && Math.max(0, 1 - Math.hypot(x - left, y - top) / 400),
  ],
  ['visibility', 2, (old, now) => (old.box && !now.box ? 0 : undefined)],
];

/** Compares a recorded element with one that is on the page now. `page` has the others that are. */
export function comparer(old: ElementFacts, page: ElementFacts[] = []): (now: ElementFacts) => Fit {
  // A neighbour that is still there under its own name was not reworded, so only that name rules a candidate out.
  const present = new Set(page.map((now) => captionOf(now)?.slice(0, 40)));
  const known = { ...old, lost: old.peers?.filter((peer) => !present.has(peer)) ?? [] };
  // A mark that one possible element still has, and only that one, counts against all the others.
  const holders = old.twins ? [] : page.filter((now) => sharesMark(old, now) && !objectionTo(known, now));
  return (now) => {
    const fit = { ...compare(old, now), objection: objectionTo(known, now) };
    // "Save later" beside the old "Save" is more often a new control than the old one reworded.
    const isExtended = gist(captionOf(now)).startsWith(`${gist(captionOf(old))} `);
    if (holders.length !== 1) return isExtended ? { ...fit, score: 0.8 * fit.score } : fit;
    return { ...fit, score: holders[0] === now ? 0.4 + 0.6 * fit.score : 0.7 * fit.score };
  };
}

function compare(old: ElementFacts, now: ElementFacts): Fit {
  const measured = PROPERTIES.flatMap(([name, weight, measure]) => {
    const value = measure(old, now);
    return value === undefined ? [] : [{ name, weight, value }];
  });
  const total = measured.reduce((sum, { weight }) => sum + weight, 0);
  return {
    score: measured.reduce((sum, { weight, value }) => sum + weight * value, 0) / total,
    identified: isIdentified(old, now),
    evidence: measured
      .filter(({ value }) => value >= 0.6)
      .map(({ name, value }) => `${value === 1 ? 'same' : 'similar'} ${name}`),
  };
}

function captionLikeness(old: ElementFacts, now: ElementFacts): number {
  const forms = ({ name, text }: ElementFacts) => [name, termsOf(text).length > 0 || !name ? text : undefined];
  return Math.max(
    ...forms(old).flatMap((a, row) =>
      forms(now).map((b, column) => likeness(a, b) * (old.name && now.name && row + column > 0 ? 0.8 : 1)),
    ),
  );
}

const agrees = (old: ElementFacts, now: ElementFacts, key: string) => attribute(key, same)(old, now);

/** Whether an attribute that names the element is unchanged. */
export function sharesMark(old: ElementFacts, now: ElementFacts): boolean {
  const keys = ['testid', 'id', 'href', 'data-action', ...(agrees(old, now, 'value') === 0 ? [] : ['name'])];
  return keys.some((key) => agrees(old, now, key));
}

/** "Steel kettle XL" is not "Steel kettle", so a row's text must be unchanged. A form's legend may be reworded. */
function sharesItem(old: ElementFacts, now: ElementFacts): boolean {
  const key = old.item?.[0];
  const texts = [...(now.item ?? []), now.section];
  if (texts.some((one) => gist(one) === gist(key))) return true;
  if (kindOf(old) !== 'field' || key !== old.section || /\d/.test(`${key}${now.section}`)) return false;
  const [was, is] = [termsOf(key), termsOf(now.section)];
  return was[0] === is[0] && is.length <= was.length;
}

function isIdentified(old: ElementFacts, now: ElementFacts): boolean {
  const caption = captionLikeness(old, now);
  if (sharesMark(old, now) || caption >= 0.59) return true;
  const near = (key: 'section' | 'before' | 'after') =>
    Number(old[key] !== undefined && likeness(old[key], now[key]) >= 0.8);
  const place =
    near('section') + near('before') + near('after') + Number(old.item !== undefined && sharesItem(old, now));
  const hints = ['testid', 'id', 'name', 'placeholder', 'autocomplete'].some(
    (key) => (attribute(key)(old, now) ?? 0) >= 0.7,
  );
  const submits = old.attributes?.type === 'submit' && agrees(old, now, 'type') === 1;
  if (caption >= 0.44 || hints || submits) return place >= 1;
  // Text such as a total changes by itself, so it is known by its label.
  const isFigure = (facts: ElementFacts) => /\d/.test(captionOf(facts) ?? '');
  const isNameless = kindOf(old) === 'content' ? isFigure(old) === isFigure(now) : !captionOf(old) && !captionOf(now);
  return (
    isNameless &&
    old.role === now.role &&
    (place >= 3 || (near('before') === 1 && (attribute('class')(old, now) ?? 0) >= 0.8))
  );
}

/** Why `now` cannot be `old`. */
function objectionTo(old: ElementFacts & { lost: string[] }, now: ElementFacts): string | undefined {
  const [was, is, kind] = [captionOf(old), captionOf(now), kindOf(old)];
  const becameControl =
    kind === 'content' && kindOf(now) === 'action' && /^(div|span|li)$/.test(old.tag) && gist(was) === gist(is);
  if (kind !== kindOf(now) && !becameControl) return 'it is another kind of element';
  if (kind !== 'content' && areOpposed(was, is, { actions: kind === 'action' })) return 'it does something else';
  const isOwnMark = ['testid', 'id'].some((key) => agrees(old, now, key)) && !old.twins;
  const own = captionLikeness(old, now);
  const wasPeer = old.peers?.some((peer) => gist(peer) === gist(is?.slice(0, 40)));
  const isRewordedPeer = !sharesMark(old, now) && old.lost.some((peer) => likeness(peer, is) >= Math.max(own, 0.6));
  if (own < 1 && (wasPeer || isRewordedPeer)) return 'it was already there, as another element';
  const isSibling = (key: string) => own < 1 && agrees(old, now, key) === 0 && !sharesMark(old, now);
  if (isSibling('href') || (kind === 'toggle' && isSibling('value'))) return 'its name and its target both differ';
  const numbers = (caption = '') =>
    caption
      .replace(/\(\d+\)|[$€£]\s?[\d.,]+/g, '')
      .match(/\d+/g)
      ?.join();
  if (kind !== 'content' && !isOwnMark && numbers(was) && numbers(is) && numbers(was) !== numbers(is))
    return 'it has another number';
  const isInRecord = old.item && (old.twins || (now.item && (!isOwnMark || now.twins)));
  if (isInRecord && !sharesItem(old, now) && !isSamePlace(old, now)) return 'it belongs to another row or section';
  if (old.twins && !old.item && old.section && likeness(old.section, now.section) < 0.6)
    return 'it is in another section';
  return undefined;
}

/** Look-alikes that are not in a list are also told apart by their own marks. */
function isSamePlace(old: ElementFacts, now: ElementFacts): boolean {
  if (!old.twins) return sharesMark(old, now) && old.attributes?.href !== undefined;
  if (old.twins > 1 || /\b(table|list|grid)\b/.test(old.within ?? '')) return false;
  const isChrome = /\b(header|footer|nav|aside)\b/.test(old.within ?? '');
  return agrees(old, now, 'id') === 1 || (isChrome && old.within === now.within);
}
