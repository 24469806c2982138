/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// `listen` runs in the recorded page, as its own source text, so it may use nothing outside itself.
import type { Probe } from '../locators/probe.js';
import type { Action } from './format.js';

/** What a page reports. `at` is by the page's clock, which gives the true order. */
export type Sighting = { at: number } & (
  | { kind: 'action'; action: Partial<Action>; field?: string; secret?: boolean; stray?: boolean }
  | { kind: 'dialog'; accept: boolean; text?: string }
  | { kind: 'leaving' }
  | { kind: 'arrived'; url: string; referred: boolean; status?: number }
  | { kind: 'unsupported'; what: string }
);

type Unstamped<T> = T extends unknown ? Omit<T, 'at'> : never;

/** The part of the Navigation API that is used. */
type NavigateEvent = Event & { navigationType: string; userInitiated: boolean; sourceElement?: Element | null };

/** Reports what a person does in this frame. It returns whether a password can be read on the screen. */
export function listen(probe: Probe, report: (sighting: Sighting) => void, assertedLength: number): () => boolean {
  const send = (sighting: Unstamped<Sighting>) =>
    report({ ...sighting, at: performance.timeOrigin + performance.now() });
  const on = <K extends keyof WindowEventMap>(type: K, handle: (event: WindowEventMap[K], target: Element) => void) =>
    addEventListener(
      type,
      (event) => {
        const [first] = event.composedPath();
        if (first instanceof Element) handle(event, first);
      },
      true,
    );
  const CLICKABLE =
    'a[href], button, input, select, textarea, label, summary, [onclick], [role=button], [role=link], [role=tab], [role=option], [role^=menuitem], [role=checkbox], [role=radio], [role=switch], [role=treeitem]';
  const ACTIVATED_BY_KEY =
    'a[href], button, summary, input:is([type=button], [type=submit], [type=reset], [type=checkbox], [type=radio])';
  const isToggle = (element: unknown): element is HTMLInputElement =>
    element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
  const isEditable = (element: Element) =>
    (element.matches('input, textarea') && !element.matches(ACTIVATED_BY_KEY)) ||
    (element as HTMLElement).isContentEditable;

  const fields = new WeakMap<Element, string>();
  const secrets = new Set<Element>();
  function about(element: Element) {
    const [selector = '', ...fallbacks] = probe.locators(element);
    if (!fields.has(element)) fields.set(element, String(Math.random()));
    return {
      action: { selector, fallbacks: fallbacks.slice(0, 4), element: probe.describe(element) },
      field: fields.get(element),
    };
  }
  const act = (subject: ReturnType<typeof about>, action: Partial<Action>, secret = false) =>
    send({ kind: 'action', ...subject, action: { ...subject.action, ...action }, secret });

  // A page may show a password on request, or ask for one in a text field.
  function isSecret(element: Element): boolean {
    const hints = `${element.getAttribute('autocomplete')} ${element.getAttribute('name')} ${element.id}`;
    const isNamedSo = /pass(word|wd|code|phrase)|one-time-code|cc-(number|csc)|secret|api.?key/i.test(hints);
    if (element.matches('input') && (element.matches('[type=password]') || isNamedSo)) secrets.add(element);
    return secrets.has(element);
  }
  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue === 'password') secrets.add(target as Element);
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });

  // A menu may open, and its button vanish, before the click. So the element is described when the pointer goes down.
  let down: { element: Element; subject: ReturnType<typeof about>; x: number; y: number } | undefined;
  let typing: { element: Element; subject: ReturnType<typeof about> } | undefined;
  // The browser follows a click on a label, and Enter in a form, with a click of its own.
  let echoes = false;
  function expectEcho() {
    echoes = true;
    setTimeout(() => (echoes = false));
  }
  function click(event: MouseEvent, element: Element, subject = about(element)) {
    const control = element instanceof HTMLLabelElement ? element.control : undefined;
    if (control) expectEcho();
    if ((control ?? element).matches('select, option, html, [type=file], [type=range], [type=color]')) return;
    // The click has already toggled a box, but not yet the box of a label.
    const checked = isToggle(element)
      ? element.checked
      : isToggle(control)
        ? control.type === 'radio' || !control.checked
        : undefined;
    const modifiers = (['Control', 'Meta', 'Shift'] as const).filter((key) => event.getModifierState(key));
    const button = ([undefined, 'middle', 'right'] as const)[event.button];
    const clicks = event.detail > 1 && checked === undefined ? Math.min(event.detail, 3) : undefined;
    act(subject, { type: 'click', checked, button, clicks, modifiers: modifiers.length > 0 ? modifiers : undefined });
  }

  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const) {
    on(type, (event, target) => {
      if (!event.altKey || !event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type !== 'pointerup') return;
      const isField = target.matches('input, textarea, select');
      const text = isField ? (target as HTMLInputElement).value : ((target as HTMLElement).innerText ?? '');
      const value =
        isSecret(target) || isToggle(target) ? undefined : text.replace(/\s+/g, ' ').trim().slice(0, assertedLength);
      act(about(target), {
        type: 'assert',
        value,
        checked: isToggle(target) ? target.checked : undefined,
      });
      target.animate({ outline: ['3px solid #17753a', '3px solid transparent'] }, 600);
    });
  }
  on('pointerdown', (event, target) => {
    const element = target.closest(CLICKABLE) ?? target;
    typing = undefined;
    echoes = false;
    if (event.isTrusted) down = { element, subject: about(element), x: event.screenX, y: event.screenY };
  });
  on('pointerup', (event) => {
    const pressed = down;
    setTimeout(() => {
      if (!pressed || down !== pressed) return;
      down = undefined;
      if (Math.hypot(event.screenX - pressed.x, event.screenY - pressed.y) < 8)
        click(event, pressed.element, pressed.subject);
    });
  });
  for (const type of ['click', 'auxclick'] as const) {
    on(type, (event, target) => {
      if (!event.isTrusted || echoes) return;
      const pressed = event.detail > 0 ? down : undefined;
      down = undefined;
      if (
        pressed &&
        Math.hypot(event.screenX - pressed.x, event.screenY - pressed.y) >= 8 &&
        !pressed.element.contains(target)
      )
        return;
      click(event, pressed?.element ?? target.closest(CLICKABLE) ?? target, pressed?.subject);
    });
  }
  on('drop', () => send({ kind: 'unsupported', what: 'Dragging and dropping' }));

  on('input', (event, element) => {
    if (isToggle(element) || (!event.isTrusted && element.getClientRects().length === 0)) return;
    if (element.matches('[type=file]')) return send({ kind: 'unsupported', what: 'Choosing a file' });
    if (typing?.element !== element) typing = { element, subject: about(element) };
    if (element instanceof HTMLSelectElement) {
      const options = [...element.selectedOptions].map(({ label }) => label);
      act(typing.subject, { type: 'input', method: 'select', value: element.value, options });
    } else if (isEditable(element)) {
      const value = element.matches('input, textarea')
        ? (element as HTMLInputElement).value
        : (element as HTMLElement).innerText;
      act(typing.subject, { type: 'input', value }, isSecret(element));
    }
  });

  on('keydown', (event, element) => {
    const { key } = event;
    const held = (['Control', 'Meta', 'Alt'] as const).filter((name) => event.getModifierState(name));
    if (
      !event.isTrusted ||
      event.isComposing ||
      /^(Control|Meta|Alt|AltGraph|Shift|CapsLock|Dead|Unidentified|Process)$/.test(key)
    )
      return;
    echoes = false;
    // The browser's own shortcuts show as what they lead to.
    if (
      /^(F5|F11|F12)$/.test(key) ||
      (event.altKey && key.startsWith('Arrow')) ||
      ((event.ctrlKey || event.metaKey) && /^([lnrtw]|Tab)$/i.test(key))
    )
      return;
    // What a key does to a field or a button is recorded as that input or click.
    if (isEditable(element) || element.matches('select')) {
      const isNewLine = key === 'Enter' && held.length === 0 && element.matches('textarea, select');
      const picks = /^Arrow(Up|Down)$/.test(key) && element.matches('[role=combobox], [aria-autocomplete]');
      const isShortcut =
        (event.ctrlKey || event.metaKey) && !event.altKey && /^[b-uw]$/i.test(key) && key.toLowerCase() !== 'c';
      if (isNewLine || !(/^(Enter|Escape|Tab)$/.test(key) || picks || isShortcut)) {
        // A mask or a tag field takes the key for itself, and then no input follows. That shows once it has had the event.
        addEventListener('keydown', () => event.defaultPrevented && takenKey(key, element), { once: true });
        return;
      }
    } else if (
      element.matches(ACTIVATED_BY_KEY) &&
      (key === ' ' || key === 'Enter' || (isToggle(element) && key.startsWith('Arrow')))
    )
      return;
    const shift = event.shiftKey && key.length > 1 ? ['Shift'] : [];
    const action = {
      type: 'input',
      method: 'press',
      key: [...held, ...shift, key === ' ' ? 'Space' : key].join('+'),
    } as const;
    typing = undefined;
    if (key === 'Enter') echoes = true;
    const stray = key.length === 1 && held.length === 0;
    const subject = element.matches('body, html') ? undefined : about(element);
    send({ kind: 'action', action: { ...subject?.action, ...action }, stray });
  });
  function takenKey(key: string, field: Element) {
    typing = undefined;
    if (isSecret(field)) act(about(field), { type: 'input', value: (field as HTMLInputElement).value }, true);
    else act(about(field), { type: 'input', method: 'press', key: key === ' ' ? 'Space' : key });
  }
  on('keyup', () => (echoes = false));

  const [nativeAlert, nativeConfirm, nativePrompt] = [alert.bind(window), confirm.bind(window), prompt.bind(window)];
  window.alert = (message) => {
    nativeAlert(message);
    send({ kind: 'dialog', accept: true });
  };
  window.confirm = (message) => {
    const accept = nativeConfirm(message);
    send({ kind: 'dialog', accept });
    return accept;
  };
  window.prompt = (message, suggested) => {
    const text = nativePrompt(message, suggested);
    send({ kind: 'dialog', accept: text !== null, text: text ?? undefined });
    return text;
  };

  // The page hears of the navigations that it starts itself, and not of an address that was typed.
  const { navigation } = window as unknown as { navigation?: EventTarget };
  if (window === top) {
    let shown = location.href;
    navigation?.addEventListener('navigate', (event) => {
      const { navigationType, userInitiated, sourceElement } = event as NavigateEvent;
      if (navigationType !== 'traverse' && (!userInitiated || sourceElement !== null)) send({ kind: 'leaving' });
    });
    navigation?.addEventListener('currententrychange', () => {
      if (shown !== location.href) send({ kind: 'arrived', url: location.href, referred: false });
      shown = location.href;
    });
  }
  return () =>
    [...secrets].some(
      (field) =>
        field.isConnected && field.matches(':not([type=password])') && (field as HTMLInputElement).value !== '',
    );
}

/** Reports a new document in a tab. A window that was opened blank keeps its listeners, so this stands apart. */
export function arrive(report: (sighting: Sighting) => void): void {
  if (window !== top) return;
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const referred = document.referrer !== '' && (entry?.type ?? 'navigate') === 'navigate';
  report({
    kind: 'arrived',
    url: location.href,
    referred,
    status: entry?.responseStatus,
    at: performance.timeOrigin + performance.now(),
  });
}
