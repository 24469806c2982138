import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { printTable } from './print.js';

const PLAN_ONCE = fileURLToPath(new URL('scale-plan.js', import.meta.url));

/**
 * Plans 500 tools from their list, in each mode. Each has a process of its own, so that its peak memory is its own.
 *
 * @returns {Promise<import('./print.js').Target[]>}
 */
export async function measureScale() {
  const rows = ['quick', 'standard', 'full'].map((mode) => {
    /** @type {{ tools: number, planned: number, tests: number, seconds: number, megabytes: number }} */
    const figures = JSON.parse(execFileSync(process.execPath, [PLAN_ONCE, mode], { encoding: 'utf8' }));
    return { mode, ...figures };
  });
  const seconds = Math.max(...rows.map((row) => row.seconds));
  const megabytes = Math.max(...rows.map((row) => row.megabytes));
  printTable('Scale: planning from the tool list (writes allowed; the whole process, from its start)', [
    ['mode', 'tools with tests', 'tests', 'seconds', 'peak MB'],
    ...rows.map((row) => [
      row.mode,
      `${row.planned}/${row.tools}`,
      row.tests,
      row.seconds.toFixed(2),
      row.megabytes.toFixed(0),
    ]),
    ['worst', '', '', seconds.toFixed(2), megabytes.toFixed(0)],
  ]);
  return [
    { met: seconds < 2, text: `time to plan 500 tools: ${seconds.toFixed(2)} s, under 2 s` },
    { met: megabytes < 300, text: `memory to plan 500 tools: ${megabytes.toFixed(0)} MB, under 300 MB` },
  ];
}
