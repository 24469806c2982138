import { closest } from '../../core/suggest.js';
import { folded } from '../../core/text.js';
import { after, hasText, type Line, type Position } from './lines.js';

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
  /** It is an item of a numbered list, and no heading. */
  isStep?: boolean;
  /** What stands above the first label. */
  intro: Line[];
  fields: Field[];
}

/** Each label, with its other spellings in lower case. */
const LABELS = {
  'MCP Tool': ['tool', 'mcptools', 'mcptool(s)', 'mcprequest'],
  Isolation: [],
  Mode: [],
  Parameters: [],
  'Pass Criteria': [],
  /** The criteria of a test that has no Pass Criteria. */
  Expected: [
    'expect',
    'expectation',
    'expectations',
    'expectedresult',
    'expectedresults',
    'expectedresponse',
    'expectedoutput',
  ],
  Store: ['stores'],
  Notes: ['note'],
  Description: ['testid'],
  Purpose: ['goal'],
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
const GOES_ON = /\b(also|and|then|checks?|verify|expect(ed)?|criteria)\b/i;
const PHASE = /^[^\p{L}\p{N}]{0,8}(?:UAT )?Phase P?(\d{1,6}(?:\.\d{1,3})?[a-z]?)(?![\w.-]\w)\b[ :.–—-]*(.*)$/isu;
const TEST =
  /^[^\p{L}\p{N}]{0,8}(?:Test (?:Case )?)?(?:([A-Z][A-Z\d]{0,20}-[\w.-]{0,30}\d[a-zA-Z]?)(?![\w-])|([\w.-]{0,40}\d[a-zA-Z]?) ?:)[ :.–—-]*(.*)$/su;

/** Cuts the lines at each heading. The first section holds what is above the first one. */
export function headedParts(lines: readonly Line[]): { section: Section; lines: Line[] }[] {
  let part = {
    section: { line: 1, column: 1, level: 0, title: '', intro: [], fields: [] } as Section,
    lines: [] as Line[],
  };
  const parts = [part];
  for (const line of lines) {
    const heading = headingAt(line);
    if (!heading || isSubheading(heading, part.section)) part.lines.push(line);
    else {
      part = { section: heading, lines: [] };
      parts.push(part);
    }
  }
  return parts;
}

/** Cuts the lines under a heading, or `inStep`, at each label. */
export function fieldsOf(lines: readonly Line[], inStep: boolean): Pick<Section, 'intro' | 'fields'> {
  const [intro, fields] = [[] as Line[], [] as Field[]];
  for (const line of lines) {
    const current = fields.at(-1);
    const field = line.level ? subheading(line) : line.fence || line.isQuoted ? undefined : fieldAt(line, current);
    // A quotation is an aside, unless it is all that its label has.
    const isAside = line.isQuoted && current?.lines.some((own) => hasText(own) && !own.isQuoted);
    if (field) fields.push(inStep ? inStepOf(field) : field);
    else (isAside ? intro : (current?.lines ?? intro)).push(line);
  }
  return { intro, fields: withWholeCriteria(fields) };
}

/** Under a step, `Verification:` is one more expectation, and `Action: Capture …` stores. */
function inStepOf(field: Field): Field {
  const isStore =
    /^(capture|save)/i.test(field.typed) ||
    (!field.label && /^(capture|store|save) /i.test(field.lines[0]?.text ?? ''));
  return { ...field, label: isStore ? 'Store' : /^(verif|assert|check)/i.test(field.typed) ? 'Expected' : field.label };
}

/** A line such as `Also check:` looks like a label, but the list under it goes on with the criteria above it. */
function withWholeCriteria(fields: readonly Field[]): Field[] {
  const kept: Field[] = [];
  let criteria: Field | undefined;
  for (const field of fields) {
    if (field.label) criteria = field.label === 'Pass Criteria' ? field : undefined;
    const first = field.lines.findIndex(({ item }) => item && (item.hasBox || GOES_ON.test(field.typed)));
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

const titleOf = ({ text }: Line) => text.replace(/^\s*(\*\*|`)(.*?)\1/, '$2').trim();

function headingAt(typed: Line): Section | undefined {
  if (!typed.level) return undefined;
  const title = titleOf(typed);
  const section = { line: typed.line, column: 1, level: typed.level, title, intro: [], fields: [] };
  const [, number, phaseName = ''] = PHASE.exec(title) ?? [];
  if (number) return { ...section, phase: { number: phaseNumber(number), name: phaseName || title } };
  const [, dashed, other, name = ''] = TEST.exec(title) ?? [];
  const id = dashed ?? other;
  return id ? { ...section, test: { id, name } } : section;
}

/** One spelling for `02B` and `2b`. */
export const phaseNumber = (typed: string) => typed.toLowerCase().replace(/^0+(?=\d)/, '');

/** `#### Parameters` under a test is a label, and so is any other heading there that is not a test. */
function isSubheading({ phase, test, level, title }: Section, above: Section): boolean {
  if (phase || test || level <= above.level || above.level === 0) return false;
  const isTitle = above.level === 1 && !above.phase;
  return above.test !== undefined || (!isTitle && labelOf(title.split(':')[0] ?? '') !== undefined);
}

function subheading(heading: Line): Field {
  const [typed = '', ...rest] = titleOf(heading).split(':');
  const at = { line: heading.line, column: 1 };
  return { ...at, typed, label: labelOf(typed), lines: [{ ...at, text: rest.join(':').trim() }] };
}

function fieldAt({ item: bullet, ...line }: Line, current: Field | undefined): Field | undefined {
  const start = after(line, 0);
  const indent = bullet?.indent ?? start.column - 1;
  const loose = LOOSE_LABEL.exec(start.text);
  const known = loose && labelOf(loose[2] ?? '') && (!bullet || loose[0].endsWith(':')) ? loose : undefined;
  const [whole, bold, typed] = known ?? BOLD_LABEL.exec(start.text) ?? PLAIN_LABEL.exec(start.text) ?? [];
  if (!whole || !typed) return undefined;
  const label = labelOf(typed);
  const holdsData = ['Pass Criteria', 'Expected', 'Parameters', 'Store'].includes(current?.label ?? '');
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
