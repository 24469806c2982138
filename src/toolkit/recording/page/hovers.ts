import type { Reporter } from './reporter.js';

export type Hovers = ReturnType<typeof hovers>;

/** Notes what pointing has brought into view. A hover is recorded only when an action then needs it. */
export function hovers({ on, about, act }: Reporter) {
  /** How long after the pointer comes a script may open a menu, and how far from it. */
  const [LATEST_MS, FARTHEST_PX] = [800, 40];
  let shown = new Set<Element>();
  let openers = new Map<Element, Element>();
  let pointed: { element: Element; at: number } | undefined;
  let [place, isDue] = ['', false];

  function shownIn(root: Document | ShadowRoot, found = new Set<Element>()): Set<Element> {
    for (const one of root.querySelectorAll('*')) {
      if (Element.prototype.checkVisibility.call(one, { visibilityProperty: true })) found.add(one);
      if (one.shadowRoot instanceof ShadowRoot) shownIn(one.shadowRoot, found);
    }
    return found;
  }

  function look() {
    const before = shown;
    shown = shownIn(document);
    let opener = pointed && performance.now() - pointed.at < LATEST_MS ? pointed.element : null;
    while (opener && !before.has(opener)) opener = opener.parentElement;
    for (const one of shown) {
      if (before.has(one)) continue;
      if (opener) openers.set(one, opener);
      else openers.delete(one);
    }
  }

  function lookSoon() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      look();
    });
  }

  new MutationObserver(lookSoon).observe(document, { subtree: true, childList: true, attributes: true });
  for (const type of ['transitionend', 'animationend', 'focusin', 'click', 'load'] as const) on(type, lookSoon);
  on('pointerover', (event, element) => {
    // An element that comes to lie under a resting pointer was not pointed at.
    const hasMoved = place !== `${event.screenX} ${event.screenY}` && event.buttons === 0;
    if (!event.isTrusted || !hasMoved) return;
    pointed = {
      element: element.closest('a,button,[role=button],[role=menuitem],svg') ?? element,
      at: performance.now(),
    };
    look();
  });
  on('pointermove', (event) => (place = `${event.screenX} ${event.screenY}`));
  on('keydown', () => (pointed = undefined));

  /** Whether `opener` can still be pointed at, and is beside what came into view. Else that came by itself. */
  function opens(opener: Element, element: Element): boolean {
    let box = element;
    while (box.parentElement && openers.get(box.parentElement) === opener) box = box.parentElement;
    const [a, b] = [opener.getBoundingClientRect(), box.getBoundingClientRect()];
    const gap = Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom);
    const isBeside = gap < FARTHEST_PX || opener.parentElement?.closest('tr,li')?.contains(box);
    const top = (opener.getRootNode() as Document).elementFromPoint?.(a.x + a.width / 2, a.y + a.height / 2);
    return Boolean(isBeside) && !opener.matches('html,body') && opener.contains(top ?? null);
  }

  return {
    shown: () => shownIn(document),
    /** Records the hovers that led to an element, the outermost first. */
    leadTo(element: Element) {
      const chain = [element];
      for (let opener = openers.get(element); opener; opener = openers.get(opener)) {
        if (chain.includes(opener) || !opens(opener, chain[0] as Element)) break;
        chain.unshift(opener);
      }
      [openers, pointed] = [new Map(), undefined];
      for (const opener of chain.slice(0, -1)) act(about(opener), { type: 'hover' });
    },
  };
}
