#!/usr/bin/env node
import { main } from './main.js';

const { argv, env, stdout, stderr } = process;
// A reader that leaves early, as `head` does, must not stop a run before its cleanup.
for (const stream of [stdout, stderr]) stream.on('error', () => undefined);

const exitCode = await main(argv.slice(2), {
  env,
  stdout,
  stderr,
  // Only the toolkit reads it, and opening it costs time.
  get stdin() {
    return process.stdin;
  },
});
await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))));
// An idle keep-alive socket would otherwise hold the process open.
process.exit(exitCode);
