import { digest } from '../../../core/digest.js';
import { field, type Json } from '../../../core/json.js';
import { escapeRegExp } from '../../../core/text.js';
import { isIdLike } from './slots.js';
import type { Operation, Slot } from './types.js';
import { verbOf } from './verbs.js';
import { singularWords } from './vocabulary.js';

/** What a tool is for can show in what the other tools ask for. */
export function roleAmong(op: Operation, operations: Operation[]): Operation['role'] {
  const mayMake = !op.reads && (op.role === 'action' || op.role === 'create');
  const byProduct = mayMake
    ? (namedAfter(op, operations) ?? (op.role === 'action' ? madeOnTheWay(op, operations) : undefined))
    : undefined;
  if (byProduct) {
    op.noun = byProduct;
    return 'create';
  }
  // What is added to a thing, and has nothing of its own to hold, is a change to that thing.
  const isOthers = (slot: Slot) =>
    isIdLike(slot) &&
    slot.words.length > 1 &&
    operations.some(
      (other) =>
        other !== op &&
        other.role === 'create' &&
        other.noun.join() === slot.words.slice(0, -1).join() &&
        other.noun.length < op.noun.length,
    );
  if (op.role === 'create' && /ed$/.test(op.noun.at(-1) ?? '') && op.slots.some(isOthers)) return 'action';
  // `tag_note(id)` needs a note that `create_note` has made.
  const needsOne = (each: Operation) =>
    each.slots.some(
      (slot) => slot.required && isIdLike(slot) && slot.words.slice(0, -1).every((word) => op.noun.includes(word)),
    );
  const isMaker = (other: Operation) =>
    other.role === 'create' && other.noun.join() === op.noun.join() && !needsOne(other);
  if (op.role === 'create' && !op.upsert && needsOne(op) && operations.some(isMaker)) return 'action';
  const takesNothing = op.slots.every((slot) => !slot.required);
  const opens = op.role === 'create' && /^(open|start|begin)$/.test(op.verb) && takesNothing;
  const unknown = op.role === 'action' && !op.reads && op.noun.length > 0 && verbOf([op.verb], '') === undefined;
  if ((!opens && !unknown) || (unknown && op.tool.annotations?.destructiveHint)) return op.role;
  const noun = opens ? op.noun : op.noun.slice(-1);
  const isItsId = (slot: Slot, other: Operation) =>
    isIdLike(slot) && (slot.words.length > 1 ? slot.words : other.noun).some((word) => noun.includes(word));
  const wanted = operations.some((other) => other !== op && other.slots.some((slot) => isItsId(slot, other)));
  if (opens) return wanted ? 'create' : 'setup';
  if (takesNothing && /\b(call|must be called) (this |it )?(first|before)\b/i.test(op.description)) return 'setup';
  // Others take the id of a thing that nothing seems to make, and this one takes that thing's text and no id.
  const unmade = !operations.some((other) => other.role === 'create' && other.noun.at(-1) === noun[0]);
  const describes = op.slots.some(
    (slot) => slot.required && /^(title|name|subject|text|body|content|description)$/.test(slot.words.at(-1) ?? ''),
  );
  if (!wanted || !unmade || !describes || op.slots.some((slot) => isItsId(slot, op))) return op.role;
  op.noun = noun;
  return 'create';
}

/** `book_room` makes bookings, and `reserve_table` reservations. */
function namedAfter(op: Operation, operations: Operation[]): string[] | undefined {
  const stem = op.verb.replace(/e$/, '');
  const isMade = (noun: string) => operations.some((other) => other.role === 'create' && other.noun.at(-1) === noun);
  for (const other of stem.length >= 4 && !op.slots.some((slot) => slot.words[0]?.startsWith(stem) && isIdLike(slot))
    ? operations
    : []) {
    const noun = other.slots.find(
      (slot) => slot.words.length === 2 && isIdLike(slot) && slot.words[0]?.startsWith(stem),
    )?.words[0];
    if (noun && !op.noun.includes(noun) && !isMade(noun)) return [noun];
  }
  return undefined;
}

/** `checkout_book` makes the loans whose ids other tools take, and says so in its description or its output. */
function madeOnTheWay(op: Operation, operations: Operation[]): string[] | undefined {
  const said = singularWords(op.description.slice(0, 400)).join(' ');
  const output = op.tool.outputSchema === undefined ? undefined : digest(op.tool.outputSchema);
  for (const other of operations) {
    for (const slot of other.slots.filter((each) => each.required && each.words.length > 1 && isIdLike(each))) {
      const noun = slot.words.slice(0, -1);
      if (!said.includes(noun.join(' ')) && output === undefined) continue;
      const described = new RegExp(
        `\\b(creat|open|start|return|record|mak)\\w* (an?|the|it) (new )?${escapeRegExp(noun.join(' '))}\\b`,
      ).test(said);
      const sameOutput = () =>
        output !== undefined &&
        other.tool.outputSchema !== undefined &&
        other.role !== 'delete' &&
        isAbout(other.tool.outputSchema, noun) &&
        digest(other.tool.outputSchema) === output;
      if (!(described || sameOutput()) || op.slots.some((own) => own.words.join() === slot.words.join())) continue;
      if (
        !op.noun.includes(noun.at(-1) ?? '') &&
        !operations.some((each) => each.role === 'create' && each.noun.at(-1) === noun.at(-1))
      )
        return noun;
    }
  }
  return undefined;
}

const isAbout = (schema: Json, noun: string[]) =>
  field(field(schema, 'properties'), 'id') !== undefined ||
  singularWords(String(field(schema, 'title'))).includes(noun.at(-1) ?? '');
