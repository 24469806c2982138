import type { JsonObject } from '../core/json.js';
import type { Usage } from './usage.js';

/** A language model that can use tools. `claude()` makes the real one. */
export interface Model {
  /** @throws UatError `MODEL_UNAVAILABLE` when there is no usable reply, or `BUDGET_SPENT`. */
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
  /** More turns are likely, so the first message is worth caching too. */
  continues?: boolean;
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
  usage: Omit<Usage, 'requests'>;
}
