import type { JsonObject } from '../../../core/json.js';

/** A scenario as Claude submits it. */
export type Scenario = { name: string; requirement?: string; steps: Step[] };

export type Step = {
  name: string;
  operation: string;
  arguments?: JsonObject;
  refused?: boolean;
  criteria?: string[];
  as?: string;
};

export const MOST_SCENARIOS = 20;

export const SCENARIO_SYSTEM = `You write acceptance scenarios for an MCP server. Call submit_scenarios once.
Rules already test single calls, read-backs, schema violations and unknown ids. Add what takes knowledge of the domain:
business rules, computed values, and flows over several tools. Expect only what the requirements or descriptions promise.
If there are requirements, each scenario quotes the one that it tests, word for word.

- Use only the listed operations and arguments. The planner fills in a required argument that you leave out.
- A step that creates a thing names it with "as": "ORDER". Later steps and criteria write its id as "\${ORDER}".
- Change and delete only what the same scenario created. The planner cleans up.
- Put \${RUN_ID} in names, so that they are unique. There are no other variables. The server may hold other data.
- Use no address but loopback, and no e-mail domain but example.com.

Write criteria in these forms where you can, since code decides them. "response" is the JSON reply; "Output" is its text.
response.total equals 12.5 | response.name equals "x" | response.id equals \${ORDER} | response.ok is true
response.count >= 1 | response.id exists | response.id does not exist | response.state is one of "a", "b"
response.items has length 3 | response.items is empty | response.tags contains "a" | response.name matches /^T/
response.items[0].name equals "x" | response.items[id=\${ORDER}] exists | Each response.items[*].state equals "open"
Output contains "x" | Output does not contain "x" | Output mentions \${ORDER} | Output matches /x+/i
Error mentions "stock" | Error says not found`;

const text = (description: string) => ({ type: 'string', minLength: 1, maxLength: 1000, description });

const STEP = {
  type: 'object',
  required: ['name', 'operation'],
  properties: {
    name: text('What this step shows.'),
    operation: text('A listed operation.'),
    arguments: { type: 'object', description: 'Values, by the listed argument names.' },
    refused: { type: 'boolean', description: 'The server must refuse this call. Otherwise it must succeed.' },
    criteria: { type: 'array', maxItems: 10, items: text('What else must hold for the reply.') },
    as: { type: 'string', pattern: '^[A-Za-z]\\w*$', description: 'A name for the thing that this step creates.' },
  },
};

export const SCENARIO_FORM = {
  name: 'submit_scenarios',
  description: 'Add scenarios to the plan. One with the name of an earlier one replaces it.',
  input_schema: {
    type: 'object',
    required: ['scenarios'],
    properties: {
      scenarios: {
        type: 'array',
        maxItems: MOST_SCENARIOS,
        items: {
          type: 'object',
          required: ['name', 'steps'],
          properties: {
            name: text('A short title.'),
            requirement: text('The sentence of the requirements that it tests, copied exactly.'),
            steps: { type: 'array', minItems: 1, maxItems: 12, items: STEP },
          },
        },
      },
    },
  },
};
