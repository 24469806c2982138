import { parse } from 'node:path';
import type { SourceDocument } from '../../core/documents/document.js';
import type { Location, Problem } from '../../core/documents/problems.js';
import { compact, type Json, type JsonObject } from '../../core/json.js';
import { groupBy } from '../../core/lists.js';
import { bareToolName } from '../../mcp/tools.js';
import { phaseId, RESERVED_TOOLS, testId, UNDATED } from '../derive.js';
import { contentLines, type Position, type Report } from './lines.js';
import { type Outline, outline, readPrerequisites } from './phases.js';
import type { Label } from './sections.js';
import { type ReadTest, readTests } from './test.js';
import { proseOf } from './values.js';

/** Reads a Markdown plan into the document that its YAML form would give. `loose` are the variables that only its code names. */
export function readMarkdown(text: string, file: string): SourceDocument & { loose: Set<string> } {
  const source = text.split('\n');
  const problems: Problem[] = [];
  const at = ({ line, column }: Position) => ({ file, line, column, excerpt: source[line - 1] ?? '' });
  const report: Report = (position, message, suggestion, severity = 'error') => {
    problems.push({ severity, code: 'markdown', message, suggestion, path: [], ...at(position) });
  };
  const { title, outlines } = outline(contentLines(text, file, report), report);
  const start = { line: 1, column: 1 };
  if (outlines.length === 0 && problems.length === 0) {
    report(start, 'This Markdown has no tests.', 'Start each with a heading such as "### NOTE-001: Name".');
  }

  const ids = phaseIds(outlines);
  const reading = { report, file, variables: new Set<string>(), loose: new Set<string>() };
  const read = outlines.map(({ tests }) => tests.flatMap((section) => readTests(section, reading)));
  const testIds = testIdsOf(read, [...ids.values()], report);
  const labelled = (p: number, label: Label) => outlines[p]?.heading.fields.filter((one) => one.label === label) ?? [];
  const categories = new Map<string, string>();
  const phases = outlines.map(({ number, name }, p): JsonObject => {
    const prerequisites = labelled(p, 'Prerequisites').flatMap((field) => readPrerequisites(field, ids, report));
    return {
      id: ids.get(number) ?? '',
      name,
      purpose: proseOf(labelled(p, 'Purpose').flatMap((field) => field.lines)) || name,
      ...(/^final clean[- ]?up$/i.test(name) && { kind: 'cleanup' }),
      ...(prerequisites.length > 0 && { prerequisites }),
      tests: (read[p] ?? []).map(({ section: { test: typed, title }, suffix, test }, t) => {
        const id = testIds[p]?.[t] ?? '';
        const tool = bareToolName(String(test.tool));
        if (!categories.has(tool) && !RESERVED_TOOLS.includes(tool)) categories.set(tool, name);
        // Code names every reply, and few of those names are used again.
        const isUsed = ([variable, source]: [string, Json]) =>
          source !== 'response' ||
          reading.variables.has(variable) ||
          text.includes(`\${${variable}`) ||
          read[p]?.[t]?.parts.get('store')?.find([variable]);
        const stored = Object.entries(test.store ?? {}).filter(isUsed);
        const own = `${(typed?.id === id && typed.name) || title}${suffix ? ` (${suffix})` : ''}`;
        return compact({
          id,
          name: own,
          ...test,
          store: stored.length > 0 ? Object.fromEntries(stored) : undefined,
        }) as JsonObject;
      }),
    };
  });

  const value = {
    version: '1.0',
    metadata: {
      server_name: title?.replace(/^UAT (Test )?Plan\W+/i, '') || parse(file).name,
      mode: 'mcp',
      generated_at: UNDATED,
      execution_mode: 'standard',
    },
    tool_inventory: [...categories].map(([name, category]) => ({ name, category })),
    phases,
  };
  const find = ([, p, key, t, part, ...rest]: Location): Position | undefined => {
    if (key === 'prerequisites') return labelled(Number(p), 'Prerequisites')[0];
    const test = read[Number(p)]?.[Number(t)];
    return test?.parts.get(String(part))?.find(rest) ?? test?.section ?? outlines[Number(p)]?.heading;
  };
  const place = (problem: Problem) =>
    problem.line === undefined ? { ...problem, ...at(find(problem.path) ?? start) } : problem;
  return { value: outlines.length > 0 ? value : undefined, problems: gathered(problems), place, loose: reading.loose };
}

/** A label that every test has for its readers is one warning, with the other lines that have it. */
function gathered(problems: Problem[]): Problem[] {
  const groups = groupBy(problems, (problem) =>
    problem.message.endsWith('only as a note.') ? problem.message : problem,
  );
  return [...groups.values()].map(([first, ...others]) =>
    others.length === 0
      ? first
      : { ...first, message: `${first.message} It is also on line ${others.map(({ line }) => line).join(', ')}.` },
  );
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
    ids.set(number, phaseId(previous));
  }
  return ids;
}

/** An id such as P01-002 is kept. Any other test is numbered by its place in its phase. */
function testIdsOf(phases: readonly ReadTest[][], ids: readonly string[], report: Report): string[][] {
  const taken = new Set(phases.flat().map(({ section }) => section.test?.id));
  return phases.map((tests, p) => {
    const seen = new Set<string>();
    let serial = 0;
    const next = () => testId(ids[p] ?? '', ++serial);
    return tests.map(({ section }, t) => {
      const typed = section === tests[t - 1]?.section ? undefined : section.test?.id;
      if (typed && /^P\d\d-\d{3}$/.test(typed)) return typed;
      if (typed && seen.has(typed)) report(section, `Two tests have the id ${typed}.`, 'Give each its own.', 'warning');
      if (typed) seen.add(typed);
      let id = next();
      while (taken.has(id)) id = next();
      return id;
    });
  });
}
