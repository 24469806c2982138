/// <reference lib="dom" />
import { throwIfInterrupted } from '../../../core/errors.js';
import { oneLine } from '../../../core/text.js';
import { heal } from '../../locators/heal.js';
import { locate } from '../../locators/syntax.js';
import type { ToolContext } from '../../tool.js';
import { masked } from '../masking.js';

/** What the markup shows without a browser. */
export interface Markup {
  /** Without scripts, styles, comments and secrets. */
  html: string;
  /** The opening tags of dialogs and overlays that are not marked as hidden. */
  overlays: string[];
  /** The title, the main headings and the alerts. */
  notices: string[];
  passwordField?: string;
}

/** What a browser finds for the failed locator. */
export interface Lookup {
  matches: number;
  visible?: boolean;
  enabled?: boolean;
  /** The opening tag of a fixed element that lies over the match. */
  cover?: string;
  /** A locator for what seems to be the same element, when there is no match. */
  healed?: string;
}

const OVERLAY =
  /^<dialog\b.*\sopen\b|aria-modal=["']?true|role=["']?(alert)?dialog|\b(class|id)=["']([^"']*[\s_-])?(modal|overlay|backdrop|cookie-banner)["'\s]/is;
const HIDDEN =
  /\shidden[\s=>]|aria-hidden=["']?true|display: ?none|visibility: ?hidden|class=["']([^"']* )?(hidden|d-none)["' ]|^<(body|html|button|a)\b/i;
const NOTICE = /<(?:title|h[12]|[^<>]{1,300}role=["']?alert\b)[^<>]{0,300}>([^<]{1,300})/gi;

export function readMarkup(source: string): Markup {
  const html = masked(source.replace(/<(script|style|template)\b[\s\S]*?(<\/\1>|$)|<!--[\s\S]*?(-->|$)/gi, ''));
  const tags = html.match(/<[a-z][^<>]{0,1000}>/gi) ?? [];
  return {
    html,
    overlays: tags.filter((tag) => OVERLAY.test(tag) && !HIDDEN.test(tag)),
    notices: [...html.matchAll(NOTICE)].map(([, text = '']) => oneLine(text)),
    passwordField: tags.find((tag) => /^<input\b.*type=["']?password/is.test(tag)),
  };
}

/** Tries the locator on the snapshot. It gives nothing when there is no browser, or the locator is not valid. */
export async function lookUp(
  html: string,
  locator: string,
  { browsers, signal }: ToolContext,
): Promise<Lookup | undefined> {
  const lookup = await browsers
    .withMarkup<Lookup>(html, { signal }, async (page) => {
      const found = locate(page, locator);
      const matches = await found.count();
      if (matches > 1) return { matches };
      if (matches === 0) {
        const healing = await heal(page.mainFrame(), { locator });
        return { matches, healed: healing.outcome === 'healed' ? healing.locator : undefined };
      }
      const cover = await found.evaluate(coverOf);
      return {
        matches,
        visible: await found.isVisible(),
        enabled: await found.isEnabled(),
        cover: cover && masked(cover),
      };
    })
    .catch(() => undefined);
  throwIfInterrupted(signal, 'Analyzing a failure');
  return lookup;
}

/** Runs in the page. Linked style sheets are missing there, so only what is fixed in place is believed. */
function coverOf(element: Element): string | undefined {
  element.scrollIntoView({ block: 'center' });
  const { x, y, width, height } = element.getBoundingClientRect();
  let top = width > 0 ? document.elementFromPoint(x + width / 2, y + height / 2) : null;
  for (; top && !top.contains(element) && !element.contains(top); top = top.parentElement) {
    if (getComputedStyle(top).position === 'fixed') return /^<[^>]*>/.exec(top.outerHTML)?.[0];
  }
  return undefined;
}
