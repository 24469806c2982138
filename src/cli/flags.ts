import { type Command, InvalidArgumentError, Option } from 'commander';
import { limits } from '../core/limits.js';
import { REVISIONS, type Revision } from '../mcp/revisions.js';
import { EXECUTION_MODES, type ExecutionMode } from '../plan/types.js';
import { REPORT_FORMATS, REPORT_TEMPLATES, type ReportFormat, type ReportTemplate } from '../report/renderers.js';
import { OAUTH_FLAGS, type OAuthFlags } from './oauth-flags.js';

/** Every flag of every command, as parsed. */
export interface Flags extends OAuthFlags {
  revision?: Revision;
  env?: string[];
  url?: string;
  header?: string[];
  config?: string;
  server?: string[];
  concurrency?: number;
  merge?: boolean;
  timeout?: number;
  executionMode?: ExecutionMode;
  allowWrites?: boolean;
  disposable?: boolean;
  contract?: string;
  saveContract?: boolean;
  acceptReads?: string[];
  include?: string[];
  exclude?: string[];
  value?: string[];
  seed?: number;
  explore?: boolean;
  maxCalls?: number;
  settings?: string | false;
  update?: string | boolean;
  fromRecording?: string;
  out?: string;
  dryRun?: boolean;
  resume?: boolean;
  replay?: boolean;
  resumeFrom?: string;
  var?: string[];
  secret?: string[];
  claude?: boolean;
  model?: string;
  budget?: number;
  charter?: string[];
  requirements?: string[];
  requireCovered?: boolean;
  driver?: 'claude' | 'direct';
  only?: string[];
  scope?: string;
  tracker?: 'local' | 'github' | 'gitea';
  repo?: string;
  trackerUrl?: string;
  maxNewIssues?: number;
  closeFixed?: boolean;
  all?: boolean;
  issues?: boolean;
  format?: ReportFormat;
  template?: ReportTemplate;
  verbose?: boolean;
  compare?: string;
  history?: string;
  minCoverage?: number;
  clients?: string[];
  knownFailures?: string;
  output?: string;
  root?: string;
  browserPath?: string;
  idleTimeout?: number;
}

type Kind = 'repeated' | 'amount' | 'percentage' | { from: number } | readonly string[];
export type Flag = [usage: string, help: string, kind?: Kind];
interface Group {
  title: string;
  flags: Flag[];
}

const FORMAT = '--format <format>';
const MODE = '--execution-mode <mode>';

