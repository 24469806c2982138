import { STYLE } from './html-style.js';
import { escapeMarkup } from './markup.js';
import type { Block, Line, Section, Span } from './outline.js';
import type { RenderOptions } from './renderers.js';
import { sectionsOf } from './sections.js';
import type { ReportData } from './types.js';
import { tally, VERDICT_STATUS, verdictDetail } from './wording.js';

/** One page that needs no other file. Its policy lets it load and run nothing, should an escape ever be missed. */
export function renderHtml(report: ReportData, options: RenderOptions): string {
  const sections = sectionsOf(report, options);
  const title = escapeMarkup(report.title);
  const shares = tally(report.summary).map(({ status, amount }) => `<i class="${status}" style="flex:${amount}"></i>`);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${report.verdict}: ${title}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<p class="kicker">Acceptance report</p>
<h1>${title}</h1>
<p class="verdict ${VERDICT_STATUS[report.verdict]}">
<strong>${report.verdict}</strong> <span>${escapeMarkup(verdictDetail(report))}</span>
</p>
<div class="shares" aria-hidden="true">${shares.join('')}</div>
<nav aria-label="Sections">${sections.map((part) => `<a href="#${anchor(part)}">${part.title}</a>`).join(' ')}</nav>
</header>
<main>
${sections.map(section).join('\n')}
</main>
</body>
</html>
`;
}

function section(part: Section): string {
  return `<section id="${anchor(part)}">\n<h2>${part.title}</h2>\n${blocks(part.blocks)}\n</section>`;
}

const anchor = ({ title }: Section) => title.toLowerCase().replaceAll(' ', '-');

const blocks = (parts: Block[]) => parts.map(block).join('\n');

function block(part: Block): string {
  switch (part.kind) {
    case 'paragraph':
      return `<p>${line(part.line)}</p>`;
    case 'list':
      return `<ul>${part.items.map((item) => `<li>${line(item)}</li>`).join('')}</ul>`;
    case 'facts':
      return `<dl>${part.facts.map(([label, value]) => `<dt>${label}</dt><dd>${line(value)}</dd>`).join('')}</dl>`;
    case 'table': {
      const head = part.columns.map((column) => `<th scope="col">${column}</th>`).join('');
      const rows = part.rows.map((row) => `<tr>${row.map((cell) => `<td>${line(cell)}</td>`).join('')}</tr>`);
      const body = `<tbody>\n${rows.join('\n')}\n</tbody>`;
      return `<div class="scroll"><table><thead><tr>${head}</tr></thead>${body}</table></div>`;
    }
    case 'exhibit':
      return `<details><summary>${part.exhibit.label}</summary><pre>\n${escapeMarkup(part.exhibit.text)}</pre></details>`;
    case 'card': {
      const [box, heading] = part.folded ? ['details', 'summary'] : ['article', 'h3'];
      return `<${box} class="card ${part.status}"><${heading}>${line(part.title)}</${heading}>\n${blocks(part.blocks)}</${box}>`;
    }
  }
}

function line(spans: Line): string {
  return spans.map(span).filter(Boolean).join(' ');
}

function span(part: Span): string {
  if (typeof part === 'string') return escapeMarkup(part);
  const text = escapeMarkup(part.text);
  switch (part.kind) {
    case 'code':
      return text && `<code>${text}</code>`;
    case 'status':
      return `<span class="status ${part.status}">${text}</span>`;
    case 'link':
      return `<a href="${escapeMarkup(part.href)}" rel="noreferrer">${text}</a>`;
  }
}
