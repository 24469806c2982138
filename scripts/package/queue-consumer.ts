// As consumer.ts, for a user who has installed BullMQ.
import type { RunResults } from 'mcp-uat';
import { runRound, startWorker } from 'mcp-uat/bullmq';

const connection = { host: '127.0.0.1', port: 6379 };
const worker = await startWorker({ notes: { command: 'node', args: ['server.js'] } }, { connection });
export const results: RunResults = await runRound(['notes'], { connection });
await worker.close();

// @ts-expect-error: a job names a server, and carries no command.
await runRound([{ command: 'node' }], { connection });
// @ts-expect-error: a connection is an object.
await runRound(['notes'], { connection: 6379 });
