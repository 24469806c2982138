import { checkContract } from '../contract/file.js';
import type { Contract } from '../contract/types.js';
import { deepEqual, type Json } from '../core/json.js';
import { checkWholeNumber, invalidOption, usageError } from '../core/options.js';
import { VARIABLE_NAME } from '../core/template.js';
import type { Selection } from '../plan/select.js';
import { checkKnownFailures } from '../results/files/known-failures.js';
import type { KnownFailure, RunResults } from '../results/types.js';
import type { RunFolder } from './folder/folder.js';

/** What one run does. */
export interface RunOptions extends Selection {
  /** Ends the run early. Cleanup still runs, and the results are still returned. */
  signal?: AbortSignal;
  /** Values for `${NAME}`. */
  variables?: Record<string, Json>;
  /** Variables whose values appear in no output. */
  secrets?: Record<string, string>;
  /** Where the server runs, such as `staging`. Each scope has issues of its own. */
  scope?: string;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** How long each cleanup phase may take. The default is five minutes. */
  cleanupTimeoutMs?: number;
  /** How often to restart a server that dies or hangs. The default is 5, and as many again for cleanup. */
  maxRestarts?: number;
  /** With `false`, failures are not tried again and shrunk. */
  replay?: boolean;
  /** No replay starts once they have taken so long together. The default is a minute. */
  replayMs?: number;
  /** Failures that are accepted for now, as `loadKnownFailures` gives them. They get no new issue, and the results keep the list. */
  knownFailures?: readonly (KnownFailure | string)[];
  /** @internal Is given the results before any issue is filed, so that a slow tracker cannot hold them back. */
  beforeFiling?: (results: RunResults) => Promise<void>;
  /** Lists the server's tools and calls none. The tracker is not contacted. */
  dryRun?: boolean;
  /** The server's data may be lost, so the guard lets every generated call through. No plan keeps this. */
  disposable?: boolean;
  /** Tools that no generated test and no model may call. `*` is a wildcard. */
  exclude?: string[];
  /** What you say about the server's tools, as `loadContract` gives it. */
  contract?: Contract;
  /** A folder for the run's journal, which lets it be resumed or cleaned up after a crash. One run uses it at a time. */
  directory?: string;
  /** @internal That folder, when the caller has already claimed it and will release it. */
  folder?: RunFolder;
  /** Goes on with the run whose journal is in `directory`. */
  resume?: boolean;
}

/** What `cleanUp` needs. The rest comes from the journal. */
export interface CleanUpOptions
  extends Pick<
    RunOptions,
    | 'signal'
    | 'disposable'
    | 'exclude'
    | 'contract'
    | 'variables'
    | 'secrets'
    | 'timeoutMs'
    | 'cleanupTimeoutMs'
    | 'maxRestarts'
  > {
  /** The folder of the dead run. */
  directory: string;
  /** @internal */
  folder?: RunFolder;
}

export function checkRunOptions(options: RunOptions): void {
  const { timeoutMs, cleanupTimeoutMs, maxRestarts, variables = {}, secrets = {}, directory, resume, dryRun } = options;
  const { scope } = options;
  checkContract(options.contract);
  if (options.knownFailures !== undefined) checkKnownFailures(options.knownFailures);
  if (directory === undefined ? resume : typeof directory !== 'string' || directory === '') {
    throw invalidOption('directory', directory, "Give the path of the run's folder, which resume needs too.");
  }
  if (resume && dryRun) throw invalidOption('dryRun', dryRun, 'A resumed run cannot be a dry run.');
  if (scope !== undefined && !(typeof scope === 'string' && /^\P{Cc}{1,100}$/u.test(scope))) {
    throw invalidOption('The scope', scope, "Use a short name, such as 'staging'.");
  }
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  checkWholeNumber('cleanupTimeoutMs', cleanupTimeoutMs, 1);
  checkWholeNumber('replayMs', options.replayMs, 1);
  checkWholeNumber('maxRestarts', maxRestarts, 0);
  for (const name of [...Object.keys(variables), ...Object.keys(secrets)]) {
    if (!VARIABLE_NAME.test(name)) throw invalidOption("A variable's name", name, 'Use letters, digits and _.');
  }
  for (const [name, value] of Object.entries(variables)) {
    if (isJson(value)) continue;
    throw invalidOption(
      `The variable ${name}`,
      value,
      'Use a JSON value. Write an integer over 2^53 as { $bigint: "…" }.',
    );
  }
  for (const [name, value] of Object.entries(secrets)) {
    if (typeof value === 'string' && value !== '') continue;
    throw usageError(`The secret ${name} has no value.`, 'Give it as text that is not empty.');
  }
}

function isJson(value: Json): boolean {
  try {
    return value === undefined || deepEqual(JSON.parse(JSON.stringify(value)), value);
  } catch {
    return false;
  }
}
