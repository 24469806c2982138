import { join } from 'node:path';
import fc from 'fast-check';
import { lintPlan, loadPlan, Planner, Reporter, savePlan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { startFaulty } from '../support/faulty.js';
import {
  accepting,
  leftOut,
  planCanned,
  runPlan,
  startPlanted,
  TEXT,
  takes,
  testsOf,
  toolsIn,
} from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

const FULL = { allowWrites: true, executionMode: 'full' } as const;
const refuses = (text: string) => ({ result: { isError: true, content: [{ type: 'text', text }] } });

describe('a generated plan', () => {
  it('has phases, an inventory, a coverage matrix and variables', async () => {
    const plan = await new Planner().plan((await startPlanted('notes')).server, FULL);
    expect(plan.phases.map(({ name }) => name).join()).toMatch(/^Preflight,Notes,E2E Chains,.*Cleanup$/);
    expect(plan.tool_inventory[0]).toMatchObject({
      name: 'create_note',
      category: 'Notes',
      parameters: { required: ['title'], optional: ['body', 'tags', 'pinned', 'color'] },
    });
    expect(toolsIn(plan)).toHaveLength(6);
    for (const tool of toolsIn(plan)) expect(JSON.stringify(plan.coverage_matrix)).toContain(tool);
    const stored = testsOf(plan).flatMap((test) => Object.keys(test.store ?? {}));
    expect(stored).not.toEqual([]);
    for (const variable of stored) expect(JSON.stringify(plan.variables)).toContain(variable);
    const negatives = testsOf(plan).filter((test) => test.mode === 'negative');
    expect(new Set(negatives.map((test) => test.isolation))).toEqual(new Set([true]));
  });

  it.each(['reminders', 'stock'])('lints clean and survives saving, for %s', async (name) => {
    const plan = await new Planner().plan((await startPlanted(name)).server, FULL);
    const file = join(tempFolder(), 'plan.yaml');
    await savePlan(plan, file);
    expect(await lintPlan(file)).toEqual([]);
    expect(await loadPlan(file)).toEqual(plan);
  });

  it('is the same for the same seed, on another process with other ids', async () => {
    const phases = async (seed: number) =>
      (await new Planner().plan((await startPlanted('contacts')).server, { allowWrites: true, seed })).phases;
    const [first, again, other] = await Promise.all([phases(5), phases(5), phases(6)]);
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
  });

  it('has in each mode the tests of the mode below, and more', async () => {
    const { server } = await startPlanted('notes');
    let below: string[] = [];
    for (const executionMode of ['quick', 'standard', 'full'] as const) {
      const plan = await new Planner().plan(server, { allowWrites: true, executionMode });
      const names = testsOf(plan).map((test) => test.name);
      expect(below.filter((name) => !names.includes(name))).toEqual([]);
      expect(names.length).toBeGreaterThan(below.length);
      below = names;
    }
  });

  it('covers every page of the tool list', async () => {
    const tools = { list_ants: {}, list_bees: {}, list_cats: {}, list_dogs: {}, list_eels: {} };
    expect(toolsIn((await planCanned(tools, accepting(tools), { pageSize: 2 })).plan)).toEqual(Object.keys(tools));
  });

  it('keeps a secret as a reference, even when the server repeats it', async () => {
    const secrets = { TOKEN: 'hunter2-very-secret' };
    const tools = {
      get_account: takes({ token: TEXT }, { body: { id: secrets.TOKEN, token: secrets.TOKEN } }),
      get_plan: takes({ token: TEXT }, refuses(`${secrets.TOKEN} has expired`)),
    };
    const { plan, calls } = await planCanned(tools, { ...accepting(tools), values: { token: '${TOKEN}' }, secrets });
    expect(calls()).toContainEqual({ tool: 'get_account', arguments: { token: secrets.TOKEN } });
    expect(JSON.stringify(plan)).toContain('${TOKEN}');
    expect(JSON.stringify(plan)).not.toContain(secrets.TOKEN);
  });

  it('warns of faulty definitions', async () => {
    const tools = {
      get_broken: takes({ size: { type: 'whole number' } }),
      'get spaced': {},
      delete_tag: takes({ id: TEXT }, { annotations: { readOnlyHint: true } }),
      get_fine: {},
    };
    const { plan } = await planCanned(tools, { explore: false });
    expect(plan.warnings?.map(({ tool, code }) => `${tool}: ${code}`)).toEqual(
      expect.arrayContaining([
        'get_broken: invalid_schema',
        'get spaced: refused_by_claude',
        'delete_tag: wrong_annotation',
      ]),
    );
    expect(plan.warnings?.map(({ tool }) => tool)).not.toContain('get_fine');
  });
});

describe('exploring', () => {
  it('calls nothing with explore: false, and still plans the writes', async () => {
    const { server, calls } = await startFaulty({ only: ['create_item', 'list_items'] });
    const plan = await new Planner().plan(server, { ...FULL, explore: false });
    expect(calls()).toEqual([]);
    expect(toolsIn(plan)).toEqual(['create_item', 'list_items']);
  });

  it.each([0, 2])('keeps to a budget of %i calls', async (maxCalls) => {
    const { calls } = await planCanned({ list_ants: {}, list_bees: {}, list_cats: {} }, { maxCalls, disposable: true });
    expect(calls()).toHaveLength(maxCalls);
  });

  it('blocks a tool that no call gets to work, which makes the verdict PARTIAL', async () => {
    const tools = { list_ants: {}, get_forecast: takes({ station: TEXT }, refuses('No such station')) };
    const { plan, server } = await planCanned(tools, accepting(tools));
    expect(leftOut(plan, 'get_forecast')).toMatchObject({
      blocked: true,
      reason: expect.stringContaining('No such station'),
      fix: expect.stringMatching(/--value \S*station=/),
    });
    const { results, alarms } = await runPlan(plan, server);
    expect(alarms).toEqual([]);
    expect((await new Reporter().report(results)).verdict).toBe('PARTIAL');
  });

  it('repairs a call from its refusal', async () => {
    const { calls, called } = await planCanned(
      {
        get_rate: takes({ currency: TEXT }, refuses('currency must be one of: zorkmid, quatloo')),
      },
      accepting(['get_rate']),
    );
    expect(called).toEqual(['get_rate']);
    expect(calls()).toContainEqual({ tool: 'get_rate', arguments: { currency: 'zorkmid' } });
  });

  it('turns a crash into a failing test, and goes on to the other tools', async () => {
    const { server } = await startFaulty({ only: ['crash', 'list_items'] });
    const plan = await new Planner().plan(server, {
      ...accepting(['list_items']),
      include: ['crash'],
      executionMode: 'quick',
    });
    expect(toolsIn(plan)).toEqual(['crash', 'list_items']);
    expect((await runPlan(plan, server)).failures).toMatchObject([{ tool: 'crash', severity: 'critical' }]);
  });
});

describe('any list of tools', () => {
  const word = fc.constantFrom('id', 'name', 'note', 'note_id', 'path', 'limit', '__proto__', 'a.b', 'é "', '');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<unknown>(
        TEXT,
        true,
        null,
        { type: 'nonsense' },
        { type: 'string', pattern: '(' },
        { type: ['integer', 'null'], minimum: 5, maximum: 1 },
        { enum: ['${X}', 'a"b', 1] },
        { $ref: '#' },
        { $ref: '#/$defs/missing' },
      ),
      fc.record({ anyOf: fc.array(tie('schema'), { maxLength: 2 }) }),
      fc.record({ type: fc.constant('array'), items: tie('schema') }),
      tie('object'),
    ),
    object: fc.record({
      type: fc.constant('object'),
      properties: fc.dictionary(word, tie('schema'), { maxKeys: 3 }),
      required: fc.uniqueArray(word, { maxLength: 2 }),
    }),
  }));
  const name = fc
    .tuple(fc.constantFrom('create', 'get', 'list', 'update', 'delete', '读'), fc.constantFrom('_', '.', ' '), word)
    .map((parts) => parts.join(''));
  const inputSchema = fc.oneof(
    schema,
    fc.dictionary(word, schema, { maxKeys: 3 }).map((p) => takes(p).inputSchema),
  );

  it('gives a plan with no errors', async () => {
    const { server } = await startFaulty();
    const lists = fc.uniqueArray(fc.record({ name, inputSchema }), { minLength: 1, selector: (tool) => tool.name });
    const isValid = fc.asyncProperty(lists, async (tools) => {
      const listing = new Proxy(server, {
        get: (target, key) => (key === 'listTools' ? async () => JSON.parse(JSON.stringify(tools)) : target[key]),
      });
      const plan = await new Planner().plan(listing, { ...FULL, explore: false });
      expect(await lintPlan(plan)).toEqual([]);
    });
    await fc.assert(isValid, { numRuns: 60 });
  });

  it('fits 150 categories into the ids that phases may have', async () => {
    const noun = (i: number) => `z${i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)])}o`;
    const names = Array.from({ length: 150 }, (_, i) => [`list_${noun(i)}s`, `count_${noun(i)}s`]).flat();
    const { plan } = await planCanned(Object.fromEntries(names.map((tool) => [tool, {}])), {
      ...accepting(names),
      explore: false,
    });
    expect(plan.phases.length).toBeLessThanOrEqual(100);
    expect(toolsIn(plan)).toHaveLength(300);
    expect(await lintPlan(plan)).toEqual([]);
  });
});
