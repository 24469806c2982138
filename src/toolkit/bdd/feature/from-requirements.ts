import { messageOf } from '../../../core/errors.js';
import { capitalised, oneLine, printable } from '../../../core/text.js';
import { blankQuotes, splitOutsideQuotes } from '../../quotations.js';
import { parseFeature } from '../gherkin.js';
import { inFirstPerson } from '../python/phrases.js';
import type { FeatureDraft, GherkinStep, Keyword } from './draft.js';

import { readStory, type Story } from './markdown.js';

type Scenario = FeatureDraft['scenarios'][number];

const STORY =
  /\bas (an? |the )([^\n]{1,80}?),?\s+I (?:want|need|would like|can)\b(?: to\b)? ([^\n]{1,300}?)(?:,?\s+so(?: that)? ([^\n]{1,300}?))?(?:\.(?=\s|$)|$(?!\s*so\b))/im;
/** The marks of an item that Markdown does not know. */
const BULLET = /^(?:(?:•|\d+[.)]|\[[ x]?\]|AC(?: ?\d+[:.)]|:))\s+)+/i;
const TITLE = /^(?:(?<label>feature|title|story|user story|scenario|example|test case)(?: \d+)?:|#+ )\s*(?<title>.*)$/i;
const LABEL = /^(?:acceptance criteria|requirements|criteria|steps|notes)\s*:?$/i;
const CLAUSE = /^(given|when|then|and|but)\b[\s,:]+(.+)$/i;
const ACTS =
  '(?:open|visit|go|navigate|click|press|tap|enter|type|fill|select|choose|check|uncheck|tick|submit|wait|clear|hover|reload|(?:log|sign) (?:in|out))';
const ACTION = new RegExp(`^(?:I )?${ACTS}\\b(?!.*\\b(?:should|must|shall)\\b)`, 'i');
const CHECK = /^(?:(?:verify|ensure|confirm|expect|assert)(?: that)?|check that|expected(?: result)?:) (.+)$/i;
const JOINT = new RegExp(
  `(?:, ?| )(?=(?:when|then) )|, ?(?=(?:and|but|I|see|${ACTS}) )| (?=(?:and|but) (?:I|the|they|he|she|an?|my|it|see|${ACTS}) )`,
  'i',
);

/** A story's own Gherkin is taken as it is. Only a story with none gets scenarios from its prose. */
export async function draftFromRequirements(requirements: string): Promise<FeatureDraft> {
  const { lines, fences, leftOut } = await readStory(printable(requirements.replace(/\r\n?/g, '\n')));
  const draft = draftFromProse(lines.join('\n'));
  const written: string[] = [];
  for (const [i, fence] of fences.entries()) {
    draft.name ||= /^\s*Feature:(.*)/m.exec(fence.gherkin)?.[1]?.trim() ?? '';
    const block = blockOf(fence, `${draft.name || 'Scenario'}${i > 0 ? ` (${i + 1})` : ''}`);
    const fault = await parseFeature(['Feature:', ...written, block].join('\n')).then(
      ({ pickles }) => !/^ *Background:/.test(block) && !pickles.at(-1)?.steps.length && 'It has no steps.',
      messageOf,
    );
    if (fault) leftOut.push(`Left out the Gherkin that starts "${oneLine(fence.gherkin, 60)}". ${fault}`);
    else written.push(block);
  }
  if (written.length === 0) return { ...draft, unresolved: [...draft.unresolved, ...leftOut] };
  const prose = draft.scenarios.filter(({ steps }) => !steps[0]?.text.startsWith('I am a'));
  const unchecked = prose.map(({ name }) => `See that the story's own Gherkin covers this: ${oneLine(name)}`);
  return { ...draft, scenarios: [], written, unresolved: [...unchecked, ...leftOut] };
}

/** The scenarios of a fence, indented for a feature. Bare steps are named by their heading. */
function blockOf({ heading, gherkin }: Story['fences'][number], otherwise: string): string {
  const start = gherkin.search(/^[^\S\n]*(@.*\n\s*)*(Background|Rule|Scenario|Scenario Outline|Example):/m);
  if (start >= 0) return gherkin.slice(start).replace(/^(?=.)/gm, /^ /.test(gherkin.slice(start)) ? '' : '  ');
  const name = heading && !LABEL.test(heading) ? heading.replace(/^Scenario( \d+)?:\s*/i, '') : otherwise;
  return `  Scenario: ${oneLine(name, 120)}\n${gherkin.replace(/^(?=.)/gm, '    ')}`;
}

/** Scenarios from user stories, lists of steps or of criteria, Given/When/Then prose and plain sentences. */
function draftFromProse(prose: string): FeatureDraft {
  const draft: FeatureDraft = { name: '', description: [], scenarios: [], unresolved: [] };
  const stories: RegExpExecArray[] = [];
  const text = prose
    .replace(/[“”]/g, '"')
    .replace(/[^\S\n]+/g, ' ')
    .replace(
      new RegExp(STORY.source, 'gim'),
      (story) => `\n\0${stories.push(STORY.exec(story) as RegExpExecArray) - 1}\n`,
    );
  let open: Scenario | undefined;
  let isCriterion = false;
  const start = (name: string) => {
    const scenario: Scenario = { name, steps: [] };
    draft.scenarios.push(scenario);
    return scenario;
  };
  const told: { story: RegExpExecArray; at: number }[] = [];

  for (const line of text.split('\n').map((raw) => raw.trim().replace(BULLET, ''))) {
    const { label = '', title } = TITLE.exec(line)?.groups ?? {};
    const story = line.startsWith('\0') ? stories[Number(line.slice(1))] : undefined;
    if (!/[\p{L}\p{N}]/u.test(line) || LABEL.test(title ?? line)) continue;
    // The next criterion of a list is not the outcome of this one.
    if (isCriterion && !CLAUSE.test(line)) open = undefined;
    isCriterion = false;
    if (story) {
      told.push({ story, at: draft.scenarios.length });
      open = undefined;
    } else if (title !== undefined) {
      const isScenario = /scenario|example|case/i.test(label) || draft.name !== '';
      open = isScenario ? start(title) : undefined;
      if (!isScenario) draft.name = title;
    } else
      for (const sentence of splitOutsideQuotes(line, /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc)\.) (?=\p{Lu})|; /u)) {
        const plain = sentence.replace(/[.!;,:]$/, '');
        const { steps, isWhole } = read(plain, open?.steps.at(-1)?.keyword);
        const [first] = steps;
        const hasEnded = open?.steps.at(-1)?.keyword === 'Then';
        const startsAnew =
          hasEnded && (isWhole || first?.keyword === 'Given' || (first?.keyword === 'When' && steps.length > 1));
        if (!first) draft.unresolved.push(`Left out, since it says nothing to test: ${oneLine(plain)}`);
        else {
          const isApart = isWhole && first.keyword === 'When' && open?.steps.some(({ keyword }) => keyword === 'When');
          if (!open || startsAnew || isApart) open = start(CLAUSE.test(plain) || !isWhole ? '' : capitalised(plain));
          isCriterion ||= isWhole && open.steps.length === 0 && open.name === capitalised(plain);
          open.steps.push(...steps);
        }
      }
  }
  // From the last, so that a scenario that is put in does not move the places of the others.
  for (const [i, { story, at }] of [...told.entries()].reverse()) {
    const hasCriteria = (told[i + 1]?.at ?? Number.POSITIVE_INFINITY) > at && at < draft.scenarios.length;
    tell(story, draft, hasCriteria ? undefined : at);
  }
  draft.scenarios = draft.scenarios.filter(({ steps }) => steps.length > 0);
  for (const scenario of draft.scenarios) complete(scenario, draft.unresolved);
  draft.name ||= capitalised(told[0]?.story[3] ?? draft.scenarios[0]?.name ?? '');
  return draft;
}

