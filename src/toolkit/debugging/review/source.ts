import type { Dialect } from '../dialect.js';

// A string need not be closed: searching again from each of its quotes would take quadratic time.
const LINE_STRINGS = String.raw`"(?:\\[\s\S]|[^"\\\n])+"?|""|'(?:\\[\s\S]|[^'\\\n])+'?|''`;
const PATTERN = String.raw`\/(?<=(?:[(,=:[!&|?{;>]|return) ?\/)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n[]){1,500}\/`;
const NOT_CODE = {
  javascript: new RegExp(
    String.raw`\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|\x60(?:\\[\s\S]|[^\x60\\])+\x60?|\x60\x60|${LINE_STRINGS}|${PATTERN}`,
    'g',
  ),
  python: new RegExp(String.raw`#.*|"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|${LINE_STRINGS}`, 'g'),
};

/** A script whose code can be searched apart from its comments and strings. */
export class Source {
  readonly text: string;
  /** The text with comments and the insides of strings blanked. Every position is the same. */
  readonly code: string;
  readonly #starts: number[];
  readonly #closers = new Map<number, number>();

  constructor(text: string, language: Dialect['language']) {
    const blank = (part: string) => part.replace(/[^\n]/g, ' ');
    this.text = text;
    this.code = text.replace(NOT_CODE[language], (part) =>
      /^(#|\/[/*])/.test(part) ? blank(part) : `"${blank(part.slice(1, -1))}"`,
    );
    this.#starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    const open: number[] = [];
    for (const { 0: mark, index } of this.code.matchAll(/[()[\]{}]/g)) {
      if ('([{'.includes(mark)) open.push(index);
      else this.#closers.set(open.pop() ?? -1, index);
    }
  }

  find(pattern: RegExp): RegExpExecArray[] {
    return [...this.code.matchAll(pattern)];
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.#starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.#starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** At most so much of the code before `offset`. */
  before(offset: number, length: number): string {
    return this.code.slice(Math.max(0, offset - length), offset);
  }

  /** The position after the bracket that closes the one at `offset`. */
  after(offset: number): number {
    return (this.#closers.get(offset) ?? this.code.length - 1) + 1;
  }

  /** The string that is the first argument of the bracket at `offset`, if it is one. */
  firstString(offset: number): string | undefined {
    const [whole, lead = ''] = /^(\(\s*[rf]?)"\s*"/.exec(this.code.slice(offset, offset + 2000)) ?? [];
    return whole && this.text.slice(offset + lead.length + 1, offset + whole.length - 1).replace(/\\(["'\\])/g, '$1');
  }

  /** The calls and properties chained after `offset`, and where they end. */
  chainAt(offset: number): { names: string[]; end: number } {
    const [names, link] = [[] as string[], /\s*\.(\w+)|\(/y];
    let end = offset;
    for (;;) {
      link.lastIndex = end;
      const found = link.exec(this.code);
      if (!found) return { names, end };
      if (found[1]) names.push(found[1]);
      end = found[1] ? link.lastIndex : this.after(end);
    }
  }
}
