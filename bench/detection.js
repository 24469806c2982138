// Measures the planner: what it finds, what it wrongly reports, and what it costs. Exits with 1 if a target is missed.
import { parseArgs } from 'node:util';
import { measurePlanted } from './detection/planted.js';
import { measureReal } from './detection/real.js';
import { measureScale } from './detection/scale.js';

const USAGE = `Usage: npm run bench:detection -- [part] [server] [bug] [options]

  part       planted, real or scale
  server     servers of that part, with commas between them
  bug        one bug of a planted server, or "correct" for the server with no bug
  --disposable  plan planted servers with that option, and not with allowWrites alone
  --nonsense    give their tools and parameters names that mean nothing, and no descriptions
  --rest        test six of them as REST APIs, from their OpenAPI documents
  --verbose     print every failure and warning, and keep each plan and its results in .cache/detection/`;

/** @type {Record<string, (selection: import('./detection/trial.js').Selection) => Promise<import('./detection/print.js').Target[]>>} */
const PARTS = { planted: measurePlanted, real: measureReal, scale: measureScale };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    verbose: { type: 'boolean', short: 'v', default: false },
    disposable: { type: 'boolean' },
    nonsense: { type: 'boolean' },
    rest: { type: 'boolean' },
    help: { type: 'boolean', short: 'h' },
  },
});
const [part, server, bug] = positionals;
if (values.help || (part && !Object.hasOwn(PARTS, part))) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}

const targets = [];
for (const [name, measure] of Object.entries(PARTS)) {
  if (!part || part === name) targets.push(...(await measure({ server, bug, ...values })));
}

console.log(server ? '\nTargets, for this selection only' : '\nTargets');
for (const { met, text } of targets) console.log(`  ${met ? 'met   ' : 'MISSED'}  ${text}`);
process.exitCode = targets.every(({ met }) => met) ? 0 : 1;
