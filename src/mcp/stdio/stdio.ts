import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { stringifyJson } from '../../core/json-text.js';
import { oneLine } from '../../core/text.js';
import { pause, settlesWithin } from '../../core/time.js';
import type { Link, Notify } from '../client/link.js';
import { decode, outcomeResponse } from '../client/wire.js';
import type { Fault } from '../types.js';
import { LineSplitter, TOO_LARGE } from './lines.js';
import { EXIT_GRACE_MS, ServerProcess, type StdioTarget } from './process.js';
import { FRAMED, Strays } from './strays.js';

const FRAMED_ANSWER_MS = 500;

/**
 * A stdio transport that keeps the evidence which the SDK's own loses: exit code, stderr, noise on stdout, malformed
 * replies and big integers. The process starts at once, so that it boots while the SDK loads.
 */
export class StdioLink implements Link, Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  wasEnded = false;
  readonly transport: Transport = this;
  readonly #process: ServerProcess;
  readonly #notify: Notify;
  readonly #waiting = new Set<number>();
  readonly #lines = new LineSplitter(
    (line) => this.#receive(line),
    () => this.#failWaiting(TOO_LARGE),
  );
  readonly #strays = new Strays(this.#waiting, (id, fault) => this.#deliver(outcomeResponse(id, fault)));
  readonly #gone: Promise<void>;
  #loss: Fault | undefined;
  #stopping: Promise<boolean> | undefined;

  constructor(target: StdioTarget, notify: Notify) {
    this.#notify = notify;
    this.#process = new ServerProcess(target);
    const { child, ended } = this.#process;
    child.stdout.on('data', (chunk: Buffer) => this.#lines.push(chunk));
    const muted = new Promise((resolve) => child.stdout.once('end', resolve)).then(() => settlesWithin(ended, 500));
    this.#gone = Promise.race([ended, muted]).then(() => {
      this.#lines.flush();
      const message = `The server ${this.#process.fate ?? 'closed its stdout'}.`;
      const exitCode = child.exitCode ?? -1;
      this.#loss = { kind: 'crash', message, ...(exitCode >= 0 && { exitCode }) };
    });
  }

  get stderr(): string {
    return this.#process.stderr;
  }

  get replyToNotification(): string | undefined {
    return this.#strays.toNotification;
  }

  /** A server that waits for a header answers nothing else. This could kill a sound one, so it is tried last. */
  async explainSilence(): Promise<Fault | undefined> {
    const ping = '{"jsonrpc":"2.0","id":0,"method":"ping"}';
    this.#process.child.stdin.write(`Content-Length: ${ping.length}\r\n\r\n${ping}`);
    await pause(FRAMED_ANSWER_MS);
    return this.#strays.framed ? FRAMED : undefined;
  }

  loss(): Fault | undefined {
    return this.#loss;
  }

  async start(): Promise<void> {
    if (this.#loss) throw new Error(this.#loss.message);
    void this.#gone.then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ('method' in message && 'id' in message && typeof message.id === 'number') this.#waiting.add(message.id);
    if ('method' in message && message.method === 'notifications/cancelled') {
      this.#waiting.delete(Number(message.params?.requestId));
    }
    this.#strays.sent(message);
    this.#process.child.stdin.write(`${stringifyJson(message)}\n`);
  }

  /** The SDK closes a link whose handshake timed out. The dialer ends that one, once it has looked for the cause. */
  async close(): Promise<void> {
    if (this.#strays.hasAnswered) await this.end(false);
  }

  async end(gently: boolean, holdsNothing = false): Promise<void> {
    const first = !this.#stopping;
    this.wasEnded ||= !this.#loss;
    this.#stopping ??= this.#process.stop(gently ? EXIT_GRACE_MS : 0, holdsNothing);
    if ((await this.#stopping) || !gently || holdsNothing || !first) return;
    const message = `The server did not exit within ${EXIT_GRACE_MS / 1000} s of its stdin closing, and had to be ended with a signal.`;
    this.#notify({ code: 'no_exit', message });
  }

  #receive(line: string): void {
    if (line.trim() === '' || this.#strays.takes(line)) return;
    const decoded = decode(line, this.#waiting);
    if (decoded.kind === 'malformed') {
      this.#deliver(outcomeResponse(decoded.id, decoded.fault));
      return;
    }
    if (decoded.noise !== undefined) {
      const message = `The server writes to stdout what is not an MCP message; logs belong on stderr: ${oneLine(decoded.noise)}`;
      this.#notify({ code: 'stdout_noise', message });
    }
    if (decoded.kind === 'message') this.#deliver(decoded.message);
  }

  #deliver(message: JSONRPCMessage): void {
    if (!('method' in message)) this.#strays.answered(message.id);
    // A late or repeated answer is dropped here, since the SDK would serialise all of it into an error.
    if ('method' in message || typeof message.id === 'string' || this.#waiting.delete(Number(message.id)))
      this.onmessage?.(message);
  }

  #failWaiting(fault: Fault): void {
    for (const id of [...this.#waiting]) this.#deliver(outcomeResponse(id, fault));
  }
}
