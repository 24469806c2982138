import type { JsonObject } from '../core/json.js';
import { oneLine } from '../core/text.js';
import { reportUnsent, withLoneCall } from './markdown-calls.js';
import type { Report } from './markdown-lines.js';
import { reportPlaceholders } from './markdown-placeholders.js';
import { type Field, type Label, nearLabel, type Section } from './markdown-sections.js';
import { type Placed, proseOf, readCriteria, readParameters, readStore, readWord } from './markdown-values.js';

type Reader = (field: Field, report: Report, tool: string) => Placed;

/** The labels that decide what a test does, in the order that they are read. */
const READERS: [label: Label, key: string, read: Reader][] = [
  ['MCP Tool', 'tool', readWord],
  ['Mode', 'mode', readWord],
  ['Isolation', 'isolation', readWord],
  ['Parameters', 'parameters', (field, report, tool) => readParameters(field, tool, report)],
  ['Pass Criteria', 'pass_criteria', readCriteria],
  ['Store', 'store', readStore],
];

/** Labels that people write in place of ours. */
const STAND_INS: [Label, RegExp][] = [
  ['Parameters', /^(params?|args|arguments|inputs?|request|payload|call|steps?)\b/i],
  ['Pass Criteria', /^(expect|assert|verif|criteri|pass\b|(success|acceptance) criteria)/i],
  ['Store', /^(save|capture)/i],
];

/** The fields of the test under a heading, all but its id and name. */
export function readTest(written: Section, report: Report): { test: JsonObject; parts: Map<string, Placed> } {
  const toolField = written.fields.find(({ label }) => label === 'MCP Tool');
  const name = toolField ? String(readWord(toolField, () => undefined).value) : '';
  const section = withLoneCall(written, name);
  const parts = new Map<string, Placed>();
  const title = oneLine(section.title, 60);
  for (const [label, key, read] of READERS) {
    const [field, second] = section.fields.filter((candidate) => candidate.label === label);
    if (field) parts.set(key, read(field, report, name));
    if (second) {
      const fix = 'Keep one, or start a new test with a heading such as "### NOTE-002: Name".';
      report(second, `"${title}" has ${label} twice.`, fix);
    }
  }
  if (!name) {
    const fix = 'Add a line such as "**MCP Tool**: `get_note`", or reword the heading if it is not a test.';
    report(section, `"${title}" looks like a test, but names no tool.`, fix);
  }
  if (name) reportUnsent(section, name, report);
  reportPlaceholders(section, report);
  const others = section.fields.filter((field) => !READERS.some(([label]) => label === field.label));
  for (const field of others) if (!field.label) reportUnknown(field, section, report);
  const noted = ({ label, typed, lines }: Field) => `${label === 'Notes' ? '' : `${typed}: `}${proseOf(lines)}`;
  const notes = [proseOf(section.intro), ...others.map(noted)].filter(Boolean).join('\n');
  const values = Object.fromEntries([...parts].map(([key, { value }]) => [key, value]));
  const tool = name || 'unnamed';
  return { test: { parameters: {}, pass_criteria: [], ...values, tool, ...(notes && { notes }) }, parts };
}

function reportUnknown(field: Field, { fields }: Section, report: Report): void {
  const standsFor = STAND_INS.find(([, pattern]) => pattern.test(field.typed))?.[0];
  const meant = nearLabel(field.typed) ?? (fields.some(({ label }) => label === standsFor) ? undefined : standsFor);
  const message = `"${oneLine(field.typed, 60)}" is not a known label`;
  if (meant) report(field, `${message}.`, `Did you mean "${meant}"?`);
  else report(field, `${message}, and is kept only as a note.`, 'Put what must hold under Pass Criteria.', 'warning');
}
