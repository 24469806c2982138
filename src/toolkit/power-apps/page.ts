import type { Control } from './analysis.js';

/** A control on a page, once for each row that it is in. */
export type Seen = Omit<Control, 'in_gallery'> & { screen?: string };

/** Runs in the player's frame, so it may use nothing from outside itself. */
export function controlsOnPage(): Seen[] {
  const NAMED = '[data-control-name]:not([data-control-name=""])';
  const ROW = '[data-control-part=gallery-item], .virtualized-gallery-item, [role=listitem]';
  const KINDS = [
    ['select', 'select'],
    ['dropdown', '[role=combobox], [aria-haspopup=listbox], [role=listbox]'],
    ['checkbox', 'input[type=checkbox], [role=checkbox], [role=switch]'],
    ['radio', 'input[type=radio], [role=radiogroup]'],
    ['button', 'button, [role=button], input[type=submit], input[type=button]'],
    ['textinput', 'input, textarea'],
    ['image', 'img, svg'],
  ] as const;
  const all = [...document.querySelectorAll<HTMLElement>(NAMED)].slice(0, 20_000);
  const nameOf = (element?: Element | null) => element?.getAttribute('data-control-name')?.slice(0, 1000);
  const parentOf = (element?: Element | null) => element?.parentElement?.closest(NAMED) ?? undefined;
  const isShown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const uses = new Map<unknown, number>();
  for (const element of all) uses.set(nameOf(element), (uses.get(nameOf(element)) ?? 0) + 1);
  const galleryOf = (element: Element) => {
    let owner = parentOf(element.closest(ROW));
    if (owner || uses.get(nameOf(element)) === 1) return owner;
    do owner = parentOf(owner ?? element);
    while (owner && uses.get(nameOf(owner)) !== 1);
    return owner;
  };
  const galleries = new Set(all.map(galleryOf));
  // The outermost names are screens when each holds controls, and one shows at a time.
  const tops = all.filter((element) => !parentOf(element));
  const areScreens =
    tops.every((top) => top.querySelector(NAMED) && !galleries.has(top)) && tops.filter(isShown).length === 1;
  const screens: Element[] = areScreens ? tops : [];

  return all
    .filter((element) => !screens.includes(element))
    .map((element) => {
      const holds = (selector: string) => element.matches(selector) || element.querySelector(selector) !== null;
      const group = galleries.has(element) ? 'gallery' : element.querySelector(NAMED) ? 'container' : undefined;
      const type = group ?? KINDS.find(([, selector]) => holds(selector))?.[0] ?? 'label';
      const [parent, gallery] = [parentOf(element), galleryOf(element)];
      const labelled = [element, ...(group ? [] : element.querySelectorAll('[aria-label], [placeholder], [title]'))];
      const labels = labelled.flatMap((one) =>
        ['aria-label', 'placeholder', 'title'].map((key) => one.getAttribute(key)),
      );
      // The text of a row is data, which is not part of the app.
      const hasText = type === 'button' || (type === 'label' && !gallery);
      return {
        name: nameOf(element) ?? '',
        type,
        text: (hasText && element.textContent?.replace(/\s+/g, ' ').trim().slice(0, 200)) || undefined,
        label: labels.find(Boolean)?.slice(0, 200),
        parent: parent && screens.includes(parent) ? undefined : nameOf(parent),
        gallery: nameOf(gallery),
        shown: isShown(element) ? 'always' : 'sometimes',
        screen: nameOf(screens.find((screen) => screen.contains(element))),
      };
    });
}
