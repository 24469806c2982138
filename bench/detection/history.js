// What the calls before a call say about the server's state when it was made.

/** @import { Json } from 'mcp-uat' */
/** @import { Call } from './real-run.js' */

/** The items of a list argument, or one field of each. @param {Json | undefined} list @param {string} [field] */
export function itemsOf(list, field) {
  const items = Array.isArray(list) ? list : [];
  if (!field) return items;
  return items.map((item) => (item && typeof item === 'object' && !Array.isArray(item) ? item[field] : undefined));
}

/** The names of the memory server's entities. @param {Call} call */
export function entitiesBefore({ earlier }) {
  const names = new Set();
  for (const { tool, args, ok } of earlier) {
    if (ok && tool === 'create_entities') for (const name of itemsOf(args.entities, 'name')) names.add(name);
    if (ok && tool === 'delete_entities') for (const name of itemsOf(args.entityNames)) names.delete(name);
  }
  return names;
}

/** What was last written to a file, unless it was then moved away. @param {Call} call @param {Json | undefined} path */
export function contentBefore({ earlier }, path) {
  const last = earlier.findLast(
    ({ tool, args, ok }) =>
      (tool === 'write_file' && ok && args.path === path) || (tool === 'move_file' && args.source === path),
  );
  return last?.tool === 'write_file' ? String(last.args.content) : undefined;
}

/** A reply that is not flagged, and whose body says that the call failed. @param {Call} call */
export const failsSilently = ({ ok, text }) => ok && /^\s*\{\s*"status":\s*"(error|\w*not_found)"/.test(text);
