import { folded, words } from '../../core/text.js';
import { fits } from '../../schema/fits.js';
import type { Operation, Parameter } from '../operations.js';
import { mentions } from './sentences.js';
import { readName, stemOf } from './verbs.js';

// What the names of tools, parameters and numbers suggest.

/** Whether a reader is named for showing the past, in which what has been deleted rightly stays. */
export const isLog = ({ name }: Operation) =>
  words(name).some((word) => /^(history|audit|changelog|activity|timeline|revisions|verlauf|historial)$/.test(word));

/** Whether a create is named for something that is commonly done again, to bring it up to date. */
export const mayRenew = ({ name }: Operation) =>
  words(name).some((word) => /^(register|declare|define|ensure)$/.test(word));

/** Of the numbers in a line of an order, the two whose product is its worth. */
export function factorsAmong(names: readonly string[]): [string, string] | undefined {
  const [amount, price] = [
    /quantity|qty|menge|anzahl|cantidad|hours/i,
    /price|rate$|preis|precio|unit_?(cost|amount)/i,
  ].map((named) => names.find((name) => named.test(name)));
  return amount && price ? [amount, price] : undefined;
}

/** Whether a number of a record sounds like what is still owed on it. */
export const soundsOpen = (name: string) => /due|balance|outstanding|remaining|open|owed|offen|saldo/i.test(name);

/** The words of a name but for its noun, since "approve_return" returns nothing. */
function verbsOf({ name, noun }: Operation): string[] {
  const others = words(name).filter((word) => !noun.split(' ').includes(stemOf(word)));
  return others.length > 0 && readName(others).guess ? others : words(name);
}

/** Whether an operation sounds as if it took something away, or took something back. */
export const soundsUndoing = (op: Operation) =>
  op.guess === 'delete' ||
  verbsOf(op).some((word) =>
    /^(un\w+|clear|reset|reopen|restore|recover|reinstate|anonymi[sz]e|redact|strip|resume)$/.test(word),
  );

/** Whether an operation is named for a step in a record's life, which its record then has to show. */
export const soundsLikeMove = (op: Operation, states: readonly string[]) =>
  verbsOf(op).some(
    (word) =>
      (word.length > 3 && states.some((state) => folded(state).startsWith(word))) ||
      /^(complete|close|cancel|archive|approve|reject|send|publish|void|pay|ship|mark|finish|submit|accept|resolve|confirm|finali[sz]e|deliver|activate|deactivate)$/.test(
        word,
      ),
  );

/** Whether one operation is named for taking back what another does. */
export function soundsOpposite(undo: Operation, other: Operation): boolean {
  const [own, its] = [verbsOf(undo), verbsOf(other)];
  const pairs: Record<string, RegExp> = {
    reopen: /^(close|complete|resolve|finish)$/,
    restore: /^archive$/,
    resume: /^pause$/,
  };
  const names = ({ parameters }: Operation) =>
    parameters.flatMap(({ required, sense, name }) => (required && sense === 'key' ? name : [])).sort();
  return (
    own.some((word) =>
      its.some((verb) => word === `un${verb}` || (Object.hasOwn(pairs, word) && pairs[word]?.test(verb))),
    ) ||
    (undo.guess === 'delete' &&
      other.guess !== 'delete' &&
      names(undo).length > 1 &&
      names(undo).join() === names(other).join())
  );
}

/** A number that only ever goes up, whatever is taken back. */
export const soundsLikeCounter = (name: string) =>
  /view|edit|rev(ision)?\W*$|version|event|change|next|last|seq|lifetime|ever/i.test(name);

/** Whether a number of a record sounds like a sum of its parts. */
export const soundsSummed = (name: string) =>
  /total|sum|paid|spent|balance|due|stock|gesamt|saldo|bestand/i.test(name) && !soundsLikeCounter(name);

const soundsLikeMoney = (name: string) => /price|amount|cost|fee|preis|betrag|prix|precio/i.test(name);

export const soundsLikeCancelling = (op: Operation) =>
  verbsOf(op).some((word) => /^(cancel|return|void|release|withdraw|refund|remove|delete)$/.test(word));

/** Whether a parameter takes money with cents. */
export const isFractional = ({ name, item }: Parameter) =>
  soundsLikeMoney(name) && item.type === 'number' && fits(item, 4.35);

export const isQuantity = (name: string) => /^(quantity|qty|menge|anzahl|cantidad|quantit[aàeé]|aantal)$/i.test(name);

/** Whether an operation is named for taking a record back to this state. */
export const isNamedFor = (op: Operation, state: string) =>
  state.length > 3 &&
  verbsOf(op).some((word) => word.replace(/^(re|ri|her|wieder)/, '') === folded(state) && word !== folded(state));

/** Whether a field sounds like how far below zero a number may go. */
export const soundsLikeOverdraft = (name: string) => /overdra|credit_?(limit|line)|backorder|negative/i.test(name);

/** Whether a number of a record sounds like how many such children it has now. */
export const soundsCounted = (name: string, child: string) =>
  (/count\W*$|^num|anzahl/i.test(name) || words(child).some((word) => mentions(name, word))) &&
  !soundsLikeCounter(name);
