import type { Model } from '../claude/model.js';
import type { Usage } from '../claude/usage.js';
import { checkContract } from '../contract/file.js';
import type { Contract } from '../contract/types.js';
import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { throwIfInterrupted, UatError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { compact } from '../core/json.js';
import { checkChoice, checkWholeNumber, invalidOption } from '../core/options.js';
import { checkServer } from '../mcp/connect.js';
import { readListing, sizeOf } from '../mcp/listing.js';
import { LISTS } from '../mcp/requests.js';
import type { ToolServer } from '../mcp/types.js';
import { checkPlan, planOrThrow } from '../plan/check.js';
import { EXECUTION_MODES, type ExecutionMode, type Plan, type Warning } from '../plan/types.js';
import { testsIn } from '../plan/wiring.js';
import type { LeftBehind } from '../results/types.js';
import type { RunFolder } from '../run/folder.js';
import { inFolder } from '../run/folder.js';
import { handovers } from '../run/guard/handover.js';
import { Ledger } from '../run/guard/ledger.js';
import { withContract } from '../run/guard/permissions.js';
import { sweep } from '../run/guard/sweep.js';
import type { CleanUpOptions } from '../run/options.js';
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
import { giveUpWriting, guardPlanning, leftByPlanner, planGuard, stamped } from './planning/guarding.js';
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
import { Secrecy } from './planning/secrecy.js';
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
  /** Also create records, and change and delete those. Without it, only tools that are declared to read are called. */
  allowWrites?: boolean;
  /** The server's data may be lost, so any tool may be called. It holds for the runs on this connection too. */
  disposable?: boolean;
  /** What you say about the server's tools, as `loadContract` gives it. */
  contract?: Contract;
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
  /** The most calls to make while exploring, cleanup aside. The guard's reads count. The default is 500 and 300 more for each tool, plus what resources and prompts need. */
  maxCalls?: number;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** The text of a README, stories or acceptance criteria, to write scenarios from. It needs a model. */
  requirements?: string | string[];
  /** An earlier plan. It is returned with its own tests unchanged, and with tests for new and changed tools. */
  update?: Plan;
  /** A folder for the journal of what exploring writes, so that `cleanUp` can follow a crash. */
  directory?: string;
  /** @internal That folder, when the caller has already claimed it and will release it. */
  folder?: RunFolder;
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
    checkContract(options.contract);
    return inFolder(options, () => this.#plan(server, options));
  }

  /** Removes what the planning or the run in `directory` made and still owes, and gives what is left. It needs no plan. */
  async cleanUp(server: ToolServer, options: CleanUpOptions): Promise<LeftBehind[]> {
    checkServer(server);
    const { directory, timeoutMs, signal } = options;
    const ledger = await Ledger.read(directory);
    if (!ledger) return [];
    const { variables, names: secrets, redactor } = new Secrecy(server, [], options);
    const given = { variables, secrets, redactor, directory, timeoutMs };
    return inFolder({ ...options, resume: true }, async () => {
      const { guard } = await guardPlanning(
        server,
        { ...given, permissions: withContract(options, options.contract) },
        ledger,
      );
      return (await sweep(guard, signal)).map((thing) => ({ ...thing, handle: redactor.data(thing.handle) }));
    });
  }

  async #plan(server: ToolServer, options: PlanOptions): Promise<Plan> {
    const requirements = requirementsOf(options, this.#model);
    const old = options.update && planOrThrow(checkPlan(options.update));
    const { executionMode = old?.metadata.execution_mode ?? 'standard', seed = old?.metadata.seed ?? 1 } = options;
    const { timeoutMs, signal } = options;
    const { tools, ...listed } = await offeredBy(server, options);
    const secrecy = new Secrecy(server, tools, options);
    const { values, variables, redactor } = secrecy;
    const revision = old && new Revision(old, tools);

    const permissions = withContract(options, options.contract);
    const idle = checkToolNames(tools, permissions, listedNames(listed.listing));
    let calls = 0;
    const tell = (news: PlannerNews) => announce(this, { ...news, run_id: guard.marker, at: new Date().toISOString() });
    const { guard, state } = await guardPlanning(server, {
      ...{ permissions, redactor, timeoutMs, directory: options.directory },
      variables,
      secrets: secrecy.names,
      onCall: (tool) => tell({ type: 'plan:call', tool, calls: ++calls }),
    });
    handovers.set(server, { ledger: guard.ledger, disposable: permissions.disposable });
    tell({ type: 'plan:start', server_name: server.info.name, tool_count: tools.length });

    const understood =
      options.explore === false ? tools : await withUndeclaredParameters(tools, guard, { timeoutMs, signal });
    const { operations } = modelServer(operationsOf(understood, permissions));
    applyValues(operations, values, listedParameters(listed.listing));
    const forbidden = forbiddenOperations(operations, permissions);
    const knowledge = new Knowledge(
      operations.filter((op) => !forbidden.has(op)),
      seed,
      permissions,
    );
    const subjects = knowledge.operations.filter((op) => revision?.tools.has(op.tool.name) ?? true);

    const maxCalls = options.maxCalls ?? 500 + 300 * tools.length + listedBudget(listed.listing);
    const lab = new Lab(guard, state, knowledge, { maxCalls, calls: () => calls, timeoutMs, signal });
    const explores = options.explore !== false && subjects.length > 0;
    const newDesk = (own?: Lab) => new Desk(new Script(knowledge, revision?.firstNumber), executionMode, own);

    const hasNews = subjects.length > 0 || requirements.length > 0;
    const adviser = this.#model && hasNews ? new Adviser(this.#model, redactor, requirements, signal) : undefined;
    let left: LeftBehind[] = [];
    const cleanUp = async () => {
      left = (await lab.cleanUp()).map((thing) => ({ ...thing, handle: redactor.data(thing.handle) }));
    };
    const stopIfInterrupted = () =>
      throwIfInterrupted(
        signal,
        'Planning',
        leftByPlanner(left).map(({ message }) => message),
      );
    const writing = exploreAndWrite(newDesk, explores ? lab : undefined, operations, subjects, adviser);
    const { desk, categories, sections } = await writing.finally(cleanUp).finally(stopIfInterrupted);
    if (adviser?.usage) tell({ type: 'plan:usage', usage: adviser.usage });
    const survey = new Survey(server, options.explore === false ? undefined : lab, {
      ...options,
      ...permissions,
      executionMode,
      values,
      known: old ? testsIn(old) : [],
      holdsSecret: (text) => redactor.text(text) !== text,
    });
    const extra = await listedSections(survey, listed, tools).finally(stopIfInterrupted);
    const opening = tools.length === 0 ? extra[0]?.drafts.shift() : undefined;
    sections.splice(-1, 0, ...extra);
    revision?.dropKnown(sections);
    const phases = stamped(secrecy.inPhases(assemble(desk.script, sections, executionMode, opening)));
    const parts = {
      tool_inventory: tools.map((tool) => inventoryEntry(tool, categories.get(tool.name) ?? '')),
      phases,
      untested: untestedTools(operations, phases, forbidden, knowledge),
      warnings: [
        ...definitionWarnings(tools, operations),
        ...idle,
        ...survey.warnings,
        ...leftByPlanner(left),
        ...explorationWarnings(lab, maxCalls),
        ...(adviser?.warnings ?? []),
      ],
    };
    const fresh = planDocument({ server_name: server.info.name, execution_mode: executionMode, seed }, parts, redactor);
    const guarded = compact({ ...fresh, guard: planGuard(knowledge, phases) });
    const plan = secrecy.entrust(revision?.merge(guarded) ?? guarded);
    tell({ type: 'plan:end', test_count: plan.metadata.test_count, calls });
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
async function exploreAndWrite(
  newDesk: (lab?: Lab) => Desk,
  lab: Lab | undefined,
  operations: Operation[],
  subjects: Operation[],
  adviser?: Adviser,
) {
  let desk = newDesk(lab);
  if (lab) await explore(lab, adviser && ((retry) => findArguments(adviser, lab, retry)));
  else assume(desk.knowledge);
  const categories = categorise(operations);
  const write = () => writeSections(desk, subjects, (op) => categories.get(op.tool.name) ?? '');
  let sections = await write();
  const halt = lab?.guard.writes.halt;
  if (halt) {
    giveUpWriting(desk.knowledge, halt);
    desk = newDesk(lab);
    sections = await write();
  }
  // Nothing may come after the last section's calls.
  if (adviser) sections.splice(-1, 0, await writeScenarios(adviser, desk));
  return { desk, categories, sections };
}

function explorationWarnings({ exhausted, guard }: Lab, maxCalls: number): Warning[] {
  const { halt, harm } = guard.writes;
  const spent = `Exploring used all its ${maxCalls} calls, so some tests are weaker. Raise --max-calls.`;
  return [
    ...(halt ? [{ code: 'foreign_change', message: `While planning, ${halt}.`, tool: harm?.tool }] : []),
    ...(exhausted ? [{ code: 'budget_spent', message: spent }] : []),
  ];
}
