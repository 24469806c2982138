// Lists 500 tools, as a wrapper of a large business API would: five for each of 100 resources, 80 of which have a parent.
import { object, refuse, serve } from '../planted/kit.js';

/** @import { Schema, Tool } from '../planted/kit.js' */

const PARENTS = `account project customer vendor warehouse campaign course clinic fleet venue contract department
  product store team portfolio policy shipment event property`.split(/\s+/);
const CHILDREN = ['note', 'task', 'budget', 'milestone'];

/** @type {[string, Schema][]} */
const OPTIONAL_FIELDS = Object.entries({
  description: { type: 'string', maxLength: 2000, description: 'Free text, in Markdown' },
  owner_email: { type: 'string', format: 'email', description: 'Who is responsible' },
  priority: { type: 'integer', minimum: 1, maximum: 5, default: 3 },
  due_date: { type: 'string', format: 'date' },
  tags: { type: 'array', items: { type: 'string', maxLength: 30 }, maxItems: 20, uniqueItems: true },
  amount: { type: 'number', minimum: 0, description: 'In the currency of the account' },
  confidential: { type: 'boolean', default: false },
  cost_code: { type: 'string', pattern: '^[A-Z]{2}-[0-9]{4}$' },
  address: object(
    { street: { type: 'string' }, city: { type: 'string' }, country: { type: 'string', minLength: 2, maxLength: 2 } },
    'city',
  ),
  starts_at: { type: 'string', format: 'date-time' },
  currency: { type: 'string', enum: ['EUR', 'USD', 'GBP', 'JPY'] },
});

const resources = PARENTS.flatMap((parent) => [
  { noun: parent },
  ...CHILDREN.map((child) => ({ noun: `${parent}_${child}`, parent })),
]);

serve({ name: 'suite', state: {}, tools: resources.flatMap(toolsFor) });

/** @param {{ noun: string, parent?: string }} resource @param {number} index @returns {Tool[]} */
function toolsFor({ noun, parent }, index) {
  const label = noun.replace('_', ' ');
  const key = `${noun}_id`;
  const id = { [key]: { type: index % 2 ? 'integer' : 'string', description: `The id of the ${label}` } };
  const scope = parent ? { [`${parent}_id`]: { type: PARENTS.indexOf(parent) % 2 ? 'integer' : 'string' } } : {};
  const status = { type: 'string', enum: ['draft', 'active', 'closed'] };
  // Between three and eight optional fields, a different choice for each resource.
  const optional = [...OPTIONAL_FIELDS, ...OPTIONAL_FIELDS]
    .slice(index % OPTIONAL_FIELDS.length)
    .slice(0, 3 + (index % 6));
  const fields = {
    name: { type: 'string', minLength: 1, maxLength: 100 + index },
    status,
    ...Object.fromEntries(optional),
  };
  const outputSchema = index % 3 ? undefined : object({ id: id[key] ?? {}, ...fields }, 'id', 'name');
  const search = {
    status,
    query: { type: 'string', description: 'Text to look for in the name' },
    limit: { type: 'integer', minimum: 1, maximum: 200, default: 50 },
    offset: { type: 'integer', minimum: 0 },
  };
  const parents = Object.keys(scope);
  return [
    {
      name: `create_${noun}`,
      description: `Create a ${label} and return it.`,
      inputSchema: object({ ...scope, ...fields }, ...parents, 'name'),
      outputSchema,
    },
    { name: `get_${noun}`, description: `Get one ${label} by its id.`, inputSchema: object(id, key), outputSchema },
    {
      name: `list_${noun}s`,
      description: `List ${label}s, newest first.`,
      inputSchema: object({ ...scope, ...search }, ...parents),
    },
    {
      name: `update_${noun}`,
      description: `Change the given fields of a ${label}.`,
      inputSchema: object({ ...id, ...fields }, key),
      outputSchema,
    },
    { name: `delete_${noun}`, description: `Delete a ${label} for good.`, inputSchema: object(id, key) },
  ].map((tool) => ({ ...tool, run: () => refuse('This server only lists its tools.') }));
}
