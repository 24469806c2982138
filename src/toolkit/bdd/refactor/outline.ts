import type { Scenario } from '@cucumber/messages';
import { groupBy } from '../../../core/lists.js';
import { claim } from '../../../core/text.js';
import { type Parsed, rulesOf, scenariosOf } from '../gherkin.js';
import { identifier } from '../python/literals.js';
import { attachmentOf, type Edits, kindsOf, range } from './edits.js';

/** What may differ between scenarios: a quoted text or a number. */
const VALUE = /"(?:[^"\\]|\\.)*"|(?<!\S)'[^']*'(?!\w)|(?<![\w.<-])-?\d+(?:\.\d+)?(?![\w>])/g;
const HOLE = '\0';

type Group = [Scenario, ...Scenario[]];

/** Merges the scenarios that differ only in values into outlines. Each keeps its name and its tags. */
export function extractOutlines(parsed: Parsed, edits: Edits): void {
  // A new column must not fill in a <word> that is already there.
  const written = parsed.lines.flatMap((line) => line.match(/(?<=<)\w+(?=>)/g) ?? []);
  const titles = new Set(written);
  for (const holder of [parsed.feature, ...rulesOf(parsed.feature)]) {
    const all = scenariosOf(holder);
    const plain = all.filter(
      ({ examples, steps, name }) => examples.length === 0 && steps.length > 0 && fitsCell(name),
    );
    for (const group of groupBy(plain, skeletonOf).values()) {
      if (new Set(group.map((scenario) => valuesOf(scenario).join(HOLE))).size < 2) continue;
      const title = claim('case', titles);
      merge(group, title, new Set([...written, title]), parsed, edits);
      const isTogether = all.indexOf(group.at(-1) ?? group[0]) - all.indexOf(group[0]) === group.length - 1;
      const names = group.map(({ name }) => `"${name}"`).join(', ');
      edits.changes.push(`Merged ${names} into an outline${isTogether ? '' : ', where the first of them was'}.`);
    }
  }
}

/** Runners trim a cell, differ on its backslashes, and may take a part of it for a placeholder or a comment. */
const fitsCell = (value: string) => value === value.trim() && !/[\\<>]|(^|\s)#/.test(value);

