import { Planner } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import { plantedFile, runPlan, startNode, toolsIn } from '../support/planning.js';

async function tested(args: string[]) {
  const server = await startNode(args);
  const plan = await new Planner().plan(server, { allowWrites: true });
  const { results, alarms } = await runPlan(plan, server, { replay: false });
  return { plan, results, alarms, findings: results.findings.map(({ tool, law }) => `${tool} ${law}`) };
}

const quirky = (name: string) => tested([inProject(`test/support/servers/quirks/${name}.js`)]);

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
  ['a delete that only later fails', 'klusjes', 'delete-by-position', 'verwijder_klus gone'],
])('finds %s', async (_, name, bug, finding) => {
  expect((await tested([plantedFile(name), bug])).findings).toEqual([finding]);
});

describe('a correct server', () => {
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
