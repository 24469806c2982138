import * as z from 'zod';
import { type GherkinStep, type Keyword, unwritten } from '../bdd/feature/draft.js';
import { quoted } from '../bdd/quoting.js';
import type { Analysis, Control, Link } from './analysis.js';
import { optionSelector, selectorOf } from './selectors.js';

export const ACTION = z.object({
  do: z.enum(['open', 'be_on', 'back', 'click', 'enter', 'select', 'see', 'not_see', 'contains', 'see_text']),
  target: z.string().default('').describe('The exact name of a screen, for open and be_on, or of a control.'),
  text: z.string().default('').describe('For enter, select, contains and see_text.'),
});

/** One thing that a user does or checks. */
export type Action = z.output<typeof ACTION>;

export const TAKES_TEXT = /textinput|numberinput|datepicker|textarea/;
export const HAS_OPTIONS = /dropdown|combobox|^select$/;

/** A walk through an app, which knows the screen that it is on and turns actions into steps. */
export class Journey {
  readonly steps: GherkinStep[] = [];
  /** The screens that it may be on. After a click with a condition there are several, the expected one first. */
  at: string[];
  #behind: string[] = [];
  /** Whether the first of `at` is the only screen that the last click leads to. */
  #isExpected = true;
  readonly app: Analysis;

  constructor(app: Analysis) {
    this.app = app;
    this.at = app.start_screen ? [app.start_screen] : [];
  }