function withValues(text: string, change: (value: string, before: string, after: string) => string): string {
  return text.replace(VALUE, (found, at: number) => {
    const mark = /^["']/.exec(found)?.[0] ?? '';
    const value = found.slice(mark.length, found.length - mark.length);
    return fitsCell(value) ? mark + change(value, text.slice(0, at), text.slice(at + found.length)) + mark : found;
  });
}

function skeletonOf({ steps, description }: Scenario): string {
  const shapes = steps.map((step) => [withValues(step.text, () => HOLE), attachmentOf(step)]);
  return JSON.stringify([description, kindsOf(steps), shapes]);
}

function valuesOf({ steps }: Scenario): string[] {
  const values: string[] = [];
  for (const { text } of steps) withValues(text, (value) => String(values.push(value)));
  return values;
}

function merge(group: Group, title: string, taken: Set<string>, { dialect }: Parsed, edits: Edits): void {
  const [first, ...others] = group;
  const values = group.map(valuesOf);
  const columns = new Map<string, { name: string; cells: string[] }>();
  let at = 0;
  for (const step of first.steps) {
    const text = withValues(step.text, (value, before, after) => {
      const cells = values.map((row) => row[at] ?? '');
      at++;
      if (cells.every((cell) => cell === value)) return value;
      const column = columns.get(cells.join(HOLE)) ?? { name: claim(columnName(before, after), taken), cells };
      columns.set(cells.join(HOLE), column);
      return `<${column.name}>`;
    });
    if (text !== step.text) edits.replace(step.location.line, edits.reworded({ ...step, text }, step.keyword));
  }

  const prefix = sharedWords(group.map(({ name }) => name));
  const table = [{ name: title, cells: group.map(({ name }) => name.slice(prefix.length)) }, ...columns.values()];
  const [header = '', ...rows] = aligned(table.map(({ name, cells }) => [name, ...cells]));
  const outer = edits.indent(first.location.line);
  const inner = edits.indent(first.steps[0]?.location.line ?? 0);
  const deepest = inner + (inner.slice(outer.length) || '  ');
  const tagsOf = ({ tags }: Scenario) => tags.map(({ name }) => name);
  const common = tagsOf(first).filter((tag) => group.every((scenario) => tagsOf(scenario).includes(tag)));
  const ownTags = (scenario: Scenario) =>
    tagsOf(scenario)
      .filter((tag) => !common.includes(tag))
      .join(' ');
  const endOf = ({ steps }: Scenario) => steps.flatMap((step) => edits.linesOf(step)).at(-1) ?? 0;
  const tagLines = ({ tags }: Scenario) => [...new Set(tags.map(({ location }) => location.line))];
  const tagNotes = (scenario: Scenario) =>
    tagLines(scenario).flatMap((line) => /(?<=\s)#.*/.exec(edits.line(line))?.[0] ?? []);

  const examples = group.flatMap((scenario, i) => {
    const tags = ownTags(scenario);
    const isNewBlock = i === 0 || tags !== ownTags(group[i - 1] ?? first);
    const block = ['', ...(tags ? [inner + tags] : []), `${inner}${dialect.examples[0]}:`, deepest + header];
    const notes = range(edits.startOf(scenario), endOf(scenario)).filter((line) => edits.isComment(line));
    const comments = i === 0 ? [] : [...tagNotes(scenario), ...notes.map((line) => edits.line(line).trim())];
    return [...(isNewBlock ? block : []), ...[...comments, rows[i]].map((line) => deepest + line)];
  });
  const heading = `${outer}${dialect.scenarioOutline[0]}: ${prefix}<${title}>`;
  const retagged = ownTags(first) ? [...tagNotes(first), common.join(' ')].filter(Boolean) : [];
  if (ownTags(first)) for (const line of tagLines(first)) edits.replace(line);
  edits.replace(first.location.line, ...retagged.map((line) => outer + line), heading);
  edits.insertBefore(endOf(first) + 1, examples);
  for (const scenario of others) {
    let start = edits.startOf(scenario);
    while (edits.line(start - 1).trim() === '') start--;
    for (const line of range(start, endOf(scenario))) edits.replace(line);
  }
}

/** A name for a value from the words around it: `"…" in the email field` is `email`. */
function columnName(before: string, after: string): string {
  const field = /^ (?:in|into|from|as|for) (?:the )?"?([\p{L} ]+?)"?(?: field| list| box| dropdown|$)/u.exec(
    after,
  )?.[1];
  const next = /^ (?!(?:in|into|from|to|and|with|on|should|is)\b)(\p{L}+)/u.exec(after)?.[1];
  const last = /(\p{L}+)(?: (?:is|as|of|to|be|should be))? $/u.exec(before)?.[1] ?? '';
  return identifier(field ?? next ?? (last === 'see' ? 'text' : /^(the|an?|with)$/.test(last) ? '' : last), 'value');
}

/** The words with which all the names begin, leaving each name something of its own. */
function sharedWords([first = '', ...others]: string[]): string {
  const starts = [...first.matchAll(/ (?=\S)/g)].map(({ index }) => first.slice(0, index + 1));
  return (
    starts.findLast((start) =>
      others.every((name) => name.startsWith(start) && /^\S/.test(name.slice(start.length))),
    ) ?? ''
  );
}

function aligned(columns: string[][]): string[] {
  const padded = columns.map((column) => {
    const cells = column.map((cell) => cell.replaceAll('|', '\\|'));
    const width = cells.reduce((most, { length }) => Math.max(most, length), 0);
    return cells.map((cell) => cell.padEnd(width));
  });
  return (padded[0] ?? []).map((_, row) => `| ${padded.map((cells) => cells[row]).join(' | ')} |`);
}
