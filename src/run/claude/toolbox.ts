import type { Move } from '../../claude/conversation.js';
import type { ModelTool } from '../../claude/model.js';
import { adaptedTool } from '../../claude/tool-rules.js';
import { isObject } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { REDACTED } from '../../core/secrets/redaction.js';
import { words } from '../../core/text.js';
import { bareToolName } from '../../mcp/tools.js';
import type { Tool } from '../../mcp/types.js';
import { isWrite } from '../../plan/bindings.js';
import type { Plan, TestCase } from '../../plan/types.js';
import { testsIn, toolsOf } from '../../plan/wiring.js';
import type { PlannedCall } from '../driver.js';
import type { Guard } from '../guard/guard.js';
import { isExcluded } from '../guard/permissions.js';

const MOST_READERS = 8;

/** The tools that Claude may choose among. Nothing that a server says adds to them. */
export class Toolbox {
  readonly #tools: Map<string, { tool: Tool } & ReturnType<typeof adaptedTool>>;

  constructor(tools: readonly Tool[]) {
    const adapted = tools.map((tool) => ({ tool, ...adaptedTool(tool) }));
    this.#tools = new Map(adapted.map((entry) => [entry.definition.name, entry]));
  }

  get definitions(): ModelTool[] {
    return [...this.#tools.values()].map(({ definition }) => definition);
  }

  /** The call that Claude means, in the server's own names, or why it cannot be sent. */
  resolve(move: Move): PlannedCall | string {
    if (move.kind !== 'call') return move.kind === 'text' ? 'no tool was called' : move.why;
    const entry = this.#tools.get(move.name);
    if (!entry) return `${preview(move.name, 80)} is not one of the tools offered`;
    if (!isObject(move.input)) return 'the parameters are not an object';
    if (JSON.stringify(move.input).includes(REDACTED)) return `${REDACTED} stands for a secret, and cannot be sent`;
    return { tool: entry.tool, parameters: entry.restore(move.input) };
  }
}

/** The few tools for looking at the server's state that have most to do with a test. */
export function readersFor(test: TestCase, guard: Guard, plan: Plan): Tool[] {
  const planned = new Set(testsIn(plan).flatMap(toolsOf).map(bareToolName));
  const leftOut = new Set(plan.untested?.map(({ tool }) => bareToolName(tool)));
  const stems = (text: string) => words(text).map((word) => word.toLowerCase().replace(/s$/, ''));
  const topic = new Set(stems([test.tool, test.goal, ...test.pass_criteria].join(' ')));
  const relevance = ({ name }: Tool) => stems(name).filter((stem) => topic.has(stem)).length;
  const isInReach = ({ name, annotations }: Tool) =>
    planned.has(bareToolName(name)) || (!annotations?.openWorldHint && !leftOut.has(bareToolName(name)));
  return guard.supervisor.tools
    .filter((tool) => !isExcluded(tool.name, guard.permissions) && isInReach(tool))
    .flatMap((tool) => (guard.onlyReads(tool.name) ? [tool] : readingPart(tool, plan)))
    .sort((a, b) => relevance(b) - relevance(a))
    .slice(0, MOST_READERS);
}

/** A tool that also writes, with only those of its actions that calls have shown to read. */
function readingPart(tool: Tool, { guard }: Plan): Tool[] {
  const actions = (guard?.calls ?? []).flatMap(
    (call) => (call.tool === tool.name && !isWrite({ ...call }) && call.when) || [],
  );
  const description = `Call it only with one of: ${actions.map((when) => JSON.stringify(when)).join(', ')}. ${tool.description ?? ''}`;
  return actions.length > 0 ? [{ ...tool, description }] : [];
}

/** Whether a call that Claude makes to look at the server does only that. */
export function onlyLooks(call: PlannedCall, guard: Guard): boolean {
  const binding = guard.bindingOf(call);
  return guard.onlyReads(call.tool.name) || (binding?.when !== undefined && !isWrite(binding));
}
