import { fit } from '../../core/markdown/fit.js';
import { code, fenced, inline } from '../../core/markdown/write.js';
import { oneLine } from '../../core/text.js';
import type { RenderOptions } from '../renderers.js';
import { type Block, headingOf, type Line, type Span, shortened } from '../sections/outline.js';
import { sectionsOf } from '../sections/sections.js';
import type { ReportData } from '../types.js';
import { verdictDetail } from '../wording.js';

/** A comment on GitHub takes 65,536 characters, and a step summary 1 MiB. */
const LENGTHS = { default: 65_000, minimal: 65_000, detailed: 1_000_000 };
/** How many rows, items and subsections to show of each kind, in ever shorter versions. */
const ALLOWANCES = [Number.POSITIVE_INFINITY, 1000, 200, 50, 20, 10, 5, 3, 1];
const SHORTEST_CELL = ' | '.length;

/** GitHub-flavoured Markdown with no HTML in it. A report that is too long shortens its lists until it fits. */
export function renderMarkdown(report: ReportData, options: RenderOptions): string {
  const { template = 'default', maxLength = LENGTHS[template] } = options;
  const head = [
    `# Acceptance report: ${inline(oneLine(report.title))}`,
    `**${report.verdict}**: ${inline(verdictDetail(report))}`,
  ];
  const sections = sectionsOf(report, options);
  let text = '';
  for (const most of ALLOWANCES) {
    // The table of runs is the last to give way.
    const cut = sections.map(({ title, blocks }) => ({
      title,
      blocks: shortened(blocks, title === 'Runs' ? most * 100 : most, 'which the HTML and JSON reports have'),
    }));
    // A version with too many cells need not be written to know that it is too long.
    if (most > 1 && cellsIn(cut.flatMap(({ blocks }) => blocks)) * SHORTEST_CELL > maxLength) continue;
    const parts = cut.flatMap(({ title, blocks }) => [`## ${title}`, ...blocks.map(block)]);
    text = `${[...head, ...parts].join('\n\n')}\n`;
    if (Buffer.byteLength(text) <= maxLength) return text;
  }
  return fit(text, maxLength);
}

function cellsIn(blocks: Block[]): number {
  const cellsOf = (part: Block) =>
    part.kind === 'card' ? cellsIn(part.blocks) : part.kind === 'table' ? part.rows.length * part.columns.length : 0;
  return blocks.reduce((total, part) => total + cellsOf(part), 0);
}

function block(part: Block): string {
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
      return [part.columns, part.columns.map(() => '---'), ...part.rows.map((row) => row.map(line))]
        .map((cells) => `| ${cells.join(' | ')} |`)
        .join('\n');
    case 'exhibit':
      return `${part.exhibit.label}:\n\n${fenced(part.exhibit.text, part.exhibit.language)}`;
    case 'evidence':
      return part.exhibits.length > 0
        ? [line(part.caption), ...part.exhibits.map((exhibit) => block({ kind: 'exhibit', exhibit }))].join('\n\n')
        : '';
    case 'card': {
      const heading = `### ${line([...headingOf(part), part.notes ? `(${part.notes.join(' · ')})` : ''])}`;
      return [heading, ...part.blocks.map(block)].filter(Boolean).join('\n\n');
    }
  }
}

function line(spans: Line): string {
  return spans.map(span).filter(Boolean).join(' ');
}

function span(part: Span): string {
  if (typeof part === 'string') return inline(part);
  switch (part.kind) {
    case 'code':
    case 'command':
    case 'test':
      return code(part.text);
    case 'status':
      return inline(part.text);
    case 'link':
      return `[${code(part.text)}](${part.href.replace(/[()|\\`]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
  }
}
