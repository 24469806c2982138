import type { Locator, Page } from 'playwright-core';
import { escapeRegExp } from '../../core/text.js';
import { pause } from '../../core/time.js';

// What playback and the UI tools both do to a page.

export interface Click {
  /** Leave a checkbox or a radio button in this state, whether or not that takes a click. */
  checked?: boolean;
  clicks?: number;
  button?: 'left' | 'middle' | 'right';
  modifiers?: ('Control' | 'Meta' | 'Shift')[];
}

export function click(element: Locator, { checked, clicks, button, modifiers }: Click, timeout: number): Promise<void> {
  if (checked !== undefined) return element.setChecked(checked, { timeout });
  return element.click({ clickCount: clicks, button, modifiers, timeout });
}

/** Fills a field. The last character is really typed, since some pages listen only for keys. */
export async function fill(field: Locator, value: string, timeout: number): Promise<void> {
  const isText = await field.evaluate(
    (node: HTMLInputElement) => /^(text|search|textarea)$/.test(node.type),
    undefined,
    { timeout },
  );
  if (!isText || !/[!-~]$/.test(value)) return field.fill(value, { timeout });
  await field.fill(value.slice(0, -1), { timeout });
  await field.page().keyboard.type(value.slice(-1));
}

/** The HTTP status of a page's document. One that has none, such as a file, counts as 200. */
export async function statusOf(page: Page): Promise<number> {
  const read = () =>
    (performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined)?.responseStatus;
  return (await page.evaluate(read).catch(() => undefined)) || 200;
}

/** An element's text as a person reads it, or a field's value. A password's is masked. */
export function textOf(element: Locator, timeout: number): Promise<string> {
  const read = (node: HTMLInputElement) => {
    if (node.type === 'password') return '•'.repeat(Math.min(node.value.length, 8));
    return node.matches('input, textarea, select') ? node.value : (node.innerText ?? node.textContent ?? '');
  };
  return element.evaluate(read, undefined, { timeout });
}

/** Whether `text` holds `wanted` as whole words, whatever the white space. `3 items` is not found in `13 items`. */
export function shows(text: string, wanted: string): boolean {
  const words = singleSpaced(wanted);
  const [before, after] = [/^\w/.test(words) ? '(?<!\\w)' : '', /\w$/.test(words) ? '(?!\\w)' : ''];
  return new RegExp(before + escapeRegExp(words) + after).test(singleSpaced(text));
}

export const singleSpaced = (text: string) => text.replace(/\s+/g, ' ').trim();

/**
 * Matches the addresses of the same page as `url`, or as a path: with any origin and query, and with any value where
 * it has something like an id.
 */
export function pagePattern(url: string): RegExp {
  const { pathname, hash } = new URL(url, 'http://any');
  const isId = (part: string) => /^(?=.*\d)[\w-]{8,}$|^[a-z]+[-_]\d+$/i.test(part);
  const general = (path: string) =>
    path
      .replace(/\/$/, '')
      .split('/')
      .map((part) => (/^\d+$/.test(part) ? '\\d+' : isId(part) ? '[^/?#]+' : escapeRegExp(part)))
      .join('\\/');
  const route = /^#[/!]/.test(hash) ? `${general(hash.replace(/\?.*/, ''))}\\/?(\\?|$)` : '(#|$)';
  return new RegExp(`^\\w+:\\/\\/[^/]*${general(pathname)}\\/?(\\?[^#]*)?${route}`);
}

/** Asks until `probe` gives something, or the time is up. It asks at least once. */
export async function eventually<T>(
  timeoutMs: number,
  probe: () => Promise<T | undefined | false>,
  signal?: AbortSignal,
): Promise<T | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() >= deadline || signal?.aborted) return undefined;
    await pause(50);
  }
}

/** A page that is on its way to another cannot be asked anything, which is no answer yet. */
export function unlessNavigating(thrown: unknown): undefined {
  if (
    thrown instanceof Error &&
    /context was destroyed|frame (was|got|has been) detached|Timeout \d+ms|Cannot find context/i.test(thrown.message)
  )
    return undefined;
  throw thrown;
}
