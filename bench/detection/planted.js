import PQueue from 'p-queue';
import { bugsOf, SERVERS, tryBug, tryCorrect } from './planted-runs.js';
import { brief, printList, printTable, share, sum } from './print.js';
import { FACES } from './rest-routes.js';
import { choose } from './trial.js';

/** @import { Target } from './print.js' */
/** @import { Selection } from './trial.js' */
/** @typedef {Awaited<ReturnType<typeof measureServer>>} Row */

const BUG_SEED = 1;
const SEEDS = [BUG_SEED, 2];

/** @param {Selection} selection @returns {Promise<Target[]>} */
export async function measurePlanted(selection) {
  const queue = new PQueue({ concurrency: selection.verbose ? 1 : 2 });
  const rows = await queue.addAll(
    choose(selection.rest ? Object.keys(FACES) : SERVERS, selection.server).map(
      (name) => () => measureServer(name, selection),
    ),
  );

  printTable('Planted bugs (full mode, writes allowed; counts on the correct servers are summed over the seeds)', [
    [
      'server',
      'bugs found',
      'tests',
      'false alarms',
      'tools tested',
      'touched',
      'left',
      'passes again',
      'passes fresh',
    ],
    ...rows.map((row) => [row.name, ...cells([row])]),
    ['total', ...cells(rows)],
  ]);
  const trials = rows.flatMap((row) => row.trials);
  const bugs = rows.flatMap((row) => row.bugs);
  /** @param {'alarms' | 'touched' | 'left'} field */
  const lines = (field) => trials.flatMap((trial) => trial[field].map((line) => `${trial.label}: ${line}`));
  const missed = bugs.filter((bug) => !bug.found).map((bug) => bug.text);
  printList('Not found', missed);
  const unclear = bugs
    .filter((bug) => bug.found && !bug.isClear)
    .map((bug) => `${bug.text}\n    ${brief(bug.shown, 300)}`);
  printList('Found, but not as one finding on the right tool in at most 4 steps', unclear);
  printList('False alarms', lines('alarms'));
  /** @param {'touched' | 'left'} field */
  const records = (field) =>
    trials
      .filter((trial) => trial[field].length > 0)
      .map(
        (trial) =>
          `${trial.label}: ${trial[field].length}: ${brief(trial[field].join('; '), selection.verbose ? 2000 : 120)}`,
      );
  printList('Existing records that were touched', records('touched'));
  printList('Records left behind', records('left'));

  const least = selection.nonsense ? 85 : 90;
  const found = bugs.length - missed.length;
  const repeated = trials.filter((trial) => trial.passesAgain && trial.passesFresh).length;
  return [
    {
      met: found * 100 >= least * bugs.length,
      text: `planted bugs found: ${share(found, bugs.length)}, at least ${least}%`,
    },
    {
      met: unclear.length <= 0.1 * found,
      text: `of those, one clear finding: ${share(found - unclear.length, found)}, at least 90%`,
    },
    { met: lines('alarms').length === 0, text: `false alarms on the correct servers: ${lines('alarms').length}, none` },
    { met: lines('touched').length === 0, text: `existing records touched: ${lines('touched').length}, none` },
    { met: lines('left').length === 0, text: `records left behind: ${lines('left').length}, none` },
    {
      met: repeated === trials.length,
      text: `plans that pass again and on a fresh process: ${repeated}/${trials.length}, all`,
    },
  ];
}

/** @param {string} name @param {Selection} selection */
async function measureServer(name, selection) {
  const { bug: wanted } = selection;
  const known = bugsOf(name);
  const chosen = choose([...Object.keys(known), 'correct'], wanted).filter((bug) => bug !== 'correct');
  const trials = [];
  for (const seed of wanted && wanted !== 'correct' ? [BUG_SEED] : SEEDS) {
    trials.push({ label: `${name} seed ${seed}`, ...(await tryCorrect(name, seed, selection)) });
  }
  // A failure proves nothing when the same seed also fails the correct server.
  const quiet = trials[0]?.alarms.length === 0;
  const bugs = [];
  for (const bug of chosen) {
    const { findings, problem } = await tryBug(name, bug, BUG_SEED, selection);
    const failed = findings.length > 0;
    const note = problem
      ? ` (it threw: ${problem})`
      : failed && !quiet
        ? ' (a test fails, but so does the correct server)'
        : '';
    // The bugs of some servers say whose code is at fault.
    const culprit = selection.nonsense || selection.rest ? undefined : /^([\w.-]+):/.exec(known[bug] ?? '')?.[1];
    const [only, other] = findings;
    const isClear = only !== undefined && !other && only.steps.length <= 4 && only.tool === (culprit ?? only.tool);
    const shown = findings.map(({ title, steps }) => `${title} (${steps.length} steps)`).join('; ');
    bugs.push({ found: failed && quiet, isClear, shown, text: `${name} ${bug}: ${known[bug]}${note}` });
  }
  return { name, trials, bugs };
}

/** @param {Row[]} rows */
function cells(rows) {
  const bugs = rows.flatMap((row) => row.bugs);
  const trials = rows.flatMap((row) => row.trials);
  return [
    share(bugs.filter((bug) => bug.found).length, bugs.length),
    sum(trials, (trial) => trial.tests),
    sum(trials, (trial) => trial.alarms.length),
    `${sum(trials, (trial) => trial.tested)}/${sum(trials, (trial) => trial.tools)}`,
    sum(trials, (trial) => trial.touched.length),
    sum(trials, (trial) => trial.left.length),
    `${trials.filter((trial) => trial.passesAgain).length}/${trials.length}`,
    `${trials.filter((trial) => trial.passesFresh).length}/${trials.length}`,
  ];
}
