import type { Frame } from 'playwright-core';
import type { Asking } from '../question.js';
import { arbitrate } from './arbiter.js';
import { type Candidate, candidatesOf, choose } from './choose.js';
import { cluesIn, isByLooks, isPositional } from './clues.js';
import { parseDescription } from './description.js';
import { matcherOf } from './description-fit.js';
import type { ElementFacts } from './facts.js';
import { captionOf, comparer, type Fit, kindOf, sharesMark } from './similarity.js';
import { factsAt, withSurvey } from './survey.js';

/** What became of the element that a broken locator meant. */
export type Healing =
  | { outcome: 'healed'; locator: string; confidence: number; reasoning: string; candidates: Candidate[] }
  | { outcome: 'gone' | 'ambiguous'; reasoning: string; candidates: Candidate[] };

interface Wanted {
  locator: string;
  element?: ElementFacts;
  intent?: string;
}

/** Finds the element that a locator used to match. It declines rather than guess, since a wrong heal hides a bug. */
export async function heal(frame: Frame, wanted: Wanted, options: Asking = {}): Promise<Healing> {
  const { element, intent = '' } = wanted;
  return withSurvey(frame, element?.tag, async (survey) => {
    const measure = element ? comparer(element, survey.facts) : byWords(wanted, survey.facts);
    const ordinal = element ? undefined : parseDescription(intent).ordinal;
    const choice = await arbitrate(choose(survey.facts, measure, ordinal), wanted, options);
    const candidates = await candidatesOf(survey, choice.ranked);
    const { reasoning } = choice;
    if (choice.outcome !== 'found') return { outcome: choice.outcome, reasoning, candidates };
    const [best] = await survey.locatorsOf(choice.chosen.index, 1);
    if (!best) return { outcome: 'gone', reasoning: 'The element left the page while it was looked at.', candidates };
    return { outcome: 'healed', locator: best.locator, confidence: choice.confidence, reasoning, candidates };
  });
}

/**
 * Whether the one element that `locator` matches can still be the recorded one. False when a positional selector or a
 * reused id points at a clearly different element; true when only text, styling or surroundings changed.
 */
export async function isStillItself(frame: Frame, locator: string, element: ElementFacts): Promise<boolean> {
  const now = await factsAt(frame, locator);
  if (!now) return false;
  const { objection, identified } = comparer(element)(now);
  if (await hasMovedOn(frame, element, now)) return false;
  // One with no name has only its looks to be known by.
  const looksOf = (facts: ElementFacts) => JSON.stringify([captionOf(facts), facts.tag, facts.attributes]);
  if (isPositional(locator)) return (identified || looksOf(element) === looksOf(now)) && !objection;
  if (kindOf(element) === 'content') return kindOf(now) === 'content' || identified;
  if (isByLooks(locator) && !identified) return false;
  // A lone element under a stable locator is itself wherever it has moved.
  return !objection || (/another (row|section)/.test(objection) && !element.twins);
}

/** Whether the match has lost the element's marks or its section, and another element is the better heir. */
async function hasMovedOn(frame: Frame, old: ElementFacts, now: ElementFacts): Promise<boolean> {
  if (old.twins || sharesMark(old, now) || (!sharesMark(old, old) && old.section === now.section)) return false;
  return withSurvey(frame, old.tag, async ({ facts }) => {
    const choice = choose(facts, comparer(old, facts));
    return choice.outcome === 'found' && JSON.stringify(choice.chosen.facts) !== JSON.stringify(now);
  });
}

/** With nothing recorded, the intent and the words in the locator each describe the element. */
function byWords({ locator, intent = '' }: Wanted, page: ElementFacts[]): (facts: ElementFacts) => Fit {
  const [said, clues] = [parseDescription(intent), cluesIn(locator)];
  const descriptions = [
    { ...said, noun: said.noun ?? clues.noun },
    { ...clues, noun: said.noun ?? clues.noun },
  ];
  const telling = descriptions.filter(({ subject, place }) => /[\p{L}\p{N}]/u.test(subject + place));
  const matchers = (telling.length > 0 ? telling : descriptions).map((description) => matcherOf(description, page));
  return (facts) => {
    const fits = matchers.map((match) => match(facts));
    const scores = fits.map(({ score }) => score);
    return {
      score: 0.75 * Math.max(...scores) + 0.25 * Math.min(...scores),
      // A locator that names only a row must not vouch for whatever is in it.
      identified: fits.some(({ identified }, at) => identified && (at === 0 || clues.subject.trim() !== '')),
      evidence: [...new Set(fits.flatMap(({ evidence }) => evidence))],
      objection: fits.find(({ objection }) => objection)?.objection,
    };
  };
}
