import { parse } from 'node:path';
import type { SourceDocument } from '../core/document.js';
import type { JsonObject } from '../core/json.js';
import type { Location, Problem } from '../core/problems.js';
import { bareToolName } from '../mcp/tools.js';
import { RESERVED_TOOLS, UNDATED } from './derive.js';
import { contentLines, type Position, type Report } from './markdown-lines.js';
import { type Outline, outline, readPrerequisites } from './markdown-phases.js';
import { type Label, sectionsOf } from './markdown-sections.js';
import { readTest } from './markdown-test.js';
import { proseOf } from './markdown-values.js';

/** Reads a Markdown plan into the document that its YAML form would give. It never throws. */
export function readMarkdown(text: string, file: string): SourceDocument {
  const source = text.split('\n');
  const problems: Problem[] = [];
  const at = ({ line, column }: Position) => ({ file, line, column, excerpt: source[line - 1] ?? '' });
  const report: Report = (position, message, suggestion, severity = 'error') => {
    problems.push({ severity, code: 'markdown', message, suggestion, path: [], ...at(position) });
  };
  const sections = sectionsOf(contentLines(source, report));
  const outlines = outline(sections, report);
  const start = { line: 1, column: 1 };
  if (outlines.length === 0 && problems.length === 0) {
    report(start, 'This Markdown has no phases.', 'Start each with a heading such as "## Phase 1: Notes".');
  }

  const ids = phaseIds(outlines);
  const testIds = testIdsOf(outlines, ids, report);
  const read = outlines.map(({ tests }) => tests.map((section) => readTest(section, report)));
  const labelled = (p: number, label: Label) => outlines[p]?.heading.fields.filter((one) => one.label === label) ?? [];
  const categories = new Map<string, string>();
  const phases = outlines.map(({ number, name, tests }, p): JsonObject => {
    const prerequisites = labelled(p, 'Prerequisites').flatMap((field) => readPrerequisites(field, ids, report));
    return {
      id: ids.get(number) ?? '',
      name,
      purpose: proseOf(labelled(p, 'Purpose').flatMap((field) => field.lines)) || name,
      ...(/^final clean[- ]?up$/i.test(name) && { kind: 'cleanup' }),
      ...(prerequisites.length > 0 && { prerequisites }),
      tests: tests.map(({ test: typed, title }, t) => {
        const id = testIds[p]?.[t] ?? '';
        const test = read[p]?.[t]?.test;
        const tool = bareToolName(String(test?.tool));
        if (!categories.has(tool) && !RESERVED_TOOLS.includes(tool)) categories.set(tool, name);
        return { id, name: (typed?.id === id && typed.name) || title, ...test };
      }),
    };
  });

  const title = sections.find(({ level, phase }) => level === 1 && !phase)?.title.replace(/^UAT (Test )?Plan\W+/i, '');
  const value = {
    version: '1.0',
    metadata: {
      server_name: title || parse(file).name,
      mode: 'mcp',
      generated_at: UNDATED,
      execution_mode: 'standard',
    },
    tool_inventory: [...categories].map(([name, category]) => ({ name, category })),
    phases,
  };
  const find = ([, p, key, t, part, ...rest]: Location): Position | undefined => {
    if (key === 'prerequisites') return labelled(Number(p), 'Prerequisites')[0];
    const phase = outlines[Number(p)];
    return (
      read[Number(p)]?.[Number(t)]?.parts.get(String(part))?.find(rest) ?? phase?.tests[Number(t)] ?? phase?.heading
    );
  };
  const place = (problem: Problem) =>
    problem.line === undefined ? { ...problem, ...at(find(problem.path) ?? start) } : problem;
  return { value: outlines.length > 0 ? value : undefined, problems, place };
}

/** Phase 7 is P07. One whose number does not fit, such as 2b, gets the next id that no other phase has. */
function phaseIds(phases: readonly Outline[]): Map<string, string> {
  const taken = new Set(phases.flatMap(({ number }) => (/^\d\d?$/.test(number) ? [Number(number)] : [])));
  let previous = 0;
  const ids = new Map<string, string>();
  for (const { number } of phases) {
    const free = () => Array.from({ length: 100 }, (_, i) => (previous + 1 + i) % 100).find((n) => !taken.has(n));
    previous = /^\d\d?$/.test(number) ? Number(number) : (free() ?? 100);
    taken.add(previous);
    ids.set(number, `P${String(previous).padStart(2, '0')}`);
  }
  return ids;
}

/** An id such as P01-002 is kept. Any other test is numbered by its place in its phase. */
function testIdsOf(phases: readonly Outline[], ids: ReadonlyMap<string, string>, report: Report): string[][] {
  const taken = new Set(phases.flatMap(({ tests }) => tests.map(({ test }) => test?.id)));
  return phases.map(({ number, tests }) => {
    const seen = new Set<string>();
    let serial = 0;
    const next = () => `${ids.get(number)}-${String(++serial).padStart(3, '0')}`;
    return tests.map((section) => {
      const typed = section.test?.id;
      if (typed && /^P\d\d-\d{3}$/.test(typed)) return typed;
      if (typed && seen.has(typed)) report(section, `Two tests have the id ${typed}.`, 'Give each its own.', 'warning');
      if (typed) seen.add(typed);
      let id = next();
      while (taken.has(id)) id = next();
      return id;
    });
  });
}
