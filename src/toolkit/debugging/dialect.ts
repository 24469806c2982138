import { words } from '../../core/text.js';
import { quoted } from '../bdd/quoting.js';
import { isCode, selectorOf } from '../locators/syntax.js';

/** Writes Playwright code in one language. Outside text reaches the code only as a literal. */
export class Dialect {
  readonly language: 'javascript' | 'python';
  readonly awaits: boolean;

  constructor(language: 'javascript' | 'python', { awaits = true } = {}) {
    this.language = language;
    this.awaits = awaits;
  }

  pick(javascript: string, python: string): string {
    return this.language === 'python' ? python : javascript;
  }

  /** The browser context of the page. */
  get context(): string {
    return this.pick('page.context()', 'page.context');
  }

  /** A named argument, which is named as in JavaScript. `text` must be our own. */
  option(name: string, text: string): string {
    return this.pick(`{ ${name}: '${text}' }`, `${words(name).join('_')}="${text}"`);
  }

  /** A statement that calls a method, which is named as in JavaScript. */
  call(subject: string, method: string, argument = ''): string {
    const name = this.pick(method, words(method).join('_'));
    return `${this.awaits ? 'await ' : ''}${subject}.${name}(${argument})${this.pick(';', '')}`;
  }

  expect(subject: string, matcher: string, argument = ''): string {
    return this.call(`expect(${subject})`, matcher, argument);
  }

  /** `text` must be our own. */
  comment(text: string): string {
    return `${this.pick('//', '#')} ${text}`;
  }

  /** The expression for a locator in any accepted form. Without one that can be read, one to fill in. */
  locator(locator: string | undefined): string {
    const selector = readable(locator);
    if (locator === undefined || selector === undefined) return 'page.locator("…")';
    const foreign =
      this.language === 'python' ? /getBy|\{|\(\/|\.(first|last)\(/ : /get_by|\w=|re\.compile|\.(first|last)(?!\()/;
    const outline = locator.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g, '""');
    // Code that `selectorOf` has read holds only literals, but a template could still run something.
    const isOurs =
      isCode(locator) && /^(get|locator)/.test(locator) && !foreign.test(outline) && !outline.includes('`');
    return isOurs ? `page.${locator}` : `page.locator(${quoted(selector)})`;
  }
}

/** A locator as a selector, or nothing when it cannot be read. */
export function readable(locator: string | undefined): string | undefined {
  try {
    return locator === undefined ? undefined : selectorOf(locator);
  } catch {
    return undefined;
  }
}
