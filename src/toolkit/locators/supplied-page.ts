import * as z from 'zod';
import { field } from '../../core/json.js';
import { tryParseJson } from '../../core/json-text.js';
import { inMiB } from '../../core/limits.js';
import { ToolError } from '../errors.js';

const MOST_CHARACTERS = 10 * 1024 * 1024;

/** A page as a caller supplies it. */
export const SUPPLIED_PAGE = z
  .union([z.string().regex(/<[a-zA-Z]/, 'It holds no HTML'), z.looseObject({ dom_snapshot: z.string().min(1) })])
  .describe(
    'HTML, or what capture_page_state gave, as an object or as JSON. No script in it runs, and it loads nothing.',
  )
  .meta({ examples: ['<form><button type="submit">Submit</button></form>'] });

/** The HTML of a supplied page. `name` is the input that it came from. */
export function markupOf(page: z.output<typeof SUPPLIED_PAGE>, name: string): string {
  const state = typeof page === 'string' && /^\s*\{/.test(page) ? (tryParseJson(page) ?? page) : page;
  const html = typeof state === 'string' ? state : field(state, 'dom_snapshot');
  if (typeof html !== 'string' || !/<[a-z]/i.test(html)) {
    const fix = 'Pass HTML, or the result of capture_page_state with include_dom: true.';
    throw new ToolError('INVALID_INPUT', `${name} holds no HTML.`, fix);
  }
  if (html.length > MOST_CHARACTERS) {
    const message = `${name} is larger than ${inMiB(MOST_CHARACTERS)}.`;
    throw new ToolError('LIMIT_EXCEEDED', message, 'Pass the part of the page that holds the element.');
  }
  // Outside a table, the parser would drop the tags of a copied row.
  return /^\s*<(tr|td|th|tbody|thead)[\s>]/i.test(html) ? `<table>${html}</table>` : html;
}
