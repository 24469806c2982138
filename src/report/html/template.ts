import { escapeMarkup } from '../formats/markup.js';

/** Markup that is safe to put in a page. Only our own code makes one; any plain string is escaped. */
export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** `false` and `undefined` show nothing, so that a condition can stand in a template. */
export type Content = Html | string | number | false | undefined | readonly Content[];

/** A template whose values stay text, in an element or in a quoted attribute. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  // `join` would copy the list of all tests at each level of the page.
  return new Html(parts.reduce((all, part, i) => all + part.replace(/\n\s+/g, '\n') + sourceOf(values[i]), ''));
}

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Html) return content.source;
  return typeof content === 'object' && content
    ? content.reduce((all: string, part) => all + sourceOf(part), '')
    : escapeMarkup(String(content ?? ''));
}
