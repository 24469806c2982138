import { printable } from '../../core/text.js';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** Outside text for an element or a quoted attribute, in HTML or XML. What XML cannot hold at all is replaced. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"'\p{Cs}\ufffe\uffff]/gu, (character) => ENTITIES[character] ?? '\ufffd');
}
