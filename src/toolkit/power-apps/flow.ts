import { blankQuotes, splitOutsideQuotes } from '../quotations.js';
import type { Control } from './analysis.js';
import { type Action, HAS_OPTIONS, type Journey, TAKES_TEXT } from './journey.js';
import { controlsCalled, screensCalled } from './matching.js';

/** The actions that a clause asks for, or why they cannot be told. */
export type Reading = Action[] | string;
type Rule = [RegExp, (parts: Record<string, string>, journey: Journey) => Reading];

const QUOTED = /"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)/g;
const BREAK = /(?:[,;.](?=\s|$)|\n|\s(?:and|then|->|→)(?=\s))/i;
const CHECK = '(?:(?:verify|check|confirm|ensure|expect|assert)(?: that)? )';
const rule = (pattern: string, read: Rule[1]): Rule => [new RegExp(`^${pattern}$`, 'di'), read];
const isClickable = ({ type, calls }: Control) => calls !== undefined || /button|icon|link/.test(type);
const takesText = ({ type }: Control) => TAKES_TEXT.test(type);
const hasOptions = ({ type }: Control) => HAS_OPTIONS.test(type);

/** The first rule that fits and finds its controls decides. */
const RULES: Rule[] = [
  rule('(?:open|start|launch|load) (?:the )?app(?:lication)?', (_, { app }) => [act('open', app.start_screen)]),
  rule('(?:go back|navigate back|return|back)', () => [act('back')]),
  rule('(?:open|visit|view|show|(?:go|navigate|return|switch)(?: back)? to) (?<it>.+)', ({ it }, journey) =>
    onScreen('open', it, journey),
  ),
  rule(
    '(?:search(?: for)?|look (?:for|up)) (?<text>"_*"|[^"]+?)(?: (?:in|using|with) the search \\w+)?',
    ({ text }, journey) => onControl('enter', 'search', journey, takesText, text),
  ),
  rule('(?:enter|type|write|put) (?<text>.+) (?:in|into|as) (?<it>.+)', ({ it, text }, journey) =>
    onControl('enter', it, journey, takesText, text),
  ),
  rule('(?:fill(?: in)?|set|change) (?<it>.+?) (?:with|to) (?<text>.+)', ({ it, text }, journey) =>
    onControl('enter', it, journey, takesText, text),
  ),
  rule('(?:set|change) (?<it>.+?) to (?<text>.+)', ({ it, text }, journey) =>
    onControl('select', it, journey, hasOptions, text),
  ),
  rule('(?:select|choose|pick) (?<text>.+) (?:in|from|as) (?<it>.+)', ({ it, text }, journey) =>
    onControl('select', it, journey, hasOptions, text),
  ),
  rule(
    '(?:select|choose|pick|open|click|tap)(?: on)? (?:the first|an?) (?:item|row|record|result|entry)(?: (?:in|of|from) (?<it>.+))?',
    ({ it }, journey) => firstRow(it, journey),
  ),
  rule('(?:click|press|tap|select|choose|tick|toggle)(?: on)? (?<it>.+)', ({ it }, journey) =>
    onControl('click', it, journey, isClickable),
  ),
  rule('(?:click|press|tap|tick|toggle)(?: on)? (?<it>.+)', ({ it }, journey) => onControl('click', it, journey)),
  rule(`${CHECK}?(?<it>.+) (?:is|are|should be) (?:hidden|gone|not (?:shown|visible|displayed))`, ({ it }, journey) =>
    onControl('not_see', it, journey),
  ),
  rule("(?:do not|don't|not|cannot) see (?<it>.+)", ({ it }, journey) => onControl('not_see', it, journey)),
  rule(`${CHECK}?(?<it>.+?) (?:should )?(?:contains?|shows?|says?|displays?) (?<text>"_*")`, ({ it, text }, journey) =>
    onControl('contains', it, journey, undefined, text),
  ),
  rule(
    `${CHECK}?(?<it>.+) (?:(?:is|are|should be) (?:shown|visible|displayed)|appears?|opens|loads)`,
    ({ it }, journey) => sight(it, journey),
  ),
  rule(`(?:${CHECK}?(?:I )?see |${CHECK})(?<it>.+)`, ({ it }, journey) => sight(it, journey)),
  rule('(?<it>.+)', ({ it }, journey) => onControl('click', it, journey, isClickable)),
];

