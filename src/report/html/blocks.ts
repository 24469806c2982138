import { capitalised, oneLine, shorten } from '../../core/text.js';
import type { Exhibit } from '../evidence.js';
import type { StepText } from '../finding-text.js';
import type { RenderOptions } from '../rendering.js';
import type { Block, Fact, Line, Span } from '../sections/outline.js';
import { gallery } from './gallery.js';
import { code, mark, tag } from './parts.js';
import { type Content, type Html, html } from './template.js';

const MOST_OPEN = 5;
/** The facts that stand side by side, and their colours. */
const CONTRASTED = new Map([
  ['expected', 'pass'],
  ['actual', 'fail'],
]);

/** Writes the blocks of one page, whose attachments share a budget. */
export function blockWriter(options: RenderOptions): (blocks: Block[]) => Content {
  const show = gallery(options);

  function block(part: Block, index: number): Content {
    switch (part.kind) {
      case 'paragraph':
        return html`<p>${line(part.line)}</p>\n`;
      case 'list':
        return list(part.items);
      case 'facts':
        return facts(part.facts);
      case 'steps':
        return html`<ol class="steps">${part.steps.map(step)}</ol>`;
      case 'table': {
        const { columns, rows } = part;
        const cells = (row: Line[]) => row.map((cell, i) => html`<td data-label="${columns[i]}">${line(cell)}</td>`);
        return html`<table class="table"><thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>
          <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
      }
      case 'exhibit':
        return exhibit(part.exhibit);
      case 'evidence':
        return [
          part.exhibits.length > 0 &&
            html`<details class="fold"${part.isOpen && html` open`}><summary>${part.caption.map(textOf).join(' ')}</summary><div class="evidence">${part.exhibits.map(exhibit)}</div></details>`,
          show(part.attachments),
        ];
      case 'card': {
        const { id, status = 'fail', title, notes: [severity = '', ...others] = [] } = part;
        return html`<details class="finding ${status}" id="${id}"${status === 'fail' && index < MOST_OPEN && html` open`}>
          <summary>${mark(status, 'failed')}<h3 class="title">${line(title)}</h3><span class="notes">${tag(severity, status)} ${others.join(' · ')}</span></summary>
          <div class="body">${part.blocks.map(block)}</div></details>\n`;
      }
    }
  }

  function facts(all: Fact[]): Content {
    const sides = all.flatMap(([label, said = []]) => {
      const tone = CONTRASTED.get(label);
      return tone ? html`<div class="${tone}"><h4>${capitalised(label)}</h4><pre>${said.map(textOf)}</pre></div>` : [];
    });
    const rows = all
      .filter(([label]) => !CONTRASTED.has(label))
      .map(([label, ...lines]) => {
        const isClaudes = label === 'cause' || label === 'fix';
        return html`<dt>${capitalised(label)}</dt><dd${isClaudes && html` class="claude"`}>${lines.length > 1 ? list(lines) : lines.map(line)}</dd>\n`;
      });
    return [sides.length > 0 && html`<div class="contrast">${sides}</div>`, html`<dl class="facts">${rows}</dl>`];
  }

  const list = (items: Line[]) => html`<ul class="list">${items.map((item) => html`<li>${line(item)}</li>\n`)}</ul>`;

  const line = (spans: Line): Content =>
    spans.filter((each) => each !== '').map((each, i) => [i > 0 && ' ', span(each)]);

  function span(part: Span): Content {
    if (typeof part === 'string') return shorten(part, 2000);
    switch (part.kind) {
      case 'code':
        return code(part.text, 1000);
      case 'command':
        return html`<pre class="command">${part.text}</pre>`;
      case 'test':
        // A minimal page has no tests to link to.
        return options.template === 'minimal'
          ? html`<span class="id">${oneLine(part.text)}</span>`
          : html`<a class="id" href="#${part.target ?? part.text}">${oneLine(part.text)}</a>`;
      case 'status':
        return html`<span class="${part.status} toned">${part.text}</span>`;
      case 'link':
        return html`<a href="${part.href}" rel="noreferrer">${shorten(part.text, 200)}</a>`;
    }
  }

  return (blocks) => blocks.map(block);
}

const textOf = (part: Span) => (typeof part === 'string' ? part : part.text);

function step({ number, tool, parameters, outcome }: StepText): Html {
  return html`<li value="${number}"><pre><b>${tool}</b> ${parameters}</pre><pre class="quiet">→ ${outcome}</pre></li>\n`;
}

/** A click selects the whole of a shell command. */
function exhibit({ label, text, language }: Exhibit): Html {
  return html`<div class="exhibit"><h4>${label}</h4><pre ${language === 'sh' ? html`class="command"` : html`tabindex="0"`}>${text}</pre></div>\n`;
}
