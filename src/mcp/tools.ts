import { entriesOf, objectsAt } from '../core/fields.js';
import { compact, field, isObject, type Json } from '../core/json.js';
import type { Tool } from './types.js';

/** The tools in a `tools/list` result, with fields of the wrong type left out. */
export function toolsIn(result: Json): Tool[] {
  const text = (value: Json | undefined) => (typeof value === 'string' ? value : undefined);
  const object = (value: Json | undefined) => (isObject(value) ? value : undefined);
  return objectsAt(result, 'tools').map((tool) =>
    compact({
      name: String(tool.name),
      title: text(tool.title),
      description: text(tool.description),
      inputSchema: tool.inputSchema,
      outputSchema: tool.outputSchema ?? undefined,
      annotations: object(tool.annotations),
      execution: object(tool.execution),
    }),
  );
}

/** The names that tools are called by: their own, their parameters', and the choices that those allow. */
export function vocabularyOf(tools: readonly Tool[]): string[] {
  return tools.flatMap(({ name, inputSchema }) => {
    const parameters = entriesOf(field(inputSchema, 'properties'));
    const choices = parameters.flatMap(([, schema]) => field(schema, 'enum') ?? []);
    return [name, ...parameters.map(([key]) => key), ...choices.filter((choice) => typeof choice === 'string')];
  });
}

/** The entry for a name as a plan writes it: bare, or as `mcp__server__tool`. */
export function findByToolName<T>(name: string, entries: ReadonlyMap<string, T>): T | undefined {
  if (entries.has(name) || !name.startsWith('mcp__')) return entries.get(name);
  // Server and tool names may both hold `__`, so try each split, longest tool name first.
  for (let at = name.indexOf('__', 5); at !== -1; at = name.indexOf('__', at + 1)) {
    const entry = entries.get(name.slice(at + 2));
    if (entry !== undefined) return entry;
  }
  return undefined;
}

/** `create_note` for `mcp__notes__create_note`. */
export function bareToolName(name: string): string {
  return name.replace(/^mcp__.+?__(?=.)/, '');
}
