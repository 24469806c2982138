import { UatError } from '../../core/errors.js';
import { readText } from '../../core/files.js';
import { limits } from '../../core/limits.js';
import { groupBy } from '../../core/lists.js';
import type { Nodes } from '../../core/markdown/tree.js';
import { folded, oneLine, printable } from '../../core/text.js';

/** Something that the server's owner asks of it. A test names those that it `covers`. */
export interface Requirement {
  /** Its own id, such as `REQ-12`, or else its number. */
  id: string;
  text: string;
  file?: string;
  line?: number;
}

/** A heading, a list item, a table's row or a line of a paragraph. */
interface Entry {
  kind: Nodes['type'];
  text: string;
  line: number;
  /** The list that it is an item of, and the item that this list is in. */
  list?: Nodes;
  parent?: Entry;
  /** The number that an item was typed with. */
  number?: string;
  id?: string;
}

const ID = String.raw`[A-Z][A-Z\d]{0,11}(?:[-_][A-Z]{1,12}){0,3}[-_]?\d{1,6}(?:[.-]\d{1,6}){0,4}[a-z]?`;
const LEADING = new RegExp(
  String.raw`^[^\p{L}\p{N}]{0,4}(?:\[[ xX]\] )?(${ID})(?![\w-])(\s*[\]):.,;|"\t–—-]|$)?[\s\]):.,;|"–—-]*(.*)$`,
  'su',
);
const TRAILING = new RegExp(String.raw`^(.*) [([](${ID})[)\]]\.?$`, 's');

/**
 * The requirements in Markdown or text files, with no model. In a file that gives ids such as `REQ-12`, they are what
 * has one, and the other items of the same lists. In any other file they are the list items, which go by their numbers.
 *
 * @throws UatError when a file cannot be read, or two requirements have the same id.
 */
export async function loadRequirements(files: string | string[]): Promise<Requirement[]> {
  const found = new Map<string, Requirement & Pick<Entry, 'kind'>>();
  let numbered = 0;
  for (const file of new Set([files].flat())) {
    const entries = chosen(
      await entriesOf(printable(await readText(file, 'requirements file', limits.planBytes)), file),
    );
    const typed = entries.filter(({ id }) => !id).map(({ number }) => number);
    const keepsNumbers = numbered === 0 && !typed.includes(undefined) && new Set(typed).size === typed.length;
    for (const { kind, text, line, number, id: own } of entries) {
      if (!own) numbered = keepsNumbers ? Math.max(numbered, Number(number)) : numbered + 1;
      const id = own ?? (keepsNumbers ? String(number) : String(numbered));
      const earlier = found.get(folded(id));
      // A table or a sentence may well mention again what a heading has defined.
      if (earlier && earlier.kind === kind && earlier.text !== oneLine(text, 1000)) {
        const message = `${file}:${line}  ${id} is also the id of ${earlier.file}:${earlier.line}.`;
        throw new UatError('INVALID_CONFIG', message, { suggestion: 'Give each requirement its own id.' });
      }
      if (!earlier) found.set(folded(id), { id, text: oneLine(text, 1000), file, line, kind });
    }
  }
  return [...found.values()].map(({ kind: _, ...requirement }) => requirement);
}

async function entriesOf(source: string, file: string): Promise<Entry[]> {
  const { markdownTree, wordsOf } = await import('../../core/markdown/tree.js');
  const entries: Entry[] = [];
  const visit = (node: Nodes, list?: Nodes, parent?: Entry): void => {
    const { line = 1, offset = 0 } = node.position?.start ?? {};
    // A line with no id of its own goes on with the one above it.
    const add = (words: string, more?: Partial<Entry>) => {
      let last: Entry | undefined;
      for (const [i, text] of words.trim().split('\n').entries()) {
        const [, id = '', mark] = LEADING.exec(text) ?? [];
        if (last && mark === undefined && !id.startsWith('REQ')) last.text += ` ${text}`;
        else last = entries[entries.push({ kind: node.type, text, line: line + i, ...more }) - 1];
      }
      return last;
    };
    if (node.type === 'heading' || node.type === 'paragraph') add(wordsOf(node));
    else if (node.type === 'tableRow') add(node.children.map(wordsOf).filter(Boolean).join(' | '));
    else if (node.type === 'listItem') {
      const prose = node.children.filter(({ type }) => type === 'paragraph');
      const isStruck = prose.some((part) => 'children' in part && part.children.every(({ type }) => type === 'delete'));
      const number = /^\d+/.exec(source.slice(offset, offset + 9))?.[0];
      const item =
        isStruck || prose.length === 0 ? parent : add(prose.map(wordsOf).join(' '), { list, parent, number });
      for (const child of node.children) if (child.type === 'list') visit(child, undefined, item);
    } else if ('children' in node) for (const child of node.children) visit(child, node, parent);
  };
  visit(markdownTree(source, file, { spans: true }));
  return entries;
}

/** `UTF-8 text is kept` has no id: one is set off from its text, or is one of a series. */
function chosen(entries: Entry[]): Entry[] {
  const leads = entries.map(({ text }) => LEADING.exec(text));
  const series = groupBy(new Set(leads.flatMap((lead) => lead?.[1] ?? [])), (id) => id.replace(/[\d.-]+[a-z]?$/, ''));
  for (const [i, entry] of entries.entries()) {
    const [, id = '', mark, rest = ''] = leads[i] ?? [];
    const [, before = '', last] = TRAILING.exec(entry.text) ?? [];
    const next = entries[i + 1];
    const isId =
      mark !== undefined || /^REQ/.test(id) || [...series.values()].some((ids) => ids.length > 1 && ids.includes(id));
    if (isId) Object.assign(entry, { id, text: rest.replace(/"$/, '') || (next && !leads[i + 1] ? next.text : '') });
    else if (last && !/^(UTF|ISO|SHA|RFC)/.test(last)) Object.assign(entry, { id: last, text: before });
  }
  const withIds = entries.filter(({ id }) => id);
  const lists = new Set(withIds.flatMap(({ list }) => list ?? []));
  if (withIds.length > 0) return entries.filter(({ id, list }) => id || (list && lists.has(list)));
  // An item that ends in a colon only introduces those under it.
  const leadIns = new Set(entries.flatMap(({ parent }) => (parent?.text.endsWith(':') ? parent : [])));
  const whole = ({ text, parent }: Entry): string =>
    parent && leadIns.has(parent) ? `${whole(parent)} ${text}` : text;
  return entries
    .filter((entry) => entry.list && !leadIns.has(entry))
    .map((entry) => ({ ...entry, text: whole(entry) }));
}
