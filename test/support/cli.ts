import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder } from './plans.js';

export const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The quick-starting copy of a server that `bundle-servers.ts` lists. */
export const bundled = (path: string) => inProject(`.cache/servers/${path}`);

export const BIN = inProject('dist/cli/bin.js');
export const NOTES_SERVER = ['--', process.execPath, bundled('examples/notes-server.js')];

/** An empty folder to run programs in. They get no environment but PATH and what a test passes. */
export function workspace() {
  const cwd = tempFolder();

  function start(args: string[], env = {}) {
    const child = spawn(process.execPath, args, { cwd, env: { PATH: process.env.PATH, ...env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = new Promise<typeof output & { code: number | null }>((resolve) =>
      child.on('close', (code) => resolve({ code, ...output })),
    );
    return { child, output, ended };
  }

  return {
    cwd,
    start,
    node: (args: string[], env = {}) => start(args, env).ended,
    uat: (args: string[], env = {}) => start([BIN, ...args], env).ended,
    list: (folder = '.') => readdirSync(join(cwd, folder)).sort(),
    read: (file: string) => readFileSync(join(cwd, file), 'utf8'),
    write: (file: string, content: string | object) =>
      writeFileSync(join(cwd, file), typeof content === 'string' ? content : JSON.stringify(content, null, 2)),
  };
}
