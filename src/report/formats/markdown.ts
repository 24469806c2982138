import { fit } from '../../core/markdown/fit.js';
import { code, fenced, inline } from '../../core/markdown/write.js';
import { oneLine } from '../../core/text.js';
import type { RenderOptions } from '../rendering.js';
import { type Block, headingOf, type Line, type Span, shortened } from '../sections/outline.js';
import { sectionsOf } from '../sections/sections.js';
import type { ReportData } from '../types.js';
import { verdictDetail } from '../wording.js';

/** A comment on GitHub takes 65,536 characters, and a step summary 1 MiB. */
const LENGTHS = { default: 65_000, minimal: 65_000, detailed: 1_000_000 };
/** How many rows, items and subsections to show of each kind, in ever shorter versions. */
const ALLOWANCES = [Number.POSITIVE_INFINITY, 1000, 200, 50, 20, 10, 5, 3, 1];

/** GitHub-flavoured Markdown with no HTML in it. A report that is too long shortens its lists until it fits. */
export function renderMarkdown(report: ReportData, options: RenderOptions): string {
  const { template = 'default', maxLength = LENGTHS[template] } = options;
  const head = [
    `# Acceptance report: ${inline(oneLine(report.title))}`,
    `**${report.verdict}**: ${inline(verdictDetail(report))}`,
  ];
  const sections = sectionsOf(report, options);
  let text = '';
  const rows = new Map<Line[], string>();
  for (const most of ALLOWANCES) {
    // The table of runs is the last to give way.
    const cut = sections.map(({ title, blocks }) => ({
      title,
      blocks: shortened(blocks, title === 'Runs' ? most * 100 : most, 'which the HTML and JSON reports have'),
    }));
    const parts = cut.flatMap(({ title, blocks }) => [`## ${title}`, ...blocks]);
    text = head.join('\n\n');
    for (const part of parts) {
      text += `\n\n${typeof part === 'string' ? part : block(part, rows)}`;
      if (most > 1 && text.length > maxLength) break;
    }
    text += '\n';
    if (Buffer.byteLength(text) <= maxLength) return text;
  }
  return fit(text, maxLength);
}

/** `rows` are those that a longer version has written. */
function block(part: Block, rows: Map<Line[], string>): string {
  switch (part.kind) {
    case 'paragraph':
      return line(part.line);
    case 'list':
      return part.items.map((item) => `- ${line(item)}`).join('\n');
    case 'facts':
      return part.facts.map(([label, ...lines]) => `- **${label}:** ${line(lines.flat())}`).join('\n');
    case 'steps':
      return part.steps
        .map(
          ({ number, tool, parameters, outcome }) => `${number}. ${code(`${tool} ${parameters}`)} → ${code(outcome)}`,
        )
        .join('\n');
    case 'table':
      for (const row of part.rows) if (!rows.has(row)) rows.set(row, tableRow(row.map(line)));
      return [part.columns, part.columns.map(() => '---')]
        .map(tableRow)
        .concat(part.rows.map((row) => rows.get(row) ?? ''))
        .join('\n');
    case 'exhibit':
      return `${part.exhibit.label}:\n\n${fenced(part.exhibit.text, part.exhibit.language)}`;
    case 'evidence':
      return part.exhibits.length > 0
        ? [line(part.caption), ...part.exhibits.map((exhibit) => block({ kind: 'exhibit', exhibit }, rows))].join(
            '\n\n',
          )
        : '';
    case 'card': {
      const heading = `### ${line([...headingOf(part), part.notes ? `(${part.notes.join(' · ')})` : ''])}`;
      return [heading, ...part.blocks.map((each) => block(each, rows))].filter(Boolean).join('\n\n');
    }
  }
}

const tableRow = (cells: string[]) => `| ${cells.join(' | ')} |`;

function line(spans: Line): string {
  return spans.map(span).filter(Boolean).join(' ');
}

/** Words and marks in which Markdown has nothing to escape. */
const PLAIN = /^(?:[A-Za-z\d\u2100-\u2bff]+(?: (?!$)|$))*$/;
const words = (text: string) => (text.length < 200 && PLAIN.test(text) ? text : inline(text));

function span(part: Span): string {
  if (typeof part === 'string') return words(part);
  switch (part.kind) {
    case 'code':
    case 'command':
    case 'test':
      return code(part.text);
    case 'status':
      return words(part.text);
    case 'link':
      return `[${code(part.text)}](${part.href.replace(/[()|\\`]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
  }
}
