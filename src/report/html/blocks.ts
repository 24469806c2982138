import { shorten } from '../../core/text.js';
import type { Block, Line, Span } from '../sections/outline.js';
import { code, facts, list, table, testLink } from './parts.js';
import { type Content, html } from './template.js';

/** The blocks of a shared section. Findings have cards of their own on the page, so their kinds are not here. */
export function blocks(parts: Block[]): Content {
  return parts.map((part) => {
    if (part.kind === 'paragraph') return list([part.line], line);
    if (part.kind === 'list') return list(part.items, line);
    if (part.kind === 'facts') return facts(part.facts.map(([label, value]) => [label, line(value)]));
    return part.kind === 'table' && table(part.columns, part.rows, (row) => row.map(line));
  });
}

function line(spans: Line): Content {
  const shown = spans.filter((each) => each !== '');
  return shown.length > 0 && shown.map((each, i) => [i > 0 && ' ', span(each)]);
}

function span(part: Span): Content {
  if (typeof part === 'string') return shorten(part, 2000);
  switch (part.kind) {
    case 'code':
    case 'command':
      return code(part.text, 1000);
    case 'test':
      return testLink(part.text);
    case 'status':
      return html`<span class="${part.status} toned">${part.text}</span>`;
    case 'link':
      return html`<a href="${part.href}" rel="noreferrer">${shorten(part.text, 200)}</a>`;
  }
}
