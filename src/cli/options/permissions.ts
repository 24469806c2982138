import { existsSync } from 'node:fs';
import { loadContract } from '../../contract/file.js';
import type { Contract } from '../../contract/types.js';
import { compact } from '../../core/json.js';
import type { Invocation } from '../invocation.js';
import type { Flags } from './options.js';
import { findOwnFile } from './own-files.js';

/** The contract that the flags name, or that of the current folder. */
export async function contractFileOf({ flags, files }: Invocation): Promise<string | undefined> {
  return flags.contract ?? findOwnFile('contract', [...files, flags.config, flags.settings || undefined]);
}

/** What the flags and the contract say to the guard of any command. */
export async function guardingFrom(
  invocation: Invocation,
): Promise<{ disposable?: boolean; exclude: string[]; contract?: Contract }> {
  const { disposable, exclude, acceptReads, saveContract } = invocation.flags;
  const file = await contractFileOf(invocation);
  const isYetToBeMade = file === undefined || ((acceptReads !== undefined || saveContract) && !existsSync(file));
  return compact({
    disposable,
    exclude: namesIn(exclude),
    contract: isYetToBeMade ? undefined : await loadContract(file),
  });
}

/** Whether planning may write, and so needs a folder to keep its ledger in. */
export const permitsWrites = ({ allowWrites, disposable, include }: Flags) =>
  Boolean(allowWrites || disposable || include);

/** A flag that takes names may be repeated, and may list them with commas. */
export const namesIn = (lists: string[] = []) => lists.flatMap((list) => list.split(',')).map((name) => name.trim());
