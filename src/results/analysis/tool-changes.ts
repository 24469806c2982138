import { deepEqual, field, type Json } from '../../core/json.js';
import type { ListedPrompt } from '../../mcp/client/listing.js';
import { bareToolName } from '../../mcp/tools.js';
import type { Tool } from '../../mcp/types.js';
import { type Difference, differences } from '../../schema/differences.js';
import type { RunResults } from '../types.js';

/** A tool, or a `prompt NAME`, `template URI` or `resource URI`, that is not listed as it was in the baseline. */
export interface ToolChange {
  tool: string;
  change: 'added' | 'removed' | 'changed';
  /** A client that was written for the baseline may stop working. */
  breaking: boolean;
  details: Difference[];
}

/** Each hint with the value that promises less. A client may have approved the tool on the strength of the other. */
const HINTS = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };

const MOST_RESOURCES = 50;

/** What has changed in what the server lists, breaking changes first. */
export function offerChanges(now: RunResults, then: RunResults): ToolChange[] {
  // A run that could not list its tools has an empty list, which says nothing.
  const hasListed = (run: RunResults) => !run.metadata.error && !run.metadata.incomplete && run.metadata.mode !== 'ui';
  const tools =
    now.tools?.length && then.tools?.length && now.metadata.mode !== 'ui' ? toolChanges(now.tools, then.tools) : [];
  if (![now, then].every((run) => hasListed(run) && !run.warnings?.some(({ code }) => code === 'list_failed')))
    return tools;
  // Resources come and go with a server's data, so a client cannot count on one.
  const resources = (run: RunResults) => (run.resources ?? []).map(({ uri }) => ({ name: `resource ${uri}` }));
  const data = toolChanges(resources(now), resources(then)).map((change) => ({ ...change, breaking: false }));
  return breakingFirst([...tools, ...toolChanges(asTools(now), asTools(then)), ...data.slice(0, MOST_RESOURCES)]);
}

/** Prompts and templates are called by name, with arguments, as tools are. */
function asTools({ prompts = [], resource_templates = [] }: RunResults): Tool[] {
  const schemaOf = (args: ListedPrompt['arguments']) => ({
    type: 'object',
    properties: Object.fromEntries(args.map(({ name }) => [name, { type: 'string' }])),
    required: args.filter(({ required }) => required).map(({ name }) => name),
  });
  return [
    ...prompts.map((prompt) => ({ name: `prompt ${prompt.name}`, inputSchema: schemaOf(prompt.arguments) })),
    ...resource_templates.map(({ uri_template }) => ({ name: `template ${uri_template}` })),
  ];
}

function toolChanges(now: readonly Tool[], then: readonly Tool[]): ToolChange[] {
  const byName = (tools: readonly Tool[]) => new Map(tools.map((tool) => [bareToolName(tool.name), tool]));
  const [current, earlier] = [byName(now), byName(then)];
  const changes = [...new Set([...earlier.keys(), ...current.keys()])].flatMap((tool): ToolChange | [] => {
    const [before, after] = [earlier.get(tool), current.get(tool)];
    if (!before || !after) return { tool, change: after ? 'added' : 'removed', breaking: !after, details: [] };
    const details = breakingFirst(detailsOf(before, after));
    return details.length > 0
      ? { tool, change: 'changed', breaking: details.some((each) => each.breaking), details }
      : [];
  });
  return breakingFirst(changes);
}

function detailsOf(before: Tool, after: Tool): Difference[] {
  const details = differences(before.inputSchema, after.inputSchema, 'input');
  const note = (description: string, breaking = false) => details.push({ description, breaking });
  if (before.outputSchema && after.outputSchema)
    details.push(...differences(before.outputSchema, after.outputSchema, 'output'));
  else if (before.outputSchema) note('it no longer has an output schema', true);
  else if (after.outputSchema) note('it now has an output schema');
  for (const [hint, weaker] of Object.entries(HINTS)) {
    const [was, is] = [before, after].map(({ annotations }): Json => field(annotations, hint) ?? weaker);
    if (!deepEqual(was, is)) note(`${hint} is now ${is === true}`, is === weaker && hint !== 'openWorldHint');
  }
  const needsTask = ({ execution }: Tool) => field(execution, 'taskSupport') === 'required';
  if (needsTask(after) && !needsTask(before)) note('it must now be called as a task', true);
  if (before.description !== after.description || before.title !== after.title) note('its description changed');
  return details;
}

function breakingFirst<T extends { breaking: boolean }>(items: T[]): T[] {
  return items.sort((a, b) => Number(b.breaking) - Number(a.breaking));
}
