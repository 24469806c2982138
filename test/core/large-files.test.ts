import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { checkReplaceable, sealed, writeSealed } from '../../src/core/seal.js';
import { formatResults } from '../../src/results/files/save.js';
import { runOnFaulty } from '../support/faulty.js';
import { call, planOf, tempFolder } from '../support/plans.js';

const KIND = { name: 'results', syntax: 'json' } as const;

it('writes results in parts as it would write them whole', async () => {
  const { results } = await runOnFaulty(planOf([call('echo', { phases: [], text: 'é\r\n' })], [call('refuse')]));
  for (const each of [results, { ...results, phases: [] }]) {
    const file = join(tempFolder(), 'results.json');
    await writeSealed(file, formatResults(each), KIND);
    expect(readFileSync(file, 'utf8')).toBe(String(sealed(`${JSON.stringify(each, undefined, 2)}\n`, KIND)));
  }
});

it('notices an edit to a file whose seal it has checked before', async () => {
  const file = join(tempFolder(), 'results.json');
  await writeSealed(file, '{ "a": 1 }', KIND);
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  await checkReplaceable(file, KIND);
  writeFileSync(file, readFileSync(file, 'utf8').replace('1', '2'));
  utimesSync(file, 1, 1);
  await expect(checkReplaceable(file, KIND)).rejects.toThrow('has been edited');
});

it.each(['', 'x'])('checks a large file to its last byte, wherever its Windows line ends fall (%j)', async (shift) => {
  const kind = { name: 'report', syntax: 'text' } as const;
  const file = join(tempFolder(), 'report.txt');
  const text = String(sealed(`${shift}${'\n'.repeat(400_000)}end`, kind)).replaceAll('\n', '\r\n');
  writeFileSync(file, text);
  await checkReplaceable(file, kind);
  writeFileSync(file, text.replace('end', 'End'));
  await expect(checkReplaceable(file, kind)).rejects.toThrow('has been edited');
});
