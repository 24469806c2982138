export type { QueueOptions } from './queue.js';
export { type RoundOptions, runRound } from './round.js';
export { type FleetWorker, startWorker, type WorkerOptions } from './worker.js';
