import type { Json, JsonObject } from '../core/json.js';

/** A language model that can use tools. `claude()` makes the real one. */
export interface Model {
  /** @throws UatError `MODEL_UNAVAILABLE` when there is no usable reply. */
  send(request: ModelRequest, options?: { signal?: AbortSignal }): Promise<ModelReply>;
}

/** One turn's request, in the terms of the Messages API. */
export interface ModelRequest {
  /** How able a model the job needs. */
  tier: 'economy' | 'mid';
  system: string;
  tools: ModelTool[];
  /** The whole conversation. It is only ever appended to. */
  messages: ModelMessage[];
  maxTokens: number;
}

export interface ModelTool {
  name: string;
  description: string;
  input_schema: JsonObject;
}

export interface ModelMessage {
  role: 'user' | 'assistant';
  /** Content blocks. Those of the model go back unchanged, thinking included. */
  content: JsonObject[];
}

/** One turn's reply. */
export interface ModelReply {
  /** The id of the model that answered. */
  model: string;
  content: JsonObject[];
  stop_reason: string;
  usage: { input_tokens: number; output_tokens: number };
}

export interface ToolUse {
  id: string;
  name: string;
  input: Json;
}

export function toolUses({ content }: ModelReply): ToolUse[] {
  const uses = content.filter((block) => block.type === 'tool_use');
  return uses.map(({ id, name, input = {} }) => ({ id: String(id), name: String(name), input }));
}

export const userText = (text: string): ModelMessage => ({ role: 'user', content: [{ type: 'text', text }] });
