import { blankQuotes } from '../quotations.js';
import { termsOf } from './meaning.js';

/** An element as someone put it in words. */
export interface Description {
  /** The words for the element itself. */
  subject: string;
  /** The words for where it is. */
  place: string;
  /** The words that must be found in or around it: names, numbers and quoted text. */
  required: string[];
  /** The whole text of something in its row or card. */
  item?: string;
  noun?: Noun;
  /** Which of several, from 0, or -1 for the last. */
  ordinal?: number;
}

interface Noun {
  words: RegExp;
  kind?: string;
  /** The roles and tags that fit best. */
  exact: RegExp;
}

const NOUNS: Noun[] = [
  { words: /\b(radio( button)?)\b/i, kind: 'toggle', exact: /radio/ },
  { words: /\b(check ?box|tick ?box|toggle|switch)\b/i, kind: 'toggle', exact: /checkbox|switch/ },
  { words: /\b(button|btn|icon|cta)\b/i, kind: 'action', exact: /button/ },
  { words: /\b(link|anchor)\b/i, kind: 'action', exact: /link/ },
  { words: /\b(tab|menu ?item)\b/i, kind: 'action', exact: /^tab |menuitem/ },
  { words: /\b(drop-? ?down|combo ?box|select(or| box| menu)?$|picker)\b/i, kind: 'field', exact: /combobox|listbox/ },
  {
    words: /\b((input|text) (field|box)|field|input|text ?box|text ?area|box|(?<=search )bar|slider)\b/i,
    kind: 'field',
    exact: /./,
  },
  { words: /\b(heading|headline|title$)\b/i, kind: 'content', exact: /heading/ },
  { words: /\b(image|logo)$/i, exact: /img/ },
  { words: /\b(text|label|cell|badge|message|banner)$/i, kind: 'content', exact: /./ },
];
const VERBS: [RegExp, string?][] = [
  [
    /^(type|enter|write)\b((?!\b(field|input|box)\b).)*?\b(into\b|(?<=["'] )in\b|in(?= .*\b(field|input|box|bar)\b))/i,
    'field',
  ],
  [/^(fill( in| out)?|type|enter|write)\b/i, 'field'],
  [/^(check(?! ?(out|box|that))|uncheck|tick|untick)\b/i, 'toggle'],
  [/^((double|right)[- ])?(click|press|tap|hit|hover)\b( on| over)?/i],
  [/^(select|choose|pick)\b(?! all)(.*?\bfrom\b)?/i],
  [/^(read|assert|verify|check that|locate|go to|navigate to)\b/i],
];
const PLACE =
  /(?<!\b(?:sign|log|opt|check|turn|zoom))\s(?:in|on|for|of|inside|within|under|at|from|next to|beside|near)\s/i;
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const ORDINAL = /\b(first|second|third|fourth|fifth|last|\d+(?:st|nd|rd|th))\b(?! name)/i;
/** Words that say too little to count against an element that lacks them. */
export const VAGUE = new Set(
  termsOf(
    'row card section page screen item entry element list panel area line top bottom main primary named called labelled labeled which say product',
  ),
);

/** Reads a phrase such as "click the delete button in Bob's row". */
export function parseDescription(phrase: string): Description {
  const trimmed = phrase.trim();
  const [verb, kindOfVerb] =
    VERBS.find(([pattern]) => pattern.test(trimmed) && termsOf(trimmed.replace(pattern, '')).length > 0) ?? [];
  const said = (verb ? trimmed.replace(verb, '') : trimmed)
    .replace(kindOfVerb === 'field' ? /\swith\s.*/ : /$^/, '')
    .trim();
  const nth = ORDINAL.exec(said.replace(/"[^"]*"/g, ''))?.[1]?.toLowerCase();
  const rest = nth ? said.replace(ORDINAL, '') : said;
  const owned = /^(?:the )?(.+?)['’]s\s(.+)$/.exec(rest);
  const at = blankQuotes(rest).search(PLACE);
  const [head, tail] =
    at > 0 ? [rest.slice(0, at), rest.slice(at)] : owned ? [owned[2] ?? '', ` ${owned[1]}`] : [rest, ''];
  const noun =
    NOUNS.find(({ words }) => words.test(head.trim())) ?? NOUNS.slice(0, 7).find(({ words }) => words.test(tail));
  const without = (text: string) => (noun ? text.replace(noun.words, '') : text);
  const names = tail.match(/\p{Lu}[\p{L}\p{N}]+|\d+|\p{L}+(?=['’]s\b)/gu) ?? [];
  return {
    subject: without(head.trim()),
    place: without(tail),
    required: termsOf([...names, ...(head.match(/\d+/g) ?? [])].join(' ')).filter(
      (term) => !VAGUE.has(term) && !noun?.words.test(term),
    ),
    noun: noun ?? (kindOfVerb ? { words: /$^/, kind: kindOfVerb, exact: /./ } : undefined),
    ordinal:
      nth === undefined ? undefined : nth === 'last' ? -1 : (Number.parseInt(nth, 10) || ORDINALS.indexOf(nth) + 1) - 1,
  };
}
