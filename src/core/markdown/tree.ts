import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { UatError } from '../errors.js';

type Root = ReturnType<typeof fromMarkdown>;
export type Nodes = Root | Root['children'][number];

/** The parser takes seconds for this much, and quadratic time for deep nesting or a paragraph full of marks. */
const MOST = { characters: 1 << 20, marks: 3000 };
const DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){50}|^[ \t]{200,}[-*+>\d]/m;

/** People who type plans and lists mean no heading by a rule under a line, and no HTML by `<id>`. */
const ONLY_IN_PROSE = ['setextUnderline', 'htmlText', 'definition', 'gfmFootnoteDefinition'];
const LINKS = [
  'autolink',
  'emailAutolink',
  'protocolAutolink',
  'wwwAutolink',
  'gfmFootnoteCall',
  'gfmPotentialFootnoteCall',
];
const SPANS = ['attention', 'strikethrough', 'codeText', 'labelStartImage', 'labelStartLink', 'labelEnd'];

/** The tree of a file in GitHub's Markdown. Without `spans`, it has only the blocks, and their text is as it was typed. */
export function markdownTree(
  text: string,
  file: string,
  { spans, isProse }: { spans: boolean; isProse?: boolean },
): Root {
  const refuse = (what: string): never => {
    throw new UatError('LIMIT_EXCEEDED', `${what} to be read as Markdown.`, {
      suggestion: 'Split it into smaller ones.',
    });
  };
  const lineAt = (offset: number) => `${file}:${text.slice(0, offset).split('\n').length}`;
  if (text.length > MOST.characters) refuse(`${file} is larger than 1 MiB, which is too much`);
  if (DEEP.test(text)) refuse(`${lineAt(text.search(DEEP))}  This list is nested too deeply`);
  const dense =
    spans &&
    text.split(/\n(?=\s*(?:\n|[-*+|#]|\d))/).find((part) => part.replace(/[^*_~[\]`]/g, '').length > MOST.marks);
  if (dense) refuse(`${lineAt(text.indexOf(dense))}  This paragraph has too many marks`);
  // Pasted text brings no-break spaces and bullets. Each is replaced by one character, so that positions hold.
  const typed = text.replace(/^(?:[^\S\n]|[#*+\d.•◦▪–-]){1,200}/gm, (start) =>
    start.replaceAll('\u00a0', ' ').replace(/[•◦▪–](?=\s)/g, '-'),
  );
  // People indent their steps, and mean no code by it.
  const disable = { null: ['codeIndented', ...(isProse ? [] : [...ONLY_IN_PROSE, ...LINKS]), ...(spans ? [] : SPANS)] };
  // The one transform looks for more links.
  const mdastExtensions = gfmFromMarkdown().map(({ transforms: _, ...extension }) => extension);
  return fromMarkdown(typed, { extensions: [gfm(), { disable }], mdastExtensions });
}

/** The words of a node, without its marks. */
export function wordsOf(node: Nodes): string {
  if (node.type === 'break') return '\n';
  return 'value' in node ? node.value : 'children' in node ? node.children.map(wordsOf).join('') : '';
}
