import { oneLine } from '../core/text.js';
import { reportUntested } from './markdown-calls.js';
import type { Report } from './markdown-lines.js';
import { type Field, nearLabel, phaseNumber, type Section } from './markdown-sections.js';
import { NOTHING, proseOf } from './markdown-values.js';

/** A phase's heading, with the sections that are its tests. */
export interface Outline {
  heading: Section;
  number: string;
  name: string;
  tests: Section[];
}

/** Groups the tests by phase. Other headings, such as `## Phase Summary`, are for readers. */
export function outline(sections: readonly Section[], report: Report): Outline[] {
  const phases = new Map<string, Outline>();
  let current: Outline | undefined;
  let outsider: Section | undefined;
  for (const section of sections) {
    const { phase, level, fields } = section;
    const calls = fields.some(({ label }) => label === 'MCP Tool' || label === 'Parameters');
    if (!phase && level > 0 && (calls || (section.test && level > 1))) {
      if (!current) report(section, 'This test is in no phase.', 'Put a heading such as "## Phase 1: Notes" above it.');
      else if (outsider) {
        const message = `"${oneLine(outsider.title, 60)}" does not start a phase, so its tests join phase ${current.number}.`;
        report(
          outsider,
          message,
          'Write "Phase N: Name", with a number of its own.',
          outsider.phase ? 'error' : 'warning',
        );
      }
      outsider = undefined;
      current?.tests.push(section);
      continue;
    }
    for (const field of fields) reportOutsideTest(field, phase !== undefined, report);
    const isInside = current !== undefined && !outsider && level > current.heading.level;
    reportUntested(section, phase !== undefined || isInside, report);
    if (phase && !phases.has(phase.number)) {
      current = { heading: section, ...phase, tests: [] };
      phases.set(phase.number, current);
      outsider = undefined;
    } else if (current && level <= current.heading.level) outsider = section;
  }
  for (const { heading, number } of [...phases.values()].filter(({ tests }) => tests.length === 0)) {
    report(
      heading,
      `Phase ${number} has no tests.`,
      'Start each with a heading such as "### NOTE-001: Name".',
      'warning',
    );
  }
  return [...phases.values()];
}

/** The ids of the phases that a sentence such as `Phases 0-2 passed` names. `ids` is by the author's numbers. */
export function readPrerequisites(field: Field, ids: ReadonlyMap<string, string>, report: Report): string[] {
  const text = proseOf(field.lines);
  const numbers = [...ids.keys()];
  const named = [...text.matchAll(MENTION)].flatMap(([mention]) =>
    [...mention.matchAll(RANGE)].flatMap(([, first = '', last = first]) => {
      const ends = [first, last].map(phaseNumber);
      const [from = -1, to = -1] = ends.map((number) => numbers.indexOf(number));
      return from === -1 || to < from ? ends : numbers.slice(from, to + 1);
    }),
  );
  const absent = named.find((number) => !ids.has(number));
  if (absent || (named.length === 0 && text !== '' && !NOTHING.test(text))) {
    const cause = absent ? `Phase ${absent} is not in this file` : 'This names no phase';
    report(field, `${cause}, so it is not checked.`, 'Name earlier phases of this file, as in "Phase 1".', 'warning');
  }
  return [...new Set(named.flatMap((number) => ids.get(number) ?? []))];
}

const NUMBER = String.raw`\d{1,6}(?:\.\d{1,3})?[a-z]?\b`;
const TO = ' ?(?:[-–]|to|through) ?(?:Phase |P)?';
const MENTION = new RegExp(
  String.raw`(?:\bPhases? P?|\bP(?=\d\d\b)|^(?=\d+(?:,|$)))${NUMBER}(?:(?:${TO}|,? (?:and|&) |, ?)${NUMBER}){0,100}`,
  'gi',
);
const RANGE = new RegExp(`(${NUMBER})(?:${TO}(${NUMBER}))?`, 'gi');

function reportOutsideTest(field: Field, inPhase: boolean, report: Report): void {
  const near = field.label ? undefined : nearLabel(field.typed);
  if (inPhase && (near === 'Purpose' || near === 'Prerequisites')) {
    report(field, `"${field.typed}" is not a known label.`, `Did you mean "${near}"?`);
  }
  const isCall = field.label === 'MCP Tool' || field.label === 'Parameters';
  if (isCall || field.label === 'Pass Criteria' || field.label === 'Store') {
    const fix = 'Put a heading such as "### NOTE-001: Name" above it.';
    report(field, `${field.label} is outside any test, so it is not used.`, fix, isCall ? 'error' : 'warning');
  } else if (field.label === 'Prerequisites' && !inPhase && /\bphases? \d/i.test(proseOf(field.lines))) {
    report(
      field,
      'These belong to no phase, so they are not checked.',
      "Move them under a phase's heading.",
      'warning',
    );
  }
}
