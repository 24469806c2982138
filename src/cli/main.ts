import { CommanderError } from 'commander';
import { UatError, type UatErrorCode } from '../core/errors.js';
import { EXIT } from '../core/exit-codes.js';
import { unwritable } from '../core/files.js';
import type { Engine } from './engine.js';
import { explain, type Io } from './io.js';
import { Output } from './output/output.js';
import { buildProgram } from './program.js';

const EXIT_CODES: Partial<Record<UatErrorCode, number>> = {
  SERVER_UNAVAILABLE: EXIT.undecided,
  NO_TOOLS: EXIT.undecided,
  MODEL_UNAVAILABLE: EXIT.undecided,
  BUDGET_SPENT: EXIT.undecided,
  TRACKER_UNAVAILABLE: EXIT.undecided,
  FILE_UNWRITABLE: EXIT.undecided,
  INTERRUPTED: EXIT.interrupted,
};

/** Runs one command line, and returns its exit code. */
export async function main(args: string[], engine: Engine): Promise<number> {
  const io: Io = {
    env: process.env,
    engine,
    stdout: new Output(process.stdout),
    stderr: new Output(process.stderr),
    // Only the toolkit reads it, and opening it costs time.
    get stdin() {
      return process.stdin;
    },
  };
  const exitCode = await dispatch(args, io);
  const lost = await io.stdout.flush();
  if (lost) explain(unwritable('all of the output', lost), io);
  const isWhole = !(await io.stderr.flush()) && !lost;
  return exitCode || (isWhole ? 0 : EXIT.undecided);
}

async function dispatch(args: string[], io: Io): Promise<number> {
  const split = args.includes('--') ? args.indexOf('--') : args.length;
  let exitCode = 0;
  const program = buildProgram(io, args.slice(0, split), args.slice(split + 1), (code) => {
    exitCode = code;
  });
  try {
    await program.parseAsync(args.slice(0, split), { from: 'user' });
    return exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : EXIT.misused;
    if (thrown instanceof UatError) {
      explain(thrown, io);
      return EXIT_CODES[thrown.code] ?? EXIT.misused;
    }
    // Exit code 1 would blame the server for a bug of ours.
    io.stderr.write(`mcp-uat broke; please report this.\n${thrown instanceof Error ? thrown.stack : String(thrown)}\n`);
    return EXIT.undecided;
  }
}
