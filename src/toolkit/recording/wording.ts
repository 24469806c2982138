import { oneLine } from '../../core/text.js';
import type { Action } from './format.js';

/** An action's element as a person would call it: `the "Sign in" button`. */
export function nameOf({ element, selector }: Pick<Action, 'element' | 'selector'>): string {
  const label = oneLine(element?.name || element?.text || '', 60);
  if (!element || !label) return oneLine(selector, 80);
  const kind = element.tag === 'input' && !element.role ? 'textbox' : (element.role ?? '');
  return `the "${label}" ${KINDS[kind] ?? (/^(button|link|checkbox|tab|option|heading|switch|slider)$/.test(kind) ? kind : 'text')}`;
}

const KINDS: Record<string, string> = {
  textbox: 'field',
  searchbox: 'field',
  spinbutton: 'field',
  combobox: 'list',
  listbox: 'list',
  radio: 'option',
  menuitem: 'menu item',
};
