import { groupBy } from '../../core/lists.js';
import { words } from '../../core/text.js';
import type { Control, Screen } from './analysis.js';

const FILLER = new Set('the a an my its this that on to of field box control input screen page scr'.split(' '));
const ABOUT_A_RECORD = new Set('record item form change entry it data'.split(' '));
const VERBS = new Map([
  ['SubmitForm', 'save submit'],
  ['Patch', 'save submit'],
  ['Remove', 'delete remove'],
  ['NewForm', 'new add create'],
  ['EditForm', 'edit'],
  ['ResetForm', 'cancel'],
  ['Refresh', 'refresh reload'],
]);

/** The screens that a phrase may mean: one, none, or several that fit equally. */
export function screensCalled(phrase: string, screens: Screen[]): Screen[] {
  return fittest(phrase, screens, ({ name }) => [name]);
}

/** As {@link screensCalled}. Every word must be accounted for, so "do not save" never finds the save button. */
export function controlsCalled(phrase: string, controls: Control[]): Control[] {
  const shown = controls.filter((control) => control.shown !== 'never');
  const namesOf = ({ name, text, label }: Control) => [name, text ?? '', label ?? ''];
  return fittest(phrase, shown, namesOf, ({ type, calls = [], filters }) => {
    const verbs = calls.flatMap((call) => VERBS.get(call) ?? []);
    return [
      type,
      type === 'gallery' ? 'list' : '',
      calls.length > 0 ? 'button' : '',
      filters ? 'search' : '',
      ...verbs,
    ];
  });
}

function fittest<T extends { name: string }>(
  phrase: string,
  candidates: T[],
  namesOf: (one: T) => string[],
  hintsOf: (one: T) => string[] = () => [],
): T[] {
  const exact = candidates.filter(
    ({ name }) => name.toLowerCase() === phrase.replace(/^the |["']/gi, '').toLowerCase(),
  );
  if (exact.length > 0) return exact;
  const wanted = termsOf(phrase);
  const scoreOf = (one: T) => {
    const names = namesOf(one).map(termsOf);
    const known = new Set([...names.flat(), ...hintsOf(one).flatMap(termsOf)]);
    const needed = wanted.filter((term) => known.has(term) || !ABOUT_A_RECORD.has(term));
    if (needed.length === 0 || !needed.every((term) => known.has(term))) return 0;
    // A name that the phrase gives in full beats one that only holds the phrase.
    const isWhole = names.some((terms) => terms.length > 0 && terms.every((term) => wanted.includes(term)));
    return needed.length * 2 + Number(isWhole);
  };
  const byScore = groupBy(candidates, scoreOf);
  const highest = Math.max(0, ...byScore.keys());
  return highest > 0 ? (byScore.get(highest) ?? []) : [];
}

function termsOf(text: string): string[] {
  return words(text.replace(/(?<=\p{L})(?=\d)/gu, ' '))
    .filter((word) => !FILLER.has(word))
    .map((word) => word.replace(/(?<=\p{L}{3})s$/u, ''));
}
