import { checkerOf } from '../../core/checkers.js';
import { asTyped, conform, schemaProblem } from '../../core/documents/conform.js';
import { formatProblem, isError, type Location, type Problem } from '../../core/documents/problems.js';
import { UatError } from '../../core/errors.js';
import { field, isObject, type Json, type JsonObject, nestsDeeperThan } from '../../core/json.js';
import { asText, parseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { formatPath } from '../../core/path.js';
import { step } from '../../core/pointer.js';
import { count } from '../../core/text.js';
import { GOAL, withCounts } from '../derive.js';
import { PLAN_CHECK, planSchema } from '../schema.js';
import { expandShort, isShort } from '../short.js';
import { PLAN_FORMAT_VERSION, type Plan } from '../types.js';
import { flagsInto, RULES } from './rules.js';
import { lintGivens, lintVariables } from './variables.js';

export interface Checked {
  /** Present when there is no error. */
  plan?: Plan;
  problems: Problem[];
}

/** What a file adds: a `name` for a short plan, and the `loose` variables, whose absence stops only their own tests. */
interface Origin {
  name?: string;
  /** It is plain, shallow JSON that nobody else holds, so it need not be copied or measured. */
  isFresh?: boolean;
  loose?: ReadonlySet<string>;
}

/** Finds every problem in a document at once. Variables are checked only when `supplied` says which are given. */
export function checkPlan(
  document: unknown,
  supplied?: readonly string[],
  { name = 'Tests', loose, isFresh }: Origin = {},
): Checked {
  const problems: Problem[] = [];
  const flags = flagsInto(problems);
  const refusal = whyNotAPlan(document, isFresh);
  if (refusal) flags.error('not_a_plan', [], ...refusal);
  if (refusal || !isObject(document)) return { problems };

  const tidied = tidy(isFresh ? document : plainCopy(document));
  if (isShort(document)) {
    const { plan, placed } = expandShort(tidied, name);
    const whole = checkPlan(plan, supplied);
    const all = placed(whole.problems);
    return { plan: all.some(isError) ? undefined : whole.plan, problems: all };
  }

  const value = conform(tidied, planSchema, problems) as JsonObject;
  const validator = checkerOf(PLAN_CHECK);
  const broken = validator(value) ? [] : (validator.errors ?? []);
  const errors = broken.map((error) => schemaProblem(error, (path) => subjectAt(value, path)));
  const places = new Set<string>();
  for (const [i, error] of errors.entries()) {
    // A value of the wrong type is also not in its enum: say it once.
    if (broken[i]?.keyword === 'required' || !places.has(error.path.join())) problems.push(error);
    places.add(error.path.join());
  }

  const plan = errors.length === 0 ? (value as unknown as Plan) : soundPart(value, places);
  for (const rule of RULES) rule(plan, flags);
  lintGivens(plan, flags);
  if (supplied) lintVariables(plan, supplied, flags, loose);
  return problems.some(isError) ? { problems: asTyped(problems) } : { plan: withCounts(plan), problems };
}

/** The plan, or one error that lists all that is wrong with it. */
export function planOrThrow({ plan, problems }: Checked): Plan {
  if (plan) return plan;
  const errors = problems.filter(isError);
  const shown = errors.slice(0, 50).map(formatProblem).join('\n\n');
  throw new UatError('INVALID_PLAN', `The plan has ${count(errors.length, 'error')}.\n\n${shown}`, {
    suggestion: 'Mend the plan as described. "mcp-uat lint" checks it without running it.',
  });
}

function whyNotAPlan(document: unknown, isShallow = false): [message: string, suggestion: string] | undefined {
  const start = 'Make one with: mcp-uat plan -o plan.yaml -- <server command>';
  if (document === null) return ['The plan is empty.', start];
  if (!isObject(document))
    return ['This is not a plan: a plan is a mapping with tests, or with metadata and phases.', start];
  if (!isShallow && nestsDeeperThan(document, limits.nesting))
    return [`The plan nests more than ${limits.nesting} levels deep.`, 'Make it flatter.'];
  // Ids allow no more, and checking each of a million would take minutes.
  const phases = objects(document.phases);
  if (phases.length > 1000 || phases.reduce((sum, { tests }) => sum + objects(tests).length, 0) > 100_000)
    return ['The plan has more phases or tests than ids allow.', 'Split it: 100 phases, of 999 tests each.'];
  if (field(document.summary, 'total_tests') !== undefined) {
    return ['These are the results of a run, not a plan.', 'Read them with: mcp-uat report <file>'];
  }
  const format = asText(document.format_version ?? PLAN_FORMAT_VERSION);
  if (Number(format) > PLAN_FORMAT_VERSION) {
    const message = `The plan has format_version ${format}, and this release reads up to ${PLAN_FORMAT_VERSION}.`;
    return [message, 'Upgrade mcp-uat.'];
  }
  return undefined;
}

function plainCopy(document: JsonObject): JsonObject {
  const exact = (_key: string, value: unknown) => (typeof value === 'bigint' ? parseJson(String(value)) : value);
  return JSON.parse(JSON.stringify(document, hasBigInt(document) ? exact : undefined));
}

/** YAML reads `version: 1.0` as the number 1, and people leave the time or the zone out of a date. */
function tidy(tidied: JsonObject): JsonObject {
  if (tidied.version === 1 || tidied.version === '1') tidied.version = '1.0';
  const { metadata } = tidied;
  if (isObject(metadata) && typeof metadata.generated_at === 'string') {
    const parts = /^(\d{4}-\d\d-\d\d)(?:[Tt ] *(\d\d:\d\d)(:\d\d(?:\.\d+)?)? *(?:[Zz]|UTC|([+-]\d\d):?(\d\d))?)?$/;
    const [, date, time = '00:00', seconds = ':00', hours, minutes] = parts.exec(metadata.generated_at.trim()) ?? [];
    if (date) metadata.generated_at = `${date}T${time}${seconds}${hours ? `${hours}:${minutes}` : 'Z'}`;
  }
  for (const phase of objects(tidied.phases)) objects(phase.tests).forEach(tidyTest);
  return tidied;
}

const hasBigInt = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some(hasBigInt) : typeof value === 'bigint';

/** `poll: true` and `poll: 5000` are short for a mapping. A goal needs no call of its own. */
function tidyTest(test: JsonObject): void {
  const { poll, answers, covers } = test;
  if (typeof covers === 'number') test.covers = String(covers);
  if (test.goal !== undefined) Object.assign(test, { tool: test.tool ?? GOAL, parameters: test.parameters ?? {} });
  if (isObject(answers) && typeof answers.elicitation === 'string')
    answers.elicitation = answers.elicitation.toLowerCase();
  if (typeof poll === 'object' || poll === undefined) return;
  const word = String(poll).trim().toLowerCase();
  const [, amount, unit] = /^(-?\d+(?:\.\d+)?) ?(ms|s)?$/.exec(word) ?? [];
  if (amount) test.poll = { timeout_ms: unit === 's' ? Math.round(Number(amount) * 1000) : Number(amount) };
  else if (/^(true|yes|on)$/.test(word)) test.poll = {};
  else if (/^(false|no|off)$/.test(word)) delete test.poll;
}

function objects(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.map((item) => (isObject(item) ? item : {})) : [];
}

/** `"mode" of P01-002`, which is easier to find than `phases[1].tests[1].mode`. */
function subjectAt(plan: JsonObject, path: Location): string {
  if (path.length === 0) return 'The plan';
  let owner = '';
  let rest = path;
  let node: Json | undefined = plan;
  for (const [depth, key] of path.slice(0, 4).entries()) {
    node = step(node, key);
    const id = field(node, 'id');
    if (typeof key === 'number' && typeof id === 'string' && /^\D/.test(id))
      [owner, rest] = [id, path.slice(depth + 1)];
  }
  return owner && rest.length > 0 ? `"${formatPath('', rest)}" of ${owner}` : owner;
}

/** The plan with every broken field replaced, so that the other rules can still find their problems. */
function soundPart(plan: JsonObject, brokenPlaces: ReadonlySet<string>): Plan {
  const under = (prefix: string) => [...brokenPlaces].filter((place) => place.startsWith(prefix));
  const brokenTestFields = new Set(under('phases,').map((place) => place.split(',').slice(0, 5).join()));
  const text = (value: Json | undefined, otherwise: string) => (typeof value === 'string' ? value : otherwise);
  const phases = objects(plan.phases).map((phase, p) => ({
    id: text(phase.id, `phases[${p}]`),
    prerequisites: Array.isArray(phase.prerequisites) ? phase.prerequisites.map(asText) : [],
    tests: objects(phase.tests).map((test, t) => {
      const sound = Object.entries(test).filter(([key]) => !brokenTestFields.has(`phases,${p},tests,${t},${key}`));
      const defaults = { name: '', tool: '', parameters: {}, pass_criteria: ['Call succeeds'] };
      return { ...defaults, ...Object.fromEntries(sound), id: text(test.id, `phases[${p}].tests[${t}]`) };
    }),
  }));
  const tool_inventory = objects(plan.tool_inventory).map((tool) => ({ name: text(tool.name, '') }));
  return { metadata: isObject(plan.metadata) ? plan.metadata : {}, tool_inventory, phases } as unknown as Plan;
}
