import { Executor, Planner } from 'mcp-uat';
import { expect, it } from 'vitest';
import { startPlanted } from '../support/planning.js';

async function findingsOf(name: string, bug: string) {
  const { server } = await startPlanted(name, bug);
  const plan = await new Planner().plan(server, { executionMode: 'full', allowWrites: true, seed: 1 });
  return (await new Executor().run(plan, server)).findings;
}

it.each([
  ['pantry', 'id-reused', 'store_item gives out a key that is in use'],
  ['garage', 'filters-or', 'listJobs filters wrongly'],
  ['league', 'goals-swapped', 'correct_score ignores away_goals'],
  ['retainers', 'tax-before-discount', 'get_bill shows a wrong tax_cents'],
  ['rentals', 'delete-by-index', 'delete_equipment changes another record'],
  ['huerto', 'stale-card', 'ver_planta shows the old nombre after an update'],
])('%s with %s has one finding', async (name, bug, title) => {
  expect((await findingsOf(name, bug)).map((finding) => finding.title)).toEqual([title]);
});

it.each([
  [
    'a sibling that a sum does not need',
    'retainers',
    'stale-subtotal',
    'create_bill add_time_line remove_time_line get_bill',
  ],
  ['a read that repeats a reply', 'library', 'return-keeps-copy', 'add_book checkout_book return_book get_book'],
  [
    'a read of what a record was made with',
    'league',
    'update-hits-ground-mates',
    'add_team add_team update_team list_teams',
  ],
  ['the cards that a crash does not need', 'flashcards', 'bad-cursor-crash', 'createDeck listCards'],
])('the steps leave out %s', async (_, name, bug, expected) => {
  const [{ steps }] = await findingsOf(name, bug);
  expect(steps.map(({ tool }) => tool).join(' ')).toBe(expected);
});

it('what is expected of a number does not repeat the earlier reply', async () => {
  const [{ expected }] = await findingsOf('pantry', 'top-up-replaces');
  expect(expected).toMatch(/^response\.quantity equals response\.quantity as it was \+ [\d.]+$/);
});

it('the steps keep the record that a criterion looks for', async () => {
  const [{ steps }] = await findingsOf('fleet', 'delete-across-vehicles');
  expect(steps.filter(({ tool }) => tool === 'log_service')).toHaveLength(2);
});

it("the steps have another scenario's write to the same record, if the failure needs it", async () => {
  const [{ steps }] = await findingsOf('orders', 'discount-stacks');
  expect(steps.filter(({ tool }) => tool === 'applyDiscount')).toHaveLength(2);
});
