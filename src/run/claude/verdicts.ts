import type { ModelTool } from '../../claude/model.js';
import { itemsAt } from '../../core/fields.js';
import { field, type Json } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import type { Decision } from '../tests/judge.js';
import type { Exhibits } from './exhibits.js';

/** The tool through which Claude answers. */
export const GIVE_VERDICTS: ModelTool = {
  name: 'give_verdicts',
  description: 'Give your verdict on every criterion. This ends your work.',
  input_schema: {
    type: 'object',
    required: ['verdicts'],
    properties: {
      verdicts: {
        type: 'array',
        items: {
          type: 'object',
          required: ['criterion', 'verdict', 'reason', 'quote'],
          properties: {
            criterion: { type: 'integer', description: "The criterion's number." },
            verdict: { type: 'string', enum: ['met', 'unmet', 'undecided'] },
            reason: { type: 'string', description: 'One sentence.' },
            quote: { type: 'string', description: 'Words copied exactly from one reply, which show it.' },
          },
        },
      },
    },
  },
};

/** Claude's verdict on the criterion with this number, or why it is none. */
export function readVerdict(input: Json, number: number, exhibits: Exhibits): Decision | string {
  const given = itemsAt(input, 'verdicts').filter((each) => Number(field(each, 'criterion')) === number);
  if (given.length !== 1) return `criterion ${number} has ${given.length} verdicts`;
  const [verdict, reason, quote] = ['verdict', 'reason', 'quote'].map((name) => field(given[0], name));
  if (typeof reason !== 'string' || reason.trim() === '') return `the verdict on criterion ${number} has no reason`;
  if (verdict === 'undecided') return { actual: `Claude could not tell: ${oneLine(reason, 500)}` };
  if (verdict !== 'met' && verdict !== 'unmet') return `${preview(verdict ?? null, 40)} is no verdict`;
  if (typeof quote !== 'string' || !exhibits.holds(quote))
    return `the quotation for criterion ${number}, ${preview(quote ?? null, 80)}, is not in the evidence`;
  return { met: verdict === 'met', actual: oneLine(reason, 500), quote: oneLine(quote, 500), decided_by: 'claude' };
}
