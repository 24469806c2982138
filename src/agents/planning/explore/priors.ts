import { words } from '../../../core/text.js';
import type { Knowledge } from '../knowledge.js';
import { isSweeping } from '../knowledge.js';
import { isLooking, type Operation } from '../model/types.js';

const MOST_PRIORS = 5;

/** The writes that work on the things that `op` names, any of which may have to come first. The likeliest lead. */
export function priorsFor(op: Operation, knowledge: Knowledge): Operation[] {
  const refsOf = (each: Operation) => [...knowledge.recipeFor(each).set].flatMap((slot) => slot.ref ?? []);
  const named = new Set(refsOf(op));
  const standing = knowledge.standings.get(op);
  const said = `${standing?.kind === 'untested' ? standing.reason : ''} ${op.description}`.toLowerCase();
  const isNamed = (other: Operation) => said.includes(other.tool.name.toLowerCase());
  const dependsOnIt = (other: Operation): boolean =>
    other === op || knowledge.recipeFor(other).before.some(dependsOnIt);

  const prepares = (other: Operation) => {
    if (!knowledge.works(other) || isLooking(other) || other.role === 'delete' || other.role === 'setup') return false;
    if (isSweeping(other, knowledge) && !isNamed(other)) return false;
    // Making another of what the call is given or makes changes nothing for it, and a move takes the thing away.
    const beside =
      other.role === 'create' &&
      other.resource &&
      (named.has(other.resource) || (other.resource === op.resource && op.role === 'create'));
    const moves = other.role !== 'create' && other.slots.some((slot) => slot.names);
    return !beside && !moves && !dependsOnIt(other) && (isNamed(other) || refsOf(other).some((ref) => named.has(ref)));
  };
  const relevance = (other: Operation) =>
    Number(isNamed(other)) * 4 +
    words(other.label).filter((word) => word.length > 3 && said.includes(word)).length +
    Number(other.role === 'action') / 2 -
    knowledge.recipeFor(other).before.length * 2;
  return knowledge.operations
    .filter(prepares)
    .sort((a, b) => relevance(b) - relevance(a))
    .slice(0, MOST_PRIORS);
}
