import type { Operation, Parameter } from '../../../contract/operations.js';
import { compact, type JsonObject } from '../../../core/json.js';
import { stringifyJson } from '../../../core/json-text.js';
import type { Redactor } from '../../../core/redaction.js';
import { shorten } from '../../../core/text.js';

/** An operation as Claude is shown it. */
export interface Entry {
  op: Operation;
  /** The parameters that Claude may set, each with what it must hold if that is not free. */
  parameters: [Parameter, rule?: string][];
  /** What the server said, or other facts, by name. */
  notes: Record<string, string | undefined>;
}

const MOST_CHARS = 80_000;

/** One line for each operation, in a bounded text: each gets an equal share. */
export function catalogue(entries: Entry[], redactor: Redactor): string {
  const brief = (text: string | undefined, length: number) => (text ? shorten(redactor.text(text), length) : undefined);
  const describe = ([parameter, rule]: Entry['parameters'][number]) => {
    const { type, pattern, maxLength, description } = parameter.item;
    const facts = {
      type: parameter.list ? `list of ${type}` : type,
      required: parameter.required || undefined,
      enum: parameter.item.enum?.slice(0, 30),
      description: brief(description, 200),
    };
    return [parameter.label, compact({ ...facts, pattern, maxLength, rule })];
  };
  const lines = entries.map(({ op, parameters, notes }) => {
    const entry = compact({
      operation: op.name,
      description: brief(op.tool.description, 600),
      ...Object.fromEntries(Object.entries(notes).map(([name, text]) => [name, brief(text, 400)])),
      arguments: Object.fromEntries(parameters.map(describe)),
    }) as JsonObject;
    // With no `<`, nothing that the server wrote can close the tag.
    const line = stringifyJson(redactor.data(entry)).replaceAll('<', '\\u003c');
    return shorten(line, Math.floor(MOST_CHARS / entries.length));
  });
  return `<server>\n${lines.join('\n')}\n</server>`;
}
