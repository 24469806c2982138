import { formatPath } from '../../../core/path.js';
import { escapeRegExp, shellWord } from '../../../core/text.js';
import { type Shape, shapeOf } from '../../../schema/shape.js';
import { type IdSource, type Knowledge, keyOf } from '../knowledge.js';
import { valueFlag } from '../model/permissions.js';
import { isIdLike, isNumeric, slotLabel } from '../model/slots.js';
import { isLooking, isPrimary, type Operation, type Resource } from '../model/types.js';
import { ID_WORDS, singularWords } from '../model/vocabulary.js';
import { creationOrder } from '../order.js';
import { blankView } from './views.js';

/** Fills the knowledge from the tool list alone. A call is taken to work unless it needs a value that must exist. */
export function assume(knowledge: Knowledge): void {
  knowledge.isGuessed = true;
  const creators = creationOrder(knowledge).flatMap((resource) => resource.creators);
  const given = knowledge.operations.flatMap((op) => (keyOf(op)?.names?.place ? (keyOf(op)?.given ?? []) : []))[0];
  if (typeof given === 'string') knowledge.root = { under: given };
  for (const op of new Set([
    ...creators.filter((creator) => knowledge.operations.includes(creator)),
    ...knowledge.operations,
  ])) {
    const unknown = [...knowledge.recipeFor(op).set].find(
      (slot) =>
        slot.given === undefined &&
        ((slot.ref && !knowledge.makerOf(slot.ref)) || (slot.names?.place && given === undefined)),
    );
    if (unknown) {
      const reason = `it needs a real value for "${slotLabel(unknown)}", which the tool list does not give`;
      const changed = unknown === op.target && !isLooking(op);
      knowledge.standings.set(op, {
        kind: 'untested',
        reason,
        fix: `${changed ? valueFlag(op, unknown) : `--value ${shellWord(unknown.name)}=…`}, or let the planner explore`,
      });
      continue;
    }
    knowledge.standings.set(op, { kind: 'works' });
    const wanted = op.resource && knowledge.takersOf(op.resource).length > 0;
    if (op.role === 'create' && op.resource && !keyOf(op) && wanted)
      knowledge.ids.set(op, likelyId(op, op.resource, knowledge));
  }
  for (const resource of creationOrder(knowledge)) {
    const getters = knowledge
      .about(resource)
      .filter((op) => isLooking(op) && op.target && knowledge.works(op) && isPrimary(op, resource));
    knowledge.views.set(
      resource,
      getters.map((op) => ({ ...blankView(op, true), mentions: 1 })),
    );
  }
}

/** The id's place in `outputSchema`; else a pattern for `"id": 7`, `noteId=7`, `note #7` and `Created note n-7`. */
function likelyId(op: Operation, resource: Resource, knowledge: Knowledge): IdSource {
  const isId = (key: string) => {
    const name = singularWords(key);
    return (
      ID_WORDS.has(name.at(-1) ?? '') &&
      name.slice(0, -1).every((word) => resource.noun.includes(word) || /^(new|inserted|created)$/.test(word))
    );
  };
  const level: [Shape, (string | number)[]][] = [[shapeOf(op.tool.outputSchema), []]];
  for (const [shape, path] of level) {
    if (isId(String(path.at(-1) ?? '')) && shape.type !== 'array')
      return { source: formatPath('response', path), example: shape.type === 'string' ? 'id' : 1 };
    if (path.length >= 3) continue;
    if (shape.items) level.push([shape.items, [...path, -1]]);
    for (const [key, inner] of shape.properties) level.push([inner, [...path, key]]);
  }
  const noun = `(?:${resource.noun.map(escapeRegExp).join('|')})`;
  // A server whose tools take an `issue_number` may give an `id` too, which is not that number.
  const takers = knowledge.takersOf(resource);
  const word = takers.some(isIdLike) ? 'ids?' : escapeRegExp(takers[0]?.words.at(-1) ?? 'id');
  const named = String.raw`\b(?:${noun}|inserted)?[_ ]?${word}[\s"*:=#\[\x60]{1,8}`;
  const source = String.raw`/(?:${named}|\b${noun} #?(?=[\w-]*\d)|\b(?=[a-z]{1,8}[-_]\d+\b))([\w-]+)/i`;
  const numeric = knowledge.takersOf(resource).every(isNumeric);
  return numeric ? { source: `${source} as number`, example: 1 } : { source, example: 'id' };
}
