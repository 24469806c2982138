import { folded, words } from '../../core/text.js';
import { isChoice } from '../../schema/shape.js';
import type { Operation, Parameter } from '../operations.js';
import type { Role } from '../types.js';
import { isLog } from './names.js';
import { about, retryKeyOf } from './parameters.js';
import { mentions, quoteOf, sentencesFor, sentencesOf } from './sentences.js';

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
    /\b((fails?|errors?|refus\w+|reject\w+)\b.{0,40}\b(exists?|taken|in use|another|duplicate)|(exists?|taken|in use)\b.{0,40}\b(fails?|error|refus|reject)|(never|not|n't) (be )?overwrit|must not (already )?(exist|be (in use|taken))|must be (new|unused|free)|(an|new,?) unused |that is not (in use|used|taken))/i,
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
  [
    'inclusive',
    true,
    /\b(inclus|inklus|einschlie|inclu(ded|id[oa]s?)\b|on or (after|before)|at or (after|before)|at (least|most))/i,
  ],
  [
    'ordered',
    true,
    /\b(must (be|come) (on or )?(after|later|before|earlier)|(not|n't|cannot) (precede|(be|end|come) (before|earlier))|(after|later than|before) (the )?(start|end|arriv))/i,
  ],
  ['keeps_text', false, /\b(sanitis|sanitiz|normali[sz]|slugif|strip|escap)\w*/i],
  ['rounds', true, /\b(round(s|ed)?\b|arrondi|gerundet|redonde|arrotonda|afgerond|arredonda)/i],
  ['clamps', true, /\b(clamp|capp?(ed|s) (at|to)\b)/i],
  ['replaces_all', true, /\b(every|all|each) (the )?(occurrences?|match(es)?|instances?)\b/i],
  [
    'idempotent',
    true,
    /\b(repeat\w*|twice|again|second time|already)\b.{0,40}\b(changes? nothing|nothing (changes|happens)|no (further )?(effect|harm)|no-?op|counts? (only )?once)|\bnothing (changes|happens) if\b.{0,40}\balready/i,
  ],
  [
    'restores',
    true,
    /\b(restor\w+|back (in|into|to|on)|available again|restock\w*|releas\w+|frees|returns? (the )?\w+ to)\b/i,
  ],
  [
    'has_limit',
    true,
    /\b((cannot|can't|must not|may not|never|not) (\w+ ){0,2}(exceed|more than|greater than|negative|below)|is below the|insufficient|(no|refus\w+|reject\w+) overpay\w*|overpay\w* (is|are) (not|refused|rejected)|enough|no (cop(y|ies)|stock)\b|exceeds|no (fewer|less) than|nicht unter|abaixo d|por debajo|up to the|at most (the|what))/i,
  ],
  ['has_limit', false, /\b(overpay\w*|overdra\w+|(can|may) (go|be|become) (negative|below))\b/i],
  ['once', true, /\b(fails?|\w*error|refus\w+|reject\w+)\b.{0,60}\balready (\w+ed|a member|in|on)\b/i],
  ['one_each', true, /\b(one|a single) (\w+ )?per \w+|\bonce per \w+/i],
  [
    'null_clears',
    true,
    /\bnull\b.{0,20}\b(clears?|removes?|unsets?|unassigns?)\b|\b(clear|remove|unset|unassign)\w*\b.{0,30}\bnull\b/i,
  ],
  [
    'retries',
    true,
    /\b(repeat|retr[yi]|same|again|idempoten)\w*\b.{0,80}\b(first|same|original|existing|twice|duplicat\w+)\b|\bidempotency key\b/i,
  ],
  ['merges', true, /\b(already|again|same)\b.{0,60}\b(increas\w+|add(s|ed) to|merged?)\b/i],
  [
    'spares_earlier',
    true,
    /\b(existing|past|earlier|already \w+ed)\b.{0,40}\b(keep|not (be )?affected|unaffected|unchanged|(do not|don't|never) change)/i,
  ],
  ['parent_exists', true, /\b(folder|directory|parent) must (already )?exist/i],
];

export const CLAIMED = CLAIMS.map(([promise]) => promise);

/** The promises that a call is refused. What an optional parameter says of that holds only when it is sent. */
const REFUSALS = /keeps_existing|has_limit|once|one_each|parent_exists/;

/** Which promises a call in each role can make. */
const OF_ROLE: Record<Role, RegExp> = {
  create: /merges|retries|keeps_existing|ordered|keeps_text|has_limit|parent_exists|once|one_each|rounds|clamps/,
  read: /is_exact|rounds/,
  list: /hides_deleted|ignores_case|inclusive|is_exact|finds_parts/,
  update: /spares_earlier|keeps_others|refuses_unknown|ordered|keeps_text|has_limit|null_clears|rounds|clamps/,
  actions: /refuses_unknown|keeps_existing|restores|has_limit|once|rounds|replaces_all|idempotent/,
  delete: /refuses_unknown|hides|restores/,
};

/** What an operation's own words promise, each with those words. */
export function claimsOf(op: Operation, role: Role, fields: readonly Parameter[]): Record<string, string | boolean> {
  const sentences = sentencesFor(op);
  // How one filter matches says nothing of how the query does.
  const hasQuery = op.parameters.some(({ sense }) => sense === 'query');
  const ofQuery = hasQuery ? sentencesFor(op, ({ sense }) => sense === 'query') : sentences;
  const ofEveryCall = sentencesFor(op, ({ required }) => required);
  const claims: Record<string, string | boolean> = {};
  for (const [promise, holds, wording] of CLAIMS) {
    // "tags replaces the whole list" is about that one field.
    const isOfField = (text: string) => promise === 'keeps_others' && /\b(list|tags|labels|array)\b/i.test(text);
    const said = /ignores_case|finds_parts/.test(promise)
      ? ofQuery
      : REFUSALS.test(promise) && holds
        ? ofEveryCall
        : sentences;
    const sentence = OF_ROLE[role].test(promise) && said.find((each) => wording.test(each) && !isOfField(each));
    if (sentence) claims[promise] ??= holds && quoteOf(sentence);
  }
  if (!retryKeyOf(op)) delete claims.retries;
  if (role === 'create' && op.guess === 'put') claims.keeps_existing ??= false;
  if ((role === 'list' || role === 'read') && isLog(op)) claims.hides_deleted ??= false;
  if (role === 'delete' && op.tool.annotations?.idempotentHint === true) claims.honest ??= false;
  const mentioning = (parameter: Parameter, among: string[]) =>
    among.filter((sentence) => words(parameter.name).every((word) => mentions(sentence, word)));
  for (const parameter of role === 'create' ? fields : []) {
    const own = [...sentencesOf(about(parameter)), ...mentioning(parameter, sentencesOf(op.tool.description))];
    const unique = own.find(
      (sentence) =>
        /\bunique\b|already (in use|taken|used|exists?)|\bno two\b|\bduplicates?\b/i.test(sentence) &&
        !/\bnot (\w+ ){0,3}unique|allow|deriv|generat|suffix/i.test(sentence),
    );
    if (unique && !parameter.list) claims[`unique ${parameter.name}`] = quoteOf(unique);
  }
  for (const parameter of role === 'list' && !op.parameters.some(({ sense }) => sense === 'sort') ? fields : []) {
    const name = words(parameter.name).join('[ _-]?');
    const order = new RegExp(
      `\\b(sorted|ordered) by ${name}\\b(?! and|,? then)|\\b(earliest|latest|most recent|lowest|highest) ${name} first`,
      'i',
    );
    const said = sentences.find((sentence) => order.test(sentence) && !/then|pinned|within|group/i.test(sentence));
    if (said) claims[`sorted by ${parameter.name}`] = quoteOf(said);
  }
  // What a list may also be filtered by is not searched.
  const searching = sentences
    .map((sentence) => sentence.replace(/\b(filter|optionally|narrow|limit|restrict).*/i, ''))
    .filter(
      (sentence) =>
        /search|match|contain|find|look|through|such|cherch|busc|cerca|zoek/i.test(sentence) &&
        !/\b(not|never|except|nicht|pas)\b|n't (search|look|match)/i.test(sentence),
    );
  for (const parameter of role === 'list' ? fields : []) {
    const [sentence] = parameter.kind === 'text' ? mentioning(parameter, searching) : [];
    const isSwitched = op.parameters.some(
      ({ name, shape }) => isChoice(shape) && folded(name).includes(folded(parameter.name)),
    );
    if (sentence && !isSwitched) claims[`searches ${parameter.name}`] = quoteOf(sentence);
  }
  return claims;
}

export const ignoresCase = (words: string) =>
  /lower.?case/i.test(words) || CLAIMS.some(([name, , wording]) => name === 'ignores_case' && wording.test(words));
