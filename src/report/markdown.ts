import { code, fenced, inline } from '../core/markdown.js';
import type { Block, Line, Span } from './outline.js';
import type { RenderOptions } from './renderers.js';
import { sectionsOf } from './sections.js';
import type { ReportData } from './types.js';
import { verdictDetail } from './wording.js';

/** GitHub-flavoured Markdown with no HTML in it. */
export function renderMarkdown(report: ReportData, options: RenderOptions): string {
  const parts = [
    `# Acceptance report: ${inline(report.title)}`,
    `**${report.verdict}**: ${inline(verdictDetail(report))}`,
    ...sectionsOf(report, options).flatMap(({ title, blocks }) => [`## ${title}`, ...blocks.map(block)]),
  ];
  return `${parts.join('\n\n')}\n`;
}

function block(part: Block): string {
  switch (part.kind) {
    case 'paragraph':
      return line(part.line);
    case 'list':
      return part.items.map((item) => `- ${line(item)}`).join('\n');
    case 'facts':
      return part.facts.map(([label, value]) => `- **${label}:** ${line(value)}`).join('\n');
    case 'table':
      return [part.columns, part.columns.map(() => '---'), ...part.rows.map((row) => row.map(line))]
        .map((cells) => `| ${cells.join(' | ')} |`)
        .join('\n');
    case 'exhibit':
      return `${part.exhibit.label}:\n\n${fenced(part.exhibit.text, part.exhibit.language)}`;
    case 'card':
      return [`### ${line(part.title)}`, ...part.blocks.map(block)].join('\n\n');
  }
}

function line(spans: Line): string {
  return spans.map(span).filter(Boolean).join(' ');
}

function span(part: Span): string {
  if (typeof part === 'string') return inline(part);
  switch (part.kind) {
    case 'code':
      return code(part.text);
    case 'status':
      return inline(part.text);
    case 'link':
      return `[${code(part.text)}](${part.href.replace(/[()|\\`]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
  }
}
