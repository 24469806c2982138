import { oneLine } from '../../core/text.js';
import { strayCall } from './calls.js';
import type { Line, Report } from './lines.js';
import { type Field, fieldsOf, headedParts, type Label, nearLabel, phaseNumber, type Section } from './sections.js';
import { takeSteps } from './steps.js';
import { NOTHING, proseOf } from './values.js';

/** A phase's heading, with the sections that are its tests. */
export interface Outline {
  heading: Section;
  number: string;
  name: string;
  tests: Section[];
}

/** Groups the tests by phase. Outside a numbered phase, the heading above a test or its steps stands for one. Other headings are for readers. */
export function outline(lines: readonly Line[], report: Report): { title?: string; outlines: Outline[] } {
  const phases = new Map<string, Outline>();
  let current: Outline | undefined;
  let outsider: Section | undefined;
  let title: string | undefined;
  let above: Section | undefined;
  for (const part of headedParts(lines)) {
    const isLabelled = fieldsOf(part.lines, false).fields.some(({ label }) => label === 'Parameters');
    const { steps, rest } = isLabelled ? { steps: [], rest: part.lines } : takeSteps(part.lines);
    const section = { ...part.section, ...fieldsOf(rest, false) };
    const { phase, level, fields } = section;
    if (level === 1 && !phase) title ??= section.title;
    if (phase && !phases.has(phase.number)) {
      current = { heading: section, ...phase, tests: [] };
      phases.set(phase.number, current);
      outsider = undefined;
    }
    const isInside =
      current !== undefined && !outsider && (level > current.heading.level || current.heading === section);
    const has = (...labels: Label[]) => fields.some(({ label }) => label && labels.includes(label));
    const isTest =
      !phase &&
      level > 0 &&
      (has('MCP Tool', 'Parameters') || (section.test && level > 1) || (has('Pass Criteria') && strayCall(section)));
    const stray = isTest ? undefined : strayCall(section);
    const tests = [
      ...steps.map((step) => ({ ...step, title: section.test ? `${section.title}: ${step.title}` : step.title })),
    ];
    // The criteria under a heading are about its last step.
    if (steps.length > 0)
      tests
        .at(-1)
        ?.fields.push(...fields.filter(({ label }) => label === 'Pass Criteria' || label === 'Store').map(asExpected));
    else if (isTest) tests.push(section);
    else for (const field of fields) reportOutsideTest(field, phase !== undefined, report);
    // A call that looks like a step of the run keeps it from passing.
    if (stray?.fence && isInside) tests.push({ ...section, ...stray, intro: [], fields: [] });
    else if (stray)
      report(
        stray,
        'This call is in no test, so it is not sent.',
        'Give it a heading such as "### NOTE-001: Name", or put it in an HTML comment.',
        'warning',
      );
    if (tests.length === 0) {
      if (current && current.heading !== section && level <= current.heading.level) outsider = section;
      above = section;
      continue;
    }
    const heading = (isTest ? above : section) ?? section;
    if (!current || (!/^\d/.test(current.number) && current.heading !== heading)) {
      current = { heading, number: `line ${section.line}`, name: heading.title || 'Tests', tests: [] };
      phases.set(current.number, current);
    } else if (outsider && /^\d/.test(current.number)) {
      const message = `"${oneLine(outsider.title, 60)}" does not start a phase, so its tests join phase ${current.number}.`;
      report(
        outsider,
        message,
        'Write "Phase N: Name", with a number of its own.',
        outsider.phase ? 'error' : 'warning',
      );
    }
    outsider = undefined;
    current.tests.push(...tests);
  }
  for (const { heading, number } of [...phases.values()].filter(({ tests }) => tests.length === 0)) {
    report(
      heading,
      `Phase ${number} has no tests.`,
      'Start each with a heading such as "### NOTE-001: Name".',
      'warning',
    );
  }
  return { title, outlines: [...phases.values()] };
}

const asExpected = (field: Field): Field => (field.label === 'Store' ? field : { ...field, label: 'Expected' });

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
