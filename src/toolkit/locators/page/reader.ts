/// <reference lib="dom" />

export type Reader = ReturnType<typeof reader>;

/** The part of `window.playwright` that is used. */
interface Engine {
  $$(locator: string): Element[];
  ariaSnapshot(element: Element): string;
}

/** Reads a page, open shadow roots included. It remembers its answers, so each look needs a new one. */
export function reader() {
  const pairs = (list: string) => new Map(list.split(' ').map((pair) => pair.split(':') as [string, string]));
  const TAG_ROLES = pairs(
    'button:button textarea:textbox option:option h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading img:img nav:navigation main:main aside:complementary dialog:dialog table:table tr:row td:cell th:columnheader ul:list ol:list li:listitem article:article fieldset:group details:group progress:progressbar output:status p:paragraph form:form',
  );
  const INPUT_ROLES = pairs(
    'button:button submit:button reset:button image:button file:button checkbox:checkbox radio:radio range:slider number:spinbutton search:searchbox hidden:',
  );
  const NAMED_BY_CONTENT =
    /^(button|link|heading|cell|gridcell|columnheader|rowheader|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|tooltip)$/;
  const FIELDS = 'input,select,textarea,meter,output,progress';
  const SILENT = 'script,style,noscript,template,head';
  const TYPED = 'textarea,[contenteditable]:not([contenteditable="false"])';
  const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa', 'data-control-name'];

  function remembered<K, V>(work: (key: K) => V): (key: K) => V {
    const known = new Map<K, V>();
    return (key) => {
      if (!known.has(key)) known.set(key, work(key));
      return known.get(key) as V;
    };
  }

  const tidy = (text: string | null | undefined) =>
    (text ?? '')
      .replace(/[\u200b\u00ad]/g, '')
      .replace(/\s+/g, ' ')
      .trim();
  const parent = (element: Element): Element | undefined =>
    element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : undefined);
  const ancestors = remembered((element: Element): Element[] => {
    const above = parent(element);
    return above ? [above, ...ancestors(above)] : [];
  });
  const rootsIn = remembered((root: Document | ShadowRoot): (Document | ShadowRoot)[] => [
    root,
    ...[...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? rootsIn(shadowRoot) : [])),
  ]);
  const select = remembered((css: string) => rootsIn(document).flatMap((root) => [...root.querySelectorAll(css)]));

  // A new page gets Playwright's engine a moment after it starts. Until then only plain CSS can be checked.
  const { playwright: engine } = window as { playwright?: Partial<Engine> };
  const matches = remembered((locator: string): Element[] => {
    try {
      return engine?.$$?.(locator) ?? select(locator);
    } catch {
      return [];
    }
  });

  const role = remembered((element: Element): string => {
    const given = tidy(element.getAttribute('role')).split(' ')[0];
    if (given) return /^(none|presentation)$/.test(given) ? '' : given;
    if (element instanceof HTMLInputElement)
      return element.list ? 'combobox' : (INPUT_ROLES.get(element.type) ?? 'textbox');
    if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
    return element.matches('a[href],area[href]') ? 'link' : (TAG_ROLES.get(element.localName) ?? '');
  });

  const isShown = remembered((element: Element): boolean => {
    const above = parent(element);
    if (above && (element.localName === 'option' || getComputedStyle(element).display === 'contents'))
      return isShown(above);
    return element.checkVisibility({ visibilityProperty: true });
  });

  function childrenOf(element: Element): Node[] {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes];
  }

  // A form's field may be called "children".
  const elementsIn = (box: Element | null) => [...(box?.querySelectorAll(':scope > *') ?? [])];

  // A form's fields take the place of its own properties, and one may be called "labels".
  const labelsOf = (element: Element) =>
    element instanceof HTMLFormElement ? [] : [...((element as HTMLInputElement).labels ?? [])];

  /** Playwright's name. It gives none for a hidden element, and one that is made of a box may hold what was typed. */
  function accessibleName(element: Element): string | undefined {
    const isNamed =
      element.matches(FIELDS) || (NAMED_BY_CONTENT.test(role(element)) && !element.querySelector(`input,${TYPED}`));
    const [line = ''] = (isNamed && engine?.ariaSnapshot?.(element).split('\n', 1)) || [];
    const plain = line.startsWith("- '") ? `- ${line.slice(3).replaceAll("''", "'")}` : line;
    const [, kind, written] = /^- (\w+) ("(?:\\.|[^"\\])*")/.exec(plain) ?? [];
    return written && kind === role(element) ? JSON.parse(written) : undefined;
  }

  const name = remembered((element: Element): string => {
    const attribute = (key: string) => tidy(element.getAttribute(key));
    const said = (all: (Element | null)[]) => tidy(all.map((one) => one && text(one)).join(' '));
    const root = element.getRootNode() as Document | ShadowRoot;
    return (
      accessibleName(element) ||
      said(
        attribute('aria-labelledby')
          .split(' ')
          .map((id) => root.getElementById?.(id) ?? null),
      ) ||
      attribute('aria-label') ||
      said(labelsOf(element)) ||
      (element.matches('input:is([type=submit],[type=button],[type=reset])') && attribute('value')) ||
      attribute('alt') ||
      (element.matches('fieldset,table') && said([element.querySelector(':scope > legend, :scope > caption')])) ||
      (NAMED_BY_CONTENT.test(role(element)) && text(element)) ||
      attribute('title') ||
      attribute('placeholder')
    );
  });

  /** The texts in an element, in reading order and with their holders, but nothing that a person typed. */
  const texts = remembered((element: Element): { text: string; holder: Element }[] => {
    if (element.matches(`${SILENT},${TYPED},select`) || (element as HTMLElement).isContentEditable) return [];
    const found: { text: string; holder: Element }[] = [];
    let run = '';
    for (const node of [...childrenOf(element), undefined]) {
      if (node instanceof Text) run += node.data;
      else if (!(node instanceof Comment)) {
        if (tidy(run)) found.push({ text: tidy(run), holder: element });
        run = '';
        if (node instanceof Element) for (const inner of texts(node)) found.push(inner);
      }
    }
    return found;
  });
  const text = remembered((element: Element) =>
    texts(element)
      .slice(0, 40)
      .map((one) => one.text)
      .join(' '),
  );
  const testIdOf = (element: Element) => TEST_IDS.find((key) => element.getAttribute(key));

  return {
    remembered,
    tidy,
    parent,
    ancestors,
    elementsIn,
    select,
    matches,
    role,
    name,
    labelsOf,
    isShown,
    texts,
    text,
    testIdOf,
  };
}
