import { folded, words } from '../../core/text.js';
import type { Operation, Parameter } from '../operations.js';
import { mentions, quoteOf, saying, sentencesFor, sentencesOf, stemsOf } from './sentences.js';
import { guessFromDescription } from './verbs.js';

/** A formula that a description states over these fields, as a rule: "total = subtotal - discount". */
export function formulasIn({ tool }: Operation, fields: readonly string[]): string[] {
  const formulas = (tool.description ?? '')
    .slice(0, 3000)
    .matchAll(/\b(\w+) (?:=|is|equals) (\w+(?: ?(?:[-+*]|minus|plus) ?\w+)+)(?=[.;,)]| \(|$)/gm);
  return [...formulas].flatMap(([, left = '', right = '']) => {
    const spelt = right
      .replace(/minus/g, '-')
      .replace(/plus/g, '+')
      .replace(/ ?([-+*]) ?/g, ' $1 ');
    const names = [left, ...spelt.split(/ [-+*] /)];
    // "Total" may be `total_cents`, if each of the others has that unit too.
    const units = [
      '',
      ...fields.flatMap((field) => (words(field)[0] === left.toLowerCase() ? folded(field).slice(left.length) : [])),
    ];
    const named = (unit: string) => (name: string) =>
      fields.find((field) => /^\w+$/.test(field) && folded(field) === folded(name) + unit);
    const unit = units.find((each) => names.every(named(each)));
    return unit === undefined
      ? []
      : `${named(unit)(left)} equals ${spelt.replace(/\w+/g, (name) => named(unit)(name) ?? name)}`;
  });
}

const SPARES =
  /\b(not|never|keeps?|kept|remain\w*|stays?|retain\w*|preserv\w+|unaffected|untouched|becomes?|moved?|returns? to|un(assign|link|categor|fil)\w*|detach\w*|lose|bleib\w+|behalten|conserv\w+|reste\w*)\b/i;

const RELEASES =
  /\b(with no|without an?|un(assign|link|categor|fil)\w*|detach\w*|null|cleared|(moved?|returns?) (up )?to)\b/i;

/** The words in which a delete says that such children go with their parent, or stand in its way. */
export function sparesNone(op: Operation, child: string): string | undefined {
  const sentences = sentencesOf(op.tool.description);
  const about = sentences.filter((sentence) => mentions(sentence, child) && !mentions(op.noun, child));
  const isRefusal = (sentence: string) =>
    /\b(refus|reject|fails?\b|cannot|can't|not possible|only|must|has to|(who|that|which) (has|is)( on)? n(o|ever)|nicht möglich|échoue)/i.test(
      sentence,
    );
  const general = sentences.find((sentence) =>
    /\bcascad|\b(must|has to) be empty|\ban empty|everything in it/i.test(sentence),
  );
  const said =
    about.every((sentence) => isRefusal(sentence) || RELEASES.test(sentence) || !SPARES.test(sentence)) &&
    (about[0] ?? general);
  return said ? quoteOf(said) : undefined;
}

/** Whether an operation says that it leaves this field alone. */
export const spares = (op: Operation, name: string) =>
  saying(
    op,
    (sentence) => mentions(sentence, name) && (SPARES.test(sentence) || /\b(no|nicht|kein\w*)\b/i.test(sentence)),
  );

/** The words in which an operation says that it does something to this field. */
export const touches = (op: Operation, name: string, verbs = /./) =>
  spares(op, name) ? undefined : saying(op, (sentence) => mentions(sentence, name) && verbs.test(sentence));

export const saysItDraws = (op: Operation, name: string) => touches(op, name, /deduct|decre[am]|reduc|lower|subtract/i);

/** The words in which an operation asks that its record have such a child. */
export function asksForOne(op: Operation, child: string): string | undefined {
  const asks =
    /\b(needs?|requires?|must (have|contain)|that has|with) at least one\b|\b(cannot|can't|fails?|refus\w+|reject\w+)\b.*\b(no|without( any)?) \w+s\b/i;
  return saying(op, (sentence) => asks.test(sentence) && mentions(sentence, child));
}

export const soundsLikeSetting = ({ tool }: Operation) =>
  /^(put|update)$/.test(guessFromDescription(tool.description ?? '') ?? '');

export const saysItDeletes = ({ tool }: Operation) => guessFromDescription(tool.description ?? '') === 'delete';

/** Whether an update says anything that could explain a change of state. */
export const mayMove = ({ tool }: Operation, states: readonly string[]) =>
  /again|revert|reset|\bback\b|\bre-?(approv|submit|review|open)|automatic/i.test(tool.description ?? '') ||
  states.some((state) => folded(tool.description).includes(folded(state)));

export const taxesAfterDiscount = ({ tool }: Operation) =>
  /\btax\b[^.]*\b((after|less|minus) (the |any )?discount|discounted|what is left)|discount[^.]*\bbefore (the )?tax/i.test(
    tool.description ?? '',
  );

/** Whether an operation says anything of letter case, which it then may change in this parameter. */
export const speaksOfCase = (op: Operation, parameter: Parameter) =>
  sentencesFor(op, (each) => each === parameter).some((sentence) =>
    /case|capital|min[uú]sc|ma[iyj][uú]sc|klein|groß|letter/i.test(sentence),
  );

/** Whether an operation says that it adds to a number, and does not set it. */
export const saysItAdds = ({ tool }: Operation) =>
  /^(adds? to|increases?|increments?|tops? up)\b|\badd(s|ed)? to the (\w+ )?(amount|stock|balance|quantity|count|total)\b/i.test(
    tool.description ?? '',
  );

/** The words in which an operation says that a flag of its record can stand in its way. */
export function barredBy(op: Operation, flag: string): string | undefined {
  const stem = stemsOf(flag).at(-1) ?? '';
  const spellings = [stem, `un${stem}`, `in${stem}`, stem.replace(/^en/, 'dis')];
  const bars = /\b(fails?|refus\w+|reject\w+|cannot|can't|must|only|nicht|non|no se|ne peu\w+)\b/i;
  return saying(op, (sentence) => bars.test(sentence) && spellings.some((each) => mentions(sentence, each)));
}

/** Whether the words that promise a rounding leave no decimals. */
export const roundsToWhole = (said: string | boolean | undefined) =>
  Boolean(said) && !/cent|d[eé][cz]imal|0[.,]\d|stelle|places/i.test(`${said}`);

/** The words in which a delete says that such records outlive the one that it deletes. */
export function outlivedBy(op: Operation, noun: string): string | undefined {
  const stays = /^(?:its|their|the|any) (\w+ )?\w+(?= (stay|remain|are kept|become|return|go back|(are )?moved?)\b)/i;
  return saying(op, (sentence) => mentions(stays.exec(sentence)?.[0] ?? '', noun));
}

export const saysItToggles = ({ name, tool }: Operation) =>
  /toggl|flip|switch|cycl|next|advanc|altern|umschalt|bascul|wissel/i.test(`${name} ${tool.description}`);

export const saysItClears = (op: Operation, name: string) => touches(op, name, /\b(clear|remov|reset|eras|drop|wipe)/i);
