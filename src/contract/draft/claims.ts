import { folded, oneLine, words } from '../../core/text.js';
import { isChoice } from '../../schema/shape.js';
import type { Operation, Parameter } from '../operations.js';
import type { Role } from '../types.js';
import { about } from './parameters.js';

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
    /\b((fails?|errors?|refus\w+|reject\w+)\b.{0,40}\b(exists?|taken|in use)|(exists?|taken|in use)\b.{0,40}\b(fails?|error|refus|reject)|(never|not|n't) (be )?overwrit|must not (already )?exist|must be (new|unused|free))/i,
  ],
  ['keeps_existing', false, /\b(overwrit|upsert|or (update|replace)|replac\w+ (any|an|the) existing|replacing)/i],
  ['cascades', true, /\b(with|and|including|along with) (all )?(of )?(its|their)\b|\bcascad/i],
  ['hides', false, /\b(soft|archiv\w+|trash|can be restored|marks? (\w+ ){0,3}as deleted)/i],
  [
    'hides_deleted',
    true,
    /\b(that|which) (have|are) not (been )?(deleted|removed)\b|\b(excludes?|omits?|leaves out) (deleted|removed)\b/i,
  ],
  ['ignores_case', true, /\b(case[- ]insensitive|any (letter )?case|ignor\w+ (letter )?case|regardless of case)/i],
  ['is_exact', false, /\b(fuzzy|semantic|similar|relevan|approximate|embedding|vector|rank)/i],
  ['inclusive', true, /\b(inclusive|on or (after|before)|at or (after|before)|at (least|most)|both (ends )?included)/i],
  ['ordered', true, /\b(must (be|come) (after|later|before|earlier)|(after|later than|before) (the )?(start|end))/i],
  ['keeps_text', false, /\b(sanitis|sanitiz|normali[sz]|slugif|strip|escap)\w*/i],
  [
    'restores',
    true,
    /\b(restor\w+|back (in|into|to|on)|available again|restock\w*|releas\w+|frees|refund\w*|returns? (the )?\w+ to)\b/i,
  ],
  [
    'has_limit',
    true,
    /\b((cannot|can't|must not|may not|never|not) (\w+ ){0,2}(exceed|more than|greater than|negative|below zero)|insufficient|overpay\w*|enough|no (cop(y|ies)|stock)\b|exceeds|up to the|at most the)/i,
  ],
  ['parent_exists', true, /\b(folder|directory|parent) must (already )?exist/i],
];

const sentencesOf = (text = '') =>
  text
    .slice(0, 3000)
    .split(/(?<=[.;!?])\s+|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);

/** What an optional switch says of itself does not hold for a call without it. */
function sentencesFor({ tool, parameters, action }: Operation): string[] {
  const own = sentencesOf(tool.description).filter(
    (sentence) => action === undefined || sentence.toLowerCase().includes(action.toLowerCase()),
  );
  return [
    ...own,
    ...parameters
      .filter(({ required, shape }) => required || !isChoice(shape))
      .flatMap((parameter) => sentencesOf(about(parameter))),
  ];
}

/** Which promises a call in each role can make. */
const OF_ROLE: Record<Role, RegExp> = {
  create: /keeps_existing|ordered|keeps_text|has_limit|parent_exists/,
  read: /^$/,
  list: /hides_deleted|ignores_case|inclusive|is_exact/,
  update: /keeps_others|refuses_unknown|ordered|keeps_text/,
  actions: /refuses_unknown|keeps_existing|restores|has_limit/,
  delete: /refuses_unknown|cascades|hides|restores/,
};

/** What an operation's own words promise, each with those words. */
export function claimsOf(op: Operation, role: Role, fields: readonly Parameter[]): Record<string, string | boolean> {
  const sentences = sentencesFor(op);
  const claims: Record<string, string | boolean> = {};
  for (const [promise, holds, wording] of CLAIMS) {
    const sentence = OF_ROLE[role].test(promise) && sentences.find((each) => wording.test(each));
    if (sentence) claims[promise] ??= holds && oneLine(sentence, 160);
  }
  if (role === 'create' && op.guess === 'put') claims.keeps_existing ??= false;
  if (role === 'delete' && op.tool.annotations?.idempotentHint === true) claims.honest ??= false;
  const mentioning = (parameter: Parameter, among: string[]) =>
    among.filter((sentence) => words(parameter.name).every((word) => folded(sentence).includes(word)));
  for (const parameter of role === 'create' ? fields : []) {
    const own = [...sentencesOf(about(parameter)), ...mentioning(parameter, sentencesOf(op.tool.description))];
    const unique = own.find(
      (sentence) =>
        /\bunique\b|already (in use|taken|used|exists?)|\bno two\b|duplicate/i.test(sentence) &&
        !/\bnot (\w+ ){0,3}unique|allow/i.test(sentence),
    );
    if (unique) claims[`unique ${parameter.name}`] = oneLine(unique, 160);
  }
  const searching = sentences.filter((sentence) => /search|match|contain|find|look/i.test(sentence));
  for (const parameter of role === 'list' ? fields : []) {
    const [sentence] = parameter.kind === 'text' ? mentioning(parameter, searching) : [];
    const isSwitched = op.parameters.some(
      ({ name, shape }) => isChoice(shape) && folded(name).includes(folded(parameter.name)),
    );
    if (sentence && !isSwitched) claims[`searches ${parameter.name}`] = oneLine(sentence, 160);
  }
  return claims;
}

const ONLY = /\b(only|must be|requires?|has to be|needs to be|while|as long as|unless)\b/i;
const NEVER =
  /\b(cannot|can't|can no longer|not allowed|may not|must not|never|no longer|fails?|refus\w+|reject\w+|errors?|locked|immutable|final)\b/i;

/** The states in which an operation's words say that it is refused, each with those words. */
export function refusedIn(op: Operation, states: readonly string[], target: string | undefined): Map<string, string> {
  const refused = new Map<string, string>();
  const named = (text: string) =>
    states.filter((state) =>
      ` ${words(text).join(' ')} `
        .replace(/ partially \w+/, (phrase) => (words(state).join(' ') === phrase.trim() ? phrase : ''))
        .includes(` ${words(state).join(' ')} `),
    );
  // "Remove a line from a draft" says what the call is for.
  const isOfState = (sentence: string) =>
    sentence === sentencesOf(op.tool.description)[0] &&
    [...sentence.matchAll(/\ban? (\w+)/gi)].some(([, word = '']) => named(word).length > 0);
  for (const sentence of sentencesOf(op.tool.description)) {
    // The state that a call leads to is also its verb: "Only a draft can be sent".
    const subjects = (clause: string) =>
      named(
        clause.replace(/\b(be|as|to|it|becomes?|marks?( it)?) (\w+)\W*$/i, (whole, _a, _b, word: string) =>
          folded(word) === folded(target) && !/must be/i.test(clause.slice(-whole.length - 5)) ? '' : whole,
        ),
      );
    const isNot = /\b(is|are) not\b|\bisn't\b|\bother than\b|\bunless\b/i.test(sentence);
    const allows = NEVER.test(sentence) ? isNot : (ONLY.test(sentence) || isOfState(sentence)) && !isNot;
    const arrow = /([\w ,/|]+?)\s*(?:->|→)\s*(\w+)|\bfrom ([\w ,/]+?) to (\w+)/i.exec(sentence);
    const listed = arrow && named(arrow[2] ?? arrow[4] ?? '').length > 0 ? named(arrow[1] ?? arrow[3] ?? '') : [];
    const own = listed.length > 0 ? listed : subjects(sentence).filter((state) => !allows || state !== target);
    const forbidden =
      listed.length > 0 || allows
        ? states.filter((state) => !own.includes(state) && state !== target)
        : NEVER.test(sentence)
          ? own
          : [];
    if (own.length > 0) for (const state of forbidden) refused.set(state, oneLine(sentence, 160));
  }
  return refused;
}

/** A formula that a description states over these fields, as a rule: "total = subtotal - discount". */
export function formulasIn({ tool }: Operation, fields: readonly string[]): string[] {
  const formulas = (tool.description ?? '')
    .slice(0, 3000)
    .matchAll(/\b(\w+) (?:=|is|equals) (\w+(?: ?(?:[-+*]|minus|plus) ?\w+)+)(?=[.;,)]|$)/gm);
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

/** Whether a number of a record sounds like how many children it has now. */
export const soundsCounted = (name: string) =>
  /count$|^num|anzahl/i.test(name) && !/view|edit|revision|version|event|change/i.test(name);

/** The states from which a description that lists every allowed move, as in "open -> filed", has none to `target`. */
export function unlistedMoves({ tool }: Operation, states: readonly string[], target: string): Map<string, string> {
  const text = (tool.description ?? '').slice(0, 3000);
  const moves = [...text.matchAll(/(\w+)\s*(?:->|→)\s*(?=([\w ,|/]+))/g)].map(([, from = '', tos = '']) => ({
    from: folded(from),
    tos: tos.split(/\W+/).map(folded),
  }));
  const isWhole = moves.length > 1 && /allowed|valid|only|refused|rejected/i.test(text);
  const isListed = (state: string) =>
    moves.some(({ from, tos }) => from === folded(state) && tos.includes(folded(target)));
  const isTold = isWhole && moves.some(({ tos }) => tos.includes(folded(target)));
  return new Map(
    (isTold ? states : [])
      .filter((state) => state !== target && !isListed(state))
      .map((state) => [state, oneLine(text, 160)]),
  );
}
