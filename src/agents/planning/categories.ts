import { best, groupBy } from '../../core/lists.js';
import type { Operation } from './model/types.js';
import { plural } from './model/vocabulary.js';

/** Phase ids have two digits, and other phases need some of them. */
const MOST_CATEGORIES = 80;
const GENERAL = 'General';

/** Each tool's category: its resource, else a noun that it shares with another tool. */
export function categorise(operations: readonly Operation[]): Map<string, string> {
  const byTool = [...groupBy(operations, (op) => op.tool)];
  const sharing = groupBy(
    byTool.flatMap(([, [op]]) => [...new Set(op.noun)]),
    (word) => word,
  );
  const names = byTool.map(([tool, ops]) => {
    const [{ noun }] = ops;
    const resource = ops.find((op) => op.role === 'create')?.resource ?? ops[0].resource;
    const shared = best(noun.toReversed(), (word) => (sharing.get(word)?.length ?? 0) - 1);
    const name = resource?.name ?? shared;
    return { tool, name: name ? titled(plural(name)) : GENERAL };
  });
  const largest = [...groupBy(names, ({ name }) => name)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MOST_CATEGORIES);
  const kept = new Set(largest.map(([name]) => name));
  return new Map(names.map(({ tool, name }) => [tool.name, kept.has(name) ? name : GENERAL]));
}

const titled = (text: string) => text.replace(/(^| )\p{Ll}/gu, (start) => start.toUpperCase());
