import { field, type JsonObject } from '../../core/json.js';
import type { Outcome, RequestOptions, ToolServer } from '../types.js';
import { DEFAULT_TIMEOUT_MS } from './session.js';

/** Calls a tool that only runs as a task, and waits for the task's result. */
export async function callAsTask(
  server: Pick<ToolServer, 'request'>,
  params: JsonObject,
  options: RequestOptions = {},
): Promise<Outcome> {
  const ttl = Math.max(options.timeoutMs ?? DEFAULT_TIMEOUT_MS, 60_000);
  const started = await server.request('tools/call', { ...params, task: { ttl } }, options);
  const taskId = started.kind === 'result' ? field(started.result.task, 'taskId') : undefined;
  if (typeof taskId !== 'string') return started;
  // `tasks/result` answers once the task has ended, and carries any request that the task makes of us.
  const outcome = await server.request('tasks/result', { taskId }, options);
  if (outcome.kind === 'timeout' || outcome.kind === 'interrupted') {
    await server.request('tasks/cancel', { taskId }, { timeoutMs: 1000 });
  }
  return outcome;
}
