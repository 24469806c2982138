import { between, seededRandom } from '../../dist/core/random.js';
import { exposeEngine } from '../../dist/toolkit/browser/internals.js';
import { heal, isStillItself } from '../../dist/toolkit/locators/heal.js';
import { PROBE_SCRIPT } from '../../dist/toolkit/locators/probe.js';
import { stage } from './stage.js';

/** @typedef {keyof ReturnType<typeof stage>['changes']} Change */
/** @typedef {'right' | 'declined' | 'wrong'} Verdict */
/** @typedef {{ page: string, seed: string, changes: Change[], locator: string, intent?: string, removed: boolean, recorded: Verdict, unrecorded: Verdict, reasons: string[] }} Trial */

/** @type {Change[]} */
const CHANGES = [
  'look-alike added',
  'reworded',
  'figures changed',
  'reordered',
  'moved',
  'retagged',
  'renamed',
  'hashed',
  'test ids dropped',
  'wrapped',
  'redesigned',
];
/** @type {Change[]} */
const REMOVALS = ['removed', 'row removed', 'replaced'];
const REMOVED_EVERY = 4;

/**
 * Changes a page in seeded ways until `amount` recorded locators have broken, and heals each.
 *
 * @param {import('playwright-core').Page} tab
 * @param {{ page: string, html: string, seed: string, amount: number }} series
 */
export async function runTrials(tab, { page, html, seed, amount }) {
  /** @type {Trial[]} */
  const trials = [];
  for (let attempt = 0; trials.length < amount; attempt++) {
    const removed = trials.length % REMOVED_EVERY === 0;
    const trial = await runTrial(tab, html, `${seed}/${page}/${attempt}`, removed);
    if (trial) trials.push({ page, ...trial });
  }
  return trials;
}

/** @type {(tab: import('playwright-core').Page, html: string, seed: string, removed: boolean) => Promise<Omit<Trial, 'page'> | undefined>} */
async function runTrial(tab, html, seed, removed) {
  const random = seededRandom(seed);
  /** @type {<T>(items: T[]) => T} */
  const pick = (items) => /** @type {typeof items[0]} */ (items[between(random, 0, items.length - 1)]);
  await exposeEngine(tab.context());
  const scene = await tab.evaluateHandle(stage, { html, dice: Array.from({ length: 101 }, random) });
  /** @type {import('playwright-core').JSHandle<import('../../dist/toolkit/locators/probe.js').Probe>} */
  const probe = await tab.evaluateHandle(PROBE_SCRIPT);
  const { element, locators, intent, isInRow } = await scene.evaluate(
    ({ target, intent, isInRow }, probe) => ({
      element: probe.describe(target()),
      locators: probe.locators(target()),
      intent,
      isInRow,
    }),
    probe,
  );
  // Half are the recorder's first choice. The rest are any of its others, as hand-written tests have.
  const locator = (random() < 0.5 && locators[0]) || pick(locators);
  const drawn = Array.from({ length: between(random, removed ? 0 : 1, 3) }, () => pick(CHANGES));
  // A removal with a new copy outside any row is a move by another name, so no answer to it would be right.
  const isFair = (/** @type {Change} */ change) => !removed || change !== 'look-alike added' || isInRow;
  const changes = [
    ...CHANGES.filter((change) => drawn.includes(change) && isFair(change)),
    ...(removed ? [pick(REMOVALS)] : []),
  ];
  await scene.evaluate((scene, changes) => {
    for (const change of changes) scene.changes[change]();
  }, changes);

  const hits = (/** @type {string} */ selector) =>
    tab.locator(selector).evaluateAll((found, { target }) => found.map((one) => one === target()), scene);
  const before = await hits(locator);
  if (before.length === 1 && before[0]) return undefined;

  /** @type {string[]} */
  const reasons = [];
  /** @type {(wanted: Parameters<typeof heal>[1]) => Promise<Verdict>} */
  const judge = async (wanted) => {
    const healing = await heal(tab.mainFrame(), wanted);
    reasons.push(healing.reasoning);
    if (healing.outcome !== 'healed') return removed ? 'right' : 'declined';
    const after = await hits(healing.locator);
    return after.length === 1 && after[0] ? 'right' : 'wrong';
  };
  // Playback never heals a locator that it takes for sound, so being fooled here counts as wrong.
  const isFooled = before.length === 1 && (await isStillItself(tab.mainFrame(), locator, element));
  const recorded = await judge({ locator, element });
  const unrecorded = await judge({ locator, intent });
  return { seed, changes, locator, intent, removed, recorded: isFooled ? 'wrong' : recorded, unrecorded, reasons };
}
