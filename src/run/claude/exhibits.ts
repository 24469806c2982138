import type { Json, JsonObject } from '../../core/json.js';
import { asText, stringifyJson } from '../../core/json-text.js';
import type { Redactor } from '../../core/secrets/redaction.js';
import type { Reply } from '../../mcp/reply.js';
import type { TestResult } from '../../results/types.js';

const REPLY_CHARS = 20_000;
const BACKGROUND_CHARS = 3000;
const IMAGE = { chars: 5_000_000, most: 4 };
/** How each kind of image starts in Base64. The API refuses one whose bytes are not of the type that is stated. */
const IMAGE_STARTS = { 'image/png': 'iVBORw0KGg', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' };
const SHORTEST_QUOTE = 3;

/** Turns calls and replies into what Claude is shown, and remembers the replies' words so that a quotation can be checked. */
export class Exhibits {
  readonly #redactor: Redactor;
  readonly #shown: string[] = [];

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  request(tool: string, parameters: Json): JsonObject {
    const shown = this.#fitted(stringifyJson(this.#redactor.data(parameters)), BACKGROUND_CHARS);
    return { type: 'text', text: `Call: ${tool} ${shown}` };
  }

  reply({ text, response, content, error }: Reply): JsonObject[] {
    const structured =
      typeof response === 'string' || squeezed(asText(response)) === squeezed(text) ? [] : [asText(response)];
    const others = content
      .filter(({ type }) => type !== 'text')
      .map(({ type, mimeType, uri }) => `[${[type, mimeType, uri].filter(Boolean).map(String).join(' ')}]`);
    const images = content.flatMap(imageIn).slice(0, IMAGE.most);
    const body = [text, ...structured, ...others].filter(Boolean).join('\n');
    return [this.quotable('reply', `${error ? '[error] ' : ''}${body || '[empty reply]'}`), ...images];
  }

  earlier({ id, name, tool, parameters = {}, response, output }: TestResult): JsonObject[] {
    return [
      { type: 'text', text: `Earlier test ${id}: ${name}` },
      this.request(tool, parameters),
      this.quotable('reply', output ?? asText(response ?? '[no reply]'), BACKGROUND_CHARS),
    ];
  }

  /** Outside text in a tag that it cannot close. */
  quotable(tag: string, text: string, length = REPLY_CHARS): JsonObject {
    const shown = this.#fitted(text, length).replaceAll(new RegExp(`<(?=\\s*/?\\s*${tag})`, 'gi'), '&lt;');
    this.#shown.push(squeezed(shown));
    return { type: 'text', text: `<${tag}>\n${shown}\n</${tag}>` };
  }

  /** Whether these words were shown. White space and JSON's escaping of quotes do not count. */
  holds(quote: string): boolean {
    const words = squeezed(quote);
    return this.#shown.some((text) => text === words || (words.length >= SHORTEST_QUOTE && text.includes(words)));
  }

  /** Secrets go first, so that the cut cannot leave a part of one. */
  #fitted(text: string, length: number): string {
    const clean = this.#redactor.text(text);
    if (clean.length <= length) return clean;
    const whole = (part: string) => Buffer.from(part).toString();
    const marker = `[cut: ${clean.length - length} characters are not shown]`;
    return `${whole(clean.slice(0, length * 0.75))}\n${marker}\n${whole(clean.slice(-length * 0.25))}`;
  }
}

const squeezed = (text: string) => text.replace(/\s+|\\+(?=")/g, '');

function imageIn({ type, data }: JsonObject): JsonObject[] {
  const fits = typeof data === 'string' && data.length <= IMAGE.chars && /^[A-Za-z0-9+/]+=*$/.test(data);
  if (type !== 'image' || !fits) return [];
  const [media_type] = Object.entries(IMAGE_STARTS).find(([, start]) => data.startsWith(start)) ?? [];
  return media_type ? [{ type, source: { type: 'base64', media_type, data } }] : [];
}
