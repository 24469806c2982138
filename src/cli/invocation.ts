import type { ToolServer } from '../mcp/types.js';
import type { Io } from './io.js';
import type { Flags } from './options/options.js';

/** What a command is given. `server` is the words after `--`. */
export interface Invocation {
  file: string;
  /** Every argument, for a command that takes several. */
  files: string[];
  flags: Flags;
  /** What was typed before `--`. */
  words: string[];
  server: string[];
  io: Io;
  /** The server is that of the settings file, and not of the command line. */
  serverFromSettings?: boolean;
  /** The command saves a plan in its folder. */
  plans?: boolean;
  headStart?: HeadStart;
}

/** A server that is starting while the command still loads its code and its plan. */
export interface HeadStart {
  /** The connection, which the caller must then close. */
  take(signal: AbortSignal): Promise<ToolServer>;
  /** Ends the server, unless it was taken. */
  drop(): Promise<void>;
}
