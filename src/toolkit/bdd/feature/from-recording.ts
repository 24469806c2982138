import { capitalised, oneLine } from '../../../core/text.js';
import { fileGlob, pageGlob } from '../../browser/patterns.js';
import { type Action, ASSERTED_LENGTH, type Recording } from '../../recording/format.js';
import { fixed, quoted } from '../quoting.js';
import { type FeatureDraft, type GherkinStep, unwritten } from './draft.js';
import type { Glossary } from './glossary.js';

/** As much of a recording as was given. */
export type Flow = Pick<Recording, 'actions' | 'viewport' | 'storage_state'>;

const when = (text: string): GherkinStep => ({ keyword: 'When', text });
const then = (text: string): GherkinStep => ({ keyword: 'Then', text });

/** One scenario that does what a recording did. The names that it gives to elements go into `glossary`. */
export function draftFromActions({ actions, viewport, storage_state }: Flow, glossary: Glossary): FeatureDraft {
  const steps: GherkinStep[] = [];
  const unresolved: string[] = [];
  const place = { tab: 0, tabs: new Set([0]), frames: [] as string[] };
  for (const [i, action] of actions.entries()) {
    const own = stepOf(action, glossary);
    if (!own) {
      unresolved.push(`Action ${i + 1} (${action.type}) is left out: it lacks a selector or a value.`);
      continue;
    }
    const { type, dialog, download, tab = 0, frames = [] } = action;
    if (tab !== place.tab) {
      const isNew = !place.tabs.has(tab);
      const number = [...place.tabs.add(tab)].indexOf(tab) + 1;
      steps.push(when(isNew && type === 'navigate' ? 'I open a new tab' : `I switch to tab ${number}`));
    }
    if (tab !== place.tab || type === 'navigate') place.frames = [];
    place.tab = tab;
    if (action.selector) {
      const isInside = place.frames.every((frame, depth) => frame === frames[depth]);
      if (!isInside) steps.push(when('I switch to the main page'));
      for (const frame of frames.slice(isInside ? place.frames.length : 0))
        steps.push(when(`I switch to the frame ${glossary.frame(frame)}`));
      place.frames = frames;
    }
    if (dialog) steps.push(when(answerTo(dialog)));
    steps.push(steps.length === 0 && type === 'navigate' ? { ...own, keyword: 'Given' } : own);
    if (type === 'unrecorded')
      unresolved.push(`Action ${i + 1} was not recorded, so its step is pending: ${action.value}.`);
    if (download) steps.push(then(`the file ${fixed(fileGlob(download))} should have been downloaded`));
    if (dialog) steps.push(then('a dialog should have appeared'));
  }
  if (actions[0]?.type !== 'navigate') {
    steps.unshift({ keyword: 'Given', text: 'I open "/"' });
    unresolved.push('The recording does not start by opening a page, so the scenario opens BASE_URL.');
  }
  if (viewport && (viewport.width !== 1280 || viewport.height !== 720))
    steps.unshift({ keyword: 'Given', text: `the window is ${viewport.width} by ${viewport.height}` });
  if (storage_state) steps.unshift({ keyword: 'Given', text: `I am signed in with ${fixed(storage_state)}` });
  if (!actions.some(({ type }) => type === 'assert'))
    unresolved.push('The recording asserts nothing. Add a Then step, or Alt+click an element while recording.');
  return { ...titled(actions, steps), description: [], unresolved };
}

function titled(actions: readonly Action[], steps: GherkinStep[]): Pick<FeatureDraft, 'name' | 'scenarios'> {
  const pressed = actions.flatMap(({ type, element }) =>
    type === 'click' && element?.role === 'button' && element.name ? [oneLine(element.name, 40)] : [],
  );
  const [first, ...later] = [...new Set(pressed)];
  const last = actions.findLast(({ type, selector }) => !selector && /navigate|wait/.test(type))?.value ?? '';
  const page = partsOf(last)
    ?.pathname.match(/(?<=\/)[a-z][a-z_-]*(?=$|[/.])/gi)
    ?.at(-1);
  const name = [first ?? 'Repeat the recorded steps', ...later.slice(-1)].join(', then ');
  return { name: page ? capitalised(page.replace(/[_-]/g, ' ')) : 'Recorded flow', scenarios: [{ name, steps }] };
}

function stepOf(action: Action, glossary: Glossary): GherkinStep | undefined {
  const { type, method, selector, value, checked, key, to } = action;
  if (type === 'unrecorded') return when(unwritten(value ?? ''));
  const status = action.status ? ` with status ${action.status}` : '';
  if (type === 'navigate') return value || selector ? when(`I open ${quoted(value || selector)}${status}`) : undefined;
  if (method === 'press')
    return key
      ? when(`I press the ${fixed(key)} key${selector.trim() ? ` in ${glossary.element(action)}` : ''}`)
      : undefined;
  if (!selector.trim()) {
    if (!value || (type !== 'assert' && type !== 'wait')) return undefined;
    if (type === 'assert') return then(`I should see ${quoted(value)}`);
    if (/^\d+$/.test(value)) return when(`I wait ${value} milliseconds`);
    return then(`I should be on ${quoted(value.includes('${') || !partsOf(value) ? value : pageGlob(value))}${status}`);
  }
  const target = glossary.element(action);
  if (type === 'wait') return when(`I wait for ${target}`);
  if (type === 'hover') return when(`I hover over ${target}`);
  if (type === 'drag') return to && when(`I drag ${target}${at(action)} to ${glossary.element(to)}${at(to)}`);
  if (type === 'upload') return when(`I upload ${action.files?.map(fixed).join(' and ') || 'nothing'} with ${target}`);
  if (type === 'click')
    return when(
      checked === undefined ? clickOn(target + at(action), action) : `I ${checked ? '' : 'un'}check ${target}`,
    );
  if (type === 'input' && method === 'select')
    return when(
      `I select ${(action.options?.map(fixed) ?? [quoted(value ?? '')]).join(' and ') || 'nothing'} in ${target}`,
    );
  if (type === 'input') return when(`I enter ${quoted(value ?? '')} in ${target}`);
  if (checked !== undefined) return then(`${target} should ${checked ? '' : 'not '}be checked`);
  if (value === undefined) return then(`I should see ${target}`);
  // An action that was written by hand may give a part of the text. One that was recorded has all of it.
  const relation = !action.element ? 'contain' : value.length < ASSERTED_LENGTH ? 'have the text' : 'start with';
  return then(`${target} should ${relation} ${quoted(value)}`);
}

function clickOn(target: string, { clicks = 1, button = 'left', modifiers = [] }: Action): string {
  const how = `${['', 'double-', 'triple-'][clicks - 1]}${button === 'left' ? '' : `${button}-`}`;
  return `I ${how}click ${target}${modifiers.length > 0 ? ` while holding ${modifiers.join('+')}` : ''}`;
}

function answerTo({ accept, text }: NonNullable<Action['dialog']>): string {
  if (accept && text !== undefined) return `I will answer the next dialog with ${quoted(text)}`;
  return `I will ${accept ? 'accept' : 'dismiss'} the next dialog`;
}

const at = ({ position }: Pick<Action, 'position'>) => (position ? ` at (${position.x}, ${position.y})` : '');
const partsOf = (url: string) => (URL.canParse(url, 'http://any') ? new URL(url, 'http://any') : undefined);
