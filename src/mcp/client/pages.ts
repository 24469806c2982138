import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { preview } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { METHOD_NOT_FOUND } from '../error-codes.js';
import type { Outcome, Rejection } from '../types.js';
import type { Notify } from './link.js';

const EMPTY_CURSOR = 'An empty string is a cursor too: leave "nextCursor" out of the last page.';

/**
 * Every page of a list, as one result. One bad entry does not lose the rest, and a cursor that never ends is noticed.
 * A server without the method has an empty list of tools.
 */
export async function readAllPages(
  ask: (params: JsonObject) => Promise<Outcome>,
  list: { method: string; key: string; idKey: string },
  notify: Notify,
): Promise<Outcome> {
  const { method, key, idKey } = list;
  const entries = new Map<string, Json>();
  const cursors = new Set<Json>();
  let rejection: Rejection | undefined;
  for (let params: JsonObject = {}; ; ) {
    const outcome = await ask(params);
    if (outcome.kind === 'rpc-error' && outcome.code === METHOD_NOT_FOUND && cursors.size === 0 && key === 'tools')
      break;
    if (outcome.kind === 'rpc-error' && params.cursor === '') {
      notify({ code: 'cursor_loop', message: `${method} refuses its own cursor "". ${EMPTY_CURSOR}` });
      break;
    }
    if (outcome.kind !== 'result') return outcome;
    rejection ??= outcome.rejection;
    const { [key]: page, nextCursor = null } = outcome.result;
    if (!Array.isArray(page)) {
      return { kind: 'malformed', message: `The reply to ${method} has no "${key}" list: ${preview(outcome.result)}` };
    }
    const repeated: string[] = [];
    for (const entry of page) {
      const id = field(entry, idKey);
      if (!isObject(entry) || typeof id !== 'string' || id === '') {
        notify({ code: 'nameless_entry', message: `${method} has an entry with no "${idKey}": ${preview(entry)}` });
      } else if (entries.has(id)) repeated.push(id);
      else entries.set(id, entry);
    }
    const stuck = page.length > 0 && repeated.length === page.length;
    if (nextCursor !== null && (stuck || cursors.has(nextCursor) || cursors.size >= limits.toolPages)) {
      const hint = nextCursor === '' ? ` ${EMPTY_CURSOR}` : '';
      notify({ code: 'cursor_loop', message: `${method} never ends: its cursor ${preview(nextCursor)} loops.${hint}` });
      break;
    }
    if (repeated.length > 0) notify({ code: 'duplicate_entry', message: `${method} lists "${repeated[0]}" twice.` });
    if (nextCursor === null) break;
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
  return { kind: 'result', result: { [key]: [...entries.values()] }, ...(rejection && { rejection }) };
}
