import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { UatError } from './errors.js';

/** The parser takes a second for this much, and quadratic time for deep nesting or a long run of marks. */
const MOST = { characters: 1 << 20, marks: 2000, indent: 200 };

/**
 * The tree of a file in GitHub's Markdown. Indented text is not code, and a rule under a line does not make it a
 * heading, since people who type plans and lists mean neither.
 */
export function markdownTree(text: string, file: string): Root {
  const lines = text.split('\n');
  const isDense = (line: string) =>
    ((/^[\s>*+\d.)-]*/.exec(line)?.[0].length ?? 0) > MOST.indent && /\p{L}/u.test(line)) ||
    line.replace(/[^*_~[\]<`]/g, '').length > MOST.marks;
  const dense = lines.findIndex(isDense);
  if (dense !== -1 || text.length > MOST.characters) {
    const what = dense === -1 ? `${file} is larger than 1 MiB` : `${file}:${dense + 1}  This line has too many marks`;
    throw new UatError('LIMIT_EXCEEDED', `${what} to be read as Markdown.`, {
      suggestion: 'Split it into smaller ones.',
    });
  }
  const disable = { null: ['codeIndented', 'setextUnderline', 'htmlText', 'definition', 'gfmFootnoteDefinition'] };
  // Pasted text brings no-break spaces and bullets. Each is replaced by one character, so that positions hold.
  const typed = text.replace(/^[\s#*+\d.•◦▪–-]+/gm, (start) =>
    start.replaceAll('\u00a0', ' ').replace(/[•◦▪–](?=\s)/g, '-'),
  );
  return fromMarkdown(typed, { extensions: [gfm(), { disable }], mdastExtensions: [gfmFromMarkdown()] });
}

/** The words of a node, without its marks. */
export function wordsOf(node: Nodes): string {
  if (node.type === 'break') return '\n';
  return 'value' in node ? node.value : 'children' in node ? node.children.map(wordsOf).join('') : '';
}
