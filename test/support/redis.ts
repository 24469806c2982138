import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { serve } from './loopback.js';
import { tempFolder } from './plans.js';
import { programPath } from './programs.js';

/** A real Redis on a free loopback port, stopped when the current test ends. It gives BullMQ's `connection`. */
export async function startRedis() {
  const probe = await serve(() => undefined);
  probe.stop();
  const { hostname: host, port } = new URL(probe.url);
  const redis = spawn(programPath('redis-server'), [
    '--bind',
    host,
    '--port',
    port,
    '--save',
    '',
    '--dir',
    tempFolder(),
  ]);
  onTestFinished(() => void redis.kill('SIGKILL'));
  let log = '';
  await new Promise((resolve, reject) => {
    redis.stdout.on('data', (text) => {
      log += text;
      if (/ready to accept connections/i.test(log)) resolve(undefined);
    });
    redis.on('error', reject).on('exit', () => reject(new Error(`Redis did not start:\n${log}`)));
  });
  return { host, port: Number(port) };
}
