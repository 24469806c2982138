import type { Model } from '../claude/model.js';
import type { Usage } from '../claude/usage.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { throwIfInterrupted, UatError } from '../core/errors.js';
import { isObject, type Json } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { checkChoice, checkWholeNumber, invalidOption } from '../core/options.js';
import { Redactor } from '../core/redaction.js';
import { count } from '../core/text.js';
import { checkServer } from '../mcp/connect.js';
import { readListing, sizeOf } from '../mcp/listing.js';
import { LISTS } from '../mcp/requests.js';
import type { ToolServer } from '../mcp/types.js';
import { checkPlan, planOrThrow } from '../plan/check.js';
import { EXECUTION_MODES, type ExecutionMode, type Plan, type Warning } from '../plan/types.js';
import { testsIn } from '../plan/wiring.js';
import { Adviser } from './planning/advice/adviser.js';
import { findArguments } from './planning/advice/arguments.js';
import { writeScenarios } from './planning/advice/scenarios.js';
import { assemble } from './planning/assemble.js';
import { categorise } from './planning/categories.js';
import { planDocument } from './planning/document.js';
import { assume } from './planning/explore/assume.js';
import { explore } from './planning/explore/explore.js';
import { Lab } from './planning/explore/lab.js';
import { withUndeclaredParameters } from './planning/explore/undeclared.js';
import { applyValues, checkToolNames } from './planning/given.js';
import { inventoryEntry, untestedTools } from './planning/inventory.js';
import { Knowledge } from './planning/knowledge.js';
import { listedBudget, listedNames, listedParameters, listedSections } from './planning/listed/sections.js';
import { Survey } from './planning/listed/survey.js';
import { definitionWarnings } from './planning/model/definitions.js';
import { operationsOf } from './planning/model/operations.js';
import { forbiddenOperations } from './planning/model/permissions.js';
import { modelServer } from './planning/model/resources.js';
import type { Operation } from './planning/model/types.js';
import { Script } from './planning/script.js';
import { Revision } from './planning/update.js';
import { Desk } from './planning/write/desk.js';
import { writeSections } from './planning/write/write.js';

/** Who helps a {@link Planner}. */
export interface PlannerOptions {
  /** Finds arguments where rules cannot, and adds scenarios. Without it, rules write the whole plan. */
  model?: Model;
}

/** What to plan, and what the planner may do to find out. */
export interface PlanOptions {
  /** How much to test. The default is `standard`. */
  executionMode?: ExecutionMode;
  /** Also create things, and change and delete what was created. Without it, only tools that read are called. */
  allowWrites?: boolean;
  /** Tools to call and resources to read although they look unsafe, by their whole names. */
  include?: string[];
  /** Tools, resources and prompts to leave alone. `*` is a wildcard. */
  exclude?: string[];
  /** Arguments that cannot be guessed, by `parameter` or `tool.parameter`. They may hold `${NAME}`. */
  values?: Record<string, Json>;
  /** What `${NAME}` in `values` stands for while exploring. The plan keeps the reference. */
  variables?: Record<string, Json>;
  /** Variables whose values appear in no output. */
  secrets?: Record<string, string>;
  /** The same seed gives the same tests for the same server. */
  seed?: number;
  /** With `false`, no tool is called and the plan comes from the tool list alone. */
  explore?: boolean;
  /** The most calls to make while exploring, cleanup aside. The default is 200 and 100 more for each tool, plus what resources and prompts need. */
  maxCalls?: number;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** The text of a README, stories or acceptance criteria, to write scenarios from. It needs a model. */
  requirements?: string | string[];
  /** An earlier plan. It is returned with its own tests unchanged, and with tests for new and changed tools. */
  update?: Plan;
  /** Ends planning. What exploring has made is still deleted. */
  signal?: AbortSignal;
}

/** What a {@link Planner} announces, as plain JSON. */
export type PlannerEvent = { run_id: string; at: string } & PlannerNews;

