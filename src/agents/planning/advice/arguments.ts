import { type Json, type JsonObject, mapStrings } from '../../../core/json.js';
import { escapeTemplate } from '../../../core/template.js';
import type { Retry } from '../explore/explore.js';
import type { Lab } from '../explore/lab.js';
import type { Knowledge } from '../knowledge.js';
import { slotLabel } from '../model/slots.js';
import type { Operation, Slot } from '../model/types.js';
import type { Adviser } from './adviser.js';
import { catalogue } from './catalogue.js';
import { isInReach, isOpen, objectionTo } from './reach.js';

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
export async function findArguments(adviser: Adviser, lab: Lab, retry: Retry): Promise<void> {
  const { knowledge } = lab;
  const openSlots = (op: Operation) => op.slots.filter((slot) => isOpen(slot, op, knowledge));
  const blocked = knowledge.operations
    .filter((op) => refusalOf(op, knowledge) && isInReach(op) && openSlots(op).length > 0)
    .slice(0, MOST_OPERATIONS);
  if (blocked.length === 0 || lab.exhausted) return;

  async function attempt({ operation, arguments: given }: Proposal): Promise<string | undefined> {
    const op = blocked.find(({ label }) => label === operation);
    if (!op) return 'it is not one of the listed operations';
    if (!refusalOf(op, knowledge)) return undefined;
    const values = new Map<Slot, Json>();
    for (const [name, value] of Object.entries(given)) {
      const slot = openSlots(op).find((each) => slotLabel(each) === name);
      const objection = objectionTo(value);
      if (!slot || objection) return `"${name}" ${objection ?? 'is not an argument that you may set'}`;
      // Escaped, so that a proposal cannot name a secret variable.
      values.set(slot, mapStrings(value, escapeTemplate, escapeTemplate));
    }
    for (const [slot, value] of values) slot.given = value;
    knowledge.reindex();
    await retry(op);
    if (knowledge.standings.get(op)?.kind !== 'untested') return undefined;
    for (const slot of values.keys()) slot.given = undefined;
    knowledge.reindex();
    return refusalOf(op, knowledge);
  }

  const entries = blocked.map((op) => ({
    op,
    slots: openSlots(op).map((slot): [Slot] => [slot]),
    notes: { refusal: refusalOf(op, knowledge) },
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
      return lab.exhausted ? [] : problems;
    },
  });
}

function refusalOf(op: Operation, { standings }: Knowledge): string | undefined {
  const standing = standings.get(op);
  return standing?.kind === 'untested' && !standing.untried ? standing.reason : undefined;
}
