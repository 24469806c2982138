import { createHash } from 'node:crypto';
import { oneLine } from '../../core/text.js';
import type { RunResults } from '../../results/types.js';
import type { RenderOptions } from '../rendering.js';
import type { ReportData } from '../types.js';
import { MARKS, VERDICT_STATUS } from '../wording.js';
import { SCRIPT } from './browser.js';
import { layoutOf, type Part } from './layout.js';
import { overview } from './overview.js';
import { STYLE } from './style.js';
import { Html, html } from './template.js';

/** One page that needs no other file. Its policy lets it load nothing, and run only our script. */
export function renderHtml(report: ReportData, options: RenderOptions, results: RunResults): string {
  const isMinimal = options.template === 'minimal';
  const rows = layoutOf(report, options, results);
  const policy = [
    "default-src 'none'",
    `script-src ${isMinimal ? "'none'" : `'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}'`}`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    'media-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${new Html(policy.join('; '))}">
    <title>${report.verdict}: ${oneLine(report.title)}</title>
    <style>${new Html(STYLE)}</style>
    </head>
    <body>
    ${!isMinimal && bar(report, rows.flat())}
    <main>
    ${overview(report)}
    ${rows.map((row) => (row.length > 1 ? html`<div class="pair">${row.map(section)}</div>` : row.map(section)))}
    </main>
    <footer>Made by mcp-uat</footer>
    ${!isMinimal && html`<script>${new Html(SCRIPT)}</script>`}
    </body>
    </html>\n`.source;
}

function bar({ verdict, title }: ReportData, sections: Part[]): Html {
  const status = VERDICT_STATUS[verdict];
  return html`<header class="bar"><div>
    <a class="home" href="#verdict"><span class="mark ${status}" role="img" aria-label="${verdict}">${MARKS[status]}</span><b>${oneLine(title, 80)}</b></a>
    <nav aria-label="Sections">${sections.map(({ id, link }) => link && html`<a href="#${id}">${link}</a>`)}</nav>
    <label class="search" data-scripted hidden><input id="search" type="search" placeholder="Search" aria-label="Search tests and findings" aria-keyshortcuts="/" autocomplete="off"><kbd aria-hidden="true">/</kbd></label>
    <button id="theme" type="button" aria-label="Dark theme" title="Light or dark" data-scripted hidden><i></i></button>
    </div></header>`;
}

function section({ id, title, aside, body }: Part): Html {
  return html`<section id="${id}" aria-labelledby="${id}-title">
    <div class="heading"><h2 id="${id}-title">${title}</h2>${aside && html`<p>${aside}</p>`}</div>
    ${body}
    </section>\n`;
}
