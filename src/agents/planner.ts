import { announce, EventEmitter, type Listeners } from '../core/emitter.js';
import { throwIfInterrupted, UatError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { preview } from '../core/json-text.js';
import { checkChoice, checkWholeNumber } from '../core/options.js';
import { Redactor } from '../core/redaction.js';
import { count } from '../core/text.js';
import { VERSION } from '../core/version.js';
import { checkServer } from '../mcp/connect.js';
import type { ToolServer } from '../mcp/types.js';
import { countsOf, coverageMatrix, variableWiring } from '../plan/derive.js';
import { EXECUTION_MODES, type ExecutionMode, PLAN_FORMAT_VERSION, type Plan, type Warning } from '../plan/types.js';
import { assemble } from './planning/assemble.js';
import { categorise } from './planning/categories.js';
import { assume } from './planning/explore/assume.js';
import { explore } from './planning/explore/explore.js';
import { Lab } from './planning/explore/lab.js';
import { applyValues, checkToolNames } from './planning/given.js';
import { inventoryEntry, untestedTools } from './planning/inventory.js';
import { Knowledge } from './planning/knowledge.js';
import { definitionWarnings } from './planning/model/definitions.js';
import { operationsOf } from './planning/model/operations.js';
import { forbiddenOperations } from './planning/model/permissions.js';
import { modelServer } from './planning/model/resources.js';
import { Desk } from './planning/write/desk.js';
import { type Section, writeSections } from './planning/write/write.js';

/** What to plan, and what the planner may do to find out. */
export interface PlanOptions {
  /** How much to test. The default is `standard`. */
  executionMode?: ExecutionMode;
  /** Also create things, and change and delete what was created. Without it, only tools that read are called. */
  allowWrites?: boolean;
  /** Tools to call although they look unsafe, by their whole names. */
  include?: string[];
  /** Tools never to call. `*` is a wildcard. */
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
  /** The most calls to make while exploring, cleanup aside. The default is 200 and 100 more for each tool. */
  maxCalls?: number;
  /** How long to wait for each reply. The default is 30 s. */
  timeoutMs?: number;
  /** Ends planning. What exploring has made is still deleted. */
  signal?: AbortSignal;
}

/** What a {@link Planner} announces, as plain JSON. */
export type PlannerEvent = { run_id: string; at: string } & PlannerNews;

type PlannerNews =
  | { type: 'plan:start'; server_name: string; tool_count: number }
  | { type: 'plan:call'; tool: string; calls: number }
  | { type: 'plan:end'; test_count: number; calls: number };

/** Writes an acceptance plan from a server's tools. */
export class Planner extends EventEmitter<Listeners<PlannerEvent>> {
  /**
   * Models the server, explores it within what `options` allow, and writes the plan.
   *
   * @throws UatError for a bad option, a server with no tools, or an interruption.
   */
  async plan(server: ToolServer, options: PlanOptions = {}): Promise<Plan> {
    checkServer(server);
    const { executionMode = 'standard', seed = 1, values = {}, variables, secrets = {}, timeoutMs, signal } = options;
    checkChoice('executionMode', executionMode, EXECUTION_MODES);
    checkWholeNumber('seed', seed, 0);
    checkWholeNumber('maxCalls', options.maxCalls, 0);
    checkWholeNumber('timeoutMs', timeoutMs, 1);

    const tools = await server.listTools({ signal });
    if (tools.length === 0) {
      throw new UatError('NO_TOOLS', `${server.info.name} lists no tools, so there is nothing to plan.`, {
        suggestion: 'Check its settings and credentials: some servers list tools only once they have them.',
      });
    }
    const idle = checkToolNames(tools, options);
    const { operations } = modelServer(operationsOf(tools));
    applyValues(operations, values);
    const forbidden = forbiddenOperations(operations, options);
    const knowledge = new Knowledge(
      operations.filter((op) => !forbidden.has(op)),
      seed,
    );

    const maxCalls = options.maxCalls ?? 200 + 100 * tools.length;
    const onCall = (tool: string, calls: number) => tell({ type: 'plan:call', tool, calls });
    const lab = new Lab(server, knowledge, {
      maxCalls,
      variables: { ...variables, ...secrets },
      timeoutMs,
      signal,
      onCall,
    });
    const tell = (news: PlannerNews) => announce(this, { ...news, run_id: lab.runId, at: new Date().toISOString() });
    tell({ type: 'plan:start', server_name: server.info.name, tool_count: tools.length });

    const desk = new Desk(knowledge, executionMode, options.explore === false ? undefined : lab);
    let sections: Section[];
    let categories: ReturnType<typeof categorise>;
    try {
      if (desk.lab) await explore(lab);
      else assume(knowledge);
      const settled = categorise(operations);
      categories = settled;
      sections = await writeSections(desk, (op) => settled.get(op.tool) ?? '');
    } finally {
      await lab.cleanUp();
    }
    throwIfInterrupted(signal, 'Planning');

    const phases = assemble(desk.script, sections, executionMode);
    const tool_inventory = tools.map((tool) => inventoryEntry(tool, categories.get(tool) ?? ''));
    const warnings = [
      ...definitionWarnings(tools, operations),
      ...idle.map((name) => ({
        code: 'unknown_tool',
        message: `"${name}" is excluded, but the server has no such tool.`,
      })),
      ...explorationWarnings(lab, maxCalls),
    ];
    const { text } = new Redactor([...Object.values(secrets), ...server.secrets]);
    const counts = countsOf({ phases, tool_inventory });
    tell({ type: 'plan:end', test_count: counts.test_count, calls: lab.calls });
    return {
      version: '1.0',
      format_version: PLAN_FORMAT_VERSION,
      metadata: {
        server_name: server.info.name,
        mode: 'mcp',
        generated_at: new Date().toISOString(),
        generated_by: `mcp-uat ${VERSION}`,
        ...counts,
        execution_mode: executionMode,
        seed,
      },
      tool_inventory: tool_inventory.map((entry) =>
        entry.description ? { ...entry, description: text(entry.description) } : entry,
      ),
      phases,
      coverage_matrix: coverageMatrix(
        phases,
        tools.map((tool) => tool.name),
      ),
      variables: variableWiring(phases),
      untested: untestedTools(operations, phases, forbidden, knowledge).map((entry) => ({
        ...entry,
        reason: text(entry.reason),
      })),
      warnings: warnings.map((warning) => ({ ...warning, message: text(warning.message) })),
    };
  }
}

function explorationWarnings(lab: Lab, maxCalls: number): Warning[] {
  const left = lab.leftBehind().map(([list, handles]) => ({
    code: 'left_by_planner',
    message: `Planning made ${count(handles.length, 'thing')} that it could not delete, named with ${lab.runId}: ${list} ${preview(handles, 300)}`,
  }));
  const spent = {
    code: 'budget_spent',
    message: `Exploring used all its ${maxCalls} calls, so some tests are weaker. Raise --max-calls.`,
  };
  return lab.exhausted ? [...left, spent] : left;
}
