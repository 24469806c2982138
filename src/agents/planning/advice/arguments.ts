import { mayCreate } from '../../../contract/draft/leads.js';
import type { Operation, Parameter } from '../../../contract/operations.js';
import { type Json, type JsonObject, mapStrings } from '../../../core/json.js';
import { escapeTemplate } from '../../../core/template.js';
import { confirmAgain } from '../confirm/confirm.js';
import type { Study } from '../confirm/study.js';
import type { Adviser } from './adviser.js';
import { catalogue } from './catalogue.js';
import { isOpen, whatIsWrongWith } from './reach.js';

type Proposal = { operation: string; arguments: JsonObject };

const MOST_OPERATIONS = 20;
const SYSTEM = `You help to plan acceptance tests for an MCP server. Every call to the operations below was refused.
Propose arguments that the server will accept, by calling propose_arguments once.
Give only the listed arguments that matter: the planner fills in the rest. Leave out an operation that you cannot mend.`;
const FORM = {
  name: 'propose_arguments',
  description: 'Have these arguments tried against the server.',
  input_schema: {
    type: 'object',
    required: ['calls'],
    properties: {
      calls: {
        type: 'array',
        maxItems: MOST_OPERATIONS,
        items: {
          type: 'object',
          required: ['operation', 'arguments'],
          properties: { operation: { type: 'string' }, arguments: { type: 'object' } },
        },
      },
    },
  },
};

/** Has Claude propose arguments where the rules found none. They are explored as a user's values would be. */
export async function findArguments(adviser: Adviser, study: Study): Promise<void> {
  const { model, prober } = study;
  const openOf = (op: Operation) => op.parameters.filter((parameter) => isOpen(model, op, parameter));
  const refusalOf = ({ name }: Operation) => {
    const standing = model.standings.get(name);
    return standing?.kind === 'blocked' ? standing.reason : undefined;
  };
  // What code, a message or a write with no key touches cannot be checked.
  const isInReach = (op: Operation) => !op.hazard && (op.sounds === 'reads' || mayCreate(op) || study.refused.has(op));
  const blocked = study.open
    .filter((op) => refusalOf(op) && isInReach(op) && openOf(op).length > 0)
    .slice(0, MOST_OPERATIONS);
  if (blocked.length === 0 || prober?.exhausted) return;

  async function attempt({ operation, arguments: given }: Proposal): Promise<string | undefined> {
    const op = blocked.find(({ name }) => name === operation);
    if (!op) return 'it is not one of the listed operations';
    if (!refusalOf(op)) return undefined;
    const values = new Map<Parameter, Json>();
    for (const [name, value] of Object.entries(given)) {
      const parameter = openOf(op).find(({ label }) => label === name);
      const objection = whatIsWrongWith(value);
      if (!parameter || objection) return `"${name}" ${objection ?? 'is not an argument that you may set'}`;
      // Escaped, so that a proposal cannot name a secret variable.
      values.set(parameter, mapStrings(value, escapeTemplate, escapeTemplate));
    }
    for (const [parameter, value] of values) parameter.given = value;
    await confirmAgain(study, op);
    if (study.isSettled(op)) return undefined;
    for (const parameter of values.keys()) parameter.given = undefined;
    return refusalOf(op);
  }

  const entries = blocked.map((op) => ({
    op,
    parameters: openOf(op).map((parameter): [Parameter] => [parameter]),
    notes: { refusal: refusalOf(op) },
  }));
  await adviser.ask({
    system: SYSTEM,
    form: FORM,
    text: catalogue(entries, adviser.redactor),
    async review(answer) {
      const problems: string[] = [];
      for (const proposal of (answer as { calls: Proposal[] }).calls) {
        const problem = await attempt(proposal);
        if (problem) problems.push(`${proposal.operation}: ${problem}`);
      }
      return prober?.exhausted ? [] : problems;
    },
  });
}
