import { diffArrays } from 'diff';
import { deepEqual } from '../json.js';

/** How a YAML or JSON text is indented, as the YAML writer's options say it. */
export function layoutOf(text: string): { indent: number; indentSeq: boolean } {
  const [, step = '  '] = /^[^\s#-].*\n(?:\s*#.*\n|\s*\n)*?( +)[^\s#]/m.exec(text) ?? [];
  return { indent: step.length, indentSeq: !/^( *)\w.*:\n\1- /m.test(text) };
}

/**
 * `edited`, with the lines of `typed` wherever the edit did not reach. A writer respells every line, so `plain` is what
 * it makes of `typed` with no edit.
 */
export function keepingLayout(typed: string, plain: string, edited: string): string {
  // The writer moves a comment that follows a key to the next line.
  const trailing = new Set(typed.match(/(?<=\S +)#.*/g));
  const rejoined = (text: string) =>
    text.replace(/:\n *(#.*)/g, (whole, comment: string) => (trailing.has(comment) ? `: ${comment}` : whole));
  const [own = [], base = [], next = []] = [typed, rejoined(plain), rejoined(edited)].map((text) => text.split('\n'));
  const bare = (lines: string[]) => lines.map((line) => line.replace(/\s/g, ''));
  const [inOwn, inNext] = [placesIn(bare(own), bare(base)), placesIn(next, base)];
  const lines: string[] = [];
  let from = { base: 0, own: 0, next: 0 };
  // Between two lines that all three have, the edit either changed nothing or wins.
  for (let at = 0; at <= base.length; at++) {
    const [ownAt, nextAt] = [inOwn.get(at), inNext.get(at)];
    if (ownAt === undefined || nextAt === undefined) continue;
    const [before, after, theirs] = [
      base.slice(from.base, at),
      next.slice(from.next, nextAt),
      own.slice(from.own, ownAt),
    ];
    if (deepEqual(before, after)) lines.push(...theirs);
    else
      lines.push(
        ...after,
        ...theirs.filter((line) => /^\s*(\/\/|\/\*.*\*\/\s*$|$)/.test(line) && !after.includes(line)),
      );
    lines.push(...own.slice(ownAt, ownAt + 1));
    from = { base: at + 1, own: ownAt + 1, next: nextAt + 1 };
  }
  return lines.join('\n');
}

/** Where `lines` has each line of `base` that it has kept, and its end. */
function placesIn(lines: string[], base: string[]): Map<number, number> {
  const places = new Map([[base.length, lines.length]]);
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(base, lines)) {
    for (let i = 0; i < count && !added && !removed; i++) places.set(from + i, to + i);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return places;
}
