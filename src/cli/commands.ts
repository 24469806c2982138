import type { Invocation } from './invocation.js';
import type { OptionName } from './options/options.js';

export interface CommandEntry {
  name: string;
  argument?: string;
  summary: string;
  options: readonly OptionName[];
  /** A server's command may follow `--`. */
  takesServer?: boolean;
  example: string;
  /** It can start its server before it loads. */
  startsEarly?: boolean;
  /** A client drives it, and may have written the settings file. So that permits nothing unless it is named. */
  isDriven?: boolean;
  /** It saves a plan in its folder. */
  plans?: boolean;
  /** Each command loads only what it needs, so that `--help` is instant. */
  load: () => Promise<{ run: (invocation: Invocation) => Promise<number> }>;
}

const OAUTH = ['clientId', 'oauthIssuer', 'oauthScope'] as const;
const SERVER = ['env', 'url', 'openapi', 'header', 'config', 'server', 'timeout', 'revision', ...OAUTH] as const;
const GUARDING = ['disposable', 'exclude', 'contract'] as const;
const ALLOWING = ['acceptReads', 'allowWrites', 'include', ...GUARDING] as const;
const PLANNING = [...ALLOWING, 'executionMode', 'value', 'seed', 'explore', 'maxCalls', 'var', 'secret'] as const;
const CLAUDE = ['claude', 'model', 'budget'] as const;
const TRACKER = ['tracker', 'repo', 'trackerUrl', 'maxNewIssues'] as const;
const GATES = ['minCoverage', 'requirements', 'requireCovered', 'clients', 'knownFailures'] as const;
const JUDGING = ['verbose', 'template', 'compare', 'history', ...GATES] as const;
const FILING = [...TRACKER, 'closeFixed', 'scope', 'issues'] as const;
const EXECUTING = ['out', 'resume', 'watch', 'replay', 'dryRun', 'format', 'concurrency', 'deadline'] as const;
const RUNNING = [...EXECUTING, ...CLAUDE, 'driver', ...FILING, ...JUDGING] as const;

export const COMMANDS: CommandEntry[] = [
  {
    name: 'test',
    argument: '[plans...]',
    summary: 'plan, run and report in one go, with your own plans too',
    options: [...SERVER, ...PLANNING, ...RUNNING, 'charter'],
    takesServer: true,
    startsEarly: true,
    plans: true,
    example: 'test --allow-writes -- node server.js',
    load: () => import('./commands/test.js'),
  },
  {
    name: 'plan',
    summary: "write a plan from a server's tools",
    options: [
      'output',
      'update',
      'saveContract',
      'fromRecording',
      ...SERVER,
      ...PLANNING,
      ...CLAUDE,
      'requirements',
      'charter',
    ],
    takesServer: true,
    example: 'plan -o plan.yaml --allow-writes -- node server.js',
    load: () => import('./commands/plan.js'),
  },
  {
    name: 'run',
    argument: '<plans...>',
    summary: 'run plans, or a folder of them; file issues and report',
    options: [
      ...SERVER,
      'allowWrites',
      ...GUARDING,
      'executionMode',
      'resumeFrom',
      'only',
      ...RUNNING,
      'var',
      'secret',
    ],
    takesServer: true,
    startsEarly: true,
    example: 'run plan.yaml --url http://127.0.0.1:3000/mcp',
    load: () => import('./commands/run.js'),
  },
  {
    name: 'call',
    argument: '<tool> [key=value...]',
    summary: 'make one call, print the reply, and keep it as a test',
    options: ['save', ...SERVER, 'var', 'secret'],
    takesServer: true,
    example: 'call get_note id=7 --save rules.yaml -- node server.js',
    load: () => import('./commands/call.js'),
  },
  {
    name: 'init',
    summary: 'write the settings file, a drafted contract and a CI workflow',
    options: [...SERVER, ...PLANNING],
    takesServer: true,
    example: 'init --allow-writes -- node server.js',
    load: () => import('./commands/init.js'),
  },
  {
    name: 'cleanup',
    argument: '<dir>',
    summary: 'run the cleanup that a dead run, or each in a folder, still owes',
    options: [...SERVER, ...GUARDING, 'var', 'secret'],
    takesServer: true,
    example: 'cleanup .uat -- node server.js',
    load: () => import('./commands/cleanup.js'),
  },
  {
    name: 'login',
    summary: 'sign in to a hosted server with OAuth, for later runs',
    options: ['url', 'config', 'server', 'header', 'callbackPort', 'browser', ...OAUTH],
    example: 'login --url https://mcp.example.com/mcp',
    load: () => import('./commands/login.js'),
  },
  {
    name: 'logout',
    summary: "remove a server's stored sign-in",
    options: ['url', 'config', 'server'],
    example: 'logout --url https://mcp.example.com/mcp',
    load: () => import('./commands/logout.js'),
  },
  {
    name: 'lint',
    argument: '<plans...>',
    summary: 'check plans without running them',
    options: ['var', 'secret'],
    example: 'lint plan.yaml',
    load: () => import('./commands/lint.js'),
  },
  {
    name: 'report',
    argument: '<results...>',
    summary: 'report on a run or a folder of runs, or merge several',
    options: ['format', 'output', 'merge', ...JUDGING, ...CLAUDE],
    example: 'report .uat --format junit -o junit.xml',
    load: () => import('./commands/report.js'),
  },
  {
    name: 'issues sync',
    argument: '[dir]',
    summary: 'file the issues that were kept while the tracker was unavailable',
    options: [...TRACKER, 'out', 'all', 'dryRun'],
    example: 'issues sync --tracker github --repo acme/shop',
    load: () => import('./commands/issues.js'),
  },
  {
    name: 'serve',
    summary: 'let a coding agent test a server, as an MCP server over stdio',
    options: ['root', ...SERVER, ...PLANNING, ...JUDGING],
    takesServer: true,
    isDriven: true,
    example: 'serve --allow-writes -- node server.js',
    load: () => import('./commands/serve.js'),
  },
  {
    name: 'toolkit',
    summary: 'serve MCP tools for testing web apps, over stdio',
    options: ['root', 'browserPath', 'idleTimeout', ...CLAUDE],
    example: 'toolkit --root tests',
    load: () => import('./commands/toolkit.js'),
  },
];
