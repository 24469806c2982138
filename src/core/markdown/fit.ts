import { shorten } from '../text.js';

const NOTE = "*Cut to fit. The run's results have the rest.*";

/** A line of Markdown, with the fence that is still open after it. */
interface Line {
  text: string;
  fence?: string;
}

/**
 * Markdown in at most `limit` characters. The longest sections give way first, so that every heading stays. No cut
 * leaves a fence open or falls inside a code span, which would let quoted text take effect.
 */
export function fit(markdown: string, limit: number): string {
  if (markdown.length <= limit) return markdown;
  const sections = sectionsOf(markdown);
  const texts = new Map<Line[], string>();
  let room = limit;
  for (const section of sections.toSorted((a, b) => joined(a).length - joined(b).length)) {
    const share = Math.floor(room / (sections.length - texts.size)) - 1;
    const text = joined(section).length <= share ? joined(section) : cut(section, share);
    texts.set(section, text);
    if (text) room -= text.length + 1;
  }
  return sections.flatMap((section) => texts.get(section) || []).join('\n');
}

function sectionsOf(markdown: string): Line[][] {
  const sections: Line[][] = [[]];
  let fence: string | undefined;
  for (const text of markdown.split('\n')) {
    const [, ticks, rest = ''] = /^(`{3,})([^`]*)$/.exec(text) ?? [];
    if (!fence && /^#{2,3} /.test(text)) sections.push([]);
    if (!fence) fence = ticks;
    else if (ticks && ticks.length >= fence.length && rest.trim() === '') fence = undefined;
    sections.at(-1)?.push({ text, fence });
  }
  return sections.filter((section) => section.length > 0);
}

function cut(section: Line[], limit: number): string {
  const ending = (fence?: string) => `${fence ? `\n${fence}` : ''}\n\n${NOTE}\n`;
  const kept: Line[] = [];
  let length = 0;
  for (const line of section) {
    const open = kept.at(-1)?.fence;
    if (length + line.text.length + ending(line.fence).length > limit) {
      const left = limit - length - ending(open).length;
      if (open && line.fence && left > 1) kept.push({ ...line, text: shorten(line.text, left) });
      break;
    }
    kept.push(line);
    length += line.text.length + 1;
  }
  const text = joined(kept) + ending(kept.at(-1)?.fence);
  return text.length <= limit ? text : '';
}

const joined = (lines: Line[]) => lines.map(({ text }) => text).join('\n');
