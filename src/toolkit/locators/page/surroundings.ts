/// <reference lib="dom" />
import type { Reader } from './reader.js';

export type Surroundings = ReturnType<typeof surroundings>;

/** Works out what is around an element: its look-alikes, its row or card, its section and its neighbours. */
export function surroundings(read: Reader) {
  const CONTROLS =
    'a,button,input:not([type=hidden]),select,textarea,summary,[onclick],[tabindex]:not([tabindex^="-"]),[contenteditable],[role=button],[role=link],[role=tab],[role^=menuitem],[role=option],[role=checkbox],[role=radio],[role=switch],[role=textbox],[role=searchbox],[role=combobox],[role=slider],[role=treeitem]';
  const ROWS = 'tr,li,article,[role=row],[role=listitem],[role=article]';
  const HEADINGS = 'h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]';

  const isControl = (element: Element) => element.matches(CONTROLS);
  const captionOf = (element: Element) => read.name(element) || read.text(element);
  const familyOf = (element: Element) => read.select(isControl(element) ? CONTROLS : CSS.escape(element.localName));
  const keyOf = (element: Element) => `${read.role(element) || element.localName} ${captionOf(element)}`;

  const groupsIn = read.remembered((family: Element[]) => {
    const groups = new Map<string, Element[]>();
    for (const one of family) groups.get(keyOf(one))?.push(one) ?? groups.set(keyOf(one), [one]);
    return groups;
  });
  /** The element and those with its role and name. */
  const groupOf = (element: Element) => groupsIn(familyOf(element)).get(keyOf(element)) ?? [element];

  function tally<T>(items: T[]): Map<T, number> {
    const counts = new Map<T, number>();
    for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
    return counts;
  }

  const shapeOf = (element: Element) => `${element.localName}.${element.classList[0] ?? ''}`;
  const shapesIn = read.remembered((element: Element | null) => tally(read.elementsIn(element).map(shapeOf)));
  const sharersIn = read.remembered((group: Element[]) => tally(group.flatMap(read.ancestors)));
  const textsAround = (element: Element, item: Element) =>
    read
      .texts(item)
      .slice(0, 60)
      .filter(({ holder }) => holder !== element && !read.ancestors(holder).includes(element));

  /** The row or card: the largest box that holds no look-alike, or else the nearest repeated box. */
  const itemOf = read.remembered((element: Element): Element | undefined => {
    const group = groupOf(element);
    const own = read.ancestors(element).filter((box) => group.length === 1 || sharersIn(group).get(box) === 1);
    const isCard = (box: Element) =>
      !(isControl(element) && box.matches('section,fieldset,form')) &&
      box.querySelectorAll('input').length < 3 &&
      (shapesIn(box.parentElement).get(shapeOf(box)) ?? 0) > 1 &&
      box.querySelectorAll(HEADINGS).length === 1;
    const row = own
      .slice(0, 6)
      .find((box) => (box.matches(ROWS) || isCard(box)) && textsAround(element, box).length > 0);
    return group.length === 1 || row?.matches('tr,[role=row]') ? row : own.at(-1);
  });

  const wordingOf = (item: Element | undefined) => [
    ...new Set((item ? read.texts(item) : []).slice(0, 60).map(({ text }) => text)),
  ];
  const usesInGroup = read.remembered((group: Element[]) => tally(group.flatMap((one) => wordingOf(itemOf(one)))));
  const usesInList = read.remembered((list: Element | null) => tally(read.elementsIn(list).flatMap(wordingOf)));

  /** The texts of an element's item, those that name it first. Unless `all`, only those that no other item has. */
  function itemTexts(element: Element, all = false): string[] {
    const item = itemOf(element);
    if (!item) return [];
    const group = groupOf(element);
    const uses = group.length > 1 ? usesInGroup(group) : usesInList(item.parentElement);
    const rank = ({ text, holder }: { text: string; holder: Element }) => {
      if ((uses.get(text) ?? 0) > 1) return 5;
      if (!/\p{L}{2}|\d{3}/u.test(text) || /^[$€£]|\bago$/.test(text)) return 4;
      return holder.closest(`${HEADINGS},th`) ? 0 : holder.closest('button,label,[role=button]') ? 2 : 1;
    };
    const around = textsAround(element, item).filter((one) => all || rank(one) < 5);
    return [...new Set(around.sort((a, b) => rank(a) - rank(b)).map(({ text }) => text))];
  }

  const headingsIn = read.remembered((box: Element) => [...box.querySelectorAll(HEADINGS)]);
  /** The last heading before an element that does not belong to a box of its own, or its container's label. */
  function sectionOf(element: Element): string | undefined {
    for (const box of read.ancestors(element)) {
      const label = box.matches('[aria-label],[aria-labelledby]') && read.name(box);
      if (label) return label;
      const headings = headingsIn(box);
      const heading = (headings.length > 50 ? headings.slice(0, 1) : headings).findLast((one) => {
        const owner = one.parentElement?.closest('section,article,fieldset,li,aside,nav,dialog,form,table');
        const precedes = one.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_FOLLOWING;
        return precedes && (!owner || owner.contains(element));
      });
      if (heading) return read.text(heading);
      if (box.matches('nav,footer,aside,dialog,main')) break;
    }
    return undefined;
  }

  function neighbourOf(element: Element, side: 'previousSibling' | 'nextSibling'): string | undefined {
    for (const from of [element, ...read.ancestors(element).slice(0, 6)]) {
      for (let node = from[side], steps = 0; node && steps < 10; node = node[side], steps++) {
        const inner = node instanceof Element ? read.texts(node).at(side === 'nextSibling' ? 0 : -1)?.text : '';
        const text = node instanceof Text ? read.tidy(node.data) : inner;
        if (text && text !== read.name(element) && !from.parentElement?.isContentEditable) return text;
      }
    }
    return undefined;
  }

  /** The names of the nearest elements of its family, and of those that share a word with it. */
  function peersOf(element: Element): string[] {
    const family = familyOf(element);
    const [at, own] = [family.indexOf(element), captionOf(element)];
    const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
    const ownWords = wordsIn(own);
    const byDistance = family.map((one, index) => ({ one, far: Math.abs(index - at) })).sort((a, b) => a.far - b.far);
    const names = [...new Set(byDistance.slice(0, 300).map(({ one }) => captionOf(one)))].filter(
      (name) => name && name !== own,
    );
    const alike = names.filter((name) => wordsIn(name).some((word) => ownWords.includes(word)));
    return [...new Set([...names.slice(0, 6), ...alike])].slice(0, 10);
  }

  return { isControl, groupOf, itemOf, itemTexts, sectionOf, neighbourOf, peersOf };
}
