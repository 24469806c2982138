import * as z from 'zod';
import { ToolError } from '../errors.js';
import type { ElementFacts } from './facts.js';
import type { Fit } from './similarity.js';
import { type Survey, summaryOf } from './survey.js';

/** An element that was considered. */
export const CANDIDATE = z.object({
  locator: z.string(),
  /** Such as `button "Delete" (Bob Lee)`. */
  element: z.string(),
  /** From 0 to 1. */
  score: z.number(),
  /** Why it cannot be the one. */
  objection: z.string().optional(),
});
export type Candidate = z.output<typeof CANDIDATE>;

/** An element of a survey, with its fit. */
export interface Ranked extends Fit {
  index: number;
  facts: ElementFacts;
}

/** What the evidence says. `ranked` has the best first, and those with an objection last. */
export type Choice = { ranked: Ranked[] } & (
  | { outcome: 'found'; chosen: Ranked; confidence: number; reasoning: string }
  | { outcome: 'gone' | 'ambiguous'; reasoning: string }
);

const LEAST_SCORE = 0.45;
const LEAST_LEAD = 0.06;
const LISTED = 4;

/** Picks the element that fits, if one fits well enough and clearly best. `ordinal` picks among equals. */
export function choose(all: ElementFacts[], fitOf: (facts: ElementFacts) => Fit, ordinal?: number): Choice {
  const standing = ({ score, objection, identified }: Fit) => score + (objection ? 0 : identified ? 2 : 0.1);
  const ranked = all
    .map((facts, index) => ({ ...fitOf(facts), facts, index }))
    .sort((a, b) => standing(b) - standing(a));
  const possible = ranked.filter(({ objection, identified }) => identified && !objection);
  const [best, second] = possible;
  if (!best || best.score < LEAST_SCORE) {
    const [nearest] = ranked;
    const why =
      nearest && ` The nearest is ${summaryOf(nearest.facts)}, but ${nearest.objection ?? 'too little of it agrees'}.`;
    return { outcome: 'gone', ranked, reasoning: `No element fits.${why ?? ''}` };
  }
  const equals = possible.filter(({ score }) => best.score - score < LEAST_LEAD).sort((a, b) => a.index - b.index);
  const isAlone = equals.length === 1 && (ordinal === undefined || !best.facts.twins);
  const chosen = isAlone ? best : ordinal === undefined ? undefined : equals.at(ordinal);
  if (!chosen && ordinal !== undefined) return { outcome: 'gone', ranked, reasoning: `Only ${equals.length} fit.` };
  if (!chosen) return { outcome: 'ambiguous', ranked, reasoning: `${equals.length} elements fit about equally well.` };
  const lead = equals.length > 1 ? 0.2 : best.score - (second?.score ?? 0);
  const rival =
    second && equals.length === 1 ? ` The next best, ${summaryOf(second.facts)}, scores ${rounded(second.score)}.` : '';
  return found(ranked, chosen, confidenceOf(chosen, lead), rival);
}

/** `more` is said after the evidence. */
export function found(ranked: Ranked[], chosen: Ranked, confidence: number, more: string): Choice {
  const { facts, score, evidence } = chosen;
  const reasoning = `The ${summaryOf(facts)} scores ${rounded(score)}: ${evidence.join(', ') || 'little agrees'}.${more}`;
  return { outcome: 'found', ranked, chosen, confidence, reasoning };
}

/** The score, less up to 30% when the next best is close. */
export function confidenceOf({ score }: Fit, lead: number): number {
  return rounded(score * (0.7 + 0.3 * Math.min(1, Math.max(0, lead) / 0.3)));
}

/** The best few, each with a locator. */
export async function candidatesOf(survey: Survey, ranked: Ranked[]): Promise<Candidate[]> {
  const listed = ranked.filter(({ score }) => score >= 0.2).slice(0, LISTED);
  const candidates = listed.map(async ({ index, facts, score, objection }) => {
    const proposals = await survey.locatorsOf(index, 1);
    return proposals.map(({ locator }) => ({
      locator,
      element: summaryOf(facts),
      score: rounded(score),
      ...(objection && { objection }),
    }));
  });
  return (await Promise.all(candidates)).flat();
}

/** The error for an element that is gone, or cannot be told from others. */
export function notChosen(outcome: Choice['outcome'], reasoning: string, candidates: Candidate[], fix: string) {
  const lines = candidates.map(({ element, score, locator }) => `\n- ${element}, score ${score}: ${locator}`);
  const message = lines.length > 0 ? `${reasoning} The best candidates:${lines.join('')}` : reasoning;
  if (outcome !== 'ambiguous') return new ToolError('ELEMENT_NOT_FOUND', message, fix);
  return new ToolError(
    'ELEMENT_AMBIGUOUS',
    message,
    "Say which row, card or section it is in, or use a candidate's locator.",
  );
}

export const rounded = (value: number) => Math.round(value * 100) / 100;
