import type { Move } from '../claude/conversation.js';
import type { JsonObject } from '../core/json.js';
import type { Reply } from '../mcp/reply.js';
import type { Tool } from '../mcp/types.js';
import type { TestCase } from '../plan/types.js';
import type { Usage } from '../results/types.js';

/** A call as the plan has it, with its variables filled in. */
export interface PlannedCall {
  tool: Tool;
  parameters: JsonObject;
}

/** Whether the call was made as planned. With an objection, it is not sent. */
export interface Turn {
  objection?: string;
  talk?: { usage?: Usage; moves?: Move[] };
  /** Shows the reply to whoever made the call, and gives what they find odd in it. */
  observe?(reply: Reply): Promise<string | undefined>;
}

/** Who makes each call. Code sends it afterwards, so nothing but the planned call can reach the server. */
export interface Driver {
  readonly name: 'direct' | 'claude';
  makeCall(call: PlannedCall, test: TestCase, signal?: AbortSignal): Promise<Turn>;
}

export const directDriver: Driver = { name: 'direct', makeCall: async () => ({}) };
