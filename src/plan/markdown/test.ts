import { compact, type Json, type JsonObject } from '../../core/json.js';
import { referencesIn, variableName } from '../../core/template.js';
import { oneLine } from '../../core/text.js';
import { UNCLEAR } from '../derive.js';
import { reportUnsent, takeCode } from './calls.js';
import type { Code, CodeCall } from './code.js';
import { hasText, type Line, type Position, type Report } from './lines.js';
import { placeholdersIn, reportPlaceholders, standInOf } from './placeholders.js';
import { type Field, type Label, nearLabel, type Section } from './sections.js';
import { type Placed, proseOf, readCriteria, readParameters, readStore, readWord } from './values.js';

/** The fields of a test, all but its id and name, and where they stand. `suffix` tells it from the others of its heading. */
export interface ReadTest {
  section: Section;
  suffix?: string;
  test: JsonObject;
  parts: Map<string, Placed>;
}

type Written = { tool?: Json; pass_criteria: string[]; store?: Record<string, string>; [field: string]: unknown };
/** Says what is not understood, and gives the test that stands for it. */
type Unclear = (at: Position, why: string, fix: string, criteria?: string[]) => Written;

/** What the tests of one file share. */
export interface Reading {
  report: Report;
  file: string;
  /** The variables that have been stored or used so far. */
  variables: Set<string>;
  /** Those that code uses without a `${…}`. */
  loose: Set<string>;
}

/** The labels that decide what a test does, in the order that they are read. */
const READERS: [
  label: Label,
  key: string,
  read: (field: Field, report: Report, known?: CodeCall['names']) => Placed,
][] = [
  ['MCP Tool', 'tool', readWord],
  ['Mode', 'mode', readWord],
  ['Isolation', 'isolation', readWord],
  ['Parameters', 'parameters', readParameters],
  ['Pass Criteria', 'pass_criteria', readCriteria],
  ['Store', 'store', readStore],
];

const ONE_CALL_EACH = 'Give each call a test of its own, with plain values and stored variables for its arguments.';

/** Labels that people write in place of ours. */
const STAND_INS: [Label, RegExp][] = [
  ['Parameters', /^(params?|args|arguments|inputs?|request|payload|call|steps?)\b/i],
  ['Pass Criteria', /^(expect|assert|verif|criteri|pass\b|(success|acceptance) criteria)/i],
  ['Store', /^(save|capture)/i],
];

/** The tests under a heading: one for each call, and one that can never pass for what is not understood. */
export function readTests(written: Section, reading: Reading): ReadTest[] {
  const { report } = reading;
  const tools =
    proseOf(written.fields.find(({ label }) => label === 'MCP Tool')?.lines.slice(0, 1) ?? []).match(/[\w./-]+/g) ?? [];
  const { rest, lines, code } = takeCode(written, tools);
  const section = withCriteria(rest);
  const [title, parts] = [oneLine(section.title, 60), new Map<string, Placed>()];
  const last = code?.calls.at(-1);
  for (const [label, key, read] of READERS.filter(([name]) => !code || name !== 'MCP Tool')) {
    const [field, second] = section.fields.filter((candidate) => candidate.label === label);
    if (field) parts.set(key, read(field, report, last?.names));
    const fix = 'Keep one, or start a new test with a heading such as "### NOTE-002: Name".';
    if (second) report(second, `"${title}" has ${label} twice.`, fix);
  }
  const { tool = last?.tool, ...values } = Object.fromEntries([...parts].map(([key, { value }]) => [key, value]));
  if (tool) reportUnsent(section, String(tool), code !== undefined, report);
  const others = section.fields.filter((field) => !READERS.some(([label]) => label === field.label));
  for (const field of others)
    if (!field.label || field.label === 'Expected') reportUnknown(field, section, code !== undefined || !tool, report);
  const noted = ({ label, typed, lines }: Field) => `${label === 'Notes' ? '' : `${typed}: `}${proseOf(lines)}`;
  const notes = [proseOf(section.intro), ...others.map(noted)].filter(Boolean).join('\n') || undefined;
  const pass_criteria = (values.pass_criteria ?? (section.isStep ? ['Call succeeds'] : [])) as string[];
  const fields = { tool, parameters: {}, ...values, pass_criteria, notes };
  const test = (own: object, suffix?: string): ReadTest => ({
    section,
    suffix,
    parts,
    test: compact(own) as JsonObject,
  });
  const unclear: Unclear = (at, why, fix, criteria = pass_criteria) => {
    report(at, `${why}, so this test cannot pass.`, fix, 'warning');
    return {
      tool: UNCLEAR,
      parameters: {},
      pass_criteria: criteria,
      notes: `${reading.file}:${at.line}: ${why}. ${fix}`,
    };
  };
  if (!code) reportPlaceholders(section, report);
  const fix = 'Add a call, or a line such as "**MCP Tool**: `get_note`". Reword the heading if it is not a test.';
  const tests = code
    ? testsOfCode(code, lines, fields, reading, unclear)
    : [tool ? fields : unclear(section, `"${title}" looks like a test, but names no tool`, fix)];
  for (const name of Object.keys(values.store ?? {})) reading.variables.add(name);
  const suffix = (own: Written, i: number) => (own.tool === UNCLEAR ? 'criteria' : `call ${i + 1}`);
  return tests.map((own, i) => test(own, tests.length > 1 ? suffix(own, i) : undefined));
}

