import { fstatSync, writeFileSync } from 'node:fs';
import { systemCode } from '../../core/errors.js';
import { type Syntax, withoutLogCommands } from '../../core/log-commands.js';

/** A reader that leaves early, as `head` does, has all that it wants. */
const READER_LEFT = ['EPIPE', 'ECONNRESET'];

/** Stdout or stderr. Writing never throws, since that would stop a run before its cleanup. */
export class Output {
  /** For what is no log, such as a protocol. */
  readonly stream: NodeJS.WriteStream & { fd: number };
  readonly #isFile: boolean;
  #failure: unknown;

  constructor(stream: Output['stream']) {
    this.stream = stream.on('error', (thrown) => {
      this.#failure ??= thrown;
    });
    this.#isFile = fstatSync(stream.fd).isFile();
  }

  write(text: string, syntax: Syntax = 'text'): void {
    const inert = withoutLogCommands(text, syntax);
    try {
      // Node's stream takes a part that was written to a file for the whole.
      if (this.#isFile) writeFileSync(this.stream.fd, inert);
      else this.stream.write(inert);
    } catch (thrown) {
      this.#failure ??= thrown;
    }
  }

  /** Waits for all that was written, and gives the error that lost some of it, if any did. */
  async flush(): Promise<unknown> {
    // Even an empty write fails on a full device, so a stream that has nothing waiting is left alone.
    if (this.stream.writableLength > 0) await new Promise((flushed) => this.stream.write('', flushed));
    await new Promise(setImmediate);
    return READER_LEFT.includes(systemCode(this.#failure) ?? '') ? undefined : this.#failure;
  }
}
