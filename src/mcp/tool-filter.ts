import { field, type JsonObject } from '../core/json.js';
import { usageError } from '../core/options.js';
import { count, escapeRegExp, oneLine } from '../core/text.js';
import type { Notify } from './client/link.js';
import type { Outcome } from './types.js';

/** The tools of a server that are switched off, as in a client's configuration. */
export interface ToolLimits {
  /**
   * They are neither listed nor called, whatever a plan says. `*` and `?` are wildcards, a leading `!` lets tools back
   * in, and the last rule that matches decides.
   */
  excludeTools?: string[];
}

/** Keeps a connection from the tools that its target excludes. */
export class ToolFilter {
  readonly #rules: { rule: string; pattern: RegExp }[];
  #listed: Set<string> | undefined;

  constructor(target: object) {
    const { excludeTools = [] }: ToolLimits = target;
    if (!Array.isArray(excludeTools) || excludeTools.some((rule) => typeof rule !== 'string'))
      throw usageError('excludeTools is not a list of names.', "Pass ['a', 'b'].");
    const source = (glob: string) => glob.split(/\*+/).map((part) => part.split('?').map(escapeRegExp).join('.'));
    this.#rules = excludeTools.map((rule) => ({
      rule,
      pattern: new RegExp(`^${source(rule.replace(/^!/, '')).join('.*')}$`, 's'),
    }));
  }

  excludes(name: string): boolean {
    if (this.#rules.length === 0) return false;
    // Clients write `notes.add` as `notes_add`.
    const names = [name, name.replace(/[^\w-]/g, '_')];
    const rule = this.#rules.findLast(({ pattern }) => names.some((each) => pattern.test(each)))?.rule;
    // "All the others" are those that the server lists. A made-up name can be sent, to see that it is refused.
    return rule === '*' ? (this.#listed?.has(name) ?? true) : rule !== undefined && !rule.startsWith('!');
  }

  /** The outcome of a request that must not be sent. */
  refusal(method: string, params: JsonObject | undefined): Outcome | undefined {
    const name = String(params?.name);
    return method === 'tools/call' && this.excludes(name) ? { kind: 'blocked', message: whyExcluded(name) } : undefined;
  }

  /** A whole `tools/list` without the excluded tools. */
  apply(outcome: Outcome, notify: Notify): Outcome {
    if (this.#rules.length === 0 || outcome.kind !== 'result') return outcome;
    const tools = [outcome.result.tools ?? []].flat();
    const names = tools.map((tool) => String(field(tool, 'name')));
    this.#listed = new Set([...(this.#listed ?? []), ...names]);
    const hidden = names.filter((name) => this.excludes(name));
    const message = `The configuration excludes ${count(hidden.length, 'tool')} from testing: ${oneLine(hidden.join(', '), 300)}.`;
    if (hidden.length > 0) notify({ code: 'excluded_tools', message });
    const kept = tools.filter((tool) => !this.excludes(String(field(tool, 'name'))));
    return { ...outcome, result: { ...outcome.result, tools: kept } };
  }
}

export const whyExcluded = (name: string) => `The server's configuration excludes "${name}", so it was not called.`;

/** For a client that puts `prefix` before each tool's name: the patterns that match the same tools by their own names. */
export function withoutPrefix(prefix: string, pattern: string): string[] {
  let rests = [pattern.replace(/\*+/g, '*')];
  for (const letter of prefix) {
    const step = (rest: string): string[] => {
      if (rest.startsWith('*')) return [rest, ...step(rest.slice(1))];
      return rest.startsWith(letter) || rest.startsWith('?') ? [rest.slice(1)] : [];
    };
    rests = [...new Set(rests.flatMap(step))];
  }
  return rests.filter(Boolean);
}
