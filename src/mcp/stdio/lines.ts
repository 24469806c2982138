import { inMiB, limits } from '../../core/limits.js';
import type { Fault } from '../types.js';

export const TOO_LARGE: Fault = {
  kind: 'blocked',
  message: `The reply is larger than ${inMiB(limits.replyBytes)}, which is over mcp-uat's limit.`,
};

function textOf(chunks: Uint8Array[]): string {
  const [first] = chunks;
  return (chunks.length === 1 && first instanceof Buffer ? first : Buffer.concat(chunks)).toString();
}

/** Splits a byte stream into lines in linear time. A line over the reply limit is dropped as it arrives. */
export class LineSplitter {
  #chunks: Uint8Array[] = [];
  #size = 0;
  readonly #onLine: (line: string) => void;
  readonly #onTooLong: () => void;

  constructor(onLine: (line: string) => void, onTooLong: () => void) {
    this.#onLine = onLine;
    this.#onTooLong = onTooLong;
  }

  push(chunk: Uint8Array): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; end = chunk.indexOf(10, start)) {
      this.#keep(chunk.subarray(start, end));
      this.flush();
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Ends the current line. */
  flush(): void {
    const line = this.#size > limits.replyBytes ? undefined : textOf(this.#chunks);
    this.#chunks = [];
    this.#size = 0;
    if (line !== undefined) this.#onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  #keep(part: Uint8Array): void {
    const wasWithin = this.#size <= limits.replyBytes;
    this.#size += part.length;
    if (this.#size <= limits.replyBytes) this.#chunks.push(part);
    else if (wasWithin) {
      this.#chunks = [];
      this.#onTooLong();
    }
  }
}
