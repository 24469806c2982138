import { claude } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { adaptedTool, modelTool } from '../../src/claude/tool-rules.js';
import { runOnFaulty } from '../support/faulty.js';
import { calls, failsWith, messagesApi, says } from '../support/messages-api.js';
import { call, planOf } from '../support/plans.js';

const asking = { tier: 'economy', system: 'Hi', tools: [], maxTokens: 10 } as const;
const hello = [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }];
const number = { type: 'number' };

describe("a tool's schema", () => {
  it.each([
    ['a tuple', { items: [number], additionalItems: false }, { prefixItems: [number], items: false }],
    ['a bound of draft 4', { minimum: 0, exclusiveMinimum: true }, { exclusiveMinimum: 0 }],
    ['a required flag of draft 3', { ...number, required: true }, number],
    ['a type that is none', { type: 'float', minimum: 1 }, { minimum: 1 }],
    ['null twice', { type: ['string', 'null'], nullable: true }, { type: ['string', 'null'] }],
    ['a 64-bit bound', { maximum: { $bigint: '9223372036854775807' } }, { maximum: 2 ** 63 }],
    ['a reference to nothing', { $ref: '#/nowhere' }, {}],
    ['half a character', { description: 'a\ud83d' }, { description: 'a\ufffd' }],
  ])('reaches the API as draft 2020-12 when it has %s', async (_, written, sent) => {
    const api = await messagesApi([], says('Done'));
    const tool = { name: 'move', inputSchema: { type: 'object', properties: { to: written } } };
    for (const definition of [modelTool(tool), adaptedTool(tool).definition])
      await api.model().send({ ...asking, tools: [definition], messages: hello });
    expect(api.requests.map(({ tools }) => tools[0].input_schema.properties.to)).toEqual([sent, sent]);
  });

  it('keeps its references whole when a parameter is renamed, and shows the parameters behind one', () => {
    const Point = { properties: { 'x y': { items: [number] }, z: { $ref: '#/definitions/Point/properties/x y' } } };
    const inputSchema = { $ref: '#/definitions/Point', definitions: { Point } };
    const { properties, $defs } = adaptedTool({ name: 'move', inputSchema }).definition.input_schema;
    expect($defs[properties.z.$ref.split('/').at(-1)]).toMatchObject({ prefixItems: [number] });
  });
});

it("shows an error's images after its result, by their true type, and none that is no image", async () => {
  const image = (data) => ({ type: 'image', mimeType: 'image/png', data });
  const canned = { shoot: { result: { isError: true, content: [image('/9j/AAAA'), image('aGk=')] } } };
  const api = await messagesApi([calls(['shoot'])], says('It failed.'));
  const plan = planOf([{ name: 'Shoot', goal: 'Take a picture', tools: ['shoot'], pass_criteria: ['Calls shoot'] }]);
  await runOnFaulty(plan, { model: api.model(), disposable: true, server: { canned } });
  expect(api.requests[1].messages.at(-1).content).toMatchObject([
    { type: 'tool_result', is_error: true, content: [{ type: 'text' }] },
    { type: 'image', source: { media_type: 'image/jpeg' } },
  ]);
});

it('goes on asking Claude after requests that were refused for what they held', async () => {
  const api = await messagesApi([400, 413, 400].map((status) => failsWith(status, 'Could not process image')));
  const plan = planOf([1, 2, 3, 4].map((n) => call('echo', { n })));
  expect((await runOnFaulty(plan, { model: api.model() })).statuses).toEqual(['error', 'error', 'error', 'pass']);
});

describe("Haiku's price", () => {
  const using = (usage, options = {}) =>
    claude({ client: { messages: { create: async () => ({ content: [], usage }) } }, ...options });
  const send = (model) => model.send({ ...asking, messages: hello });

  it.each([
    [{ input_tokens: 100_000, output_tokens: 1000 }, 0.0105],
    [{ input_tokens: 100_001, output_tokens: 1000 }, 0.0525005],
    [{ input_tokens: 1000, cache_read_input_tokens: 60_000, cache_creation_input_tokens: 40_000 }, 0.0285],
  ])('for %j is $%d', async (usage, dollars) => {
    expect((await send(using(usage))).usage.cost_usd).toBe(dollars);
  });

  it('above 100,000 tokens counts towards the budget', async () => {
    const model = using({ input_tokens: 200_000 }, { budgetUsd: 0.05 });
    await send(model);
    await expect(send(model)).rejects.toMatchObject({ code: 'BUDGET_SPENT' });
  });
});
