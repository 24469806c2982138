import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Phase, Plan, TestCase } from 'mcp-uat';
import { onTestFinished } from 'vitest';

export type TestSketch = Partial<TestCase> & { tool: string };
export type PhaseSketch = Partial<Omit<Phase, 'tests'>> & { tests: TestSketch[] };

/** One test. `criteria` is a sentence or a list of them. */
export function call(tool: string, parameters = {}, criteria: string | string[] = 'Call succeeds', more = {}) {
  return { tool, parameters, pass_criteria: [criteria].flat(), ...more } as TestSketch;
}

/** A valid plan. Phases are numbered from P01 and tests from P01-001. A bare list of tests is a phase. */
export function planOf(...sketches: (PhaseSketch | TestSketch[])[]): Plan {
  const phases = sketches.map((sketch, p) => {
    const phase: PhaseSketch = Array.isArray(sketch) ? { tests: sketch } : sketch;
    const id = phase.id ?? `P${String(p + 1).padStart(2, '0')}`;
    const tests = phase.tests.map((test, t) => ({
      id: `${id}-${String(t + 1).padStart(3, '0')}`,
      name: `Call ${test.tool}`,
      parameters: {},
      pass_criteria: ['Call succeeds'],
      ...test,
    }));
    return { id, name: `Phase ${p + 1}`, purpose: 'Shows one behaviour.', ...phase, tests };
  });
  const tests = phases.flatMap((phase) => phase.tests);
  const tools = [...new Set(tests.flatMap((test) => test.tool ?? test.tools))];
  return {
    version: '1.0',
    metadata: {
      server_name: 'faulty',
      mode: 'mcp',
      generated_at: '2026-01-01T00:00:00Z',
      execution_mode: 'full',
      tool_count: tools.length,
      phase_count: phases.length,
      test_count: tests.length,
    },
    tool_inventory: tools.map((name) => ({ name, category: 'General' })),
    phases,
  };
}

/** An empty folder that is removed when the current test ends. */
export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-uat-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
