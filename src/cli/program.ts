import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { usageError } from '../core/options.js';
import { VERSION } from '../core/version.js';
import { hasPlanEnding } from '../plan/folder.js';
import { COMMANDS, type CommandEntry } from './commands.js';
import type { Invocation } from './invocation.js';
import type { Io } from './io.js';
import { addFlag } from './options/add-flags.js';
import { type Flags, OPTIONS, type OptionName } from './options/options.js';
import { findOwnFile } from './options/own-files.js';

const EXIT_HELP = `Exit codes:
  0    every test passed
  1    a test failed
  2    bad usage or a bad plan
  3    nothing failed, but something could not be run or decided
  130  interrupted`;

export function buildProgram(io: Io, words: string[], server: string[], onExitCode: (code: number) => void): Command {
  const program = new Command('mcp-uat')
    .description('Acceptance tests for MCP servers.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help to see the options.')
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .addHelpText('after', `\nStart with:\n  mcp-uat test -- node server.js\n\n${EXIT_HELP}`);
  for (const entry of COMMANDS) {
    const { name, argument, summary, options, takesServer = false, example } = entry;
    const [first = name, second] = name.split(' ');
    const command = (second ? program.command(first).description(`${second}: ${summary}`) : program)
      .command(second ?? first)
      .description(summary)
      .usage([argument, '[options]', takesServer && '-- <server command>'].filter(Boolean).join(' '))
      .allowExcessArguments(takesServer)
      .addHelpText('after', `\nExample:\n  mcp-uat ${example}`);
    if (takesServer)
      command.showHelpAfterError("Add --help to see the options. The server's command goes last, after --.");
    for (const word of argument?.split(' ') ?? []) command.argument(word);
    // The flags of all commands take longer to set up than the rest of a start.
    for (const option of Object.keys(OPTIONS) as OptionName[])
      if (option === 'settings' || (words.includes(first) && options.includes(option))) addFlag(command, name, option);
    // A word of the server's command is no plan, whether or not it is a file.
    const isStray = (word: string) =>
      takesServer && argument?.includes('plans') && server.length === 0 && !isPlanPath(word);
    command.action(async () => {
      const stray = argument?.includes('...') ? command.args.find(isStray) : command.args[argument ? 1 : 0];
      if (stray !== undefined) {
        throw usageError(
          `Unexpected argument "${stray}".`,
          `Put the server's command last, after --: mcp-uat ${name} ${argument?.startsWith('<') ? `${argument} ` : ''}-- node server.js`,
        );
      }
      const { args: files } = command;
      onExitCode(
        await invoke(entry, {
          file: files[0] ?? '',
          files,
          flags: command.opts<Flags>(),
          words,
          server,
          io,
          plans: entry.plans,
        }),
      );
    });
  }
  return program;
}

const isPlanPath = (path: string) =>
  hasPlanEnding(path) || (existsSync(path) && !/\.([cm]?[jt]s|py|sh|exe|jar)$/.test(path));

async function invoke(entry: CommandEntry, given: Invocation): Promise<number> {
  const file = given.flags.settings ?? (await findOwnFile('settings', [...given.files, given.flags.config]));
  const invocation = file ? await (await import('./options/settings-file.js')).withSettings(given, entry, file) : given;
  if (entry.isDriven && !given.flags.settings) {
    const permitting = ['allowWrites', 'disposable', 'include', 'acceptReads', 'contract', 'value'] as const;
    Object.assign(invocation.flags, Object.fromEntries(permitting.map((flag) => [flag, given.flags[flag]])));
  }
  if (invocation.flags.watch)
    return (await import('./watch.js')).watch(invocation, file, (name, changes) =>
      invoke(COMMANDS.find((each) => each.name === name) ?? entry, {
        ...given,
        ...changes,
        flags: { ...given.flags, ...changes.flags, watch: false },
      }),
    );
  const isEarly = entry.startsEarly && (await isFolderFree(invocation));
  const headStart = isEarly ? await (await import('./head-start.js')).headStart(invocation) : undefined;
  try {
    return await (await entry.load()).run({ ...invocation, headStart });
  } finally {
    await headStart?.drop();
  }
}

/** No server starts for a run that will be refused its folder. The command itself says why. */
async function isFolderFree(invocation: Invocation): Promise<boolean> {
  if (!invocation.flags.out || invocation.server.length === 0) return true;
  const { checkOut } = await import('./output/out.js');
  return checkOut(invocation).then(
    () => true,
    () => false,
  );
}
