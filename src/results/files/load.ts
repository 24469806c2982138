import type { ErrorObject } from 'ajv';
import { checkerOf, vouchedFor } from '../../core/checkers.js';
import { checkJsonBulk } from '../../core/documents/bulk.js';
import { asChoice, type FormatSchema } from '../../core/documents/conform.js';
import { isError } from '../../core/documents/problems.js';
import { messageOf, UatError } from '../../core/errors.js';
import { field, isObject, type Json, nestsDeeperThan } from '../../core/json.js';
import { parseJson, preview, tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { formatPath } from '../../core/path.js';
import { pointerPath } from '../../core/pointer.js';
import { dropSeal } from '../../core/seal.js';
import { oneLine } from '../../core/text.js';
import { RESULTS_FORMAT_VERSION, type RunResults } from '../types.js';
import { fromJournal } from './from-journal.js';
import { RESULTS_FILE as FILE } from './locate.js';
import { RESULTS_CHECKS, RESULTS_SCHEMA } from './schema.js';

const USE_RESULTS = `Use the ${FILE} that "mcp-uat run" wrote, or what Executor.run() returned.`;
const CUT_SHORT = "If the file was cut short or edited, restore it, or give the run's folder, which has its journal.";

/** Results from the text of their file, or of a journal. */
export async function parseResults(text: string, file: string): Promise<RunResults> {
  if (isJournal(text)) {
    checkJsonBulk(text, file);
    const results = fromJournal(text);
    if (results) return checkResults(results, file);
    throw invalid(`The journal ${file} ends before its run began.`, 'Start the run again.');
  }
  const document = await parse(text, file);
  dropSeal(document);
  // In YAML, `version: 1.0` is the number 1.
  if (isObject(document) && document.version === 1) document.version = '1.0';
  const results = await checkResults(tidy(document, RESULTS_SCHEMA as FormatSchema), file, { fillDefaults: true });
  // YAML that is cut at the end of a line is still valid, and must not pass for a whole run.
  const [held, counted] = [results.phases.flatMap(({ tests }) => tests).length, results.summary.total_tests];
  if (held < counted) throw invalid(`${file} is cut short: it holds ${held} of its ${counted} tests.`, CUT_SHORT);
  return results;
}

function isJournal(text: string): boolean {
  const [header = ''] = /\S[^\n]*/.exec(text) ?? [];
  return header.includes('"journal_version"') && field(tryParseJson(header), 'journal_version') !== undefined;
}

/** `value` as results. `name` starts the message of the `INVALID_RESULTS` error when it is something else. */
export async function checkResults(value: unknown, name: string, { fillDefaults = false } = {}): Promise<RunResults> {
  if (vouchedFor.has(value as object)) return value as RunResults;
  const version = field(value, 'format_version');
  if (value instanceof Promise) throw invalid(`${name} is a promise.`, 'Await it first.');
  if (typeof value === 'string' && !fillDefaults)
    throw invalid(`${name} is a string.`, 'Read a file with loadResults().');
  if (!isObject(value)) throw invalid(`${name} does not hold the results of a run.`);
  if ('tool_inventory' in value || (field(value.metadata, 'generated_at') && !value.summary)) {
    throw invalid(`${name} is a plan, not the results of a run.`, 'Run it with "mcp-uat run", then report on that.');
  }
  if ('verdict' in value && !value.metadata) throw invalid(`${name} is a report, not the results of a run.`);
  if (typeof version === 'number' && version > RESULTS_FORMAT_VERSION) {
    const message = `${name} has format_version ${version}, and this mcp-uat reads up to ${RESULTS_FORMAT_VERSION}.`;
    throw invalid(message, 'Upgrade mcp-uat.');
  }
  // A reply may nest as deeply as the limit allows, and the results hold it some levels down.
  if (nestsDeeperThan(value, 2 * limits.nesting))
    throw invalid(`${name} nests more than ${2 * limits.nesting} levels deep, or contains itself.`);
  const validate = checkerOf<RunResults>(fillDefaults ? RESULTS_CHECKS.filling : RESULTS_CHECKS.plain);
  if (validate(value)) return value;
  const why = validate.errors?.map(explain).join('; ');
  throw invalid(`${name} does not hold valid results: ${why}.`, fillDefaults ? CUT_SHORT : USE_RESULTS);
}

function invalid(message: string, suggestion = USE_RESULTS, cause?: unknown): UatError {
  return new UatError('INVALID_RESULTS', message, { suggestion, cause });
}

async function parse(text: string, file: string): Promise<Json> {
  if (text.trim() === '') throw invalid(`${file} is empty.`);
  const isJson = !/\.ya?ml$/i.test(file) && (/\.json$/i.test(file) || /^\s*[{[]/.test(text));
  if (isJson) checkJsonBulk(text, file);
  let cause: unknown;
  try {
    if (isJson) return parseJson(text);
  } catch (thrown) {
    cause = thrown;
  }
  const suggestion = CUT_SHORT;
  // The reader of plans takes comments and names the line, but it is too slow for a large file that was cut short.
  if (isJson && text.length > limits.editedResultsChars) {
    throw invalid(`${file} is not valid JSON: ${oneLine(messageOf(cause))}.`, suggestion, cause);
  }
  const { readDocument } = await import('../../core/documents/document.js');
  const { value = null, problems } = readDocument(text, isJson ? 'results.json' : 'results.yaml');
  const problem = problems.find(isError);
  const format = isJson ? 'JSON' : 'YAML';
  if (!problem) return value;
  const why = oneLine(problem.message.replace(`Not valid ${format}: `, '').replace(/\.$/, ''));
  throw invalid(
    `${file} is not valid ${format}: ${why}, at line ${problem.line}.`,
    `${problem.suggestion} ${suggestion}`,
    cause,
  );
}

/** Brings `PASS` to `pass`, a lone criterion to a list, and the id `7` to text. Replies stay as they are. */
function tidy(value: Json, { type, enum: choices, items, properties = {} }: FormatSchema): Json {
  if (choices && typeof value === 'string') return asChoice(value, choices);
  if (type === 'string' && typeof value === 'number') return String(value);
  if (items && (Array.isArray(value) || isObject(value))) return [value].flat().map((item) => tidy(item, items));
  if (!isObject(value)) return value;
  for (const [key, schema] of Object.entries(properties)) {
    const item = value[key];
    if (item !== undefined) value[key] = tidy(item, schema);
  }
  return value;
}

function explain({ instancePath, keyword, params, message, data }: ErrorObject): string {
  const steps = pointerPath(instancePath).map((key) => (typeof key === 'string' ? oneLine(key, 60) : key));
  if (keyword === 'required') return `${formatPath('', [...steps, params.missingProperty])} is missing`;
  const allowed: Json[] | undefined = keyword === 'const' ? [params.allowedValue] : params.allowedValues;
  const rule = allowed ? `must be ${allowed.map((value) => preview(value)).join(' or ')}` : message;
  const found = ['string', 'number', 'boolean', 'object'].includes(typeof data)
    ? preview(data as Json, 60)
    : typeof data;
  return `${formatPath('', steps)} ${rule}, not ${oneLine(found)}`;
}
