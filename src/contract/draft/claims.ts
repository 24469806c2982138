import { folded, oneLine, words } from '../../core/text.js';
import { fits } from '../../schema/fits.js';
import { isChoice } from '../../schema/shape.js';
import type { Operation, Parameter } from '../operations.js';
import type { Role } from '../types.js';
import { about } from './parameters.js';
import { guessFromDescription, stemOf } from './verbs.js';

/** The promises that a description can make or withdraw, by the names that the laws know them under. */
const CLAIMS: [promise: string, holds: boolean, words: RegExp][] = [
  [
    'keeps_others',
    false,
    /\b(replac\w+ (the |all )?(whole|entire|all|every)|full(y)? (replace|update)|(omitted|missing|left out)\b.{0,30}\b(cleared|reset|removed))/i,
  ],
  [
    'refuses_unknown',
    false,
    /\b(idempotent|no-?op|silently|ignore[sd]?|skip(s|ped)|upsert|creat\w+ (it |them )?if|(succeeds|fine|ok|no error|nothing happens)\b.{0,40}\b(not exist|missing|already|unknown|twice)|(not exist|missing|already|unknown|twice)\b.{0,40}\b(succeeds|fine|ok|no error|not an error|no effect)|if (it|they) exists?)/i,
  ],
  [
    'keeps_existing',
    true,
    /\b((fails?|errors?|refus\w+|reject\w+)\b.{0,40}\b(exists?|taken|in use|another|duplicate)|(exists?|taken|in use)\b.{0,40}\b(fails?|error|refus|reject)|(never|not|n't) (be )?overwrit|must not (already )?exist|must be (new|unused|free))/i,
  ],
  ['keeps_existing', false, /\b(overwrit|upsert|or (update|replace)|replac\w+ (any|an|the) existing|replacing)/i],
  ['hides', false, /\b(soft|archiv\w+|trash|can be restored|marks? (\w+ ){0,3}as deleted)/i],
  [
    'hides_deleted',
    true,
    /\b(that|which) (have|are) not (been )?(deleted|removed)\b|\b(excludes?|omits?|leaves out) (deleted|removed)\b/i,
  ],
  ['ignores_case', true, /\b(case[- ]insensitive|any (letter )?case|ignor\w+ (letter )?case|regardless of case)/i],
  [
    'ignores_case',
    true,
    /^(?!.*(?<!in)sensi).*(capital letters|\bcasse\b|kleinschreibung|mayúscul|maiuscol|hoofdletter)/i,
  ],
  ['finds_parts', true, /\b(contain(s|ing)?|substring|anywhere|part of|enthält|contien\w+)\b/i],
  ['is_exact', false, /\b(fuzzy|semantic|similar|relevan|approximate|partial|prefix|embedding|vector|rank)/i],
  ['inclusive', true, /\b(inclusive|on or (after|before)|at or (after|before)|at (least|most)|both (ends )?included)/i],
  [
    'ordered',
    true,
    /\b(must (be|come) (on or )?(after|later|before|earlier)|(not|n't|cannot) (precede|(be|end|come) (before|earlier))|(after|later than|before) (the )?(start|end))/i,
  ],
  ['keeps_text', false, /\b(sanitis|sanitiz|normali[sz]|slugif|strip|escap)\w*/i],
  [
    'restores',
    true,
    /\b(restor\w+|back (in|into|to|on)|available again|restock\w*|releas\w+|frees|returns? (the )?\w+ to)\b/i,
  ],
  [
    'has_limit',
    true,
    /\b((cannot|can't|must not|may not|never|not) (\w+ ){0,2}(exceed|more than|greater than|negative|below)|is below the|insufficient|overpay\w*|enough|no (cop(y|ies)|stock)\b|exceeds|up to the|at most the)/i,
  ],
  ['once', true, /\b(fails?|\w*error|refus\w+|reject\w+)\b.{0,60}\balready (\w+ed|a member|in|on)\b/i],
  [
    'null_clears',
    true,
    /\bnull\b.{0,20}\b(clears?|removes?|unsets?|unassigns?)\b|\b(clear|remove|unset|unassign)\w*\b.{0,30}\bnull\b/i,
  ],
  ['parent_exists', true, /\b(folder|directory|parent) must (already )?exist/i],
];

export const sentencesOf = (text = '') =>
  text
    .slice(0, 3000)
    .split(/(?<=[.;!?])\s+|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** What an optional switch says of itself does not hold for a call without it. */
function sentencesFor({ tool, parameters, action }: Operation, isAbout = (_: Parameter) => true): string[] {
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

/** Which promises a call in each role can make. */
const OF_ROLE: Record<Role, RegExp> = {
  create: /keeps_existing|ordered|keeps_text|has_limit|parent_exists|once/,
  read: /is_exact/,
  list: /hides_deleted|ignores_case|inclusive|is_exact|finds_parts/,
  update: /keeps_others|refuses_unknown|ordered|keeps_text|has_limit|null_clears/,
  actions: /refuses_unknown|keeps_existing|restores|has_limit|once/,
  delete: /refuses_unknown|hides|restores/,
};

/** What an operation's own words promise, each with those words. */
export function claimsOf(op: Operation, role: Role, fields: readonly Parameter[]): Record<string, string | boolean> {
  const sentences = sentencesFor(op);
  // How one filter matches says nothing of how the query does.
  const hasQuery = op.parameters.some(({ sense }) => sense === 'query');
  const ofQuery = hasQuery ? sentencesFor(op, ({ sense }) => sense === 'query') : sentences;
  const claims: Record<string, string | boolean> = {};
  for (const [promise, holds, wording] of CLAIMS) {
    // "tags replaces the whole list" is about that one field.
    const isOfField = (text: string) => promise === 'keeps_others' && /\b(list|tags|labels|array)\b/i.test(text);
    const said = /ignores_case|finds_parts/.test(promise) ? ofQuery : sentences;
    const sentence = OF_ROLE[role].test(promise) && said.find((each) => wording.test(each) && !isOfField(each));
    if (sentence) claims[promise] ??= holds && oneLine(sentence, 160);
  }
  if (role === 'create' && op.guess === 'put') claims.keeps_existing ??= false;
  if ((role === 'list' || role === 'read') && isLog(op)) claims.hides_deleted ??= false;
  if (role === 'delete' && op.tool.annotations?.idempotentHint === true) claims.honest ??= false;
  const mentioning = (parameter: Parameter, among: string[]) =>
    among.filter((sentence) => words(parameter.name).every((word) => folded(sentence).includes(word)));
  for (const parameter of role === 'create' ? fields : []) {
    const own = [...sentencesOf(about(parameter)), ...mentioning(parameter, sentencesOf(op.tool.description))];
    const unique = own.find(
      (sentence) =>
        /\bunique\b|already (in use|taken|used|exists?)|\bno two\b|\bduplicates?\b/i.test(sentence) &&
        !/\bnot (\w+ ){0,3}unique|allow|deriv|generat|suffix/i.test(sentence),
    );
    if (unique && !parameter.list) claims[`unique ${parameter.name}`] = oneLine(unique, 160);
  }
  const searching = sentences.filter(
    (sentence) =>
      /search|match|contain|find|look|through|such|cherch|busc|cerca|zoek/i.test(sentence) &&
      !/\b(not|never|except|nicht|pas)\b|n't (search|look|match)/i.test(sentence),
  );
  for (const parameter of role === 'list' ? fields : []) {
    const [sentence] = parameter.kind === 'text' ? mentioning(parameter, searching) : [];
    const isSwitched = op.parameters.some(
      ({ name, shape }) => isChoice(shape) && folded(name).includes(folded(parameter.name)),
    );
    if (sentence && !isSwitched) claims[`searches ${parameter.name}`] = oneLine(sentence, 160);
  }
  return claims;
}

/** Whether a reader is named for showing the past, in which what has been deleted rightly stays. */
export const isLog = ({ name }: Operation) =>
  words(name).some((word) => /^(history|audit|changelog|activity|timeline|revisions|verlauf|historial)$/.test(word));

/** Whether a create is named for something that is commonly done again, to bring it up to date. */
export const mayRenew = ({ name }: Operation) =>
  words(name).some((word) => /^(register|declare|define|ensure)$/.test(word));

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
    return [left, ...spelt.split(/ [-+*] /)].every((name) => fields.includes(name)) ? `${left} equals ${spelt}` : [];
  });
}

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

const verbsOf = ({ name }: Operation) => words(name);

/** Whether an operation sounds as if it took something away, or took something back. */
export const soundsUndoing = (op: Operation) =>
  op.guess === 'delete' ||
  verbsOf(op).some((word) => /^(un\w+|clear|reset|reopen|restore|anonymi[sz]e|redact|strip|resume)$/.test(word));

/** Whether an operation is named for a step in a record's life, which its record then has to show. */
export const soundsLikeMove = (op: Operation) =>
  verbsOf(op).some((word) =>
    /^(complete|close|cancel|archive|approve|reject|send|publish|void|pay|ship|mark|finish|submit|accept|resolve|confirm|finali[sz]e|deliver|activate|deactivate)$/.test(
      word,
    ),
  );

const SPARES =
  /\b(not|never|keeps?|kept|remain\w*|stays?|retain\w*|preserv\w+|unaffected|untouched|becomes?|moved?|un(assign|link|categor|fil)\w*|detach\w*|lose|bleib\w+|behalten|conserv\w+|reste\w*)\b/i;

const RELEASES = /\b(with no|without an?|un(assign|link|categor|fil)\w*|detach\w*|null|cleared|moved? (up )?to)\b/i;

const mentions = (sentence: string, noun: string) =>
  noun !== '' &&
  words(sentence)
    .map(stemOf)
    .includes(stemOf(words(noun).at(-1) ?? ''));

/** The words in which a delete says that such children go with their parent, or stand in its way. */
export function sparesNone(op: Operation, child: string): string | undefined {
  const sentences = sentencesOf(op.tool.description);
  const about = sentences.filter(
    (sentence) => mentions(sentence, child) && stemOf(words(child).at(-1) ?? '') !== op.noun,
  );
  const isRefusal = (sentence: string) =>
    /\b(refus|reject|fails?\b|cannot|can't|not possible|only|must|has to|nicht möglich|échoue)/i.test(sentence);
  const general = sentences.find((sentence) =>
    /\bcascad|\b(must|has to) be empty|\ban empty|everything in it/i.test(sentence),
  );
  const said =
    about.every((sentence) => isRefusal(sentence) || RELEASES.test(sentence) || !SPARES.test(sentence)) &&
    (about[0] ?? general);
  return said ? oneLine(said, 160) : undefined;
}

/** Whether an operation says that it leaves this field alone. */
export const spares = ({ tool }: Operation, name: string) =>
  sentencesOf(tool.description).some(
    (sentence) => mentions(sentence, name) && (SPARES.test(sentence) || /\b(no|nicht|kein\w*)\b/i.test(sentence)),
  );

/** The words in which an operation says that it does something to this field. */
export function touches(op: Operation, name: string, verbs = /./): string | undefined {
  const said = sentencesOf(op.tool.description).find((sentence) => mentions(sentence, name) && verbs.test(sentence));
  return said && !spares(op, name) ? oneLine(said, 160) : undefined;
}

export const saysItDraws = (op: Operation, name: string) => touches(op, name, /deduct|decre[am]|reduc|lower|subtract/i);

/** The words in which an operation asks that its record have such a child. */
export function asksForOne(op: Operation, child: string): string | undefined {
  const asks =
    /\b(needs?|requires?|must (have|contain)|that has|with) at least one\b|\b(cannot|can't|fails?|refus\w+|reject\w+)\b.*\b(no|without( any)?) \w+s\b/i;
  const said = sentencesOf(op.tool.description).find((sentence) => asks.test(sentence) && mentions(sentence, child));
  return said && oneLine(said, 160);
}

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

/** Whether a number of a record sounds like how many such children it has now. */
export const soundsCounted = (name: string, child: string) =>
  (/count\W*$|^num|anzahl/i.test(name) || words(child).some((word) => mentions(name, word))) &&
  !soundsLikeCounter(name);

/** A number that only ever goes up, whatever is taken back. */
export const soundsLikeCounter = (name: string) =>
  /view|edit|rev(ision)?\W*$|version|event|change|next|last|seq|lifetime|ever/i.test(name);

/** Whether a number of a record sounds like a sum of its parts. */
export const soundsSummed = (name: string) =>
  /total|sum|paid|spent|balance|due|stock|gesamt|saldo|bestand/i.test(name) && !soundsLikeCounter(name);

const soundsLikeMoney = (name: string) => /price|amount|cost|fee|preis|betrag|prix|precio/i.test(name);

export const soundsLikeSetting = ({ tool }: Operation) =>
  /^(put|update)$/.test(guessFromDescription(tool.description ?? '') ?? '');

export const soundsLikeCancelling = (op: Operation) =>
  verbsOf(op).some((word) => /^(cancel|return|void|release|withdraw|refund|remove|delete)$/.test(word));

/** Whether a parameter takes money with cents. */
export const isFractional = ({ name, item }: Parameter) =>
  soundsLikeMoney(name) && item.type === 'number' && fits(item, 4.35);

export const saysItDeletes = ({ tool }: Operation) => guessFromDescription(tool.description ?? '') === 'delete';

/** Whether an update says anything that could explain a change of state. */
export const mayMove = ({ tool }: Operation, states: readonly string[]) =>
  /again|revert|reset|\bback\b|\bre-?(approv|submit|review|open)|automatic/i.test(tool.description ?? '') ||
  states.some((state) => folded(tool.description).includes(folded(state)));

export const taxesAfterDiscount = ({ tool }: Operation) =>
  /\btax\b[^.]*\b(after (the |any )?discount|discounted|what is left)|discount[^.]*\bbefore (the )?tax/i.test(
    tool.description ?? '',
  );

export const ignoresCase = (words: string) =>
  CLAIMS.some(([name, , wording]) => name === 'ignores_case' && wording.test(words));
