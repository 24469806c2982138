import { oneLine, words } from '../../core/text.js';
import { isChoice } from '../../schema/shape.js';
import type { Operation, Parameter } from '../operations.js';
import { about } from './parameters.js';
import { stemOf } from './verbs.js';

export const sentencesOf = (text = '') =>
  text
    .slice(0, 3000)
    .split(/(?<=[.;!?])\s+|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** Words as a contract quotes them. */
export const quoteOf = (words: string) => oneLine(words, 160);

/** The first sentence of a description that passes a test. */
export function saying({ tool }: Operation, test: (sentence: string) => unknown): string | undefined {
  const said = sentencesOf(tool.description).find(test);
  return said && quoteOf(said);
}

/** What an optional switch says of itself does not hold for a call without it. */
export function sentencesFor({ tool, parameters, action }: Operation, isAbout = (_: Parameter) => true): string[] {
  const own = sentencesOf(tool.description).filter(
    (sentence) => action === undefined || sentence.toLowerCase().includes(action.toLowerCase()),
  );
  return [
    ...own,
    ...parameters
      .filter(({ required, shape }) => required || !isChoice(shape))
      .filter(isAbout)
      .flatMap((parameter) => sentencesOf(about(parameter))),
  ];
}

export const stemsOf = (text: string) => words(text.normalize('NFD').replace(/\p{M}/gu, '')).map(stemOf);

/** A long word counts with any short ending, as "ordered" does for "order". */
export function mentions(sentence: string, noun: string): boolean {
  const stem = stemsOf(noun).at(-1);
  const isForm = (own: string) => stem && stem.length > 4 && own.startsWith(stem) && own.length - stem.length < 4;
  // "Not" has the stem of "note".
  return stemsOf(sentence.replace(/(?<![a-z])not(?![a-z])/gi, '')).some((own) => own === stem || isForm(own));
}
