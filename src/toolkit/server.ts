import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Model } from '../claude/model.js';
import { checkWholeNumber } from '../core/options.js';
import { Browsers } from './browser/browsers.js';
import { Root } from './root.js';
import type { Workbench } from './tool.js';
import { serverFor } from './tool-server.js';
import { TOOLS } from './tools.js';

/** How a toolkit works. */
export interface ToolkitOptions {
  /** Files are read and written only under this folder. The default is the current one. */
  root?: string;
  /** With a model, Claude improves some answers. Every tool works without one. */
  model?: Model;
  /** The Chromium, Chrome or Edge to use. By default it is looked for on PATH, then among Playwright's own. */
  browserPath?: string;
  /** How long an unused browser stays open. The default is five minutes, and six times that for a recording. */
  idleMs?: number;
  /** Values for the variables of recordings, such as `PASSWORD`. */
  variables?: Record<string, string>;
}

/** An MCP server that is not connected yet. */
export interface Toolkit {
  /** Serves one client. When its transport closes, so does the toolkit. */
  connect(transport: Transport): Promise<void>;
  /** Saves open recordings, and closes every browser. */
  close(): Promise<void>;
}

/** Makes the toolkit: MCP tools for testing web apps. It starts no browser until a tool needs one. */
export function createToolkit(options: ToolkitOptions = {}): Toolkit {
  const { model, browserPath, idleMs = 300_000, variables = {} } = options;
  checkWholeNumber('idleMs', idleMs, 1);
  const root = new Root(options.root ?? '.');
  const kept = new Map<unknown, { close(): Promise<void> }>();
  const bench: Workbench = {
    root,
    model,
    variables,
    browsers: new Browsers({ root, browserPath, idleMs }),
    keep(kind) {
      if (!kept.has(kind)) kept.set(kind, new kind(bench));
      return kept.get(kind) as InstanceType<typeof kind>;
    },
  };
  let closing: Promise<void> | undefined;
  const release = () => {
    closing ??= Promise.allSettled([...kept.values()].map((state) => state.close())).then(() => bench.browsers.close());
    return closing;
  };
  const server = serverFor({ name: 'mcp-uat-toolkit' }, TOOLS, bench);
  server.onclose = () => void release();
  return { connect: (transport) => server.connect(transport), close: () => release().then(() => server.close()) };
}
