import { escapeTemplate } from '../../../core/template.js';
import { oneLine } from '../../../core/text.js';
import { pagePattern } from '../../browser/gestures.js';
import { selectorOf } from '../../locators/syntax.js';
import { type Action, ASSERTED_LENGTH } from '../../recording/format.js';
import { quoted } from '../quoting.js';
import { capitalised, type Draft, type DraftStep } from './draft.js';

const KINDS = new Map([
  ...['textbox', 'searchbox', 'spinbutton', 'slider'].map((role) => [role, 'field'] as const),
  ...['button', 'link', 'checkbox', 'tab', 'heading', 'switch'].map((role) => [role, role] as const),
  ['combobox', 'list'],
  ['listbox', 'list'],
  ['radio', 'option'],
  ['menuitem', 'menu item'],
]);
/** A longer name may have been cut when it was recorded. */
const LONGEST_NAME = 60;

const when = (text: string): DraftStep => ({ keyword: 'When', text });
const then = (text: string): DraftStep => ({ keyword: 'Then', text });

/** One scenario that does what a recording did. */
export function draftFromActions(actions: readonly Action[]): Draft {
  const steps: DraftStep[] = [];
  const unresolved: string[] = [];
  const place = { tab: 0, tabs: new Set([0]), frames: [] as string[] };
  for (const [i, action] of actions.entries()) {
    const own = stepOf(action);
    if (!own) {
      unresolved.push(`Action ${i + 1} (${action.type}) is left out: it lacks a selector or a value.`);
      continue;
    }
    const { type, dialog, tab = 0, frames = [] } = action;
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
        steps.push(when(`I switch to the frame ${locator(frame)}`));
      place.frames = frames;
    }
    if (dialog) steps.push(when(answerTo(dialog)));
    for (const step of [own].flat())
      steps.push(steps.length === 0 && type === 'navigate' ? { ...step, keyword: 'Given' } : step);
    if (dialog) steps.push(then('a dialog should have appeared'));
  }
  if (actions[0]?.type !== 'navigate') {
    steps.unshift({ keyword: 'Given', text: 'I open "/"' });
    unresolved.push('The recording does not start by opening a page, so the scenario opens BASE_URL.');
  }
  if (!actions.some(({ type }) => type === 'assert'))
    unresolved.push('The recording asserts nothing. Add a Then step, or Alt+click an element while recording.');
  return { ...titled(actions, steps), description: [], unresolved };
}

function titled(actions: readonly Action[], steps: DraftStep[]): Pick<Draft, 'name' | 'scenarios'> {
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

function stepOf(action: Action): DraftStep | DraftStep[] | undefined {
  const { type, method, selector, value, checked, key } = action;
  const status = action.status ? ` with status ${action.status}` : '';
  if (type === 'navigate') return value || selector ? when(`I open ${quoted(value || selector)}${status}`) : undefined;
  if (method === 'press')
    return key ? when(`I press the ${fixed(key)} key${selector.trim() ? ` in ${targetOf(action)}` : ''}`) : undefined;
  if (!selector.trim()) {
    if (!value || (type !== 'assert' && type !== 'wait')) return undefined;
    if (type === 'assert') return then(`I should see ${quoted(value)}`);
    if (/^\d+$/.test(value)) return when(`I wait ${value} milliseconds`);
    return then(`I should be on ${quoted(routeOf(value))}${status}`);
  }
  const target = targetOf(action);
  if (type === 'wait') return when(`I wait for ${target}`);
  if (type === 'click')
    return when(checked === undefined ? clickOn(target, action) : `I ${checked ? '' : 'un'}check ${target}`);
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

/** The element by its name where that is known to find it alone, and otherwise by its locator. */
function targetOf({ element, selector }: Action): string {
  const { name = '', tag, twins, peers = [], box } = element ?? {};
  const role = element?.role || (tag === 'input' && element?.attributes?.type === 'password' ? 'textbox' : '');
  const kind = role === 'combobox' && tag !== 'select' ? 'field' : KINDS.get(role);
  const isAlone = !twins && !peers.some((peer) => peer.toLowerCase() === name.toLowerCase());
  const isPlain = /[\p{L}\p{N}]/u.test(name) && name.length <= LONGEST_NAME && !name.includes('${');
  if (!kind || !isAlone || !isPlain || !box) return `the element ${locator(selector)}`;
  const isWords =
    /^[A-Z]?[a-z]+( [a-z]+){0,2}$/.test(name) && !/\b(and|then|if|unless|when|not?|the|an?|my)\b/i.test(name);
  return /field|list/.test(kind) && isWords ? `the ${name.toLowerCase()} ${kind}` : `the ${quoted(name)} ${kind}`;
}

const fixed = (text: string) => quoted(escapeTemplate(text));
const locator = (selector: string) => fixed(selectorOf(selector).trim());
const partsOf = (url: string) => (URL.canParse(url, 'http://any') ? new URL(url, 'http://any') : undefined);

/** The path of an address, with `*` for each part that playback takes for an id. */
function routeOf(url: string): string {
  const parts = partsOf(url);
  if (!parts || url.includes('${')) return url;
  const route = parts.pathname + (/^#[/!]/.test(parts.hash) ? parts.hash.replace(/\?.*/, '') : '');
  return route.replace(/(?<=\/)[\w-]+(?=$|[/#])/g, (part) => (pagePattern(`/${part}`).test('x://y/0') ? '*' : part));
}
