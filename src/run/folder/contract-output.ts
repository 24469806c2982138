import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { formatContract, saveContract } from '../../contract/save.js';
import type { Contract } from '../../contract/types.js';
import { checkReplaceable, contentOf, sealOf } from '../../core/seal.js';
import { shellWord } from '../../core/text.js';
import { OUTPUTS, writeOutput } from './outputs.js';

const fileIn = (directory: string) => join(directory, OUTPUTS.contract.file);

async function isSource(directory: string, source = ''): Promise<boolean> {
  const [own, other] = await Promise.all(
    [fileIn(directory), source].map((file) => realpath(file).catch(() => undefined)),
  );
  return own !== undefined && own === other;
}

/** Refuses a folder whose contract has been edited, unless that is the `source` which planning starts from. */
export async function checkDraft(directory: string, source?: string): Promise<void> {
  if (await isSource(directory, source)) return;
  await checkReplaceable(fileIn(directory), OUTPUTS.contract, `use it with --contract ${shellWord(fileIn(directory))}`);
}

/** Writes the drafted contract into a run's folder. One that a person has edited there stays theirs, so it gets no seal. */
export async function saveDraft(directory: string, contract: Contract, source?: string): Promise<void> {
  if ((await isSource(directory, source)) && !sealOf(await contentOf(fileIn(directory))))
    return saveContract(contract, fileIn(directory));
  await writeOutput(directory, OUTPUTS.contract, await formatContract(contract, source));
}
