import type { ElementFacts } from './facts.js';
import { actionOf, areOpposed, foundIn, gist, termsOf } from './meaning.js';
import { captionOf, type Fit, kindOf } from './similarity.js';

/** An element as someone put it in words. */
export interface Description {
  /** The words for the element itself. */
  subject: string;
  /** The words for where it is. */
  place: string;
  /** The words that must be found in or around it: names, numbers and quoted text. */
  required: string[];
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
  [/^(fill( in| out)?|type|enter|write)\b(.*?\b(in|into)\b(?= \S))?/i, 'field'],
  [/^(check(?! ?(out|box|that))|uncheck|tick|untick)\b/i, 'toggle'],
  [/^((double|right)[- ])?(click|press|tap|hit|hover)\b( on| over)?/i],
  [/^(select|choose|pick)\b(?! all)(.*?\bfrom\b)?/i],
  [/^(read|assert|verify|check that|locate|go to|navigate to)\b/i],
];
const PLACE =
  /(?<!\b(?:sign|log|opt|check|turn|zoom))\s(?:in|on|for|of|inside|within|under|at|from|next to|beside|near)\s/i;
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const ORDINAL = /\b(first|second|third|fourth|fifth|last|\d+(?:st|nd|rd|th))\b(?! name)/i;
const VAGUE = new Set(
  termsOf(
    'row card section page screen item entry element list panel area line top bottom main primary named called labelled labeled which say product',
  ),
);
const LANDMARK_WORDS: Record<string, string> = {
  nav: 'navigation menu navbar',
  aside: 'sidebar',
  dialog: 'modal popup',
  header: 'banner',
};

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
  const at = rest.replace(/"[^"]*"/g, (quoted) => '_'.repeat(quoted.length)).search(PLACE);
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

/** How well an element fits a description. */
export function fitOf({ subject, place, required, noun }: Description, facts: ElementFacts): Fit {
  const { attributes = {}, item = [], section, within = '' } = facts;
  const kind = kindOf(facts);
  const caption = captionOf(facts) ?? (kind === 'action' ? undefined : kind === 'toggle' ? facts.after : facts.before);
  const named = termsOf(caption);
  const marks = termsOf([facts.name && facts.text, facts.tag, facts.role, ...Object.values(attributes)].join(' '));
  const landmarks = within.split(' ').map((one) => `${one} ${LANDMARK_WORDS[one] ?? ''}`);
  const label = kind === 'content' ? termsOf(facts.before) : [];
  const nearby = termsOf([...item, section, ...landmarks].join(' '));
  const own = (term: string) => Math.max(foundIn(named, term), 0.85 * foundIn(marks, term), 0.7 * foundIn(label, term));
  const anywhere = (term: string) => Math.max(own(term), foundIn(nearby, term));

  const wanted = termsOf(subject).filter((term) => !VAGUE.has(term) || own(term) > 0);
  const where = termsOf(place).filter((term) => !VAGUE.has(term));
  const mean = (terms: string[], measure: (term: string) => number) =>
    terms.length > 0 ? terms.reduce((sum, term) => sum + measure(term), 0) / terms.length : undefined;
  const recall = mean(wanted, (term) => Math.max(own(term), 0.6 * foundIn(nearby, term)));
  const placed = mean(where, anywhere);
  const asked = [...wanted, ...where];
  const isExact =
    gist(caption) !== '' &&
    [subject, subject + place].some((text) => gist(text).replace(/^the /, '') === gist(caption));
  const precision = isExact ? 1 : 0.8 * (mean(named, (term) => foundIn(asked, term)) ?? 0.5);
  const shape = noun ? Number(noun.exact.test(`${facts.role} ${facts.tag}`)) : Number(kind !== 'content');
  const parts = [
    [5, recall],
    [3, placed],
    [2, recall === undefined ? undefined : precision],
    [1.5, shape],
    [1.5, facts.box ? undefined : 0],
  ] as const;
  const weight = parts.reduce((sum, [share, value]) => sum + (value === undefined ? 0 : share), 0);

  const [missing] = required.filter((term) => anywhere(term) < 1);
  const action = kind === 'action' ? actionOf(subject) : undefined;
  const objections = [
    noun?.kind && noun.kind !== kind && 'it is another kind of element',
    kind !== 'content' &&
      areOpposed(subject, caption, { actions: kind === 'action' }) &&
      !(action === 'submit' && submits(facts)) &&
      'it does something else',
    missing && `nothing in or around it says "${missing}"`,
    facts.twins && placed === 0 && 'it belongs to another row or section',
  ];
  const isNamed = wanted.some((term) => own(term) > 0) && (recall ?? 0) >= 0.55 && (!action || own(action) > 0);
  return {
    score: parts.reduce((sum, [share, value]) => sum + share * (value ?? 0), 0) / weight,
    identified: recall === undefined ? shape === 1 && noun !== undefined && placed !== 0 : isNamed,
    evidence: [
      ...asked
        .filter((term) => anywhere(term) > 0)
        .map(
          (term) => `"${term}" ${foundIn(named, term) ? 'in its name' : own(term) ? 'in its attributes' : 'around it'}`,
        ),
      ...(noun && shape ? [`its role is ${facts.role ?? facts.tag}`] : []),
    ],
    objection: objections.find((one) => typeof one === 'string'),
  };
}

/** Whether a button sends its form on, whatever its caption. */
function submits(facts: ElementFacts): boolean {
  return (
    facts.attributes?.type === 'submit' && !/^(cancel|delete|reset|previou)/.test(actionOf(captionOf(facts)) ?? '')
  );
}
