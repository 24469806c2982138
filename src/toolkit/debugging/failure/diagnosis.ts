import { groupBy } from '../../../core/lists.js';
import { oneLine } from '../../../core/text.js';
import type { Case, Cause, Clue } from './case.js';
import { lineOf } from './network.js';
import { ACTION_CAUSES, SYMPTOMS } from './page-causes.js';
import { SERVICE_CAUSES } from './service-causes.js';

/** The cause of a failure, and what speaks for it. */
export interface Diagnosis {
  category: string;
  root_cause: string;
  suggested_fix: string;
  code_fix: string;
  clues: Clue[];
  /** What speaks against it, or is left over. Each lowers the confidence. */
  doubts: string[];
}

const WEIGHTS = { message: 0.8, request: 0.6, page: 0.5, symptom: 0.3, hint: 0.2 };
const PROVOKES_REFUSAL = /\b(invalid|incorrect|wrong|unauthori[sz]ed|forbidden|denied|rejects?|refuses?)\b/i;
const UNKNOWN: Cause = {
  category: 'unknown',
  isSymptom: true,
  said: () => undefined,
  explain: ({ dialect }) => ({
    root_cause: 'Unknown - the input shows no cause that is recognised',
    suggested_fix:
      "Run the test again with tracing, and pass the whole message with its call log, the page's DOM and the network log.",
    code: [dialect.call(`${dialect.context}.tracing`, 'start', dialect.pick('{ snapshots: true }', 'snapshots=True'))],
  }),
};

/** The message gives the symptom. The network and the page then confirm it, or show what lies behind it. */
export function diagnose(known: Case): Diagnosis {
  const { message, requests, lookup, markup, remarks } = known;
  const stated = [...ACTION_CAUSES, ...SERVICE_CAUSES, ...SYMPTOMS].find((one) => one.said(message)) ?? UNKNOWN;
  const cause = (stated.isSymptom && behind(stated, known)) || stated;
  const [said, shown] = [stated.said(message), cause.shown?.(known)];
  const own = requests.filter((one) => cause.request?.(one));
  const clues: Clue[] = [];
  const add = (source: Clue['source'], text: string, weight: number) =>
    clues.push({ source, text: oneLine(text, 300), weight });

  const belief = cause === stated ? (cause.weight ?? WEIGHTS.message) : WEIGHTS.symptom;
  if (said) add('error_message', quotation(said, known), belief);
  for (const line of [...new Set(own.map(lineOf))].slice(-3)) add('network_logs', `"${line}"`, WEIGHTS.request);
  if (shown) add('page_state', shown, WEIGHTS.page);
  if (cause.category === 'authentication' && markup?.passwordField) {
    add('page_state', `the page asks for a password: ${markup.passwordField}`, WEIGHTS.symptom);
  }
  if (cause.category === 'timeout' && lookup?.matches === 1) {
    add('page_state', 'the element is in the snapshot, so it may have come late', WEIGHTS.symptom);
  }
  // An empty or frozen screen fits a page that did not load. It says nothing about an overlay or a value.
  const fitsScreen = SERVICE_CAUSES.includes(cause) || /not_found|timeout/.test(cause.category);
  for (const remark of remarks) add('screenshots', remark, fitsScreen ? WEIGHTS.hint : 0);

  const others = [...new Set(requests.filter((one) => !own.includes(one)).map(lineOf))];
  const doubts =
    others.length > 0 ? [`These requests failed too, and may play a part: ${others.slice(0, 3).join('; ')}.`] : [];
  if (lookup && lookup.matches < 2 && cause.category === 'ambiguous_locator') {
    doubts.push('The locator is not ambiguous in page_state, which may be from another moment.');
  }
  const { code, ...words } = cause.explain(known, own.at(-1));
  return { category: cause.category, ...words, code_fix: code.join('\n'), clues, doubts };
}

/** Each source counts once, by its strongest clue: the cause is wrong only if all of them mislead. */
export function confidenceOf({ category, clues, doubts }: Diagnosis): number {
  if (category === UNKNOWN.category) return 0;
  const sources = [...groupBy(clues, ({ source }) => source).values()];
  const allWrong = sources.reduce((odds, own) => odds * (1 - Math.max(...own.map(({ weight }) => weight))), 1);
  return Math.round((1 - allWrong) * 0.85 ** doubts.length * 100) / 100;
}

/** A comparison is recognised in our own wording, but is quoted in the runner's. */
function quotation(said: string, { message }: Case): string {
  const lines = message.text.includes(said) || message.comparison.length === 0 ? [said] : message.comparison;
  return lines.map((line) => `"${oneLine(line, 280 / lines.length)}"`).join(' and ');
}

function behind(symptom: Cause, known: Case): Cause | undefined {
  const { testName, message, requests, lookup } = known;
  // A test of a wrong password is meant to be refused.
  const isMeant = PROVOKES_REFUSAL.test(`${testName.replaceAll('_', ' ')} ${message.expected} ${message.locator}`);
  const services = SERVICE_CAUSES.filter(({ category }) => !(isMeant && /authentication|refused/.test(category)));
  const worst = (one: Cause) =>
    requests.some((request) => SERVICE_CAUSES.find((each) => each.request?.(request)) === one);
  const service = services.find(worst) ?? services.find((one) => one.shown?.(known));
  if (service) return service;
  const isVague =
    (/timeout|unknown/.test(symptom.category) || /not interactable/i.test(message.text)) &&
    !/goto|navigat/i.test(message.text);
  if (isVague) return [...SYMPTOMS, ...ACTION_CAUSES].find((one) => one.shown?.(known));
  if (symptom.category !== 'not_found' || lookup?.matches !== 1) return undefined;
  // It is there after all: out of reach, or it came after the wait had ended.
  const causes = [...SYMPTOMS, ...ACTION_CAUSES];
  const isBlocked = lookup.cover || !lookup.visible || !lookup.enabled;
  return causes.find((one) => (isBlocked ? one.shown?.(known) : one.category === 'timeout'));
}