export const FLAGS = {
  server: {
    title: 'The server',
    flags: [
      ['--env <K=V>', "a variable for the server's environment; K alone passes on yours", 'repeated'],
      ['--url <url>', 'reach the server over HTTP instead of starting it'],
      ['--header <header>', 'an HTTP header, as "Name: value"', 'repeated'],
      ['--config <file>', 'take the server from .mcp.json or a file like it'],
      ['--server <name>', 'which server of --config; test and run take all by default', 'repeated'],
      ['--timeout <ms>', 'the milliseconds to wait for each reply (default: 30000)', { from: 1 }],
      ['--revision <date>', 'the revision of MCP to speak', REVISIONS],
    ],
  },
  ...OAUTH_FLAGS,
  planFile: {
    title: 'Output',
    flags: [
      ['-o, --output <file>', 'where to save the plan, .yaml or .json (default: stdout)'],
      ['--update [file]', "renew this plan's tests of new and changed tools, keeping your own"],
      ['--save-contract', 'also write the drafted contract to its file, keeping your edits'],
      ['--from-recording <file>', "write a UI plan from the toolkit's recording, with no server"],
    ],
  },
  planning: {
    title: 'Planning',
    flags: [
      [MODE, 'how much to test; standard by default', EXECUTION_MODES],
      ['--value <PARAMETER=VALUE>', 'a value that cannot be guessed; also TOOL.PARAMETER=VALUE', 'repeated'],
      ['--seed <number>', 'the same seed gives the same tests', { from: 0 }],
      ['--no-explore', 'plan from the tool list alone, calling no tool'],
      ['--max-calls <number>', 'the most calls to make while exploring', { from: 0 }],
    ],
  },
  allowing: {
    title: 'Permissions',
    flags: [
      ['--accept-reads <tools>', 'these tools only read; it is saved in the contract', 'repeated'],
      ['--allow-writes', 'also create records, and change and delete those'],
      ['--include <tool>', 'call this tool, whatever it does', 'repeated'],
    ],
  },
  giving: {
    title: 'Permissions',
    flags: [['--allow-writes', 'make the records that tests are "given", and delete those']],
  },
  guarding: {
    title: 'Permissions',
    flags: [
      ['--disposable', "the server's data may be lost, so any tool may be called"],
      ['--exclude <tool>', 'no generated test and no model calls this tool; * is a wildcard', 'repeated'],
      ['--contract <file>', "what you say about the server's tools (default: uat.contract.yaml)"],
    ],
  },
  subset: {
    title: 'Part of a plan',
    flags: [
      [MODE, 'leave out the tests of higher modes', EXECUTION_MODES],
      ['--resume-from <phase>', 'start at this phase, such as P03'],
      ['--only <id>', 'run just this test, phase or finding, with its set-up and cleanup', 'repeated'],
    ],
  },
  running: {
    title: 'Running',
    flags: [
      ['--out <dir>', 'where to write results and reports (default: a new folder in .uat)'],
      ['--resume', 'go on with the run that stopped in --out'],
      ['--no-replay', 'do not try failures again and shrink them, which takes up to a minute'],
      ['--dry-run', 'show what would be sent, and call no tool'],
      [FORMAT, 'the report to print; table by default', REPORT_FORMATS],
    ],
  },
  variables: {
    title: 'Variables',
    flags: [
      ['--var <NAME=VALUE>', 'a value for ${NAME}; JSON keeps its type', 'repeated'],
      ['--secret <NAME>', 'a variable read from the environment and shown nowhere', 'repeated'],
    ],
  },
  claude: {
    title: 'Claude',
    flags: [
      ['--claude', 'use Claude (needs ANTHROPIC_API_KEY)'],
      ['--model <id>', 'use Claude, with this model'],
      ['--budget <dollars>', 'stop asking Claude once this much is spent', 'amount'],
    ],
  },
  charter: {
    title: 'Claude',
    flags: [
      ['--charter <text>', 'what Claude is to explore; by default the requirements, or each resource', 'repeated'],
    ],
  },
  requirements: {
    title: 'Claude',
    flags: [['--requirements <file>', 'a README, stories or criteria for Claude to plan from', 'repeated']],
  },
  driver: {
    title: 'Claude',
    flags: [
      [
        '--driver <driver>',
        "who makes every call; by default Claude makes those of a person's tests",
        ['claude', 'direct'],
      ],
    ],
  },
  tracker: {
    title: 'Issues',
    flags: [
      ['--tracker <tracker>', 'where to file issues (token: GITHUB_TOKEN, GITEA_TOKEN)', ['local', 'github', 'gitea']],
      ['--repo <OWNER/NAME>', 'the repository on GitHub or Gitea'],
      ['--tracker-url <url>', 'the address of Gitea, or of GitHub Enterprise'],
      ['--max-new-issues <number>', 'the rest share a summary issue (default: 10, no cap if local)', { from: 0 }],
    ],
  },
  issues: {
    title: 'Issues',
    flags: [
      ['--close-fixed', 'close a remote issue when its tests pass'],
      ['--scope <name>', 'keep these issues apart from others, as for staging'],
      ['--no-issues', 'file none; the results keep the drafts'],
    ],
  },
  sync: {
    title: 'Issues',
    flags: [
      ['--out <dir>', "the run's --out folder, in place of [dir] (default: .uat)"],
      ['--all', 'file every open local issue, also one not meant for this tracker'],
      ['--dry-run', 'list what is waiting, and send nothing'],
    ],
  },
  report: {
    title: 'Report',
    flags: [
      [FORMAT, 'by default the ending of --output decides, else table', REPORT_FORMATS],
      ['-o, --output <file>', 'where to save the report (default: stdout)'],
      ['--merge', 'merge all the runs in a folder, in place of taking the newest'],
    ],
  },
  toolkit: {
    title: 'Toolkit',
    flags: [
      ['--root <dir>', 'read and write files only under this folder (default: the current one)'],
      ['--browser-path <file>', 'the Chromium or Chrome to use (or set UAT_BROWSER_PATH)'],
      ['--idle-timeout <ms>', 'close a browser that is not used for this long (default: 300000)', { from: 1 }],
    ],
  },
  serve: {
    title: 'Serving',
    flags: [['--root <dir>', 'keep runs and scenarios under this folder (default: the current one)']],
  },
  fleet: {
    title: 'The server',
    flags: [['--concurrency <number>', 'how many servers of --config to test at once (default: 4)', { from: 1 }]],
  },
  settings: {
    title: 'Settings',
    flags: [
      ['--settings <file>', 'read options from this file (default: uat.config.yaml)'],
      ['--no-settings', 'read no settings file'],
    ],
  },
  judging: {
    title: 'Report',
    flags: [
      ['--verbose', 'print each test, the phases and the coverage matrix too'],
      ['--template <template>', 'how much the reports show', REPORT_TEMPLATES],
      ['--compare <results>', 'an earlier run, to show new and fixed findings, and changed tools'],
      ['--history <dir>', 'a folder of earlier runs, to show trends and flaky tests'],
      ['--min-coverage <percent>', 'no PASS unless this share of the tools is tested', 'percentage'],
      ['--requirements <file>', 'report on each requirement in it; Claude also plans from it', 'repeated'],
      ['--require-covered', 'no PASS while a requirement is untested'],
      ['--clients <names>', 'no PASS if these clients refuse or cut something, such as vscode,cursor', 'repeated'],
      ['--known-failures <file>', 'failures that do not change the verdict'],
    ],
  },
} satisfies Record<string, Group>;

