import { oneLine } from '../../core/text.js';
import { hasText, type Line } from './lines.js';
import { type Field, fieldsOf, type Section } from './sections.js';

const INLINE_CALL = /(?<!`)`((?:await )?[A-Za-z_][\w.-]*\([^`]*\));?`/g;

/** The calls in backticks on a line, each as a block of code. */
const inlineCalls = (line: Line): Line[] =>
  [...line.text.matchAll(INLINE_CALL)].map(({ 1: text = '', index }) => {
    const column = line.column + index + 1;
    return { line: line.line, column, text, fence: line.line + column / 1e6 };
  });

/**
 * A numbered list in which an item has a call is a list of steps. This takes them out of the lines under a heading,
 * and makes each a test. What is under an item says what it expects and stores.
 */
export function takeSteps(lines: readonly Line[]): { steps: Section[]; rest: Line[] } {
  const lists = new Set(
    lines.flatMap((line) =>
      line.item?.isNumbered && !line.isQuoted && inlineCalls(line).length > 0 ? line.item.list : [],
    ),
  );
  const [bodies, rest] = [[] as Line[][], [] as Line[]];
  let [end, hasLeft, isForReaders] = [0, false, false];
  for (const line of lines) {
    const open = bodies.at(-1);
    // People indent what is under a step by less than Markdown asks for.
    const isUnder =
      open && !hasLeft && line.item && !line.item.isNumbered && line.item.indent > (open[0]?.item?.indent ?? 0);
    if (isUnder) end = Math.max(end, line.item?.end ?? 0);
    if (line.line <= end) open?.push(line);
    else if (line.item && lists.has(line.item.list) && !isForReaders) {
      bodies.push([line]);
      [end, hasLeft] = [line.item.end, false];
    } else {
      rest.push(line);
      hasLeft = true;
      const { label } = (!line.item?.isNumbered && fieldsOf([line], false).fields[0]) || { label: null };
      if (label !== null) isForReaders = ['Notes', 'Pass Criteria', 'Expected'].includes(label ?? '');
    }
  }
  return { steps: bodies.map(stepOf), rest };
}

function stepOf(body: Line[]): Section {
  const [first, ...others] = body as [Line, ...Line[]];
  // An expectation may follow on the same line, after an arrow.
  const [said = '', expected] = first.text.split(/(?<=`) *(?:→|->|=>|⇒) */);
  const { intro, fields } = fieldsOf(others, true);
  const bare = intro.filter((line) => line.item && hasText(line));
  const inline = expected ? [{ ...first, text: expected }] : [];
  const own: Field[] =
    bare.length + inline.length > 0
      ? [{ ...first, typed: 'Expect', label: 'Expected', lines: [...inline, ...bare] }]
      : [];
  const words = said.replace(INLINE_CALL, '').replace(/\*\*|__|[\s:.]+$/g, '');
  const title = oneLine(words || said.replaceAll('`', ''), 160);
  const code = [...inlineCalls({ ...first, text: said }), ...intro.filter((line) => !bare.includes(line))];
  return {
    line: first.line,
    column: first.column,
    level: 7,
    title,
    isStep: true,
    intro: code,
    fields: [...own, ...fields],
  };
}
