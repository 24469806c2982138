import type { Json, JsonObject } from '../../../core/json.js';
import { field } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { groupBy } from '../../../core/lists.js';
import { REDACTED } from '../../../core/secrets/redaction.js';
import { count, oneLine } from '../../../core/text.js';
import type { RequestOptions, ToolServer } from '../../../mcp/types.js';
import type { ExecutionMode, TestCase, Warning } from '../../../plan/types.js';
import type { Permissions } from '../../../run/guard/permissions.js';
import { matchesPattern } from '../../../run/guard/permissions.js';
import type { Prober, Trial } from '../prober.js';
import type { Sketch } from '../scripts/sketch.js';
import { SUCCEEDS } from '../scripts/sketch.js';

export interface SurveyOptions extends Permissions, RequestOptions {
  executionMode: ExecutionMode;
  values: Record<string, Json>;
  /** The tests of the plan that is being updated. */
  known: readonly TestCase[];
  holdsSecret(text: string): boolean;
}

type Kind = 'resource' | 'prompt';

/** Each may cost a timeout or a restart, and the run will show the rest. */
const MOST_BROKEN = 5;
const MOST_NAMED = 5;
const COMPLETION_MS = 5000;

/** What the writers of tests for resources and prompts share: the way to the server, and what they leave out. */
export class Survey {
  readonly server: ToolServer;
  readonly options: SurveyOptions;
  /** Absent when nothing may be asked of the server but its lists. */
  readonly prober: Prober | undefined;
  readonly #omitted: { kind: Kind; id: string; reason: string }[] = [];
  #broken = 0;
  #completes: boolean;

  constructor(server: ToolServer, prober: Prober | undefined, options: SurveyOptions) {
    this.server = server;
    this.prober = prober;
    this.options = options;
    this.#completes = prober !== undefined && Boolean(server.capabilities?.completions);
  }

  async attempt(sketch: Sketch): Promise<Trial> {
    if (!this.prober || this.#broken >= MOST_BROKEN) return { kind: 'unknown', message: 'it was not explored' };
    const trial = await this.prober.run(sketch);
    if (trial.kind === 'broken') this.#broken++;
    return trial;
  }

  /** What the server suggests for an argument of a prompt or a template. */
  async complete(ref: JsonObject, argument: { name: string; value: string }, earlier: JsonObject): Promise<string[]> {
    if (!this.#completes) return [];
    const { timeoutMs = COMPLETION_MS, signal } = this.options;
    const params = { ref, argument, context: { arguments: this.prober?.filled(earlier) ?? earlier } };
    const outcome = await this.server.request('completion/complete', params, { timeoutMs, signal });
    this.#completes = outcome.kind === 'result' || outcome.kind === 'rpc-error';
    const values = outcome.kind === 'result' ? field(outcome.result.completion, 'values') : undefined;
    return (Array.isArray(values) ? values : []).filter(
      (value): value is string => typeof value === 'string' && value !== '' && !this.options.holdsSecret(value),
    );
  }

  /** The user's value for `OWNER.NAME`, or else for `NAME`. */
  given(owner: string | undefined, name: string): string | undefined {
    const value = field(this.options.values, `${owner}.${name}`) ?? field(this.options.values, name);
    return value === undefined ? undefined : asText(value);
  }

  /** Whether `--include` or `--exclude` names something that goes by these names. */
  names(option: 'include' | 'exclude', ...names: (string | undefined)[]): boolean {
    return (this.options[option] ?? []).some((pattern) => names.some((name) => name && matchesPattern(pattern, name)));
  }

  /** What the old plan's tests of a method already ask for. */
  asked(method: string, key: string): string[] {
    const tests = this.options.known.filter(({ tool, mode }) => tool === method && mode !== 'negative');
    return tests.map(({ parameters }) => String(parameters[key]));
  }

  omit(kind: Kind, id: string, reason: string): undefined {
    this.#omitted.push({ kind, id, reason });
  }

  /** One warning for each reason. */
  get warnings(): Warning[] {
    return [...groupBy(this.#omitted, ({ kind, reason }) => kind + reason).values()].map((group) => {
      const [{ kind, reason }] = group;
      const named = group.slice(0, MOST_NAMED).map(({ id }) => (this.options.holdsSecret(id) ? REDACTED : oneLine(id)));
      const more = group.length > MOST_NAMED ? ', …' : '';
      const message = `No test for ${count(group.length, kind)} (${named.join(', ')}${more}): ${reason}.`;
      return { code: `untested_${kind}`, message };
    });
  }
}

export const EXCLUDED = 'excluded by --exclude';

/** A request that must succeed. */
export function served(name: string, tool: string, parameters: JsonObject, criteria: string[] = []): Sketch {
  const pass_criteria = [SUCCEEDS, ...criteria];
  return { name, tool, mode: 'happy_path', parameters, pass_criteria, execution_mode: 'quick', needs: [] };
}

/** A request that must be refused. */
export function refused(name: string, tool: string, parameters: JsonObject): Sketch {
  const fields = { mode: 'negative', isolation: true, execution_mode: 'standard' } as const;
  return { name, tool, parameters, pass_criteria: ['Returns error response'], ...fields, needs: [] };
}
