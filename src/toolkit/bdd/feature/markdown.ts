import type { Nodes } from '../../../core/markdown/tree.js';
import { oneLine } from '../../../core/text.js';

/** What a story in Markdown holds. */
export interface Story {
  /** Its prose, a line for each line, item and heading. A heading starts with `# `. */
  lines: string[];
  /** Its fenced Gherkin, each with the heading above it. */
  fences: { heading: string; gherkin: string }[];
  leftOut: string[];
}

/** The sections that are about the work, and not about what the product does. */
const ASIDE =
  /^((sub-?|technical |dev |implementation )?tasks?|to ?do|checklist|definition of (done|ready)|(technical|implementation|design|dev) (notes|details)|out of scope|links|references|dependencies|estimate)\s*:?$/i;
const GHERKIN = /^\s*(@\S.*\s*)*(Feature:|Background:|Scenario( Outline)?:|Given |When )/;

export async function readStory(markdown: string): Promise<Story> {
  const { markdownTree } = await import('../../../core/markdown/tree.js');
  const story: Story = { lines: [], fences: [], leftOut: [] };
  let [heading, asideDepth] = ['', 0];

  function textOf(node: Nodes): string {
    if (node.type === 'text') return node.value;
    if (node.type === 'break') return '\n';
    if (node.type === 'image' || (node.type === 'html' && node.value.startsWith('<!--'))) return '';
    const isWrapper = 'children' in node && node.type !== 'emphasis';
    return isWrapper
      ? node.children.map(textOf).join('')
      : markdown.slice(node.position?.start.offset, node.position?.end.offset);
  }

  function read(node: Nodes): void {
    if (node.type === 'heading') {
      if (node.depth <= asideDepth) asideDepth = 0;
      const title = textOf(node).trim();
      if (asideDepth > 0) return;
      if (ASIDE.test(title)) setAside(title, node.depth);
      else story.lines.push(`# ${title}`);
      heading = title;
    } else if (node.type === 'paragraph' || node.type === 'html') {
      for (const line of textOf(node).split('\n')) {
        // A label such as "Tasks:" lasts until the next label or heading.
        if (asideDepth === 7 && /^[\p{L} ]+:/u.test(line)) asideDepth = 0;
        if (asideDepth === 0 && ASIDE.test(line.trim())) setAside(line, 7);
        if (asideDepth === 0) story.lines.push(line);
      }
    } else if (node.type === 'code') {
      const isGherkin = /^(gherkin|feature|cucumber)$/i.test(node.lang ?? '') || GHERKIN.test(node.value);
      if (isGherkin) story.fences.push({ heading, gherkin: node.value });
      else if (asideDepth === 0) story.leftOut.push(`Left out, since it is code: ${oneLine(node.value, 80)}`);
    } else if (node.type === 'table')
      story.leftOut.push(`Left out, since it is a table under "${oneLine(heading, 80)}".`);
    else if ('children' in node) node.children.forEach(read);
  }

  function setAside(title: string, depth: number): void {
    asideDepth = depth;
    story.leftOut.push(`Left out, since it is about the work: ${oneLine(title)}`);
  }

  read(markdownTree(markdown, 'source_data', { spans: true, isProse: true }));
  return story;
}
