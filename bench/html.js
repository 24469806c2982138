// Measures how long Chromium takes to open the HTML report of 10,000 tests. Exits with 1 if the target is missed.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Reporter } from 'mcp-uat';
import { chromium } from 'playwright-core';

const TESTS = 10_000;
const OPENINGS = 5;
const TARGET_MS = 2000;
const FOLDER = fileURLToPath(new URL('../.cache/html', import.meta.url));
const MODES = /** @type {const} */ (['happy_path', 'edge_case', 'negative']);
const LARGE = { text: 'lorem ipsum '.repeat(8600) };

/** @typedef {Partial<import('mcp-uat').TestResult>} Outcome */

/** @type {(i: number) => Outcome} */
const failing = (i) => ({
  status: 'fail',
  failure_kind: 'criteria',
  fingerprint: `f${i}`,
  criteria_results: [{ criterion: `response.field_${i} equals ${i}`, met: false, actual: `${i + 1} (number)` }],
});

/** @type {{ name: string, template?: 'detailed', outcome: (i: number) => Outcome }[]} */
const CASES = [
  { name: 'all-pass', outcome: () => ({}) },
  { name: 'some-fail', outcome: (i) => (i % 97 === 0 ? failing(i) : {}) },
  { name: 'all-fail', outcome: failing },
  { name: 'all-fail-100kb', outcome: (i) => ({ ...failing(i), response: LARGE, stderr: LARGE.text }) },
  { name: 'detailed-100kb', template: 'detailed', outcome: () => ({ response: LARGE }) },
];

mkdirSync(FOLDER, { recursive: true });
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  console.log(`Chromium ${browser.version()}, the median of ${OPENINGS} openings. The pages stay in .cache/html/.`);
  for (const { name, template, outcome } of CASES) {
    const report = await new Reporter().report(resultsOf(outcome));
    const text = await report.render('html', { template });
    const file = join(FOLDER, `${name}.html`);
    writeFileSync(file, text);
    const times = [];
    for (let i = 0; i < OPENINGS; i++) times.push(await opening(file));
    const median = times.sort((a, b) => a - b)[Math.floor(OPENINGS / 2)] ?? Number.NaN;
    console.log(`${name.padEnd(16)} ${(Buffer.byteLength(text) / 1e6).toFixed(1)} MB  ${Math.round(median)} ms`);
    if (!(median < TARGET_MS)) process.exitCode = 1;
  }
} finally {
  await browser.close();
}

/**
 * From the start of navigation until the list of tests is built and a frame is drawn, in a fresh context.
 * @param {string} file
 */
async function opening(file) {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  const ms = await page.evaluate(async () => {
    if (!document.querySelector('.row')) throw new Error('The list of tests was not built.');
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return performance.now();
  });
  await page.close();
  return ms;
}

/** Without one on PATH, Playwright looks among its own browsers. */
function findChromium() {
  const folders = [join(FOLDER, '../programs/chromium/bin'), ...(process.env.PATH ?? '').split(delimiter)];
  return process.env.UAT_TEST_CHROMIUM ?? folders.map((folder) => join(folder, 'chromium')).find(existsSync);
}

/**
 * @param {(i: number) => Outcome} outcome
 * @returns {import('mcp-uat').RunResults}
 */
function resultsOf(outcome) {
  const tools = Array.from({ length: 200 }, (_, i) => ({ name: `tool_${i}`, category: `Group ${i % 10}` }));
  const phases = Array.from({ length: 20 }, (_, p) => {
    const number = String(p + 1).padStart(2, '0');
    const tests = Array.from({ length: TESTS / 20 }, (_, t) => {
      const i = p * (TESTS / 20) + t;
      const [id, tool] = [`P${number}-${String(t + 1).padStart(3, '0')}`, `tool_${i % tools.length}`];
      const call = { tool, mode: MODES[i % 3], parameters: { i }, response: { i }, duration_ms: 2 + (i % 9) };
      return { id, name: `${tool} handles case ${i}`, status: /** @type {const} */ ('pass'), ...call, ...outcome(i) };
    });
    return { id: `phase-${number}`, name: `Phase ${p + 1}`, status: /** @type {const} */ ('pass'), tests };
  });
  const at = '2026-03-01T09:30:00.000Z';
  return {
    version: '1.0',
    metadata: {
      plan_file: 'plan.yaml',
      server_name: 'large',
      mode: 'mcp',
      execution_mode: 'full',
      started_at: at,
      completed_at: at,
    },
    // The reporter counts for itself.
    summary: { total_tests: TESTS, pass: 0, fail: 0, skip: 0, error: 0, tool_coverage: {} },
    phases,
    tools,
  };
}
