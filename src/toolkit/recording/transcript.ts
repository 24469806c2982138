import { compact, type Json, mapStrings } from '../../core/json.js';
import { Redactor } from '../../core/redaction.js';
import { escapeTemplate } from '../../core/template.js';
import { escapeRegExp } from '../../core/text.js';
import type { Action } from './format.js';
import type { Sighting } from './listen.js';

/** A sighting, with what only the recorder knows of it. */
export type Entry = Sighting & {
  tab: number;
  frames?: string[];
  opened?: boolean;
  typedUrl?: string;
  screenshot?: string;
};

type Draft = Action & { field?: string; secret?: boolean; stray?: boolean };

/** A shorter password would be found in ordinary words. */
const SHORTEST_ECHO = 6;

/** What a person meant, from all that their pages reported. Passwords come back apart, by the name of their variable. */
export function transcribe(entries: readonly Entry[]) {
  const drafts: Draft[] = [];
  const warnings = new Set<string>();
  const leaving = new Set<number>();
  for (const entry of entries.toSorted((a, b) => a.at - b.at)) {
    const { tab, frames, screenshot } = entry;
    const place = { timestamp: new Date(entry.at).toISOString(), tab: tab || undefined, screenshot };
    const last = drafts.at(-1);
    if (entry.kind === 'leaving') leaving.add(tab);
    else if (entry.kind === 'unsupported') warnings.add(`${entry.what} is not recorded.`);
    else if (entry.kind === 'dialog')
      Object.assign(drafts.findLast(({ type }) => type !== 'wait') ?? {}, {
        dialog: compact({ accept: entry.accept, text: entry.text }),
      });
    else if (entry.kind === 'arrived') {
      if (!/^(https?|file):/.test(entry.url)) continue;
      const follows = (leaving.delete(tab) || entry.referred || entry.opened) && last !== undefined;
      // Of a chain of redirects, only the end is worth waiting for.
      if (follows && last.type === 'wait' && last.tab === place.tab) drafts.pop();
      const value = follows
        ? entry.url.replace(/\?[^#]*/, '').replace(/#(?![/!]).*|(#.*)\?.*/, '$1')
        : (entry.typedUrl ?? entry.url);
      drafts.push({
        type: follows ? 'wait' : 'navigate',
        selector: '',
        value,
        status: (entry.status ?? 0) >= 400 ? entry.status : undefined,
        ...place,
      });
    } else {
      const { field, secret, stray, action } = entry;
      const draft: Draft = { type: 'click', selector: '', ...action, frames, ...place, field, secret, stray };
      if (last && field !== undefined && last.field === field && replaces(draft, last)) {
        drafts.pop();
        // Before the first key, the element was as playback will find it.
        if (last.type === draft.type)
          Object.assign(draft, { selector: last.selector, fallbacks: last.fallbacks, element: last.element });
      }
      drafts.push(draft);
    }
  }
  const isInRun = (i: number) =>
    [-2, -1, 0].some((start) => [0, 1, 2].every((step) => drafts[i + start + step]?.stray));
  const meant = drafts.filter((_, i) => !isInRun(i));
  // One or two keys are a shortcut. More is text that missed its field, or went into one that we cannot see.
  if (meant.length < drafts.length)
    warnings.add('Text that was typed outside any visible field is not recorded, since it may be a password.');
  return { ...withoutPasswords(meant), warnings: [...warnings] };
}

/** Each key adds to the same input, which also does the work of the click before it. A double click is one action. */
function replaces(next: Draft, last: Draft): boolean {
  if (next.type === 'click') return last.type === 'click' && (next.clicks ?? 1) > (last.clicks ?? 1);
  const isTyping = ({ type, method }: Draft) => type === 'input' && method !== 'press';
  return isTyping(next) && (isTyping(last) || (last.type === 'click' && !last.clicks && !last.dialog));
}

function withoutPasswords(drafts: Draft[]): { actions: Action[]; passwords: Record<string, string> } {
  const values = [...new Set(drafts.flatMap(({ secret, value }) => (secret && value ? value : [])))];
  const names = new Map(values.map((value, i) => [value, i === 0 ? 'PASSWORD' : `PASSWORD_${i + 1}`]));
  const typed: string[] = [];
  const actions = drafts.map(({ field: _field, stray: _stray, secret, ...action }): Action => {
    // Only what the page shows after a password was typed can be an echo of it.
    const { text: hide } = new Redactor(typed);
    if (secret && action.value && action.value.length >= SHORTEST_ECHO) typed.push(action.value);
    const [selector = '', ...fallbacks] = [action.selector, ...(action.fallbacks ?? [])].filter(
      (each) => hide(each) === each,
    );
    const template = (text: string | undefined) => text && hide(withVariables(text, names));
    return compact({
      ...action,
      selector: selector || (action.element?.tag ?? ''),
      fallbacks: fallbacks.length > 0 ? fallbacks : undefined,
      element: action.element && (mapStrings(action.element as unknown as Json, hide) as unknown as Action['element']),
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
