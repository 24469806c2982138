import { Executor, type Plan } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { digestOf, startFaulty } from '../support/faulty.js';
import { call, planOf, type TestSketch } from '../support/plans.js';

const READS = ['say', 'echo', 'refuse', 'typed', 'crash', 'big'];
const say = (text: string, criteria = `Output equals "${text}"`, more = {}) => call('say', { text }, criteria, more);
const reading = (tests: TestSketch[]): Plan => ({ ...planOf(tests), guard: { reads: READS } });

/** What the server is asked and when each test ends, in order. A listener keeps a run from sending ahead. */
async function trace(plan: Plan, { isHeard = false } = {}) {
  const { server } = await startFaulty();
  const steps: string[] = [];
  const [callTool, listTools] = [server.callTool.bind(server), server.listTools.bind(server)];
  server.callTool = (name, args, options) => {
    steps.push(`${name} ${JSON.stringify(args)}`);
    return callTool(name, args, options);
  };
  server.listTools = (options) => {
    steps.push('list');
    return listTools(options);
  };
  const executor = new Executor({ watch: ({ type }) => void (type === 'test:end' && steps.push('end')) });
  if (isHeard) executor.on('test:end', () => undefined);
  const { tests } = digestOf(await executor.run(plan, server, { replay: false }));
  return { steps, tests: tests.map(({ duration_ms: _, started_at: __, issue_draft: ___, ...rest }) => rest) };
}

describe('the call of the next test', () => {
  it('goes out before the last is judged, if both only read', async () => {
    const { steps, tests } = await trace(reading([say('a', 'Output is empty'), say('b')]));
    expect(steps).toEqual(['list', 'say {"text":"a"}', 'say {"text":"b"}', 'end', 'end']);
    expect(tests.map(({ status }) => status)).toEqual(['fail', 'pass']);
  });

  it.each<[string, TestSketch, TestSketch]>([
    ['it may write', say('a'), call('create_item', { name: 'b' })],
    ['the last may have written', call('create_item', { name: 'a' }), say('b')],
    ['the last stores', say('a', undefined, { store: { A: 'Output' } }), say('${A}')],
    ['it depends on the last', say('a'), say('b', undefined, { if_accepted: 'P01-001' })],
    ['it is timed', say('a'), say('b', 'Call succeeds and responds within 20 seconds')],
    ['the last was refused', call('refuse'), say('b')],
    ['the last broke its schema', call('typed', { value: { count: 'many' } }), say('b')],
    ['the last reply is large', call('big', { bytes: 300_000 }), say('b')],
    ['the server has died', call('crash'), say('b')],
  ])('waits if %s', async (_, first, second) => {
    const { steps } = await trace(reading([first, second]));
    expect(steps.findLastIndex((step) => step.startsWith(second.tool))).toBeGreaterThan(steps.indexOf('end'));
  });

  it('changes neither what the server is asked nor any result', async () => {
    const plan = reading([
      ...[say('a'), say('b', 'Output is empty'), call('typed', { value: { count: 1 } }), call('typed', { value: {} })],
      ...[say('c'), call('echo', { id: 7 }, 'Call succeeds', { store: { ID: 'id' } }), say('d'), say('n${ID}')],
      ...[say('${LOST}'), say('e'), call('no_such_tool'), say('f'), call('crash'), say('g'), call('refuse'), say('h')],
    ]);
    const [ahead, inTurn] = [await trace(plan), await trace(plan, { isHeard: true })];
    const asked = (steps: string[]) => steps.filter((step) => step !== 'end');
    expect(ahead.steps).not.toEqual(inTurn.steps);
    expect(asked(ahead.steps)).toEqual(asked(inTurn.steps));
    expect(ahead.tests).toEqual(inTurn.tests);
  });
});
