import type * as z from 'zod';
import type { Model } from '../claude/model.js';
import type { Browsers } from './browser/browsers.js';
import type { Root } from './root.js';

/** What a toolkit's tools share. */
export interface Workbench {
  root: Root;
  browsers: Browsers;
  /** Improves some answers. Every tool works without it. */
  model?: Model;
  /** Values for the variables of recordings. */
  variables: Record<string, string>;
  /** The one instance of some state that outlives a call. It is closed with the toolkit. */
  keep<T extends { close(): Promise<void> }>(kind: new (bench: Workbench) => T): T;
}

/** What one call may use. */
export type ToolContext = Workbench & CallContext;

/** What any server of ours gives a call. */
export interface CallContext {
  /** Fires when the client cancels. */
  signal: AbortSignal;
  /** Adds a PNG to the reply, as an image that a model can see. */
  show(png: Buffer): void;
  /** Tells the client that the work goes on, which keeps it from timing out. */
  progress(done: number, total?: number, message?: string): void;
}

/** The hints that clients base their approvals on. All are stated, since the protocol's defaults assume the worst. */
interface Effects {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

/** The kinds of effect that a tool can have. */
export const EFFECTS = {
  /** Looks at its input and at files. */
  computes: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  /** Loads a page, and changes nothing in it. */
  browses: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true },
  /** Writes a file under the root, which may replace one. */
  writes: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  /** Acts in a web app, as a user would. */
  acts: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
} satisfies Record<string, Effects>;

/** One tool of the toolkit. It throws a `ToolError` when it cannot do its job. */
export interface ToolkitTool<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  Context = ToolContext,
> {
  name: string;
  title: string;
  description: string;
  effects: Effects;
  input: Input;
  output: Output;
  run(input: z.output<Input>, context: Context): Promise<z.input<Output>>;
}

/** Gives `run` the types of the schemas. */
export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: ToolkitTool<Input, Output>,
): ToolkitTool<Input, Output> {
  return tool;
}
