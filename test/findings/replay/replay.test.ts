import { expect, it } from 'vitest';
import { replay } from '../../../src/findings/replay/replay.js';
import { Relations } from '../../../src/plan/relations.js';
import { isGenerated, stampOf } from '../../../src/plan/stamp.js';

const written = { id: 'P01-001', name: 'Purges', tool: 'purge', parameters: { dry_run: true }, pass_criteria: [] };
const generated = { ...written, generated: stampOf(written) };

/** Replays a call that crashed. `endings` says how each try ends, and after them every one crashes. */
async function replayed(test, endings = [], first = {}) {
  const resultOf = (each, ending = 'crash') => ({
    ...each,
    duration_ms: 1,
    ...(ending === 'pass' ? { status: 'pass' } : { status: 'fail', failure_kind: ending }),
  });
  const sent = [];
  const replayer = {
    relations: new Relations([test]),
    before: () => [],
    hasLeft: () => false,
    mayRepeat: () => true,
    onlyReads: () => false,
    optionalIn: ({ parameters }) => Object.keys(parameters),
    run: async ([each]) => [resultOf(each, endings[sent.push(each) - 1])],
  };
  const fault = {
    identity: { law: 'crash', tool: 'purge', subject: '', habit: true },
    tests: [{ ...resultOf(test), ...first }],
  };
  return { sent, ...(await replay(fault, replayer, {})) };
}

it('drops an argument of a generated call, which still has to pass the guard', async () => {
  const { sent } = await replayed(generated);
  expect(sent.at(-1).parameters).toEqual({});
  expect(sent.every(isGenerated)).toBe(true);
});

it("drops no argument of a person's write", async () => {
  const { sent } = await replayed(written);
  expect(sent.map(({ parameters }) => parameters)).toEqual(Array(4).fill({ dry_run: true }));
});

it('does not shrink what fails only sometimes', async () => {
  const { tries, steps } = await replayed(generated, ['pass']);
  expect([tries, steps[0].parameters]).toEqual([{ failed: 4, total: 5 }, { dry_run: true }]);
});

it('does not take another kind of failure for the same one', async () => {
  expect((await replayed(generated, ['timeout'])).tries).toBeUndefined();
});

it('does not repeat a test that Claude decided', async () => {
  const criteria_results = [{ criterion: 'It is polite', met: false, decided_by: 'claude' }];
  expect((await replayed(generated, [], { criteria_results })).sent).toEqual([]);
});
