import type * as z from 'zod';
import { Objection } from '../agents/planning/guest/scenario.js';
import { ToolError } from '../toolkit/errors.js';
import type { CallContext, ToolkitTool } from '../toolkit/tool.js';
import type { AnyTool } from '../toolkit/tool-server.js';
import type { Runs, Start, Watcher } from './runs.js';
import type { Visit } from './visit.js';
import type { Workspace } from './workspace.js';

/** What the tools of `serve` share. */
export interface Agents {
  workspace: Workspace;
  runs: Runs;
  /** It first ends the visit that is under way. */
  start: Start;
  /** The signal fires when the client has gone. */
  inTurn<T>(work: (closing: AbortSignal) => Promise<T>): Promise<T>;
  /** The visit that is under way, or a new one. */
  visit(watcher: Watcher, how: { anew?: boolean }): Promise<Visit>;
}

const PROGRESS_MS = 500;

/** A tool that waits for its turn, and reports its progress. */
export function defineTool<Input extends z.ZodObject, Output extends z.ZodObject>(
  tool: ToolkitTool<Input, Output, Agents & Watcher>,
): AnyTool<Agents> {
  const run = (input: z.output<Input>, context: Agents & CallContext) =>
    context.inTurn(async (closing) => {
      let [done, toldAt] = [0, 0];
      const tell = (message: string) => {
        done++;
        if (Date.now() - toldAt < PROGRESS_MS) return;
        toldAt = Date.now();
        context.progress(done, undefined, message);
      };
      return tool
        .run(input, { ...context, tell, signal: AbortSignal.any([closing, context.signal]) })
        .catch((thrown) => {
          if (!(thrown instanceof Objection)) throw thrown;
          throw new ToolError(
            'INVALID_INPUT',
            `Nothing was sent: ${thrown.message}.`,
            'list_tools shows what may be called.',
          );
        });
    });
  return { ...tool, run };
}
