import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ReportOptions } from '../../agents/reporter.js';
import { UatError } from '../../core/errors.js';
import { compact } from '../../core/json.js';
import { usageError } from '../../core/options.js';
import { Redactor } from '../../core/secrets/redaction.js';
import { withParts } from '../../core/secrets/values.js';
import { oneLine } from '../../core/text.js';
import { loadHistory, loadResults } from '../../findings/load.js';
import { checkClients } from '../../results/analysis/clients.js';
import { checkKnownFailures, loadKnownFailures } from '../../results/files/known-failures.js';
import { runFilesAt } from '../../results/files/locate.js';
import { loadRequirements, type Requirement } from '../../results/files/requirements-file.js';
import type { Gates } from '../../results/types.js';
import type { Invocation } from '../invocation.js';
import { modelFrom } from '../options/model.js';
import { namesIn } from '../options/permissions.js';
import { secretsFrom } from '../settings.js';

/** Reads what a report is judged against. A run does so first: it may replace these files, and a mistake should cost no run. */
export async function reportOptionsFrom(invocation: Invocation, current = ''): Promise<ReportOptions> {
  const { flags, io } = invocation;
  const { compare, history, minCoverage, knownFailures, requireCovered } = flags;
  const onWarning = (message: string) => io.stderr.write(`${oneLine(message, 500)}\n`);
  // The first run of a nightly job has no history yet.
  const hasRuns = history !== undefined && existsSync(history) && (await runFilesAt(history)).length > 0;
  if (history !== undefined && !hasRuns) onWarning(`There are no earlier runs in ${history}.`);
  // In a folder of runs, the baseline is the newest but for the run of the report.
  const others = (compare === undefined ? [] : await runFilesAt(compare)).filter(
    (file) => resolve(file) !== resolve(current),
  );
  return {
    minCoverage,
    requirements: await requirementsFrom(invocation),
    requireCovered,
    clients: checkClients(flags.clients && namesIn(flags.clients)),
    baseline: compare === undefined ? undefined : await loadResults(others.at(-1) ?? compare),
    history: hasRuns ? await loadHistory(history, { onWarning }) : undefined,
    knownFailures: knownFailures === undefined ? undefined : await loadKnownFailures(knownFailures),
  };
}

/** Claude can plan from prose, so only without it is a file with no list a mistake. */
async function requirementsFrom(invocation: Invocation): Promise<Requirement[] | undefined> {
  const { flags } = invocation;
  if (!flags.requirements) return undefined;
  const isOptional = modelFrom(flags) && !flags.requireCovered;
  const requirements = await loadRequirements(flags.requirements).catch((thrown) => {
    if (!isOptional || !(thrown instanceof UatError) || thrown.code === 'FILE_UNREADABLE') throw thrown;
    invocation.io.stderr.write(`The requirements are not listed in the report. ${oneLine(thrown.message)}\n`);
    return [];
  });
  const { text: hide } = new Redactor(withParts(Object.values(secretsFrom(invocation))));
  if (requirements.length > 0) return requirements.map((each) => ({ ...each, text: hide(each.text) }));
  if (isOptional) return undefined;
  throw usageError(
    `No requirement was found in ${flags.requirements.join(', ')}.`,
    'Make each a list item, or start its line with an id, as in "REQ-1: A sent invoice cannot be edited".',
  );
}

export function gatesOf({
  minCoverage,
  clients,
  knownFailures,
  requirements,
  requireCovered,
}: ReportOptions = {}): Gates {
  return compact({
    min_coverage: minCoverage,
    requirements: requirements?.slice(),
    require_covered: requireCovered,
    clients: clients && [...clients],
    known_failures: knownFailures && checkKnownFailures(knownFailures),
  });
}
