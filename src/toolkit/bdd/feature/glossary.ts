import { dirname, join } from 'node:path';
import * as z from 'zod';
import { OWN_FOLDER } from '../../../core/files.js';
import { tryParseJson } from '../../../core/json-text.js';
import { ToolError } from '../../errors.js';
import { digestOf } from '../../generated.js';
import { selectorOf } from '../../locators/syntax.js';
import type { Action } from '../../recording/format.js';
import { titleOf } from '../../recording/wording.js';
import type { Root } from '../../root.js';
import type { Parsed } from '../gherkin.js';
import { fixed } from '../quoting.js';

/** Where the locators of a feature go that is not saved itself. */
const OWN_PLACE = join(OWN_FOLDER, 'locators');
const FILE = z.object({ format_version: z.literal(1), locators: z.record(z.string(), z.string()) });

/** The names that a feature gives to recorded elements, and the checked locator behind each. */
export class Glossary {
  /** By kind and name, such as `button: sign in`. */
  readonly locators: Record<string, string> = {};

  /** Such as `the "Sign in" button`. An action that was written by hand keeps a locator that a person can read. */
  element(target: Pick<Action, 'element' | 'selector'>): string {
    const locator = selectorOf(target.selector).trim();
    if (!target.element && isReadable(locator)) return `the element ${fixed(locator)}`;
    const { name: wanted, kind } = titleOf(target);
    const name = this.#enter(kind, wanted, locator);
    const isWords =
      /^[A-Z]?[a-z]+( [a-z]+){0,2}$/.test(name) &&
      !/\b(and|then|if|unless|when|not?|the|an?|my|in|to|with|at|text|input)\b/i.test(name);
    return /field|list/.test(kind) && isWords ? `the ${name.toLowerCase()} ${kind}` : `the ${fixed(name)} ${kind}`;
  }

  frame(selector: string): string {
    const locator = selectorOf(selector).trim();
    return fixed(isReadable(locator) ? locator : this.#enter('frame', 'inner', locator));
  }

  /** Saves the locators beside their feature, and gives the comment by which it names them. */
  async save(root: Root, feature: string | undefined): Promise<string> {
    if (Object.keys(this.locators).length === 0) return '';
    const text = `${JSON.stringify({ format_version: 1, locators: this.locators }, undefined, 2)}\n`;
    // Named by its content, it never replaces the locators of another feature, or ones that were edited.
    const name = `${digestOf(text)}.locators.json`;
    const path = join(feature ? dirname(feature) : OWN_PLACE, name);
    await root.existing(path, 'file').catch(() => root.write(path, text));
    return `# locators: ${name}\n`;
  }

  #enter(kind: string, wanted: string, locator: string): string {
    for (let n = 1; ; n++) {
      const name = n === 1 ? wanted : `${wanted} ${n}`;
      const key = `${kind}: ${name.toLowerCase()}`;
      this.locators[key] ??= locator;
      if (this.locators[key] === locator) return name;
    }
  }
}

/** The locators that a feature names in a comment, if it does. */
export async function locatorsOf({ comments }: Parsed, feature: string, root: Root): Promise<Record<string, string>> {
  const name = comments.map(({ text }) => /^\s*# locators: (.+\.json)\s*$/.exec(text)?.[1]).find(Boolean);
  if (!name) return {};
  const read = (folder: string) => root.readText(join(folder, name), 'file of locators');
  const text = await read(dirname(feature)).catch((thrown) => read(OWN_PLACE).catch(() => Promise.reject(thrown)));
  const { data } = FILE.safeParse(tryParseJson(text));
  if (data) return data.locators;
  const fix = 'Restore it, or take the "# locators:" line out of the feature.';
  throw new ToolError('INVALID_FILE', `${name} does not hold locators.`, fix);
}

const isReadable = (locator: string) => !/(?<!>)>(?!>)|nth|^xpath=|^\(*\//.test(locator.replace(/"[^"]*"/g, ''));
