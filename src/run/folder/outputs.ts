import { join } from 'node:path';
import { writeAtomically } from '../../core/files.js';
import { withoutLogCommands } from '../../core/log-commands.js';
import {
  checkReplaceable,
  contentOf,
  type FileKind,
  notOurs,
  removeSealed,
  sealed,
  writeSealed,
} from '../../core/seal.js';
import { formatScenarios, scenariosIn } from '../../plan/scenarios.js';
import { isGenerated } from '../../plan/stamp.js';
import type { Plan } from '../../plan/types.js';
import { JOURNAL_FILE } from '../../results/files/journal.js';
import { LEDGER_FILE } from '../../results/files/ledger.js';
import { RESULTS_FILE } from '../../results/files/locate.js';
import { formatResults } from '../../results/files/save.js';
import type { RunResults } from '../../results/types.js';
import { ANOTHER_FOLDER, bodiesIn } from './bodies.js';
import { unsealedOutputs } from './unsealed.js';

/** A file in a run's folder. */
export interface RunOutput extends FileKind {
  file: string;
}

export const OUTPUTS = {
  plan: { file: 'plan.yaml', name: 'plan', syntax: 'yaml' },
  contract: { file: 'contract.yaml', name: 'contract', syntax: 'yaml' },
  scenarios: { file: 'scenarios.yaml', name: 'scenarios', syntax: 'yaml' },
  results: { file: RESULTS_FILE, name: 'results', syntax: 'json' },
  markdown: { file: 'report.md', name: 'report', syntax: 'markdown' },
  html: { file: 'report.html', name: 'report', syntax: 'markup' },
} satisfies Record<string, RunOutput>;

/** The files that give a verdict. */
export const VERDICTS: RunOutput[] = [OUTPUTS.results, OUTPUTS.markdown, OUTPUTS.html];

/** The files that planning writes. */
export const PLANNED: RunOutput[] = [OUTPUTS.plan];

/**
 * Checks that a run can write these files, its journal and its bodies without destroying anybody's own.
 *
 * @throws UatError `INVALID_OPTION`, which names the file that is in the way.
 */
export async function checkOutputs(directory: string, outputs: readonly RunOutput[]): Promise<void> {
  await checkJournal(directory);
  await checkFiles(directory, outputs);
}

/** {@link checkOutputs}, for the journal and the bodies alone. */
export async function checkJournal(directory: string): Promise<void> {
  // A journal grows until its run is killed, so its first words stand for a seal.
  const headers = { [JOURNAL_FILE]: '{"journal_version":', [LEDGER_FILE]: '{"writes_version":' };
  for (const [name, header] of Object.entries(headers)) {
    const journal = join(directory, name);
    if (!header.startsWith(await contentOf(journal, header.length)))
      throw notOurs(journal, 'it is not a journal of mcp-uat', ANOTHER_FOLDER);
  }
  await bodiesIn(directory);
}

/** {@link checkOutputs}, for a folder that gets no journal. */
export async function checkFiles(directory: string, outputs: readonly RunOutput[]): Promise<void> {
  const known = await unsealedOutputs(directory);
  const unsealed = outputs.filter(({ file }) => known.includes(file));
  for (const output of outputs.filter((each) => !unsealed.includes(each)))
    await checkReplaceable(join(directory, output.file), output, ANOTHER_FOLDER);
  // What vouches for them is about to be removed, even if the run gets no further.
  for (const output of unsealed) {
    const file = join(directory, output.file);
    await writeAtomically(file, sealed(await contentOf(file), output));
  }
}

export function writeOutput(directory: string, output: RunOutput, text: string | Iterable<string>): Promise<void> {
  // A CI job often prints the Markdown report into its log.
  const safe = output.syntax === 'markdown' && typeof text === 'string' ? withoutLogCommands(text, 'markdown') : text;
  return writeSealed(join(directory, output.file), safe, output);
}

export const writeResults = (directory: string, results: RunResults) =>
  writeOutput(directory, OUTPUTS.results, formatResults(results));

export async function removeOutputs(directory: string, outputs: readonly RunOutput[]): Promise<void> {
  for (const output of outputs) await removeSealed(join(directory, output.file), output);
}

/** Writes the tests that Claude's exploring gave as a short plan, for a person to keep. */
export async function saveScenarios(directory: string, plan: Plan): Promise<void> {
  const tests = scenariosIn(plan).filter(isGenerated);
  if (tests.length > 0) await writeOutput(directory, OUTPUTS.scenarios, await formatScenarios(tests, plan.guard));
}