  /** Takes all the actions, or none and says why. */
  take(actions: Action[]): string | undefined {
    const [length, at, behind, isExpected] = [this.steps.length, this.at, this.#behind, this.#isExpected];
    for (const action of actions) {
      const fault = this.#take(action);
      if (!fault) continue;
      [this.steps.length, this.at, this.#behind, this.#isExpected] = [length, at, behind, isExpected];
      return fault;
    }
    return undefined;
  }

  /** Adds a step that no definition implements. */
  leavePending(what: string, why: string, keyword: Keyword = 'When'): void {
    this.steps.push({ keyword, text: unwritten(what), pending: why });
  }

  /** Checks that the expected screen shows, or says why that cannot be done. */
  confirmScreen(): string | undefined {
    const [screen] = this.at;
    if (!screen || !this.#isExpected) return 'A formula decides which screen shows at the end.';
    return this.take([{ do: 'be_on', target: screen, text: '' }]);
  }

  controlsOn(screens: string[]): Control[] {
    return this.app.screens.filter(({ name }) => screens.includes(name)).flatMap((screen) => screen.control_details);
  }

  #take({ do: verb, target, text }: Action): string | undefined {
    if (verb === 'open') return this.#goTo(target) ?? this.#recognise(target);
    if (verb === 'be_on') return this.#recognise(target);
    if (verb === 'back') return this.#back();
    if (text.trim() === '' && ['see_text', 'contains', 'select'].includes(verb)) return 'No text is given.';
    if (verb === 'see_text') return this.#add('Then', `I should see ${quoted(text)}`);

    const owners = this.app.screens.filter((screen) => screen.control_details.some(({ name }) => name === target));
    const screen = (owners.find(({ name }) => this.at.includes(name)) ?? owners[0])?.name ?? '';
    const control = this.controlsOn([screen]).find(({ name }) => name === target);
    if (!control) return `The app has no control named ${target}.`;
    const element = (inside?: string) => `the element ${quoted(selectorOf(control, inside))}`;
    if (verb === 'not_see') return this.#add('Then', `I should not see ${element()}`);
    if (verb === 'see') return this.#add('Then', `I should see ${element()}`);
    if (verb === 'contains') {
      if (TAKES_TEXT.test(control.type)) return `No step checks the value of an input such as ${target}.`;
      return this.#add('Then', `${element()} should contain ${quoted(text)}`);
    }

    if (control.shown === 'never') return `${target} is never shown.`;
    const fault = this.#goTo(screen);
    if (fault) return fault;
    if (verb === 'click') return this.#click(control, screen);
    if (!(verb === 'enter' ? TAKES_TEXT : HAS_OPTIONS).test(control.type)) return `${target} is a ${control.type}.`;
    if (verb === 'enter') return this.#add('When', `I enter ${quoted(text)} in ${element(':is(input, textarea)')}`);
    if (control.type === 'select') return this.#add('When', `I select ${quoted(text)} in ${element('select')}`);
    this.#add('When', `I click ${element()}`);
    return this.#add('When', `I click the element ${quoted(optionSelector(text))}`);
  }

  #add(keyword: Keyword, text: string): undefined {
    if (keyword === 'When' || this.steps.at(-1)?.text !== text) this.steps.push({ keyword, text });
  }

  /** A screen is known by a control that it always shows, since the names of controls are unique in an app. */
  #recognise(screen: string): string | undefined {
    const steady = this.controlsOn([screen]).filter(({ shown, gallery }) => shown === 'always' && !gallery);
    const mark = steady.find(({ text }) => text) ?? steady.find(({ type }) => type !== 'container') ?? steady[0];
    if (!mark) return `No control is known that ${screen} always shows.`;
    [this.at, this.#isExpected] = [[screen], true];
    return this.#add('Then', `I should see the element ${quoted(selectorOf(mark))}`);
  }

  #back(): string | undefined {
    const previous = this.#behind.at(-1);
    const ways = this.#safeLinks().filter(
      ({ from, kind, to }) => from === this.at[0] && (kind === 'back' || to === previous),
    );
    if (previous && ways[0]) return this.#follow(ways[0]);
    return previous ? `No control of ${this.at[0]} is known to go back.` : 'There is no earlier screen to go back to.';
  }

  #goTo(screen: string): string | undefined {
    const [here] = this.at;
    if (this.at.includes(screen)) {
      [this.at, this.#isExpected] = [[screen], true];
      return undefined;
    }
    if (!here || !this.#isExpected) return 'The screen that shows at this point is not known.';
    const links = this.#safeLinks();
    const routes = new Map<string, Link[]>([[here, []]]);
    for (const [from, route] of routes) {
      for (const link of links.filter((one) => one.from === from)) {
        const to = link.kind === 'back' && from === here ? this.#behind.at(-1) : link.to;
        if (to && !routes.has(to)) routes.set(to, [...route, link]);
      }
    }
    for (const link of routes.get(screen) ?? []) this.#follow(link);
    if (routes.has(screen)) return undefined;
    const guarded = this.app.navigation.filter(({ from, to }) => routes.has(from) && to && !routes.has(to));
    const direct = guarded.filter(({ to }) => to === screen);
    const reasons = (direct.length > 0 ? direct : guarded).flatMap(({ control, to, conditions }) =>
      conditions ? ` ${control} leads to ${to}, but ${conditions.join(', and ')}.` : [],
    );
    return `No way from ${here} to ${screen} is known that needs no condition and changes no data.${reasons.slice(0, 3).join('')}`;
  }

  /** The clicks that only move. One on a gallery itself may miss its rows, and rows may be missing. */
  #safeLinks(): Link[] {
    const ranked = this.app.navigation.flatMap((link) => {
      if (link.trigger !== 'OnSelect' || link.conditional || link.changes_data) return [];
      const control = this.#controlOf(link);
      if (control?.shown !== 'always' || control.type === 'gallery') return [];
      return { link, rank: !control.gallery ? 0 : control.type === 'label' ? 1 : 2 };
    });
    return ranked.sort((a, b) => a.rank - b.rank).map(({ link }) => link);
  }

  #controlOf({ from, control }: Link): Control | undefined {
    return this.controlsOn([from]).find(({ name }) => name === control);
  }

  #follow(link: Link): undefined {
    const control = this.#controlOf(link);
    if (control) this.#click(control, link.from);
  }

  #click(control: Control, screen: string): undefined {
    this.#add('When', `I click the element ${quoted(selectorOf(control))}`);
    const links = this.app.navigation.filter(
      (link) => link.from === screen && link.control === control.name && link.trigger === 'OnSelect',
    );
    if (links.length === 0) return;
    const targets = new Set(links.map(({ kind, to }) => (kind === 'back' ? this.#behind.at(-1) : to)));
    this.#isExpected = targets.size === 1 && !targets.has(undefined);
    const mayStay = links.every(({ conditional }) => conditional);
    this.at = [...targets, mayStay ? screen : undefined].filter((name) => name !== undefined);
    this.#behind = links.every(({ kind }) => kind === 'back') ? this.#behind.slice(0, -1) : [...this.#behind, screen];
  }
}
