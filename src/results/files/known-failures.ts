import { checkLineBulk } from '../../core/documents/bulk.js';
import { formatProblem, isError, type Problem } from '../../core/documents/problems.js';
import { UatError } from '../../core/errors.js';
import { readText } from '../../core/files.js';
import { field, isBigInteger, isObject, type Json } from '../../core/json.js';
import { asText } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { usageError } from '../../core/options.js';
import { formatPath } from '../../core/path.js';
import { didYouMean } from '../../core/suggest.js';
import type { KnownFailure } from '../types.js';

export const KNOWN_FAILURES_FORMAT_VERSION = 2;

export type { KnownFailure };

const FIELDS = ['finding', 'title', 'test', 'tool', 'fingerprint', 'reason'];
/** Other words that people use for the same fields. */
const SYNONYMS: Record<string, string> = { id: 'test', test_id: 'test', name: 'test', note: 'reason', issue: 'reason' };
const FIX =
  'Write each entry as "- finding: <id>" or "- test: <name or id>". "mcp-uat report <results> --format known-failures" writes a whole list.';

/**
 * Reads a known-failures file: YAML or JSON with a list under `known_failures`, a bare list, or one test a line.
 *
 * @throws UatError `INVALID_CONFIG`, with the line of each mistake.
 */
export async function loadKnownFailures(file: string): Promise<KnownFailure[]> {
  const text = await readText(file, 'known-failures file', limits.planBytes);
  checkLineBulk(text, file);
  const lines = text
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);
  if (!lines.some((line) => /^([-[{`]|["']?[\w -]{1,20}["']?\s*:(\s|$))/.test(line)))
    return lines.map((test) => ({ test }));
  const { readDocument } = await import('../../core/documents/document.js');
  const document = readDocument(text, file, [], () => true);
  const problems: Problem[] = document.problems.filter(isError);
  const entries = problems.length > 0 ? [] : entriesIn(document.value ?? null, problems);
  if (problems.length === 0) return entries;
  const message = problems
    .slice(0, 20)
    .map((problem) => formatProblem(document.place(problem)))
    .join('\n\n');
  throw new UatError('INVALID_CONFIG', message, { suggestion: `Mend ${file}.` });
}

/** A list that was given in code. */
export function checkKnownFailures(given: readonly (KnownFailure | string)[]): KnownFailure[] {
  const problems: Problem[] = [];
  const entries = entriesIn(given as Json, problems);
  if (!problems[0]) return entries;
  throw usageError(
    `${formatPath('knownFailures', problems[0].path)}: ${problems[0].message}`,
    "Pass a list such as [{ test: 'P01-002' }], or await loadKnownFailures(file).",
  );
}

/** The entries of a list or a whole document. A mistake could accept the wrong failure, so each is a problem. */
function entriesIn(value: Json, problems: Problem[]): KnownFailure[] {
  const complain = (path: Problem['path'], message: string, suggestion = FIX) => {
    problems.push({ severity: 'error', code: 'known_failures', path, message, suggestion });
    return [];
  };
  if (Number(field(value, 'format_version')) > KNOWN_FAILURES_FORMAT_VERSION)
    return complain(['format_version'], 'A later mcp-uat wrote this file.', 'Upgrade mcp-uat.');
  const key = isObject(value) ? Object.keys(value).find((name) => /^known[ _-]?failures$/i.test(name)) : undefined;
  const list = key === undefined ? value : field(value, key);
  const root = key === undefined ? [] : [key];
  if (list === null) return [];
  if (!Array.isArray(list)) return complain(root, 'There is no list of known_failures.');
  return list.flatMap((item, i): KnownFailure | never[] => {
    const entry: Record<string, string> = {};
    for (const [name, given] of Object.entries(isObject(item) ? item : { test: item })) {
      const meant = FIELDS.includes(name.toLowerCase()) ? name.toLowerCase() : field(SYNONYMS, name.toLowerCase());
      if (typeof meant !== 'string')
        complain(
          [...root, i, name],
          `There is no field "${name}".`,
          `${didYouMean(name, FIELDS)}The fields are ${FIELDS.join(', ')}.`,
        );
      else if (typeof given === 'string' || typeof given === 'number' || isBigInteger(given))
        entry[meant] = name === 'id' ? (entry[meant] ?? asText(given)) : asText(given);
      else if (given !== undefined && !(given === null && meant === 'reason'))
        complain([...root, i, name], `${name} must be text.`);
    }
    return entry.finding || entry.test || entry.fingerprint
      ? entry
      : complain([...root, i], 'This entry names no test, finding or fingerprint.');
  });
}
