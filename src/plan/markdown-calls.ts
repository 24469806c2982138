import { escapeRegExp } from '../core/text.js';
import { hasText, type Line, type Report } from './markdown-lines.js';
import type { Field, Section } from './markdown-sections.js';

/** A call with an object or named arguments, or one through a client. A function's definition is none. */
const CALL = /(?<![\w.]|function |def )(?:[\w.]{0,80}call_?tool\(|[\w.-]{1,80}\(\s*(?:\{|\w+\s*[=:](?![=>])))/i;
const DATA = /^[\s>*+-]*`?\{|`\{\s*["'\w]|^\s*\|.*\b(param(eter)?|arg(ument)?)s?\b/i;

const NAMED_VALUE = /^\s*"?[\w-]+"?: \S/;

/** The labels whose lines are read, so that their readers name what they cannot use: those that take a block, and a word. */
const READ = ['Parameters', 'Pass Criteria', 'Store'];
const WORDS = ['MCP Tool', 'Mode', 'Isolation'];

/**
 * A test with no Parameters and one block of code, which calls its tool, has that block as its Parameters. Code under
 * Notes is for readers, and is never sent.
 */
export function withLoneCall(section: Section, tool: string): Section {
  const { intro, fields } = section;
  const code = [intro, ...fields.map(({ lines }) => lines)].flat().filter((line) => line.fence && hasText(line));
  const [first] = code;
  const holder = fields.find(({ lines }) => first && lines.includes(first));
  const isLone = first && code.every(({ fence }) => fence === first.fence);
  const isTaken =
    fields.some(({ label }) => label === 'Parameters') || [...READ, 'Notes'].includes(holder?.label ?? '');
  const call = first?.text.trim().replace(/^await /, '');
  if (!isLone || isTaken || !call?.startsWith(`${tool}(`)) return section;
  const prose = (lines: Line[]) => lines.filter(({ fence }) => !fence);
  const parameters: Field = { line: first.line, column: 1, typed: 'Parameters', label: 'Parameters', lines: code };
  return {
    ...section,
    intro: prose(intro),
    fields: [...fields.map((field) => ({ ...field, lines: prose(field.lines) })), parameters],
  };
}

/** Names the code in a test that was probably meant to be sent, and would not be. */
export function reportUnsent({ title, line, column, intro, fields }: Section, tool: string, report: Report): void {
  const hasParameters = fields.some(({ label }) => label === 'Parameters');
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
    const isQuoted = hasParameters && (!at?.fence || label === 'Notes');
    if (at)
      report(at, 'This belongs to no label that is run, so it would not be sent.', fix, isQuoted ? 'warning' : 'error');
  }
}

/** Names the calls under a heading that is no test. Those `inPhase` look like a step of the run. */
export function reportUntested({ intro, fields }: Section, inPhase: boolean, report: Report): void {
  const at = callIn([...intro, ...fields.flatMap(({ lines }) => lines)]);
  const fix = 'Give it a heading such as "### NOTE-001: Name" and an MCP Tool, or put it in an HTML comment.';
  if (at)
    report(at, 'This call is in no test, so it would not be sent.', fix, inPhase && at.fence ? 'error' : 'warning');
}

/** The first line that starts a call, in code if there is one. Its arguments may begin on the next line. */
function callIn(lines: readonly Line[]): Line | undefined {
  const calls = lines.filter(({ text }, i) => {
    const start = text.slice(0, 1000);
    return CALL.test(start.endsWith('(') ? start + (lines[i + 1]?.text.slice(0, 200) ?? '') : start);
  });
  return calls.find(({ fence }) => fence) ?? calls[0];
}
