import { count, oneLine, withCommas } from '../../core/text.js';
import type { Counts, TestResult } from '../../results/types.js';
import type { StepText } from '../finding-text.js';
import type { RenderOptions } from '../rendering.js';
import { type Block, headingOf, type Line, shortened } from '../sections/outline.js';
import { sectionsOf } from '../sections/sections.js';
import type { ReportData } from '../types.js';
import * as say from '../wording.js';
import { aligned, folded, type Paint, painted, painter, type Screen, spread, widthOf } from './terminal.js';

/** How many findings, rows and items of a kind the short report has. */
const MOST = 25;
const LONGEST_CELL = 70;

/** The report for a terminal. The verdict leads, and comes again last, where the eye rests. */
export function renderTable(report: ReportData, options: RenderOptions): string {
  const paint = painter(options.color);
  const screen = { paint, width: Math.max(40, Math.min(options.width || 100, 120)) };
  const brief = options.template !== 'detailed';
  const sections = sectionsOf(report, { terminal: true, brief }).map(({ title, blocks }) => {
    const shown = brief && title !== 'Runs' ? shortened(blocks, MOST, 'which --verbose shows') : blocks;
    const lines = shown.flatMap((part, i) => {
      const before = shown[i - 1];
      return [...(before?.kind === 'card' && before.blocks.length > 0 ? [''] : []), ...linesOf(part, '  ', screen)];
    });
    return [paint('bold', title), ...lines].join('\n');
  });
  const { verdict } = report;
  const verdictLine = `${paint('bold', paint(say.VERDICT_STATUS[verdict], verdict))}  ${say.verdictDetail(report)}`;
  const lead = sections.length > 0 ? [verdictLine] : [];
  return `${[...lead, ...sections, `${totals(report, paint)}\n${verdictLine}`].join('\n\n')}\n`;
}

/** A test on one line, with its severity if it failed and else its time: `✓ P01-002  create_note works   12 ms`. */
export function testLine(test: TestResult, screen: Screen): string {
  const { id, name, status, severity, duration_ms } = test;
  const { paint, width } = screen;
  const time = duration_ms === undefined || status === 'skip' ? '' : paint('dim', say.duration(duration_ms));
  const note = status === 'fail' && severity ? paint('fail', severity) : time;
  const lead = `${paint(status, say.MARKS[status])} ${oneLine(id, 100)}  `;
  const idle = say.whyNotApplicable(test);
  if (idle) return `${lead}${oneLine(name)}  ${paint('dim', oneLine(idle))}`;
  return spread(lead + oneLine(name, Math.max(20, width - widthOf(lead + note) - 2)), note, screen);
}

/** `87 passed, 4 failed`. */
export function outcomes(counts: Counts, paint: Paint): string {
  return say
    .tally(counts)
    .map(({ status, amount }) => paint(status, `${withCommas(amount)} ${say.STATUS_WORDS[status]}`))
    .join(', ');
}

function linesOf(part: Block, indent: string, screen: Screen): string[] {
  switch (part.kind) {
    case 'paragraph':
      return folded(indent, part.line, screen);
    case 'list':
      return part.items.flatMap(([first = '', ...rest]) =>
        // Lines that follow hang under the text, and not under its mark.
        typeof first !== 'string' && first.kind === 'status'
          ? folded(`${indent}${painted([first], screen)} `, rest, screen)
          : folded(indent, [first, ...rest], screen),
      );
    case 'facts':
      return part.facts.flatMap(([label, ...lines]) => fact(indent, label, lines.flat(), screen));
    case 'steps':
      return stepLines(part.steps, indent, screen);
    case 'table':
      return tableLines(part, indent, screen);
    case 'exhibit':
    case 'evidence':
      return [];
    case 'card': {
      const title = spread(
        painted(headingOf(part), screen),
        screen.paint('dim', part.notes?.join(' · ') ?? ''),
        screen,
      );
      return [title, ...part.blocks.flatMap((inner) => linesOf(inner, '    ', screen))];
    }
  }
}

function fact(indent: string, label: string, value: Line, screen: Screen): string[] {
  return folded(`${indent}${screen.paint('dim', label.toLowerCase().padEnd(9))} `, value, screen);
}

/** What came back stands beside the calls when all of it fits, and else under each. */
function stepLines(steps: StepText[], indent: string, screen: Screen): string[] {
  const dim = (text: string) => screen.paint('dim', text);
  const rows = steps.map(({ number, tool, parameters, outcome }) => [
    dim(String(number)),
    painted([tool, parameters], screen),
    `${dim('→')} ${painted([outcome], screen)}`,
  ]);
  const beside = aligned(rows, indent);
  if (beside.every((line) => widthOf(line) <= screen.width)) return beside;
  return steps.flatMap(({ number, tool, parameters, outcome }) => [
    ...folded(`${indent}${dim(String(number).padEnd(2))} `, [tool, parameters], screen),
    ...folded(`${indent}   ${dim('→')} `, [outcome], screen),
  ]);
}

/** The last column folds, and those of prose go under their row. */
function tableLines(table: Extract<Block, { kind: 'table' }>, indent: string, screen: Screen): string[] {
  const { columns, rows, prose = [], headed } = table;
  const isProse = (i: number) => prose.includes(columns[i] ?? '');
  const head = columns.map((label): Line => [{ kind: 'status', status: 'skip', text: label.toLowerCase() }]);
  const all = headed ? [head, ...rows] : rows;
  const cells = all.map((row) => row.filter((_, i) => !isProse(i)));
  // A stand-in for the last cell keeps the padding before it.
  const leads = aligned(
    cells.map((row) => [...row.slice(0, -1).map((cell) => painted(cell, screen, LONGEST_CELL)), '.']),
    indent,
  );
  return all.flatMap((row, r) => [
    ...folded(leads[r]?.slice(0, -1) ?? '', cells[r]?.at(-1) ?? [], screen),
    ...row.flatMap((cell, i) =>
      isProse(i) && painted(cell, screen) ? fact(`${indent}  `, columns[i] ?? '', cell, screen) : [],
    ),
  ]);
}

function totals({ title, summary, issues }: ReportData, paint: Paint): string {
  const filed = issues.filter(({ issue }) => issue);
  const news = Object.entries({ created: 'new', reopened: 'reopened', kept: 'kept locally', closed: 'closed' })
    .map(([action, word]) => `${filed.filter((each) => each.action === action).length} ${word}`)
    .filter((phrase) => !phrase.startsWith('0'))
    .join(', ');
  const tests = `${paint('bold', oneLine(title))}  ${count(summary.total_tests, 'test')} in ${say.duration(summary.duration_ms)}`;
  const aboutIssues = filed.length > 0 ? `; ${count(filed.length, 'issue')}${news && ` (${news})`}` : '';
  return [tests, outcomes(summary, paint)].filter(Boolean).join(': ') + aboutIssues;
}
