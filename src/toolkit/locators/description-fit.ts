import { type Description, VAGUE } from './description.js';
import type { ElementFacts } from './facts.js';
import { actionOf, areOpposed, foundIn, gist, termsOf } from './meaning.js';
import { captionOf, type Fit, kindOf } from './similarity.js';

const LANDMARK_WORDS: Record<string, string> = {
  nav: 'navigation menu navbar',
  aside: 'sidebar',
  dialog: 'modal popup',
  header: 'banner',
};

/** Measures how well an element fits a description. `page` has the others, which show what its words can mean here. */
export function matcherOf(description: Description, page: ElementFacts[] = []): (facts: ElementFacts) => Fit {
  const { subject, place, noun } = description;
  const wordings = new Map(page.map((facts) => [facts, wordingOf(facts)]));
  const all = [...wordings.values()];
  const where = termsOf(place).filter((term) => !VAGUE.has(term));
  const subjects = termsOf(subject);
  const terms = {
    where,
    subjects,
    // A place that the page does not name, such as "the top bar", rules nothing out.
    required: [
      ...description.required,
      ...where.filter((term) => term !== 'form' && all.some(({ nearby }) => nearby.includes(term))),
    ],
    naming: subjects.filter((term) =>
      all.some(({ named, kind }) => kind === (noun?.kind ?? 'action') && named.includes(term)),
    ),
  };
  return (facts) => fitOf(description, terms, facts, wordings.get(facts) ?? wordingOf(facts));
}

/** The terms in an element's caption, in its attributes, in its label and around it. */
function wordingOf(facts: ElementFacts) {
  const { attributes: { class: classes, ...attributes } = {}, item = [], section, within = '' } = facts;
  const kind = kindOf(facts);
  const caption = captionOf(facts) ?? (kind === 'action' ? undefined : kind === 'toggle' ? facts.after : facts.before);
  const landmarks = within.split(' ').map((one) => `${one} ${LANDMARK_WORDS[one] ?? ''}`);
  return {
    kind,
    caption,
    named: termsOf(caption),
    marks: termsOf([facts.name && facts.text, facts.tag, facts.role, ...Object.values(attributes)].join(' ')),
    styles: termsOf(classes),
    label: kind === 'content' ? termsOf(facts.before) : [],
    nearby: [...item, section, ...landmarks].flatMap((text) => termsOf(text)),
  };
}

function fitOf(
  { subject, place, noun, item }: Description,
  { where, subjects, required, naming }: Record<'where' | 'subjects' | 'required' | 'naming', string[]>,
  facts: ElementFacts,
  { kind, caption, named, marks, styles, label, nearby }: ReturnType<typeof wordingOf>,
): Fit {
  // A class outlives the control that it styled, so it names only what has no words of its own.
  const styleWeight = kind === 'content' || named.length === 0 ? 0.85 : 0.5;
  const own = (term: string) =>
    Math.max(
      foundIn(named, term),
      0.85 * foundIn(marks, term),
      styleWeight * foundIn(styles, term),
      0.7 * foundIn(label, term),
    );
  const anywhere = (term: string) => Math.max(own(term), foundIn(nearby, term));

  const wanted = subjects.filter((term) => !VAGUE.has(term) || own(term) > 0);
  const asked = [...wanted, ...where];
  const recall = mean(wanted, (term) => Math.max(own(term), 0.6 * foundIn(nearby, term)));
  const itemShare = facts.twins ? (mean(termsOf(facts.item?.[0]), (term) => foundIn(asked, term)) ?? 0) : 1;
  const placed = mean(where, anywhere);
  const isExact =
    gist(caption) !== '' &&
    [subject, subject + place].some((text) => gist(text).replace(/^the /, '') === gist(caption));
  const covered = mean(named, (term) => foundIn(asked, term));
  const shape = noun ? Number(noun.exact.test(`${facts.role} ${facts.tag}`)) : Number(kind !== 'content');
  const parts = [
    [5, recall],
    [3, placed],
    [3, where.length > 0 && facts.twins ? itemShare : undefined],
    [2, recall === undefined ? undefined : isExact ? 1 : 0.8 * (covered ?? 0.5)],
    [1.5, shape],
    [1.5, facts.box ? undefined : 0],
  ] as const;
  const weight = parts.reduce((sum, [share, value]) => sum + (value === undefined ? 0 : share), 0);

  const missing = required.find((term) => anywhere(term) < 0.85);
  const action = kind === 'action' ? actionOf(subject) : undefined;
  const isOpposed = kind !== 'content' && areOpposed(subject, caption, { actions: kind === 'action' });
  const hasOtherWords = covered !== undefined && covered < 0.6;
  const objections = [
    noun?.kind && noun.kind !== kind && 'it is another kind of element',
    isOpposed && !(action === 'submit' && submits(facts)) && 'it does something else',
    missing && `nothing in or around it says ${spelling(subject + place, missing)}`,
    hasOtherWords && naming.some((term) => anywhere(term) === 0) && 'its name says something else',
    ((facts.twins && placed === 0) ||
      (item !== undefined && !facts.item?.some((text) => gist(text) === gist(item.slice(0, 60))))) &&
      'it belongs to another row or section',
  ];
  const isNamed =
    wanted.some((term) => own(term) > 0.5) &&
    (recall ?? 0) >= 0.5 &&
    (!action || own(action) > 0.5) &&
    !(noun && !shape && hasOtherWords);
  const whereFound = (term: string) =>
    foundIn(named, term) ? 'in its name' : own(term) ? 'in its attributes' : 'around it';
  return {
    score: parts.reduce((sum, [share, value]) => sum + share * (value ?? 0), 0) / weight,
    identified:
      recall === undefined
        ? shape === 1 && noun !== undefined && placed !== 0
        : isNamed && ((recall ?? 0) > 0.5 || !hasOtherWords),
    evidence: [
      ...asked
        .filter((term) => anywhere(term) > 0)
        .map((term) => `${spelling(subject + place, term)} ${whereFound(term)}`),
      ...(noun && shape ? [`its role is ${facts.role ?? facts.tag}`] : []),
    ],
    objection: objections.find((one) => typeof one === 'string'),
  };
}

function mean(terms: string[], measure: (term: string) => number): number | undefined {
  return terms.length > 0 ? terms.reduce((sum, term) => sum + measure(term), 0) / terms.length : undefined;
}

/** A term as the phrase spelled it, in quotes. */
function spelling(phrase: string, term: string): string {
  return `"${phrase.match(/[\p{L}\p{N}]+/gu)?.find((word) => termsOf(word).includes(term)) ?? term}"`;
}

/** Whether a button sends its form on, whatever its caption. */
function submits(facts: ElementFacts): boolean {
  return (
    facts.attributes?.type === 'submit' && !/^(cancel|delete|reset|previou)/.test(actionOf(captionOf(facts)) ?? '')
  );
}
