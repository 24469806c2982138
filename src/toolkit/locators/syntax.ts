import type { Frame, Locator, Page } from 'playwright-core';
import { messageOf } from '../../core/errors.js';
import { oneLine } from '../../core/text.js';
import { locatorParser } from '../browser/internals.js';
import { browserSaid, ToolError } from '../errors.js';
import { quote } from './page/quote.js';

const SHORTHAND =
  /^(aria-label|label|placeholder|name|alt|title|testid|data-testid|data-cy|data-qa)\s*=\s*(?:(['"])(.*)\2|(.+))$/s;
const CODE = /^(?:await\s+)?(?:(?:self\.|this\.)?\w+\.)?(?=(?:get_?by_?\w+|locator)\()/i;
const STEP = /(?:(?<!\w)"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|(?!>>).)+/gs;
const BAD_SYNTAX =
  /while parsing|Unknown (engine|attribute)|not a valid|Malformed|Unexpected|Invalid|SyntaxError|must (be|not|have)|is only supported|cannot be first|selector/i;

/** The Playwright locator for a selector, one of our shorthands, or pasted Playwright code. */
export function locate(scope: Page | Frame, locator: string): Locator {
  return scope.locator(selectorOf(locator));
}

/**
 * How many elements a locator matches now.
 *
 * @throws `INVALID_LOCATOR` when it cannot be read.
 */
export async function countMatches(scope: Page | Frame, locator: string): Promise<number> {
  return locate(scope, locator)
    .count()
    .catch((thrown) => {
      const said = browserSaid(thrown);
      throw BAD_SYNTAX.test(said) ? invalid(locator, said) : thrown;
    });
}

/** A locator in any accepted form, as a selector for Playwright. */
export function selectorOf(locator: string): string {
  const text = locator.trim();
  if (text === '') throw invalid(locator, 'it is empty');
  try {
    return isCode(text) ? selectorOfCode(text) : text.replace(STEP, expand);
  } catch (thrown) {
    throw thrown instanceof ToolError ? thrown : invalid(locator, messageOf(thrown));
  }
}

/** Whether a locator is Playwright code, in JavaScript or Python, rather than a selector. */
export const isCode = (locator: string) => CODE.test(locator);

/** The code is read, never run. */
function selectorOfCode(code: string): string {
  const parse = locatorParser();
  const calls = code.replace(CODE, '').replace(/;$/, '');
  try {
    return parse('javascript', calls, 'data-testid');
  } catch (thrown) {
    if (/^getBy/.test(calls)) throw thrown;
    return parse('python', calls, 'data-testid');
  }
}

/** The parts of a selector between its `>>`. */
export function stepsIn(selector: string): string[] {
  return (selector.match(STEP) ?? []).map((step) => step.replace(/^>/, '').trim());
}

function expand(step: string): string {
  // A step after `>>` begins with the second of those marks.
  const [, lead = '', body = ''] = /^(>?\s*)(.*)$/s.exec(step) ?? [];
  const [, key, , quoted, bare = ''] = SHORTHAND.exec(body.trim()) ?? [];
  if (!key) return /^\(*\/html\b/.test(body) ? `${lead}xpath=${body}` : step;
  const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
  if (key === 'label') return `${lead}internal:label=${JSON.stringify(value)}${quoted === undefined ? 'i' : 's'} `;
  return `${lead}[${key === 'testid' ? 'data-testid' : key}=${quote(value)}] `;
}

function invalid(locator: string, why: string): ToolError {
  return new ToolError(
    'INVALID_LOCATOR',
    `"${oneLine(locator)}" is not a locator: ${why}`,
    `Write it like data-testid=save, role=button[name="Save"], text="Save", label=Email, CSS, XPath or getByRole('button', { name: 'Save' }).`,
  );
}
