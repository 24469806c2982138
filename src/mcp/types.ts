import type { Json, JsonObject } from '../core/json.js';

/** A tool as the server listed it. Only its name has been checked: a broken schema is evidence, and is kept. */
export interface Tool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: Json;
  outputSchema?: Json;
  annotations?: JsonObject;
  execution?: JsonObject;
  /** Only an operation of an OpenAPI document has it. */
  http?: HttpOperation;
}

/** The request behind a tool. */
export type HttpOperation = {
  method: string;
  path: string;
  /** The arguments that travel as text. The others are JSON. */
  places: Record<string, 'path' | 'query' | 'header' | 'cookie' | 'form'>;
  /** The parameters of other tools that take a field of this one's reply. */
  links?: { tool: string; parameter: string; field: string }[];
};

/** What an API's reply has besides its body. */
export interface HttpFacts {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string>;
  /** The address of the next page, from the `Link` header. */
  next?: string;
  /** How the body breaks the schema of its status, or why that schema cannot be used. */
  breach?: string;
  unusable?: string;
}

/** How a request ended when the server gave no usable answer. */
export type Fault =
  | { kind: 'timeout'; message: string }
  | { kind: 'crash'; message: string; exitCode?: number }
  | { kind: 'malformed'; message: string }
  /**
   * Not the server's fault: our credentials were refused, it could not be reached, it needs something of its client, or
   * a limit of ours was hit. With `sessionInDoubt` it objected to the session, and may have acted on the request first.
   * `answer` is an API's own 401, 403 or 429, which a test may expect.
   */
  | { kind: 'blocked'; message: string; retryAfterMs?: number; sessionInDoubt?: true; answer?: Answer }
  /** The connection was gone before the server took the request, so it is safe to send again after a restart. */
  | { kind: 'unsent'; message: string }
  | { kind: 'interrupted'; message: string };

/** Why official TypeScript clients would refuse an answer that mcp-uat could read. */
export interface Rejection {
  clients: string[];
  message: string;
}

/** What the server said. */
export type Answer =
  | { kind: 'result'; result: JsonObject; rejection?: Rejection; http?: HttpFacts }
  | { kind: 'rpc-error'; code: number; message: string; data?: Json; rejection?: Rejection };

/** How a request ended. Requests never throw. */
export type Outcome = Answer | Fault;

/** What a server may ask of its client. */
export const ASKS = ['sampling', 'elicitation', 'roots'] as const;
/** Something that a server may ask of its client. */
export type Ask = (typeof ASKS)[number];

/** What to answer when the server asks during a call. Anything else is declined at once. */
export interface Answers {
  /** The model's text. */
  sampling?: string;
  /** The fields of an accepted form, or `decline` or `cancel`. */
  elicitation?: JsonObject | string;
  /** Folders, as paths or `file:` URLs. */
  roots?: string[];
}

/** Bounds on one request. */
export interface RequestOptions {
  /** How long to wait for the answer, or for the next sign of progress. */
  timeoutMs?: number;
  signal?: AbortSignal;
  answers?: Answers;
}

/** Something suspicious that the connection noticed and that belongs to no one request. */
export interface Notice {
  code: string;
  message: string;
}

/** Who the server is, and how it is reached. It holds no secret. */
export interface ServerInfo {
  name: string;
  version?: string;
  /** The revision of MCP that was spoken. A client that you supplied may not tell. */
  revision?: string;
  /** The user asked for it. */
  revision_chosen?: boolean;
  transport: 'stdio' | 'http' | 'sse' | 'client' | 'openapi';
  /** The file or the URL of an API's document. */
  openapi?: string;
  /** The command or the URL, with `…` for each value that is not known to be harmless. */
  address?: string;
  /** A client's configuration and its name there, or else the settings file, which has no `file` if it is the default. */
  defined_in?: { file?: string; server?: string };
  /** The names of the environment variables that it was given. */
  env?: string[];
  /** The names of the headers that it is sent. */
  headers?: string[];
}

export const PROTOCOL_LAWS = [
  'unknown-method',
  'reply-id',
  'silent-notification',
  'cancellation',
  'second-client',
] as const;
/** A rule of MCP that every server owes, whatever its tools. */
export type ProtocolLaw = (typeof PROTOCOL_LAWS)[number];

/** The laws that a connection can check. The result of a check has `faults`, which is empty if the law holds. */
export interface Protocol {
  laws: ProtocolLaw[];
  check(law: ProtocolLaw, options?: RequestOptions): Promise<Outcome>;
}

/** A connection to an MCP server, or to an HTTP API. Make one with `connect`. */
export interface ToolServer {
  readonly info: ServerInfo;
  /** What the server says that it can do. Resources and prompts are listed only when they are here. */
  readonly capabilities?: JsonObject;
  /** What the server tells a model about how to use it. */
  readonly instructions?: string;
  /** False once the server has died or the connection is lost. */
  readonly alive: boolean;
  /** The end of what a stdio server wrote to stderr. */
  readonly stderr: string;
  /** Values given to this connection, such as headers, that must appear in no output. It grows as OAuth tokens come. */
  readonly secrets: readonly string[];
  /** Whether the server has said that its tools changed, or was restarted, since they were last listed. */
  readonly toolsChanged: boolean;
  /** Without it, no law of the protocol is tested. */
  readonly protocol?: Protocol;
  /** Makes sure that the server knows it may ask for these. It reconnects if it was not told at the start. */
  offer(asks: readonly Ask[], options?: RequestOptions): Promise<void>;
  /** Every page of `tools/list`. */
  listTools(options?: RequestOptions): Promise<Tool[]>;
  /** Whether the target's `excludeTools` keeps this tool from being listed and called. */
  excludes?(name: string): boolean;
  /** Calls a tool. With no `args` the request has no `arguments` key. */
  callTool(name: string, args?: JsonObject, options?: RequestOptions): Promise<Outcome>;
  /** Sends any other request, such as `ping` or `resources/read`. A list comes with all its pages. */
  request(method: string, params?: JsonObject, options?: RequestOptions): Promise<Outcome>;
  /** A call of an API as a `curl` command, with variables in place of secrets. */
  curl?(name: string, args: JsonObject): string | undefined;
  /** Starts the server again, or reconnects. */
  restart(options?: RequestOptions): Promise<void>;
  /** A second session beside this one, for the caller to close. Undefined when none can be had. */
  anotherSession?(options?: RequestOptions): Promise<ToolServer | undefined>;
  /** What has been noticed since the connection was made, each thing once. */
  notices(): Notice[];
  /** Ends the server that `connect` started. A client that you supplied stays open. */
  close(): Promise<void>;
}
