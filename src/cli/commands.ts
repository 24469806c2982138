import type { FLAGS } from './flags.js';
import type { Invocation } from './program.js';

export interface CommandEntry {
  name: string;
  argument?: string;
  summary: string;
  flags: (keyof typeof FLAGS)[];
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

export const COMMANDS: CommandEntry[] = [
  {
    name: 'test',
    argument: '[plans...]',
    summary: 'plan, run and report in one go, with your own plans too',
    flags: [
      'server',
      'oauth',
      'allowing',
      'guarding',
      'planning',
      'running',
      'variables',
      'claude',
      'charter',
      'driver',
      'tracker',
      'issues',
      'judging',
      'fleet',
    ],
    startsEarly: true,
    plans: true,
    example: 'test --allow-writes -- node server.js',
    load: () => import('./commands/test.js'),
  },
  {
    name: 'plan',
    summary: "write a plan from a server's tools",
    flags: [
      'planFile',
      'server',
      'oauth',
      'allowing',
      'guarding',
      'planning',
      'variables',
      'claude',
      'requirements',
      'charter',
    ],
    example: 'plan -o plan.yaml --allow-writes -- node server.js',
    load: () => import('./commands/plan.js'),
  },
  {
    name: 'run',
    argument: '<plans...>',
    summary: 'run plans, or a folder of them; file issues and report',
    flags: [
      'server',
      'oauth',
      'giving',
      'guarding',
      'subset',
      'running',
      'variables',
      'claude',
      'driver',
      'tracker',
      'issues',
      'judging',
      'fleet',
    ],
    startsEarly: true,
    example: 'run plan.yaml --url http://127.0.0.1:3000/mcp',
    load: () => import('./commands/run.js'),
  },
  {
    name: 'cleanup',
    argument: '<dir>',
    summary: 'run the cleanup that a dead run, or each in a folder, still owes',
    flags: ['server', 'oauth', 'guarding', 'variables'],
    example: 'cleanup .uat -- node server.js',
    load: () => import('./commands/cleanup.js'),
  },
  {
    name: 'login',
    summary: 'sign in to a hosted server with OAuth, for later runs',
    flags: ['hosted', 'login', 'oauth'],
    example: 'login --url https://mcp.example.com/mcp',
    load: () => import('./commands/login.js'),
  },
  {
    name: 'logout',
    summary: "remove a server's stored sign-in",
    flags: ['hosted'],
    example: 'logout --url https://mcp.example.com/mcp',
    load: () => import('./commands/logout.js'),
  },
  {
    name: 'lint',
    argument: '<plans...>',
    summary: 'check plans without running them',
    flags: ['variables'],
    example: 'lint plan.yaml',
    load: () => import('./commands/lint.js'),
  },
  {
    name: 'report',
    argument: '<results...>',
    summary: 'report on a run or a folder of runs, or merge several',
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
    name: 'serve',
    summary: 'let a coding agent test a server, as an MCP server over stdio',
    flags: ['serve', 'server', 'oauth', 'allowing', 'guarding', 'planning', 'variables', 'judging'],
    isDriven: true,
    example: 'serve --allow-writes -- node server.js',
    load: () => import('./commands/serve.js'),
  },
  {
    name: 'toolkit',
    summary: 'serve MCP tools for testing web apps, over stdio',
    flags: ['toolkit', 'claude'],
    example: 'toolkit --root tests',
    load: () => import('./commands/toolkit.js'),
  },
];
