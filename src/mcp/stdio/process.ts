import { type ChildProcess, type ChildProcessWithoutNullStreams, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import spawn from 'cross-spawn';
import { messageOf, systemCode } from '../../core/errors.js';
import { limits } from '../../core/limits.js';
import { settlesWithin } from '../../core/time.js';
import type { Revision } from '../protocol/revisions.js';
import type { ToolLimits } from '../tool-filter.js';
import { Descendants, listProc, SURVEY_MS } from './descendants.js';

/** How to start a server that speaks over stdin and stdout. */
export interface StdioTarget extends ToolLimits {
  command: string;
  args?: string[];
  /** Added to a minimal environment (PATH, HOME and the like). The server inherits nothing else. */
  env?: Record<string, string>;
  cwd?: string;
  /** The revision of MCP to speak. By default the server and we agree on one. */
  revision?: Revision;
}

const WINDOWS = process.platform === 'win32';
const INHERITED = WINDOWS
  ? 'APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE'
  : 'HOME LOGNAME PATH SHELL TERM USER';
export const EXIT_GRACE_MS = 2000;
const IDLE = { ms: 2, looks: 2 };
/** More than is shown, so that a secret is still whole when it is looked for. */
const KEPT_STDERR = limits.stderrChars * 4;

/** A server's process with everything that it starts. */
export class ServerProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves when the process has ended and its last output has been read. */
  readonly ended: Promise<void>;
  /** `exited with code 1`, once it has ended. */
  fate: string | undefined;
  #stderr = '';
  readonly #guard: ChildProcess | undefined;
  readonly #descendants: Descendants | undefined;
  readonly #surveys: NodeJS.Timeout | undefined;

  constructor({ command, args = [], env, cwd }: StdioTarget) {
    const inherited = INHERITED.split(' ').map((name) => [name, process.env[name]]);
    // Its own process group keeps Ctrl-C from killing it before cleanup, and lets us end what `npx` or `sh` starts.
    const options = { cwd, env: { ...Object.fromEntries(inherited), ...env }, detached: !WINDOWS, windowsHide: true };
    const earlier = listProc();
    const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    this.child = child;
    if (child.pid && !WINDOWS) {
      this.#guard = startGuard(child.pid);
      this.#descendants = new Descendants(child.pid, earlier);
      this.#surveys = setInterval(() => this.#survey(), SURVEY_MS).unref();
    }
    child.stdin.on('error', () => undefined); // A broken pipe shows as the process ending.
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      const all = this.#stderr + text;
      this.#stderr = all.length > KEPT_STDERR ? `…${all.slice(-KEPT_STDERR)}` : all;
    });
    const closed = new Promise((resolve) => child.once('close', resolve));
    this.ended = new Promise((resolve) => {
      child.once('error', (error) => {
        this.fate ??= whyNotStarted(error, command, cwd);
        resolve();
      });
      child.once('exit', (code, signal) => {
        this.fate ??= signal ? `was killed by ${signal}` : `exited with code ${code}`;
        // A grandchild can hold the pipes open for ever.
        void settlesWithin(closed, 200).then(() => resolve());
      });
    });
  }

  /** The end of its stderr. */
  get stderr(): string {
    return this.#stderr.trimEnd();
  }

  /**
   * Closes stdin, then signals, then kills. Returns whether closing stdin was enough. A server that `holdsNothing` of
   * ours to save is signalled as soon as it is idle.
   */
  async stop(graceMs: number, holdsNothing = false): Promise<boolean> {
    clearInterval(this.#surveys);
    this.#survey();
    this.child.stdin.end();
    const obeyed = await (holdsNothing ? this.#endsWhileBusy(graceMs) : settlesWithin(this.ended, graceMs));
    if (!obeyed) {
      this.#signal('SIGTERM');
      await settlesWithin(this.ended, 1000);
    }
    this.#signal('SIGKILL');
    await this.ended;
    this.#guard?.kill('SIGKILL');
    for (const pipe of [this.child.stdin, this.child.stdout, this.child.stderr]) pipe.destroy();
    return obeyed;
  }

  async #endsWhileBusy(graceMs: number): Promise<boolean> {
    for (let waited = 0, idle = 0; waited < graceMs && idle < IDLE.looks; waited += IDLE.ms) {
      if (await settlesWithin(this.ended, IDLE.ms)) return true;
      idle = this.#descendants?.isAsleep ? idle + 1 : 0;
    }
    return false;
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.child;
    if (pid === undefined) return;
    if (WINDOWS) {
      if (!this.fate) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' });
      return;
    }
    for (const target of [-pid, ...this.#survey()]) {
      try {
        process.kill(target, signal);
      } catch {
        // It has already ended.
      }
    }
  }

  /** Finds what has left the server's group, and keeps the guard informed. */
  #survey(): number[] {
    const strays = this.#descendants?.survey() ?? [];
    this.#guard?.stdin?.write(`${strays.join(' ')}\n`);
    return strays;
  }
}

/** A shell that waits on a pipe from us, even after `kill -9`, and then ends the group and the strays last named. */
function startGuard(group: number): ChildProcess {
  const script = [
    'while read -r line; do strays=$line; done',
    'kill -s TERM -- "-$0" $strays',
    'sleep 1',
    'kill -s KILL -- "-$0" $strays',
  ].join('; ');
  const guard = spawn('/bin/sh', ['-c', script, String(group)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: { PATH: '/usr/bin:/bin' },
  });
  guard.on('error', () => undefined).unref(); // With no shell there is no guard; `stop` still works.
  guard.stdin?.on('error', () => undefined);
  return guard;
}

function whyNotStarted(error: Error, command: string, cwd: string | undefined): string {
  const code = systemCode(error);
  if (code === 'EACCES') return `could not be run: "${command}" is not executable`;
  if (code !== 'ENOENT') return `could not be run: ${messageOf(error)}`;
  if (cwd !== undefined && !existsSync(cwd)) return `could not be run: there is no folder ${cwd}`;
  return `could not be run: there is no command "${command}"`;
}