/** A test for each call of some code. Criteria that cannot be put to one reply are kept by a last test, which never passes. */
function testsOfCode(code: Code, lines: Line[], fields: Written, reading: Reading, unclear: Unclear): Written[] {
  const { calls, obstacle, unrun, computed } = code;
  const [placeholder] = placeholdersIn(lines, true);
  if (obstacle) return [unclear(obstacle.at, obstacle.why, ONE_CALL_EACH)];
  if (placeholder) return [unclear(placeholder, `${placeholder.text} is a placeholder`, ONE_CALL_EACH)];
  const fix = 'Say what must hold of the response, under Pass Criteria.';
  if (unrun) reading.report(unrun, 'Only the calls of this code are sent; the rest is not run.', fix, 'warning');
  for (const name of referencesIn(calls.map(({ parameters }) => parameters)).map(variableName)) {
    reading.variables.add(name);
    if (!lines.some(({ text }) => text.includes(`\${${name}`))) reading.loose.add(name);
  }
  const doubt = (text: string) => {
    const name = computed.find((each) => text.includes(`\`${each}\``));
    const standIn = standInOf(text);
    if (calls.length > 1) return `The criteria do not say which of the ${calls.length} calls they are about`;
    return name ? `Only running the code would give ${name}` : standIn && `${standIn} in a criterion is a placeholder`;
  };
  const criteria = fields.pass_criteria.map((sentence) => withVariables(sentence, reading));
  const [open, own] = [criteria.filter(doubt), criteria.filter((sentence) => !doubt(sentence))];
  const sent = calls.map(({ tool, parameters, names, isTried }, i) => {
    // What a call sends was stored before it. Of several calls, only the last gives what has a plain path.
    const isOwn = ([name, source]: [string, string]) =>
      !referencesIn(parameters).includes(name) &&
      (calls.length === 1 || (i === calls.length - 1 && /^response\S*$/.test(source)));
    const store = { ...names, ...Object.fromEntries(Object.entries(fields.store ?? {}).filter(isOwn)) };
    const pass_criteria = own.length > 0 || open.length === 0 ? own : ['Either outcome is acceptable'];
    return { mode: isTried ? 'negative' : undefined, ...fields, tool, parameters, pass_criteria, store };
  });
  const why = doubt(open[0] ?? '');
  return open.length > 0 && why
    ? [...sent, unclear(lines[0] as Line, why, calls.length > 1 ? ONE_CALL_EACH : fix, open)]
    : sent;
}

/** What is Expected is the criteria of a test that has no others, unless it is an example of a reply. A step may have several. */
function withCriteria(section: Section): Section {
  const { fields, isStep } = section;
  const joined = (some: Field[], label: Label): Field[] =>
    some[0] ? [{ ...some[0], label, lines: some.flatMap(({ lines }) => lines) }] : [];
  const isExpected = ({ label, lines }: Field) =>
    label === 'Expected' && !lines.some((line) => line.fence && hasText(line));
  const expected = fields.some(({ label }) => label === 'Pass Criteria') ? [] : fields.filter(isExpected);
  const stores = isStep ? fields.filter(({ label }) => label === 'Store') : [];
  const others = fields.filter((field) => !expected.includes(field) && !stores.includes(field));
  return { ...section, fields: [...others, ...joined(expected, 'Pass Criteria'), ...joined(stores, 'Store')] };
}

/** Beside code, a criterion names a variable as the code does. `note_id` is more likely a field, and `first_note_id` is not. */
function withVariables(sentence: string, { variables, loose }: Reading): string {
  const isVariable = (name: string) => variables.has(name) && /^[A-Z\d]+_[A-Z\d_]+$|_\w+_/.test(name);
  return sentence.replace(/`([^`]+)`/g, (span, inside: string) => {
    const filled = inside.replace(/<(\w+)>|(?<![\w.{])\w+/g, (word, name = word) =>
      isVariable(name) && loose.add(name) ? `\${${name}}` : word,
    );
    return filled === inside ? span : /^\$\{\w+\}$|^".*"$/.test(filled) ? filled : JSON.stringify(filled);
  });
}

function reportUnknown(field: Field, { fields }: Section, isLenient: boolean, report: Report): void {
  const standsFor = STAND_INS.find(([, pattern]) => pattern.test(field.typed))?.[0];
  const isMissing = !fields.some(({ label }) => label === standsFor) && !(isLenient && standsFor === 'Parameters');
  const meant = field.label ? undefined : (nearLabel(field.typed) ?? (isMissing ? standsFor : undefined));
  const typed = `"${oneLine(field.typed, 60)}"`;
  if (meant) report(field, `${typed} is not a known label.`, `Did you mean "${meant}"?`);
  else if (field.lines.some(hasText))
    report(field, `${typed} is kept only as a note.`, 'Put what must hold under Pass Criteria.', 'warning');
}
