import type { ModelTool } from '../../../claude/model.js';

export const CONTRACT_SYSTEM = `You help to write the contract of an MCP server: how its tools are called, and what it promises.
Rules have drafted one, and tried it by calls. Call propose_contract once, with only what the draft lacks or has wrong, or with nothing.
Each binding is tried on the server, and you are told what did not work.

A resource is a kind of record. Its roles are create, read, list, update, actions and delete, each a list of calls. A call has:
- tool, and action for a tool that does several things; key, the parameter that takes the record's key.
- with: arguments that the server accepts, by parameter path. "$customer" is the key of a record of the resource customer, and "$new" a fresh value.
- after: the calls that must come first. For a create: id, where the new key is (response.id, parameters.name or a /pattern/), and marker, a parameter for free text.
- promises: each name with the words that promise it. Names: "unique PARAMETER", "refused when STATE", "refused without CHILD", "leaves no CHILD", has_effect, has_limit, restores, once, ordered, keeps_existing, null_clears, refuses_unknown, ignores_case, finds_parts, inclusive.
A resource may also have:
- states: field, start, and for each call its moves, such as "draft, sent -> void".
- always: rules on the fields of a record, such as "total equals subtotal + tax" or "subtotal equals the sum of lines[*].amount".
- quotes: the words that promise each rule of always, by that rule, and each call's moves, by that call.
Tools that belong to no resource go into calls.
Copy each quotation exactly from the requirements, the instructions or a description. How the server behaves promises nothing.
A rule with no quotation only raises a question. Use no address but loopback, and no e-mail domain but example.com.`;

const TEXT = { type: 'string' };
const TEXTS = { type: 'array', items: TEXT };
const BY_NAME = { type: 'object', additionalProperties: TEXT };
const closed = (properties: object, required: string[] = []) => ({
  type: 'object',
  required,
  additionalProperties: false,
  properties: { ...properties },
});
const CALLS = {
  type: 'array',
  items: closed(
    {
      tool: TEXT,
      action: TEXT,
      key: TEXT,
      with: { type: 'object' },
      after: TEXTS,
      id: TEXT,
      marker: TEXT,
      promises: BY_NAME,
    },
    ['tool'],
  ),
};
const ROLES = { create: CALLS, read: CALLS, list: CALLS, update: CALLS, actions: CALLS, delete: CALLS };

export const CONTRACT_FORM: ModelTool = {
  name: 'propose_contract',
  description: 'Have these bindings tried on the server, and these promises added.',
  input_schema: closed({
    resources: {
      type: 'object',
      additionalProperties: closed({ ...ROLES, states: { type: 'object' }, always: TEXTS, quotes: BY_NAME }),
    },
    calls: CALLS,
  }),
};
