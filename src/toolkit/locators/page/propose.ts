/// <reference lib="dom" />
import type { Strategy } from '../facts.js';
import type { Reader } from './reader.js';
import type { Stability } from './stability.js';
import type { Surroundings } from './surroundings.js';

/** A locator that matches one element, and how it does. */
export interface Proposal {
  locator: string;
  strategy: Strategy;
  /** What it needs besides the element's own marks: nothing, a container, its row's text, or its position. */
  through: 'itself' | 'container' | 'item' | 'position';
}

type Way = [strategy: Strategy, locator: string];

/** Locators that Playwright resolves to just this element, best first. Those of `priority` lead, in its order. */
export function propose(
  kit: {
    read: Reader;
    around: Surroundings;
    stable: Stability;
    quote(text: string): string;
    strategies: readonly Strategy[];
  },
  element: Element,
  priority: readonly Strategy[] = [],
): Proposal[] {
  const { read, around, stable, quote, strategies } = kit;
  const { matches } = read;
  const tagOf = (one: Element) => CSS.escape(one.localName);
  const isShort = (text: string) => text !== '' && text.length <= 80;
  const holding = (css: string, text: string) => `${css}:has(:text-is(${quote(text)}))`;

  function byMarks(one: Element): Way[] {
    const ways: Way[] = [];
    const add = (strategy: Strategy, key: string, prefix = '', accepts = isShort) => {
      const value = one.getAttribute(key);
      if (value && accepts(value)) ways.push([strategy, `${prefix}[${key}=${quote(value)}]`]);
    };
    const isChosen = (value: string) => !stable.isGenerated(value);
    const [testId, id] = [one.getAttribute('data-testid') ?? '', one.getAttribute('id') ?? ''];
    if (/^[\w.-]+$/.test(testId) && isChosen(testId)) ways.push(['data-testid', `data-testid=${testId}`]);
    else add('data-testid', read.testIdOf(one) ?? 'data-testid', '', isChosen);
    const [role, name] = [read.role(one), read.name(one)];
    // With no name, a role is a poor mark: the next element of that role takes its place. A badge, as in "Issues 3", changes.
    const hasBadge =
      /^(link|tab|button|menuitem)$/.test(role) &&
      read
        .texts(one)
        .slice(1)
        .some(({ text }) => /^\d+$/.test(text));
    if (/^[a-z]+$/.test(role) && name.length <= 80)
      ways.push(name ? [hasBadge ? 'css' : 'role', `role=${role}[name=${quote(name)}]`] : ['css', `role=${role}`]);
    add('aria-label', 'aria-label');
    add('placeholder', 'placeholder');
    if (id && isChosen(id)) ways.push(['id', /^[a-z][\w-]*$/i.test(id) ? `#${id}` : `[id=${quote(id)}]`]);
    const field = one.getAttribute('name');
    if (field && one.matches('[type=radio],[type=checkbox]'))
      add('name', 'value', `${tagOf(one)}[name=${quote(field)}]`, () => isChosen(field));
    add('name', 'name', tagOf(one), isChosen);
    const before = ways.length;
    for (const key of ['href', 'alt', 'title', 'data-action'])
      add('css', key, tagOf(one), (value) => isShort(value) && !/^#$|\?|^javascript:/.test(value));
    for (const name of [...one.classList].filter(stable.isStableClass).slice(0, 4))
      ways.push(['css', `${tagOf(one)}.${CSS.escape(name)}`]);
    add('css', 'type', tagOf(one), (type) => type !== 'button' && type !== 'text');
    return [...ways.slice(before), ...ways.slice(0, before)];
  }

  function byText(): Way[] {
    const text = element.matches('input:is([type=submit],[type=button])')
      ? read.tidy(element.getAttribute('value'))
      : read.texts(element).find((one) => isShort(one.text) && /[\p{L}\p{N}]/u.test(one.text))?.text;
    if (!text) return [];
    const own = `text=${quote(text)}`;
    return [['text', matches(own).includes(element) ? own : holding(tagOf(element), text)]];
  }

  /** Playwright's own label engine is internal, so this says the same in XPath. */
  function byLabel(): Way[] {
    const label = read.labelsOf(element)[0];
    const text = read.tidy(label?.textContent);
    if (!label || !isShort(text) || text.includes('"') || label.querySelector('textarea')) return [];
    const labels = `//label[normalize-space()="${text}"]`;
    return [
      ['label', `xpath=${label.contains(element) ? `${labels}//${element.localName}` : `//*[@id=${labels}/@for]`}`],
    ];
  }

  function inXpath(): Way[] {
    const marks = ['data-testid', 'id', 'name', 'aria-label']
      .map((key) => [`@${key}`, element.getAttribute(key) ?? ''] as const)
      .filter(([, value]) => !stable.isGenerated(value));
    return [...marks, ['normalize-space()', read.text(element)] as const]
      .filter(([, value]) => isShort(value))
      .map(([key, value]) => ['xpath', `xpath=//${element.localName}[${key}="${value}"]`]);
  }

  function itemScopes(): string[] {
    const item = around.itemOf(element);
    if (!item) return [];
    const tag = tagOf(item);
    const cssOf = (one: Element | null) =>
      (one ? byMarks(one) : [])
        .map(([, locator]) => locator.replace(/^data-testid=(.*)/, '[data-testid="$1"]'))
        .filter((locator) => !locator.startsWith('role='));
    const shapes = cssOf(item).filter((css) => matches(css).length > 1);
    // A plain box is told from those around it by being the one that holds the look-alikes' list.
    const boxes = /^(div|span)$/.test(tag)
      ? [...shapes, ...cssOf(item.parentElement).map((css) => `${css} > ${tag}`)]
      : [tag, ...shapes];
    return around
      .itemTexts(element)
      .filter(isShort)
      .slice(0, 2)
      .flatMap((text) => {
        const holder = read.texts(item).find((one) => one.text === text)?.holder;
        const steps = holder ? [holder, ...read.ancestors(holder)] : [];
        const path = steps.slice(0, steps.indexOf(item)).reverse().map(tagOf).join(' > ');
        const exact = path ? [`${tag}:has(> ${path}:text-is(${quote(text)}))`] : [];
        return [...boxes.map((css) => holding(css, text)), ...exact];
      });
  }

  const containerScopes = () =>
    read
      .ancestors(element)
      .flatMap((box) => [
        ...byMarks(box)
          .map(([, locator]) => locator)
          .filter((locator) => !/^role=(\w+$|(cell|gridcell|row)\b)/.test(locator))
          .reverse(),
        ...(box.matches('form,nav,header,footer,aside,main,dialog,thead,tfoot') ? [tagOf(box)] : []),
      ])
      .filter((locator) => matches(locator).length === 1);

  const scopesOf = read.remembered((through: 'item' | 'container') =>
    through === 'item' ? itemScopes() : containerScopes(),
  );
  const isIt = (locator: string) => matches(locator).length === 1 && matches(locator)[0] === element;
  const isBare = (locator: string) => locator === tagOf(element) || /^role=\w+$/.test(locator);
  const rank = ([strategy, locator]: Way) =>
    (priority.includes(strategy) ? priority.indexOf(strategy) : 100 + strategies.indexOf(strategy)) +
    (isBare(locator) ? 1000 : 0);
  const own: Way[] = [...byMarks(element), ...byLabel(), ...byText(), ['css', tagOf(element)]];
  const ways = [...own, ...(priority.includes('xpath') ? inXpath() : [])]
    .filter(([, locator]) => matches(locator).includes(element))
    .sort((a, b) => rank(a) - rank(b));

  function narrowed([strategy, locator]: Way): Proposal | undefined {
    if (isIt(locator)) return { strategy, locator, through: 'itself' };
    if (locator.startsWith('xpath=')) return undefined;
    const isInRow = around.itemOf(element)?.matches('tr,li,article,[role=row],[role=listitem]');
    for (const through of isInRow ? (['item', 'container'] as const) : (['container', 'item'] as const)) {
      const scope = scopesOf(through).find((one) => isIt(`${one} >> ${locator}`));
      if (scope) return { strategy, locator: `${scope} >> ${locator}`, through };
    }
    const shown = `${locator} >> visible=true`;
    return !isBare(locator) && isIt(shown) ? { strategy, locator: shown, through: 'itself' } : undefined;
  }

  /** Counted among as few others as can be. */
  function byPosition(): Proposal[] {
    const likeIt = ways.find(([, locator]) => !locator.startsWith('xpath='))?.[1] ?? tagOf(element);
    const all = [...scopesOf('container').slice(0, 1), likeIt].join(' >> ');
    const locator = `${all} >> nth=${matches(all).indexOf(element)}`;
    return isIt(locator) ? [{ strategy: 'css', locator, through: 'position' }] : [];
  }

  const proposals: Proposal[] = [];
  for (const way of ways) {
    const proposal = isBare(way[1]) && proposals.length > 0 ? undefined : narrowed(way);
    if (proposal) proposals.push(proposal);
  }
  return proposals.length > 0 ? proposals : byPosition();
}
