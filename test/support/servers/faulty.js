// Serves the faulty server over stdio: node faulty.js ['<FaultyOptions as JSON>']
import { existsSync, writeFileSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { faultyServer } from './faulty-protocol.js';

const options = JSON.parse(process.argv[2] ?? '{}');
const wire = {
  write: (line) => process.stdout.write(`${line}\n`),
  die(code, stderr) {
    writeSync(2, `${stderr}\n`);
    process.exit(code);
  },
};

if (options.dieAtStart) wire.die(1, options.dieAtStart);
if (options.startOnce && existsSync(options.startOnce)) wire.die(1, 'The lock file is still there');
if (options.startOnce) writeFileSync(options.startOnce, '');

const handle = faultyServer(options);
createInterface({ input: process.stdin })
  .on('line', (line) => handle(line, wire))
  .on('close', () => process.exit(0));