/** Puts a story at the head of the description and, when it has no criteria, makes a scenario of it. */
function tell(
  [, article, role, wish = '', benefit]: RegExpExecArray,
  draft: FeatureDraft,
  at: number | undefined,
): void {
  const isNoun = /^(an?|the|my) /i.test(wish);
  draft.description.unshift(
    `As ${article}${role}`,
    `I want ${isNoun ? '' : 'to '}${wish}`,
    ...(benefit ? [`So that ${benefit}`] : []),
  );
  if (at === undefined) return;
  const steps: GherkinStep[] = [
    { keyword: 'Given', text: `I am ${article}${role}` },
    { keyword: 'When', text: `I ${isNoun ? 'use ' : ''}${wish.replace(/^be able to /, '')}` },
    ...(benefit ? [{ keyword: 'Then', text: benefit } as const] : []),
  ];
  draft.scenarios.splice(at, 0, { name: capitalised(wish), steps });
}

/** The steps of a sentence. One that `isWhole` is a requirement by itself, and not a part of a list of steps. */
function read(sentence: string, before: Keyword | undefined): { steps: GherkinStep[]; isWhole: boolean } {
  const mine = inFirstPerson(sentence);
  const checked = CHECK.exec(sentence)?.[1];
  if (checked) return { steps: clausesOf(`then ${checked}`), isWhole: false };
  const [, condition, result] = cut(
    sentence,
    /^(?:if|when|once|after) (.+?)(?:,? then |, (?!and |but )| (?=(?:I|they|the user) (?:should|sees?) ))(.+)$/di,
  );
  if (condition) return { steps: clausesOf(`when ${condition}, then ${result}`), isWhole: true };
  if (CLAUSE.test(sentence)) return { steps: clausesOf(sentence, before), isWhole: false };
  const [, outcome, cause] = cut(sentence, /^(.+?),? (?:if|when|whenever|after|once) (.+)$/di);
  if (outcome) return { steps: clausesOf(`when ${cause}, then ${outcome}`), isWhole: true };
  if (ACTION.test(mine)) return { steps: clausesOf(`when ${mine}`), isWhole: false };
  const [, who, deed] =
    /^((?:\S+ ){1,3}?)(?:can|may|(?:should|must|shall) be able to|(?:is|are) able to) (?!see )(.+)$/i.exec(sentence) ??
    [];
  if (deed && /\b(I|users?|customers?|admin\w*|visitors?|members?|managers?) $/i.test(who ?? ''))
    return { steps: clausesOf(`when I ${deed.replace(/\btheir\b/g, 'my')}`), isWhole: true };
  return { steps: /[\p{L}\p{N}]/u.test(sentence) ? clausesOf(`then ${sentence}`) : [], isWhole: true };
}

