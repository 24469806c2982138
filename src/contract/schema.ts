import type { OwnSchema } from '../core/checkers.js';
import type { FormatSchema } from '../core/conform.js';
import type { Contract } from './types.js';
import { CONTRACT_VERSION, TOOL_RULES } from './types.js';

const properties: Record<keyof Contract, FormatSchema> = {
  contract: {
    type: 'integer',
    minimum: 1,
    maximum: CONTRACT_VERSION,
    description: `The format's version: ${CONTRACT_VERSION}.`,
  },
  tools: {
    type: 'object',
    additionalProperties: { type: 'string', enum: TOOL_RULES },
    description: 'A rule for each tool, such as get_rates: reads, or purge: never.',
  },
  switches: {
    type: 'array',
    items: { type: 'string', pattern: '^.+\\..+$', description: 'Write TOOL.PARAMETER, such as delete_note.confirm.' },
    description: 'Optional booleans and enums that may be set although they are no fields of a record.',
  },
};

export const CONTRACT_SCHEMA: FormatSchema = { type: 'object', properties };
export const CONTRACT_CHECK: OwnSchema = { name: 'contract', schema: CONTRACT_SCHEMA, options: { allErrors: true } };
