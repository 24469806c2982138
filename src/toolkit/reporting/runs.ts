import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { checkJsonBulk } from '../../core/documents/bulk.js';
import { messageOf } from '../../core/errors.js';
import { nestsDeeperThan } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import { parseResults } from '../../results/files/load.js';
import { fileAmong } from '../../results/files/locate.js';
import type { RunResults } from '../../results/types.js';
import { ToolError } from '../errors.js';
import type { Root } from '../root.js';
import { fromCucumber } from './cucumber.js';
import { asResults, type ForeignRun } from './foreign.js';
import { fromPlaywright } from './playwright.js';

const FORMATS = "mcp-uat's results, JUnit XML, Playwright JSON or Cucumber JSON";
const MOST_FILES = 500;
/** What the start of a report has, and another document does not. */
const REPORT_SIGN = /<testsuites?\b|plan_file|"(suites|elements|rootDir|configFile)"\s*:/;

type Read = { file: string; savedAt: Date } & ({ ours: RunResults } | { foreign: ForeignRun });

/** Where each run came from, for the paths of its attachments. */
export const runFiles = new WeakMap<RunResults, string>();

/**
 * The runs in a results file, a folder of them, or a document that is given as text; oldest first. A file in a folder
 * that may be results and cannot be read goes to `onWarning`.
 */
export async function readRuns(
  source: string,
  root: Root,
  onWarning?: (message: string) => void,
): Promise<RunResults[]> {
  if (/^\s*[{[<]/.test(source)) return runsOf([await parse(source, 'The text that was given', new Date())], root);
  const path = await root.existing(source, 'results file');
  if (!(await stat(path)).isDirectory()) return runsOf([await read(path, root)], root);
  const found: Read[] = [];
  const leaveOut = (thrown: unknown) => void onWarning?.(`Left out: ${messageOf(thrown)}`);
  for (const file of await filesIn(path)) {
    const text = (await resultsText(file, root).catch(leaveOut)) ?? '';
    const head = text.slice(0, 5000);
    if (!REPORT_SIGN.test(head) || /"verdict"\s*:/.test(head)) continue;
    await read(file, root, text).then((run) => found.push(run), leaveOut);
  }
  if (found.length > 0) return runsOf(found, root);
  throw new ToolError(
    'FILE_NOT_FOUND',
    `No test results were found in ${oneLine(source)}.`,
    `Give a file or a folder with ${FORMATS}.`,
  );
}

/** The folder in which the earlier runs of a results file would be. */
export function folderOfRuns(file: string): string {
  return fileAmong([basename(file)]) ? dirname(dirname(file)) : dirname(file);
}

async function filesIn(folder: string): Promise<string[]> {
  const reports = async (path: string) => {
    const names = (await readdir(path).catch(() => [])).sort();
    const own = fileAmong(names);
    return {
      names,
      own,
      files: (own ? [own] : names.filter((name) => /\.(xml|json|ya?ml)$/i.test(name))).map((name) => join(path, name)),
    };
  };
  const { names, own, files } = await reports(folder);
  if (!own)
    for (const name of names.filter((each) => each !== 'node_modules'))
      files.push(...(await reports(join(folder, name))).files);
  return files.slice(-MOST_FILES);
}

/** The journal of a run that was killed may end anywhere. */
const resultsText = (path: string, root: Root) => root.readText(path, 'results file', limits.resultsBytes, true);

async function read(path: string, root: Root, text?: string): Promise<Read> {
  return parse(text ?? (await resultsText(path, root)), root.relative(path), (await stat(path)).mtime);
}

async function parse(text: string, file: string, savedAt: Date): Promise<Read> {
  const invalid = (why: string) => new ToolError('INVALID_FILE', `${file} ${why}.`, `Give ${FORMATS}.`);
  if (/^\s*</.test(text)) {
    const { fromJunit } = await import('./junit.js');
    const foreign = await Promise.resolve(text)
      .then(fromJunit)
      .catch((thrown: unknown) => {
        throw invalid(`is not valid XML: ${oneLine(messageOf(thrown).split('\n')[0] ?? '')}`);
      });
    if (foreign) return { file, savedAt, foreign };
    throw invalid('is XML, but has no testsuite');
  }
  if (/^\s*[[{]/.test(text)) checkJsonBulk(text, file);
  const document = /^\s*\[|"suites"/.test(text) ? tryParseJson(text) : undefined;
  const foreign =
    document && !nestsDeeperThan(document, limits.nesting) && (fromPlaywright(document) ?? fromCucumber(document));
  return foreign ? { file, savedAt, foreign } : { file, savedAt, ours: await parseResults(text, file) };
}

/** Some runners write a file for each class. Files in one folder that have no test in common are one run. */
function runsOf(files: Read[], root: Root): RunResults[] {
  const merged: Read[] = [];
  const keys = ({ tests }: ForeignRun) => tests.map(({ tool, name }) => `${tool} ${name}`);
  for (const next of files) {
    const last = merged.at(-1);
    const [a, b] = [last, next].map((each) => (each && 'foreign' in each ? each.foreign : undefined));
    const had = new Set(a && keys(a));
    const isRest = a && b && a.format === b.format && !keys(b).some((key) => had.has(key));
    if (last && isRest && dirname(last.file) === dirname(next.file))
      Object.assign(a, { tests: [...a.tests, ...b.tests], duration_ms: undefined, error: a.error ?? b.error });
    else merged.push(next);
  }
  const runs = merged.map((each) => {
    const run = 'ours' in each ? each.ours : asResults(each.foreign, each.file, each.savedAt);
    runFiles.set(run, join(root.path, each.file));
    return run;
  });
  return runs.sort((a, b) => Date.parse(a.metadata.started_at) - Date.parse(b.metadata.started_at));
}
