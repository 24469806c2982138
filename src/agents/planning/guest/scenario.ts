import type { JsonObject } from '../../../core/json.js';
import type { TestCase } from '../../../plan/types.js';

/** Calls that a guest has put together. They work on records of their own, and the last one shows what they are about. */
export interface Scenario {
  name: string;
  steps: ScenarioStep[];
}

export type ScenarioStep = Pick<TestCase, 'tool'> &
  Partial<Pick<TestCase, 'parameters' | 'pass_criteria' | 'store' | 'requirement' | 'because'>>;

/** Why a guest's call or scenario is not sent, in words for the guest. */
export class Objection extends Error {}

export const MOST_STEPS = 20;

/** How to write steps, for a model. */
export const STEP_GUIDE = `Put \${RUN_ID} in a text of each record that you create. Change and delete only such records. They are cleaned up for you.
A scenario starts with none of the records that you made earlier, and the server may hold other people's.
"store": {"ID": "response.id"} keeps a value, which later steps write as "\${ID}". A /pattern with (one group)/ reads it from prose.
Use no address but loopback, and no e-mail domain but example.com.
Criteria are decided by code. "response" is the JSON reply, and "Output" its text. A step with none must succeed.
response.total equals 12.5 | response.name equals "x" | response.id equals \${ID} | response.ok is true | response.count >= 1
response.due equals response.total - response.paid | response.total equals the sum of response.rows[*].n
response.id exists | response.id does not exist | response.items has length 3 | response.items is empty | response.tags contains "a"
response.items[id=\${ID}] exists | Each response.items[*].state equals "open" | Output contains "x" | Output does not contain "x"
Output matches /x+/i | Returns error response | Error mentions "stock"`;

const TEXT = { type: 'string', minLength: 1, maxLength: 1000 };

export const STEPS_SCHEMA: JsonObject = {
  type: 'array',
  minItems: 1,
  maxItems: MOST_STEPS,
  items: {
    type: 'object',
    required: ['tool'],
    additionalProperties: false,
    properties: {
      tool: TEXT,
      parameters: { type: 'object' },
      pass_criteria: { type: 'array', maxItems: 10, items: TEXT },
      store: { type: 'object', additionalProperties: TEXT },
    },
  },
};
