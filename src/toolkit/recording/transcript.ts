import { compact, type Json, mapStrings } from '../../core/json.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { escapeTemplate } from '../../core/template.js';
import { escapeRegExp } from '../../core/text.js';
import type { Action, Sighting } from './format.js';

/** A sighting, with what only the recorder knows of it. */
export type Entry = Sighting & {
  tab: number;
  frames?: string[];
  opened?: boolean;
  typedUrl?: string;
  screenshot?: string;
};

type Unsettled = Action & { field?: string; secret?: boolean; stray?: boolean };

/** A shorter password would be found in ordinary words. */
const SHORTEST_ECHO = 6;

const STRAY = 'Text that was typed outside any visible field, and may be a password';

/**
 * What a person meant, from all that their pages reported. `copies` has the path of each uploaded file, by its id.
 * Passwords come back apart, by the name of their variable.
 */
export function transcribe(entries: readonly Entry[], copies: ReadonlyMap<string, string>) {
  const unsettled: Unsettled[] = [];
  const [leaving, shown] = [new Map<number, string>(), new Map<number, string>()];
  for (const entry of entries.toSorted((a, b) => a.at - b.at)) {
    const { tab, frames, screenshot } = entry;
    const place = { selector: '', timestamp: new Date(entry.at).toISOString(), tab: tab || undefined, screenshot };
    const unrecorded = (value: string) => unsettled.push({ ...place, type: 'unrecorded', value });
    const [last, cause] = [unsettled.at(-1), unsettled.findLast(({ type }) => type !== 'wait')];
    if (entry.kind === 'leaving') leaving.set(tab, entry.url);
    else if (entry.kind === 'unrecorded') unrecorded(entry.what);
    else if (entry.kind === 'dialog' && cause) cause.dialog = compact({ accept: entry.accept, text: entry.text });
    else if (entry.kind === 'download') {
      if (cause && /click|input/.test(cause.type)) cause.download ??= entry.name;
      else unrecorded('A download that no click or key started');
    } else if (entry.kind === 'arrived' && /^(https?|file):/.test(entry.url)) {
      // The page may have set out for an address and stayed, as it does for a download.
      const wasBound = !entry.sameDocument && isSamePage(leaving.get(tab), entry.typedUrl ?? entry.url);
      if (!entry.sameDocument || leaving.get(tab) === entry.url) leaving.delete(tab);
      const status = (entry.status ?? 0) >= 400 ? entry.status : undefined;
      const value = entry.url.replace(/\?[^#]*/, '').replace(/#(?![/!]).*|(#.*)\?.*/, '$1');
      if (!last || !(wasBound || entry.byPage || entry.opened))
        unsettled.push({ ...place, type: 'navigate', value: entry.typedUrl ?? entry.url, status });
      else if (!entry.sameDocument || value !== shown.get(tab)) {
        // Of a chain of redirects, only the end is worth waiting for.
        if (last.type === 'wait' && last.tab === place.tab) unsettled.pop();
        unsettled.push({ ...place, type: 'wait', value, status });
      }
      shown.set(tab, value);
    } else if (entry.kind === 'action') {
      const { field, secret, stray, action } = entry;
      const files = action.files?.flatMap((id) => copies.get(id) ?? []);
      const next: Unsettled = { ...action, frames, ...place, selector: action.selector, files, field, secret, stray };
      if (last && field !== undefined && last.field === field && replaces(next, last)) {
        unsettled.pop();
        // Before the first key, the element was as playback will find it.
        if (last.type === next.type)
          Object.assign(next, { selector: last.selector, fallbacks: last.fallbacks, element: last.element });
      }
      if (files?.length === action.files?.length) unsettled.push(next);
      else unrecorded('An upload whose file could not be copied');
    }
  }
  // One or two keys are a shortcut. More is text that missed its field, or went into one that we cannot see.
  const isInRun = (i: number) =>
    [-2, -1, 0].some((start) => [0, 1, 2].every((step) => unsettled[i + start + step]?.stray));
  const meant = unsettled
    .map(
      (next, i): Unsettled =>
        isInRun(i) ? { type: 'unrecorded', selector: '', value: STRAY, timestamp: next.timestamp } : next,
    )
    .filter(({ type, value }, i, all) => type !== 'unrecorded' || all[i - 1]?.value !== value);
  return withoutPasswords(meant);
}

const isSamePage = (a: string | undefined, b: string) => a?.replace(/#.*/, '') === b.replace(/#.*/, '');

/** Each key adds to the same input. That and an upload do the work of the click before them. A double click is one action. */
function replaces(next: Unsettled, last: Unsettled): boolean {
  if (next.type === 'click') return last.type === 'click' && (next.clicks ?? 1) > (last.clicks ?? 1);
  if (next.type === 'upload') return last.type === 'click';
  const isTyping = ({ type, method }: Unsettled) => type === 'input' && method !== 'press';
  return isTyping(next) && (isTyping(last) || (last.type === 'click' && !last.clicks && !last.dialog));
}

function withoutPasswords(unsettled: Unsettled[]): { actions: Action[]; passwords: Record<string, string> } {
  const values = [...new Set(unsettled.flatMap(({ secret, value }) => (secret && value ? value : [])))];
  const names = new Map(values.map((value, i) => [value, i === 0 ? 'PASSWORD' : `PASSWORD_${i + 1}`]));
  const typed: string[] = [];
  const actions = unsettled.map(({ field: _field, stray: _stray, secret, ...action }): Action => {
    // Only what the page shows after a password was typed can be an echo of it.
    const { text: hide } = new Redactor(typed);
    if (secret && action.value && action.value.length >= SHORTEST_ECHO) typed.push(action.value);
    const [selector = '', ...fallbacks] = [action.selector, ...(action.fallbacks ?? [])].filter(
      (each) => hide(each) === each,
    );
    const without = <T>(facts: T) => facts && (mapStrings(facts as Json, hide) as T);
    const template = (text: string | undefined) => text && hide(withVariables(text, names));
    return compact({
      ...action,
      selector: selector || (action.element?.tag ?? ''),
      fallbacks: fallbacks.length > 0 ? fallbacks : undefined,
      element: without(action.element),
      to: without(action.to),
      download: without(action.download),
      value: secret && action.value ? `\${${names.get(action.value)}}` : template(action.value),
      dialog: action.dialog && compact({ ...action.dialog, text: template(action.dialog.text) }),
    });
  });
  return { actions, passwords: Object.fromEntries([...names].map(([value, name]) => [name, value])) };
}

/** Text as a template, in which each password is its variable. */
function withVariables(text: string, passwords: Map<string, string>): string {
  const spellings = (value: string) => [
    value,
    new URLSearchParams({ v: value }).toString().slice(2),
    encodeURIComponent(value.replace(/\p{Cs}/gu, '')),
  ];
  const names = new Map(
    [...passwords].flatMap(([value, name]) =>
      value.length < SHORTEST_ECHO ? [] : spellings(value).map((each) => [each, name] as const),
    ),
  );
  const long = [...names.keys()].sort((a, b) => b.length - a.length);
  const parts = long.length > 0 ? text.split(new RegExp(`(${long.map(escapeRegExp).join('|')})`)) : [text];
  return parts.map((part, i) => (i % 2 === 1 ? `\${${names.get(part)}}` : escapeTemplate(part))).join('');
}
