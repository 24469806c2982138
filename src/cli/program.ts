import { Command } from 'commander';
import { VERSION } from '../core/version.js';
import { addFlags, FLAGS, type Flags } from './flags.js';
import { type Io, usageError } from './io.js';

/** What a command is given. `server` is the words after `--`. */
export interface Invocation {
  file: string;
  flags: Flags;
  server: string[];
  io: Io;
}

interface CommandEntry {
  name: string;
  argument?: string;
  summary: string;
  flags: (keyof typeof FLAGS)[];
  example: string;
  /** Each command loads only what it needs, so that `--help` is instant. */
  load: () => Promise<{ run: (invocation: Invocation) => Promise<number> }>;
}

const COMMANDS: CommandEntry[] = [
  {
    name: 'test',
    summary: 'plan, run and report in one go',
    flags: [
      'server',
      'planning',
      'running',
      'variables',
      'claude',
      'requirements',
      'driver',
      'tracker',
      'issues',
      'judging',
    ],
    example: 'test --allow-writes -- node server.js',
    load: () => import('./commands/test.js'),
  },
  {
    name: 'plan',
    summary: "write a plan from a server's tools",
    flags: ['planFile', 'server', 'planning', 'variables', 'claude', 'requirements'],
    example: 'plan -o plan.yaml --allow-writes -- node server.js',
    load: () => import('./commands/plan.js'),
  },
  {
    name: 'run',
    argument: '<plan>',
    summary: 'run a plan, file issues and report',
    flags: ['server', 'subset', 'running', 'variables', 'claude', 'driver', 'tracker', 'issues', 'judging'],
    example: 'run plan.yaml --url http://127.0.0.1:3000/mcp',
    load: () => import('./commands/run.js'),
  },
  {
    name: 'cleanup',
    argument: '<dir>',
    summary: 'run the cleanup that a dead run still owes',
    flags: ['server', 'variables'],
    example: 'cleanup out -- node server.js',
    load: () => import('./commands/cleanup.js'),
  },
  {
    name: 'lint',
    argument: '<plan>',
    summary: 'check a plan without running it',
    flags: ['variables'],
    example: 'lint plan.yaml',
    load: () => import('./commands/lint.js'),
  },
  {
    name: 'report',
    argument: '<results>',
    summary: 'report on a run, or on a folder of runs',
    flags: ['report', 'judging', 'claude'],
    example: 'report .uat --format junit -o junit.xml',
    load: () => import('./commands/report.js'),
  },
  {
    name: 'issues sync',
    argument: '[dir]',
    summary: 'file the issues that were kept while the tracker was unavailable',
    flags: ['tracker', 'sync'],
    example: 'issues sync --tracker github --repo acme/shop',
    load: () => import('./commands/issues.js'),
  },
  {
    name: 'toolkit',
    summary: 'serve MCP tools for testing web apps, over stdio',
    flags: ['toolkit', 'claude'],
    example: 'toolkit --root tests',
    load: () => import('./commands/toolkit.js'),
  },
];

const EXIT_HELP = `Exit codes:
  0    every test passed
  1    a test failed
  2    bad usage or a bad plan
  3    nothing failed, but something could not be run or decided
  130  interrupted`;

export function buildProgram(io: Io, server: string[], onExitCode: (code: number) => void): Command {
  const program = new Command('mcp-uat')
    .description('Acceptance tests for MCP servers.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help to see the options.')
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .addHelpText('after', `\nStart with:\n  mcp-uat test -- node server.js\n\n${EXIT_HELP}`);
  for (const { name, argument, summary, flags, example, load } of COMMANDS) {
    const takesServer = flags.includes('server');
    const [first = name, second] = name.split(' ');
    const command = (second ? program.command(first).description(`${second}: ${summary}`) : program)
      .command(second ?? first)
      .description(summary)
      .usage([argument, '[options]', takesServer && '-- <server command>'].filter(Boolean).join(' '))
      .allowExcessArguments(takesServer)
      .addHelpText('after', `\nExample:\n  mcp-uat ${example}`);
    if (takesServer)
      command.showHelpAfterError("Add --help to see the options. The server's command goes last, after --.");
    if (argument) command.argument(argument);
    for (const group of flags) addFlags(command, FLAGS[group]);
    command.action(async () => {
      const stray = command.args[argument ? 1 : 0];
      if (stray !== undefined) {
        throw usageError(
          `Unexpected argument "${stray}".`,
          `Put the server's command last, after --: mcp-uat ${name} ${argument ? `${argument} ` : ''}-- node server.js`,
        );
      }
      onExitCode(await (await load()).run({ file: command.args[0] ?? '', flags: command.opts<Flags>(), server, io }));
    });
  }
  return program;
}
