import type { Locator, Page } from 'playwright-core';
import { escapeRegExp } from '../../core/text.js';
import { pause } from '../../core/time.js';
import type { Action } from '../recording/format.js';
import type { Root } from '../root.js';

// What playback and the UI tools both do to a page.

/** The type, autocomplete, name or id of a field that takes a secret. */
export const SECRET_FIELD = /pass(word|wd|code|phrase)|one-time-code|cc-(number|csc)|secret|api.?key/i;

type Point = NonNullable<Action['position']>;
type Click = Pick<Action, 'checked' | 'clicks' | 'button' | 'modifiers' | 'position'>;

export function click(element: Locator, how: Click, timeout: number): Promise<void> {
  const { checked, clicks, button, modifiers, position } = how;
  if (checked !== undefined) return element.setChecked(checked, { timeout });
  return element.click({ clickCount: clicks, button, modifiers, position, timeout });
}

/** Fills a field. The last character of plain text is really typed, since some pages listen only for keys. */
export async function fill(field: Locator, value: string, timeout: number, onSecret: () => void): Promise<void> {
  const read = ({ type, autocomplete, name, id }: HTMLInputElement) => [type, autocomplete, name, id].join(' ');
  const marks = await field.evaluate(read, undefined, { timeout });
  if (SECRET_FIELD.test(marks)) onSecret();
  else if (/^(text|search|textarea) /.test(marks) && /[!-~]$/.test(value)) {
    await field.fill(value.slice(0, -1), { timeout });
    return field.page().keyboard.type(value.slice(-1));
  }
  return field.fill(value, { timeout });
}

/** The drop is forced, since what is dragged usually covers its target. */
export async function drag(source: Locator, target: Locator, points: (Point | undefined)[], timeout: number) {
  const [sourcePosition, targetPosition] = points;
  await source.hover({ position: sourcePosition, timeout });
  await source.dragTo(target, { sourcePosition, targetPosition, steps: 10, force: true, timeout });
}

/** Gives files under the root to a file field, or to the chooser that a click on another element opens. */
export async function upload(element: Locator, paths: string[], root: Root, timeout: number): Promise<void> {
  const files = await Promise.all(paths.map((path) => root.existing(path, 'file to upload')));
  if (await element.evaluate((node) => node.matches('input[type=file]'), undefined, { timeout }))
    return element.setInputFiles(files, { timeout });
  const [chooser] = await Promise.all([
    element.page().waitForEvent('filechooser', { timeout }),
    element.click({ timeout }),
  ]);
  await chooser.setFiles(files, { timeout });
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
