import type { Contract } from '../../../contract/types.js';
import { field, isObject, type Json, mapStrings, nodesOf } from '../../../core/json.js';
import { asText } from '../../../core/json-text.js';
import { REDACTED, Redactor } from '../../../core/secrets/redaction.js';
import { withParts } from '../../../core/secrets/values.js';
import type { Tool, ToolServer } from '../../../mcp/types.js';
import type { Phase, Plan, TestCase } from '../../../plan/types.js';
import { testsIn, variablesUsed } from '../../../plan/wiring.js';
import { howToGive, secretsInVariables, Withheld, withheldFrom } from '../../../plan/withheld.js';

interface Supplied {
  values?: Record<string, Json>;
  variables?: Record<string, Json>;
  secrets?: Record<string, string>;
}

/** Keeps secrets out of a plan, and the plan whole: where a test needs one, it gets a `${NAME}`. */
export class Secrecy {
  /** The user's arguments, as the plan may hold them. */
  readonly values: Record<string, Json>;
  /** What the references in those stand for. */
  readonly variables: Record<string, Json>;
  /** Which of them are secret. */
  readonly names: string[];
  readonly redactor: Redactor;
  readonly #withheld: Withheld;
  readonly #tools: readonly Tool[];

  constructor(server: ToolServer, tools: readonly Tool[], { values = {}, variables = {}, secrets = {} }: Supplied) {
    this.#tools = tools;
    this.#withheld = new Withheld({ ...variables, ...secrets });
    this.values = this.#withheld.inValues(values, (parameter) => tools.some((tool) => takesNumber(tool, parameter)));
    const open = { ...this.#withheld.variables, ...variables };
    this.variables = { ...open, ...secrets };
    this.names = Object.keys({ ...this.#withheld.variables, ...secrets });
    const declared = withParts(Object.values(secrets));
    const own = [...declared, ...secretsInVariables(open, this.values)];
    this.redactor = new Redactor(() => [...own, ...server.secrets], declared);
  }

  /** The same tests with a reference for each secret that came from the server, as in a schema's default. */
  readonly inPhases = (phases: Phase[]): Phase[] =>
    phases.map((phase) => ({
      ...phase,
      name: this.redactor.label(phase.name),
      purpose: this.redactor.label(phase.purpose),
      tests: phase.tests.map((test) => this.#inTest(test)),
    }));

  /** A contract with no secret in it. One that is spelt as a name is there by chance, and hiding it would break the call. */
  inContract(contract: Contract): Contract {
    const keys = nodesOf([contract, ...this.#tools] as Json).map(({ path }) => path.at(-1));
    const names = [...new Set(['response', 'parameters', ...keys, ...this.#tools.map(({ name }) => name)])].join(' ');
    const hidden = (secret: string) => (names.includes(secret) ? secret : REDACTED);
    return mapStrings(contract as Json, (text) => this.redactor.replaceInLabel(text, hidden)) as Contract;
  }

  /** Says in the plan which variables a run has to be given, and remembers them for a run in this process. */
  entrust(plan: Plan): Plan {
    const held = Object.entries(this.#withheld.variables).flatMap(([name, value]) => {
      const used_by = testsIn(plan).flatMap((test) => (variablesUsed(test).includes(name) ? test.id : []));
      return used_by.length > 0 ? [{ name, value, used_by }] : [];
    });
    for (const { name, value, used_by } of held)
      plan.variables = { ...plan.variables, [name]: { source: `A secret: ${howToGive(name, value)}`, used_by } };
    withheldFrom.set(plan, Object.fromEntries(held.map(({ name, value }) => [name, value])));
    return plan;
  }

  #inTest(test: TestCase): TestCase {
    const referring = (value: Json, key: string): Json => {
      if (typeof value === 'string')
        return this.redactor.replaceInLabel(value, (secret) => this.#withheld.reference(key, secret));
      if (Array.isArray(value)) return value.map((item) => referring(item, key));
      if (!isObject(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, referring(item, name)]));
    };
    const clean: Record<string, unknown> = { ...test };
    for (const key of SENT_OR_CHECKED) if (test[key]) clean[key] = referring(test[key] as Json, '');
    for (const key of PROSE) if (test[key]) clean[key] = this.redactor.label(test[key]);
    return clean as unknown as TestCase;
  }
}

/** The parameters come first, so that they name the variables. */
const SENT_OR_CHECKED = ['parameters', 'together', 'answers', 'pass_criteria', 'warn_criteria', 'store'] as const;
const PROSE = ['name', 'notes', 'requirement', 'goal', 'concern', 'because', 'question', 'scenario'] as const;

function takesNumber({ inputSchema }: Tool, parameter: string): boolean {
  return /number|integer/.test(asText(field(field(field(inputSchema, 'properties'), parameter), 'type') ?? ''));
}

/** A line for each secret that a saved plan needs. */
export function howToSupply(plan: Plan): string[] {
  return Object.entries(withheldFrom.get(plan) ?? {}).map(([name, value]) => {
    const first = plan.variables?.[name]?.used_by?.[0];
    return `The plan has \${${name}} in place of a secret, first in ${first}. To run it, ${howToGive(name, value)}`;
  });
}
