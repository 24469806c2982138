/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import type { Probe } from '../../locators/probe.js';
import type { Action, Sighting } from '../format.js';

export type Reporter = ReturnType<typeof reporter>;
/** An element as it was at one moment. `field` is the same for each sighting of it. */
export type Subject = Pick<Action, 'selector' | 'fallbacks' | 'element'> & { field: string };
type Done = Extract<Sighting, { kind: 'action' }>['action'];
type Unstamped<T> = T extends unknown ? Omit<T, 'at'> : never;

/** What the listeners of one frame share. `secretField` is the pattern of the marks of a field that takes a secret. */
export function reporter(probe: Probe, report: (sighting: Sighting) => void, secretField: RegExp) {
  const send = (sighting: Unstamped<Sighting>) =>
    report({ ...sighting, at: performance.timeOrigin + performance.now() });
  const unrecorded = (what: string) => send({ kind: 'unrecorded', what });

  // document.open(), with which editors fill their frames, takes every listener away.
  const listeners: [string, EventListener][] = [];
  new MutationObserver(() => {
    for (const [type, listener] of listeners) addEventListener(type, listener, true);
  }).observe(document, { childList: true });

  /** A listener that breaks must not lose its event in silence. */
  function on<K extends keyof WindowEventMap>(type: K, handle: (event: WindowEventMap[K], target: Element) => void) {
    const listener = (event: WindowEventMap[K]) => {
      const [first] = event.composedPath();
      try {
        if (first instanceof Element) handle(event, first);
      } catch (thrown) {
        if (event.isTrusted)
          unrecorded(`An event (${type}) that broke the recorder with ${String(thrown).slice(0, 100)}`);
      }
    };
    addEventListener(type, listener, true);
    listeners.push([type, listener as EventListener]);
  }

  const fields = new WeakMap<Element, string>();
  function about(element: Element): Subject {
    const field = fields.get(element) ?? String(Math.random());
    fields.set(element, field);
    const [selector = '', ...fallbacks] = probe.locators(element);
    return { selector, fallbacks: fallbacks.slice(0, 4), element: probe.describe(element), field };
  }

  function act({ field, ...subject }: Subject, action: Pick<Done, 'type'> & Partial<Done>, more = {}) {
    if (!subject.selector) unrecorded(`An action (${action.type}) on an element that no locator finds`);
    else send({ kind: 'action', field, action: { timestamp: '', ...subject, ...action }, ...more });
  }

  // A page may show a password on request, or ask for one in a text field.
  const secrets = new Set<Element>();
  function isSecret(element: Element): boolean {
    const marks = ['type', 'autocomplete', 'name', 'id'].map((key) => element.getAttribute(key)).join(' ');
    if (element.matches('input') && secretField.test(marks)) secrets.add(element);
    return secrets.has(element);
  }
  new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue === 'password') secrets.add(target as Element);
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  const showsSecret = () =>
    [...secrets].some((one) => one.isConnected && !one.matches('[type=password]') && (one as HTMLInputElement).value);

  const isToggle = (element: unknown): element is HTMLInputElement =>
    element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
  /** The browser follows a click on a label, and Enter in a form, with a click of its own: an echo. */
  const state: { echoes: boolean; clicked?: Subject } = { echoes: false };

  return { send, unrecorded, on, about, act, isSecret, showsSecret, isToggle, state };
}