/** The clauses of a flow. What is in quotes stays whole. */
export const clausesOf = (flow: string) => splitOutsideQuotes(flow, BREAK, QUOTED);

/** Reads one clause, on the screen that the journey has reached. */
export function readClause(clause: string, journey: Journey): Reading {
  const text = clause.replace(/^(?:(?:given|when|then|and|I|we|(?:the )?user|should|can)\s+)+/i, '');
  let fault: string | undefined;
  for (const [pattern, read] of RULES) {
    const found = pattern.exec(masked(text).replace(/\s/g, ' '));
    if (!found) continue;
    const spans = Object.entries(found.indices?.groups ?? {}).filter(([, span]) => span);
    const reading = read(
      Object.fromEntries(spans.map(([name, span]) => [name, text.slice(...(span ?? [])).trim()])),
      journey,
    );
    if (typeof reading !== 'string') return reading;
    fault ??= reading;
  }
  return fault ?? 'No rule understands it.';
}

export const act = (verb: Action['do'], target = '', text = ''): Action => ({ do: verb, target, text });

const masked = (text: string) => blankQuotes(text, QUOTED);
const isQuoted = (text: string) => /^"_*"$/.test(masked(text));
const unquoted = (text: string) => (isQuoted(text) ? text.slice(1, -1) : text);

function onScreen(verb: Action['do'], phrase = '', { app }: Journey): Reading {
  const found = screensCalled(phrase, app.screens);
  const isStart = found.length === 0 && /^(the )?(home|start|first|main) (screen|page)$/i.test(phrase);
  if (isStart && app.start_screen) return [act(verb, app.start_screen)];
  return found.length === 1 ? [act(verb, found[0]?.name)] : doubt('screen', phrase, found);
}

function onControl(verb: Action['do'], phrase = '', journey: Journey, fits = (_: Control) => true, text = ''): Reading {
  const found = candidates(phrase, journey, fits);
  return found.length === 1 ? [act(verb, found[0]?.name, unquoted(text))] : doubt('control', phrase, found);
}

/** The screen that shows comes before the others. */
function candidates(phrase: string, journey: Journey, fits: (control: Control) => boolean): Control[] {
  const near = controlsCalled(phrase, journey.controlsOn(journey.at).filter(fits));
  if (near.length > 0) return near;
  return controlsCalled(phrase, journey.app.screens.flatMap((screen) => screen.control_details).filter(fits));
}

function sight(phrase = '', journey: Journey): Reading {
  const text = phrase.replace(/^(the )?(text|message) /i, '');
  if (isQuoted(text)) return [act('see_text', '', unquoted(text))];
  return /\b(screen|page)\b|screen\d*$/i.test(phrase)
    ? onScreen('be_on', phrase, journey)
    : onControl('see', phrase, journey);
}

function firstRow(phrase: string | undefined, journey: Journey): Reading {
  const galleries = candidates(phrase ?? 'gallery', journey, ({ type }) => type === 'gallery');
  if (galleries.length !== 1) return doubt('gallery', phrase ?? 'the list', galleries);
  const cells = journey.app.screens
    .flatMap((screen) => screen.control_details)
    .filter(({ gallery, shown }) => gallery === galleries[0]?.name && shown === 'always');
  // Any other control of a row may do something of its own, such as delete it.
  const cell = cells.find(({ type, calls = ['Select'] }) => type === 'label' && calls[0] === 'Select');
  return cell ? [act('click', cell.name)] : `No label in a row of ${galleries[0]?.name} is known to select it.`;
}

function doubt(what: string, phrase: string, found: { name: string }[]): string {
  if (found.length === 0) return `No ${what} fits "${phrase}".`;
  const names = found.slice(0, 5).map(({ name }) => name);
  return `More than one ${what} fits "${phrase}": ${names.join(', ')}.`;
}
