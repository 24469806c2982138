import { closest } from '../core/suggest.js';
import { folded } from '../core/text.js';
import { after, BULLET, hasText, type Line, type Position } from './markdown-lines.js';

/** A label such as `**Mode**:`, with all that follows it. The first line is the rest of the label's own. */
export interface Field extends Position {
  typed: string;
  label?: Label;
  lines: Line[];
  /** The label's indent, if it is a list item. */
  itemIndent?: number;
}

/** A heading and what is under it. */
export interface Section extends Position {
  level: number;
  title: string;
  phase?: { number: string; name: string };
  test?: { id: string; name: string };
  /** What stands above the first label. */
  intro: Line[];
  fields: Field[];
}

/** Each label, with its other spellings in lower case. */
const LABELS = {
  'MCP Tool': ['tool', 'mcptools', 'mcptool(s)'],
  Isolation: [],
  Mode: [],
  Parameters: [],
  'Pass Criteria': [],
  Store: ['stores'],
  Notes: ['note'],
  Description: [],
  Purpose: [],
  Prerequisites: ['prerequisite'],
} satisfies Record<string, string[]>;

export type Label = keyof typeof LABELS;

const NAMES = Object.keys(LABELS) as Label[];
const SPELLINGS = new Map(NAMES.flatMap((name) => [folded(name), ...LABELS[name]].map((as) => [as, name] as const)));

const NAME = String.raw`[A-Za-z][\w ()/-]{0,40}?`;
const BOLD_LABEL = new RegExp(String.raw`^(\*\*?|__?)(${NAME}) ?(?::\1|\1 ?:|\1$)`);
/** A known label may also lack its colon, or have a remark: `**Parameters** (JSON):`. */
const LOOSE_LABEL = new RegExp(String.raw`^(\*\*|__)(${NAME})\1(?: ?\([^)]{0,60}\))?(?::| [-–—] )?`);
const PLAIN_LABEL = new RegExp(`^()(${NAME}) ?:(?!//)`);
const CHECK_BOX = /^\s*(?:(?:[-*+•]|\d{1,4}[.)])\s+)?\[[ xX]?\]\s/;
const GOES_ON = /\b(also|and|then|checks?|verify|expect(ed)?|criteria)\b/i;
const PHASE = /^[^\p{L}\p{N}]{0,8}(?:UAT )?Phase P?(\d{1,6}(?:\.\d{1,3})?[a-z]?)(?![\w.-]\w)\b[ :.–—-]*(.*)$/isu;
const TEST =
  /^[^\p{L}\p{N}]{0,8}(?:Test (?:Case )?)?(?:([A-Z][A-Z\d]{0,20}-[\w.-]{0,30}\d[a-zA-Z]?)(?![\w-])|([\w.-]{0,40}\d[a-zA-Z]?) ?:)[ :.–—-]*(.*)$/su;

/** Cuts the lines at each heading and label. The first section holds what is above the first heading. */
export function sectionsOf(lines: readonly Line[]): Section[] {
  let section: Section = { line: 1, column: 1, level: 0, title: '', intro: [], fields: [] };
  const sections = [section];
  for (const line of lines) {
    const current = section.fields.at(-1);
    const heading = line.fence ? undefined : headingAt(line);
    const field = heading ? subheading(heading, section) : line.fence ? undefined : fieldAt(line, current);
    if (field) section.fields.push(field);
    else if (heading) {
      section = heading;
      sections.push(section);
    } else (current?.lines ?? section.intro).push(line);
  }
  return sections.map((each) => ({ ...each, fields: withWholeCriteria(each.fields) }));
}

/** A line such as `Also check:` looks like a label, but the list under it goes on with the criteria above it. */
function withWholeCriteria(fields: readonly Field[]): Field[] {
  const kept: Field[] = [];
  let criteria: Field | undefined;
  for (const field of fields) {
    if (field.label) criteria = field.label === 'Pass Criteria' ? field : undefined;
    const item = GOES_ON.test(field.typed) ? BULLET : CHECK_BOX;
    const first = field.lines.findIndex((line) => !line.fence && item.test(line.text));
    if (criteria && !field.label && !nearLabel(field.typed) && first !== -1) {
      criteria.lines = criteria.lines.concat(field.lines.splice(first));
      if (!field.lines.some(hasText)) continue;
    }
    kept.push(field);
  }
  return kept;
}

/** The label that `typed` is probably a misspelling of. */
export const nearLabel = (typed: string) =>
  closest(typed.replace(/\(.*/, ''), NAMES) ?? labelOf(typed.replace(/\(.*/, ''));

const labelOf = (typed: string) => SPELLINGS.get(folded(typed));

function headingAt({ line, column, text }: Line): Section | undefined {
  const [, marks, rest = ''] = /^ {0,3}(#{1,6})(?:\s|(?=[A-Z]))(.*)$/s.exec(text) ?? [];
  if (!marks) return undefined;
  const title = rest
    .replace(/ #{1,6}$/, '')
    .replace(/^\s*(\*\*|`)(.*?)\1/, '$2')
    .trim();
  const section = { line, column, level: marks.length, title, intro: [], fields: [] };
  const [, number, phaseName = ''] = PHASE.exec(title) ?? [];
  if (number) return { ...section, phase: { number: phaseNumber(number), name: phaseName || title } };
  const [, dashed, other, name = ''] = TEST.exec(title) ?? [];
  const id = dashed ?? other;
  return id ? { ...section, test: { id, name } } : section;
}

/** One spelling for `02B` and `2b`. */
export const phaseNumber = (typed: string) => typed.toLowerCase().replace(/^0+(?=\d)/, '');

/** `#### Parameters` under a test is a label, and so is any other heading there that is not a test. */
function subheading(heading: Section, above: Section): Field | undefined {
  const { line, column, level, title } = heading;
  const [typed = '', ...rest] = title.split(':');
  const label = labelOf(typed);
  if (heading.phase || heading.test || level <= above.level || above.level === 0) return undefined;
  if (!label && !above.test) return undefined;
  return { line, column, typed, label, lines: [{ line, column, text: rest.join(':').trim() }] };
}

function fieldAt(line: Line, current: Field | undefined): Field | undefined {
  const bullet = BULLET.exec(line.text)?.[0];
  const indent = line.text.search(/\S/);
  const start = after(line, bullet?.length ?? 0);
  const loose = LOOSE_LABEL.exec(start.text);
  const known = loose && labelOf(loose[2] ?? '') && (!bullet || loose[0].endsWith(':')) ? loose : undefined;
  const [whole, bold, typed] = known ?? BOLD_LABEL.exec(start.text) ?? PLAIN_LABEL.exec(start.text) ?? [];
  if (!whole || !typed) return undefined;
  const label = labelOf(typed);
  const holdsData = current?.label === 'Pass Criteria' || current?.label === 'Parameters' || current?.label === 'Store';
  if (current && !(label && (bold || !holdsData))) {
    // `- mode: fast` under Pass Criteria is a criterion, unless the labels are items of that same list.
    if (bullet && indent > (current.itemIndent ?? -1)) return undefined;
    // So is an indented `mode: "fast"` part of the parameters, or of a criterion that wraps.
    if (!bullet && !bold && indent >= current.column) return undefined;
    if (!bold && !label && !nearLabel(typed) && current.label === 'Notes') return undefined;
  }
  const lines = [after(start, whole.length)];
  return { line: line.line, column: start.column, typed, label, lines, ...(bullet && { itemIndent: indent }) };
}
