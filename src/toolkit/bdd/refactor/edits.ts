import type { Scenario, Step } from '@cucumber/messages';
import type { Parsed } from '../gherkin.js';

/** Changes to a file by its line numbers, which count from 1. What is not touched stays exactly as it is. */
export class Edits {
  /** What was done, in words. */
  readonly changes: string[] = [];
  readonly #parsed: Parsed;
  readonly #comments: Set<number>;
  readonly #replaced = new Map<number, string[]>();
  readonly #inserted = new Map<number, string[]>();

  constructor(parsed: Parsed) {
    this.#parsed = parsed;
    this.#comments = new Set(parsed.comments.map(({ line }) => line));
  }

  line(number: number): string {
    return this.#parsed.lines[number - 1] ?? '';
  }

  indent(number: number): string {
    return /^\s*/.exec(this.line(number))?.[0] ?? '';
  }

  isComment(number: number): boolean {
    return this.#comments.has(number);
  }

  replace(number: number, ...lines: string[]): void {
    this.#replaced.set(number, lines);
  }

  insertBefore(number: number, lines: string[]): void {
    this.#inserted.set(number, [...(this.#inserted.get(number) ?? []), ...lines]);
  }

  /** The numbers of a step's lines, with its table or its doc string. */
  linesOf({ location, dataTable, docString }: Step): number[] {
    let last = dataTable?.rows.at(-1)?.location.line ?? location.line;
    if (docString) {
      last = docString.location.line + 1;
      while (last < this.#parsed.lines.length && !this.line(last).trimStart().startsWith(docString.delimiter)) last++;
    }
    return range(location.line, last);
  }

  /** Takes a step out. Comments inside it stay. */
  remove(step: Step): void {
    for (const number of this.linesOf(step)) if (!this.isComment(number)) this.replace(number);
  }

  /** A step's first line with another keyword. */
  reworded({ location, text }: Step, keyword: string): string {
    return `${this.indent(location.line)}${keyword}${text}`;
  }

  /** Where a scenario begins: at its tags, or at the comments just above them. */
  startOf({ tags, location }: Scenario): number {
    let first = tags[0]?.location.line ?? location.line;
    while (this.isComment(first - 1)) first--;
    return first;
  }

  get text(): string {
    const numbers = range(1, this.#parsed.lines.length + 1);
    const kept = (number: number) => this.#replaced.get(number) ?? this.#parsed.lines.slice(number - 1, number);
    return numbers.flatMap((number) => [...(this.#inserted.get(number) ?? []), ...kept(number)]).join('\n');
  }
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}

/** A language's usual keyword. The first in each of its lists is `*`. */
export function usual(keywords: readonly string[]): string {
  return keywords.find((keyword) => keyword !== '* ') ?? '* ';
}

/** Whether each step is a Context, an Action or an Outcome. And takes the kind of the step above it. */
export function kindsOf(steps: readonly Step[]): string[] {
  let kind = 'Unknown';
  return steps.map(({ keywordType = 'Unknown' }) => {
    kind = keywordType === 'Conjunction' ? kind : keywordType;
    return kind;
  });
}

/** A step's table or doc string, in a form that can be compared. */
export function attachmentOf({ dataTable, docString }: Step): string {
  const rows = dataTable?.rows.map(({ cells }) => cells.map(({ value }) => value));
  return JSON.stringify([rows, docString?.mediaType, docString?.content]);
}
