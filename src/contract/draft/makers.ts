import { groupBy, uniqueBy } from '../../core/lists.js';
import { folded, words } from '../../core/text.js';
import { isRequiredKey, type Operation } from '../operations.js';
import { stemOf } from './verbs.js';

export const startAlike = (a: string, b: string) => {
  const length = Math.max(3, Math.ceil(Math.min(a.length, b.length) * 0.7));
  return a.length >= length && b.startsWith(a.slice(0, length));
};

/** What can be listed, deleted or named by a key is made by something. If no name says by what, a description may: "Lends a book, which opens a loan". */
export function findMakers(operations: readonly Operation[]): void {
  const makers = operations.filter(({ guess }) => guess === 'create' || guess === 'put');
  // Beside "add_room", a "book_room" that takes the room's key may make something else.
  const takesOwn = ({ parameters, noun }: Operation) =>
    parameters.some(
      (each) => isRequiredKey(each) && words(each.name).length === 2 && stemOf(words(each.name)[0] ?? '') === noun,
    );
  const strays = new Set(
    [...groupBy(makers, (op) => op.noun).values()].flatMap((own) =>
      own.some((op) => op.guess === 'create' && !takesOwn(op))
        ? own.filter((op) => op.guess === 'create' && takesOwn(op))
        : [],
    ),
  );
  const made = new Set(makers.flatMap(({ noun }) => [noun, ...noun.split(' ')]));
  const named = operations.flatMap(({ parameters }) =>
    parameters.flatMap((each) => {
      const [title = '', id, more] = words(each.name);
      return isRequiredKey(each) && id === 'id' && !more ? { noun: stemOf(title), title } : [];
    }),
  );
  const listed = operations.filter(({ guess }) => guess === 'list' || guess === 'delete');
  const orphans = [...listed, ...named].filter(({ noun }) => noun !== '' && !made.has(noun));
  const open = operations.filter(({ guess, sounds }) => (guess === undefined || guess === 'act') && sounds !== 'reads');
  for (const { noun, title } of uniqueBy(orphans, (each) => each.noun).slice(0, 20)) {
    const says = (text: string) => words(text).map(stemOf).includes(noun);
    const hints = (text: string) => noun.length > 3 && words(text).some((word) => startAlike(word, noun));
    const takes = ({ parameters }: Operation) =>
      parameters.some(({ name, sense }) =>
        sense === 'key' ? says(name) || words(name).length === 1 : stemOf(folded(name)) === noun,
      );
    const isTaken = operations.some(({ parameters }) =>
      parameters.some(({ name, sense }) => sense === 'key' && says(name)),
    );
    const able = [...open.filter(({ guess }) => guess !== 'create'), ...strays].filter(
      (op) => op.parameters.length > 1 && !takes(op),
    );
    const isVague = (op: Operation) => !op.guess || strays.has(op);
    const isHandled = operations.filter((op) => op.noun === noun).length > 1;
    // A loan is made by lending, and an enrolment by the call that names both its sides.
    const signs = [
      (op: Operation) => says(`${op.name} ${op.tool.description?.slice(0, 200)}`),
      (op: Operation) => isVague(op) && hints(op.name),
      (op: Operation) => isVague(op) && (isTaken || isHandled) && hints(words(op.tool.description ?? '')[0] ?? ''),
      (op: Operation) => isVague(op) && op.parameters.filter(isRequiredKey).length > 1 && isTaken,
      (op: Operation) =>
        isVague(op) && isTaken && isHandled && op.parameters.some(({ required, sense }) => required && sense !== 'key'),
    ];
    const [maker, other] = signs.map((sign) => able.filter(sign)).find((some) => some.length > 0) ?? [];
    if (maker && !other) strays.delete(Object.assign(maker, { guess: 'create', noun, title }));
  }
}
