/// <reference lib="dom" />
import type { ElementFacts } from '../facts.js';
import type { Reader } from './reader.js';
import type { Stability } from './stability.js';
import type { Surroundings } from './surroundings.js';

/** The facts of an element: as a `record` to keep, or as a `candidate` to compare, which has all its item's texts. */
export function describe(
  { read, around, stable }: { read: Reader; around: Surroundings; stable: Stability },
  element: Element,
  purpose: 'record' | 'candidate',
): ElementFacts {
  const KEPT = ['name', 'type', 'placeholder', 'title', 'alt', 'autocomplete', 'data-action'];
  const LANDMARKS = 'form,nav,header,footer,aside,main,dialog,table,[role]';
  const cut = (text: string | undefined, length = 60) => text?.slice(0, length) || undefined;
  const some = <T>(list: T[]) => (list.length > 0 ? list : undefined);
  const chosen = (value: string | null) => (value && !stable.isGenerated(value) ? value : '');
  const icon =
    around.isControl(element) && !read.text(element) ? element.querySelector('i[class],svg[class],span[class]') : null;

  const attributes = Object.entries({
    ...Object.fromEntries(KEPT.map((key) => [key, element.getAttribute(key)])),
    ...(element instanceof HTMLButtonElement && element.form && { type: element.type }),
    id: chosen(element.getAttribute('id')),
    testid: chosen(element.getAttribute(read.testIdOf(element) ?? 'data-testid')),
    // A query may hold a token.
    href: element
      .getAttribute('href')
      ?.replace(/[?&][^=&#]*(token|key|secret|sig|code|auth|session|pass)[^&#]*/gi, '')
      .replace(/^(#|javascript:.*)$/, ''),
    value: element.matches('[type=radio],[type=checkbox],button,option') ? element.getAttribute('value') : '',
    class: [...element.classList, ...(icon?.classList ?? [])].filter(stable.isStableClass).slice(0, 4).join(' '),
  }).flatMap(([key, value]) => (value ? [[key, value.slice(0, 100)]] : []));

  const [name, text] = [read.name(element), read.text(element)];
  const { x, y, width, height } = element.getBoundingClientRect();
  const landmarks = read.ancestors(element).filter((box) => box.matches(LANDMARKS));
  const facts = {
    tag: element.localName,
    role: cut(read.role(element)),
    name: cut(name, 100),
    text: text === name ? undefined : cut(text, 100),
    attributes: some(attributes) && Object.fromEntries(attributes),
    item: some(
      around
        .itemTexts(element, purpose === 'candidate')
        .slice(0, purpose === 'record' ? 3 : 12)
        .map((one) => one.slice(0, 60)),
    ),
    twins: around.groupOf(element).length - 1 || undefined,
    section: cut(around.sectionOf(element)),
    within: cut([...new Set(landmarks.map((box) => box.getAttribute('role') ?? box.localName))].join(' ')),
    before: cut(around.neighbourOf(element, 'previousSibling'), 40),
    after: cut(around.neighbourOf(element, 'nextSibling'), 40),
    peers: purpose === 'record' ? some(around.peersOf(element).map((one) => one.slice(0, 40))) : undefined,
    box: read.isShown(element)
      ? [x + scrollX + width / 2, y + scrollY + height / 2, width, height].map(Math.round)
      : undefined,
  };
  return { tag: facts.tag, ...Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) };
}
