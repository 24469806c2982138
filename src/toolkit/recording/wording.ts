import { oneLine, words } from '../../core/text.js';
import type { Action } from './format.js';

type Target = Pick<Action, 'element' | 'selector'>;

const KINDS = new Map([
  ...['textbox', 'searchbox', 'spinbutton', 'slider', 'combobox'].map((role) => [role, 'field'] as const),
  ...['button', 'link', 'checkbox', 'tab', 'heading', 'switch', 'option'].map((role) => [role, role] as const),
  ['listbox', 'list'],
  ['radio', 'option'],
  ['menuitem', 'menu item'],
]);

/** What a person would call an element, and its kind. A look-alike has its row or section in brackets. */
export function titleOf({ element }: Target): { name: string; kind: string } {
  const { tag = '', role = '', attributes = {}, twins, item = [], section, before } = element ?? {};
  const kind = tag === 'select' ? 'list' : (KINDS.get(role) ?? (tag === 'input' ? 'field' : 'element'));
  const marks = [attributes.testid, attributes.id, attributes.name].map((mark) => words(mark ?? '').join(' '));
  // The text of a plain element is often what is checked, and may be long.
  const texts = [
    kind === 'element' && marks.find((mark) => mark.length > 2),
    element?.text,
    attributes.title,
    attributes.placeholder,
  ];
  const near = before && `${tag} after ${before}`;
  // Icon fonts put their glyphs into names.
  const [own = tag || 'unnamed'] = [
    element?.name,
    ...texts,
    ...marks,
    words(attributes.class?.split(' ')[0] ?? '').join(' '),
    near,
  ]
    .map((text) => oneLine((text || '').replace(/\p{Co}/gu, ''), 60).trim())
    .filter((text) => /[\p{L}\p{N}]/u.test(text));
  const place = twins && (element?.name || element?.text) ? (item[0] ?? section) : undefined;
  return { name: place && place !== own ? `${own} (${oneLine(place, 40)})` : own, kind };
}

/** A few words for an action, such as `Click the "Sign in" button`. */
export function summaryOf(action: Action): string {
  const { type, method, value = '', selector, checked, key, to } = action;
  const nameOf = (target: Target) => {
    const { name, kind } = titleOf(target);
    return target.element ? `the "${name}" ${kind}` : oneLine(target.selector, 80);
  };
  const it = nameOf(action);
  const path = URL.canParse(value) ? new URL(value).pathname + new URL(value).hash : value;
  const inputs = { fill: `Fill in ${it}`, select: `Choose in ${it}`, press: `Press ${key}${selector && ` in ${it}`}` };
  const summaries: Record<Action['type'], string> = {
    navigate: `Open ${path}`,
    wait: selector ? `See ${it}` : `Arrive at ${path}`,
    click: `${checked === undefined ? 'Click' : checked ? 'Check' : 'Uncheck'} ${it}`,
    input: inputs[method ?? 'fill'],
    hover: `Point at ${it}`,
    drag: `Drag ${it}${to ? ` to ${nameOf(to)}` : ''}`,
    upload: `Upload with ${it}`,
    assert: `See ${it}`,
    unrecorded: `Not recorded: ${value}`,
  };
  return oneLine(summaries[type], 120);
}
