import { best } from '../../../core/lists.js';
import { about, isPathLike, isText } from './slots.js';
import type { Operation, Slot } from './types.js';
import { isControl, singularWords } from './vocabulary.js';

/** Every call names it. A path that defaults to the working directory must, or the call would act on the user's files. */
export function isNeeded(slot: Slot): boolean {
  const implicit =
    slot.shape.default !== undefined ||
    /default|current (working )?dir/i.test(about(slot)) ||
    /^(path|cwd|directory)$/.test(slot.words.join(' '));
  return slot.required || (slot.ref?.place === 'directory' && slot.ref.creators.length > 0 && !slot.list && implicit);
}

/** What an operation is about follows from its references, and can differ from what its name suggests. */
export function settleRole(op: Operation): void {
  if (op.role === 'create' || op.role === 'setup') return;
  // `find_note(id)` is a getter, whatever its verb.
  const asksForOne = op.slots.some(
    (slot) => slot.required && slot.ref && slot.ref === op.resource && !slot.ref.place && slot.words[0] !== 'parent',
  );
  if (op.role === 'list' && asksForOne && op.noun.every((word) => op.resource?.noun.includes(word))) op.role = 'read';
  const named = op.resource;
  const namesItsOwn = op.noun.some((word) => /^(current|next|latest)$/.test(word));
  const refs = op.slots.filter(
    (slot) =>
      slot.ref &&
      (isNeeded(slot) || (slot.ref === named && !namesItsOwn && (op.selector !== undefined || !isPathLike(slot)))),
  );
  const own =
    op.role === 'list'
      ? undefined
      : best(refs, (slot) => (slot.ref === named ? 1 + Number(slot.required) + Number(slot.words[0] !== 'parent') : 0));
  const firm = refs.filter(isNeeded);
  op.target = own ?? (op.role === 'list' ? undefined : (firm.findLast((slot) => slot.required) ?? firm[0]));
  if (op.role === 'read' && !own && named) op.role = 'list';
  if (op.role === 'list') op.target = undefined;
  else if (op.target) op.resource = op.target.ref;
  else if (op.role === 'read') op.role = op.slots.some((slot) => slot.required) ? 'compute' : 'list';
  const aboutItself =
    op.noun.length === 0 ||
    (own !== undefined && op.noun.every((word) => named?.noun.includes(word))) ||
    (op.target?.ref?.place !== undefined && op.noun.every((word) => /^(path|file|entry|item|object)$/.test(word)));
  // `untag_note(id, tag)` removes the tag, and not the note.
  const namesPart = op.slots.some(
    (slot) =>
      slot.required &&
      !slot.ref &&
      isText(slot) &&
      !isControl(slot.words) &&
      !/reason|comment|message/.test(slot.name.toLowerCase()) &&
      singularWords(op.description)
        .slice(0, 4)
        .includes(slot.words.at(-1) ?? ''),
  );
  if (op.role === 'delete' && (!aboutItself || namesPart)) op.role = 'action';
  if (
    op.role === 'action' &&
    own &&
    /^(close|end|stop)$/.test(op.verb) &&
    /session|connection|cursor|transaction/.test(named?.name ?? '')
  )
    op.role = 'delete';
}
