import { Executor } from '../../agents/executor.js';
import { EXIT } from '../../core/exit-codes.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { stringifyJson } from '../../core/json-text.js';
import { usageError } from '../../core/options.js';
import { formatPath } from '../../core/path.js';
import { REDACTED } from '../../core/secrets/redaction.js';
import { didYouMean } from '../../core/suggest.js';
import { escapeTemplate } from '../../core/template.js';
import { oneLine, printable, words } from '../../core/text.js';
import { REQUESTS } from '../../mcp/requests.js';
import { bareToolName } from '../../mcp/tools.js';
import { addTests } from '../../plan/add.js';
import { checkPlan, planOrThrow } from '../../plan/lint/check.js';
import { howToGive, Withheld } from '../../plan/withheld.js';
import type { TestResult } from '../../results/types.js';
import { testsOf } from '../../results/verdict.js';
import type { Invocation } from '../invocation.js';
import { pairs, suppliedNames, typed } from '../settings.js';
import { onStage } from '../stage.js';

const MOST_CRITERIA = 8;

/** Exits with 1 if the server refuses the call or breaks. */
export async function run(invocation: Invocation): Promise<number> {
  const { file: tool, files, flags, io } = invocation;
  if (files.slice(1).some((word) => !/^[^=]+=/.test(word)))
    throw usageError('An argument is not in the form key=value.', 'Write: mcp-uat call TOOL id=7 -- <server command>');
  const given = pairs(files.slice(1), 'call', 'key=value');
  const work: Parameters<typeof onStage<number>>[1] = async (
    { server, progress, signal },
    { variables = {}, secrets, timeoutMs },
  ) => {
    const tools = await server.listTools({ signal, timeoutMs });
    const known = tools.find(({ name }) => name === bareToolName(tool));
    const names = tools.map(({ name }) => name);
    if (!known && !REQUESTS.some((request) => request === tool))
      throw usageError(
        `The server has no tool "${tool}".`,
        `${didYouMean(tool, names)}It has ${oneLine(names.join(', '), 1000)}.`,
      );
    const withheld = new Withheld({ ...variables, ...secrets });
    const parameters = withheld.inValues(argumentsFrom(given, known?.inputSchema), () => true);
    const test = { tool, parameters, pass_criteria: ['Call succeeds'] };
    const plan = planOrThrow(
      checkPlan({ tests: [test] }, [...suppliedNames(flags), ...Object.keys(withheld.variables)]),
    );
    const options = { variables: { ...variables, ...withheld.variables }, secrets, timeoutMs, signal, replay: false };
    const result = testsOf(await new Executor().run(plan, server, options))[0] as TestResult;
    const { response, status, error_details = result.skip_reason } = result;
    if (typeof response === 'string') io.stdout.write(`${printable(response)}\n`);
    else if (response !== undefined) io.stdout.write(`${stringifyJson(response, 2)}\n`, 'json');
    if (status !== 'pass') progress.line(printable(error_details ?? status));
    if (flags.save && response !== undefined) {
      const name = oneLine(
        [tool, ...Object.entries(parameters).map(([key, value]) => `${key}=${stringifyJson(value)}`)].join(' '),
        100,
      );
      await addTests(flags.save, { name, ...test, pass_criteria: criteriaFor(result) });
      progress.line(`Added to ${flags.save}. Its criteria say what came back: edit them to say what must hold.`);
      for (const [variable, value] of Object.entries(withheld.variables))
        progress.line(`A secret was saved as \${${variable}}. To run it, ${howToGive(variable, value)}`);
    }
    if (signal.aborted) return EXIT.interrupted;
    return status === 'pass' ? EXIT.passed : status === 'fail' ? EXIT.failed : EXIT.undecided;
  };
  return onStage(invocation, work, false);
}

/** `address.zip=01234` is nested. A value is JSON where it can be, unless the schema asks for text. */
function argumentsFrom(given: Record<string, string>, schema: unknown): JsonObject {
  const read = typed(given);
  const put = (into: Json | undefined, [key = '', ...rest]: string[], within: unknown, written: string): JsonObject => {
    const own = field(field(within, 'properties'), key);
    const types = [field(own, 'type'), ...[field(own, 'anyOf') ?? []].flat().map((one) => field(one, 'type'))].flat();
    const isText =
      types.includes('string') &&
      types.every((type) => !type || type === 'string' || (type === 'null' && given[written] !== 'null'));
    const value = rest.length > 0 ? put(field(into, key), rest, own, written) : (isText ? given : read)[written];
    return { ...(isObject(into) && into), [key]: value ?? null };
  };
  const keysOf = (name: string) => (field(field(schema, 'properties'), name) ? [name] : name.split('.'));
  return Object.keys(given).reduce<JsonObject>((all, name) => put(all, keysOf(name), schema, name), {});
}

/** What the reply shows, less what will differ in the next run. */
function criteriaFor({ status, response = null, failure_kind }: TestResult): string[] {
  if (status !== 'pass') return [failure_kind === 'unexpected_error' ? 'Returns error response' : 'Call succeeds'];
  const varies = (text: string) =>
    /\d{4}-\d\d-\d\d|\d\d:\d\d|[\da-f]{8}/i.test(text) || text.includes(REDACTED) || text.length > 80;
  const about = (value: Json, keys: string[]): string[] => {
    const [path, text] = [escapeTemplate(formatPath('response', keys)), stringifyJson(value)];
    if (isObject(value) && keys.length < 2)
      return Object.entries(value).flatMap(([key, inner]) => about(inner, [...keys, key]));
    if (Array.isArray(value)) return [`${path} is an array`];
    const isFresh =
      isObject(value) || varies(text) || /^(id|uuid|at|time|timestamp)$/.test(words(keys.at(-1) ?? '').at(-1) ?? '');
    return [isFresh ? `${path} exists` : `${path} equals ${escapeTemplate(text)}`];
  };
  const start = typeof response === 'string' ? (/^[^\d\n[]{3,60}/.exec(response.trim())?.[0].trim() ?? '') : undefined;
  const own =
    start === undefined
      ? about(response, [])
      : start
        ? [`Output contains ${escapeTemplate(stringifyJson(start))}`]
        : [];
  return ['Call succeeds', ...own.filter((sentence) => sentence !== 'response exists').slice(0, MOST_CRITERIA)];
}
