import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Runs a planted store behind its REST face for as long as `work` takes.
 *
 * @template T @param {string[]} args @param {Record<string, string>} env @param {(url: string) => Promise<T>} work
 */
export async function withRestFace(args, env, work) {
  const child = spawn(process.execPath, args, {
    env: { ...env, REST_FACE: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  try {
    for await (const url of createInterface({ input: child.stdout })) return await work(url);
    throw new Error(`${args[0]} did not start.`);
  } finally {
    child.kill();
    await exited;
  }
}
