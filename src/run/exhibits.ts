import type { Json, JsonObject } from '../core/json.js';
import { asText, stringifyJson } from '../core/json-text.js';
import type { Redactor } from '../core/redaction.js';
import type { Reply } from '../mcp/reply.js';
import type { TestResult } from '../results/types.js';

const REPLY_CHARS = 20_000;
const BACKGROUND_CHARS = 3000;
const IMAGE = { types: ['image/png', 'image/jpeg', 'image/gif', 'image/webp'], chars: 5_000_000, most: 4 };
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
    const images = content
      .filter(isShowable)
      .slice(0, IMAGE.most)
      .map(({ mimeType = '', data = '' }) => ({
        type: 'image',
        source: { type: 'base64', media_type: mimeType, data },
      }));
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

function isShowable({ type, mimeType, data }: JsonObject): boolean {
  const fits = typeof data === 'string' && data.length <= IMAGE.chars && /^[A-Za-z0-9+/]+=*$/.test(data);
  return type === 'image' && IMAGE.types.includes(String(mimeType)) && fits;
}
