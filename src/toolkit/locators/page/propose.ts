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

interface Way {
  strategy: Strategy;
  locator: string;
  found: Element[];
}

/** Locators for an element, best first. Those of `priority` lead, in its order. There is always one. */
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
  const tagOf = (one: Element) => CSS.escape(one.localName);
  const byCss = (strategy: Strategy, css: string, locator = css): Way => ({
    strategy,
    locator,
    found: read.select(css),
  });
  const isShort = (text: string) => text !== '' && text.length <= 80;
  const isInside = (one: Element, boxes: Set<Element>) => read.ancestors(one).some((box) => boxes.has(box));
  const holdersOf = read.remembered((text: string) =>
    read.select('body *').filter((one) => read.ownTexts(one).includes(text)),
  );

  function byMarks(one: Element): Way[] {
    const ways: Way[] = [];
    const add = (strategy: Strategy, key: string, prefix = '', accepts = isShort) => {
      const value = one.getAttribute(key);
      if (value && accepts(value)) ways.push(byCss(strategy, `${prefix}[${key}=${quote(value)}]`));
    };
    const isChosen = (value: string) => !stable.isGenerated(value);
    const [testId, id] = [one.getAttribute('data-testid') ?? '', one.getAttribute('id') ?? ''];
    if (/^[\w.-]+$/.test(testId) && isChosen(testId)) {
      ways.push(byCss('data-testid', `[data-testid="${testId}"]`, `data-testid=${testId}`));
    } else add('data-testid', read.testIdOf(one) ?? 'data-testid', '', isChosen);
    const [role, name] = [read.role(one), read.name(one)];
    if (/^[a-z]+$/.test(role) && (isShort(name) || name === '') && read.isExposed(one)) {
      const isMatch = (other: Element) =>
        read.role(other) === role && (!name || read.name(other) === name) && read.isExposed(other);
      const locator = name ? `role=${role}[name=${quote(name)}]` : `role=${role}`;
      // With no name, a role is a poor mark: the next element of that role takes its place.
      ways.push({ strategy: name ? 'role' : 'css', locator, found: read.select('body *').filter(isMatch) });
    }
    add('aria-label', 'aria-label');
    add('placeholder', 'placeholder');
    if (id && isChosen(id)) ways.push(byCss('id', /^[a-z][\w-]*$/i.test(id) ? `#${id}` : `[id=${quote(id)}]`));
    const field = one.getAttribute('name');
    if (field && one.matches('[type=radio],[type=checkbox]'))
      add('name', 'value', `${tagOf(one)}[name=${quote(field)}]`, () => isChosen(field));
    add('name', 'name', tagOf(one), isChosen);
    const before = ways.length;
    for (const key of ['href', 'alt', 'title', 'data-action'])
      add('css', key, tagOf(one), (value) => isShort(value) && !/^#$|\?|^javascript:/.test(value));
    for (const name of [...one.classList].filter(stable.isStableClass).slice(0, 4))
      ways.push(byCss('css', `${tagOf(one)}.${CSS.escape(name)}`));
    add('css', 'type', tagOf(one), (type) => type !== 'button' && type !== 'text');
    return [...ways.slice(before), ...ways.slice(0, before)];
  }

  function byText(): Way[] {
    const text =
      read.texts(element).find((one) => isShort(one.text) && /[\p{L}\p{N}]/u.test(one.text))?.text ??
      (element.matches('input') ? read.ownTexts(element)[0] : '');
    if (!text) return [];
    if (read.ownTexts(element).includes(text))
      return [{ strategy: 'text', locator: `text=${quote(text)}`, found: holdersOf(text) }];
    return [{ ...holding(tagOf(element), text), strategy: 'text' }];
  }

  /** Playwright's own label engine is internal, so this says the same in XPath. */
  function byLabel(): Way[] {
    const label = read.labelsOf(element)[0];
    const text = read.tidy(label?.textContent);
    if (!label || !isShort(text) || text.includes('"') || label.querySelector('textarea')) return [];
    const labels = `//label[normalize-space()="${text}"]`;
    const path = label.contains(element) ? `${labels}//${element.localName}` : `//*[@id=${labels}/@for]`;
    return [byXpath('label', path)];
  }

  function byXpath(strategy: Strategy, path: string): Way {
    const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const found = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index) as Element);
    return { strategy, locator: `xpath=${path}`, found };
  }

  function inXpath(): Way[] {
    const marks = ['data-testid', 'id', 'name', 'aria-label']
      .map((key) => [`@${key}`, element.getAttribute(key) ?? ''] as const)
      .filter(([, value]) => !stable.isGenerated(value));
    return [...marks, ['normalize-space()', read.text(element)] as const]
      .filter(([, value]) => isShort(value) && !/["\\]/.test(value) && /^[\w-]+$/.test(element.localName))
      .map(([key, value]) => byXpath('xpath', `//${element.localName}[${key}="${value}"]`));
  }

  function holding(css: string, text: string): Way {
    const boxes = new Set(holdersOf(text).flatMap(read.ancestors));
    const found = read.select(css).filter((box) => boxes.has(box));
    return { strategy: 'css', locator: `${css}:has(:text-is(${quote(text)}))`, found };
  }

  function itemScopes(): Way[] {
    const item = around.itemOf(element);
    if (!item) return [];
    const tag = tagOf(item);
    const marks = byMarks(item).filter(({ locator, found }) => found.length > 1 && !locator.startsWith('role='));
    const shapes = marks.map(({ locator }) => locator.replace(/^data-testid=(.*)/, '[data-testid="$1"]'));
    // A plain box is told from those around it by being the one that holds the look-alikes' list.
    const above = item.parentElement
      ? byMarks(item.parentElement).filter(({ locator }) => !/^[\w-]+=/.test(locator))
      : [];
    const boxes = /^(div|span)$/.test(tag)
      ? [...shapes, ...above.map(({ locator }) => `${locator} > ${tag}`)]
      : [tag, ...shapes];
    return around
      .itemTexts(element)
      .filter(isShort)
      .slice(0, 2)
      .flatMap((text) => {
        const holder = read.texts(item).find((one) => one.text === text)?.holder;
        const steps = holder ? [holder, ...read.ancestors(holder)] : [];
        const path = steps.slice(0, steps.indexOf(item)).reverse().map(tagOf).join(' > ');
        const tops = new Set(holdersOf(text).map((one) => read.ancestors(one)[steps.indexOf(item) - 1]));
        const exact: Way = {
          strategy: 'css',
          locator: `${tag}:has(> ${path}:text-is(${quote(text)}))`,
          found: read.select(tag).filter((box) => tops.has(box)),
        };
        return [...boxes.map((css) => holding(css, text)), ...(path ? [exact] : [])];
      });
  }

  const containerScopes = () =>
    read
      .ancestors(element)
      .flatMap((box) => [
        ...byMarks(box)
          .filter(({ locator, strategy }) => strategy !== 'css' || !locator.startsWith('role='))
          .filter(({ locator }) => !/^role=(cell|gridcell|row)\b/.test(locator))
          .reverse(),
        ...(box.matches('form,nav,header,footer,aside,main,dialog,thead,tfoot') ? [byCss('css', tagOf(box))] : []),
      ])
      .filter(({ found }) => found.length === 1);

  function byPosition(): string {
    const stepOf = read.remembered((one: Element) => {
      const same = [...(one.parentNode?.children ?? [])].filter((other) => other.localName === one.localName);
      return same.length > 1 ? `${tagOf(one)}:nth-of-type(${same.indexOf(one) + 1})` : tagOf(one);
    });
    const chain = [element, ...read.ancestors(element)];
    let found = read.select(stepOf(element));
    const steps = [stepOf(element)];
    for (const [depth, box] of chain.slice(1).entries()) {
      if (found.length === 1 && (depth > 1 || box.localName === 'html')) break;
      steps.unshift(stepOf(box));
      found = found.filter((one) => read.ancestors(one)[depth]?.matches(stepOf(box)));
    }
    if (found.length === 1) return steps.join(' > ');
    return `${tagOf(element)} >> nth=${Math.max(0, read.select(tagOf(element)).indexOf(element))}`;
  }

  const isIt = (found: Element[]) => found.length === 1 && found[0] === element;
  const ways = [
    ...byMarks(element),
    ...byLabel(),
    ...byText(),
    ...(priority.includes('xpath') ? inXpath() : []),
    byCss('css', tagOf(element)),
  ];
  const scopesOf = read.remembered((through: 'item' | 'container') =>
    through === 'item' ? itemScopes() : containerScopes(),
  );
  const isBare = ({ locator }: Way) => locator === tagOf(element) || /^role=\w+$/.test(locator);
  const proposals = ways.flatMap((way): (Proposal & { bare: boolean })[] => {
    const { strategy, locator, found } = way;
    const bare = isBare(way);
    if (isIt(found)) return [{ strategy, locator, through: 'itself', bare }];
    if (!found.includes(element) || locator.startsWith('xpath=')) return [];
    const isInRow = around.itemOf(element)?.matches('tr,li,article,[role=row],[role=listitem]');
    for (const through of isInRow ? (['item', 'container'] as const) : (['container', 'item'] as const)) {
      const scope = scopesOf(through).find((one) => {
        const boxes = new Set(one.found);
        return isIt(found.filter((other) => isInside(other, boxes)));
      });
      if (scope) return [{ strategy, locator: `${scope.locator} >> ${locator}`, through, bare }];
    }
    return [];
  });
  const rank = ({ strategy, bare }: (typeof proposals)[number]) =>
    (priority.includes(strategy) ? priority.indexOf(strategy) : 100 + strategies.indexOf(strategy)) + (bare ? 1000 : 0);
  const ranked = proposals.sort((a, b) => rank(a) - rank(b)).filter(({ bare }, index) => !bare || index === 0);
  return [
    ...ranked.map(({ bare, ...proposal }) => proposal),
    { strategy: 'css', locator: byPosition(), through: 'position' },
  ];
}
