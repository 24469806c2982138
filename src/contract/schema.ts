import type { OwnSchema } from '../core/checkers.js';
import type { FormatSchema } from '../core/documents/conform.js';
import { list, map, record, text } from '../core/documents/schemas.js';
import { type Call, CONTRACT_VERSION, type Contract, type ContractResource, EFFECTS, TOOL_RULES } from './types.js';

const texts = (description: string) => list(text(), description);

const callFields: Record<keyof Call, FormatSchema> = {
  tool: text("The tool's name."),
  action: text('The option that selects it, in a tool that does several things.'),
  name: text('What states and after call it, when one tool makes several moves.'),
  key: text("The parameter that takes the record's key."),
  with: { type: 'object', description: 'Arguments. $new is a fresh value, and $customer the key of a customer.' },
  takes: map(
    record(['from', 'at'], { from: text('A call.'), at: text('A path or a /pattern/ in its reply.') }),
    'The parameters whose value another call gives.',
  ),
  after: texts('The calls that must come first.'),
  id: text("Where the new record's key is, such as response.id or parameters.name."),
  id_from: text('The list whose reply has the key, when that of the create does not.'),
  marker: text('The parameter with the text that a record is known by.'),
  sets: texts('The parameters that are fields, each as PARAMETER or PARAMETER as FIELD.'),
  query: text('The parameter that takes text to look for.'),
  finds: text('The field that the query is matched with, if that is not the marker.'),
  at: text('Where the record is in the reply,such as response.items[id=$key].'),
  shows: texts('The fields that it shows, each as FIELD, FIELD as PATH, FIELD in PATH or FIELD after LABEL.'),
  filters: texts('Each as PARAMETER, PARAMETER is FIELD, PARAMETER from FIELD or PARAMETER until FIELD.'),
  paging: record(
    [],
    Object.fromEntries(
      ['size', 'offset', 'page', 'cursor', 'next', 'total', 'pages', 'entry'].map((key) => [key, text()]),
    ),
    'The parameters that page it, and where a reply has the next cursor and the total.',
  ),
  sort: record(['by'], { by: text(), order: text() }, 'The parameters that sort it.'),
  effect: record(
    ['does', 'value'],
    { does: { type: 'string', enum: EFFECTS }, value: text(), field: text(), old: text() },
    'What an action does, and with which parameter.',
  ),
  amounts: {
    type: 'array',
    items: {
      type: 'string',
      pattern: '^.+ of .+ [-+]= .+$',
      description: 'Write it as "stock of product_id -= quantity".',
    },
    description: 'The numbers that it moves, each as FIELD of PARAMETER += PARAMETER, or with -=.',
  },
  fills: {
    type: 'string',
    pattern: '^.+ of .+$',
    description: 'The room that it uses up, as FIELD of PARAMETER, or FIELD of PARAMETER by PARAMETER.',
  },
  undoes: text('The call that it takes back.'),
  seen: text('A digest of the schemas that sets, shows and filters were drafted for.'),
  promises: map(
    { description: 'true, false, or the words that promise it.' },
    'What it promises, by the name that a question gives.',
  ),
};
/** In the order in which a contract has them. */
export const CALL_FIELDS = Object.keys(callFields) as (keyof Call)[];

const call = record(['tool'], callFields);

const move: FormatSchema = {
  type: 'string',
  pattern: '^(?!.*(-->|[^-]>|<-|->.*->))',
  description: 'Write one move, such as "draft, sent -> void", or a list of them.',
};

/** `some` is the schema of a field that takes one item or a list of them. */
function contractSchema(some: (item: FormatSchema, description?: string) => FormatSchema): FormatSchema {
  const calls = (description: string) => some(call, description);
  const resource: Record<keyof ContractResource, FormatSchema> = {
    key: text('What the key is called in a record.'),
    create: calls('What makes a record.'),
    read: calls('What shows one record, given its key.'),
    list: calls('What shows many.'),
    update: calls('What sets its fields.'),
    actions: calls('What else changes it.'),
    delete: calls('What removes it.'),
    volatile: texts('The fields that change by themselves.'),
    states: map(some(move), 'field, start, and the moves of each call.'),
    always: texts('What holds after each change, such as: total equals subtotal + tax'),
    guessed: texts('states, and the rules of always, that are questions and no promises.'),
    quotes: map(text(), "The words that promise each rule of always, or each call's line of states."),
  };
  const properties: Record<keyof Contract, FormatSchema> = {
    contract: {
      type: 'integer',
      minimum: 1,
      maximum: CONTRACT_VERSION,
      description: `The format's version: ${CONTRACT_VERSION}.`,
    },
    server: text("The server's name. On another server, only the tools that are never to be called count."),
    tools: map(
      { type: 'string', enum: TOOL_RULES },
      'A rule for each tool, such as get_rates: reads, or purge: never.',
    ),
    switches: {
      type: 'array',
      items: {
        type: 'string',
        pattern: '^.+\\..+$',
        description: 'Write TOOL.PARAMETER, such as delete_note.confirm.',
      },
      description: 'Optional booleans and enums that may be set although they are no fields of a record.',
    },
    reset: { ...call, description: 'A call that empties the server, made before each random sequence.' },
    resources: map(record([], resource), 'Each kind of record, by its name.'),
    calls: { type: 'array', items: call, description: 'The tools that belong to no resource.' },
  };
  return { type: 'object', properties };
}

/** One call or move alone is read as a list of one before this is checked. */
export const CONTRACT_SCHEMA = contractSchema((items, description) => ({ type: 'array', items, description }));
export const CONTRACT_CHECK: OwnSchema = { name: 'contract', schema: CONTRACT_SCHEMA, options: { allErrors: true } };

/** The schema of a contract as people write it. */
export function contractSchemaForEditors(): object {
  return contractSchema(
    (items, description) => ({ description, anyOf: [text(), items, { type: 'array', items }] }) as FormatSchema,
  );
}