function clausesOf(sentence: string, before: Keyword = 'Given'): GherkinStep[] {
  let keyword = before;
  return splitOutsideQuotes(sentence.replace(/ and then (?=[^"]*(?:"[^"]*"[^"]*)*$)/gi, ' and '), JOINT).flatMap(
    (clause) => {
      const [, word = 'and', rest = clause] = CLAUSE.exec(clause) ?? [];
      keyword = (['Given', 'When', 'Then'] as const).find((one) => one.toLowerCase() === word.toLowerCase()) ?? keyword;
      const text = inFirstPerson(rest.replace(/,$/, '').replace(/^(The|An?|My|It)\b/, (first) => first.toLowerCase()));
      if (keyword === 'When' && /^and$/i.test(word) && /^(I )?(should|see) /.test(text)) keyword = 'Then';
      const lacksSubject = !/^I /.test(text) && (ACTION.test(text) || /^see /.test(text));
      return text ? [{ keyword, text: lacksSubject ? `I ${text.charAt(0).toLowerCase()}${text.slice(1)}` : text }] : [];
    },
  );
}

/** Names a scenario. One with no outcome gets a step that stays pending, so that it cannot pass for nothing. */
function complete(scenario: Scenario, unresolved: string[]): void {
  const { steps } = scenario;
  const having = (keyword: Keyword) => steps.findLast((step) => step.keyword === keyword);
  scenario.name ||= capitalised((having('When') ?? steps[0])?.text.replace(/^I /, '') ?? '');
  const name = oneLine(scenario.name, 80);
  if (steps.every(({ keyword }) => keyword === 'Then'))
    unresolved.push(`"${name}" does not say what leads to its outcome. Add Given and When steps.`);
  if (having('Then')) return;
  steps.push({ keyword: 'Then', text: 'the outcome is as required' });
  unresolved.push(`"${name}" does not say what should follow. Replace its Then step.`);
}

function cut(text: string, pattern: RegExp): (string | undefined)[] {
  return pattern.exec(blankQuotes(text))?.indices?.map((range) => range && text.slice(...range)) ?? [];
}
