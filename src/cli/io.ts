import type { UatError } from '../core/errors.js';
import { printable } from '../core/text.js';
import type { Engine } from './engine.js';
import type { Output } from './output/output.js';

/** What a command may use of its process. */
export interface Io {
  env: NodeJS.ProcessEnv;
  engine: Engine;
  stdin: NodeJS.ReadStream;
  stdout: Output;
  stderr: Output;
}

/** How to draw on a stream. */
export function screenOf({ stream }: Output, env: Io['env']): { color: boolean; live: boolean; width?: number } {
  const terminal = stream.isTTY === true && env.TERM !== 'dumb';
  const isOn = (value: string | undefined) => value !== undefined && !['', '0', 'false'].includes(value);
  return {
    color: !env.NO_COLOR && (terminal || isOn(env.FORCE_COLOR)),
    live: terminal && !isOn(env.CI),
    width: stream.columns || undefined,
  };
}

export function explain({ message, suggestion }: UatError, { stderr }: Io): void {
  stderr.write(printable(`${message}\n${message.includes('\n') ? '\n' : ''}${suggestion}\n`));
}
