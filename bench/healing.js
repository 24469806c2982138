// Measures how often a broken locator is healed to the right element. Exits with 1 if a target is missed.
// Options: --seed NAME, --each CASES_A_PAGE, and --misses to list every case that was not right.
import { parseArgs } from 'node:util';
import { launch } from '../dist/toolkit/browser/launch.js';
import { TUNING_PAGES } from './healing/pages.js';
import { runTrials } from './healing/trial.js';
import { UNSEEN_PAGES } from './healing/unseen-pages.js';

const LEAST_RIGHT = 0.95;
const MOST_WRONG = 0.01;

/** @typedef {import('./healing/trial.js').Trial} Trial */

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: 'figures' },
    each: { type: 'string', default: '52' },
    misses: { type: 'boolean' },
  },
});
const browser = await launch(
  { engine: 'chromium', headless: true, browserPath: process.env.UAT_BROWSER_PATH },
  (type, options) => type.launch(options),
);
const series = Object.entries({ ...TUNING_PAGES, ...UNSEEN_PAGES }).map(async ([page, html]) =>
  runTrials(await browser.newPage(), { page, html, seed: String(values.seed), amount: Number(values.each) }),
);
const trials = (await Promise.all(series).finally(() => browser.close())).flat();
const surviving = trials.filter(({ removed }) => !removed);

/** @type {[string, Trial[]][]} */
const groups = [
  ['all', trials],
  ['surviving elements', surviving],
  ['removed elements', trials.filter(({ removed }) => removed)],
  ['pages not tuned on', trials.filter(({ page }) => page in UNSEEN_PAGES)],
  ['  their surviving elements', surviving.filter(({ page }) => page in UNSEEN_PAGES)],
];
for (const change of new Set(trials.flatMap(({ changes }) => changes).sort())) {
  groups.push([`with: ${change}`, trials.filter(({ changes }) => changes.includes(change))]);
}
console.log(`Chromium ${browser.version()}, seed "${values.seed}", no model\n`);
console.log(`${''.padEnd(36)}${'with the recorded element'.padStart(27)}${'locator and intent only'.padStart(27)}`);
printRow('', ['cases', 'right', 'declined', 'wrong', 'right', 'declined', 'wrong']);
for (const [name, group] of groups) {
  const shares = /** @type {const} */ (['recorded', 'unrecorded']).flatMap((mode) =>
    ['right', 'declined', 'wrong'].map((verdict) => `${(100 * share(group, mode, verdict)).toFixed(1)}%`),
  );
  printRow(name, [String(group.length), ...shares]);
}
if (values.misses) {
  for (const { seed, changes, locator, intent, recorded, unrecorded, reasons } of trials) {
    const what = `${seed} [${changes.join(', ')}] ${intent} | ${locator}`;
    if (recorded !== 'right') console.log(`recorded ${recorded}: ${what}\n    ${reasons[0]}`);
    if (unrecorded !== 'right') console.log(`unrecorded ${unrecorded}: ${what}\n    ${reasons[1]}`);
  }
}
const isMet =
  [trials, surviving].every((group) => share(group, 'recorded', 'right') >= LEAST_RIGHT) &&
  share(trials, 'recorded', 'wrong') <= MOST_WRONG;
console.log(`\nTargets (95% right, also among surviving elements; at most 1% wrong): ${isMet ? 'met' : 'MISSED'}`);
process.exitCode = isMet ? 0 : 1;

/** @type {(group: Trial[], mode: 'recorded' | 'unrecorded', verdict: string) => number} */
function share(group, mode, verdict) {
  return group.filter((trial) => trial[mode] === verdict).length / group.length;
}

/** @type {(name: string, cells: string[]) => void} */
function printRow(name, cells) {
  console.log(name.padEnd(27) + cells.map((cell) => cell.padStart(9)).join(''));
}
