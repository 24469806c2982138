#!/usr/bin/env node
import { main } from './main.js';
import { Output } from './output/output.js';

const exitCode = await main(process.argv.slice(2), {
  env: process.env,
  stdout: new Output(process.stdout),
  stderr: new Output(process.stderr),
  // Only the toolkit reads it, and opening it costs time.
  get stdin() {
    return process.stdin;
  },
});
// An idle keep-alive socket would otherwise hold the process open.
process.exit(exitCode);