export function addFlags(command: Command, { title, flags }: Group): void {
  for (const [usage, help, kind] of flags) {
    const option = new Option(usage, kind === 'repeated' ? `${help} (repeatable)` : help).helpGroup(`${title}:`);
    if (kind === 'repeated') option.argParser((value, earlier: string[] = []) => [...earlier, filled(value)]);
    else if (kind === 'amount') option.argParser(amount);
    else if (kind === 'percentage') option.argParser(percent);
    else if (kind && 'from' in kind) option.argParser((value) => wholeNumber(value, kind.from));
    else if (kind) option.choices(kind);
    else if (option.required) option.argParser(filled);
    // A switch has an opposite, to overrule the settings file. With the positive first, neither has a default.
    const name = option.name().replace(/^no-/, '');
    if (option.negate && name !== 'settings') command.addOption(new Option(`--${name}`).hideHelp());
    command.addOption(option);
    if (option.isBoolean()) command.addOption(new Option(`--no-${name}`).hideHelp());
  }
}

/** An empty value is usually a shell variable that was not set. */
function filled(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

function amount(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Use a number above 0, such as 0.50.');
}

function percent(text: string): number {
  const value = /^\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  // A fraction would be a gate that nothing fails.
  if (value > 0 && value < 1 && !text.endsWith('%'))
    throw new InvalidArgumentError(`For ${Math.round(value * 100)}%, write ${Math.round(value * 100)}.`);
  if (value <= 100) return value;
  throw new InvalidArgumentError('Use a percentage from 0 to 100.');
}

function wholeNumber(text: string, from: number): number {
  if (/^\d+$/.test(text) && Number(text) >= from && Number(text) <= limits.timeoutMs) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from ${from} to ${limits.timeoutMs}.`);
}
