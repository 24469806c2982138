import { Planner } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject } from '../../../support/cli.js';
import { plantedFile, runPlan, startNode, toolsIn } from '../../../support/planning.js';

async function tested(args: string[]) {
  const server = await startNode(args);
  const plan = await new Planner().plan(server, { allowWrites: true });
  const { results, alarms } = await runPlan(plan, server, { replay: false });
  return { plan, results, alarms, findings: results.findings.map(({ tool, law }) => `${tool} ${law}`) };
}

const quirky = (name: string, ...args: string[]) =>
  tested([inProject(`test/support/servers/quirks/${name}.js`), ...args]);

it.each([
  ['a key that is matched by its start', 'shortlinks', 'delete-by-prefix', 'delete_link bystander'],
  ['an address that loses its capitals', 'shortlinks', 'url-lowercased', 'update_link edge-value'],
  ['a flag that does not bar a call', 'shortlinks', 'disabled-followed', 'follow_link barred'],
  ['a range whose ends no word explains', 'ruches', 'end-date-exclusive', 'lister_recoltes filter'],
  ['a refused batch of keys that is half done', 'ruches', 'batch-partial', 'deplacer_ruches refusal-writes'],
  ["a write to another parent's child", 'kennel', 'extra-wrong-stay', 'remove_extra apart'],
  ['a quantity that adds nothing', 'kennel', 'extra-quantity-ignored', 'add_extra quantity'],
  ['a copy that shares its parts', 'garage', 'copy-shares-items', 'duplicateJob copy-apart'],
  ['money that is not rounded', 'garage', 'float-total', 'getJob rounding'],
  ['a replacement of the first of all', 'manuscripts', 'first-only', 'replace_text replacing-all'],
  ['a reference that outlives its record', 'lockers', 'holder-dangles', 'remove_person unlinked'],
  ['an amount that prose gives with no label', 'pantry', 'top-up-replaces', 'top_up_item adds-up'],
  ['an update that drops votes', 'reviews', 'edit-drops-votes', 'edit-review others-kept'],
  ['a restore that loses a field', 'cellar', 'restore-loses-bottles', 'restore_wine restored'],
  ['a second record where one is allowed', 'meters', 'same-day-twice', 'add_reading once'],
  ['a table that is not in the order that it says', 'meters', 'unsorted', 'list_readings sorting'],
  ['one guest more than there are seats', 'seating', 'one-too-many', 'seat_guest overfull'],
  ['a room that shrinks below what is in it', 'seating', 'shrink-below-guests', 'resize_table overfull'],
  ['a span that encloses another', 'rooms', 'enclosing-overlap', 'book_room overlap'],
  ['a span that clashes with itself', 'rooms', 'move-clashes-with-self', 'reschedule_booking free-span'],
  ['a retry that makes a second record', 'subscriptions', 'key-ignored', 'invoices.create retry'],
  ['a report that counts a state it leaves out', 'subscriptions', 'mrr-counts-paused', 'reports.mrr tally-state'],
  ['a price that does not follow its choice', 'subscriptions', 'plan-keeps-price', 'subscriptions.update derived'],
  ['a count of deleted records', 'podcasts', 'stats-count-archived', 'queue_stats tally-deleted'],
  ['a link to a deleted record of the same kind', 'zettel', 'delete-leaves-links', 'zettel_loeschen peer-link'],
  ['a query that is read as a pattern', 'memos', 'search-regex', 'search_memos search'],
  ['a key that is unique only in one case', 'magazzino', 'duplicate-by-case', 'crea_articolo twins'],
  [
    'a bug behind a verb that only sounds like a create',
    'haulage',
    'reopen-in-transit',
    'reopen-consignment forbidden-move',
  ],
  ['a bug behind a key that a child only passes on', 'kennels', 'weight-truncated', 'weigh edge-value'],
  ['a delete that only later fails', 'klusjes', 'delete-by-position', 'verwijder_klus gone'],
])('finds %s', async (_, name, bug, finding) => {
  expect((await tested([plantedFile(name), bug])).findings).toEqual([finding]);
});

it('finds a default that is not the one in the schema', async () => {
  expect((await quirky('threads', 'wrong-default')).findings).toEqual(['create_issue default']);
});

it('finds a dry run that writes, where data may be lost', async () => {
  const server = await startNode([inProject('test/support/servers/quirks/threads.js'), 'dry-run-deletes']);
  const plan = await new Planner().plan(server, { disposable: true });
  const { results } = await runPlan(plan, server, { replay: false, disposable: true });
  expect(results.findings.map(({ tool, law }) => `${tool} ${law}`)).toEqual(['delete_issue dry-run']);
});

describe('a correct server', () => {
  it.each([
    ['a minimum charge', 'bikeshop', 'log_labour'],
    ['a list that takes the path of a folder', 'handbook', 'list_folder'],
    ['keys that are stored in capitals, and a reader called "schedule"', 'observatory', 'obs_release'],
    ['a child that takes from its parent', 'semillas', 'dividir_lote'],
  ])('passes with %s', async (_, name, tool) => {
    const { alarms, plan } = await tested([plantedFile(name)]);
    expect(alarms).toEqual([]);
    expect(toolsIn(plan)).toContain(tool);
  });

  it.each([
    ['a room for few guests, booked for many nights', 'hotel', 'check_out'],
    ['a report that shows only some records', 'warehouse', 'transfer_stock'],
    ['a name that is no key, and a delete that names two records', 'playlists', 'restore_playlist'],
    ['a prefix of a path, and a bin', 'wiki', 'page_restore'],
    ['tables that escape their cells', 'gradebook', 'enroll_student'],
    ['a move that another record can bar', 'tracker', 'update_issue'],
    ['a length that the parent limits', 'phrases', 'update_source'],
    ['a reply that lists all the children', 'payroll', 'remove_payslip'],
    ['a list that is found late', 'tosho', 'return_book'],
  ])('passes with %s', async (_, name, tool) => {
    const { alarms, plan } = await quirky(name);
    expect(alarms).toEqual([]);
    expect(toolsIn(plan)).toContain(tool);
  });

  it.each([
    ['evt_', '05340912'],
    ['', '85340912'],
    ['', 'ab534091'],
  ])('passes when the first of its random keys is %s%s', async (prefix, first) => {
    const { alarms, plan } = await quirky('hex-keys', prefix, first);
    expect(alarms).toEqual([]);
    expect(toolsIn(plan)).toEqual(['add_note', 'delete_note', 'get_note']);
  });

  it('keeps nothing of a record that was deleted and restored', async () => {
    const { results, plan } = await tested([plantedFile('cellar')]);
    expect(toolsIn(plan)).toContain('restore_wine');
    expect(results.left_behind).toEqual([]);
  });
});

it("fails a server that gives a new record another's key, and writes no more", async () => {
  const { findings, results } = await quirky('calendar');
  expect(findings).toEqual(['create-event foreign_change']);
  expect(results.left_behind.length).toBeLessThanOrEqual(1);
});
