import { readDocument } from '../../core/documents/document.js';
import type { Location } from '../../core/documents/problems.js';
import { field as fieldOf, type Json } from '../../core/json.js';
import { words } from '../../core/text.js';
import { after, hasText, type Line, type Position, type Report, withoutTicks } from './lines.js';
import type { Field } from './sections.js';

/** What a label gives, and where a part of that stands in the file. */
export interface Placed {
  value: Json;
  find(path: Location): Position | undefined;
}

export const NOTHING = /^[(_*`]{0,2}(none|n\/a|no parameters|empty|[-–—])[)_*`.]{0,3}$/i;

/** The one short value of MCP Tool, Mode or Isolation, without a remark such as `(expects an error)`. */
export function readWord(field: Field, report: Report): Placed {
  const [first, ...rest] = field.lines.filter(hasText);
  reportStray(rest, report);
  const at = first && after(first, 0);
  const [word = '', ...remarks] = (at?.text ?? '').replace(/[`*]/g, '').split(/ \(| [-–—] |—/);
  const value = word.trim();
  if (at && field.label === 'MCP Tool' && (/[\s,({]/.test(value) || /[{=]|\w: *["'\d]/.test(remarks.join()))) {
    report(at, 'A test calls one tool, given by its name alone.', 'Give each call a test, and its own Parameters.');
  }
  return { value: field.label === 'Isolation' && /^recommended$/i.test(value) ? true : value, find: () => at };
}

/** JSON in a fence, in backticks or bare. */
export function readParameters(field: Field, report: Report): Placed {
  const written = field.lines.filter(hasText);
  const inline = /^\s*`?\{/.test(written[0]?.text ?? '') && !written[0]?.fence;
  const fence = inline ? undefined : written.find((line) => line.fence)?.fence;
  const chosen = (line: Line) => line.fence === fence;
  reportStray(
    written.filter((line) => !chosen(line)),
    report,
  );
  const lines = written.filter(chosen).map((line) => after(line, 0));
  const typed = lines.map((line) => line.text).join('\n');
  const json = withoutTicks(typed.trim());
  if (NOTHING.test(json) || json === '') return { value: {}, find: () => field };
  // Spaces stand for what was cut off, so that lines and columns stay right.
  const padded = typed.slice(0, typed.indexOf(json)).replace(/./g, ' ') + json;
  if (!/^(\{|\/[/*])/.test(json)) {
    report(lines[0] ?? field, 'Parameters must be a JSON object.', 'Write them as {"name": "value"}, or {} for none.');
    return { value: {}, find: () => field };
  }
  const document = readDocument(padded, 'parameters.json');
  const inFile = ({ line = 1, column = 1 }: Partial<Position>): Position => {
    const start = lines[line - 1] ?? field;
    return { line: start.line, column: start.column + column - 1 };
  };
  for (const problem of document.problems)
    report(inFile(problem), problem.message, problem.suggestion, problem.severity);
  const blank = { severity: 'error', code: '', message: '', suggestion: '' } as const;
  return { value: document.value ?? {}, find: (path) => inFile(document.place({ ...blank, path })) };
}

export function readCriteria(field: Field): Placed {
  const items = itemsOf(field.lines, true);
  return { value: items.map((item) => withoutTicks(item.text)), find: ([index]) => items[Number(index)] };
}

const NEXT_ASSIGNMENT = /(?:[,;]|(?<=`) and|(?<=`)) {0,4}(?=(?<=[ ,;])`?(?:\$\{)?[A-Za-z_]\w{0,99}\}?`? ?= ?[^=])/;

const NAME = String.raw`\`?(?:\$\{)?([A-Za-z_]\w*)\}?\`?`;
const CAPTURE = new RegExp(`^(?:capture |store |save )?(?:the )?\`?([\\w.[\\]]+)\`? as ${NAME}\\.?$`, 'i');
/** Names alone, perhaps with a remark on what they are for. One that says where they come from is not understood. */
const BARE = /^((?:`\w+`(?:,| and|, and)? ?)+|\w+$)(?:\(?(?:for|if|to) .*|\(\w+ from response\))?\.?$/;

/**
 * `NAME = response.path`, one on each line or several with commas between them; `Capture id as NAME`; or a name alone.
 * `known` has the sources that the test's code gives to names.
 */
export function readStore(field: Field, report: Report, known: Record<string, string> = {}): Placed {
  const stored = new Map<string, Line>();
  for (const item of itemsOf(field.lines, false).filter(({ text }) => !NOTHING.test(text))) {
    const keep = (name: string, text: string) => {
      if (stored.has(name)) report(item, `${name} is stored twice.`, 'Remove one, or give it another name.');
      else stored.set(name, { ...item, text });
    };
    const unclear = () =>
      report(
        item,
        'This does not say where to find what it stores, so nothing is.',
        'Write NAME = response.path.',
        'warning',
      );
    const [, what, as] = CAPTURE.exec(item.text) ?? [];
    const names = BARE.exec(item.text)?.[1]?.match(/\w+/g) ?? [];
    if (what && as) keep(as, /^response\b/.test(what) ? what : sought([what]));
    for (const name of names)
      keep(name, fieldOf(known, name)?.toString() ?? sought(endsOf(name).slice(0, names.length > 1 ? 1 : undefined)));
    for (const part of as || names.length > 0 ? [] : item.text.split(NEXT_ASSIGNMENT)) {
      const [, name, source] = /^`?(?:\$\{)?([^\s`=:{}]+)\}?`? *[=:←](.+)$/s.exec(withoutTicks(part.trim())) ?? [];
      // What follows the backticks is a remark, and the name of a variable or a constant is no place in the reply.
      if (!name || !source || /` *\(|^ *(true|false)\b/.test(source)) unclear();
      else keep(name, withoutTicks(source.trim()));
    }
  }
  const value = Object.fromEntries([...stored].map(([name, { text }]) => [name, text]));
  return { value, find: ([name]) => stored.get(String(name)) };
}

/** `first_note_id` may be a field of that name, or `note_id`, or `id`. */
function endsOf(name: string): string[] {
  const parts = words(name);
  return parts.map((_, i) => parts.slice(i).join('_'));
}

/** Where a field probably is. This is our guess, so finding nothing is not the server's fault. */
function sought(names: string[]): string {
  const inProse =
    names.at(-1) === 'id' ? [String.raw`/\bID:? #?(\d+)\b(?!-)/i as number`, String.raw`/\bID: ([\w-]+)/i`] : [];
  return [...names.map((name) => `response.${name}`), ...inProse, 'nothing'].join(' or ');
}

export function proseOf(lines: readonly Line[]): string {
  return lines
    .map((line) => line.text)
    .join('\n')
    .trim();
}

/** Says that lines belong to no label. Code or a list there was probably meant to be run, so that is an error. */
function reportStray(lines: readonly Line[], report: Report): void {
  const meant = lines.find((line) => line.fence || line.item || /^\s*[{|]|`\{|\w\((?!s?\))/.test(line.text));
  const at = meant ?? lines[0];
  const fix = 'Put it under a label: Parameters (one block for a test), Pass Criteria or Notes.';
  if (at) report(at, 'This belongs to no label, so it would not be used.', fix, meant ? 'error' : 'warning');
}

/** List items and other lines. With `wraps`, a line directly under an item is part of it. */
function itemsOf(lines: readonly Line[], wraps: boolean): Line[] {
  const items: Line[] = [];
  let open: Line | undefined;
  for (const line of lines) {
    const [bullet, item] = [line.item, after(line, 0)];
    if (!hasText(item)) open = undefined;
    else if (open && !bullet) open.text += ` ${item.text}`;
    else {
      items.push(item);
      open = wraps && bullet ? item : undefined;
    }
  }
  return items;
}
