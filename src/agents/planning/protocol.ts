import type { ProtocolLaw, ToolServer } from '../../mcp/types.js';
import { PROTOCOL } from '../../plan/derive.js';
import type { LawWording } from '../../plan/types.js';
import type { Section } from './compile.js';
import type { Law } from './laws/law.js';
import { isFree } from './permissions.js';

const OWED: Record<ProtocolLaw, LawWording & { name: string }> = {
  'unknown-method': {
    name: 'An unknown method is refused',
    fault: 'An unknown method is not refused',
    because: 'clients try the methods of other revisions, and wait for the error -32601',
  },
  'reply-id': {
    name: "A reply carries its request's id",
    fault: "A reply does not carry its request's id",
    because: 'an id may be a number or a string, and is all that ties a reply to its request',
  },
  'silent-notification': {
    name: 'A notification gets no reply',
    fault: 'The server replies to a notification, or fails on it',
    because: 'JSON-RPC forbids a reply to a notification, and the official clients cannot match one to a request',
  },
  cancellation: {
    name: 'The server lives through a cancellation',
    fault: 'A cancellation stops the server',
    because: 'clients cancel a request whenever it times out or the user stops it',
  },
  'second-client': {
    name: 'A second client can connect',
    fault: 'A second client cannot connect beside the first',
    because: 'an HTTP server has many clients, and one that restarts connects anew',
  },
};

/** A client may leave out `arguments`. The law of the working call covers the tools that have no parameters at all. */
export const protocol: Law = {
  wordings: {
    ...Object.fromEntries(Object.entries(OWED).map(([law, { name: _, ...wording }]) => [law, wording])),
    'no-arguments': {
      fault: '{tool} refuses a call with no "arguments"',
      because: 'the key is optional in MCP, and the tool requires no parameter',
      shared: true,
    },
  },
  ofCall(call, scenario, model) {
    const op = model.op(call);
    const isOptional = op.parameters.length > 0 && !op.parameters.some(({ required }) => required);
    if (!isOptional || op.sounds !== 'reads' || op.action !== undefined || call.key !== undefined) return;
    if (op.tool.http || !isFree(op, model.permissions)) return;
    scenario('needs no arguments', (script) => {
      const name = 'accepts a call with no "arguments"';
      const test = script.send(call, {}, { name, mode: 'edge_case', omit_arguments: true, law: 'no-arguments' });
      // The call that is known to work has arguments, so the tool needs more than its schema says.
      if (Object.keys(test.parameters).length > 0) script.drop();
    });
  },
};

/** The tests that every server gets. They call no tool, so they need no permission. */
export function protocolSection(server: ToolServer): Section {
  return {
    name: 'Protocol',
    purpose: 'The server speaks MCP as its clients expect.',
    sketches: (server.protocol?.laws ?? []).map((law) => ({
      name: OWED[law].name,
      tool: PROTOCOL,
      mode: 'edge_case',
      parameters: { law },
      pass_criteria: ['response.faults is empty'],
      law,
      execution_mode: 'quick',
      needs: [],
    })),
  };
}
