import { groupBy } from '../../core/lists.js';
import { escapeRegExp } from '../../core/text.js';
import { type Code, readCode } from './code.js';
import { hasText, type Line, type Report, withoutTicks } from './lines.js';
import type { Field, Section } from './sections.js';

/** A call with an object or named arguments, or one through a client. A function's definition is none. */
const CALL = /(?<![\w.]|function |def )(?:[\w.]{0,80}call_?tool\(|[\w.-]{1,80}\(\s*(?:\{|\w+\s*[=:](?![=>])))/i;
const DATA = /^[\s>*+-]*`?\{|`\{\s*["'\w]|^\s*\|.*\b(param(eter)?|arg(ument)?)s?\b/i;

const NAMED_VALUE = /^\s*"?[\w-]+"?: \S/;

/** The labels whose lines are read, so that their readers name what they cannot use: those that take a block, and a word. */
const READ = ['Parameters', 'Pass Criteria', 'Expected', 'Store'];
const WORDS = ['MCP Tool', 'Mode', 'Isolation'];

/**
 * Takes the code that makes calls out of a test, and reads it. Code under Notes or Expected is for readers, and so is
 * any beside JSON under Parameters.
 */
export function takeCode(section: Section, tools: readonly string[]): { rest: Section; lines: Line[]; code?: Code } {
  const { intro, fields, isStep } = section;
  const parameters = fields.find(({ label }) => label === 'Parameters');
  const written = parameters?.lines
    .filter(hasText)
    .map((line) => ({ ...line, text: line.fence ? line.text : withoutTicks(line.text) }));
  const open = [
    intro,
    ...fields.flatMap(({ label, lines }) => (label === 'Notes' || label === 'Expected' ? [] : [lines])),
  ];
  const fenced = [
    ...groupBy(
      open.flat().filter(({ fence }) => fence),
      ({ fence }) => fence,
    ).values(),
  ];
  const blocks = (written ? (/^\s*[{/]/.test(written[0]?.text ?? '{') ? [] : [written]) : fenced).filter((block) => {
    const { calls, obstacle } = readCode(block, tools, isStep && block.length === 1);
    return calls.length > 0 || obstacle;
  });
  const lines = blocks.flat();
  if (lines.length === 0) return { rest: section, lines };
  const taken = new Set(lines);
  const left = (own: Line[]) => own.filter((line) => !taken.has(line));
  const others = fields
    .filter((field) => field !== parameters)
    .map((field) => ({ ...field, lines: left(field.lines) }));
  return {
    rest: { ...section, intro: left(intro), fields: others },
    lines,
    code: readCode(lines, tools, isStep && blocks.every((block) => block.length === 1)),
  };
}

/** Names the code in a test that was probably meant to be sent, and would not be. */
export function reportUnsent(section: Section, tool: string, hasCode: boolean, report: Report): void {
  const { title, line, column, intro, fields } = section;
  const hasParameters = hasCode || fields.some(({ label }) => label === 'Parameters');
  const own = new RegExp(String.raw`(?<!\w)${escapeRegExp(tool)}\((?!\s*\)|s\))`);
  const fix = hasParameters
    ? 'Give the call a test of its own, or move it under Notes if it is only for readers.'
    : 'Put the arguments under Parameters, or write "Parameters: {}" if the tool takes none.';
  const heading: Pick<Field, 'lines' | 'label'> = {
    lines: hasParameters ? [] : [{ line, column, text: title }],
    label: undefined,
  };
  for (const { label, lines } of [heading, { lines: intro, label: undefined }, ...fields]) {
    if (label && [...READ, ...WORDS].includes(label)) continue;
    const describes = lines === intro || label === 'Description';
    const isMeant = ({ text, fence }: Line) =>
      own.test(text) || DATA.test(text) || (fence && (describes || (label !== 'Notes' && NAMED_VALUE.test(text))));
    const at = callIn(lines) ?? (hasParameters ? undefined : lines.find(isMeant));
    // Beside Parameters, a call that a sentence or a note quotes is more likely an example.
    const isQuoted = hasParameters && (hasCode || !at?.fence || label === 'Notes');
    if (at)
      report(at, 'This belongs to no label that is run, so it would not be sent.', fix, isQuoted ? 'warning' : 'error');
  }
}

/** The first call under a heading that is no test. */
export const strayCall = ({ intro, fields }: Section) =>
  callIn([...intro, ...fields.flatMap(({ lines }) => lines)].filter(({ isQuoted }) => !isQuoted));

/** The first line that starts a call, in code if there is one. Its arguments may begin on the next line. */
function callIn(lines: readonly Line[]): Line | undefined {
  const calls = lines.filter(({ text }, i) => {
    const start = text.slice(0, 1000);
    return CALL.test(start.endsWith('(') ? start + (lines[i + 1]?.text.slice(0, 200) ?? '') : start);
  });
  return calls.find(({ fence }) => fence) ?? calls[0];
}
