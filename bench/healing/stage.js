/// <reference lib="dom" />

/**
 * Runs in the page: shows `html`, picks a target and offers changes to it. The target and the authors' notes live only
 * in this closure, so nothing in the document gives the answer away.
 *
 * @param {{ html: string, dice: number[] }} setting `dice` are seeded numbers from 0 to 1.
 */
export function stage({ html, dice }) {
  let rolls = 0;
  const roll = () => dice[rolls++ % dice.length] ?? 0;
  /** @type {<T>(items: T[]) => T} */
  const pick = (items) => /** @type {typeof items[0]} */ (items[Math.floor(roll() * items.length)]);
  const all = (css = '*', /** @type {Element} */ root = document.body) => [...root.querySelectorAll(css)];
  const hash = () => `${pick(['css-', 'sc-', 'x', '_'])}${Math.floor(roll() * 36 ** 6).toString(36)}${rolls}`;
  const make = (markup = '') =>
    /** @type {Element} */ (document.createRange().createContextualFragment(markup).firstElementChild);

  document.body.innerHTML = html;
  /** @type {Map<Element, Record<string, string>>} */
  const notes = new Map();
  for (const one of all('[intent],[reword],[row]')) {
    notes.set(one, Object.fromEntries(['intent', 'reword', 'row'].map((key) => [key, one.getAttribute(key) ?? ''])));
    for (const key of ['intent', 'reword', 'row']) one.removeAttribute(key);
  }
  let target = pick(all().filter((one) => notes.get(one)?.intent));
  const intent = notes.get(target)?.intent;
  const rowOf = () => all().find((one) => notes.get(one)?.row && one.contains(target));
  const labelOf = (/** @type {Element} */ one) => /** @type {HTMLInputElement} */ (one).labels?.[0];
  /** The target with its label. */
  const unit = () =>
    (labelOf(target)?.contains(target) ? [labelOf(target)] : [labelOf(target), target]).filter(
      (one) => one !== undefined,
    );

  /** @type {(one: Element, words: (old: string) => string) => void} */
  function recaption(one, words) {
    const key = ['aria-label', 'placeholder'].find((name) => one.hasAttribute(name));
    const holder = labelOf(one) ?? one;
    const text = [holder, ...all('span', holder)]
      .flatMap((box) => [...box.childNodes])
      .find((node) => node instanceof Text && node.data.trim());
    if (key && !labelOf(one)) one.setAttribute(key, words(one.getAttribute(key) ?? ''));
    else if (text) text.textContent = words(text.textContent?.trim() ?? '');
    else one.setAttribute('aria-label', words(''));
  }

  /** @type {(one: Element, tag: string) => Element} */
  function retag(one, tag) {
    const next = document.createElement(tag);
    for (const { name, value } of one.attributes) next.setAttribute(name, value);
    next.append(...one.childNodes);
    one.replaceWith(next);
    notes.set(next, notes.get(one) ?? {});
    if (one === target) target = next;
    return next;
  }

  function renameIds(/** @type {(old: string) => string} */ rename) {
    for (const one of all('[id]')) {
      const label = labelOf(one);
      one.id = rename(one.id);
      if (label?.htmlFor) label.htmlFor = one.id;
    }
  }

  /** A copy of the target that is another control: it keeps only the styling. */
  function lookAlike(/** @type {(old: string) => string} */ words) {
    const box = make('<span></span>');
    box.append(...unit().map((one) => one.cloneNode(true)));
    const [copy] = all(target.localName, box);
    for (const key of ['id', 'name', 'data-testid', 'value', 'autocomplete']) copy?.removeAttribute(key);
    if (copy?.hasAttribute('href')) copy.setAttribute('href', `/${hash()}`);
    if (copy?.localName === 'button') copy.setAttribute('type', 'button');
    const label = box.querySelector('label');
    if (copy && label?.htmlFor) label.htmlFor = copy.id = hash();
    unit()[0]?.before(box);
    if (copy) recaption(copy, words);
    return box;
  }

  const changes = {
    hashed() {
      renameIds(hash);
      const hashes = new Map(all('[class]').map((one) => [one.className, hash()]));
      for (const one of all('[class]')) one.className = hashes.get(one.className) ?? '';
    },
    renamed() {
      const affix = pick(['app', 'ui', 'new']);
      renameIds((id) => `${affix}-${id}`);
      for (const one of all('[class]')) one.className = [...one.classList].map((name) => `${affix}-${name}`).join(' ');
      for (const one of all('[data-testid]'))
        one.setAttribute('data-testid', `${one.getAttribute('data-testid')}-${affix}`);
    },
    'test ids dropped'() {
      for (const one of all('[data-testid]')) one.removeAttribute('data-testid');
    },
    wrapped() {
      for (const one of all('button,a,input,select,textarea,form,table').filter(
        (one) => one === target || roll() < 0.5,
      )) {
        const wrapper = make('<div class="flex gap-2"></div>');
        one.replaceWith(wrapper);
        wrapper.append(one);
        if (one.matches('button,a')) one.innerHTML = `<span>${one.innerHTML}</span>`;
      }
    },
    reordered() {
      const moving = rowOf() ?? (labelOf(target) ? target.closest('.field,label,div') : target);
      const list = moving?.parentElement;
      list?.append(...[...list.children].filter((one) => !one.matches('h1,h2,h3,legend')).reverse());
    },
    moved() {
      const home = rowOf() ?? target.closest('fieldset,form,footer,header,main') ?? document.body;
      const box = make('<div class="toolbar"></div>');
      box.append(...unit());
      (home.matches('tr') ? home.firstElementChild : home)?.[pick(/** @type {const} */ (['prepend', 'append']))](box);
    },
    reworded() {
      const which = roll();
      for (const [one, { reword }] of notes) {
        const others = reword?.split('|') ?? [];
        const isChanged = reword === notes.get(target)?.reword || roll() < 0.3;

        if (reword && isChanged) recaption(one, () => others[Math.floor(which * others.length)] ?? '');
      }
    },
    retagged() {
      for (const one of all(target.localName)) {
        if (one.localName === 'a') retag(one, 'button').removeAttribute('href');
        else if (one.localName === 'button') retag(one, 'a').setAttribute('href', '#');
        else if (one.matches('h1,strong')) retag(one, one.localName === 'h1' ? 'h2' : 'span');
      }
    },
    'figures changed'() {
      for (const one of all().filter((one) => one.children.length === 0 && /^[$€]|ago$/.test(one.textContent ?? ''))) {
        one.textContent = (one.textContent ?? '').replace(/\d+/, (digits) =>
          String(Number(digits) + 1 + Math.floor(roll() * 9)),
        );
      }
    },
    'look-alike added'() {
      const row = rowOf();
      const name = (row && notes.get(row)?.row) ?? '';
      if (row) {
        const copy = /** @type {Element} */ (row.cloneNode(true));
        copy.innerHTML = row.innerHTML.replaceAll(name, `${name} ${pick(['II', 'Plus', 'North'])}`);
        row.before(copy);
      } else if (roll() < 0.5) lookAlike((old) => `${old} ${pick(['later', 'history', 'tips'])}`);
      else {
        const panel = make('<aside><h2>Shortcuts</h2></aside>');
        panel.append(lookAlike((old) => old));
        document.body.prepend(panel);
      }
    },
    redesigned() {
      const roles = { table: 'table', tr: 'row', td: 'cell', th: 'columnheader', ul: 'list', li: 'listitem' };
      for (const [tag, role] of Object.entries(roles))
        for (const one of all(tag)) retag(one, 'div').setAttribute('role', role);
      for (const one of all('tbody,thead,section')) retag(one, 'div');
      for (const name of /** @type {const} */ (['reordered', 'hashed', 'test ids dropped', 'wrapped'])) changes[name]();
      document.body.prepend(make('<div class="banner"><p>We have a new look.</p><button>Take the tour</button></div>'));
    },
    removed() {
      for (const one of unit()) one.remove();
    },
    'row removed'() {
      rowOf()?.remove();
      changes.removed();
    },
    replaced() {
      lookAlike(() => pick(['Give feedback', 'Referral code', 'Learn more', 'Beta features']));
      changes.removed();
    },
  };
  return { intent, isInRow: rowOf() !== undefined, changes, target: () => target };
}