type PlannerNews =
  | { type: 'plan:start'; server_name: string; tool_count: number }
  | { type: 'plan:call'; tool: string; calls: number }
  | { type: 'plan:usage'; usage: Usage }
  | { type: 'plan:end'; test_count: number; calls: number };

/** Writes an acceptance plan from a server's tools, resources and prompts. */
export class Planner extends EventEmitter<Listeners<PlannerEvent>> {
  readonly #model: Model | undefined;

  constructor({ model }: PlannerOptions = {}) {
    super();
    if (model !== undefined && typeof model?.send !== 'function')
      throw invalidOption('model', model, 'Pass what claude() returns.');
    this.#model = model;
  }

  /**
   * Models the server, explores it within what `options` allow, and writes the plan.
   *
   * @throws UatError for a bad option, a server that lists nothing, or an interruption.
   */
  async plan(server: ToolServer, options: PlanOptions = {}): Promise<Plan> {
    checkServer(server);
    checkOptions(options);
    const requirements = requirementsOf(options, this.#model);
    const old = options.update && planOrThrow(checkPlan(options.update));
    const { executionMode = old?.metadata.execution_mode ?? 'standard', seed = old?.metadata.seed ?? 1 } = options;
    const { values = {}, variables, secrets = {}, timeoutMs, signal } = options;
    const { tools, ...listed } = await offeredBy(server, options);
    const revision = old && new Revision(old, tools);

    const idle = checkToolNames(tools, options, listedNames(listed.listing));
    const understood = options.explore === false ? tools : await withUndeclaredParameters(tools, server, options);
    const { operations } = modelServer(operationsOf(understood));
    applyValues(operations, values, listedParameters(listed.listing));
    const forbidden = forbiddenOperations(operations, options);
    const knowledge = new Knowledge(
      operations.filter((op) => !forbidden.has(op)),
      seed,
    );
    const subjects = knowledge.operations.filter((op) => revision?.tools.has(op.tool.name) ?? true);

    const maxCalls = options.maxCalls ?? 200 + 100 * tools.length + listedBudget(listed.listing);
    const tell = (news: PlannerNews) => announce(this, { ...news, run_id: lab.runId, at: new Date().toISOString() });
    const onCall = (tool: string, calls: number) => tell({ type: 'plan:call', tool, calls });
    const lab = new Lab(server, knowledge, {
      maxCalls,
      variables: { ...variables, ...secrets },
      timeoutMs,
      signal,
      onCall,
    });
    const explores = options.explore !== false && subjects.length > 0;
    const desk = new Desk(new Script(knowledge, revision?.firstNumber), executionMode, explores ? lab : undefined);
    tell({ type: 'plan:start', server_name: server.info.name, tool_count: tools.length });

    const redactor = new Redactor(() => [...Object.values(secrets), ...server.secrets]);
    const hasNews = subjects.length > 0 || requirements.length > 0;
    const adviser = this.#model && hasNews ? new Adviser(this.#model, redactor, requirements, signal) : undefined;
    const stopIfInterrupted = () =>
      throwIfInterrupted(
        signal,
        'Planning',
        leftByPlanner(lab).map(({ message }) => redactor.text(message)),
      );
    const writing = exploreAndWrite(desk, operations, subjects, adviser);
    const { categories, sections } = await writing.finally(() => lab.cleanUp()).finally(stopIfInterrupted);
    if (adviser?.usage) tell({ type: 'plan:usage', usage: adviser.usage });
    const survey = new Survey(server, options.explore === false ? undefined : lab, {
      ...options,
      executionMode,
      values,
      known: old ? testsIn(old) : [],
      holdsSecret: (text) => redactor.text(text) !== text,
    });
    const extra = await listedSections(survey, listed, tools).finally(stopIfInterrupted);
    const opening = tools.length === 0 ? extra[0]?.drafts.shift() : undefined;
    sections.splice(-1, 0, ...extra);
    revision?.dropKnown(sections);
    const phases = assemble(desk.script, sections, executionMode, opening);
    const parts = {
      tool_inventory: tools.map((tool) => inventoryEntry(tool, categories.get(tool.name) ?? '')),
      phases,
      untested: untestedTools(operations, phases, forbidden, knowledge),
      warnings: [
        ...definitionWarnings(tools, operations),
        ...idle,
        ...survey.warnings,
        ...explorationWarnings(lab, maxCalls),
        ...(adviser?.warnings ?? []),
      ],
    };
    const fresh = planDocument({ server_name: server.info.name, execution_mode: executionMode, seed }, parts, redactor);
    const plan = revision?.merge(fresh) ?? fresh;
    tell({ type: 'plan:end', test_count: plan.metadata.test_count, calls: lab.calls });
    return plan;
  }
}

function checkOptions({ executionMode, seed, maxCalls, timeoutMs, include, exclude }: PlanOptions): void {
  checkChoice('executionMode', executionMode, EXECUTION_MODES);
  checkWholeNumber('seed', seed, 0);
  checkWholeNumber('maxCalls', maxCalls, 0);
  checkWholeNumber('timeoutMs', timeoutMs, 1);
  for (const [option, names = []] of Object.entries({ include, exclude })) {
    if (!Array.isArray(names) || names.some((name) => typeof name !== 'string'))
      throw invalidOption(option, names, 'Pass a list of tool names.');
  }
}

function requirementsOf({ requirements = [] }: PlanOptions, model: Model | undefined): string[] {
  const texts = [requirements].flat();
  if (texts.some((text) => typeof text !== 'string'))
    throw invalidOption('requirements', requirements, 'Pass a text, or a list of texts.');
  if (texts.length === 0 || model) return texts;
  throw new UatError('INVALID_OPTION', 'Only a model can read requirements, and this planner has none.', {
    suggestion: 'Use new Planner({ model: claude() }).',
  });
}

async function offeredBy(server: ToolServer, { timeoutMs, signal }: PlanOptions) {
  const tools = await server.listTools({ signal });
  const { listing, failures } = await readListing(server, { timeoutMs, signal });
  throwIfInterrupted(signal, 'Planning');
  // A list that kills the server becomes a test, and the tools are still planned.
  if (failures.length > 0 && !server.alive) await server.restart({ signal });
  const brokenList = failures.some(({ method }) => method !== LISTS.templates.method);
  if (tools.length + sizeOf(listing) > 0 || brokenList) return { tools, listing, failures };
  throw new UatError('NO_TOOLS', `${server.info.name} lists no tools, so there is nothing to plan.`, {
    suggestion: 'Check its settings and credentials: some servers list tools only once they have them.',
  });
}

/** Categories are settled in between, since exploring can show that two nouns are one resource. */
async function exploreAndWrite(desk: Desk, operations: Operation[], subjects: Operation[], adviser?: Adviser) {
  const { lab } = desk;
  if (lab) await explore(lab, adviser && ((retry) => findArguments(adviser, lab, retry)));
  else assume(desk.knowledge);
  const categories = categorise(operations);
  const sections = await writeSections(desk, subjects, (op) => categories.get(op.tool.name) ?? '');
  // Nothing may come after the last section's calls.
  if (adviser) sections.splice(-1, 0, await writeScenarios(adviser, desk));
  return { categories, sections };
}

function leftByPlanner(lab: Lab): Warning[] {
  return lab.leftBehind().map(([list, handles]) => ({
    code: 'left_by_planner',
    message: `Planning made ${count(handles.length, 'thing')} that it could not delete, named with ${lab.runId}: ${list} ${preview(handles, 300)}`,
    left_behind: handles.filter(isObject).map((handle) => ({ list, handle })),
  }));
}

function explorationWarnings(lab: Lab, maxCalls: number): Warning[] {
  const left = leftByPlanner(lab);
  const spent = {
    code: 'budget_spent',
    message: `Exploring used all its ${maxCalls} calls, so some tests are weaker. Raise --max-calls.`,
  };
  return lab.exhausted ? [...left, spent] : left;
}
